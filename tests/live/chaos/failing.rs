//! Steps that the server or the disk refuses.

use serde_json::Value;
use xtask::bed::{Machine, Version};

use super::{assert_converged_and_unlocked, finish, spawn};
use crate::harness::{Lab, Run, text};
use crate::proxy::{self, InjectedFailure};
use crate::server;

fn labels(run: &Run, key: &str) -> Vec<String> {
    let label = |step: &Value| format!("{} {}", text(&step["action"]), text(&step["target"]));
    let mut labels: Vec<_> = run.json()[key].as_array().unwrap().iter().map(label).collect();
    labels.sort();
    labels
}

#[test]
fn a_node_that_is_refused_fails_alone_even_in_an_import() {
    let file = |bad: &str| {
        let nodes =
            format!("{{PC1..2: {{template: VPCS, state: stopped}}, SW1: {{template: Ethernet switch}}, {bad}}}");
        format!("nodes: {nodes}\nlinks: [PC1..2 -- SW1:e1..2, Bad:eth0 -- SW1:e0]")
    };
    for version in [Version::V2_2, Version::V3_0] {
        let lab =
            Lab::new(server(version), &file("Bad: {template: FRR, state: stopped, properties: {platform: sideways}}"));
        let run = lab.run("apply --yes --json").assert_exit_code(1);
        assert_eq!(labels(&run, "failed"), ["create Bad"], "{run}");
        assert_eq!(labels(&run, "left"), ["link Bad:eth0 -- SW1:e0"]);
        assert_eq!(lab.projects(), [lab.name.as_str()]);
        let project = lab.project();
        assert_eq!(project.cables(), ["PC1:0/0 SW1:0/1", "PC2:0/0 SW1:0/2"]);

        lab.edit(&file("Bad: {template: FRR, state: stopped}"));
        assert_eq!(lab.apply(""), ["create Bad", "link Bad:eth0 -- SW1:e0"]);
        assert_converged_and_unlocked(&lab);
    }
}

#[test]
fn a_failed_backup_prevents_every_step() {
    let host = |name: &str, line: &str| format!("{name}: {{template: VPCS, state: stopped, config: echo {line}}}");
    let lab = Lab::new(server(Version::V2_2), &format!("nodes: {{{}, {}}}", host("A", "first"), host("B", "second")));
    lab.apply("");
    lab.write(".labctl/backups", "a file where the directory belongs");
    lab.edit(&format!("nodes: {{{}, {}}}", host("A", "changed"), host("C", "new")));
    lab.run("apply --yes").assert_exit_code(1).assert_contains("cannot write");
    assert_eq!(lab.project().names(), ["A", "B"]);
    assert!(lab.project().startup_config("A").contains("first"));

    std::fs::remove_file(lab.path().join(".labctl/backups")).unwrap();
    lab.apply("");
    assert!(lab.backups().contains("echo first") && lab.backups().contains("echo second"));
}

#[test]
fn a_link_that_cannot_be_reset_is_made_again() {
    let _permit = Machine::hosts(2).unwrap();
    let file = |loss: u8| {
        let nodes = "{PC1..2: {template: VPCS, ip: '10.0.0.{{ i }}/24'}, SW: {template: Ethernet switch}}";
        format!("nodes: {nodes}\nlinks: [{{link: PC1 -- SW:e1, loss: {loss}%}}, PC2 -- SW:e2]")
    };
    let lab = Lab::new(server(Version::V3_0), &file(100));
    lab.ok("apply --yes");
    lab.edit(&file(0));
    let url = proxy::start(lab.server, |request| request.ends_with("/reset").then_some(InjectedFailure::Refused));
    finish(spawn(&lab, "apply --yes", &url)).assert_exit_code(0);
    assert!(lab.project().pings("PC1", "10.0.0.2"));
    assert_converged_and_unlocked(&lab);
}
