//! The planner, tested on data: each plan is run on a model of a project that panics on any broken server rule.

mod bench;
mod by_hand;
mod golden;
mod random;
mod scale;
mod simulator;
