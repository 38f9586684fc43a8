//! GNS3's node types and what each can do.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use super::Version;

/// The emulator or built-in function behind a node.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum NodeType {
    Vpcs,
    Qemu,
    Docker,
    Dynamips,
    Iou,
    Virtualbox,
    Vmware,
    Traceng,
    EthernetSwitch,
    EthernetHub,
    FrameRelaySwitch,
    AtmSwitch,
    Cloud,
    Nat,
}

impl NodeType {
    /// GNS3 has no MAC address for a further VPCS in a project.
    pub const MAX_VPCS: usize = 255;

    /// As in `a qemu node` or `an iou node`.
    pub fn a_node(self) -> String {
        let name = self.to_string();
        format!("{} {name} node", if name.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" })
    }

    /// Whether the node can be started and stopped. The six built-in utility types are always on.
    pub fn has_power(self) -> bool {
        !matches!(
            self,
            Self::EthernetSwitch
                | Self::EthernetHub
                | Self::FrameRelaySwitch
                | Self::AtmSwitch
                | Self::Cloud
                | Self::Nat
        )
    }

    /// Whether a suspend pauses the node and a start resumes it. VPCS and IOU answer 2xx and keep running, and the
    /// start of a paused VMware machine is refused.
    pub fn can_suspend(self) -> bool {
        matches!(self, Self::Qemu | Self::Docker | Self::Dynamips | Self::Virtualbox)
    }

    /// Whether a node that is not stopped can take a new name and keep its memory.
    ///
    /// A container is recreated, VirtualBox cannot rename a linked clone that is in use, and the next stop of an IOS
    /// node would put the old host name back in its config.
    pub(super) fn renames_in_memory(self) -> bool {
        !matches!(self, Self::Docker | Self::Virtualbox) && !self.has_nvram()
    }

    /// Whether a suspended node takes a new name with its memory intact.
    pub fn renames_suspended(self) -> bool {
        self.can_suspend() && self.renames_in_memory()
    }

    /// Whether a start copies the config file into NVRAM, and any stop copies it back, even that of a stopped node.
    pub fn has_nvram(self) -> bool {
        matches!(self, Self::Dynamips | Self::Iou)
    }

    /// Whether deleting the node deletes a disk or volume that labctl cannot back up.
    pub fn has_disk(self) -> bool {
        matches!(self, Self::Qemu | Self::Docker | Self::Virtualbox | Self::Vmware)
    }

    /// Whether booting is costly enough that only a few should boot at once.
    pub fn is_heavy(self) -> bool {
        matches!(self, Self::Qemu | Self::Dynamips | Self::Virtualbox | Self::Vmware)
    }

    /// Whether labctl extends the node's port list to fit its links.
    pub fn grows_ports(self) -> bool {
        matches!(self, Self::EthernetSwitch | Self::EthernetHub)
    }

    /// Whether this is a built-in switch or hub that a Dynamips process runs.
    pub fn is_dynamips_switch(self, version: Version) -> bool {
        match self {
            Self::EthernetSwitch => version < Version::V3_1,
            _ => matches!(self, Self::EthernetHub | Self::FrameRelaySwitch | Self::AtmSwitch),
        }
    }

    /// The number of links at which Dynamips refuses another, whichever ports they are on.
    pub fn max_link_count(self, version: Version) -> Option<usize> {
        match self {
            Self::EthernetSwitch if self.is_dynamips_switch(version) => Some(64),
            Self::EthernetHub => Some(32),
            _ => None,
        }
    }

    /// Whether the node's ports come from the host, and so are unknown until it exists.
    pub fn has_host_ports(self) -> bool {
        matches!(self, Self::Cloud | Self::Nat)
    }

    /// Whether a link that ends here can be filtered or suspended. One such end is enough.
    pub fn can_filter(self) -> bool {
        self.has_power() || self.has_host_ports()
    }

    /// Whether the config is typed on the console, because GNS3 keeps no file for it.
    pub fn types_config(self) -> bool {
        matches!(self, Self::Qemu | Self::Virtualbox | Self::Vmware)
    }

    /// Says which rule a node name breaks, if the server would refuse it or silently change it.
    pub fn name_rule_broken(self, name: &str, version: Version) -> Option<&'static str> {
        let host_label = |label: &str| {
            (1..=63).contains(&label.len())
                && !label.starts_with('-')
                && !label.ends_with('-')
                && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
        };
        if name.is_empty() || name.contains([' ', '{', '}']) {
            return Some("GNS3 changes names that have spaces or braces");
        }
        match self {
            _ if name.contains('"') && (self == Self::Dynamips || self.is_dynamips_switch(version)) => {
                Some("Dynamips, which runs this node, rejects a name with `\"`")
            }
            Self::Docker if version == Version::V2_2 => {
                (!name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c)))
                    .then_some("it becomes part of the container's name: letters, digits, `_`, `-` and `.`")
            }
            _ if version == Version::V2_2 => None,
            Self::Qemu | Self::Docker => {
                let numeric_end = name.rsplit('.').next().is_some_and(|last| last.chars().all(|c| c.is_ascii_digit()));
                (numeric_end || !name.split('.').all(host_label))
                    .then_some("GNS3 3.x wants a host name here: letters, digits, `-` and `.`")
            }
            Self::Dynamips | Self::Iou => (!host_label(name) || !name.starts_with(|c: char| c.is_ascii_alphabetic()))
                .then_some("GNS3 3.x wants an IOS host name here: a letter, then letters, digits and `-`"),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rename_stops_the_types_that_it_would_harm() {
        for node_type in [NodeType::Docker, NodeType::Virtualbox, NodeType::Dynamips, NodeType::Iou] {
            assert!(!node_type.renames_suspended() && !Version::V2_2.renames_running(node_type), "{node_type}");
        }
        assert!(NodeType::Qemu.renames_suspended() && Version::V2_2.renames_running(NodeType::Vmware));
    }

    #[test]
    fn vmware_is_never_suspended() {
        assert!(!NodeType::Vmware.can_suspend() && !NodeType::Vmware.renames_suspended());
    }

    #[test]
    fn a_container_on_2_2_has_a_name_that_docker_takes() {
        let is_broken = |name| NodeType::Docker.name_rule_broken(name, Version::V2_2).is_some();
        assert_eq!(["web_1.a-b", "web+1", "é"].map(is_broken), [false, true, true]);
    }
}
