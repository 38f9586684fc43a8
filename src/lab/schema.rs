//! The JSON Schema of a lab file, for editors.

use serde_json::{Map, Value, json};
use strum::VariantArray;

use super::keys::{self, Key, Shape};
use crate::model::{Expect, NodeType, Power};

/// Returns the schema as draft 7 JSON. It covers keys and types; the loader checks constraints between values.
pub fn schema() -> String {
    let mut schema = object(keys::LAB);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("labctl lab file");
    schema["type"] = json!("object");
    schema["required"] = json!(["name"]);
    schema["patternProperties"] = json!({ format!("^{}", keys::EXTENSION_PREFIX): true });
    schema["definitions"] = json!({ "templated": { "type": "string", "pattern": "\\{[{%#]" } });
    schema.sort_all_objects();
    format!("{schema:#}\n")
}

fn object(keys: &[Key]) -> Value {
    let property = |key: &Key| {
        let mut schema = of(key.shape);
        schema["description"] = json!(key.about);
        (key.name.to_owned(), schema)
    };
    let properties: Map<_, _> = keys.iter().map(property).collect();
    json!({ "type": ["object", "null"], "properties": properties, "additionalProperties": false })
}

fn of(shape: Shape) -> Value {
    match shape {
        Shape::Text => json!({ "type": ["string", "number", "boolean", "null"] }),
        Shape::Texts => json!({ "type": ["string", "number", "boolean", "null", "array"], "items": of(Shape::Text) }),
        Shape::Integer(min, max) => typed(json!({
            "type": ["integer", "string"], "minimum": min, "maximum": max, "pattern": "^[-+]?[0-9]+$"
        })),
        Shape::Boolean => typed(json!({ "enum": [true, false, "true", "false"] })),
        Shape::Duration => with_unit("^(0|[0-9].*[a-zµ])$"),
        Shape::Percent => with_unit("^(0|(100|[0-9]{1,2}) ?%)$"),
        Shape::Power => one_of(Power::VARIANTS),
        Shape::NodeType => one_of(NodeType::VARIANTS),
        Shape::Expect => one_of(Expect::VARIANTS),
        Shape::OneOf(words) => one_of(words),
        Shape::Position => {
            let coordinate = of(Shape::Integer(keys::COORDINATES.0, keys::COORDINATES.1));
            json!({ "type": ["array", "null"], "items": coordinate, "minItems": 2, "maxItems": 2 })
        }
        Shape::Ready => json!({ "anyOf": [{ "enum": ["prompt", "none"] }, of(Shape::Duration), object(keys::READY)] }),
        Shape::Links => {
            let mut link = object(keys::LINK);
            link["type"] = json!(["string", "object"]);
            link["required"] = json!(["link"]);
            json!({ "type": ["array", "null"], "items": link })
        }
        Shape::Any => json!({}),
        Shape::Keys(keys) => object(keys),
        Shape::Named(value) => json!({ "type": ["object", "null"], "additionalProperties": of(*value) }),
    }
}

/// Any typed value may instead be templated, or left empty.
fn typed(schema: Value) -> Value {
    json!({ "anyOf": [schema, { "$ref": "#/definitions/templated" }, { "type": "null" }] })
}

/// The schema of a string with a unit that matches `pattern`, or the integer 0.
fn with_unit(pattern: &str) -> Value {
    typed(json!({ "type": ["string", "integer"], "pattern": pattern, "minimum": 0, "maximum": 0 }))
}

fn one_of(words: &[impl ToString]) -> Value {
    typed(json!({ "enum": words.iter().map(ToString::to_string).collect::<Vec<_>>() }))
}
