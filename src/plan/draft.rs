//! The planner's working state, handed from one phase to the next.

use std::collections::HashMap;

use uuid::Uuid;

use super::field::{self, Setting};
use super::graph::{Hold, Plan};
use super::member::ManagedNode;
use super::options::Options;
use super::step::{Link, Node};
use super::verdict::Cause;
use super::wiring::Wire;
use super::{canonical, ports};
use crate::model::{
    Cable, Digest, End, FieldKey, Impairment, Lab, Live, LiveLink, LiveNode, Mask, Port, Power, Record,
};

pub struct PlannerState<'a> {
    pub lab: &'a Lab,
    pub live: &'a Live,
    pub options: &'a Options,
    /// Whether the project was found closed.
    pub closed: bool,
    /// True if the import ended before the first record update. The project is then opened under either drift policy.
    pub never_ran: bool,
    /// Whether the project is being taken over, so that nothing in it is deleted as drift.
    pub adopting: bool,
    /// Whether an earlier run left a node to be started or stopped.
    pub resumes_power: bool,
    pub record: Record,
    /// Collects holds and drift until the steps are scheduled.
    pub plan: Plan,
    pub members: Vec<ManagedNode<'a>>,
    /// Index into `members` by node id: live, new or recorded.
    pub member_by_id: HashMap<Uuid, usize>,
    pub undeclared_nodes: Vec<UndeclaredNode<'a>>,
    pub undeclared_node_by_id: HashMap<Uuid, usize>,
    /// The project's links.
    pub plugged: Vec<ExistingLink<'a>>,
    /// The file's links that the project lacks.
    pub wanted: Vec<MissingLink<'a>>,
}

/// A live node that is not in the file.
pub struct UndeclaredNode<'a> {
    pub node: Node,
    pub live: &'a LiveNode,
    pub outcome: Outcome,
}

/// A live link.
pub struct ExistingLink<'a> {
    pub live: &'a LiveLink,
    /// Whether the link is in the lab file or the record, and so may be deleted and recreated.
    pub ours: bool,
    pub outcome: Outcome,
    /// Whether the link may be deleted when a planned change needs one of its ports.
    pub yields: bool,
    /// A new impairment.
    pub impair: Option<(&'a Impairment, Cause)>,
}

/// Whether an existing node or link is kept or deleted.
#[derive(Clone)]
pub enum Outcome {
    /// It is kept. Any change that requires its deletion inherits this hold.
    Stays(Hold),
    /// It is removed, for this reason.
    Goes(String),
}

impl Outcome {
    pub fn hold(&self) -> Option<&Hold> {
        match self {
            Self::Stays(hold) => Some(hold),
            Self::Goes(_) => None,
        }
    }
}

/// A link to be made.
pub struct MissingLink<'a> {
    pub ends: [End<usize>; 2],
    pub impairment: &'a Impairment,
    pub reason: &'static str,
}

impl<'a> PlannerState<'a> {
    /// Whether the project is closed again after the run, with no node started. Applies only under `DriftPolicy::Keep`.
    pub fn stays_closed(&self) -> bool {
        self.closed && self.options.keeps() && !self.resumes_power && !self.never_ran
    }

    pub fn final_power(&self, member: &ManagedNode) -> Power {
        if self.stays_closed() { Power::Stopped } else { member.final_power() }
    }

    /// Whether the plan deletes the node with this live `id`, permanently or for a rebuild.
    pub fn deletes(&self, id: &Uuid) -> bool {
        match self.member(id) {
            Some(member) => member.is_built(),
            None => self.undeclared_node(id).is_some_and(|undeclared_node| undeclared_node.outcome.hold().is_none()),
        }
    }

    /// Whether `cable` must be unlinked because a node at either end is deleted or its ports change.
    pub fn requires_unlink(&self, cable: &Cable<Uuid>) -> bool {
        cable
            .ends()
            .iter()
            .any(|end| self.deletes(&end.node) || self.member(&end.node).is_some_and(ManagedNode::has_port_changes))
    }

    /// Whether both ends of `cable` are ports of managed nodes that exist after the plan.
    pub fn can_recreate_link(&self, cable: &Cable<Uuid>) -> bool {
        cable.ends().iter().all(|end| self.member(&end.node).is_some_and(|member| member.gets_port(end.port)))
    }

    pub fn undeclared_node(&self, id: &Uuid) -> Option<&UndeclaredNode<'a>> {
        self.undeclared_node_by_id.get(id).map(|index| &self.undeclared_nodes[*index])
    }

    /// The digest of a live node's field.
    pub fn observe(&self, key: &FieldKey, node: &LiveNode) -> Digest {
        let concealed = self.live.concealed.get(&node.id).and_then(|fields| fields.get(key).copied());
        concealed.or_else(|| self.assume(key, node)).unwrap_or_else(|| self.record.digest(&field::observed(key, node)))
    }

    /// Returns the assumed digest of an unreadable file: unchanged, or changed if the run overwrites all drift. Both
    /// are safe, because any step opens the project, which is then re-planned with the real file.
    fn assume(&self, key: &FieldKey, node: &LiveNode) -> Option<Digest> {
        let is_file = matches!(key, FieldKey::Config | FieldKey::File(_));
        if !is_file || !self.live.project.as_ref()?.hides_files_of(node) {
            return None;
        }
        if self.options.overwrite && !self.options.keeps() {
            return Some(Digest::default());
        }
        Some(self.record.nodes.get(&node.id)?.fields.get(key)?.seen)
    }

    /// Returns the digest of `setting` as a field value of `member`.
    pub fn digest(&self, member: &ManagedNode, setting: &Setting) -> Digest {
        self.record.digest(&canonical::format_setting(setting, member.node.node_type, member.name()))
    }

    pub fn member(&self, id: &Uuid) -> Option<&ManagedNode<'a>> {
        self.member_by_id.get(id).map(|index| &self.members[*index])
    }

    /// The same port on the member's live node, if it has one.
    pub fn live_end(&self, end: End<usize>) -> Option<End<Uuid>> {
        Some(End { node: self.members[end.node].live?.id, port: end.port })
    }

    /// The cable between two members, by the ids that they have after the plan.
    pub fn cable(&self, [a, b]: &[End<usize>; 2]) -> Cable<Uuid> {
        let end = |end: &End<usize>| End { node: self.members[end.node].node.id, port: end.port };
        Cable::new(end(a), end(b))
    }

    /// Returns the cable of `wire` by current node ids, or `None` if either node has no id yet.
    pub fn known_cable(&self, wire: &Wire) -> Option<Cable<Uuid>> {
        Cable::new(wire.ends[0], wire.ends[1]).map(|index| self.members[*index].known_id())
    }

    pub fn records(&self, wire: &Wire) -> bool {
        self.known_cable(wire).is_some_and(|cable| self.record.links.contains_key(&cable))
    }

    pub fn masks_field(&self, member: &ManagedNode, field: &FieldKey) -> bool {
        let masks = &self.options.masks;
        !masks.is_empty() && masks.contains(&Mask::Field { node: member.name().to_owned(), field: field.clone() })
    }

    pub fn masks_cable(&self, cable: &Cable<Uuid>) -> bool {
        let masks = &self.options.masks;
        let masked =
            |end: &End<Uuid>| Mask::Port(End { node: self.node_and_ports(end).0.name.clone(), port: end.port });
        !masks.is_empty() && cable.ends().iter().any(|end| masks.contains(&masked(end)))
    }

    pub fn link(&self, cable: Cable<Uuid>) -> Link {
        let ends = cable.ends().each_ref().map(|end| {
            let (node, ports) = self.node_and_ports(end);
            (node.name.as_str(), ports::label(ports, end.port))
        });
        Link::new(cable, ends)
    }

    /// Returns the node and port list at `end`. Links to unknown nodes were filtered out earlier.
    fn node_and_ports(&self, end: &End<Uuid>) -> (&Node, &[Port]) {
        match self.member(&end.node) {
            Some(member) => {
                let planned = ports::find(&member.ports, end.port).is_some();
                (&member.node, member.live.filter(|_| !planned).map_or(&member.ports, |live| &live.ports))
            }
            None => {
                let undeclared_node = &self.undeclared_nodes[self.undeclared_node_by_id[&end.node]];
                (&undeclared_node.node, &undeclared_node.live.ports)
            }
        }
    }
}
