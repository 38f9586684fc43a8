use super::Globals;
use super::ui::{self, Exit};
use crate::ops::{Error, inspect};
use crate::render;

/// List a node's ports and what is plugged into them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl ports SW1")]
pub struct Args {
    /// The node
    node: String,
}

impl Args {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let context = globals.context().await?;
        let ports = context.each(|lab| inspect::ports(&context, lab, &self.node)).await;
        Ok(ui::show_all(globals, ports, |ports| render::tables::ports(ports)))
    }
}
