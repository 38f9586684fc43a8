//! Maps IP and MAC addresses to node names.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::LazyLock;

use regex::Regex;

use super::Speaker;
use crate::model::ConfigSpec;
use crate::plan::Device;

/// An interface's own address, as IOS, FRR, VPCS, Junos and VyOS write it.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?m)^\s*(?:ip(?:v[46])?(?: address)?|set interfaces .* address) '?([0-9a-fA-F.:]+)";
    Regex::new(pattern).expect("a valid pattern")
});

const NEIGHBOURS: usize = 16_384;

/// Node names by IP or MAC address. An address shared by two nodes maps to no name.
#[derive(Clone, Debug, Default)]
pub struct Names(Claims);

/// The IP and MAC addresses that were seen together.
#[derive(Default)]
pub(super) struct Neighbours(Claims);

#[derive(Clone, Debug, Default)]
struct Claims(HashMap<String, Option<String>>);

impl Claims {
    fn add(&mut self, address: &str, owner: &str) {
        match self.0.get_mut(address) {
            Some(known) => drop(known.take_if(|known| known != owner)),
            None => drop(self.0.insert(address.to_owned(), Some(owner.to_owned()))),
        }
    }

    fn owner(&self, address: &str) -> Option<&str> {
        self.0.get(address)?.as_deref()
    }
}

impl Neighbours {
    pub fn add(&mut self, ip: &str, mac: &str) {
        if self.0.0.len() < NEIGHBOURS {
            self.0.add(ip, mac);
        }
    }
}

impl Names {
    /// Reads IP addresses from the lab file and MAC addresses from the server, without opening a console.
    pub fn of(devices: &[Device]) -> Self {
        let mut names = Self::default();
        for device in devices {
            let ips = device.spec.and_then(|spec| spec.config.as_deref()).map(configured).unwrap_or_default();
            for address in ips.iter().map(IpAddr::to_string).chain(macs(device)) {
                names.add(&address, &device.node.name);
            }
        }
        names
    }

    /// Adds an address, spelt as tshark prints it.
    pub(super) fn add(&mut self, address: &str, node: &str) {
        self.0.add(address, node);
    }

    /// Returns a copy extended with the IP/MAC pairs in `neighbours`. They override the lab file, which may be stale.
    pub(super) fn with(&self, neighbours: &Neighbours) -> Self {
        let mut names = self.clone();
        for (ip, mac) in neighbours.0.0.iter().filter_map(|(ip, mac)| Some((ip, mac.as_deref()?))) {
            match (self.0.owner(mac), self.0.owner(ip)) {
                (Some(node), _) => drop(names.0.0.insert(ip.clone(), Some(node.to_owned()))),
                (None, Some(node)) => names.add(mac, node),
                (None, None) => {}
            }
        }
        names
    }

    pub(super) fn speaker(&self, address: &str) -> Speaker {
        Speaker { address: address.to_owned(), node: self.0.owner(address).map(str::to_owned) }
    }
}

pub(super) fn configured(config: &ConfigSpec) -> Vec<IpAddr> {
    match config {
        ConfigSpec::Address { ip, .. } => vec![ip.addr().into()],
        ConfigSpec::Text(text) => ADDRESS.captures_iter(text).filter_map(|found| found[1].parse().ok()).collect(),
        ConfigSpec::Dhcp => Vec::new(),
    }
}

/// QEMU and Docker number their adapters upwards from the node's address.
fn macs(device: &Device) -> impl Iterator<Item = String> {
    let first = device.live.description.properties.text("mac_address");
    let first = first.and_then(|text| u64::from_str_radix(&text.replace(':', ""), 16).ok());
    device.live.ports.iter().filter_map(move |port| {
        let bytes = first?.checked_add(port.id.adapter.into())?.to_be_bytes();
        Some(bytes[2..].iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(":"))
    })
}
