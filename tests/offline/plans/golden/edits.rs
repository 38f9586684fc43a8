//! Only the file changed.

use insta::assert_snapshot;
use labctl::model::Version;
use labctl::plan::Verb;

use super::{Bench, LAB, campus};

#[test]
fn first_build() {
    assert_snapshot!(Bench::empty(Version::V3_0, LAB).each(&["apply", "apply --no-wait"]));
}

#[test]
fn nothing_changed_but_the_spelling() {
    let mut lab = campus();
    lab.edit("PC1 -- SW1:e1", "SW1:Ethernet1 -- PC1:e0");
    lab.edit("ip: 10.0.0.2/24", "config: ip 10.0.0.2 255.255.255.0");
    assert_snapshot!(lab.both());
}

#[test]
fn a_node_is_added() {
    let mut lab = campus();
    lab.add_node("PC3: {template: VPCS, ip: dhcp}");
    lab.add_link("{link: PC3 -- SW1:e3, vlan: 10}");
    assert_snapshot!(lab.both());
}

#[test]
fn a_host_leaves() {
    let mut lab = campus();
    lab.remove("PC2");
    assert_snapshot!(lab.both());
}

#[test]
fn two_cables_swap_ports() {
    let mut lab = campus();
    lab.edit("e1\n  - PC2 -- SW1:e2", "e2\n  - PC2 -- SW1:e1");
    assert_snapshot!(lab.both());
}

#[test]
fn a_vlan_moves_with_its_cable() {
    let mut lab = campus();
    lab.edit("PC1 -- SW1:e1", "{link: PC1 -- SW1:e1, vlan: 10}");
    lab.edit("R1:eth0 -- SW1:e0", "{link: R1:eth0 -- SW1:e0, trunk: true}");
    let first = lab.run("apply");
    lab.edit("SW1:e1", "SW1:e5");
    assert_snapshot!(first + &lab.run("apply"));
}

#[test]
fn a_switch_grows() {
    let mut lab = campus();
    lab.add_link("R1:eth1 -- SW1:e11");
    assert_snapshot!(lab.run("apply"));
}

#[test]
fn an_impairment_comes_and_goes() {
    let mut lab = campus();
    lab.edit("PC1 -- SW1:e1", "{link: PC1 -- SW1:e1, loss: 100%}");
    let first = lab.run("apply");
    lab.edit(", loss: 100%", "");
    assert_snapshot!(first + &lab.run("apply"));
}

#[test]
fn a_property_returns_to_its_template() {
    let mut lab = campus();
    lab.add_keys("R1", "properties: {ram: 512}");
    let first = lab.run("apply");
    lab.edit("properties: {ram: 512}, ", "");
    assert_snapshot!(first + &lab.run("apply"));
}

#[test]
fn looks_change_with_no_restart() {
    let mut lab = campus();
    lab.add_keys("R1", "at: [10, 20], symbol: core.svg, properties: {usage: Ask first}");
    assert_snapshot!(lab.both());
}

#[test]
fn every_state_is_reached_from_every_other() {
    let mut lab = campus();
    lab.add_keys("R1", "state: started");
    let states = ["started", "suspended", "stopped", "started", "stopped", "suspended", "started"];
    let shown = states.windows(2).map(|pair| {
        lab.edit(pair[0], pair[1]);
        format!("# {} to {}\n{}", pair[0], pair[1], lab.run("apply"))
    });
    assert_snapshot!(shown.collect::<String>());
}

#[test]
fn a_rename_takes_the_gentlest_way() {
    let shown = [Version::V2_2, Version::V3_0].map(|version| {
        let mut lab = Bench::built(version, LAB);
        for (old, new) in [("R1", "Edge"), ("SW1", "Access"), ("PC1", "Desk")] {
            lab.rename(old, new);
        }
        format!("# GNS3 {version}\n{}", lab.run("apply"))
    });
    assert_snapshot!(shown.concat());
}

#[test]
fn a_rename_changes_only_the_host_name_in_a_config() {
    let mut lab = campus();
    lab.server.save_line("PC1", "echo ask PC10");
    lab.rename("PC1", "Lab");
    assert_snapshot!(lab.run("apply"));
    assert_eq!(lab.server.config_of("Lab"), "set pcname Lab\nip 10.0.0.1 24\necho ask PC10\n");
}

#[test]
fn a_typed_config_that_gains_lines_is_typed_live() {
    let mut lab = campus();
    lab.edit("ip forwarding\\n", "ip forwarding\\nrouter ospf\\n");
    assert_snapshot!(lab.both());
}

#[test]
fn a_typed_config_waits_for_its_node_to_be_started() {
    let mut lab = Bench::empty(Version::V3_0, LAB);
    lab.add_keys("R1", "state: stopped");
    lab.run("apply");
    lab.edit("stopped", "started");
    assert_snapshot!(lab.run("apply --no-wait"));
}

#[test]
fn a_node_file_changes() {
    let mut lab = Bench::empty(Version::V3_0, "name: web\nnodes: {Web: {template: Alpine}}");
    let shown = [&b"hello\n"[..], b"goodbye\n", b"\xff\xfe"].map(|content| {
        lab.lab.nodes[0].files.insert("etc/motd".to_owned(), content.into());
        lab.run("apply")
    });
    assert_snapshot!(shown.concat());
}

#[test]
fn each_kind_of_readiness() {
    let file = "
name: ready
nodes:
  Timed: {template: VPCS, ready: 5s, after: [Matched]}
  Matched: {template: FRR, ready: {matches: 'login:'}}
  Blind: {template: Desktop}
  Eager: {template: VPCS, ready: none}";
    assert_snapshot!(Bench::empty(Version::V3_0, file).each(&["apply", "apply --no-wait"]));
}

#[test]
fn a_default_passes_over_types_that_cannot_take_it() {
    let file = r#"
name: defaults
defaults: {ip: "10.0.0.{{ i }}/24", state: suspended, properties: {ram: 64}}
nodes:
  PC1..1: {template: VPCS}
  R2..2: {template: FRR}
  SW: {template: Ethernet switch}"#;
    assert_snapshot!(Bench::empty(Version::V3_0, file).run("apply"));
}

#[test]
fn notes_are_drawn_changed_and_erased() {
    let mut lab = campus();
    lab.edit("links:", "notes:\n  staff: {text: Staff, at: [0, 0]}\n  title: {text: Campus}\nlinks:");
    let first = lab.run("apply");
    lab.edit("Staff, at: [0, 0]", "All staff, at: [0, 50]");
    lab.remove("title");
    assert_snapshot!(first + &lab.run("apply"));
}

#[test]
fn a_target_draws_in_only_what_it_needs() {
    let mut lab = Bench::empty(Version::V3_0, LAB);
    lab.add_keys("PC1", "after: [R1]");
    assert_snapshot!(lab.run("apply --target PC1") + &lab.run("apply"));
}

#[test]
fn an_iou_node_that_is_given_memory_stops_sizing_itself() {
    let file = "
name: iou
templates: {L3: {type: iou, properties: {path: l3.bin}}}
nodes: {R1: {template: L3, state: stopped}}";
    let mut lab = Bench::built(Version::V3_0, file);
    lab.add_keys("R1", "properties: {ram: 512}");
    assert_snapshot!(lab.run("apply"));
}

#[test]
fn the_card_of_a_template_gives_way_to_the_one_that_the_server_keeps() {
    let file = "name: cards\nnodes: {R1: {template: c3725, state: stopped}}";
    for (version, card) in [(Version::V3_0, "C7200-IO-2FE"), (Version::V3_1, "C7200-IO-FE")] {
        let mut lab = Bench::empty(version, file);
        let template = lab.server.live.templates.iter_mut().find(|template| template.name == "c3725").unwrap();
        template.properties.set("platform", "c7200");
        template.properties.set("slot0", "C7200-IO-2FE");
        lab.run("apply");
        assert_eq!(lab.server.describe("R1").properties.text("slot0"), Some(card));
    }
}

#[test]
fn a_switch_is_left_in_peace_while_its_cables_change() {
    let file = |host: &str, vlan: u16| {
        let nodes = format!("{{SW: {{template: Ethernet switch}}, {host}1..2: {{template: VPCS}}}}");
        format!("name: t\nnodes: {nodes}\nlinks: [{{link: {host}1..2 -- SW:e1..2, vlan: {vlan}}}]")
    };
    let mut lab = Bench::built(Version::V2_2, &file("Old", 10));
    lab.write(file("New", 20));
    let plan = lab.plan("apply").unwrap();
    let steps = |verb| plan.steps().filter(move |(_, step)| step.action.verb() == verb).map(|(id, _)| id);
    for (first, then) in [(Verb::Delete, Verb::Update), (Verb::Link, Verb::Start)] {
        assert_eq!(steps(first).count(), 2);
        for step in steps(first) {
            let mut later = vec![step];
            for index in 0.. {
                let Some(id) = later.get(index) else { break };
                later.extend(plan.dependants(*id).map(|(id, _)| id).collect::<Vec<_>>());
            }
            assert!(steps(then).count() > 0 && steps(then).all(|id| later.contains(&id)), "{first} before {then}");
        }
    }
}
