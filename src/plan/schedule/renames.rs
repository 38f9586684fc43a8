//! The steps that rename nodes.

use std::collections::HashSet;

use super::Schedule;
use crate::model::FieldKey;
use crate::plan::field;
use crate::plan::graph::Edge;
use crate::plan::ledger::Entry;
use crate::plan::member::ManagedNode;
use crate::plan::step::{Action, Detail, Step};
use crate::plan::verdict::Cause;

impl Schedule<'_, '_> {
    /// Orders renames so that each new name is free, using a temporary name to break cycles.
    pub(super) fn rename_nodes(&mut self) {
        let members = &self.draft.members;
        members.iter().for_each(|member| self.repair_config(member));
        let renamed = members.iter().filter(|member| member.is_renamed());
        let mut waiting: Vec<(&ManagedNode, String)> =
            renamed.filter_map(|member| Some((member, member.live?.description.name.clone()))).collect();
        while !waiting.is_empty() {
            let taken: HashSet<String> = waiting.iter().map(|(_, current)| current.clone()).collect();
            let (ready, mut blocked): (Vec<_>, Vec<_>) =
                waiting.into_iter().partition(|(member, _)| !taken.contains(member.name()));
            if let Some((member, current)) = blocked.first_mut().filter(|_| ready.is_empty()) {
                let spare = self.make_temporary_name(&taken);
                self.rename(member, current, &spare, "its name and another node's are swapped");
                *current = spare;
            }
            for (member, current) in ready {
                let cause = member.changes.get(&FieldKey::Name).map_or(Cause::File, |change| change.cause);
                self.rename(member, &current, member.name(), cause.reason());
            }
            waiting = blocked;
        }
    }

    /// Repairs a config that GNS3 corrupted in a rename, if the earlier run was interrupted before its repair.
    fn repair_config(&mut self, member: &ManagedNode) {
        let Some(live) = member.staying().filter(|_| member.changes.contains_key(&FieldKey::Name)) else { return };
        let Some(text) = field::unmangled_config(live) else { return };
        let action = Action::Write { node: member.node.clone(), path: None, content: text.into_bytes().into() };
        let named = (!member.is_renamed()).then(|| Entry::Named(live.id, member.name().to_owned()));
        self.add_to_node(
            live.id,
            Step::new(action, Cause::Unfinished.reason()).with_post_updates(named),
            Edge::Needs,
            [],
        );
    }

    fn make_temporary_name(&self, taken: &HashSet<String>) -> String {
        let in_project = |name: &str| self.draft.live.project.iter().any(|project| project.node(name).is_some());
        let mut names = (1..).map(|number| format!("Renaming-{number}"));
        names.find(|name| !taken.contains(name) && !in_project(name)).unwrap_or_default()
    }

    fn rename(&mut self, member: &ManagedNode, from: &str, to: &str, reason: &str) {
        let id = member.node.id;
        let step = Step::new(Action::Rename { node: member.node.clone(), to: to.to_owned() }, reason)
            .showing([Detail::value(FieldKey::Name, Some(from.to_owned()), to)])
            .with_pre_updates([Entry::Renaming(id)])
            .with_post_updates((to == member.name()).then(|| Entry::Named(id, to.to_owned())));
        let step = self.add_to_node(id, step, Edge::Needs, self.freed_names.get(to).copied());
        self.freed_names.insert(from.to_owned(), step);
    }
}
