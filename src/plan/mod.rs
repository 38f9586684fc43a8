//! Planning: from the file, the record and the live project to a graph of steps. No I/O.
//!
//! [`plan`] runs a sequence of phases. All but the last only decide; `schedule` turns the decisions into steps. The
//! phases share a `PlannerState`, in which a declared node is a `ManagedNode` and any other live node an
//! `UndeclaredNode`. `verdict::judge` compares the declared, recorded and live versions of one value.

mod boot;
mod canonical;
mod commands;
mod compare;
mod conceal;
mod desired;
mod device;
mod draft;
mod edit;
mod exercise;
mod fate;
mod field;
mod graph;
mod guard;
mod holds;
mod home;
mod identify;
mod ledger;
mod limits;
mod links;
mod member;
mod options;
mod ports;
mod restore;
mod schedule;
mod scope;
mod source;
mod step;
mod verdict;
mod wiring;

pub use commands::{checkpoint, destroy, no_project, power};
pub use conceal::conceal;
pub use desired::unknown_profile;
pub use device::{Device, devices, find_device, no_node};
pub use edit::{Edit, edit};
pub use exercise::has_unknown_fault;
pub use fate::config_changed;
pub use graph::{Drift, Edge, Held, Item, Plan, StepId};
pub use guard::forgotten_variables;
pub use identify::{files_to_read, rebind};
pub use ledger::{Entry, enter};
pub use options::{DriftPolicy, Options, Release};
pub use restore::{RestoreSource, RestoredNode, restore, resume_import};
pub use step::{Action, Detail, Link, Node, NodeHandle, Step, Until, Verb};
pub use verdict::Cause;

use crate::device::Profiles;
use crate::model::{Lab, Live, Problem};

/// Works out the steps that make the project agree with the lab file. The same input gives the same plan.
///
/// # Errors
/// Returns the problems that can be detected before any step runs.
pub fn plan(lab: &Lab, live: &Live, profiles: &Profiles, options: &Options) -> Result<Plan, Vec<Problem>> {
    let mut plan = if exercise::has_unknown_fault(live, options) {
        let mut plan = plan_changes(lab, live, profiles, &Options { drift: DriftPolicy::Keep, ..options.clone() })?;
        exercise::hide_drift(&mut plan);
        plan
    } else {
        plan_changes(lab, live, profiles, options)?
    };
    exercise::remove_ended_faults(&mut plan, options);
    Ok(plan)
}

fn plan_changes(lab: &Lab, live: &Live, profiles: &Profiles, options: &Options) -> Result<Plan, Vec<Problem>> {
    let mut desired = desired::resolve(lab, live, profiles)?;
    let identities = identify::identify(lab, live.project.as_ref(), options);
    guard::check_run(lab, live, &identities, options)?;
    if !lab.student.is_empty() {
        home::inherit_compute(&mut desired, &identities);
    }
    let mut draft = fate::draft(lab, live, profiles, options, desired, identities);
    let wires = wiring::resolve(lab, &mut draft.members)?;
    scope::settle(&mut draft, &wires);
    guard::check_nodes(&draft)?;
    limits::check_limits(&draft, &wires)?;
    compare::nodes(&mut draft);
    links::compare(&mut draft, &wires);
    holds::spread(&mut draft);
    Ok(schedule::steps(draft, &wires))
}
