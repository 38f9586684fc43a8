//! The tools that add to a project. What they make is not the lab file's.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Tool;
use crate::mcp::call::{Call, ProjectName};
use crate::model::{ConfigSpec, NodeSpec, Position, Power, Properties, config};
use crate::ops::{self, Error};
use crate::plan::Edit;

/// Create stopped nodes from templates, and the project too if there is none. They are laid out for you.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateNodes {
    #[serde(default)]
    project: ProjectName,
    nodes: Vec<NewNode>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewNode {
    name: String,
    /// A name from `list_templates`, or a built-in one such as `Ethernet switch`.
    template: String,
    /// A host's address, as in `10.0.0.1/24`.
    ip: Option<String>,
    gateway: Option<std::net::Ipv4Addr>,
    /// The position on the canvas, as x and y.
    at: Option<[i32; 2]>,
    /// Sizes over the template's, such as `ram` or `adapters`.
    #[serde(default)]
    properties: BTreeMap<String, u32>,
}

impl Tool for CreateNodes {
    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        let nodes = self.nodes.into_iter().map(NodeSpec::try_from).collect::<Result<_, _>>()?;
        let mut context = call.context(&self.project).await?;
        ops::edit::ensure_project(&mut context).await?;
        call.edit(&context, Edit::Create(nodes), true).await
    }
}

impl TryFrom<NewNode> for NodeSpec {
    type Error = Error;

    fn try_from(node: NewNode) -> Result<Self, Error> {
        let unreadable = |_| {
            Error::refused(format!("the `ip` of {} is no address", node.name), "write it as 10.0.0.1/24".to_owned())
        };
        let ip = node.ip.map(|ip| ip.parse()).transpose().map_err(unreadable)?;
        let problem = match ip {
            Some(ip) => config::check_address(ip).or_else(|| config::check_gateway(node.gateway?, ip)),
            None => node.gateway.map(|_| "`gateway` needs an address in `ip`".to_owned()),
        };
        if let Some(message) = problem {
            return Err(Error::refused(format!("{}: {message}", node.name), None));
        }
        // Numbers only: a text property such as `options` could point the emulator at the server's files.
        let properties = node.properties.into_iter().map(|(name, number)| (name, Value::from(number.to_string())));
        Ok(Self {
            default_state: Power::Stopped,
            config: ip.map(|ip| ConfigSpec::Address { ip, gateway: node.gateway }.into()),
            at: node.at.map(|[x, y]| Position { x, y }),
            properties: Properties(properties.collect()),
            ..Self::new(node.name.into(), node.template.into())
        })
    }
}

/// Link nodes by port name.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateLinks {
    #[serde(default)]
    project: ProjectName,
    links: Vec<NewLink>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewLink {
    /// `NODE:PORT`, as in `R1:eth0` or `SW1:e3`. `NODE` alone takes its first free port.
    a: String,
    b: String,
}

impl Tool for CreateLinks {
    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        let end = |end: String| match end.split_once(':') {
            Some((node, port)) => (node.trim().to_owned(), Some(port.trim().to_owned())),
            None => (end.trim().to_owned(), None),
        };
        let links = self.links.into_iter().map(|link| [link.a, link.b].map(end)).collect();
        call.edit(&call.context(&self.project).await?, Edit::Link(links), true).await
    }
}

/// Rename nodes, keeping their cables and configs. A running node is paused or restarted if GNS3 needs that.
/// A node of the lab file keeps its name there, and in these tools, until the file is edited.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RenameNodes {
    #[serde(default)]
    project: ProjectName,
    nodes: Vec<NewName>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewName {
    from: String,
    to: String,
}

impl Tool for RenameNodes {
    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        let names = self.nodes.into_iter().map(|name| (name.from, name.to)).collect();
        call.edit(&call.context(&self.project).await?, Edit::Rename(names), false).await
    }
}
