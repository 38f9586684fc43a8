//! The drawable representation of a lab.

use std::collections::HashMap;

use serde::Serialize;

use super::graph::Graph;
use super::{Node, Role, place};
use crate::model::{EndSpec, Lab, LinkSpec, LiveNode, NodeSpec, NodeType, Position, Template, TemplateBase, port};

/// The nodes, links and notes of a lab, with their positions.
#[derive(Clone, Debug, Serialize)]
pub struct Diagram {
    pub name: String,
    pub nodes: Vec<Figure>,
    pub links: Vec<Line>,
    pub notes: Vec<Caption>,
}

/// A node of a diagram.
#[derive(Clone, Debug, Serialize)]
pub struct Figure {
    pub name: String,
    pub template: String,
    pub role: Role,
    pub at: Position,
}

/// A link of a diagram.
#[derive(Clone, Debug, Serialize)]
pub struct Line {
    /// Indexes into `Diagram::nodes`.
    pub ends: [usize; 2],
    /// Empty where neither the file nor the node's type tells the port's name.
    pub ports: [String; 2],
    /// Its VLAN and impairments, if it has any.
    pub label: String,
    pub down: bool,
}

/// A note of a diagram.
#[derive(Clone, Debug, Serialize)]
pub struct Caption {
    pub text: String,
    pub at: Option<Position>,
}

impl Diagram {
    /// `live` holds the nodes that exist, by their names in the file, and `templates` the server's. Both may be empty.
    pub fn of(lab: &Lab, live: &HashMap<&str, &LiveNode>, templates: &[Template]) -> Self {
        let index: HashMap<&str, usize> = lab.nodes.iter().enumerate().map(|(i, it)| (it.name.as_str(), i)).collect();
        let live: Vec<_> = lab.nodes.iter().map(|spec| live.get(spec.name.as_str()).copied()).collect();
        let nodes: Vec<Node> = (lab.nodes.iter().zip(&live))
            .map(|(spec, live)| Node {
                name: &spec.name,
                node_type: live.map_or_else(|| node_type(lab, spec, templates), |live| live.description.node_type),
                at: spec.at.or(live.map(|live| live.description.position)),
            })
            .collect();
        let line = |link: &LinkSpec| {
            let [a, b] = link.ends.each_ref().map(|end| index.get(end.node.as_str()).copied());
            let ends = [a?, b?];
            let ports = [0, 1].map(|side| port_name(&link.ends[side], nodes[ends[side]].node_type, live[ends[side]]));
            let impairment = (!link.impairment.is_clean()).then(|| link.impairment.to_string());
            let label: Vec<String> = link.mode.map(|mode| mode.to_string()).into_iter().chain(impairment).collect();
            Some(Line { ends, ports, label: label.join(", "), down: link.impairment.down })
        };
        let links: Vec<Line> = lab.links.iter().filter_map(line).collect();
        let pairs: Vec<(usize, usize)> = links.iter().map(|line| line.ends.into()).collect();

        let graph = Graph::new(&nodes, &pairs);
        let roles: HashMap<usize, Role> = graph.vertices().map(|it| (graph.id(it), graph.role(it))).collect();
        let figure = |(id, (spec, at)): (usize, (&NodeSpec, Position))| Figure {
            name: spec.name.value.clone(),
            template: spec.template.value.clone(),
            role: roles[&id],
            at,
        };
        Self {
            name: lab.project_name(),
            nodes: lab.nodes.iter().zip(place(&nodes, &pairs)).enumerate().map(figure).collect(),
            links,
            notes: lab.notes.iter().map(|note| Caption { text: note.text.clone(), at: note.at }).collect(),
        }
    }
}

/// Returns the node's type. An unknown template defaults to QEMU, the most common type.
fn node_type(lab: &Lab, spec: &NodeSpec, templates: &[Template]) -> NodeType {
    let name = match lab.templates.iter().find(|own| own.name == *spec.template).map(|own| &own.base) {
        Some(TemplateBase::Type(node_type)) => return *node_type,
        Some(TemplateBase::Server(name)) => name,
        None => &spec.template,
    };
    let mut known = templates.iter().map(|it| (it.name.as_str(), it.node_type)).chain(Template::BUILT_IN);
    known.find(|(known, _)| known.eq_ignore_ascii_case(name)).map_or(NodeType::Qemu, |(_, node_type)| node_type)
}

fn port_name(end: &EndSpec, node_type: NodeType, live: Option<&LiveNode>) -> String {
    let only_port = || {
        let ports = match (live, node_type) {
            (Some(live), _) => live.ports.clone(),
            (None, NodeType::Vpcs | NodeType::Nat) => port::compute(node_type, &Default::default()).ok()?,
            (None, _) => return None,
        };
        Some(port::spelling(&ports, port::resolve(&ports, None).ok()?.id))
    };
    end.port.clone().or_else(only_port).unwrap_or_default()
}
