//! Running one client once, as a process of its own.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use wait4::Wait4;

use super::lab::Lab;
use super::{Bench, check};
use crate::bed::{Server, Version};
use crate::command::workspace_root;
use crate::setup::python_tools;

pub const PEER_OF_3: &str = "gns3fy-next==1.0.0";
/// With a later pydantic, gns3fy cannot create a project.
const PEER_OF_2: [&str; 2] = ["gns3fy==0.8.0", "pydantic==1.9.2"];

#[derive(Clone, Copy, PartialEq)]
pub enum Client {
    Labctl,
    Floor,
    /// The floor, reading consoles as labctl does.
    ApiFloor,
    Tuned,
    Defaults,
}

#[derive(Clone, Copy)]
pub enum Work<'a> {
    Build,
    /// Add to a project that has this already.
    Extend(&'a Lab),
    Destroy,
}

/// What one process cost, with times in seconds.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub wall: f64,
    pub cpu: f64,
    pub megabytes: f64,
    pub server_cpu: f64,
    pub requests: f64,
}

impl Client {
    pub fn name(self, version: Version) -> String {
        let peer = if version == Version::V2_2 { "gns3fy" } else { "gns3fy-next" };
        match self {
            Self::Labctl => "labctl".to_owned(),
            Self::Floor => "floor".to_owned(),
            Self::ApiFloor => "floor, consoles by WebSocket".to_owned(),
            Self::Tuned => format!("{peer}, tuned"),
            Self::Defaults => format!("{peer}, defaults"),
        }
    }

    pub fn run(self, bench: &Bench, server: &Server, lab: &Lab, work: Work) -> Result<Cost> {
        let directory = TempDir::new()?;
        let mut command = match self {
            Self::Labctl => {
                let mut labctl = labctl(bench, directory.path(), lab)?;
                labctl.args([if matches!(work, Work::Destroy) { "destroy" } else { "apply" }, "--yes", "-vv"]);
                labctl
            }
            Self::Floor => python(server, &["floor.py", "telnet"], directory.path(), lab, work)?,
            Self::ApiFloor => python(server, &["floor.py", "websocket"], directory.path(), lab, work)?,
            Self::Tuned => python(server, &["peer.py", "tuned"], directory.path(), lab, work)?,
            Self::Defaults => python(server, &["peer.py", "defaults"], directory.path(), lab, work)?,
        };
        check::wait_until_idle(server)?;
        let cpu_before = server.cpu_time()?;
        let (cost, output) = measure(command.envs(server.env()))?;
        let server_cpu = (server.cpu_time()? - cpu_before).as_secs_f64();
        let requests = match self {
            Self::Labctl => output.lines().filter(|line| line.contains("request method=")).count() as f64,
            _ => output.lines().last().unwrap_or_default().parse().context("the client gave no count of requests")?,
        };
        Ok(Cost { server_cpu, requests, ..cost })
    }
}

/// Returns a labctl that runs in `directory`, into which the lab is written.
pub fn labctl(bench: &Bench, directory: &Path, lab: &Lab) -> Result<Command> {
    fs::write(directory.join("lab.yaml"), format!("{:#}", lab.file()))?;
    let mut labctl = Command::new(&bench.labctl);
    labctl.current_dir(directory).env_clear();
    if lab.copies > 0 {
        fs::write(directory.join("roster.csv"), lab.roster())?;
        labctl.args(["--roster", "roster.csv"]);
    }
    Ok(labctl)
}

fn python(server: &Server, args: &[&str], directory: &Path, lab: &Lab, work: Work) -> Result<Command> {
    let job = match work {
        Work::Build => lab.job("build", &Lab::default()),
        Work::Extend(existing) => lab.job("extend", existing),
        Work::Destroy => lab.job("destroy", lab),
    };
    fs::write(directory.join("job.json"), job.to_string())?;
    let tools = match server.version() {
        Version::V2_2 => python_tools("gns3fy", &PEER_OF_2)?,
        _ => python_tools("gns3fy-next", &[PEER_OF_3])?,
    };
    let mut python = Command::new(tools.join("python"));
    python.current_dir(scripts()).env_clear().args(args).arg(directory.join("job.json"));
    Ok(python)
}

/// Runs a process that must succeed, timing it from its start to its exit. Also returns all that it printed.
pub fn measure(command: &mut Command) -> Result<(Cost, String)> {
    let log = tempfile::NamedTempFile::new()?;
    let file = File::create(&log)?;
    command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file);
    let began = Instant::now();
    let ended = command.spawn().with_context(|| format!("cannot run {command:?}"))?.wait4()?;
    let (wall, used) = (began.elapsed().as_secs_f64(), ended.rusage);
    let output = fs::read_to_string(log)?;
    let end = output.rmatch_indices('\n').nth(30).map_or(&output[..], |(at, _)| &output[at..]);
    ensure!(ended.status.success(), "{command:?} failed ({}):\n{end}", ended.status);
    let (cpu, megabytes) = ((used.utime + used.stime).as_secs_f64(), used.maxrss as f64 / 1e6);
    Ok((Cost { wall, cpu, megabytes, ..Cost::default() }, output))
}

fn scripts() -> PathBuf {
    workspace_root().join("xtask/bench")
}
