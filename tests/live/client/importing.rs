use std::assert_matches;
use std::collections::BTreeMap;
use std::fs;

use futures_util::future::try_join_all;
use labctl::gns3::{BlueprintNode, Imported, NodeUpdate, ProjectArchive, ProjectEntry};
use labctl::model::{NodeType, Power, Record};
use xtask::bed::{Machine, STUB_IOS_IMAGE, STUB_IOU_IMAGE};

use super::*;

const IOS_CONFIG: &str = "configs/i1_startup-config.cfg";

fn node(description: NodeDescription, files: &[(&str, &str)]) -> BlueprintNode {
    let files = files.iter().map(|(path, text)| (path.to_string(), text.as_bytes().into())).collect();
    BlueprintNode { id: Uuid::new_v4(), description, files }
}

async fn two_hosts(client: &Client) -> ProjectArchive {
    let a = node(describe(client, "A", "VPCS").await, &[("startup.vpc", "ip 10.0.0.1/24\n")]);
    let b = node(describe(client, "B", "VPCS").await, &[("startup.vpc", "ip 10.0.0.2/24\n")]);
    ProjectArchive { links: vec![cable((a.id, 0), (b.id, 0))], nodes: vec![a, b], ..ProjectArchive::default() }
}

async fn cisco(client: &Client, name: &str, node_type: NodeType, properties: Value) -> NodeDescription {
    let properties = serde_json::from_value(properties).unwrap();
    NodeDescription { node_type, properties, template_id: None, ..describe(client, name, "VPCS").await }
}

async fn ios(client: &Client) -> NodeDescription {
    let properties = json!({
        "platform": "c3725", "image": STUB_IOS_IMAGE, "ram": 128, "dynamips_id": 1,
        "startup_config": "ios_base_startup-config.txt",
    });
    cisco(client, "IOS", NodeType::Dynamips, properties).await
}

/// Two hosts, and a node of each other kind that the server can make.
async fn everything(client: &Client, version: Version) -> ProjectArchive {
    let mut blueprint = two_hosts(client).await;
    let (plain, router) =
        (node(describe(client, "Plain", "VPCS").await, &[]), node(describe(client, "R", "FRR").await, &[]));
    let iou = json!({"path": STUB_IOU_IMAGE, "startup_config": "iou_l3_base_startup-config.txt"});
    let iou = node(cisco(client, "IOU", NodeType::Iou, iou).await, &[]);
    let impairment = Impairment { delay_ms: 20, jitter_ms: 5, loss_percent: 3, down: true, ..Impairment::default() };
    blueprint.links.push(NewLink { impairment, ..cable((plain.id, 0), (router.id, 1)) });
    if version != Version::V3_1 {
        let switch = node(describe(client, "SW", "Ethernet switch").await, &[]);
        blueprint.links.push(cable((switch.id, 0), (router.id, 2)));
        blueprint.nodes.push(switch);
    }
    blueprint.nodes.extend([plain, router, iou, node(ios(client).await, &[(IOS_CONFIG, "hostname Mine\n")])]);
    blueprint.notes.push((Uuid::new_v4(), "one & <two>\nthree".to_owned(), Position { x: -5, y: 7 }));
    blueprint.record = Record { serial: 1, lab: "lab".to_owned(), ..Record::default() };
    blueprint
}

async fn build_step_by_step(api: &ProjectApi, blueprint: &ProjectArchive) {
    for node in &blueprint.nodes {
        let live = api.create_node(node.id, &node.description).await.unwrap();
        for (path, content) in &node.files {
            api.write_node_file(&live, path, content).await.unwrap();
        }
    }
    try_join_all(blueprint.links.iter().map(|link| api.create_link(link))).await.unwrap();
    for (id, text, position) in &blueprint.notes {
        api.put_note(*id, text, *position, false).await.unwrap();
    }
    api.write_record(&blueprint.record).await.unwrap();
}

/// All of a project that a person can see, without what the server picks at random.
async fn appearance(lab: &TemporaryProject) -> BTreeMap<String, Value> {
    let project = lab.read().await;
    let name = |id: Uuid| project.nodes.iter().find(|node| node.id == id).unwrap().description.name.clone();
    let mut seen = BTreeMap::from([("record".to_owned(), json!(project.record))]);
    for node in &project.nodes {
        let mut description = NodeDescription { template_id: None, ..node.description.clone() };
        description
            .properties
            .0
            .retain(|key, _| !["mac_address", "mac_addr", "application_id"].contains(&key.as_str()));
        seen.insert(name(node.id), json!([description, node.ports, node.power]));
        for path in ["startup.vpc", "startup-config.cfg", IOS_CONFIG] {
            let content = lab.api.read_node_file(node, path).await.unwrap();
            seen.extend(
                content.map(|bytes| (format!("{} {path}", name(node.id)), json!(String::from_utf8(bytes).unwrap()))),
            );
        }
    }
    seen.extend(lab.list("nodes").iter().map(|node| (format!("label of {}", node["name"]), node["label"].clone())));
    for link in lab.list("links") {
        for end in link["nodes"].as_array().unwrap() {
            let place =
                format!("{} {}", name(end["node_id"].as_str().unwrap().parse().unwrap()), end["adapter_number"]);
            seen.insert(place, json!([end["label"]["text"], link["filters"], link["suspend"]]));
        }
    }
    seen.extend(project.drawings.iter().map(|drawing| (drawing.text.clone().unwrap(), json!(drawing.position))));
    seen
}

fn created(imported: Imported) -> ProjectEntry {
    match imported {
        Imported::Created(entry) => entry,
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn an_import_gives_what_single_requests_give() {
    let _permit = Machine::hosts(2).unwrap();
    for version in Version::ALL {
        let stepwise = TemporaryProject::new(version).await;
        let (server, client) = (stepwise.server, stepwise.client.clone());
        server.install_stub_images().unwrap();
        build_step_by_step(&stepwise.api, &everything(&client, version).await).await;
        let expected = appearance(&stepwise).await;
        assert!(expected["Plain startup.vpc"].as_str().unwrap().contains("set pcname Plain"));
        assert!(expected["IOU startup-config.cfg"].as_str().unwrap().contains("hostname IOU"));
        assert_eq!(expected["R 1"], json!(["e1", {"delay": [20, 5], "packet_loss": [3]}, true]));

        let blueprint = everything(&client, version).await;
        let entry = created(client.import(Uuid::new_v4(), "imported é & more", &blueprint).await.unwrap());
        let lab = TemporaryProject { server, api: client.project(entry.id), client };
        lab.api.open().await.unwrap();
        let imported = appearance(&lab).await;
        for key in expected.keys().chain(imported.keys()) {
            assert_eq!(imported.get(key), expected.get(key), "{version}: {key}");
        }

        let project = lab.read().await;
        let [a, b, plain] = ["A", "B", "Plain"].map(|name| project.node(name).unwrap());
        assert_eq!(a.id == blueprint.nodes[0].id, version != Version::V3_0);
        let rename = NodeUpdate { name: Some("Renamed".to_owned()), ..NodeUpdate::default() };
        lab.api.update_node(plain, &rename).await.unwrap();
        try_join_all([a, b].map(|host| lab.api.set_power(host, Power::Started, Proof::Read))).await.unwrap();
        host_console(&lab.api, b).await;
        assert!(pings(&mut host_console(&lab.api, a).await, "10.0.0.2").await, "{version}");
        lab.api.delete().await.unwrap();
        lab.api.delete().await.unwrap();
        assert_eq!(lab.client.find_project(&entry.name).await.unwrap(), None);
    }
}

#[tokio::test]
async fn of_three_imports_at_once_one_wins_and_the_others_leave_nothing() {
    const NAME: &str = "raced-import";
    for version in Version::ALL {
        let client = Client::connect(&connection(server(version))).await.unwrap();
        let racers = (0..3).map(async |_| client.import(Uuid::new_v4(), NAME, &two_hosts(&client).await).await);
        let mut outcomes = try_join_all(racers).await.unwrap();
        outcomes.retain(|outcome| *outcome != Imported::LostRace);
        assert_eq!(outcomes.len(), 1, "{version}");

        let directories = fs::read_dir(server(version).data_dir().join("GNS3/projects")).unwrap().flatten();
        assert_eq!(
            directories.filter(|directory| directory.path().join(format!("{NAME}.gns3")).exists()).count(),
            1,
            "{version}"
        );
        let projects = client.projects().await.unwrap();
        assert_eq!(
            projects
                .iter()
                .filter(|project| project.name.starts_with(NAME) || project.name.contains("discarded"))
                .count(),
            1
        );
        client.project(created(outcomes.remove(0)).id).delete().await.unwrap();
    }
}

#[tokio::test]
async fn what_an_archive_cannot_carry_gives_an_empty_project_to_build_in() {
    let (controller, compute) = (Server::start(Version::V2_2).unwrap(), server(Version::V2_2));
    controller.install_stub_images().unwrap();
    let build = async |name: &str, blueprint: &ProjectArchive| {
        let client = Client::connect(&connection(&controller)).await.unwrap();
        let Imported::Empty(entry) = client.import(Uuid::new_v4(), name, blueprint).await.unwrap() else {
            panic!("{name} was imported")
        };
        assert_eq!((entry.name.as_str(), entry.open, entry.auto_close), (name, true, false));
        build_step_by_step(&client.project(entry.id), blueprint).await;
        (client.project(entry.id), client.read_project(&entry).await.unwrap().nodes)
    };
    let client = Client::connect(&connection(&controller)).await.unwrap();
    build("project", &two_hosts(&client).await).await;

    let (api, nodes) =
        build("ios", &ProjectArchive { nodes: vec![node(ios(&client).await, &[])], ..ProjectArchive::default() }).await;
    let config = api.read_node_file(&nodes[0], IOS_CONFIG).await.unwrap().unwrap();
    assert!(String::from_utf8(config).unwrap().contains("hostname IOS"));

    let port: u16 = compute.url().rsplit(':').next().unwrap().parse().unwrap();
    let far = json!({"compute_id": "far", "name": "Far", "protocol": "http", "host": "127.0.0.1", "port": port});
    controller.api().post("/computes", &far).unwrap();
    let mut spread = ProjectArchive { links: Vec::new(), ..two_hosts(&client).await };
    build("local", &spread).await.0.delete().await.unwrap();
    spread.nodes[0].description.compute = "far".to_owned();
    let (api, nodes) = build("spread", &spread).await;
    assert_eq!([&nodes[0].description.compute, &nodes[1].description.compute], ["far", "local"]);
    assert_eq!(api.read_node_file(&nodes[0], "startup.vpc").await.unwrap().unwrap(), b"ip 10.0.0.1/24\n");
    api.close().await.unwrap();
    let closed = api.read_node_file(&nodes[0], "startup.vpc").await;
    assert_matches!(closed, Err(labctl::gns3::Error::FilesOutOfReach(_)));
    api.delete().await.unwrap();
}
