//! The steps that pause nodes for a change, and that bring them to their final state.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::Schedule;
use crate::model::{Field, FieldKey, Power, config};
use crate::plan::boot::{assumed_wait, start_order, until};
use crate::plan::compare;
use crate::plan::field::Setting;
use crate::plan::graph::{Edge, Hold, StepId};
use crate::plan::ledger::{self, Entry};
use crate::plan::member::{Fate, ManagedNode};
use crate::plan::step::{Action, Detail, Step, Until, Verb};
use crate::plan::verdict::Cause;

/// The dependencies between one node's start and the other nodes.
struct Turn {
    /// The steps after which the nodes in its `after` are ready.
    after: Vec<StepId>,
    /// Whether it is in the `after` of a node that boots.
    awaited: bool,
    /// The fixed delay to use if the node has no readable console.
    assumed: Duration,
}

impl Schedule<'_, '_> {
    /// Stops or suspends the nodes that need it. Returns each member's state after that.
    pub(super) fn pause_nodes(&mut self) -> Vec<Power> {
        let mut states = Vec::new();
        for member in &self.draft.members {
            let pause = self.pause(member);
            states.push(pause.as_ref().map_or(member.power(), |(_, state)| *state));
            if let Some((step, state)) = pause {
                self.add_power_step(member, step, state, Edge::Needs, []);
            }
        }
        states
    }

    /// Returns the least disruptive step that allows the changes to `member`, and the resulting power state.
    fn pause(&self, member: &ManagedNode) -> Option<(Step, Power)> {
        let (draft, node, node_type) = (self.draft, member.node.clone(), member.node.node_type);
        let resets = draft.options.reset && member.targeted;
        let reason = match member.changes.keys().find(|key| member.needs_stop(key, draft.live.version)) {
            _ if member.power() == Power::Stopped => return None,
            _ if draft.final_power(member) == Power::Stopped => self.power_reason(member).to_owned(),
            Some(key) => format!("a new `{key}` needs it stopped"),
            None if resets => "reset".to_owned(),
            None => {
                let in_the_way = member.power() == Power::Started && !draft.live.version.renames_running(node_type);
                let step = Step::new(Action::Suspend(node), "it is renamed while paused, with no reboot");
                return (in_the_way && member.is_renamed()).then_some((step, Power::Suspended));
            }
        };
        let rewritten = member.changes.contains_key(&FieldKey::Config) && !node_type.types_config();
        Some((Step::new(Action::Stop { node, save: !resets && !rewritten }, reason), Power::Stopped))
    }

    /// Starts, waits for, configures and suspends nodes, each after those in its `after`.
    pub(super) fn power_up(&mut self, states: &[Power]) {
        let draft = self.draft;
        let boots = |member: &ManagedNode, now: Power| {
            member.node.node_type.has_power() && now == Power::Stopped && draft.final_power(member) != Power::Stopped
        };
        let booting = || draft.members.iter().zip(states).filter(|(member, now)| boots(member, **now));
        let assumed = assumed_wait(booting().map(|(member, _)| &*member.node));
        let awaited: HashSet<&str> = booting().flat_map(|(member, _)| member.after()).map(String::as_str).collect();
        let order: Vec<_> = draft.members.iter().map(|member| (member.name(), member.after())).collect();
        let mut ready: HashMap<&str, Result<StepId, Hold>> = HashMap::new();
        for (member, now) in start_order(&order).into_iter().map(|index| (&draft.members[index], states[index])) {
            let after: Result<Vec<StepId>, Hold> =
                member.after().iter().filter_map(|name| ready.get(name.as_str()).cloned()).collect();
            let outcome = match after {
                _ if member.fate == Fate::Absent => member.hold.clone().map(Err),
                _ if !member.node.node_type.has_power() => None,
                // A node that was running before this run is started again, whatever is held.
                Err(hold) if boots(member, now) && member.power() == Power::Stopped => {
                    let hold = hold.because("it starts after a node that is held");
                    self.plan.hold(Verb::Start, member.name(), &hold);
                    self.postpone_start(member);
                    Some(Err(hold))
                }
                after => {
                    let (after, awaited) = (after.unwrap_or_default(), awaited.contains(member.name()));
                    self.bring_up(member, now, Turn { after, awaited, assumed }).map(Ok)
                }
            };
            ready.extend(outcome.map(|outcome| (member.name(), outcome)));
        }
    }

    /// Omits the power field from a new node's record entry, so that the next plan still performs the held start.
    fn postpone_start(&mut self, member: &ManagedNode) {
        if let Some(created) = self.chains.get(&member.node.id).and_then(|chain| chain.created) {
            self.plan.step_mut(created).before.push(Entry::Field(member.node.id, FieldKey::Power, None));
        }
    }

    /// Adds the start, wait, config and suspend steps of `member`. Returns the step after which it is ready, if any.
    fn bring_up(&mut self, member: &ManagedNode, now: Power, turn: Turn) -> Option<StepId> {
        let (id, goal) = (member.node.id, self.draft.final_power(member));
        if now == goal {
            self.note_power(member);
        }
        let typing = self.typing(member);
        if goal == Power::Stopped || goal == Power::Suspended && now == goal && typing.is_none() {
            return None;
        }
        let wait = self.wait(member, now, typing.is_some(), &turn);
        let mut last = (now != Power::Started).then(|| self.start(member, now, wait.is_some(), turn.after));
        for step in wait.into_iter().chain(typing) {
            last = Some(self.add_to_node(id, step, if last.is_some() { Edge::Needs } else { Edge::Follows }, []));
        }
        if goal == Power::Suspended {
            let step = Step::new(Action::Suspend(member.node.clone()), self.power_reason(member));
            self.add_power_step(member, step, goal, Edge::Needs, []);
        }
        last
    }

    fn start(&mut self, member: &ManagedNode, now: Power, waits: bool, after: Vec<StepId>) -> StepId {
        let was_running = member.power() != Power::Stopped;
        let reason = if now == self.draft.final_power(member) {
            "resumed to take its config"
        } else if was_running && !member.changes.contains_key(&FieldKey::Power) {
            "it was running"
        } else {
            self.power_reason(member)
        };
        let step = Step::new(Action::Start(member.node.clone()), reason)
            .with_pre_updates(waits.then_some(Entry::PendingWait(member.node.id, true)));
        let edge = if was_running { Edge::Follows } else { Edge::Needs };
        self.add_power_step(member, step, Power::Started, edge, after.into_iter().filter(|_| now == Power::Stopped))
    }

    /// Returns the `Wait` step for a node that boots in this run, or that an earlier run left booting.
    fn wait(&self, member: &ManagedNode, now: Power, types: bool, turn: &Turn) -> Option<Step> {
        let (draft, node) = (self.draft, member.node.clone());
        let cut_short =
            draft.record.nodes.get(&node.id).is_some_and(|last| last.pending.wait) && member.covers(&FieldKey::Power);
        let wanted = !draft.options.no_wait || turn.awaited || types;
        let until = match until(&node, &member.desired.spec.ready, turn.assumed) {
            _ if !wanted || now != Power::Stopped && !cut_short => return None,
            // The node booted earlier, so the output that matches the pattern may no longer be available.
            Some(Until::Matches { .. }) if now != Power::Stopped => Until::Prompt,
            Some(until) => until,
            None => types.then_some(Until::Prompt)?,
        };
        let (reason, done) = (until.to_string(), Entry::PendingWait(node.id, false));
        Some(Step::new(Action::Wait { node, until }, reason).with_post_updates([done]))
    }

    /// The step that types a node's config, if it has a new one.
    fn typing(&self, member: &ManagedNode) -> Option<Step> {
        let (setting, said, reason) = match (member.fate, member.changes.get(&FieldKey::Config)) {
            (Fate::Built(build), _) => (member.desired.said.get(&FieldKey::Config)?, true, build.reason()),
            (_, change) => change.map(|change| (&change.setting, change.said.is_some(), change.cause.reason()))?,
        };
        let (Setting::Config(text), true) = (setting, member.node.node_type.types_config()) else { return None };
        let field = said.then(|| Field::agreed(self.draft.digest(member, setting)));
        let lines = compare::typed_lines(&self.draft.record, member, text);
        let step = Step::new(Action::Type { node: member.node.clone(), text: text.clone(), save: true }, reason)
            .showing([Detail::of(&FieldKey::Config, self.typed_before(member, text), text.to_string())])
            .with_post_updates([
                Entry::Field(member.node.id, FieldKey::Config, field),
                Entry::Typed(member.node.id, lines),
            ]);
        Some(step)
    }

    /// Approximates the old config for the diff: the lines of `text` whose digests are in the record.
    fn typed_before(&self, member: &ManagedNode, text: &str) -> Option<String> {
        let (_, last) = member.last.as_ref().filter(|(_, last)| !member.is_built() && !last.typed.is_empty())?;
        let known: HashSet<_> = last.typed.iter().collect();
        let is_known =
            |line: &&str| compare::typed_lines(&self.draft.record, member, line).iter().all(|it| known.contains(it));
        let kept: String = text.split_inclusive('\n').filter(is_known).collect();
        Some(config::with_host_name(&kept, member.name(), &last.name))
    }

    /// Adds a step that leaves the node in `state`. `pending.power` holds the final state until a step reaches it.
    fn add_power_step(
        &mut self,
        member: &ManagedNode,
        step: Step,
        state: Power,
        edge: Edge,
        needs: impl IntoIterator<Item = StepId>,
    ) -> StepId {
        let (id, goal) = (member.node.id, self.draft.final_power(member));
        let step = step.with_pre_updates([Entry::PendingPower(id, Some(goal))]);
        let step = if state == goal { step.with_post_updates(self.power_reached(member)) } else { step };
        self.add_to_node(id, step, edge, needs)
    }

    /// Records a power change that needs no step: the node is in the declared state, though `pending.power` differs.
    fn note_power(&mut self, member: &ManagedNode) {
        if member.changes.contains_key(&FieldKey::Power) && member.power() == member.final_power() {
            let entries = self.power_reached(member);
            ledger::enter(&mut self.record, &entries, None);
        }
    }

    fn power_reached(&self, member: &ManagedNode) -> Vec<Entry> {
        let id = member.node.id;
        let said = member
            .changes
            .get(&FieldKey::Power)
            .map(|change| Entry::Field(id, FieldKey::Power, change.said.map(Field::agreed)));
        said.into_iter().chain([Entry::PendingPower(id, None)]).collect()
    }

    fn power_reason(&self, member: &ManagedNode) -> &'static str {
        match (&member.fate, member.changes.get(&FieldKey::Power)) {
            (Fate::Built(build), _) => build.reason(),
            (_, Some(change)) if self.draft.closed && change.cause == Cause::Drift => "its project was closed",
            (_, Some(change)) => change.cause.reason(),
            (_, None) if member.last.as_ref().is_some_and(|(_, last)| last.pending.power.is_some()) => {
                Cause::Unfinished.reason()
            }
            (_, None) => "as it was",
        }
    }
}
