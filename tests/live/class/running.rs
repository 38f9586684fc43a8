//! Running a class from day to day.

use serde_json::json;
use xtask::bed::{Machine, Version};

use super::{class, copy, enrol};
use crate::harness::Lab;
use crate::server;

fn hosts(last: u32) -> String {
    format!(
        "vars: {{site: 1}}\nnodes: {{PC1..{last}: {{template: VPCS, state: stopped, ip: '10.{{{{ site }}}}.0.1/24'}}}}"
    )
}

#[test]
fn one_students_trouble_stops_nobody_else() {
    let lab = Lab::new(server(Version::V2_2), &hosts(2));
    for name in ["s02", "old"] {
        lab.server.api().post("/projects", &json!({"name": format!("{}-{name}", lab.name)})).unwrap();
        copy(&lab, name).add_host("Theirs");
    }
    enrol(&lab, 1..=4);
    let run = class(&lab, "apply --yes")
        .assert_exit_code(1)
        .assert_contains("Error for s02")
        .assert_contains("Done: 3 students (s01, s03, s04)");
    assert!(!run.stdout.contains("No longer in the roster"), "{run}");

    lab.edit(&hosts(3));
    class(&lab, "plan --student s01,s03 --out class.plan").assert_exit_code(0);
    copy(&lab, "s03").add_host("PC3");
    lab.run("apply class.plan")
        .assert_exit_code(1)
        .assert_contains("Error for s03: the saved plan is stale")
        .assert_contains("Done: s01");
    assert_eq!([copy(&lab, "s01").names().len(), copy(&lab, "s04").names().len()], [3, 2]);

    class(&lab, "destroy --yes --student old").assert_exit_code(1).assert_contains("labctl did not make it");
    class(&lab, "destroy --yes").assert_exit_code(1);
    assert_eq!(lab.projects().len(), 2);
    let files = walkdir::WalkDir::new(lab.path().join(".labctl/backups")).into_iter().map(Result::unwrap);
    assert_eq!(files.filter(|entry| entry.file_name() == "project.gns3project").count(), 3);
}

#[test]
fn a_late_joiner_needs_the_variables_of_the_class() {
    let lab = Lab::new(server(Version::V2_2), &hosts(2));
    enrol(&lab, 1..=2);
    class(&lab, "apply --yes --var site=7").assert_exit_code(0);
    enrol(&lab, 1..=3);
    class(&lab, "apply --yes --student s03").assert_exit_code(1).assert_contains("the variable `site` overridden");
    assert_eq!(lab.projects().len(), 2);
    class(&lab, "apply --yes --var site=7").assert_exit_code(0);
    assert!(copy(&lab, "s03").startup_config("PC1").contains("10.7.0.1"));

    lab.edit(&(hosts(2) + "\ntests: {reach: {from: PC1, ping: PC2}}"));
    class(&lab, "test").assert_exit_code(1).assert_contains("the variable `site` overridden");
    lab.ok("destroy --yes").assert_contains("add --roster FILE");
    class(&lab, "destroy --yes --student s99")
        .assert_exit_code(0)
        .assert_contains("is not in the roster, and has no copy");
}

#[test]
fn a_mistake_for_one_row_names_the_student() {
    let lab = Lab::new(server(Version::V2_2), "nodes: {PC1: {template: VPCS, ip: '10.{{ student.n }}.0.1/24'}}");
    enrol(&lab, [1, 300]);
    class(&lab, "apply --yes").assert_exit_code(1).assert_contains("row for `s300`").assert_contains("10.300.0.1/24");
    class(&lab, "validate --student s01").assert_exit_code(0);
    class(&lab, "validate --student s1").assert_exit_code(1).assert_contains("did you mean `s01`");
    lab.edit("nodes: {PC1: {template: VPCS, ip: '{{ student.nn }}'}}");
    assert!(!class(&lab, "validate").assert_exit_code(1).stderr.contains("row for"));
    assert_eq!(lab.projects().len(), 0);
}

#[test]
fn a_pattern_starts_what_can_start_in_each_copy() {
    let nodes = "nodes: {PC1..2: {template: VPCS, state: stopped}, SW: {template: Ethernet switch}}";
    let lab = Lab::new(server(Version::V2_2), nodes);
    enrol(&lab, 1..=2);
    let _permit = Machine::hosts(3).unwrap();
    class(&lab, "apply --yes").assert_exit_code(0);
    let copies = ["s01", "s02"].map(|student| copy(&lab, student));
    copies[1].api.delete(&copies[1].node_path("PC2")).unwrap();
    class(&lab, "start * SW").assert_exit_code(1).assert_contains("SW cannot be started");
    class(&lab, "start *").assert_exit_code(0);
    for (copy, host) in [(0, "PC1"), (0, "PC2"), (1, "PC1")] {
        assert!(copies[copy].send_command(host, "show ip").contains("MTU"));
    }
}
