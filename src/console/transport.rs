//! The byte transport of a console session.

use bytes::Bytes;
use uuid::Uuid;

use crate::gns3::{self, ConsoleSocket, ProjectApi};

/// A console that can be opened again after it closes.
pub trait Transport: Send {
    /// Opens a new connection in place of any old one.
    fn connect(&mut self) -> impl Future<Output = Result<(), gns3::Error>> + Send;

    /// Returns the next output, telnet commands included, or `None` once the connection is gone. Cancel-safe.
    fn read(&mut self) -> impl Future<Output = Option<Bytes>> + Send;

    /// Writes `keys`, and returns whether the write succeeded.
    fn write(&mut self, keys: &str) -> impl Future<Output = bool> + Send;
}

/// A node's console, through the server's API port.
pub struct NodeConsole {
    project: ProjectApi,
    node: Uuid,
    socket: Option<ConsoleSocket>,
}

impl NodeConsole {
    pub(super) fn new(project: ProjectApi, node: Uuid) -> Self {
        Self { project, node, socket: None }
    }
}

impl Transport for NodeConsole {
    async fn connect(&mut self) -> Result<(), gns3::Error> {
        self.socket = None;
        self.socket = Some(self.project.console(self.node).await?);
        Ok(())
    }

    async fn read(&mut self) -> Option<Bytes> {
        self.socket.as_mut()?.read().await.inspect_err(|error| tracing::debug!(%error, "console lost")).ok()?
    }

    async fn write(&mut self, keys: &str) -> bool {
        let Some(socket) = &mut self.socket else { return false };
        socket.write(keys).await.is_ok()
    }
}
