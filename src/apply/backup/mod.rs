//! Backups: made before the first destructive step of a run, and read by `backup list` and `backup restore`.

mod capture;
mod store;

pub(super) use capture::select_nodes;
pub use store::{Backup, BackupStore};
