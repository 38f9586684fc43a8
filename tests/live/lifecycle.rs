//! A routed lab from creation to deletion, on every version. Routers are containers, except in tests of QEMU.

use std::collections::BTreeSet;

use serde_json::json;
use xtask::bed::{Machine, Version, sandbox};

use crate::harness::{Lab, Project, text};
use crate::server;

const ROUTED: &str = "
nodes:
  R1: {template: FRR container, files: {etc/frr/frr.conf: r1.conf}}
  R2: {template: FRR container, files: {etc/frr/frr.conf: r2.conf}}
  PC1: {template: VPCS, config: \"# PC1 is not PC10\\nip 10.1.0.2/24 10.1.0.1\"}
  PC2: {template: VPCS, ip: 10.2.0.2/24, gateway: 10.2.0.1}
  #more nodes
links:
  - R1:eth0 -- R2:eth0
  - PC1 -- R1:eth1
  - PC2 -- R2:eth1
  #more links
";

const R1_CONFIG: &str = "\
interface eth0
 ip address 10.0.0.1/30
interface eth1
 ip address 10.1.0.1/24
interface eth2
 ip address 10.3.0.1/24
ip route 10.2.0.0/24 10.0.0.2
";

const R2_CONFIG: &str = "\
interface eth0
 ip address 10.0.0.2/30
interface eth1
 ip address 10.2.0.1/24
ip route 0.0.0.0/0 10.0.0.1
";

/// Creates a lab directory with `yaml` and the config files of both routers.
fn create_lab(version: Version, yaml: &str) -> Lab<'static> {
    let lab = Lab::new(server(version), yaml);
    lab.write("r1.conf", R1_CONFIG);
    lab.write("r2.conf", R2_CONFIG);
    lab
}

fn get_link_ids(project: &Project) -> BTreeSet<String> {
    project.links().into_iter().map(|(_, id)| id).collect()
}

fn a_routed_lab_is_applied_and_destroyed(version: Version) {
    let _permit = Machine::reserve_containers(2, 2).unwrap();
    let lab = create_lab(version, ROUTED);
    lab.run("plan --detailed-exitcode").assert_exit_code(2);
    lab.run("apply").assert_exit_code(1).assert_contains("--yes");
    assert!(lab.projects().is_empty());

    lab.ok("apply --yes");
    assert!(lab.project().pings("PC1", "10.2.0.2"));
    lab.ok("plan --detailed-exitcode").assert_contains("No changes");
    assert_eq!(lab.project().api.get(&lab.project().path).unwrap()["auto_close"], false);
    lab.ok("status").assert_contains("telnet://127.0.0.1:");
    lab.ok("ports R1").assert_contains("R2:eth0");
    lab.ok("templates").assert_contains("FRR");

    check_destroy(&lab);
    lab.ok("destroy --yes");
}

fn check_destroy(lab: &Lab) {
    lab.ok("destroy --yes").assert_contains(".labctl/backups");
    assert!(lab.projects().is_empty());
    assert!(lab.backups().contains("ip route 10.2.0.0/24 10.0.0.2"));
}

fn changes_touch_nothing_else(version: Version) {
    let _permit = Machine::reserve_containers(2, 3).unwrap();
    let lab = create_lab(version, ROUTED);
    lab.ok("apply --yes");
    let project = lab.project();
    let links = project.links();
    // A restart would lose these.
    project.send_command("PC1", "ip dns 10.9.9.9");
    let third_host = |link: &str| {
        let node = "PC3: {template: VPCS, ip: 10.3.0.2/24, gateway: 10.3.0.1}";
        lab.edit(&ROUTED.replace("#more nodes", node).replace("#more links", link));
    };
    third_host("- PC3 -- R1:eth3");
    assert_eq!(lab.apply(""), ["create PC3", "configure PC3", "link PC3:e0 -- R1:eth3", "start PC3", "wait PC3"]);
    third_host("- R1:eth2 -- PC3");
    assert_eq!(lab.apply(""), ["unlink PC3:e0 -- R1:eth3", "link PC3:e0 -- R1:eth2"]);
    assert!(project.pings("PC3", "10.2.0.2"));
    lab.edit(ROUTED);
    assert_eq!(lab.apply(""), ["delete PC3"]);
    assert_eq!(project.links(), links);
    assert!(project.send_command("PC1", "show ip").contains("10.9.9.9"));
}

fn a_renamed_host_keeps_its_id_links_and_config(version: Version) {
    let _permit = Machine::reserve_containers(2, 2).unwrap();
    let lab = create_lab(version, ROUTED);
    lab.ok("apply --yes");
    let project = lab.project();
    let expected_ids = (text(&project.node("PC1")["node_id"]), get_link_ids(&project));
    lab.edit(&ROUTED.replace("PC1: {", "Lab: {was: PC1, ").replace("PC1 --", "Lab --"));
    lab.apply("");
    assert_eq!((text(&project.node("Lab")["node_id"]), get_link_ids(&project)), expected_ids);
    assert_eq!(project.startup_config("Lab"), "set pcname Lab\n# PC1 is not PC10\nip 10.1.0.2/24 10.1.0.1\n");
    assert!(project.pings("Lab", "10.2.0.2"));
    lab.ok("stop Lab");
    assert!(project.startup_config("Lab").starts_with("set pcname Lab\n# PC1"), "there was nothing to save");
}

/// The checks share one boot of R1, which costs 10 CPU seconds.
fn a_qemu_router_keeps_its_config_through_link_changes_and_a_rename(version: Version) {
    sandbox::require_active().unwrap();
    // Three of the five hosts account for the container R2.
    let _permit = Machine::reserve(1, 5).unwrap();
    let yaml = ROUTED.replace("FRR container, files: {etc/frr/frr.conf: r1.conf}", "FRR, config_file: r1.conf");
    let lab = create_lab(version, &yaml);
    lab.apply("");
    assert_eq!(lab.project().node("R1")["node_type"], "qemu");
    assert!(lab.project().pings("PC1", "10.2.0.2"));

    check_carrier_after_relink(&lab, &yaml);
    check_carrier_after_filter_removal(&lab, &yaml);
    check_qemu_rename(&lab, &yaml, version);
    check_destroy(&lab);
}

fn check_carrier_after_relink(lab: &Lab, yaml: &str) {
    lab.edit(&yaml.replace("PC1 -- R1:eth1", "PC1 -- R1:eth3"));
    assert_eq!(lab.apply(""), ["unlink PC1:e0 -- R1:eth1", "link PC1:e0 -- R1:eth3"]);
    lab.edit(yaml);
    lab.ok("apply --yes");
    assert!((0..5).any(|_| lab.project().pings("PC1", "10.2.0.2")));
}

fn check_carrier_after_filter_removal(lab: &Lab, yaml: &str) {
    lab.edit(&yaml.replace("- R1:eth0 -- R2:eth0", "- {link: R1:eth0 -- R2:eth0, delay: 5ms}"));
    lab.ok("apply --yes");
    lab.edit(yaml);
    lab.ok("apply --yes");
    // The router reinstalls its static route some time after the carrier returns.
    assert!((0..5).any(|_| lab.project().pings("PC1", "10.2.0.2")));
}

fn check_qemu_rename(lab: &Lab, yaml: &str, version: Version) {
    let project = lab.project();
    let expected_ids = (text(&project.node("R1")["node_id"]), get_link_ids(&project));
    for line in ["configure terminal", "ip route 10.77.0.0/24 10.0.0.2", "end"] {
        project.send_command("R1", line);
    }
    lab.edit(&yaml.replace("R1: {", "Edge: {was: R1, ").replace("R1:eth", "Edge:eth"));
    let steps = lab.apply("");
    assert!(!steps.contains(&"stop Edge".to_owned()));
    assert_eq!(steps.contains(&"suspend Edge".to_owned()), version != Version::V2_2, "{steps:?}");
    assert_eq!((text(&project.node("Edge")["node_id"]), get_link_ids(&project)), expected_ids);
    assert!(project.send_command("Edge", "show running-config").contains("10.77.0.0/24"), "it was never saved");
    assert!(project.pings("PC1", "10.2.0.2"));
}

/// Goes through all six changes of state. A shell stands in for the router, as it boots in half the time.
fn every_state_is_reached_from_every_other(version: Version) {
    let _permit = Machine::routers(1).unwrap();
    let lab = Lab::new(server(version), "");
    let boot = xtask::bed::frr_template().unwrap()["kernel_command_line"].as_str().unwrap().to_owned() + " login=sh";
    for state in ["stopped", "started", "suspended", "stopped", "suspended", "started", "stopped"] {
        let node =
            json!({"template": "FRR", "device": "linux", "state": state, "properties": {"kernel_command_line": boot}});
        lab.edit(&format!("nodes: {{R1: {node}}}"));
        lab.apply("");
        assert_eq!(lab.project().node("R1")["status"], state);
    }
    for (command, state) in
        [("start R1", "started"), ("suspend", "suspended"), ("start R1", "started"), ("stop", "stopped")]
    {
        lab.ok(command);
        assert_eq!(lab.project().node("R1")["status"], state);
    }
}

crate::on_versions! {
    [on_3_0: V3_0; on_2_2: V2_2, on_3_1: V3_1]
    a_routed_lab_is_applied_and_destroyed,
    changes_touch_nothing_else,
    a_renamed_host_keeps_its_id_links_and_config,
    a_qemu_router_keeps_its_config_through_link_changes_and_a_rename
}

crate::on_versions!([; on_2_2: V2_2, on_3_0: V3_0, on_3_1: V3_1] every_state_is_reached_from_every_other);
