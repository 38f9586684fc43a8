//! Nodes, whose settings the API divides between the top level and `properties`.

use std::net::IpAddr;

use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::or_default;
use crate::model::{
    LiveNode, Medium, NodeDescription, NodeType, Port, PortId, Position, Power, Properties, Version, port, property,
};

/// The settings that sit beside `properties`, each with the first version that has it.
const TOP_LEVEL: [(&str, Version); 11] = [
    ("console_type", Version::V2_2),
    ("console_auto_start", Version::V2_2),
    ("port_name_format", Version::V2_2),
    ("port_segment_size", Version::V2_2),
    ("first_port_name", Version::V2_2),
    ("custom_adapters", Version::V2_2),
    ("aux_type", Version::V3_0),
    ("tags", Version::V3_1),
    ("netmiko_device_type", Version::V3_1),
    ("default_username", Version::V3_1),
    ("default_password", Version::V3_1),
];

#[derive(Deserialize)]
pub struct Node {
    node_id: Uuid,
    name: String,
    node_type: NodeType,
    template_id: Option<Uuid>,
    compute_id: String,
    #[serde(default, deserialize_with = "or_default")]
    x: i32,
    #[serde(default, deserialize_with = "or_default")]
    y: i32,
    symbol: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    locked: bool,
    status: Option<Power>,
    ports: Option<Vec<NodePort>>,
    console: Option<u16>,
    console_host: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    properties: Properties,
    #[serde(flatten)]
    rest: Properties,
}

#[derive(Deserialize)]
struct NodePort {
    adapter_number: u32,
    port_number: u32,
    name: String,
    short_name: Option<String>,
    link_type: String,
}

impl Node {
    /// Whether this is a node of an open project, and not an entry in a closed one's file.
    pub fn is_loaded(&self) -> bool {
        self.status.is_some()
    }

    pub fn power(&self) -> Power {
        match self.status {
            None => Power::Stopped,
            Some(status) if self.node_type.has_power() => status,
            Some(_) => Power::Started,
        }
    }

    /// `server_host` replaces an unspecified console address such as `0.0.0.0`.
    pub fn into_model(self, server_host: &str) -> LiveNode {
        let power = self.power();
        let mut properties = self.properties;
        // 3.x also copies `compute_id` from the creation request into `properties`.
        properties.0.remove("compute_id");
        for (key, _) in TOP_LEVEL {
            if let Some(value) = self.rest.get(key) {
                properties.set(key, value.clone());
            }
        }
        let ports = match self.ports {
            Some(ports) => ports.into_iter().map(NodePort::into_model).collect(),
            // One node whose ports only the server can work out must not make the project unreadable.
            None => port::compute(self.node_type, &properties).unwrap_or_default(),
        };
        let is_anywhere = |host: &str| host.parse().is_ok_and(|address: IpAddr| address.is_unspecified());
        let host = self.console_host.map(|host| if is_anywhere(&host) { server_host.to_owned() } else { host });
        let console = host.zip(self.console).filter(|_| properties.text("console_type") != Some("none"));
        let description = NodeDescription {
            name: self.name,
            node_type: self.node_type,
            template_id: self.template_id,
            compute: self.compute_id,
            position: Position { x: self.x, y: self.y },
            symbol: self.symbol,
            properties,
        };
        LiveNode {
            id: self.node_id,
            description,
            power,
            ports,
            console,
            locked: self.locked,
            files: Default::default(),
        }
    }
}

impl NodePort {
    fn into_model(self) -> Port {
        Port {
            id: PortId { adapter: self.adapter_number, port: self.port_number },
            short_name: self.short_name.unwrap_or_else(|| self.name.clone()),
            name: self.name,
            medium: if self.link_type == "ethernet" { Medium::Ethernet } else { Medium::Serial },
        }
    }
}

/// Describes a new node, for a request or an archive. With no label, the server centres the name above the symbol.
pub fn node_body(id: Uuid, node: &NodeDescription, version: Version) -> Value {
    let mut body = json!({
        "node_id": id,
        "name": node.name,
        "node_type": node.node_type,
        "compute_id": node.compute,
        "x": node.position.x,
        "y": node.position.y,
        "properties": {},
    });
    if let Some(template) = node.template_id {
        body["template_id"] = json!(template);
    }
    if let Some(symbol) = &node.symbol {
        body["symbol"] = json!(symbol);
    }
    let mut properties = node.properties.clone();
    property::complete(&mut properties, node.node_type);
    for (key, value) in properties.0.iter().filter(|(key, _)| properties.get(key).is_some()) {
        place(&mut body, key, value.clone(), version);
    }
    body
}

/// Sets `key` at the top level or under `properties`. Omits it if `version` does not support it.
pub(super) fn place(body: &mut Value, key: &str, value: Value, version: Version) {
    match top_level_since(key) {
        Some(since) if since > version => {}
        Some(_) => body[key] = value,
        None => body["properties"][key] = value,
    }
}

pub(super) fn top_level_since(key: &str) -> Option<Version> {
    TOP_LEVEL.iter().find(|(name, _)| *name == key).map(|(_, since)| *since)
}
