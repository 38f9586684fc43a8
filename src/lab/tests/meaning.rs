//! Tests of the model that a valid file decodes to.

use std::assert_matches;
use std::collections::BTreeMap;
use std::time::Duration;

use secrecy::ExposeSecret;
use serde_json::json;

use super::*;
use crate::lab::Student;
use crate::model::{Expect, PingTarget, PortMode, Position, Power, Ready, TemplateBase, TestKind};

fn full() -> Lab {
    load("lab.yaml", FULL_YAML).unwrap()
}

fn pairs<const N: usize>(pairs: [(&str, &str); N]) -> BTreeMap<String, String> {
    pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).into()
}

#[test]
fn nodes_expand_and_render() {
    let lab = full();
    assert_eq!(node_names(&lab), ["Edge", "Core", "SW1", "PC1", "PC2", "PC3", "PC4", "Spare"]);
    assert_eq!(config(&lab, "PC3"), "10.1.0.3/24 via 10.1.0.254");
    assert_eq!(config(&lab, "Edge"), "hostname Edge\ndns 9.9.9.9\n");
    let core = lab.node("Core").unwrap();
    assert_eq!((core.was.join(" "), core.after.join(" ")), ("R2".to_owned(), "Edge SW1".to_owned()));
    assert_eq!(lab.node("Spare").unwrap().state.as_deref(), Some(&Power::Stopped));
    assert_eq!((&*lab.notes[0].text, lab.notes[0].at), ("Staff 10.1.0.0/24", Some(Position { x: -300, y: 150 })));
}

#[test]
fn templates_flatten_and_hand_down_their_console_keys() {
    let lab = full();
    let big = &lab.templates[1];
    assert_matches!(&big.base, TemplateBase::Server(name) if name.value == "FRR");
    assert_eq!(json!([big.properties, big.symbol]), json!([{"ram": "1024", "adapters": "4"}, "router.svg"]));
    assert_eq!(
        json!(lab.templates[2].properties),
        json!({"version": "1.10", "slots": ["010"], "wic": null, "usb": "true"})
    );
    let edge = lab.node("Edge").unwrap();
    assert_eq!((edge.template.as_str(), edge.device.as_ref().unwrap().as_str()), ("Big", "frr"));
    assert_eq!(edge.login.as_ref().unwrap().password.expose_secret(), "hunter2");
    assert_matches!(edge.ready, Ready::After(time) if time == Duration::from_secs(5));
    assert_matches!(&lab.node("Core").unwrap().ready, Ready::Matches { pattern, .. } if pattern.is_match("up "));
}

#[test]
fn a_template_may_share_its_name_with_the_one_it_comes_from() {
    let lab = yaml("templates: {A: {from: FRR}, FRR: {from: FRR, properties: {ram: 1}}}").unwrap();
    assert_matches!(&lab.templates[0].base, TemplateBase::Server(name) if name.value == "FRR");
    assert_eq!(lab.templates[0].properties.text("ram"), Some("1"));
}

#[test]
fn links_pair_up() {
    let lab = full();
    assert_eq!(
        lab.links[0].impairment.to_string(),
        r#"down, delay 20ms, jitter 5ms, loss 10%, corrupt 1%, drop "icmp""#
    );
    let [pc, switch] = &lab.links[3].ends;
    assert_eq!((&*pc.node, &pc.port, switch.port.as_deref()), ("PC3", &None, Some("e3")));
    assert_eq!(&FULL_YAML[switch.span.offset..][..switch.span.len], "SW1:e1..4");
    let modes: Vec<_> = lab.links[4..].iter().map(|link| link.mode).collect();
    assert_eq!(modes, [Some(PortMode::Access(40)), Some(PortMode::Trunk(99)), None]);
}

#[test]
fn tests_expand_without_self_pings() {
    let tests = full().tests;
    let names: Vec<_> = tests.iter().map(|test| (&*test.name, test.points)).collect();
    assert_eq!(names, [("mesh/PC1/PC2", 2), ("mesh/PC2/PC1", 2), ("isolated", 1), ("adjacency", 1), ("hellos", 1)]);
    assert!(
        matches!(&tests[1].kind, TestKind::Ping { from, target: PingTarget::Node(to) } if from == "PC2" && to == "PC1")
    );
    assert_matches!(&tests[2].kind, TestKind::Ping { target: PingTarget::Address(_), .. });
    assert_eq!((tests[2].expect, tests[3].within), (Expect::Fail, Some(Duration::from_secs(30))));
    assert_matches!(&tests[4].kind, TestKind::Capture { end, sees } if end.node == "Edge" && sees == "ospf.msg == 1");
}

#[test]
fn a_node_beats_its_template_which_beats_the_defaults() {
    let text = "name: t
templates: {T: {from: X, device: template}}
defaults: {template: X, device: default, state: stopped, after: A, ip: dhcp, gateway: 10.0.0.9, properties: {a: 1, b: 1}}
nodes:
  A: {template: T, device: own, config: text, properties: {b: 2}}
  B: {template: T, ip: 10.0.0.1/24}
  C:
  D: {ip: null, properties: null}";
    let lab = load("lab.yaml", text).unwrap();
    let [a, b, c, d] = &lab.nodes[..] else { panic!("expected four nodes") };
    assert_eq!([a, b, c].map(|node| node.device.as_ref().unwrap().as_str()), ["own", "template", "default"]);
    assert_eq!(
        ["A", "B", "C", "D"].map(|node| config(&lab, node)),
        ["text", "10.0.0.1/24 via 10.0.0.9", "dhcp", "none"]
    );
    assert_eq!(json!([a.properties, d.properties]), json!([{"a": "1", "b": "2"}, {}]));
    assert_eq!(json!([a.after, b.after]), json!([[], ["A"]]));
    assert_eq!((&c.state, c.default_state), (&None, Power::Stopped));
}

#[test]
fn flags_beat_the_environment_and_numbers_do_arithmetic() {
    let text = r#"name: t
vars: {a: 1, b: 1, c: "{{ a + b }}", zip: 010, ospf: false}
nodes: {N: {template: X, config: "{{ c * student.n + student.room }} {{ zip }} {{ ospf }} {{ 'on' if ospf else 'off' }}"}}"#;
    let source = Source::from_text(Path::new("lab.yaml"), text).unwrap();
    let mut inputs = Inputs {
        vars: pairs([("a", "10")]),
        environment_vars: pairs([("a", "99"), ("B", "20"), ("other", "0")]),
        student: Student { id: "ana".into(), n: 2, columns: pairs([("room", "5")]) },
    };
    let lab = source.load(&inputs).unwrap();
    assert_eq!((config(&lab, "N"), lab.project_name()), ("65 010 false off".to_owned(), "t-ana".to_owned()));
    assert_eq!(json!(lab.overridden), json!(["a", "b"]));
    inputs.vars = pairs([("opsf", "true")]);
    assert_refused(source.load(&inputs), "no variable `opsf` to override (did you mean `ospf`?)");
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    for (file, text) in [("lab.yaml", FULL_YAML), ("lab.kdl", FULL_KDL)] {
        let saved = format!("\u{feff}{}", text.replace("\r\n", "\n").replace('\n', "\r\n"));
        assert_eq!(meaning(&load(file, &saved).unwrap()), meaning(&full()));
    }
}

#[test]
fn names_that_yaml_would_guess_at_stay_text() {
    let lab = yaml("nodes: {no: , null: , 010: , 1e3: , é: }\nlinks: [no -- 010]").unwrap();
    assert_eq!(node_names(&lab), ["no", "null", "010", "1e3", "é"]);
}

#[test]
fn many_nodes_share_an_anchor() {
    let nodes: String = (0..200).map(|n| format!("  A{n}: *host\n  B{n}: {{template: Own, <<: *host}}\n")).collect();
    let lab = yaml(&format!("x-host: &host {{template: Host, ip: dhcp}}\nnodes:\n{nodes}")).unwrap();
    assert_eq!([398, 399].map(|index| lab.nodes[index].template.as_str()), ["Host", "Own"]);
    assert_eq!(config(&lab, "B199"), "dhcp");
}

#[test]
fn the_largest_lab_loads() {
    let links: String = (0..10).map(|port| format!("  - A1..5000:e{port} -- B1..5000:e{port}\n")).collect();
    let lab = yaml(&format!("nodes: {{A1..5000: {{after: 'B{{{{ i }}}}'}}, B1..5000: }}\nlinks:\n{links}")).unwrap();
    assert_eq!((lab.nodes.len(), lab.links.len()), (10_000, 50_000));
}
