//! Executes one plan step on the server.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::OnceCell;
use tokio::time::{Instant, sleep, sleep_until};
use uuid::Uuid;

use super::backup::Backup;
use super::saving::Configs;
use super::switch_guard::SwitchGuard;
use super::walk::locked;
use super::{Error, PlanRequest};
use crate::console::Session;
use crate::gns3::{self, NewLink, NodeUpdate, ProjectApi, Proof};
use crate::model::{
    Baseline, Cable, End, FieldKey, Impairment, LiveLink, LiveNode, Manifest, NodeType, Power, Project, Record, config,
    with_causes,
};
use crate::plan::{Action, Entry, Link, Node, Plan, Step, Until};

/// The content of a node file, read at most once. `None` if the file does not exist.
type CachedFile = Arc<OnceCell<Option<Vec<u8>>>>;

/// Minimum carrier loss for a running router. Linux drops the static routes through the port, and FRR does not
/// reinstall them if the carrier returns immediately.
const CARRIER_LOSS: Duration = Duration::from_secs(3);

/// Executes steps, and tracks the project state that results from them.
pub struct StepExecutor<'a> {
    pub(super) api: &'a ProjectApi,
    pub(super) job: &'a PlanRequest<'a>,
    /// The record before the first step.
    pub(super) record: Record,
    pub(super) backup: Option<(Backup, Manifest)>,
    /// Why a node could not be backed up. Its destructive steps fail with this.
    pub(super) backup_errors: Mutex<HashMap<Uuid, Arc<Error>>>,
    /// Where `destroy --archive` puts the export.
    pub(super) archive: Option<PathBuf>,
    pub(super) is_destroying: bool,
    pub(super) configs: Mutex<HashMap<Uuid, Configs>>,
    /// The baselines that this run has changed. `None` removes one.
    pub(super) baselines: Mutex<HashMap<Uuid, Option<Baseline>>>,
    pub(super) switch_guard: SwitchGuard<'a>,
    files: Mutex<HashMap<Uuid, HashMap<String, CachedFile>>>,
    nodes: Mutex<HashMap<Uuid, LiveNode>>,
    links: HashMap<Uuid, &'a LiveLink>,
    cables: HashMap<Cable<Uuid>, &'a LiveLink>,
    /// Console sessions that a `Wait` left at a prompt, for reuse by the node's `Type` step.
    sessions: Mutex<HashMap<Uuid, Session>>,
    typed_next: HashSet<Uuid>,
    /// Power transitions that skip status polling, because a later `Wait` verifies them or `DeleteProject` follows.
    proved_later: HashSet<(Uuid, Power)>,
    /// The time at which this run deleted the link on each port.
    unplugged: Mutex<HashMap<End<Uuid>, Instant>>,
}

impl<'a> StepExecutor<'a> {
    pub fn new(
        api: &'a ProjectApi,
        job: &'a PlanRequest<'a>,
        project: &'a Project,
        plan: &Plan,
        archive: Option<PathBuf>,
    ) -> Self {
        let typed = plan.steps().map(|(_, step)| step).filter(|step| matches!(step.action, Action::Type { .. }));
        Self {
            api,
            job,
            record: plan.record.clone().or_else(|| project.record.clone()).unwrap_or_default(),
            backup: None,
            backup_errors: Mutex::default(),
            archive,
            is_destroying: plan.steps().any(|(_, step)| matches!(step.action, Action::DeleteProject(_))),
            configs: Mutex::default(),
            baselines: Mutex::default(),
            switch_guard: SwitchGuard::new(api, project, plan),
            files: Mutex::default(),
            nodes: Mutex::new(project.nodes.iter().map(|node| (node.id, node.clone())).collect()),
            links: project.links.iter().map(|link| (link.id, link)).collect(),
            cables: project.links.iter().map(|link| (link.cable, link)).collect(),
            sessions: Mutex::default(),
            typed_next: typed.filter_map(|step| Some(step.action.node()?.id)).collect(),
            proved_later: proved_later(plan),
            unplugged: Mutex::default(),
        }
    }

    /// Executes `step`. Returns the node from the server's response if the step created or updated it.
    pub async fn perform(&self, step: &Step) -> Result<Option<LiveNode>, Error> {
        let backup_error = step.action.node().and_then(|node| locked(&self.backup_errors).get(&node.id).cloned());
        if let Some(error) = backup_error.filter(|_| step.action.is_destructive()) {
            return Err(Error::Backup(error));
        }
        let list_running_nodes = || {
            let can_send = |node: &&LiveNode| node.power == Power::Started && node.description.node_type.can_filter();
            locked(&self.nodes).values().filter(can_send).map(|node| node.id).collect()
        };
        self.switch_guard.run_step(&step.action, list_running_nodes, self.execute(step)).await
    }

    async fn execute(&self, step: &Step) -> Result<Option<LiveNode>, Error> {
        let api = self.api;
        match &step.action {
            // Locking requires an open project, so these actions run before the first step or after the last.
            Action::CreateProject | Action::ImportProject(_) | Action::OpenProject | Action::CloseProject => {}
            // The backup is made before the first step.
            Action::BackUp(_) => {}
            Action::KeepOpen => api.keep_open().await?,
            Action::RenameProject(name) => api.rename(name).await?,
            Action::ArchiveProject => self.export().await?,
            Action::DeleteProject(_) => api.delete().await?,
            Action::Create { node, description } => {
                let created = api.create_node(node.id, description).await?;
                return Ok(Some(self.remember(read_back(api, step, created).await?)));
            }
            Action::Update { node, position, symbol, properties } => {
                let update = NodeUpdate {
                    name: None,
                    position: *position,
                    symbol: symbol.clone(),
                    properties: properties.clone(),
                };
                return Ok(Some(self.remember(api.update_node(&self.live(node)?, &update).await?)));
            }
            Action::Rename { node, to } => self.rename(node, to).await?,
            Action::Write { node, path, content } => self.write_file(node, path.as_deref(), content).await?,
            Action::Upload { node, path, source } => {
                self.forget_files(node);
                locked(&self.baselines).insert(node.id, None);
                api.upload_node_file(&self.live(node)?, path, source).await?;
            }
            Action::InitializeVolumes { node, files, may_keep_running } => {
                self.initialize_volumes(node, files, *may_keep_running).await?;
            }
            Action::Type { node, text, save } => self.session(node)?.configure(text, *save).await?,
            Action::RestoreConfig { node, text } => self.restore_config(node, text).await?,
            Action::Start(node) => self.start(node).await?,
            Action::Suspend(node) => self.set_power(node, Power::Suspended).await?,
            Action::Wait { node, until } => self.wait(node, until).await?,
            Action::Stop { node, save } => self.stop(node, *save).await?,
            Action::Delete(node) => api.delete_node(&self.live(node)?).await?,
            Action::Resume(link) => {
                api.resume_link(self.cables.get(&link.cable).ok_or_else(|| Error::Gone(link.name.clone()))?).await?;
            }
            Action::RestoreDrawing { drawing, .. } => api.restore_drawing(drawing).await?,
            Action::Link { link, impairment } => self.plug(link, impairment).await?,
            Action::Impair { link, impairment, reset } => {
                let live = self.cables.get(&link.cable).ok_or_else(|| Error::Gone(link.name.clone()))?;
                match self.impair(live, impairment, *reset).await {
                    Err(Error::Server(gns3::Error::ResetRefused(_))) => {
                        self.unplug(live).await?;
                        self.plug(link, impairment).await?;
                    }
                    outcome => outcome?,
                }
            }
            Action::Unlink { link, id } => {
                self.unplug(self.links.get(id).ok_or_else(|| Error::Gone(link.name.clone()))?).await?;
            }
            Action::Note { id, text, position, exists, .. } => api.put_note(*id, text, *position, *exists).await?,
            Action::Erase { id, .. } => api.delete_drawing(*id).await?,
        }
        Ok(None)
    }

    async fn write_file(&self, node: &Node, path: Option<&str>, content: &[u8]) -> Result<(), Error> {
        let live = self.live(node)?;
        let path = path.map(str::to_owned).or_else(|| config::path(&live.description));
        let path = path.ok_or_else(|| Error::Gone(format!("the config of {}", node.name)))?;
        self.forget_files(node);
        if node.profile.as_ref().and_then(|profile| profile.get_startup_path(&live)).as_ref() == Some(&path) {
            locked(&self.baselines).insert(node.id, None);
        }
        self.api.write_node_file(&live, &path, content).await?;
        locked(&self.nodes).entry(node.id).and_modify(|node| drop(node.files.insert(path, config::file_text(content))));
        Ok(())
    }

    pub(super) async fn read_file_once(&self, node: &LiveNode, path: &str) -> Result<Option<Vec<u8>>, Error> {
        let file = locked(&self.files).entry(node.id).or_default().entry(path.to_owned()).or_default().clone();
        Ok(file.get_or_try_init(|| self.api.read_node_file(node, path)).await?.clone())
    }

    /// Invalidates the cached files of `node`. Call it for any operation that can change them.
    pub(super) fn forget_files(&self, node: &Node) {
        locked(&self.files).remove(&node.id);
        locked(&self.nodes).entry(node.id).and_modify(|node| node.files.clear());
    }

    pub(super) async fn start(&self, node: &Node) -> Result<(), Error> {
        if self.live(node)?.power == Power::Stopped {
            self.record_boot_baseline(node).await?;
        }
        self.set_power(node, Power::Started).await
    }

    async fn plug(&self, link: &Link, impairment: &Impairment) -> Result<(), Error> {
        let ends = link.cable.ends().iter().filter(|end| self.senses_carrier(end));
        if let Some(out_since) = ends.filter_map(|end| locked(&self.unplugged).get(end).copied()).max() {
            sleep_until(out_since + CARRIER_LOSS).await;
        }
        let new = NewLink { cable: link.cable, labels: link.labels.clone(), impairment: impairment.clone() };
        Ok(self.api.create_link(&new).await.map(drop)?)
    }

    async fn unplug(&self, link: &LiveLink) -> Result<(), Error> {
        self.api.delete_link(link).await?;
        locked(&self.unplugged).extend(link.cable.ends().map(|end| (end, Instant::now())));
        Ok(())
    }

    /// Sets the impairment of `link`. GNS3 3.0 clears filters only by a link reset, whose carrier loss is too short for
    /// a running router, so the link is first set down for `CARRIER_LOSS`.
    async fn impair(&self, link: &LiveLink, wanted: &Impairment, reset: bool) -> Result<(), Error> {
        let resets = self.api.client().version().clears_links_by_reset() && wanted.is_clean() && !link.impairment.down;
        let mut link = link.clone();
        if resets && link.cable.ends().iter().any(|end| self.senses_carrier(end)) {
            let down = Impairment { down: true, ..link.impairment.clone() };
            self.api.impair_link(&link, &down, false).await?;
            link.impairment = down;
            sleep(CARRIER_LOSS).await;
        }
        Ok(self.api.impair_link(&link, wanted, reset).await?)
    }

    fn senses_carrier(&self, end: &End<Uuid>) -> bool {
        let senses = |node: &LiveNode| node.description.node_type == NodeType::Qemu && node.power == Power::Started;
        locked(&self.nodes).get(&end.node).is_some_and(senses)
    }

    pub fn live(&self, node: &Node) -> Result<LiveNode, Error> {
        locked(&self.nodes).get(&node.id).cloned().ok_or_else(|| Error::Gone(node.name.clone()))
    }

    fn remember(&self, node: LiveNode) -> LiveNode {
        locked(&self.nodes).insert(node.id, node.clone());
        node
    }

    pub(super) fn session(&self, node: &Node) -> Result<Session, Error> {
        if let Some(session) = locked(&self.sessions).remove(&node.id) {
            return Ok(session);
        }
        let profile = node.profile.clone().ok_or(Error::NoConsole)?;
        Ok(Session::new(self.api.clone(), node.id, profile, node.login.clone()))
    }

    pub(super) async fn set_power(&self, node: &Node, power: Power) -> Result<(), Error> {
        let live = self.live(node)?;
        // The node can already be in this state, as when a start follows a failed stop.
        if live.power != power {
            let proof = if self.proved_later.contains(&(node.id, power)) { Proof::NextStep } else { Proof::Read };
            self.api.set_power(&live, power, proof).await?;
            self.remember(LiveNode { power, ..live });
        }
        Ok(())
    }

    async fn wait(&self, node: &Node, until: &Until) -> Result<(), Error> {
        if let Until::Elapsed(time) | Until::Assumed(time) = until {
            sleep(*time).await;
            if matches!(until, Until::Assumed(_)) {
                tracing::warn!("{} is {until}", node.name);
            }
            return Ok(());
        }
        let mut session = self.session(node)?;
        match until {
            Until::Matches { pattern, timeout } => session.wait_for_match(pattern, *timeout).await?,
            _ => session.wait_for_boot().await?,
        }
        if let Err(error) = self.record_running_baseline(node, &mut session).await {
            tracing::debug!("the running config of {} has no baseline: {}", node.name, with_causes(&error));
        }
        if self.typed_next.contains(&node.id) {
            locked(&self.sessions).insert(node.id, session);
        }
        Ok(())
    }

    /// Renames `node`, and repairs the config if the server's host name substitution corrupts it.
    async fn rename(&self, node: &Node, to: &str) -> Result<(), Error> {
        let (api, live) = (self.api, self.live(node)?);
        let from = &live.description.name;
        self.forget_files(node);
        let mut repair = None;
        if let Some(path) = config::path(&live.description)
            && let Some(Ok(text)) = api.read_node_file(&live, &path).await?.map(String::from_utf8)
        {
            let right = config::with_host_name(&text, from, to);
            if right != config::after_server_rename(&text, node.node_type, from, to) {
                api.write_node_file(&live, config::RENAME_STASH, config::stash(from, &text).as_bytes()).await?;
                repair = Some((path, right));
            }
        }
        let renamed =
            api.update_node(&live, &NodeUpdate { name: Some(to.to_owned()), ..NodeUpdate::default() }).await?;
        let renamed = self.remember(LiveNode { power: live.power, ..renamed });
        if let Some((path, text)) = repair {
            api.write_node_file(&renamed, &path, text.as_bytes()).await?;
        }
        Ok(())
    }
}

fn proved_later(plan: &Plan) -> HashSet<(Uuid, Power)> {
    // An export requires stopped nodes, so its stops must be verified.
    let exports = plan.steps().any(|(_, step)| matches!(step.action, Action::ArchiveProject));
    let proved = |step: &Step| match &step.action {
        // Heavy nodes are still polled: a crash at launch would otherwise show only after minutes of waiting.
        Action::Wait { node, until: Until::Prompt } if !node.node_type.is_heavy() => vec![(node.id, Power::Started)],
        Action::DeleteProject(nodes) if !exports => nodes.iter().map(|node| (node.id, Power::Stopped)).collect(),
        _ => Vec::new(),
    };
    plan.steps().flat_map(|(_, step)| proved(step)).collect()
}

/// Reads the initial config of a newly created `node` into its `files`, if `step` records that config.
pub async fn read_back(api: &ProjectApi, step: &Step, mut node: LiveNode) -> Result<LiveNode, Error> {
    let wanted = step.after.iter().any(|entry| matches!(entry, Entry::ReadBack(_, FieldKey::Config, _)));
    if let Some(path) = config::path(&node.description).filter(|_| wanted)
        && let Some(content) = api.read_node_file(&node, &path).await?
    {
        node.files.insert(path, config::file_text(&content));
    }
    Ok(node)
}
