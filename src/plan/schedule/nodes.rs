//! The steps that delete, create and change nodes.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use uuid::Uuid;

use super::Schedule;
use crate::layout;
use crate::model::port::switch;
use crate::model::{
    Digest, Field, FieldKey, LiveNode, NodeDescription, NodeRecord, NodeType, Pending, Position, Properties, config,
    property,
};
use crate::plan::draft::{Outcome, PlannerState};
use crate::plan::field::{self, Setting};
use crate::plan::graph::Edge;
use crate::plan::ledger::Entry;
use crate::plan::member::{Change, Fate, ManagedNode};
use crate::plan::step::{Action, Detail, Node, Step};
use crate::plan::verdict::Cause;
use crate::plan::wiring::Wire;

/// Returns the final position of each member, then of each kept undeclared node. Only new nodes without `at` are laid
/// out.
pub fn positions(draft: &PlannerState, wires: &[Wire]) -> Vec<Position> {
    let members = draft.members.iter().map(|member| {
        let live = member.live.map(|live| live.description.position);
        let moved = member.changes.contains_key(&FieldKey::Position) || member.is_built();
        let at = member.desired.spec.at;
        layout::Node {
            name: member.name(),
            node_type: member.node.node_type,
            at: if moved { at.or(live) } else { live.or(at) },
        }
    });
    let others = draft.undeclared_nodes.iter().filter(|undeclared_node| undeclared_node.outcome.hold().is_some()).map(
        |undeclared_node| layout::Node {
            name: &undeclared_node.node.name,
            node_type: undeclared_node.node.node_type,
            at: Some(undeclared_node.live.description.position),
        },
    );
    let links: Vec<_> = wires.iter().map(|wire| (wire.ends[0].node, wire.ends[1].node)).collect();
    layout::place(&members.chain(others).collect::<Vec<_>>(), &links)
}

impl Schedule<'_, '_> {
    pub(super) fn delete_nodes(&mut self) {
        let draft = self.draft;
        let mut deleted = HashMap::new();
        for undeclared_node in &draft.undeclared_nodes {
            if let Outcome::Goes(reason) = &undeclared_node.outcome {
                deleted.insert(
                    undeclared_node.live.id,
                    self.delete(undeclared_node.node.clone(), undeclared_node.live, reason),
                );
            }
        }
        for member in &draft.members {
            if let (Fate::Built(build), Some(live)) = (member.fate, member.live) {
                deleted.insert(live.id, self.delete(member.old_node(live), live, build.reason()));
            }
        }
        for ends in draft.plugged.iter().map(|plugged| plugged.live.cable.ends()) {
            for step in ends.iter().filter_map(|end| deleted.get(&end.node)) {
                for end in ends {
                    self.freed_ports.entry(*end).or_default().push(*step);
                    // A delete also unlinks the neighbor, and a switch rejects updates while a link is being removed.
                    self.chains.entry(end.node).or_default().links.push(*step);
                }
            }
        }
    }

    fn delete(&mut self, node: Node, live: &LiveNode, reason: &str) -> crate::plan::StepId {
        let loss = if live.description.node_type.has_disk() { "; its disk goes with it" } else { "" };
        let step =
            Step::new(Action::Delete(node), format!("{reason}{loss}")).with_post_updates([Entry::Node(live.id, None)]);
        let id = self.add_to_node(live.id, step, Edge::Needs, []);
        self.freed_names.insert(live.description.name.clone(), id);
        id
    }

    pub(super) fn build_and_change_nodes(&mut self, positions: &[Position]) {
        let draft = self.draft;
        let mut superseded: HashMap<&str, Vec<Uuid>> = HashMap::new();
        for (id, node) in
            draft.record.nodes.iter().filter(|(id, node)| node.pending.create && draft.undeclared_node(id).is_none())
        {
            superseded.entry(&node.name).or_default().push(*id);
        }
        for (member, position) in draft.members.iter().zip(positions) {
            if let Fate::Built(build) = member.fate {
                let reason = build.reason();
                self.create(member, *position, reason, superseded.remove(member.name()).unwrap_or_default());
                for (key, setting) in &member.desired.said {
                    self.write(member, key, setting, Some(draft.digest(member, setting)), reason);
                }
            } else if let Some(live) = member.staying() {
                self.update(member, live);
                for (key, change) in &member.changes {
                    self.write(member, key, &change.setting, change.said, change.cause.reason());
                }
            }
        }
    }

    fn create(&mut self, member: &ManagedNode, position: Position, reason: &str, superseded: Vec<Uuid>) {
        let (id, desired) = (member.node.id, &member.desired);
        let description = Box::new(NodeDescription { position, ..desired.description.clone() });
        let shown = desired.said.iter().filter(|(key, _)| is_set_at_creation(key));
        let old_entries = superseded.into_iter().chain(member.known_id());
        let step = Step::new(Action::Create { node: member.node.clone(), description }, reason)
            .showing([Detail::value(FieldKey::Origin, None, &desired.origin)])
            .showing(desired.spec.compute.as_ref().map(|name| Detail::value("compute", None, &name.value)))
            .showing(shown.map(|(key, setting)| Detail::of(key, None, setting.shown())))
            .with_pre_updates([Entry::Node(id, Some(Box::new(self.first_entry(member, position))))])
            .with_post_updates([Entry::Created(id)])
            .with_post_updates(self.read_back(member))
            .with_post_updates(old_entries.map(|old| Entry::Node(old, None)));
        let replaced = member.live.and_then(|live| self.last_step(&live.id));
        let name_freed = self.freed_names.get(member.name()).copied();
        let step = self.add_to_node(id, step, Edge::Needs, replaced.into_iter().chain(name_freed));
        self.chains.entry(id).or_default().created = Some(step);
    }

    /// Returns the record entry written before a node is created. The steps that write its configs record those.
    fn first_entry(&self, member: &ManagedNode, position: Position) -> NodeRecord {
        let draft = self.draft;
        let laid_out = Field { said: Digest::UNDECLARED, seen: draft.digest(member, &Setting::Position(position)) };
        let origin = Field::agreed(draft.record.digest(&member.desired.origin));
        let mut fields = BTreeMap::from([(FieldKey::Origin, origin), (FieldKey::Position, laid_out)]);
        for (key, setting) in &member.desired.said {
            if is_set_at_creation(key) || *key == FieldKey::Name || *key == FieldKey::Power && !draft.stays_closed() {
                fields.insert(key.clone(), Field::agreed(draft.digest(member, setting)));
            }
        }
        let (name, node_type) = (member.name().to_owned(), member.node.node_type);
        NodeRecord {
            name,
            node_type,
            fields,
            typed: Vec::new(),
            pending: Pending { create: true, ..Pending::default() },
            baseline: None,
        }
    }

    /// Returns the `ReadBack` entries of a new node: the fields whose values the server may normalize.
    fn read_back(&self, member: &ManagedNode) -> Vec<Entry> {
        let (id, said) = (member.node.id, &member.desired.said);
        let respelt = said.iter().filter(|(key, _)| matches!(key, FieldKey::Property(_) | FieldKey::Symbol));
        let respelt =
            respelt.map(|(key, setting)| Entry::ReadBack(id, key.clone(), self.draft.digest(member, setting)));
        // Record an IOS node's base config, so that a config declared later can replace it without a conflict.
        let has_base = matches!(member.node.node_type, NodeType::Dynamips | NodeType::Iou)
            && !said.contains_key(&FieldKey::Config);
        respelt.chain(has_base.then_some(Entry::ReadBack(id, FieldKey::Config, Digest::UNDECLARED))).collect()
    }

    /// All of a node's settings change in one request, as each makes the server rewrite the whole project.
    fn update(&mut self, member: &ManagedNode, live: &LiveNode) {
        let (mut position, mut symbol, mut properties) = (None, None, Properties::default());
        let (mut details, mut after, mut causes) = (Vec::new(), Vec::new(), Vec::new());
        let mut switch_ports = live.description.properties.clone();
        if member.grows {
            let count = u32::try_from(member.ports.len()).unwrap_or(u32::MAX);
            switch::grow(&mut switch_ports, member.node.node_type, count);
            details.push(Detail::value("ports", Some(live.ports.len().to_string()), count));
            causes.push(Cause::File);
        }
        for (key, Change { setting, cause, said }) in &member.changes {
            match (key, setting) {
                (_, Setting::Position(at)) => position = Some(*at),
                (_, Setting::Symbol(path)) => symbol = Some(path.clone()),
                (FieldKey::Property(name), Setting::Property(value)) => properties.set(name, value.clone()),
                (FieldKey::Vlan(port), Setting::Vlan(mode)) if *port < switch::count(&switch_ports) => {
                    switch::set_mode(&mut switch_ports, *port, *mode);
                }
                _ => continue,
            }
            details.push(Detail::of(key, field::live(key, live).map(|old| old.shown()), setting.shown()));
            after.push(match said {
                Some(said) => Entry::ReadBack(live.id, key.clone(), *said),
                None => Entry::Field(live.id, key.clone(), None),
            });
            causes.push(*cause);
        }
        if let Some(ports) =
            switch_ports.get(property::PORT_LIST).filter(|_| switch_ports != live.description.properties)
        {
            properties.set(property::PORT_LIST, ports.clone());
        }
        let Some(cause) = causes.into_iter().min() else { return };
        let action = Action::Update { node: member.node.clone(), position, symbol, properties };
        let unlinked = self.chains.get(&live.id).filter(|_| member.has_port_changes()).map(|chain| chain.links.clone());
        let step = Step::new(action, cause.reason()).showing(details).with_post_updates(after);
        self.add_to_node(live.id, step, Edge::Needs, unlinked.unwrap_or_default());
    }

    /// Adds a step that writes a config or another node file. Ignores any other `setting`.
    fn write(&mut self, member: &ManagedNode, key: &FieldKey, setting: &Setting, said: Option<Digest>, reason: &str) {
        let (path, content): (_, Arc<[u8]>) = match (key, setting) {
            (FieldKey::File(path), Setting::File(content)) => (Some(path.clone()), content.clone()),
            (_, Setting::Config(text)) if config::is_file(member.node.node_type) => {
                (None, config::with_host_name(text, member.name(), member.final_name()).into_bytes().into())
            }
            _ => return,
        };
        let old = member.staying().and_then(|live| field::live(key, live)).map(|old| old.shown());
        let detail = Detail::of(key, old, config::file_text(&content));
        let step = Step::new(Action::Write { node: member.node.clone(), path, content }, reason)
            .showing([detail])
            .with_post_updates([Entry::Field(member.node.id, key.clone(), said.map(Field::agreed))]);
        self.add_to_node(member.node.id, step, Edge::Needs, []);
    }
}

fn is_set_at_creation(key: &FieldKey) -> bool {
    matches!(key, FieldKey::Position | FieldKey::Symbol | FieldKey::Property(_) | FieldKey::Vlan(_))
}
