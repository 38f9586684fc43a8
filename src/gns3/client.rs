//! A server as a whole: its templates, computes and projects.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::future::{try_join, try_join4};
use serde::{Deserialize, Deserializer};
use tokio::sync::OnceCell;
use uuid::Uuid;

use super::http::Http;
use super::udp_lock::UdpPortLock;
use super::{Connection, Error, ProjectApi, Result, wire};
use crate::model::{Compute, End, Project, Record, RecordError, Template, Version};

/// A logged-in client. Clones share the login and the connections.
#[derive(Clone)]
pub struct Client(Arc<Shared>);

struct Shared {
    http: Http,
    /// `None` on versions that allocate UDP ports safely.
    udp_ports: Option<UdpPortLock>,
    computes: OnceCell<Vec<wire::Compute>>,
    plugged: Mutex<UsedPorts>,
}

/// For each project whose links were read, the ports that were seen with a link since.
pub(super) type UsedPorts = HashMap<Uuid, HashSet<End<Uuid>>>;

/// A project as the server lists it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct ProjectEntry {
    #[serde(rename = "project_id")]
    pub id: Uuid,
    pub name: String,
    #[serde(rename = "status", deserialize_with = "is_opened")]
    pub open: bool,
    #[serde(default, deserialize_with = "wire::or_default")]
    pub auto_close: bool,
    /// Whether the server opens it when it starts.
    #[serde(default, deserialize_with = "wire::or_default")]
    pub auto_open: bool,
    /// The name of its topology file.
    #[serde(default, deserialize_with = "wire::or_default")]
    pub filename: String,
}

fn is_opened<'de, D: Deserializer<'de>>(status: D) -> Result<bool, D::Error> {
    Ok(String::deserialize(status)? == "opened")
}

impl Client {
    /// Finds out the server's version and logs in.
    pub async fn connect(connection: &Connection) -> Result<Self> {
        let http = Http::connect(connection).await?;
        Ok(Self(Arc::new(Shared {
            udp_ports: http.version().races_on_links().then(|| UdpPortLock::new(http.url())),
            http,
            computes: OnceCell::new(),
            plugged: Mutex::default(),
        })))
    }

    pub fn version(&self) -> Version {
        self.http().version()
    }

    /// Returns the server's address, with no login in it.
    pub fn url(&self) -> &str {
        self.http().url()
    }

    /// Returns the templates in order of name, without those of a node type that labctl does not know.
    pub async fn templates(&self) -> Result<Vec<Template>> {
        let listed: Vec<wire::Template> = self.http().get("templates").await?;
        let mut templates: Vec<Template> = listed.into_iter().filter_map(wire::Template::into_model).collect();
        templates.sort_by(|a, b| (&a.name, a.id).cmp(&(&b.name, b.id)));
        Ok(templates)
    }

    /// Returns the computes in order of name. One has the id `local`.
    pub async fn computes(&self) -> Result<Vec<Compute>> {
        let listed: Vec<wire::Compute> = self.http().get("computes").await?;
        let mut computes: Vec<Compute> = listed.iter().map(wire::Compute::to_model).collect();
        // Keep the cached listing if there is one.
        let _ = self.0.computes.set(listed);
        // 3.x lists only the remote ones, from its database, which does not know whether they answer.
        if self.version() >= Version::V3_0 && !computes.is_empty() {
            let answering = self.free_memory().await?;
            computes.iter_mut().for_each(|compute| compute.connected = answering.contains_key(&compute.id));
        }
        if !computes.iter().any(|compute| compute.id == Compute::LOCAL) {
            computes.push(Compute { id: Compute::LOCAL.to_owned(), name: Compute::LOCAL.to_owned(), connected: true });
        }
        computes.sort_by(|a, b| (&a.name, &a.id).cmp(&(&b.name, &b.id)));
        Ok(computes)
    }

    /// Returns the projects in order of name.
    pub async fn projects(&self) -> Result<Vec<ProjectEntry>> {
        let mut projects: Vec<ProjectEntry> = self.http().get("projects").await?;
        projects.sort_by(|a, b| (&a.name, a.id).cmp(&(&b.name, b.id)));
        Ok(projects)
    }

    pub async fn find_project(&self, name: &str) -> Result<Option<ProjectEntry>> {
        ProjectEntry::named(&self.projects().await?, name)
    }

    pub fn project(&self, id: Uuid) -> ProjectApi {
        ProjectApi::new(self.clone(), id)
    }

    /// Reads a project, open or closed, and changes nothing. Node files are left unread.
    pub async fn read_project(&self, entry: &ProjectEntry) -> Result<Project> {
        let (project, record) = self.read_with_record_files(entry).await?;
        let record = match Record::newest(record.iter().map(Vec::as_slice)) {
            // An interrupted first write leaves no older record to fall back on. It precedes all node creation.
            Err(RecordError::Damaged) if project.nodes.is_empty() => None,
            record => record.map_err(|source| Error::Record { project: entry.name.clone(), source })?,
        };
        Ok(Project { record, ..project })
    }

    /// Like [`Self::read_project`], but treats an unusable record as absent.
    pub async fn read_project_ignoring_record(&self, entry: &ProjectEntry) -> Result<Project> {
        let (project, record) = self.read_with_record_files(entry).await?;
        Ok(Project { record: Record::newest(record.iter().map(Vec::as_slice)).unwrap_or_default(), ..project })
    }

    /// Reads only a project's record.
    pub async fn read_record(&self, entry: &ProjectEntry) -> Result<Option<Record>> {
        let api = self.project(entry.id);
        let (first, second) = try_join(api.read_file(Record::FILES[0]), api.read_file(Record::FILES[1])).await?;
        Record::newest(first.iter().chain(&second).map(Vec::as_slice))
            .map_err(|source| Error::Record { project: entry.name.clone(), source })
    }

    /// Returns the record of a project if it may have been renamed, and the record was written to that very project.
    pub async fn read_record_if_renamed(&self, entry: &ProjectEntry) -> Result<Option<Record>> {
        // Before 3.1, a rename leaves the topology file's name as it was.
        if self.version() < Version::V3_1 && entry.filename == format!("{}.gns3", entry.name) {
            return Ok(None);
        }
        let record = match self.read_record(entry).await {
            Ok(Some(record)) => record,
            Ok(None) | Err(Error::Record { .. } | Error::Refused { status: 403, .. }) => return Ok(None),
            Err(error) => return Err(error),
        };
        // A duplicate has the original's record, and new ids.
        let is_original = match record.project_id {
            Some(id) => id == entry.id,
            None => self.project(entry.id).nodes().await?.iter().any(|node| record.nodes.contains_key(&node.id)),
        };
        Ok(is_original.then_some(record))
    }

    async fn read_with_record_files(&self, entry: &ProjectEntry) -> Result<(Project, Vec<Vec<u8>>)> {
        let api = self.project(entry.id);
        let record = try_join(api.read_file(Record::FILES[0]), api.read_file(Record::FILES[1]));
        let ((nodes, open), links, (drawings, locked), (first, second)) =
            try_join4(api.nodes_and_openness(), api.links(), api.drawings_and_lock(), record).await?;
        let project = Project {
            id: entry.id,
            name: entry.name.clone(),
            open: open.unwrap_or(entry.open),
            auto_close: entry.auto_close,
            nodes,
            links,
            drawings,
            record: None,
            locked,
        };
        Ok((project, first.into_iter().chain(second).collect()))
    }

    pub(super) fn http(&self) -> &Http {
        &self.0.http
    }

    pub(super) fn plugged(&self) -> MutexGuard<'_, UsedPorts> {
        self.0.plugged.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the computes as they were first listed.
    pub(super) async fn known_computes(&self) -> Result<&Vec<wire::Compute>> {
        self.0.computes.get_or_try_init(|| self.http().get("computes")).await
    }

    /// Waits until a link can be made: on 3.0, with no other link creation or start in flight.
    pub(super) async fn lock_udp_allocation(&self) -> Option<impl Sized> {
        Some(self.0.udp_ports.as_ref()?.lock_exclusive().await)
    }

    /// On 3.0, takes the UDP port lock in shared mode: node starts run concurrently, but not with link creation.
    pub(super) async fn turn_to_start(&self) -> Option<impl Sized> {
        Some(self.0.udp_ports.as_ref()?.lock_shared().await)
    }
}

impl ProjectEntry {
    /// Finds a project by name. Fails on duplicate names, which a rename in GNS3 can produce.
    pub fn named(projects: &[Self], name: &str) -> Result<Option<Self>> {
        let mut matches: Vec<&Self> = projects.iter().filter(|project| project.name == name).collect();
        match matches.len() {
            0 | 1 => Ok(matches.pop().cloned()),
            count => Err(Error::AmbiguousProject { name: name.to_owned(), count }),
        }
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("url", &self.url()).field("version", &self.version()).finish()
    }
}
