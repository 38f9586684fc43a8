//! An Ansible inventory as YAML.

use crate::lab::yaml_scalar;
use crate::model::Value;
use crate::ops::inventory::Inventory;

pub fn yaml(inventory: &Inventory) -> String {
    let mut text = "all:\n  hosts:\n".to_owned();
    for (name, host) in &inventory.all.hosts {
        text += &format!("    {}:\n", yaml_scalar(name));
        for (key, value) in serde_json::json!(host).as_object().into_iter().flatten() {
            let value = if let Value::String(text) = value { yaml_scalar(text) } else { value.to_string() };
            text += &format!("      {key}: {value}\n");
        }
    }
    text += "  children:\n";
    for (name, group) in &inventory.all.children {
        text += &format!("    {name}:\n      hosts:\n");
        text.extend(group.hosts.keys().map(|host| format!("        {}:\n", yaml_scalar(host))));
    }
    text
}
