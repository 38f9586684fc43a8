//! Links and their filters.

use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::or_default;
use crate::gns3::NewLink;
use crate::model::{Cable, End, Impairment, LiveLink, PortId};

const LABEL_STYLE: &str = "font-family: TypeWriter;font-size: 10.0;font-weight: bold;fill: #000000;fill-opacity: 1.0;";

#[derive(Deserialize)]
pub struct Link {
    link_id: Uuid,
    #[serde(default, deserialize_with = "or_default")]
    nodes: Vec<LinkEnd>,
    /// Before 3.1 the server stores anything here.
    #[serde(default)]
    filters: Value,
    #[serde(default, deserialize_with = "or_default")]
    suspend: bool,
    link_type: Option<String>,
}

#[derive(Deserialize)]
struct LinkEnd {
    node_id: Uuid,
    adapter_number: u32,
    port_number: u32,
}

impl Link {
    /// Whether this is a link of an open project, and not an entry in a closed one's file.
    pub fn is_loaded(&self) -> bool {
        self.link_type.is_some()
    }

    /// Returns `None` for a link that lacks an end, as one does while it is being made.
    pub fn to_model(&self) -> Option<LiveLink> {
        let end = |end: &LinkEnd| End {
            node: end.node_id,
            port: PortId { adapter: end.adapter_number, port: end.port_number },
        };
        let [a, b] = &self.nodes[..] else { return None };
        let paused = self.filters["frequency_drop"][0].is_string();
        Some(LiveLink { id: self.link_id, cable: Cable::new(end(a), end(b)), impairment: self.impairment(), paused })
    }

    pub fn impairment(&self) -> Impairment {
        read_filters(&self.filters, self.suspend)
    }
}

/// Describes a new link, for a request or an archive.
pub fn link_body(link: &NewLink) -> Value {
    let ends = link.cable.ends().iter().zip(&link.labels).map(|(end, label)| {
        json!({
            "node_id": end.node,
            "adapter_number": end.port.adapter,
            "port_number": end.port.port,
            "label": {"text": label, "style": LABEL_STYLE},
        })
    });
    let mut body = impairment_body(&link.impairment);
    body["nodes"] = ends.collect();
    body
}

/// Leaves out each filter whose first value is zero or empty: 2.2 and 3.0 drop those, and 3.1 refuses some.
pub fn impairment_body(impairment: &Impairment) -> Value {
    let filters = [
        ("delay", json!([impairment.delay_ms, impairment.jitter_ms])),
        ("packet_loss", json!([impairment.loss_percent])),
        ("corrupt", json!([impairment.corrupt_percent])),
        ("frequency_drop", json!([impairment.drop_every])),
        ("bpf", json!([impairment.drop.as_deref().unwrap_or_default().trim()])),
    ];
    let filters: Value = filters.into_iter().filter(|(_, values)| values[0] != 0 && values[0] != "").collect();
    json!({"filters": filters, "suspend": impairment.down})
}

/// Adds a filter that drops all frames, or none, to an impairment.
///
/// Its value is a string, which the GUI never writes, so a later run can tell it from a user's filter.
pub fn pause_body(impairment: &Impairment, drops_all: bool) -> Value {
    let mut body = impairment_body(impairment);
    body["filters"]["frequency_drop"] = json!([if drops_all { "-1" } else { "0" }]);
    body
}

/// Returns an impairment as it reads back from the server.
pub fn as_stored(impairment: &Impairment) -> Impairment {
    read_filters(&impairment_body(impairment)["filters"], impairment.down)
}

fn read_filters(filters: &Value, down: bool) -> Impairment {
    fn number<T: TryFrom<i64> + Default>(value: &Value) -> T {
        value.as_i64().and_then(|number| number.try_into().ok()).unwrap_or_default()
    }
    Impairment {
        delay_ms: number(&filters["delay"][0]),
        jitter_ms: number(&filters["delay"][1]),
        loss_percent: number(&filters["packet_loss"][0]),
        corrupt_percent: number(&filters["corrupt"][0]),
        drop: filters["bpf"][0].as_str().filter(|text| !text.is_empty()).map(str::to_owned),
        drop_every: number(&filters["frequency_drop"][0]),
        down,
    }
}
