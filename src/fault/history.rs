//! The instructor's fault history: an append-only JSON Lines file, written under a lock.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::net::Ipv4Addr;
use std::path::{self, Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::Display;
use uuid::Uuid;

use super::journal::{Journal, read};
use super::{Error, Fault};
use crate::apply::{self, StateDir};
use crate::model::{End, Lab, Live, Mask};
use crate::plan::Device;

const FORMAT_VERSION: u64 = 1;
const OWN_FILE: &str = "faults.jsonl";
/// Lists the other history files used from this lab directory, so that `apply` finds them without a flag.
const OTHERS_FILE: &str = "fault-histories";

/// One fault assigned to one student.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub id: Uuid,
    pub lab: String,
    pub student: String,
    pub project: String,
    pub project_id: Uuid,
    pub injected_at: Timestamp,
    pub fault: Fault,
    /// For a lab with no tests, the pings that succeeded before the injection.
    pub(super) pings: Vec<(String, Ipv4Addr)>,
    /// The tests that it was seen to break. `None` until the injection is complete.
    #[serde(skip)]
    pub broke: Option<Vec<String>>,
    /// The number of hints revealed. `hints.len() + 1` means that the answer was revealed too.
    #[serde(skip)]
    pub revealed: usize,
    #[serde(skip)]
    pub ended: Option<(Ending, Timestamp)>,
    /// Why it was withdrawn.
    #[serde(skip)]
    pub remark: Option<String>,
    #[serde(skip)]
    pub(super) file: PathBuf,
}

/// How a fault ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Ending {
    /// By the student.
    Repaired,
    Undone,
    Reset,
    Destroyed,
    /// Undone before a ticket was issued, so the fault can be assigned to the student again.
    Withdrawn,
}

#[derive(Serialize, Deserialize)]
struct Line {
    format_version: u64,
    event: Event,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Event {
    Dealt(Box<Case>),
    Injected { id: Uuid, broke: Vec<String> },
    Revealed { id: Uuid, count: usize },
    Ended { id: Uuid, how: Ending, at: Timestamp, remark: Option<String> },
}

impl Case {
    /// The short name on the student's ticket.
    pub fn ticket(&self) -> String {
        format!("T-{:08x}", self.id.as_fields().0)
    }

    pub fn is_active(&self) -> bool {
        self.ended.is_none()
    }

    pub fn is_active_in(&self, project: Uuid) -> bool {
        self.is_active() && self.project_id == project
    }

    pub fn counts(&self) -> bool {
        !matches!(self.ended, Some((Ending::Withdrawn, _)))
    }

    /// Returns the masks that plans must not change, under both the original and the current node names.
    pub fn masks(&self, lab: &Lab) -> BTreeSet<Mask> {
        let mut masks = self.fault.masks();
        for mut mask in masks.clone() {
            let (Mask::Field { node, .. } | Mask::Port(End { node, .. })) = &mut mask;
            if let Some(renamed) = lab.nodes.iter().find(|spec| spec.was.contains(node)) {
                node.clone_from(&renamed.name);
                masks.insert(mask);
            }
        }
        masks
    }

    /// Makes a copy of the live project look as it would without this fault.
    pub fn hide(&self, copy: &mut Live, devices: &[Device]) {
        if let Some(project) = &mut copy.project {
            for edit in &self.fault.undo {
                edit.apply_to_snapshot(project, devices);
            }
        }
    }

    pub(super) fn confirm(&mut self, broke: Vec<String>) -> Result<(), Error> {
        self.record(Event::Injected { id: self.id, broke })
    }

    pub fn reveal(&mut self, count: usize) -> Result<(), Error> {
        self.record(Event::Revealed { id: self.id, count })
    }

    pub fn end(&mut self, how: Ending, remark: Option<String>) -> Result<(), Error> {
        self.record(Event::Ended { id: self.id, how, at: now(), remark })
    }

    fn record(&mut self, event: Event) -> Result<(), Error> {
        self.note(&event);
        append(&mut Journal::open(&self.file)?, event)
    }

    fn note(&mut self, event: &Event) {
        match event {
            Event::Dealt(_) => {}
            Event::Injected { broke, .. } => self.broke = Some(broke.clone()),
            Event::Revealed { count, .. } => self.revealed = self.revealed.max(*count),
            Event::Ended { how, at, remark, .. } if self.is_active() => {
                (self.ended, self.remark) = (Some((*how, *at)), remark.clone());
            }
            Event::Ended { .. } => {}
        }
    }
}

pub(super) fn now() -> Timestamp {
    let now = Timestamp::now();
    now.round(jiff::Unit::Millisecond).unwrap_or(now)
}

/// The fault history: the `named` file if set, otherwise the lab's default file and all files in `OTHERS_FILE`.
#[derive(Clone, Debug)]
pub struct History {
    state: StateDir,
    named: Option<PathBuf>,
}

impl History {
    pub fn new(state: &StateDir, named: Option<&Path>) -> Self {
        Self { state: state.clone(), named: named.map(Path::to_owned) }
    }

    /// Returns every case, oldest first. It creates nothing.
    pub fn cases(&self) -> Result<Vec<Case>, Error> {
        let mut cases = IndexMap::new();
        for file in self.files()? {
            replay(&file, &read(&file)?, &mut cases)?;
        }
        let mut cases: Vec<_> = cases.into_values().collect();
        cases.sort_by_key(|case| case.injected_at);
        Ok(cases)
    }

    /// Appends the case that `choose` returns. The journal lock is held from the read to the append.
    pub(super) fn claim(&self, choose: impl FnOnce(&[Case]) -> Option<Case>) -> Result<Option<Case>, Error> {
        let file = self.prepare()?;
        let mut journal = Journal::open(&file)?;
        let Some(case) = choose(&self.cases()?) else { return Ok(None) };
        append(&mut journal, Event::Dealt(Box::new(case.clone())))?;
        Ok(Some(Case { file, ..case }))
    }

    /// Locks `project` against other fault commands from this lab directory. Dropping the file releases the lock.
    pub async fn turn(&self, project: Uuid) -> Result<File, Error> {
        let directory = self.directory()?.join("turns");
        let path = directory.join(project.to_string());
        fs::create_dir_all(directory).map_err(Error::file(&path))?;
        apply::acquire_file_lock(&path).await.map_err(Error::file(&path))
    }

    fn files(&self) -> Result<IndexSet<PathBuf>, Error> {
        let first = self.file()?;
        let others = if self.named.is_none() { read(&self.state.path().join(OTHERS_FILE))? } else { String::new() };
        Ok([first].into_iter().chain(others.lines().map(PathBuf::from)).collect())
    }

    /// The file that new cases go into.
    fn file(&self) -> Result<PathBuf, Error> {
        let file = self.named.clone().unwrap_or_else(|| self.state.path().join(OWN_FILE));
        path::absolute(&file).map_err(Error::file(file))
    }

    fn prepare(&self) -> Result<PathBuf, Error> {
        let (file, others) = (self.file()?, self.directory()?.join(OTHERS_FILE));
        if self.named.is_some() && !read(&others)?.lines().any(|line| Path::new(line) == file) {
            Journal::open(&others)?.append(&file.to_string_lossy())?;
        }
        file.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::file(&file))?;
        Ok(file)
    }

    fn directory(&self) -> Result<&Path, Error> {
        self.state.create().map_err(Error::file(self.state.path()))
    }
}

fn append(journal: &mut Journal, event: Event) -> Result<(), Error> {
    let line = serde_json::to_string(&Line { format_version: FORMAT_VERSION, event });
    journal.append(&line.map_err(io::Error::from).map_err(Error::file(journal.path()))?)
}

fn replay(path: &Path, text: &str, cases: &mut IndexMap<Uuid, Case>) -> Result<(), Error> {
    for (line, number) in text.lines().zip(1..) {
        let damaged = |_| Error::Damaged { path: path.to_owned(), line: number };
        let value: serde_json::Value = match serde_json::from_str(line) {
            // A truncated line: the writer crashed before it performed the recorded action.
            Err(error) if error.is_eof() => continue,
            parsed => parsed.map_err(damaged)?,
        };
        if value["format_version"].as_u64().is_some_and(|version| version > FORMAT_VERSION) {
            return Err(Error::Newer(path.to_owned()));
        }
        match serde_json::from_value::<Line>(value).map_err(damaged)?.event {
            Event::Dealt(case) => {
                cases.entry(case.id).or_insert(Case { file: path.to_owned(), ..*case });
            }
            ref event @ (Event::Injected { id, .. } | Event::Revealed { id, .. } | Event::Ended { id, .. }) => {
                cases.get_mut(&id).into_iter().for_each(|case| case.note(event));
            }
        }
    }
    Ok(())
}
