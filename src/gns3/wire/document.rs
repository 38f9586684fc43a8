//! The `.gns3` file, in which the server saves a project after each change.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Drawing, Link, Node};

#[derive(Deserialize)]
pub struct Document {
    pub name: String,
    pub topology: Topology,
    /// The server always writes it, and labctl never does.
    scene_width: Option<IgnoredAny>,
}

impl Document {
    /// Whether the file is unchanged since labctl's import, meaning that the server has never opened the project.
    pub fn is_as_imported(&self) -> bool {
        self.scene_width.is_none()
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Topology {
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    pub drawings: Vec<Drawing>,
}
