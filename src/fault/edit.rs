//! The edits that inject and undo a fault. Each specifies a target state, so it is idempotent.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::model::port::switch;
use crate::model::{
    Cable, End, FieldKey, Impairment, Live, LiveLink, Mask, PortId, PortMode, Project, Properties, property,
};
use crate::plan::{Action, Device, Link};

/// A node, found again by its id, or by its name once a restore has changed the ids.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeRef {
    pub id: Uuid,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Socket {
    pub node: NodeRef,
    pub port: PortId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    /// Links the two ports, replacing any other links on them.
    Plug {
        ends: [Socket; 2],
        impairment: Impairment,
    },
    Unplug {
        ends: [Socket; 2],
    },
    Vlan {
        at: Socket,
        mode: PortMode,
    },
    Type {
        node: NodeRef,
        script: String,
        /// The config file from before the fault, where GNS3 keeps one.
        startup: Option<String>,
        #[serde(skip)]
        save: bool,
    },
}

impl NodeRef {
    pub fn of(device: &Device) -> Self {
        Self { id: device.node.id, name: device.node.name.clone() }
    }

    pub fn find<'a, 'b>(&self, devices: &'a [Device<'b>]) -> Option<&'a Device<'b>> {
        let named = || devices.iter().find(|device| device.node.name == self.name);
        devices.iter().find(|device| device.node.id == self.id).or_else(named)
    }
}

impl Socket {
    pub fn of(device: &Device, port: PortId) -> Self {
        Self { node: NodeRef::of(device), port }
    }
}

impl Edit {
    /// Returns the parts of the lab that this edit changes.
    pub fn masks(&self) -> Vec<Mask> {
        let field = |node: &NodeRef, field| vec![Mask::Field { node: node.name.clone(), field }];
        match self {
            Self::Plug { ends, .. } | Self::Unplug { ends } => {
                ends.iter().map(|end| Mask::Port(End { node: end.node.name.clone(), port: end.port })).collect()
            }
            Self::Vlan { at, .. } => field(&at.node, FieldKey::Vlan(at.port.port)),
            Self::Type { node, .. } => field(node, FieldKey::Config),
        }
    }

    /// Returns the actions that apply this edit to `live`, or `None` if a node that it needs no longer exists.
    pub fn actions(&self, live: &Live, devices: &[Device]) -> Option<Vec<Action>> {
        Some(match self {
            Self::Unplug { ends } => {
                let cable = cable(ends, devices)?;
                let links = live.project.as_ref()?.links.iter();
                links.filter(|old| old.cable == cable).filter_map(|old| unlink(old, devices)).collect()
            }
            Self::Plug { ends, impairment } => plug(ends, impairment, live, devices)?,
            Self::Vlan { at, mode } => {
                let device = at.node.find(devices)?;
                let (mut all, mut properties) = (device.live.description.properties.clone(), Properties::default());
                switch::set_mode(&mut all, at.port.port, *mode);
                properties.set(property::PORT_LIST, all.get(property::PORT_LIST)?.clone());
                vec![Action::Update { node: device.node.clone(), position: None, symbol: None, properties }]
            }
            Self::Type { node, script, save, .. } => {
                vec![Action::Type { node: node.find(devices)?.node.clone(), text: script.as_str().into(), save: *save }]
            }
        })
    }

    /// Whether this edit sets loss, corruption or delay, and the live link still has that impairment.
    pub fn has_random_impairment(&self, live: &Live, devices: &[Device]) -> bool {
        let Self::Plug { ends, impairment } = self else { return false };
        let (cable, mut links) = (cable(ends, devices), live.project.iter().flat_map(|project| &project.links));
        impairment.is_random() && links.any(|link| Some(link.cable) == cable && link.impairment == *impairment)
    }

    /// Applies the edit to the in-memory `copy`, without changing the server.
    pub fn apply_to_snapshot(&self, copy: &mut Project, devices: &[Device]) -> Option<()> {
        match self {
            Self::Unplug { ends } => {
                let cable = cable(ends, devices)?;
                copy.links.retain(|old| old.cable != cable);
            }
            Self::Plug { ends, impairment } => {
                let cable = cable(ends, devices)?;
                let id = copy.links.iter().find(|old| old.cable == cable).map_or_else(Uuid::new_v4, |old| old.id);
                copy.links.retain(|old| !shares_a_port(old, &cable));
                copy.links.push(LiveLink { id, cable, impairment: impairment.clone(), paused: false });
                copy.links.sort_by_key(|link| link.cable);
            }
            Self::Vlan { at, mode } => {
                let id = at.node.find(devices)?.node.id;
                let node = copy.nodes.iter_mut().find(|node| node.id == id)?;
                switch::set_mode(&mut node.description.properties, at.port.port, *mode);
            }
            Self::Type { node, startup, .. } => {
                let device = node.find(devices)?;
                let node = copy.nodes.iter_mut().find(|node| node.id == device.node.id)?;
                *node.files.get_mut(&get_startup_path(device)?)? = startup.clone()?;
            }
        }
        Some(())
    }
}

pub fn get_startup_path(device: &Device) -> Option<String> {
    device.node.profile.as_ref()?.get_startup_path(device.live)
}

fn plug(ends: &[Socket; 2], impairment: &Impairment, live: &Live, devices: &[Device]) -> Option<Vec<Action>> {
    let (cable, links) = (cable(ends, devices)?, &live.project.as_ref()?.links);
    let (link, impairment) = (link(cable, devices)?, impairment.clone());
    let nodes = || ends.iter().filter_map(|end| Some(&end.node.find(devices)?.node));
    if let Some(old) = links.iter().find(|old| old.cable == cable) {
        // Reset even if the impairment matches: an interrupted run may have stored it before it took effect.
        let impair = Action::Impair { link, reset: old.impairment == impairment, impairment };
        return Some(Vec::from_iter(nodes().any(|node| node.node_type.can_filter()).then_some(impair)));
    }
    let unlinks = links.iter().filter(|old| shares_a_port(old, &cable)).filter_map(|old| unlink(old, devices));
    Some(unlinks.chain([Action::Link { link, impairment }]).collect())
}

fn unlink(old: &LiveLink, devices: &[Device]) -> Option<Action> {
    Some(Action::Unlink { link: link(old.cable, devices)?, id: old.id })
}

fn cable([a, b]: &[Socket; 2], devices: &[Device]) -> Option<Cable<Uuid>> {
    let end = |socket: &Socket| Some(End { node: socket.node.find(devices)?.node.id, port: socket.port });
    Some(Cable::new(end(a)?, end(b)?))
}

fn shares_a_port(link: &LiveLink, cable: &Cable<Uuid>) -> bool {
    link.cable.ends().iter().any(|end| cable.ends().contains(end))
}

fn link(cable: Cable<Uuid>, devices: &[Device]) -> Option<Link> {
    let [a, b] = cable.ends().map(|end| Some((devices.iter().find(|device| device.node.id == end.node)?, end.port)));
    Some(Link::between([a?, b?]))
}
