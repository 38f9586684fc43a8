//! Imports saved configs, as `ip` and `gateway` keys where that is lossless.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use ipnet::Ipv4Net;

use super::names::{self, Names};
use super::{ConfigOutput, ImportWarnings, Named};
use crate::lab::limits::FILE_BYTES;
use crate::lab::sandbox::PRIVATE;
use crate::lab::write::{Entries, Item, entry};
use crate::model::{ConfigSpec, NodeType, config, text};

pub struct Configs {
    place: ConfigOutput,
    names: Names,
    directory_names: Names,
    files: BTreeMap<String, Vec<u8>>,
}

impl Configs {
    pub fn new(place: ConfigOutput) -> Self {
        Self { place, names: Names::default(), directory_names: Names::default(), files: BTreeMap::new() }
    }

    /// Returns the keys that give a node its saved config.
    pub fn keys(&mut self, node: &Named, saved: Option<&[u8]>, remarks: &mut ImportWarnings) -> Entries {
        let (node_type, name) = (node.live.description.node_type, &node.live.description.name);
        let Some(saved) = saved else {
            if config::is_file(node_type) {
                remarks.add("configs, as none is saved with the project", &node.name);
            }
            return Vec::new();
        };
        let text = String::from_utf8_lossy(saved);
        if matches!(text, Cow::Owned(_)) {
            remarks.add("bytes in a config that are not UTF-8, each now U+FFFD", &node.name);
        }
        let text = config::with_host_name(&text::normalize(&text), name, &node.name);
        let meaning = config::meaning(&text, node_type, &node.name);
        let is_lossless = |spec: &ConfigSpec| {
            config::render(spec, node_type, &node.name)
                .is_some_and(|text| config::meaning(&text, node_type, &node.name) == meaning)
        };
        match [Some(ConfigSpec::Dhcp), address(&meaning)].into_iter().flatten().find(is_lossless) {
            _ if meaning.is_empty() => Vec::new(),
            Some(ConfigSpec::Address { ip, gateway }) => {
                let gateway = gateway.map(|gateway| entry("gateway", gateway.to_string()));
                [entry("ip", ip.to_string())].into_iter().chain(gateway).collect()
            }
            Some(_) => vec![entry("ip", "dhcp")],
            None if self.place == ConfigOutput::Inline => vec![entry("config", tidy(&text))],
            None => vec![entry("config_file", self.file(&node.name, node_type, text))],
        }
    }

    /// Returns the `files` key that gives a container the files of its volumes.
    pub fn add_volume_files(
        &mut self,
        node: &Named,
        files: &BTreeMap<String, Option<Vec<u8>>>,
        remarks: &mut ImportWarnings,
    ) -> Option<(String, Item)> {
        if self.place == ConfigOutput::Inline && !files.is_empty() {
            remarks.add("files in container volumes, which only --out can write", &node.name);
            return None;
        }
        let directory = self.directory_names.claim(&names::slug(&node.name, "node"));
        let mut entries = Entries::new();
        for (path, content) in files {
            let is_portable =
                |part: &str| !matches!(part, "" | "." | "..") && !PRIVATE.contains(&&*part.to_lowercase());
            let is_plain =
                path.split('/').all(is_portable) && !path.contains(|c: char| c.is_control() || r"\:#?%{".contains(c));
            let Some(content) = content.as_ref().filter(|content| is_plain && content.len() <= FILE_BYTES) else {
                remarks.add("files that are unreadable, over 16 MiB or oddly named", &format!("{}:/{path}", node.name));
                continue;
            };
            // A local file that ends in `.j2` would be rendered.
            let local_path = format!("files/{directory}/{path}{}", if path.ends_with(".j2") { ".raw" } else { "" });
            self.files.insert(local_path.clone(), content.clone());
            entries.push(entry(path, local_path));
        }
        (!entries.is_empty()).then(|| entry("files", entries))
    }

    fn file(&mut self, node: &str, node_type: NodeType, text: String) -> String {
        let extension = match node_type {
            NodeType::Vpcs => "vpc",
            NodeType::Docker => "interfaces",
            _ => "cfg",
        };
        let path = format!("configs/{}.{extension}", self.names.claim(&names::slug(node, "node")));
        self.files.insert(path.clone(), text.into_bytes());
        path
    }

    pub fn into_files(self) -> BTreeMap<String, Vec<u8>> {
        self.files
    }
}

/// Trims the whitespace that would prevent writing a config as a block string.
fn tidy(text: &str) -> String {
    text.trim().lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

/// Extracts a valid `ip` and `gateway` from the normalized lines of a VPCS or Docker config.
fn address(lines: &[String]) -> Option<ConfigSpec> {
    let value = |key: &str| lines.iter().find_map(|line| line.strip_prefix(key));
    let (ip, gateway) = match value("ip ").and_then(|rest| rest.split_once(' ')) {
        Some((ip, gateway)) => (ip.parse().ok()?, Some(gateway)),
        None => {
            let (address, mask) = (value("address ")?.parse().ok()?, value("netmask ")?.parse().ok()?);
            (Ipv4Net::with_netmask(address, mask).ok()?, value("gateway "))
        }
    };
    let gateway = gateway.and_then(|it| it.parse::<Ipv4Addr>().ok()).filter(|it| !it.is_unspecified());
    let problem = config::check_address(ip).or_else(|| config::check_gateway(gateway?, ip));
    problem.is_none().then_some(ConfigSpec::Address { ip, gateway })
}
