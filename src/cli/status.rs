use serde_json::json;

use super::Globals;
use super::ui::{self, Exit};
use crate::ops::{Error, class, inspect};
use crate::render;

/// List the nodes with their state and console
///
/// With a roster, it shows who changed what. With --student too, it adds their nodes.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl status --json")]
pub struct Args {}

impl Args {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let context = globals.context().await?;
        if !context.workspace.is_class() {
            let status = context.each(|lab| inspect::status(&context, lab)).await;
            return Ok(ui::show_all(globals, status, render::tables::status));
        }
        let (copies, dropped) = (class::overview(&context).await, class::dropped(&context).await?);
        if globals.json {
            super::class::print_json(&copies, |copy| json!(copy), json!({"dropped": dropped}));
        } else {
            for copy in copies.iter().flat_map(|copy| &copy.result).filter(|_| !globals.students.is_empty()) {
                ui::print(format!("== {}\n{}\n", copy.status.project, render::tables::status(&copy.status)));
            }
            ui::print(render::class::overview(&render::class::rows(&copies, |copy| copy), &dropped));
        }
        Ok(ui::worst(&copies, |_| Exit::Fine))
    }
}
