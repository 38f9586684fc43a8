//! The parts of a node that are compared, recorded and masked one by one.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::End;

/// One separately compared part of a node.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum FieldKey {
    Name,
    /// What the node was built from and where; it cannot change in place.
    Origin,
    Power,
    Position,
    Symbol,
    Config,
    Property(String),
    File(String),
    /// The VLAN setting of this port of a built-in switch.
    Vlan(u32),
}

impl fmt::Display for FieldKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name => f.write_str("name"),
            Self::Origin => f.write_str("template"),
            Self::Power => f.write_str("state"),
            Self::Position => f.write_str("at"),
            Self::Symbol => f.write_str("symbol"),
            Self::Config => f.write_str("config"),
            Self::Property(name) => write!(f, "properties.{name}"),
            Self::File(path) => write!(f, "files.{path}"),
            Self::Vlan(port) => write!(f, "vlan.e{port}"),
        }
    }
}

impl FromStr for FieldKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let key = match text.split_once('.') {
            Some(("properties", name)) => Some(Self::Property(name.to_owned())),
            Some(("files", path)) => Some(Self::File(path.to_owned())),
            Some(("vlan", port)) => port.strip_prefix('e').and_then(|number| number.parse().ok()).map(Self::Vlan),
            _ => [Self::Name, Self::Origin, Self::Power, Self::Position, Self::Symbol, Self::Config]
                .into_iter()
                .find(|key| key.to_string() == text),
        };
        key.ok_or_else(|| format!("unknown field `{text}`"))
    }
}

impl From<FieldKey> for String {
    fn from(key: FieldKey) -> Self {
        key.to_string()
    }
}

impl TryFrom<String> for FieldKey {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// A part of a lab that an unresolved fault has changed. A plan neither reverts nor reports it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mask {
    Field {
        node: String,
        field: FieldKey,
    },
    /// Whatever link is, or should be, on this port.
    Port(End),
}
