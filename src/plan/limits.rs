//! Refuses values that GNS3, Dynamips or VPCS would reject during the apply, or change without an error.

use std::collections::{HashMap, HashSet};
use std::net::Ipv4Addr;

use super::draft::PlannerState;
use super::field::Setting;
use super::member::ManagedNode;
use super::wiring::Wire;
use crate::model::port::switch;
use crate::model::text::is_xml_character;
use crate::model::{
    ConfigSpec, End, FieldKey, NodeType, NoteSpec, PortId, PortMode, Power, Problem, Version, config, vpcs,
};

const MAX_FILE_NAME_LENGTH: usize = 255;

/// For each member, its ports that have a link which is up, and the far end of each.
type Adjacency = Vec<Vec<(PortId, End<usize>)>>;

pub fn check_limits(draft: &PlannerState, wires: &[Wire]) -> Result<(), Vec<Problem>> {
    let version = draft.live.version;
    let mut problems = check_link_counts(&draft.members, wires, version);
    for member in &draft.members {
        problems.extend(check_vpcs_config(member));
        problems.extend(check_file_paths(member, version));
    }
    problems.extend(check_duplicate_addresses(&draft.members, wires));
    problems.extend(draft.lab.notes.iter().filter_map(check_note));
    if problems.is_empty() { Ok(()) } else { Err(problems) }
}

fn check_note(note: &NoteSpec) -> Option<Problem> {
    let character = note.text.chars().find(|character| !is_xml_character(*character))?;
    Some(Problem::at(note.span, format!("a note cannot hold the character {character:?}")))
}

fn check_link_counts(members: &[ManagedNode], wires: &[Wire], version: Version) -> Vec<Problem> {
    let (mut link_counts, mut problems) = (vec![0; members.len()], Vec::new());
    for (end, typed) in wires.iter().flat_map(|wire| wire.ends.iter().zip(&wire.spec.ends)) {
        let node_type = members[end.node].desired.description.node_type;
        if node_type.max_link_count(version) == Some(link_counts[end.node]) {
            let message = format!("{} has more than {} links", typed.node, link_counts[end.node]);
            let help =
                format!("Dynamips runs {} with no more than that; add another and link the two", node_type.a_node());
            problems.push(Problem::at(typed.span, message).help(help));
        }
        link_counts[end.node] += 1;
    }
    problems
}

fn get_vpcs_script<'a>(member: &'a ManagedNode) -> Option<&'a str> {
    match member.desired.said.get(&FieldKey::Config)? {
        Setting::Config(text) if member.desired.description.node_type == NodeType::Vpcs => Some(text),
        _ => None,
    }
}

fn check_vpcs_config(member: &ManagedNode) -> Option<Problem> {
    let (spec, script) = (member.desired.spec, get_vpcs_script(member)?);
    if let Some((line, rule)) = vpcs::check_script(script) {
        let message = format!("VPCS cannot run `{}`", line.chars().take(60).collect::<String>());
        return Some(Problem::at(spec.config.as_ref()?.span, message).help(rule.to_owned()));
    }
    // Existing nodes are not checked, as an invalid name only changes the prompt to `VPCS`.
    let name = script.lines().find_map(config::host_name).filter(|_| member.live.is_none())?;
    let help = format!("{}; shorten it, or put `set pcname NAME` in its `config`", vpcs::check_name(name)?);
    Some(Problem::at(spec.name.span, format!("`{name}` cannot name a VPCS host")).help(help))
}

fn check_file_paths(member: &ManagedNode, version: Version) -> Vec<Problem> {
    let spec = member.desired.spec;
    let config_path =
        config::path(&member.desired.description).filter(|_| member.desired.said.contains_key(&FieldKey::Config));
    let find_rule = |path: &String| {
        if path.starts_with(if version < Version::V3_1 { "." } else { ".." }) {
            Some("GNS3 refuses to write a path that starts with a dot")
        } else if path.contains(['#', '?', '%']) {
            Some("GNS3 puts the path into a URL, so it cannot have `#`, `?` or `%`")
        } else if path.split('/').any(|name| name.len() > MAX_FILE_NAME_LENGTH) {
            Some("a file or directory name has at most 255 bytes")
        } else if path.match_indices('/').any(|(index, _)| spec.files.contains_key(&path[..index])) {
            Some("one of its directories is also a file under `files`")
        } else {
            (config_path.as_ref() == Some(path))
                .then_some("the node's `config`, `config_file` or `ip` is written there")
        }
    };
    let describe = |path: &String| {
        let problem = Problem::at(spec.name.span, format!("`{path}` cannot be a path under `files`"));
        Some(problem.help(find_rule(path)?.to_owned()))
    };
    spec.files.keys().filter_map(describe).collect()
}

/// Rejects duplicate addresses on a segment: two VPCS hosts that boot with the same address both lose it.
fn check_duplicate_addresses(members: &[ManagedNode], wires: &[Wire]) -> Vec<Problem> {
    let addresses: Vec<_> = members.iter().map(get_running_address).collect();
    let mut host_counts: HashMap<Ipv4Addr, usize> = HashMap::new();
    addresses.iter().flatten().for_each(|address| *host_counts.entry(*address).or_default() += 1);
    if host_counts.values().all(|count| *count == 1) {
        return Vec::new();
    }
    let mut adjacency: Adjacency = vec![Vec::new(); members.len()];
    for [a, b] in wires.iter().filter(|wire| !wire.spec.impairment.down).map(|wire| wire.ends) {
        adjacency[a.node].push((a.port, b));
        adjacency[b.node].push((b.port, a));
    }
    let (mut visited_hosts, mut problems) = (HashSet::new(), Vec::new());
    for index in (0..members.len()).filter(|index| addresses[*index].is_some_and(|address| host_counts[&address] > 1)) {
        if visited_hosts.contains(&index) {
            continue;
        }
        let mut owners = HashMap::new();
        for host in list_segment_hosts(members, &adjacency, index) {
            visited_hosts.insert(host);
            let (Some(address), Some(config)) = (addresses[host], &members[host].desired.spec.config) else { continue };
            let owner = *owners.entry(address).or_insert(host);
            if owner != host {
                let (first, second) = (members[owner].name(), members[host].name());
                let problem =
                    Problem::at(config.span, format!("{first} and {second} both have {address} on one segment"));
                problems.push(problem.help("give each host on a segment its own address".to_owned()));
            }
        }
    }
    problems
}

fn get_running_address(member: &ManagedNode) -> Option<Ipv4Addr> {
    if !matches!(member.desired.said.get(&FieldKey::Power), Some(Setting::Power(Power::Started))) {
        return None;
    }
    match member.desired.spec.config.as_deref()? {
        ConfigSpec::Address { ip, .. } => member.desired.said.contains_key(&FieldKey::Config).then(|| ip.addr()),
        _ => vpcs::find_address(get_vpcs_script(member)?),
    }
}

/// Returns, in file order, `source` and the members in its untagged broadcast domain. Only first ports count.
fn list_segment_hosts(members: &[ManagedNode], adjacency: &Adjacency, source: usize) -> Vec<usize> {
    let first_link = adjacency[source].iter().filter(|(port, _)| *port == PortId::default());
    let mut frames: Vec<(End<usize>, Option<u16>)> = first_link.map(|(_, far_end)| (*far_end, None)).collect();
    let (mut hosts, mut flooded) = (vec![source], HashSet::new());
    while let Some((ingress, tag)) = frames.pop() {
        let description = &members[ingress.node].desired.description;
        let get_mode = |port: PortId| switch::mode(&description.properties, port.port);
        let other_ports = adjacency[ingress.node].iter().filter(|(port, _)| *port != ingress.port);
        match description.node_type {
            NodeType::EthernetHub if flooded.insert((ingress.node, tag)) => {
                frames.extend(other_ports.map(|(_, far_end)| (*far_end, tag)));
            }
            NodeType::EthernetSwitch => {
                let vlan = match (get_mode(ingress.port), tag) {
                    (PortMode::Access(_), Some(_)) => continue,
                    (PortMode::Trunk(native), tag) => tag.unwrap_or(native),
                    (PortMode::Access(vlan) | PortMode::Tunnel(vlan), _) => vlan,
                };
                let forward = |(port, far_end): &(PortId, End<usize>)| match get_mode(*port) {
                    PortMode::Trunk(native) => Some((*far_end, (vlan != native).then_some(vlan))),
                    PortMode::Access(own) | PortMode::Tunnel(own) => (own == vlan).then_some((*far_end, None)),
                };
                if flooded.insert((ingress.node, Some(vlan))) {
                    frames.extend(other_ports.filter_map(forward));
                }
            }
            node_type if node_type.has_power() && tag.is_none() && ingress.port == PortId::default() => {
                hosts.push(ingress.node);
            }
            _ => {}
        }
    }
    hosts.sort_unstable();
    hosts.dedup();
    hosts
}
