use serde_json::json;

use super::*;
use crate::model::NodeType::{self, *};
use crate::model::{PortMode, Properties, Value, Version};

fn properties(value: Value) -> Properties {
    serde_json::from_value(value).unwrap()
}

fn ports(node_type: NodeType, value: Value) -> Vec<Port> {
    compute(node_type, &properties(value)).unwrap()
}

fn names(node_type: NodeType, value: Value) -> String {
    ports(node_type, value).iter().map(|port| port.name.as_str()).collect::<Vec<_>>().join(" ")
}

fn qemu(format: &str, first: &str) -> Vec<Port> {
    ports(Qemu, json!({"adapters": 3, "port_name_format": format, "first_port_name": first}))
}

fn spellings(ports: &[Port]) -> String {
    ports.iter().map(|port| spelling(ports, port.id)).collect::<Vec<_>>().join(" ")
}

fn complaint(error: PortError) -> String {
    format!("{error}; {}", error.help().unwrap_or_default())
}

#[test]
fn formats_count_interfaces_and_segments() {
    let named =
        |format, size| names(Qemu, json!({"adapters": 3, "port_name_format": format, "port_segment_size": size}));
    assert_eq!(named("Gi{1}/{0}", 2), "Gi0/0 Gi0/1 Gi1/0");
    assert_eq!(named("p{port1}-{segment2}", 0), "p1-2 p2-3 p3-4");
    assert_eq!(named("{{{}}}{adapter:02d}", 0), "{0}00 {1}01 {2}02");
}

#[test]
fn containers_ignore_the_format_and_take_custom_names() {
    let custom = json!([{"adapter_number": 1, "port_name": "wan"}]);
    assert_eq!(
        names(Docker, json!({"adapters": 3, "port_name_format": "x{0}", "custom_adapters": custom})),
        "eth0 wan eth2"
    );
    assert_eq!(spellings(&ports(Docker, json!({"environment": "GNS3_IOL_RUNNER=1"}))), "e0/0 e0/1 e0/2 e0/3");
}

#[test]
fn a_router_has_its_built_in_card_and_numbers_wic_ports_across_cards() {
    let router = ports(Dynamips, json!({"platform": "c3725", "slot2": "NM-1E", "wic0": "WIC-1T", "wic2": "WIC-2T"}));
    assert_eq!(spellings(&router), "f0/0 f0/1 e2/0 s0/0 s0/1 s0/2");
    assert_eq!((router[5].id, router[5].medium), (PortId { adapter: 0, port: 49 }, Medium::Serial));
    assert_eq!(names(Dynamips, json!({"platform": "c2600", "chassis": 2611})), "Ethernet0/0 Ethernet0/1");
}

#[test]
fn impossible_properties_are_refused() {
    let too_many = vec![json!({"name": "p"}); switch::MAX_PORTS as usize + 1];
    for (node_type, value, expected) in [
        (Qemu, json!({"adapters": 4_000_000_000_u64}), "`adapters` must be a whole number from 0 to 275"),
        (Iou, json!({"serial_adapters": -1}), "`serial_adapters` must be a whole number from 0 to 99"),
        (Qemu, json!({"port_name_format": "dp0s{3}"}), "the port name format `dp0s{3}` cannot be expanded"),
        (Qemu, json!({"port_name_format": "e{0"}), "the port name format `e{0` cannot be expanded"),
        (Dynamips, json!({"platform": "c3725", "slot3": "NM-1E"}), "a c3725 has no `slot3`"),
        (Dynamips, json!({"platform": "c3725", "slot1": "NM-2E"}), "`slot1` cannot be `NM-2E`"),
        (Dynamips, json!({"platform": "c9000"}), "`platform` cannot be `c9000`"),
        (EthernetHub, json!({"ports_mapping": 3}), "`ports_mapping` must be a list of ports, each with a `name`"),
        (EthernetHub, json!({"ports_mapping": too_many}), "`ports_mapping` lists more than 4096 ports"),
    ] {
        assert_eq!(compute(node_type, &properties(value)).unwrap_err().to_string(), expected);
    }
}

#[test]
fn ports_answer_to_what_people_type() {
    for format in ["GigabitEthernet0/{0}", "Gi0/{0}", "GE0/{0}", "ge-0/{0}"] {
        let ports = qemu(format, "");
        for typed in ["g0/1", "Gi0/1", "gig 0/1", "GE0/1", "GigabitEthernet0/1", "0/1", "@1/0"] {
            assert_eq!(resolve(&ports, Some(typed)), Ok(&ports[1]), "{typed} among {format}");
        }
        for typed in ["f0/1", "e0/1", "g0/3", "g1", "", "@1", "@3/0"] {
            assert!(matches!(resolve(&ports, Some(typed)), Err(PortError::Unknown { .. })), "{typed} among {format}");
        }
    }
    assert!(resolve(&qemu("{0}", ""), Some("mgmt0")).is_err());
}

#[test]
fn an_exact_name_beats_a_short_name_and_an_abbreviation() {
    let adapter = |ports: &[Port], typed| resolve(ports, Some(typed)).unwrap().id.adapter;
    assert_eq!(adapter(&qemu("Ethernet{0}", "e0"), "e0"), 0);
    assert_eq!(adapter(&qemu("Ethernet{0}", "eth0"), "eth0"), 0);
    assert_eq!(adapter(&qemu("Ethernet{0}", "eth0"), "e0"), 1);
}

#[test]
fn a_failure_lists_the_ports() {
    let fails = |ports: &[Port], typed| complaint(resolve(ports, typed).unwrap_err());
    assert_eq!(
        fails(&qemu("eth{0}", ""), None),
        "the node has several ports, so one must be named; the ports are eth0, eth1, eth2"
    );
    assert_eq!(
        fails(&qemu("eth{0}", ""), Some("eht1")),
        "there is no port `eht1`; did you mean `eth1`? The ports are eth0, eth1, eth2"
    );
    assert_eq!(
        fails(&qemu("eth{0}", "eth0"), Some("eth0")),
        "`eth0` could mean several ports; write one of @0/0, @1/0"
    );
    assert_eq!(
        fails(&ports(Docker, json!({"adapters": 50})), Some("eth50")),
        "there is no port `eth50`; the ports are eth0, eth1, eth2, eth3, eth4, eth5 ... eth49 (50 in all)"
    );
    assert_eq!(resolve(&[], None), Err(PortError::NoPorts));
    assert_eq!(resolve(&ports(Nat, json!({})), None).unwrap().name, "nat0");
}

#[test]
fn spellings_are_short_natural_and_unambiguous() {
    assert_eq!(spellings(&qemu("GigabitEthernet0/{0}", "")), "Gi0/0 Gi0/1 Gi0/2");
    assert_eq!(spellings(&qemu("Ethernet{0}", "e0")), "e0 Ethernet0 e1");
    assert_eq!(spellings(&qemu("eth{0}", "eth0")), "@0/0 @1/0 eth1");
    assert_eq!(spellings(&qemu("ethernet {port1}", "a:b")), "@0/0 e1 e2");
    assert_eq!(spelling(&[], PortId { adapter: 2, port: 3 }), "@2/3");
}

#[test]
fn a_switch_grows_to_the_port_that_a_text_means() {
    for typed in ["e12", "Ethernet12", "eth 12", "12", "@0/12"] {
        assert_eq!(switch::number(typed), Some(12), "{typed}");
    }
    for typed in ["f12", "e0/12", "@1/12", "e", "e012", "e99999999999"] {
        assert_eq!(switch::number(typed), None, "{typed}");
    }
    let mut hub = Properties::default();
    for (asked, expected) in [(2, 8), (13, 13), (9, 13), (u32::MAX, switch::MAX_PORTS)] {
        switch::grow(&mut hub, EthernetHub, asked);
        assert_eq!(switch::count(&hub), expected);
    }
    assert_eq!(hub.0["ports_mapping"][12], json!({"name": "Ethernet12", "port_number": 12}));
}

#[test]
fn setting_a_mode_changes_that_port_alone() {
    let tunnel = json!({"name": "up", "port_number": 0, "type": "qinq", "vlan": 7, "ethertype": "0x88A8"});
    let mut switch = properties(json!({"ports_mapping": [tunnel]}));
    switch::set_mode(&mut switch, 2, PortMode::Access(10));
    let modes = [0, 1, 2, 3].map(|port| switch::mode(&switch, port));
    assert_eq!(modes, [PortMode::Tunnel(7), PortMode::Access(1), PortMode::Access(10), PortMode::Access(1)]);
    switch::set_mode(&mut switch, 0, PortMode::Trunk(1));
    assert_eq!(switch.0["ports_mapping"][0], json!({"name": "up", "port_number": 0, "type": "dot1q", "vlan": 1}));
}

#[test]
fn only_3_1_fixes_the_card_in_slot_0() {
    let card = |platform, version| fixed_card(&properties(json!({"platform": platform})), version);
    assert_eq!(card("c7200", Version::V3_1), Some("C7200-IO-FE"));
    assert_eq!([card("c7200", Version::V3_0), card("c3600", Version::V3_1)], [None, None]);
}
