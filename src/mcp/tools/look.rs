//! The tools that only look.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Tool;
use crate::check;
use crate::mcp::Mode;
use crate::mcp::call::{Call, ProjectName};
use crate::model::secret;
use crate::ops::consoles::{self, Commands};
use crate::ops::{self, Error, inspect};

/// List the device templates that nodes can be made from, with their ports.
/// `Ethernet switch`, `Ethernet hub`, `Cloud` and `NAT` are built in and not listed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListTemplates {}

impl Tool for ListTemplates {
    const READ_ONLY: bool = true;

    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        Ok(json!({"templates": inspect::templates(call.server.client().await?, false).await?}))
    }
}

/// Get the project's nodes, with their state and each port's peer.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetTopology {
    #[serde(default)]
    project: ProjectName,
    /// Only these nodes. Use it in a large project.
    #[serde(default)]
    nodes: Vec<String>,
}

impl Tool for GetTopology {
    const READ_ONLY: bool = true;

    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        let context = call.context(&self.project).await?;
        let mut topology = inspect::topology(&context, context.workspace.only_lab()?, &self.nodes).await?;
        if call.server.mode == Mode::Teaching {
            // Hiding only the settings that a fault changed would point at them.
            for port in topology.nodes.iter_mut().flat_map(|node| &mut node.links) {
                (port.impairment, port.mode) = (None, None);
            }
        }
        Ok(topology)
    }
}

/// Run one read-only command, such as `show ip route` or `ping 10.0.0.1`, on the consoles of running nodes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Show {
    #[serde(default)]
    project: ProjectName,
    /// Names, ranges such as `PC1..4`, or patterns such as `R*`.
    nodes: Vec<String>,
    /// One line.
    command: String,
}

impl Tool for Show {
    const READ_ONLY: bool = true;

    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        if recalls_history(&self.command) && call.server.mode == Mode::Teaching {
            let help = "look at the device's state instead".to_owned();
            return Err(Error::refused("teaching mode does not show the commands that others typed", help));
        }
        let context = call.context(&self.project).await?;
        let lab = context.workspace.only_lab()?;
        let mut nodes = consoles::exec(&context, lab, &self.nodes, &self.command, Commands::ReadOnly).await?.nodes;
        nodes.iter_mut().for_each(|node| node.output = secret::mask(&node.output).into_owned());
        let failed = nodes.iter().filter(|node| node.refused || node.error.is_some()).count();
        Ok(json!({"total": nodes.len(), "succeeded": nodes.len() - failed, "failed": failed, "items": nodes}))
    }
}

/// Whether a command lists what was typed before. Devices take any abbreviation and case, and a `|` with no spaces.
fn recalls_history(command: &str) -> bool {
    let before_filters = command.split('|').next().unwrap_or_default().to_lowercase();
    before_filters.split_whitespace().take(3).any(|word| word.len() > 1 && "history".starts_with(word))
}

/// Run the lab file's tests. Each is pass, fail or could_not_test, with what the device printed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunTests {
    #[serde(default)]
    project: ProjectName,
    /// Only the tests of these names.
    #[serde(default)]
    tests: Vec<String>,
}

impl Tool for RunTests {
    const READ_ONLY: bool = true;

    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        let context = call.context(&self.project).await?;
        let options =
            check::Options { only: self.tests, interrupt: call.request.ct.clone(), ..check::Options::default() };
        ops::check::test(&context, context.workspace.with_file()?, &options).await
    }
}

#[cfg(test)]
mod tests {
    use super::recalls_history;

    #[test]
    fn the_history_is_known_in_any_spelling() {
        for command in ["history", "sh hi", "show cli history", "show HISTORY", "show history|include ip"] {
            assert!(recalls_history(command), "{command}");
        }
        for command in ["show ip route", "show hosts", "show version | include history"] {
            assert!(!recalls_history(command), "{command}");
        }
    }
}
