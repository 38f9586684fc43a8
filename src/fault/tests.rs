use std::assert_matches;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, thread};

use tempfile::TempDir;
use uuid::Uuid;

use super::config::Config;
use super::edit::Edit;
use super::site::Scene;
use super::*;
use crate::apply::StateDir;
use crate::device::Profiles;
use crate::model::{
    Cable, End, LiveLink, LiveNode, Medium, NodeDescription, NodeType, Port, PortId, Position, Power, Project,
};
use crate::plan::{Device, NodeHandle};

/// Written by hand in the form that IOS prints.
const IOS: &str = "hostname R#
!
interface GigabitEthernet0/0
 ip address 10.0.0.# 255.255.255.0
 ip ospf hello-interval 2
!
router ospf 1
 router-id 1.1.1.#
 network 10.0.0.0 0.0.0.255 area 0
!
router bgp 6500#
 neighbor 10.0.0.9 remote-as 65009
 neighbor 10.0.0.9 timers 5 15
 !
 address-family ipv4
  network 10.#.0.0 mask 255.255.0.0
  neighbor 10.0.0.9 activate
 exit-address-family
!
ip route 10.30.0.0 255.255.255.0 10.0.0.9 name backup
end";

/// The faults of a catalogue on the first of two IOS routers that share a link.
fn on_ios(catalog: &Catalog) -> Result<HashMap<String, Fault>, Error> {
    let (id, name) = (PortId::default(), "GigabitEthernet0/0".to_owned());
    let port = Port { id, name, short_name: "g0/0".to_owned(), medium: Medium::Ethernet };
    let router = |number: u128| LiveNode {
        id: Uuid::from_u128(number),
        description: NodeDescription {
            name: format!("R{number}"),
            node_type: NodeType::Dynamips,
            template_id: None,
            compute: "local".to_owned(),
            position: Position::default(),
            symbol: None,
            properties: Default::default(),
        },
        power: Power::Started,
        ports: vec![port.clone()],
        console: None,
        locked: false,
        files: Default::default(),
    };
    let nodes = [router(1), router(2)];
    let [a, b] = nodes.each_ref().map(|node| End { node: node.id, port: id });
    let link = LiveLink { id: Uuid::nil(), cable: Cable::new(a, b), impairment: Default::default(), paused: false };
    let devices = nodes.each_ref().map(|live| {
        let (name, profile) = (live.description.name.clone(), Profiles::default().get("ios"));
        let node = NodeHandle { id: live.id, name, node_type: NodeType::Dynamips, profile, login: None };
        Device { node: Arc::new(node), live, spec: None }
    });
    let configs = [1, 2].map(|n| (Uuid::from_u128(n), Config::parse(&IOS.replace('#', &n.to_string())))).into();
    let sites = Scene::new(&Project { links: vec![link], ..Project::default() }, &devices, &configs).sites();
    let first = catalog.entries().filter_map(|entry| draft::faults(entry, sites.iter()).next());
    first.map(|fault| fault.map(|fault| (fault.label.issue_key.clone(), fault))).collect()
}

fn embedded() -> Catalog {
    Catalog::load(&[]).unwrap()
}

fn typed(edits: &[Edit], running: &str) -> String {
    let [Edit::Type { script, .. }] = edits else { panic!("{edits:?}") };
    Config::parse(&running.replace('#', "1")).spell_out(script)
}

#[test]
fn every_router_fault_is_typed_on_ios() {
    let (catalog, types) = (embedded(), ["interface", "static", "ospf", "bgp"]);
    let faults = on_ios(&catalog).unwrap();
    let routed = catalog.entries().filter(|entry| types.contains(&entry.fault_type.as_str()));
    let scripts = routed.map(|entry| {
        let fault = &faults[&entry.issue_key];
        format!("# {}\n{}# undo\n{}\n", entry.issue_key, typed(&fault.inject, IOS), typed(&fault.undo, IOS))
    });
    insta::assert_snapshot!(scripts.collect::<String>());
    assert_eq!((faults["ospf-area"].takes, faults["link-drops-bgp"].takes), (8, 15));
}

#[test]
fn an_undo_removes_only_what_is_there() {
    let undo = &on_ios(&embedded()).unwrap()["ospf-area"].undo;
    let network = "network 10.0.0.0 0.0.0.255 area";
    assert_eq!(typed(undo, IOS), format!("router ospf 1\n {network} 0\n"));
    let guessed = IOS.replace("area 0", "area 7");
    assert_eq!(typed(undo, &guessed), format!("router ospf 1\n no {network} 7\n {network} 0\n"));
}

#[test]
fn no_embedded_symptom_names_a_place() {
    let catalog = embedded();
    assert!(catalog.entries().count() >= 30);
    for entry in catalog.entries() {
        assert!(!entry.symptom.contains('{') && !entry.hints.is_empty(), "{}", entry.issue_key);
    }
}

const OWN: &str = "- {issue_key: link-down, fault_type: own, issue_name: Mine, severity: minor, difficulty: beginner,
  site: port, ways: [{cable: unplug}], symptom: s, hints: [], answer: '{{ link }}'}\n";

fn with_own(text: &str) -> Result<HashMap<String, Fault>, String> {
    let catalog = Catalog::load(&[("faults/a.yaml".to_owned(), text.to_owned())]);
    catalog.and_then(|catalog| on_ios(&catalog)).map_err(|error| error.to_string())
}

#[test]
fn a_lab_replaces_an_entry_and_is_told_its_mistakes() {
    assert_eq!(with_own(OWN).unwrap()["link-down"].answer, "R1:g0/0 -- R2:g0/0");
    assert!(with_own("# none yet\n").is_ok());
    for (text, message) in [
        (OWN.repeat(2), "has the key of an earlier one"),
        (OWN.replace("cable: unplug", "inject: x"), "needs both `inject` and `undo`"),
        (OWN.replace("cable: unplug", ""), "changes nothing"),
        (OWN.replace("{{ link", "{{ lnik"), "Its site has device, link,"),
        (OWN.replace("hints", "hint"), "faults/a.yaml is not a list of faults"),
        (OWN.replace("cable: unplug", "impair: {loss: 5}"), "faults/a.yaml is not a list of faults"),
    ] {
        let error = with_own(&text).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

fn case(fault: &Fault) -> Case {
    Case {
        id: Uuid::new_v4(),
        lab: "lab".to_owned(),
        student: String::new(),
        project: "lab".to_owned(),
        project_id: Uuid::nil(),
        injected_at: history::now(),
        fault: fault.clone(),
        pings: Vec::new(),
        broke: None,
        revealed: 0,
        ended: None,
        remark: None,
        file: PathBuf::new(),
    }
}

#[test]
fn runs_at_once_never_claim_the_same_fault() {
    let (directory, faults) = (TempDir::new().unwrap(), on_ios(&embedded()).unwrap());
    let history = History::new(&StateDir::beside(directory.path()), None);
    let next = |cases: &[Case]| faults.values().find(|fault| cases.iter().all(|it| it.fault != **fault)).map(case);
    thread::scope(|scope| (0..12).for_each(|_| drop(scope.spawn(|| history.claim(next).unwrap()))));
    let keys: BTreeSet<_> = history.cases().unwrap().into_iter().map(|case| case.fault.label.issue_key).collect();
    assert_eq!(keys.len(), 12);
}

#[test]
fn a_history_outlives_a_cut_line_and_is_found_without_its_name() {
    let (directory, faults) = (TempDir::new().unwrap(), on_ios(&embedded()).unwrap());
    let (state, file) = (StateDir::beside(directory.path()), directory.path().join("term/faults.jsonl"));
    let (named, default) = (History::new(&state, Some(&file)), History::new(&state, None));
    let mut first = named.claim(|_| Some(case(&faults["ospf-area"]))).unwrap().unwrap();
    let line = fs::read_to_string(&file).unwrap();
    for cut in 0..line.len() {
        fs::write(&file, format!("\u{feff}{}{}", line.replace('\n', "\r\n"), &line[..cut])).unwrap();
        assert_eq!(default.cases().unwrap().len(), 1);
    }
    fs::write(&file, format!("{line}{}", &line[..40])).unwrap();
    first.end(Ending::Undone, None).unwrap();
    assert_eq!(default.cases().unwrap(), [first]);

    fs::write(&file, format!("{line}<<<<<<< HEAD\n")).unwrap();
    assert!(default.cases().unwrap_err().to_string().starts_with("line 2 of"));
    fs::write(&file, r#"{"format_version": 2}"#).unwrap();
    assert_matches!(default.cases(), Err(Error::Newer(_)));
}
