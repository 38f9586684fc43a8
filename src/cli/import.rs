use std::path::PathBuf;

use super::Globals;
use super::syntax::Format;
use super::ui::{self, Exit};
use crate::ops::Error;
use crate::ops::create::{self, Import};
use crate::render;

/// Write a lab file for a project that was drawn in GNS3
///
/// The project is not changed, nor opened. Saved configs are copied as they are, passwords included.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl import campus --out lab.yaml && labctl apply --adopt")]
pub struct Args {
    /// A project on the server, by name or id, or a .gns3 or .gns3project file
    #[arg(value_name = "PROJECT|FILE")]
    source: String,
    /// Write the lab here and its configs beside it, instead of printing it with the configs inline
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The lab file's syntax [default: by the name of --out, else yaml]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Give the lab another name than the project's, so that `apply` builds a copy
    #[arg(long)]
    name: Option<String>,
    /// Replace files that exist
    #[arg(long, requires = "out")]
    overwrite: bool,
}

impl Args {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let Self { source, out, format, name, overwrite } = self;
        let request = Import { source, name, syntax: format.map(Into::into), out, overwrite };
        let imported = create::import(&request, &globals.connection()).await?;
        ui::show(globals, &imported, |it| if it.written.is_empty() { it.text.clone() } else { String::new() });
        ui::say(render::create::imported(&imported));
        Ok(Exit::Fine)
    }
}
