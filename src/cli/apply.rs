use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::change::{self, ConfirmMode};
use super::class::{ClassFlags, enrolment};
use super::plan_flags::PlanFlags;
use super::{Exit, Globals};
use crate::apply::Operation;
use crate::ops::Error;
use crate::ops::change::Change;
use crate::ops::class;
use crate::ops::saved_plan::SavedPlan;

/// Make the project agree with the lab file
///
/// It shows the plan, asks, runs it, and waits until the devices answer.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl apply --yes --var site=2")]
pub struct Args {
    /// A plan saved by `labctl plan --out`, to run without asking if it still holds
    #[arg(conflicts_with_all = ["plan_flags", "class_flags"])]
    plan: Option<PathBuf>,
    #[command(flatten)]
    flags: PlanFlags,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// How many steps run at once [default: 64]
    #[arg(long, value_name = "N")]
    parallel: Option<NonZeroUsize>,
    #[command(flatten)]
    class: ClassFlags,
}

impl Args {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let saved = self.plan.as_deref().map(SavedPlan::read).transpose()?;
        let mut globals = globals.clone();
        globals.file = globals.file.or(saved.as_ref().map(|saved| saved.file.clone()));
        if let Some(saved) = &saved {
            globals.roster = globals.roster.or(saved.class.roster.clone());
            if globals.students.is_empty() {
                globals.students.clone_from(&saved.class.students);
            }
        }
        let mut context = globals.context().await?;
        let setup = match &saved {
            Some(saved) => saved.class.clone(),
            None => self.class.setup(&globals, &context).await?,
        };
        class::settle(&mut context, &setup.homes).await?;
        let (options, consent) = match &saved {
            Some(saved) => (saved.options.clone(), ConfirmMode::Saved(saved)),
            None => (self.flags.options(&context.workspace), ConfirmMode::unless(self.yes, "Apply this plan?")),
        };
        let mut change = Change::new(&context, Operation::Converge, options, self.parallel.map(NonZeroUsize::get));
        change.enrolment = enrolment(&setup);
        change::run(&globals, change, consent).await
    }
}
