//! The sites in a running lab where a fault can be injected, and the template variables of each.

mod hosts;
mod routers;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;

use ipnet::Ipv4Net;
use minijinja::Value;
use serde::Deserialize;
use uuid::Uuid;

use super::config::{Config, Section};
use super::edit::Socket;
use crate::model::port::switch;
use crate::model::{End, Impairment, NodeType, PingTarget, PortId, PortMode, Power, Project, TestKind, TestSpec};
use crate::plan::Device;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A port with a cable in it.
    Port,
    Host,
    Interface,
    StaticRoute,
    OspfInterface,
    BgpNeighbor,
    BgpNetwork,
}

#[derive(Clone)]
pub struct Site<'a> {
    pub kind: Kind,
    pub device: &'a Device<'a>,
    pub wire: Option<Wire>,
    pub facts: BTreeMap<String, Value>,
}

/// The cable at a site.
#[derive(Clone)]
pub struct Wire {
    pub near: Socket,
    pub far: Socket,
    /// As in `R1:eth0`.
    pub name: String,
    pub impairment: Impairment,
    pub can_filter: bool,
    /// On a built-in switch.
    pub mode: Option<PortMode>,
    /// A free port on the same node, such that moving the link to it changes behavior.
    pub spare: Option<Socket>,
}

impl<'a> Site<'a> {
    fn new(kind: Kind, device: &'a Device<'a>) -> Self {
        Self { kind, device, wire: None, facts: BTreeMap::new() }.with("device", device.node.name.as_str())
    }

    /// Returns a name that identifies the site and is the same in every copy of the lab.
    pub fn name(&self) -> String {
        let parts = ["device", "port", "interface", "route", "neighbor", "network"];
        parts.iter().filter_map(|part| self.facts.get(*part)?.as_str()).collect::<Vec<_>>().join(" ")
    }

    /// Its node, and the one at the other end of its cable.
    pub fn nodes(&self) -> impl Iterator<Item = Uuid> {
        self.wire.iter().map(|wire| wire.far.node.id).chain([self.device.node.id])
    }

    fn of_kind(&self, kind: Kind) -> Self {
        Self { kind, ..self.clone() }
    }

    fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.facts.insert(name.to_owned(), value.into());
        self
    }

    /// Adds the template function `was('WORDS')`, which returns the lines of `section` with that prefix.
    fn within(self, section: &Section) -> Self {
        let (heading, section) = (section.heading.clone(), Arc::new(section.clone()));
        self.with("section", heading).with("was", Value::from_function(move |words: String| section.retype(&words)))
    }

    fn addressed(self, address: Ipv4Net) -> Self {
        self.with("address", address.addr().to_string())
            .with("prefix", address.prefix_len())
            .with("mask", address.netmask().to_string())
            .with("stray_address", stray(address.addr()))
    }
}

/// The running lab, indexed.
pub struct Scene<'a> {
    devices: &'a [Device<'a>],
    configs: &'a HashMap<Uuid, Config>,
    /// The site of each cabled port.
    ports: BTreeMap<End<Uuid>, Site<'a>>,
    /// Every IPv4 address, by subnet, with its owner's name.
    subnets: HashMap<Ipv4Net, BTreeMap<Ipv4Addr, &'a str>>,
}

impl<'a> Scene<'a> {
    pub fn new(project: &Project, devices: &'a [Device<'a>], configs: &'a HashMap<Uuid, Config>) -> Self {
        let mut scene = Self { devices, configs, ports: ports(project, devices), subnets: HashMap::new() };
        let hosts = scene.hosts().map(|host| (host.device, host.address));
        let all: Vec<_> = hosts.chain(scene.interfaces().map(|it| (it.device, it.address))).collect();
        for (device, address) in all {
            scene.subnets.entry(address.trunc()).or_default().insert(address.addr(), &device.node.name);
        }
        scene
    }

    pub fn sites(&self) -> Vec<Site<'a>> {
        self.ports.values().cloned().chain(self.host_sites()).chain(self.router_sites()).collect()
    }

    /// Generates pings for a lab with no tests: between hosts, to each gateway, and from each address to the next.
    pub fn pings(&self) -> Vec<(String, Ipv4Addr)> {
        let owners: BTreeMap<_, _> = self.subnets.values().flatten().collect();
        let ring = owners.values().zip(owners.keys().cycle().skip(1));
        let ring = ring.filter(|(from, to)| owners[**to] != **from).map(|(from, to)| ((**from).to_owned(), **to));
        let gateways = self.hosts().filter_map(|host| Some((host.device.node.name.clone(), host.gateway?)));
        let hosts: Vec<_> = self.hosts().collect();
        let across = hosts.iter().zip(hosts.iter().rev()).filter(|(from, to)| from.address != to.address);
        let across = across.map(|(from, to)| (from.device.node.name.clone(), to.address.addr()));
        across.chain(gateways).chain(ring).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// Returns the nodes that these tests most likely do not depend on: stopped ones, and hosts that none of them names.
    pub fn untested_nodes(&self, tests: &[TestSpec]) -> HashSet<Uuid> {
        let owners: HashMap<_, _> =
            self.subnets.values().flatten().map(|(ip, name)| (IpAddr::V4(*ip), *name)).collect();
        let mut named = HashSet::new();
        for test in tests {
            named.extend(match &test.kind {
                TestKind::Ping { from, target: PingTarget::Node(to) } => vec![from.as_str(), to],
                TestKind::Ping { from, target: PingTarget::Address(to) } => {
                    owners.get(to).copied().into_iter().chain([from.as_str()]).collect()
                }
                TestKind::Run { from, command, .. } => {
                    let addressed = command.split_whitespace().filter_map(|word| owners.get(&word.parse().ok()?));
                    addressed.copied().chain([from.as_str()]).collect()
                }
                TestKind::Capture { end, .. } => vec![end.node.as_str()],
            });
        }
        let is_idle = |device: &&Device| {
            device.live.power != Power::Started
                || device.live.ports.len() == 1 && !named.contains(device.node.name.as_str())
        };
        self.devices.iter().filter(is_idle).map(|device| device.node.id).collect()
    }

    fn configured(&self) -> impl Iterator<Item = (&'a Device<'a>, &'a Config)> + use<'a> {
        let configs = self.configs;
        self.devices.iter().filter_map(move |device| Some((device, configs.get(&device.node.id)?)))
    }

    fn at_port(&self, device: &Device, port: PortId) -> Option<&Site<'a>> {
        self.ports.get(&End { node: device.node.id, port })
    }

    /// Returns an unassigned address in `subnet`.
    fn vacant(&self, subnet: Ipv4Net) -> Option<String> {
        let taken = self.subnets.get(&subnet.trunc())?;
        subnet.hosts().rev().find(|address| !taken.contains_key(address)).map(|address| address.to_string())
    }
}

/// Returns `address` with its second octet changed, which moves it out of its subnet.
fn stray(address: Ipv4Addr) -> String {
    let [a, b, c, d] = address.octets();
    Ipv4Addr::new(a, b.wrapping_add(100), c, d).to_string()
}

fn ports<'a>(project: &Project, devices: &'a [Device<'a>]) -> BTreeMap<End<Uuid>, Site<'a>> {
    let by_id: HashMap<_, _> = devices.iter().map(|device| (device.node.id, device)).collect();
    let used: HashSet<_> = project.links.iter().flat_map(|link| *link.cable.ends()).collect();
    let free = |device: &'a Device| {
        let ports =
            device.live.ports.iter().filter(|port| !used.contains(&End { node: device.node.id, port: port.id }));
        (device.node.id, ports.take(8).collect::<Vec<_>>())
    };
    let free: HashMap<_, _> = devices.iter().map(free).collect();
    let mode = |device: &Device, port: PortId| {
        let is_switch = device.node.node_type == NodeType::EthernetSwitch;
        is_switch.then(|| switch::mode(&device.live.description.properties, port.port))
    };
    let site = |near: &End<Uuid>, far: &End<Uuid>, impairment: &Impairment| {
        let (device, peer) = (*by_id.get(&near.node)?, *by_id.get(&far.node)?);
        let (own_mode, port) = (mode(device, near.port), device.port_label(near.port));
        let medium = device.live.ports.iter().find(|port| port.id == near.port)?.medium;
        let differs = |id| device.node.node_type.has_power() || mode(device, id) != own_mode;
        let spare = free.get(&near.node)?.iter().find(|port| port.medium == medium && differs(port.id));
        let wire = Wire {
            near: Socket::of(device, near.port),
            far: Socket::of(peer, far.port),
            name: format!("{}:{port}", device.node.name),
            impairment: impairment.clone(),
            can_filter: device.node.node_type.can_filter(),
            mode: own_mode,
            spare: spare.map(|spare| Socket::of(device, spare.id)),
        };
        let vlan = own_mode.and_then(|mode| if let PortMode::Access(vlan) = mode { Some(vlan) } else { None });
        let site = Site::new(Kind::Port, device)
            .with("link", format!("{} -- {}:{}", wire.name, peer.node.name, peer.port_label(far.port)))
            .with("port", port)
            .with("spare_port", spare.map(|spare| device.port_label(spare.id)))
            .with("vlan", vlan)
            .with("trunk", matches!(own_mode, Some(PortMode::Trunk(_))));
        Some((*near, Site { wire: Some(wire), ..site }))
    };
    let both = project.links.iter().flat_map(|link| {
        let [a, b] = link.cable.ends();
        [site(a, b, &link.impairment), site(b, a, &link.impairment)]
    });
    both.flatten().collect()
}
