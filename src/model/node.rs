//! A node as GNS3 describes it, whether it exists yet or not.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};
use uuid::Uuid;

use super::{NodeType, Properties};

/// A node's power state.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Power {
    #[default]
    Started,
    Stopped,
    Suspended,
}

/// A position on GNS3's canvas, in pixels: the top left corner of an icon or a note.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Position {
    pub x: i32,
    pub y: i32,
}

/// All that is needed to create a node, by one request or inside a project archive.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeDescription {
    pub name: String,
    pub node_type: NodeType,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub template_id: Option<Uuid>,
    /// The id of the compute, [`Compute::LOCAL`](super::Compute::LOCAL) for the server's own.
    pub compute: String,
    pub position: Position,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    pub properties: Properties,
}
