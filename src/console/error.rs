use std::fmt;
use std::time::Duration;

use humantime::format_duration;

use crate::gns3;

/// Why a conversation with a device failed. No variant holds a password.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot open the console; check that the node is started and has a telnet console")]
    Connect(#[source] gns3::Error),
    #[error("the console closed; check that the node is running and has a telnet console{0}")]
    Closed(Excerpt),
    #[error(
        "no `{profile}` prompt within {}; check that the node is running, that nobody's command is, and its `device:`{seen}",
        format_duration(*waited)
    )]
    NoPrompt { profile: String, waited: Duration, seen: Excerpt },
    #[error("nothing matched `{pattern}` within {}; check `ready:`{seen}", format_duration(*waited))]
    NoMatch { pattern: String, waited: Duration, seen: Excerpt },
    #[error("the device asks for a login; give the node `login: {{user, password}}`{0}")]
    NeedsLogin(Excerpt),
    #[error("the device keeps asking the same thing; check the node's `login:`{0}")]
    LoginRefused(Excerpt),
    #[error(
        "the device did not echo the line as typed, so it was not run; someone else may be typing, or the device cannot take a line so long or with letters outside ASCII{0}"
    )]
    NoEcho(Excerpt),
    #[error("the command did not end within {} and was interrupted{seen}", format_duration(*waited))]
    Unfinished { waited: Duration, seen: Excerpt },
    #[error("the command printed more than {mebibytes} MiB and was interrupted; narrow it with a filter")]
    TooMuchOutput { mebibytes: usize },
    #[error("a command must be one line with no control characters")]
    NotOneLine,
    #[error("line {line} of the configuration has a control character; remove it")]
    ControlCharacter { line: usize },
    #[error("line {line} of the configuration opens a banner, quote or block that is never closed")]
    Unclosed { line: usize },
    #[error("the device rejected line {line} of the configuration{words}")]
    Rejected { line: usize, words: Excerpt },
    #[error("the device refused `{command}`{words}")]
    Refused { command: String, words: Excerpt },
    #[error("someone has left the console in configuration mode; commit or discard their changes there first")]
    SomeoneIsConfiguring,
    #[error(
        "the `{profile}` profile has no `{ability}`; set the node's `device:`, or add it in devices/{profile}.yaml"
    )]
    Unsupported { profile: String, ability: &'static str },
}

/// The last lines that a device printed, with secrets masked.
#[derive(Debug)]
pub struct Excerpt(pub(super) Vec<String>);

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("\n  (the console printed nothing)");
        }
        self.0.iter().try_for_each(|line| write!(f, "\n  | {line}"))
    }
}
