use super::change::{self, ConfirmMode};
use super::{Exit, Globals};
use crate::apply::Operation;
use crate::ops::change::Change;
use crate::ops::{Error, pick};
use crate::plan::Options;

/// Put nodes back as the file has them, and restart them
///
/// This discards what was changed or saved in GNS3, after backing it up. A node whose config is typed on its
/// console is rebuilt, as that is the only way to drop what it saved.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl reset R1 PC2")]
pub struct Args {
    /// The nodes to reset, by name, range or pattern [default: the whole lab]
    #[arg(value_name = "NODE")]
    nodes: Vec<String>,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Make no backup first
    #[arg(long)]
    no_backup: bool,
}

impl Args {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let context = globals.context().await?;
        let options =
            Options { no_backup: self.no_backup, ..Options::reset(pick::targets(&context.workspace, &self.nodes)) };
        let change = Change::new(&context, Operation::Converge, options, None);
        change::run(globals, change, ConfirmMode::unless(self.yes, "Reset?")).await
    }
}
