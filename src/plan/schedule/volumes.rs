//! The step that keeps a container's first start from replacing the lab's files with the image's.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Schedule;
use crate::model::{FieldKey, NodeType, Power, config, volume};
use crate::plan::field::Setting;
use crate::plan::graph::Edge;
use crate::plan::ledger::Entry;
use crate::plan::member::ManagedNode;
use crate::plan::step::{Action, Step};

impl Schedule<'_, '_> {
    /// `states` has each member's power state after the steps that stop nodes.
    pub(super) fn initialize_volumes(&mut self, states: &[Power]) {
        let draft = self.draft;
        for (member, state) in draft.members.iter().zip(states) {
            if member.node.node_type != NodeType::Docker || *state != Power::Stopped {
                continue;
            }
            let id = member.node.id;
            let files = collect_replaceable_files(member);
            if files.is_empty() {
                continue;
            }
            let may_keep_running = draft.final_power(member) != Power::Stopped && member.after().is_empty();
            let action = Action::InitializeVolumes { node: member.node.clone(), files, may_keep_running };
            let step = Step::new(action, "a first start copies the image's files over the lab's")
                .with_pre_updates([Entry::PendingVolumes(id, true)])
                .with_post_updates([Entry::PendingVolumes(id, false)]);
            self.add_to_node(id, step, Edge::Needs, []);
        }
    }
}

/// Returns the files that this plan writes into a volume that may not be initialized, with their content.
fn collect_replaceable_files(member: &ManagedNode) -> BTreeMap<String, Arc<[u8]>> {
    let last = member.last.as_ref().map(|(_, last)| last);
    let is_first_write = |key: &FieldKey| {
        let is_recorded = last.is_some_and(|last| last.fields.contains_key(key) && !last.pending.volumes);
        member.is_built() || member.changes.contains_key(key) && !is_recorded
    };
    let description = &member.desired.description;
    let to_file = |(key, setting): (&FieldKey, &Setting)| match (key, setting) {
        (FieldKey::File(path), Setting::File(content)) => Some((path.clone(), content.clone())),
        (_, Setting::Config(text)) => Some((config::path(description)?, text.clone().into())),
        _ => None,
    };
    let files = member.desired.said.iter().filter(|(key, _)| is_first_write(key)).filter_map(to_file);
    files.filter(|(path, _)| volume::find_volume(&description.properties, path) != Some(volume::NETWORK)).collect()
}
