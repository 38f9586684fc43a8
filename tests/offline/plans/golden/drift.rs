//! The project changed, and perhaps the file too.

use insta::assert_snapshot;
use labctl::model::{End, FieldKey, Mask, PortId, Position, Power, Version};

use super::{Bench, LAB, campus};
use crate::plans::random::Rng;
use crate::plans::simulator::InjectedFailure;

#[test]
fn a_node_was_deleted() {
    let mut lab = campus();
    lab.server.delete_node("PC1");
    assert_snapshot!(lab.both());
}

#[test]
fn a_node_was_deleted_and_the_file_changes_it() {
    let mut lab = campus();
    lab.server.delete_node("PC1");
    lab.edit("10.0.0.1", "10.0.0.9");
    assert_snapshot!(lab.both() + &lab.run("apply --drift keep --overwrite"));
}

#[test]
fn a_cable_was_moved() {
    let mut lab = campus();
    lab.server.unplug("PC1");
    lab.server.plug("PC1", "SW1:e7");
    assert_snapshot!(lab.both());
}

#[test]
fn a_link_was_impaired() {
    let mut lab = campus();
    lab.server.link_at("PC1").unwrap().impairment.delay_ms = 50;
    assert_snapshot!(lab.both());
}

#[test]
fn two_names_were_swapped() {
    let mut lab = Bench::built(Version::V2_2, LAB);
    for (old, new) in [("PC1", "Spare"), ("PC2", "PC1"), ("Spare", "PC2")] {
        lab.server.rename_node(old, new);
    }
    assert_snapshot!(lab.both());
}

#[test]
fn a_property_was_changed() {
    let mut lab = Bench::built(Version::V3_0, &LAB.replace("FRR,", "FRR, properties: {ram: 512},"));
    lab.server.set_property("R1", "ram", 1024);
    lab.server.set_property("R1", "cpus", 4);
    assert_snapshot!(lab.both());
}

#[test]
fn power_was_changed() {
    let mut lab = campus();
    lab.server.switch("PC1", Power::Stopped);
    lab.server.switch("R1", Power::Suspended);
    assert_snapshot!(lab.both());
}

#[test]
fn a_config_was_saved_and_a_node_dragged() {
    let mut lab = Bench::built(Version::V3_0, &LAB.replace("FRR,", "FRR, at: [0, 0],"));
    lab.server.save_line("PC1", "ip dns 10.0.0.53");
    lab.server.describe("R1").position = Position { x: 40, y: 40 };
    lab.server.describe("PC2").position = Position { x: 90, y: 90 };
    assert_snapshot!(lab.both() + &lab.each(&["apply --overwrite", "apply --drift keep --overwrite"]));
}

#[test]
fn a_config_changed_in_both() {
    let mut lab = campus();
    lab.server.save_line("PC1", "ip dns 10.0.0.53");
    lab.edit("10.0.0.1", "10.0.0.9");
    assert_snapshot!(lab.both() + &lab.run("apply --overwrite"));
}

#[test]
fn other_things_changed_in_both() {
    let mut lab = campus();
    lab.server.rename_node("SW1", "Mine");
    lab.server.link_at("PC1").unwrap().impairment.delay_ms = 50;
    lab.edit("PC1 -- SW1:e1", "{link: PC1 -- SW1:e1, loss: 5%}");
    lab.rename("SW1", "Access");
    assert_snapshot!(lab.both() + &lab.run("apply --drift keep --overwrite"));
}

#[test]
fn the_same_change_in_both_is_only_recorded() {
    let mut lab = campus();
    lab.server.switch("PC1", Power::Stopped);
    lab.add_keys("PC1", "state: stopped");
    let agreed = lab.run("apply --drift keep");
    lab.edit("state: stopped", "state: started");
    assert_snapshot!(agreed + &lab.run("apply --drift keep"));
}

#[test]
fn notes_were_meddled_with() {
    let notes = "notes: {a: {text: A, at: [0, 0]}, b: {text: B}, c: {text: C, at: [0, 90]}}";
    let mut lab = Bench::built(Version::V3_0, &format!("{LAB}{notes}"));
    lab.server.drawing("A").unwrap().text = Some("Mine".to_owned());
    lab.server.project().drawings.retain(|drawing| drawing.text.as_deref() != Some("B"));
    lab.server.drawing("C").unwrap().position.x = 70;
    assert_snapshot!(lab.both());
}

#[test]
fn a_fault_is_neither_mended_nor_mentioned() {
    let mut lab = campus();
    lab.server.save_line("PC1", "ip 10.9.9.9/24");
    lab.server.link_at("PC2").unwrap().impairment.loss_percent = 100;
    lab.masks.push(Mask::Field { node: "PC1".to_owned(), field: FieldKey::Config });
    lab.masks.push(Mask::Port(End { node: "PC2".to_owned(), port: PortId::default() }));
    assert_snapshot!(lab.both() + &lab.run("apply --overwrite"));
}

#[test]
fn after_a_restore_names_stand_in_for_ids() {
    let mut lab = Bench::built(Version::V3_0, &format!("{LAB}notes: {{title: {{text: Campus}}}}"));
    lab.server.restore();
    assert_snapshot!(lab.both());
}

#[test]
fn a_namesake_is_not_the_recorded_node() {
    let mut lab = campus();
    lab.server.delete_node("PC1");
    lab.server.add_node("PC1", "VPCS");
    assert_snapshot!(lab.each(&["apply", "apply --adopt", "apply --prune"]));
}

#[test]
fn pending_work_is_finished_and_is_never_drift() {
    let mut lab = campus();
    lab.edit("10.0.0.1", "10.0.0.9");
    lab.add_node("PC3: {template: VPCS}");
    lab.add_link("PC3 -- SW1:e3");
    lab.server.switch("PC2", Power::Stopped);
    let plan = lab.plan("apply").unwrap();
    lab.server.run(&plan, &mut Rng(0), InjectedFailure::Killed { steps: 0, unrecorded: 0 });
    lab.server.switch("PC1", Power::Stopped);
    assert_snapshot!(lab.both());
}

#[test]
fn a_stop_saves_the_running_config_unless_it_is_replaced() {
    let mut lab = campus();
    for name in ["PC1", "PC2"] {
        let (id, config) = (lab.server.id(name), lab.server.config_of(name));
        lab.server.unsaved.insert(id, config + "ip dns 10.0.0.53\n");
    }
    lab.add_keys("PC1", "state: stopped");
    lab.edit("10.0.0.2", "10.0.0.9");
    assert_snapshot!(lab.run("apply") + &lab.run("apply"));
}

#[test]
fn a_rebuild_does_not_bring_back_a_deleted_neighbour() {
    let mut lab = campus();
    lab.server.delete_node("PC1");
    assert_snapshot!(lab.run("apply --drift keep --replace SW1") + &lab.run("apply --drift keep"));
}
