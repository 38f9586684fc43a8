use super::Globals;
use super::ui::{self, Exit};
use crate::ops::{Error, inventory};
use crate::render;

/// Print an Ansible inventory, with the console ports as they are now
///
/// It holds no password.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl inventory > hosts.yaml && ansible-inventory -i hosts.yaml --graph")]
pub struct Args {}

impl Args {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let inventory = inventory::inventory(&globals.context().await?).await?;
        Ok(ui::show(globals, &inventory, render::inventory::yaml))
    }
}
