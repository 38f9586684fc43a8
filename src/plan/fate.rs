//! Decides which nodes are created, kept or deleted.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use super::desired::Desired;
use super::draft::{Outcome, PlannerState, UndeclaredNode};
use super::graph::{Hold, Plan};
use super::identify::{Identity, NodeMatches};
use super::member::{Build, Fate, ManagedNode};
use super::options::{Options, Release};
use super::step::Verb;
use super::{device, field, verdict};
use crate::device::Profiles;
use crate::model::{Digest, Field, FieldKey, Lab, Live, LiveNode, NodeRecord, Pending, Power, Record, config};

pub fn draft<'a>(
    lab: &'a Lab,
    live: &'a Live,
    profiles: &Profiles,
    options: &'a Options,
    desired: Vec<Desired<'a>>,
    identities: NodeMatches<'a>,
) -> PlannerState<'a> {
    let NodeMatches { mut record, recorded, members, removed_nodes, foreign } = identities;
    record.overridden.clone_from(&lab.overridden);
    // Treat the project as open if any node is running, even when `close_pending` is set.
    let closed = live.project.as_ref().is_some_and(|project| {
        let running = |node: &LiveNode| node.description.node_type.has_power() && node.power != Power::Stopped;
        !project.open || (options.found_closed || record.close_pending) && !project.nodes.iter().any(running)
    });
    let mut draft = PlannerState {
        lab,
        live,
        options,
        closed,
        never_ran: record.never_ran(),
        adopting: !recorded && options.adopt,
        resumes_power: record.nodes.values().any(|node| node.pending.power.is_some()),
        record,
        plan: Plan::new(lab.project_name()),
        members: Vec::new(),
        member_by_id: HashMap::new(),
        undeclared_nodes: Vec::new(),
        undeclared_node_by_id: HashMap::new(),
        plugged: Vec::new(),
        wanted: Vec::new(),
    };
    for (desired, identity) in desired.into_iter().zip(members) {
        let member = member(&mut draft, profiles, desired, identity);
        let ids = member.known_id().into_iter().chain([member.node.id]);
        draft.member_by_id.extend(ids.map(|id| (id, draft.members.len())));
        draft.members.push(member);
    }
    for node in removed_nodes.into_iter().chain(foreign) {
        let outcome = match undeclared_node(&mut draft, node) {
            Outcome::Goes(_) if node.locked && !options.overwrite => {
                draft.plan.hold(Verb::Delete, &node.description.name, &verdict::locked());
                Outcome::Stays(verdict::locked())
            }
            outcome => outcome,
        };
        draft.undeclared_node_by_id.insert(node.id, draft.undeclared_nodes.len());
        let handle = device::handle(node.id, &node.description, None, live, profiles);
        draft.undeclared_nodes.push(UndeclaredNode { node: handle, live: node, outcome });
    }
    suggest_renames(&mut draft);
    draft
}

/// Suggests `was` for each deleted node that matches a new node, as a rename would keep its disk and links.
fn suggest_renames(draft: &mut PlannerState) {
    let get_config_digest =
        |member: &ManagedNode| Some(draft.digest(member, member.desired.said.get(&FieldKey::Config)?));
    let mut new_nodes: HashMap<_, VecDeque<_>> = HashMap::new();
    for member in draft.members.iter().filter(|member| member.fate == Fate::Built(Build::New)) {
        let origin = Some(draft.record.digest(&member.desired.origin));
        let candidate = (member.desired.spec.name.as_str(), get_config_digest(member));
        new_nodes.entry(origin).or_default().push_back(candidate);
    }
    for UndeclaredNode { live, outcome, .. } in &mut draft.undeclared_nodes {
        let (Outcome::Goes(reason), Some(last)) = (outcome, draft.record.nodes.get(&live.id)) else { continue };
        let get_digest = |key| last.fields.get(&key).map(|field| field.said).filter(|said| *said != Digest::UNDECLARED);
        let Some(candidates) = new_nodes.get_mut(&get_digest(FieldKey::Origin)) else { continue };
        // A config often contains the node name, so a sole candidate matches even if its config differs.
        let has_equal_config = candidates.front().is_some_and(|(_, config)| *config == get_digest(FieldKey::Config));
        if (has_equal_config || candidates.len() == 1)
            && let Some((name, _)) = candidates.pop_front()
        {
            reason.push_str(&format!(" (to rename it instead, give {name} `was: {}`)", last.name));
        }
    }
}

fn member<'a>(
    draft: &mut PlannerState<'a>,
    profiles: &Profiles,
    desired: Desired<'a>,
    identity: Identity<'a>,
) -> ManagedNode<'a> {
    let (options, name) = (draft.options, desired.spec.name.as_str());
    if let Some(live) = identity.live.filter(|_| identity.recorded.is_none()) {
        let entry = adopted(&draft.record, &desired, live);
        draft.record.nodes.insert(live.id, entry);
    }
    let known = identity.live.map(|live| live.id).or(identity.recorded);
    let last = known.and_then(|id| Some((id, draft.record.nodes.get(&id)?.clone())));
    let targeted = options.covers(name);
    let fate = match (identity.live, &last) {
        (Some(_), _) if options.replace.contains(name) => Fate::Built(Build::Replace),
        (Some(_), _) if options.reset && targeted && desired.types_config() => Fate::Built(Build::Reset),
        (Some(_), _) => Fate::Stays,
        (None, None) => Fate::Built(Build::New),
        (None, Some((_, last))) if last.pending.create => Fate::Built(Build::Unfinished),
        (None, Some(_)) => Fate::Built(Build::Deleted),
    };
    let is_locked = fate != Fate::Stays && identity.live.is_some_and(|live| live.locked) && !options.overwrite;
    let fate = if is_locked { Fate::Stays } else { fate };
    let staying = identity.live.filter(|_| fate == Fate::Stays);
    let hold = is_locked.then(verdict::locked).or_else(|| needs_rebuild(&draft.record, &desired, staying?));
    if let Some(hold) = hold.as_ref().filter(|_| targeted) {
        draft.plan.hold(Verb::Create, name, hold);
    }
    let id = staying.map_or_else(|| options.new_id("node", name), |live| live.id);
    let description = staying.filter(|_| hold.is_some()).map_or(&desired.description, |live| &live.description);
    ManagedNode {
        node: device::handle(id, description, Some(desired.spec), draft.live, profiles),
        last,
        live: identity.live,
        ports: Vec::new(),
        targeted,
        needed: BTreeSet::new(),
        fate,
        changes: BTreeMap::new(),
        grows: false,
        hold,
        desired,
    }
}

fn needs_rebuild(record: &Record, desired: &Desired, live: &LiveNode) -> Option<Hold> {
    let origin = record.nodes.get(&live.id)?.fields.get(&FieldKey::Origin).map(|field| field.said);
    let reason = if origin != Some(record.digest(&desired.origin)) {
        format!("it must be rebuilt from the template `{}`", desired.origin)
    } else if desired.spec.compute.is_some() && desired.description.compute != live.description.compute {
        "it must be rebuilt to move to another compute".to_owned()
    } else {
        return None;
    };
    Some(Hold::new(reason, Release::Replace(desired.spec.name.value.clone())))
}

/// Returns the initial record entry of an adopted node. Its configs count as user changes until they match the lab
/// file.
pub fn adopted(record: &Record, desired: &Desired, live: &LiveNode) -> NodeRecord {
    let node_type = live.description.node_type;
    let configs = desired.said.keys().filter(|key| matches!(key, FieldKey::Config | FieldKey::File(_)));
    let mut fields: BTreeMap<_, _> = configs.map(|key| (key.clone(), Field::default())).collect();
    if node_type == desired.description.node_type {
        fields.insert(FieldKey::Origin, Field::agreed(record.digest(&desired.origin)));
    }
    NodeRecord {
        name: live.description.name.clone(),
        node_type,
        fields,
        typed: Vec::new(),
        pending: Pending::default(),
        baseline: None,
    }
}

fn undeclared_node(draft: &mut PlannerState, node: &LiveNode) -> Outcome {
    let (options, name) = (draft.options, &node.description.name);
    let untargeted = || Outcome::Stays(Hold::new(format!("{name} is not targeted"), Release::Target(name.clone())));
    let Some(last) = draft.record.nodes.get(&node.id) else {
        return match options.prune {
            _ if node.has_temporary_name() && options.targets.is_empty() && !draft.adopting => {
                Outcome::Goes("half made by an earlier run".to_owned())
            }
            true if options.covers(name) => Outcome::Goes("not part of the lab; pruned".to_owned()),
            true => untargeted(),
            false => {
                draft.plan.leave(name, "a node that is not part of the lab; --prune deletes it");
                Outcome::Stays(Hold::new(format!("{name} is not part of the lab"), Release::Prune))
            }
        };
    };
    if !options.covers(name) && !options.covers(&last.name) {
        return untargeted();
    }
    let loss = if node.description.node_type.has_disk() {
        Some("it left the file, but it has a disk")
    } else {
        owner_changed(draft, last, node).then_some("it left the file, but its owner has changed it")
    };
    match loss.filter(|_| options.keeps() && !options.overwrite && !last.pending.create) {
        Some(reason) => {
            let hold = Hold::new(reason, Release::Overwrite);
            draft.plan.hold(Verb::Delete, name, &hold);
            Outcome::Stays(hold)
        }
        None => Outcome::Goes("no longer in the file".to_owned()),
    }
}

/// Whether a recorded node's config file is no longer as labctl last saw it.
pub fn config_changed(record: &Record, node: &LiveNode) -> bool {
    config_differs(record, node, record.digest(&field::observed(&FieldKey::Config, node)))
}

fn config_differs(record: &Record, node: &LiveNode, found: Digest) -> bool {
    let last = record.nodes.get(&node.id).and_then(|last| last.fields.get(&FieldKey::Config));
    let seen = last.map_or(record.digest(""), |field| field.seen);
    config::is_file(node.description.node_type) && found != seen
}

fn owner_changed(draft: &PlannerState, last: &NodeRecord, node: &LiveNode) -> bool {
    let settings = last.fields.iter().filter(|(key, _)| {
        matches!(key, FieldKey::Name | FieldKey::Symbol | FieldKey::Property(_) | FieldKey::Vlan(_))
    });
    config_differs(&draft.record, node, draft.observe(&FieldKey::Config, node))
        || settings.into_iter().any(|(key, field)| draft.observe(key, node) != field.seen)
}
