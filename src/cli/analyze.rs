use std::path::{Path, PathBuf};
use std::time::Duration;

use super::ui::{self, Exit};
use super::{Globals, capture, interrupt, progress};
use crate::analyze::{LinkType, Query, Tshark, Verdict};
use crate::ops::Error;
use crate::ops::analyze::{self, Answer, Listen, Question};
use crate::render;

/// Long enough for a Hello from each OSPF router, at the default timers.
const LISTEN_FOR: Duration = Duration::from_secs(10);

/// Diagnose a live link or a capture file
///
/// It needs tshark. It exits with 3 if a finding is major or worse.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl analyze R1:eth0 --for 20s\n  \
    labctl analyze r1.pcap --filter 'ospf.msg == 1' --field ip.src --field ospf.area_id")]
pub struct Args {
    /// A port whose link to capture, or a pcap or pcapng file
    #[arg(value_name = "NODE:PORT|FILE")]
    target: PathBuf,
    /// How long to capture [default: 10s]
    #[arg(long = "for", value_name = "DURATION", value_parser = humantime::parse_duration)]
    duration: Option<Duration>,
    /// Keep the captured packets in this pcap file
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The link's framing [default: worked out from the link]
    #[arg(long, value_name = "TYPE", value_parser = capture::link_types())]
    link_type: Option<LinkType>,
    /// Look only at this protocol; `labctl protocols` lists them
    #[arg(long = "protocol", value_name = "NAME", value_delimiter = ',')]
    protocols: Vec<String>,
    /// List the packets that match this Wireshark display filter, and run no check
    #[arg(long, value_name = "FILTER")]
    filter: Option<String>,
    /// List this field of each packet, and run no check; `labctl fields` finds them
    #[arg(long = "field", value_name = "NAME", value_delimiter = ',')]
    fields: Vec<String>,
    /// The most packets to list
    #[arg(long, value_name = "N", default_value_t = Question::default().limit)]
    limit: usize,
    /// How long tshark may take [default: 30s]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
}

impl Args {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let Self { target, duration, out, link_type, protocols, filter, fields, limit, timeout } = self;
        let mut question = Question { protocols, query: Query { filter, fields }, limit, tshark: Tshark::default() };
        question.tshark.limit = timeout.unwrap_or(question.tshark.limit);
        let answer = if is_file(&target) {
            if duration.is_some() || out.is_some() || link_type.is_some() {
                let message =
                    format!("--for, --out and --link-type are for a live link, and {} is a file", target.display());
                return Err(Error::refused(message, "name a link as NODE:PORT".to_owned()));
            }
            analyze::file(&analyze::packs(globals.file.as_deref())?, &target, &question).await?
        } else {
            let context = globals.context().await?;
            let (target, duration) = (target.to_string_lossy().into_owned(), duration.or(Some(LISTEN_FOR)));
            let listen = Listen { target, duration, link_type, out, interrupt: interrupt::token() };
            let _spinner = progress::spinner("Listening; Ctrl-C stops early");
            analyze::link(&context, context.workspace.only_lab()?, &listen, &question).await?
        };
        ui::show(globals, &answer, render::analysis::answer);
        ui::say(render::analysis::notices(&answer));
        let is_faulty = matches!(&answer, Answer::Analysis(analysis) if analysis.verdict == Verdict::Faulty);
        Ok(if is_faulty { Exit::NeedsAttention } else { Exit::Fine })
    }
}

/// A mistyped file must be reported as a file, and not as a node.
fn is_file(target: &Path) -> bool {
    let is_capture =
        target.extension().is_some_and(|it| ["pcap", "pcapng", "cap", "gz"].iter().any(|known| it == *known));
    let text = target.to_string_lossy();
    target.is_file() || is_capture || target.is_absolute() || text.contains(['/', '\\']) && !text.contains(':')
}
