//! The `fault` commands.

use std::collections::HashSet;
use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;
use uuid::Uuid;

use super::{Context, Error, Workspace};
use crate::check::Results;
use crate::fault::{self, Case, Catalog, Ending, Entry, History, Stage};
pub use crate::fault::{Difficulty, InjectionResult, Label, Request, Ticket};
use crate::model::Lab;
use crate::plan;

/// A line of `fault history`.
#[derive(Clone, Debug, Serialize)]
pub struct Used {
    #[serde(flatten)]
    pub label: Label,
    pub device: String,
    pub port: Option<String>,
    pub injected_at: Timestamp,
    pub resolved: bool,
    pub resolved_at: Option<Timestamp>,
    pub resolution: Option<Ending>,
    /// Why the fault was withdrawn.
    pub remark: Option<String>,
    pub student: String,
    pub project: String,
    pub ticket: String,
    pub hints_given: usize,
    pub answer_given: bool,
}

/// What `fault resolve` did.
#[derive(Debug, Serialize)]
pub struct Resolution {
    pub project: String,
    pub undone: Vec<Used>,
    pub still_active: usize,
    /// The test results after the undo. `None` if no test could verify it.
    pub proof: Option<Results>,
}

/// What `fault check` found. It gives no answer away.
#[derive(Debug, Serialize)]
pub struct Progress {
    pub repaired: Vec<Ticket>,
    pub open: Vec<Ticket>,
    pub results: Results,
}

/// The hints and answer revealed so far for one fault.
#[derive(Debug, Serialize)]
pub struct Revealed {
    pub ticket: String,
    pub symptom: String,
    pub hints: Vec<String>,
    pub hints_left: usize,
    pub answer: Option<String>,
}

impl Used {
    fn of(case: &Case) -> Self {
        Self {
            label: case.fault.label.clone(),
            device: case.fault.device.clone(),
            port: case.fault.port.clone(),
            injected_at: case.injected_at,
            resolved: !case.is_active(),
            resolved_at: case.ended.map(|(_, at)| at),
            resolution: case.ended.map(|(how, _)| how),
            remark: case.remark.clone(),
            student: case.student.clone(),
            project: case.project.clone(),
            ticket: case.ticket(),
            hints_given: case.revealed.min(case.fault.hints.len()),
            answer_given: case.revealed > case.fault.hints.len(),
        }
    }
}

impl Resolution {
    /// Whether all verification tests passed, or none was run.
    pub fn is_sound(&self) -> bool {
        self.proof.as_ref().is_none_or(Results::all_passed)
    }
}

/// Returns the catalog entries that match `request`, including inapplicable and used ones. Needs no server.
pub fn catalogue(workspace: &Workspace, request: &Request) -> Result<Vec<Label>, Error> {
    Ok(request.entries(&catalog(workspace)?)?.into_iter().map(Entry::label).collect())
}

/// Returns the faults that match `request`, apply to the running lab, and were never assigned to its student.
pub async fn list(context: &Context, lab: &Lab, request: &Request, file: Option<&Path>) -> Result<Vec<Label>, Error> {
    let (catalog, history) = (catalog(&context.workspace)?, History::new(&context.workspace.state, file));
    Ok(fault::unused(&checked_stage(context, lab, file).await?, &catalog, &history, request).await?)
}

/// Injects faults that are new to the student, and returns their tickets.
pub async fn inject(
    context: &Context,
    lab: &Lab,
    request: &Request,
    file: Option<&Path>,
) -> Result<InjectionResult, Error> {
    let (catalog, history) = (catalog(&context.workspace)?, History::new(&context.workspace.state, file));
    Ok(fault::deal(&checked_stage(context, lab, file).await?, &catalog, &history, request).await?)
}

/// Returns the faults of all labs that share the history, oldest first. With a roster, only those of the selected
/// students. `tries` includes withdrawn faults.
pub fn history(workspace: &Workspace, tries: bool, file: Option<&Path>) -> Result<Vec<Used>, Error> {
    let students: HashSet<_> = workspace.labs.iter().map(|lab| &lab.student).collect();
    let shown = |case: &&Case| (tries || case.counts()) && (!workspace.is_class() || students.contains(&case.student));
    Ok(History::new(&workspace.state, file).cases()?.iter().filter(shown).map(Used::of).collect())
}

/// Gives the next hint of each active fault, or of the one with this ticket or key, and after the last the answer.
pub fn reveal(
    workspace: &Workspace,
    lab: &Lab,
    name: Option<&str>,
    answer: bool,
    file: Option<&Path>,
) -> Result<Vec<Revealed>, Error> {
    let mut cases = History::new(&workspace.state, file).cases()?;
    cases.retain(|case| case.project == lab.project_name() && case.counts());
    require(&cases, name)?;
    cases.retain(|case| name.map_or(case.is_active(), |name| is_named(case, name)));
    let reveal = |mut case: Case| {
        let all = case.fault.hints.len();
        case.reveal(if answer { all + 1 } else { case.revealed.min(all) + 1 })?;
        let (ticket, given) = (case.ticket(), case.revealed.min(all));
        let (mut hints, answer) = (case.fault.hints, (case.revealed > all).then_some(case.fault.answer));
        hints.truncate(given);
        Ok(Revealed { ticket, symptom: case.fault.symptom, hints, hints_left: all - given, answer })
    };
    cases.into_iter().map(reveal).collect()
}

/// Runs the tests, and marks the active faults that the student has repaired.
pub async fn check(context: &Context, lab: &Lab, file: Option<&Path>) -> Result<Progress, Error> {
    let (stage, history) = (checked_stage(context, lab, file).await?, History::new(&context.workspace.state, file));
    let _turn = history.turn(stage.project.id).await?;
    let cases = active(&history, stage.project.id)?;
    let (results, verdicts) = fault::examine(&stage, &cases).await?;
    let mut progress = Progress { repaired: Vec::new(), open: Vec::new(), results };
    for (mut case, is_repaired) in cases.into_iter().zip(verdicts) {
        if is_repaired {
            case.end(Ending::Repaired, None)?;
            stage.record_exercises(&[], &[case.id]).await?;
        }
        if is_repaired { &mut progress.repaired } else { &mut progress.open }.push(Ticket::of(&case));
    }
    Ok(progress)
}

/// Undoes every active fault, or the one with this ticket or key, and runs the tests to prove it.
pub async fn resolve(
    context: &Context,
    lab: &Lab,
    name: Option<&str>,
    file: Option<&Path>,
) -> Result<Resolution, Error> {
    let (stage, history) = (checked_stage(context, lab, file).await?, History::new(&context.workspace.state, file));
    let _turn = history.turn(stage.project.id).await?;
    let mut cases = history.cases()?;
    cases.retain(|case| case.project_id == stage.project.id && case.counts());
    require(&cases, name)?;
    let (mut undone, others): (Vec<_>, Vec<_>) =
        cases.into_iter().filter(Case::is_active).partition(|case| name.is_none_or(|name| is_named(case, name)));
    // Continue after a failed undo, so that the other faults are still undone.
    let mut outcome = Ok(());
    for case in undone.iter_mut().rev() {
        outcome = outcome.and(stage.undo(case).await.and_then(|()| case.end(Ending::Undone, None)));
    }
    let ended_ids: Vec<_> = undone.iter().filter(|case| !case.is_active()).map(|case| case.id).collect();
    outcome.and(stage.record_exercises(&[], &ended_ids).await)?;
    let proof = if undone.is_empty() { None } else { fault::prove(&stage, &undone, &others).await? };
    let undone = undone.iter().map(Used::of).collect();
    Ok(Resolution { project: lab.project_name(), undone, still_active: others.len(), proof })
}

fn active(history: &History, project: Uuid) -> Result<Vec<Case>, Error> {
    Ok(history.cases()?.into_iter().filter(|case| case.is_active_in(project)).collect())
}

fn is_named(case: &Case, name: &str) -> bool {
    case.ticket().eq_ignore_ascii_case(name) || case.fault.label.issue_key == name
}

fn require(cases: &[Case], name: Option<&str>) -> Result<(), Error> {
    let Some(name) = name.filter(|name| !cases.iter().any(|case| is_named(case, name))) else { return Ok(()) };
    let help = "`labctl fault history` shows the tickets and keys".to_owned();
    Err(Error::refused(format!("no fault `{name}` was dealt in this project"), help))
}

fn catalog(workspace: &Workspace) -> Result<Catalog, Error> {
    Ok(Catalog::load(&workspace.source.extension_files("faults")?)?)
}

/// Returns the `Stage` after checking the lab's variables and that the history has all active faults.
async fn checked_stage<'a>(context: &'a Context, lab: &'a Lab, file: Option<&Path>) -> Result<Stage<'a>, Error> {
    let stage = stage(context, lab)?;
    let record = context.client.read_record(&stage.project).await?;
    context.check_variables(lab, record.as_ref())?;
    let cases = History::new(&context.workspace.state, file).cases()?;
    if record.iter().flat_map(|record| &record.exercises).any(|id| cases.iter().all(|case| case.id != *id)) {
        return Err(describe_unknown_fault());
    }
    Ok(stage)
}

pub(super) fn describe_unknown_fault() -> Error {
    Error::refused(
        "an exercise is active, and this checkout lacks its fault history",
        "run the command in the checkout that injected the fault, or end the exercise with `labctl reset`".to_owned(),
    )
}

pub(super) fn stage<'a>(context: &'a Context, lab: &'a Lab) -> Result<Stage<'a>, Error> {
    let Context { workspace, client, server_snapshot } = context;
    let project = context.entry(lab)?.ok_or_else(|| workspace.report(vec![plan::no_project(lab)]))?;
    Ok(Stage { client, server_snapshot, state: &workspace.state, profiles: &workspace.profiles, lab, project })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::ops::Selection;

    #[test]
    fn the_catalogue_follows_the_files_beside_the_lab() {
        let directory = tempfile::tempdir().unwrap();
        let (lab, faults) = (directory.path().join("lab.yaml"), directory.path().join("faults/own.yaml"));
        fs::write(&lab, "name: lab").unwrap();
        let workspace = Workspace::open(&Selection { file: Some(lab), ..Selection::default() }).unwrap();
        let name_of = |key: &str| {
            let request = Request { key: Some(key.to_owned()), ..Request::default() };
            catalogue(&workspace, &request).map(|labels| labels[0].issue_name.clone()).map_err(|error| error.plain())
        };
        let write = |key: &str| {
            let rest = "fault_type: own, severity: minor, difficulty: beginner, site: port, ways: [{cable: unplug}]";
            let entry = format!("- {{issue_key: {key}, issue_name: Mine, {rest}, symptom: s, hints: [], answer: a}}");
            fs::write(&faults, entry).unwrap();
        };
        assert!(name_of("own").unwrap_err().contains("the catalogue has no fault `own`"));

        fs::create_dir(directory.path().join("faults")).unwrap();
        write("own");
        assert_eq!(name_of("own").unwrap(), "Mine");

        write("link-down");
        assert_eq!(name_of("link-down").unwrap(), "Mine");
        assert!(name_of("own").is_err());

        fs::write(&faults, "- {issue_key: cut").unwrap();
        assert!(name_of("link-down").unwrap_err().contains("own.yaml is not a list of faults"));

        fs::remove_file(&faults).unwrap();
        assert_eq!(name_of("link-down").unwrap(), "Link down");
    }

    /// It is enough that this compiles: a server must be able to spawn these.
    fn _futures_are_send(context: &Context, lab: &Lab, request: &Request) -> impl Send {
        let reads = (list(context, lab, request, None), check(context, lab, None));
        (reads, inject(context, lab, request, None), resolve(context, lab, None, None))
    }
}
