//! The test bed: [`setup`] installs real GNS3 servers, [`bed`] runs them, and [`bench`](mod@bench) races labctl on them.

pub mod bed;
pub mod bench;
mod cache;
pub mod command;
pub mod python;
pub mod setup;
