//! Saves a device's running config before it stops, and records the baseline that shows whether that is needed.

use std::sync::Arc;

use super::Error;
use super::act::StepExecutor;
use super::walk::locked;
use crate::console::Session;
use crate::device::{ConfigComparer, Profile, SaveDecision};
use crate::model::{Baseline, Digest, LiveNode, NodeType, Power, config, with_causes};
use crate::plan::Node;

/// A running device's config, and how it compares with its startup file.
#[derive(Clone)]
pub struct Configs {
    pub running: Arc<str>,
    pub decision: SaveDecision,
    is_startup_changed: bool,
}

impl StepExecutor<'_> {
    /// Reads a node's configs once in a run. Returns `None` if it is stopped or its profile cannot show them.
    pub(super) async fn read_configs(&self, node: &Node) -> Result<Option<Configs>, Error> {
        let live = self.live(node)?;
        let profile = node.profile.as_ref().filter(|it| it.running_config.is_some() && live.power != Power::Stopped);
        let Some(profile) = profile else { return Ok(None) };
        if let Some(configs) = locked(&self.configs).get(&node.id) {
            return Ok(Some(configs.clone()));
        }
        self.set_power(node, Power::Started).await?;
        let mut session = self.session(node)?;
        let (running, startup) = tokio::join!(session.running_config(), self.read_startup(profile, &live));
        self.set_power(node, live.power).await?;
        let (running, startup) = (running.map_err(Error::RunningConfig)?.unwrap_or_default(), startup?);
        let comparer = self.create_comparer(profile, &live);
        let configs = Configs {
            decision: comparer.decide(&running, startup.as_deref()),
            is_startup_changed: startup.is_some_and(|startup| comparer.is_startup_changed(&startup)),
            running: running.into(),
        };
        locked(&self.configs).insert(node.id, configs.clone());
        Ok(Some(configs))
    }

    pub(super) async fn stop(&self, node: &Node, save: bool) -> Result<(), Error> {
        let result = if save { self.save_if_changed(node).await } else { Ok(()) };
        if let Err(error) = result {
            // An export's backup has both of the conflicting configs.
            let is_backed_up = matches!(error, Error::SaveConflict) && self.is_destroying && self.backup.is_some();
            if !self.job.options.force && !is_backed_up {
                return Err(error);
            }
            tracing::warn!("{} is stopped without saving: {}", node.name, with_causes(&error));
        }
        let live = self.live(node)?;
        let is_edited = |configs: &Configs| configs.is_startup_changed && configs.decision != SaveDecision::Save;
        // At a stop, GNS3 overwrites the startup file of an IOS node with its NVRAM.
        let is_at_risk = node.node_type.has_nvram() && locked(&self.configs).get(&node.id).is_some_and(is_edited);
        let files = config::path(&live.description).filter(|_| is_at_risk).map(|path| (&live, path));
        let stop = async { Ok(self.set_power(node, Power::Stopped).await) };
        let result = self.api.keeping(Vec::from_iter(files), stop).await?;
        self.forget_files(node);
        result
    }

    async fn save_if_changed(&self, node: &Node) -> Result<(), Error> {
        let Some(profile) = node.profile.as_ref().filter(|profile| profile.save.is_some()) else { return Ok(()) };
        let Some(configs) = self.read_configs(node).await? else { return Ok(()) };
        match configs.decision {
            SaveDecision::Unchanged => return Ok(()),
            SaveDecision::Conflict => return Err(Error::SaveConflict),
            SaveDecision::Save => self.set_power(node, Power::Started).await?,
        }
        self.session(node)?.save().await.map_err(Error::Save)?;
        let live = self.live(node)?;
        if profile.get_startup_path(&live).is_some() {
            let running = Some(self.create_comparer(profile, &live).hash_running(&configs.running));
            // An IOS node's file changes only once it has stopped, so the new file's digest is left unknown.
            locked(&self.baselines).insert(node.id, Some(Baseline { startup: Digest::default(), running }));
        }
        Ok(())
    }

    /// Records the baseline of the startup file that `node` is about to boot from.
    pub(super) async fn record_boot_baseline(&self, node: &Node) -> Result<(), Error> {
        let live = self.live(node)?;
        let Some(profile) = node.profile.as_ref().filter(|profile| profile.save.is_some()) else { return Ok(()) };
        let startup = match profile.get_startup_path(&live).and_then(|path| live.files.get(&path)) {
            Some(observed) => Some(observed.clone()),
            None => self.read_startup(profile, &live).await?,
        };
        let baseline = startup.map(|startup| self.create_comparer(profile, &live).create_boot_baseline(&startup));
        locked(&self.baselines).insert(node.id, baseline);
        Ok(())
    }

    /// Adds the running config to the baseline after a boot, as most devices reformat their startup config.
    pub(super) async fn record_running_baseline(&self, node: &Node, session: &mut Session) -> Result<(), Error> {
        let live = self.live(node)?;
        let is_needed = node.node_type != NodeType::Vpcs && locked(&self.baselines).contains_key(&node.id);
        let Some(profile) = node.profile.as_ref().filter(|_| is_needed) else { return Ok(()) };
        // Read again, as a container's first start can bring the file from its image.
        self.forget_files(node);
        let Some(startup) = self.read_startup(profile, &live).await? else { return Ok(()) };
        let comparer = self.create_comparer(profile, &live);
        let running = session.running_config().await?.map(|running| comparer.hash_running(&running));
        locked(&self.baselines).insert(node.id, Some(Baseline { running, ..comparer.create_boot_baseline(&startup) }));
        Ok(())
    }

    /// Types and saves a running config from a backup, unless the device has it already.
    pub(super) async fn restore_config(&self, node: &Node, text: &str) -> Result<(), Error> {
        let (mut session, live) = (self.session(node)?, self.live(node)?);
        let normalize = |text: &str| node.profile.as_ref().map_or(Vec::new(), |it| it.normalize_config(text, &live));
        let expected = normalize(text);
        if normalize(&session.running_config().await?.unwrap_or_default()) == expected {
            return Ok(());
        }
        session.configure(text, true).await?;
        let actual = normalize(&session.running_config().await?.unwrap_or_default());
        let expected = std::collections::HashSet::<_>::from_iter(expected);
        match actual.iter().filter(|line| !expected.contains(*line)).count() {
            0 => Ok(()),
            line_count => Err(Error::ExtraLines(line_count)),
        }
    }

    async fn read_startup(&self, profile: &Profile, live: &LiveNode) -> Result<Option<String>, Error> {
        let Some(path) = profile.get_startup_path(live) else { return Ok(None) };
        Ok(self.read_file_once(live, &path).await?.map(|content| config::file_text(&content)))
    }

    fn create_comparer<'c>(&'c self, profile: &'c Profile, node: &'c LiveNode) -> ConfigComparer<'c> {
        ConfigComparer { profile, node, record: &self.record }
    }
}
