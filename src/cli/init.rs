use super::Globals;
use super::syntax::Format;
use super::ui::{self, Exit};
use crate::ops::{Error, create};
use crate::render;

/// Write a starter lab that applies on any server
///
/// It never overwrites a file.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl init && labctl apply && labctl test")]
pub struct Args {
    /// The name of the lab and its GNS3 project [default: the directory's]
    name: Option<String>,
    /// The file's syntax [default: by the name of --file, else yaml]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

impl Args {
    pub fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let started = create::init(globals.file.as_deref(), self.name.as_deref(), self.format.map(Into::into))?;
        Ok(ui::show(globals, &started, render::create::started))
    }
}
