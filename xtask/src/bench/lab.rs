//! The labs that are raced, in the forms that labctl and the Python clients read.

use serde_json::{Map, Value, json};

/// The name of every lab, and the start of that of each copy.
const NAME: &str = "bench";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Host,
    Switch,
    Router,
}

#[derive(Clone)]
pub struct Node {
    pub name: String,
    pub kind: Kind,
    ports_in_use: usize,
}

/// A node's index and the number of its port.
pub type End = (usize, usize);

#[derive(Clone, Default)]
pub struct Lab {
    pub nodes: Vec<Node>,
    pub links: Vec<[End; 2]>,
    pub started: bool,
    /// One for each student. With none, there is no roster.
    pub copies: usize,
}

impl Kind {
    fn template_and_type(self) -> (&'static str, &'static str) {
        match self {
            Self::Host => ("VPCS", "vpcs"),
            Self::Switch => ("Ethernet switch", "ethernet_switch"),
            Self::Router => ("FRR", "qemu"),
        }
    }
}

impl Lab {
    /// Running hosts on a chain of switches. A shorter chain is the start of a longer one.
    pub fn chain(switches: usize, hosts_each: usize) -> Self {
        let (mut lab, mut previous) = (Self { started: true, ..Self::default() }, None);
        for _ in 0..switches {
            let switch = lab.add(Kind::Switch);
            if let Some(previous) = previous.replace(switch) {
                lab.join(previous, switch);
            }
            for _ in 0..hosts_each {
                let host = lab.add(Kind::Host);
                lab.join(host, switch);
            }
        }
        lab
    }

    /// Stopped hosts, back to back.
    pub fn pairs(count: usize) -> Self {
        let mut lab = Self::default();
        for _ in 0..count {
            let (a, b) = (lab.add(Kind::Host), lab.add(Kind::Host));
            lab.join(a, b);
        }
        lab
    }

    /// Stopped nodes in a circle, each joined to those that are these many places further on.
    pub fn circle(kind: Kind, count: usize, strides: &[usize]) -> Self {
        let mut lab = Self::default();
        let nodes: Vec<usize> = (0..count).map(|_| lab.add(kind)).collect();
        for stride in strides {
            nodes.iter().for_each(|node| lab.join(*node, (node + stride) % count));
        }
        lab
    }

    pub fn count(&self, kind: Kind) -> usize {
        self.nodes.iter().filter(|node| node.kind == kind).count()
    }

    pub fn projects(&self) -> Vec<String> {
        if self.copies == 0 {
            vec![NAME.to_owned()]
        } else {
            (1..=self.copies).map(|n| format!("{NAME}-s{n}")).collect()
        }
    }

    pub fn roster(&self) -> String {
        (1..=self.copies).fold("id,n\n".to_owned(), |roster, n| roster + &format!("s{n},{n}\n"))
    }

    /// The lab file. It has no positions, so labctl lays the nodes out.
    pub fn file(&self) -> Value {
        let node = |node: &Node| {
            let mut keys = json!({"template": node.kind.template_and_type().0});
            if !self.started && node.kind != Kind::Switch {
                keys["state"] = json!("stopped");
            }
            (node.name.clone(), keys)
        };
        let end = |end: End| format!("{}:{}", self.nodes[end.0].name, self.port_name(end));
        let links: Vec<String> = self.links.iter().map(|ends| ends.map(end).join(" -- ")).collect();
        json!({"name": NAME, "nodes": self.nodes.iter().map(node).collect::<Map<_, _>>(), "links": links})
    }

    /// What `job.py` reads: all that this lab has beyond `existing`.
    pub fn job(&self, action: &str, existing: &Self) -> Value {
        let node = |(index, node): (usize, &Node)| {
            let (template, node_type) = node.kind.template_and_type();
            let (ports, x, y) = (node.ports_in_use.max(8), index % 10 * 250, index / 10 * 250);
            json!({"name": node.name, "template": template, "node_type": node_type, "ports": ports, "x": x, "y": y})
        };
        let end = |end: End| {
            let (name, (adapter, port)) = (&self.nodes[end.0].name, self.port_numbers(end));
            json!({"node": name, "port": self.port_name(end), "adapter_number": adapter, "port_number": port})
        };
        json!({
            "action": action,
            "projects": self.projects(),
            "nodes": self.nodes.iter().enumerate().skip(existing.nodes.len()).map(node).collect::<Value>(),
            "links": self.links.iter().skip(existing.links.len()).map(|ends| json!(ends.map(end))).collect::<Value>(),
            "start": self.started,
        })
    }

    /// Returns GNS3's adapter and port numbers.
    pub fn port_numbers(&self, (node, port): End) -> (usize, usize) {
        if self.nodes[node].kind == Kind::Router { (port, 0) } else { (0, port) }
    }

    fn port_name(&self, (node, port): End) -> String {
        format!("{}{port}", if self.nodes[node].kind == Kind::Router { "eth" } else { "Ethernet" })
    }

    fn add(&mut self, kind: Kind) -> usize {
        self.nodes.push(Node { name: format!("N{:04}", self.nodes.len() + 1), kind, ports_in_use: 0 });
        self.nodes.len() - 1
    }

    fn join(&mut self, a: usize, b: usize) {
        let ends = [a, b].map(|node| {
            self.nodes[node].ports_in_use += 1;
            (node, self.nodes[node].ports_in_use - 1)
        });
        self.links.push(ends);
    }
}
