//! Files in project and node directories.

use bytes::Bytes;
use uuid::Uuid;

use super::error::found;
use super::http::Request;
use super::project::expect;
use super::{Error, ProjectApi, Result, retry};
use crate::model::{Compute, LiveNode, NodeType, Power, Record, config};

impl ProjectApi {
    /// Writes the record to the file that its serial selects. The project may be closed.
    pub async fn write_record(&self, record: &Record) -> Result<()> {
        self.write_file(record.file_name(), record.to_bytes().into()).await
    }

    /// Reads a file in a node's directory. The project may be closed if the node is on the local compute.
    pub async fn read_node_file(&self, node: &LiveNode, path: &str) -> Result<Option<Vec<u8>>> {
        if node.description.compute == Compute::LOCAL {
            return self.read_file(&node_file_path(node.description.node_type, node.id, path)?).await;
        }
        match self.fetch(self.path_through_node(node, path)?).await {
            Err(Error::Refused { message, .. }) if message.contains("not opened") => {
                Err(Error::FilesOutOfReach(node.description.name.clone()))
            }
            outcome => outcome,
        }
    }

    /// Writes a file in a node's directory byte for byte. No config property does that on every version.
    pub async fn write_node_file(&self, node: &LiveNode, path: &str, content: &[u8]) -> Result<()> {
        let target = self.path_through_node(node, path)?;
        self.upload(target, Bytes::copy_from_slice(content), || self.read_node_file(node, path)).await
    }

    /// Runs a request that stops these nodes. For an IOS node that is stopped already, GNS3 then overwrites the config
    /// with the NVRAM of its last run, so the config is put back.
    pub async fn keeping_configs<T>(&self, nodes: &[LiveNode], stop: impl Future<Output = Result<T>>) -> Result<T> {
        let at_risk =
            nodes.iter().filter(|node| node.description.node_type.has_nvram() && node.power == Power::Stopped);
        let files = at_risk.filter_map(|node| Some((node, config::path(&node.description)?))).collect();
        self.keeping(files, stop).await
    }

    /// Runs a request, and then puts back those of these node files that it changed or deleted.
    pub async fn keeping<T>(
        &self,
        files: Vec<(&LiveNode, String)>,
        request: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let mut kept = Vec::new();
        for (node, path) in files {
            kept.extend(self.read_node_file(node, &path).await?.map(|content| (node, path, content)));
        }
        let outcome = request.await;
        for (node, path, content) in kept {
            match self.read_node_file(node, &path).await {
                Ok(now) if now.as_ref() == Some(&content) => {}
                // The project's file endpoint also works after the project is closed.
                Ok(_) if node.description.compute == Compute::LOCAL => {
                    self.write_file(&node_file_path(node.description.node_type, node.id, &path)?, content.into())
                        .await?;
                }
                Ok(_) => self.write_node_file(node, &path, &content).await?,
                Err(error) => tracing::warn!("GNS3 may have changed {path} of `{}`: {error}", node.description.name),
            }
        }
        outcome
    }

    /// Reads a file by its path in the project directory on the controller.
    pub(super) async fn read_file(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.fetch(self.path(format!("files/{path}"))).await
    }

    pub(super) async fn write_file(&self, name: &str, content: Bytes) -> Result<()> {
        self.upload(self.path(format!("files/{name}")), content, || self.read_file(name)).await
    }

    async fn fetch(&self, path: String) -> Result<Option<Vec<u8>>> {
        let request = Request::get(path);
        Ok(found(retry::repeat(|| self.http().send(&request)).await)?.map(Vec::from))
    }

    /// The answer to an upload says nothing of what was stored, so the file is read back.
    async fn upload<R>(&self, path: String, content: Bytes, read: impl Fn() -> R) -> Result<()>
    where
        R: Future<Output = Result<Option<Vec<u8>>>>,
    {
        let request = Request::upload(&path, content.clone());
        let is_stored = || async { Ok(read().await?.is_some_and(|stored| stored == content)) };
        let attempt = || async {
            self.http().send(&request).await?;
            is_stored().await
        };
        let stored = retry::write(attempt, || async { Ok(is_stored().await?.then_some(true)) }).await?;
        expect(stored, || format!("/{path} reads back differently"))
    }

    pub(super) fn path_through_node(&self, node: &LiveNode, path: &str) -> Result<String> {
        Ok(format!("{}/files/{}", self.node_path(node.id), is_inside_directory(path)?))
    }
}

/// Returns the path of a node file, relative to the project directory.
pub(super) fn node_file_path(node_type: NodeType, id: Uuid, path: &str) -> Result<String> {
    Ok(format!("project-files/{node_type}/{id}/{}", is_inside_directory(path)?))
}

/// Validates `path`. The controller inserts it unescaped into a URL, where special characters would select another
/// file.
fn is_inside_directory(path: &str) -> Result<&str> {
    if path.split('/').any(|part| matches!(part, "" | "." | "..")) || path.contains(['\\', '%', '?', '#']) {
        return Err(Error::Invalid(format!("`{path}` is not a plain path inside a node's directory")));
    }
    Ok(path)
}
