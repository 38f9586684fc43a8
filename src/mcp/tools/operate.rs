//! The tools that power and configure nodes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Tool;
use crate::mcp::call::{Call, ProjectName};
use crate::model::Power;
use crate::ops::Error;
use crate::ops::edit::Batch;
use crate::plan::Edit;

/// Start or resume nodes, and wait until each shows its prompt.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StartNodes {
    #[serde(default)]
    project: ProjectName,
    /// Leave it out for all.
    #[serde(default)]
    nodes: Vec<String>,
    /// With `false`, return as soon as they are launched.
    wait: Option<bool>,
}

impl Tool for StartNodes {
    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        switch(call, &self.project, self.nodes, Power::Started, self.wait == Some(false)).await
    }
}

/// Stop nodes. Their running configs are saved first.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StopNodes {
    #[serde(default)]
    project: ProjectName,
    /// Leave it out for all.
    #[serde(default)]
    nodes: Vec<String>,
}

impl Tool for StopNodes {
    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        switch(call, &self.project, self.nodes, Power::Stopped, false).await
    }
}

/// Pause nodes, keeping their memory. `start_nodes` resumes them. VPCS and IOU cannot be paused.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SuspendNodes {
    #[serde(default)]
    project: ProjectName,
    /// Leave it out for all that run and can be paused.
    #[serde(default)]
    nodes: Vec<String>,
}

impl Tool for SuspendNodes {
    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        switch(call, &self.project, self.nodes, Power::Suspended, false).await
    }
}

async fn switch(
    call: &Call<'_>,
    project: &ProjectName,
    nodes: Vec<String>,
    goal: Power,
    no_wait: bool,
) -> Result<Batch, Error> {
    call.edit(&call.context(project).await?, Edit::Power { nodes, goal }, no_wait).await
}

/// Type configuration on the consoles of running nodes. Configuration mode is entered and left for you.
/// A line that a device rejects fails that node, and the lines before it stay in effect.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Configure {
    #[serde(default)]
    project: ProjectName,
    nodes: Vec<NodeConfig>,
    /// Also save, so that it survives a restart.
    #[serde(default)]
    save: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NodeConfig {
    node: String,
    /// Lines in the device's own syntax.
    config: String,
}

impl Tool for Configure {
    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        let configs = self.nodes.into_iter().map(|item| (item.node, item.config)).collect();
        call.edit(&call.context(&self.project).await?, Edit::Configure { configs, save: self.save }, false).await
    }
}
