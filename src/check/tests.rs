use std::future::ready;
use std::time::Duration;

use regex::Regex;

use super::judge::Evidence::{self, *};
use super::judge::{Observation, judge};
use super::probe::read_output;
use super::{Outcome, select};
use crate::device::Profiles;
use crate::model::{Expect, Lab, PingTarget, Span, TestKind, TestSpec};

fn ping(name: &str, expect: Expect) -> TestSpec {
    let kind = TestKind::Ping { from: "A".into(), target: PingTarget::Node("B".into()) };
    TestSpec { name: name.into(), span: Span::default(), kind, within: None, expect, points: 2 }
}

/// Judges a ping whose attempts follow `script`, repeating its last item. Returns the outcome and attempt count.
async fn tries(expect: Expect, seconds: u64, script: &[Evidence]) -> (Outcome, usize) {
    let mut count = 0;
    let observe = || {
        count += 1;
        ready(Observation::new(script[count.min(script.len()) - 1], ""))
    };
    let result = judge(&ping("t", expect), Duration::from_secs(seconds), observe).await;
    assert_eq!((result.points, result.possible), (if result.outcome == Outcome::Pass { 2 } else { 0 }, 2));
    (result.outcome, count)
}

#[tokio::test(start_paused = true)]
async fn a_ping_lost_to_arp_decides_nothing() {
    assert_eq!(tries(Expect::Pass, 0, &[NotSeen, Seen]).await, (Outcome::Pass, 2));
    assert_eq!(tries(Expect::Fail, 0, &[NotSeen, Seen]).await, (Outcome::Fail, 2));
    assert_eq!(tries(Expect::Pass, 0, &[NotSeen]).await, (Outcome::Fail, 2));
    assert_eq!(tries(Expect::Fail, 0, &[NotSeen]).await, (Outcome::Pass, 2));
}

#[tokio::test(start_paused = true)]
async fn within_ends_at_the_first_sighting() {
    let converging = [Inconclusive, NotSeen, NotSeen, NotSeen, Seen, NotSeen];
    assert_eq!(tries(Expect::Pass, 30, &converging).await, (Outcome::Pass, 5));
    assert_eq!(tries(Expect::Fail, 30, &converging).await, (Outcome::Fail, 5));
    assert_eq!(tries(Expect::Pass, 1, &converging).await, (Outcome::Fail, 3));
    assert_eq!(tries(Expect::Fail, 30, &[NotSeen]).await, (Outcome::Pass, 61));
}

#[tokio::test(start_paused = true)]
async fn what_proves_nothing_never_passes() {
    for expect in [Expect::Pass, Expect::Fail] {
        assert_eq!(tries(expect, 0, &[Inconclusive]).await, (Outcome::CouldNotTest, 1));
        assert_eq!(tries(expect, 2, &[NotSeen, NotSeen, Inconclusive]).await, (Outcome::CouldNotTest, 5));
        assert_eq!(tries(expect, 30, &[Impossible]).await, (Outcome::CouldNotTest, 1));
    }
}

#[tokio::test]
async fn a_transcript_is_masked_and_bounded() {
    let output = format!(" neighbor 10.0.0.1 password hunter2\n{}", "line\n".repeat(300));
    let observe = || ready(Observation::new(Seen, "a match for `password hunter2`").showing(output.clone()));
    let result = judge(&ping("t", Expect::Pass), Duration::ZERO, observe).await;
    assert!(!format!("{result:?}").contains("hunter2"));
    assert!(result.transcript.ends_with("line\n(101 more lines)"));
}

#[test]
fn a_refusal_is_neither_a_match_nor_a_miss() {
    let frr = Profiles::default().get("frr").unwrap();
    let read = |command, output, pattern| read_output(&frr, command, output, &Regex::new(pattern).unwrap());
    let (typo, refusal) = ("show ip ruote 10.2.0.0/24", "% Unknown command: show ip ruote 10.2.0.0/24");
    assert_eq!(read(typo, refusal, "10.2.0.0"), Inconclusive);
    assert_eq!(read(typo, refusal, "Unknown"), Seen);
    assert_eq!(read("show ip route 10.2.0.0/24", "% Network not in table", "10.2.0.0"), NotSeen);
    assert_eq!(read("show ip route", "O>* 10.2.0.0/24", "10.2.0.0"), Seen);
}

#[test]
fn a_name_picks_a_test_or_its_range() {
    let tests = ["reach/PC1/PC2", "reach/PC10/PC2", "reachable"].map(|name| ping(name, Expect::Pass)).into();
    let lab = Lab { tests, ..Lab::default() };
    let picked = |name: &str| select(&lab, &[name.into()]).map(|tests| tests.iter().map(|t| &*t.name).collect());
    assert_eq!(picked("reach"), Ok(vec!["reach/PC1/PC2", "reach/PC10/PC2"]));
    assert_eq!(picked("reach/PC1"), Ok(vec!["reach/PC1/PC2"]));
    assert_eq!(picked("raech").unwrap_err()[0].help.as_deref(), Some("did you mean `reach`?"));
    assert_eq!(select(&lab, &[]).unwrap().len(), 3);
}
