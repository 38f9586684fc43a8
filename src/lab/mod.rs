//! The lab file: from text to a [`Lab`](crate::model::Lab).
//!
//! `syntax` lowers YAML and KDL to one tree with spans, and `decode` turns that tree into the model. `import` and
//! `write` go the other way.

mod decode;
mod error;
mod import;
mod jinja;
mod keys;
mod limits;
mod notation;
mod sandbox;
mod schema;
mod source;
mod starter;
mod syntax;
#[cfg(test)]
mod tests;
mod write;

pub use error::Error;
pub use import::{ConfigOutput, Description, ImportSource, ServerInventory, describe, some_of};
pub use notation::{Series, is_lab_name};
pub use schema::schema;
pub use source::{FILE_NAMES, Inputs, Source, Student, confined, find, get_parent_directory};
pub use starter::starter;
pub use syntax::Syntax;
pub use write::{literal, yaml_scalar};
