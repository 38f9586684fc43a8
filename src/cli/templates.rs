use super::Globals;
use super::ui::{self, Exit};
use crate::gns3::Client;
use crate::ops::{Error, inspect};
use crate::render;

/// List the server's device templates
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl templates --all")]
pub struct Args {
    /// Add the built-in switches, hub, cloud and NAT
    #[arg(long)]
    all: bool,
}

impl Args {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let client = Client::connect(&globals.connection()).await?;
        Ok(ui::show(globals, &inspect::templates(&client, self.all).await?, |templates| {
            render::tables::templates(templates)
        }))
    }
}
