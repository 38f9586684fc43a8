//! Precondition checks that reject a run before any step is planned.

use std::collections::BTreeSet;

use uuid::Uuid;

use super::draft::PlannerState;
use super::identify::{NodeMatches, files_to_read};
use super::options::Options;
use crate::model::{Lab, Live, Problem, Project, Ready, Record, did_you_mean};

/// Refuses a run that would act on the wrong project, the wrong values or no node.
pub fn check_run(lab: &Lab, live: &Live, identities: &NodeMatches, options: &Options) -> Result<(), Vec<Problem>> {
    let mut problems = Vec::from_iter(ownership(live.project.as_ref(), identities.recorded, options.adopt).err());
    problems.extend(forgotten_variables(&identities.record.overridden, lab, options));
    problems.extend(find_unread_files(lab, live, options));
    let in_file = || lab.nodes.iter().map(|spec| spec.name.as_str());
    let removed_nodes = identities.removed_nodes.iter().chain(&identities.foreign).map(|node| &node.description.name);
    let outside: Vec<&String> = removed_nodes.collect();
    let targets = options.targets.iter().filter(|name| !outside.contains(name));
    for name in targets.chain(&options.replace).filter(|name| lab.node(name).is_none()) {
        problems.push(Problem::new(format!("the lab has no node `{name}`")).help(did_you_mean(name, in_file())));
    }
    if problems.is_empty() { Ok(()) } else { Err(problems) }
}

/// Refuses to plan from `observe` output that lacks the content of a file that the lab file now compares.
fn find_unread_files(lab: &Lab, live: &Live, options: &Options) -> Vec<Problem> {
    let Some(project) = live.project.as_ref().filter(|_| !live.unread_files.is_empty()) else { return Vec::new() };
    let describe = |(id, path): &(Uuid, String)| {
        let node = project.nodes.iter().find(|node| node.id == *id)?;
        let message = format!("the observed project lacks the content of `{path}` on {}", node.description.name);
        Some(Problem::new(message).help("run `labctl observe` again with this lab file".to_owned()))
    };
    files_to_read(lab, project, options).intersection(&live.unread_files).filter_map(describe).collect()
}

/// A problem for each variable that was overridden last time and is not now.
pub fn forgotten_variables(last: &BTreeSet<String>, lab: &Lab, options: &Options) -> Vec<Problem> {
    let problem = |name| {
        let help =
            format!("pass `--var {name}=VALUE` again; `labctl apply --forget-var {name}` returns to the file's value");
        Problem::new(format!("this lab was last applied with the variable `{name}` overridden")).help(help)
    };
    last.difference(&lab.overridden).filter(|name| !options.forget_vars.contains(*name)).map(problem).collect()
}

/// Refuses a non-empty or recorded project that does not belong to this lab, unless `adopt` is set.
pub fn ownership(project: Option<&Project>, recorded: bool, adopt: bool) -> Result<(), Problem> {
    match project {
        Some(project) if !recorded && !adopt && (!project.nodes.is_empty() || project.record.is_some()) => {
            Err(describe_foreign_project(project))
        }
        _ => Ok(()),
    }
}

pub fn describe_foreign_project(project: &Project) -> Problem {
    let name = &project.name;
    let message = match &project.record {
        Some(Record { lab, lab_id: Some(id), .. }) => {
            format!("the project `{name}` belongs to another lab file, with the name `{lab}` and `id: {id}`")
        }
        Some(Record { lab, .. }) => {
            format!("the project `{name}` belongs to another lab file, with the name `{lab}` and no `id`")
        }
        None => format!("the project `{name}` exists, and labctl did not make it for this lab"),
    };
    Problem::new(message).help("give the lab another `name`, or take the project over with `--adopt`".to_owned())
}

/// Refuses nodes that could not be built, configured or waited for.
pub fn check_nodes(draft: &PlannerState) -> Result<(), Vec<Problem>> {
    let mut problems = Vec::new();
    for member in draft.members.iter().filter(|member| !member.has_old_type()) {
        let (spec, properties) = (member.desired.spec, &member.desired.description.properties);
        let no_console = || "give the node `console_type: telnet` under `properties`".to_owned();
        if let Some(config) = spec.config.as_ref().filter(|_| member.desired.types_config()) {
            let problem = Problem::at(config.span, format!("labctl cannot type a config into {}", member.name()));
            match &member.node.profile {
                None => problems.push(problem.help(no_console())),
                Some(profile) if !profile.can_configure() => {
                    problems.push(problem.help("say what kind of device it is with `device:`".to_owned()));
                }
                Some(_) => {}
            }
        }
        if matches!(spec.ready, Ready::Matches { .. })
            && member.node.node_type.has_power()
            && member.node.profile.is_none()
        {
            problems.push(Problem::at(spec.name.span, "`ready` has no console to match").help(no_console()));
        }
        let images = properties.0.values().filter_map(|value| value.as_str()).filter(|_| member.is_built());
        for image in images.filter(|image| draft.live.missing_images.contains(*image)) {
            let problem = Problem::at(spec.template.span, format!("the server does not have the image `{image}`"));
            problems.push(problem.help("upload it in GNS3, or name an image that the server has".to_owned()));
        }
    }
    if problems.is_empty() { Ok(()) } else { Err(problems) }
}
