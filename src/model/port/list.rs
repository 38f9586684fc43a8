//! The ports that GNS3 gives a node, worked out from its properties.

use std::collections::BTreeSet;

use super::name_format::{self, Counters};
use super::{Port, PortError, dynamips, switch};
use crate::model::property::{self, PORT_LIST};
use crate::model::{NodeType, Properties, Value};

/// IOU adapters come in units of four ports.
const IOU_UNIT: u32 = 4;

/// Lists the ports that a node with these properties has, or will have, in the server's order.
///
/// A cloud with no `ports_mapping` gives none, as only its host knows them.
pub fn compute(node_type: NodeType, properties: &Properties) -> Result<Vec<Port>, PortError> {
    let machine = |max| {
        let adapters = count(node_type, properties, "adapters", max)?;
        Ok(Naming::of(node_type, properties)?.ethernet(properties, adapters, 1)?.0)
    };
    match node_type {
        NodeType::Vpcs | NodeType::Traceng => Ok(vec![Port::ethernet(0, 0, "Ethernet0", "e0")]),
        NodeType::Nat => Ok(vec![Port::ethernet(0, 0, "nat0", "nat0")]),
        NodeType::Qemu => machine(275),
        NodeType::Virtualbox => machine(36),
        NodeType::Vmware => machine(10),
        NodeType::Docker => container(properties),
        NodeType::Iou => iou(properties),
        NodeType::Dynamips => dynamips::ports(properties),
        NodeType::EthernetSwitch | NodeType::EthernetHub => Ok(match mapped_names(properties)? {
            Some(names) => (0..).zip(names).map(|(n, name)| Port::ethernet(0, n, name, format!("e{n}"))).collect(),
            None => (0..switch::count(properties)).map(switch::default_port).collect(),
        }),
        NodeType::Cloud => {
            let names = mapped_names(properties)?.unwrap_or_default();
            Ok((0..).zip(names).map(|(n, name)| Port::ethernet(0, n, name, name)).collect())
        }
        NodeType::FrameRelaySwitch | NodeType::AtmSwitch => circuits(properties),
    }
}

fn setting(node_type: NodeType, properties: &Properties, name: &str) -> Value {
    properties.get(name).cloned().or_else(|| property::default(name, node_type)).unwrap_or_default()
}

fn count(node_type: NodeType, properties: &Properties, property: &'static str, max: u32) -> Result<u32, PortError> {
    let count = setting(node_type, properties, property).as_u64().and_then(|count| u32::try_from(count).ok());
    count.filter(|count| *count <= max).ok_or(PortError::Count { property, max })
}

fn mapped_names(properties: &Properties) -> Result<Option<Vec<&str>>, PortError> {
    let Some(mapping) = properties.get(PORT_LIST) else { return Ok(None) };
    let names = mapping.as_array().and_then(|ports| ports.iter().map(|port| port["name"].as_str()).collect());
    let names: Vec<&str> =
        names.ok_or(PortError::Malformed { property: PORT_LIST, expected: "a list of ports, each with a `name`" })?;
    if names.len() > switch::MAX_PORTS as usize {
        return Err(PortError::TooMany { max: switch::MAX_PORTS });
    }
    Ok(Some(names))
}

/// A Frame Relay or ATM switch has the ports that its circuits mention.
fn circuits(properties: &Properties) -> Result<Vec<Port>, PortError> {
    let Some(mappings) = properties.get("mappings") else { return Ok(Vec::new()) };
    let number = |end: Option<&str>| end?.split(':').next()?.trim().parse::<u32>().ok();
    let numbers: Option<BTreeSet<u32>> = mappings.as_object().and_then(|mappings| {
        mappings.iter().flat_map(|(from, to)| [number(Some(from)), number(to.as_str())]).collect()
    });
    let numbers = numbers.ok_or(PortError::Malformed {
        property: "mappings",
        expected: "a map between circuits, such as `\"1:101\": \"2:202\"`",
    })?;
    Ok(numbers.into_iter().map(|n| Port::serial(0, n, n.to_string(), n.to_string())).collect())
}

fn container(properties: &Properties) -> Result<Vec<Port>, PortError> {
    let adapters = count(NodeType::Docker, properties, "adapters", 99)?;
    // This marker makes GNS3 3.1 treat the container as an IOS on Linux device.
    if properties.text("environment").is_some_and(|environment| environment.contains("GNS3_IOL_RUNNER=")) {
        let none = Properties::default();
        let naming = Naming { first: properties.text("first_port_name"), ..Naming::of(NodeType::Iou, &none)? };
        return Ok(naming.ethernet(properties, adapters, IOU_UNIT)?.0);
    }
    let port = |adapter| {
        let name = custom_name(properties, adapter).map_or_else(|| format!("eth{adapter}"), str::to_owned);
        Port::ethernet(adapter, 0, &name, &name)
    };
    Ok((0..adapters).map(port).collect())
}

fn iou(properties: &Properties) -> Result<Vec<Port>, PortError> {
    let ethernet = count(NodeType::Iou, properties, "ethernet_adapters", 99)?;
    let serial = count(NodeType::Iou, properties, "serial_adapters", 99)?;
    let (mut ports, next_segment) = Naming::of(NodeType::Iou, properties)?.ethernet(properties, ethernet, IOU_UNIT)?;
    for (adapter, segment) in (ethernet..ethernet + serial).zip(next_segment..) {
        ports.extend(
            (0..IOU_UNIT).map(|n| Port::serial(adapter, n, format!("Serial{segment}/{n}"), format!("s{segment}/{n}"))),
        );
    }
    Ok(ports)
}

fn custom_name(properties: &Properties, adapter: u32) -> Option<&str> {
    let custom =
        properties.get("custom_adapters")?.as_array()?.iter().find(|custom| custom["adapter_number"] == adapter)?;
    custom["port_name"].as_str()
}

/// How a node's Ethernet ports are named.
struct Naming<'a> {
    format: String,
    segment_size: u32,
    first: Option<&'a str>,
}

impl<'a> Naming<'a> {
    fn of(node_type: NodeType, properties: &'a Properties) -> Result<Self, PortError> {
        Ok(Self {
            format: property::text(Some(&setting(node_type, properties, "port_name_format"))),
            segment_size: count(node_type, properties, "port_segment_size", u16::MAX.into())?,
            first: properties.text("first_port_name"),
        })
    }

    /// Returns the ports, and the segment that comes after them.
    fn ethernet(&self, properties: &Properties, adapters: u32, unit: u32) -> Result<(Vec<Port>, u32), PortError> {
        let mut ports = Vec::new();
        let (mut interface, mut segment) = (0, 0);
        for adapter in 0..adapters {
            let custom = custom_name(properties, adapter);
            for number in 0..unit {
                if let (Some(first), 0) = (self.first, adapter) {
                    let name = custom.unwrap_or(first);
                    ports.push(Port::ethernet(adapter, number, name, name));
                    continue;
                }
                let formatted = name_format::expand(&self.format, Counters { interface, segment, adapter })
                    .ok_or_else(|| PortError::Format { format: self.format.clone() })?;
                let name = custom.unwrap_or(&formatted);
                ports.push(Port::ethernet(adapter, number, name, short_name(name, segment)));
                interface += 1;
                if self.segment_size == 0 {
                    segment += 1;
                } else if interface == self.segment_size {
                    (interface, segment) = (0, segment + 1);
                }
            }
        }
        Ok((ports, segment))
    }
}

/// GNS3's own shortening, which turns `GigabitEthernet0/0` into `Gigabite0/0`.
fn short_name(name: &str, segment: u32) -> String {
    if name.contains('/') {
        name.replace("Ethernet", "e")
    } else if name.starts_with(&format!("Ethernet{segment}")) {
        format!("e{segment}")
    } else {
        name.to_owned()
    }
}
