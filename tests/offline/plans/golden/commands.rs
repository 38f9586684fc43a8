//! The plans of `reset`, `start`, `stop`, `suspend` and `destroy`.

use insta::assert_snapshot;
use labctl::model::{Power, Version};

use super::{Bench, LAB, campus};

#[test]
fn reset() {
    let mut lab = campus();
    lab.server.save_line("PC1", "ip dns 10.0.0.53");
    lab.server.add_node("Mine", "VPCS");
    lab.server.unplug("PC2");
    assert_snapshot!(lab.each(&["reset", "reset PC1"]));
}

#[test]
fn reset_blanks_a_host_that_has_no_config_in_the_file() {
    let mut lab = Bench::built(Version::V3_0, "name: blank\nnodes: {PC1: {template: VPCS}}");
    lab.server.save_line("PC1", "ip 10.0.0.1/24");
    assert_snapshot!(lab.each(&["apply --overwrite", "reset"]));
}

#[test]
fn power() {
    let mut lab = campus();
    lab.add_keys("PC1", "after: [R1]");
    lab.add_keys("PC2", "state: stopped");
    let shown = ["suspend", "stop", "start --no-wait", "start PC2", "start"].map(|command| lab.run(command));
    assert_snapshot!(shown.concat());
}

#[test]
fn a_stopped_node_boots_before_it_is_suspended() {
    let mut lab = campus();
    lab.server.switch("R1", Power::Stopped);
    assert_snapshot!(lab.each(&["suspend R1"]));
}

#[test]
fn power_that_cannot_be_had() {
    let no_project = Bench::empty(Version::V3_0, LAB).run("start");
    assert_snapshot!(no_project + &campus().each(&["stop SW1", "suspend PC1", "start PC9"]));
}

#[test]
fn destroy() {
    let mut lab = campus();
    lab.server.add_node("Mine", "VPCS");
    assert_snapshot!(lab.each(&["destroy --archive"]) + &lab.run("destroy") + &lab.run("destroy"));
}
