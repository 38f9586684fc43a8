//! Building a new project from one generated archive.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use uuid::Uuid;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::files::node_file_path;
use super::http::Request;
use super::{Client, Error, NewLink, ProjectApi, ProjectEntry, Result, retry, wire};
use crate::model::{Compute, NodeDescription, NodeType, Position, Record, Version, property};

/// The name that the topology has in every archive.
pub(super) const TOPOLOGY_FILE: &str = "project.gns3";

/// All that a new project holds.
#[derive(Clone, Debug, Default)]
pub struct ProjectArchive {
    pub nodes: Vec<BlueprintNode>,
    pub links: Vec<NewLink>,
    pub notes: Vec<(Uuid, String, Position)>,
    pub record: Record,
}

/// A node of a new project.
#[derive(Clone, Debug)]
pub struct BlueprintNode {
    pub id: Uuid,
    pub description: NodeDescription,
    /// File contents by path in the node's directory.
    pub files: BTreeMap<String, Arc<[u8]>>,
}

/// How an import ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Imported {
    /// The project holds the whole blueprint. It is closed, and has `auto_close` on.
    ///
    /// Nodes and notes have their ids from the blueprint, except on 3.0 and early releases of 2.2.
    Created(ProjectEntry),
    /// This server cannot import the archive correctly, so the project was created open and empty, with no record.
    Empty(ProjectEntry),
    /// Another project took the name first. Nothing is left of this one.
    LostRace,
}

impl Client {
    /// Creates a project. The id must be new: an import overwrites. The server checks its nodes only when it is opened.
    pub async fn import(&self, id: Uuid, name: &str, blueprint: &ProjectArchive) -> Result<Imported> {
        if name.contains(['/', '\\']) {
            return Err(Error::Invalid(format!("GNS3 makes a file name of `{name}`, so it cannot have a slash")));
        }
        let whole = self.can_import(name, blueprint).await?;
        let request = if whole {
            let archive = blueprint.archive(id, name, self.version())?;
            Request::upload(format!("projects/{id}/import"), archive.into()).query("name", name).slow()
        } else {
            Request::post("projects", &project_settings(id, name))
        };
        self.send_import(id, name, &request, whole).await
    }

    /// Creates a project from a `.gns3project` file, which is streamed.
    pub async fn import_file(&self, id: Uuid, name: &str, path: &Path) -> Result<Imported> {
        let request = Request::upload_file(format!("projects/{id}/import"), path).query("name", name);
        self.send_import(id, name, &request, true).await
    }

    async fn send_import(&self, id: Uuid, name: &str, request: &Request, whole: bool) -> Result<Imported> {
        let project = self.project(id);
        let entry: ProjectEntry = match self.http().json(request).await {
            Ok(entry) => entry,
            Err(error) if error.is_indeterminate() => retry::await_effect(|| project.entry()).await?.ok_or(error)?,
            Err(error) => {
                if whole {
                    self.discard_directory(id).await;
                }
                let lost = error.status() == Some(409) && self.find_project(name).await?.is_some();
                return if lost { Ok(Imported::LostRace) } else { Err(error) };
            }
        };
        if entry.name != name {
            project.delete().await?;
            return Ok(Imported::LostRace);
        }
        Ok(if whole { Imported::Created(entry) } else { Imported::Empty(entry) })
    }

    async fn can_import(&self, name: &str, blueprint: &ProjectArchive) -> Result<bool> {
        // The server saves the topology under the project's name, then deletes the one that came in the archive.
        let deletes_itself = format!("{name}.gns3").eq_ignore_ascii_case(TOPOLOGY_FILE);
        let refused =
            self.version() == Version::V2_2 && blueprint.nodes.iter().any(BlueprintNode::needs_ios_base_config);
        if deletes_itself || refused {
            return Ok(false);
        }
        // An import distributes nodes across the computes, ignoring each node's `compute`.
        Ok(blueprint.nodes.is_empty()
            || blueprint.nodes.iter().all(|node| node.description.compute == Compute::LOCAL)
                && self.known_computes().await?.iter().all(wire::Compute::is_local_linux))
    }

    /// Deletes the directory left by a rejected import, which the server could load instead of the real project at its
    /// next start. Creating a project with the same `id` reuses the directory, and deleting that project removes it.
    ///
    /// An existing project with this `id` is not changed. Returns whether the cleanup succeeded.
    pub async fn discard_directory(&self, id: Uuid) -> bool {
        let name = format!("labctl-discarded-{id}");
        let request = Request::post("projects", &project_settings(id, &name));
        let discard = async {
            // For an id that is in use, the server answers with the project that has it.
            let entry: ProjectEntry = retry::repeat(|| self.http().json(&request)).await?;
            if entry.name == name { self.project(id).delete().await } else { Ok(()) }
        };
        let warn =
            |error: &Error| tracing::warn!("the directory {id} may be left among the server's projects: {error}");
        discard.await.inspect_err(warn).is_ok()
    }
}

impl ProjectApi {
    /// Deletes an import that cannot be opened, unless it was ever opened and so may hold user changes. Returns whether
    /// the project no longer exists.
    pub async fn discard_import(&self) -> Result<bool> {
        let Some(ProjectEntry { id, name, .. }) = self.entry().await? else { return Ok(true) };
        if !self.document(&name).await.is_some_and(|saved| saved.is_as_imported()) {
            return Ok(false);
        }
        // The server opens a project to delete it, so empty the topology first.
        let empty = ProjectArchive::default().topology(id, &name, self.version())?;
        self.write_file(&format!("{name}.gns3"), empty.to_string().into()).await?;
        self.delete().await.map(|()| true)
    }
}

impl ProjectArchive {
    fn archive(&self, id: Uuid, name: &str, version: Version) -> Result<Vec<u8>> {
        let (topology, record) = (self.topology(id, name, version)?.to_string(), self.record.to_bytes());
        let mut files =
            vec![(TOPOLOGY_FILE.to_owned(), topology.as_bytes()), (self.record.file_name().to_owned(), &record[..])];
        for node in &self.nodes {
            for (path, content) in &node.files {
                files.push((node_file_path(node.description.node_type, node.id, path)?, content));
            }
        }
        zip(files).map_err(|error| Error::Invalid(format!("cannot build the project's archive: {error}")))
    }

    fn topology(&self, id: Uuid, name: &str, version: Version) -> Result<Value> {
        let nodes = self.nodes.iter().map(|node| wire::node_body(node.id, &node.description_in_archive(), version));
        let links = self.links.iter().map(|link| {
            let mut body = wire::link_body(link);
            body["link_id"] = json!(Uuid::new_v4());
            body
        });
        let drawings = self.notes.iter().map(|(id, text, position)| wire::note_body(*id, text, *position));

        // If the archive has the target project's id, the server treats it as a snapshot: it keeps the ids, and rejects
        // a duplicate name instead of renaming the project.
        let mut topology = project_settings(id, name);
        topology["type"] = json!("topology");
        topology["revision"] = json!(if version == Version::V2_2 { 9 } else { 10 });
        topology["version"] = json!(format!("{version}.0"));
        topology["topology"] = json!({
            "computes": [],
            "nodes": nodes.collect::<Value>(),
            "links": links.collect::<Value>(),
            "drawings": drawings.collect::<Result<Value>>()?,
        });
        Ok(topology)
    }
}

impl BlueprintNode {
    /// Omits a base config property if the node has its own config file, which Dynamips would overwrite.
    fn description_in_archive(&self) -> NodeDescription {
        let mut description = self.description.clone();
        for (property, file) in [("startup_config", "startup-config.cfg"), ("private_config", "private-config.cfg")] {
            if self.files.keys().any(|path| path.ends_with(file)) {
                description.properties.0.remove(property);
            }
        }
        description
    }

    /// 2.2 refuses a topology in which a Dynamips router names a base config.
    fn needs_ios_base_config(&self) -> bool {
        self.description.node_type == NodeType::Dynamips && {
            let properties = self.description_in_archive().properties;
            properties.0.keys().any(|key| property::is_base_config(key) && properties.get(key).is_some())
        }
    }
}

fn project_settings(id: Uuid, name: &str) -> Value {
    json!({"project_id": id, "name": name, "auto_close": false, "show_interface_labels": true})
}

fn zip(files: Vec<(String, &[u8])>) -> zip::result::ZipResult<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in files {
        archive.start_file(path, SimpleFileOptions::default().compression_method(CompressionMethod::Deflated))?;
        archive.write_all(content)?;
    }
    Ok(archive.finish()?.into_inner())
}
