//! What people do to a project in GNS3's own interface.

use std::collections::HashMap;

use labctl::model::{Cable, End, Impairment, LiveDrawing, LiveLink, NodeDescription, Position, Power, Value, port};
use uuid::Uuid;

use super::simulator::Simulator;

impl Simulator {
    pub fn id(&mut self, name: &str) -> Uuid {
        self.project().node(name).unwrap_or_else(|| panic!("there is no node {name}")).id
    }

    pub fn add_node(&mut self, name: &str, template: &str) -> Uuid {
        let template = self.live.templates.iter().find(|other| other.name == template).unwrap().clone();
        let description = NodeDescription {
            name: name.to_owned(),
            node_type: template.node_type,
            template_id: Some(template.id),
            compute: "local".to_owned(),
            position: Position { x: 900, y: 900 },
            symbol: template.symbol,
            properties: template.properties,
        };
        let id = self.noise.id();
        self.create(id, description);
        id
    }

    pub fn delete_node(&mut self, name: &str) {
        let id = self.id(name);
        self.delete(id);
    }

    pub fn rename_node(&mut self, name: &str, to: &str) {
        let id = self.id(name);
        self.rename(id, to);
    }

    pub fn switch(&mut self, name: &str, power: Power) {
        let id = self.id(name);
        self.power(id, power);
    }

    pub fn describe(&mut self, name: &str) -> &mut NodeDescription {
        let id = self.id(name);
        &mut self.node(id).description
    }

    pub fn set_property(&mut self, name: &str, property: &str, value: impl Into<Value>) {
        self.describe(name).properties.set(property, value);
    }

    pub fn config_of(&mut self, name: &str) -> String {
        let id = self.id(name);
        self.config(id)
    }

    /// Adds a line to a node's startup config.
    pub fn save_line(&mut self, name: &str, line: &str) {
        let (id, text) = (self.id(name), self.config_of(name));
        self.set_config(id, format!("{text}{line}\n"));
    }

    /// Finds `NODE:PORT`, or `NODE` for one with a single port.
    fn end(&mut self, text: &str) -> End<Uuid> {
        let (name, port) = text.split_once(':').map_or((text, None), |(name, port)| (name, Some(port)));
        let node = self.id(name);
        End { node, port: port::resolve(&self.node(node).ports, port).unwrap().id }
    }

    pub fn plug(&mut self, a: &str, b: &str) {
        let (id, cable) = (self.noise.id(), Cable::new(self.end(a), self.end(b)));
        self.link(LiveLink { id, cable, impairment: Impairment::default(), paused: false });
    }

    pub fn unplug(&mut self, end: &str) {
        let end = self.end(end);
        self.project().links.retain(|link| !link.cable.ends().contains(&end));
    }

    pub fn link_at(&mut self, end: &str) -> Option<&mut LiveLink> {
        let end = self.end(end);
        self.project().links.iter_mut().find(|link| link.cable.ends().contains(&end))
    }

    pub fn draw(&mut self, text: &str) -> Uuid {
        let id = self.noise.id();
        let position = Position { x: 5, y: 5 };
        self.project().drawings.push(LiveDrawing::new(id, Some(text.to_owned()), position));
        id
    }

    pub fn drawing(&mut self, text: &str) -> Option<&mut LiveDrawing> {
        self.project().drawings.iter_mut().find(|drawing| drawing.text.as_deref() == Some(text))
    }

    /// Restores a snapshot, or imports an export: all is as it was, but stopped and under new ids.
    pub fn restore(&mut self) {
        self.close();
        let mut project = self.project().clone();
        let renewed: HashMap<Uuid, Uuid> = project.nodes.iter().map(|node| (node.id, self.noise.id())).collect();
        project.nodes.iter_mut().for_each(|node| node.id = renewed[&node.id]);
        project.drawings.iter_mut().for_each(|drawing| drawing.id = self.noise.id());
        for link in &mut project.links {
            (link.id, link.cable) = (self.noise.id(), link.cable.map(|id| Some(renewed[id])).unwrap());
        }
        self.disks = self.disks.iter().filter_map(|(id, disk)| Some((*renewed.get(id)?, disk.clone()))).collect();
        self.live.project = Some(project);
        self.open();
    }
}
