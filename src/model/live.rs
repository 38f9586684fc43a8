//! What a server holds now: all that planning reads from it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Cable, Digest, FieldKey, Impairment, NodeDescription, Port, Position, Power, Record, Template, Version};

/// A server, and the lab's project on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Live {
    pub version: Version,
    pub templates: Vec<Template>,
    /// Left empty unless the lab names a compute.
    #[serde(default)]
    pub computes: Vec<Compute>,
    /// Images that a node yet to be made needs, and that the server was seen to lack.
    #[serde(default)]
    pub missing_images: BTreeSet<String>,
    /// In `observe` output, the original digest of each node field that has a masked secret.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub concealed: BTreeMap<Uuid, BTreeMap<FieldKey, Digest>>,
    /// In `observe` output, the node files that exist and whose content was not read.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub unread_files: BTreeSet<(Uuid, String)>,
    pub project: Option<Project>,
}

/// A machine that runs nodes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compute {
    pub id: String,
    pub name: String,
    pub connected: bool,
}

impl Compute {
    /// The id of the compute inside the server itself.
    pub const LOCAL: &str = "local";
}

/// A GNS3 project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Project {
    pub id: Uuid,
    pub name: String,
    pub open: bool,
    pub auto_close: bool,
    /// In order of name.
    pub nodes: Vec<LiveNode>,
    pub links: Vec<LiveLink>,
    /// Without labctl's lock.
    pub drawings: Vec<LiveDrawing>,
    pub record: Option<Record>,
    /// Whether the project has labctl's lock marker. Planning ignores this.
    #[serde(skip)]
    pub locked: bool,
}

impl Project {
    pub fn node(&self, name: &str) -> Option<&LiveNode> {
        self.nodes.iter().find(|node| node.description.name == name)
    }

    /// Whether no request can read a node's files: another compute serves them only while the project is open.
    pub fn hides_files_of(&self, node: &LiveNode) -> bool {
        !self.open && node.description.compute != Compute::LOCAL
    }
}

/// A node that exists.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LiveNode {
    pub id: Uuid,
    #[serde(flatten)]
    pub description: NodeDescription,
    /// Always `Stopped` in a closed project. In an open project, built-in types are `Started`.
    pub power: Power,
    /// The server's list, or a computed one when the project is closed.
    pub ports: Vec<Port>,
    /// Where a telnet or VNC client reaches the console: host and port.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub console: Option<(String, u16)>,
    /// Whether someone locked it in the GUI, which blocks deletion.
    #[serde(default)]
    pub locked: bool,
    /// The requested files that exist, by path in the node's directory. See [`config::file_text`].
    ///
    /// [`config::file_text`]: super::config::file_text
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
}

impl LiveNode {
    /// The name that labctl gives some nodes while it creates them.
    pub fn temporary_name(id: Uuid) -> String {
        format!("new-{id}")
    }

    pub fn has_temporary_name(&self) -> bool {
        self.description.name == Self::temporary_name(self.id)
    }
}

/// A link that has both its ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LiveLink {
    pub id: Uuid,
    pub cable: Cable<Uuid>,
    #[serde(default)]
    pub impairment: Impairment,
    /// Whether labctl has blocked it while a switch gets a link. `impairment` is what it has otherwise.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub paused: bool,
}

/// A shape, picture or text on the canvas.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LiveDrawing {
    pub id: Uuid,
    /// The text content, if the drawing is a note.
    pub text: Option<String>,
    pub position: Position,
    /// In `observe` output, the original digest of a text that has a masked secret.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub concealed: Option<Digest>,
    /// Whether someone locked it in the GUI.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub locked: bool,
    /// Only backups store it, as it can be large and is not masked.
    #[serde(skip)]
    pub image: DrawingImage,
}

/// The appearance of a drawing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DrawingImage {
    pub svg: String,
    pub z: i32,
    pub rotation: i32,
}

impl LiveDrawing {
    pub fn new(id: Uuid, text: Option<String>, position: Position) -> Self {
        Self { id, text, position, concealed: None, locked: false, image: DrawingImage::default() }
    }
}
