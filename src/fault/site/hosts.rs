//! VPCS hosts that have a fixed address and a cable.

use std::net::Ipv4Addr;

use ipnet::Ipv4Net;

use super::{Kind, Scene, Site, stray};
use crate::model::{NodeType, PortId};
use crate::plan::Device;

pub(super) struct Host<'a> {
    pub device: &'a Device<'a>,
    pub address: Ipv4Net,
    pub gateway: Option<Ipv4Addr>,
}

impl<'a> Scene<'a> {
    pub(super) fn hosts(&self) -> impl Iterator<Item = Host<'a>> + use<'a> {
        let hosts = self.configured().filter(|(device, _)| device.node.node_type == NodeType::Vpcs);
        hosts.filter_map(|(device, config)| {
            config.top.values("ip").find_map(|value| {
                let (address, gateway) = value.split_once(' ').unwrap_or((value, ""));
                Some(Host { device, address: address.parse().ok()?, gateway: gateway.parse().ok() })
            })
        })
    }

    pub(super) fn host_sites(&self) -> impl Iterator<Item = Site<'a>> {
        self.hosts().filter_map(|Host { device, address, gateway }| {
            let mut others = self.subnets.get(&address.trunc())?.iter();
            let twin = others.find(|(other, _)| **other != address.addr() && Some(**other) != gateway);
            let site = self.at_port(device, PortId::default())?.of_kind(Kind::Host).addressed(address);
            Some(
                site.with("gateway", gateway.map(|gateway| gateway.to_string()).unwrap_or_default())
                    .with("stray_gateway", gateway.map(stray).unwrap_or_default())
                    .with("vacant_address", self.vacant(address))
                    .with("twin", twin.map(|(_, name)| *name))
                    .with("twin_address", twin.map(|(address, _)| address.to_string())),
            )
        })
    }
}
