//! The fault catalog: embedded entries, and those in a lab's `faults/` directory.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::Error;
use super::site::Kind;
use crate::analyze::Severity;
use crate::model::{Impairment, did_you_mean};

const EMBEDDED: [(&str, &str); 7] = [
    ("link.yaml", include_str!("catalog/link.yaml")),
    ("switch.yaml", include_str!("catalog/switch.yaml")),
    ("host.yaml", include_str!("catalog/host.yaml")),
    ("interface.yaml", include_str!("catalog/interface.yaml")),
    ("static.yaml", include_str!("catalog/static.yaml")),
    ("ospf.yaml", include_str!("catalog/ospf.yaml")),
    ("bgp.yaml", include_str!("catalog/bgp.yaml")),
];

/// How hard a fault is to find.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Difficulty {
    Beginner,
    Intermediate,
    Advanced,
}

/// The fault metadata shown in listings and stored in the history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub fault_type: String,
    pub issue_key: String,
    pub issue_name: String,
    pub severity: Severity,
    pub difficulty: Difficulty,
    /// The `analyze` check that detects this fault.
    pub finding: Option<String>,
}

/// A fault definition from a catalog file. Its texts are Jinja templates, rendered with `Site::facts`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    #[serde(skip)]
    pub(super) path: String,
    pub fault_type: String,
    pub issue_key: String,
    issue_name: String,
    severity: Severity,
    pub difficulty: Difficulty,
    finding: Option<String>,
    pub(super) site: Kind,
    /// An expression that narrows the sites.
    pub(super) when: Option<String>,
    /// Injection methods. The first that matches the device's profile is used.
    pub(super) ways: Vec<Way>,
    /// An expression for the seconds that a protocol may take to notice.
    pub(super) takes: Option<String>,
    pub(super) symptom: String,
    pub(super) hints: Vec<String>,
    pub(super) answer: String,
}

/// How to inject a fault and undo it. Only console commands need an explicit `undo`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Way {
    /// Device profiles, or none for any node.
    pub devices: Vec<String>,
    pub impair: Option<Impairment>,
    pub cable: Option<Recabling>,
    /// A VLAN number, or `trunk`.
    pub vlan: Option<String>,
    pub inject: Option<String>,
    pub undo: Option<String>,
    /// Keeps the link down during injection, for a device that would detect a conflict and reject the command.
    pub offline: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Recabling {
    Unplug,
    Move,
}

impl Entry {
    pub fn label(&self) -> Label {
        Label {
            fault_type: self.fault_type.clone(),
            issue_key: self.issue_key.clone(),
            issue_name: self.issue_name.clone(),
            severity: self.severity,
            difficulty: self.difficulty,
            finding: self.finding.clone(),
        }
    }

    pub(super) fn mistake(&self, problem: impl ToString) -> Error {
        Error::Entry { path: self.path.clone(), key: self.issue_key.clone(), problem: problem.to_string() }
    }

    fn check(&self) -> Result<(), Error> {
        let idle =
            |way: &Way| way.impair.is_none() && way.cable.is_none() && way.vlan.is_none() && way.inject.is_none();
        if self.ways.is_empty() || self.ways.iter().any(idle) {
            return Err(self.mistake("changes nothing: each of its `ways` needs `impair`, `cable`, `vlan` or `inject`"));
        }
        if self.ways.iter().any(|way| way.inject.is_some() != way.undo.is_some()) {
            return Err(self.mistake("needs both `inject` and `undo`"));
        }
        if self.ways.iter().any(|way| way.cable.is_some() && (way.impair.is_some() || way.offline)) {
            return Err(self.mistake("cannot both take a cable away and impair it"));
        }
        Ok(())
    }
}

/// Every fault, by key.
#[derive(Debug)]
pub struct Catalog(IndexMap<String, Entry>);

impl Catalog {
    /// Adds a lab's files, as path and text, to the embedded faults. A lab's entry replaces one of the same key.
    pub fn load(extra: &[(String, String)]) -> Result<Self, Error> {
        let mut catalog = Self(IndexMap::new());
        catalog.add(EMBEDDED)?;
        catalog.add(extra.iter().map(|(path, text)| (path.as_str(), text.as_str())))?;
        Ok(catalog)
    }

    fn add<'a>(&mut self, files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<(), Error> {
        let mut keys = HashSet::new();
        for (path, text) in files {
            let entries: Option<Vec<Entry>> = serde_saphyr::from_str(text)
                .map_err(|source| Error::Yaml { path: path.to_owned(), source: source.into() })?;
            for mut entry in entries.unwrap_or_default() {
                entry.path = path.to_owned();
                entry.check()?;
                if !keys.insert(entry.issue_key.clone()) {
                    return Err(entry.mistake("has the key of an earlier one"));
                }
                self.0.insert(entry.issue_key.clone(), entry);
            }
        }
        Ok(())
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.0.values()
    }

    /// Fails if no entry has `name`, so that a misspelled filter is not silently ignored.
    pub(super) fn require(&self, what: &'static str, name: &str, of: fn(&Entry) -> &str) -> Result<(), Error> {
        if self.entries().any(|entry| of(entry) == name) {
            return Ok(());
        }
        let help = did_you_mean(name, self.entries().map(of));
        let help = help.unwrap_or_else(|| "`labctl fault list --all` shows them".to_owned());
        Err(Error::Unknown { what, name: name.to_owned(), help })
    }
}
