//! Combines the steps that build a new project into one archive import.

use std::collections::HashMap;

use super::{Error, act};
use crate::gns3::{BlueprintNode, Images, NewLink, ProjectApi, ProjectArchive};
use crate::model::{NodeType, Project, config};
use crate::plan::{self, Action, Plan};

/// Whether an archive import can perform `action`.
pub fn carries(action: &Action) -> bool {
    use Action::{Create, CreateProject, Link, Note, Write};
    matches!(action, CreateProject | Create { .. } | Write { .. } | Link { .. } | Note { .. })
}

/// Builds the archive for `plan`. Its record marks the remaining steps as pending, so any run can resume them.
pub fn of(plan: &Plan, images: &Images) -> ProjectArchive {
    let mut blueprint = empty(plan);
    let mut index = HashMap::new();
    for (_, step) in plan.steps() {
        plan::enter(&mut blueprint.record, &step.before, None);
        match &step.action {
            Action::Create { node, description } => {
                let mut description = *description.clone();
                if node.node_type == NodeType::Dynamips {
                    // The config path contains `dynamips_id`, so assign it here instead of letting the server choose.
                    description.properties.set("dynamips_id", blueprint.nodes.len() + 1);
                }
                index.insert(node.id, blueprint.nodes.len());
                let files = images.checksum_files(&description);
                blueprint.nodes.push(BlueprintNode { id: node.id, description, files });
                continue;
            }
            Action::Write { node, path, content } => {
                let Some(node) = index.get(&node.id).map(|index| &mut blueprint.nodes[*index]) else { continue };
                let path = path.clone().or_else(|| config::path(&node.description));
                node.files.extend(path.map(|path| (path, content.clone())));
            }
            Action::Link { link, impairment } => {
                let (cable, labels, impairment) = (link.cable, link.labels.clone(), impairment.clone());
                blueprint.links.push(NewLink { cable, labels, impairment });
            }
            Action::Note { id, text, position, .. } => blueprint.notes.push((*id, text.clone(), *position)),
            _ => continue,
        }
        plan::enter(&mut blueprint.record, &step.after, None);
    }
    blueprint
}

/// An archive with nothing but a record, for a project that is then built step by step.
pub fn empty(plan: &Plan) -> ProjectArchive {
    let mut record = plan.record.clone().unwrap_or_default();
    record.serial += 1;
    ProjectArchive { record, ..ProjectArchive::default() }
}

/// Updates a newly imported `project` with the read-back field digests and the files from `blueprint`.
pub async fn settle(
    api: &ProjectApi,
    plan: &Plan,
    blueprint: &ProjectArchive,
    project: &mut Project,
) -> Result<(), Error> {
    let mut record = blueprint.record.clone();
    let by_name: HashMap<String, usize> =
        project.nodes.iter().enumerate().map(|(index, node)| (node.description.name.clone(), index)).collect();
    for (_, step) in plan.steps() {
        if let Action::Create { node, .. } = &step.action
            && let Some(index) = by_name.get(&node.name)
        {
            let answer = act::read_back(api, step, project.nodes[*index].clone()).await?;
            plan::enter(&mut record, &step.after, Some(&answer));
        }
    }
    for node in &blueprint.nodes {
        if let Some(index) = by_name.get(&node.description.name) {
            let files = node.files.iter().map(|(path, content)| (path.clone(), config::file_text(content)));
            project.nodes[*index].files.extend(files);
        }
    }
    project.record = Some(record);
    Ok(())
}
