//! Captures a link's traffic, and names the faults in it.
//!
//! One tshark pass prints the fields that the packs' checks need. Each row goes through the checks and is dropped.

mod case;
mod catalog;
mod census;
mod check;
mod engine;
mod error;
mod fields;
mod names;
mod pack;
mod packet;
mod pcap;
mod place;
mod predicate;
mod report;
mod slices;
mod stream;
mod table;
mod tap;
#[cfg(test)]
mod tests;
mod tshark;
mod watch;

pub use catalog::Packs;
pub use check::{Check, Severity};
pub use engine::{Diagnosis, Listened};
pub use error::Error;
pub use fields::{FieldInfo, FieldMatches};
pub use names::Names;
pub use pack::Pack;
pub use pcap::{CaptureFile, LinkType};
pub use place::Place;
pub use report::{Analysis, Evidence, Finding, ProtocolSeen, Speaker, Verdict};
pub use table::{Query, Table};
pub use tap::{MatchResult, Recorded, Tap};
pub use tshark::Tshark;

type Result<T, E = Error> = std::result::Result<T, E>;
