use super::ui::{self, Exit};
use crate::lab;
use crate::ops::Error;

/// Print the JSON Schema of the lab file, for editors
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl schema > lab.schema.json")]
pub struct Args {}

impl Args {
    pub fn run(self) -> Result<Exit, Error> {
        ui::print(lab::schema());
        Ok(Exit::Fine)
    }
}
