//! A node's ports, and their names in GNS3 and in user input.

mod dynamips;
mod error;
mod list;
mod name_format;
mod naming;
pub mod switch;
#[cfg(test)]
mod tests;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use dynamips::fixed_card;
pub use error::PortError;
pub use list::compute;
pub use naming::{resolve, spelling};

/// A port as the API addresses it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PortId {
    pub adapter: u32,
    pub port: u32,
}

/// As a lab file names a port by number.
impl fmt::Display for PortId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{}/{}", self.adapter, self.port)
    }
}

/// What kind of cable a port takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Medium {
    Ethernet,
    Serial,
}

/// A port of a node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Port {
    pub id: PortId,
    pub name: String,
    pub short_name: String,
    pub medium: Medium,
}

impl Port {
    fn ethernet(adapter: u32, port: u32, name: impl Into<String>, short_name: impl Into<String>) -> Self {
        Self {
            id: PortId { adapter, port },
            name: name.into(),
            short_name: short_name.into(),
            medium: Medium::Ethernet,
        }
    }

    fn serial(adapter: u32, port: u32, name: impl Into<String>, short_name: impl Into<String>) -> Self {
        Self { medium: Medium::Serial, ..Self::ethernet(adapter, port, name, short_name) }
    }
}
