//! The JSON that GNS3 speaks, to and from the model. No I/O.

mod document;
mod drawing;
mod link;
mod node;
mod server;
#[cfg(test)]
mod tests;
mod update;

use serde::{Deserialize, Deserializer};

pub use document::Document;
pub use drawing::{Drawing, drawing_body, marker_body, note_body};
pub use link::{Link, as_stored, impairment_body, link_body, pause_body};
pub use node::{Node, node_body};
pub use server::{Compute, Template};
pub use update::{not_taken, update_body};

/// 3.x sends null for what 2.2 leaves out.
pub fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(field: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(field)?.unwrap_or_default())
}
