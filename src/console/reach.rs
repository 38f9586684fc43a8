//! Whether a node has a console that labctl can use now.

use std::sync::Arc;

use super::Session;
use crate::device::Profile;
use crate::gns3::ProjectApi;
use crate::model::{NodeType, Power};
use crate::plan::Device;

/// Maximum concurrent consoles per command and project. Each uses one local socket and two on the server.
pub const OPEN_AT_ONCE: usize = 32;

/// Why a node's console cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Unavailable {
    #[error("{node} has no console: its type is {node_type}")]
    BuiltIn { node: String, node_type: NodeType },
    #[error("{node} has no telnet console; set its property `console_type` to `telnet`")]
    NotTelnet { node: String },
    #[error("{node} is {power}; `labctl start {node}` starts it")]
    NotRunning { node: String, power: Power },
}

/// Returns the profile of a node that runs and has a telnet console.
pub fn reachable<'a>(device: &'a Device) -> Result<&'a Arc<Profile>, Unavailable> {
    let (node, node_type) = (device.node.name.clone(), device.node.node_type);
    match (&device.node.profile, device.live.power) {
        (None, _) if !node_type.has_power() => Err(Unavailable::BuiltIn { node, node_type }),
        (None, _) => Err(Unavailable::NotTelnet { node }),
        (Some(profile), Power::Started) => Ok(profile),
        (Some(_), power) => Err(Unavailable::NotRunning { node, power }),
    }
}

impl Session {
    /// Makes a session with a node that should be up already.
    pub fn with(project: &ProjectApi, device: &Device) -> Result<Self, Unavailable> {
        Ok(Self::new(project.clone(), device.node.id, reachable(device)?.clone(), device.node.login.clone()))
    }
}
