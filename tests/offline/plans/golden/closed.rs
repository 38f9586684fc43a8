//! Projects that are closed.

use insta::assert_snapshot;
use labctl::model::Version;

use super::{Bench, LAB, campus};

#[test]
fn with_no_change() {
    let mut lab = campus();
    lab.server.close();
    assert_snapshot!(lab.both());
}

#[test]
fn with_a_change_in_the_file() {
    let mut lab = campus();
    lab.server.close();
    lab.edit("10.0.0.1", "10.0.0.9");
    lab.add_node("PC3: {template: VPCS}");
    lab.add_link("PC3 -- SW1:e3");
    assert_snapshot!(lab.both());
}

#[test]
fn a_link_that_is_down_needs_no_step_as_opening_keeps_it_down() {
    let mut lab = Bench::built(Version::V3_0, &LAB.replace("PC1 -- SW1:e1", "{link: PC1 -- SW1:e1, state: down}"));
    lab.server.close();
    assert_snapshot!(lab.both());
}

#[test]
fn other_commands() {
    let mut lab = campus();
    lab.server.close();
    assert_snapshot!(lab.each(&["start PC1", "stop", "destroy"]));
}
