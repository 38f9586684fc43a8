//! The commands that write a lab file: init and import.

use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use std::path::{self, Path, PathBuf};

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Serialize;
use uuid::Uuid;

use super::{Error, output};
use crate::gns3::{self, Client, Connection, ProjectApi, ProjectEntry, saved};
use crate::lab::{self, ConfigOutput, ImportSource, Inputs, ServerInventory, Source, Syntax};
use crate::model::{LiveNode, NodeType, Project, config, did_you_mean, volume};

type VolumeFiles = BTreeMap<Uuid, BTreeMap<String, Option<Vec<u8>>>>;

/// How many configs are fetched at once.
const MAX_CONCURRENT_READS: usize = 16;

#[derive(Debug, Serialize)]
pub struct Started {
    pub name: String,
    pub file: PathBuf,
}

/// Writes the starter lab. By default it goes in the current directory and is named after that directory.
pub fn init(file: Option<&Path>, name: Option<&str>, syntax: Option<Syntax>) -> Result<Started, Error> {
    let [yaml, .., kdl] = lab::FILE_NAMES.map(Path::new);
    let path = file.unwrap_or(if syntax == Some(Syntax::Kdl) { kdl } else { yaml });
    // A second lab file in the directory would make the default file ambiguous for every command.
    let rivals = lab::FILE_NAMES.into_iter().map(Path::new).filter(|_| file.is_none());
    if let Some(existing) = rivals.chain([path]).find(|path| is_taken(path)) {
        let help = "choose another file with `-f FILE`".to_owned();
        return Err(Error::refused(format!("{} exists already", existing.display()), help));
    }
    let directory = path::absolute(path).ok().and_then(|path| Some(path.parent()?.file_name()?.to_str()?.to_owned()));
    let text = lab::starter(name.or(directory.as_deref()).unwrap_or("lab"), syntax_of(path, syntax)?);
    let name = Source::from_text(path, &text)?.load(&Inputs::default())?.name;
    output::save_text(path, false, &text)?;
    Ok(Started { name, file: path.to_owned() })
}

/// What to import, and where to.
#[derive(Debug, Default)]
pub struct Import {
    /// A project's name or id on the server, or the path of a saved project.
    pub source: String,
    /// The lab's name, if it is not to be the project's.
    pub name: Option<String>,
    pub syntax: Option<Syntax>,
    /// With `None`, nothing is written and the configs are inline.
    pub out: Option<PathBuf>,
    pub overwrite: bool,
}

#[derive(Debug, Serialize)]
pub struct Imported {
    pub name: String,
    pub nodes: usize,
    pub links: usize,
    /// The lab file.
    pub text: String,
    pub written: Vec<PathBuf>,
    pub left_out: Vec<String>,
    /// The nodes and notes that seem to hold a password or a key.
    pub secrets: Vec<String>,
    /// Whether the file keeps every node stopped, as they all were.
    pub all_stopped: bool,
}

/// Describes a project as a lab file. The project is not changed, nor opened.
pub async fn import(request: &Import, connection: &Connection) -> Result<Imported, Error> {
    let (syntax, place) = match &request.out {
        Some(path) => (syntax_of(path, request.syntax)?, ConfigOutput::Files),
        None => (request.syntax.unwrap_or(Syntax::Yaml), ConfigOutput::Inline),
    };
    let source = Path::new(&request.source);
    // GNS3 allows no slash in a project's name.
    let mut original = if saved::is_project_file(source) || request.source.contains(path::is_separator) {
        read_saved(source)?
    } else {
        read_live(&Client::connect(connection).await?, &request.source).await?
    };
    if let Some(name) = &request.name {
        original.project.name.clone_from(name);
    }
    let name = original.project.name.trim().to_owned();
    if !lab::is_lab_name(&name) {
        return Err(Error::refused(format!("a lab cannot be called {name:?}"), "give another with --name".to_owned()));
    }
    let lab::Description { text, files, nodes, links, left_out, secrets, all_stopped } =
        lab::describe(&original, syntax, place);
    let written = request.out.as_ref().map(|path| save(path, &text, &files, request.overwrite)).transpose()?;
    Ok(Imported { name, nodes, links, text, written: written.unwrap_or_default(), left_out, secrets, all_stopped })
}

async fn read_live(client: &Client, name: &str) -> Result<ImportSource, Error> {
    let (projects, templates, computes) = tokio::try_join!(client.projects(), client.templates(), client.computes())?;
    let by_id = projects.iter().find(|project| project.id.to_string() == name).cloned();
    let entry = ProjectEntry::named(&projects, name)?.or(by_id).ok_or_else(|| {
        let help = did_you_mean(name, projects.iter().map(|project| project.name.as_str()));
        let help = help.unwrap_or_else(|| "give a project's name, or a .gns3 or .gns3project file".to_owned());
        Error::refused(format!("the server has no project `{name}`"), help)
    })?;
    let (project, api) = (client.read_project_ignoring_record(&entry).await?, client.project(entry.id));
    let read = async |node: &LiveNode| -> Result<_, gns3::Error> {
        let Some(path) = config::path(&node.description) else { return Ok(None) };
        Ok(api.read_node_file(node, &path).await?.map(|content| (node.id, content)))
    };
    let reads: Vec<_> = project.nodes.iter().map(&read).collect();
    let configs: Vec<_> = stream::iter(reads).buffer_unordered(MAX_CONCURRENT_READS).try_collect().await?;
    let configs = configs.into_iter().flatten().collect();
    let volume_files = read_volume_files(&api, &project).await?;
    Ok(ImportSource { project, configs, volume_files, server: Some(ServerInventory { templates, computes }) })
}

fn read_saved(path: &Path) -> Result<ImportSource, Error> {
    let mut saved = saved::read(path)?;
    let (project, mut volume_files) = (saved.project.clone(), VolumeFiles::new());
    for node in list_containers(&project) {
        for path in saved.list_node_files(node).into_iter().filter(|path| is_user_file(node, path)) {
            let content = saved.read_node_file(node, &path).ok().flatten();
            volume_files.entry(node.id).or_default().insert(path, content);
        }
    }
    Ok(ImportSource { project, configs: saved.configs, volume_files, server: None })
}

async fn read_volume_files(api: &ProjectApi, project: &Project) -> Result<VolumeFiles, Error> {
    let (containers, mut volume_files) = (list_containers(project), VolumeFiles::new());
    let mut listings = if project.open { api.list_node_files(&containers).await? } else { HashMap::new() };
    for node in containers {
        let paths = match listings.remove(&node.id) {
            Some(paths) => paths,
            None => api.list_stopped_container_files(node).await?,
        };
        for path in paths.into_iter().filter(|path| is_user_file(node, path)) {
            let content = api.read_node_file(node, &path).await.ok().flatten();
            volume_files.entry(node.id).or_default().insert(path, content);
        }
    }
    Ok(volume_files)
}

fn list_containers(project: &Project) -> Vec<&LiveNode> {
    project.nodes.iter().filter(|node| node.description.node_type == NodeType::Docker).collect()
}

/// Excludes GNS3's and labctl's own files, and the network config, which is imported as the node's config.
fn is_user_file(node: &LiveNode, path: &str) -> bool {
    path.contains('/') && !volume::is_marker(path) && config::path(&node.description).as_deref() != Some(path)
}

fn syntax_of(path: &Path, asked: Option<Syntax>) -> Result<Syntax, Error> {
    Syntax::of(path).filter(|syntax| asked.is_none_or(|asked| asked == *syntax)).ok_or_else(|| {
        let help = "a lab file's name ends in .yaml or .yml for YAML, and in .kdl for KDL".to_owned();
        Error::refused(format!("the name {} does not fit the lab's syntax", path.display()), help)
    })
}

/// Writes the lab file and `files`. Without `overwrite`, writes nothing if any of them exists.
fn save(path: &Path, text: &str, files: &BTreeMap<String, Vec<u8>>, overwrite: bool) -> Result<Vec<PathBuf>, Error> {
    let beside = files.iter().map(|(name, text)| (path.with_file_name(name), text.as_slice()));
    let all: Vec<_> = [(path.to_owned(), text.as_bytes())].into_iter().chain(beside).collect();
    if let Some((existing, _)) = all.iter().find(|(path, _)| !overwrite && is_taken(path)) {
        let help = "nothing was written; choose another directory, or pass --overwrite".to_owned();
        return Err(Error::refused(format!("{} exists already", existing.display()), help));
    }
    all.into_iter()
        .map(|(path, content)| output::save(&path, overwrite, |mut file| file.write_all(content)).map(|()| path))
        .collect()
}

fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
