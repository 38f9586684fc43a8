//! Which node types and server versions have a property.

use strum::VariantArray;

use super::among;
use crate::model::{NodeType, Version};

/// Metadata properties, which are not passed to the emulator.
pub(super) const NOTES: &str = "usage console_auto_start tags netmiko_device_type default_username default_password \
    port_name_format first_port_name port_segment_size";

const CONSOLES: &str = "console_type aux_type";

/// The property of a switch, hub or cloud that lists its ports.
pub const PORT_LIST: &str = "ports_mapping";

/// The properties of a type, beside [`NOTES`] and [`CONSOLES`].
fn own(node_type: NodeType) -> &'static str {
    match node_type {
        NodeType::Qemu => {
            "ram cpus maxcpus adapters adapter_type custom_adapters mac_address qemu_path platform hda_disk_image \
            hdb_disk_image hdc_disk_image hdd_disk_image hda_disk_interface hdb_disk_interface hdc_disk_interface \
            hdd_disk_interface cdrom_image cdrom_interface cdrom2_image cdrom2_interface bios_image initrd \
            kernel_image kernel_command_line boot_priority on_close cpu_throttling process_priority options \
            linked_clone replicate_network_connection_state create_config_disk tpm uefi legacy_networking"
        }
        NodeType::Docker => {
            "image adapters custom_adapters mac_address memory cpus start_command environment extra_hosts \
            extra_volumes extra_configs console_resolution console_http_port console_http_path"
        }
        NodeType::Dynamips => {
            "platform chassis image ram nvram iomem mmap sparsemem exec_area clock_divisor idlepc idlemax idlesleep \
            disk0 disk1 auto_delete_disks mac_addr system_id slot0 slot1 slot2 slot3 slot4 slot5 slot6 wic0 wic1 \
            wic2 npe midplane sensors power_supplies"
        }
        NodeType::Iou => "path ram nvram use_default_iou_values ethernet_adapters serial_adapters l1_keepalives",
        NodeType::Virtualbox => {
            "vmname ram linked_clone adapters adapter_type custom_adapters use_any_adapter headless on_close"
        }
        NodeType::Vmware => {
            "vmx_path linked_clone adapters adapter_type custom_adapters use_any_adapter headless on_close"
        }
        NodeType::Traceng => "ip_address default_destination",
        NodeType::EthernetSwitch | NodeType::EthernetHub => PORT_LIST,
        NodeType::FrameRelaySwitch | NodeType::AtmSwitch => "mappings",
        NodeType::Cloud => {
            "ports_mapping remote_console_host remote_console_port remote_console_type remote_console_http_path"
        }
        NodeType::Vpcs | NodeType::Nat => "",
    }
}

/// The names of the properties that some node type has. A name can come more than once.
pub fn names() -> impl Iterator<Item = &'static str> {
    NodeType::VARIANTS.iter().copied().map(own).chain([NOTES, CONSOLES]).flat_map(str::split_whitespace)
}

/// Whether a property that a lab gives all its nodes is meant for one of this type.
pub fn suits(name: &str, node_type: NodeType) -> bool {
    match node_type {
        _ if among(own(node_type), name) => true,
        _ if !node_type.has_power() => false,
        NodeType::Vpcs => name == "console_type" || name == "console_auto_start",
        _ => among(NOTES, name) || among(CONSOLES, name),
    }
}

/// Says why this server cannot give a node the property. 2.2 would refuse the node, and 3.x would ignore the value.
pub fn refusal(name: &str, node_type: NodeType, version: Version) -> Option<String> {
    let is_listed = [own(node_type), NOTES, CONSOLES].iter().any(|list| among(list, name));
    let since = match (node_type, name) {
        _ if !is_listed => None,
        (NodeType::Docker, "memory" | "cpus") | (NodeType::Qemu, "maxcpus") => Some(Version::V3_0),
        (_, "extra_configs" | "cdrom_interface" | "cdrom2_image" | "cdrom2_interface") => Some(Version::V3_1),
        (NodeType::Cloud | NodeType::Nat, "usage") => Some(Version::V3_0),
        (NodeType::EthernetSwitch, "usage") => Some(Version::V3_1),
        (_, "usage") if node_type == NodeType::Vpcs || !node_type.has_power() => None,
        _ => Some(Version::V2_2),
    };
    let node = node_type.a_node();
    let Some(since) = since else { return Some(format!("{node} has no property `{name}`")) };
    (version < since).then(|| format!("`{name}` on {node} needs GNS3 {since}, and the server is {version}"))
}
