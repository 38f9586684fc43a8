//! Packet captures on a link.

use std::time::Duration;

use bytes::Bytes;
use futures_util::{Stream, StreamExt};
use serde::Deserialize;
use serde_json::json;
use tokio::runtime::Handle;
use uuid::Uuid;

use super::error::found;
use super::http::Request;
use super::{ProjectApi, Result, retry};
use crate::model::{Compute, Version};

/// A capture that is running on the server. A link has at most one.
///
/// [`Capture::end`] stops it if it is labctl's own. Dropping it does so in the background.
pub struct Capture {
    link: Link,
    /// The capture's file name. `None` after it ends, or if another client started it.
    own_file: Option<String>,
}

#[derive(Clone)]
struct Link {
    project: ProjectApi,
    id: Uuid,
}

#[derive(Deserialize)]
struct State {
    #[serde(default)]
    capturing: bool,
    capture_file_name: Option<String>,
    capture_compute_id: Option<String>,
}

impl ProjectApi {
    /// Starts a capture with a link type such as `DLT_EN10MB`, or joins the one that is running.
    pub async fn capture(&self, link: Uuid, link_type: &str) -> Result<Capture> {
        let link = Link { project: self.clone(), id: link };
        if link.state().await?.capturing {
            return Ok(Capture { link, own_file: None });
        }
        // The server empties a file whose name is used again.
        let file = format!("labctl-{}.pcap", Uuid::new_v4().simple());
        let body = json!({"capture_file_name": file, "data_link_type": link_type});
        let request = Request::post(link.path("start_capture", "capture/start"), &body);
        let mut capture = Capture { link: link.clone(), own_file: Some(file.clone()) };
        let running = || async { Ok(Some(link.state().await?).filter(|state| state.capturing)) };
        let state = match retry::write(|| self.http().json::<State>(&request), running).await {
            // Someone else may have started one in between.
            Err(error) if error.status() == Some(409) => retry::await_effect(running).await?.ok_or(error)?,
            outcome => outcome?,
        };
        capture.own_file.take_if(|_| !state.writes(&file));
        Ok(capture)
    }
}

impl Capture {
    pub fn is_own(&self) -> bool {
        self.own_file.is_some()
    }

    /// Returns the pcap file from its start and as it grows, from whichever compute has it, until the capture stops.
    ///
    /// On 2.2 this returns only once there is a packet.
    pub async fn stream(&self) -> Result<impl Stream<Item = Bytes> + use<>> {
        let request = Request::get(self.link.path("pcap", "capture/stream")).lasting(Duration::from_secs(365 * 86_400));
        let response = retry::repeat(|| self.link.project.http().stream(&request)).await?;
        // 2.2 ends the stream by breaking the connection.
        Ok(response.bytes_stream().scan((), |(), chunk| std::future::ready(chunk.ok())))
    }

    pub async fn end(mut self) -> Result<()> {
        let Some(file) = self.own_file.clone() else { return Ok(()) };
        let stopped = self.link.stop(&file).await;
        self.own_file = None;
        stopped
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        if let (Some(file), Ok(runtime)) = (self.own_file.take(), Handle::try_current()) {
            let link = self.link.clone();
            runtime.spawn(async move { link.stop(&file).await });
        }
    }
}

impl State {
    fn writes(&self, file: &str) -> bool {
        self.capturing && self.capture_file_name.as_deref() == Some(file)
    }
}

impl Link {
    async fn state(&self) -> Result<State> {
        self.project.http().get(self.project.path(format!("links/{}", self.id))).await
    }

    /// Stops the capture only if it still writes to `file`, as another client may have replaced it.
    async fn stop(&self, file: &str) -> Result<()> {
        let Some(state) = found(self.state().await)?.filter(|state| state.writes(file)) else { return Ok(()) };
        let (http, stop) = (self.project.http(), Request::post(self.path("stop_capture", "capture/stop"), &json!({})));
        retry::repeat(|| http.send(&stop)).await?;
        // The API cannot delete the file, so truncate it: it uses disk space and exposes traffic to project users.
        if state.capture_compute_id.as_deref() == Some(Compute::LOCAL) {
            let path = self.project.path(format_args!("files/project-files/captures/{file}"));
            if let Err(error) = http.send(&Request::upload(path, Bytes::new())).await {
                tracing::debug!("the server keeps its copy of the capture: {error}");
            }
        }
        Ok(())
    }

    fn path(&self, on_2: &str, on_3: &str) -> String {
        let action = if self.project.version() == Version::V2_2 { on_2 } else { on_3 };
        self.project.path(format_args!("links/{}/{action}", self.id))
    }
}
