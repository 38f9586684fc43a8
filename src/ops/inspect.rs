//! The commands that only look: validate, status, templates and ports.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use uuid::Uuid;

use super::{Context, Error, Workspace};
use crate::gns3::Client;
use crate::model::port::{self, switch};
use crate::model::{End, Impairment, Lab, Live, LiveLink, NodeType, PortMode, Power};
use crate::plan::{self, Device};

/// What a valid lab file holds.
#[derive(Debug, Serialize)]
pub struct Summary {
    pub name: String,
    pub nodes: usize,
    pub links: usize,
    pub tests: usize,
}

/// Checks what can be checked with no server. Loading the workspace has done most of it.
pub fn validate(workspace: &Workspace, lab: &Lab) -> Result<Summary, Error> {
    let problems: Vec<_> =
        lab.nodes.iter().filter_map(|node| plan::unknown_profile(node, &workspace.profiles)).collect();
    if !problems.is_empty() {
        return Err(workspace.report(problems));
    }
    Ok(Summary { name: lab.project_name(), nodes: lab.nodes.len(), links: lab.links.len(), tests: lab.tests.len() })
}

#[derive(Debug, Serialize)]
pub struct Status {
    pub project: String,
    pub open: bool,
    pub nodes: Vec<NodeStatus>,
    /// The nodes of the file that the project lacks.
    pub missing: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct NodeStatus {
    pub name: String,
    #[serde(rename = "type")]
    pub node_type: NodeType,
    /// `None` for the built-in types, which are always on.
    pub state: Option<Power>,
    /// As in `telnet://host:5000`.
    pub console: Option<String>,
    pub in_file: bool,
}

pub async fn status(context: &Context, lab: &Lab) -> Result<Status, Error> {
    Ok(status_of(context, lab, &context.applied(lab).await?))
}

pub(super) fn status_of(context: &Context, lab: &Lab, live: &Live) -> Status {
    let devices = context.devices(lab, live);
    let nodes = devices.iter().map(|device| {
        let protocol = device.live.description.properties.text("console_type").unwrap_or("telnet");
        let console = device.live.console.as_ref().filter(|_| protocol != "none");
        NodeStatus {
            name: device.node.name.clone(),
            node_type: device.node.node_type,
            state: device.node.node_type.has_power().then_some(device.live.power),
            console: console.map(|(host, port)| format!("{protocol}://{host}:{port}")),
            in_file: device.spec.is_some(),
        }
    });
    let present: HashSet<&str> = devices.iter().filter_map(|device| Some(device.spec?.name.as_str())).collect();
    let missing = lab.nodes.iter().map(|node| &node.name.value).filter(|name| !present.contains(name.as_str()));
    Status {
        project: lab.project_name(),
        open: live.project.as_ref().is_some_and(|project| project.open),
        nodes: nodes.collect(),
        missing: missing.cloned().collect(),
    }
}

#[derive(Debug, Serialize)]
pub struct TemplateInfo {
    pub name: String,
    #[serde(rename = "type")]
    pub node_type: NodeType,
    pub ports: Vec<String>,
}

/// The server's device templates, and with `all` the built-in utility types too.
pub async fn templates(client: &Client, all: bool) -> Result<Vec<TemplateInfo>, Error> {
    let templates = client.templates().await?.into_iter().filter(|template| all || template.node_type.has_power());
    let info = |template: crate::model::Template| {
        let ports = port::compute(template.node_type, &template.properties).unwrap_or_default();
        TemplateInfo {
            name: template.name,
            node_type: template.node_type,
            ports: ports.into_iter().map(|port| port.name).collect(),
        }
    };
    Ok(templates.map(info).collect())
}

#[derive(Debug, Serialize)]
pub struct PortInfo {
    pub name: String,
    /// The shortest name that a link can use.
    pub short_name: String,
    pub adapter: u32,
    pub port: u32,
    /// The far end of its link, as `NODE:PORT`.
    pub peer: Option<String>,
    pub mode: Option<PortMode>,
    pub impairment: Option<Impairment>,
}

pub async fn ports(context: &Context, lab: &Lab, node: &str) -> Result<Vec<PortInfo>, Error> {
    let live = context.applied(lab).await?;
    let devices = context.devices(lab, &live);
    Ok(Cabling::of(&live, &devices).ports(plan::find_device(lab, &devices, node)?))
}

#[derive(Debug, Serialize)]
pub struct Topology {
    pub project: String,
    pub open: bool,
    pub nodes: Vec<CabledNode>,
}

#[derive(Debug, Serialize)]
pub struct CabledNode {
    pub name: String,
    #[serde(rename = "type")]
    pub node_type: NodeType,
    pub state: Option<Power>,
    /// Its console profile, which says what syntax it speaks.
    pub device: Option<String>,
    pub in_file: bool,
    pub links: Vec<PortInfo>,
    pub free_ports: Vec<String>,
}

/// The named nodes, or all, with their ports.
pub async fn topology(context: &Context, lab: &Lab, names: &[String]) -> Result<Topology, Error> {
    let live = context.applied(lab).await?;
    let all = context.devices(lab, &live);
    let cabling = Cabling::of(&live, &all);
    let named = names.iter().map(|name| plan::find_device(lab, &all, name).cloned()).collect::<Result<Vec<_>, _>>()?;
    let nodes = (if names.is_empty() { &all } else { &named }).iter().map(|device| {
        let (links, free): (Vec<_>, Vec<_>) = cabling.ports(device).into_iter().partition(|port| port.peer.is_some());
        CabledNode {
            name: device.node.name.clone(),
            node_type: device.node.node_type,
            state: device.node.node_type.has_power().then_some(device.live.power),
            device: device.node.profile.as_ref().map(|profile| profile.name.clone()),
            in_file: device.spec.is_some(),
            links,
            free_ports: free.into_iter().map(|port| port.short_name).collect(),
        }
    });
    let open = live.project.as_ref().is_some_and(|project| project.open);
    Ok(Topology { project: lab.project_name(), open, nodes: nodes.collect() })
}

/// For each port with a link: the far end as `NODE:PORT`, and the link's impairment.
struct Cabling<'a>(HashMap<End<Uuid>, (String, &'a Impairment)>);

impl<'a> Cabling<'a> {
    fn of(live: &'a Live, devices: &[Device]) -> Self {
        let devices: HashMap<_, _> = devices.iter().map(|device| (device.live.id, device)).collect();
        let links = live.project.iter().flat_map(|project| &project.links);
        let both_ways = links.flat_map(|link| {
            let [a, b] = *link.cable.ends();
            [(a, b, link), (b, a, link)]
        });
        let entry = |(near, far, link): (End<Uuid>, End<Uuid>, &'a LiveLink)| {
            let device = devices.get(&far.node)?;
            let peer = format!("{}:{}", device.node.name, device.port_label(far.port));
            Some((near, (peer, &link.impairment)))
        };
        Self(both_ways.filter_map(entry).collect())
    }

    fn ports(&self, device: &Device) -> Vec<PortInfo> {
        let node = device.live;
        let is_switch = node.description.node_type == NodeType::EthernetSwitch;
        let info = node.ports.iter().map(|port| {
            let link = self.0.get(&End { node: node.id, port: port.id });
            PortInfo {
                name: port.name.clone(),
                short_name: device.port_label(port.id),
                adapter: port.id.adapter,
                port: port.id.port,
                peer: link.map(|(peer, _)| peer.clone()),
                mode: is_switch.then(|| switch::mode(&node.description.properties, port.id.port)),
                impairment: link
                    .map(|(_, impairment)| *impairment)
                    .filter(|impairment| !impairment.is_clean())
                    .cloned(),
            }
        });
        info.collect()
    }
}
