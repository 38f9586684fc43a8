//! What the commands that change a lab share: show the plan, ask, run it, report.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::class::show_outcomes;
use super::progress::Progress;
use super::ui::{self, Exit};
use super::{Globals, interrupt};
use crate::apply::{Approval, Outcome, PreparedPlan};
use crate::ops::change::Change;
use crate::ops::saved_plan::SavedPlan;
use crate::ops::{Error, LabResult};
use crate::render;

/// How a run gets its go-ahead.
pub enum ConfirmMode<'a> {
    /// Show the plan and ask this.
    Ask(&'static str),
    /// Show the plan and run it.
    Given,
    /// Run it if it is the plan that was saved.
    Saved(&'a SavedPlan),
    /// Run it without showing it, as the command itself says all.
    Implied,
}

impl ConfirmMode<'_> {
    pub fn unless(yes: bool, question: &'static str) -> Self {
        if yes { Self::Given } else { Self::Ask(question) }
    }
}

pub async fn run(globals: &Globals, mut change: Change<'_>, consent: ConfirmMode<'_>) -> Result<Exit, Error> {
    let mut proposals = change.propose().await;
    if let ConfirmMode::Saved(saved) = consent {
        let checked = |proposal: PreparedPlan| saved.check(&proposal.plan).map(|()| proposal);
        let checked = |LabResult { lab, result }| LabResult { lab, result: Result::and_then(result, checked) };
        proposals = proposals.into_iter().map(checked).collect();
    }
    let class = change.propose_for_class(&proposals).await?;
    let plans = || proposals.iter().filter_map(|each| Some(&each.result.as_ref().ok()?.plan));
    let asks =
        matches!(consent, ConfirmMode::Ask(_)) && (plans().any(|plan| !plan.is_empty()) || !class.access.is_empty());
    let plan_text = || match change.is_class() {
        true => render::class::plans(&render::class::rows(&proposals, |proposal| &proposal.plan), &class),
        false => plans().map(render::plan::text).collect(),
    };
    match consent {
        ConfirmMode::Implied => ui::say(render::class::dropped(&class.dropped)),
        _ if !globals.json => ui::print(plan_text()),
        _ if asks => ui::say(plan_text()),
        _ => {}
    }
    // A run that waited for the lock may find the plan that it showed done.
    let should_report_noop = matches!(consent, ConfirmMode::Implied) || plans().any(|plan| !plan.is_empty());
    let approval = match consent {
        ConfirmMode::Ask(question) if asks => ui::confirm(question).map(|()| Approval::ThisPlan)?,
        ConfirmMode::Ask(_) | ConfirmMode::Saved(_) => Approval::ThisPlan,
        ConfirmMode::Given | ConfirmMode::Implied => Approval::AnyPlan,
    };

    let progress = Arc::new(Progress::new(change.is_class()));
    let listener = progress.clone();
    change.reconciler.on_event = Arc::new(move |project, event| listener.show(project, event));
    let listener = progress.clone();
    change.on_end = Box::new(move |lab, ended| listener.end_copy(&lab.project_name(), ended));
    change.reconciler.interrupt = interrupt::token_saying("finishing the steps in flight");
    let outcomes = change.apply_plan(proposals, approval).await;
    progress.finish();
    if change.is_class() {
        // What became of the copies is shown even if their access cannot be changed.
        let access = change.apply_class_plan(&class, &outcomes).await;
        let exit = show_outcomes(globals, &outcomes, &class, access.as_ref().unwrap_or(&BTreeMap::new()), exit);
        return access.map(|_| exit);
    }
    let text = |outcome: &Outcome| {
        if should_report_noop && outcome.plan.is_empty() && !outcome.has_new_holds {
            "Nothing to do.\n".to_owned()
        } else {
            render::outcome::text(outcome)
        }
    };
    Ok(ui::show_each(globals, outcomes, render::outcome::json, text, exit))
}

fn exit(outcome: &Outcome) -> Exit {
    match () {
        () if !outcome.is_complete() => Exit::Failed,
        () if !outcome.plan.held.is_empty() => Exit::NeedsAttention,
        () => Exit::Fine,
    }
}
