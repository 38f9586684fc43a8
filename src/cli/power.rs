use super::change::{self, ConfirmMode};
use super::safety_flags::SafetyFlags;
use super::{Exit, Globals};
use crate::apply::Operation;
use crate::model::Power;
use crate::ops::change::Change;
use crate::ops::{Error, pick};
use crate::plan::Options;

/// Start or resume nodes now, and wait until they answer
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl start R1 R2")]
pub struct StartArgs {
    /// The nodes to start, by name, range or pattern [default: all but those that the file keeps stopped]
    #[arg(value_name = "NODE")]
    nodes: Vec<String>,
    /// Do not wait for them, unless another starts after them
    #[arg(long)]
    no_wait: bool,
}

/// Stop nodes now, saving their running configs first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl stop R1")]
pub struct StopArgs {
    /// The nodes to stop, by name, range or pattern [default: all]
    #[arg(value_name = "NODE")]
    nodes: Vec<String>,
    #[command(flatten)]
    safety: SafetyFlags,
}

/// Pause nodes now, keeping their memory
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl suspend R1")]
pub struct SuspendArgs {
    /// The nodes to suspend, by name, range or pattern [default: all that run and can be suspended]
    #[arg(value_name = "NODE")]
    nodes: Vec<String>,
}

impl StartArgs {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        switch(globals, Power::Started, self.nodes, Options { no_wait: self.no_wait, ..Options::default() }).await
    }
}

impl StopArgs {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        switch(globals, Power::Stopped, self.nodes, self.safety.add_to(Options::default())).await
    }
}

impl SuspendArgs {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        switch(globals, Power::Suspended, self.nodes, Options::default()).await
    }
}

async fn switch(globals: &Globals, power: Power, nodes: Vec<String>, options: Options) -> Result<Exit, Error> {
    let context = globals.context().await?;
    let (targets, globbed) = (pick::targets(&context.workspace, &nodes), pick::globbed(&context.workspace, &nodes));
    let options = Options { targets, globbed, ..options };
    change::run(globals, Change::new(&context, Operation::Power(power), options, None), ConfirmMode::Implied).await
}
