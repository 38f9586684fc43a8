//! How active faults affect the commands that run plans.

use std::collections::HashMap;

use uuid::Uuid;

use super::{Context, Error, Workspace, fault};
use crate::fault::{Case, Ending, History};
use crate::model::{End, Lab, Live, Mask};
use crate::plan::Options;

/// The faults of every project, read once for a whole class.
pub struct ActiveFaults(Result<Cases, String>);

struct Cases {
    active: HashMap<Uuid, Vec<Case>>,
    /// By project name, as a restored project has a new id.
    ended_ids: HashMap<String, Vec<Uuid>>,
}

impl ActiveFaults {
    /// Reads the history. A read error is stored, and returned only by the operations that need the history.
    pub fn read(workspace: &Workspace) -> Self {
        let by_project = |cases: Vec<Case>| {
            let mut indexed = Cases { active: HashMap::new(), ended_ids: HashMap::new() };
            for case in cases {
                match case.is_active() {
                    true => indexed.active.entry(case.project_id).or_default().push(case),
                    false => indexed.ended_ids.entry(case.project).or_default().push(case.id),
                }
            }
            indexed
        };
        Self(History::new(&workspace.state, None).cases().map(by_project).map_err(|error| Error::from(error).plain()))
    }

    /// Adds to `options` the faults that the history knows, and the parts of the lab that a plan must leave alone.
    pub fn add_to_options(&self, lab: &Lab, project: Option<Uuid>, mut options: Options) -> Result<Options, Error> {
        let active = self.of(project)?;
        options.masks =
            active.iter().filter(|case| !is_reset(case, lab, &options)).flat_map(|case| case.masks(lab)).collect();
        let ended = self.0.iter().flat_map(|cases| cases.ended_ids.get(&lab.project_name())).flatten();
        options.known_faults = ended.map(|id| (*id, false)).chain(active.iter().map(|case| (case.id, true))).collect();
        Ok(options)
    }

    /// Makes a copy of the live project look as it would without its faults.
    pub fn hide(&self, context: &Context, lab: &Lab, live: &mut Live) -> Result<(), Error> {
        for case in self.of(live.project.as_ref().map(|project| project.id))? {
            let seen = live.clone();
            case.hide(live, &context.devices(lab, &seen));
            for record in live.project.iter_mut().flat_map(|project| &mut project.record) {
                record.exercises.retain(|id| *id != case.id);
            }
        }
        Ok(())
    }

    /// Marks the faults that a completed reset has repaired as ended.
    pub async fn end_reset(&self, context: &Context, lab: &Lab, options: &Options) -> Result<(), Error> {
        for case in self.of(project_id(context, lab))?.iter().filter(|case| is_reset(case, lab, options)) {
            let mut stage = fault::stage(context, lab)?;
            // The reset opened the project if it was closed.
            stage.project.open = true;
            stage.undo_vlans(case).await?;
            case.clone().end(Ending::Reset, None)?;
            stage.record_exercises(&[], &[case.id]).await?;
        }
        Ok(())
    }

    /// Marks the faults of a deleted project as ended. An unreadable history is ignored, as nothing depends on this.
    pub fn end_destroyed(&self, project: Option<Uuid>) -> Result<(), Error> {
        Ok(self
            .of(project)
            .unwrap_or_default()
            .iter()
            .try_for_each(|case| case.clone().end(Ending::Destroyed, None))?)
    }

    fn of(&self, project: Option<Uuid>) -> Result<&[Case], Error> {
        let projects = self.0.as_ref().map_err(|message| Error::refused(message, None))?;
        Ok(project.and_then(|project| projects.active.get(&project)).map_or(&[], Vec::as_slice))
    }
}

/// The id that the lab's project had when the command began.
pub fn project_id(context: &Context, lab: &Lab) -> Option<Uuid> {
    Some(context.entry(lab).ok()??.id)
}

/// Whether the reset repairs `case`. Resetting a node repairs faults on the node and on its links.
fn is_reset(case: &Case, lab: &Lab, options: &Options) -> bool {
    let (masks, targets) = (case.masks(lab), &options.targets);
    let on_a_cable = masks.iter().all(|mask| matches!(mask, Mask::Port(_)));
    let reached = |mask: &Mask| match mask {
        Mask::Field { node, .. } => targets.contains(node),
        Mask::Port(End { node, .. }) => on_a_cable && targets.contains(node),
    };
    options.reset && (targets.is_empty() || masks.iter().any(reached))
}
