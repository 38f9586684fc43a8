//! The property values that GNS3 or an emulator rejects, or accepts and then cannot use.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::{PORT_LIST, among};
use crate::model::{NodeType, Value, Version, is_vlan};

const DLCI: RangeInclusive<u32> = 1..=1023;
const VPI: RangeInclusive<u32> = 0..=4095;
const VCI: RangeInclusive<u32> = 0..=65_535;
const QEMU_ADAPTER_TYPES: &str = "e1000 e1000-82544gc e1000-82545em e1000e i82550 i82551 i82557a i82557b i82557c \
    i82558a i82558b i82559a i82559b i82559c i82559er i82562 i82801 igb ne2k_pci pcnet rocker rtl8139 virtio \
    virtio-net-pci vmxnet3";

/// Returns the rule that a value breaks. `value` has the type that [`typed`](super::typed) gives it.
pub fn check_value(name: &str, value: &Value, node_type: NodeType, version: Version) -> Option<String> {
    if let Some(range) = get_range(name, node_type) {
        let is_valid = value.as_u64().is_some_and(|number| range.contains(&number));
        return (!is_valid).then(|| format!("use a whole number from {} to {}", range.start(), range.end()));
    }
    // Releases after 3.0 add values, so the server is left to judge those.
    if let Some(choices) = get_choices(name, node_type).filter(|_| version < Version::V3_1) {
        let is_valid = value.as_str().is_some_and(|text| among(choices, text));
        return (!is_valid).then(|| format!("use {}", choices.split_whitespace().collect::<Vec<_>>().join(", ")));
    }
    check_format(name, value, node_type).map(str::to_owned)
}

fn get_range(name: &str, node_type: NodeType) -> Option<RangeInclusive<u64>> {
    Some(match (node_type, name) {
        (NodeType::Qemu, "cpus" | "maxcpus") => 1..=255,
        (NodeType::Qemu, "cpu_throttling") => 0..=800,
        (NodeType::Dynamips, "iomem") => 0..=100,
        (NodeType::Virtualbox, "ram") => 0..=65_535,
        (NodeType::Qemu | NodeType::Dynamips | NodeType::Iou, "ram") => 1..=u32::MAX.into(),
        (NodeType::Cloud, "remote_console_port") | (NodeType::Docker, "console_http_port") => 1..=65_535,
        _ => return None,
    })
}

fn get_choices(name: &str, node_type: NodeType) -> Option<&'static str> {
    Some(match (node_type, name) {
        (NodeType::Qemu, "console_type" | "aux_type") => "telnet vnc spice spice+agent none",
        (NodeType::Docker, "console_type") => "telnet vnc http https spice spice+agent none",
        (_, "console_type" | "aux_type") => "telnet none",
        (NodeType::Qemu, "adapter_type") => QEMU_ADAPTER_TYPES,
        (NodeType::Vmware, "adapter_type") => "default e1000 e1000e flexible vlance vmxnet vmxnet2 vmxnet3",
        (NodeType::Qemu, _) if name.ends_with("_disk_interface") => {
            "ide sata nvme scsi sd mtd floppy pflash virtio none"
        }
        (NodeType::Qemu, "boot_priority") => "c d n cn cd dn dc nc nd",
        (_, "on_close") => "power_off shutdown_signal save_vm_state",
        (NodeType::Dynamips, "platform") => "c1700 c2600 c2691 c3600 c3725 c3745 c7200",
        (NodeType::Dynamips, "midplane") => "std vxr",
        (NodeType::Dynamips, "npe") => "npe-100 npe-150 npe-175 npe-200 npe-225 npe-300 npe-400 npe-g2",
        (NodeType::Cloud, "remote_console_type") => "telnet vnc spice http https none",
        _ => return None,
    })
}

fn check_format(name: &str, value: &Value, node_type: NodeType) -> Option<&'static str> {
    let text = value.as_str().unwrap_or_default();
    let items = || value.as_array().into_iter().flatten().enumerate();
    let (is_valid, rule) = match (node_type, name) {
        (_, "mac_address") => (is_hex_groups(text, ':', 6, 2), "write it as 00:50:79:66:68:01"),
        (_, "mac_addr") => (is_hex_groups(text, '.', 3, 4), "write it as c001.0a0b.0000"),
        (_, "idlepc") => (
            text.strip_prefix("0x").is_some_and(|digits| u64::from_str_radix(digits, 16).is_ok()),
            "write it in hexadecimal, as in 0x60c09aa0",
        ),
        (_, "process_priority") => (
            ["realtime", "very high", "high", "normal", "low", "very low"].contains(&text),
            "use realtime, very high, high, normal, low or very low",
        ),
        (_, "console_resolution") => (
            text.split_once('x')
                .is_some_and(|(width, height)| [width, height].iter().all(|it| it.parse::<u32>().is_ok())),
            "write it as 1024x768",
        ),
        (_, "extra_volumes") => (
            value.is_array()
                && items().all(|(_, it)| it.as_str().is_some_and(|it| it.starts_with('/') && !it.contains(".."))),
            "give a list of absolute paths without `..`",
        ),
        (_, "extra_hosts") => (
            text.lines().all(|line| line.trim().is_empty() || line.matches(':').count() == 1),
            "write each line as NAME:ADDRESS, with an IPv4 address",
        ),
        (_, "custom_adapters") => {
            (items().all(|(_, adapter)| adapter["adapter_number"].is_u64()), "give each item an `adapter_number`")
        }
        (NodeType::EthernetHub, PORT_LIST) => (
            items().all(|(index, port)| port["port_number"] == index),
            "give each port a `port_number` that equals its index in the list, from 0",
        ),
        (NodeType::EthernetSwitch, PORT_LIST) => (
            items().all(|(_, port)| is_switch_port(port)),
            "give each port a `port_number`, a `type` (access, dot1q or qinq) and a `vlan` from 1 to 4094",
        ),
        (NodeType::FrameRelaySwitch, "mappings") => (
            are_circuits(value, &[&[DLCI]]),
            "map PORT:DLCI to PORT:DLCI, with DLCIs from 1 to 1023, and use each circuit once",
        ),
        (NodeType::AtmSwitch, "mappings") => (
            are_circuits(value, &[&[VPI], &[VPI, VCI]]),
            "map PORT:VPI to PORT:VPI, or PORT:VPI:VCI to PORT:VPI:VCI, with VPIs up to 4095 and VCIs up to 65535, \
             and use each circuit once",
        ),
        _ => return None,
    };
    (!is_valid).then_some(rule)
}

fn is_hex_groups(text: &str, separator: char, group_count: usize, group_length: usize) -> bool {
    let is_group = |group: &str| group.len() == group_length && group.chars().all(|c| c.is_ascii_hexdigit());
    text.split(separator).count() == group_count && text.split(separator).all(is_group)
}

fn is_switch_port(port: &Value) -> bool {
    port["port_number"].is_u64()
        && port["type"].as_str().is_some_and(|mode| among("access dot1q qinq", mode))
        && port["vlan"].as_u64().and_then(|vlan| vlan.try_into().ok()).is_some_and(is_vlan)
}

/// Whether both sides of each mapping are a port followed by numbers in one of `forms`.
fn are_circuits(mappings: &Value, forms: &[&[RangeInclusive<u32>]]) -> bool {
    let has_form = |circuit: &str, form: &[RangeInclusive<u32>]| {
        let numbers: Result<Vec<u32>, _> = circuit.split(':').map(str::parse).collect();
        numbers.is_ok_and(|numbers| {
            numbers.len() == form.len() + 1
                && numbers[1..].iter().zip(form).all(|(number, range)| range.contains(number))
        })
    };
    // GNS3 itself stores each mapping in both directions.
    let is_mirrored = |from: &str, to: &str| mappings[to] == from;
    let mut used = HashSet::new();
    mappings.as_object().into_iter().flatten().all(|(from, to)| {
        let to = to.as_str().unwrap_or_default();
        let is_unique = used.insert(from.as_str()) & used.insert(to) || is_mirrored(from, to);
        is_unique && forms.iter().any(|form| has_form(from, form) && has_form(to, form))
    })
}
