//! Commands report success only for a result that is correct and complete.

use std::fs::File;

use serde_json::json;
use xtask::bed::{Machine, Version, sandbox};

use crate::harness::{Lab, Run};
use crate::server;

#[test]
fn ping_of_a_named_node_fails_if_another_node_replies() {
    const TOPOLOGY: &str = "
nodes:
  SW: {template: Ethernet switch}
  PC1: {template: VPCS, ip: 10.0.0.1/24}
  Server: {template: VPCS, ip: 10.0.0.2/24}
  Other: {template: VPCS}
links: ['PC1 -- SW:e1', 'Other -- SW:e2']
tests: {reach: {from: PC1, ping: Server}}
";
    let _permit = Machine::hosts(3).unwrap();
    let lab = Lab::new(server(Version::V2_2), TOPOLOGY);
    lab.apply("");
    let project = lab.project();
    project.send_command("Other", "ip 10.0.0.2/24");
    assert!(project.pings("PC1", "10.0.0.2"));

    let run = lab.run("test --json").assert_exit_code(3).assert_contains("no chain of links leads to Server");
    assert_eq!(run.json()["tests"][0]["outcome"], "fail", "{run}");

    project.plug([("Server", 0), ("SW", 3)]);
    let run = lab.run("test --json").assert_exit_code(3).assert_contains("Other has that address as well as Server");
    assert_eq!(run.json()["tests"][0]["outcome"], "could_not_test", "{run}");

    project.send_command("Other", "clear ip");
    project.send_command("PC1", "clear arp");
    assert_eq!(lab.ok("test --json").json()["tests"][0]["outcome"], "pass");
}

#[test]
fn plan_from_matches_the_live_plan_when_the_file_compares_a_new_config() {
    let _permit = Machine::hosts(1).unwrap();
    let lab = Lab::new(server(Version::V2_2), "nodes: {PC1: {template: VPCS}}");
    lab.apply("");
    let project = lab.project();
    project.send_command("PC1", "ip 10.0.0.9/24");
    project.send_command("PC1", "save");
    lab.write("observed.json", &lab.ok("observe").stdout);

    lab.edit("nodes: {PC1: {template: VPCS, ip: 10.0.0.1/24}}");
    let live_plan = lab.ok("plan").assert_contains("its `config` was changed in GNS3");
    assert_eq!(lab.ok("plan --from observed.json").stdout, live_plan.stdout);
}

#[test]
fn failed_write_to_stdout_exits_with_an_error() {
    let lab = Lab::new(server(Version::V2_2), "nodes: {PC1..2: {template: VPCS}}\nlinks: [PC1 -- PC2]");
    for args in ["graph --offline", "plan --json", "schema"] {
        assert!(!lab.ok(args).stdout.is_empty(), "`{args}` printed nothing");
        let full_device = File::options().write(true).open("/dev/full").unwrap();
        Run::of(lab.command(args).stdout(full_device)).assert_exit_code(1).assert_contains("standard output");
    }
}

#[test]
fn exec_reports_the_exit_status_of_a_linux_command() {
    sandbox::require_active().unwrap();
    let _permit = Machine::reserve_containers(1, 0).unwrap();
    let lab = Lab::new(server(Version::V2_2), "nodes: {Host: {template: Linux container, device: linux}}");
    lab.apply("");

    let run = lab.run("exec Host --json -- false").assert_exit_code(3);
    assert_eq!(run.json()["nodes"][0], json!({"node": "Host", "output": "", "refused": true, "error": null}));
    lab.run("exec Host -- cat /nonexistent").assert_exit_code(3).assert_contains("No such file");
    assert_eq!(lab.ok("exec Host -- echo hello").stdout, "hello\n");
}
