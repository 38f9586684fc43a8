//! Listing and streaming files that can be large: node disks and project exports.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use serde::Deserialize;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::files::node_file_path;
use super::http::Request;
use super::import::TOPOLOGY_FILE;
use super::project::expect;
use super::{Error, ProjectApi, Result, retry};
use crate::model::{Compute, LiveNode, NodeType, volume};

/// Endings of the logs and memory images that emulators write beside a node's own files.
const TRANSIENT_SUFFIXES: [&str; 6] = [".log", "_log.txt", "_stdout.txt", "_ram", "_lock", ".pid"];

#[derive(Deserialize)]
struct ListedFile {
    path: String,
}

impl ProjectApi {
    /// Returns the sorted paths in the directory of each of `nodes`, without logs. The project must be open.
    pub async fn list_node_files(&self, nodes: &[&LiveNode]) -> Result<HashMap<Uuid, Vec<String>>> {
        let mut files: HashMap<_, _> = nodes.iter().map(|node| (node.id, Vec::new())).collect();
        let mut computes: Vec<_> = nodes.iter().map(|node| &node.description.compute).collect();
        computes.sort();
        computes.dedup();
        for compute in computes {
            // Before 3.1, only a compute lists files. The controller forwards the request to it.
            let request = Request::get(format!("computes/{compute}/{}", self.path("files"))).slow();
            for ListedFile { path } in retry::repeat(|| self.http().json::<Vec<_>>(&request)).await? {
                if let Some((id, path)) = split_node_path(&path.replace('\\', "/"))
                    && let Some(paths) = files.get_mut(&id)
                {
                    paths.push(path.to_owned());
                }
            }
        }
        for paths in files.values_mut() {
            paths.sort();
            // Two computes on one machine can share a projects directory.
            paths.dedup();
        }
        Ok(files)
    }

    /// Returns the files that GNS3 indexed in a container's volumes when it last stopped. The project may be closed.
    pub async fn list_stopped_container_files(&self, node: &LiveNode) -> Result<Vec<String>> {
        let mut paths = BTreeSet::new();
        for volume in volume::list_volumes(&node.description.properties) {
            let index = self.read_node_file(node, &format!("{volume}/{}", volume::MARKER_FILE)).await?;
            // Each line is `MODE:OWNER:GROUP:/PATH`.
            let index = String::from_utf8_lossy_owned(index.unwrap_or_default());
            paths.extend(index.lines().filter_map(|line| Some(line.split_once(":/")?.1.to_owned())));
        }
        let directories: BTreeSet<_> =
            paths.iter().filter_map(|path| Some(path.rsplit_once('/')?.0.to_owned())).collect();
        let is_hook_directory = |path: &String| path.starts_with(volume::NETWORK) && path.ends_with(".d");
        Ok(paths.difference(&directories).filter(|path| !is_hook_directory(path)).cloned().collect())
    }

    /// Streams a node file into `destination`.
    pub async fn download_node_file(&self, node: &LiveNode, path: &str, destination: &Path) -> Result<()> {
        let request = Request::get(self.get_streaming_path(node, path)?).slow();
        retry::repeat(|| self.download_file(&request, destination)).await
    }

    /// Streams `source` into a node file, and verifies it by reading it back.
    pub async fn upload_node_file(&self, node: &LiveNode, path: &str, source: &Path) -> Result<()> {
        let expected = hash_file(source).map_err(|error| Error::Read { path: source.to_owned(), source: error })?;
        let read_request = Request::get(self.get_streaming_path(node, path)?).slow();
        // Only the node's endpoint creates directories, and it holds the whole file in the server's memory.
        let is_disk = node.description.node_type == NodeType::Qemu && !path.contains('/');
        let target = if is_disk { self.get_streaming_path(node, path)? } else { self.path_through_node(node, path)? };
        let request = Request::upload_file(target, source);
        let attempt = || async {
            self.http().send(&request).await?;
            let mut hash = Sha256::new();
            self.stream_body(&read_request, |chunk| {
                hash.update(chunk);
                Ok(())
            })
            .await?;
            Ok(hash.finalize().to_vec() == expected)
        };
        expect(retry::repeat(attempt).await?, || {
            format!("`{path}` of `{}` reads back differently", node.description.name)
        })
    }

    /// Saves the project, with its snapshots, as a `.gns3project` archive. The server refuses while a node is running.
    pub async fn export(&self, path: &Path) -> Result<()> {
        let partial = path.with_added_extension("part");
        let saved = async {
            retry::repeat(|| self.download_export(&partial)).await?;
            fs::rename(&partial, path).map_err(|source| Error::Write { path: path.to_owned(), source })
        };
        saved.await.inspect_err(|_| drop(fs::remove_file(&partial)))
    }

    async fn download_export(&self, path: &Path) -> Result<()> {
        // The default of 3.x is Zstandard, which few tools can unpack.
        let request =
            Request::get(self.path("export")).query("compression", "zip").query("include_snapshots", "yes").slow();
        self.download_file(&request, path).await?;
        // A server that fails half way has already answered 200.
        let archive =
            zip::ZipArchive::new(File::open(path).map_err(|source| Error::Read { path: path.to_owned(), source })?);
        if archive.is_ok_and(|archive| archive.index_for_name(TOPOLOGY_FILE).is_some()) {
            return Ok(());
        }
        Err(Error::BadAnswer { request: request.to_string(), cause: "it is not a whole project archive".to_owned() })
    }

    async fn download_file(&self, request: &Request, destination: &Path) -> Result<()> {
        let to_write_error = |source| Error::Write { path: destination.to_owned(), source };
        let mut file = File::create(destination).map_err(to_write_error)?;
        self.stream_body(request, |chunk| file.write_all(chunk).map_err(to_write_error)).await?;
        file.sync_all().map_err(to_write_error)
    }

    async fn stream_body(&self, request: &Request, mut consume: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut response = self.http().stream(request).await?;
        while let Some(chunk) = response.chunk().await.map_err(|error| self.http().transport_error(request, error))? {
            consume(&chunk)?;
        }
        Ok(())
    }

    /// The project's endpoint streams, but reaches only the controller's own disk.
    fn get_streaming_path(&self, node: &LiveNode, path: &str) -> Result<String> {
        if node.description.compute != Compute::LOCAL {
            return self.path_through_node(node, path);
        }
        Ok(self.path(format_args!("files/{}", node_file_path(node.description.node_type, node.id, path)?)))
    }
}

/// Splits `project-files/TYPE/ID/PATH` into the node's id and `PATH`. Returns `None` for other paths and for logs.
pub(super) fn split_node_path(project_path: &str) -> Option<(Uuid, &str)> {
    let (_, rest) = project_path.strip_prefix("project-files/")?.split_once('/')?;
    let (id, path) = rest.split_once('/')?;
    let is_transient = !path.contains('/') && TRANSIENT_SUFFIXES.iter().any(|suffix| path.ends_with(suffix));
    (!is_transient && !path.is_empty() && !path.ends_with('/')).then_some((id.parse().ok()?, path))
}

fn hash_file(path: &Path) -> io::Result<Vec<u8>> {
    let (mut reader, mut hash, mut buffer) = (File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
    while let length @ 1.. = reader.read(&mut buffer)? {
        hash.update(&buffer[..length]);
    }
    Ok(hash.finalize().to_vec())
}
