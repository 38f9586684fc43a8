//! One function for each command. The CLI and the MCP server both call these, and hold no logic of their own.

mod active_faults;
pub mod analyze;
pub mod backup;
pub mod change;
pub mod check;
pub mod class;
pub mod consoles;
mod context;
pub mod create;
pub mod edit;
mod error;
pub mod fault;
pub mod graph;
mod input;
pub mod inspect;
pub mod inventory;
pub mod logging;
pub mod output;
pub mod pick;
pub mod saved_plan;
mod workspace;

pub use context::{Context, LabResult};
pub use error::Error;
pub use workspace::{Selection, Workspace};
