//! Resolves the file's links to ports, before the nodes exist.

use std::collections::HashMap;

use serde_json::json;

use super::field::Setting;
use super::member::{Fate, ManagedNode};
use super::ports;
use crate::model::port::{self, switch};
use crate::model::{
    End, EndSpec, FieldKey, Lab, LinkSpec, LiveNode, NodeType, Port, Problem, Properties, Value, property,
};

/// A declared link. Its ends identify members by index.
pub struct Wire<'a> {
    pub spec: &'a LinkSpec,
    pub ends: [End<usize>; 2],
}

/// Works out each member's ports, and gives each switch the size and the VLANs that the links ask for.
pub fn resolve<'a>(lab: &'a Lab, members: &mut [ManagedNode]) -> Result<Vec<Wire<'a>>, Vec<Problem>> {
    let index: HashMap<&str, usize> = lab.nodes.iter().enumerate().map(|(i, spec)| (spec.name.as_str(), i)).collect();
    let mut ends = vec![Vec::new(); members.len()];
    for end in lab.links.iter().flat_map(|link| &link.ends) {
        if let Some(&node) = index.get(end.node.as_str()) {
            ends[node].push(end);
        }
    }
    let shaped = members.iter_mut().zip(&ends).map(|(member, ends)| {
        let typed: Vec<&str> = ends.iter().filter_map(|end| end.port.as_deref()).collect();
        let span = member.desired.spec.name.span;
        shape(member, &typed).map_err(|error| Problem::at(span, error.to_string()).help(error.help()))?;
        unnamed_switch_ports(member, ends)
    });
    let problems: Vec<Problem> = shaped.filter_map(Result::err).collect();
    if !problems.is_empty() {
        return Err(problems);
    }
    let wires = wires(lab, &index, members)?;
    for (wire, mode) in wires.iter().filter_map(|wire| Some((wire, wire.spec.mode?))) {
        for end in wire.ends {
            let desired = &mut members[end.node].desired;
            if desired.description.node_type == NodeType::EthernetSwitch {
                desired.said.insert(FieldKey::Vlan(end.port.port), Setting::Vlan(mode));
                switch::set_mode(&mut desired.description.properties, end.port.port, mode);
            }
        }
    }
    Ok(wires)
}

/// Ports are never picked for the user, as the choice would change whenever the file is reordered.
fn unnamed_switch_ports(member: &ManagedNode, ends: &[&EndSpec]) -> Result<(), Problem> {
    let (name, is_switch) = (member.name(), member.desired.description.node_type.grows_ports());
    let Some(first) = ends.iter().find(|end| end.port.is_none() && is_switch && member.ports.len() > 1) else {
        return Ok(());
    };
    let used = ends.iter().filter_map(|end| switch::number(end.port.as_deref()?));
    let free = u64::from(used.max().unwrap_or(0)) + 1;
    let help = match ends.iter().filter(|end| end.span == first.span).count() as u64 {
        1 => format!("write `{name}:e{free}`"),
        count => format!("write `{name}:e{free}..{}`; it grows to the ports that the links name", free + count - 1),
    };
    Err(Problem::at(first.span, format!("{name} has several ports, so the link must say which")).help(help))
}

fn wires<'a>(
    lab: &'a Lab,
    index: &HashMap<&str, usize>,
    members: &[ManagedNode],
) -> Result<Vec<Wire<'a>>, Vec<Problem>> {
    let numbered: Vec<bool> = members.iter().map(|member| member.ports.iter().all(ports::is_numbered)).collect();
    let find = |end: &EndSpec| {
        let unknown = || Problem::at(end.span, format!("there is no node `{}`", end.node));
        let node = *index.get(end.node.as_str()).ok_or_else(unknown)?;
        ports::resolve(&members[node].ports, end.port.as_deref(), numbered[node])
            .map(|port| (node, port))
            .map_err(|error| Problem::at(end.span, format!("{}: {error}", end.node)).help(error.help()))
    };
    let (mut wires, mut problems, mut used) = (Vec::new(), Vec::new(), HashMap::new());
    for spec in &lab.links {
        let found = spec.ends.each_ref().map(|end| find(end).map_err(|problem| problems.push(problem)).ok());
        let [Some(a), Some(b)] = found else { continue };
        problems.extend(refusal(spec, [a, b].map(|(node, port)| (members[node].desired.description.node_type, port))));
        let ends = [a, b].map(|(node, port)| End { node, port: port.id });
        for ((end, typed), far) in ends.iter().zip(&spec.ends).zip(spec.ends.iter().rev()) {
            if let Some(first) = used.insert(*end, &far.node) {
                let port = ports::label(&members[end.node].ports, end.port);
                let problem = Problem::at(typed.span, format!("{}:{port} has two links", typed.node));
                problems.push(problem.help(format!("it is already linked to {first}")));
            }
        }
        wires.push(Wire { spec, ends });
    }
    if problems.is_empty() { Ok(wires) } else { Err(problems) }
}

/// Sets the ports that a member will have, given the port names that its links use.
fn shape(member: &mut ManagedNode, typed: &[&str]) -> Result<(), port::PortError> {
    let description = &mut member.desired.description;
    let node_type = description.node_type;
    if node_type == NodeType::Cloud && description.properties.get(property::PORT_LIST).is_none() && !typed.is_empty() {
        description.properties.set(property::PORT_LIST, host_interfaces(typed));
    }
    member.ports = port::compute(node_type, &description.properties)?;
    if node_type.grows_ports() {
        let needed = ports_needed(&member.ports, typed);
        switch::grow(&mut description.properties, node_type, needed);
        member.ports = port::compute(node_type, &description.properties)?;
    }

    match member.live.filter(|_| member.fate == Fate::Stays && member.hold.is_none()) {
        Some(live) => reshape(member, live, typed),
        None => Ok(()),
    }
}

/// Computes a kept node's ports from its live properties and declared changes, ignoring later template changes.
fn reshape(member: &mut ManagedNode, live: &LiveNode, typed: &[&str]) -> Result<(), port::PortError> {
    let node_type = member.desired.description.node_type;
    let mut properties: Properties = live.description.properties.clone();
    for key in member.known_keys() {
        if let (FieldKey::Property(name), Some(Setting::Property(value))) = (key, member.desired.wanted(key))
            && !property::satisfies(properties.get(name).unwrap_or(&Value::Null), &value)
        {
            properties.set(name, value);
        }
    }
    let needed = if node_type.grows_ports() { ports_needed(&live.ports, typed) } else { 0 };
    member.grows = needed > switch::count(&properties);
    if member.grows {
        switch::grow(&mut properties, node_type, needed);
    }
    let unchanged = properties == live.description.properties;
    member.ports = if unchanged { live.ports.clone() } else { port::compute(node_type, &properties)? };
    Ok(())
}

/// Returns the port count that a switch needs for the names in `typed`, or 0 if it has them all.
fn ports_needed(ports: &[Port], typed: &[&str]) -> u32 {
    let all_numbered = ports.iter().all(ports::is_numbered);
    let lacks = |name: &str, number: u32| {
        number as usize >= ports.len() && (all_numbered || port::resolve(ports, Some(name)).is_err())
    };
    let missing = typed.iter().filter_map(|name| switch::number(name).filter(|number| lacks(name, *number)));
    missing.max().map_or(0, |number| number.saturating_add(1))
}

/// Builds a cloud's port list from the interface `names` in its links, as the default list depends on the host.
fn host_interfaces(names: &[&str]) -> Value {
    let port = |(number, name)| json!({"name": name, "interface": name, "type": "ethernet", "port_number": number});
    names.iter().enumerate().map(port).collect()
}

/// Returns a problem if GNS3 would reject the link, or silently ignore its settings.
fn refusal(spec: &LinkSpec, [(a, a_port), (b, b_port)]: [(NodeType, &Port); 2]) -> Option<Problem> {
    let problem = |message: &str| Problem::at(spec.span, message);
    if a_port.medium != b_port.medium {
        Some(problem("a serial port cannot be linked to an Ethernet port"))
    } else if a.has_host_ports() && b.has_host_ports() {
        Some(problem("GNS3 cannot link clouds and NATs to each other").help("put a switch between them".to_owned()))
    } else if !spec.impairment.is_clean() && !a.can_filter() && !b.can_filter() {
        Some(
            problem("a link between built-in switches or hubs cannot be impaired or set down")
                .help("GNS3 accepts the setting and ignores it; impair a link that ends on a device".to_owned()),
        )
    } else if spec.mode.is_some() && a != NodeType::EthernetSwitch && b != NodeType::EthernetSwitch {
        Some(problem("`vlan` and `trunk` need an end on a built-in Ethernet switch"))
    } else {
        None
    }
}
