//! The project's nodes, with the names and connection details that commands use.

use std::sync::Arc;

use uuid::Uuid;

use super::identify::identify;
use super::options::Options;
use super::ports;
use super::step::{Link, Node, NodeHandle};
use crate::device::Profiles;
use crate::model::{Cable, End, Lab, Live, LiveNode, NodeDescription, NodeSpec, PortId, Power, Problem, did_you_mean};

/// A node of the project, under the name that the lab file gives it.
#[derive(Clone, Debug)]
pub struct Device<'a> {
    pub node: Node,
    pub live: &'a LiveNode,
    /// `None` for a node that is not in the file.
    pub spec: Option<&'a NodeSpec>,
}

impl Device<'_> {
    /// The state that the file asks for, if the node is in the file.
    pub fn state_in_file(&self) -> Option<Power> {
        self.spec.map(|spec| spec.state.as_deref().copied().unwrap_or(spec.default_state))
    }

    /// The name of one of its ports in plans and on the canvas.
    pub fn port_label(&self, port: PortId) -> String {
        ports::label(&self.live.ports, port)
    }
}

impl Link {
    /// The link between the ports of two devices.
    pub fn between(mut ends: [(&Device, PortId); 2]) -> Self {
        let end = |(device, port): (&Device, PortId)| End { node: device.node.id, port };
        ends.sort_by_key(|it| end(*it));
        let names = ends.map(|(device, port)| (device.node.name.as_str(), device.port_label(port)));
        Self::new(Cable::new(end(ends[0]), end(ends[1])), names)
    }
}

/// Returns the project's nodes: declared nodes in file order, then the others.
pub fn devices<'a>(lab: &'a Lab, live: &'a Live, profiles: &Profiles) -> Vec<Device<'a>> {
    devices_with(lab, live, profiles, &Options::default())
}

/// Like [`devices`], but honors `options.adopt`.
pub(super) fn devices_with<'a>(
    lab: &'a Lab,
    live: &'a Live,
    profiles: &Profiles,
    options: &Options,
) -> Vec<Device<'a>> {
    let identities = identify(lab, live.project.as_ref(), options);
    let members = lab.nodes.iter().zip(&identities.members).filter_map(|(spec, id)| Some((Some(spec), id.live?)));
    let others = identities.removed_nodes.iter().chain(&identities.foreign).map(|node| (None, *node));
    members
        .chain(others)
        .map(|(spec, node)| Device { node: handle(node.id, &node.description, spec, live, profiles), live: node, spec })
        .collect()
}

/// Finds a device by `name`. A declared node takes precedence over an undeclared node with that name.
///
/// # Errors
/// Returns a problem if the project has no such node.
pub fn find_device<'d, 'a>(lab: &Lab, devices: &'d [Device<'a>], name: &str) -> Result<&'d Device<'a>, Problem> {
    devices.iter().find(|device| device.node.name == name).ok_or_else(|| no_node(lab, devices, name))
}

/// Returns the problem for a `name` that matches none of `devices`.
pub fn no_node(lab: &Lab, devices: &[Device], name: &str) -> Problem {
    let unapplied = lab.node(name).map(|_| "`labctl apply` creates it".to_owned());
    let help = unapplied.or_else(|| did_you_mean(name, devices.iter().map(|device| device.node.name.as_str())));
    Problem::new(format!("the project has no node `{name}`")).help(help)
}

/// Builds a node's handle. The profile comes from `spec`, or else is inferred from the node type and template.
pub(super) fn handle(
    id: Uuid,
    description: &NodeDescription,
    spec: Option<&NodeSpec>,
    live: &Live,
    profiles: &Profiles,
) -> Node {
    let NodeDescription { node_type, properties, .. } = description;
    let readable = node_type.has_power() && properties.text("console_type").is_none_or(|kind| kind == "telnet");
    let profile = readable.then(|| {
        spec.and_then(|spec| profiles.get(spec.device.as_ref()?)).unwrap_or_else(|| {
            let on_server = live.templates.iter().find(|template| Some(template.id) == description.template_id);
            let names = [spec.map(|spec| spec.template.as_str()), on_server.map(|template| template.name.as_str())];
            profiles.guess(*node_type, &names.into_iter().flatten().collect::<Vec<_>>().join(" "), properties)
        })
    });
    Arc::new(NodeHandle {
        id,
        name: spec.map_or(&description.name, |spec| &spec.name).clone(),
        node_type: *node_type,
        profile,
        login: spec.and_then(|spec| spec.login.clone()),
    })
}
