//! The `backup` commands: listing backups, and loading the one to restore.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{self, Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use uuid::Uuid;

use super::{Error, LabResult, Workspace, input, output};
use crate::apply::{Backup, BackupStore, Outcome, RestoreSources};
use crate::gns3::saved;
use crate::model::{Lab, LiveNode, Manifest, Power, Problem, Project, did_you_mean};
use crate::plan::{RestoreSource, RestoredNode};

/// Exists beside a project's backups while a restore is unfinished.
const PENDING_FILE: &str = "pending-restore.json";

/// A row of `backup list`.
#[derive(Debug, Serialize)]
pub struct BackupSummary {
    pub id: String,
    /// `None`, like the other fields from the manifest, if the backup has none and cannot be restored.
    pub time: Option<Timestamp>,
    pub command: Option<String>,
    pub name: Option<String>,
    /// The nodes whose files or running config it holds.
    pub nodes: Vec<String>,
    /// Those of `nodes` whose disks and other files it holds in full.
    pub complete_nodes: Vec<String>,
    /// Whether it holds an export of the whole project.
    pub export: bool,
    /// In bytes.
    pub size: u64,
    pub path: PathBuf,
}

/// Returns the backups of the lab's project, oldest first. It needs no server.
pub fn list_backups(workspace: &Workspace, lab: &Lab) -> Result<Vec<BackupSummary>, Error> {
    let summarize = |(backup, manifest): (Backup, Option<Manifest>)| {
        let list_nodes = |only_complete: bool| {
            let nodes =
                manifest.iter().flat_map(|it| it.project.nodes.iter().map(|node| (node, it.nodes.get(&node.id))));
            let held = nodes.filter(|(_, entry)| entry.is_some_and(|entry| entry.is_complete || !only_complete));
            held.map(|(node, _)| node.description.name.clone()).collect()
        };
        BackupSummary {
            time: manifest.as_ref().map(|it| it.created_at),
            command: manifest.as_ref().map(|it| it.command.clone()),
            name: manifest.as_ref().and_then(|it| it.name.clone()),
            nodes: list_nodes(false),
            complete_nodes: list_nodes(true),
            export: manifest.as_ref().is_some_and(|it| it.has_export),
            size: backup.measure_size(),
            id: backup.id,
            path: backup.directory,
        }
    };
    Ok(read_backups(&open_store(workspace, lab))?.into_iter().map(summarize).collect())
}

/// The backups that one `backup restore` has selected and loaded.
pub struct RestoreSelection {
    pub sources: RestoreSources,
    /// The id or path of each copy's backup, by project name.
    pub selected: BTreeMap<String, String>,
    /// Holds the node files that were extracted from exports.
    extracted: Vec<TempDir>,
}

#[derive(Serialize, Deserialize)]
struct PendingRestore {
    source: String,
    started_at: Timestamp,
    import_ids: Vec<Uuid>,
}

impl RestoreSelection {
    /// `argument` is a backup's id or name, or the path of an export. Without it, the latest backup of `nodes` is used.
    pub fn load(workspace: &Workspace, argument: Option<&str>, nodes: &BTreeSet<String>) -> Result<Self, Error> {
        if argument.is_some_and(is_export_path) {
            workspace.only_lab()?;
        }
        let mut selection = Self { sources: RestoreSources::new(), selected: BTreeMap::new(), extracted: Vec::new() };
        for lab in &workspace.labs {
            let source = selection.load_source(workspace, lab, argument, nodes).map_err(|error| match error {
                Error::Refused { message, help } => Problem::new(message).help(help),
                error => Problem::new(error.plain()),
            });
            selection.sources.insert(lab.student.clone(), source);
        }
        Ok(selection)
    }

    /// Records the backup being restored, so that a retry selects it and not the backup that this restore creates.
    pub fn mark_started(&self, workspace: &Workspace, lab: &Lab) -> Result<(), Error> {
        let (Some(name), Some(Ok(source))) = (self.selected.get(&lab.project_name()), self.sources.get(&lab.student))
        else {
            return Ok(());
        };
        let import_ids = source.interrupted_import_ids.iter().copied().chain([source.import_id]).collect();
        let store = open_store(workspace, lab);
        store.create_directory().map_err(Error::Run)?;
        let pending = PendingRestore { source: name.clone(), started_at: Timestamp::now(), import_ids };
        output::save(&store.directory().join(PENDING_FILE), true, |file| Ok(serde_json::to_writer(file, &pending)?))
    }

    pub fn mark_finished(workspace: &Workspace, outcomes: &[LabResult<Outcome>]) {
        for LabResult { lab, .. } in outcomes.iter().filter(|each| each.result.as_ref().is_ok_and(Outcome::is_complete))
        {
            let _ = fs::remove_file(open_store(workspace, lab).directory().join(PENDING_FILE));
        }
    }

    fn load_source(
        &mut self,
        workspace: &Workspace,
        lab: &Lab,
        argument: Option<&str>,
        nodes: &BTreeSet<String>,
    ) -> Result<RestoreSource, Error> {
        let store = open_store(workspace, lab);
        let backups = read_backups(&store)?;
        let pending = read_pending_restore(&store, &backups);
        let argument = argument.or(pending.as_ref().map(|pending| pending.source.as_str()));
        let (name, source) = match argument.filter(|argument| is_export_path(argument)) {
            Some(path) => {
                let name = path::absolute(path).map_err(Error::reading(Path::new(path)))?.display().to_string();
                (name, self.load_export(&store, Path::new(path), None, nodes)?)
            }
            None => match select_backup(backups, argument, nodes)? {
                (backup, manifest) if manifest.has_export => {
                    let source = self.load_export(&store, &backup.export_path(), Some(&manifest.project), nodes)?;
                    (backup.id, source)
                }
                (backup, manifest) => (backup.id.clone(), load_backup(&backup, manifest)?),
            },
        };
        self.selected.insert(lab.project_name(), name);
        let interrupted_import_ids = pending.map(|pending| pending.import_ids).unwrap_or_default();
        Ok(RestoreSource { import_id: Uuid::new_v4(), interrupted_import_ids, ..source })
    }

    /// `before` is the project before its nodes were stopped for the export.
    fn load_export(
        &mut self,
        store: &BackupStore,
        path: &Path,
        before: Option<&Project>,
        nodes: &BTreeSet<String>,
    ) -> Result<RestoreSource, Error> {
        let mut export = saved::read(path)?;
        let mut source = RestoreSource { project: export.project.clone(), ..RestoreSource::default() };
        for node in &mut source.project.nodes {
            node.power =
                before.and_then(|project| project.node(&node.description.name)).map_or(Power::Stopped, |it| it.power);
        }
        if nodes.is_empty() {
            return Ok(RestoreSource { export: Some(path.to_owned()), ..source });
        }
        // Not the system's temporary directory, which can be in memory.
        store.create_directory().map_err(Error::Run)?;
        let parent = store.directory().with_file_name("");
        let directory =
            tempfile::Builder::new().prefix(".extracted-").tempdir_in(&parent).map_err(Error::writing(&parent))?;
        for node in source.project.nodes.iter().filter(|node| nodes.contains(&node.description.name)) {
            let mut content = RestoredNode { is_complete: true, ..RestoredNode::default() };
            for (index, file) in export.list_node_files(node).into_iter().enumerate() {
                let destination = directory.path().join(format!("{}-{index}", node.id));
                export.extract_node_file(node, &file, &destination)?;
                content.files.insert(file, destination);
            }
            source.nodes.insert(node.id, content);
        }
        self.extracted.push(directory);
        Ok(source)
    }
}

fn open_store(workspace: &Workspace, lab: &Lab) -> BackupStore {
    BackupStore::new(&workspace.state, &lab.project_name())
}

fn read_backups(store: &BackupStore) -> Result<Vec<(Backup, Option<Manifest>)>, Error> {
    let read = |backup: Backup| backup.read_manifest().map(|manifest| (backup, manifest));
    store.list_backups().and_then(|backups| backups.into_iter().map(read).collect()).map_err(Error::Run)
}

pub fn is_export_path(argument: &str) -> bool {
    saved::is_archive(Path::new(argument))
}

/// Returns an unfinished restore, unless another command has made a backup since.
fn read_pending_restore(store: &BackupStore, backups: &[(Backup, Option<Manifest>)]) -> Option<PendingRestore> {
    let pending: PendingRestore = serde_json::from_slice(&fs::read(store.directory().join(PENDING_FILE)).ok()?).ok()?;
    let mut manifests = backups.iter().flat_map(|(_, manifest)| manifest);
    manifests.all(|it| it.created_at < pending.started_at || it.command == Manifest::RESTORE_COMMAND).then_some(pending)
}

fn select_backup(
    backups: Vec<(Backup, Option<Manifest>)>,
    id_or_name: Option<&str>,
    nodes: &BTreeSet<String>,
) -> Result<(Backup, Manifest), Error> {
    let names = backups.iter().flat_map(|(_, manifest)| manifest.as_ref()?.name.as_deref());
    let help = id_or_name.and_then(|name| did_you_mean(name, names));
    let help = help.unwrap_or_else(|| "`labctl backup list` shows the backups in this checkout".to_owned());
    let is_selected = |(backup, manifest): &(Backup, Option<Manifest>)| match (id_or_name, manifest) {
        (Some(key), _) => backup.id == key || manifest.as_ref().is_some_and(|it| it.name.as_deref() == Some(key)),
        (None, Some(manifest)) => nodes.iter().all(|name| holds_node(manifest, name)),
        (None, None) => false,
    };
    match backups.into_iter().rfind(is_selected) {
        Some((backup, Some(manifest))) => Ok((backup, manifest)),
        Some((backup, None)) => Err(Error::refused(
            format!("the backup {} has no manifest: it was interrupted, or made by an earlier labctl", backup.id),
            format!("its configs are plain files in {}", backup.directory.display()),
        )),
        None => Err(Error::refused(
            match id_or_name {
                Some(key) => format!("there is no backup `{key}`"),
                None if nodes.is_empty() => "the project has no backup".to_owned(),
                None => format!("no backup holds {}", Vec::from_iter(nodes.iter().cloned()).join(" and ")),
            },
            help,
        )),
    }
}

fn holds_node(manifest: &Manifest, name: &str) -> bool {
    let is_held = |node: &LiveNode| {
        manifest.has_export || !node.description.node_type.has_power() || manifest.nodes.contains_key(&node.id)
    };
    manifest.project.node(name).is_some_and(is_held)
}

fn load_backup(backup: &Backup, manifest: Manifest) -> Result<RestoreSource, Error> {
    let Manifest { project, nodes, mut drawing_images, .. } = manifest;
    let mut source = RestoreSource { project, ..RestoreSource::default() };
    for drawing in &mut source.project.drawings {
        drawing.image = drawing_images.remove(&drawing.id).unwrap_or_default();
    }
    for (node, entry) in source.project.nodes.iter().filter_map(|node| Some((node, nodes.get(&node.id)?))) {
        let mut content = RestoredNode { is_complete: entry.is_complete, ..RestoredNode::default() };
        for path in &entry.files {
            // Checked now, as the restore deletes the node that a missing file was to replace.
            let local_path = backup.node_file_path(node, path);
            local_path.metadata().map_err(Error::reading(&local_path))?;
            content.files.insert(path.clone(), local_path);
        }
        if entry.has_unsaved_changes {
            content.unsaved_config = Some(input::read_text(&backup.running_config_path(node))?);
        }
        source.nodes.insert(node.id, content);
    }
    Ok(source)
}
