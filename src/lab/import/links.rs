//! Links by port name, with their VLANs and impairments.

use std::collections::{BTreeMap, HashMap};

use super::{ImportWarnings, Named};
use crate::lab::write::{Entries, Item, entry};
use crate::model::port::{self, switch};
use crate::model::{Cable, End, Impairment, LiveLink, NodeType, PortId, PortMode, is_vlan};

/// A node's ports that have a link, each with the VLAN setting that the link's keys give it.
pub type Plugs = BTreeMap<PortId, Option<PortMode>>;

pub struct Cabling {
    pub links: Vec<([String; 2], Entries)>,
    /// The linked ports of each node, by node index.
    pub plugs: Vec<Plugs>,
}

pub fn describe(nodes: &[Named], links: &[LiveLink], remarks: &mut ImportWarnings) -> Cabling {
    let index: HashMap<_, _> = nodes.iter().enumerate().map(|(index, node)| (node.live.id, index)).collect();
    let mut cables: Vec<(Cable<usize>, &Impairment)> = links
        .iter()
        .filter_map(|link| Some((link.cable.map(|id| index.get(id).copied())?, &link.impairment)))
        .collect();
    remarks.count("links to a node that is gone", links.len() - cables.len());
    cables.sort_by_key(|(cable, _)| *cable);

    let mut cabling = Cabling { links: Vec::new(), plugs: vec![Plugs::new(); nodes.len()] };
    for (cable, impairment) in cables {
        let ends = cable.ends();
        let written = ends.map(|end| end_text(&nodes[end.node], end.port));
        let name = written.join(" -- ");
        if let Some(fault) = fault(ends, nodes, &cabling.plugs) {
            remarks.add(fault, &name);
            continue;
        }
        let mode = shared_mode(ends, nodes);
        for end in ends {
            cabling.plugs[end.node].insert(end.port, mode);
        }
        let mut keys = mode_keys(mode);
        if ends.iter().any(|end| nodes[end.node].live.description.node_type.can_filter()) {
            keys.extend(impairment_keys(impairment));
            if impairment.drop_every != 0 {
                remarks.add("the filter that drops every nth packet", &name);
            }
        } else if !impairment.is_clean() {
            remarks.add("impairments that GNS3 ignores between built-in switches", &name);
        }
        cabling.links.push((written, keys));
    }
    cabling
}

fn end_text(node: &Named, id: PortId) -> String {
    match &node.live.ports[..] {
        [only] if only.id == id => node.name.clone(),
        ports => format!("{}:{}", node.name, port::spelling(ports, id)),
    }
}

/// Returns the reason why an existing link could not be recreated from a lab file, if any.
fn fault([a, b]: &[End<usize>; 2], nodes: &[Named], plugs: &[Plugs]) -> Option<&'static str> {
    if [a, b].iter().any(|end| nodes[end.node].live.ports.iter().all(|port| port.id != end.port)) {
        Some("links to a port that the node does not have")
    } else if [a, b].iter().any(|end| plugs[end.node].contains_key(&end.port)) {
        Some("second links on one port")
    } else {
        (a.node == b.node).then_some("links from a node to itself")
    }
}

/// Returns the port mode that all switch ends share. A link's keys apply to both ends, so differing modes stay in the
/// switches' port lists.
fn shared_mode(ends: &[End<usize>; 2], nodes: &[Named]) -> Option<PortMode> {
    let mut modes = ends.iter().filter_map(|end| {
        let node = &nodes[end.node].live.description;
        (node.node_type == NodeType::EthernetSwitch).then(|| switch::mode(&node.properties, end.port.port))
    });
    let mode = modes.next()?;
    let has_keys =
        matches!(mode, PortMode::Access(vlan) | PortMode::Trunk(vlan) if is_vlan(vlan)) && mode != PortMode::default();
    (has_keys && modes.all(|other| other == mode)).then_some(mode)
}

fn mode_keys(mode: Option<PortMode>) -> Entries {
    match mode {
        Some(PortMode::Access(vlan)) => vec![entry("vlan", vlan)],
        Some(PortMode::Trunk(1)) => vec![entry("trunk", Item::Flag(true))],
        Some(PortMode::Trunk(native)) => vec![entry("trunk", Item::Flag(true)), entry("native_vlan", native)],
        Some(PortMode::Tunnel(_)) | None => Vec::new(),
    }
}

fn impairment_keys(impairment: &Impairment) -> Entries {
    let Impairment { delay_ms, jitter_ms, loss_percent, corrupt_percent, drop, down, .. } = impairment;
    let amount = |key, amount: u16, unit| (amount > 0).then(|| entry(key, format!("{amount}{unit}")));
    let keys = [
        amount("delay", *delay_ms, "ms"),
        amount("jitter", *jitter_ms, "ms").filter(|_| *delay_ms > 0),
        amount("loss", (*loss_percent).into(), "%"),
        amount("corrupt", (*corrupt_percent).into(), "%"),
        drop.as_deref().map(str::trim).filter(|drop| !drop.is_empty()).map(|drop| entry("drop", drop)),
        down.then(|| entry("state", "down")),
    ];
    keys.into_iter().flatten().collect()
}
