//! Random lab files, and random edits to them.

use std::collections::BTreeMap;

use super::Rng;

/// Few names, some inside others, so that they collide.
pub const NAMES: [&str; 8] = ["A", "A1", "A10", "B", "C", "D", "E", "F"];
pub const TEMPLATES: [&str; 7] = ["VPCS", "VPCS", "FRR", "FRR", "Ethernet switch", "c3725", "Alpine"];
pub const SECRET: &str = "hunter2";

#[derive(Clone, Default)]
pub struct File {
    nodes: Vec<Node>,
    links: Vec<Link>,
    notes: BTreeMap<usize, String>,
}

#[derive(Clone)]
struct Node {
    name: &'static str,
    template: &'static str,
    was: Option<&'static str>,
    adapters: Option<usize>,
    /// Only on a node that comes earlier, so that there is no cycle.
    after: Option<&'static str>,
    properties: BTreeMap<&'static str, String>,
    keys: BTreeMap<&'static str, String>,
}

#[derive(Clone)]
struct Link {
    ends: [(&'static str, usize); 2],
    vlan: Option<usize>,
    impairment: &'static str,
}

impl Node {
    fn ports(&self) -> Vec<usize> {
        match self.template {
            "VPCS" => vec![0],
            "FRR" => (0..self.adapters.unwrap_or(3)).collect(),
            "Ethernet switch" => vec![0, 1, 2, 9],
            _ => vec![0, 1],
        }
    }

    fn port_id(&self, port: usize) -> String {
        if matches!(self.template, "FRR" | "Alpine") { format!("@{port}/0") } else { format!("@0/{port}") }
    }

    fn is_switch(&self) -> bool {
        self.template == "Ethernet switch"
    }

    fn vary(&mut self, rng: &mut Rng) {
        let n = rng.below(3);
        let (key, value) = match (rng.below(9), self.template) {
            (0, _) => ("at", format!("[{n}00, 0]")),
            (1, _) => ("symbol", format!("icon{n}.svg")),
            (_, "Ethernet switch") => return,
            (2, "VPCS") | (3, _) => ("state", "stopped".to_owned()),
            (2, _) => ("state", "suspended".to_owned()),
            (4, "FRR") => return self.adapters = rng.pick(&[None, Some(2), Some(5)]).flatten(),
            (5, "FRR") => return toggle(&mut self.properties, "ram", format!("{}", 256 << n), rng),
            (5, "Alpine") => return toggle(&mut self.properties, "environment", format!("TOKEN={SECRET}{n}"), rng),
            (5, "c3725") => return toggle(&mut self.properties, "usage", format!("use{n}"), rng),
            (_, "VPCS") => ("config", format!(r#""ip 10.0.0.{n}/24\necho ping A10\n""#)),
            (_, "Alpine") => ("config", format!(r#""auto eth{n}\n""#)),
            _ => {
                let more: String = (0..n).map(|line| format!(r"ip route {line}\n")).collect();
                ("config", format!(r#""hostname %h\nenable secret {SECRET}\n{more}""#))
            }
        };
        toggle(&mut self.keys, key, value, rng);
    }

    fn yaml(&self) -> String {
        let adapters = self.adapters.map(|count| format!("adapters: {count}"));
        let properties: Vec<_> = self.properties.iter().map(|(k, v)| format!("{k}: {v}")).chain(adapters).collect();
        let mut keys = vec![format!("template: {}", self.template)];
        keys.extend(self.was.map(|name| format!("was: {name}")));
        keys.extend(self.after.map(|name| format!("after: [{name}]")));
        keys.extend((!properties.is_empty()).then(|| format!("properties: {{{}}}", properties.join(", "))));
        keys.extend(self.keys.iter().map(|(key, value)| format!("{key}: {value}")));
        format!("  {}: {{{}}}\n", self.name, keys.join(", "))
    }
}

fn toggle<K: Ord>(map: &mut BTreeMap<K, String>, key: K, value: String, rng: &mut Rng) {
    if map.remove(&key).is_none() || !rng.one_in(3) {
        map.insert(key, value);
    }
}

impl File {
    pub fn new(rng: &mut Rng) -> Self {
        let mut file = Self::default();
        (0..2 + rng.below(4)).for_each(|_| file.add_node(rng));
        (0..rng.below(10)).for_each(|_| file.add_link(rng));
        file.edit(rng);
        file
    }

    pub fn edit(&mut self, rng: &mut Rng) {
        let index = rng.below(self.nodes.len());
        match rng.below(16) {
            0 => self.add_node(rng),
            1 if self.nodes.len() > 1 => drop(self.nodes.remove(index)),
            2 | 3 => self.rename(index, rng),
            4 => self.nodes[index] = self.node(self.nodes[index].name, rng),
            5 => self.nodes[index].after = rng.pick(&self.nodes[..index]).map(|node| node.name),
            6 => toggle(&mut self.notes, rng.below(2), format!("{}, at: [{}, 0]", index % 2, index % 3), rng),
            7 | 8 => self.add_link(rng),
            9 if !self.links.is_empty() => drop(self.links.remove(rng.below(self.links.len()))),
            10 | 11 if !self.links.is_empty() => {
                let ends = self.links.remove(rng.below(self.links.len())).ends;
                self.links.push(Link::new(ends, rng));
            }
            _ => self.nodes[index].vary(rng),
        }
        self.mend();
    }

    fn node(&self, name: &'static str, rng: &mut Rng) -> Node {
        let (template, none) = (rng.pick(&TEMPLATES).unwrap(), BTreeMap::new);
        let mut node =
            Node { name, template, was: None, adapters: None, after: None, properties: none(), keys: none() };
        (0..rng.below(4)).for_each(|_| node.vary(rng));
        node
    }

    fn free_name(&self, rng: &mut Rng) -> Option<&'static str> {
        rng.pick(&NAMES).filter(|name| self.find(name).is_none())
    }

    fn find(&self, name: &str) -> Option<&Node> {
        self.nodes.iter().find(|node| node.name == name)
    }

    fn add_node(&mut self, rng: &mut Rng) {
        let node = self.free_name(rng).map(|name| self.node(name, rng));
        self.nodes.extend(node);
    }

    fn rename(&mut self, index: usize, rng: &mut Rng) {
        let Some(new) = self.free_name(rng) else { return };
        let old = std::mem::replace(&mut self.nodes[index].name, new);
        self.nodes[index].was = Some(old);
        self.links.iter_mut().flat_map(|link| &mut link.ends).filter(|end| end.0 == old).for_each(|end| end.0 = new);
    }

    /// The new link takes its ports from any that had them.
    fn add_link(&mut self, rng: &mut Rng) {
        let ends = [(); 2].map(|()| {
            let node = &self.nodes[rng.below(self.nodes.len())];
            (node.name, rng.pick(&node.ports()).unwrap())
        });
        if ends[0].0 != ends[1].0 {
            self.links.retain(|link| !link.ends.iter().any(|end| ends.contains(end)));
            self.links.push(Link::new(ends, rng));
        }
    }

    /// Takes out whatever an edit has made invalid.
    fn mend(&mut self) {
        let old = self.clone();
        let exists = |(name, port): &(&str, usize)| old.find(name).is_some_and(|node| node.ports().contains(port));
        self.links.retain(|link| link.ends.iter().all(exists));
        for (index, node) in self.nodes.iter_mut().enumerate() {
            node.was = node.was.filter(|name| old.find(name).is_none());
            node.after = node.after.filter(|name| old.nodes[..index].iter().any(|other| other.name == *name));
        }
    }

    pub fn yaml(&self) -> String {
        let nodes: String = self.nodes.iter().map(Node::yaml).collect();
        let links: String = self.links.iter().map(|link| link.yaml(self)).collect();
        let notes: String = self.notes.iter().map(|(n, rest)| format!("  n{n}: {{text: note{n}-{rest}}}\n")).collect();
        format!("name: random\nnodes:\n{nodes}links:\n{links}notes:\n{notes}")
    }
}

impl Link {
    fn new(ends: [(&'static str, usize); 2], rng: &mut Rng) -> Self {
        let impairment = rng.pick(&["", "", "", ", delay: 20ms", ", loss: 10%", ", state: down"]).unwrap();
        Self { ends, vlan: rng.pick(&[None, Some(10), Some(20)]).flatten(), impairment }
    }

    fn yaml(&self, file: &File) -> String {
        let nodes = self.ends.map(|(name, _)| file.find(name).unwrap());
        let [a, b] = [0, 1].map(|end| format!("{}:{}", nodes[end].name, nodes[end].port_id(self.ends[end].1)));
        let switches = nodes.iter().filter(|node| node.is_switch()).count();
        let vlan = self.vlan.filter(|_| switches > 0).map(|vlan| format!(", vlan: {vlan}")).unwrap_or_default();
        format!("  - {{link: {a} -- {b}{vlan}{}}}\n", if switches < 2 { self.impairment } else { "" })
    }
}
