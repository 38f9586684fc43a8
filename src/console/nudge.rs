//! When to press a key on a console that shows no prompt.

use std::time::Duration;

use tokio::time::Instant;

use super::terminal::after;

const SHORTEST_REPEAT: Duration = Duration::from_secs(1);
/// GNS3 2.2 can send output to a disconnected client, then stall the rest for a second or until the next key.
const STALL: Duration = Duration::from_millis(40);
const LONGEST_REPEAT: Duration = Duration::from_secs(10);

pub struct ProbeTimer {
    silence: Duration,
    silent_at: Instant,
    latest: Option<Instant>,
}

impl ProbeTimer {
    /// Creates a timer that is due only after `silence` without output, with no upper bound.
    pub fn patient(silence: Duration) -> Self {
        Self { silence, silent_at: after(silence), latest: None }
    }

    /// Creates a timer that is due by `SHORTEST_REPEAT` at the latest, as a running node's debug output may never
    /// pause.
    pub fn eager(silence: Duration) -> Self {
        Self { latest: Some(after(SHORTEST_REPEAT)), ..Self::patient(silence) }
    }

    pub fn due(&self) -> Instant {
        self.latest.map_or(self.silent_at, |latest| latest.min(self.silent_at))
    }

    pub fn heard(&mut self) {
        self.silent_at = after(self.silence);
    }

    /// Backs off, as each key may be queued and print a prompt later. After an eager probe, stalled output waits only
    /// `STALL`.
    pub fn sent(&mut self) {
        *self = if self.latest.is_some() {
            Self { silence: STALL, ..Self::patient(SHORTEST_REPEAT) }
        } else {
            Self::patient(self.silence.saturating_mul(2).clamp(SHORTEST_REPEAT, LONGEST_REPEAT).max(self.silence))
        };
    }
}
