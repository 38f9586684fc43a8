//! What makes labctl fast, held without a clock: the import builds the same project, and requests are few.

use std::fs;

use serde_json::{Value, json};
use xtask::bed::{Machine, Server, Version};

use crate::harness::{Lab, Project, text};
use crate::server;

const VARIED: &str = "
defaults: {template: VPCS}
nodes:
  R1: {template: FRR, state: stopped, properties: {adapters: 6, ram: 256}, symbol: ':/symbols/classic/firewall.svg'}
  SW1: {template: Ethernet switch, at: [40, -900]}
  PC1..2: {ip: '10.0.0.{{ i }}/24', files: {notes/hint.txt: hint.txt}}
  Blank: {state: stopped}
links:
  - {link: PC1..2 -- SW1:e10..11, vlan: 10, delay: 5ms}
  - {link: R1:eth5 -- SW1:e0, trunk: true}
  - {link: Blank -- SW1:e1, state: down}
notes:
  staff: {text: 'Staff & <guests>', at: [-300, 150]}
";

fn an_import_builds_what_single_steps_build(version: Version) {
    let _permit = Machine::hosts(2).unwrap();
    let [imported, stepped] = [true, false].map(|by_import| {
        let lab = Lab::new(server(version), VARIED);
        lab.write("hint.txt", "look at the VLANs\n");
        if !by_import {
            lab.server.api().post("/projects", &json!({"name": lab.name})).unwrap();
        }
        let requests = requests(&lab, "apply --yes");
        assert_eq!(requests.iter().any(|request| request.ends_with("/import")), by_import, "{requests:#?}");
        lab.ok("plan --detailed-exitcode");
        assert!(lab.project().pings("PC1", "10.0.0.2"));
        contents(&lab.project(), version)
    });
    assert_eq!(imported.len(), 5 + 4 + 1 + 4 + 2);
    for (imported, stepped) in imported.iter().zip(&stepped) {
        assert_eq!(imported, stepped);
    }
    assert_eq!(imported.len(), stepped.len());
}

crate::on_versions!([on_2_2: V2_2, on_3_0: V3_0] an_import_builds_what_single_steps_build);

#[test]
fn a_copy_that_is_not_started_takes_six_requests_and_is_recorded_as_the_server_lists_it() {
    for version in Version::ALL {
        let mut file =
            VARIED.replace("{template: VPCS}", "{template: VPCS, state: stopped}").replace(", state: down", "");
        // The bed cannot run the built-in switch of 3.1.
        if version == Version::V3_1 {
            file = "nodes: {R1..2: {template: FRR, state: stopped}}\nlinks: [R1:eth0 -- R2:eth0]".to_owned();
        }
        let lab = Lab::new(server(version), &file);
        lab.write("hint.txt", "look at the VLANs\n");
        let build = requests(&lab, "apply --yes");
        // The records of other tests' projects are read too, in search of a renamed one.
        let project_path = lab.project().path;
        assert_eq!(build.iter().filter(|request| request.contains(&project_path[1..])).count(), 6, "{build:#?}");

        let again = requests(&lab, "apply --yes");
        assert!(again.iter().all(|request| request.starts_with("GET ") || !request.contains("projects")), "{again:#?}");
        assert_eq!(lab.ok("plan --detailed-exitcode --json").json()["drift"], json!([]));
    }
}

#[test]
fn an_import_spares_the_server_reading_each_nodes_images() {
    let server = Server::start(Version::V3_0).unwrap();
    // No reading of the image gives this checksum.
    let known = "0123456789abcdef".repeat(2);
    fs::write(server.data_dir().join("GNS3/images/QEMU/frr-vmlinuz.md5sum"), &known).unwrap();
    let lab = Lab::new(&server, "nodes: {R1: {template: FRR, state: stopped}}");
    lab.apply("");
    assert_eq!(lab.project().node("R1")["properties"]["kernel_image_md5sum"], known);
}

/// All that a project holds, in order, but for the ids, addresses and ports that the server chooses afresh.
fn contents(project: &Project, version: Version) -> Vec<String> {
    let nodes = project.list("nodes");
    let node = |node: &Value| {
        let mut node = without(node, &["node_id", "project_id", "console", "aux", "command_line", "node_directory"]);
        node["properties"] = without(&node["properties"], &["mac_address"]);
        // 3.0 drops the template of a node that is made by a request, and repeats its compute among its properties.
        if version == Version::V3_0 {
            node["properties"] = without(&node["properties"], &["compute_id"]);
            node = without(&node, &["template_id"]);
        }
        node["ports"] = node["ports"].as_array().unwrap().iter().map(|port| without(port, &["mac_address"])).collect();
        node
    };
    let end = |end: &Value| {
        let name = &nodes.iter().find(|node| node["node_id"] == end["node_id"]).unwrap()["name"];
        format!("{name} {}", without(end, &["node_id"]))
    };
    let link = |link: &Value| {
        let mut ends: Vec<String> = link["nodes"].as_array().unwrap().iter().map(end).collect();
        ends.sort();
        json!([ends, without(link, &["link_id", "project_id", "nodes"])])
    };
    let file = |node: &str, path: &str| {
        let content = project.api.get_bytes(&format!("{}/files/{path}", project.node_path(node))).unwrap();
        json!([node, path, String::from_utf8(content).unwrap()])
    };
    let mut all: Vec<Value> = nodes.iter().map(node).collect();
    all.extend(project.list("links").iter().map(link));
    all.extend(project.list("drawings").iter().map(|drawing| without(drawing, &["drawing_id", "project_id"])));
    all.extend(["PC1", "PC2"].into_iter().flat_map(|pc| ["startup.vpc", "notes/hint.txt"].map(|path| file(pc, path))));
    all.extend([file("Blank", "startup.vpc"), project.api.get(&project.path).unwrap()["auto_close"].clone()]);
    let mut all: Vec<String> = all.iter().map(|value| format!("{} {value}", text(&value["name"]))).collect();
    all.sort();
    all
}

fn without(object: &Value, keys: &[&str]) -> Value {
    let kept = object.as_object().unwrap().iter().filter(|(key, _)| !keys.contains(&key.as_str()));
    kept.map(|(key, value)| (key.clone(), value.clone())).collect()
}

#[test]
fn two_hundred_nodes_take_few_requests_to_build_and_fewer_to_leave_alone() {
    // A server of its own, as the import keeps one busy for seconds and takes a third of its ports.
    let server = xtask::bed::Server::start(Version::V3_0).unwrap();
    let nodes = "nodes: {A1..180: {}, B1..20: {ip: '10.0.0.{{ i }}/24'}}\nlinks: [A1..20 -- B1..20]";
    let lab = Lab::new(&server, &format!("defaults: {{template: VPCS, state: stopped}}\n{nodes}"));

    let build = requests(&lab, "apply --yes");
    assert!(build.len() <= 11, "{build:#?}");
    assert_eq!(lab.project().names().len(), 200);

    for command in ["plan --detailed-exitcode", "apply --yes"] {
        let mut requests = requests(&lab, command);
        assert_eq!(count(&requests, "/startup.vpc"), 20, "{requests:#?}");
        assert!(requests.len() < 10 + 20, "{requests:#?}");
        requests.retain(|request| !request.starts_with("GET "));
        assert_eq!(requests, [""; 0]);
    }
}

#[test]
fn a_host_costs_two_requests_to_start_and_four_to_back_up_and_stop() {
    let _permit = Machine::hosts(3).unwrap();
    let lab = Lab::new(server(Version::V3_0), "nodes: {PC1..3: {template: VPCS}}");
    let about_a_node = |requests: &[String]| requests.iter().filter(|request| request.contains("/nodes/")).count();

    let build = requests(&lab, "apply --yes");
    assert_eq!([count(&build, "/start"), count(&build, "/console/ws"), about_a_node(&build)], [3, 3, 6], "{build:#?}");

    let destroy = requests(&lab, "destroy --yes");
    let counts = ["/startup.vpc", "/console/ws", "/stop"].map(|end| count(&destroy, end));
    // The fourth confirms the stop, as GNS3 exports only a stopped project.
    assert_eq!((counts, about_a_node(&destroy)), ([3; 3], 9), "{destroy:#?}");
}

/// Runs a command, and returns its requests as `METHOD path`.
#[track_caller]
fn requests(lab: &Lab, command: &str) -> Vec<String> {
    let request = |line: &str| {
        let (method, rest) = line.split_once("request method=")?.1.split_once(" path=\"")?;
        Some(format!("{method} {}", rest.split_once('"')?.0))
    };
    lab.ok(&format!("{command} -vv")).stderr.lines().filter_map(request).collect()
}

fn count(requests: &[String], ending: &str) -> usize {
    requests.iter().filter(|request| request.ends_with(ending)).count()
}
