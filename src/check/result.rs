//! What the tests showed.

use std::time::Duration;

use serde::{Serialize, Serializer};
use strum::Display;

use crate::model::Lab;

/// Appears in `TestResult::reason` when the device could not send the ping.
pub(super) const SENT_NOTHING: &str = "sent no packet";

/// How a test ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    #[strum(to_string = "pass")]
    Pass,
    #[strum(to_string = "fail")]
    Fail,
    /// Nothing was learnt about the network. It earns no points.
    #[strum(to_string = "could not test")]
    CouldNotTest,
}

/// One test's result. Its texts have their secrets masked.
#[derive(Clone, Debug, Serialize)]
pub struct TestResult {
    pub name: String,
    pub outcome: Outcome,
    /// What was seen, in one line.
    pub reason: String,
    pub points: u32,
    pub possible: u32,
    #[serde(rename = "seconds", serialize_with = "seconds")]
    pub time: Duration,
    /// What was typed and printed in the last try. Empty if no device was reached.
    pub transcript: String,
}

impl TestResult {
    /// Whether the network is at fault, and not a console: the test failed, or its device had no route for the ping.
    pub fn shows_failure(&self) -> bool {
        self.outcome == Outcome::Fail || self.outcome == Outcome::CouldNotTest && self.reason.contains(SENT_NOTHING)
    }
}

/// The results of one lab, or of one student's copy.
#[derive(Clone, Debug, Serialize)]
pub struct Results {
    pub project: String,
    /// Empty with no roster.
    pub student: String,
    pub points: u64,
    pub possible: u64,
    pub tests: Vec<TestResult>,
}

impl Results {
    pub fn new(lab: &Lab, tests: Vec<TestResult>) -> Self {
        Self {
            project: lab.project_name(),
            student: lab.student.clone(),
            points: tests.iter().map(|test| u64::from(test.points)).sum(),
            possible: tests.iter().map(|test| u64::from(test.possible)).sum(),
            tests,
        }
    }

    pub fn count(&self, outcome: Outcome) -> usize {
        self.tests.iter().filter(|test| test.outcome == outcome).count()
    }

    pub fn all_passed(&self) -> bool {
        self.count(Outcome::Pass) == self.tests.len()
    }
}

fn seconds<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(time.as_millis() as f64 / 1000.0)
}
