//! Creating, changing, powering and deleting nodes.

use std::slice;
use std::time::Duration;

use serde_json::json;
use uuid::Uuid;

use super::error::found;
use super::http::Request;
use super::project::expect;
use super::{Error, ProjectApi, Result, retry, wire};
use crate::model::{LiveNode, NodeDescription, NodeType, Position, Power, Properties, Version, config};

/// The delay before each status poll. The controller receives status changes asynchronously.
const STATUS_PAUSES_MS: [u64; 10] = [0, 20, 50, 100, 200, 500, 1000, 2000, 4000, 8000];

/// What to change in a node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodeUpdate {
    pub name: Option<String>,
    pub position: Option<Position>,
    pub symbol: Option<String>,
    /// Only those to change. Null clears one, or returns it to its default.
    pub properties: Properties,
}

/// How to verify a power transition that the server's response does not confirm.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Proof {
    /// Poll the node's status.
    Read,
    /// Skip polling: the caller's next step, such as waiting for a prompt, verifies the transition.
    NextStep,
}

impl ProjectApi {
    /// Returns the nodes in order of name. In a closed project they are stopped, and their ports are computed.
    pub async fn nodes(&self) -> Result<Vec<LiveNode>> {
        Ok(self.nodes_and_openness().await?.0)
    }

    /// Returns the nodes and whether the project is open, which is `None` if it has no nodes.
    pub(super) async fn nodes_and_openness(&self) -> Result<(Vec<LiveNode>, Option<bool>)> {
        let listed: Vec<wire::Node> = self.http().get(self.path("nodes")).await?;
        let open = listed.first().map(wire::Node::is_loaded);
        Ok((self.nodes_in_order(listed), open))
    }

    pub(super) fn nodes_in_order(&self, listed: Vec<wire::Node>) -> Vec<LiveNode> {
        let mut nodes: Vec<LiveNode> = listed.into_iter().map(|node| node.into_model(self.http().host())).collect();
        nodes.sort_by(|a, b| (&a.description.name, a.id).cmp(&(&b.description.name, b.id)));
        nodes
    }

    /// Reads one node of an open project.
    pub async fn node(&self, id: Uuid) -> Result<LiveNode> {
        Ok(self.http().get::<wire::Node>(self.node_path(id)).await?.into_model(self.http().host()))
    }

    /// Creates a node, or returns the one that has this id already, under the name that was asked for.
    pub async fn create_node(&self, id: Uuid, description: &NodeDescription) -> Result<LiveNode> {
        let mut body = wire::node_body(id, description, self.version());
        // Before 3.1, a failed creation reserves the name until the project is closed. QEMU and Docker nodes fail most
        // often and are safe to rename, so they are created under a temporary name.
        if self.version() < Version::V3_1 && matches!(description.node_type, NodeType::Qemu | NodeType::Docker) {
            body["name"] = json!(LiveNode::temporary_name(id));
        }
        let request = Request::post(self.path("nodes"), &body).slow();
        let node = retry::write(|| self.send_for_node(&request), || async { found(self.node(id).await) }).await?;
        expect(node.description.node_type == description.node_type, || {
            format!("`{}` has the id meant for `{}`", node.description.name, description.name)
        })?;
        if node.description.name == description.name {
            return Ok(node);
        }
        let rename = NodeUpdate { name: Some(description.name.clone()), ..NodeUpdate::default() };
        let renamed = self.update_node(&node, &rename).await;
        if matches!(renamed, Err(Error::NameTaken(_))) {
            self.delete_node(&node).await?;
        }
        renamed
    }

    /// Changes a node and returns it as it then is. If the new name is taken, it keeps the old one.
    pub async fn update_node(&self, node: &LiveNode, update: &NodeUpdate) -> Result<LiveNode> {
        let at_risk = config::lost_in_rename(&node.description).filter(|_| update.name.is_some());
        self.keeping(Vec::from_iter(at_risk.map(|path| (node, path))), self.put_and_check(node, update)).await
    }

    async fn put_and_check(&self, node: &LiveNode, update: &NodeUpdate) -> Result<LiveNode> {
        let updated = self.put_node(node, update).await?;
        if let Some(name) = update.name.as_ref().filter(|name| **name != updated.description.name) {
            if updated.description.name != node.description.name {
                let back = NodeUpdate { name: Some(node.description.name.clone()), ..NodeUpdate::default() };
                self.put_node(&updated, &back).await?;
            }
            return Err(Error::NameTaken(name.clone()));
        }
        match wire::not_taken(update, &node.description, &updated.description, self.version()) {
            Some(field) => Err(Error::NoEffect(format!("`{}` did not take the new `{field}`", node.description.name))),
            None => Ok(updated),
        }
    }

    async fn put_node(&self, node: &LiveNode, update: &NodeUpdate) -> Result<LiveNode> {
        let body = wire::update_body(update, &node.description, self.version());
        let request = Request::put(self.node_path(node.id), &body);
        let updated = || async {
            let now = self.node(node.id).await?;
            Ok(wire::not_taken(update, &node.description, &now.description, self.version()).is_none().then_some(now))
        };
        retry::write(|| self.send_for_node(&request), updated).await
    }

    /// Deletes a node with its links and files, even if it is running or locked.
    pub async fn delete_node(&self, node: &LiveNode) -> Result<()> {
        self.remove_lockable(self.node_path(node.id)).await
    }

    /// Brings a node to a power state. Built-in types are left alone, as they have none.
    pub async fn set_power(&self, node: &LiveNode, power: Power, proof: Proof) -> Result<()> {
        let NodeDescription { name, node_type, .. } = &node.description;
        match power {
            _ if !node_type.has_power() => Ok(()),
            Power::Started => self.start(node, proof).await,
            Power::Stopped => self.switch(node, "stop", power, proof).await,
            Power::Suspended if !node_type.can_suspend() => {
                Err(Error::Invalid(format!("`{name}` is {}, which GNS3 cannot suspend", node_type.a_node())))
            }
            Power::Suspended => {
                // 3.1 reports a stopped node as suspended after a suspend request, although it has no process to
                // resume.
                if node.power == Power::Stopped {
                    self.start(node, Proof::Read).await?;
                }
                self.switch(node, "suspend", power, proof).await
            }
        }
    }

    async fn start(&self, node: &LiveNode, proof: Proof) -> Result<()> {
        let turn = self.client().turn_to_start().await;
        let started = self.switch(node, "start", Power::Started, proof).await;
        drop(turn);
        // A failed start can leave processes running and the status `started`, which would mislead the next plan.
        if node.power == Power::Stopped
            && started.as_ref().is_err_and(|error| !error.is_indeterminate())
            && let Err(error) = self
                .keeping_configs(slice::from_ref(node), self.switch(node, "stop", Power::Stopped, Proof::Read))
                .await
        {
            tracing::warn!("`{}` may be left half started: {error}", node.description.name);
        }
        started
    }

    async fn switch(&self, node: &LiveNode, action: &str, power: Power, proof: Proof) -> Result<()> {
        let request = Request::post(format!("{}/{action}", self.node_path(node.id)), &json!({}));
        let is_reached = || async { Ok(self.node(node.id).await?.power == power) };
        // 3.0 answers with no body, and 2.2 with a status that can be stale.
        let attempt = || async {
            let answer = serde_json::from_slice::<wire::Node>(&self.http().send(&request).await?);
            Ok(proof == Proof::NextStep || answer.is_ok_and(|node| node.power() == power))
        };
        if retry::write(attempt, || async { Ok(is_reached().await?.then_some(true)) }).await? {
            return Ok(());
        }
        for pause in STATUS_PAUSES_MS {
            tokio::time::sleep(Duration::from_millis(pause)).await;
            if is_reached().await? {
                return Ok(());
            }
        }
        Err(Error::NoEffect(format!("`{}` is not {power}", node.description.name)))
    }

    async fn send_for_node(&self, request: &Request) -> Result<LiveNode> {
        Ok(self.http().json::<wire::Node>(request).await?.into_model(self.http().host()))
    }

    pub(super) fn node_path(&self, id: Uuid) -> String {
        self.path(format_args!("nodes/{id}"))
    }
}
