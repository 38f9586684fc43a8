//! A node's fields as the text that is compared and hashed.

use std::sync::Arc;

use super::canonical;
use super::verdict::FieldCategory;
use crate::model::port::switch;
use crate::model::{FieldKey, LiveNode, PortMode, Position, Power, Value, config, property};

/// A value that a field can be given.
#[derive(Clone, Debug)]
pub enum Setting {
    Name(String),
    Power(Power),
    Position(Position),
    Symbol(String),
    Property(Value),
    Vlan(PortMode),
    Config(Arc<str>),
    File(Arc<[u8]>),
}

impl Setting {
    /// Formats the value for display.
    pub fn shown(&self) -> String {
        match self {
            Self::Name(text) | Self::Symbol(text) => text.clone(),
            Self::Power(power) => power.to_string(),
            Self::Position(Position { x, y }) => format!("[{x}, {y}]"),
            Self::Property(value) => property::text(Some(value)),
            Self::Vlan(mode) => mode.to_string(),
            Self::Config(text) => text.to_string(),
            Self::File(bytes) => config::file_text(bytes),
        }
    }
}

/// The live value of a field. A node's origin has none.
pub fn live(key: &FieldKey, node: &LiveNode) -> Option<Setting> {
    let description = &node.description;
    let file = |path: &str| node.files.get(path).map_or("", String::as_str);
    Some(match key {
        FieldKey::Origin => return None,
        FieldKey::Name => Setting::Name(description.name.clone()),
        FieldKey::Power => Setting::Power(node.power),
        FieldKey::Position => Setting::Position(description.position),
        FieldKey::Symbol => Setting::Symbol(description.symbol.clone().unwrap_or_default()),
        FieldKey::Property(name) => Setting::Property(description.properties.get(name).cloned().unwrap_or_default()),
        FieldKey::Vlan(port) => Setting::Vlan(switch::mode(&description.properties, *port)),
        FieldKey::File(path) => Setting::File(file(path).as_bytes().into()),
        FieldKey::Config => Setting::Config(match unmangled_config(node) {
            Some(text) => text.into(),
            None => file(&config::path(description)?).into(),
        }),
    })
}

/// The live value of a field as it is compared.
pub fn observed(key: &FieldKey, node: &LiveNode) -> String {
    let description = &node.description;
    live(key, node)
        .map(|value| canonical::format_setting(&value, description.node_type, &description.name))
        .unwrap_or_default()
}

/// Returns the repaired config, if a run was interrupted between renaming `node` and rewriting its config.
pub fn unmangled_config(node: &LiveNode) -> Option<String> {
    let stash = node.files.get(config::RENAME_STASH)?;
    config::recover_from_rename_backup(node.files.get(&config::path(&node.description)?)?, stash, &node.description)
}

pub fn nature(key: &FieldKey) -> FieldCategory {
    match key {
        FieldKey::Config | FieldKey::File(_) => FieldCategory::Config,
        FieldKey::Position => FieldCategory::Position,
        _ => FieldCategory::Structure,
    }
}
