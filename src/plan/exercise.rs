//! Planning while a fault is active that this checkout's history does not describe.
//!
//! Any drift could be that fault, so none is reverted or shown.

use super::graph::Plan;
use super::options::Options;
use crate::model::Live;

pub fn has_unknown_fault(live: &Live, options: &Options) -> bool {
    let mut exercises = live.project.iter().flat_map(|project| &project.record).flat_map(|record| &record.exercises);
    !is_full_reset(options) && exercises.any(|id| !options.known_faults.contains_key(id))
}

pub fn hide_drift(plan: &mut Plan) {
    plan.drift.clear();
    plan.leave(
        "project",
        "an exercise is active and this checkout lacks its fault history, so changes made in GNS3 are neither shown \
         nor reverted; resolve it from the checkout that injected it, or run `labctl reset`",
    );
}

/// Removes from the record the faults that the history shows as ended, and all of them in a reset of the whole lab.
pub fn remove_ended_faults(plan: &mut Plan, options: &Options) {
    if let Some(record) = &mut plan.record {
        record.exercises.retain(|id| !is_full_reset(options) && options.known_faults.get(id) != Some(&false));
    }
}

fn is_full_reset(options: &Options) -> bool {
    options.reset && options.targets.is_empty()
}
