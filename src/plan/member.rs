//! A declared node, with the planner's state and decisions for it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::desired::Desired;
use super::field::Setting;
use super::graph::Hold;
use super::ports;
use super::step::{Node, NodeHandle};
use super::verdict::{Cause, DELETED};
use crate::model::{Digest, FieldKey, LiveNode, NodeRecord, Port, PortId, Power, Version, property};

pub struct ManagedNode<'a> {
    pub desired: Desired<'a>,
    /// Its id is the live one, or a new one if the node is to be built.
    pub node: Node,
    /// The id and content of its record entry before planning.
    pub last: Option<(uuid::Uuid, NodeRecord)>,
    pub live: Option<&'a LiveNode>,
    /// The ports that it will have if nothing is held.
    pub ports: Vec<Port>,
    /// Whether `--target` covers it.
    pub targeted: bool,
    /// If not `targeted`, the fields that a targeted node or link still requires.
    pub needed: BTreeSet<FieldKey>,
    pub fate: Fate,
    pub changes: BTreeMap<FieldKey, Change>,
    /// Whether a switch or hub needs more ports than it has.
    pub grows: bool,
    /// Why the node's creation, rebuild, rename or port change is held.
    pub hold: Option<Hold>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Stays,
    /// Created, in place of the live node if there is one.
    Built(Build),
    /// It does not exist, and will not after this plan.
    Absent,
}

/// Why a node is built.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Build {
    New,
    /// An earlier run began creating it and did not finish.
    Unfinished,
    /// Someone deleted it in GNS3.
    Deleted,
    Replace,
    Reset,
}

impl Build {
    pub fn reason(self) -> &'static str {
        match self {
            Self::New => Cause::New.reason(),
            Self::Unfinished => Cause::Unfinished.reason(),
            Self::Deleted => DELETED,
            Self::Replace => "asked for with --replace",
            Self::Reset => "reset by a rebuild",
        }
    }
}

/// A new value for a field of a node that stays.
pub struct Change {
    pub setting: Setting,
    pub cause: Cause,
    /// The digest of the declared value. `None` when the field reverts to its template's value.
    pub said: Option<Digest>,
}

impl ManagedNode<'_> {
    pub fn name(&self) -> &str {
        &self.desired.spec.name
    }

    pub fn is_built(&self) -> bool {
        matches!(self.fate, Fate::Built(_))
    }

    /// The live node, unless it is about to be replaced.
    pub fn staying(&self) -> Option<&LiveNode> {
        self.live.filter(|_| self.fate == Fate::Stays)
    }

    /// Whether it is still of another type than the file's, because its rebuild is held.
    pub fn has_old_type(&self) -> bool {
        self.node.node_type != self.desired.description.node_type
    }

    /// Returns the declared keys and the recorded keys. May yield duplicates.
    pub fn known_keys(&self) -> impl Iterator<Item = &FieldKey> {
        self.desired.said.keys().chain(self.last.iter().flat_map(|(_, last)| last.fields.keys()))
    }

    pub fn covers(&self, key: &FieldKey) -> bool {
        self.targeted || self.needed.contains(key)
    }

    /// Sets `hold` and cancels the node's creation or rebuild.
    pub fn hold_back(&mut self, hold: Hold) {
        self.hold = Some(hold);
        self.leave_unbuilt();
    }

    pub fn leave_unbuilt(&mut self) {
        self.fate = if self.live.is_some() { Fate::Stays } else { Fate::Absent };
        if let Some(live) = self.live {
            self.node = self.old_node(live);
        }
    }

    /// The handle of the live node, which a rebuild replaces.
    pub fn old_node(&self, live: &LiveNode) -> Node {
        let node_type = live.description.node_type;
        let profile = self.node.profile.clone().filter(|_| node_type == self.node.node_type);
        Arc::new(NodeHandle { id: live.id, node_type, profile, ..NodeHandle::clone(&self.node) })
    }

    /// The id under which the record and the project know it now.
    pub fn known_id(&self) -> Option<uuid::Uuid> {
        self.live.map(|live| live.id).or(self.last.as_ref().map(|(id, _)| *id))
    }

    /// Whether it has this port after the plan.
    pub fn gets_port(&self, id: PortId) -> bool {
        let planned = ports::find(&self.ports, id);
        match self.staying().filter(|_| !self.has_port_changes()) {
            Some(live) => {
                ports::find(&live.ports, id).is_some_and(|port| planned.is_none_or(|it| it.medium == port.medium))
            }
            None => self.fate != Fate::Absent && planned.is_some(),
        }
    }

    pub fn is_renamed(&self) -> bool {
        self.staying().is_some_and(|live| live.description.name != self.final_name())
    }

    /// The name that it has after the plan.
    pub fn final_name(&self) -> &str {
        match self.staying() {
            Some(live) if !self.changes.contains_key(&FieldKey::Name) => &live.description.name,
            _ => self.name(),
        }
    }

    /// The power state before the plan. `Stopped` if the node is to be built or has no power state.
    pub fn power(&self) -> Power {
        self.staying().filter(|_| self.node.node_type.has_power()).map_or(Power::Stopped, |live| live.power)
    }

    pub fn after(&self) -> &[String] {
        &self.desired.spec.after
    }

    /// The state that it has after the plan.
    pub fn final_power(&self) -> Power {
        let unfinished = self.last.as_ref().and_then(|(_, last)| last.pending.power);
        match (self.staying(), self.changes.get(&FieldKey::Power), self.desired.said.get(&FieldKey::Power)) {
            (Some(_), Some(Change { setting: Setting::Power(power), .. }), _) => *power,
            (Some(live), ..) => unfinished.filter(|_| self.covers(&FieldKey::Power)).unwrap_or(live.power),
            (None, _, Some(Setting::Power(power))) if self.is_built() => *power,
            (None, ..) => Power::Stopped,
        }
    }

    /// Whether this change can be made only while the node is stopped.
    pub fn needs_stop(&self, key: &FieldKey, version: Version) -> bool {
        let node_type = self.node.node_type;
        match key {
            FieldKey::Name => {
                self.is_renamed() && !version.renames_running(node_type) && !node_type.renames_suspended()
            }
            FieldKey::Config => !node_type.types_config(),
            FieldKey::File(_) => node_type.has_power(),
            FieldKey::Property(name) => !property::changes_live(name, node_type),
            _ => false,
        }
    }

    /// Whether its ports change, which requires deleting its links first.
    pub fn has_port_changes(&self) -> bool {
        self.grows || self.changes.range(..FieldKey::Vlan(0)).any(|(key, _)| drops_cables(key))
    }
}

pub fn drops_cables(key: &FieldKey) -> bool {
    matches!(key, FieldKey::Property(name) if property::drops_cables(name))
}
