//! Keeps a result small enough for a model's context.

use serde_json::Value;

const MAX_BYTES: usize = 48_000;

/// Cuts long lists and texts until the whole fits, and says where and how much.
pub fn bound(mut value: Value) -> Value {
    let whole = value.clone();
    let mut room = MAX_BYTES;
    while value.to_string().len() > MAX_BYTES && room > 0 {
        room = room * 2 / 3;
        value = cut(&whole, room);
    }
    value
}

/// A text gets `room` bytes, and a list an item for each hundred of them.
fn cut(value: &Value, room: usize) -> Value {
    match value {
        Value::String(text) if text.len() > room.max(200) => {
            let kept = &text[..text.floor_char_boundary(room.max(200))];
            format!("{kept}\n[{} more bytes left out; ask for less]", text.len() - kept.len()).into()
        }
        Value::Array(items) => {
            let kept = items.len().min((room / 100).max(1));
            let note =
                (kept < items.len()).then(|| format!("[{} more left out; ask for fewer]", items.len() - kept).into());
            items[..kept].iter().map(|item| cut(item, room)).chain(note).collect()
        }
        Value::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), cut(field, room))).collect(),
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_large_result_is_cut_and_says_so_and_a_small_one_is_not() {
        let node = json!({"name": "R1", "output": "é".repeat(5_000)});
        let cut = bound(json!({"total": 500, "nodes": vec![node.clone(); 500]}));
        assert!(cut.to_string().len() <= MAX_BYTES);
        assert_eq!(cut["total"], 500);
        assert!(cut["nodes"].as_array().unwrap().last().unwrap().as_str().unwrap().contains("more left out"));
        assert_eq!(bound(node.clone()), node);
    }
}
