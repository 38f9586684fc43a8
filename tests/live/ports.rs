//! The ports that labctl computes are the ones that real servers give.

use std::collections::BTreeMap;
use std::fs;

use labctl::model::port::{self, PortError, switch};
use labctl::model::{NodeType, Port, PortId, PortMode, Properties};
use serde_json::{Value, json};
use uuid::Uuid;
use xtask::bed::{self, Api, STUB_IOS_IMAGE, STUB_IOU_IMAGE, Version};

use crate::server;

/// The properties that shape port names. The API takes them beside `properties`.
const NAMING: [&str; 4] = ["port_name_format", "first_port_name", "port_segment_size", "custom_adapters"];

/// A project in which nodes are made one at a time, and never started.
struct Bench {
    api: &'static Api,
    version: Version,
    project: String,
}

impl Bench {
    fn new(version: Version) -> Self {
        let api = server(version).api();
        let project = api.post("/projects", &json!({"name": format!("ports-{}", Uuid::new_v4())})).unwrap();
        Self { api, version, project: format!("/projects/{}", project["project_id"].as_str().unwrap()) }
    }

    /// Returns the node as the server describes it, or the server's refusal.
    fn create(&self, node_type: NodeType, properties: &Properties) -> Result<Value, String> {
        let mut node = json!({"name": "N", "node_type": node_type, "compute_id": "local", "properties": {}});
        for (name, value) in &properties.0 {
            let place = if NAMING.contains(&name.as_str()) { &mut node } else { &mut node["properties"] };
            place[name] = value.clone();
        }
        let node = self.api.post(&format!("{}/nodes", self.project), &node).map_err(|error| error.to_string())?;
        self.api.delete(&format!("{}/nodes/{}", self.project, node["node_id"].as_str().unwrap())).unwrap();
        Ok(node)
    }

    /// Checks the ports computed from what is sent, and from what the server then stores. Returns what it stores.
    fn agrees(&self, node_type: NodeType, sent: &Properties) -> Properties {
        let case = format!("{node_type} on {} with {}", self.version, json!(sent));
        let node = self.create(node_type, sent).unwrap_or_else(|refusal| panic!("{case}: {refusal}"));
        let real: Vec<Port> = node["ports"].as_array().unwrap().iter().map(read_port).collect();
        let mut stored = properties(node["properties"].clone());
        NAMING.iter().for_each(|name| stored.set(name, node[name].clone()));
        assert_eq!(port::compute(node_type, sent).as_ref(), Ok(&real), "{case}");
        assert_eq!(port::compute(node_type, &stored).as_ref(), Ok(&real), "as stored, {case}");
        for port in &real {
            assert_eq!(port::resolve(&real, Some(&port::spelling(&real, port.id))), Ok(port), "{case}");
        }
        stored
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        // The server and its projects go when the tests end, so a failure here loses nothing.
        self.api.delete(&self.project).ok();
    }
}

fn read_port(port: &Value) -> Port {
    let number = |key: &str| u32::try_from(port[key].as_u64().unwrap()).unwrap();
    Port {
        id: PortId { adapter: number("adapter_number"), port: number("port_number") },
        name: port["name"].as_str().unwrap().to_owned(),
        short_name: port["short_name"].as_str().unwrap().to_owned(),
        medium: serde_json::from_value(port["link_type"].clone()).unwrap(),
    }
}

fn properties(value: Value) -> Properties {
    serde_json::from_value(value).unwrap()
}

fn with(value: Value, more: Value) -> Properties {
    let mut all = properties(value);
    all.merge(&properties(more));
    all
}

fn diskless_qemu(settings: Value) -> Properties {
    with(settings, json!({"platform": "x86_64", "qemu_path": bed::frr_template().unwrap()["qemu_path"]}))
}

#[test]
fn built_in_nodes_have_the_computed_ports() {
    for version in Version::ALL {
        let bench = Bench::new(version);
        for (node_type, value) in [
            (NodeType::Vpcs, json!({})),
            (NodeType::EthernetHub, json!({})),
            (NodeType::EthernetHub, json!({"ports_mapping": [{"name": "uplink", "port_number": 5}]})),
            (NodeType::FrameRelaySwitch, json!({})),
            (NodeType::FrameRelaySwitch, json!({"mappings": {"10:101": "2:202", "2:203": "3:302"}})),
            (NodeType::AtmSwitch, json!({"mappings": {"1:0:100": "10:0:200"}})),
        ] {
            bench.agrees(node_type, &properties(value));
        }
        let mut hub = Properties::default();
        switch::grow(&mut hub, NodeType::EthernetHub, 20);
        assert_eq!(switch::count(&bench.agrees(NodeType::EthernetHub, &hub)), 20);
    }
}

/// 3.1's switch needs kernel bridges, which the test bed lacks.
#[test]
fn a_grown_switch_keeps_its_ports_and_modes() {
    for version in [Version::V2_2, Version::V3_0] {
        let bench = Bench::new(version);
        let mut settings = Properties::default();
        bench.agrees(NodeType::EthernetSwitch, &settings);
        let modes = [(0, PortMode::Trunk(1)), (3, PortMode::Tunnel(7)), (23, PortMode::Access(10))];
        modes.iter().for_each(|&(port, mode)| switch::set_mode(&mut settings, port, mode));
        let stored = bench.agrees(NodeType::EthernetSwitch, &settings);
        assert_eq!(modes.map(|(port, _)| (port, switch::mode(&stored, port))), modes);
    }
}

#[test]
fn cisco_emulators_have_the_computed_ports() {
    let mut routers = vec![
        json!({"platform": "c1700", "wic0": "WIC-1ENET", "wic1": "WIC-2T"}),
        json!({"platform": "c2600"}),
        json!({"platform": "c2691", "slot1": "NM-16ESW"}),
        json!({"platform": "c3600", "slot1": "NM-4E", "slot2": "NM-1E", "slot3": "NM-1FE-TX"}),
        json!({"platform": "c3725", "slot2": "NM-4T", "wic0": "WIC-1T", "wic2": "WIC-2T"}),
        json!({"platform": "c3745"}),
        json!({"platform": "c7200", "slot1": "PA-2FE-TX", "slot2": "PA-4E", "slot3": "PA-4T+", "slot6": "PA-8E"}),
        json!({"platform": "c7200", "slot1": "PA-8T", "slot2": "PA-A1", "slot3": "PA-GE"}),
        json!({"platform": "c7200", "slot1": "PA-FE-TX", "slot2": "PA-POS-OC3"}),
        json!({"platform": "c7200", "slot0": "C7200-IO-2FE"}),
        json!({"platform": "c7200", "slot0": "C7200-IO-GE-E"}),
        json!({"platform": "c7200", "npe": "npe-g2"}),
    ];
    for (platform, chassis) in
        [("c1700", &["1760"][..]), ("c2600", &["2620", "2610XM", "2611XM", "2651XM"]), ("c3600", &["3620", "3660"])]
    {
        routers.extend(chassis.iter().map(|chassis| json!({"platform": platform, "chassis": chassis})));
    }
    for version in Version::ALL {
        server(version).install_stub_images().unwrap();
        let bench = Bench::new(version);
        // 3.1 silently keeps a router's own card in slot 0, whichever is asked for.
        for router in routers.iter().filter(|router| version != Version::V3_1 || router["slot0"].is_null()) {
            bench.agrees(NodeType::Dynamips, &with(router.clone(), json!({"image": STUB_IOS_IMAGE, "ram": 128})));
        }
        for iou in [
            json!({}),
            json!({"ethernet_adapters": 3, "serial_adapters": 1}),
            json!({"ethernet_adapters": 0, "serial_adapters": 2}),
        ] {
            bench.agrees(NodeType::Iou, &with(iou, json!({"path": STUB_IOU_IMAGE})));
        }
    }
}

/// Returns each distinct way in which the server's QEMU appliances name ports, with the most adapters that any has.
fn shipped_namings(version: Version) -> Vec<Value> {
    let mut most_adapters: BTreeMap<String, u64> = BTreeMap::new();
    let files = fs::read_dir(bed::appliances_dir(version).unwrap()).unwrap().map(|entry| entry.unwrap().path());
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "gns3a")) {
        let appliance: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
        let Some(adapters) = appliance["qemu"]["adapters"].as_u64() else { continue };
        let naming: BTreeMap<_, _> = NAMING.iter().filter_map(|&name| Some((name, appliance.get(name)?))).collect();
        let most = most_adapters.entry(json!(naming).to_string()).or_default();
        *most = adapters.max(*most);
    }
    let settings = |(naming, adapters): (String, u64)| {
        json!(with(serde_json::from_str(&naming).unwrap(), json!({"adapters": adapters})))
    };
    most_adapters.into_iter().map(settings).collect()
}

#[test]
fn every_shipped_appliance_has_the_computed_ports() {
    let unshipped = [
        json!({}),
        json!({"adapters": 12, "port_segment_size": 4}),
        json!({"adapters": 3, "port_name_format": "{{{}}}-{adapter:02d}-{segment8}", "first_port_name": "e0"}),
    ];
    for version in Version::ALL {
        let bench = Bench::new(version);
        let namings = shipped_namings(version);
        assert!(namings.len() > 57, "only {} namings were found for {version}", namings.len());
        for settings in namings.into_iter().chain(unshipped.clone()).map(diskless_qemu) {
            match port::compute(NodeType::Qemu, &settings) {
                Err(PortError::Format { format }) => {
                    let refusal = bench.create(NodeType::Qemu, &settings).unwrap_err();
                    assert!(refusal.contains(&format), "{refusal}");
                }
                _ => drop(bench.agrees(NodeType::Qemu, &settings)),
            }
        }
    }
}
