//! A lab file that has been read and parsed, and can be loaded for any student.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::error::{Error, Secrets};
use super::sandbox::{self, Sandbox};
use super::syntax::{Document, Syntax};
use super::{decode, limits};
use crate::model::{Lab, Problem};

/// The file names that [`find`] looks for.
pub const FILE_NAMES: [&str; 3] = ["lab.yaml", "lab.yml", "lab.kdl"];

/// Finds the lab file in `dir`. Fails unless there is exactly one.
pub fn find(dir: &Path) -> Result<PathBuf, Error> {
    let found: Vec<&str> = FILE_NAMES.into_iter().filter(|name| dir.join(name).exists()).collect();
    let place = if dir == Path::new(".") { "this directory".to_owned() } else { dir.display().to_string() };
    match found[..] {
        [name] => Ok(dir.join(name)),
        [] => Err(Error::new(format!("there is no lab.yaml, lab.yml or lab.kdl in {place}"))
            .with_help("name a lab file with `-f FILE`, or write one with `labctl init`")),
        _ => Err(Error::new(format!("there are several lab files in {place}: {}", found.join(", ")))
            .with_help("choose one with `-f FILE`")),
    }
}

/// Resolves `path` relative to the lab directory `dir`, and rejects paths outside the lab's sandbox.
pub fn confined(dir: &Path, path: &Path) -> Result<PathBuf, Error> {
    Sandbox::around(dir).resolve(path).map_err(|error| Error::new(error.about(path)))
}

/// What a lab depends on besides its files.
#[derive(Clone, Default)]
pub struct Inputs {
    /// Overrides from flags. Each must be declared in the file.
    pub vars: BTreeMap<String, String>,
    /// Overrides from the environment. `vars` takes precedence, and undeclared names are ignored.
    pub environment_vars: BTreeMap<String, String>,
    pub student: Student,
}

/// A row of a roster.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Student {
    pub id: String,
    pub n: u32,
    pub columns: BTreeMap<String, String>,
}

impl Default for Student {
    fn default() -> Self {
        Self { id: String::new(), n: 1, columns: BTreeMap::new() }
    }
}

/// A parsed lab file.
pub struct Source {
    path: PathBuf,
    /// The text, with the BOM removed and line endings normalized to LF. Spans are byte offsets into it.
    pub(super) text: String,
    pub(super) document: Document,
    pub(super) sandbox: Sandbox,
}

/// Shows none of the text, which may hold passwords.
impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Source").field("path", &self.path).finish_non_exhaustive()
    }
}

impl Source {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let file = path.file_name().map_or(path, Path::new);
        let text = Sandbox::around(get_parent_directory(path)).text(file).map_err(|error| unreadable(path, &error))?;
        Self::from_text(path, &text)
    }

    /// Parses `text` as if it were the file at `path`, whose extension gives the syntax.
    pub fn from_text(path: &Path, text: &str) -> Result<Self, Error> {
        let syntax = Syntax::of(path).ok_or_else(|| {
            Error::new(format!("cannot tell the syntax of {}", path.display()))
                .with_help("a lab file's name ends in .yaml, .yml or .kdl")
        })?;
        if text.len() > limits::FILE_BYTES {
            return Err(unreadable(path, &sandbox::FileError::TooLarge));
        }
        let text = crate::model::text::normalize(text);
        let document =
            syntax.parse(&text).map_err(|problems| Error::located(path, &text, Secrets::Unknown, problems))?;
        Ok(Self { path: path.to_owned(), text, document, sandbox: Sandbox::around(get_parent_directory(path)) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The lab file's directory, which is the base for relative paths in the file.
    pub fn directory(&self) -> &Path {
        get_parent_directory(&self.path)
    }

    /// Expands, renders and checks the lab, and reads the files that it names.
    pub fn load(&self, inputs: &Inputs) -> Result<Lab, Error> {
        decode::lab(self, inputs).map_err(|problems| self.report(problems))
    }

    /// Turns problems with this file into an error that shows where they are.
    pub fn report(&self, problems: Vec<Problem>) -> Error {
        Error::located(&self.path, &self.text, Secrets::At(&self.document.secrets), problems)
    }

    /// Returns the path and text of each `*.yaml` in `directory`, relative to the lab file, sorted by name.
    pub fn extension_files(&self, directory: &str) -> Result<Vec<(String, String)>, Error> {
        let shown = |path: &Path| self.path.with_file_name(path);
        let directory = Path::new(directory);
        let files = self.sandbox.list(directory).map_err(|error| unreadable(&shown(directory), &error))?;
        files
            .iter()
            .filter(|file| Syntax::of(file) == Some(Syntax::Yaml))
            .map(|file| match self.sandbox.text(file) {
                Ok(text) => Ok((shown(file).display().to_string(), text)),
                Err(error) => Err(unreadable(&shown(file), &error)),
            })
            .collect()
    }
}

/// Returns the parent directory of `path`, or `.` for a bare file name.
pub fn get_parent_directory(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.is_empty()).unwrap_or(Path::new("."))
}

fn unreadable(path: &Path, error: &sandbox::FileError) -> Error {
    Error::new(error.about(path))
}
