//! Troubleshooting exercises: faults that are verified by tests, can be undone, and never repeat for a student.
//!
//! A [`Catalog`] entry is rendered at a site in the running lab into a [`Fault`]: inject and undo edits, plus the
//! symptom, hints and answer. The fault is recorded in the [`History`] before a [`Stage`] runs the edits as a plan.

mod catalog;
mod config;
mod deal;
mod draft;
mod edit;
mod error;
mod history;
mod journal;
mod proof;
mod site;
mod stage;
#[cfg(test)]
mod tests;

pub use catalog::{Catalog, Difficulty, Entry, Label};
pub use deal::{InjectionResult, Request, Ticket, deal, unused};
pub use draft::Fault;
pub use error::Error;
pub use history::{Case, Ending, History};
pub use proof::{examine, prove};
pub use stage::Stage;
