//! How a run ended.

use std::fmt::Write;

use serde::Serialize;

use super::text::{count, grouped};
use super::{printable, printable_lines};
use crate::apply::{Failure, Outcome, StepLabel};

/// The maximum number of unfinished steps listed.
const MOST_NAMED: usize = 20;

/// Returns the plan's JSON report and the outcome, flattened into one object.
pub fn json(outcome: &Outcome) -> impl Serialize + use<> {
    #[derive(Serialize)]
    struct Report {
        #[serde(flatten)]
        plan: super::plan::PlanReport,
        #[serde(flatten)]
        outcome: Outcome,
    }

    Report { plan: super::plan::json(&outcome.plan), outcome: outcome.clone() }
}

/// Formats `outcome`. Empty if there was nothing to do, because the plan output already reported that.
pub fn text(outcome: &Outcome) -> String {
    let mut text = String::new();
    if outcome.has_new_holds {
        text += &format!("\n{}", super::plan::held(&outcome.plan));
    }
    let causes = outcome.failed.iter().map(|Failure { step, error, help, .. }| ((error, help), step));
    for ((error, help), failed) in grouped(causes) {
        let failed = Vec::from_iter(failed.into_iter().map(step)).join(", ");
        text += &printable_lines(&format!("\nFailed: {failed}: {error}"));
        text.extend(help.as_ref().map(|help| format!("  help: {help}\n")));
    }
    if !outcome.left.is_empty() {
        text.push_str("\nNot done:\n");
        text.extend(outcome.left.iter().take(MOST_NAMED).map(|left| format!("  {}\n", step(left))));
        if outcome.left.len() > MOST_NAMED {
            let _ = writeln!(text, "  and {} more", outcome.left.len() - MOST_NAMED);
        }
    }
    text.extend(outcome.backups.as_ref().map(|directory| format!("The backup is in {}\n", directory.display())));
    text.extend(outcome.archive.as_ref().map(|file| format!("The project is archived in {}\n", file.display())));
    let held = match outcome.plan.held.len() {
        0 => String::new(),
        held => format!(", {held} held back"),
    };
    if !outcome.is_complete() {
        let how = if outcome.interrupted { "Interrupted" } else { "Incomplete" };
        let (done, failed, left) = (count(outcome.done, "step"), outcome.failed.len(), outcome.left.len());
        let can_retry = outcome.failed.iter().all(|failure| failure.is_transient);
        let advice = if can_retry { " Run the command again to finish." } else { "" };
        let _ = writeln!(text, "{how}: {done} done, {failed} failed, {left} left{held}.{advice}");
    } else if !outcome.plan.is_empty() {
        let _ = writeln!(text, "Done: {}{held}.", count(outcome.done, "step"));
    }
    text
}

pub fn step(step: &StepLabel) -> String {
    format!("{} {}", step.action, printable(&step.target))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Plan;

    #[test]
    fn a_cause_is_given_once_for_all_the_steps_that_it_failed() {
        let failure = |(target, error): (&str, &str)| Failure {
            step: StepLabel { action: crate::plan::Verb::Create, target: target.to_owned() },
            error: error.to_owned(),
            help: None,
            by_server: true,
            is_transient: false,
        };
        let failed = [("A", "full"), ("B", "no image"), ("C", "full")].map(failure).into();
        let text = text(&Outcome { failed, ..Outcome::default() });
        assert!(text.starts_with("\nFailed: create A, create C: full\n\nFailed: create B: no image\n"), "{text}");
    }

    #[test]
    fn another_run_is_suggested_only_if_every_failure_is_transient() {
        let suggests_retry = |are_transient: &[bool]| {
            let step = StepLabel { action: crate::plan::Verb::Start, target: "A".to_owned() };
            let failure = Failure { step, error: String::new(), help: None, by_server: true, is_transient: false };
            let failed =
                are_transient.iter().map(|&is_transient| Failure { is_transient, ..failure.clone() }).collect();
            text(&Outcome { failed, ..Outcome::default() }).contains("again")
        };
        assert!(suggests_retry(&[true]) && !suggests_retry(&[false]) && !suggests_retry(&[true, false]));
    }

    #[test]
    fn the_json_has_the_plan_and_then_its_outcome() {
        let outcome = Outcome { plan: Plan::new("lab".to_owned()), done: 2, ..Outcome::default() };
        let expected = concat!(
            r#"{"format_version":1,"project":"lab","steps":[],"held":[],"drift":[],"#,
            r#""done":2,"failed":[],"left":[],"interrupted":false,"backups":null,"archive":null}"#
        );
        assert_eq!(serde_json::to_string(&json(&outcome)).unwrap(), expected);
    }
}
