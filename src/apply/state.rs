//! The `.labctl/` directory beside the lab file: the only local state.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

/// The directory for backups, the audit log and the fault history. It is created on first write.
#[derive(Clone, Debug)]
pub struct StateDir(PathBuf);

impl StateDir {
    pub fn beside(lab_directory: &Path) -> Self {
        Self(lab_directory.strip_prefix(".").unwrap_or(lab_directory).join(".labctl"))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Creates the directory, owner-only and ignored by git, as it holds secrets and exercise solutions.
    pub fn create(&self) -> io::Result<&Path> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.0)?;
        let ignore = self.0.join(".gitignore");
        if !ignore.exists() {
            fs::write(ignore, "*\n")?;
        }
        Ok(&self.0)
    }
}

/// Escapes a name from the server into one safe path component. Distinct names stay distinct.
pub(super) fn file_name(name: &str) -> String {
    let escape = |(index, c): (usize, char)| match c {
        '.' if index > 0 => c.to_string(),
        _ if c.is_alphanumeric() || c == '-' || c == '_' => c.to_string(),
        _ => utf8_percent_encode(&c.to_string(), NON_ALPHANUMERIC).to_string(),
    };
    name.char_indices().map(escape).collect()
}

/// Waits for an exclusive lock on the file at `path`. Dropping the returned file releases the lock.
pub async fn acquire_file_lock(path: &Path) -> io::Result<File> {
    let file = File::create(path)?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(200)).await,
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_node_name_cannot_leave_the_backup_directory() {
        assert_eq!(super::file_name("../x\\y"), "%2E.%2Fx%5Cy");
        assert_eq!(super::file_name("h0.lab-1"), "h0.lab-1");
        assert_ne!(super::file_name("\u{2014}"), super::file_name(" 14"));
    }
}
