//! Changing a project. This is the only code that changes a topology.
//!
//! A [`Reconciler`] proposes a plan for a [`PlanRequest`], and carries it out under the project's lock.

mod act;
mod backup;
mod blueprint;
mod claim;
mod error;
mod event;
mod imports;
mod job;
pub mod lock;
mod observe;
mod process;
mod reconciler;
mod record;
mod restore;
mod run;
mod saving;
mod state;
mod switch_guard;
mod volumes;
mod walk;

pub use backup::{Backup, BackupStore};
pub use error::Error;
pub use event::{Event, Failure, Outcome, StepLabel};
pub use job::{Operation, PlanRequest, PreparedPlan, RestoreSources};
pub use observe::ServerSnapshot;
pub use reconciler::{Approval, Reconciler};
pub use state::{StateDir, acquire_file_lock};
