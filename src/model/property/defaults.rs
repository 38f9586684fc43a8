//! Required node properties and default values.

use super::among;
use crate::model::{NodeType, Properties, Value};

/// Text that is empty on a node which does not set it.
const EMPTY: &str = "usage first_port_name options environment start_command extra_hosts idlepc cdrom_image \
    kernel_command_line";

/// While this is on, an IOU node takes `ram` and `nvram` from its image.
const IOU_SIZES_ITSELF: &str = "use_default_iou_values";

/// The properties without which a node of this type cannot be created.
pub fn required(node_type: NodeType) -> &'static [&'static str] {
    match node_type {
        NodeType::Dynamips => &["platform", "image"],
        NodeType::Docker => &["image"],
        NodeType::Iou => &["path"],
        NodeType::Virtualbox => &["vmname"],
        NodeType::Vmware => &["vmx_path"],
        _ => &[],
    }
}

/// Adds the properties that the server requires for a new node but defaults only in templates.
pub fn complete(properties: &mut Properties, node_type: NodeType) {
    let needed: &[&str] = match node_type {
        NodeType::Docker => &["console_type", "adapters"],
        NodeType::Vmware => &["linked_clone"],
        _ => &[],
    };
    let ram = (node_type == NodeType::Dynamips).then(|| ("ram", router_ram(properties).into()));
    for (name, value) in needed.iter().filter_map(|name| Some((*name, default(name, node_type)?))).chain(ram) {
        if properties.get(name).is_none() {
            properties.set(name, value);
        }
    }
    add_implied(properties, node_type);
}

/// Adds the properties without which the server would ignore some of `properties`.
pub fn add_implied(properties: &mut Properties, node_type: NodeType) {
    let is_set = |name| properties.get(name).is_some();
    if node_type == NodeType::Iou && (is_set("ram") || is_set("nvram")) && !is_set(IOU_SIZES_ITSELF) {
        properties.set(IOU_SIZES_ITSELF, false);
    }
}

/// The megabytes that a GNS3 template gives a Dynamips platform.
fn router_ram(properties: &Properties) -> u32 {
    match properties.text("platform") {
        Some("c1700" | "c2600") => 160,
        Some("c2691" | "c3600") => 192,
        Some("c3745") => 256,
        Some("c7200") => 512,
        _ => 128,
    }
}

/// The value of a property that neither the node nor its template sets, where it is the same on every version.
pub fn default(name: &str, node_type: NodeType) -> Option<Value> {
    Some(match (node_type, name) {
        (NodeType::Qemu, "ram") => 256.into(),
        (NodeType::Qemu, "cpus") | (NodeType::Qemu | NodeType::Docker, "adapters") => 1.into(),
        (NodeType::Docker, "memory" | "cpus") | (NodeType::Virtualbox | NodeType::Vmware, "adapters") => 0.into(),
        (NodeType::Docker, "extra_volumes") => Value::Array(Vec::new()),
        (NodeType::Vmware, "linked_clone") | (_, "console_auto_start") => false.into(),
        (NodeType::Iou, "ethernet_adapters" | "serial_adapters") => 2.into(),
        (NodeType::Iou, "port_name_format") => "Ethernet{segment0}/{port0}".into(),
        (NodeType::Iou, "port_segment_size") => 4.into(),
        (_, "port_name_format") => "Ethernet{0}".into(),
        (_, "port_segment_size") => 0.into(),
        (_, "console_type") if node_type.has_power() => "telnet".into(),
        (_, "aux_type") => "none".into(),
        _ if among(EMPTY, name) => "".into(),
        _ if name.starts_with("wic") || name.starts_with("slot") && name != "slot0" => Value::Null,
        _ => return None,
    })
}
