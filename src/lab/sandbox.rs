//! Restricts a lab's file reads to its git work tree, or to its directory if it is not in a work tree.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::limits::{FILE_BYTES, MIB};
use crate::model::text;

/// Directories that hold credentials, backups and the answers to exercises.
pub const PRIVATE: [&str; 2] = [".git", ".labctl"];

/// Why a file cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("it is outside {}, and a lab reads only from its git work tree or its own directory", .0.display())]
    Outside(PathBuf),
    #[error("a lab reads nothing in {0}/")]
    Private(&'static str),
    #[error("it is not a regular file")]
    NotAFile,
    #[error("it is larger than {} MiB", FILE_BYTES / MIB)]
    TooLarge,
    #[error("it is not UTF-8 text; save it as UTF-8")]
    NotText,
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl FileError {
    pub fn about(&self, path: &Path) -> String {
        format!("cannot read `{}`: {self}", path.display())
    }
}

/// Reads files by paths relative to the lab's directory.
pub struct Sandbox {
    directory: PathBuf,
}

impl Sandbox {
    pub fn around(directory: &Path) -> Self {
        Self { directory: directory.to_owned() }
    }

    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>, FileError> {
        let path = self.resolve(path)?;
        // Opening a FIFO would block indefinitely.
        if !path.is_file() {
            return Err(FileError::NotAFile);
        }
        let mut bytes = Vec::new();
        File::open(path)?.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > FILE_BYTES { Err(FileError::TooLarge) } else { Ok(bytes) }
    }

    pub fn text(&self, path: &Path) -> Result<String, FileError> {
        text::decode(&self.bytes(path)?).ok_or(FileError::NotText)
    }

    /// Lists the non-hidden entries of `directory`, sorted. A missing directory gives an empty list.
    pub fn list(&self, directory: &Path) -> Result<Vec<PathBuf>, FileError> {
        if !self.directory.join(directory).is_dir() {
            return Ok(Vec::new());
        }
        let mut paths = Vec::new();
        for entry in fs::read_dir(self.resolve(directory)?)? {
            let name = entry?.file_name();
            if !name.as_encoded_bytes().starts_with(b".") {
                paths.push(directory.join(name));
            }
        }
        paths.sort();
        Ok(paths)
    }

    pub fn resolve(&self, path: &Path) -> Result<PathBuf, FileError> {
        let directory = self.directory.canonicalize()?;
        let root = directory.ancestors().find(|dir| dir.join(".git").exists()).unwrap_or(&directory);
        let path = directory.join(path).canonicalize()?;
        let inside = path.strip_prefix(root).map_err(|_| FileError::Outside(root.to_owned()))?;
        match PRIVATE.into_iter().find(|private| inside.iter().any(|part| part.eq_ignore_ascii_case(private))) {
            Some(private) => Err(FileError::Private(private)),
            None => Ok(path),
        }
    }
}
