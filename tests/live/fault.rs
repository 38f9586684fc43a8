//! `labctl fault`: every entry of the catalogue, and an exercise from ticket to undo.
//!
//! `cargo xtask faults` sets `LABCTL_FAULTS` to `all` or to some keys, and everything runs on both versions. Without
//! it, each test runs on one version, and takes a seeded sample of the catalogue.

mod catalogue;
mod exercise;
mod integrity;

use std::env;

use serde_json::Value;
use xtask::bed::Version;

use crate::harness::{Lab, Run, text};

/// Two switches with a trunk. Each test has a console of its own, so that failing ones do not queue.
const SWITCHED: &str = r#"
defaults: {template: VPCS}
nodes:
  SW1..2: {template: Ethernet switch}
  PC1..2: {ip: "10.1.0.1{{ i }}/24"}
links:
  - {link: SW1:e0 -- SW2:e0, trunk: true}
  - {link: PC1 -- SW1:e1, vlan: 10}
  - {link: PC2 -- SW2:e1, vlan: 10}
"#;
const REACH: &str = "tests: {reach: {from: PC1, ping: 10.1.0.12, within: 10s}}";

fn wanted() -> String {
    env::var("LABCTL_FAULTS").unwrap_or_default()
}

fn versions(in_the_sample: Version) -> Vec<Version> {
    if wanted().is_empty() { vec![in_the_sample] } else { vec![Version::V2_2, Version::V3_0] }
}

fn list(run: &Run) -> Vec<Value> {
    run.json().as_array().unwrap().clone()
}

fn keys(run: &Run) -> Vec<String> {
    list(run).iter().map(|fault| text(&fault["issue_key"])).collect()
}

/// The latest line of the history.
fn latest(lab: &Lab) -> Value {
    list(&lab.ok("fault history --json")).pop().unwrap()
}
