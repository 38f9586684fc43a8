//! A node template as the server has it.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{NodeType, Properties};

/// A server template, reduced to what goes into a node made from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Template {
    pub name: String,
    pub id: Uuid,
    pub node_type: NodeType,
    #[serde(default)]
    pub builtin: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    /// The id of the compute that the template is tied to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub compute: Option<String>,
    pub properties: Properties,
}

impl Template {
    /// The templates that every server has.
    pub const BUILT_IN: [(&str, NodeType); 7] = [
        ("VPCS", NodeType::Vpcs),
        ("Ethernet switch", NodeType::EthernetSwitch),
        ("Ethernet hub", NodeType::EthernetHub),
        ("Frame Relay switch", NodeType::FrameRelaySwitch),
        ("ATM switch", NodeType::AtmSwitch),
        ("Cloud", NodeType::Cloud),
        ("NAT", NodeType::Nat),
    ];
}
