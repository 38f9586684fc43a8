//! The nouns of labctl, and what each node type and server version can do. No I/O.

pub mod config;
mod field;
mod lab;
mod link;
mod live;
mod node;
mod node_type;
mod plain;
pub mod port;
mod problem;
mod properties;
pub mod property;
mod record;
pub mod secret;
pub mod spreadsheet;
mod template;
mod test;
mod version;

pub use field::{FieldKey, Mask};
pub use lab::{ConfigSpec, EndSpec, Lab, LinkSpec, Login, NodeSpec, NoteSpec, Ready, TemplateBase, TemplateSpec};
pub use link::{Cable, End, Impairment, PortMode, VLANS, is_vlan};
pub use live::{Compute, Live, LiveDrawing, LiveLink, LiveNode, Project};
pub use node::{NodeDescription, Position, Power};
pub use node_type::NodeType;
pub use plain::{with_causes, with_help};
pub use port::{Medium, Port, PortId};
pub use problem::{Problem, Span, Spanned, did_you_mean};
pub use properties::{Properties, Value};
pub use record::{Digest, Field, LinkRecord, NodeRecord, NoteRecord, Pending, Process, Record, RecordError};
pub use template::Template;
pub use test::{Expect, PingTarget, TestKind, TestSpec};
pub use version::Version;
