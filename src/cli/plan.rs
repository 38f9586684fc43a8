use std::path::PathBuf;

use serde_json::json;

use super::Globals;
use super::class::{self, ClassFlags};
use super::plan_flags::PlanFlags;
use super::ui::{self, Exit};
use crate::apply::Operation;
use crate::ops::change::{self, Change};
use crate::ops::class::Setup;
use crate::ops::saved_plan::SavedPlan;
use crate::ops::{self, Context, Error, LabResult, Workspace};
use crate::plan::Plan;
use crate::render;

/// Show what `apply` would change
///
/// It sends no write, opens no project and touches no console.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl plan --out next.plan && labctl apply next.plan")]
pub struct Args {
    #[command(flatten)]
    flags: PlanFlags,
    /// Exit with 2 when there are changes, and with 3 when one is held back
    #[arg(long)]
    detailed_exitcode: bool,
    /// Save the plan, for `labctl apply PLAN`
    #[arg(long, value_name = "PLAN")]
    out: Option<PathBuf>,
    /// Plan against the output of `labctl observe`, with no server
    #[arg(long, value_name = "OBSERVED", conflicts_with = "class_flags")]
    from: Option<PathBuf>,
    #[command(flatten)]
    class: ClassFlags,
}

impl Args {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let workspace = globals.workspace()?;
        let options = self.flags.options(&workspace);
        let save = |workspace: &Workspace, setup: Setup, plans: &[LabResult<Plan>]| {
            let planned: Vec<&Plan> = plans.iter().flat_map(|each| &each.result).collect();
            let saved = || SavedPlan::new(workspace.source.path(), options.clone(), setup, planned.iter().copied());
            self.out.as_ref().filter(|_| !planned.is_empty()).map(|path| saved().write(path)).transpose()
        };
        let exit = |plan: &Plan| if self.detailed_exitcode { detailed_exit(plan) } else { Exit::Fine };
        let show =
            |plans: Vec<LabResult<Plan>>| ui::show_each(globals, plans, render::plan::json, render::plan::text, exit);
        if let Some(observed) = &self.from {
            let plans = vec![LabResult {
                lab: workspace.only_lab()?,
                result: change::plan_from(&workspace, observed, &options),
            }];
            save(&workspace, class::picked(globals), &plans)?;
            return Ok(show(plans));
        }
        let mut context = Context::connect(workspace, &globals.connection()).await?;
        let setup = self.class.setup(globals, &context).await?;
        ops::class::settle(&mut context, &setup.homes).await?;
        let mut change = Change::new(&context, Operation::Converge, options.clone(), None);
        change.enrolment = class::enrolment(&setup);
        let proposals = change.propose().await;
        let for_class = change.propose_for_class(&proposals).await?;
        let plans: Vec<_> = proposals
            .into_iter()
            .map(|LabResult { lab, result }| LabResult { lab, result: result.map(|proposal| proposal.plan) })
            .collect();
        save(&context.workspace, setup.clone(), &plans)?;
        if !change.is_class() {
            return Ok(show(plans));
        }
        if globals.json {
            class::print_json(&plans, render::plan::json, json!(for_class));
        } else {
            ui::print(render::class::plans(&render::class::rows(&plans, |plan| plan), &for_class));
        }
        let gives_access = self.detailed_exitcode && !for_class.access.is_empty();
        Ok(ui::worst(&plans, exit).max(if gives_access { Exit::ChangesPending } else { Exit::Fine }))
    }
}

fn detailed_exit(plan: &Plan) -> Exit {
    match () {
        () if !plan.held.is_empty() => Exit::NeedsAttention,
        () if !plan.is_empty() => Exit::ChangesPending,
        () => Exit::Fine,
    }
}
