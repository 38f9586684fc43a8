//! Mutual exclusion between runs on a project.
//!
//! The lock is a marker that is created atomically. To take over a stale lock, a process must create a takeover marker
//! whose id derives from the lock's text. If that marker is stale too, a further one derives from it, and so on.

use std::collections::HashMap;
use std::fmt;
use std::time::{Duration, SystemTime};

use miette::Diagnostic;
use serde::{Deserialize, Serialize};
use tokio::sync::{oneshot, watch};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::process;
use crate::gns3::{self, ProjectApi};
use crate::model::Process;

pub(super) const POLL: Duration = Duration::from_millis(250);

/// Why a project could not be locked.
#[derive(Debug, thiserror::Error, Diagnostic)]
pub enum LockError {
    #[error("{holder} is still changing the project")]
    #[diagnostic(help("run the command again when that run has ended"))]
    Busy { holder: String },

    #[error(transparent)]
    #[diagnostic(transparent)]
    Server(#[from] gns3::Error),
}

/// The lock's timeouts. All runs on a project must use the same `silence`.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// The lease duration: a holder that has not renewed for this long is presumed dead. Renewal runs four times per
    /// lease.
    pub silence: Duration,
    /// How long to wait for a live holder.
    pub timeout: Duration,
}

impl Default for Timing {
    fn default() -> Self {
        Self { silence: Duration::from_secs(45), timeout: Duration::from_secs(600) }
    }
}

impl Timing {
    /// Returns the default timing, with `silence` from `LABCTL_LOCK_LEASE` if that is a valid duration. Used by tests.
    pub fn from_environment() -> Self {
        let lease = std::env::var("LABCTL_LOCK_LEASE").ok().and_then(|text| humantime::parse_duration(&text).ok());
        Self { silence: lease.unwrap_or(Self::default().silence), ..Self::default() }
    }
}

/// The exclusive right to change a project. Dropping it without `release` stops renewal, so the lease expires.
#[must_use]
#[derive(Debug)]
pub struct Lock {
    api: ProjectApi,
    token: Uuid,
    is_taken_over: bool,
    /// The lease expiry. Uses the wall clock, because the monotonic clock stops during system sleep.
    safe_until: watch::Receiver<SystemTime>,
    keep_renewing: oneshot::Sender<()>,
    renewal: JoinHandle<()>,
}

impl Lock {
    /// Locks an open project, waiting for a live holder and taking over from a dead one.
    ///
    /// `interrupt` cancels only between attempts, because a cancelled attempt would leave a marker behind.
    pub async fn acquire(api: &ProjectApi, timing: Timing, interrupt: &CancellationToken) -> Result<Self, LockError> {
        let me = Holder::this_run();
        let mut acquirer = LockAcquirer { api, text: me.text(), silence: timing.silence, first_seen: HashMap::new() };
        let deadline = Instant::now() + timing.timeout;
        let mut has_warned = false;
        let (is_taken_over, requested_at) = loop {
            // The lease starts before the request, as another process can see the marker before the response arrives.
            let requested_at = SystemTime::now();
            let other_holder = match acquirer.contend().await? {
                Claim::Won { was_stale } => break (was_stale, requested_at),
                Claim::HeldBy(other_holder) => other_holder,
            };
            let holder =
                Holder::parse(&other_holder).map_or_else(|| "another run".to_owned(), |holder| holder.to_string());
            if Instant::now() >= deadline || interrupt.is_cancelled() {
                return Err(LockError::Busy { holder });
            }
            if !std::mem::replace(&mut has_warned, true) {
                tracing::warn!("waiting for {holder}, which is changing the project");
            }
            sleep(POLL).await;
        };
        let (extend, safe_until) = watch::channel(requested_at + timing.silence);
        let (keep_renewing, stop) = oneshot::channel();
        let token = me.token;
        let renewal = tokio::spawn(renew(api.clone(), me, timing.silence, extend, stop));
        Ok(Self { api: api.clone(), token, is_taken_over, safe_until, keep_renewing, renewal })
    }

    /// Whether the lock was taken over from a dead holder, whose requests may still be in flight.
    pub fn is_taken_over(&self) -> bool {
        self.is_taken_over
    }

    /// Whether the lease has expired or another run holds the lock. If so, no further change is allowed.
    pub fn is_lost(&self) -> bool {
        has_passed(&self.safe_until)
    }

    /// Releases the lock. The project must be open. If this fails, the next run takes over the stale lock.
    pub async fn release(self) {
        // An in-flight renewal must complete first, or it could overwrite the next holder's marker.
        drop(self.keep_renewing);
        let _ = self.renewal.await;
        let (is_surely_mine, is_mine) = (!has_passed(&self.safe_until), |text: &str| has_token(text, self.token));
        if let Err(error) = self.api.delete_marker(self.api.lock_id(), is_surely_mine, is_mine).await {
            tracing::debug!(%error, "the lock was not freed");
        }
    }
}

fn has_passed(time: &watch::Receiver<SystemTime>) -> bool {
    SystemTime::now() >= *time.borrow()
}

/// Rewrites the marker periodically, until `stop` resolves or the marker no longer has this holder's token.
async fn renew(
    api: ProjectApi,
    mut me: Holder,
    silence: Duration,
    safe_until: watch::Sender<SystemTime>,
    mut stop: oneshot::Receiver<()>,
) {
    while timeout(silence / 4, &mut stop).await.is_err() {
        let began = SystemTime::now();
        me.beat += 1;
        let renewed = match api.read_marker(api.lock_id()).await {
            Ok(Some(text)) if has_token(&text, me.token) => api.rewrite_marker(api.lock_id(), &me.text()).await,
            Ok(_) => {
                safe_until.send_replace(SystemTime::UNIX_EPOCH);
                return;
            }
            Err(error) => Err(error),
        };
        match renewed {
            Ok(()) => drop(safe_until.send_replace(began + silence)),
            Err(error) => tracing::debug!(%error, "the lock was not renewed"),
        }
    }
}

/// The state of one run's attempts to acquire the lock.
struct LockAcquirer<'a> {
    api: &'a ProjectApi,
    text: String,
    silence: Duration,
    /// When each marker text was first read. Lease expiry uses only the local clock, so clock skew has no effect.
    first_seen: HashMap<String, Instant>,
}

enum Claim {
    Won {
        was_stale: bool,
    },
    /// The marker text of the live process that holds the lock or is taking it over.
    HeldBy(String),
}

impl LockAcquirer<'_> {
    async fn contend(&mut self) -> Result<Claim, gns3::Error> {
        let lock = self.api.lock_id();
        loop {
            let (mut id, mut dead_holder, mut takeovers) = (lock, None, Vec::new());
            loop {
                let asked = Instant::now();
                let text = self.api.claim_marker(id, &self.text).await?;
                if text == self.text {
                    break;
                }
                if !self.is_dead(&text, asked) {
                    return Ok(Claim::HeldBy(text));
                }
                id = Uuid::new_v5(&id, text.as_bytes());
                takeovers.push(id);
                dead_holder.get_or_insert(text);
            }
            if dead_holder.is_none() {
                return Ok(Claim::Won { was_stale: false });
            }
            // Another process may have completed this takeover, and deleted its markers, since the lock was read.
            let is_won = self.api.read_marker(lock).await? == dead_holder;
            if is_won {
                self.api.rewrite_marker(lock, &self.text).await?;
            }
            // The lock's text never repeats, so the takeover markers derived from it are obsolete.
            for id in takeovers {
                self.api.delete_drawing(id).await?;
            }
            if is_won {
                return Ok(Claim::Won { was_stale: true });
            }
        }
    }

    fn is_dead(&mut self, text: &str, asked: Instant) -> bool {
        let first_seen = *self.first_seen.entry(text.to_owned()).or_insert_with(Instant::now);
        asked.duration_since(first_seen) >= self.silence
            || Holder::parse(text).is_some_and(|holder| process::is_gone(holder.process))
    }
}

/// The content of a lock marker.
#[derive(Serialize, Deserialize)]
struct Holder {
    token: Uuid,
    /// Incremented at each renewal.
    beat: u64,
    host: String,
    #[serde(flatten)]
    process: Process,
}

impl Holder {
    fn this_run() -> Self {
        let host = gethostname::gethostname().to_string_lossy().into_owned();
        Self { token: Uuid::new_v4(), beat: 0, host, process: process::this() }
    }

    fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    fn text(&self) -> String {
        serde_json::to_string(self).expect("a holder is plain data")
    }
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "labctl process {} on {}", self.process.pid, self.host.escape_debug())
    }
}

fn has_token(text: &str, token: Uuid) -> bool {
    Holder::parse(text).is_some_and(|holder| holder.token == token)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn format_1_marker_is_parsed_and_written_alike() {
        let drawing: serde_json::Value =
            include_str!("../../tests/fixtures/format-1/lock-marker.json").parse().unwrap();
        let svg = roxmltree::Document::parse(drawing["svg"].as_str().unwrap()).unwrap();
        let text = svg.root_element().attribute("data-labctl").unwrap();
        let holder = Holder::parse(text).unwrap();
        assert_eq!((holder.to_string().as_str(), holder.text().as_str()), ("labctl process 13733 on vm", text));
    }
}
