//! Fixed waits, for nodes with no console to read.

use std::time::Duration;

use crate::model::NodeType;

/// Returns how long nodes of these types, started together, are assumed to need.
pub fn assumed_wait(types: &[NodeType]) -> Duration {
    let booting: Vec<NodeType> = types.iter().copied().filter(|node_type| node_type.has_power()).collect();
    let Some(further) = booting.len().checked_sub(1) else { return Duration::ZERO };
    let only = |allowed: &[NodeType]| booting.iter().all(|node_type| allowed.contains(node_type));
    let (first, each) = if only(&[NodeType::Vpcs]) {
        (15, 2)
    } else if only(&[NodeType::Iou]) {
        (25, 3)
    } else if only(&[NodeType::Vpcs, NodeType::Iou]) {
        (25, 2)
    } else {
        (120, 10)
    };
    Duration::from_secs(first + each * further as u64)
}
