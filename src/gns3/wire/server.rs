//! Templates and computes.

use serde::Deserialize;
use uuid::Uuid;

use super::or_default;
use crate::model::{self, NodeType, Properties, Value, property};

/// Template fields that are not copied to nodes.
const TEMPLATE_ONLY: [&str; 5] = ["default_name_format", "category", "created_at", "updated_at", "version"];

#[derive(Deserialize)]
pub struct Template {
    template_id: Uuid,
    name: String,
    template_type: String,
    #[serde(default, deserialize_with = "or_default")]
    builtin: bool,
    symbol: Option<String>,
    compute_id: Option<String>,
    /// Only the built-in VPCS of 2.2 nests its settings.
    #[serde(default, deserialize_with = "or_default")]
    properties: Properties,
    #[serde(flatten)]
    settings: Properties,
}

impl Template {
    pub fn into_model(self) -> Option<model::Template> {
        let mut settings = self.settings;
        settings.merge(&self.properties);
        let node_type = self.template_type.parse().ok()?;
        // 3.1 passes an appliance's default credentials to its nodes.
        let appliance = settings.0.remove("appliance_metadata").unwrap_or_default();
        for key in ["default_username", "default_password"] {
            settings.0.entry(key.to_owned()).or_insert_with(|| appliance[key].clone());
        }
        // To a cloud, an empty list means the interfaces of its host.
        if node_type == NodeType::Cloud && property::text(settings.get(property::PORT_LIST)).is_empty() {
            settings.0.remove(property::PORT_LIST);
        }
        let is_for_node = |key: &str| settings.get(key).is_some() && !TEMPLATE_ONLY.contains(&key);
        Some(model::Template {
            name: self.name,
            id: self.template_id,
            node_type,
            builtin: self.builtin,
            symbol: self.symbol.filter(|symbol| !symbol.is_empty()),
            compute: self.compute_id.filter(|id| !id.is_empty()),
            properties: Properties(settings.0.clone().into_iter().filter(|(key, _)| is_for_node(key)).collect()),
        })
    }
}

#[derive(Deserialize)]
pub struct Compute {
    compute_id: String,
    name: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    connected: bool,
    #[serde(default)]
    capabilities: Value,
}

impl Compute {
    pub fn to_model(&self) -> model::Compute {
        let id = self.compute_id.clone();
        model::Compute { name: self.name.clone().unwrap_or_else(|| id.clone()), id, connected: self.connected }
    }

    pub fn is_local_linux(&self) -> bool {
        self.compute_id == model::Compute::LOCAL
            && self.capabilities["platform"].as_str().is_none_or(|name| name.starts_with("linux"))
    }
}
