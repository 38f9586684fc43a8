//! What is held back, and the flag that releases it.

use insta::assert_snapshot;
use labctl::model::Version;

use super::{Bench, LAB, campus};

#[test]
fn a_project_that_labctl_did_not_make() {
    let mut lab = campus();
    lab.server.project().record = None;
    lab.server.save_line("PC1", "ip dns 10.0.0.53");
    lab.server.add_node("Extra", "VPCS");
    lab.server.plug("R1:eth1", "SW1:e5");
    let refused = lab.both() + &lab.each(&["destroy", "destroy --adopt", "apply --drift keep --adopt"]);
    assert_snapshot!(refused + &lab.run_once("apply --adopt") + &lab.run("apply --overwrite"));
}

#[test]
fn an_empty_project_needs_no_adopting() {
    let mut lab = Bench::empty(Version::V3_0, "name: bare\nnodes: {SW1: {template: Ethernet switch}}");
    lab.server.create_project("bare");
    lab.server.project().auto_close = true;
    assert_snapshot!(lab.run("apply"));
}

#[test]
fn a_node_with_a_disk_leaves() {
    let mut lab = campus();
    lab.remove("R1");
    assert_snapshot!(lab.both() + &lab.run("apply --drift keep --overwrite"));
}

#[test]
fn a_node_that_its_owner_changed_leaves() {
    let mut lab = campus();
    lab.server.save_line("PC2", "ip dns 10.0.0.53");
    lab.remove("PC2");
    assert_snapshot!(lab.both());
}

#[test]
fn a_new_config_needs_a_restart() {
    let mut lab = campus();
    lab.edit("10.0.0.1", "10.0.0.9");
    assert_snapshot!(lab.both() + &lab.run("apply --drift keep --restart"));
}

#[test]
fn a_cabled_router_gets_more_adapters() {
    let mut lab = campus();
    lab.add_keys("R1", "properties: {adapters: 6}");
    lab.add_link("R1:eth5 -- SW1:e5");
    assert_snapshot!(lab.both());
}

#[test]
fn another_template_needs_a_rebuild() {
    let mut lab = campus();
    lab.edit("PC1: {template: VPCS", "PC1: {template: Alpine");
    lab.edit("PC1 --", "PC1:@0/0 --");
    assert_snapshot!(lab.both() + &lab.run("apply --replace PC1"));
}

#[test]
fn another_compute_needs_a_rebuild() {
    let mut lab = campus();
    lab.add_keys("SW1", "compute: rack");
    assert_snapshot!(lab.run("apply") + &lab.run("apply --replace SW1"));
}

#[test]
fn a_line_leaves_a_typed_config() {
    let mut lab = campus();
    lab.edit("ip forwarding\\n", "");
    assert_snapshot!(lab.both() + &lab.run("apply --replace R1"));
}

#[test]
fn what_is_foreign_stays_until_pruned() {
    let mut lab = campus();
    lab.server.add_node("Mine", "FRR");
    lab.server.plug("Mine:eth0", "SW1:e5");
    lab.server.draw("My note");
    assert_snapshot!(lab.both() + &lab.run("apply --prune"));
}

#[test]
fn a_foreign_node_has_the_name() {
    let mut lab = campus();
    lab.server.add_node("PC3", "VPCS");
    lab.add_node("PC3: {template: VPCS}\n  PC4: {template: VPCS, after: [PC3]}");
    lab.add_link("PC3 -- SW1:e3");
    assert_snapshot!(lab.run("apply") + &lab.run("apply --prune"));
}

#[test]
fn a_held_move_leaves_the_old_cable_in() {
    let mut lab = campus();
    lab.server.add_node("Mine", "VPCS");
    lab.server.plug("Mine", "SW1:e5");
    lab.edit("PC1 -- SW1:e1", "PC1 -- SW1:e5");
    assert_snapshot!(lab.both() + &lab.run("apply --prune"));
}

#[test]
fn a_foreign_cable_is_not_pulled() {
    let mut lab = campus();
    lab.server.add_node("Mine", "FRR");
    lab.server.plug("Mine:eth0", "R1:eth1");
    lab.server.plug("Mine:eth1", "SW1:e5");
    lab.remove("R1");
    lab.edit("PC1 -- SW1:e1", "PC1 -- SW1:e9");
    assert_snapshot!(lab.both());
}

#[test]
fn a_students_own_link_is_in_the_way() {
    let mut lab = campus();
    lab.server.plug("R1:eth1", "SW1:e5");
    lab.add_link("R1:eth1 -- SW1:e6");
    assert_snapshot!(lab.both() + &lab.run("apply --drift keep --overwrite"));
}

#[test]
fn an_untargeted_node_has_the_name() {
    let mut lab = Bench::built(Version::V2_2, LAB);
    lab.server.rename_node("PC2", "PC3");
    lab.add_node("PC3: {template: VPCS}");
    assert_snapshot!(lab.each(&["apply --target PC3", "apply --target PC3 --target PC2"]));
}
