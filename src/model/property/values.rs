//! The type of a property, and how its values are shown and compared.

use super::among;
use crate::model::Value;

const NUMBERS: &str = "ram cpus maxcpus adapters cpu_throttling memory console_http_port nvram clock_divisor idlemax \
    idlesleep exec_area disk0 disk1 iomem serial_adapters ethernet_adapters port_segment_size remote_console_port \
    port_number adapter_number vlan lport rport sensors power_supplies";

const FLAGS: &str = "linked_clone replicate_network_connection_state create_config_disk tpm uefi mmap sparsemem \
    auto_delete_disks l1_keepalives use_default_iou_values use_any_adapter headless legacy_networking \
    console_auto_start";

/// Converts `value` to the type that GNS3 uses for property `name`. The error names the expected type.
pub fn typed(name: &str, value: &Value) -> Result<Value, String> {
    match value {
        Value::String(text) if among(FLAGS, name) => match text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Ok(true.into()),
            "false" | "no" | "off" => Ok(false.into()),
            _ => Err(format!("`{name}` is true or false, not `{text}`")),
        },
        Value::String(text) if among(NUMBERS, name) => text
            .parse::<u64>()
            .map(Value::from)
            .ok()
            // A container may have part of a CPU.
            .or_else(|| text.parse::<f64>().ok().filter(|_| name == "cpus").map(Value::from))
            .ok_or_else(|| format!("`{name}` is a whole number, not `{text}`")),
        Value::Array(items) => items.iter().map(|item| typed(name, item)).collect(),
        Value::Object(map) => map.iter().map(|(key, item)| Ok((key.clone(), typed(key, item)?))).collect(),
        other => Ok(other.clone()),
    }
}

/// A value as it is compared and shown. Unset is empty.
pub fn text(value: Option<&Value>) -> String {
    match value {
        None | Some(Value::Null) => String::new(),
        Some(Value::String(text)) => text.clone(),
        Some(Value::Array(items)) if items.is_empty() => String::new(),
        Some(other) => other.to_string(),
    }
}

/// Whether the live value `have` satisfies the desired value `want`. GNS3 adds its own keys to list items.
pub fn satisfies(have: &Value, want: &Value) -> bool {
    let item_satisfies = |(have, want): (&Value, &Value)| match want {
        Value::Object(want) => have.is_object() && want.iter().all(|(key, want)| satisfies(&have[key], want)),
        _ => satisfies(have, want),
    };
    match (have, want) {
        (Value::Object(_), Value::Object(_)) => have == want,
        (Value::Array(have), Value::Array(want)) => {
            have.len() == want.len() && have.iter().zip(want).all(item_satisfies)
        }
        (Value::Number(have), Value::Number(want)) => have.as_f64() == want.as_f64(),
        _ => text(Some(have)) == text(Some(want)),
    }
}
