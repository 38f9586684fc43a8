//! Expands `--target` to its dependencies, and decides which deleted nodes stay deleted. Runs after link resolution.

use std::collections::HashMap;

use super::draft::PlannerState;
use super::member::{self, Build, Fate, ManagedNode};
use super::ports;
use super::step::Verb;
use super::verdict;
use super::wiring::Wire;
use crate::model::{Digest, FieldKey};

pub fn settle(draft: &mut PlannerState, wires: &[Wire]) {
    let mut needed = include_link_peers(&mut draft.members, wires);
    include_start_dependencies(&mut draft.members, &mut needed);
    let mut newly_linked = vec![false; draft.members.len()];
    for end in wires.iter().filter(|wire| !draft.records(wire)).flat_map(|wire| wire.ends) {
        newly_linked[end.node] = true;
    }
    for index in 0..draft.members.len() {
        match &draft.members[index] {
            member if member.live.is_some() => {}
            _ if !needed[index] => draft.members[index].leave_unbuilt(),
            member if draft.options.keeps() && member.fate == Fate::Built(Build::Deleted) => {
                let changed = newly_linked[index] || file_changed(draft, member);
                respect_deletion(draft, index, changed);
            }
            _ => {}
        }
    }
}

/// A node deleted in GNS3 is recreated only with `--replace`, or with `--overwrite` if `file_changed`.
fn respect_deletion(draft: &mut PlannerState, index: usize, file_changed: bool) {
    let member = &mut draft.members[index];
    if draft.options.replace.contains(member.name()) {
        return;
    }
    if !file_changed {
        draft.plan.leave(member.name(), "deleted in GNS3");
        member.leave_unbuilt();
    } else if !draft.options.overwrite {
        let hold = verdict::deleted_and_changed();
        draft.plan.hold(Verb::Create, member.name(), &hold);
        member.hold_back(hold);
    }
}

fn file_changed(draft: &PlannerState, member: &ManagedNode) -> bool {
    let Some((_, last)) = &member.last else { return true };
    let said = |key| last.fields.get(key).map_or(Digest::UNDECLARED, |field| field.said);
    said(&FieldKey::Origin) != draft.record.digest(&member.desired.origin)
        || member.desired.said.iter().any(|(key, setting)| said(key) != draft.digest(member, setting))
}

/// A target's links need the nodes and ports at their far ends. Returns for each member whether it must exist.
fn include_link_peers(members: &mut [ManagedNode], wires: &[Wire]) -> Vec<bool> {
    let targeted: Vec<bool> = members.iter().map(|member| member.targeted).collect();
    let (mut needed, mut needs_ports) = (targeted.clone(), targeted.clone());
    for end in wires.iter().filter(|wire| wire.ends.iter().any(|end| targeted[end.node])).flat_map(|wire| wire.ends) {
        let member = &mut members[end.node];
        needed[end.node] = true;
        needs_ports[end.node] |= member.live.is_some_and(|live| ports::find(&live.ports, end.port).is_none());
        member.needed.insert(FieldKey::Vlan(end.port.port));
    }
    for (member, needs_ports) in members.iter_mut().zip(needs_ports) {
        member.grows &= needs_ports;
        let keys: Vec<_> =
            member.known_keys().filter(|key| needs_ports && member::drops_cables(key)).cloned().collect();
        member.needed.extend(keys);
    }
    needed
}

/// Marks the transitive `after` dependencies of each node that may be started as `needed`.
fn include_start_dependencies(members: &mut [ManagedNode], needed: &mut [bool]) {
    let index: HashMap<&str, usize> =
        members.iter().enumerate().map(|(index, member)| (member.desired.spec.name.as_str(), index)).collect();
    let starts = |i: &usize| members[*i].targeted || needed[*i] && members[*i].live.is_none();
    let mut starting: Vec<usize> = (0..members.len()).filter(starts).collect();
    while let Some(next) = starting.pop() {
        for earlier in members[next].desired.spec.after.iter().filter_map(|name| index.get(name.as_str()).copied()) {
            needed[earlier] = true;
            if members[earlier].needed.insert(FieldKey::Power) {
                starting.push(earlier);
            }
        }
    }
}
