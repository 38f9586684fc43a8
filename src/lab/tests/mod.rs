//! The loader as its callers see it: text in, a lab or messages out.

mod files;
mod fuzz;
mod hostile;
mod kdl;
mod meaning;
mod mistakes;
mod reports;
mod schema;

use std::path::Path;

use miette::{GraphicalReportHandler, GraphicalTheme};

use super::{Error, Inputs, Source};
use crate::model::{ConfigSpec, Lab};

/// The start of a YAML lab whose nodes need no keys.
const HEAD: &str = "name: t\ndefaults: {template: VPCS}\n";

fn load(file: impl AsRef<Path>, text: &str) -> Result<Lab, Error> {
    Source::from_text(file.as_ref(), text)?.load(&Inputs::default())
}

fn yaml(body: &str) -> Result<Lab, Error> {
    load("lab.yaml", &format!("{HEAD}{body}"))
}

#[track_caller]
fn assert_refused(result: Result<Lab, Error>, expected: &str) {
    let lines = result.err().map(|error| error.lines()).unwrap_or_default();
    assert!(matches!(&lines[..], [line] if line.contains(expected)), "expected only {expected:?}, got {lines:#?}");
}

fn drawn(error: &Error) -> String {
    let mut text = String::new();
    GraphicalReportHandler::new_themed(GraphicalTheme::none()).with_width(200).render_report(&mut text, error).unwrap();
    text
}

fn config(lab: &Lab, node: &str) -> String {
    match lab.node(node).unwrap().config.as_deref() {
        Some(ConfigSpec::Text(text)) => text.to_string(),
        Some(ConfigSpec::Address { ip, gateway: Some(gateway) }) => format!("{ip} via {gateway}"),
        Some(ConfigSpec::Address { ip, gateway: None }) => ip.to_string(),
        Some(ConfigSpec::Dhcp) => "dhcp".to_owned(),
        None => "none".to_owned(),
    }
}

fn node_names(lab: &Lab) -> Vec<&str> {
    lab.nodes.iter().map(|node| node.name.as_str()).collect()
}

/// Returns the debug output of `lab` with source spans removed.
fn meaning(lab: &Lab) -> String {
    regex::Regex::new(r"Span \{[^}]*\}").unwrap().replace_all(&format!("{lab:#?}"), "_").into_owned()
}

/// One lab that uses nearly every key, in each syntax.
const FULL_YAML: &str = include_str!("full.yaml");
const FULL_KDL: &str = include_str!("full.kdl");
