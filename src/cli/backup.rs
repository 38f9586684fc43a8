use std::collections::BTreeSet;

use super::Globals;
use super::change::{self, ConfirmMode};
use super::safety_flags::SafetyFlags;
use super::ui::{self, Exit};
use crate::apply::Operation;
use crate::ops::backup::{self, RestoreSelection};
use crate::ops::change::Change;
use crate::ops::{Error, LabResult, pick};
use crate::plan::Options;
use crate::render;

/// List, create and restore backups
///
/// Every command that deletes or overwrites something makes a backup under .labctl/backups/ first.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl backup list && labctl backup restore")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show each backup's ID, time, command, size and contents
    #[command(after_help = "Example:\n  labctl backup list --json")]
    List,
    /// Back up the whole lab, with its disks and running configs
    ///
    /// A running virtual machine is suspended while its disks are copied.
    #[command(after_help = "Example:\n  labctl backup create --name week3")]
    Create {
        /// A name that `backup restore` accepts in place of the ID
        #[arg(long)]
        name: Option<String>,
        /// Succeed even if a running config or a file cannot be read
        #[arg(long)]
        force: bool,
    },
    /// Put the project back as a backup has it
    ///
    /// It shows the plan, asks, and backs up what it replaces. Nodes that were added since the backup are kept, unless
    /// the backup is an export of the whole project.
    #[command(after_help = "Example:\n  labctl backup restore --node R1")]
    Restore {
        /// A backup's ID or name, or a .gns3project file [default: the latest backup, of --node if given]
        #[arg(value_name = "ID|FILE")]
        source: Option<String>,
        /// Restore only this node and its links
        #[arg(long = "node", value_name = "NAME")]
        nodes: Vec<String>,
        /// Do not ask
        #[arg(short, long)]
        yes: bool,
        /// Restore into a project of the lab's name even though labctl did not make it
        #[arg(long)]
        adopt: bool,
        /// Also replace or move nodes that are locked in GNS3
        #[arg(long)]
        overwrite: bool,
        #[command(flatten)]
        safety: SafetyFlags,
    },
}

impl Args {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let mut globals = globals.clone();
        globals.dropped_too = true;
        let globals = &globals;
        match self.command {
            Command::List => {
                let workspace = globals.workspace()?;
                let list = |lab| LabResult { lab, result: backup::list_backups(&workspace, lab) };
                Ok(ui::show_all(globals, workspace.labs.iter().map(list).collect(), |it| {
                    render::backup::format_list(it)
                }))
            }
            Command::Create { name, force } => {
                let (context, options) = (globals.context().await?, Options { force, ..Options::default() });
                change::run(
                    globals,
                    Change::new(&context, Operation::Checkpoint { name }, options, None),
                    ConfirmMode::Implied,
                )
                .await
            }
            Command::Restore { source, nodes, yes, adopt, overwrite, safety } => {
                let context = globals.context().await?;
                let targets: BTreeSet<_> = pick::targets(&context.workspace, &nodes);
                let selection = RestoreSelection::load(&context.workspace, source.as_deref(), &targets)?;
                if let [name] = Vec::from_iter(selection.selected.values())[..] {
                    ui::say(format!("Restoring {name}\n"));
                }
                let options = safety.add_to(Options { targets, adopt, overwrite, ..Options::default() });
                let mut change = Change::new(&context, Operation::Restore(&selection.sources), options, None);
                change.restore = Some(&selection);
                change::run(globals, change, ConfirmMode::unless(yes, "Restore?")).await
            }
        }
    }
}
