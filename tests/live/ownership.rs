//! Which project is the lab's, and what labctl may not delete or move without a flag.

use std::fs;

use serde_json::json;
use xtask::bed::Version;

use crate::harness::{Lab, text};
use crate::server;

const TWO_HOSTS: &str = "
defaults: {template: VPCS, state: stopped}
nodes:
  PC1: {at: [0, 0]}
  PC2: {at: [200, 0]}";

fn create_lab(version: Version, yaml: &str) -> Lab<'static> {
    let lab = Lab::new(server(version), yaml);
    lab.ok("apply --yes");
    lab
}

/// Runs `init` with `name`, and replaces the starter's nodes with one stopped host.
fn init_lab(lab: &Lab, name: &str, host: &str) {
    let path = lab.path().join("lab.yaml");
    fs::remove_file(&path).unwrap();
    lab.ok(&format!("init {name}"));
    let starter = fs::read_to_string(&path).unwrap();
    let (header, _) = starter.split_once("\nnodes:").unwrap();
    lab.write("lab.yaml", &format!("{header}\nnodes: {{{host}: {{template: VPCS, state: stopped}}}}\n"));
}

fn lock_node(lab: &Lab, name: &str) {
    let project = lab.project();
    project.api.put(&project.node_path(name), &json!({"locked": true})).unwrap();
}

fn destroy_refuses_an_empty_project_without_a_record(version: Version) {
    let lab = Lab::new(server(version), TWO_HOSTS);
    lab.server.api().post("/projects", &json!({"name": lab.name})).unwrap();
    lab.run("destroy --yes").assert_exit_code(1).assert_contains("--adopt");
    assert_eq!(lab.projects(), [lab.name.as_str()]);
    lab.ok("destroy --yes --adopt");
    assert!(lab.projects().is_empty());
}

fn an_unrelated_lab_with_the_same_name_is_refused(version: Version) {
    let (first, second) = (Lab::new(server(version), ""), Lab::new(server(version), ""));
    init_lab(&first, &first.name, "First");
    init_lab(&second, &first.name, "Second");
    first.ok("apply --yes");
    for command in ["apply --yes", "reset --yes", "destroy --yes", "start"] {
        second.run(command).assert_exit_code(1).assert_contains("--adopt");
    }
    assert_eq!(first.project().names(), ["First"]);
    first.ok("plan --detailed-exitcode");

    second.apply("--adopt");
    assert_eq!(first.project().names(), ["First", "Second"]);
}

fn deleting_a_locked_node_is_held(version: Version) {
    let lab = create_lab(version, TWO_HOSTS);
    lock_node(&lab, "PC2");
    lab.edit(&TWO_HOSTS.replace("  PC2: {at: [200, 0]}", ""));
    lab.run("apply --yes").assert_exit_code(3).assert_contains("locked").assert_contains("--overwrite");
    assert_eq!(lab.project().names(), ["PC1", "PC2"]);
    lab.apply("--overwrite");
    assert_eq!(lab.project().names(), ["PC1"]);
}

fn moving_a_locked_node_is_held(version: Version) {
    let lab = create_lab(version, TWO_HOSTS);
    let get_x = || lab.project().node("PC2")["x"].as_i64().unwrap();
    let initial_x = get_x();
    lock_node(&lab, "PC2");
    lab.edit(&TWO_HOSTS.replace("[200, 0]", "[300, 0]"));
    lab.run("apply --yes").assert_exit_code(3).assert_contains("locked").assert_contains("--overwrite");
    assert_eq!(get_x(), initial_x);
    lab.apply("--overwrite");
    assert_eq!(get_x(), initial_x + 100);
}

fn deleting_a_locked_drawing_is_held(version: Version) {
    let lab = create_lab(version, &format!("{TWO_HOSTS}\nnotes: {{hint: {{text: hello}}}}"));
    let project = lab.project();
    let path = format!("{}/drawings/{}", project.path, text(&project.list("drawings")[0]["drawing_id"]));
    project.api.put(&path, &json!({"locked": true})).unwrap();
    lab.edit(TWO_HOSTS);
    lab.run("apply --yes").assert_exit_code(3).assert_contains("locked").assert_contains("--overwrite");
    assert_eq!(project.list("drawings").len(), 1);
    lab.apply("--overwrite");
    assert!(project.list("drawings").is_empty());
}

fn destroying_a_project_with_a_locked_node_is_held(version: Version) {
    let lab = create_lab(version, TWO_HOSTS);
    lock_node(&lab, "PC2");
    lab.run("destroy --yes").assert_exit_code(3).assert_contains("locked in GNS3: PC2").assert_contains("--overwrite");
    assert_eq!(lab.project().names(), ["PC1", "PC2"]);
    lab.ok("destroy --yes --overwrite");
    assert!(lab.projects().is_empty());
}

fn a_renamed_project_is_found_by_its_record(version: Version) {
    let lab = create_lab(version, TWO_HOSTS);
    let project = lab.project();
    let new_name = format!("{}-renamed", lab.name);
    project.api.put(&project.path, &json!({"name": new_name})).unwrap();
    lab.ok("apply --yes --drift keep");
    assert_eq!(lab.projects(), [new_name.as_str()]);

    assert_eq!(lab.apply(""), ["rename project"]);
    assert_eq!(lab.projects(), [lab.name.as_str()]);
    assert_eq!(lab.project().path, project.path);
}

crate::on_versions! {
    [on_2_2: V2_2; on_3_0: V3_0]
    destroy_refuses_an_empty_project_without_a_record,
    an_unrelated_lab_with_the_same_name_is_refused,
    deleting_a_locked_node_is_held,
    moving_a_locked_node_is_held,
    deleting_a_locked_drawing_is_held,
    destroying_a_project_with_a_locked_node_is_held,
    a_renamed_project_is_found_by_its_record
}
