//! Startup configurations: where GNS3 keeps them, when two mean the same, and what a rename does to them.

use std::net::Ipv4Addr;

use ipnet::Ipv4Net;
use sha2::{Digest, Sha256};

use super::{ConfigSpec, NodeDescription, NodeType, vpcs};

/// A node file that holds the name and config from before a rename, for recovery if the run is interrupted.
pub const RENAME_STASH: &str = "labctl-before-rename.txt";

/// Returns a node file as planning compares it: its text, or a placeholder line for binary content.
pub fn file_text(bytes: &[u8]) -> String {
    match str::from_utf8(bytes) {
        Ok(text) => text.to_owned(),
        Err(_) => format!("({} bytes, SHA-256 {})\n", bytes.len(), hex::encode(Sha256::digest(bytes))),
    }
}

/// Whether GNS3 keeps this type's config in a node file.
pub fn is_file(node_type: NodeType) -> bool {
    matches!(node_type, NodeType::Vpcs | NodeType::Docker | NodeType::Iou | NodeType::Dynamips)
}

/// The config's path in the node's directory. `None` for a Dynamips router that has no `dynamips_id` yet.
pub fn path(node: &NodeDescription) -> Option<String> {
    match node.node_type {
        NodeType::Vpcs => Some("startup.vpc".to_owned()),
        NodeType::Docker => Some("etc/network/interfaces".to_owned()),
        NodeType::Iou => Some("startup-config.cfg".to_owned()),
        NodeType::Dynamips => Some(format!("configs/i{}_startup-config.cfg", node.properties.number("dynamips_id")?)),
        _ => None,
    }
}

/// The file that GNS3 deletes when it renames the node: the VLAN database of an IOU switch.
pub fn lost_in_rename(node: &NodeDescription) -> Option<String> {
    let id = node.properties.number("application_id").filter(|_| node.node_type == NodeType::Iou)?;
    Some(format!("vlan.dat-{id:05}"))
}

/// The text of a node's config, or `None` if this type cannot take it in that form.
pub fn render(spec: &ConfigSpec, node_type: NodeType, name: &str) -> Option<String> {
    let text = match (spec, node_type) {
        (ConfigSpec::Text(text), _) if is_file(node_type) || node_type.types_config() => {
            with_host_name(text, "%h", name)
        }
        (ConfigSpec::Dhcp, NodeType::Vpcs) => "ip dhcp\n".to_owned(),
        (ConfigSpec::Dhcp, NodeType::Docker) => "auto eth0\niface eth0 inet dhcp\n".to_owned(),
        (ConfigSpec::Address { ip, gateway }, NodeType::Vpcs) => {
            format!("ip {ip}{}\n", gateway.map(|gateway| format!(" {gateway}")).unwrap_or_default())
        }
        (ConfigSpec::Address { ip, gateway }, NodeType::Docker) => format!(
            "auto eth0\niface eth0 inet static\n\taddress {}\n\tnetmask {}\n{}",
            ip.addr(),
            ip.netmask(),
            gateway.map(|gateway| format!("\tgateway {gateway}\n")).unwrap_or_default()
        ),
        _ => return None,
    };
    let named = node_type != NodeType::Vpcs || text.lines().any(|line| host_name(line).is_some());
    let heading = if named { String::new() } else { format!("set pcname {name}\n") };
    let ending = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    Some(format!("{heading}{text}{ending}"))
}

/// Whether an address is neither the network nor the broadcast address of a subnet.
fn is_host(address: Ipv4Addr, subnet: Ipv4Net) -> bool {
    subnet.prefix_len() >= 31 || ![subnet.network(), subnet.broadcast()].contains(&address)
}

/// Returns why a host cannot have this address.
pub fn check_address(ip: Ipv4Net) -> Option<String> {
    (!is_host(ip.addr(), ip)).then(|| format!("{} is the network or broadcast address of {}", ip.addr(), ip.trunc()))
}

/// Returns why a host with the address `ip` cannot have this gateway.
pub fn check_gateway(gateway: Ipv4Addr, ip: Ipv4Net) -> Option<String> {
    if !ip.contains(&gateway) {
        Some(format!("the gateway {gateway} is outside the subnet {}", ip.trunc()))
    } else if gateway == ip.addr() {
        Some(format!("the gateway {gateway} is the node's own address"))
    } else {
        check_address(Ipv4Net::new(gateway, ip.prefix_len()).ok()?)
    }
}

/// A config that sets nothing but the host name.
pub fn blank(node_type: NodeType, name: &str) -> String {
    match node_type {
        NodeType::Vpcs => format!("set pcname {name}\n"),
        NodeType::Iou | NodeType::Dynamips => format!("hostname {name}\n"),
        _ => String::new(),
    }
}

/// Returns the normalized lines of a config: without comments, spelling variants or the node's own `name`.
pub fn meaning(text: &str, node_type: NodeType, name: &str) -> Vec<String> {
    let comment: &[char] = if node_type == NodeType::Vpcs { &['#', ';'] } else { &['#', '!'] };
    let mut banner_delimiter = None;
    text.lines()
        .filter(|line| {
            let is_banner_text = banner_delimiter.is_some();
            banner_delimiter = find_open_banner(line, banner_delimiter);
            is_banner_text || !line.trim_start().starts_with(comment) && host_name(line) != Some(name)
        })
        .map(|line| line.split_whitespace().collect::<Vec<_>>())
        .filter(|words| !words.is_empty())
        .map(|words| {
            (node_type == NodeType::Vpcs).then(|| vpcs::normalize_address(&words)).flatten().unwrap_or(words.join(" "))
        })
        .collect()
}

/// Returns the delimiter of the banner that is open after `line`, given the one that was open before it.
fn find_open_banner<'a>(line: &'a str, open_delimiter: Option<&'a str>) -> Option<&'a str> {
    if let Some(delimiter) = open_delimiter {
        return (!line.contains(delimiter)).then_some(delimiter);
    }
    let arguments = line.trim().strip_prefix("banner ")?.trim_start();
    let Some((_, text)) = arguments.split_once(' ') else { return Some("EOF") };
    let text = text.trim_start();
    let length = if text.starts_with("^C") { 2 } else { text.chars().next()?.len_utf8() };
    let (delimiter, rest) = text.split_at(length);
    // FRR's `banner motd line TEXT` and `banner motd default` have no delimiter.
    (!rest.contains(delimiter) && !delimiter.starts_with(char::is_lowercase)).then_some(delimiter)
}

/// The config with its host name changed from `old` to `new`, and nothing else.
pub fn with_host_name(text: &str, old: &str, new: &str) -> String {
    text.split_inclusive('\n')
        .map(|line| match line.rsplit_once(old).filter(|_| host_name(line) == Some(old)) {
            Some((before, after)) => format!("{before}{new}{after}"),
            None => line.to_owned(),
        })
        .collect()
}

/// Predicts the config after GNS3 renames the node from `old` to `new`.
pub fn after_server_rename(text: &str, node_type: NodeType, old: &str, new: &str) -> String {
    match node_type {
        NodeType::Vpcs => text.replace(old, new),
        NodeType::Iou => after_each_hostname(text, new).replace("%h", old),
        NodeType::Dynamips => {
            let mut file = after_each_hostname(&text.replace("\r\n", "\n").replace('\r', "\n"), new).into_bytes();
            // GNS3 overwrites the file without truncating it, so the tail of longer content remains.
            file.extend(text.bytes().skip(file.len()));
            file_text(&file)
        }
        _ => text.to_owned(),
    }
}

/// Replaces what follows the word `hostname` anywhere in a line, as in `ppp chap hostname branch`.
fn after_each_hostname(text: &str, new: &str) -> String {
    let edit = |line: &str| match line.split_once("hostname ") {
        Some((before, rest)) if !rest.is_empty() => format!("{before}hostname {new}"),
        _ => line.to_owned(),
    };
    text.split('\n').map(edit).collect::<Vec<_>>().join("\n")
}

/// The content of [`RENAME_STASH`].
pub fn stash(old_name: &str, text: &str) -> String {
    format!("{old_name}\n{text}")
}

/// Returns the repaired config, if `text` is exactly the result of the server's rename on the config in `stash`.
pub fn recover_from_rename_backup(text: &str, stash: &str, node: &NodeDescription) -> Option<String> {
    let (old, before) = stash.split_once('\n')?;
    let right = with_host_name(before, old, &node.name);
    (text != right && text == after_server_rename(before, node.node_type, old, &node.name)).then_some(right)
}

/// Returns the host name that `line` sets, if any.
pub fn host_name(line: &str) -> Option<&str> {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["hostname", name] | ["set", "pcname", name] => Some(name),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_vpcs_address_mean_the_same() {
        let meaning = |text| meaning(text, NodeType::Vpcs, "PC1");
        let typed = meaning("ip 10.0.0.1/24 10.0.0.254\n");
        assert_eq!(meaning("# saved\r\nset pcname PC1\r\nip 10.0.0.1 10.0.0.254 24\r\n"), typed);
        assert_eq!(meaning("ip  10.0.0.1 255.255.255.0 10.0.0.254"), typed);
        assert_ne!(meaning("ip 10.0.0.1/25 10.0.0.254"), typed);
        assert_ne!(meaning("set pcname Other\nip 10.0.0.1/24 10.0.0.254"), typed);
    }

    #[test]
    fn percent_h_is_replaced_only_as_the_host_name() {
        let spec = ConfigSpec::Text("hostname %h\nbanner motd ^80%humidity^\nprompt %h%p\n".into());
        let expected = "hostname R1\nbanner motd ^80%humidity^\nprompt %h%p\n";
        assert_eq!(render(&spec, NodeType::Qemu, "R1").unwrap(), expected);
    }

    #[test]
    fn banner_lines_are_not_comments() {
        for (opening, closing) in [("banner motd ^C", "^C"), ("banner login #", "#"), ("banner motd", "EOF")] {
            let text = format!("! a\n{opening}\n! Keep out\n{closing}\n! b\n");
            assert_eq!(meaning(&text, NodeType::Iou, "R1"), [opening, "! Keep out", closing]);
        }
        for line in ["banner motd #Hello#", "banner motd line Hello"] {
            assert_eq!(meaning(&format!("{line}\n! comment\n"), NodeType::Qemu, "R1"), [line]);
        }
    }

    #[test]
    fn a_rename_changes_only_the_host_name() {
        let text = "# PC1 talks to PC10\nset pcname PC1\n";
        assert_eq!(after_server_rename(text, NodeType::Vpcs, "PC1", "Lab"), "# Lab talks to Lab0\nset pcname Lab\n");
        assert_eq!(with_host_name(text, "PC1", "Lab"), "# PC1 talks to PC10\nset pcname Lab\n");
        assert_eq!(with_host_name("hostname host\n", "host", "R"), "hostname R\n");
    }

    #[test]
    fn gns3_mangles_an_ios_config_in_a_rename() {
        let text = "hostname Core\r\n ppp chap hostname isp\nend\n";
        let renamed = |node_type| after_server_rename(text, node_type, "Core", "R1");
        assert_eq!(renamed(NodeType::Iou), "hostname R1\n ppp chap hostname R1\nend\n");
        assert_eq!(renamed(NodeType::Dynamips), "hostname R1\n ppp chap hostname R1\nend\nend\n");
    }
}
