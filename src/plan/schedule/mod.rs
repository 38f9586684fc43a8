//! Turns the decisions in `PlannerState` into a dependency graph of steps.

mod cables;
mod nodes;
mod notes;
mod power;
mod renames;
mod volumes;

use std::collections::HashMap;

use uuid::Uuid;

use super::draft::PlannerState;
use super::graph::{Edge, Plan, StepId};
use super::ledger::Entry;
use super::step::{Action, Detail, Step};
use super::verdict::Cause;
use super::wiring::Wire;
use crate::model::{Cable, End, Record};

/// The plan so far, and where each node's own chain of steps ends.
struct Schedule<'d, 'a> {
    draft: &'d PlannerState<'a>,
    plan: Plan,
    /// The record, including the updates that need no step.
    record: Record,
    /// The step after which the project exists and is open. Added lazily.
    opening: Option<Option<StepId>>,
    chains: HashMap<Uuid, Chain>,
    /// The steps that delete the old link on each port.
    freed_ports: HashMap<End<Uuid>, Vec<StepId>>,
    /// The step that frees each node name.
    freed_names: HashMap<String, StepId>,
    /// The last step that links a built-in switch or hub; these steps run sequentially. Dynamips can hang if a link is
    /// added while frames arrive, so no node starts before this step.
    switches_cabled: Option<StepId>,
}

/// A node's steps run one after another, as GNS3 mishandles two requests at once for one node.
#[derive(Default)]
struct Chain {
    created: Option<StepId>,
    last: Option<StepId>,
    /// The steps on its links since `last`.
    links: Vec<StepId>,
}

pub fn steps(mut draft: PlannerState, wires: &[Wire]) -> Plan {
    let positions = nodes::positions(&draft, wires);
    let plan = std::mem::take(&mut draft.plan);
    let mut schedule = Schedule {
        plan,
        record: Record { close_pending: false, ..draft.record.clone() },
        draft: &draft,
        opening: None,
        chains: HashMap::new(),
        freed_ports: HashMap::new(),
        freed_names: HashMap::new(),
        switches_cabled: None,
    };
    let open_now = |project: &crate::model::Project| project.open && !draft.options.found_closed;
    let is_unsettled = |project| open_now(project) && (project.auto_close || draft.closed);
    if draft.never_ran || draft.live.project.as_ref().is_none_or(is_unsettled) {
        schedule.opening();
    }
    schedule.rename_project();
    let paused = schedule.pause_nodes();
    let replugged = schedule.unlink();
    schedule.delete_nodes();
    schedule.rename_nodes();
    schedule.build_and_change_nodes(&positions);
    schedule.link(&replugged);
    schedule.notes(&positions);
    schedule.initialize_volumes(&paused);
    schedule.power_up(&paused);
    schedule.close();
    schedule.plan.record = Some(schedule.record);
    schedule.plan
}

impl Schedule<'_, '_> {
    fn opening(&mut self) -> Option<StepId> {
        *self.opening.get_or_insert_with(|| {
            let Some(project) = &self.draft.live.project else {
                return Some(self.plan.add(Step::new(Action::CreateProject, "it does not exist yet"), []));
            };
            let opened = self.draft.closed.then(|| {
                let closing = Entry::ClosePending(self.draft.stays_closed());
                self.plan.add(Step::new(Action::OpenProject, "it is closed").with_pre_updates([closing]), [])
            });
            let reason = "with auto_close on, the lab stops when the last GUI leaves";
            project.auto_close.then(|| self.plan.add(Step::new(Action::KeepOpen, reason), opened)).or(opened)
        })
    }

    /// A project that was renamed in GNS3 is drift, like a renamed node.
    fn rename_project(&mut self) {
        let (options, expected) = (self.draft.options, self.plan.project.clone());
        let Some(project) = self.draft.live.project.as_ref().filter(|project| project.name != expected) else { return };
        if options.keeps() || !options.targets.is_empty() {
            return self.plan.leave("project", format!("it is called `{}` in GNS3", project.name));
        }
        let detail = Detail::value("name", Some(project.name.clone()), &expected);
        self.add(Step::new(Action::RenameProject(expected), Cause::Drift.reason()).showing([detail]), Vec::new());
    }

    fn close(&mut self) {
        if self.draft.stays_closed() && !self.plan.is_empty() {
            let last = self.plan.steps().map(|(id, _)| id).filter(|id| self.plan.dependants(*id).next().is_none());
            let earlier = last.map(|id| (id, Edge::Follows)).collect();
            self.add(
                Step::new(Action::CloseProject, "it was closed").with_post_updates([Entry::ClosePending(false)]),
                earlier,
            );
        }
    }

    fn add(&mut self, step: Step, mut earlier: Vec<(StepId, Edge)>) -> StepId {
        if earlier.iter().all(|(_, edge)| *edge != Edge::Needs) {
            earlier.extend(self.opening().map(|id| (id, Edge::Needs)));
        }
        self.plan.add_with(step, earlier)
    }

    /// Adds a step to the end of its node's chain. `edge` is how it depends on the step before it there.
    fn add_to_node(&mut self, node: Uuid, step: Step, edge: Edge, needs: impl IntoIterator<Item = StepId>) -> StepId {
        let chain = self.chains.entry(node).or_default();
        let mut earlier: Vec<_> = chain.links.drain(..).map(|id| (id, Edge::Follows)).collect();
        earlier.extend(chain.last.map(|id| (id, edge)));
        earlier.extend(needs.into_iter().map(|id| (id, Edge::Needs)));
        let is_start = matches!(step.action, Action::Start(_) | Action::InitializeVolumes { .. });
        earlier.extend(self.switches_cabled.filter(|_| is_start).map(|id| (id, Edge::Follows)));
        let id = self.add(step, earlier);
        self.chains.entry(node).or_default().last = Some(id);
        id
    }

    fn add_to_link(&mut self, cable: &Cable<Uuid>, step: Step, needs: impl IntoIterator<Item = StepId>) -> StepId {
        let mut earlier: Vec<_> = needs.into_iter().map(|id| (id, Edge::Needs)).collect();
        for chain in cable.ends().iter().filter_map(|end| self.chains.get(&end.node)) {
            earlier.extend(chain.created.map(|id| (id, Edge::Needs)));
            earlier.extend(chain.last.map(|id| (id, Edge::Follows)));
        }
        let is_switch =
            |end: &End<Uuid>| self.draft.member(&end.node).is_some_and(|member| member.node.node_type.grows_ports());
        let cables_switch = matches!(step.action, Action::Link { .. }) && cable.ends().iter().any(is_switch);
        earlier.extend(self.switches_cabled.filter(|_| cables_switch).map(|id| (id, Edge::Follows)));
        let id = self.add(step, earlier);
        if cables_switch {
            self.switches_cabled = Some(id);
        }
        for end in cable.ends() {
            self.chains.entry(end.node).or_default().links.push(id);
        }
        id
    }

    fn last_step(&self, node: &Uuid) -> Option<StepId> {
        self.chains.get(node)?.last
    }
}
