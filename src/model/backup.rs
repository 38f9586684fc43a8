//! The manifest of a backup: what it holds, and the project as it was.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{DrawingImage, Project};

/// The content of a backup's `manifest.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub format_version: u32,
    pub created_at: Timestamp,
    /// The labctl command that made the backup, such as `apply`.
    pub command: String,
    /// The name given to `backup create`.
    pub name: Option<String>,
    /// The topology and the record, without node files.
    pub project: Project,
    pub drawing_images: BTreeMap<Uuid, DrawingImage>,
    /// The nodes whose files or running config the backup holds.
    pub nodes: BTreeMap<Uuid, NodeBackup>,
    /// Whether the backup holds an export of the whole project.
    pub has_export: bool,
}

impl Manifest {
    pub const FORMAT_VERSION: u32 = 1;
    pub const RESTORE_COMMAND: &str = "backup restore";
}

/// What a backup holds of one node.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NodeBackup {
    /// Paths in the node's directory.
    pub files: Vec<String>,
    /// Whether `files` is the node's whole directory, disks included.
    pub is_complete: bool,
    pub has_running_config: bool,
    /// Whether the running config had changes that the startup config lacked.
    pub has_unsaved_changes: bool,
}
