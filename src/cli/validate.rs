use super::Globals;
use super::ui::{self, Exit};
use crate::ops::{Error, LabResult, inspect};
use crate::render;

/// Check the lab file, with no server
///
/// Templates and ports belong to a server, so `plan` checks those.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl validate -f labs/ospf.yaml")]
pub struct Args {}

impl Args {
    pub fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let workspace = globals.workspace()?;
        let checked = workspace.labs.iter().map(|lab| LabResult { lab, result: inspect::validate(&workspace, lab) });
        Ok(ui::show_all(globals, checked.collect(), render::tables::summary))
    }
}
