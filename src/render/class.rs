//! Class summaries: students with identical results are grouped, and the exceptions are listed by name.

use std::collections::{BTreeMap, HashSet};

use super::text::{count, grouped, table};
use super::{outcome, plan, printable, printable_lines};
use crate::apply::Outcome;
use crate::class::AccessChange;
use crate::model::Power;
use crate::ops::class::{AccessOutcome, ClassPlan, Overview, Work};
use crate::ops::{Error, LabResult};
use crate::plan::{Plan, Step, Verb};

/// The maximum number of students named for the largest group. Other groups are listed in full.
const MOST_NAMED: usize = 12;

/// One student's result, borrowed from a `LabResult`.
pub struct Row<'a, T> {
    student: &'a str,
    project: String,
    result: Result<&'a T, &'a Error>,
}

pub fn rows<'a, S, T>(all: &'a [LabResult<S>], part: impl Fn(&'a S) -> &'a T) -> Vec<Row<'a, T>> {
    let copy = |each: &'a LabResult<S>| Row {
        student: &each.lab.student,
        project: each.lab.project_name(),
        result: each.result.as_ref().map(&part),
    };
    all.iter().map(copy).collect()
}

/// Formats the plans of a class. Plans are grouped by their steps, ignoring details, because addresses always differ.
pub fn plans(copies: &[Row<Plan>], class: &ClassPlan) -> String {
    let shape =
        |plan: &Plan| (plan.steps().map(|(_, step)| outline(step)).collect::<Vec<_>>(), format!("{:?}", plan.held));
    let groups = grouped(fine(copies).map(|(student, plan)| (shape(plan), (student, plan))));
    let mut sections = Vec::new();
    for (index, group) in groups.values().enumerate() {
        let ((student, first), students) = (group[0], Vec::from_iter(group.iter().map(|(student, _)| *student)));
        let shortened = (index > 0).then(|| without(groups[0][0].1, first)).flatten();
        let body = shortened.unwrap_or_else(|| {
            let same =
                |(_, other): &(&str, &Plan)| other.steps().zip(first.steps()).all(|(a, b)| a.1.details == b.1.details);
            let differs = format!("The values are those of {student}; `--student ID` shows another's.\n");
            let mut plan = first.clone();
            plan.drift.clear();
            plan::text(&plan) + if group.iter().all(same) { "" } else { &differs }
        });
        sections.push(format!("== {}\n{body}", names(&students, index == 0)));
    }
    let with_work: Vec<_> =
        fine(copies).filter(|(_, plan)| plan.work().next().is_some()).map(|(student, _)| student).collect();
    if !with_work.is_empty() {
        sections.push(format!(
            "Own changes are left alone for {}. `status --roster FILE` lists them.\n",
            names(&with_work, true)
        ));
    }
    let access = grouped(class.access.iter().map(|(student, change)| (*change, student.as_str())));
    let line = |(change, students): (AccessChange, Vec<&str>)| {
        format!("{}: {}\n", wording(change).0, names(&students, change != AccessChange::GrantExisting))
    };
    sections.extend([access.into_iter().map(line).collect(), errors(copies), dropped(&class.dropped)]);
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

fn outline(step: &Step) -> (Verb, String, String, bool) {
    (step.action.verb(), step.action.target(), step.reason.clone(), step.disruptive)
}

/// If the steps of `plan` are a subset of those of `usual`, describes `plan` by the missing steps.
fn without(usual: &Plan, plan: &Plan) -> Option<String> {
    let [all, own] = [usual, plan].map(|plan| plan.steps().map(|(_, step)| outline(step)).collect::<HashSet<_>>());
    if own.is_empty() || !own.is_subset(&all) {
        return None;
    }
    let lacking =
        usual.steps().map(|(_, step)| outline(step)).filter(|step| !own.contains(step) && step.0 != Verb::Wait);
    let lacking: Vec<String> = lacking.map(|(verb, target, ..)| format!("{verb} {}", printable(&target))).collect();
    let but = if lacking.is_empty() { String::new() } else { format!(", without: {}", lacking.join(", ")) };
    let held = if plan.held.is_empty() { String::new() } else { plan::held(plan) };
    Some(format!("The steps of the first group{but}.\n{held}"))
}

/// How a run on a class ended.
pub fn outcomes(copies: &[Row<Outcome>], access: &BTreeMap<String, AccessOutcome>) -> String {
    let mut text = String::new();
    let unfinished = fine(copies).filter(|(_, ended)| !ended.is_complete() || ended.has_new_holds);
    let reports =
        unfinished.map(|(student, ended)| (outcome::text(&Outcome { backups: None, ..ended.clone() }), student));
    for (report, students) in grouped(reports) {
        text += &format!("\n== {}\n{}", names(&students, false), report.trim_start());
    }
    text += &errors(copies);
    for (student, error) in access.iter().filter_map(|(student, outcome)| Some((student, outcome.error.as_ref()?))) {
        text += &printable_lines(&format!("Error in the access of {student}: {error}"));
    }
    text.push('\n');
    let succeeded = access.iter().filter(|(_, outcome)| outcome.error.is_none());
    let changes = succeeded.map(|(student, outcome)| (wording(outcome.change).1, student.as_str()));
    let endings = grouped(copies.iter().map(|copy| (ending(copy.result), copy.student)));
    for (label, students) in endings.into_iter().chain(grouped(changes)) {
        text += &format!("{label}: {}\n", names(&students, !matches!(label, FAILED | HELD)));
    }
    if let Some(directory) = fine(copies).find_map(|(_, ended)| ended.backups.as_ref()?.ancestors().nth(2)) {
        text += &format!("The backups are in {}, by project.\n", directory.display());
    }
    if let Some(directory) = fine(copies).find_map(|(_, ended)| ended.archive.as_ref()?.parent()) {
        text += &format!("The projects are archived in {}.\n", directory.display());
    }
    text
}

const FAILED: &str = "Not finished";
const HELD: &str = "Changes held back";

/// Returns a short status label for one student's run.
pub fn ending(result: Result<&Outcome, &Error>) -> &'static str {
    match result {
        Ok(ended) if ended.is_complete() && !ended.plan.held.is_empty() => HELD,
        Ok(ended) if ended.is_complete() && ended.plan.is_empty() => "Nothing to do",
        Ok(ended) if ended.is_complete() => "Done",
        _ => FAILED,
    }
}

/// A row for each student, and below it one for each thing that they changed.
pub fn overview(copies: &[Row<Overview>], left: &[String]) -> String {
    let rows = fine(copies).flat_map(|(student, Overview { status, changed, held, pending })| {
        let powered = || status.nodes.iter().filter_map(|node| node.state);
        let started = powered().filter(|state| *state == Power::Started).count();
        let running = if status.open { format!("{started}/{}", powered().count()) } else { "closed".to_owned() };
        let file = match (*pending, held.len()) {
            (0, 0) => "applied".to_owned(),
            (pending, 0) => format!("{} to apply", count(pending, "step")),
            (_, held) => format!("{held} held back"),
        };
        let line = |Work { target, reason }: &Work| format!("{target}: {reason}");
        let mut lines = changed.iter().map(line).chain(held.iter().map(|work| format!("held: {}", line(work))));
        let first = [student.to_owned(), running, file, lines.next().unwrap_or_else(|| "-".to_owned())];
        let others: Vec<_> = lines.map(|line| [student.to_owned(), String::new(), String::new(), line]).collect();
        std::iter::once(first).chain(others)
    });
    table(["STUDENT", "RUNNING", "FILE", "CHANGES"], rows) + &errors(copies) + &dropped(left)
}

pub fn dropped(students: &[String]) -> String {
    if students.is_empty() {
        return String::new();
    }
    let students = printable(&students.join(", "));
    format!(
        "No longer in the roster, and left alone: {students}. `destroy --roster FILE --student ID` removes a copy.\n"
    )
}

/// Formats each distinct error once, with the affected students.
fn errors<T>(copies: &[Row<T>]) -> String {
    let failed = copies.iter().filter_map(|copy| Some((copy, copy.result.err()?.plain())));
    let groups = grouped(failed.map(|(copy, error)| (error.replace(&copy.project, ""), (copy.student, error))));
    let line = |group: &Vec<(&str, String)>| {
        let students = Vec::from_iter(group.iter().map(|(student, _)| *student)).join(", ");
        printable_lines(&format!("Error for {students}: {}", group[0].1))
    };
    groups.values().map(line).collect()
}

/// Returns the labels for `change` when planned and when completed.
fn wording(change: AccessChange) -> (&'static str, &'static str) {
    match change {
        AccessChange::CreateLogin => ("Logins to create", "Logins created"),
        AccessChange::Grant => ("Access to give", "Access given"),
        AccessChange::GrantExisting => {
            ("Access to give to accounts that labctl did not make", "Access given to accounts that labctl did not make")
        }
        AccessChange::Revoke => ("Access to remove, keeping the account", "Access removed"),
        AccessChange::DeleteLogin => ("Logins to delete", "Logins deleted"),
    }
}

fn fine<'a, T>(copies: &[Row<'a, T>]) -> impl Iterator<Item = (&'a str, &'a T)> {
    copies.iter().filter_map(|copy| Some((copy.student, copy.result.ok()?)))
}

fn names(students: &[&str], may_shorten: bool) -> String {
    let listed = match students.split_at_checked(MOST_NAMED) {
        Some((first, [_, ..])) if may_shorten => first.join(", ") + ", ...",
        _ => students.join(", "),
    };
    printable(&if students.len() == 1 { listed } else { format!("{} ({listed})", count(students.len(), "student")) })
}
