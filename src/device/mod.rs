//! What labctl knows of each kind of device: its prompts, its questions and its commands. No I/O.

mod catalog;
mod pattern;
mod profile;
mod reading;
mod saving;
mod script;
#[cfg(test)]
mod tests;
mod wait;

pub use catalog::{Error, Profiles};
pub use pattern::Pattern;
pub use profile::{Answer, Configure, Profile};
pub use reading::PingOutcome;
pub use saving::{ConfigComparer, SaveDecision};
pub use script::Statement;
pub use wait::assumed_wait;
