use serde_json::json;

use super::Globals;
use super::ui::{self, Exit};
use crate::ops::Error;
use crate::ops::consoles::{self, Execution, NodeOutput};
use crate::render;

/// Run a command on several devices at once
///
/// It prints each device's output with no echo, prompt or pager. What someone left half typed is thrown away.
#[derive(clap::Args)]
#[command(override_usage = "labctl exec [OPTIONS] <NODE>... -- <COMMAND>...")]
#[command(after_help = "Example:\n  labctl exec 'R*' -- show ip route")]
pub struct Args {
    /// A name, a range such as PC1..4, or a pattern such as 'PC*'
    #[arg(value_name = "NODE", required = true)]
    nodes: Vec<String>,
    /// The command, after `--`
    #[arg(last = true)]
    command: Vec<String>,
}

impl Args {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let context = globals.context().await?;
        let command = self.command.join(" ");
        let copies =
            context.each(|lab| consoles::exec(&context, lab, &self.nodes, &command, consoles::Commands::Any)).await;
        let errors: String = copies.iter().flat_map(|copy| &copy.result).map(render::exec::errors).collect();
        let text = |execution: &Execution| {
            let named_alone = matches!((&*self.nodes, &*execution.nodes), ([name], [only]) if *name == only.node);
            render::exec::outputs(execution, !named_alone)
        };
        let worst = |execution: &Execution| execution.nodes.iter().map(exit).fold(Exit::Fine, Exit::max);
        let exit = ui::show_each(globals, copies, |execution| json!(execution), text, worst);
        ui::say(errors);
        Ok(exit)
    }
}

fn exit(node: &NodeOutput) -> Exit {
    match node {
        NodeOutput { error: Some(_), .. } => Exit::Failed,
        NodeOutput { refused: true, .. } => Exit::NeedsAttention,
        NodeOutput { .. } => Exit::Fine,
    }
}
