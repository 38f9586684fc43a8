//! Why a capture cannot be made or read.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use miette::Diagnostic;

use crate::gns3;

#[derive(Debug, thiserror::Error, Diagnostic)]
pub enum Error {
    #[error("tshark is not installed: there is no `{}` to run", .0.display())]
    #[diagnostic(help("install it (Debian: `apt install tshark`), or set LABCTL_TSHARK to its path"))]
    NoTshark(PathBuf),

    #[error("cannot run tshark")]
    Run(#[source] io::Error),

    #[error("tshark did not finish within {}", humantime::format_duration(*.0))]
    #[diagnostic(help("allow it more time with --timeout, or use a smaller capture"))]
    TimedOut(Duration),

    #[error("tshark failed: {0}")]
    Failed(String),

    #[error("tshark refuses the filter `{filter}`: {reason}")]
    BadFilter {
        filter: String,
        reason: String,
        #[help]
        help: String,
    },

    #[error("tshark has no field `{}`", names.join("`, `"))]
    UnknownFields {
        names: Vec<String>,
        #[help]
        help: Option<String>,
    },

    #[error("cannot read {}", path.display())]
    Read { path: PathBuf, source: io::Error },

    #[error("{} is not a capture file", .0.display())]
    #[diagnostic(help("give a pcap or pcapng file, such as `labctl capture` or Wireshark writes"))]
    NotCapture(PathBuf),

    #[error("the capture is damaged after packet {after}")]
    #[diagnostic(help("capture again, or keep the packets before the damage with `editcap -r IN OUT 1-{after}`"))]
    Damaged { after: u64 },

    #[error("the capture is empty: it holds no packet")]
    #[diagnostic(help("capture for longer, while there is traffic on the link"))]
    Empty,

    #[error("no packet matches `{0}`")]
    #[diagnostic(help("`labctl analyze` with no filter lists the protocols that are there"))]
    NoMatch(String),

    #[error("there is no protocol pack `{name}`")]
    UnknownPack {
        name: String,
        #[help]
        help: String,
    },

    #[error("{path} is not a protocol pack")]
    Yaml { path: String, source: Box<serde_saphyr::Error> },

    #[error("{path}: {problem}")]
    BadPack { path: String, problem: String },

    #[error("{problem}")]
    NoPlace {
        problem: String,
        #[help]
        help: Option<String>,
    },

    #[error(transparent)]
    #[diagnostic(transparent)]
    Server(#[from] gns3::Error),

    #[error("the server's capture is not in pcap format")]
    #[diagnostic(help("stop the link's capture in GNS3, then run the command again"))]
    BadStream,

    #[error("cannot write the capture")]
    Write(#[source] io::Error),
}
