//! Requests for the node types that the test bed cannot run.

use serde_json::{Value, json};
use uuid::Uuid;

use super::{Node, Template, node_body, update_body};
use crate::gns3::NodeUpdate;
use crate::model::{NodeDescription, NodeType, Position, Properties, Version};

fn node(node_type: NodeType, properties: Value) -> NodeDescription {
    NodeDescription {
        name: "N".to_owned(),
        node_type,
        template_id: None,
        compute: "local".to_owned(),
        position: Position::default(),
        symbol: None,
        properties: serde_json::from_value(properties).unwrap(),
    }
}

fn created(node_type: NodeType, properties: Value) -> Value {
    node_body(Uuid::nil(), &node(node_type, properties), Version::V3_1)
}

fn updated(node: &NodeDescription, properties: Value) -> Value {
    let update = NodeUpdate { properties: serde_json::from_value(properties).unwrap(), ..NodeUpdate::default() };
    update_body(&update, node, Version::V3_0)
}

fn template(kind: &str, mut settings: Value) -> Properties {
    settings["template_id"] = json!(Uuid::nil());
    (settings["name"], settings["template_type"]) = (json!("T"), json!(kind));
    serde_json::from_value::<Template>(settings).unwrap().into_model().unwrap().properties
}

#[test]
fn a_new_node_has_all_that_the_server_requires() {
    assert_eq!(created(NodeType::Dynamips, json!({"platform": "c7200"}))["properties"]["ram"], 512);
    assert_eq!(created(NodeType::Dynamips, json!({"platform": "c7200", "ram": 256}))["properties"]["ram"], 256);
    assert_eq!(created(NodeType::Vmware, json!({}))["properties"]["linked_clone"], false);
    let container = created(NodeType::Docker, json!({}));
    assert_eq!((&container["console_type"], &container["properties"]["adapters"]), (&json!("telnet"), &json!(1)));
}

#[test]
fn memory_that_is_asked_for_is_not_left_to_the_iou_image() {
    let sized = json!({"ram": 512, "use_default_iou_values": false});
    assert_eq!(created(NodeType::Iou, json!({"ram": 512}))["properties"], sized);
    let automatic = json!({"ram": 256, "use_default_iou_values": true});
    assert_eq!(created(NodeType::Iou, automatic.clone())["properties"], automatic);
    assert_eq!(updated(&node(NodeType::Iou, automatic), json!({"ram": 512}))["properties"], sized);
}

#[test]
fn cleared_port_names_are_those_of_the_type() {
    let iou = node(NodeType::Iou, json!({"port_name_format": "p{0}", "port_segment_size": 2}));
    assert_eq!(
        updated(&iou, json!({"port_name_format": null, "port_segment_size": null})),
        json!({"port_name_format": "Ethernet{segment0}/{port0}", "port_segment_size": 4})
    );
}

#[test]
fn a_factory_login_goes_from_the_appliance_to_the_top_level_and_back() {
    let settings = template("qemu", json!({"appliance_metadata": {"default_username": "admin", "vendor_name": "V"}}));
    assert_eq!(json!(settings), json!({"default_username": "admin"}));
    let body = created(NodeType::Qemu, json!(settings));
    assert_eq!(body["default_username"], "admin");
    assert_eq!(serde_json::from_value::<Node>(body).unwrap().into_model("").description.properties, settings);
}

#[test]
fn a_cloud_template_with_no_ports_leaves_them_open() {
    assert_eq!(template("cloud", json!({"ports_mapping": []})), Properties::default());
}
