//! A plan: a graph of steps, and what was left out of it.

use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use serde_json::json;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::options::Release;
use super::step::{Step, Verb};
use crate::model::{Problem, Record};

/// The index of a step in its plan.
pub type StepId = NodeIndex;

/// How a step depends on an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edge {
    /// It is skipped unless the earlier step succeeds.
    Needs,
    /// Ordering only: the step runs even if the earlier one fails, so a node restarts after a failed change.
    Follows,
}

/// The steps that bring one project to the requested state.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The project's name.
    pub project: String,
    pub held: Vec<Held>,
    pub drift: Vec<Drift>,
    /// The changes that an [`Edit`](super::Edit) requested, in order. Empty for any other plan.
    pub items: Vec<Item>,
    /// The record, updated for values that need no step. `None` if the plan does not update the record.
    pub record: Option<Record>,
    /// A step depends only on earlier steps, so id order is a topological order.
    graph: DiGraph<Step, Edge>,
}

/// A step that was omitted to protect a user's changes.
#[derive(Clone, Debug, PartialEq)]
pub struct Held {
    pub verb: Verb,
    pub target: String,
    pub reason: String,
    pub release: Release,
}

/// A difference from the file that the plan leaves alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Drift {
    pub target: String,
    pub reason: String,
    /// Whether a node was only started or stopped.
    pub is_power: bool,
}

/// One of the changes in an edit.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    /// The target of its steps, or what was asked for if it has none.
    pub target: String,
    pub refusal: Option<Problem>,
}

impl Plan {
    pub fn new(project: String) -> Self {
        Self { project, ..Self::default() }
    }

    /// Adds a step that needs some earlier ones.
    pub fn add(&mut self, step: Step, needs: impl IntoIterator<Item = StepId>) -> StepId {
        self.add_with(step, needs.into_iter().map(|id| (id, Edge::Needs)))
    }

    pub(super) fn add_with(&mut self, step: Step, earlier: impl IntoIterator<Item = (StepId, Edge)>) -> StepId {
        let id = self.graph.add_node(step);
        let mut earlier: Vec<_> = earlier.into_iter().collect();
        earlier.sort();
        earlier.dedup_by_key(|(from, _)| *from);
        for (from, edge) in earlier {
            self.graph.add_edge(from, id, edge);
        }
        id
    }

    pub fn is_empty(&self) -> bool {
        self.graph.node_count() == 0
    }

    pub fn step(&self, id: StepId) -> &Step {
        &self.graph[id]
    }

    pub(super) fn step_mut(&mut self, id: StepId) -> &mut Step {
        &mut self.graph[id]
    }

    pub fn steps(&self) -> impl ExactSizeIterator<Item = (StepId, &Step)> {
        self.graph.node_indices().map(|id| (id, &self.graph[id]))
    }

    /// The steps that this one comes after, in order.
    pub fn needs(&self, id: StepId) -> Vec<StepId> {
        let mut needs: Vec<_> = self.graph.neighbors_directed(id, Direction::Incoming).collect();
        needs.sort();
        needs
    }

    /// The steps that come after this one.
    pub fn dependants(&self, id: StepId) -> impl Iterator<Item = (StepId, Edge)> {
        self.graph.edges(id).map(|edge| (edge.target(), *edge.weight()))
    }

    /// A hash of all that the plan would do, masked values included. Ids and reasons are excluded.
    pub fn digest(&self) -> String {
        let held: Vec<_> = self.held.iter().map(|held| (held.verb, &held.target, &held.release)).collect();
        let mut hash = Sha256::new_with_prefix(json!([self.project, held]).to_string());
        for (id, Step { action, details, .. }) in self.steps() {
            let details: Vec<_> = details.iter().map(|detail| (&detail.field, &detail.old, &detail.new)).collect();
            let predecessors: Vec<_> = self.needs(id).into_iter().map(StepId::index).collect();
            hash.update(json!([action.verb(), action.target(), details, predecessors]).to_string());
        }
        hex::encode(hash.finalize())
    }

    /// Returns the digest for use outside the process. Anyone who also has `salt` can test guesses of a masked value.
    pub fn salted_digest(&self, salt: Uuid) -> String {
        hex::encode(Sha256::new_with_prefix(salt).chain_update(self.digest()).finalize())
    }

    pub(super) fn hold(&mut self, verb: Verb, target: &str, hold: &Hold) {
        let Hold { reason, release } = hold.clone();
        self.held.push(Held { verb, target: target.to_owned(), reason, release });
    }

    pub(super) fn leave(&mut self, target: &str, reason: impl Into<String>) {
        self.drift.push(Drift { target: target.to_owned(), reason: reason.into(), is_power: false });
    }

    /// Returns drift entries other than power-state changes, which are routine (a class is stopped every night).
    pub fn work(&self) -> impl Iterator<Item = &Drift> {
        self.drift.iter().filter(|drift| !drift.is_power)
    }
}

/// The reason that a change is held, and the flag that releases it. Dependent changes inherit it.
#[derive(Clone, Debug)]
pub(super) struct Hold {
    pub reason: String,
    pub release: Release,
}

impl Hold {
    pub fn new(reason: impl Into<String>, release: Release) -> Self {
        Self { reason: reason.into(), release }
    }

    pub fn because(&self, reason: impl Into<String>) -> Self {
        Self::new(reason, self.release.clone())
    }
}
