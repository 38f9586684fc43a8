//! A file of lines that several processes append to.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::Error;

/// An append handle that holds an exclusive lock until it is dropped.
pub struct Journal {
    path: PathBuf,
    file: File,
    /// A separate lock file, because a lock on Windows also blocks readers.
    _lock: File,
}

impl Journal {
    /// Makes the file if need be, readable by its owner only.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let opened = options.read(true).append(true).create(true).open(path).and_then(|file| {
            let lock = options.open(fs::canonicalize(path)?.with_added_extension("lock"))?;
            lock.lock()?;
            Ok(Self { path: path.to_owned(), file, _lock: lock })
        });
        opened.map_err(Error::file(path))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Appends `line` and syncs it to disk. Adds a newline first if a crashed writer left a partial line.
    pub fn append(&mut self, line: &str) -> Result<(), Error> {
        let mut last = *b"\n";
        if self.file.seek(SeekFrom::End(-1)).is_ok() {
            self.file.read_exact(&mut last).map_err(Error::file(&self.path))?;
        }
        let gap = if last == *b"\n" { "" } else { "\n" };
        let written = self.file.write_all(format!("{gap}{line}\n").as_bytes());
        written.and_then(|()| self.file.sync_data()).map_err(Error::file(&self.path))
    }
}

/// Reads the file, or returns an empty string if it is missing. Takes no lock, so the last line may be partial.
pub fn read(path: &Path) -> Result<String, Error> {
    match fs::read(path) {
        Ok(bytes) => Ok(encoding_rs::UTF_8.decode_with_bom_removal(&bytes).0.into_owned()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        Err(error) => Err(Error::file(path)(error)),
    }
}
