//! The GNS3 server versions, and the differences between them that shape a plan.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::NodeType;

/// A line of GNS3 server releases that behave alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Version {
    #[serde(rename = "2.2")]
    V2_2,
    #[serde(rename = "3.0")]
    V3_0,
    #[serde(rename = "3.1")]
    V3_1,
}

impl Version {
    /// Whether a started node of `node_type` can be renamed without stopping.
    pub fn renames_running(self, node_type: NodeType) -> bool {
        !node_type.has_power() || self == Self::V2_2 && node_type.renames_in_memory()
    }

    /// Whether two link creations at once, or one beside a start, can be handed the same UDP port.
    pub fn races_on_links(self) -> bool {
        self == Self::V3_0
    }

    /// Whether a node learns that its link has lost its last filter, or is up again, only when the link is reset.
    pub fn clears_links_by_reset(self) -> bool {
        self == Self::V3_0
    }

    /// Whether an access rule can grant one path of a project that is in a pool.
    pub fn grants_paths_in_pools(self) -> bool {
        self >= Self::V3_1
    }

    /// Whether the server has users, pools and access rules.
    pub fn has_users(self) -> bool {
        self != Self::V2_2
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::V2_2 => "2.2",
            Self::V3_0 => "3.0",
            Self::V3_1 => "3.1",
        })
    }
}
