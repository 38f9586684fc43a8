//! Retries a probe and derives the test result from `within` and `expect`.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::{Outcome, TestResult};
use crate::model::{Expect, TestKind, TestSpec, secret};

const PAUSE: Duration = Duration::from_millis(500);
/// Each router on the path may drop a packet during ARP resolution, so one unanswered ping is not conclusive.
const SILENT_PINGS: usize = 2;
const TRANSCRIPT_LINES: usize = 200;

/// Whether one attempt observed the reply, output or packet that the test checks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    Seen,
    NotSeen,
    /// The attempt was inconclusive. A retry may be conclusive.
    Inconclusive,
    /// The test cannot be run, so it is not retried.
    Impossible,
}

/// The result of one attempt.
#[derive(Clone, Debug)]
pub struct Observation {
    pub evidence: Evidence,
    pub reason: String,
    pub transcript: String,
}

impl Observation {
    pub fn new(evidence: Evidence, reason: impl ToString) -> Self {
        Self { evidence, reason: reason.to_string(), transcript: String::new() }
    }

    pub fn showing(self, transcript: String) -> Self {
        Self { transcript, ..self }
    }
}

/// Calls `observe` until it returns `Seen` or `Impossible`, or `within` elapses. The last attempt decides the result.
///
/// `expect` changes only the verdict: an `expect: fail` test runs for all of `within`, and one `Seen` fails it.
pub async fn judge<F: Future<Output = Observation>>(
    test: &TestSpec,
    within: Duration,
    mut observe: impl FnMut() -> F,
) -> TestResult {
    let start = Instant::now();
    let needed_misses = if matches!(test.kind, TestKind::Ping { .. }) { SILENT_PINGS } else { 1 };
    let mut misses = 0;
    let last = loop {
        let observation = observe().await;
        let time_is_up = start.elapsed() >= within;
        misses += usize::from(observation.evidence == Evidence::NotSeen);
        match observation.evidence {
            Evidence::Seen | Evidence::Impossible => break observation,
            Evidence::NotSeen if time_is_up && misses >= needed_misses => break observation,
            Evidence::Inconclusive if time_is_up => break observation,
            _ => sleep_until((Instant::now() + PAUSE).min(start + within)).await,
        }
    };
    verdict(test, &last, start.elapsed())
}

pub fn verdict(test: &TestSpec, last: &Observation, time: Duration) -> TestResult {
    let (outcome, remark) = match (last.evidence, test.expect) {
        (Evidence::Seen, Expect::Pass) => (Outcome::Pass, ""),
        (Evidence::NotSeen, Expect::Pass) => (Outcome::Fail, ""),
        (Evidence::Seen, Expect::Fail) => (Outcome::Fail, ", against `expect: fail`"),
        (Evidence::NotSeen, Expect::Fail) => (Outcome::Pass, ", as expected"),
        (Evidence::Inconclusive | Evidence::Impossible, _) => (Outcome::CouldNotTest, ""),
    };
    TestResult {
        name: test.name.clone(),
        outcome,
        reason: format!("{}{remark}", secret::mask(&last.reason)),
        points: if outcome == Outcome::Pass { test.points } else { 0 },
        possible: test.points,
        time,
        transcript: shorten(&secret::mask(&last.transcript)),
    }
}

fn shorten(transcript: &str) -> String {
    let mut lines = transcript.lines();
    let kept = lines.by_ref().take(TRANSCRIPT_LINES).collect::<Vec<_>>().join("\n");
    match lines.count() {
        0 => kept,
        more => format!("{kept}\n({more} more lines)"),
    }
}
