//! The local inputs of a command: the lab file, roster, device profiles and state directory.

use std::path::{Path, PathBuf};

use super::Error;
use crate::apply::{self, StateDir};
use crate::class::Roster;
use crate::device::Profiles;
use crate::lab::{self, Inputs, Source};
use crate::model::{Lab, Problem};

/// Which lab file to use, and with which values.
#[derive(Clone, Default)]
pub struct Selection {
    /// Defaults to the lab file in the current directory.
    pub file: Option<PathBuf>,
    pub inputs: Inputs,
    pub roster: Option<PathBuf>,
    /// The ids of the students to work on. All of the roster when empty.
    pub students: Vec<String>,
    /// Whether `students` may name one who is no longer in the roster.
    pub dropped_too: bool,
}

impl Selection {
    /// Returns the lab file's directory. The file need not exist.
    pub fn directory(&self) -> &Path {
        self.file.as_deref().map_or(Path::new("."), lab::get_parent_directory)
    }
}

/// A lab file, loaded.
pub struct Workspace {
    pub source: Source,
    pub profiles: Profiles,
    pub state: StateDir,
    /// One copy of the lab for each student, or just one with no roster.
    pub labs: Vec<Lab>,
    /// The whole class, whichever students were picked.
    pub roster: Option<Roster>,
    /// `false` for a project selected by name without a lab file. Its `Lab` is empty.
    pub has_file: bool,
}

impl Workspace {
    pub fn open(selection: &Selection) -> Result<Self, Error> {
        let path = selection.file.clone().map_or_else(|| lab::find(Path::new(".")), Ok)?;
        let source = Source::read(&path)?;
        let roster = selection.roster.as_deref().map(Roster::read).transpose()?;
        let labs = match &roster {
            Some(roster) => super::class::copies(&source, roster, selection)?,
            None if selection.students.is_empty() => vec![source.load(&selection.inputs)?],
            None => return Err(Error::refused("a student is picked from a roster", "add --roster FILE".to_owned())),
        };
        Self::around(source, labs, roster, true)
    }

    /// The workspace of one project: the lab file's, a student's, or any other by its name.
    pub fn for_project(selection: &Selection, project: Option<&str>) -> Result<Self, Error> {
        let has_file = selection.file.is_some() || lab::FILE_NAMES.iter().any(|name| Path::new(name).exists());
        let Some(project) = project else {
            let unnamed = || Error::refused("there is no lab file here", "name a GNS3 project".to_owned());
            return if has_file { Self::open(selection) } else { Err(unnamed()) };
        };
        if has_file {
            let mut workspace = Self::open(selection)?;
            workspace.labs.retain(|lab| lab.project_name() == project);
            if !workspace.labs.is_empty() {
                return Ok(workspace);
            }
        }
        let lab = Lab { name: project.to_owned(), ..Lab::default() };
        Self::around(Source::from_text(&selection.directory().join("lab.yaml"), "{}")?, vec![lab], None, false)
    }

    fn around(source: Source, labs: Vec<Lab>, roster: Option<Roster>, has_file: bool) -> Result<Self, Error> {
        let profiles = Profiles::load(&source.extension_files("devices")?)?;
        Ok(Self { state: StateDir::beside(source.directory()), source, profiles, labs, roster, has_file })
    }

    /// Returns the only lab, or an error if it has no lab file.
    pub fn with_file(&self) -> Result<&Lab, Error> {
        let lab = self.only_lab()?;
        let fileless =
            || Error::refused(format!("no lab file describes `{}`", lab.name), "`labctl import` writes one".to_owned());
        if self.has_file { Ok(lab) } else { Err(fileless()) }
    }

    /// Whether the labs are students' copies.
    pub fn is_class(&self) -> bool {
        self.labs.iter().any(|lab| !lab.student.is_empty())
    }

    /// The lab, for a command that makes sense for one copy only.
    pub fn only_lab(&self) -> Result<&Lab, Error> {
        match &self.labs[..] {
            [lab] => Ok(lab),
            _ => Err(Error::refused("this works on one copy of the lab", "pick one with --student ID".to_owned())),
        }
    }

    pub fn report(&self, problems: Vec<Problem>) -> Error {
        self.source.report(problems).into()
    }

    pub fn explain(&self, error: apply::Error) -> Error {
        match error {
            apply::Error::Problems(problems) => self.report(problems),
            other => Error::Run(other),
        }
    }
}
