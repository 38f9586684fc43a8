//! The port list of the built-in switch and hub, which GNS3 keeps in `ports_mapping`.
//!
//! A port is identified by its index in that list, regardless of its `port_number`.

use serde_json::json;

use super::{Port, naming};
use crate::model::property::PORT_LIST;
use crate::model::{NodeType, PortMode, Properties, Value};

/// The longest port list that labctl accepts or makes.
pub const MAX_PORTS: u32 = 4096;

const DEFAULT_PORTS: u32 = 8;

/// Returns how many ports the switch or hub has.
pub fn count(properties: &Properties) -> u32 {
    mapping(properties).map_or(DEFAULT_PORTS, |ports| u32::try_from(ports.len()).unwrap_or(u32::MAX))
}

/// Returns the port that a text such as `e12`, `Ethernet12` or `@0/12` would mean, given enough default-named ports.
pub fn number(typed: &str) -> Option<u32> {
    let typed = typed.trim();
    let number = typed.rsplit(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
    (!naming::meanings(&[default_port(number)], typed).is_empty()).then_some(number)
}

/// Makes `ports_mapping` explicit, and lengthens it to `count` ports or [`MAX_PORTS`]. It never shrinks.
pub fn grow(properties: &mut Properties, node_type: NodeType, count: u32) {
    let count = count.min(MAX_PORTS).max(self::count(properties));
    if properties.get(PORT_LIST).is_none() {
        properties.set(PORT_LIST, json!([]));
    }
    let present = self::count(properties);
    let Some(ports) = mapping_mut(properties) else { return };
    ports.extend((present..count).map(|number| {
        let mut port = json!({"name": default_port(number).name, "port_number": number});
        if node_type == NodeType::EthernetSwitch {
            write_mode(&mut port, PortMode::default());
        }
        port
    }));
}

/// Returns how a switch port treats VLANs.
pub fn mode(properties: &Properties, port: u32) -> PortMode {
    let Some(port) = mapping(properties).and_then(|ports| ports.get(port as usize)) else { return PortMode::default() };
    let vlan = port["vlan"].as_u64().and_then(|vlan| u16::try_from(vlan).ok()).unwrap_or(1);
    match port["type"].as_str() {
        Some("dot1q") => PortMode::Trunk(vlan),
        Some("qinq") => PortMode::Tunnel(vlan),
        _ => PortMode::Access(vlan),
    }
}

/// Sets how a switch port treats VLANs, growing the switch to that port if need be.
pub fn set_mode(properties: &mut Properties, port: u32, mode: PortMode) {
    grow(properties, NodeType::EthernetSwitch, port.saturating_add(1));
    if let Some(port) = mapping_mut(properties).and_then(|ports| ports.get_mut(port as usize)) {
        write_mode(port, mode);
    }
}

/// Returns the port of this number as GNS3 names it.
pub fn default_port(number: u32) -> Port {
    Port::ethernet(0, number, format!("Ethernet{number}"), format!("e{number}"))
}

fn write_mode(port: &mut Value, mode: PortMode) {
    let Some(port) = port.as_object_mut() else { return };
    let (kind, vlan) = match mode {
        PortMode::Access(vlan) => ("access", vlan),
        PortMode::Trunk(vlan) => ("dot1q", vlan),
        PortMode::Tunnel(vlan) => ("qinq", vlan),
    };
    // 3.x refuses a QinQ ethertype on any other kind of port.
    if port.insert("type".to_owned(), kind.into()).is_some_and(|old| old == "qinq" && old != kind) {
        port.remove("ethertype");
    }
    port.insert("vlan".to_owned(), vlan.into());
}

fn mapping(properties: &Properties) -> Option<&Vec<Value>> {
    properties.get(PORT_LIST)?.as_array()
}

fn mapping_mut(properties: &mut Properties) -> Option<&mut Vec<Value>> {
    properties.0.get_mut(PORT_LIST)?.as_array_mut()
}
