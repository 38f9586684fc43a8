//! Proposes a plan, then creates or opens the project so that a run can acquire its lock.

use std::convert::identity;
use std::sync::Arc;
use std::time::Instant;

use tokio_util::sync::CancellationToken;

use super::claim::{self, Claim};
use super::run::{Basis, Run};
use super::walk::{self, Limits};
use super::{
    Error, Event, Operation, Outcome, PlanRequest, PreparedPlan, ServerSnapshot, StateDir, StepLabel, blueprint,
    imports, observe, record,
};
use crate::gns3::{self, Client, Imported, ProjectApi};
use crate::model::{Live, Project, Record};
use crate::plan::{Action, Plan};

const MOST_ATTEMPTS: usize = 4;

/// A callback that receives a project name and a progress event.
pub type Listener = dyn Fn(&str, Event) + Send + Sync;

/// Runs jobs on one server, any number of them at once, within one set of limits.
pub struct Reconciler {
    client: Client,
    pub(super) state: StateDir,
    pub(super) limits: Limits,
    /// Once cancelled, steps in flight finish and no more begin.
    pub interrupt: CancellationToken,
    pub on_event: Arc<Listener>,
}

/// What the user agreed to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Approval {
    ThisPlan,
    /// Any plan that results from re-planning under the lock.
    AnyPlan,
}

/// The result of one attempt to apply a proposal.
enum Attempt {
    Ran(Box<Outcome>),
    /// Another client created, finished building or opened the project after it was read.
    LostRace,
    /// The server refused to open the imported project, which is deleted again.
    Unopenable,
}

impl Reconciler {
    /// The number of steps that run at once unless the user says otherwise.
    pub const PARALLEL: usize = 64;

    pub fn new(client: Client, state: StateDir, parallel: usize) -> Self {
        let (limits, interrupt) = (Limits::new(parallel), CancellationToken::new());
        Self { client, state, limits, interrupt, on_event: Arc::new(|_, _| {}) }
    }

    /// Reads the lab's project and plans. It writes nothing.
    pub async fn propose(
        &self,
        job: &PlanRequest<'_>,
        server_snapshot: &ServerSnapshot,
    ) -> Result<PreparedPlan, Error> {
        observe::propose(&self.client, job, self.observe(job, server_snapshot).await?).await
    }

    /// Reads the lab's project and the node files that the job compares.
    pub async fn observe(&self, job: &PlanRequest<'_>, server_snapshot: &ServerSnapshot) -> Result<Live, Error> {
        let entry = server_snapshot.find_project(job.lab)?;
        let live = server_snapshot.live(&self.client, entry.as_ref(), job.options.adopt).await?;
        observe::with_files(&self.client, job, live).await
    }

    /// Carries out a proposal. Steps that fail are in the outcome; an error means that the run as a whole failed.
    pub async fn apply_plan(
        &self,
        job: &PlanRequest<'_>,
        server_snapshot: &ServerSnapshot,
        mut proposal: PreparedPlan,
        mut approval: Approval,
    ) -> Result<Outcome, Error> {
        // An archive cannot carry a backup's streamed files.
        let (mut step_by_step, shown) = (matches!(job.goal, Operation::Restore(_)), proposal.plan.held.clone());
        let ended = |outcome: Outcome| {
            Ok(Outcome { has_new_holds: outcome.plan.held.iter().any(|held| !shown.contains(held)), ..outcome })
        };
        for _ in 0..MOST_ATTEMPTS {
            if !proposal.writes() {
                return ended(Outcome { plan: proposal.plan, ..Outcome::default() });
            }
            let attempt = match &proposal.live.project {
                Some(project) => self.change(job, server_snapshot, project, &proposal.plan, approval).await?,
                None if proposal.plan.steps().all(|(_, step)| matches!(step.action, Action::ImportProject(_))) => {
                    Attempt::Ran(Box::new(Outcome { plan: proposal.plan.clone(), ..Outcome::default() }))
                }
                None => self.create(job, server_snapshot, &proposal, step_by_step).await?,
            };
            match attempt {
                Attempt::Ran(outcome) => {
                    let outcome = Box::pin(self.import_export(&self.client, job, server_snapshot, *outcome)).await?;
                    imports::sweep(&self.client, &self.state, &proposal.plan.project).await;
                    return ended(outcome);
                }
                Attempt::LostRace if approval == Approval::ThisPlan => return Err(Error::Stale),
                Attempt::LostRace => {}
                // Retry step by step, so that only the faulty node fails and the error names it.
                Attempt::Unopenable => (approval, step_by_step) = (Approval::AnyPlan, true),
            }
            let projects = self.client.projects().await?;
            proposal = self.propose(job, &server_snapshot.with_projects(projects)).await?;
        }
        Err(Error::Contended)
    }

    /// Builds a new project with one import, then runs the steps that an import cannot perform.
    async fn create(
        &self,
        job: &PlanRequest<'_>,
        server_snapshot: &ServerSnapshot,
        proposal: &PreparedPlan,
        step_by_step: bool,
    ) -> Result<Attempt, Error> {
        let PreparedPlan { plan, images, .. } = proposal;
        let (label, began) = (StepLabel::of(&Action::CreateProject), Instant::now());
        let report = |event| (self.on_event)(&plan.project, event);
        let abandon = |attempt| {
            report(Event::Left(&label));
            Ok(attempt)
        };
        report(Event::Queued(1));
        report(Event::Started(&label));
        let mut blueprint = if step_by_step { blueprint::empty(plan) } else { blueprint::of(plan, images) };
        let is_all = !step_by_step && plan.steps().all(|(_, step)| blueprint::carries(&step.action));
        let claim = is_all.then(|| Claim::acquire(&mut blueprint.record));
        let (entry, whole) = match imports::track(&self.state, &plan.project, uuid::Uuid::new_v4(), |id| {
            self.client.import(id, &plan.project, &blueprint)
        })
        .await?
        {
            Imported::Created(entry) => (entry, !step_by_step),
            Imported::Empty(entry) => (entry, false),
            Imported::LostRace => return abandon(Attempt::LostRace),
        };
        let api = self.client.project(entry.id);
        if !entry.open && !open_or_discard(&api, api.open_imported(&blueprint), Some(&blueprint.record)).await? {
            return abandon(Attempt::Unopenable);
        }
        let is_done =
            |action: &Action| if whole { blueprint::carries(action) } else { matches!(action, Action::CreateProject) };
        let done: Vec<_> = plan.steps().filter(|(_, step)| is_done(&step.action)).collect();
        done.iter().for_each(|(_, step)| walk::audit(&plan.project, step, None));
        report(Event::Finished(&label, began.elapsed()));

        // `replace` and `reset` apply to pre-existing nodes, and a new project has none.
        let mut job = job.clone();
        job.options.replace.clear();
        job.options.reset = false;
        let basis = if whole { Basis::Imported(plan, &blueprint, &entry) } else { Basis::AnyPlan };
        let run = Run { reconciler: self, job, server_snapshot, api, basis };
        let rest = match claim {
            Some(claim) if run.under_claim(&claim).await.is_ok_and(identity) => Outcome::default(),
            // Anything that failed under the claim is retried under the lock, whose record write ends the claim.
            _ => run.under_lock().await?,
        };
        Ok(Attempt::Ran(Box::new(Outcome { plan: plan.clone(), done: done.len() + rest.done, ..rest })))
    }

    async fn change(
        &self,
        job: &PlanRequest<'_>,
        server_snapshot: &ServerSnapshot,
        project: &Project,
        plan: &Plan,
        approval: Approval,
    ) -> Result<Attempt, Error> {
        let api = self.client.project(project.id);
        if !claim::wait_for_importer(&api, project, &self.interrupt).await? {
            return Ok(Attempt::LostRace);
        }
        if !project.open {
            if let Some(record) = plan.record.as_ref().filter(|_| plan.is_empty()) {
                // The plan has no steps, so write the record without the lock; locking would require opening the
                // project.
                record::write(&api, &mut record.clone()).await?;
                return Ok(Attempt::Ran(Box::new(Outcome { plan: plan.clone(), ..Outcome::default() })));
            }
            // A user may have opened the project since planning, in which case this run must not close it.
            if api.entry().await?.is_none_or(|entry| entry.open) {
                return Ok(Attempt::LostRace);
            }
            let closes_again = plan.steps().any(|(_, step)| matches!(step.action, Action::CloseProject));
            if let Some(record) = project.record.as_ref().filter(|_| closes_again) {
                record::write(&api, &mut Record { close_pending: true, ..record.clone() }).await?;
            }
            if !open_or_discard(&api, api.open(), project.record.as_ref()).await? {
                return Ok(Attempt::Unopenable);
            }
        }
        let mut job = job.clone();
        // The project of an interrupted import must stay open, even if another run completes it first.
        let is_cut_short = approval == Approval::AnyPlan && project.record.as_ref().is_some_and(Record::never_ran);
        job.options.found_closed = !project.open && !is_cut_short;
        let basis = if approval == Approval::ThisPlan { Basis::Approved(plan) } else { Basis::AnyPlan };
        Ok(Attempt::Ran(Box::new(Run { reconciler: self, job, server_snapshot, api, basis }.under_lock().await?)))
    }
}

/// Returns whether the project opened. If the server refuses, an import with a `never_ran` record is deleted.
async fn open_or_discard(
    api: &ProjectApi,
    opening: impl Future<Output = Result<(), gns3::Error>>,
    record: Option<&Record>,
) -> Result<bool, Error> {
    match opening.await {
        Ok(()) => Ok(true),
        Err(error) => {
            let may_discard = !error.is_indeterminate() && record.is_some_and(Record::never_ran);
            if may_discard && matches!(api.discard_import().await, Ok(true)) { Ok(false) } else { Err(error.into()) }
        }
    }
}
