//! The text of a value as it is hashed into the record.
//!
//! These strings are part of the record format: a change makes every stored digest mismatch. They are separate from
//! display text so that messages can be reworded.

use super::field::Setting;
use crate::model::{Impairment, NodeType, PortMode, Position, Power, Value, config};

/// Returns the canonical text of a field value on a node of this type and name.
pub fn format_setting(setting: &Setting, node_type: NodeType, node_name: &str) -> String {
    match setting {
        Setting::Name(text) | Setting::Symbol(text) => text.clone(),
        Setting::Power(Power::Started) => "started".to_owned(),
        Setting::Power(Power::Stopped) => "stopped".to_owned(),
        Setting::Power(Power::Suspended) => "suspended".to_owned(),
        Setting::Position(position) => format_position(*position),
        Setting::Property(value) => format_property(value),
        Setting::Vlan(PortMode::Access(vlan)) => format!("vlan {vlan}"),
        Setting::Vlan(PortMode::Trunk(1)) => "trunk".to_owned(),
        Setting::Vlan(PortMode::Trunk(native)) => format!("trunk, native vlan {native}"),
        Setting::Vlan(PortMode::Tunnel(vlan)) => format!("qinq, outer vlan {vlan}"),
        // A device that is configured on its console learns its name only from the config, so the name is included.
        Setting::Config(text) if node_type.types_config() => config::meaning(text, node_type, "").join("\n"),
        Setting::Config(text) => config::meaning(text, node_type, node_name).join("\n"),
        Setting::File(bytes) => config::file_text(bytes),
    }
}

pub fn format_position(Position { x, y }: Position) -> String {
    format!("[{x}, {y}]")
}

pub fn format_impairment(impairment: &Impairment) -> String {
    let Impairment { delay_ms, jitter_ms, loss_percent, corrupt_percent, drop, drop_every, down } = impairment;
    let parts = [
        down.then(|| "down".to_owned()),
        (*delay_ms > 0).then(|| format!("delay {delay_ms}ms")),
        (*jitter_ms > 0).then(|| format!("jitter {jitter_ms}ms")),
        (*loss_percent > 0).then(|| format!("loss {loss_percent}%")),
        (*corrupt_percent > 0).then(|| format!("corrupt {corrupt_percent}%")),
        drop.as_ref().map(|expression| format!("drop \"{}\"", escape_string(expression))),
        (*drop_every != 0).then(|| format!("drop every {drop_every}")),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    if parts.is_empty() { "clean".to_owned() } else { parts.join(", ") }
}

/// Returns the canonical text of a template name and the properties that are fixed when a node is created.
pub fn format_origin<'a>(template: &str, fixed_properties: impl Iterator<Item = (&'a String, &'a Value)>) -> String {
    fixed_properties
        .fold(template.to_owned(), |origin, (name, value)| format!("{origin}, {name} {}", format_property(value)))
}

fn format_property(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) if items.is_empty() => String::new(),
        other => other.to_string(),
    }
}

fn escape_string(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('\r', r"\r").replace('\t', r"\t")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn settings_keep_their_format_1_text() {
        for (setting, expected) in [
            (Setting::Power(Power::Suspended), "suspended"),
            (Setting::Position(Position { x: -1, y: 2 }), "[-1, 2]"),
            (Setting::Property(json!([])), ""),
            (Setting::Property(json!(["/etc/frr"])), r#"["/etc/frr"]"#),
            (Setting::Vlan(PortMode::Trunk(1)), "trunk"),
            (Setting::Vlan(PortMode::Trunk(7)), "trunk, native vlan 7"),
            (Setting::Vlan(PortMode::Tunnel(7)), "qinq, outer vlan 7"),
            (Setting::Config("# a\nset pcname PC1\nip 10.0.0.1 24\n".into()), "ip 10.0.0.1/24 0.0.0.0"),
        ] {
            assert_eq!(format_setting(&setting, NodeType::Vpcs, "PC1"), expected);
        }
    }

    #[test]
    fn impairments_keep_their_format_1_text() {
        let drop = Some("icmp\nether proto \\ip \"x\"".to_owned());
        let impairment = Impairment {
            delay_ms: 1,
            jitter_ms: 2,
            loss_percent: 3,
            corrupt_percent: 4,
            drop,
            drop_every: -1,
            down: true,
        };
        assert_eq!(
            format_impairment(&impairment),
            r#"down, delay 1ms, jitter 2ms, loss 3%, corrupt 4%, drop "icmp\nether proto \\ip \"x\"", drop every -1"#
        );
        assert_eq!(format_impairment(&Impairment::default()), "clean");
    }
}
