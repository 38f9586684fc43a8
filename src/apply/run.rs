//! The work under the lock: re-read, re-plan, record pending work, execute the steps, record the result.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use super::act::StepExecutor;
use super::backup::{self, BackupStore};
use super::claim::Claim;
use super::lock::{Lock, Timing};
use super::walk::{GraphWalker, locked};
use super::{
    Error, Operation, Outcome, PlanRequest, PreparedPlan, Reconciler, ServerSnapshot, blueprint, observe, record, state,
};
use crate::gns3::{ProjectApi, ProjectArchive, ProjectEntry};
use crate::model::{Live, Project, Record};
use crate::plan::{self, Action, Plan};

/// If a project is unchanged for this long, a terminated run most likely has no request still in flight.
pub const STABILITY_INTERVAL: Duration = Duration::from_millis(1500);
/// Bounds the wait for a stable project, as a GUI user could keep changing it indefinitely.
const MOST_QUIET_WAITS: usize = 20;

/// One job on one open project.
pub struct Run<'a> {
    pub reconciler: &'a Reconciler,
    pub job: PlanRequest<'a>,
    pub server_snapshot: &'a ServerSnapshot,
    pub api: ProjectApi,
    pub basis: Basis<'a>,
}

/// What was approved or executed before the lock was acquired.
pub enum Basis<'a> {
    /// The user agreed to this plan and no other.
    Approved(&'a Plan),
    AnyPlan,
    /// This run imported the project, which did most of this plan.
    Imported(&'a Plan, &'a ProjectArchive, &'a ProjectEntry),
}

impl Run<'_> {
    /// Verifies and records an import that left no step to run. Returns `false` if the caller must use the lock
    /// instead.
    pub async fn under_claim(&self, claim: &Claim) -> Result<bool, Error> {
        let Basis::Imported(plan, blueprint, entry) = self.basis else { return Ok(false) };
        self.api.keep_open().await?;
        let Some(mut project) = self.api.read_back(entry).await else { return Ok(false) };
        blueprint::settle(&self.api, plan, blueprint, &mut project).await?;
        let PreparedPlan { plan: rest, .. } =
            self.propose(self.server_snapshot.with_project(self.api.client(), Some(project))).await?;
        let (true, Some(mut record)) = (rest.is_empty(), rest.record) else { return Ok(false) };
        Ok(claim.within(record::write(&self.api, &mut record)).await.transpose()?.is_some())
    }

    pub async fn under_lock(&self) -> Result<Outcome, Error> {
        let lock = Lock::acquire(&self.api, Timing::from_environment(), &self.reconciler.interrupt).await?;
        let result = self.holding(&lock).await;
        let actions = || result.iter().flat_map(|outcome| outcome.plan.steps()).map(|(_, step)| &step.action);
        let is_deleted = result.as_ref().is_ok_and(Outcome::is_complete)
            && actions().any(|action| matches!(action, Action::DeleteProject(_)));
        if !is_deleted {
            lock.release().await;
        }
        // The lock cannot be freed in a closed project.
        if actions().any(|action| matches!(action, Action::CloseProject)) && !self.reconciler.interrupt.is_cancelled() {
            self.api.keeping_configs(&self.api.nodes().await?, self.api.close()).await?;
        }
        result
    }

    async fn holding(&self, lock: &Lock) -> Result<Outcome, Error> {
        if lock.is_taken_over() {
            return self.recover_after_lock_takeover(lock).await;
        }
        self.plan_and_act(self.read().await?, lock).await
    }

    /// Plans and executes up to twice. An in-flight request of the previous holder is invisible until it completes, and
    /// can then fail a step of this run or add objects to the project.
    async fn recover_after_lock_takeover(&self, lock: &Lock) -> Result<Outcome, Error> {
        let first = self.plan_and_act(self.wait_until_stable().await?, lock).await?;
        let may_repeat = self.job.converges() && !matches!(self.basis, Basis::Approved(_)) && !first.interrupted;
        if !may_repeat || first.failed.iter().any(|failure| !failure.by_server) {
            return Ok(first);
        }
        let live = if first.is_complete() { self.read().await? } else { self.wait_until_stable().await? };
        let second = self.plan_and_act(live, lock).await?;
        Ok(Outcome {
            plan: first.plan,
            done: first.done + second.done,
            backups: first.backups.or(second.backups),
            ..second
        })
    }

    async fn plan_and_act(&self, mut live: Live, lock: &Lock) -> Result<Outcome, Error> {
        let project = live.project.as_mut().ok_or(Error::Stale)?;
        let stored = project.record.clone();
        let is_fresh = match self.basis {
            // Another run may have held the lock since the import, so check that the record is unchanged.
            Basis::Imported(plan, blueprint, _) if stored.as_ref() == Some(&blueprint.record) => {
                blueprint::settle(&self.api, plan, blueprint, project).await?;
                true
            }
            _ => false,
        };
        let PreparedPlan { live, plan, .. } = self.propose(live).await?;
        if matches!(self.basis, Basis::Approved(approved) if approved.digest() != plan.digest()) {
            return Err(Error::Stale);
        }
        let outcome = self.act(&plan, &live.project.ok_or(Error::Stale)?, stored, is_fresh, lock).await?;
        Ok(Outcome { plan, ..outcome })
    }

    async fn propose(&self, live: Live) -> Result<PreparedPlan, Error> {
        let client = self.api.client();
        observe::propose(client, &self.job, observe::with_files(client, &self.job, live).await?).await
    }

    async fn act(
        &self,
        plan: &Plan,
        project: &Project,
        mut stored: Option<Record>,
        is_fresh: bool,
        lock: &Lock,
    ) -> Result<Outcome, Error> {
        let mut record = plan.record.clone();
        if let Some(record) = &mut record {
            plan.steps().for_each(|(_, step)| plan::enter(record, &step.before, None));
            record::write_if_changed(&self.api, record, &mut stored).await?;
        } else if let Some(claimed) = stored.as_mut().filter(|stored| stored.importer.is_some()) {
            // Clear the stale `importer`, or every run that keeps the record would wait for it again.
            record::write(&self.api, claimed).await?;
        }

        let archive = self.archive_path(&plan.project);
        let mut executor = StepExecutor::new(&self.api, &self.job, project, plan, archive.clone());
        // A project that this run imported has no user data to back up.
        if !is_fresh
            && !self.job.options.no_backup
            && let Some(scopes) = backup::select_nodes(plan, project)
        {
            executor.create_backup(&BackupStore::new(&self.reconciler.state, &plan.project), project, &scopes).await?;
        }
        let walk =
            GraphWalker { reconciler: self.reconciler, plan, executor: &executor, lock, booting: Mutex::default() };
        let outcome = walk.run(record.as_mut()).await;
        let is_deleted = executor.is_destroying && outcome.is_complete();
        if !lock.is_lost() && !is_deleted {
            // Baselines are updated even if the plan has no record of its own.
            if let Some(mut record) = record.or_else(|| stored.clone()) {
                for (id, baseline) in locked(&executor.baselines).drain() {
                    record.nodes.entry(id).and_modify(|node| node.baseline = baseline);
                }
                record::write_if_changed(&self.api, &mut record, &mut stored).await?;
            }
            executor.switch_guard.resume_links().await?;
        }
        let backups = executor.backup.map(|(backup, _)| backup.directory);
        Ok(Outcome { backups, archive: archive.filter(|path| path.exists()), ..outcome })
    }

    async fn read(&self) -> Result<Live, Error> {
        let entry = match self.basis {
            // Acquiring the lock proved that the project exists and is open.
            Basis::Imported(_, _, entry) => ProjectEntry { open: true, ..entry.clone() },
            _ => self.api.entry().await?.ok_or(Error::Stale)?,
        };
        self.server_snapshot.live(self.api.client(), Some(&entry), self.job.options.adopt).await
    }

    async fn wait_until_stable(&self) -> Result<Live, Error> {
        let mut live = self.read().await?;
        for _ in 0..MOST_QUIET_WAITS {
            tokio::time::sleep(STABILITY_INTERVAL).await;
            let earlier = std::mem::replace(&mut live, self.read().await?);
            if earlier.project == live.project {
                break;
            }
        }
        Ok(live)
    }

    /// Returns the path for `destroy --archive`. It includes a timestamp, so that no earlier archive is overwritten.
    fn archive_path(&self, project: &str) -> Option<PathBuf> {
        let Operation::Destroy { archive: Some(directory) } = &self.job.goal else { return None };
        let time = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S");
        Some(directory.join(format!("{}-{time}.gns3project", state::file_name(project))))
    }
}
