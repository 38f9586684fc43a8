//! Projects as GNS3 saves them: a `.gns3` file in its directory, or a `.gns3project` archive.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use uuid::Uuid;
use walkdir::WalkDir;
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::files::node_file_path;
use super::import::TOPOLOGY_FILE;
use super::transfer::split_node_path;
use super::wire;
use crate::model::{LiveNode, Project, Record, config};

/// The format of GNS3 2.0, the first with today's nodes and links.
const FIRST_REVISION: u32 = 5;
/// The maximum number of bytes read from one file, after decompression.
const FILE_BYTES: u64 = 64 << 20;

/// A file that cannot be imported.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot unpack {}; export it again, with Zip or Zstandard compression", path.display())]
    Archive { path: PathBuf, source: ZipError },
    #[error("{} is not a GNS3 project: it holds no {TOPOLOGY_FILE}", .0.display())]
    NoTopology(PathBuf),
    #[error("{} is not a GNS3 project", path.display())]
    Malformed { path: PathBuf, source: serde_json::Error },
    #[error("{} was saved by GNS3 1.x or earlier; open it once in a newer GNS3, which converts it", .0.display())]
    Old(PathBuf),
}

/// A project read from disk.
#[derive(Debug)]
pub struct Saved {
    pub project: Project,
    /// The config of each node that has one saved with the project.
    pub configs: BTreeMap<Uuid, Vec<u8>>,
    store: Store,
    path: PathBuf,
}

impl Saved {
    /// Returns the paths in a node's directory, without logs.
    pub fn list_node_files(&self, node: &LiveNode) -> Vec<String> {
        let paths: Vec<String> = match &self.store {
            Store::Archive(archive) => archive.file_names().flatten().map(Into::into).collect(),
            Store::Directory(directory) => {
                let node_directory =
                    directory.join(format!("project-files/{}/{}", node.description.node_type, node.id));
                let files = WalkDir::new(node_directory).into_iter().flatten().filter(|it| it.file_type().is_file());
                files
                    .filter_map(|file| Some(file.path().strip_prefix(directory).ok()?.to_str()?.replace('\\', "/")))
                    .collect()
            }
        };
        let own = paths.iter().filter_map(|path| split_node_path(path)).filter(|(id, _)| *id == node.id);
        let mut own: Vec<_> = own.map(|(_, path)| path.to_owned()).collect();
        own.sort();
        own
    }

    pub fn read_node_file(&mut self, node: &LiveNode, path: &str) -> Result<Option<Vec<u8>>, Error> {
        let Ok(path) = node_file_path(node.description.node_type, node.id, path) else { return Ok(None) };
        self.store.read(&self.path, &path)
    }

    /// Streams a node file from an archive into `destination`.
    pub fn extract_node_file(&mut self, node: &LiveNode, path: &str, destination: &Path) -> Result<(), Error> {
        let name = format!("project-files/{}/{}/{path}", node.description.node_type, node.id);
        let extracted = match &mut self.store {
            Store::Archive(archive) => archive.index_for_name(&name).ok_or(ZipError::FileNotFound).and_then(|index| {
                unpack(archive, index, |reader| io::copy(reader, &mut File::create(destination)?).map(drop))
            }),
            Store::Directory(_) => Err(ZipError::FileNotFound),
        };
        extracted.map_err(|source| Error::Archive { path: self.path.clone(), source })
    }
}

#[derive(Deserialize)]
struct Heading {
    #[serde(default)]
    revision: u32,
    #[serde(rename = "topology")]
    _topology: serde::de::IgnoredAny,
}

/// Whether a path is named as GNS3 names a saved project.
pub fn is_project_file(path: &Path) -> bool {
    is_archive(path) || has_extension(path, &["gns3", "net"])
}

pub fn is_archive(path: &Path) -> bool {
    has_extension(path, &["gns3project", "gns3p", "gns3snapshot", "zip"])
}

fn has_extension(path: &Path, among: &[&str]) -> bool {
    path.extension().is_some_and(|extension| among.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// Reads a saved project, with its nodes' configs.
pub fn read(path: &Path) -> Result<Saved, Error> {
    let (mut store, topology) = Store::open(path)?;
    let wire::Document { name, topology, .. } = parse(path, &topology)?;
    let mut project = Project { name, ..Project::default() };
    project.nodes = topology.nodes.into_iter().map(|node| node.into_model("")).collect();
    project.links = topology.links.iter().filter_map(wire::Link::to_model).collect();
    for mut drawing in topology.drawings.into_iter().filter(|drawing| drawing.marker().is_none()) {
        if let Some(content) = drawing.file_with_content().map(|file| store.read(path, &file)).transpose()?.flatten() {
            drawing.svg = String::from_utf8_lossy_owned(content);
        }
        project.drawings.push(drawing.to_model());
    }
    let mut configs = BTreeMap::new();
    for node in &project.nodes {
        let in_node = config::path(&node.description);
        if let Some(file) = in_node.and_then(|file| node_file_path(node.description.node_type, node.id, &file).ok()) {
            configs.extend(store.read(path, &file)?.map(|content| (node.id, content)));
        }
    }
    let record_files = Record::FILES.map(|file| store.read(path, file).ok().flatten());
    project.record = Record::newest(record_files.iter().flatten().map(Vec::as_slice)).unwrap_or_default();
    Ok(Saved { project, configs, store, path: path.to_owned() })
}

fn parse(path: &Path, content: &[u8]) -> Result<wire::Document, Error> {
    let malformed = |source| Error::Malformed { path: path.to_owned(), source };
    let json = content.trim_prefix("\u{feff}".as_bytes());
    if has_extension(path, &["net"])
        || serde_json::from_slice::<Heading>(json).map_err(malformed)?.revision < FIRST_REVISION
    {
        return Err(Error::Old(path.to_owned()));
    }
    serde_json::from_slice(json).map_err(malformed)
}

/// Where a project's other files are.
#[derive(Debug)]
enum Store {
    Directory(PathBuf),
    Archive(ZipArchive<File>),
}

impl Store {
    /// Returns the store and the content of the topology file.
    fn open(path: &Path) -> Result<(Self, Vec<u8>), Error> {
        let unreadable = |source| Error::Read { path: path.to_owned(), source };
        let file = File::open(path).map_err(unreadable)?;
        if !is_archive(path) {
            let mut directory = path.canonicalize().map_err(unreadable)?;
            directory.pop();
            return Ok((Self::Directory(directory), limited(file).map_err(unreadable)?));
        }
        let archive = ZipArchive::new(file).map_err(|source| Error::Archive { path: path.to_owned(), source })?;
        let mut store = Self::Archive(archive);
        let topology = store.read(path, TOPOLOGY_FILE)?.ok_or_else(|| Error::NoTopology(path.to_owned()))?;
        Ok((store, topology))
    }

    fn read(&mut self, project: &Path, file: &str) -> Result<Option<Vec<u8>>, Error> {
        match self {
            Self::Directory(directory) => {
                // A symlink in a downloaded project must not import a file from outside the project directory.
                let inside = directory.join(file).canonicalize().ok().filter(|path| path.starts_with(&directory));
                let read =
                    |path: PathBuf| File::open(&path).and_then(limited).map_err(|source| Error::Read { path, source });
                inside.filter(|path| path.is_file()).map(read).transpose()
            }
            Self::Archive(archive) => {
                (archive.index_for_name(file).map(|index| unpack(archive, index, |reader| limited(reader))).transpose())
                    .map_err(|source| Error::Archive { path: project.to_owned(), source })
            }
        }
    }
}

/// GNS3 3.x exports with Zstandard, for which the zip crate would need a C compiler.
fn unpack<T>(
    archive: &mut ZipArchive<File>,
    index: usize,
    consume: impl FnOnce(&mut dyn Read) -> io::Result<T>,
) -> Result<T, ZipError> {
    let raw = archive.by_index_raw(index)?;
    if raw.compression() == CompressionMethod::ZSTD {
        return Ok(consume(&mut ruzstd::decoding::StreamingDecoder::new(raw).map_err(io::Error::other)?)?);
    }
    drop(raw);
    Ok(consume(&mut archive.by_index(index)?)?)
}

fn limited(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    if reader.take(FILE_BYTES + 1).read_to_end(&mut content)? as u64 > FILE_BYTES {
        return Err(io::Error::other(format!("a file in it is larger than {} MiB", FILE_BYTES >> 20)));
    }
    Ok(content)
}
