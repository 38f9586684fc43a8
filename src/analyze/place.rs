//! Finds the link on a node's port.

use uuid::Uuid;

use super::{Error, LinkType, Result};
use crate::model::{End, Medium, NodeType, Power, Project, port};
use crate::plan::Device;

/// A link that can be captured.
#[derive(Clone, Debug)]
pub struct Place {
    /// As `NODE:PORT`.
    pub name: String,
    pub link: Uuid,
    pub link_type: LinkType,
    /// Whether the first frame may correct the link type. GNS3 does not know how a serial port is configured.
    pub(super) is_guess: bool,
}

impl Place {
    pub fn find(project: &Project, device: &Device, port: Option<&str>) -> Result<Self> {
        let (node, ports) = (&device.node.name, &device.live.ports);
        let refuse = |problem, help: &str| Error::NoPlace { problem, help: Some(help.to_owned()) };
        if !project.open {
            return Err(refuse("the project is closed".to_owned(), "`labctl start` opens it"));
        }
        let port = port::resolve(ports, port)
            .map_err(|error| Error::NoPlace { problem: format!("{node}: {error}"), help: error.help() })?;
        let name = format!("{node}:{}", port::spelling(ports, port.id));
        let end = End { node: device.live.id, port: port.id };
        let Some(link) = project.links.iter().find(|link| link.cable.ends().contains(&end)) else {
            return Err(refuse(
                format!("{name} has no link"),
                &format!("`labctl ports {node}` shows the ports that do"),
            ));
        };
        let ends = || project.nodes.iter().filter(|node| link.cable.ends().iter().any(|end| end.node == node.id));
        if ends().all(|node| node.power != Power::Started) {
            return Err(refuse(format!("neither end of the link on {name} is running"), "`labctl start` starts them"));
        }
        let has = |node_type| ends().any(|node| node.description.node_type == node_type);
        let (link_type, is_guess) = match port.medium {
            _ if has(NodeType::AtmSwitch) => (LinkType::Atm, false),
            _ if has(NodeType::FrameRelaySwitch) => (LinkType::FrameRelay, false),
            Medium::Serial => (LinkType::Hdlc, true),
            Medium::Ethernet => (LinkType::Ethernet, false),
        };
        Ok(Self { name, link: link.id, link_type, is_guess })
    }

    /// Overrides the link type with the user's `link_type`, if given.
    pub fn framed_as(self, link_type: Option<LinkType>) -> Self {
        Self { link_type: link_type.unwrap_or(self.link_type), is_guess: self.is_guess && link_type.is_none(), ..self }
    }
}
