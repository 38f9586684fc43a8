use super::Globals;
use super::plan_flags::PlanFlags;
use super::ui::{self, Exit};
use crate::ops::{Error, change};

/// Print all that planning reads from the server, as JSON
///
/// Secrets are masked. `labctl plan --from` plans against the result with no server.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl observe > observed.json && labctl plan --from observed.json")]
pub struct Args {
    #[command(flatten)]
    flags: PlanFlags,
}

impl Args {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let context = globals.context().await?;
        let options = self.flags.options(&context.workspace);
        ui::print_json(&change::observe(&context, context.workspace.only_lab()?, options).await?);
        Ok(Exit::Fine)
    }
}
