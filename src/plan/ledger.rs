//! The record updates that steps make.

use uuid::Uuid;

use super::field;
use crate::model::{Cable, Digest, Field, FieldKey, LinkRecord, LiveNode, NodeRecord, NoteRecord, Power, Record};

/// One update to the record. A `None` value removes the item.
#[derive(Clone, Debug)]
pub enum Entry {
    Node(Uuid, Option<Box<NodeRecord>>),
    Created(Uuid),
    Renaming(Uuid),
    Named(Uuid, String),
    Field(Uuid, FieldKey, Option<Field>),
    /// Records the declared digest together with that of the server's value, as the server may normalize it.
    ReadBack(Uuid, FieldKey, Digest),
    Typed(Uuid, Vec<Digest>),
    PendingPower(Uuid, Option<Power>),
    PendingWait(Uuid, bool),
    PendingVolumes(Uuid, bool),
    Link(Cable<Uuid>, Option<LinkRecord>),
    Note(String, Option<NoteRecord>),
    ClosePending(bool),
}

/// Applies `entries` to `record`. `answer` is the step's node from the server's response.
pub fn enter(record: &mut Record, entries: &[Entry], answer: Option<&LiveNode>) {
    for entry in entries.iter().cloned() {
        match entry {
            Entry::Node(id, node) => set(&mut record.nodes, id, node.map(|node| *node)),
            Entry::Link(cable, link) => set(&mut record.links, cable, link),
            Entry::Note(name, note) => set(&mut record.notes, name, note),
            Entry::ClosePending(pending) => record.close_pending = pending,
            Entry::Created(id) => edit(record, id, |node| node.pending.create = false),
            Entry::Renaming(id) => edit(record, id, |node| node.pending.rename = true),
            Entry::Field(id, key, field) => edit(record, id, |node| set(&mut node.fields, key, field)),
            Entry::Typed(id, lines) => edit(record, id, |node| node.typed = lines),
            Entry::PendingPower(id, power) => edit(record, id, |node| node.pending.power = power),
            Entry::PendingWait(id, wait) => edit(record, id, |node| node.pending.wait = wait),
            Entry::PendingVolumes(id, is_pending) => edit(record, id, |node| node.pending.volumes = is_pending),
            Entry::Named(id, name) => {
                let field = Field::agreed(record.digest(&name));
                edit(record, id, |node| {
                    node.fields.insert(FieldKey::Name, field);
                    node.name = name;
                    node.pending.rename = false;
                });
            }
            Entry::ReadBack(id, key, said) => {
                let seen = answer.map_or(said, |node| record.digest(&field::observed(&key, node)));
                edit(record, id, |node| set(&mut node.fields, key, Some(Field { said, seen })));
            }
        }
    }
}

fn edit(record: &mut Record, id: Uuid, change: impl FnOnce(&mut NodeRecord)) {
    record.nodes.get_mut(&id).map(change);
}

fn set<K: Ord, V>(map: &mut std::collections::BTreeMap<K, V>, key: K, value: Option<V>) {
    match value {
        Some(value) => map.insert(key, value),
        None => map.remove(&key),
    };
}
