//! What a run reports while it runs, and when it ends.

use std::path::PathBuf;
use std::time::Duration;

use miette::Diagnostic;
use serde::Serialize;

use super::Error;
use crate::model::with_causes;
use crate::plan::{Action, Plan, Verb};

/// Identifies a step in progress events and results.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StepLabel {
    pub action: Verb,
    pub target: String,
}

impl StepLabel {
    pub(super) fn of(action: &Action) -> Self {
        Self { action: action.verb(), target: action.target() }
    }
}

/// Progress in one project.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// This number of steps was added to the queue.
    Queued(usize),
    Started(&'a StepLabel),
    Finished(&'a StepLabel, Duration),
    Failed(&'a Failure),
    /// The step was skipped or interrupted, and remains for the next run.
    Left(&'a StepLabel),
}

/// A step that failed.
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    #[serde(flatten)]
    pub step: StepLabel,
    pub error: String,
    pub help: Option<String>,
    /// The cause was the server, and not a device or the local disk.
    #[serde(skip)]
    pub by_server: bool,
    /// Whether running the command again can succeed with nothing changed.
    #[serde(skip)]
    pub is_transient: bool,
}

impl Failure {
    pub(super) fn new(step: StepLabel, error: &Error) -> Self {
        let help = error.help().map(|help| help.to_string());
        Self {
            step,
            error: with_causes(error),
            help,
            by_server: matches!(error, Error::Server(_)),
            is_transient: error.is_transient(),
        }
    }
}

/// How a run ended.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Outcome {
    /// The executed plan. With `Approval::AnyPlan`, it can be newer than the proposed plan.
    #[serde(skip)]
    pub plan: Plan,
    /// Whether `plan` holds a step that the proposed plan did not hold.
    #[serde(skip)]
    pub has_new_holds: bool,
    pub done: usize,
    pub failed: Vec<Failure>,
    /// The steps that depended on a failed one, or that an interruption cut off.
    pub left: Vec<StepLabel>,
    pub interrupted: bool,
    /// The directory of the run's backup, if it made one.
    pub backups: Option<PathBuf>,
    pub archive: Option<PathBuf>,
}

impl Outcome {
    pub fn is_complete(&self) -> bool {
        self.failed.is_empty() && self.left.is_empty()
    }
}
