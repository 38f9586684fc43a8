//! A screen that is kept up to date from a transport.

use std::time::Duration;

use anstyle_parse::Parser;
use tokio::time::{Instant, timeout_at};

use super::screen::{PromptCandidate, Screen};
use super::{Telnet, Transport};
use crate::device::Pattern;
use crate::gns3;

/// The connection is gone.
pub struct Closed;

/// Returns now plus `time`, clamped so that a user-supplied duration cannot overflow `Instant`.
pub fn after(time: Duration) -> Instant {
    Instant::now() + time.min(Duration::from_secs(u32::MAX.into()))
}

pub struct Terminal<T> {
    transport: T,
    telnet: Telnet,
    parser: Box<Parser>,
    pub screen: Screen,
    /// The first row of the response to the last submitted keys.
    pub fresh_row: usize,
    /// Bytes received since the session began.
    pub received: usize,
    pub connected: bool,
}

impl<T: Transport> Terminal<T> {
    pub fn new(transport: T) -> Self {
        let (telnet, parser, screen) = Default::default();
        Self { transport, telnet, parser, screen, fresh_row: 0, received: 0, connected: false }
    }

    pub async fn connect(&mut self) -> Result<(), gns3::Error> {
        self.transport.connect().await?;
        (self.telnet, self.parser) = Default::default();
        // Keep the previous connection's output for error messages, but exclude it from prompt detection.
        if !self.screen.current().is_empty() {
            self.screen.end_line();
        }
        self.fresh_row = self.screen.row();
        self.connected = true;
        Ok(())
    }

    /// Reads one chunk of output into the screen. Returns `false` if none arrives before `until`.
    pub async fn listen(&mut self, until: Instant) -> Result<bool, Closed> {
        let Ok(piece) = timeout_at(until, self.transport.read()).await else { return Ok(false) };
        self.connected = piece.is_some();
        let data = self.telnet.feed(&piece.ok_or(Closed)?);
        self.received += data.len();
        data.into_iter().for_each(|byte| self.parser.advance(&mut self.screen, byte));
        Ok(true)
    }

    /// Sends keys that stay on the cursor's line.
    pub async fn send(&mut self, keys: &str) -> Result<(), Closed> {
        self.connected = self.transport.write(keys).await;
        self.connected.ok_or(Closed)
    }

    /// Sends keys that end the cursor's line, and moves `fresh_row` to the next row.
    pub async fn submit(&mut self, keys: &str) -> Result<(), Closed> {
        self.fresh_row = self.screen.row() + 1;
        self.send(keys).await
    }

    /// Erases the pager prompt, so it is not part of the output, and sends `keys` to request the next page.
    pub async fn turn_page(&mut self, keys: &str) -> Result<(), Closed> {
        self.screen.erase_line();
        self.send(keys).await
    }

    pub fn resting(&self, log: &Pattern) -> Option<PromptCandidate> {
        self.screen.resting(self.fresh_row, log)
    }

    /// Returns whether `line` remains the prompt candidate for `time`. It may be only the prefix of a longer line.
    pub async fn stays_at(&mut self, line: &PromptCandidate, log: &Pattern, time: Duration) -> Result<bool, Closed> {
        let until = Instant::now() + time;
        while self.listen(until).await? {
            if self.resting(log).as_ref() != Some(line) {
                return Ok(false);
            }
            if Instant::now() >= until {
                break;
            }
        }
        Ok(true)
    }
}
