//! Runs tshark. The `analyze` module builds all arguments; users supply only filters and field names.

use std::env;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::time::timeout;

use super::{CaptureFile, Error, Result};

/// Separates the occurrences of a field. A comma would be ambiguous, because values can contain commas.
pub const NEXT_VALUE: char = '\u{1f}';

/// The installed tshark.
#[derive(Clone, Debug)]
pub struct Tshark {
    pub program: PathBuf,
    /// How long one run may take.
    pub limit: Duration,
}

/// `LABCTL_TSHARK`, or else the one on the `PATH`, with 30 s for a run.
impl Default for Tshark {
    fn default() -> Self {
        let program = env::var_os("LABCTL_TSHARK").filter(|path| !path.is_empty()).unwrap_or("tshark".into());
        Self { program: program.into(), limit: Duration::from_secs(30) }
    }
}

/// A running tshark process, which is killed on drop.
pub(super) struct Pass {
    pub child: Child,
    _settings: TempDir,
}

impl Tshark {
    /// Calls `each` for every output line for `file`, and returns whether the last packet was truncated.
    pub(super) async fn read(&self, file: &CaptureFile, arguments: &[String], each: impl FnMut(&str)) -> Result<bool> {
        self.run(arguments, file.reopen()?.into(), each).await
    }

    pub(super) async fn run(&self, arguments: &[String], input: Stdio, each: impl FnMut(&str)) -> Result<bool> {
        timeout(self.limit, self.start(arguments, input)?.lines(each)).await.map_err(|_| Error::TimedOut(self.limit))?
    }

    pub(super) fn start(&self, arguments: &[String], input: Stdio) -> Result<Pass> {
        // A user's Wireshark profile can turn protocols off and change how fields print.
        let settings = tempfile::tempdir().map_err(Error::Run)?;
        let mut command = Command::new(&self.program);
        command.args(arguments).env("WIRESHARK_CONFIG_DIR", settings.path()).kill_on_drop(true);
        match command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn() {
            Ok(child) => Ok(Pass { child, _settings: settings }),
            Err(error) if error.kind() == ErrorKind::NotFound => Err(Error::NoTshark(self.program.clone())),
            Err(error) => Err(Error::Run(error)),
        }
    }
}

impl Pass {
    pub async fn lines(mut self, mut each: impl FnMut(&str)) -> Result<bool> {
        let (Some(stdout), Some(mut stderr)) = (self.child.stdout.take(), self.child.stderr.take()) else {
            return Err(Error::Failed("its output is not connected".to_owned()));
        };
        let rows = async {
            let (mut stdout, mut line) = (BufReader::with_capacity(1 << 16, stdout), Vec::new());
            while stdout.read_until(b'\n', &mut line).await? > 0 {
                each(String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']));
                line.clear();
            }
            Ok(())
        };
        let mut complaints = Vec::new();
        tokio::try_join!(rows, stderr.read_to_end(&mut complaints)).map_err(Error::Run)?;
        let status = self.child.wait().await.map_err(Error::Run)?;
        let complaints = String::from_utf8_lossy(&complaints);
        // Warnings, such as the one about running as root, come before the error.
        match complaints.split_once("tshark: ").map(|(_, error)| error) {
            _ if status.success() => Ok(false),
            Some(error) if error.contains("cut short") => Ok(true),
            _ if complaints.contains("fields aren't valid") => {
                let names = complaints.lines().filter_map(|line| line.strip_prefix('\t'));
                Err(Error::UnknownFields { names: names.map(str::to_owned).collect(), help: None })
            }
            Some(error) => {
                let lines = error.lines().take_while(|line| !line.starts_with(' '));
                Err(Error::Failed(lines.collect::<Vec<_>>().join(" ").replace("The standard input", "the capture")))
            }
            None => Err(Error::Failed(status.to_string())),
        }
    }
}

/// Returns the arguments that print `fields` for each packet on standard input, with name resolution disabled.
pub(super) fn printing<'a>(fields: impl IntoIterator<Item = &'a str>, filter: Option<&'a str>) -> Vec<String> {
    let aggregator = format!("aggregator={NEXT_VALUE}");
    let fixed = ["-n", "-r", "-", "-o", "ip.check_checksum:TRUE", "-T", "fields", "-E", &aggregator];
    let chosen = filter.map(|filter| ["-Y", filter]).into_iter().chain(fields.into_iter().map(|field| ["-e", field]));
    fixed.into_iter().map(str::to_owned).chain(chosen.flatten().map(str::to_owned)).collect()
}

pub(super) fn is_field_name(name: &str) -> bool {
    !name.is_empty() && !name.starts_with('-') && name.chars().all(is_field_character)
}

pub(super) fn is_field_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-')
}
