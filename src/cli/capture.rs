use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use super::ui::{self, Exit};
use super::{Globals, interrupt, progress};
use crate::analyze::LinkType;
use crate::ops::Error;
use crate::ops::analyze::{self, Listen};
use crate::render;

/// Capture a link's packets to a pcap file, or to stdout for Wireshark
///
/// A capture that is already running on the link is only read, and goes on afterwards.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  labctl capture R1:eth0 | wireshark -k -i -\n  labctl capture R1:eth0 --for 30s --out r1.pcap"
)]
pub struct Args {
    /// The port whose link to capture
    #[arg(value_name = "NODE:PORT")]
    target: String,
    /// Stop after this long [default: at Ctrl-C]
    #[arg(long = "for", value_name = "DURATION", value_parser = humantime::parse_duration)]
    duration: Option<Duration>,
    /// The pcap file to write [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The link's framing [default: worked out from the link]
    #[arg(long, value_name = "TYPE", value_parser = link_types())]
    link_type: Option<LinkType>,
}

pub fn link_types() -> impl TypedValueParser<Value = LinkType> {
    PossibleValuesParser::new(LinkType::VARIANTS).try_map(|name| name.parse::<LinkType>())
}

impl Args {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let out = self.out.filter(|path| path != Path::new("-"));
        if out.is_none() && (globals.json || io::stdout().is_terminal()) {
            let help = "pass --out FILE, or pipe the packets into `wireshark -k -i -`".to_owned();
            return Err(Error::refused("packets cannot be written to a terminal or beside JSON", help));
        }
        let context = globals.context().await?;
        let Self { target, duration, link_type, .. } = self;
        let listen = Listen { target, duration, link_type, out, interrupt: interrupt::token() };
        let spinner = progress::spinner("Capturing; Ctrl-C stops");
        let recorded = analyze::capture(&context, context.workspace.only_lab()?, &listen).await?;
        drop(spinner);
        ui::say(render::analysis::notes(&recorded.notices));
        if listen.out.is_none() {
            ui::say(render::analysis::recorded(&recorded));
            return Ok(Exit::Fine);
        }
        Ok(ui::show(globals, &recorded, render::analysis::recorded))
    }
}
