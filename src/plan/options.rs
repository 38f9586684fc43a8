//! The flags that steer a plan.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::model::Mask;

/// What to do about a change that was made in the project and not in the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DriftPolicy {
    #[default]
    Revert,
    Keep,
}

/// Planning options. The defaults never discard user changes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    pub drift: DriftPolicy,
    pub targets: BTreeSet<String>,
    pub replace: BTreeSet<String>,
    pub adopt: bool,
    pub prune: bool,
    pub overwrite: bool,
    pub restart: bool,
    /// Also discard what only a device holds: its running config, and what it saved on its disk.
    pub reset: bool,
    pub no_wait: bool,
    /// Stop or delete a node even if its configs cannot be read, saved or backed up.
    pub force: bool,
    pub no_backup: bool,
    /// Variables that were overridden last time and now return to the file's value.
    pub forget_vars: BTreeSet<String>,
    #[serde(skip)]
    pub masks: BTreeSet<Mask>,
    /// The ids of the project's faults in this checkout's history, and whether each is still active.
    #[serde(skip)]
    pub known_faults: BTreeMap<Uuid, bool>,
    /// The project is open only because this run opened it to take the lock.
    #[serde(skip)]
    pub found_closed: bool,
    /// The targets matched only by a glob. A power command skips those that are missing or do not support the state.
    #[serde(skip)]
    pub globbed: BTreeSet<String>,
    /// The random value from which new ids and a new record's salt derive.
    #[serde(skip)]
    pub seed: Uuid,
}

impl Options {
    /// Returns options that reset `targets`, or all nodes if it is empty, to the lab file.
    pub fn reset(targets: BTreeSet<String>) -> Self {
        Self { targets, overwrite: true, restart: true, prune: true, reset: true, force: true, ..Self::default() }
    }

    pub(super) fn keeps(&self) -> bool {
        self.drift == DriftPolicy::Keep
    }

    pub(super) fn covers(&self, name: &str) -> bool {
        self.targets.is_empty() || self.targets.contains(name) || self.replace.contains(name)
    }

    pub(super) fn new_id(&self, kind: &str, name: &str) -> Uuid {
        uuid::Builder::from_random_bytes(Uuid::new_v5(&self.seed, format!("{kind} {name}").as_bytes()).into_bytes())
            .into_uuid()
    }
}

/// The flag that releases a held step.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "String")]
pub enum Release {
    Overwrite,
    Restart,
    Prune,
    Replace(String),
    Target(String),
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Overwrite => f.write_str("--overwrite"),
            Self::Restart => f.write_str("--restart"),
            Self::Prune => f.write_str("--prune"),
            Self::Replace(node) => write!(f, "--replace {node}"),
            Self::Target(node) => write!(f, "--target {node}"),
        }
    }
}

impl From<Release> for String {
    fn from(release: Release) -> Self {
        release.to_string()
    }
}
