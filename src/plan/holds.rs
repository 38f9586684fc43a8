//! Holds changes that conflict with a kept node or link, and propagates the holds to dependent changes.

use std::collections::{HashMap, HashSet};

use uuid::Uuid;

use super::draft::{MissingLink, Outcome, PlannerState};
use super::graph::Hold;
use super::member::{self, Fate};
use super::options::Release;
use super::ports;
use super::step::Verb;
use crate::model::{End, FieldKey};

pub fn spread(draft: &mut PlannerState) {
    protect_unmanaged_links(draft);
    while hold_taken_names(draft) {}
    // Keeping an old link can block further new links, so iterate to a fixed point.
    loop {
        let held = hold_blocked_links(draft);
        if !keep_moved_cables(draft, &held) {
            break;
        }
    }
    remove_conflicting_links(draft);
}

/// Holds the deletion, rebuild or port change of a node if that would remove an unmanaged link.
fn protect_unmanaged_links(draft: &mut PlannerState) {
    let mut blocked: HashMap<Uuid, Hold> = HashMap::new();
    for plugged in draft.plugged.iter().filter(|plugged| !plugged.ours && !plugged.yields) {
        if let Some(hold) = plugged.outcome.hold() {
            let reason = format!("it would unplug {}, which is not in the file", draft.link(plugged.live.cable).name);
            for end in plugged.live.cable.ends() {
                blocked.entry(end.node).or_insert_with(|| hold.because(&reason));
            }
        }
    }
    for undeclared_node in
        draft.undeclared_nodes.iter_mut().filter(|undeclared_node| undeclared_node.outcome.hold().is_none())
    {
        if let Some(hold) = blocked.remove(&undeclared_node.live.id) {
            draft.plan.hold(Verb::Delete, &undeclared_node.node.name, &hold);
            undeclared_node.outcome = Outcome::Stays(hold);
        }
    }
    for member in &mut draft.members {
        let Some(hold) = member.live.and_then(|live| blocked.remove(&live.id)) else { continue };
        if member.is_built() || member.has_port_changes() {
            draft.plan.hold(if member.is_built() { Verb::Create } else { Verb::Update }, member.name(), &hold);
            member.grows = false;
            member.changes.retain(|key, _| !member::drops_cables(key));
            member.hold_back(hold);
        }
    }
}

/// Holds creations and renames whose name is taken, as GNS3 would assign another. Returns whether any was held.
fn hold_taken_names(draft: &mut PlannerState) -> bool {
    let undeclared_nodes = draft
        .undeclared_nodes
        .iter()
        .filter_map(|node| Some((node.node.name.clone(), node.outcome.hold()?.release.clone())));
    let misnamed = draft.members.iter().filter(|member| member.final_name() != member.name()).map(|member| {
        let release = match &member.hold {
            _ if !member.targeted => Release::Target(member.name().to_owned()),
            Some(hold) => hold.release.clone(),
            None => Release::Overwrite,
        };
        (member.final_name().to_owned(), release)
    });
    let taken: HashMap<String, Release> = undeclared_nodes.chain(misnamed).collect();
    let mut held = false;
    for member in draft.members.iter_mut().filter(|member| member.is_built() || member.is_renamed()) {
        let Some(release) = taken.get(member.name()) else { continue };
        let can_adopt = member.live.is_none() && *release == Release::Prune;
        let choice = if can_adopt { "; --adopt takes that one over, or else it must be deleted" } else { "" };
        let hold =
            Hold::new(format!("another node in the project is called {}{choice}", member.name()), release.clone());
        draft.plan.hold(if member.is_built() { Verb::Create } else { Verb::Rename }, member.name(), &hold);
        member.changes.remove(&FieldKey::Name);
        member.hold_back(hold);
        held = true;
    }
    held
}

/// Holds the new links that lack a node or a free port, and returns the ends of each with its hold.
fn hold_blocked_links(draft: &mut PlannerState) -> Vec<([End<usize>; 2], Hold)> {
    let lasts = |cable| !draft.requires_unlink(cable) || draft.can_recreate_link(cable);
    let mut occupied: HashMap<End<Uuid>, Hold> = HashMap::new();
    for plugged in draft.plugged.iter().filter(|plugged| !plugged.yields && lasts(&plugged.live.cable)) {
        if let Some(hold) = plugged.outcome.hold() {
            occupied.extend(plugged.live.cable.ends().map(|end| (end, hold.clone())));
        }
    }
    let mut held = Vec::new();
    for wanted in std::mem::take(&mut draft.wanted) {
        let Some(hold) = blocker(draft, &wanted, &occupied) else {
            draft.wanted.push(wanted);
            continue;
        };
        draft.plan.hold(Verb::Link, &draft.link(draft.cable(&wanted.ends)).name, &hold);
        for end in wanted.ends {
            draft.members[end.node].changes.remove(&FieldKey::Vlan(end.port.port));
        }
        held.push((wanted.ends, hold));
    }
    held
}

/// Keeps an old link if a new link on its port, or between its nodes, is held. Returns whether any was kept.
fn keep_moved_cables(draft: &mut PlannerState, held: &[([End<usize>; 2], Hold)]) -> bool {
    let (mut by_port, mut by_nodes) = (HashMap::new(), HashMap::new());
    for (ends, hold) in held {
        let live_ends = ends.map(|end| draft.live_end(end));
        by_port.extend(live_ends.iter().flatten().map(|end| (*end, hold)));
        if let [Some(a), Some(b)] = live_ends {
            by_nodes.insert((a.node.min(b.node), a.node.max(b.node)), hold);
        }
    }
    let mut kept = false;
    for index in 0..draft.plugged.len() {
        let plugged = &draft.plugged[index];
        let [a, b] = *plugged.live.cable.ends();
        let holds = [by_port.get(&a), by_port.get(&b), by_nodes.get(&(a.node, b.node))].into_iter().flatten();
        // The order of the ends depends on node ids, so choose by `release` to stay deterministic.
        let Some(hold) = holds.min_by_key(|hold| &hold.release).filter(|_| plugged.ours && plugged.yields) else {
            continue;
        };
        let reason = format!("the link {} stays until its move is released", draft.link(plugged.live.cable).name);
        draft.plugged[index].outcome = Outcome::Stays(hold.because(reason));
        draft.plugged[index].yields = false;
        for end in [a, b] {
            if let Some(member) = draft.member_by_id.get(&end.node) {
                draft.members[*member].changes.remove(&FieldKey::Vlan(end.port.port));
            }
        }
        kept = true;
    }
    kept
}

fn blocker(draft: &PlannerState, wanted: &MissingLink, occupied: &HashMap<End<Uuid>, Hold>) -> Option<Hold> {
    wanted.ends.iter().find_map(|end| {
        let member = &draft.members[end.node];
        if member.gets_port(end.port) {
            return occupied.get(&draft.live_end(*end)?).cloned();
        }
        let reason = match member.fate {
            Fate::Stays => {
                format!("{} has no port {} yet", member.name(), ports::label(&member.ports, end.port))
            }
            _ => format!("it needs {}, which is held", member.name()),
        };
        let release =
            member.hold.as_ref().map_or(Release::Replace(member.name().to_owned()), |hold| hold.release.clone());
        Some(Hold::new(reason, release))
    })
}

/// Marks for deletion the links with `yields` set that conflict with a planned change.
fn remove_conflicting_links(draft: &mut PlannerState) {
    let ends = draft.wanted.iter().flat_map(|wanted| wanted.ends);
    let needed: HashSet<_> = ends.filter_map(|end| draft.live_end(end)).collect();
    let mut removed = HashSet::new();
    for index in 0..draft.plugged.len() {
        let plugged = &draft.plugged[index];
        let cable = &plugged.live.cable;
        let in_the_way = draft.requires_unlink(cable) || cable.ends().iter().any(|end| needed.contains(end));
        if plugged.yields && plugged.outcome.hold().is_some() && in_the_way {
            removed.insert(draft.link(plugged.live.cable).name);
            draft.plugged[index].outcome = Outcome::Goes("not in the file, and in the way of a change".to_owned());
        }
    }
    draft.plan.drift.retain(|drift| !removed.contains(&drift.target));
}
