//! What is printed of a live lab for other tools: pictures and the inventory. And the starter lab.

use std::fs;

use serde_json::{Value, json};
use xtask::bed::{Machine, Version};

use crate::harness::Lab;
use crate::server;

const STOPPED: &str = "
defaults: {state: stopped}
nodes:
  R1: {template: FRR, device: ios, login: {user: \"a{{ '{{' }}b\", password: hunter2}, at: [0, -300]}
  'no': {template: VPCS, ip: 10.0.0.1/24}
  Hub: {template: Ethernet hub}
  pc[1]: {template: VPCS}
links: ['no -- Hub:e0', 'R1:eth1 -- Hub:e1']
";

#[test]
fn the_starter_lab_applies_on_every_server() {
    let _permit = Machine::hosts(2).unwrap();
    for (version, format) in Version::ALL.into_iter().zip(["yaml", "kdl", "yaml"]) {
        let lab = Lab::new(server(version), "");
        fs::remove_file(lab.path().join("lab.yaml")).unwrap();
        lab.ok(&format!("init {} --format {format}", lab.name));
        lab.apply("");
        assert!(lab.project().pings("PC1", "10.0.0.2"));
        lab.ok("test").assert_contains("reach");
    }
}

#[test]
fn a_picture_follows_the_plan_and_then_the_project() {
    let lab = Lab::new(server(Version::V3_0), STOPPED);
    lab.ok("graph --plan --format dot").assert_contains("label=\"create Hub\"").assert_contains(" -> ");
    assert!(lab.projects().is_empty());
    let places = |flags: &str| -> Vec<Value> {
        let diagram = lab.ok(&format!("graph --json {flags}")).json();
        diagram["nodes"].as_array().unwrap().iter().map(|node| node["at"].clone()).collect()
    };
    let laid_out = places("");
    lab.apply("");
    assert_eq!(places(""), laid_out);
    lab.ok("graph --plan").assert_contains("no steps");

    let project = lab.project();
    for node in ["R1", "Hub"] {
        project.api.put(&project.node_path(node), &json!({"x": 777, "y": 555})).unwrap();
    }
    assert_eq!(places("")[..3], [json!({"x": 0, "y": -300}), laid_out[1].clone(), json!({"x": 777, "y": 555})]);
    assert_eq!(places("--offline"), laid_out);
}

#[test]
fn the_inventory_has_live_consoles_and_no_password() {
    let lab = Lab::new(server(Version::V2_2), STOPPED);
    lab.run("inventory").assert_exit_code(1).assert_contains("labctl apply");
    lab.apply("");
    let (yaml, inventory) = (lab.ok("inventory").stdout, lab.ok("inventory --json").json());
    assert_eq!(serde_saphyr::from_str::<Value>(&yaml).unwrap(), inventory);
    assert!(!yaml.contains("hunter2") && !yaml.contains("Hub") && yaml.contains("\"no\":"), "{yaml}");

    let (project, all) = (lab.project(), &inventory["all"]);
    for (host, node) in [("R1", "R1"), ("no", "no"), ("pc_1_", "pc[1]")] {
        assert_eq!(all["hosts"][host]["ansible_port"], project.node(node)["console"]);
    }
    assert_eq!(all["hosts"]["R1"]["ansible_network_os"], "cisco.ios.ios");
    assert_eq!(all["hosts"]["R1"]["ansible_user"], "a{{ '{' }}{b");
    assert_eq!(all["children"]["template_frr"], json!({"hosts": {"R1": null}}));

    project.api.post(&format!("{}/close", project.path), &json!({})).unwrap();
    lab.run("inventory").assert_exit_code(1).assert_contains("is closed");
}
