//! The order in which nodes start, and how each is waited for.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use super::step::{NodeHandle, Until};
use crate::device;
use crate::model::{NodeType, Ready};

/// Returns the wait condition for a newly started `node`, or `None` if `ready` requires no wait.
pub fn until(node: &NodeHandle, ready: &Ready, assumed: Duration) -> Option<Until> {
    match ready {
        Ready::None => None,
        Ready::After(time) => Some(Until::Elapsed(*time)),
        Ready::Matches { pattern, timeout } => Some(Until::Matches { pattern: pattern.clone(), timeout: *timeout }),
        Ready::Prompt if node.profile.is_some() => Some(Until::Prompt),
        Ready::Prompt => Some(Until::Assumed(assumed)),
    }
}

/// Returns the fixed delay for those `booting` nodes that have no readable console.
pub fn assumed_wait<'a>(booting: impl Iterator<Item = &'a NodeHandle>) -> Duration {
    device::assumed_wait(&booting.map(|node| node.node_type).collect::<Vec<NodeType>>())
}

/// Sorts `(name, after)` pairs topologically, otherwise keeping the input order. Returns indices into `nodes`.
pub fn start_order(nodes: &[(&str, &[String])]) -> Vec<usize> {
    let index: HashMap<&str, usize> = nodes.iter().enumerate().map(|(index, (name, _))| (*name, index)).collect();
    let mut followers = vec![Vec::new(); nodes.len()];
    let mut waiting_for = vec![0_usize; nodes.len()];
    for (later, (_, after)) in nodes.iter().enumerate() {
        for earlier in after.iter().filter_map(|name| index.get(name.as_str())) {
            followers[*earlier].push(later);
            waiting_for[later] += 1;
        }
    }
    let mut free: BTreeSet<usize> = (0..nodes.len()).filter(|index| waiting_for[*index] == 0).collect();
    let mut order = Vec::new();
    while let Some(next) = free.pop_first() {
        order.push(next);
        for later in &followers[next] {
            waiting_for[*later] -= 1;
            free.extend((waiting_for[*later] == 0).then_some(*later));
        }
    }
    order
}
