use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use super::{Exit, Globals};
use crate::mcp::{self, Mode};
use crate::ops::{self, Error};

/// Offer labctl's abilities to an AI assistant, as MCP tools on stdio
///
/// In teaching mode the assistant can look and add, but changes nothing that exists. Automation adds stopping and
/// configuring. Troubleshooting deals faults and builds nothing.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl mcp --mode automation -f ~/labs/ospf/lab.yaml")]
pub struct Args {
    /// What the assistant may do
    #[arg(long, default_value = "teaching")]
    #[arg(value_parser = PossibleValuesParser::new(Mode::VARIANTS).try_map(|mode| mode.parse::<Mode>()))]
    mode: Mode,
}

impl Args {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let selection = globals.selection()?;
        ops::logging::audit_to(&crate::apply::StateDir::beside(selection.directory()));
        mcp::serve(self.mode, selection, globals.connection()).await.map(|()| Exit::Fine)
    }
}
