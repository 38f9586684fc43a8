use std::path::Path;

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::lab::{Inputs, Source};
use crate::model::{Cable, ConfigSpec, End, Impairment, Lab, LiveLink, NodeDescription, PortId, Position, Value, port};

fn node(name: &str, node_type: NodeType, properties: Value) -> LiveNode {
    let properties = serde_json::from_value(properties).unwrap();
    LiveNode {
        id: Uuid::new_v4(),
        ports: port::compute(node_type, &properties).unwrap(),
        description: NodeDescription {
            name: name.to_owned(),
            node_type,
            template_id: None,
            compute: "local".to_owned(),
            position: Position::default(),
            symbol: None,
            properties,
        },
        power: Power::Stopped,
        console: None,
        locked: false,
        files: BTreeMap::new(),
    }
}

fn original(nodes: Vec<LiveNode>) -> ImportSource {
    ImportSource { project: Project { name: "lab".to_owned(), nodes, ..Project::default() }, ..ImportSource::default() }
}

fn link(original: &mut ImportSource, ends: [(usize, u32); 2], impairment: Impairment) {
    let [a, b] =
        ends.map(|(node, port)| End { node: original.project.nodes[node].id, port: PortId { adapter: 0, port } });
    original.project.links.push(LiveLink { id: Uuid::new_v4(), cable: Cable::new(a, b), impairment, paused: false });
}

fn host_with(config: &str, node_type: NodeType) -> ImportSource {
    let mut original = original(vec![node("H", node_type, json!({}))]);
    original.configs.insert(original.project.nodes[0].id, config.into());
    original
}

fn yaml(original: &ImportSource) -> Description {
    describe(original, Syntax::Yaml, ConfigOutput::Files)
}

/// The lab as it reads back from each syntax.
fn reloaded(original: &ImportSource) -> [Lab; 2] {
    [(Syntax::Yaml, "lab.yaml"), (Syntax::Kdl, "lab.kdl")].map(|(syntax, file)| {
        let text = describe(original, syntax, ConfigOutput::Inline).text;
        let lab = Source::from_text(Path::new(file), &text).and_then(|source| source.load(&Inputs::default()));
        lab.unwrap_or_else(|error| panic!("{error:?}\n{text}"))
    })
}

#[test]
fn a_host_gets_the_short_form_only_where_that_says_it_all() {
    for (node_type, config, keys) in [
        (NodeType::Vpcs, "# notes\nset pcname H\n", "VPCS, at"),
        (NodeType::Vpcs, "set pcname H\r\nip 10.0.0.1 10.0.0.254 24\r\n", "ip: 10.0.0.1/24, gateway: 10.0.0.254,"),
        (NodeType::Vpcs, "ip 10.0.0.1 25\n", "ip: 10.0.0.1/25, at"),
        (NodeType::Vpcs, "dhcp\n", "ip: dhcp,"),
        (NodeType::Vpcs, "ip 10.0.0.1/24 10.9.9.9\n", "config_file: configs/H.vpc,"),
        (NodeType::Vpcs, "ip 10.0.0.1/24\nip dns 10.0.0.53\n", "config_file: configs/H.vpc,"),
        (
            NodeType::Docker,
            "auto eth0\niface eth0 inet static\n address 10.0.0.1\n netmask 255.0.0.0",
            "ip: 10.0.0.1/8,",
        ),
    ] {
        let text = yaml(&host_with(config, node_type)).text;
        assert!(text.contains(keys), "{config} gave {text}");
    }
}

#[test]
fn a_config_with_a_password_is_kept_whole_and_pointed_out() {
    let config = "hostname H\nenable secret hunter2\n";
    let description = yaml(&host_with(config, NodeType::Iou));
    assert_eq!(
        (&description.files["configs/H.cfg"][..], &description.secrets[..]),
        (config.as_bytes(), &["H".to_owned()][..])
    );
    assert!(yaml(&host_with("hostname H\nip routing\n", NodeType::Iou)).secrets.is_empty());
}

#[test]
fn alike_nodes_share_a_template_and_keep_their_differences() {
    let router = |name, ram| {
        let properties = json!({"hda_disk_image": "vyos-1.4.qcow2", "adapters": 4, "ram": ram, "cpus": 1, "options": "",
            "mac_address": "0c:11:22:33:00:00", "hda_disk_image_md5sum": "0", "hdb_disk_interface": "none"});
        node(name, NodeType::Qemu, properties)
    };
    let text = yaml(&original(vec![router("R10", 512), router("R2", 1024), router("R3", 512)])).text;
    let expected = "name: lab\n\ntemplates:
  vyos: {type: qemu, properties: {adapters: 4, hda_disk_image: vyos-1.4.qcow2, ram: 512}}\n\nnodes:
  R2: {template: vyos, properties: {ram: 1024}, at: [0, 0]}
  R3: {template: vyos, at: [0, 0]}
  R10: {template: vyos, at: [0, 0]}\n";
    assert_eq!(text, expected);
}

#[test]
fn what_a_lab_cannot_hold_is_left_out_and_told() {
    let hub = |name| node(name, NodeType::EthernetHub, json!({}));
    let mut original = original(vec![hub("A"), hub("B"), node("pc:1", NodeType::Vpcs, json!({"colour": "red"}))]);
    link(&mut original, [(0, 0), (1, 0)], Impairment { delay_ms: 5, ..Impairment::default() });
    link(&mut original, [(0, 0), (1, 1)], Impairment::default());
    link(&mut original, [(0, 2), (1, 99)], Impairment::default());
    link(&mut original, [(0, 3), (2, 0)], Impairment { drop_every: 3, ..Impairment::default() });
    original.project.drawings.push(LiveDrawing::new(Uuid::nil(), None, Position::default()));
    let expected = [
        "names that a lab file cannot hold: `pc:1` is now pc-1",
        "impairments that GNS3 ignores between built-in switches: A:e0 -- B:e0",
        "second links on one port: A:e0 -- B:e1",
        "links to a port that the node does not have: A:e2 -- B:@0/99",
        "the filter that drops every nth packet: A:e3 -- pc-1",
        "the property `colour`, which labctl does not know: pc-1",
        "configs, as none is saved with the project: pc-1",
        "shapes and pictures: 1",
    ];
    assert_eq!(yaml(&original).left_out, expected);
    for lab in reloaded(&original) {
        assert_eq!((lab.links.len(), &lab.nodes[2].was[..]), (2, &["pc:1".to_owned()][..]));
    }
}

/// A project of one node, on a server with one template that the node does not name.
fn beside_template(node_type: NodeType, template: Value, own: Value) -> ImportSource {
    let template = Template {
        name: "Base".to_owned(),
        id: Uuid::new_v4(),
        node_type,
        builtin: false,
        symbol: None,
        compute: None,
        properties: serde_json::from_value(template).unwrap(),
    };
    let server = Some(ServerInventory { templates: vec![template], ..ServerInventory::default() });
    ImportSource { server, ..original(vec![node("N", node_type, own)]) }
}

fn assert_is_its_template(description: &Description) {
    assert!(description.text.contains(": {template: Base, at: [0, 0]}"), "{}", description.text);
}

#[test]
fn a_default_password_is_never_written() {
    let with = |password| json!({"hda_disk_image": "a.qcow2", "default_password": password});
    for (of_template, is_told) in [("", true), ("other", true), ("hunter2", false)] {
        let description = yaml(&beside_template(NodeType::Qemu, with(of_template), with("hunter2")));
        assert_is_its_template(&description);
        assert_eq!(description.left_out.iter().any(|line| line.contains("`default_password`")), is_told);
        assert!(description.secrets.is_empty());
    }
    assert!(!yaml(&original(vec![node("N", NodeType::Qemu, with("hunter2"))])).text.contains("hunter2"));
}

#[test]
fn a_secret_in_a_note_or_a_property_is_pointed_out_and_names_nothing() {
    let mut original = original(vec![node("N", NodeType::Docker, json!({"environment": "TOKEN=hunter2"}))]);
    let text = Some("Password: hunter2".to_owned());
    original.project.drawings.push(LiveDrawing::new(Uuid::nil(), text, Position::default()));
    assert_eq!(yaml(&original).secrets, ["N", "note password-secret"]);
}

#[test]
fn a_linked_clone_is_made_from_its_templates_machine() {
    for (node_type, key) in [(NodeType::Virtualbox, "vmname"), (NodeType::Vmware, "vmx_path")] {
        let machine = |name| json!({key: name, "linked_clone": true});
        let mut original = beside_template(node_type, machine("base"), machine("clone"));
        assert!(yaml(&original).left_out[0].starts_with("the machines that linked clones were made from"));
        original.project.nodes[0].description.template_id = Some(original.server.as_ref().unwrap().templates[0].id);
        assert_is_its_template(&yaml(&original));
    }
}

#[test]
fn a_docker_image_with_no_tag_is_the_latest() {
    let import = |image| yaml(&beside_template(NodeType::Docker, json!({"image": "alpine"}), json!({"image": image})));
    assert_is_its_template(&import("alpine:latest"));
    assert!(!import("alpine:3").text.contains("Base"));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(96))]

    #[test]
    fn any_text_reads_back(text in r#"(\{|\}|%|#|"|'|\\|\n|\r|\t| |: |- |null|[a1=<&,é\u{85}\u{2028}\u{feff}\x07]){0,12}x\n?"#) {
        let mut original = original(vec![node("H", NodeType::Qemu, json!({"usage": text, "extra_volumes": [text]}))]);
        let note = LiveDrawing::new(Uuid::nil(), Some(text.clone()), Position::default());
        original.project.drawings.push(note);
        for lab in reloaded(&original) {
            prop_assert_eq!(&lab.notes[0].text, &text);
            prop_assert_eq!(json!(lab.templates[0].properties), json!({"usage": text, "extra_volumes": [text]}));
        }
    }

    #[test]
    fn any_config_reads_back(config in r#"(( |\t)?(\{\{|\{%|"""|\\|[a!:é]){1,3}\n{1,2}){0,4}end\n"#) {
        for lab in reloaded(&host_with(&config, NodeType::Iou)) {
            let read = &lab.nodes[0].config.as_ref().unwrap().value;
            prop_assert_eq!(read, &ConfigSpec::Text(config.trim_start().into()));
        }
    }

    #[test]
    fn any_names_give_a_valid_lab(names in prop::array::uniform2(r#"(\.\.|--|null|[aA1 :{}#*<"'\\/é-]){1,4}"#)) {
        let mut original = original(names.iter().map(|name| node(name, NodeType::Vpcs, json!({}))).collect());
        link(&mut original, [(0, 0), (1, 0)], Impairment::default());
        for lab in reloaded(&original) {
            prop_assert_eq!((lab.nodes.len(), lab.links.len()), (2, 1));
        }
    }
}
