//! The tools that compare the lab file with its project.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Tool;
use crate::apply::{Operation, Outcome, PreparedPlan};
use crate::mcp::call::{Call, ProjectName, only};
use crate::ops::change::Change;
use crate::ops::{Context, Error};
use crate::plan::{DriftPolicy, Options};
use crate::render;

/// How far the plan may go. The defaults lose nobody's work; a held step names the option that releases it.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Flags {
    /// Only these nodes, their links and what they need.
    target: BTreeSet<String>,
    /// Delete these nodes, disks included, and build them again.
    replace: BTreeSet<String>,
    /// Take over nodes that labctl did not make.
    adopt: bool,
    /// Delete what is not part of the lab.
    prune: bool,
    /// Let the file win over configs saved in GNS3.
    overwrite: bool,
    /// Leave changes made in GNS3 alone. A student's copy always does.
    keep_drift: bool,
    /// While keeping drift, restart running nodes where a change needs it.
    restart: bool,
}

impl Flags {
    async fn propose(self, context: &Context) -> Result<(Change<'_>, PreparedPlan), Error> {
        context.workspace.with_file()?;
        let Self { target, replace, adopt, prune, overwrite, keep_drift, restart } = self;
        let drift = if keep_drift || context.workspace.is_class() { DriftPolicy::Keep } else { DriftPolicy::Revert };
        let options =
            Options { drift, targets: target, replace, adopt, prune, overwrite, restart, ..Options::default() };
        let change = Change::new(context, Operation::Converge, options, None);
        let proposal = only(change.propose().await)?;
        Ok((change, proposal))
    }
}

/// Show what it takes to make the project agree with the lab file. It changes nothing.
/// The result has the `digest` that `apply` needs, or says why this mode has `refused` the plan.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    #[serde(default)]
    project: ProjectName,
    #[serde(default)]
    options: Flags,
}

impl Tool for Plan {
    const READ_ONLY: bool = true;

    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        let context = call.context(&self.project).await?;
        Ok(describe_plan(call, &self.options.propose(&context).await?.1.plan))
    }
}

/// Returns the plan with its digest, or with the reason why this mode refuses it.
pub(super) fn describe_plan(call: &Call, plan: &crate::plan::Plan) -> Value {
    let mut report = json!(render::plan::json(plan));
    match call.server.mode.permit(plan) {
        Ok(()) => report["digest"] = call.server.digest(plan).into(),
        Err(refusal) => report["refused"] = refusal.plain().into(),
    }
    report
}

/// Run the plan that `plan` returned, and wait until the devices answer. Give the same options as to `plan`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Apply {
    #[serde(default)]
    project: ProjectName,
    /// From `plan`.
    digest: String,
    #[serde(default)]
    options: Flags,
}

impl Tool for Apply {
    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        let context = call.context(&self.project).await?;
        let (mut change, proposal) = self.options.propose(&context).await?;
        call.server.mode.permit(&proposal.plan)?;
        if call.server.digest(&proposal.plan) != self.digest {
            let help = "call `plan` again, and pass its digest with the same options".to_owned();
            return Err(Error::refused("that is not the digest of the current plan; nothing was done", help));
        }
        Ok(describe_outcome(&call.apply_plan(&context, &mut change, proposal).await?))
    }
}

pub(super) fn describe_outcome(outcome: &Outcome) -> Value {
    json!({
        "complete": outcome.is_complete(),
        "done": outcome.done,
        "failed": outcome.failed,
        "left": outcome.left,
        "held": render::plan::json(&outcome.plan).held,
        "backups": outcome.backups,
    })
}
