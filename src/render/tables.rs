//! The tables that read-only commands print.

use super::text::{count, table};
use crate::ops::inspect::{PortInfo, Status, Summary, TemplateInfo};

pub fn summary(summary: &Summary) -> String {
    let Summary { name, nodes, links, tests } = summary;
    format!("{name} is valid: {}, {}, {}.\n", count(*nodes, "node"), count(*links, "link"), count(*tests, "test"))
}

pub fn status(status: &Status) -> String {
    let present = status.nodes.iter().map(|node| {
        [
            node.name.clone(),
            node.node_type.to_string(),
            node.state.map_or("-".to_owned(), |state| state.to_string()),
            node.console.clone().unwrap_or_default(),
            if node.in_file { String::new() } else { "not in the file".to_owned() },
        ]
    });
    let missing = status.missing.iter().map(|name| [name, "", "missing", "", ""].map(str::to_owned));
    let closed = if status.open { "" } else { "The project is closed; `labctl start` opens it.\n" };
    table(["NODE", "TYPE", "STATE", "CONSOLE", ""], present.chain(missing)) + closed
}

pub fn templates(templates: &[TemplateInfo]) -> String {
    let row = |template: &TemplateInfo| {
        let ports = match &template.ports[..] {
            [first, _, _, .., last] => format!("{first} .. {last} ({})", template.ports.len()),
            few => few.join(", "),
        };
        [template.name.clone(), template.node_type.to_string(), ports]
    };
    table(["TEMPLATE", "TYPE", "PORTS"], templates.iter().map(row))
}

pub fn ports(ports: &[PortInfo]) -> String {
    let row = |port: &PortInfo| {
        let settings = [port.mode.map(|mode| mode.to_string()), port.impairment.as_ref().map(ToString::to_string)];
        [
            port.name.clone(),
            port.short_name.clone(),
            format!("@{}/{}", port.adapter, port.port),
            port.peer.clone().unwrap_or_default(),
            settings.into_iter().flatten().collect::<Vec<_>>().join(", "),
        ]
    };
    table(["PORT", "SHORT", "NUMBER", "PEER", ""], ports.iter().map(row))
}
