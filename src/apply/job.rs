//! The operation that a run performs on one lab.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::device::Profiles;
use crate::gns3::Images;
use crate::model::{Lab, Live, Manifest, Power, Problem};
use crate::plan::{self, Edit, Options, Plan, RestoreSource};

#[derive(Clone)]
pub struct PlanRequest<'a> {
    pub lab: &'a Lab,
    pub profiles: &'a Profiles,
    pub options: Options,
    pub goal: Operation<'a>,
}

/// A custom function that computes a plan from the live project.
pub type Planner<'a> = dyn Fn(&Live) -> Result<Plan, Vec<Problem>> + Send + Sync + 'a;

#[derive(Clone)]
pub enum Operation<'a> {
    /// Make the project match the lab file.
    Converge,
    Power(Power),
    /// Delete the project, after exporting it to the `archive` directory if one is given.
    Destroy {
        archive: Option<PathBuf>,
    },
    /// Back up the whole lab, under this name.
    Checkpoint {
        name: Option<String>,
    },
    Restore(&'a RestoreSources),
    /// Finish a restore whose export has just been imported.
    ResumeImport(&'a RestoreSource),
    /// Make changes that no lab file describes.
    Edit(&'a Edit),
    /// Run a planner that is defined outside the `plan` module.
    Custom(&'a Planner<'a>),
}

/// The backup to restore for each student, or why there is none.
pub type RestoreSources = BTreeMap<String, Result<RestoreSource, Problem>>;

/// A plan and the live state that it was computed from.
#[derive(Clone, Debug)]
pub struct PreparedPlan {
    pub live: Live,
    pub plan: Plan,
    /// The images of the nodes that the plan creates.
    pub images: Images,
}

impl PlanRequest<'_> {
    pub fn plan(&self, live: &Live) -> Result<Plan, Vec<Problem>> {
        let Self { lab, profiles, options, goal } = self;
        match goal {
            Operation::Converge => plan::plan(lab, live, profiles, options),
            Operation::Power(power) => plan::power(lab, live, profiles, *power, options),
            Operation::Destroy { archive } => plan::destroy(lab, live, profiles, archive.is_some(), options),
            Operation::Checkpoint { .. } => plan::checkpoint(lab, live, profiles, options),
            Operation::Restore(sources) => {
                let source = sources[&lab.student].as_ref().map_err(|problem| vec![problem.clone()])?;
                plan::restore(lab, live, profiles, source, options)
            }
            Operation::ResumeImport(source) => plan::resume_import(lab, live, profiles, source, options),
            Operation::Edit(edit) => plan::edit(lab, live, profiles, edit, options),
            Operation::Custom(planner) => planner(live),
        }
    }

    /// Returns the command that a backup's manifest names as its origin.
    pub(super) fn get_command_name(&self) -> &'static str {
        match self.goal {
            Operation::Converge if self.options.reset => "reset",
            Operation::Converge => "apply",
            Operation::Power(_) => "stop",
            Operation::Destroy { .. } => "destroy",
            Operation::Checkpoint { .. } => "backup create",
            Operation::Restore(_) | Operation::ResumeImport(_) => Manifest::RESTORE_COMMAND,
            Operation::Edit(_) => "mcp",
            Operation::Custom(_) => "fault",
        }
    }

    pub(super) fn get_backup_name(&self) -> Option<String> {
        if let Operation::Checkpoint { name } = &self.goal { name.clone() } else { None }
    }

    /// Whether the request is idempotent.
    pub(super) fn converges(&self) -> bool {
        matches!(self.goal, Operation::Converge) && self.options.replace.is_empty() && !self.options.reset
    }
}

impl PreparedPlan {
    /// Whether applying the plan writes to the server, including only to update the record or clear a stale lock.
    pub fn writes(&self) -> bool {
        let project = self.live.project.as_ref();
        let stored = project.and_then(|project| project.record.as_ref());
        !self.plan.is_empty()
            || project.is_some_and(|project| project.open && project.locked)
            || self.plan.record.is_some() && self.plan.record.as_ref() != stored
    }
}
