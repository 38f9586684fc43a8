//! Matches the lab file's nodes with record entries and live nodes.

use std::collections::{BTreeSet, HashMap, HashSet};

use uuid::Uuid;

use super::options::Options;
use crate::model::{Digest, FieldKey, Lab, LiveNode, NodeRecord, NodeSpec, Project, Record, config};

/// The project's nodes, classified as declared, removed or foreign.
pub struct NodeMatches<'a> {
    /// This lab's record, bound to the project's ids, or a new one.
    pub record: Record,
    /// Whether the project came with a record of this lab.
    pub recorded: bool,
    /// One for each node of the file.
    pub members: Vec<Identity<'a>>,
    /// Recorded nodes that the file no longer has.
    pub removed_nodes: Vec<&'a LiveNode>,
    pub foreign: Vec<&'a LiveNode>,
}

/// The record entry and live node that match a declared node.
#[derive(Clone, Copy, Default)]
pub struct Identity<'a> {
    pub recorded: Option<Uuid>,
    pub live: Option<&'a LiveNode>,
}

pub fn identify<'a>(lab: &Lab, project: Option<&'a Project>, options: &Options) -> NodeMatches<'a> {
    let found = project.and_then(|project| project.record.as_ref());
    let own = found.filter(|record| record.is_of(lab));
    let mut record = own.cloned().unwrap_or_else(|| Record {
        serial: found.map_or(0, |record| record.serial),
        lab: lab.name.clone(),
        lab_id: lab.id.clone(),
        student: lab.student.clone(),
        // `observe` has no seed of its own, and its digests must differ from one project to the next.
        salt: options.new_id("salt", &project.map(|project| project.id).unwrap_or_default().to_string()),
        ..Record::default()
    });
    if let Some(project) = project {
        rebind(&mut record, project);
    }
    let nodes = project.map_or(&[][..], |project| &project.nodes);
    let mut matcher = Matcher::new(lab, &record, nodes);
    let members = lab.nodes.iter().map(|spec| matcher.claim(spec, options.adopt)).collect();

    let others = matcher.by_id.values().copied().filter(|node| !matcher.claimed.contains(&node.id));
    let mut others: Vec<&LiveNode> = others.collect();
    others.sort_by_key(|node| &node.description.name);
    let (removed_nodes, foreign) = others.into_iter().partition(|node| record.nodes.contains_key(&node.id));

    let obsolete: Vec<Uuid> = record.nodes.keys().copied().filter(|id| matcher.is_obsolete(id)).collect();
    for id in obsolete {
        record.nodes.remove(&id);
    }
    record.links.retain(|cable, _| cable.ends().iter().all(|end| record.nodes.contains_key(&end.node)));
    NodeMatches { record, recorded: own.is_some(), members, removed_nodes, foreign }
}

/// Assigns each record entry and live node to at most one declared node.
struct Matcher<'a, 'r> {
    record: &'r Record,
    in_file: HashSet<&'r str>,
    by_id: HashMap<Uuid, &'a LiveNode>,
    by_name: HashMap<&'a str, &'a LiveNode>,
    by_recorded_name: HashMap<&'r str, Uuid>,
    claimed: HashSet<Uuid>,
}

impl<'a, 'r> Matcher<'a, 'r> {
    fn new(lab: &'r Lab, record: &'r Record, nodes: &'a [LiveNode]) -> Self {
        let by_id: HashMap<Uuid, &LiveNode> = nodes.iter().map(|node| (node.id, node)).collect();
        // An interrupted rebuild leaves two entries with one name. Prefer the live node's, then the pending one.
        let mut entries: Vec<_> = record.nodes.iter().collect();
        entries.sort_by_key(|(id, node)| (by_id.contains_key(id), by_id.contains_key(id) != node.pending.create));
        Self {
            record,
            in_file: lab.nodes.iter().map(|spec| spec.name.as_str()).collect(),
            by_name: nodes.iter().map(|node| (node.description.name.as_str(), node)).collect(),
            by_recorded_name: entries.into_iter().map(|(id, node)| (node.name.as_str(), *id)).collect(),
            by_id,
            claimed: HashSet::new(),
        }
    }

    fn claim(&mut self, spec: &NodeSpec, adopt: bool) -> Identity<'a> {
        let names = std::iter::once(&spec.name.value).chain(&spec.was).map(String::as_str);
        let recorded = names.clone().filter_map(|name| self.by_recorded_name.get(name).copied());
        let ids: Vec<Uuid> =
            recorded.chain(self.renamed_unrecorded(&spec.name)).filter(|id| !self.claimed.contains(id)).collect();
        let mut namesakes = names.filter_map(|name| self.by_name.get(name).copied());
        let identity = if let Some(live) = ids.iter().find_map(|id| self.by_id.get(id).copied()) {
            Identity { recorded: Some(live.id), live: Some(live) }
        } else if let Some(live) = namesakes.find(|node| adopt && !self.record.nodes.contains_key(&node.id)) {
            Identity { recorded: None, live: Some(live) }
        } else {
            Identity { recorded: ids.first().copied(), live: None }
        };
        self.claimed.extend(identity.live.map(|node| node.id).or(identity.recorded));
        identity
    }

    /// Finds a node that an interrupted run renamed to `name` without recording it, even if `was` has since been
    /// removed.
    fn renamed_unrecorded(&self, name: &str) -> Option<Uuid> {
        let id = self.by_name.get(name)?.id;
        let entry = self.record.nodes.get(&id)?;
        (entry.pending.rename && !self.in_file.contains(entry.name.as_str())).then_some(id)
    }

    /// Whether entry `id` can be dropped. A pending creation is kept, as the server may still complete the request.
    fn is_obsolete(&self, id: &Uuid) -> bool {
        let awaited = |entry: &NodeRecord| entry.pending.create && self.in_file.contains(entry.name.as_str());
        !self.claimed.contains(id) && !self.by_id.contains_key(id) && !self.record.nodes.get(id).is_some_and(awaited)
    }
}

/// Updates `record` to the project's ids after an import, restore or duplication regenerated them.
///
/// Returns the new id of each node by its old one.
pub fn rebind(record: &mut Record, project: &Project) -> HashMap<Uuid, Uuid> {
    if project.nodes.iter().any(|node| record.nodes.contains_key(&node.id)) {
        return HashMap::new();
    }
    let mut by_name: HashMap<_, _> = project
        .nodes
        .iter()
        .map(|node| ((node.description.name.as_str(), node.description.node_type), node.id))
        .collect();
    // An interrupted rebuild leaves two entries with one name. Prefer the older, whose node may hold user data.
    let mut entries: Vec<_> = record.nodes.iter().collect();
    entries.sort_by_key(|(_, node)| node.pending.create);
    let renewed: HashMap<Uuid, Uuid> = entries
        .into_iter()
        .filter_map(|(id, node)| Some((*id, by_name.remove(&(node.name.as_str(), node.node_type))?)))
        .collect();
    let current = |id: &Uuid| *renewed.get(id).unwrap_or(id);
    record.nodes = std::mem::take(&mut record.nodes).into_iter().map(|(id, node)| (current(&id), node)).collect();
    record.links = std::mem::take(&mut record.links)
        .into_iter()
        .filter_map(|(cable, link)| Some((cable.map(|id| Some(current(id)))?, link)))
        .collect();

    rebind_notes(record, project);
    renewed
}

/// Matches recorded notes with drawings by text, as a note has no name in GNS3.
fn rebind_notes(record: &mut Record, project: &Project) {
    let recorded: HashSet<Uuid> = record.notes.values().map(|note| note.id).collect();
    let (known, mut unknown): (Vec<_>, Vec<_>) = project.drawings.iter().partition(|it| recorded.contains(&it.id));
    let known: HashSet<Uuid> = known.iter().map(|drawing| drawing.id).collect();
    unknown.sort_by_key(|drawing| drawing.position);
    let mut by_text: HashMap<Digest, Vec<Uuid>> = HashMap::new();
    for (text, id) in unknown.iter().filter_map(|drawing| Some((drawing.text.as_ref()?, drawing.id))) {
        by_text.entry(record.digest(text)).or_default().push(id);
    }
    for note in record.notes.values_mut().filter(|note| !known.contains(&note.id)) {
        note.id = by_text.get_mut(&note.text.seen).and_then(Vec::pop).unwrap_or(note.id);
    }
}

/// Returns the node files that planning compares, as a node id and a path in the node's directory.
pub fn files_to_read(lab: &Lab, project: &Project, options: &Options) -> BTreeSet<(Uuid, String)> {
    let identities = identify(lab, Some(project), options);
    let members = lab.nodes.iter().zip(&identities.members).filter_map(|(spec, id)| Some((Some(spec), id.live?)));
    let removed_nodes = identities.removed_nodes.iter().filter(|_| options.keeps()).map(|node| (None, *node));
    let mut files = BTreeSet::new();
    for (spec, node) in members.chain(removed_nodes) {
        let recorded = identities.record.nodes.get(&node.id);
        let renaming = recorded.is_some_and(|node| node.pending.rename);
        let was_declared = recorded
            .and_then(|node| node.fields.get(&FieldKey::Config))
            .is_some_and(|field| field.said != Digest::UNDECLARED);
        let compared = spec.is_none_or(|spec| spec.config.is_some()) || was_declared || renaming || options.reset;
        let config = config::path(&node.description).filter(|_| compared);
        let stash = (renaming && config.is_some()).then(|| config::RENAME_STASH.to_owned());
        let others = spec.into_iter().flat_map(|spec| spec.files.keys().cloned());
        files.extend(config.into_iter().chain(stash).chain(others).map(|path| (node.id, path)));
    }
    files
}
