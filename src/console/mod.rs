//! Console sessions with a device. Other users may be connected to the same console.

mod configure;
mod error;
mod exchange;
mod nudge;
mod reach;
mod relay;
mod screen;
mod secret;
mod session;
mod telnet;
mod terminal;
#[cfg(test)]
mod tests;
mod transport;
mod wake;

pub use error::{Error, Excerpt};
pub use reach::{OPEN_AT_ONCE, Unavailable, reachable};
pub use relay::{Ended, RelayError, relay};
pub use session::{Ping, Session};
pub use telnet::Telnet;
pub use transport::{NodeConsole, Transport};

pub use crate::device::PingOutcome;
