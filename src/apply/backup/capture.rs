//! Copies what a plan would delete or overwrite into a backup.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use uuid::Uuid;

use super::{Backup, BackupStore};
use crate::apply::Error;
use crate::apply::act::StepExecutor;
use crate::apply::walk::locked;
use crate::device::SaveDecision;
use crate::model::{LiveNode, Manifest, NodeBackup, NodeType, Power, Project, config};
use crate::plan::{Action, Node, Plan};

const MAX_CONCURRENT_NODES: usize = 64;
const MAX_CONCURRENT_FILES: usize = 4;

/// What the backup must hold of one node, besides its startup config.
pub struct Scope {
    node: Node,
    needs_running_config: bool,
    needs_all_files: bool,
    /// Files that the plan overwrites.
    paths: BTreeSet<String>,
}

/// Returns the backup scope of each node that `plan` can lose data on, or `None` if no backup is needed.
pub fn select_nodes(plan: &Plan, project: &Project) -> Option<BTreeMap<Uuid, Scope>> {
    let existing: BTreeSet<_> = project.nodes.iter().map(|node| node.id).collect();
    let is_exported = plan.steps().any(|(_, step)| matches!(step.action, Action::ArchiveProject));
    let actions = plan.steps().map(|(_, step)| &step.action).filter(|action| action.is_destructive());
    let mut actions = actions.filter(|action| action.node().is_none_or(|node| existing.contains(&node.id))).peekable();
    actions.peek()?;
    let mut scopes = BTreeMap::new();
    for action in actions.filter(|action| !matches!(action, Action::Update { .. })) {
        let Some(node) = action.node().filter(|node| node.node_type.has_power()) else { continue };
        let scope = scopes.entry(node.id).or_insert_with(|| Scope {
            node: node.clone(),
            needs_running_config: false,
            // A container's configs can be anywhere in its volumes.
            needs_all_files: node.node_type == NodeType::Docker && !is_exported,
            paths: BTreeSet::new(),
        });
        match action {
            Action::Delete(_) | Action::BackUp(_) => (scope.needs_running_config, scope.needs_all_files) = (true, true),
            Action::Stop { .. } | Action::Type { .. } | Action::RestoreConfig { .. } => {
                scope.needs_running_config = true
            }
            Action::Write { path: Some(path), .. } | Action::Upload { path, .. } => {
                scope.paths.insert(path.clone());
            }
            _ => {}
        }
    }
    Some(scopes)
}

impl StepExecutor<'_> {
    /// Makes the run's backup. A node that cannot be backed up fails its own destructive steps, and no others.
    pub(in crate::apply) async fn create_backup(
        &mut self,
        store: &BackupStore,
        project: &Project,
        scopes: &BTreeMap<Uuid, Scope>,
    ) -> Result<(), Error> {
        let created_at = Timestamp::now();
        let backup = store.create_backup(created_at)?;
        let needs_listing = |node: &&LiveNode| scopes.get(&node.id).is_some_and(|scope| scope.needs_all_files);
        let listings = self.api.list_node_files(&project.nodes.iter().filter(needs_listing).collect::<Vec<_>>()).await;
        let listings = listings.map_err(|error| Arc::new(Error::from(error)));

        let capture = async |(id, scope): (&Uuid, &Scope)| {
            let mut entry = NodeBackup::default();
            let result = self.capture_node(&backup, scope, &listings, &mut entry).await;
            (*id, entry, result)
        };
        let captures: Vec<_> = scopes.iter().map(&capture).collect();
        let results: Vec<_> = stream::iter(captures).buffer_unordered(MAX_CONCURRENT_NODES).collect().await;
        let mut nodes = BTreeMap::new();
        for (id, entry, result) in results {
            nodes.insert(id, entry);
            match result {
                Ok(()) => {}
                Err(error) if self.job.options.force => {
                    tracing::warn!(
                        "the backup of {} is incomplete: {}",
                        scopes[&id].node.name,
                        crate::model::with_causes(&error)
                    );
                }
                Err(error) => drop(locked(&self.backup_errors).insert(id, error)),
            }
        }
        let mut project = project.clone();
        project.nodes.iter_mut().for_each(|node| node.files.clear());
        let manifest = Manifest {
            format_version: Manifest::FORMAT_VERSION,
            created_at,
            command: self.job.get_command_name().to_owned(),
            name: self.job.get_backup_name(),
            drawing_images: project.drawings.iter().map(|drawing| (drawing.id, drawing.image.clone())).collect(),
            project,
            nodes,
            has_export: false,
        };
        backup.write_manifest(&manifest)?;
        self.backup = Some((backup, manifest));
        Ok(())
    }

    /// Fills `entry` incrementally, so that `--force` keeps the partial backup after an error.
    async fn capture_node(
        &self,
        backup: &Backup,
        scope: &Scope,
        listings: &Result<HashMap<Uuid, Vec<String>>, Arc<Error>>,
        entry: &mut NodeBackup,
    ) -> Result<(), Arc<Error>> {
        let live = self.live(&scope.node)?;
        let running_config = async {
            let configs = if scope.needs_running_config { self.read_configs(&scope.node).await? } else { None };
            let Some(configs) = configs else { return Ok(()) };
            write_file(&backup.running_config_path(&live), configs.running.as_bytes())?;
            (entry.has_running_config, entry.has_unsaved_changes) = (true, configs.decision != SaveDecision::Unchanged);
            Ok(())
        };
        let running_config: Result<(), Error> = running_config.await;
        entry.files = match listings {
            _ if !scope.needs_all_files => self.copy_configs(backup, scope, &live).await?,
            Ok(listings) => self.copy_all_files(backup, &scope.node, &listings[&live.id]).await?,
            Err(error) => return Err(error.clone()),
        };
        entry.is_complete = scope.needs_all_files || live.description.node_type == NodeType::Vpcs;
        Ok(running_config?)
    }

    /// Copies the startup config and `scope.paths` into `backup`. Returns the paths of the files that exist.
    async fn copy_configs(&self, backup: &Backup, scope: &Scope, live: &LiveNode) -> Result<Vec<String>, Error> {
        let mut copied = Vec::new();
        let config_path = config::path(&live.description).filter(|path| !scope.paths.contains(path));
        for path in config_path.iter().chain(&scope.paths) {
            if let Some(content) = self.read_file_once(live, path).await? {
                write_file(&backup.node_file_path(live, path), &content)?;
                copied.push(path.clone());
            }
        }
        Ok(copied)
    }

    /// Copies `paths` into `backup`. A running virtual machine is suspended so that its disk copy is consistent.
    async fn copy_all_files(&self, backup: &Backup, node: &Node, paths: &[String]) -> Result<Vec<String>, Error> {
        let live = self.live(node)?;
        if live.power == Power::Started && node.node_type.can_suspend() && node.node_type != NodeType::Docker {
            self.set_power(node, Power::Suspended).await?;
        }
        let download = async |path: &String| {
            let destination = backup.node_file_path(&live, path);
            create_parent_directory(&destination)?;
            Ok::<_, Error>(self.api.download_node_file(&live, path, &destination).await?)
        };
        let downloads: Vec<_> = paths.iter().map(&download).collect();
        let result = stream::iter(downloads).buffer_unordered(MAX_CONCURRENT_FILES).try_collect::<()>().await;
        self.set_power(node, live.power).await?;
        result.map(|()| paths.to_vec())
    }

    /// Exports the project into the backup, into the archive directory, or both.
    pub(in crate::apply) async fn export(&self) -> Result<(), Error> {
        let backup_path = self.backup.as_ref().map(|(backup, _)| backup.export_path());
        let Some(path) = backup_path.as_ref().or(self.archive.as_ref()) else { return Ok(()) };
        self.archive.iter().try_for_each(|archive| create_parent_directory(archive))?;
        self.api.export(path).await?;
        let Some((backup, manifest)) = &self.backup else { return Ok(()) };
        backup.write_manifest(&Manifest { has_export: true, ..manifest.clone() })?;
        self.archive.iter().try_for_each(|archive| fs::copy(path, archive).map(drop).map_err(Error::writing(archive)))
    }
}

fn write_file(path: &Path, content: &[u8]) -> Result<(), Error> {
    create_parent_directory(path)?;
    fs::write(path, content).map_err(Error::writing(path))
}

fn create_parent_directory(path: &Path) -> Result<(), Error> {
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::writing(path))
}
