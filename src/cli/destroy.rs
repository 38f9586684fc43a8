use std::path::PathBuf;

use super::change::{self, ConfirmMode};
use super::safety_flags::SafetyFlags;
use super::{Exit, Globals};
use crate::apply::Operation;
use crate::ops::Error;
use crate::ops::change::Change;
use crate::plan::Options;

/// Delete the lab's project
///
/// The whole project is exported to a backup first, and `labctl backup restore` brings it back. With a roster, the
/// students' logins are deleted too. A student who is no longer in the roster is removed only by --student.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl destroy --archive ~/old-labs")]
pub struct Args {
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Also put the export, with its disks and snapshots, in this directory
    #[arg(long, value_name = "DIR")]
    archive: Option<PathBuf>,
    /// Delete a project of the lab's name even though labctl did not make it
    #[arg(long)]
    adopt: bool,
    /// Delete the project even though a node or drawing is locked in GNS3
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    safety: SafetyFlags,
}

impl Args {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let mut globals = globals.clone();
        globals.dropped_too = true;
        let context = globals.context().await?;
        let options =
            self.safety.add_to(Options { adopt: self.adopt, overwrite: self.overwrite, ..Options::default() });
        let change = Change::new(&context, Operation::Destroy { archive: self.archive }, options, None);
        let question = if change.is_class() { "Delete these projects?" } else { "Delete the project?" };
        change::run(&globals, change, ConfirmMode::unless(self.yes, question)).await
    }
}
