//! `labctl test`, and the ways in which a grade could lie.

use std::fs;

use serde_json::json;
use xtask::bed::{Machine, Version};

use crate::harness::{Lab, Project, Run, text};
use crate::server;

/// Each result of `test --json` as `name: outcome`.
pub fn outcomes(run: &Run) -> Vec<String> {
    let results = run.json();
    let tests = results["tests"].as_array().unwrap().iter();
    tests.map(|test| format!("{}: {}", text(&test["name"]), text(&test["outcome"]))).collect()
}

const HOSTS: &str = r#"
defaults: {template: VPCS}
nodes:
  Hub: {template: Ethernet hub}
  PC1..3: {ip: "10.0.0.{{ i }}/24"}
  Blank: {}
  Spare: {ip: 10.0.0.9/24, state: stopped}
links:
  - PC1..3 -- Hub:e1..3
  - Blank -- Hub:e4
tests:
  "=a<b & \"c\"": {from: PC1, ping: PC2, points: 3}
  fixed: {from: PC1, ping: 10.0.0.2}
  nobody: {from: PC2, ping: 10.0.0.77, points: 2}
  off: {from: PC3, ping: 10.0.0.9, expect: fail}
  leak: {from: PC1, ping: 10.0.0.3, expect: fail}
  leak-back: {from: PC2, ping: PC1, expect: fail, within: 1m}
  mask: {from: PC1, run: show ip, matches: '^IP/MASK +: 10.0.0.1/24$'}
  no-dhcp: {from: PC1, run: show ip, matches: DHCP, expect: fail}
  typo: {from: PC1, run: shwo ip, matches: DHCP, expect: fail}
  no-gateway: {from: PC1, ping: 10.9.9.9, expect: fail}
  self: {from: PC1, ping: 10.0.0.1}
  no-source: {from: Blank, ping: PC1, expect: fail}
  no-target: {from: PC1, ping: Blank, expect: fail}
  from-stopped: {from: Spare, ping: PC1, expect: fail, within: 1h}
  to-stopped: {from: PC1, ping: Spare, expect: fail}
  from-hub: {from: Hub, ping: PC1}
"#;

#[test]
fn only_evidence_earns_points() {
    let _permit = Machine::hosts(4).unwrap();
    let lab = Lab::new(server(Version::V3_0), HOSTS);
    lab.run("test fixed")
        .assert_exit_code(3)
        .assert_contains("the server has no project")
        .assert_contains("0 of 1 points");
    lab.apply("");
    let run = lab.run("test --json --junit out/junit.xml --csv grades.csv").assert_exit_code(3);
    let decided = ["=a<b & \"c\": pass", "fixed: pass", "nobody: fail", "off: pass", "leak: fail", "leak-back: fail"];
    let untested = ["typo", "no-gateway", "self", "no-source", "no-target", "from-stopped", "to-stopped", "from-hub"];
    let found = outcomes(&run);
    assert_eq!(found[..6], decided, "{run}");
    assert_eq!(found[6..8], ["mask: pass", "no-dhcp: pass"], "{run}");
    assert_eq!(found[8..], untested.map(|name| format!("{name}: could_not_test")), "{run}");

    let read = |path: &str| fs::read_to_string(lab.path().join(path)).unwrap();
    let (sheet, xml) = (read("grades.csv"), read("out/junit.xml"));
    assert!(sheet.starts_with("student,project,points,possible,\"'=a<b & \"\"c\"\"\",fixed,"), "{sheet}");
    assert!(sheet.contains(&format!("\n,{},7,19,3,1,0,1,0,0,1,1,could not test,", lab.name)), "{sheet}");
    let junit = roxmltree::Document::parse(&xml).unwrap();
    let failure = junit.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert!(failure.text().unwrap().contains("host (10.0.0.77) not reachable"), "{xml}");
    lab.run("test fixd --csv grades.csv").assert_exit_code(1).assert_contains("did you mean `fixed`?");
    assert_eq!(read("grades.csv"), sheet);
    lab.ok("test fixed --transcripts").assert_contains("bytes from 10.0.0.2");
    lab.run("test fixed --junit grades.csv/x")
        .assert_exit_code(1)
        .assert_contains("1 passed")
        .assert_contains("cannot write");

    // A node as the target follows it to a new address. A ping to the old one does not.
    let project = lab.project();
    project.send_command("PC2", "ip 10.0.0.22/24");
    let run = Run::of(lab.command("test --json fixed").arg("=a<b & \"c\"")).assert_exit_code(3);
    assert_eq!(outcomes(&run), ["=a<b & \"c\": pass", "fixed: fail"]);

    // Neither unplugging a host nor stopping it isolates it.
    let (_, link) = project.links().into_iter().find(|(cable, _)| cable.contains("PC3")).unwrap();
    project.api.delete(&format!("{}/links/{link}", project.path)).unwrap();
    lab.run("test leak").assert_exit_code(3).assert_contains("PC3 is unplugged, so the silence proves nothing");
    project.power("PC3", "stop");
    lab.run("test leak").assert_exit_code(3).assert_contains("PC3 is stopped, so the silence proves nothing");

    project.api.post(&format!("{}/close", project.path), &json!({})).unwrap();
    lab.run("test")
        .assert_exit_code(3)
        .assert_contains("the project is closed")
        .assert_contains("0 passed, 0 failed, 16 could not be tested");
    lab.edit("nodes: {}");
    lab.run("test").assert_exit_code(1).assert_contains("no tests");
}

#[test]
fn a_class_gets_a_row_and_a_suite_for_each_student() {
    let _permit = Machine::hosts(2).unwrap();
    let yaml = r#"
nodes: {PC1: {template: VPCS, ip: "10.{{ student.n }}.0.1/24"}}
tests: {address: {from: PC1, run: show ip, matches: "10.{{ student.n }}.0.1/24", points: 2}}"#;
    let lab = Lab::new(server(Version::V2_2), yaml);
    lab.write("class.csv", "id,n\nright,1\nwrong,2\nabsent,3\n");
    lab.ok("apply --yes --roster class.csv --student right --student wrong");
    Project::named(lab.server, &format!("{}-wrong", lab.name)).unwrap().send_command("PC1", "clear ip");
    lab.run("test --roster class.csv --csv grades.csv --junit junit.xml").assert_exit_code(3);

    let read = |path: &str| fs::read_to_string(lab.path().join(path)).unwrap().replace(&lab.name, "lab");
    let rows = "right,lab-right,2,2,2\nwrong,lab-wrong,0,2,0\nabsent,lab-absent,0,2,could not test\n";
    assert_eq!(read("grades.csv"), format!("student,project,points,possible,address\n{rows}"));
    let xml = read("junit.xml");
    let junit = roxmltree::Document::parse(&xml).unwrap();
    let suites: Vec<_> = junit.root_element().children().filter_map(|suite| suite.attribute("name")).collect();
    assert_eq!(suites, ["lab-right", "lab-wrong", "lab-absent"]);
}
