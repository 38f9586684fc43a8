//! A model of one GNS3 project. Its rules are written out here, and not taken from the planner's tables.

use std::collections::{BTreeMap, BTreeSet};

use labctl::model::{
    Compute, Lab, Live, LiveDrawing, LiveLink, LiveNode, NodeDescription, NodeType, Power, Project, Properties, Record,
    Template, Version, config, port,
};
use labctl::plan::{self, Action, Edge, Options, Plan, StepId};
use serde_json::json;
use uuid::Uuid;

use super::random::Rng;

/// A server with at most one project.
#[derive(Clone)]
pub struct Simulator {
    /// All there is to see, every node file included.
    pub live: Live,
    /// The lines that each QEMU guest has saved on its disk.
    pub disks: BTreeMap<Uuid, Vec<String>>,
    /// Running configs that differ from the startup config.
    pub unsaved: BTreeMap<Uuid, String>,
    booting: BTreeSet<Uuid>,
    /// The source of ids and of the order of lists, on which no plan may depend.
    pub noise: Rng,
}

/// How a run goes wrong.
#[derive(Clone, Copy, Debug)]
pub enum InjectedFailure {
    None,
    /// Killed after this many steps, of which the last `unrecorded` never reached the record.
    Killed {
        steps: usize,
        unrecorded: usize,
    },
    /// One step in this many fails, before or after it takes effect.
    Failures(usize),
}

impl Simulator {
    pub fn new(version: Version, mut noise: Rng) -> Self {
        let router = json!({"adapters": 3, "ram": 128, "port_name_format": "eth{0}", "hda_disk_image": "frr.qcow2"});
        let ios = json!({"platform": "c3725", "image": "ios.bin", "slot0": "GT96100-FE", "startup_config": "base.txt"});
        let templates = [
            ("VPCS", NodeType::Vpcs, json!({"base_script_file": "vpcs_base_config.txt"})),
            ("FRR", NodeType::Qemu, router),
            ("Desktop", NodeType::Qemu, json!({"adapters": 1, "console_type": "vnc"})),
            ("c3725", NodeType::Dynamips, ios),
            ("Alpine", NodeType::Docker, json!({"image": "alpine", "adapters": 2})),
            ("Ethernet switch", NodeType::EthernetSwitch, json!({})),
            ("Ethernet hub", NodeType::EthernetHub, json!({})),
            ("NAT", NodeType::Nat, json!({})),
        ];
        let templates = templates.map(|(name, node_type, properties)| Template {
            name: name.to_owned(),
            id: noise.id(),
            node_type,
            builtin: false,
            symbol: Some(format!(":/symbols/{node_type}.svg")),
            compute: None,
            properties: serde_json::from_value(properties).unwrap(),
        });
        let computes = [("local", true), ("rack", true), ("attic", false)];
        let live = Live {
            version,
            templates: templates.into(),
            computes: computes.map(|(id, connected)| Compute { id: id.into(), name: id.into(), connected }).into(),
            missing_images: BTreeSet::new(),
            concealed: BTreeMap::new(),
            unread_files: BTreeSet::new(),
            project: None,
        };
        Self { live, disks: BTreeMap::new(), unsaved: BTreeMap::new(), booting: BTreeSet::new(), noise }
    }

    /// What a command reads: only the files that planning asks for, and every list in any order.
    pub fn observe(&mut self, lab: &Lab, options: &Options) -> Live {
        let mut live = self.live.clone();
        self.noise.shuffle(&mut live.templates);
        if let Some(project) = &mut live.project {
            self.noise.shuffle(&mut project.nodes);
            self.noise.shuffle(&mut project.links);
            self.noise.shuffle(&mut project.drawings);
            let asked = plan::files_to_read(lab, project, options);
            for node in &mut project.nodes {
                node.files.retain(|path, _| asked.contains(&(node.id, path.clone())));
            }
        }
        live
    }

    /// Runs a plan in one of the orders that its graph allows.
    pub fn run(&mut self, plan: &Plan, rng: &mut Rng, injected_failure: InjectedFailure) {
        let mut record = plan.record.clone();
        if let Some(record) = &mut record {
            plan.steps().for_each(|(_, step)| plan::enter(record, &step.before, None));
        }
        let (limit, recorded) = match injected_failure {
            InjectedFailure::Killed { steps, unrecorded } => (steps, steps.saturating_sub(unrecorded)),
            _ => (usize::MAX, usize::MAX),
        };
        let mut skipped = BTreeSet::new();
        for (done, id) in any_order(plan, rng).into_iter().take(limit).enumerate() {
            let step = plan.step(id);
            let fails = matches!(injected_failure, InjectedFailure::Failures(odds) if rng.one_in(odds));
            if !skipped.contains(&id) && (!fails || rng.one_in(2)) {
                self.act(plan, &step.action, (fails || done + 1 == limit && done >= recorded) && rng.one_in(2));
            }
            if fails || skipped.contains(&id) {
                skipped.extend(plan.dependants(id).filter(|(_, edge)| *edge == Edge::Needs).map(|(id, _)| id));
            } else if let Some(record) = record.as_mut().filter(|_| done < recorded) {
                let node = step.action.node().filter(|_| !matches!(step.action, Action::Delete(_)));
                plan::enter(record, &step.after, node.map(|node| &*self.node(node.id)));
            }
        }
        if let (Some(project), Some(record)) = (&mut self.live.project, record) {
            project.record = Some(Record::from_bytes(&record.to_bytes()).unwrap());
        }
        self.booting.clear();
    }

    /// Takes one step. A `torn` one that needs several requests makes only the first of them.
    fn act(&mut self, plan: &Plan, action: &Action, torn: bool) {
        if !matches!(action, Action::CreateProject | Action::OpenProject) {
            assert!(self.project().open, "the project is closed");
        }
        match action.clone() {
            Action::CreateProject => self.create_project(&plan.project),
            Action::OpenProject => self.open(),
            Action::KeepOpen => self.project().auto_close = false,
            Action::CloseProject => self.close(),
            Action::ArchiveProject => assert!(self.project().nodes.iter().all(is_idle), "exported while running"),
            Action::DeleteProject(_) => self.live.project = None,
            Action::RenameProject(name) => self.project().name = name,
            Action::BackUp(node) => assert_eq!(self.node(node.id).description.name, node.name),
            Action::ImportProject(_)
            | Action::Upload { .. }
            | Action::RestoreConfig { .. }
            | Action::RestoreDrawing { .. } => panic!("the simulator has no backups to restore: {action:?}"),
            Action::InitializeVolumes { node, may_keep_running, .. } => {
                assert_eq!(self.node(node.id).power, Power::Stopped, "{} has its volumes already", node.name);
                if may_keep_running {
                    self.booting.insert(node.id);
                    self.power(node.id, Power::Started);
                }
            }
            Action::Resume(link) => {
                let found = self.project().links.iter_mut().find(|other| other.cable == link.cable);
                found.expect("no such link").paused = false;
            }
            Action::Create { node, description } => self.create(node.id, *description),
            Action::Rename { node, to } => self.rename_with_care(node.id, &to, torn),
            Action::Update { node, position, symbol, properties } => {
                self.update(node.id, &properties);
                let description = &mut self.node(node.id).description;
                description.position = position.unwrap_or(description.position);
                description.symbol = symbol.or(description.symbol.take());
            }
            Action::Write { node, path, content } => {
                let node = self.node(node.id);
                let mends_rename = node.files.contains_key(config::RENAME_STASH);
                assert!(is_idle(node) || mends_rename, "a running node does not read its files");
                node.files.insert(path.or(config::path(&node.description)).unwrap(), config::file_text(&content));
            }
            Action::Type { node, text, .. } => {
                assert!(self.node(node.id).power == Power::Started && !self.booting.contains(&node.id), "no prompt");
                self.disks.entry(node.id).or_default().extend(text.lines().map(str::to_owned));
            }
            Action::Start(node) => {
                if self.node(node.id).power == Power::Stopped {
                    self.booting.insert(node.id);
                }
                self.power(node.id, Power::Started);
            }
            Action::Wait { node, .. } => {
                assert_eq!(self.node(node.id).power, Power::Started, "{} will never be ready", node.name);
                self.booting.remove(&node.id);
            }
            Action::Suspend(node) => self.power(node.id, Power::Suspended),
            Action::Stop { node, save } => {
                if let Some(running) = self.unsaved.get(&node.id).cloned().filter(|_| save) {
                    self.set_config(node.id, running);
                } else if save && node.node_type == NodeType::Vpcs && self.node(node.id).power == Power::Started {
                    let saved = as_vpcs_saves(&self.config(node.id));
                    self.set_config(node.id, saved);
                }
                self.power(node.id, Power::Stopped);
            }
            Action::Delete(node) => self.delete(node.id),
            Action::Link { link, impairment } => {
                let id = self.noise.id();
                self.link(LiveLink { id, cable: link.cable, impairment, paused: false });
            }
            Action::Impair { link, impairment, .. } => {
                let found = self.project().links.iter_mut().find(|other| other.cable == link.cable);
                found.expect("no such link").impairment = impairment;
            }
            Action::Unlink { id, .. } => remove(&mut self.project().links, |link| link.id == id),
            Action::Note { id, text, position, exists, .. } => {
                if exists {
                    remove(&mut self.project().drawings, |drawing| drawing.id == id);
                }
                self.project().drawings.push(LiveDrawing::new(id, Some(text), position));
            }
            Action::Erase { id, .. } => remove(&mut self.project().drawings, |drawing| drawing.id == id),
        }
    }

    pub fn project(&mut self) -> &mut Project {
        self.live.project.as_mut().expect("no such project")
    }

    pub fn node(&mut self, id: Uuid) -> &mut LiveNode {
        self.project().nodes.iter_mut().find(|node| node.id == id).expect("no such node")
    }

    pub fn config(&mut self, id: Uuid) -> String {
        let node = self.node(id);
        config::path(&node.description).and_then(|path| node.files.get(&path).cloned()).unwrap_or_default()
    }

    pub fn set_config(&mut self, id: Uuid, text: String) {
        let node = self.node(id);
        node.files.extend(config::path(&node.description).map(|path| (path, text)));
    }

    pub fn create_project(&mut self, name: &str) {
        let project = Project { id: self.noise.id(), name: name.to_owned(), open: true, ..Project::default() };
        assert!(self.live.project.replace(project).is_none(), "a second project");
    }

    pub fn open(&mut self) {
        let project = self.project();
        if !std::mem::replace(&mut project.open, true) {
            project.nodes.iter_mut().filter(|node| is_built_in(node)).for_each(|node| node.power = Power::Started);
        }
    }

    pub fn close(&mut self) {
        self.project().open = false;
        self.project().nodes.iter_mut().for_each(|node| node.power = Power::Stopped);
        self.unsaved.clear();
    }

    pub fn create(&mut self, id: Uuid, mut description: NodeDescription) {
        let name = description.name.clone();
        assert!(self.project().node(&name).is_none(), "the name {name} is taken");
        let base = match description.node_type {
            NodeType::Vpcs if description.properties.0.remove("base_script_file").is_some() => {
                format!("# The base config of {name}\nset pcname {name}\n")
            }
            NodeType::Dynamips => {
                description.properties.set("dynamips_id", 1);
                let base = description.properties.0.remove("startup_config");
                base.map(|_| format!("hostname {name}\nno ip domain lookup\n")).unwrap_or_default()
            }
            _ => String::new(),
        };
        let ports = port::compute(description.node_type, &description.properties).unwrap();
        let files = config::path(&description).map(|path| (path, base)).into_iter().collect();
        let mut node = LiveNode { id, description, power: Power::Stopped, ports, console: None, locked: false, files };
        if is_built_in(&node) {
            node.power = Power::Started;
        }
        self.project().nodes.push(node);
    }

    pub fn delete(&mut self, id: Uuid) {
        remove(&mut self.project().nodes, |node| node.id == id);
        self.project().links.retain(|link| link.cable.ends().iter().all(|end| end.node != id));
    }

    /// A rename as the executor makes it: stash the config if it would be mangled, rename, put the config back.
    fn rename_with_care(&mut self, id: Uuid, to: &str, torn: bool) {
        let (version, before, node) = (self.live.version, self.config(id), self.node(id));
        let allowed = match (node.power, node.description.node_type) {
            _ if is_idle(node) => true,
            (_, NodeType::Docker | NodeType::Dynamips) => false,
            (Power::Started, _) => version == Version::V2_2,
            _ => true,
        };
        assert!(allowed, "{} cannot be renamed while {}", node.description.name, node.power);
        let old = node.description.name.clone();
        let right = config::with_host_name(&before, &old, to);
        self.rename(id, to);
        if self.config(id) != right {
            self.node(id).files.insert(config::RENAME_STASH.to_owned(), config::stash(&old, &before));
            if !torn {
                self.set_config(id, right);
            }
        }
    }

    pub fn rename(&mut self, id: Uuid, to: &str) {
        assert!(self.project().node(to).is_none(), "the name {to} is taken");
        let (text, description) = (self.config(id), &mut self.node(id).description);
        let old = std::mem::replace(&mut description.name, to.to_owned());
        let host_name =
            |line: &str| if line.starts_with("hostname ") { format!("hostname {to}\n") } else { line.into() };
        let mangled = match description.node_type {
            NodeType::Vpcs => text.replace(&old, to),
            NodeType::Dynamips => {
                let written: String = text.split_inclusive('\n').map(host_name).collect();
                // The server does not cut the file short.
                written.clone() + text.get(written.len()..).unwrap_or_default()
            }
            _ => text,
        };
        self.set_config(id, mangled);
    }

    pub fn update(&mut self, id: Uuid, properties: &Properties) {
        let cabled = self.project().links.iter().any(|link| link.cable.ends().iter().any(|end| end.node == id));
        let node = self.node(id);
        assert!(is_idle(node) || properties.0.keys().all(|name| name == "usage"), "the process keeps its old values");
        node.description.properties.merge(properties);
        let ports = port::compute(node.description.node_type, &node.description.properties).unwrap();
        assert!(!cabled || ports.len() == node.ports.len(), "{} changes its ports while cabled", node.description.name);
        node.ports = ports;
    }

    pub fn power(&mut self, id: Uuid, power: Power) {
        let node = self.node(id);
        assert!(!is_built_in(node), "a built-in type has no power");
        let pauses = node.power != Power::Stopped && node.description.node_type != NodeType::Vpcs;
        assert!(power != Power::Suspended || pauses, "{} cannot be suspended", node.description.name);
        node.power = power;
        if power == Power::Stopped {
            self.unsaved.remove(&id);
        }
    }

    pub fn link(&mut self, link: LiveLink) {
        for end in link.cable.ends() {
            let used = self.project().links.iter().any(|other| other.cable.ends().contains(end));
            let node = self.node(end.node);
            assert!(!used, "{}:{} is in use", node.description.name, end.port);
            assert!(node.ports.iter().any(|port| port.id == end.port), "{} has no {}", node.description.name, end.port);
        }
        self.project().links.push(link);
    }
}

fn is_built_in(node: &LiveNode) -> bool {
    matches!(node.description.node_type, NodeType::EthernetSwitch | NodeType::EthernetHub | NodeType::Nat)
}

fn is_idle(node: &LiveNode) -> bool {
    node.power == Power::Stopped || is_built_in(node)
}

fn remove<T>(items: &mut Vec<T>, wanted: impl Fn(&T) -> bool) {
    items.remove(items.iter().position(wanted).expect("nothing there to delete"));
}

/// `save` spells an address in its own way.
fn as_vpcs_saves(text: &str) -> String {
    text.replace("/24", " 24")
}

fn any_order(plan: &Plan, rng: &mut Rng) -> Vec<StepId> {
    let mut waiting: BTreeMap<StepId, usize> = plan.steps().map(|(id, _)| (id, plan.needs(id).len())).collect();
    let mut free: Vec<StepId> = waiting.iter().filter(|(_, count)| **count == 0).map(|(id, _)| *id).collect();
    let mut order = Vec::new();
    while !free.is_empty() {
        // Taking the newest step half of the time lets one branch run far ahead of the others.
        let next = free.swap_remove(if rng.one_in(2) { free.len() - 1 } else { rng.below(free.len()) });
        order.push(next);
        for (later, _) in plan.dependants(next) {
            let count = waiting.get_mut(&later).unwrap();
            *count -= 1;
            free.extend((*count == 0).then_some(later));
        }
    }
    assert_eq!(order.len(), plan.steps().len(), "the graph has a cycle");
    order
}
