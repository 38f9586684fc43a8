//! The commands that are plans: plan, apply, reset, start, stop, suspend and destroy.

use std::collections::BTreeMap;
use std::path::Path;

use futures_util::FutureExt;
use uuid::Uuid;

use super::active_faults::{ActiveFaults, project_id};
use super::backup::RestoreSelection;
use super::class::{self, AccessOutcome, ClassPlan, Enrolment};
use super::context::{fan_out, in_order};
use super::{Context, Error, LabResult, Workspace};
use crate::apply::{Approval, Operation, Outcome, PlanRequest, PreparedPlan, Reconciler};
use crate::model::{Lab, Live, LiveNode, config, volume};
use crate::plan::{self, Options, Plan};

const MAX_CONCURRENT_READS: usize = 16;

pub type EndListener = dyn Fn(&Lab, Result<&Outcome, &Error>) + Send + Sync;

/// An operation on every copy of a lab, and the `Reconciler` that the copies share.
pub struct Change<'a> {
    context: &'a Context,
    goal: Operation<'a>,
    options: Options,
    pub reconciler: Reconciler,
    pub enrolment: Enrolment<'a>,
    pub restore: Option<&'a RestoreSelection>,
    /// Called for each copy when its run ends.
    pub on_end: Box<EndListener>,
}

impl<'a> Change<'a> {
    pub fn new(context: &'a Context, goal: Operation<'a>, options: Options, parallel: Option<usize>) -> Self {
        let state = context.workspace.state.clone();
        Self {
            context,
            enrolment: if matches!(goal, Operation::Destroy { .. }) { Enrolment::Revoke } else { Enrolment::Unchanged },
            restore: None,
            on_end: Box::new(|_, _| {}),
            goal,
            options,
            reconciler: Reconciler::new(context.client.clone(), state, parallel.unwrap_or(Reconciler::PARALLEL)),
        }
    }

    /// Plans each copy. Nothing is written or opened, and no console is touched.
    pub async fn propose(&self) -> Vec<LabResult<'a, PreparedPlan>> {
        let Context { workspace, server_snapshot, .. } = self.context;
        let faults = &ActiveFaults::read(workspace);
        let propose = |lab| async move {
            self.reconciler
                .propose(&self.job(lab, faults)?, server_snapshot)
                .await
                .map_err(|error| workspace.explain(error))
        };
        self.context.each(propose).await
    }

    /// Runs the proposals. A copy that could not be planned keeps its error.
    pub async fn apply_plan(
        &self,
        proposals: Vec<LabResult<'a, PreparedPlan>>,
        approval: Approval,
    ) -> Vec<LabResult<'a, Outcome>> {
        let Context { workspace, server_snapshot, .. } = self.context;
        let faults = &ActiveFaults::read(workspace);
        let run = |LabResult { lab, result }: LabResult<'a, PreparedPlan>| {
            let outcome = async move {
                let (proposal, job) = (result?, self.job(lab, faults)?);
                if let Some(selection) = self.restore {
                    selection.mark_started(workspace, lab)?;
                }
                let outcome = Box::pin(self.reconciler.apply_plan(&job, server_snapshot, proposal, approval)).await;
                let outcome = outcome.map_err(|error| workspace.explain(error))?;
                self.end_faults(lab, &outcome, faults).await.map(|()| outcome)
            };
            (lab, outcome.inspect(move |ended| (self.on_end)(lab, ended.as_ref())))
        };
        let outcomes = fan_out(proposals.into_iter().map(run).collect()).await;
        if self.restore.is_some() {
            RestoreSelection::mark_finished(workspace, &outcomes);
        }
        outcomes
    }

    /// Plans the class-wide changes. The plan is empty without a roster.
    pub async fn propose_for_class(&self, proposals: &[LabResult<'a, PreparedPlan>]) -> Result<ClassPlan, Error> {
        if matches!(self.goal, Operation::Converge) {
            class::check_variables(self.context, &self.options).await?;
        }
        let plan = self.enrolment.plan(self.context, proposals, self.options.adopt).await?;
        for LabResult { lab, result } in proposals {
            let is_listed = self.context.workspace.roster.as_ref().is_none_or(|roster| roster.has(&lab.student));
            if !is_listed
                && result.as_ref().is_ok_and(|it| it.plan.is_empty())
                && !plan.access.contains_key(&lab.student)
            {
                tracing::warn!("{:?} is not in the roster, and has no copy", lab.student);
            }
        }
        Ok(plan)
    }

    /// Gives or removes the students' access, once their copies are made or deleted.
    pub async fn apply_class_plan(
        &self,
        plan: &ClassPlan,
        outcomes: &[LabResult<'a, Outcome>],
    ) -> Result<BTreeMap<String, AccessOutcome>, Error> {
        self.enrolment.apply_plan(self.context, plan, outcomes, &self.reconciler.interrupt).await
    }

    pub fn is_class(&self) -> bool {
        self.context.workspace.is_class()
    }

    fn job(&self, lab: &'a Lab, faults: &ActiveFaults) -> Result<PlanRequest<'a>, Error> {
        // GNS3 confuses nodes with the same id even across projects, so each copy gets its own seed.
        let mut options = Options { seed: Uuid::new_v4(), ..self.options.clone() };
        let workspace = &self.context.workspace;
        if matches!(self.goal, Operation::Converge) {
            options = faults.add_to_options(lab, project_id(self.context, lab), options)?;
        }
        Ok(PlanRequest { lab, profiles: &workspace.profiles, options, goal: self.goal.clone() })
    }

    /// Records in the history the faults that a reset or destroy has ended.
    async fn end_faults(&self, lab: &Lab, outcome: &Outcome, faults: &ActiveFaults) -> Result<(), Error> {
        match self.goal {
            _ if !outcome.is_complete() || !outcome.plan.held.is_empty() => Ok(()),
            Operation::Converge if self.options.reset => {
                Box::pin(faults.end_reset(self.context, lab, &self.options)).await
            }
            Operation::Destroy { .. } => faults.end_destroyed(project_id(self.context, lab)),
            _ => Ok(()),
        }
    }
}

/// Returns all that planning reads from the server, with secrets masked and active faults hidden.
pub async fn observe(context: &Context, lab: &Lab, options: Options) -> Result<Live, Error> {
    let change = Change::new(context, Operation::Converge, options, None);
    let faults = ActiveFaults::read(&context.workspace);
    let job = change.job(lab, &faults)?;
    let observed = change.reconciler.observe(&job, &context.server_snapshot).await;
    let mut live = observed.map_err(|error| context.workspace.explain(error))?;
    if plan::has_unknown_fault(&live, &job.options) {
        return Err(super::fault::describe_unknown_fault());
    }
    complete_observation(context, &mut live).await?;
    faults.hide(context, lab, &mut live)?;
    plan::conceal(lab, &mut live);
    Ok(live)
}

/// Adds what a later version of the lab file could make planning read: computes, configs, and the names of other files.
async fn complete_observation(context: &Context, live: &mut Live) -> Result<(), Error> {
    live.computes = context.client.computes().await?;
    let Some(project) = &mut live.project else { return Ok(()) };
    let api = context.client.project(project.id);
    let read_config = async |node: &LiveNode| {
        let path = config::path(&node.description)
            .filter(|path| !node.files.contains_key(path) && !project.hides_files_of(node));
        let Some(path) = path else { return Ok(None) };
        api.read_node_file(node, &path).await.map(|content| Some((path, config::file_text(&content?))))
    };
    let configs = in_order(project.nodes.iter().map(&read_config).collect(), MAX_CONCURRENT_READS).await;
    for (node, config) in project.nodes.iter_mut().zip(configs) {
        node.files.extend(config?);
    }
    // The content of other files is left out, as it can be large or secret.
    let listed_nodes: Vec<_> =
        project.nodes.iter().filter(|node| project.open && node.description.node_type.has_disk()).collect();
    let mut listings = api.list_node_files(&listed_nodes).await?;
    for node in listed_nodes {
        let paths = listings.remove(&node.id).into_iter().flatten();
        let unread = paths.filter(|path| !node.files.contains_key(path) && !volume::is_marker(path));
        live.unread_files.extend(unread.map(|path| (node.id, path)));
    }
    Ok(())
}

/// Plans against what `observe` printed, with no server.
pub fn plan_from(workspace: &Workspace, observed: &Path, options: &Options) -> Result<Plan, Error> {
    let text = super::input::read_text(observed)?;
    let live: Live = serde_json::from_str(&text).map_err(|error| {
        let help = "make it with `labctl observe > FILE`".to_owned();
        Error::refused(format!("{} is not an observed project: {error}", observed.display()), help)
    })?;
    let lab = workspace.only_lab()?;
    let project_id = live.project.as_ref().map(|project| project.id);
    let options = ActiveFaults::read(workspace).add_to_options(lab, project_id, options.clone())?;
    plan::plan(lab, &live, &workspace.profiles, &options).map_err(|problems| workspace.report(problems))
}
