//! The layout of `.labctl/backups/<project>/<id>/`.

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Deserialize;
use tempfile::NamedTempFile;
use walkdir::WalkDir;

use crate::apply::Error;
use crate::apply::state::{self, StateDir};
use crate::model::{LiveNode, Manifest};

const MANIFEST_FILE: &str = "manifest.json";
const EXPORT_FILE: &str = "project.gns3project";
const RUNNING_CONFIG_FILE: &str = "running-config";

/// The backups of one project.
pub struct BackupStore {
    state: StateDir,
    directory: PathBuf,
}

/// One backup's directory. It is complete once it has a manifest.
#[derive(Clone, Debug)]
pub struct Backup {
    /// The UTC time of its creation, so that ids sort by age.
    pub id: String,
    pub directory: PathBuf,
}

impl BackupStore {
    pub fn new(state: &StateDir, project_name: &str) -> Self {
        Self { state: state.clone(), directory: state.path().join("backups").join(state::file_name(project_name)) }
    }

    pub fn directory(&self) -> &Path {
        &self.directory
    }

    pub fn create_directory(&self) -> Result<(), Error> {
        self.state.create().and_then(|_| fs::create_dir_all(&self.directory)).map_err(Error::writing(&self.directory))
    }

    /// Creates the directory of a new backup.
    pub fn create_backup(&self, created_at: Timestamp) -> Result<Backup, Error> {
        self.create_directory()?;
        let id = created_at.strftime("%Y%m%d-%H%M%S%.3f").to_string();
        let directory = self.directory.join(&id);
        fs::create_dir(&directory).map_err(Error::writing(&directory))?;
        Ok(Backup { id, directory })
    }

    /// Returns the backups, oldest first.
    pub fn list_backups(&self) -> Result<Vec<Backup>, Error> {
        let entries = match fs::read_dir(&self.directory).and_then(Iterator::collect::<io::Result<Vec<_>>>) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            entries => entries.map_err(Error::reading(&self.directory))?,
        };
        let directories = entries.into_iter().filter(|entry| entry.path().is_dir());
        let mut backups: Vec<_> = directories
            .map(|entry| Backup { id: entry.file_name().display().to_string(), directory: entry.path() })
            .collect();
        backups.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(backups)
    }
}

impl Backup {
    /// Returns `None` for a backup that was interrupted, or made before labctl wrote manifests.
    pub fn read_manifest(&self) -> Result<Option<Manifest>, Error> {
        #[derive(Deserialize)]
        struct Header {
            format_version: u32,
        }
        let path = self.directory.join(MANIFEST_FILE);
        let read = || -> io::Result<_> {
            let Header { format_version } = serde_json::from_reader(BufReader::new(File::open(&path)?))?;
            if format_version > Manifest::FORMAT_VERSION {
                return Err(io::Error::other(format!(
                    "it has format version {format_version}, which needs a newer labctl"
                )));
            }
            Ok(serde_json::from_reader(BufReader::new(File::open(&path)?))?)
        };
        path.exists().then(read).transpose().map_err(Error::reading(&path))
    }

    pub fn write_manifest(&self, manifest: &Manifest) -> Result<(), Error> {
        let path = self.directory.join(MANIFEST_FILE);
        let write = || -> io::Result<()> {
            let mut file = NamedTempFile::new_in(&self.directory)?;
            file.write_all(&serde_json::to_vec_pretty(manifest)?)?;
            file.as_file().sync_all()?;
            file.persist(&path).map(drop).map_err(io::Error::from)
        };
        write().map_err(Error::writing(&path))
    }

    pub fn export_path(&self) -> PathBuf {
        self.directory.join(EXPORT_FILE)
    }

    pub fn running_config_path(&self, node: &LiveNode) -> PathBuf {
        self.node_directory(node).join(RUNNING_CONFIG_FILE)
    }

    /// Each part of `path` is escaped, as it comes from the server.
    pub fn node_file_path(&self, node: &LiveNode, path: &str) -> PathBuf {
        let mut parts = path.split('/');
        let first = escape_name(parts.next().unwrap_or_default(), &[RUNNING_CONFIG_FILE]);
        parts.fold(self.node_directory(node).join(first), |directory, part| directory.join(state::file_name(part)))
    }

    /// Returns the total size of its files in bytes.
    pub fn measure_size(&self) -> u64 {
        let sizes = WalkDir::new(&self.directory).into_iter().flatten().flat_map(|entry| entry.metadata());
        sizes.filter(|metadata| metadata.is_file()).map(|metadata| metadata.len()).sum()
    }

    fn node_directory(&self, node: &LiveNode) -> PathBuf {
        self.directory.join(escape_name(&node.description.name, &[MANIFEST_FILE, EXPORT_FILE]))
    }
}

/// Escapes `name`, and appends `%` if it is in `reserved_names`. No other escaped name ends in `%`.
fn escape_name(name: &str, reserved_names: &[&str]) -> String {
    state::file_name(name) + if reserved_names.contains(&name) { "%" } else { "" }
}
