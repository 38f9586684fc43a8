//! Whether a property change requires a stop, relinking or a rebuild.

use super::support::NOTES;
use super::{MACHINES, PORT_LIST, among, is_base_config};
use crate::model::NodeType;

/// Whether a change reaches a running node. For the rest GNS3 answers 200 and the process keeps the old value.
pub fn changes_live(name: &str, node_type: NodeType) -> bool {
    !node_type.has_power() || among(NOTES, name)
}

/// Whether a change makes the server rebuild the node's adapters, which drops the cables on them.
pub fn drops_cables(name: &str) -> bool {
    ["adapters", "ethernet_adapters", "serial_adapters", "mappings", PORT_LIST].contains(&name)
        || name.starts_with("slot")
        || name.starts_with("wic")
}

/// Whether the value is fixed when a node is created.
pub fn is_fixed(name: &str, node_type: NodeType) -> bool {
    is_base_config(name)
        || MACHINES.contains(&name)
        || matches!(
            (node_type, name),
            (NodeType::Dynamips, "platform" | "chassis")
                | (NodeType::Docker, "image" | "usage")
                | (NodeType::Qemu, "hda_disk_image")
                | (_, "linked_clone")
        )
}
