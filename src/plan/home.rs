//! Keeps a student's copy on its compute.

use super::desired::Desired;
use super::identify::NodeMatches;

/// If all existing nodes without `compute` share one non-default compute, assigns new nodes to it.
pub fn inherit_compute(desired: &mut [Desired], identities: &NodeMatches) {
    let free = || desired.iter().zip(&identities.members).filter(|(node, _)| node.spec.compute.is_none());
    let placed = || free().filter_map(|(node, identity)| Some((node, &identity.live?.description.compute)));
    let moved = placed().find(|(node, compute)| node.description.compute != **compute).map(|(_, compute)| compute);
    if let Some(home) = moved.filter(|home| placed().all(|(_, compute)| compute == *home)).cloned() {
        for node in desired.iter_mut().filter(|node| node.spec.compute.is_none()) {
            node.description.compute.clone_from(&home);
        }
    }
}
