//! Changes that no lab file describes, in batches that report each item.

use serde::Serialize;

use super::{Context, Error};
use crate::apply::{Approval, Operation, Outcome, PlanRequest, Reconciler};
use crate::model::{Lab, with_help};
use crate::plan::{self, Options};

#[derive(Debug, Serialize)]
pub struct Batch {
    pub total: usize,
    pub succeeded: usize,
    pub failed: usize,
    pub items: Vec<Item>,
}

#[derive(Debug, Serialize)]
pub struct Item {
    pub item: String,
    pub ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Batch {
    /// Builds the per-item results from the `outcome` of an edit.
    pub fn of(outcome: &Outcome) -> Self {
        let item = |item: &plan::Item| {
            let error = why_not_done(item, outcome);
            Item { item: item.target.clone(), ok: error.is_none(), error }
        };
        let items: Vec<Item> = outcome.plan.items.iter().map(item).collect();
        let succeeded = items.iter().filter(|item| item.ok).count();
        Self { total: items.len(), succeeded, failed: items.len() - succeeded, items }
    }
}

fn why_not_done(plan::Item { target, refusal }: &plan::Item, outcome: &Outcome) -> Option<String> {
    if let Some(problem) = refusal {
        return Some(with_help(&problem.message, problem.help.as_ref()));
    }
    if let Some(held) = outcome.plan.held.iter().find(|held| held.target == *target) {
        return Some(held.reason.clone());
    }
    if let Some(failure) = outcome.failed.iter().find(|failure| failure.step.target == *target) {
        return Some(with_help(&failure.error, failure.help.as_ref()));
    }
    let is_left = outcome.left.iter().any(|left| left.target == *target);
    is_left.then(|| "not done, as an earlier step failed or the call was cancelled".to_owned())
}

/// Makes the lab's project if it has none, with no nodes, so that some can be added.
pub async fn ensure_project(context: &mut Context) -> Result<(), Error> {
    let lab = context.workspace.only_lab()?;
    if context.entry(lab)?.is_some() {
        return Ok(());
    }
    let empty = Lab { name: lab.name.clone(), id: lab.id.clone(), student: lab.student.clone(), ..Lab::default() };
    let options = Options { seed: uuid::Uuid::new_v4(), ..Options::default() };
    let job = PlanRequest { lab: &empty, profiles: &context.workspace.profiles, options, goal: Operation::Converge };
    let reconciler = Reconciler::new(context.client.clone(), context.workspace.state.clone(), Reconciler::PARALLEL);
    let created = async {
        let proposal = reconciler.propose(&job, &context.server_snapshot).await?;
        reconciler.apply_plan(&job, &context.server_snapshot, proposal, Approval::ThisPlan).await
    };
    let outcome = created.await.map_err(|error| context.workspace.explain(error))?;
    if let Some(failure) = outcome.failed.first() {
        return Err(Error::refused(format!("cannot create the project: {}", failure.error), failure.help.clone()));
    }
    context.server_snapshot.projects = context.client.projects().await?;
    Ok(())
}
