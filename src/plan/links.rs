//! Compares the file's links with the record's and the project's.

use std::collections::{HashMap, HashSet};

use uuid::Uuid;

use super::canonical;
use super::draft::{ExistingLink, MissingLink, Outcome, PlannerState};
use super::graph::Hold;
use super::member::{Build, Fate};
use super::options::Release;
use super::step::Verb;
use super::verdict::{self, Cause, FieldCategory, Verdict};
use super::wiring::Wire;
use crate::model::{Cable, Digest, Field, Impairment, LinkRecord, LiveLink, Record};

pub fn compare<'a>(draft: &mut PlannerState<'a>, wires: &[Wire<'a>]) {
    let mut unplugged: HashMap<Cable<Uuid>, &Wire<'a>> =
        wires.iter().filter_map(|wire| Some((draft.known_cable(wire)?, wire))).collect();
    let in_file: HashSet<Cable<Uuid>> = unplugged.keys().copied().collect();
    let live = draft.live.project.iter().flat_map(|project| &project.links);
    let known = |link: &&LiveLink| {
        link.cable
            .ends()
            .iter()
            .all(|end| draft.member(&end.node).is_some() || draft.undeclared_node(&end.node).is_some())
    };
    let mut live: Vec<&LiveLink> = live.filter(known).collect();
    live.sort_by_cached_key(|link| draft.link(link.cable).name);

    for link in &live {
        let plugged = match unplugged.remove(&link.cable) {
            Some(wire) => in_both(draft, link, wire),
            None => only_live(draft, link, in_file.contains(&link.cable)),
        };
        draft.plugged.push(plugged);
    }
    for wire in wires {
        if draft.known_cable(wire).is_none_or(|cable| unplugged.contains_key(&cable)) {
            let wanted = only_in_file(draft, wire);
            draft.wanted.extend(wanted);
        }
    }
    let plugged: HashSet<_> = live.iter().map(|link| link.cable).collect();
    draft.record.links.retain(|cable, _| in_file.contains(cable) || plugged.contains(cable));
    wires.iter().for_each(|wire| transfer_record(draft, wire));
}

/// Re-keys the record entry of a link between a rebuilt node and an absent node, or the next plan would treat it as
/// new.
fn transfer_record(draft: &mut PlannerState, wire: &Wire) {
    let members = wire.ends.map(|end| &draft.members[end.node]);
    if !members.iter().any(|member| member.is_built()) || !members.iter().any(|member| member.fate == Fate::Absent) {
        return;
    }
    let Some(old) = draft.known_cable(wire) else { return };
    let new = old.map(|id| draft.member(id).map(|member| if member.is_built() { member.node.id } else { *id }));
    let last = draft.record.links.get(&old).cloned();
    draft.record.links.extend(new.zip(last));
}

pub fn digest(record: &Record, impairment: &Impairment) -> Digest {
    record.digest(&canonical::format_impairment(impairment))
}

pub fn settled(record: &Record, impairment: &Impairment) -> LinkRecord {
    LinkRecord { impairment: Field::agreed(digest(record, impairment)), ..LinkRecord::default() }
}

fn targeted(draft: &PlannerState, cable: &Cable<Uuid>) -> bool {
    cable.ends().iter().any(|end| match draft.member(&end.node) {
        Some(member) => member.targeted,
        None => draft
            .undeclared_node(&end.node)
            .is_some_and(|undeclared_node| draft.options.covers(&undeclared_node.node.name)),
    })
}

fn in_use<'a>(live: &'a LiveLink, ours: bool, name: &str, release: Release) -> ExistingLink<'a> {
    let outcome = Outcome::Stays(Hold::new(format!("the link {name} is in the way"), release));
    ExistingLink { live, ours, outcome, yields: false, impair: None }
}

fn in_both<'a>(draft: &mut PlannerState<'a>, link: &'a LiveLink, wire: &Wire<'a>) -> ExistingLink<'a> {
    let name = draft.link(link.cable).name;
    let mut plugged = in_use(link, true, &name, Release::Overwrite);
    if !targeted(draft, &link.cable) || draft.masks_cable(&link.cable) {
        return plugged;
    }
    let (wanted, found) = (&wire.spec.impairment, &link.impairment);
    let last = draft.record.links.get(&link.cable).cloned().unwrap_or(settled(&draft.record, &Impairment::default()));
    let (want, have) = (digest(&draft.record, wanted), digest(&draft.record, found));
    match verdict::judge(want, have, last.impairment, FieldCategory::Structure, draft.options) {
        _ if last.impair_pending => plugged.impair = Some((wanted, Cause::Unfinished)),
        Verdict::Agreed => drop(draft.record.links.insert(link.cable, settled(&draft.record, wanted))),
        _ if last.plug_pending => plugged.impair = Some((wanted, Cause::Unfinished)),
        Verdict::Unchanged => {}
        Verdict::Change(cause) => plugged.impair = Some((wanted, cause)),
        Verdict::Leave => draft.plan.leave(&name, format!("its impairment in GNS3 is: {found}")),
        Verdict::Conflict => draft.plan.hold(Verb::Update, &name, &verdict::conflict("its impairment")),
    }
    plugged
}

/// A live link that the file lacks, or a second copy of one that it has.
fn only_live<'a>(draft: &mut PlannerState<'a>, link: &'a LiveLink, is_copy: bool) -> ExistingLink<'a> {
    let (options, name) = (draft.options, draft.link(link.cable).name);
    let last = draft.record.links.get(&link.cable).filter(|_| !is_copy);
    let touches = |test: &dyn Fn(&Uuid) -> bool| link.cable.ends().iter().any(|end| test(&end.node));
    let leaving = touches(&|id| draft.undeclared_node(id).is_some());
    let foreign = touches(&|id| draft.undeclared_node(id).is_some() && !draft.record.nodes.contains_key(id));
    let changed = last
        .is_some_and(|last| digest(&draft.record, &link.impairment) != last.impairment.seen && !last.impair_pending);
    let targeted = targeted(draft, &link.cable);

    let stays = in_use(link, last.is_some(), &name, if foreign { Release::Prune } else { Release::Overwrite });
    let goes = |reason: &str| {
        let outcome = if targeted { Outcome::Goes(reason.to_owned()) } else { stays.outcome.clone() };
        ExistingLink { outcome, yields: true, ..stays }
    };
    match last {
        _ if draft.masks_cable(&link.cable) => ExistingLink { ours: true, ..stays },
        _ if foreign && options.prune => goes("not part of the lab; pruned"),
        _ if foreign => stays,
        // The link is deleted with its node. If the node is kept, so is the link, until its port is needed.
        Some(_) if leaving => ExistingLink { yields: true, ..stays },
        Some(_) if changed && targeted && options.keeps() && !options.overwrite => {
            draft.plan.hold(Verb::Unlink, &name, &verdict::conflict("its impairment"));
            stays
        }
        Some(_) => goes("no longer in the file"),
        None if is_copy => goes("a second link between the same ports"),
        None if !options.keeps() && !draft.adopting => goes("added in GNS3; not in the file"),
        None => {
            let reason = if options.keeps() { "added in GNS3" } else { "not in the file; the next apply removes it" };
            if targeted {
                draft.plan.leave(&name, reason);
            }
            ExistingLink { yields: options.overwrite, ..stays }
        }
    }
}

fn only_in_file<'a>(draft: &mut PlannerState<'a>, wire: &Wire<'a>) -> Option<MissingLink<'a>> {
    let cable = draft.cable(&wire.ends);
    let members = wire.ends.map(|end| &draft.members[end.node]);
    let left_deleted = members.iter().any(|member| member.fate == Fate::Absent && member.hold.is_none());
    if left_deleted || !targeted(draft, &cable) || draft.masks_cable(&cable) {
        return None;
    }
    let impairment = &wire.spec.impairment;
    let reason = match draft.known_cable(wire).and_then(|known| draft.record.links.get(&known)) {
        // Interrupted runs may have left several entries for such a node, and only some of them have this link.
        _ if members.iter().any(|member| member.fate == Fate::Built(Build::Unfinished)) => Cause::New.reason(),
        None => Cause::New.reason(),
        Some(last) if last.plug_pending => Cause::Unfinished.reason(),
        Some(_) if members.iter().any(|member| member.fate != Fate::Stays) => "its node is built again",
        Some(_) if !draft.options.keeps() => verdict::DELETED,
        Some(last) if last.impairment.said == digest(&draft.record, impairment) => {
            draft.plan.leave(&draft.link(cable).name, "deleted in GNS3");
            return None;
        }
        Some(_) if draft.options.overwrite => Cause::Both.reason(),
        Some(_) => {
            let hold = verdict::deleted_and_changed();
            draft.plan.hold(Verb::Link, &draft.link(cable).name, &hold);
            return None;
        }
    };
    Some(MissingLink { ends: wire.ends, impairment, reason })
}
