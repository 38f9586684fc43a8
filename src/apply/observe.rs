//! Reads the planner's inputs from the server. It makes no writes and opens no project.

use std::collections::HashMap;

use futures_util::{StreamExt, TryStreamExt, stream};
use uuid::Uuid;

use super::{Error, Operation, PlanRequest, PreparedPlan};
use crate::gns3::{self, Client, ProjectEntry};
use crate::model::{Compute, Lab, Live, NodeDescription, Project, Template, config};
use crate::plan::{self, Action};

const MAX_CONCURRENT_READS: usize = 16;

/// Server-wide state, read once and shared by all labs.
#[derive(Clone, Debug)]
pub struct ServerSnapshot {
    pub templates: Vec<Template>,
    pub computes: Vec<Compute>,
    pub projects: Vec<ProjectEntry>,
    /// The id of each project that was renamed in GNS3, keyed by the lab's project name.
    renamed: HashMap<String, Uuid>,
}

impl ServerSnapshot {
    pub async fn read(client: &Client, with_computes: bool) -> Result<Self, Error> {
        let computes = async { if with_computes { client.computes().await } else { Ok(Vec::new()) } };
        let (templates, computes, projects) = tokio::try_join!(client.templates(), computes, client.projects())?;
        Ok(Self { templates, computes, projects, renamed: HashMap::new() })
    }

    /// Finds renamed projects: for each of `labs` with no project of its name, searches the other projects' records.
    pub async fn find_renamed_projects(&mut self, client: &Client, labs: &[Lab]) -> Result<(), Error> {
        let mut missing: HashMap<_, _> = labs.iter().map(|lab| (lab.project_name(), lab)).collect();
        let others: Vec<_> = self.projects.iter().filter(|project| missing.remove(&project.name).is_none()).collect();
        if missing.is_empty() {
            return Ok(());
        }
        let read = async |project: &ProjectEntry| {
            client.read_record_if_renamed(project).await.map(|record| (project.id, record))
        };
        let reads: Vec<_> = others.into_iter().map(&read).collect();
        let records: Vec<_> = stream::iter(reads).buffered(MAX_CONCURRENT_READS).try_collect().await?;
        for (id, record) in records.into_iter().filter_map(|(id, record)| Some((id, record?))) {
            if let Some((name, _)) = missing.iter().find(|(_, lab)| record.is_of(lab)) {
                self.renamed.insert(name.clone(), id);
            }
        }
        Ok(())
    }

    pub fn find_project(&self, lab: &Lab) -> Result<Option<ProjectEntry>, gns3::Error> {
        let name = lab.project_name();
        match self.renamed.get(&name) {
            Some(id) => Ok(self.projects.iter().find(|project| project.id == *id).cloned()),
            None => ProjectEntry::named(&self.projects, &name),
        }
    }

    pub fn with_projects(&self, projects: Vec<ProjectEntry>) -> Self {
        Self { projects, ..self.clone() }
    }

    /// Reads a project without its node files.
    pub async fn live(&self, client: &Client, entry: Option<&ProjectEntry>, adopt: bool) -> Result<Live, Error> {
        let project = match entry {
            Some(entry) if adopt => Some(client.read_project_ignoring_record(entry).await?),
            Some(entry) => Some(client.read_project(entry).await?),
            None => None,
        };
        Ok(self.with_project(client, project))
    }

    pub(super) fn with_project(&self, client: &Client, project: Option<Project>) -> Live {
        Live {
            version: client.version(),
            templates: self.templates.clone(),
            computes: self.computes.clone(),
            missing_images: Default::default(),
            concealed: Default::default(),
            unread_files: Default::default(),
            project,
        }
    }
}

/// Adds the node files that this job compares.
pub(super) async fn with_files(client: &Client, job: &PlanRequest<'_>, mut live: Live) -> Result<Live, Error> {
    if let (Operation::Converge, Some(project)) = (&job.goal, &mut live.project) {
        read_files(client, job, project).await?;
    }
    Ok(live)
}

/// Plans, and asks the server for the images of the nodes that the plan would create.
pub(super) async fn propose(client: &Client, job: &PlanRequest<'_>, mut live: Live) -> Result<PreparedPlan, Error> {
    let plan = job.plan(&live).map_err(Error::Problems)?;
    let created = plan.steps().filter_map(|(_, step)| match &step.action {
        Action::Create { description, .. } => Some(NodeDescription::clone(description)),
        _ => None,
    });
    let images = client.images_of(&created.collect::<Vec<_>>()).await?;
    live.missing_images.clone_from(&images.missing);
    let plan = if live.missing_images.is_empty() { plan } else { job.plan(&live).map_err(Error::Problems)? };
    Ok(PreparedPlan { live, plan, images })
}

async fn read_files(client: &Client, job: &PlanRequest<'_>, project: &mut Project) -> Result<(), Error> {
    let api = client.project(project.id);
    let index: HashMap<_, _> = project.nodes.iter().enumerate().map(|(index, node)| (node.id, index)).collect();
    let wanted = plan::files_to_read(job.lab, project, &job.options).into_iter();
    let unread: Vec<(usize, String)> = wanted
        .filter_map(|(id, path)| Some((*index.get(&id)?, path)))
        .filter(|(node, path)| !project.nodes[*node].files.contains_key(path))
        .filter(|(node, _)| !project.hides_files_of(&project.nodes[*node]))
        .collect();
    if project.nodes.iter().any(|node| project.hides_files_of(node)) {
        tracing::warn!("`{}` is closed, so changes to its configs on other computes cannot be seen", project.name);
    }
    let (api, nodes) = (&api, &project.nodes);
    let read = |(node, path): (usize, String)| async move {
        api.read_node_file(&nodes[node], &path).await.map(|content| (node, path, content))
    };
    let files: Vec<_> = stream::iter(unread).map(read).buffer_unordered(MAX_CONCURRENT_READS).try_collect().await?;
    for (node, path, content) in files {
        project.nodes[node].files.extend(content.map(|content| (path, config::file_text(&content))));
    }
    Ok(())
}
