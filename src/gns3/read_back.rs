//! Reading back an import from the file in which the server saves it: one request instead of three.

use super::{ProjectApi, ProjectEntry, links, wire};
use crate::model::{Power, Project};

impl ProjectApi {
    /// Reads a project that was just imported, opened and kept open. The file has no power states, so nothing may
    /// have been started. The record is left unread.
    ///
    /// Returns `None` if the saved file is unavailable, as when the project's name is not valid in a path.
    pub async fn read_back(&self, entry: &ProjectEntry) -> Option<Project> {
        let topology = self.document(&entry.name).await.filter(|saved| !saved.is_as_imported())?.topology;
        let (drawings, locked) = self.drawings_and_lock_among(topology.drawings).await.ok()?;
        let mut nodes = self.nodes_in_order(topology.nodes);
        for node in nodes.iter_mut().filter(|node| !node.description.node_type.has_power()) {
            node.power = Power::Started;
        }
        Some(Project {
            id: entry.id,
            name: entry.name.clone(),
            open: true,
            auto_close: false,
            nodes,
            links: links::in_order(&topology.links),
            drawings,
            record: None,
            locked,
        })
    }

    pub(super) async fn document(&self, project_name: &str) -> Option<wire::Document> {
        serde_json::from_slice(&self.read_file(&format!("{project_name}.gns3")).await.ok()??).ok()
    }
}
