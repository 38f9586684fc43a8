//! Projects that labctl did not make: imported, adopted, and built again under another name.

use std::fs;

use serde_json::{Value, json};
use xtask::bed::{Machine, STUB_IOS_IMAGE, STUB_IOU_IMAGE, Version};

use crate::harness::{Lab, Project, text};
use crate::server;

const ODD_HOST: &str = "+pc<2>&'é";
const IOS_CONFIG: &str = "hostname R1\nenable secret hunter2\nbanner motd ^{{ hello }}^\nend\n";

/// Makes a node as the GUI does: from a template, with settings changed afterwards.
fn from_template(project: &Project, template: &str, name: &str, properties: Value) {
    let templates = project.api.get("/templates").unwrap();
    let id = text(&templates.as_array().unwrap().iter().find(|it| it["name"] == template).unwrap()["template_id"]);
    let place = json!({"x": 120 * project.list("nodes").len(), "y": -40, "compute_id": "local"});
    let node = project.api.post(&format!("{}/templates/{id}", project.path), &place).unwrap();
    let path = format!("{}/nodes/{}", project.path, text(&node["node_id"]));
    project.api.put(&path, &json!({"name": name, "properties": properties})).unwrap();
}

fn bare(project: &Project, node_type: &str, name: &str, properties: Value) {
    let mut node = json!({"name": name, "node_type": node_type, "compute_id": "local", "properties": properties});
    node["y"] = json!(120 * project.list("nodes").len());
    project.api.post(&format!("{}/nodes", project.path), &node).unwrap();
}

fn cable(project: &Project, ends: [(&str, u32, u32); 2], filters: Value) {
    let ends = ends.map(|(name, adapter, port)| {
        json!({"node_id": project.node(name)["node_id"], "adapter_number": adapter, "port_number": port})
    });
    project.api.post(&format!("{}/links", project.path), &json!({"nodes": ends, "filters": filters})).unwrap();
}

fn save(project: &Project, node: &str, file: &str, content: &str) {
    project.api.post_bytes(&format!("{}/files/{file}", project.node_path(node)), content.as_bytes()).unwrap();
}

fn empty<'a>(lab: &Lab<'a>) -> Project<'a> {
    fs::remove_file(lab.path().join("lab.yaml")).unwrap();
    lab.server.api().post("/projects", &json!({"name": lab.name})).unwrap();
    lab.project()
}

/// Every kind of node that the bed can make, with serial and parallel links, VLANs, filters and notes.
fn draw<'a>(lab: &Lab<'a>, version: Version) -> Project<'a> {
    let project = empty(lab);
    lab.server.install_stub_images().unwrap();
    from_template(&project, "VPCS", "no", json!({}));
    bare(&project, "vpcs", ODD_HOST, json!({}));
    from_template(&project, "FRR", "Edge", json!({"adapters": 6, "ram": 200}));
    bare(&project, "ethernet_hub", "Hub", json!({}));
    bare(&project, "frame_relay_switch", "FR", json!({"mappings": {"1:101": "2:202"}}));
    bare(&project, "atm_switch", "ATM", json!({"mappings": {"1:0:100": "2:0:200"}}));
    bare(&project, "iou", "IOU1", json!({"path": STUB_IOU_IMAGE, "ethernet_adapters": 1}));
    for (name, ram) in [("R1", 128), ("R2", 192)] {
        let router = json!({"platform": "c3725", "image": STUB_IOS_IMAGE, "ram": ram, "slot1": "NM-4T"});
        bare(&project, "dynamips", name, router);
    }
    save(&project, "no", "startup.vpc", "set pcname no\nip 10.0.0.1 10.0.0.254 24\n");
    save(&project, ODD_HOST, "startup.vpc", &format!("set pcname {ODD_HOST}\nip 10.0.0.2/24\nip dns 10.0.0.53\n"));
    let id = &project.node("R1")["properties"]["dynamips_id"];
    save(&project, "R1", &format!("configs/i{id}_startup-config.cfg"), IOS_CONFIG);

    cable(&project, [("no", 0, 0), ("Hub", 0, 0)], json!({"delay": [5, 1]}));
    for ends in [
        [(ODD_HOST, 0, 0), ("Hub", 0, 7)],
        [("R1", 1, 0), ("R2", 1, 0)],
        [("R1", 1, 1), ("R2", 1, 1)],
        [("R1", 1, 2), ("FR", 0, 1)],
        [("IOU1", 1, 3), ("R2", 1, 3)],
        [("Edge", 5, 0), ("R1", 0, 1)],
    ] {
        cable(&project, ends, json!({}));
    }
    if version != Version::V3_1 {
        let port =
            |n: u32, kind, vlan| json!({"name": format!("Ethernet{n}"), "port_number": n, "type": kind, "vlan": vlan});
        let usual: Vec<_> = (0..8).map(|n| port(n, "access", if n == 2 { 20 } else { 1 })).collect();
        from_template(&project, "Ethernet switch", "SW1", json!({"ports_mapping": usual}));
        bare(&project, "ethernet_switch", "SW2", json!({"ports_mapping": [port(0, "dot1q", 1), port(1, "access", 7)]}));
        cable(&project, [("SW1", 0, 2), ("Edge", 0, 0)], json!({}));
        cable(&project, [("SW1", 0, 0), ("SW2", 0, 0)], json!({}));
    }
    for (x, shape) in
        (0..).zip(["<text>f0/0</text>"; 4].into_iter().chain(["<text>a &lt; {{ b }}\nc</text>", "<rect/>"]))
    {
        let drawing = json!({"svg": format!("<svg>{shape}</svg>"), "x": 50 * x, "y": -200});
        project.api.post(&format!("{}/drawings", project.path), &drawing).unwrap();
    }
    project.power("no", "start");
    project.power(ODD_HOST, "start");
    project
}

/// Each node with its ports, place and state, and each cable.
fn shape(project: &Project) -> Vec<String> {
    let node = |node: &Value| {
        let ports: Vec<_> = node["ports"].as_array().unwrap().iter().map(|port| text(&port["name"])).collect();
        let [name, node_type, status, x, y] = ["name", "node_type", "status", "x", "y"].map(|key| &node[key]);
        format!("{name} {node_type} {status} {x} {y} {} {ports:?}", node["properties"]["ram"])
    };
    let mut shape: Vec<_> = project.list("nodes").iter().map(node).chain(project.cables()).collect();
    shape.sort();
    shape
}

fn a_drawn_project_is_adopted_and_copied(version: Version, file: &str) {
    let _permit = Machine::hosts(4).unwrap();
    let lab = Lab::new(server(version), "");
    let (name, project) = (&lab.name, draw(&lab, version));
    let (before, links) = (shape(&project), project.links());

    let run = lab
        .ok(&format!("import {name} --out {file}"))
        .assert_contains("commit: R1\n")
        .assert_contains("shapes and pictures: 1");
    assert!(!run.stderr.contains("does not know"), "{run}");
    assert_eq!(fs::read_to_string(lab.path().join("configs/R1.cfg")).unwrap(), IOS_CONFIG);
    let written = fs::read_to_string(lab.path().join(file)).unwrap();
    assert!(!written.contains("virtio") && !written.contains("mac_add"), "{written}");
    assert_eq!(lab.apply("--adopt"), ["update project"], "{written}");
    assert_eq!((shape(&project), project.links()), (before.clone(), links));

    // The copy has its configs inline, and is imported in turn.
    let printed = lab.ok(&format!("import {name} --name {name}-copy")).stdout;
    lab.write("copy/lab.yaml", &printed);
    lab.ok("apply --yes -f copy/lab.yaml");
    let copy = Project::named(lab.server, &format!("{name}-copy")).unwrap();
    assert_eq!(shape(&copy), before, "{printed}");
    assert!(copy.pings("no", "10.0.0.2"));
    assert_eq!(lab.ok(&format!("import {name}-copy")).stdout, printed);
}

#[test]
#[ignore = "runs in `cargo xtask matrix`"]
fn a_drawn_project_is_adopted_and_copied_on_2_2() {
    a_drawn_project_is_adopted_and_copied(Version::V2_2, "lab.yaml");
}

#[test]
fn a_drawn_project_is_adopted_and_copied_on_3_0() {
    a_drawn_project_is_adopted_and_copied(Version::V3_0, "lab.kdl");
}

#[test]
#[ignore = "runs in `cargo xtask matrix`"]
fn a_drawn_project_is_adopted_and_copied_on_3_1() {
    a_drawn_project_is_adopted_and_copied(Version::V3_1, "lab.yaml");
}

#[test]
fn an_export_and_a_closed_project_import_as_the_open_one_does() {
    let _permit = Machine::hosts(2).unwrap();
    for version in Version::ALL {
        let lab = Lab::new(server(version), "");
        let (name, project) = (&lab.name, empty(&lab));
        for (host, address) in [("A", "ip 10.0.0.1/24\n"), ("B", "ip 10.0.0.2/24\n")] {
            from_template(&project, "VPCS", host, json!({}));
            save(&project, host, "startup.vpc", address);
        }
        project.plug([("A", 0), ("B", 0)]);
        let open = lab.ok(&format!("import {name}")).assert_contains("No node was running").stdout;
        // With the server's own compression: Deflate on 2.2, Zstandard on 3.x.
        let export = project.api.get_bytes(&format!("{}/export", project.path)).unwrap();
        fs::write(lab.path().join("saved.gns3project"), export).unwrap();
        project.api.post(&format!("{}/close", project.path), &json!({})).unwrap();
        assert_eq!(lab.ok(&format!("import {name}")).stdout, open);
        assert_eq!(project.api.get(&project.path).unwrap()["status"], "closed");
        assert_eq!(lab.ok("import saved.gns3project").stdout, open.replace("defaults:\n  state: stopped\n\n", ""));
        lab.run(&format!("import {name}x")).assert_exit_code(1).assert_contains(&format!("did you mean `{name}`?"));

        lab.ok(&format!("import saved.gns3project --name {name}-copy --out lab.yaml"));
        lab.apply("");
        assert!(Project::named(lab.server, &format!("{name}-copy")).unwrap().pings("A", "10.0.0.2"));
    }
}

#[test]
fn a_name_that_a_lab_cannot_hold_is_adopted_by_a_rename() {
    let lab = Lab::new(server(Version::V2_2), "");
    let project = empty(&lab);
    project.add_host("pc:1");
    let id = project.node("pc:1")["node_id"].clone();
    lab.ok(&format!("import {} --out lab.yaml", lab.name)).assert_contains("`pc:1` is now pc-1");
    lab.apply("--adopt");
    assert_eq!((project.names(), &project.node("pc-1")["node_id"]), (vec!["pc-1".to_owned()], &id));
}
