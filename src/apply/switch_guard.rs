//! Keeps traffic off a built-in switch or hub while its links change.
//!
//! Dynamips deadlocks if a frame arrives while it adds a port, and 3.0 mishandles two concurrent changes to the links
//! of one Frame Relay or ATM switch. So such steps run one at a time, with the links to running nodes paused.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use futures_util::future::try_join_all;
use tokio::sync::RwLock;
use uuid::Uuid;

use super::Error;
use crate::gns3::ProjectApi;
use crate::model::{Cable, LiveLink, NodeType, Project, Version};
use crate::plan::{Action, Plan};

/// The time for frames that have passed a link's filter to reach the switch.
const DRAIN_TIME: Duration = Duration::from_millis(50);

pub struct SwitchGuard<'a> {
    api: &'a ProjectApi,
    project: &'a Project,
    /// The type of each node that Dynamips runs as a switch or hub, whether it exists yet or not.
    switches: HashMap<Uuid, NodeType>,
    /// Other steps hold it for reading, as GNS3 fails to filter the link of a node that is starting or stopping.
    state: RwLock<State>,
}

#[derive(Default)]
struct State {
    remaining_step_count: usize,
    has_paused_links: bool,
}

impl<'a> SwitchGuard<'a> {
    pub fn new(api: &'a ProjectApi, project: &'a Project, plan: &Plan) -> Self {
        let planned = plan.steps().filter_map(|(_, step)| step.action.node()).map(|node| (node.id, node.node_type));
        let nodes = project.nodes.iter().map(|node| (node.id, node.description.node_type)).chain(planned);
        let switches = nodes.filter(|(_, node_type)| node_type.is_dynamips_switch(api.client().version())).collect();
        let mut guard = Self { api, project, switches, state: RwLock::default() };
        let guarded_steps = plan.steps().filter(|(_, step)| !guard.list_endangered_switches(&step.action).is_empty());
        guard.state.get_mut().remaining_step_count = guarded_steps.count();
        guard
    }

    /// Runs `step`. The links stay paused until the plan's last guarded step, or [`Self::resume_links`].
    pub async fn run_step<T>(
        &self,
        action: &Action,
        list_running_nodes: impl Fn() -> HashSet<Uuid>,
        step: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let switches = self.list_endangered_switches(action);
        if matches!(action, Action::Wait { .. } | Action::Type { .. } | Action::RestoreConfig { .. }) {
            return step.await;
        }
        if switches.is_empty() {
            let _state = self.state.read().await;
            return step.await;
        }
        let mut state = self.state.write().await;
        state.remaining_step_count -= 1;
        let running_nodes = list_running_nodes();
        if !running_nodes.is_empty() {
            state.has_paused_links = true;
            self.pause_links(switches, &running_nodes, action).await?;
        }
        let result = step.await;
        if state.remaining_step_count == 0 {
            drop(state);
            self.resume_links().await?;
        }
        result
    }

    pub async fn resume_links(&self) -> Result<(), Error> {
        let mut state = self.state.write().await;
        if state.has_paused_links {
            let links = self.api.links().await?;
            try_join_all(links.iter().filter(|link| link.paused).map(|link| self.api.resume_link(link))).await?;
            state.has_paused_links = false;
        }
        Ok(())
    }

    fn list_endangered_switches(&self, action: &Action) -> Vec<Uuid> {
        let list_switches = |cable: &Cable<Uuid>| {
            cable.ends().map(|end| end.node).into_iter().filter(|id| self.switches.contains_key(id))
        };
        // Only an Ethernet switch can be unlinked safely while it receives traffic.
        let is_unsafe_to_unlink = |id: &Uuid| self.switches[id] != NodeType::EthernetSwitch;
        match action {
            Action::Link { link, .. } => list_switches(&link.cable).collect(),
            Action::Impair { link, .. } if self.api.client().version() == Version::V3_0 => {
                list_switches(&link.cable).collect()
            }
            Action::Unlink { link, .. } => list_switches(&link.cable).filter(is_unsafe_to_unlink).collect(),
            Action::Delete(node) => {
                let links =
                    self.project.links.iter().filter(|link| link.cable.ends().iter().any(|end| end.node == node.id));
                links.flat_map(|link| list_switches(&link.cable)).filter(is_unsafe_to_unlink).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Pauses each link on which a running node can send a frame that reaches one of `switches`.
    async fn pause_links(
        &self,
        mut switches: Vec<Uuid>,
        running_nodes: &HashSet<Uuid>,
        action: &Action,
    ) -> Result<(), Error> {
        let links = self.api.links().await?;
        let mut neighbors: HashMap<Uuid, Vec<(Uuid, &LiveLink)>> = HashMap::new();
        for link in &links {
            let [a, b] = link.cable.ends().map(|end| end.node);
            neighbors.entry(a).or_default().push((b, link));
            neighbors.entry(b).or_default().push((a, link));
        }
        // The step itself sets this link's filters.
        let is_own = |link: &LiveLink| matches!(action, Action::Impair { link: own, .. } if own.cable == link.cable);
        let is_silent = |link: &LiveLink| link.paused || link.impairment.down || link.impairment.drop_every == -1;
        let (mut visited, mut pauses) = (HashSet::new(), Vec::new());
        while let Some(switch) = switches.pop() {
            for (neighbor, link) in neighbors.get(&switch).filter(|_| visited.insert(switch)).into_iter().flatten() {
                if self.switches.contains_key(neighbor) {
                    switches.push(*neighbor);
                } else if running_nodes.contains(neighbor) && !is_silent(link) && !is_own(link) {
                    pauses.push(self.api.pause_link(link));
                }
            }
        }
        if !try_join_all(pauses).await?.is_empty() {
            tokio::time::sleep(DRAIN_TIME).await;
        }
        Ok(())
    }
}
