//! Running other programs.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// Ways to run a command that treat a non-zero exit as an error.
pub trait Run {
    /// Runs the command on this terminal.
    fn run(&mut self) -> Result<()>;

    /// Returns what the command printed. Its standard error is shown only if it fails.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| format!("cannot run {self:?}"))?;
        ensure!(status.success(), "{self:?} failed ({status})");
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stdin(Stdio::null()).output().with_context(|| format!("cannot run {self:?}"))?;
        let stdout = String::from_utf8_lossy(&output.stdout);
        let stderr = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{self:?} failed ({}):\n{stdout}{stderr}", output.status);
        Ok(stdout.into_owned())
    }
}

/// Returns a `cargo` command that runs at the root of the workspace.
pub fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(workspace_root());
    // `cargo run` sets these. Build scripts that watch them would run again after every `cargo xtask`.
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
        }
    }
    command
}

/// Builds one binary of the workspace and returns its path.
pub fn build(package: &str, binary: &str) -> Result<PathBuf> {
    build_in_profile(package, binary, "dev")
}

pub fn build_in_profile(package: &str, binary: &str, profile: &str) -> Result<PathBuf> {
    let build = cargo()
        .args(["build", "--quiet", "--message-format=json-render-diagnostics", "--package", package, "--bin", binary])
        .args(["--profile", profile])
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run cargo")?;
    ensure!(build.status.success(), "cannot build {binary}");
    String::from_utf8_lossy(&build.stdout)
        .lines()
        .filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok())
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .with_context(|| format!("cargo did not say where it put {binary}"))
}

/// Returns the directory of the workspace's `Cargo.toml`.
pub fn workspace_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub(crate) fn find_on_path(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|directory| directory.join(program)).find(|path| path.is_file())
}
