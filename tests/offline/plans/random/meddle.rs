//! Random changes by hand. They choose by name, so that they do not depend on ids.

use labctl::model::{LiveNode, NodeType, PortMode, Position, Power, config, port};

use super::Rng;
use super::file::{NAMES, TEMPLATES};
use crate::plans::simulator::Simulator;

/// A config line that only a person saves.
pub const WORK: &str = "echo my work";

/// Makes one change, and says what it was.
pub fn meddle(server: &mut Simulator, rng: &mut Rng) -> Option<String> {
    let mut nodes = server.live.project.as_ref()?.nodes.clone();
    nodes.sort_by(|a, b| a.description.name.cmp(&b.description.name));
    let (node, other) = (rng.pick(&nodes)?, rng.pick(&nodes)?);
    let (name, node_type) = (node.description.name.as_str(), node.description.node_type);
    let free = if rng.one_in(2) { rng.pick(&NAMES) } else { rng.pick(&["X", "Y"]) };
    let free = free.filter(|name| server.project().node(name).is_none());
    let mut any_port = |node: &LiveNode| Some(format!("{}:{}", node.description.name, rng.pick(&node.ports)?.id));
    let (end, far) = (any_port(&node)?, any_port(&other)?);
    server.open();
    Some(match rng.below(17) {
        0 => {
            server.delete_node(name);
            format!("deleted {name}")
        }
        1 | 2 => {
            let (new, template) = (free?, rng.pick(&TEMPLATES)?);
            server.add_node(new, template);
            let plugged = server.link_at(&end).is_none().then(|| server.plug(&format!("{new}:@0/0"), &end));
            format!("added {new}, a {template}{}", plugged.map(|()| format!(", on {end}")).unwrap_or_default())
        }
        3 | 4 => {
            server.rename_node(name, free?);
            format!("renamed {name} to {}", free?)
        }
        5 | 6 if node_type.has_power() => {
            let pauses = node.power == Power::Started && node_type.can_suspend() && rng.one_in(2);
            let power = if pauses { Power::Suspended } else { rng.pick(&[Power::Started, Power::Stopped])? };
            server.switch(name, power);
            format!("{power} {name}")
        }
        7 | 8 if config::is_file(node_type) => {
            server.save_line(name, WORK);
            format!("saved the config of {name}")
        }
        7 if node_type == NodeType::Qemu => {
            server.set_property(name, "ram", 64);
            format!("changed the ram of {name}")
        }
        7 | 8 if node_type == NodeType::EthernetSwitch => {
            let port = rng.pick(&[0, 1, 2])?;
            port::switch::set_mode(&mut server.describe(name).properties, port, PortMode::Access(99));
            format!("changed the VLAN of {name}:e{port}")
        }
        9 => {
            server.describe(name).position = Position { x: 77, y: 77 };
            format!("dragged {name}")
        }
        10 => {
            server.unplug(&end);
            format!("unplugged {end}")
        }
        11 | 12 if node.id != other.id => {
            server.unplug(&end);
            server.unplug(&far);
            server.plug(&end, &far);
            format!("plugged {end} into {far}")
        }
        13 => {
            server.link_at(&end)?.impairment.delay_ms = 7;
            format!("delayed {end}")
        }
        14 => {
            let text = format!("note{}-{}", rng.below(2), rng.below(2));
            match (server.drawing(&text), rng.below(3)) {
                (None, _) => drop(server.draw("my drawing")),
                (Some(drawing), 0) => drawing.position = Position { x: 77, y: 77 },
                (Some(drawing), 1) => drawing.text = Some(format!("{text} edited")),
                (Some(_), _) => server.project().drawings.retain(|drawing| drawing.text.as_ref() != Some(&text)),
            }
            format!("meddled with {text}")
        }
        15 => {
            server.close();
            server.project().auto_close = rng.one_in(2);
            "closed the project".to_owned()
        }
        16 if rng.one_in(2) => {
            server.restore();
            "restored a snapshot".to_owned()
        }
        _ => return None,
    })
}
