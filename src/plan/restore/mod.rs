//! Plans that restore a project from a backup.
//!
//! Nodes and drawings that were added since the backup are kept.

mod nodes;
mod record;
mod topology;

use std::collections::BTreeMap;
use std::path::PathBuf;

use uuid::Uuid;

use self::nodes::Restoration;
use super::graph::{Plan, StepId};
use super::options::Options;
use super::step::{Action, Step};
use super::{commands, device};
use crate::device::Profiles;
use crate::model::{Lab, Live, Power, Problem, Project};

const REASON: &str = "as in the backup";

/// A backup, loaded as far as planning needs it.
#[derive(Clone, Debug, Default)]
pub struct RestoreSource {
    /// The topology and record at the time of the backup.
    pub project: Project,
    pub nodes: BTreeMap<Uuid, RestoredNode>,
    /// A `.gns3project` file that replaces the whole project.
    pub export: Option<PathBuf>,
    /// The id that the project gets when `export` is imported.
    pub import_id: Uuid,
    /// The `import_id` of each interrupted restore. Such a project is the lab's, though it may have no record yet.
    pub interrupted_import_ids: Vec<Uuid>,
}

/// What a backup holds of one node.
#[derive(Clone, Debug, Default)]
pub struct RestoredNode {
    /// The local copy of each file, by its path in the node's directory.
    pub files: BTreeMap<String, PathBuf>,
    /// Whether `files` is the node's whole directory, so that the node can be created again.
    pub is_complete: bool,
    /// The running config, if the startup config lacked some of it.
    pub unsaved_config: Option<String>,
}

/// Plans the restore of the nodes in `options.targets`, or of the whole backup.
///
/// # Errors
/// Refuses another lab's project, and a target that the backup cannot restore.
pub fn restore(
    lab: &Lab,
    live: &Live,
    profiles: &Profiles,
    source: &RestoreSource,
    options: &Options,
) -> Result<Plan, Vec<Problem>> {
    if let Some(export) = &source.export {
        let is_imported = live.project.as_ref().is_some_and(|it| source.interrupted_import_ids.contains(&it.id));
        let options = Options { adopt: options.adopt || is_imported, ..options.clone() };
        let mut plan = commands::destroy(lab, live, profiles, false, &options)?;
        if plan.held.is_empty() {
            let deleted = plan.steps().map(|(id, _)| id).last();
            plan.add(Step::new(Action::ImportProject(export.clone()), REASON), deleted);
        }
        return Ok(plan);
    }
    let (mut plan, empty_project) = (Plan::new(lab.project_name()), Project::default());
    let last_step = match &live.project {
        Some(project) => {
            commands::owned(lab, project, options).map(|()| commands::open(&mut plan, project, options))?
        }
        None => Some(plan.add(Step::new(Action::CreateProject, "it does not exist"), [])),
    };
    let project = live.project.as_ref().unwrap_or(&empty_project);
    let restorations = nodes::match_nodes(lab, live, profiles, source, options, &mut plan)?;
    plan.record = Some(record::update_record(lab, live, profiles, source, &restorations, options));

    let mut sequence = Sequence { plan, last_steps: Vec::from_iter(last_step) };
    nodes::add_stop_steps(&mut sequence, &restorations);
    let missing_links = topology::add_unlink_steps(&mut sequence, &source.project, project, &restorations);
    nodes::add_change_steps(&mut sequence, &restorations);
    missing_links.into_iter().for_each(|step| sequence.push(step));
    if options.targets.is_empty() {
        topology::add_drawing_steps(&mut sequence, &source.project, project);
    }
    nodes::add_start_steps(&mut sequence, &restorations);
    Ok(sequence.plan)
}

/// Plans what follows the import of `source.export`: the record, and the start of the nodes that were running.
///
/// # Errors
/// Refuses a project that is missing.
pub fn resume_import(
    lab: &Lab,
    live: &Live,
    profiles: &Profiles,
    source: &RestoreSource,
    options: &Options,
) -> Result<Plan, Vec<Problem>> {
    let options = Options { adopt: true, ..options.clone() };
    let was_running = |name: &str| source.project.node(name).is_some_and(|node| node.power != Power::Stopped);
    let devices = device::devices_with(lab, live, profiles, &options);
    let running = devices.iter().filter(|it| it.node.node_type.has_power() && was_running(&it.live.description.name));
    let targets = running.map(|device| device.node.name.clone()).collect();
    let options = Options { targets, ..options };
    // No targets would mean every node.
    let mut plan = match options.targets.is_empty() {
        true => Plan::new(lab.project_name()),
        false => commands::power(lab, live, profiles, Power::Started, &options)?,
    };
    plan.record = Some(record::adopt_imported_nodes(lab, live, profiles, &options));
    Ok(plan)
}

/// A plan in which each step needs the ones before it. GNS3 mishandles concurrent changes to a node or its links.
struct Sequence {
    plan: Plan,
    last_steps: Vec<StepId>,
}

impl Sequence {
    fn push(&mut self, step: Step) {
        self.last_steps = vec![self.plan.add(step, self.last_steps.drain(..))];
    }

    /// Adds chains of steps that run in parallel with each other.
    fn push_parallel(&mut self, chains: impl Iterator<Item = Vec<Step>>) {
        let Self { plan, last_steps } = self;
        let add_chain = |chain: Vec<Step>| {
            chain.into_iter().fold(None, |previous: Option<StepId>, step| {
                Some(plan.add(step, previous.map_or_else(|| last_steps.clone(), |id| vec![id])))
            })
        };
        let chain_ends: Vec<_> = chains.filter_map(add_chain).collect();
        if !chain_ends.is_empty() {
            *last_steps = chain_ends;
        }
    }
}
