//! Runs tests to verify that a lab works, that a fault breaks it, and that it recovers.

use std::collections::HashSet;
use std::net::Ipv4Addr;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::edit::Edit;
use super::{Case, Error, Fault, Stage};
use crate::check::{self, Outcome, Results, TestResult};
use crate::model::{Expect, Lab, PingTarget, Span, TestKind, TestSpec};

/// A test must fail for this long, so that a moment of reconvergence is not taken for a fault.
const STEADY: Duration = Duration::from_secs(4);
/// Time allowed for a fault to take effect, in addition to `Fault::takes`.
const SHOWING: Duration = Duration::from_secs(2);
/// Time allowed for recovery, in addition to `Fault::takes`. VPCS caches a wrong ARP entry for two minutes.
const RECOVERY: Duration = Duration::from_secs(130);
const PAUSE: Duration = Duration::from_millis(500);

/// The tests that pass before a fault is injected. Empty if the lab has no tests and no generated ping succeeds.
pub(super) struct Baseline {
    tests: Vec<TestSpec>,
    /// The generated pings among `tests`, used when the lab defines no tests.
    pub pings: Vec<(String, Ipv4Addr)>,
}

impl Baseline {
    /// Runs the tests to record a baseline. All of the lab's own tests must pass unless `faulty` is set.
    pub async fn take(stage: &Stage<'_>, mut pings: Vec<(String, Ipv4Addr)>, faulty: bool) -> Result<Self, Error> {
        let own = !stage.lab.tests.is_empty();
        let mut tests = tests_of(stage.lab, &pings);
        let results = run(stage, &tests, |within| if faulty { within.min(STEADY) } else { within }).await?;
        let failed = not_passed(&results);
        if own && !faulty && !failed.is_empty() {
            return Err(Error::Unhealthy(failed));
        }
        let failed: HashSet<_> = failed.into_iter().collect();
        tests.retain(|test| !failed.contains(&test.name));
        pings.retain(|ping| !failed.contains(&ping_test(ping).name));
        if own && tests.is_empty() { Err(Error::AllBroken) } else { Ok(Self { tests, pings }) }
    }

    pub fn has_no_tests(&self) -> bool {
        self.tests.is_empty()
    }

    /// Returns the tests that `fault` breaks, or an empty list if none fails before the deadline.
    pub async fn broken_by(&self, stage: &Stage<'_>, fault: &Fault) -> Result<Vec<String>, Error> {
        let deadline = Instant::now() + SHOWING + takes(fault);
        while !self.has_no_tests() {
            let last_round = Instant::now() >= deadline;
            let results = run(stage, &self.tests, |_| STEADY).await?;
            let broken: Vec<_> =
                results.tests.into_iter().filter(TestResult::shows_failure).map(|it| it.name).collect();
            if last_round || !broken.is_empty() {
                return Ok(broken);
            }
            sleep(PAUSE).await;
        }
        Ok(Vec::new())
    }

    /// Waits until all pass again.
    pub async fn wait_for_recovery(&self, stage: &Stage<'_>, fault: &Fault) -> Result<(), Error> {
        let results = run(stage, &self.tests, |within| within.max(RECOVERY + takes(fault))).await?;
        if results.all_passed() { Ok(()) } else { Err(Error::NotRecovered(not_passed(&results))) }
    }
}

/// Runs the tests that should pass after an undo: all of them if `active` is empty, otherwise those that only the
/// `undone` faults broke. Returns `None` if there is no such test.
pub async fn prove(stage: &Stage<'_>, undone: &[Case], active: &[Case]) -> Result<Option<Results>, Error> {
    let mut tests = tests_for(stage.lab, undone);
    let broke =
        |cases: &[Case]| -> HashSet<String> { cases.iter().flat_map(|it| it.broke.clone()).flatten().collect() };
    let (mended, excused) = (broke(undone), broke(active));
    tests.retain(|test| active.is_empty() || mended.contains(&test.name) && !excused.contains(&test.name));
    let timeout = RECOVERY + undone.iter().map(|case| takes(&case.fault)).max().unwrap_or_default();
    if tests.is_empty() { Ok(None) } else { run(stage, &tests, |within| within.max(timeout)).await.map(Some) }
}

/// Runs the tests and returns, for each case, whether it is repaired: all tests that it broke pass again.
pub async fn examine(stage: &Stage<'_>, cases: &[Case]) -> Result<(Results, Vec<bool>), Error> {
    let results = run(stage, &tests_for(stage.lab, cases), |within| within).await?;
    let passed: HashSet<_> = results.tests.iter().filter(|it| it.outcome == Outcome::Pass).map(|it| &it.name).collect();
    let live = stage.live().await?;
    let devices = stage.devices(&live);
    // A test can pass by chance on a lossy link, so the impairment must be removed too.
    let lingers = |edit: &Edit| edit.has_random_impairment(&live, &devices);
    let repaired = |case: &Case| {
        let mended = |broke: &Vec<String>| !broke.is_empty() && broke.iter().all(|name| passed.contains(name));
        let all_pass = case.broke.is_some() && !passed.is_empty() && results.all_passed();
        let is_filter = |edit: &&Edit| !case.fault.undo.contains(edit);
        (all_pass || case.broke.as_ref().is_some_and(mended))
            && !case.fault.inject.iter().filter(is_filter).any(lingers)
    };
    let repaired = cases.iter().map(repaired).collect();
    Ok((results, repaired))
}

/// Runs `tests` with `within` mapped by `timeout`. Capture tests are unchanged; `expect: fail` tests are only
/// shortened.
async fn run(stage: &Stage<'_>, tests: &[TestSpec], timeout: impl Fn(Duration) -> Duration) -> Result<Results, Error> {
    let mut lab = Lab { tests: tests.to_vec(), ..stage.lab.clone() };
    for test in &mut lab.tests {
        let (own, wanted) = (test.within.unwrap_or_default(), timeout(test.within.unwrap_or_default()));
        match (&test.kind, test.expect) {
            (TestKind::Capture { .. }, _) => {}
            (_, Expect::Fail) => test.within = Some(own.min(wanted)),
            (_, Expect::Pass) => test.within = Some(wanted),
        }
    }
    let live = stage.live().await?;
    let results = check::run(stage.client, &lab, &live, stage.profiles, &check::Options::default()).await;
    Ok(results.map_err(crate::apply::Error::Problems)?)
}

fn tests_for(lab: &Lab, cases: &[Case]) -> Vec<TestSpec> {
    let pings: indexmap::IndexSet<_> = cases.iter().flat_map(|case| case.pings.clone()).collect();
    tests_of(lab, &Vec::from_iter(pings))
}

pub(super) fn tests_of(lab: &Lab, pings: &[(String, Ipv4Addr)]) -> Vec<TestSpec> {
    if lab.tests.is_empty() { pings.iter().map(ping_test).collect() } else { lab.tests.clone() }
}

fn ping_test((from, to): &(String, Ipv4Addr)) -> TestSpec {
    TestSpec {
        name: format!("{from} to {to}"),
        span: Span::default(),
        kind: TestKind::Ping { from: from.clone(), target: PingTarget::Address((*to).into()) },
        within: None,
        expect: Expect::Pass,
        points: 1,
    }
}

fn not_passed(results: &Results) -> Vec<String> {
    results.tests.iter().filter(|test| test.outcome != Outcome::Pass).map(|test| test.name.clone()).collect()
}

fn takes(fault: &Fault) -> Duration {
    Duration::from_secs(fault.takes.into())
}
