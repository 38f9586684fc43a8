//! Selects the node properties and symbols that a user set, which belong in the lab file.

use super::ImportWarnings;
use super::links::Plugs;
use crate::model::port::{self, switch};
use crate::model::{NodeDescription, NodeType, Properties, Template, Value, property};

/// Properties that the server allocates or computes per node, or that GNS3 3.0 copies from the template.
const DERIVED: &str = "aux application_id container_id dynamips_id mac_addr clock_divisor interfaces md5sum \
    node_directory project_id status console console_host command_line name node_id startup_script \
    startup_script_path startup_config_content private_config_content base_script_file startup_config private_config \
    builtin created_at updated_at version category appliance_metadata";

/// The settings that are unset on a node which does not list them.
const UNSET_WHEN_ABSENT: [&str; 2] = ["first_port_name", "custom_adapters"];

/// The default values common to all GNS3 versions, in addition to [`property::default`].
const USUAL: &str = "adapter_type=e1000 boot_priority=c cpu_throttling=0 maxcpus=1 create_config_disk=false \
    on_close=power_off process_priority=normal tpm=false uefi=false legacy_networking=false \
    replicate_network_connection_state=true console_http_port=80 console_http_path=/ console_resolution=1024x768 \
    cpus=0.0 idlemax=500 idlesleep=30 exec_area=64 mmap=true system_id=FTX0945W0MY disk1=0 auto_delete_disks=false \
    midplane=vxr npe=npe-400 power_supplies=[1,1] sensors=[22,22,22,22] l1_keepalives=false \
    remote_console_port=23 remote_console_type=none remote_console_http_path=/ mappings={}";

/// The login that 3.1 keeps with a node for its own tools. labctl never uses it, so it stays out of the file.
const PASSWORD: &str = "default_password";

/// What GNS3 shows for a node that was given no symbol.
const NO_SYMBOL: &str = ":/symbols/computer.svg";

/// Returns the properties that a node created from `base` needs in order to match `node`.
pub fn differences(node: &NodeDescription, base: Option<&Template>, plugs: &Plugs) -> Properties {
    let none = Properties::default();
    let inherited = base.map_or(&none, |base| &base.properties);
    let mut own = node.properties.0.clone();
    for name in UNSET_WHEN_ABSENT {
        own.entry(name.to_owned()).or_default();
    }
    own.retain(|name, value| {
        let text = property::text(Some(value));
        let differs = match inherited.get(name) {
            _ if name == property::PORT_LIST => needs_port_list(node, inherited, plugs),
            // A linked clone's property names the clone, while its template's names the source VM.
            Some(_) if property::MACHINES.contains(&name.as_str()) && is_linked_clone(node) => false,
            Some(_) if name == "image" => image(&node.properties, name) != image(inherited, name),
            Some(other) => !property::satisfies(value, other),
            None => !text.is_empty() && !is_usual(name, &text, node),
        };
        differs
            && name != PASSWORD
            && is_known(name, base)
            && !is_derived(name)
            && !is_incidental(name, &text, node, base)
    });
    // KDL has no empty list, and null means the same.
    own.values_mut().filter(|value| property::text(Some(value)).is_empty()).for_each(|value| *value = Value::Null);
    // 3.x spells out the usual ethertype on each port of a switch.
    let ports = own.get_mut(property::PORT_LIST).and_then(Value::as_array_mut).into_iter().flatten();
    for port in ports.filter_map(Value::as_object_mut) {
        port.retain(|key, value| key != "ethertype" || !matches!(value.as_str(), None | Some("" | "0x8100")));
    }
    Properties(own)
}

/// The image that a property names, without the tag that the server adds to a Docker image that has none.
pub fn image<'a>(properties: &'a Properties, name: &str) -> Option<&'a str> {
    properties.text(name).map(|image| image.trim_suffix(":latest"))
}

fn is_linked_clone(node: &NodeDescription) -> bool {
    matches!(node.node_type, NodeType::Virtualbox | NodeType::Vmware)
        && node.properties.get("linked_clone") == Some(&Value::Bool(true))
}

/// Adds warnings for the node's properties that the lab file omits.
pub fn remark_left_out(name: &str, node: &NodeDescription, base: Option<&Template>, remarks: &mut ImportWarnings) {
    if node.properties.get(PASSWORD).is_some_and(|own| Some(own) != base.and_then(|base| base.properties.get(PASSWORD)))
    {
        remarks.add(&format!("the property `{PASSWORD}`, which is a secret"), name);
    }
    if base.is_none() && is_linked_clone(node) {
        remarks.add("the machines that linked clones were made from; put them in `vmname` or `vmx_path`", name);
    }
    let is_set = |value: &Value| !matches!(property::text(Some(value)).as_str(), "" | "false" | "0" | "{}");
    for (key, _) in node.properties.0.iter().filter(|(key, value)| is_set(value) && !is_derived(key)) {
        if !is_known(key, base) {
            remarks.add(&format!("the property `{key}`, which labctl does not know"), name);
        }
    }
}

fn is_known(name: &str, base: Option<&Template>) -> bool {
    property::names().any(|known| known == name) || base.is_some_and(|base| base.properties.0.contains_key(name))
}

fn is_derived(name: &str) -> bool {
    name.ends_with("_md5sum") || DERIVED.split_whitespace().any(|derived| derived == name)
}

fn is_usual(name: &str, text: &str, node: &NodeDescription) -> bool {
    match name {
        "linked_clone" => node.node_type == NodeType::Qemu && text == "true",
        "sparsemem" => node.properties.text("platform") != Some("c1700") && text == "true",
        _ => {
            property::default(name, node.node_type).is_some_and(|usual| property::text(Some(&usual)) == text)
                || USUAL.split_whitespace().any(|usual| usual.split_once('=') == Some((name, text)))
        }
    }
}

/// Whether a value has no effect on this node, or is one that the server chose.
fn is_incidental(name: &str, text: &str, node: &NodeDescription, base: Option<&Template>) -> bool {
    if let Some(drive) = name.strip_suffix("_interface") {
        return node.properties.get(&format!("{drive}_image")).is_none();
    }
    match name {
        "console_type" | "console_auto_start" => !node.node_type.has_power(),
        "port_name_format" | "port_segment_size" | "first_port_name" => {
            !node.node_type.types_config() && node.node_type != NodeType::Iou
        }
        // These are the prefixes of the MAC addresses that GNS3 generates for QEMU and Docker.
        "mac_address" => text.starts_with("0c:") || text.starts_with("02:42:"),
        "qemu_path" => node.properties.text("platform").is_some_and(|platform| {
            let was_looked_up = base.is_some_and(|base| !base.properties.text(name).unwrap_or("").contains('/'));
            let directory = text.strip_suffix(&format!("qemu-system-{platform}"));
            directory.is_some_and(|directory| was_looked_up || ["", "/bin/", "/usr/bin/"].contains(&directory))
        }),
        _ => false,
    }
}

/// A switch needs no port list when its links give it the same ports and VLANs.
fn needs_port_list(node: &NodeDescription, inherited: &Properties, plugs: &Plugs) -> bool {
    let node_type = node.node_type;
    if !node_type.grows_ports() {
        let [own, inherited] = [&node.properties, inherited].map(|it| property::text(it.get(property::PORT_LIST)));
        return node_type == NodeType::Cloud && own != inherited;
    }
    let mut implied = inherited.clone();
    for (id, mode) in plugs {
        switch::grow(&mut implied, node_type, id.port + 1);
        if let (Some(mode), NodeType::EthernetSwitch) = (mode, node_type) {
            switch::set_mode(&mut implied, id.port, *mode);
        }
    }
    port::compute(node_type, &implied).ok() != port::compute(node_type, &node.properties).ok()
        || (0..switch::count(&implied)).any(|port| switch::mode(&implied, port) != switch::mode(&node.properties, port))
}

/// Returns the node's symbol, unless it is its template's or its type's in one of GNS3's themes.
pub fn symbol<'a>(node: &'a NodeDescription, base: Option<&Template>) -> Option<&'a str> {
    let symbol = node.symbol.as_deref().filter(|symbol| !symbol.trim().is_empty())?;
    let Some(base) = base else { return Some(symbol).filter(|symbol| *symbol != NO_SYMBOL) };
    let stock: &[&str] = match node.node_type {
        NodeType::Vpcs => &["vpcs_guest", "client", "computer"],
        NodeType::EthernetSwitch => &["ethernet_switch", "switch"],
        NodeType::EthernetHub => &["hub"],
        NodeType::FrameRelaySwitch => &["frame_relay_switch", "isdn"],
        NodeType::AtmSwitch => &["atm_switch", "atm"],
        NodeType::Cloud | NodeType::Nat => &["cloud", "nat"],
        _ => &[],
    };
    let shipped = symbol.strip_prefix(":/symbols/").and_then(|path| path.rsplit('/').next()?.strip_suffix(".svg"));
    let is_stock = base.builtin && (symbol == NO_SYMBOL || shipped.is_some_and(|name| stock.contains(&name)));
    (!is_stock && base.symbol.as_deref() != Some(symbol)).then_some(symbol)
}
