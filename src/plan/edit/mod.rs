//! Plans for changes that no lab file describes: new nodes, new links, new names and typed configs.
//!
//! These plans do not update the record, so what they create is unmanaged. An invalid item does not block the others.

mod links;
mod nodes;

use std::collections::{BTreeSet, HashSet};

use super::commands::{self, ASKED};
use super::device::{self, Device};
use super::graph::{Item, Plan};
use super::options::Options;
use super::step::{Action, Detail, Step};
use crate::device::Profiles;
use crate::model::{FieldKey, Lab, Live, NodeSpec, Power, Problem, Project};

/// A batch of changes of one kind.
#[derive(Clone, Debug)]
pub enum Edit {
    Create(Vec<NodeSpec>),
    /// Each end is a node and a port name. With no name, the node's first free port is taken.
    Link(Vec<[(String, Option<String>); 2]>),
    /// From the first name to the second.
    Rename(Vec<(String, String)>),
    /// Types each text on its node's console.
    Configure {
        configs: Vec<(String, String)>,
        save: bool,
    },
    Power {
        nodes: Vec<String>,
        goal: Power,
    },
}

/// Plans an edit of the lab's project. [`Plan::items`] says which of its changes are refused.
///
/// # Errors
/// Refuses a project that is missing or not this lab's.
pub fn edit(lab: &Lab, live: &Live, profiles: &Profiles, edit: &Edit, options: &Options) -> Result<Plan, Vec<Problem>> {
    let project = live.project.as_ref().ok_or_else(|| vec![commands::no_project(lab)])?;
    commands::owned(lab, project, options)?;
    let editor = Editor { lab, live, project, profiles, options, devices: device::devices(lab, live, profiles) };
    match edit {
        Edit::Create(nodes) => editor.create(nodes),
        Edit::Link(links) => Ok(editor.link(links)),
        Edit::Rename(names) => editor.rename(names),
        Edit::Configure { configs, save } => Ok(editor.configure(configs, *save)),
        Edit::Power { nodes, goal } => editor.power(nodes, *goal),
    }
}

struct Editor<'a> {
    lab: &'a Lab,
    live: &'a Live,
    project: &'a Project,
    profiles: &'a Profiles,
    options: &'a Options,
    devices: Vec<Device<'a>>,
}

impl Editor<'_> {
    fn configure(&self, configs: &[(String, String)], save: bool) -> Plan {
        let mut seen = HashSet::new();
        let mut typing = |name: &str, text: &str| {
            let Device { node, live, .. } = self.device(name)?;
            if !seen.insert(node.id) {
                return Err(Problem::new(format!("{name} is given twice; join its lines")));
            }
            if !node.profile.as_ref().is_some_and(|profile| profile.can_configure()) {
                return Err(Problem::new(format!("labctl knows no way to configure {name}")));
            }
            if live.power != Power::Started {
                return Err(Problem::new(format!("{name} is {}; start it first", live.power)));
            }
            let action = Action::Type { node: node.clone(), text: text.into(), save };
            Ok(Step::new(action, ASKED).showing([Detail::of(&FieldKey::Config, None, text.to_owned())]))
        };
        self.one_step_each(configs.iter().map(|(name, text)| (name.clone(), typing(name, text))))
    }

    /// Plans a power change. If `names` is empty, the items are the nodes that the plan selects.
    fn power(&self, names: &[String], goal: Power) -> Result<Plan, Vec<Problem>> {
        let Self { lab, live, profiles, devices, .. } = self;
        let plan_for =
            |targets| commands::power(lab, live, profiles, goal, &Options { targets, ..self.options.clone() });
        if names.is_empty() {
            let mut plan = plan_for(BTreeSet::new())?;
            let picked: HashSet<_> = plan.steps().filter_map(|(_, step)| Some(step.action.node()?.id)).collect();
            let picked = devices.iter().filter(|device| picked.contains(&device.node.id));
            plan.items = picked.map(|device| Item { target: device.node.name.clone(), refusal: None }).collect();
            return Ok(plan);
        }
        let item = |name: &String| Item { target: name.clone(), refusal: commands::refusal(lab, devices, name, goal) };
        let items: Vec<Item> = names.iter().map(item).collect();
        let targets: BTreeSet<_> =
            items.iter().filter(|item| item.refusal.is_none()).map(|item| item.target.clone()).collect();
        // No targets would mean every node.
        let mut plan = if targets.is_empty() { Plan::new(lab.project_name()) } else { plan_for(targets)? };
        plan.items = items;
        Ok(plan)
    }

    /// Builds a plan of independent steps. Each comes with the requested target, which labels it if it is refused.
    fn one_step_each(&self, steps: impl Iterator<Item = (String, Result<Step, Problem>)>) -> Plan {
        let (mut plan, mut opening) = (Plan::new(self.lab.project_name()), None);
        for (asked, step) in steps {
            match step {
                Ok(step) => {
                    let opened = *opening.get_or_insert_with(|| commands::open(&mut plan, self.project, self.options));
                    plan.items.push(Item { target: step.action.target(), refusal: None });
                    plan.add(step, opened);
                }
                Err(problem) => plan.items.push(Item { target: asked, refusal: Some(problem) }),
            }
        }
        plan
    }

    fn device(&self, name: &str) -> Result<&Device<'_>, Problem> {
        device::find_device(self.lab, &self.devices, name)
    }
}
