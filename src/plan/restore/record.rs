//! The record after a restore: a node that the lab file declares is managed, and any other is foreign.

use std::collections::HashMap;

use super::{Restoration, RestoreSource};
use crate::device::Profiles;
use crate::model::{Lab, Live, LiveNode, NodeRecord, NodeSpec, Pending, Record};
use crate::plan::desired::{self, Desired};
use crate::plan::fate;
use crate::plan::identify::identify;
use crate::plan::options::Options;

pub fn update_record(
    lab: &Lab,
    live: &Live,
    profiles: &Profiles,
    source: &RestoreSource,
    restorations: &[Restoration],
    options: &Options,
) -> Record {
    let saved_record = source.project.record.as_ref().filter(|record| record.is_of(lab));
    let mut record = identify(lab, live.project.as_ref(), options).record;
    if let Some(saved_record) = saved_record.filter(|_| record.nodes.is_empty() && record.notes.is_empty()) {
        (record.salt, record.overridden) = (saved_record.salt, saved_record.overridden.clone());
    }
    // Digests are comparable only under the same salt.
    let saved_record = saved_record.filter(|saved_record| saved_record.salt == record.salt);
    let adopter = Adopter::new(lab, live, profiles);
    for restoration in restorations.iter().filter(|it| it.is_selected) {
        let current = restoration.live.and_then(|live| record.nodes.remove(&live.id));
        let saved = saved_record.and_then(|saved_record| saved_record.nodes.get(&restoration.saved.id));
        let saved = saved.map(|entry| NodeRecord { pending: Pending::default(), baseline: None, ..entry.clone() });
        // A kept node keeps its entry, so that the next plan treats the restored config as drift and keeps it.
        let entry = restoration.spec.and_then(|spec| {
            let entry = current.filter(|_| !restoration.is_created).or(saved);
            entry.or_else(|| adopter.create_entry(&record, spec, restoration.saved))
        });
        record.nodes.extend(entry.map(|entry| (restoration.node.id, entry)));
    }
    if let Some(saved_record) = saved_record.filter(|_| options.targets.is_empty()) {
        for note in &lab.notes {
            if let Some(entry) = saved_record.notes.get(&note.name) {
                record.notes.entry(note.name.clone()).or_insert_with(|| entry.clone());
            }
        }
    }
    record
}

/// Returns the record of a project that was just imported, whichever lab the export came from.
pub fn adopt_imported_nodes(lab: &Lab, live: &Live, profiles: &Profiles, options: &Options) -> Record {
    let identities = identify(lab, live.project.as_ref(), options);
    let (mut record, adopter) = (identities.record, Adopter::new(lab, live, profiles));
    for (spec, identity) in lab.nodes.iter().zip(&identities.members) {
        if let Some(node) = identity.live.filter(|_| identity.recorded.is_none()) {
            let entry = adopter.create_entry(&record, spec, node);
            record.nodes.extend(entry.map(|entry| (node.id, entry)));
        }
    }
    for node in identities.removed_nodes {
        record.nodes.remove(&node.id);
    }
    record
}

/// The declared nodes by name, resolved against the server. Empty if resolution fails, which must not block a restore.
struct Adopter<'a>(HashMap<&'a str, Desired<'a>>);

impl<'a> Adopter<'a> {
    fn new(lab: &'a Lab, live: &'a Live, profiles: &Profiles) -> Self {
        let nodes = desired::resolve(lab, live, profiles).unwrap_or_default();
        Self(nodes.into_iter().map(|desired| (desired.spec.name.as_str(), desired)).collect())
    }

    fn create_entry(&self, record: &Record, spec: &NodeSpec, node: &LiveNode) -> Option<NodeRecord> {
        Some(fate::adopted(record, self.0.get(spec.name.as_str())?, node))
    }
}
