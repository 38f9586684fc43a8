//! Plans for power, checkpoint and destroy. They do not compare the lab file or update the record.

use std::collections::{HashMap, HashSet};

use super::device::{self, Device};
use super::graph::{Edge, Plan, StepId};
use super::options::Options;
use super::step::{Action, Detail, Step, Verb};
use super::{boot, guard, verdict};
use crate::device::Profiles;
use crate::model::{Lab, Live, LiveNode, NodeDescription, NodeType, Power, Problem, Project, Ready};

/// The reason for a step that the command requests explicitly.
pub(super) const ASKED: &str = "asked for";

/// Brings the targeted nodes, or all, to a power state now.
///
/// # Errors
/// Refuses a missing project or node, and a named node that cannot take the state.
pub fn power(
    lab: &Lab,
    live: &Live,
    profiles: &Profiles,
    goal: Power,
    options: &Options,
) -> Result<Plan, Vec<Problem>> {
    let project = live.project.as_ref().ok_or_else(|| vec![no_project(lab)])?;
    owned(lab, project, options)?;
    let all = device::devices_with(lab, live, profiles, options);
    let named = options.targets.difference(&options.globbed);
    let problems: Vec<_> = named.filter_map(|name| refusal(lab, &all, name, goal)).collect();
    if !problems.is_empty() {
        return Err(problems);
    }
    let devices: Vec<&Device> = all.iter().filter(|device| is_chosen(device, goal, options)).collect();
    let booting = || devices.iter().filter(|device| device.live.power == Power::Stopped);
    let assumed = boot::assumed_wait(booting().map(|device| &*device.node));
    let awaited: HashSet<&String> = booting().flat_map(|device| after(device)).collect();

    let mut plan = Plan::new(lab.project_name());
    // `start` is also how a closed project is opened for a student who may not do so.
    let opened = if devices.is_empty() && goal != Power::Started { None } else { open(&mut plan, project, options) };
    let order: Vec<_> = devices.iter().map(|device| (device.node.name.as_str(), after(device))).collect();
    let mut ready: HashMap<&String, StepId> = HashMap::new();
    for device in boot::start_order(&order).into_iter().map(|index| devices[index]) {
        let (node, boots) = (&device.node, device.live.power == Power::Stopped);
        let asked = |action| Step::new(action, ASKED);
        let mut last = opened;
        if goal == Power::Started || boots {
            let earlier = after(device).iter().filter_map(|name| ready.get(name).copied());
            last = Some(plan.add(asked(Action::Start(node.clone())), earlier.chain(opened)));
        }
        let until = boot::until(node, device.spec.map_or(&Ready::Prompt, |spec| &spec.ready), assumed);
        if let Some(until) = until.filter(|_| boots && (!options.no_wait || awaited.contains(&node.name))) {
            let reason = until.to_string();
            last = Some(plan.add(Step::new(Action::Wait { node: node.clone(), until }, reason), last));
        }
        ready.extend(last.map(|step| (&node.name, step)));
        let action = match goal {
            Power::Started => continue,
            Power::Suspended => Action::Suspend(node.clone()),
            Power::Stopped => Action::Stop { node: node.clone(), save: true },
        };
        plan.add(asked(action), last);
    }
    Ok(plan)
}

fn can_be(device: &Device, goal: Power) -> bool {
    device.node.node_type.has_power() && (goal != Power::Suspended || device.node.node_type.can_suspend())
}

/// Returns a problem if node `name` does not exist or does not support the power state `goal`.
pub(super) fn refusal(lab: &Lab, all: &[Device], name: &str, goal: Power) -> Option<Problem> {
    let device = match device::find_device(lab, all, name) {
        Ok(device) => device,
        Err(problem) => return Some(problem),
    };
    (!can_be(device, goal))
        .then(|| Problem::new(format!("{name} cannot be {goal}: its type is {}", device.node.node_type)))
}

/// Whether to change the state of `device`. With no targets, `start` skips nodes that the lab file declares stopped,
/// and `suspend` selects only started nodes.
fn is_chosen(device: &Device, goal: Power, options: &Options) -> bool {
    let meant = match goal {
        _ if !options.targets.is_empty() => options.covers(&device.node.name),
        Power::Started => device.state_in_file() != Some(Power::Stopped),
        Power::Suspended => device.live.power == Power::Started,
        Power::Stopped => true,
    };
    meant && can_be(device, goal) && device.live.power != goal
}

fn after<'a>(device: &Device<'a>) -> &'a [String] {
    device.spec.map_or(&[], |spec| &spec.after)
}

pub(super) fn open(plan: &mut Plan, project: &Project, options: &Options) -> Option<StepId> {
    (!project.open || options.found_closed).then(|| plan.add(Step::new(Action::OpenProject, "it is closed"), []))
}

/// Backs up every node of the lab's project.
///
/// # Errors
/// Refuses a project that is missing or not this lab's.
pub fn checkpoint(lab: &Lab, live: &Live, profiles: &Profiles, options: &Options) -> Result<Plan, Vec<Problem>> {
    let project = live.project.as_ref().ok_or_else(|| vec![no_project(lab)])?;
    owned(lab, project, options)?;
    let mut plan = Plan::new(lab.project_name());
    let opened = open(&mut plan, project, options);
    let devices = device::devices_with(lab, live, profiles, options);
    let steps: Vec<_> =
        devices.into_iter().map(|device| plan.add(Step::new(Action::BackUp(device.node), ASKED), opened)).collect();
    if opened.is_some() {
        let predecessors = steps.into_iter().chain(opened).map(|step| (step, Edge::Follows));
        plan.add_with(Step::new(Action::CloseProject, "it was closed"), predecessors);
    }
    Ok(plan)
}

/// Deletes the lab's project. It is exported first if `has_archive_directory` is set or a backup is made.
///
/// # Errors
/// Refuses a project that labctl did not make for this lab, and one that cannot be exported.
pub fn destroy(
    lab: &Lab,
    live: &Live,
    profiles: &Profiles,
    has_archive_directory: bool,
    options: &Options,
) -> Result<Plan, Vec<Problem>> {
    let mut plan = Plan::new(lab.project_name());
    let Some(project) = &live.project else { return Ok(plan) };
    if !options.adopt && !project.record.as_ref().is_some_and(|record| record.is_of(lab)) {
        return Err(vec![guard::describe_foreign_project(project)]);
    }
    let archive = has_archive_directory || !options.no_backup;
    let is_external = |node: &&LiveNode| matches!(node.description.node_type, NodeType::Virtualbox | NodeType::Vmware);
    if let Some(node) = project.nodes.iter().find(is_external).filter(|_| archive) {
        let NodeDescription { name, node_type, .. } = &node.description;
        let problem = Problem::new(format!("GNS3 cannot export the project, as {name} is {}", node_type.a_node()));
        return Err(vec![problem.help("pass --no-backup, without --archive, to delete it with no copy".to_owned())]);
    }
    let locked_nodes = project.nodes.iter().filter(|node| node.locked).map(|node| node.description.name.as_str());
    let locked: Vec<_> =
        locked_nodes.chain(project.drawings.iter().any(|it| it.locked).then_some("a drawing")).collect();
    if !locked.is_empty() && !options.overwrite {
        plan.hold(
            Verb::Delete,
            "project",
            &verdict::locked().because(format!("locked in GNS3: {}", locked.join(", "))),
        );
        return Ok(plan);
    }
    let devices = device::devices_with(lab, live, profiles, options);
    let opened = open(&mut plan, project, options);
    // The server would stop them itself, but only a few at a time.
    let running =
        devices.iter().filter(|device| device.node.node_type.has_power() && device.live.power != Power::Stopped);
    let stop =
        |device: &Device| Step::new(Action::Stop { node: device.node.clone(), save: archive }, "the lab is destroyed");
    let mut earlier: Vec<_> = running.map(|device| plan.add(stop(device), opened)).collect();
    earlier.extend(opened);
    if archive {
        earlier = vec![plan.add(Step::new(Action::ArchiveProject, "to keep a copy"), earlier)];
    }
    let names = |label: &str, keep: fn(&Device) -> bool| {
        let names: Vec<&str> =
            devices.iter().filter(|device| keep(device)).map(|device| device.node.name.as_str()).collect();
        (!names.is_empty()).then(|| Detail::value(label, None, names.join(", ")))
    };
    let details = [
        Some(Detail::value("nodes", None, devices.len())),
        names("with a disk", |device| device.node.node_type.has_disk()),
        names("not in the file", |device| device.spec.is_none()),
    ];
    let action = Action::DeleteProject(devices.iter().map(|device| device.node.clone()).collect());
    plan.add(Step::new(action, "the lab is destroyed").showing(details.into_iter().flatten()), earlier);
    Ok(plan)
}

/// Returns the problem for a command that requires the lab's project to exist.
pub fn no_project(lab: &Lab) -> Problem {
    Problem::new(format!("the server has no project `{}`", lab.project_name()))
        .help("`labctl apply` creates it".to_owned())
}

pub(super) fn owned(lab: &Lab, project: &Project, options: &Options) -> Result<(), Vec<Problem>> {
    let recorded = project.record.as_ref().is_some_and(|record| record.is_of(lab));
    guard::ownership(Some(project), recorded, options.adopt).map_err(|problem| vec![problem])
}
