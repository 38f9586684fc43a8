//! Runs the tests of a lab file against the running lab.

mod bench;
mod identity;
mod judge;
mod probe;
mod result;
mod taps;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::time::Duration;

use futures_util::future::join_all;
pub use result::{Outcome, Results, TestResult};
use tokio_util::sync::CancellationToken;

use self::bench::Bench;
use self::taps::Taps;
use crate::device::Profiles;
use crate::gns3::Client;
use crate::model::{Expect, Lab, Live, Problem, TestKind, TestSpec, did_you_mean};

/// Test selection, timeout limit and cancellation.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Names of tests, or none for all. `reach` also picks `reach/PC1`.
    pub only: Vec<String>,
    /// Upper limit on each test's `within`. Zero disables waiting.
    pub max_within: Option<Duration>,
    /// Abandons the tests, and stops their captures.
    pub interrupt: CancellationToken,
}

/// Runs the lab's tests, and returns their results in the file's order.
///
/// An error, even a missing project, becomes the result of the affected test and does not stop the others.
///
/// # Errors
/// Fails if a name in [`Options::only`] matches no test.
pub async fn run(
    client: &Client,
    lab: &Lab,
    live: &Live,
    profiles: &Profiles,
    options: &Options,
) -> Result<Results, Vec<Problem>> {
    let tests = select(lab, &options.only)?;
    let bench = &Bench::new(client, lab, live, profiles);
    let mut taps = Taps::default();
    taps.open(bench, &tests).await;
    let results = options.interrupt.run_until_cancelled(rounds(bench, &taps, &tests, options)).await;
    taps.close().await;
    Ok(results.map_or_else(|| untested(lab, options, "interrupted"), |results| Results::new(lab, results)))
}

async fn rounds(bench: &Bench<'_>, taps: &Taps<'_>, tests: &[&TestSpec], options: &Options) -> Vec<TestResult> {
    let mut results = Vec::with_capacity(tests.len());
    // An unconverged network blocks all traffic, so `expect: fail` tests run after `expect: pass` tests.
    for expect in [Expect::Pass, Expect::Fail] {
        let round = tests.iter().enumerate().filter(|(_, test)| test.expect == expect);
        let running: Vec<_> = round
            .map(|(index, &test)| async move {
                let usual =
                    if matches!(test.kind, TestKind::Capture { .. }) { taps::LISTEN_FOR } else { Duration::ZERO };
                let within = test.within.unwrap_or(usual).min(options.max_within.unwrap_or(Duration::MAX));
                (index, judge::judge(test, within, || probe::probe(bench, taps, test, within)).await)
            })
            .collect();
        results.extend(join_all(running).await);
    }
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Returns a `CouldNotTest` result with `reason` for every selected test.
pub fn untested(lab: &Lab, options: &Options, reason: &str) -> Results {
    let tests = select(lab, &options.only).unwrap_or_default().into_iter();
    Results::new(lab, tests.map(|test| judge::verdict(test, &bench::impossible(reason), Duration::ZERO)).collect())
}

fn select<'a>(lab: &'a Lab, only: &[String]) -> Result<Vec<&'a TestSpec>, Vec<Problem>> {
    let wanted: HashSet<&str> = only.iter().map(String::as_str).collect();
    let known: HashSet<&str> = lab.tests.iter().flat_map(names).collect();
    let unknown = |name: &String| {
        Problem::new(format!("the lab has no test `{name}`")).help(did_you_mean(name, known.iter().copied()))
    };
    let problems: Vec<_> = only.iter().filter(|name| !known.contains(name.as_str())).map(unknown).collect();
    if !problems.is_empty() {
        return Err(problems);
    }
    Ok(lab.tests.iter().filter(|test| only.is_empty() || names(test).any(|name| wanted.contains(name))).collect())
}

/// The names that pick a test: `reach`, `reach/PC1` and `reach/PC1/PC2`.
fn names(test: &TestSpec) -> impl Iterator<Item = &str> {
    test.name.match_indices('/').map(|(end, _)| &test.name[..end]).chain([test.name.as_str()])
}
