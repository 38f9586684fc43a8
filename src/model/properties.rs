//! GNS3 node properties: an open set that differs by node type and server version.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
pub use serde_json::Value;

/// Settings by GNS3's own names, in one flat map.
///
/// It includes those that the API keeps beside `properties`, such as `console_type` and `port_name_format`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Properties(pub BTreeMap<String, Value>);

impl Properties {
    /// Returns a property that is set: GNS3 spells "unset" as null, as `""` or by leaving it out.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name).filter(|value| !value.is_null() && value.as_str() != Some(""))
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        self.get(name)?.as_u64()
    }

    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.0.insert(name.to_owned(), value.into());
    }

    /// Merges `other` into these properties. Its values take precedence.
    pub fn merge(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }
}
