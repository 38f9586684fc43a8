//! Creates a project from an export, as the last part of a restore.

use std::time::Instant;

use super::run::{Basis, Run};
use super::{Error, Event, Operation, Outcome, PlanRequest, Reconciler, ServerSnapshot, StepLabel, imports, walk};
use crate::gns3::{Client, Imported};
use crate::plan::{Action, Options, Plan};

impl Reconciler {
    /// Runs the plan's `ImportProject` step if it has one. `outcome` is that of the steps before it.
    pub(super) async fn import_export(
        &self,
        client: &Client,
        job: &PlanRequest<'_>,
        server_snapshot: &ServerSnapshot,
        outcome: Outcome,
    ) -> Result<Outcome, Error> {
        let Plan { project: name, .. } = &outcome.plan;
        let step = outcome.plan.steps().map(|(_, step)| step).last().filter(|_| outcome.is_complete());
        let (Operation::Restore(sources), Some(step)) = (&job.goal, step) else { return Ok(outcome) };
        let (Action::ImportProject(path), Ok(source)) = (&step.action, &sources[&job.lab.student]) else {
            return Ok(outcome);
        };

        let (label, started_at) = (StepLabel::of(&step.action), Instant::now());
        (self.on_event)(name, Event::Queued(1));
        (self.on_event)(name, Event::Started(&label));
        let imported =
            imports::track(&self.state, name, source.import_id, |id| client.import_file(id, name, path)).await?;
        let Imported::Created(entry) = imported else { return Err(Error::Stale) };
        let api = client.project(entry.id);
        api.open().await?;
        api.keep_open().await?;
        api.delete_imported_markers().await?;
        walk::audit(name, step, None);
        (self.on_event)(name, Event::Finished(&label, started_at.elapsed()));

        let options = Options { adopt: true, ..job.options.clone() };
        let job = PlanRequest { goal: Operation::ResumeImport(source), options, ..job.clone() };
        let rest = Run { reconciler: self, job, server_snapshot, api, basis: Basis::AnyPlan }.under_lock().await?;
        let done = outcome.plan.steps().len() + rest.done;
        Ok(Outcome { done, plan: outcome.plan, backups: outcome.backups, ..rest })
    }
}
