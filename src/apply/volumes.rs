//! Initializes a container's volumes without losing the lab's files in them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::Error;
use super::act::StepExecutor;
use crate::model::{LiveNode, Power, volume};
use crate::plan::Node;

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// A volume such as `/usr/lib` can take minutes to copy.
const COPY_TIMEOUT: Duration = Duration::from_secs(300);

impl StepExecutor<'_> {
    pub(super) async fn initialize_volumes(
        &self,
        node: &Node,
        files: &BTreeMap<String, Arc<[u8]>>,
        may_keep_running: bool,
    ) -> Result<(), Error> {
        let live = self.live(node)?;
        let volumes: BTreeSet<_> =
            files.keys().filter_map(|path| volume::find_volume(&live.description.properties, path)).collect();
        if self.are_initialized(&live, &volumes).await? {
            return Ok(());
        }
        self.start(node).await?;
        let deadline = Instant::now() + COPY_TIMEOUT;
        while !self.are_initialized(&live, &volumes).await? {
            if Instant::now() >= deadline {
                return Err(Error::VolumeTimeout(COPY_TIMEOUT));
            }
            sleep(POLL_INTERVAL).await;
        }
        let mut replaced = Vec::new();
        for (path, content) in files {
            // A server that is not root cannot read the image's files until the container stops.
            if self.api.read_node_file(&live, path).await.ok().flatten().as_deref() != Some(content) {
                replaced.push((path, content));
            }
        }
        if !may_keep_running || !replaced.is_empty() {
            self.set_power(node, Power::Stopped).await?;
        }
        for (path, content) in replaced {
            self.api.write_node_file(&live, path, content).await?;
        }
        Ok(())
    }

    async fn are_initialized(&self, live: &LiveNode, volumes: &BTreeSet<&str>) -> Result<bool, Error> {
        for volume in volumes {
            if self.api.read_node_file(live, &format!("{volume}/{}", volume::MARKER_FILE)).await?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
