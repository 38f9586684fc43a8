//! The steps that delete, create and impair links.

use std::collections::HashSet;

use uuid::Uuid;

use super::Schedule;
use crate::model::{Cable, End, Impairment, LinkRecord};
use crate::plan::draft::{ExistingLink, Outcome};
use crate::plan::graph::StepId;
use crate::plan::ledger::Entry;
use crate::plan::links;
use crate::plan::step::{Action, Detail, Step};
use crate::plan::verdict::Cause;

impl Schedule<'_, '_> {
    /// Adds steps to delete removed links and links that block a node change. Returns the ids of the links to recreate.
    pub(super) fn unlink(&mut self) -> HashSet<Uuid> {
        let draft = self.draft;
        let going = draft.plugged.iter().filter(|plugged| plugged.outcome.hold().is_none());
        let emptied: HashSet<End<Uuid>> = going.flat_map(|plugged| *plugged.live.cable.ends()).collect();
        let mut replugged = HashSet::new();
        for plugged in &draft.plugged {
            let (cable, ends) = (plugged.live.cable, plugged.live.cable.ends());
            let members = ends.iter().filter_map(|end| draft.member(&end.node));
            let reshaped = members.filter(|member| member.has_port_changes()).min_by_key(|member| member.name());
            let deleted = ends.iter().any(|end| draft.deletes(&end.node));
            let reason = match (&plugged.outcome, reshaped) {
                (Outcome::Goes(reason), _) => Some(reason.clone()),
                (_, Some(member)) => Some(format!("out while the ports of {} change", member.name())),
                // Deleting one of two links on a port disconnects the other.
                _ if plugged.ours && ends.iter().any(|end| emptied.contains(end)) => {
                    Some("it shares a port with a link that goes".to_owned())
                }
                _ => None,
            };
            let returns =
                plugged.outcome.hold().is_some() && (deleted || reason.is_some()) && draft.can_recreate_link(&cable);
            replugged.extend(returns.then_some(plugged.live.id));

            // Deleting a node deletes its links, but a port change requires explicit unlinking first.
            let Some(reason) = reason.filter(|_| !deleted || reshaped.is_some()) else { continue };
            let forget = (plugged.ours && !returns).then_some(Entry::Link(cable, None));
            let step = Step::new(Action::Unlink { link: draft.link(cable), id: plugged.live.id }, reason)
                .with_post_updates(forget);
            let stopped = reshaped.and_then(|member| self.last_step(&member.node.id));
            let id = self.add_to_link(&cable, step, stopped);
            ends.iter().for_each(|end| self.freed_ports.entry(*end).or_default().push(id));
        }
        replugged
    }

    pub(super) fn link(&mut self, replugged: &HashSet<Uuid>) {
        let draft = self.draft;
        for plugged in &draft.plugged {
            let rebuilt = plugged.live.cable.map(|id| Some(draft.member(id)?.node.id));
            match (rebuilt.filter(|_| replugged.contains(&plugged.live.id)), plugged.impair) {
                (Some(cable), _) => self.put_back(plugged, cable),
                (None, Some((impairment, cause))) => self.impair(plugged, impairment, cause),
                (None, None) if plugged.live.paused && plugged.outcome.hold().is_some() => {
                    let step = Step::new(Action::Resume(draft.link(plugged.live.cable)), Cause::Unfinished.reason());
                    self.add_to_link(&plugged.live.cable, step, []);
                }
                (None, None) => {}
            }
        }
        for wanted in &draft.wanted {
            let members = wanted.ends.iter().map(|end| &draft.members[end.node]);
            let reshaped =
                members.filter(|member| member.has_port_changes()).filter_map(|member| self.last_step(&member.node.id));
            let entry = links::settled(&draft.record, wanted.impairment);
            self.plug(draft.cable(&wanted.ends), wanted.impairment, entry, wanted.reason, reshaped.collect());
        }
    }

    /// Recreates a link. Unless a new impairment is planned, it keeps the live one, including drift.
    fn put_back(&mut self, plugged: &ExistingLink, cable: Cable<Uuid>) {
        let record = &self.draft.record;
        let (impairment, entry) = match plugged.impair {
            Some((impairment, _)) => (impairment, links::settled(record, impairment)),
            None => {
                let last = record.links.get(&plugged.live.cable).cloned();
                (&plugged.live.impairment, last.unwrap_or_else(|| links::settled(record, &plugged.live.impairment)))
            }
        };
        self.plug(cable, impairment, entry, "put back", Vec::new());
    }

    fn plug(
        &mut self,
        cable: Cable<Uuid>,
        impairment: &Impairment,
        entry: LinkRecord,
        reason: &str,
        mut needs: Vec<StepId>,
    ) {
        for end in cable.ends() {
            let live = self.draft.member(&end.node).and_then(|member| member.live);
            needs.extend(
                live.and_then(|live| self.freed_ports.get(&End { node: live.id, port: end.port }))
                    .into_iter()
                    .flatten(),
            );
        }
        let shown = !impairment.is_clean() && !self.draft.masks_cable(&cable);
        let step = Step::new(Action::Link { link: self.draft.link(cable), impairment: impairment.clone() }, reason)
            .showing(shown.then(|| Detail::value("impairment", None, impairment)))
            .with_pre_updates([Entry::Link(cable, Some(LinkRecord { plug_pending: true, ..entry.clone() }))])
            .with_post_updates([Entry::Link(
                cable,
                Some(LinkRecord { plug_pending: false, impair_pending: false, ..entry }),
            )]);
        self.add_to_link(&cable, step, needs);
    }

    fn impair(&mut self, plugged: &ExistingLink, impairment: &Impairment, cause: Cause) {
        let (draft, cable) = (self.draft, plugged.live.cable);
        let last = draft.record.links.get(&cable).cloned().unwrap_or_default();
        let action =
            Action::Impair { link: draft.link(cable), impairment: impairment.clone(), reset: last.impair_pending };
        let step = Step::new(action, cause.reason())
            .showing([Detail::value("impairment", Some(plugged.live.impairment.to_string()), impairment)])
            .with_pre_updates([Entry::Link(cable, Some(LinkRecord { impair_pending: true, ..last }))])
            .with_post_updates([Entry::Link(cable, Some(links::settled(&draft.record, impairment)))]);
        self.add_to_link(&cable, step, []);
    }
}
