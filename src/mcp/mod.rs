//! labctl's abilities as tools for an AI assistant, over the Model Context Protocol on stdio.
//!
//! A tool parses its arguments and calls `ops`. The mode decides which tools exist, and which plans they may run.

mod bound;
mod call;
mod mode;
mod server;
mod tools;

pub use mode::Mode;
pub use server::serve;
