//! What an assistant is allowed to do.

use std::collections::HashSet;

use strum::{Display, EnumString, VariantNames};

use crate::ops::Error;
use crate::plan::{Action, Plan};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Mode {
    Teaching,
    Automation,
    Troubleshooting,
}

impl Mode {
    /// Refuses a plan that this mode may not run, whichever tool made it.
    pub(super) fn permit(self, plan: &Plan) -> Result<(), Error> {
        if self != Self::Teaching {
            return Ok(());
        }
        let created = plan.steps().filter_map(|(_, step)| match &step.action {
            Action::Create { node, .. } => Some(node.id),
            _ => None,
        });
        let created: HashSet<_> = created.collect();
        let on_new_node = |action: &Action| action.node().is_some_and(|node| created.contains(&node.id));
        match plan.steps().map(|(_, step)| step).find(|step| !only_adds(&step.action) && !on_new_node(&step.action)) {
            None => Ok(()),
            Some(step) => Err(Error::refused(
                format!(
                    "teaching mode changes nothing that exists, and this would {} {} ({}); nothing was done",
                    step.action.verb(),
                    step.action.target(),
                    step.reason
                ),
                "ask the user to do it, or to run `labctl mcp --mode automation`".to_owned(),
            )),
        }
    }

    pub(super) fn instructions(self) -> &'static str {
        match self {
            Self::Teaching => {
                "You help a student with a GNS3 network lab. You can look, test, analyze traffic, and add and start \
                 nodes and links. You cannot configure, stop, suspend, unlink or delete what exists: explain what to \
                 type, and let the student do it. Begin with get_topology."
            }
            Self::Automation => {
                "You build and operate a GNS3 network lab. For what the lab file describes, call plan, show the user \
                 its steps, and pass its digest to apply. Nodes made by create_nodes are not the file's. Prove changes \
                 with run_tests or show. Begin with get_topology."
            }
            Self::Troubleshooting => {
                "You set troubleshooting exercises in a GNS3 network lab. Call inject_fault, give the student its \
                 ticket, and do not give the cause away. Prefer faults that the student has not had."
            }
        }
    }
}

/// Whether a step leaves the devices and cables that exist as they are. Any new kind of step does not.
fn only_adds(action: &Action) -> bool {
    match action {
        Action::CreateProject | Action::OpenProject | Action::KeepOpen => true,
        Action::Link { .. } | Action::Rename { .. } | Action::Start(_) | Action::Wait { .. } => true,
        Action::Note { exists, .. } => !exists,
        Action::Resume(_) => true,
        Action::Update { properties, .. } => properties.0.is_empty(),
        _ => false,
    }
}
