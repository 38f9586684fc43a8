//! `labctl exec`. The OSPF example runs it on routers.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::json;
use xtask::bed::{Machine, Version};

use crate::harness::{Lab, Project};
use crate::server;

/// Types a line with no Enter on the node's own telnet port, and stays connected.
pub fn half_type(project: &Project, node: &str, keys: &str) -> TcpStream {
    let mut console = project.console(node);
    console.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    console.write_all(keys.as_bytes()).unwrap();
    let mut seen = Vec::new();
    while !String::from_utf8_lossy(&seen).contains(keys) {
        let mut byte = [0];
        console.read_exact(&mut byte).unwrap();
        seen.extend(byte);
    }
    console
}

#[test]
fn a_command_runs_on_many_nodes() {
    let _permit = Machine::hosts(3).unwrap();
    let nodes = "nodes:
  PC1: {template: VPCS, ip: 10.0.0.1/24}
  PC2..3: {template: VPCS}
  PCHub: {template: Ethernet hub}
  Spare: {template: VPCS, state: stopped}";
    let lab = Lab::new(server(Version::V2_2), nodes);
    lab.run("exec PC1 -- echo hi").assert_exit_code(1).assert_contains("the server has no project");
    lab.apply("");

    let _person = half_type(&lab.project(), "PC1", "clear ip");
    assert_eq!(lab.ok("exec PC1 -- echo hi there").stdout, "hi there\n");
    lab.ok("exec PC1 -- show ip").assert_contains("10.0.0.1/24");

    let three = "--- PC1 ---\nhi\n--- PC2 ---\nhi\n--- PC3 ---\nhi\n";
    for nodes in ["PC*", "PC1..3", "PC3 PC[12] PC1"] {
        assert_eq!(lab.ok(&format!("exec {nodes} -- echo hi")).stdout, three);
    }
    let paged = lab.ok("exec PC2 -- ?").stdout;
    assert!(paged.contains("trace HOST") && !paged.contains("Press any key") && !paged.contains("PC2>"), "{paged}");

    let run = lab.run("exec Spare PC2 --json -- echo hi").assert_exit_code(1).assert_contains("Spare is stopped");
    assert_eq!(run.json()["nodes"][0], json!({"node": "PC2", "output": "hi", "refused": false, "error": null}));
    lab.run("exec PC2 -- ehco").assert_exit_code(3).assert_contains("Bad command");
    lab.run("exec PCHub -- echo").assert_exit_code(1).assert_contains("PCHub has no console");

    // One wrong name, and nothing is typed anywhere.
    for wrong in ["PC7", "R*", "PC1..4"] {
        lab.run(&format!("exec PC1 {wrong} -- clear ip"))
            .assert_exit_code(1)
            .assert_contains("the project has no node");
    }
    lab.ok("exec PC1 -- show ip").assert_contains("10.0.0.1/24");
    lab.run("exec PC1 show ip").assert_exit_code(1).assert_contains("write it after `--`");

    lab.ok("stop PC2..3 Sp*");
    assert_eq!(["PC1", "PC2", "PC3"].map(|name| lab.project().node(name)["status"] == "stopped"), [false, true, true]);
}
