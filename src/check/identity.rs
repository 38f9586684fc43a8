//! Checks that the reply to a ping of a named node can only have come from that node.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::timeout;
use uuid::Uuid;

use super::bench::Bench;
use super::judge::{Evidence, Observation};
use crate::model::{ConfigSpec, Project};
use crate::plan::Device;

/// A console that someone is using must not hold up a test of other nodes.
const QUERY_TIMEOUT: Duration = Duration::from_secs(5);

/// Returns why a reply from `address` does not prove that `source` reached `target`.
pub async fn check_responder(bench: &Bench<'_>, source: &str, target: &str, address: IpAddr) -> Option<Observation> {
    let (_, project, source_device) = bench.site(source).ok()?;
    let (connected, target_device) = (list_connected_nodes(project, source_device.live.id), bench.device(target).ok()?);
    // A cloud can join the two outside GNS3.
    let has_cloud =
        project.nodes.iter().any(|node| node.description.node_type.has_host_ports() && connected.contains(&node.id));
    if !connected.contains(&target_device.live.id) && !has_cloud {
        let reason = format!("{address} replied to {source}, but no chain of links leads to {target}");
        return Some(Observation::new(Evidence::NotSeen, reason));
    }
    // The file may give two hosts one address on purpose, in separate VLANs.
    let is_shared_in_file =
        |other: &Device| [other, target_device].iter().all(|it| get_declared_address(it) == Some(address));
    let others = bench.list_devices().filter(|other| connected.contains(&other.live.id) && !is_shared_in_file(other));
    let find_owner = async |other: &Device<'_>| {
        let name = &other.node.name;
        let addresses = timeout(QUERY_TIMEOUT, bench.get_cached_addresses(name)).await.ok()?;
        addresses.contains(&address).then(|| name.clone())
    };
    let queries = others.filter(|other| ![source, target].contains(&other.node.name.as_str())).map(&find_owner);
    let owner = join_all(queries.collect::<Vec<_>>()).await.into_iter().flatten().min()?;
    let reason = format!("{address} replied to {source}, but {owner} has that address as well as {target}");
    Some(Observation::new(Evidence::Impossible, reason))
}

fn get_declared_address(device: &Device) -> Option<IpAddr> {
    match device.spec?.config.as_deref()? {
        ConfigSpec::Address { ip, .. } => Some(ip.addr().into()),
        _ => None,
    }
}

/// Returns the nodes that links which are up connect with `start`.
fn list_connected_nodes(project: &Project, start: Uuid) -> HashSet<Uuid> {
    let mut neighbors: HashMap<Uuid, Vec<Uuid>> = HashMap::new();
    for [a, b] in project.links.iter().filter(|link| !link.impairment.down).map(|link| link.cable.ends()) {
        neighbors.entry(a.node).or_default().push(b.node);
        neighbors.entry(b.node).or_default().push(a.node);
    }
    let (mut connected, mut queue) = (HashSet::new(), vec![start]);
    while let Some(node) = queue.pop() {
        connected.insert(node);
        queue.extend(neighbors.remove(&node).into_iter().flatten());
    }
    connected
}
