//! The properties that name a file or a machine on the server.

use crate::model::NodeType;

/// The properties that name a node's boot image, most significant first.
pub const IMAGES: [&str; 6] = ["hda_disk_image", "image", "path", "cdrom_image", "kernel_image", "initrd"];

/// The properties that name a machine of VirtualBox or VMware. A linked clone replaces them with its own,
/// and a new value would point it at the original.
pub const MACHINES: [&str; 2] = ["vmname", "vmx_path"];

/// Template properties that name the config which a new node starts with.
pub const BASE_CONFIGS: [&str; 2] = ["base_script_file", "startup_config"];

/// Whether a property names a file on the server that is copied into a new node. It does not outlast the creation.
pub fn is_base_config(name: &str) -> bool {
    BASE_CONFIGS.contains(&name) || name == "private_config"
}

/// The properties whose images the server lists. It leaves out an ELF kernel and its own firmware.
pub fn listed_images(node_type: NodeType) -> &'static [&'static str] {
    match node_type {
        NodeType::Qemu => {
            &["hda_disk_image", "hdb_disk_image", "hdc_disk_image", "hdd_disk_image", "cdrom_image", "initrd"]
        }
        NodeType::Dynamips => &["image"],
        NodeType::Iou => &["path"],
        _ => &[],
    }
}
