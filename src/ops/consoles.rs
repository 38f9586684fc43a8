//! The commands that type on consoles: exec and console.

use std::collections::HashSet;

use serde::Serialize;

use super::context::in_order;
use super::{Context, Error, pick};
use crate::console::{self, Session};
use crate::gns3::{ConsoleSocket, ProjectApi};
use crate::model::Lab;
use crate::plan::{self, Device};

/// What a command printed on each node.
#[derive(Debug, Serialize)]
pub struct Execution {
    pub project: String,
    pub command: String,
    /// In the file's order.
    pub nodes: Vec<NodeOutput>,
}

#[derive(Debug, Serialize)]
pub struct NodeOutput {
    pub node: String,
    /// With no echo, prompt or pager.
    pub output: String,
    /// Whether the device refused the command, or a shell's command exited with a failure.
    pub refused: bool,
    /// Why the command did not run, or did not end.
    pub error: Option<String>,
}

/// Which commands may be run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Commands {
    Any,
    /// Those that the device's profile lists as changing nothing.
    ReadOnly,
}

/// Runs `command` on the nodes that match `patterns`. A failure on one node does not stop the others.
pub async fn exec(
    context: &Context,
    lab: &Lab,
    patterns: &[String],
    command: &str,
    allowed: Commands,
) -> Result<Execution, Error> {
    let command = command.trim();
    if command.is_empty() {
        return Err(Error::refused(
            "there is no command to run",
            "write it after `--`, as in `exec PC1 -- show ip`".to_owned(),
        ));
    }
    if command.contains(char::is_control) {
        return Err(console::Error::NotOneLine.into());
    }
    let live = context.applied(lab).await?;
    let project = &context.project(lab, &live)?;
    let devices = context.devices(lab, &live);
    let all = devices.iter().map(|device| device.node.name.as_str()).collect();
    let mut picked = HashSet::new();
    for pattern in patterns {
        let with_console = devices.iter().filter(|device| device.node.profile.is_some());
        let names = pick::names(pattern, &all, with_console.map(|device| &*device.node.name));
        picked.extend(names.map_err(|name| plan::no_node(lab, &devices, &name))?);
    }
    let devices = devices.iter().filter(|device| picked.remove(device.node.name.as_str()));
    let runs = devices.map(|device| run(project, device, command, allowed)).collect();
    let nodes = in_order(runs, console::OPEN_AT_ONCE).await;
    Ok(Execution { project: lab.project_name(), command: command.to_owned(), nodes })
}

async fn run(project: &ProjectApi, device: &Device<'_>, command: &str, allowed: Commands) -> NodeOutput {
    let printed = async {
        if allowed == Commands::ReadOnly && !console::reachable(device)?.is_read_only(command) {
            let help = "use a plain `show`, `ping` or `traceroute`, with no redirect or second command".to_owned();
            return Err(Error::refused("that is not one of this device's read-only commands", help));
        }
        let mut session = Session::with(project, device)?;
        let output = session.run(command).await?;
        Ok((output, session.has_last_command_failed().await?))
    };
    let ((output, has_failed), error) = match printed.await {
        Ok(result) => (result, None),
        Err(error) => (Default::default(), Some(error.plain())),
    };
    let refused = has_failed || device.node.profile.as_ref().is_some_and(|profile| profile.is_refusal(&output));
    NodeOutput { node: device.node.name.clone(), output, refused, error }
}

/// Opens a node's console for a person.
pub async fn open(context: &Context, lab: &Lab, node: &str) -> Result<ConsoleSocket, Error> {
    let live = context.applied(lab).await?;
    let device = context.device(lab, &live, node)?;
    console::reachable(&device)?;
    Ok(context.project(lab, &live)?.console(device.node.id).await?)
}
