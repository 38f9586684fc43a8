//! What labctl knows about one protocol.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::check::{Check, Seconds};
use super::tshark::is_field_name;

/// A protocol pack.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Pack {
    pub name: String,
    #[serde(default)]
    pub aliases: Vec<String>,
    #[serde(default)]
    pub description: String,
    /// The display filter for the protocol's packets.
    #[serde(default)]
    pub filter: String,
    /// tshark's names for the protocol, if the filter is not just those joined by `||`.
    #[serde(default)]
    layers: Vec<String>,
    /// The usual time between two hellos.
    pub(super) period: Option<Seconds>,
    /// A label for each field worth looking at.
    #[serde(default)]
    pub fields: IndexMap<String, String>,
    /// Display names for the numeric values of each field.
    #[serde(default)]
    pub(super) meanings: IndexMap<String, BTreeMap<u64, String>>,
    /// The fields that hold keys and passwords.
    #[serde(default)]
    pub secrets: Vec<String>,
    /// Example display filters, keyed by description.
    #[serde(default)]
    pub examples: IndexMap<String, String>,
    #[serde(default)]
    pub checks: IndexMap<String, Check>,
}

impl Pack {
    pub(super) fn is_named(&self, name: &str) -> bool {
        self.names().any(|own| own.eq_ignore_ascii_case(name))
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        [&self.name].into_iter().chain(&self.aliases).map(String::as_str)
    }

    pub(super) fn layers(&self) -> Vec<&str> {
        match &self.layers[..] {
            [] => self.filter.split("||").map(str::trim).collect(),
            layers => layers.iter().map(String::as_str).collect(),
        }
    }

    /// Merges `other`, a pack of the same name, into this pack. `secrets` can only grow.
    pub(super) fn extend(&mut self, other: Self) {
        for (own, new) in [(&mut self.description, other.description), (&mut self.filter, other.filter)] {
            if !new.is_empty() {
                *own = new;
            }
        }
        self.period = other.period.or(self.period);
        self.aliases.extend(other.aliases);
        self.layers.extend(other.layers);
        self.fields.extend(other.fields);
        self.meanings.extend(other.meanings);
        self.secrets.extend(other.secrets);
        self.examples.extend(other.examples);
        self.checks.extend(other.checks);
    }

    /// Returns the reason why the pack definition is invalid, if any.
    pub(super) fn validation_error(&self) -> Option<String> {
        let name = &self.name;
        if self.filter.is_empty() {
            return Some(format!("the new pack `{name}` needs a `filter`"));
        }
        if !self.layers().into_iter().all(|layer| is_field_name(layer) && !layer.contains('.')) {
            return Some(format!("the filter of `{name}` is more than a protocol's name, so name one under `layers`"));
        }
        self.checks.iter().find_map(|(name, check)| Some(format!("the check `{name}` {}", check.validation_error()?)))
    }
}
