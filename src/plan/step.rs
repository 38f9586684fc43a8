//! A step of a plan. It carries every value, so that the executor decides nothing.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use regex::Regex;
use serde::{Deserialize, Serialize};
use strum::Display;
use uuid::Uuid;

use super::ledger::Entry;
use crate::device::Profile;
use crate::model::{Cable, FieldKey, Impairment, LiveDrawing, Login, NodeDescription, NodeType, Position, Properties};

/// One change to a project.
#[derive(Clone, Debug)]
pub struct Step {
    pub action: Action,
    /// Why the step is in the plan. For display only: it never affects execution.
    pub reason: String,
    /// Whether the step discards a device's running state, or deletes a node or project.
    pub disruptive: bool,
    /// What changes, secrets included. Printing masks them.
    pub details: Vec<Detail>,
    /// Record updates applied before the run's first step.
    pub before: Vec<Entry>,
    /// Record updates applied once the step is verified.
    pub after: Vec<Entry>,
}

/// What a step does.
#[derive(Clone, Debug)]
pub enum Action {
    CreateProject,
    OpenProject,
    /// Turns `auto_close` off.
    KeepOpen,
    CloseProject,
    /// Gives the project this name.
    RenameProject(String),
    /// Exports the project into the run's backup, its archive directory, or both.
    ArchiveProject,
    /// Creates the project from this `.gns3project` file.
    ImportProject(PathBuf),
    /// Deletes the project, which has these nodes.
    DeleteProject(Vec<Node>),
    /// Puts all files and the running config of a node into the run's backup.
    BackUp(Node),
    Create {
        node: Node,
        description: Box<NodeDescription>,
    },
    Rename {
        node: Node,
        to: String,
    },
    Update {
        node: Node,
        position: Option<Position>,
        symbol: Option<String>,
        properties: Properties,
    },
    /// Writes a node file: the config when there is no path.
    Write {
        node: Node,
        path: Option<String>,
        content: Arc<[u8]>,
    },
    /// Streams a local file to `path` in the node's directory.
    Upload {
        node: Node,
        path: String,
        source: PathBuf,
    },
    /// Starts a container so that GNS3 copies the image's files into its volumes, and rewrites those of `files` that
    /// the copy replaced. It is stopped afterwards, unless `may_keep_running` is set and none was replaced.
    InitializeVolumes {
        node: Node,
        files: BTreeMap<String, Arc<[u8]>>,
        may_keep_running: bool,
    },
    /// Types and saves a running config from a backup, unless the device has it already.
    RestoreConfig {
        node: Node,
        text: Arc<str>,
    },
    /// Types a config on the console.
    Type {
        node: Node,
        text: Arc<str>,
        save: bool,
    },
    Start(Node),
    Wait {
        node: Node,
        until: Until,
    },
    Suspend(Node),
    /// With `save`, the running config becomes the startup config first.
    Stop {
        node: Node,
        save: bool,
    },
    Delete(Node),
    Link {
        link: Link,
        impairment: Impairment,
    },
    /// With `reset`, the link is reset on 3.0 even if the server already reports the expected impairment.
    Impair {
        link: Link,
        impairment: Impairment,
        reset: bool,
    },
    /// Unblocks a link that an interrupted run left paused.
    Resume(Link),
    Unlink {
        link: Link,
        id: Uuid,
    },
    Note {
        name: String,
        id: Uuid,
        text: String,
        position: Position,
        exists: bool,
    },
    /// Creates or replaces a drawing from a backup.
    RestoreDrawing {
        name: String,
        drawing: Box<LiveDrawing>,
    },
    Erase {
        name: String,
        id: Uuid,
    },
}

/// The word for an action, in plans and their JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verb {
    Open,
    Create,
    Configure,
    Link,
    Unlink,
    Rename,
    Update,
    Start,
    Wait,
    Suspend,
    Stop,
    Delete,
    Archive,
    Close,
    Initialize,
    Backup,
    Restore,
}

/// The node of a step. Its id is the one it has, or will be created with.
pub type Node = Arc<NodeHandle>;

/// How to reach a node and talk to it.
#[derive(Clone, Debug)]
pub struct NodeHandle {
    pub id: Uuid,
    pub name: String,
    pub node_type: NodeType,
    /// `None` when it has no console that labctl can read.
    pub profile: Option<Arc<Profile>>,
    pub login: Option<Login>,
}

/// The link of a step.
#[derive(Clone, Debug)]
pub struct Link {
    pub cable: Cable<Uuid>,
    /// The port names, in the order of the cable's ends.
    pub labels: [String; 2],
    /// As in `R1:eth0 -- R2:eth0`.
    pub name: String,
}

impl Link {
    /// Takes the name of the node and of the port at each end, in the order of the cable's ends.
    pub(super) fn new(cable: Cable<Uuid>, ends: [(&str, String); 2]) -> Self {
        let mut names = ends.each_ref().map(|(node, port)| format!("{node}:{port}"));
        // The order of the ends depends on node ids, so sort by name for stable output.
        names.sort_unstable();
        Self { cable, name: names.join(" -- "), labels: ends.map(|(_, port)| port) }
    }
}

/// What ends a wait.
#[derive(Clone, Debug)]
pub enum Until {
    Prompt,
    Matches {
        pattern: Regex,
        timeout: Option<Duration>,
    },
    /// The time that the file asks for.
    Elapsed(Duration),
    /// A guess, for a node with no console to read.
    Assumed(Duration),
}

impl std::fmt::Display for Until {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Prompt => f.write_str("until its prompt shows"),
            Self::Matches { pattern, .. } => write!(f, "until its console shows `{pattern}`"),
            Self::Elapsed(time) => write!(f, "for {}", humantime::format_duration(*time)),
            Self::Assumed(time) => write!(f, "assumed ready after {} s, as it has no console to read", time.as_secs()),
        }
    }
}

/// One value that a step changes. `old` is `None` when there was none, or it is not known.
#[derive(Clone, Debug, PartialEq)]
pub struct Detail {
    pub field: String,
    pub old: Option<String>,
    pub new: String,
    /// Whether the values are whole files, to be shown as a diff.
    pub is_text: bool,
}

impl Detail {
    pub fn value(field: impl ToString, old: Option<String>, new: impl ToString) -> Self {
        Self { field: field.to_string(), old, new: new.to_string(), is_text: false }
    }

    pub fn of(key: &FieldKey, old: Option<String>, new: String) -> Self {
        Self { field: key.to_string(), old, new, is_text: matches!(key, FieldKey::Config | FieldKey::File(_)) }
    }
}

impl Step {
    pub fn new(action: Action, reason: impl Into<String>) -> Self {
        let disruptive = matches!(action, Action::Stop { .. } | Action::Delete(_) | Action::DeleteProject(_));
        Self { action, reason: reason.into(), disruptive, details: Vec::new(), before: Vec::new(), after: Vec::new() }
    }

    #[must_use]
    pub fn showing(mut self, details: impl IntoIterator<Item = Detail>) -> Self {
        self.details.extend(details);
        self
    }

    #[must_use]
    pub(super) fn with_pre_updates(mut self, entries: impl IntoIterator<Item = Entry>) -> Self {
        self.before.extend(entries);
        self
    }

    #[must_use]
    pub(super) fn with_post_updates(mut self, entries: impl IntoIterator<Item = Entry>) -> Self {
        self.after.extend(entries);
        self
    }
}

impl Action {
    pub fn verb(&self) -> Verb {
        match self {
            Self::OpenProject => Verb::Open,
            Self::CloseProject => Verb::Close,
            Self::ArchiveProject => Verb::Archive,
            Self::CreateProject | Self::Create { .. } | Self::Note { exists: false, .. } => Verb::Create,
            Self::KeepOpen | Self::Update { .. } | Self::Impair { .. } | Self::Resume(_) | Self::Note { .. } => {
                Verb::Update
            }
            Self::DeleteProject(_) | Self::Delete(_) | Self::Erase { .. } => Verb::Delete,
            Self::Write { .. } | Self::Type { .. } => Verb::Configure,
            Self::Rename { .. } | Self::RenameProject(_) => Verb::Rename,
            Self::InitializeVolumes { .. } => Verb::Initialize,
            Self::BackUp(_) => Verb::Backup,
            Self::ImportProject(_) | Self::Upload { .. } | Self::RestoreConfig { .. } | Self::RestoreDrawing { .. } => {
                Verb::Restore
            }
            Self::Start(_) => Verb::Start,
            Self::Wait { .. } => Verb::Wait,
            Self::Suspend(_) => Verb::Suspend,
            Self::Stop { .. } => Verb::Stop,
            Self::Link { .. } => Verb::Link,
            Self::Unlink { .. } => Verb::Unlink,
        }
    }

    /// The node that it acts on, if it acts on one.
    pub fn node(&self) -> Option<&Node> {
        match self {
            Self::Start(node) | Self::Suspend(node) | Self::Delete(node) | Self::BackUp(node) => Some(node),
            Self::Create { node, .. }
            | Self::Rename { node, .. }
            | Self::Update { node, .. }
            | Self::Write { node, .. }
            | Self::Upload { node, .. }
            | Self::InitializeVolumes { node, .. }
            | Self::RestoreConfig { node, .. }
            | Self::Type { node, .. }
            | Self::Wait { node, .. }
            | Self::Stop { node, .. } => Some(node),
            _ => None,
        }
    }

    /// Whether it can delete or overwrite something in the project, so that a backup must come first.
    pub fn is_destructive(&self) -> bool {
        match self {
            Self::CreateProject | Self::ImportProject(_) | Self::OpenProject | Self::KeepOpen | Self::CloseProject => {
                false
            }
            Self::Create { .. }
            | Self::Link { .. }
            | Self::Resume(_)
            | Self::Start(_)
            | Self::Wait { .. }
            | Self::Suspend(_) => false,
            Self::Note { exists, .. } => *exists,
            _ => true,
        }
    }

    /// Returns the display name of the action's target.
    pub fn target(&self) -> String {
        match self {
            Self::Link { link, .. } | Self::Impair { link, .. } | Self::Unlink { link, .. } | Self::Resume(link) => {
                link.name.clone()
            }
            Self::Note { name, .. } | Self::RestoreDrawing { name, .. } | Self::Erase { name, .. } => name.clone(),
            _ => self.node().map_or("project", |node| &node.name).to_owned(),
        }
    }
}
