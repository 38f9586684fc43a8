//! Runs the steps of a plan, each as soon as the graph and the limits allow.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use uuid::Uuid;

use super::act::StepExecutor;
use super::lock::Lock;
use super::{Error, Event, Failure, Outcome, Reconciler, StepLabel};
use crate::model::{LiveNode, Power, Record};
use crate::plan::{self, Action, Edge, Plan, Step, StepId};

/// Maximum concurrent router boots per compute. More would slow each boot without finishing sooner.
const BOOTS_AT_ONCE: usize = 3;

/// Concurrency limits shared by all projects of a run.
#[derive(Debug)]
pub struct Limits {
    steps: Semaphore,
    boots: Mutex<HashMap<String, Arc<Semaphore>>>,
}

impl Limits {
    pub fn new(parallel: usize) -> Self {
        Self { steps: Semaphore::new(parallel.clamp(1, Semaphore::MAX_PERMITS)), boots: Mutex::default() }
    }

    async fn boot(&self, compute: &str) -> Option<OwnedSemaphorePermit> {
        let slots = || Arc::new(Semaphore::new(BOOTS_AT_ONCE));
        let slots = locked(&self.boots).entry(compute.to_owned()).or_insert_with(slots).clone();
        slots.acquire_owned().await.ok()
    }
}

/// One run of one plan.
pub struct GraphWalker<'a> {
    pub reconciler: &'a Reconciler,
    pub plan: &'a Plan,
    pub executor: &'a StepExecutor<'a>,
    pub lock: &'a Lock,
    /// A boot slot is held from a node's start to the end of its wait.
    pub booting: Mutex<HashMap<Uuid, OwnedSemaphorePermit>>,
}

impl GraphWalker<'_> {
    /// Runs the plan and applies each verified step to `record`. A failure skips only the steps that need the failed
    /// step.
    pub async fn run(&self, mut record: Option<&mut Record>) -> Outcome {
        let (plan, mut outcome) = (self.plan, Outcome::default());
        self.report(Event::Queued(plan.steps().len()));
        let mut waiting_for: Vec<usize> = plan.steps().map(|(id, _)| plan.needs(id).len()).collect();
        let mut skipped = vec![false; waiting_for.len()];
        // Keyed by step index, so that the report does not depend on completion order.
        let (mut failed, mut left) = (BTreeMap::new(), BTreeMap::new());
        let first = plan.steps().map(|(id, _)| id).filter(|id| waiting_for[id.index()] == 0);
        let mut running: FuturesUnordered<_> = first.map(|id| self.attempt(id, false)).collect();
        while let Some((id, result)) = running.next().await {
            let step = plan.step(id);
            let label = StepLabel::of(&step.action);
            let succeeded = result.is_ok();
            match result {
                Ok(answer) => {
                    record.iter_mut().for_each(|record| plan::enter(record, &step.after, answer.as_ref()));
                    outcome.done += 1;
                }
                Err(Error::Interrupted) => {
                    self.report(Event::Left(&label));
                    left.insert(id.index(), label);
                }
                Err(error) => {
                    let failure = Failure::new(label, &error);
                    audit(&plan.project, step, Some(&failure.error));
                    self.report(Event::Failed(&failure));
                    failed.insert(id.index(), failure);
                }
            }
            for (next, edge) in plan.dependants(id) {
                skipped[next.index()] |= !succeeded && edge == Edge::Needs;
                waiting_for[next.index()] -= 1;
                if waiting_for[next.index()] == 0 {
                    running.push(self.attempt(next, skipped[next.index()]));
                }
            }
        }
        let (failed, left) = (failed.into_values().collect(), left.into_values().collect());
        Outcome { failed, left, interrupted: self.reconciler.interrupt.is_cancelled(), ..outcome }
    }

    /// Runs step `id` once the limits allow. A skipped or cancelled step returns `Error::Interrupted`.
    async fn attempt(&self, id: StepId, skip: bool) -> (StepId, Result<Option<LiveNode>, Error>) {
        let (step, stop) = (self.plan.step(id), &self.reconciler.interrupt);
        let turn = if skip { None } else { stop.run_until_cancelled(self.turn(id)).await };
        let Some((_permit, boot)) = turn.filter(|_| !stop.is_cancelled()) else { return (id, Err(Error::Interrupted)) };
        if self.lock.is_lost() {
            return (id, Err(Error::LockLost));
        }
        let (label, began) = (StepLabel::of(&step.action), Instant::now());
        self.report(Event::Started(&label));
        let work = Box::pin(self.executor.perform(step));
        let result = match &step.action {
            Action::Wait { .. } => stop.run_until_cancelled(work).await.unwrap_or(Err(Error::Interrupted)),
            _ => work.await,
        };
        if result.is_ok() {
            if let (Action::Start(node), Some(boot)) = (&step.action, boot) {
                locked(&self.booting).insert(node.id, boot);
            }
            audit(&self.plan.project, step, None);
            self.report(Event::Finished(&label, began.elapsed()));
        }
        (id, result)
    }

    /// Waits until the limits let this step run.
    async fn turn(&self, id: StepId) -> (Option<tokio::sync::SemaphorePermit<'_>>, Option<OwnedSemaphorePermit>) {
        let limits = &self.reconciler.limits;
        let is_wait = |id| matches!(self.plan.step(id).action, Action::Wait { .. });
        let boot = match &self.plan.step(id).action {
            // A `Wait` puts no load on the server, so it needs no step permit.
            Action::Wait { node, .. } => return (None, locked(&self.booting).remove(&node.id)),
            Action::Start(node)
                if node.node_type.is_heavy() && self.plan.dependants(id).any(|(next, _)| is_wait(next)) =>
            {
                match self.executor.live(node) {
                    Ok(live) if live.power == Power::Stopped => limits.boot(&live.description.compute).await,
                    _ => None,
                }
            }
            _ => None,
        };
        (limits.steps.acquire().await.ok(), boot)
    }

    fn report(&self, event: Event) {
        (self.reconciler.on_event)(&self.plan.project, event);
    }
}

/// Writes the audit line of a change.
pub fn audit(project: &str, step: &Step, error: Option<&str>) {
    if !matches!(step.action, Action::Wait { .. }) {
        let (action, subject) = (step.action.verb(), step.action.target());
        tracing::info!(target: "audit", project, %action, subject, result = error.unwrap_or("done"));
    }
}

/// Locks `mutex`, ignoring poisoning. Use only for data that a panic cannot leave inconsistent.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
