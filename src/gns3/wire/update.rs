//! Builds node update requests, and verifies that they were applied.

use serde_json::{Value, json};

use super::node::{place, top_level_since};
use crate::gns3::NodeUpdate;
use crate::model::{NodeDescription, Version, property};

pub fn update_body(update: &NodeUpdate, node: &NodeDescription, version: Version) -> Value {
    let mut body = json!({});
    if let Some(name) = &update.name {
        body["name"] = json!(name);
    }
    for (key, value) in changes(update, node, version) {
        place(&mut body, &key, value, version);
    }
    // With no properties in a request, 2.2 sends the compute all that the node was created with, and the compute
    // refuses those that are only for creation, such as a config.
    if version == Version::V2_2 && body != json!({}) {
        body["properties"]["name"] = json!(update.name.as_ref().unwrap_or(&node.name));
    }
    if let Some(position) = update.position {
        body["x"] = json!(position.x);
        body["y"] = json!(position.y);
    }
    if let Some(symbol) = &update.symbol {
        body["symbol"] = json!(symbol);
    }
    body
}

/// Returns the first field of `update` that was not applied. 3.x returns 200 even if it ignores a property.
pub fn not_taken(
    update: &NodeUpdate,
    before: &NodeDescription,
    after: &NodeDescription,
    version: Version,
) -> Option<String> {
    if update.name.as_ref().is_some_and(|name| *name != after.name) {
        return Some("name".to_owned());
    }
    if update.position.is_some_and(|position| position != after.position) {
        return Some("at".to_owned());
    }
    if update.symbol.is_some() && update.symbol != after.symbol {
        return Some("symbol".to_owned());
    }
    let is_taken = |key: &str, wanted: &Value| {
        let now = after.properties.get(key);
        // The server normalizes many values, so any change counts as applied.
        now != before.properties.get(key) || means_the_same(wanted, now.unwrap_or(&Value::Null))
    };
    changes(update, before, version).find(|(key, wanted)| !is_taken(key, wanted)).map(|(key, _)| key)
}

/// Returns the properties that can be changed on this version, with the values to send.
fn changes(update: &NodeUpdate, node: &NodeDescription, version: Version) -> impl Iterator<Item = (String, Value)> {
    let mut properties = update.properties.clone();
    property::add_implied(&mut properties, node.node_type);
    let exists = move |key: &str| top_level_since(key).is_none_or(|since| since <= version);
    properties.0.into_iter().filter(move |(key, _)| !property::is_base_config(key) && exists(key)).filter_map(
        |(key, value)| {
            let value = if value.is_null() { blank(&key, node)? } else { value };
            Some((key, value))
        },
    )
}

/// Returns the value that clears a property, because the controller does not pass a null on.
fn blank(key: &str, node: &NodeDescription) -> Option<Value> {
    match (property::default(key, node.node_type), node.properties.get(key)?) {
        (Some(default), _) if !default.is_null() => Some(default),
        _ if key == "console_type" => Some(json!("none")),
        (_, Value::String(_)) => Some(json!("")),
        (_, Value::Bool(_)) => Some(json!(false)),
        (_, Value::Array(_)) => Some(json!([])),
        (_, Value::Object(_) | Value::Number(_) | Value::Null) => None,
    }
}

/// Compares values, allowing for the server adding defaults and adding or removing a path's directories.
fn means_the_same(sent: &Value, stored: &Value) -> bool {
    let is_tail = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|directory| directory.ends_with('/'));
    match (sent, stored) {
        (Value::String(a), Value::String(b)) => a.trim() == b.trim() || is_tail(a, b) || is_tail(b, a),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| means_the_same(a, b)),
        (Value::Object(a), Value::Object(_)) => a.iter().all(|(key, value)| means_the_same(value, &stored[key])),
        (_, Value::Null) => sent.is_null() || sent == "" || *sent == json!([]),
        _ => sent == stored,
    }
}
