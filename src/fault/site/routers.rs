//! The interfaces, routes and neighbours in the running configs of routers.

use std::collections::HashMap;
use std::net::Ipv4Addr;

use ipnet::Ipv4Net;

use super::{Kind, Scene, Site, stray};
use crate::fault::config::{Config, Section, after};
use crate::model::port;
use crate::plan::Device;

pub(super) struct Interface<'a> {
    pub device: &'a Device<'a>,
    pub address: Ipv4Net,
    name: &'a str,
    section: &'a Section,
    config: &'a Config,
}

/// How an interface takes part in OSPF.
struct Ospf<'a> {
    process: &'a Section,
    /// The line that puts it in its area, and that line's section.
    line: &'a str,
    under: &'a Section,
}

impl<'a> Scene<'a> {
    pub(super) fn interfaces(&self) -> impl Iterator<Item = Interface<'a>> + use<'a> {
        self.configured().flat_map(|(device, config)| interfaces(device, config))
    }

    pub(super) fn router_sites(&self) -> Vec<Site<'a>> {
        let mut speakers: HashMap<Ipv4Net, Vec<_>> = HashMap::new();
        for interface in self.interfaces() {
            let speaker = interface.ospf().map(|ospf| (interface.device.node.id, ospf.router_id()));
            speakers.entry(interface.address.trunc()).or_default().extend(speaker);
        }
        let mut sites = Vec::new();
        for (device, config) in self.configured() {
            let own: Vec<_> = interfaces(device, config).collect();
            for (interface, site) in own.iter().filter_map(|it| Some((it, self.interface_site(it)?))) {
                let mut on_link = speakers.get(&interface.address.trunc()).into_iter().flatten();
                if let Some((ospf, (_, id))) = interface.ospf().zip(on_link.find(|(id, _)| *id != device.node.id)) {
                    sites.push(ospf_site(&site, interface, &ospf).with("neighbor_id", *id));
                }
                sites.push(site);
            }
            sites.extend(config.top.values("ip route").filter_map(|route| self.route_site(device, &own, route)));
            for (_, process) in config.sections("router bgp").filter(|(number, _)| !number.contains("vrf")) {
                sites.extend(
                    process.values("neighbor").filter_map(|line| self.neighbor_site(device, &own, process, line)),
                );
                let network = |network| Site::new(Kind::BgpNetwork, device).within(process).with("network", network);
                sites.extend(process.values("network").map(network));
            }
        }
        sites
    }

    /// Only an interface with a cable is a site.
    fn interface_site(&self, interface: &Interface<'a>) -> Option<Site<'a>> {
        let Interface { device, address, name, section, .. } = *interface;
        let port = port::resolve(&device.live.ports, name.split('.').next()).ok()?;
        Some(
            self.at_port(device, port.id)?
                .of_kind(Kind::Interface)
                .within(section)
                .addressed(address)
                .with("interface", name),
        )
    }

    fn route_site(&self, device: &'a Device<'a>, own: &[Interface<'a>], route: &str) -> Option<Site<'a>> {
        let words: Vec<_> = route.split(' ').collect();
        let (destination, rest) = words.split_at_checked(if words.first()?.contains('/') { 1 } else { 2 })?;
        let via: Ipv4Addr = rest.first()?.parse().ok()?;
        let subnet = own.iter().map(|interface| interface.address).find(|subnet| subnet.contains(&via));
        Some(
            (self.facing(Kind::StaticRoute, device, own, via).with("route", route))
                .with("destination", destination.join(" "))
                .with("via", via.to_string())
                .with("vacant_address", subnet.and_then(|subnet| self.vacant(subnet))),
        )
    }

    /// Creates a site on the interface whose subnet contains `address`, or on the device if there is none.
    fn facing(&self, kind: Kind, device: &'a Device<'a>, own: &[Interface<'a>], address: Ipv4Addr) -> Site<'a> {
        let interface = own.iter().find(|it| it.address.contains(&address)).and_then(|it| self.interface_site(it));
        interface.map_or_else(|| Site::new(kind, device), |site| site.of_kind(kind))
    }

    fn neighbor_site(
        &self,
        device: &'a Device<'a>,
        own: &[Interface<'a>],
        process: &Section,
        line: &str,
    ) -> Option<Site<'a>> {
        let (neighbor, remote_as) = line.split_once(" remote-as ")?;
        let address: Ipv4Addr = neighbor.parse().ok()?;
        let site = self.facing(Kind::BgpNeighbor, device, own, address);
        let timers = format!("neighbor {neighbor} timers");
        let hold = (process.values(&timers).chain(process.values("timers bgp")))
            .find_map(|timers| timers.strip_prefix(|c: char| c.is_ascii_digit())?.split(' ').nth(1)?.parse().ok());
        Some(
            site.within(process)
                .with("neighbor", neighbor)
                .with("stray_neighbor", stray(address))
                .with("remote_as", remote_as)
                .with("hold", hold.unwrap_or(180_u32)),
        )
    }
}

fn interfaces<'a>(device: &'a Device<'a>, config: &'a Config) -> impl Iterator<Item = Interface<'a>> {
    let up = config.sections("interface").filter(|(_, section)| section.value("shutdown").is_none());
    up.filter_map(move |(name, section)| {
        let address = section.values("ip address").find_map(|value| subnet(value, false))?;
        Some(Interface { device, address, name, section, config })
    })
}

/// Reads `10.0.0.1/24`, or an address and a mask. OSPF's `network` on IOS has the mask inverted.
fn subnet(text: &str, inverted: bool) -> Option<Ipv4Net> {
    let Some((address, mask)) = text.split_once(' ') else { return text.parse().ok() };
    let mask: Ipv4Addr = mask.parse().ok()?;
    Ipv4Net::with_netmask(address.parse().ok()?, if inverted { !mask } else { mask }).ok()
}

impl<'a> Interface<'a> {
    /// Returns the interface's OSPF settings, or `None` if it sends no Hellos.
    fn ospf(&self) -> Option<Ospf<'a>> {
        let own = self.section.lines().find(|line| line.starts_with("ip ospf ") && line.contains(" area "));
        let covers = |line: &&str| {
            let network = after(line, "network").and_then(|rest| subnet(rest.split_once(" area ")?.0, true));
            network.is_some_and(|network| network.contains(&self.address.addr()))
        };
        let ospf = self.config.sections("router ospf").find_map(|(_, process)| match own {
            Some(line) => Some(Ospf { process, line, under: self.section }),
            None => Some(Ospf { process, line: process.lines().find(covers)?, under: process }),
        })?;
        let listed = |words, name| ospf.process.values(words).any(|value| value == name);
        let excepted = listed("no passive-interface", self.name) || self.section.value("no ip ospf passive").is_some();
        let passive = self.section.value("ip ospf passive").is_some()
            || listed("passive-interface", self.name)
            || listed("passive-interface", "default") && !excepted;
        (!passive).then_some(ospf)
    }
}

impl<'a> Ospf<'a> {
    fn router_id(&self) -> Option<&'a str> {
        self.process.value("ospf router-id").or_else(|| self.process.value("router-id"))
    }
}

fn ospf_site<'a>(site: &Site<'a>, interface: &Interface, ospf: &Ospf) -> Site<'a> {
    let seconds = |words| interface.section.value(words).and_then(|value| value.parse::<u16>().ok()).map(u32::from);
    let hello = seconds("ip ospf hello-interval").unwrap_or(10);
    let (command, area) = ospf.line.split_once(" area ").unwrap_or_default();
    site.of_kind(Kind::OspfInterface)
        .with("process", ospf.process.heading.as_str())
        .with("router_id", ospf.router_id())
        .with("area", area)
        .with("area_section", ospf.under.heading.as_str())
        .with("area_command", format!("{command} area"))
        .with("hello", hello)
        .with("dead", seconds("ip ospf dead-interval").unwrap_or(4 * hello))
}
