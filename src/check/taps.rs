//! The captures of the `capture` tests. They run from before the first test, so they see what the other tests send.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::Duration;

use futures_util::future::join_all;
use miette::Diagnostic;
use tokio::sync::Semaphore;
use uuid::Uuid;

use super::bench::{Bench, impossible};
use super::judge::{Evidence, Observation};
use crate::analyze::{self, MatchResult, Place, Query, Tap, Tshark};
use crate::model::{EndSpec, TestKind, TestSpec, with_causes, with_help};

/// How long a test with no `within` listens: a little over the usual time between OSPF Hellos.
pub const LISTEN_FOR: Duration = Duration::from_secs(12);
/// Even with `--max-within 0s`, a test must listen for a while to learn anything.
const SHORTEST: Duration = Duration::from_secs(2);

/// Limits concurrent tshark processes, which use 150 MB each. A queued test misses no packets of labctl's capture.
static TSHARKS: Semaphore = Semaphore::const_new(8);

#[derive(Default)]
pub struct Taps<'a> {
    tshark: Tshark,
    open: HashMap<Uuid, Tap>,
    /// Each test's link id, or the reason that its capture could not start.
    links: HashMap<&'a str, Result<Uuid, Observation>>,
}

impl<'a> Taps<'a> {
    pub async fn open(&mut self, bench: &Bench<'_>, tests: &[&'a TestSpec]) {
        let mut vetted = HashMap::new();
        for test in tests {
            let TestKind::Capture { end, sees } = &test.kind else { continue };
            if !vetted.contains_key(sees) {
                vetted.insert(sees, query(sees).validate(&self.tshark).await.map_err(trouble));
            }
            let link = match vetted[sees].clone() {
                Ok(()) => self.tap(bench, end).await,
                Err(refusal) => Err(refusal),
            };
            self.links.insert(&test.name, link);
        }
    }

    pub async fn close(self) {
        for error in join_all(self.open.into_values().map(Tap::close)).await.into_iter().filter_map(Result::err) {
            tracing::warn!("a capture may still be running; stop it in GNS3: {error}");
        }
    }

    /// Listens for all of `within`, unless a packet matches.
    pub async fn listen(&self, test: &TestSpec, sees: &str, within: Duration) -> Result<Observation, Observation> {
        let tap = &self.open[&self.links[test.name.as_str()].clone()?];
        let _turn = TSHARKS.acquire().await.map_err(impossible)?;
        Ok(match tap.await_match(&self.tshark, &query(sees), within.max(SHORTEST)).await.map_err(trouble)? {
            MatchResult::Seen(packet) => {
                Observation::new(Evidence::Seen, format!("a packet matched `{sees}`")).showing(packet)
            }
            MatchResult::NotSeen(recorded) if recorded.cut_off => impossible("the capture was stopped before its time"),
            MatchResult::NotSeen(recorded) => {
                let reason =
                    format!("no packet on {} matched `{sees}`, of {} captured", recorded.link, recorded.packets);
                Observation::new(Evidence::NotSeen, reason)
            }
        })
    }

    async fn tap(&mut self, bench: &Bench<'_>, end: &EndSpec) -> Result<Uuid, Observation> {
        let (api, project, device) = bench.site(&end.node)?;
        let place = Place::find(project, device, end.port.as_deref()).map_err(trouble)?;
        let link = place.link;
        if let Entry::Vacant(entry) = self.open.entry(link) {
            entry.insert(Tap::open(api, place).await.map_err(trouble)?);
        }
        Ok(link)
    }
}

fn query(sees: &str) -> Query {
    Query { filter: Some(sees.to_owned()), fields: Vec::new() }
}

fn trouble(error: analyze::Error) -> Observation {
    impossible(with_help(with_causes(&error), error.help()))
}
