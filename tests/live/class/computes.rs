//! Labs and classes on two computes.

use serde_json::json;
use xtask::bed::{Machine, Server, Version};

use super::{class, copy, enrol, listed};
use crate::harness::{Lab, Project};

#[test]
fn two_computes_on_2_2() {
    two_computes(Version::V2_2);
}

#[test]
#[ignore = "runs in `cargo xtask matrix`"]
fn two_computes_on_3_0() {
    two_computes(Version::V3_0);
}

#[test]
#[ignore = "runs in `cargo xtask matrix`"]
fn two_computes_on_3_1() {
    two_computes(Version::V3_1);
}

fn two_computes(version: Version) {
    let [server, second] = Server::start_pair(version).unwrap();
    spreads(&server);
    pings_across(&server, &second);
    keeps_work_that_a_closed_copy_hides(&server);
}

/// Whether each node is on the second compute, with those on the server's own first.
fn on_second(project: &Project) -> Vec<bool> {
    let mut places: Vec<_> =
        listed(project.api, &format!("{}/nodes", project.path), "compute_id").iter().map(|id| id != "local").collect();
    places.sort();
    places
}

fn pings_across(server: &Server, second: &Server) {
    let yaml = r#"
nodes:
  PC1: {template: VPCS, ip: 10.0.0.1/24}
  PC2: {template: VPCS, ip: 10.0.0.2/24, compute: "{{ student.rack }}"}
links: [PC1 -- PC2]"#;
    let lab = Lab::new(server, yaml);
    lab.write("roster.csv", "id,n,rack\ns01,1,second\ns02,2,\n");
    let _permit = Machine::hosts(4).unwrap();
    class(&lab, "apply --yes").assert_exit_code(0);
    let across = copy(&lab, "s01");
    assert_eq!([on_second(&across), on_second(&copy(&lab, "s02"))], [[false, true], [false, false]]);
    assert!(across.pings("PC1", "10.0.0.2"));
    assert!(second.data_dir().join("GNS3").join(&across.path[1..]).is_dir());
    class(&lab, "exec --student s01 PC2 -- ping 10.0.0.1 -c 1").assert_exit_code(0).assert_contains("ttl=");
    class(&lab, "plan --detailed-exitcode").assert_exit_code(0);
    class(&lab, "destroy --yes").assert_exit_code(0);
}

fn spreads(server: &Server) {
    let hosts = |last: u32| format!("nodes: {{PC1..{last}: {{template: VPCS, state: stopped}}}}\nlinks: [PC1 -- PC2]");
    let lab = Lab::new(server, &hosts(2));
    enrol(&lab, 1..=4);
    class(&lab, "plan --spread --out class.plan").assert_exit_code(0);
    lab.ok("apply class.plan");
    let places = || ["s01", "s02", "s03", "s04"].map(|student| on_second(&copy(&lab, student)));
    let first = places();
    // Both computes are this machine, so they have the same memory.
    for place in [[false; 2], [true; 2]] {
        assert_eq!(first.iter().filter(|copy| **copy == place).count(), 2, "{first:?}");
    }
    class(&lab, "plan --spread --detailed-exitcode").assert_exit_code(0);
    lab.edit(&hosts(3));
    class(&lab, "apply --yes").assert_exit_code(0);
    assert_eq!(places(), first.map(|copy| vec![copy[0]; 3]));
}

fn keeps_work_that_a_closed_copy_hides(server: &Server) {
    let host =
        |net| format!("nodes: {{PC1: {{template: VPCS, state: stopped, compute: second, ip: 10.0.{net}.1/24}}}}");
    let lab = Lab::new(server, &host(1));
    enrol(&lab, 1..=2);
    class(&lab, "apply --yes").assert_exit_code(0);
    let copies = ["s01", "s02"].map(|student| copy(&lab, student));
    let all = |verb| {
        copies.iter().for_each(|copy| drop(copy.api.post(&format!("{}/{verb}", copy.path), &json!({})).unwrap()))
    };
    let addresses = || {
        all("open");
        copies.each_ref().map(|copy| copy.startup_config("PC1").lines().last().unwrap().to_owned())
    };
    let file = format!("{}/files/startup.vpc", copies[0].node_path("PC1"));
    server.api().post_bytes(&file, b"ip 10.9.9.9/24\n").unwrap();

    all("close");
    class(&lab, "plan --detailed-exitcode").assert_exit_code(0).assert_contains("cannot be seen");
    class(&lab, "status").assert_exit_code(0).assert_contains("cannot be seen");
    lab.edit(&host(2));
    class(&lab, "apply --yes").assert_exit_code(3).assert_contains("--overwrite");
    assert_eq!(addresses(), ["ip 10.9.9.9/24", "ip 10.0.2.1/24"]);

    lab.edit(&host(1));
    all("close");
    class(&lab, "reset --yes").assert_exit_code(0);
    assert_eq!(addresses(), ["ip 10.0.1.1/24"; 2]);
    assert!(lab.backups().contains("10.9.9.9"));
}
