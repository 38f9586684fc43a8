//! A node's role in the network, inferred from its type and name. A wrong guess affects only the drawing.

use serde::Serialize;

use crate::model::NodeType;

const ROUTER_WORDS: &[&str] =
    &["r", "rtr", "router", "edge", "core", "spine", "leaf", "gw", "gateway", "fw", "firewall", "isp", "pe", "ce"];
const SWITCH_WORDS: &[&str] = &["sw", "switch", "access"];
const HOST_WORDS: &[&str] = &["pc", "h", "host", "client", "srv", "server"];

/// In order from the top of a picture to the bottom.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Uplink,
    Router,
    Switch,
    Host,
}

impl Role {
    /// `forwards` says whether any node of the same family has more than one neighbour.
    pub(super) fn guess(node_type: NodeType, family: &[String], forwards: bool) -> Self {
        let called = |words: &[&str]| family.iter().any(|word| words.contains(&word.as_str()));
        match node_type {
            NodeType::Vpcs | NodeType::Traceng => Self::Host,
            _ if node_type.has_host_ports() => Self::Uplink,
            _ if !node_type.has_power() || called(SWITCH_WORDS) => Self::Switch,
            _ if called(HOST_WORDS) => Self::Host,
            NodeType::Dynamips | NodeType::Iou => Self::Router,
            _ if forwards || called(ROUTER_WORDS) => Self::Router,
            _ => Self::Host,
        }
    }
}

/// Returns the words that a name shares with its siblings: `dc1-Spine2` and `dc1-spine-b` both give `dc`, `spine`.
pub(super) fn family(name: &str) -> Vec<String> {
    let words = name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.enumerate().filter(|(n, word)| *n == 0 || word.len() > 1).map(|(_, word)| word.to_lowercase()).collect()
}
