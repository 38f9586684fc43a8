//! Private network and mount namespaces with a Docker engine, in which servers can run Docker and Cloud nodes.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use rustix::process::Pid;
use rustix::thread::CapabilitySet;

use super::images::{FRR_IMAGE, HOST_IMAGE};
use super::keeper::Keeper;
use crate::cache::{Cache, FRR_ROOTFS, HOST_ROOTFS};
use crate::command::{Run, find_on_path};

/// Set for every process in the sandbox. `confine.c` reads it too.
pub(super) const MARKER_VARIABLE: &str = "LABCTL_SANDBOX";
const START_TIMEOUT: Duration = Duration::from_secs(60);

/// The namespaces and their engine. Dropping it, or the end of this process, removes every container and its data.
pub struct Sandbox {
    _keeper: Keeper,
    engine_pid: Pid,
    data_directory: PathBuf,
}

impl Sandbox {
    /// Starts the engine and imports the FRR and host images.
    pub fn start() -> Result<Self> {
        check_requirements()?;
        let cache = Cache::locate()?;
        let directory = tempfile::Builder::new().prefix("labctl-docker-").tempdir()?;
        let mut engine = Command::new("unshare");
        engine.args(["--net", "--mount", "sh", "-c", include_str!("engine.sh")]);
        engine.env("PATH", cache.search_path()?).env("HOME", directory.path());
        let mut keeper = Keeper::spawn(&cache.program("keeper"), directory.path(), &engine)?;
        let sandbox = Self { engine_pid: keeper.launch()?, _keeper: keeper, data_directory: directory.keep() };
        sandbox.wait_until_ready()?;
        sandbox.import_image(&cache, HOST_ROOTFS, HOST_IMAGE, "/bin/sh")?;
        sandbox.import_image(&cache, FRR_ROOTFS, FRR_IMAGE, "/usr/local/bin/start-frr")?;
        Ok(sandbox)
    }

    /// Returns a command that runs `command` in the sandbox.
    pub fn wrap_command(&self, command: &Command) -> Result<Command> {
        let directory = command.get_current_dir().map_or_else(env::current_dir, fs::canonicalize)?;
        let mut wrapped = Command::new("nsenter");
        wrapped.args(["--net", "--mount", "--target", &self.engine_pid.to_string()]);
        // Entering a mount namespace resets the working directory.
        wrapped.args(["env", "--chdir"]).arg(directory).arg(command.get_program()).args(command.get_args());
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => wrapped.env(name, value),
                None => wrapped.env_remove(name),
            };
        }
        wrapped.env(MARKER_VARIABLE, "1");
        Ok(wrapped)
    }

    /// Runs the Docker client against this engine, whatever context the user has selected, and returns its output.
    pub fn run_docker(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
        let mut docker = Command::new(Cache::locate()?.program("docker"));
        docker.arg("--config").arg(&self.data_directory).args(["--host", "unix:///run/docker.sock"]).args(args);
        self.wrap_command(&docker)?.read()
    }

    fn wait_until_ready(&self) -> Result<()> {
        let deadline = Instant::now() + START_TIMEOUT;
        loop {
            // Until the engine logs this, the process may still be in the machine's namespaces.
            let log = fs::read_to_string(self.data_directory.join("server.log"))?;
            if log.contains("API listen on") {
                return Ok(());
            }
            let is_running = rustix::process::test_kill_process(self.engine_pid).is_ok();
            ensure!(is_running && Instant::now() < deadline, "the test bed's Docker engine did not start:\n{log}");
            thread::sleep(Duration::from_millis(50));
        }
    }

    fn import_image(&self, cache: &Cache, archive: &str, image: &str, command: &str) -> Result<()> {
        // A shell as process 1 ignores SIGTERM, which would add 5 s to every stop.
        let changes =
            [&format!(r#"CMD ["{command}"]"#), "STOPSIGNAL SIGKILL", "ENV PATH=/usr/local/bin:/usr/bin:/usr/sbin"];
        let archive = cache.image(archive);
        let args = changes.iter().flat_map(|change| ["--change", change]).map(OsStr::new);
        self.run_docker([OsStr::new("import")].into_iter().chain(args).chain([archive.as_os_str(), image.as_ref()]))
            .with_context(|| format!("cannot import the image {image}"))
            .map(drop)
    }
}

/// Whether this process runs in a sandbox.
pub fn is_active() -> bool {
    env::var_os(MARKER_VARIABLE).is_some()
}

/// Fails, with the reason, unless this process runs in a sandbox.
pub fn require_active() -> Result<()> {
    if !is_active() {
        check_requirements()?;
    }
    ensure!(
        is_active(),
        "Docker and Cloud nodes run only in the sandbox; use `cargo xtask test` or `cargo xtask shell`"
    );
    Ok(())
}

/// Fails with a list of what this machine or user lacks to run a sandbox.
pub fn check_requirements() -> Result<()> {
    let capabilities = rustix::thread::capabilities(None)?.effective;
    let requirements = [
        ("root", rustix::process::geteuid().is_root()),
        ("CAP_SYS_ADMIN", capabilities.contains(CapabilitySet::SYS_ADMIN)),
        ("CAP_NET_ADMIN", capabilities.contains(CapabilitySet::NET_ADMIN)),
        ("/dev/net/tun", Path::new("/dev/net/tun").exists()),
        ("cgroups in /sys/fs/cgroup", fs::read_dir("/sys/fs/cgroup").is_ok_and(|mut entries| entries.next().is_some())),
        ("the util-linux package", ["unshare", "nsenter"].iter().all(|program| find_on_path(program).is_some())),
    ];
    let missing: Vec<_> = requirements.iter().filter(|(_, is_met)| !is_met).map(|(name, _)| *name).collect();
    ensure!(missing.is_empty(), "the test bed cannot run Docker or Cloud nodes without {}", missing.join(", "));
    Ok(())
}
