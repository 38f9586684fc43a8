use std::fs;
use std::path::PathBuf;

use clap::CommandFactory;

use super::Cli;
use super::ui::{self, Exit};
use crate::ops::Error;

/// Write a man page for each command
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl man ~/.local/share/man/man1 && man labctl-apply")]
pub struct Args {
    /// The directory for the pages, which replace those of an earlier version
    #[arg(value_name = "DIR")]
    directory: PathBuf,
}

impl Args {
    pub fn run(self) -> Result<Exit, Error> {
        let written = fs::create_dir_all(&self.directory)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &self.directory));
        written.map_err(Error::writing(&self.directory))?;
        ui::say(format!("Wrote the man pages to {}.\n", self.directory.display()));
        Ok(Exit::Fine)
    }
}
