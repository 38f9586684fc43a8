//! The caller's end of the `keeper` program.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::process::Pid;

pub struct Keeper {
    process: Child,
    reports: BufReader<ChildStdout>,
    server: Option<Pid>,
}

impl Keeper {
    /// Hands `data` to a new keeper, which will run `server` when told to.
    pub fn spawn(program: &Path, data: &Path, server: &Command) -> Result<Self> {
        let mut process = Command::new(program)
            .arg(data)
            .arg(server.get_program())
            .args(server.get_args())
            .env_clear()
            .envs(server.get_envs().filter_map(|(name, value)| Some((name, value?))))
            // In a group of its own it outlives a signal to the caller's group, and can still clean up.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .with_context(|| format!("cannot run {}; run `cargo xtask setup`", program.display()))?;
        let reports = BufReader::new(process.stdout.take().context("the keeper has no output")?);
        Ok(Self { process, reports, server: None })
    }

    /// Ends the server if it runs, starts it, and returns its process id.
    pub fn launch(&mut self) -> Result<Pid> {
        writeln!(self.process.stdin.as_ref().context("the keeper has no input")?).context("the keeper has ended")?;
        let mut report = String::new();
        self.reports.read_line(&mut report)?;
        let report = report.trim();
        self.server = report.parse().ok().and_then(Pid::from_raw);
        self.server.with_context(|| format!("the keeper started no server: {report}"))
    }

    pub fn server_cpu_time(&self) -> Result<Duration> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.server.context("no server runs")?))?;
        // User and system time, in hundredths of a second, are the 12th and 13th fields after the program's name.
        let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
        let ticks = fields.skip(11).take(2).map(str::parse::<u64>).sum::<Result<u64, _>>()?;
        Ok(Duration::from_millis(ticks * 10))
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        // `wait` closes the keeper's input first, which tells it to clean up.
        let _ = self.process.wait();
    }
}
