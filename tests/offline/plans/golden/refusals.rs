//! What fails in the plan, before anything is tried.

use insta::assert_snapshot;
use labctl::lab::Inputs;
use labctl::model::Version;

use super::{Bench, LAB, campus};
use crate::plans::bench::load;

fn refusal(body: &str) -> String {
    let mut lab = Bench::empty(Version::V3_0, &format!("name: wrong\n{body}"));
    lab.server.live.missing_images.insert("ios.bin".to_owned());
    lab.run("apply")
}

fn on_each_version(file: &str) -> String {
    let on = |version| format!("# GNS3 {version}\n{}", Bench::empty(version, file).run("apply"));
    [Version::V2_2, Version::V3_0, Version::V3_1].map(on).concat()
}

#[test]
fn nodes_that_cannot_be_made() {
    assert_snapshot!(refusal(
        "
templates: {Bare: {type: docker}}
nodes:
  A: {template: VPSC}
  B_1: {template: FRR}
  C: {template: FRR, properties: {rom: 1, ram: lots}}
  D: {template: FRR, device: frrr, compute: attic}
  E: {template: FRR, ip: 10.0.0.1/24, compute: cellar}
  F: {template: VPCS, state: suspended}
  G: {template: Ethernet switch, state: stopped, ip: 10.0.0.1/24}
  H: {template: Bare}"
    ));
}

#[test]
fn properties_that_the_type_or_the_server_lacks() {
    let file = "
name: wrong
nodes:
  A: {template: Alpine, properties: {ram: 256}}
  B: {template: Alpine, properties: {memory: 256}}
  C: {template: Ethernet switch, properties: {usage: core}}
  D: {template: VPCS, properties: {usage: host}}";
    assert_snapshot!(on_each_version(file));
}

#[test]
fn a_default_passes_over_a_server_that_lacks_it() {
    assert_snapshot!(on_each_version(
        "name: capped\ndefaults: {properties: {memory: 64}}\nnodes: {A: {template: Alpine}}"
    ));
}

#[test]
fn a_card_that_the_server_will_not_take_out() {
    let file = "
name: cards
templates: {Big: {type: dynamips, properties: {platform: c7200, image: ios.bin}}}
nodes: {R1: {template: Big, properties: {slot0: C7200-IO-2FE}}}";
    assert_snapshot!(on_each_version(file));
}

#[test]
fn too_many_hosts() {
    assert_snapshot!(refusal("nodes: {PC1..256: {template: VPCS}}"));
}

#[test]
fn nodes_that_cannot_be_brought_up() {
    assert_snapshot!(refusal(
        "
nodes:
  A: {template: c3725}
  B: {template: Desktop, config: hostname B}
  C: {template: Desktop, ready: {matches: up}}"
    ));
}

#[test]
fn links_that_cannot_be_made() {
    assert_snapshot!(refusal(
        "
nodes: {R1..2: {template: FRR}, SW1..2: {template: Ethernet switch}, NAT1..2: {template: NAT}}
links:
  - R1:eth9 -- SW1:e0
  - R1 -- SW1:e1
  - R2:eth0 -- SW1:e2
  - R2:e0 -- SW1:e3
  - {link: SW1:e4 -- SW2:e0, delay: 5ms}
  - {link: R1:eth1 -- R2:eth1, vlan: 10}
  - NAT1 -- NAT2"
    ));
}

#[test]
fn a_switch_port_is_never_picked_for_the_user() {
    let nodes = "nodes: {PC1..4: {template: VPCS}, R1: {template: FRR}, SW1..2: {template: Ethernet switch}}";
    assert_snapshot!(refusal(&format!("{nodes}\nlinks: [PC1..4 -- SW1, 'R1:eth0 -- SW2', 'R1:eth1 -- SW2:e3']")));
}

#[test]
fn flags_that_name_no_node() {
    assert_snapshot!(campus().each(&["apply --target PC3", "apply --replace Nothing"]));
}

#[test]
fn a_forgotten_variable() {
    let file = format!("vars: {{site: 0}}{}", LAB.replace("10.0.0.1/24", "'10.{{ site }}.0.1/24'"));
    let mut lab = Bench::empty(Version::V3_0, &file);
    lab.lab = load(&file, &Inputs { vars: [("site".to_owned(), "7".to_owned())].into(), ..Inputs::default() });
    lab.run("apply");
    lab.write(file);
    assert_snapshot!(lab.run("apply") + &lab.run("apply --forget-var site") + &lab.run("apply"));
}
