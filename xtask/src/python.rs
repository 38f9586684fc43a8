//! The Python beside the benchmark's: the official MCP client, and the checks on all of it.

use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use crate::bench::PEER_OF_3;
use crate::command::{Run, workspace_root};
use crate::setup::python_tools;

const MCP_CLIENT: &str = "mcp==2.4.1";
const LINTERS: [&str; 4] = ["ruff==0.17.9", "mypy==2.5.0", PEER_OF_3, MCP_CLIENT];

/// Returns a client that starts the server named by its arguments, and relays JSON lines to it.
pub fn mcp_client() -> Result<Command> {
    let mut python = Command::new(python_tools("mcp", &[MCP_CLIENT])?.join("python"));
    python.arg(workspace_root().join("xtask/assistant/client.py"));
    Ok(python)
}

/// Checks every script with ruff and mypy.
pub fn lint() -> Result<()> {
    let (tools, cache) = (python_tools("lint", &LINTERS)?, TempDir::new()?);
    for (tool, args) in [("ruff", &["format", "--check"][..]), ("ruff", &["check"]), ("mypy", &["bench", "assistant"])]
    {
        let mut check = Command::new(tools.join(tool));
        check.current_dir(workspace_root().join("xtask")).args(args).arg("--cache-dir").arg(cache.path()).run()?;
    }
    Ok(())
}
