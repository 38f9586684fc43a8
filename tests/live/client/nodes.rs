use std::assert_matches;
use std::collections::BTreeSet;

use labctl::gns3::{Error, NodeUpdate};
use labctl::model::{NodeType, Power, Record, config};
use xtask::bed::{Machine, STUB_IOS_IMAGE, STUB_IOU_IMAGE};

use super::*;

fn rename(name: &str) -> NodeUpdate {
    NodeUpdate { name: Some(name.to_owned()), ..NodeUpdate::default() }
}

fn set(properties: Value) -> NodeUpdate {
    NodeUpdate { properties: serde_json::from_value(properties).unwrap(), ..NodeUpdate::default() }
}

fn names(lab: &TemporaryProject) -> BTreeSet<String> {
    lab.list("nodes").iter().map(|node| node["name"].as_str().unwrap().to_owned()).collect()
}

/// Makes a Dynamips router and an IOU node, with no template and only what a lab file must give them.
async fn add_ios_nodes(lab: &TemporaryProject) -> [LiveNode; 2] {
    lab.server.install_stub_images().unwrap();
    let add = async |name, node_type, properties| {
        let properties = serde_json::from_value(properties).unwrap();
        let host = describe(&lab.client, name, "VPCS").await;
        let description = NodeDescription { node_type, properties, template_id: None, ..host };
        lab.api.create_node(Uuid::new_v4(), &description).await.unwrap()
    };
    [
        add("Router", NodeType::Dynamips, json!({"platform": "c3725", "image": STUB_IOS_IMAGE})).await,
        add("Switch", NodeType::Iou, json!({"path": STUB_IOU_IMAGE, "ram": 512})).await,
    ]
}

#[tokio::test]
async fn ios_nodes_are_changed_and_renamed_as_foreseen() {
    const CONFIG: &str = "hostname Router\r\n ppp chap hostname isp\nend\n";
    for version in Version::ALL {
        let lab = TemporaryProject::new(version).await;
        let [router, switch] = add_ios_nodes(&lab).await;
        let carded = lab.api.update_node(&router, &set(json!({"slot1": "NM-4T", "wic0": "WIC-2T"}))).await.unwrap();
        let bare = lab.api.update_node(&carded, &set(json!({"slot1": null, "wic0": null}))).await.unwrap();
        assert_eq!((carded.ports.len(), &bare.ports), (8, &router.ports), "{version}");
        let switch = lab.api.update_node(&switch, &set(json!({"nvram": 64}))).await.unwrap();
        assert_eq!(["ram", "nvram"].map(|key| switch.description.properties.number(key)), [Some(512), Some(64)]);

        let vlans = config::lost_in_rename(&switch.description).unwrap();
        lab.api.write_node_file(&switch, &vlans, b"VLANs").await.unwrap();
        for (node, name) in [(&router, "R"), (&switch, "S")] {
            let (old, path) = (&node.description, config::path(&node.description).unwrap());
            lab.api.write_node_file(node, &path, CONFIG.as_bytes()).await.unwrap();
            lab.api.update_node(node, &rename(name)).await.unwrap();
            let after = config::file_text(&lab.api.read_node_file(node, &path).await.unwrap().unwrap());
            assert_eq!(after, config::after_server_rename(CONFIG, old.node_type, &old.name, name), "{version}");
        }
        assert_eq!(lab.api.read_node_file(&switch, &vlans).await.unwrap().unwrap(), b"VLANs", "{version}");

        let mut absent = [router.description, switch.description];
        absent[0].properties.set("image", "absent.image");
        absent[1].properties.set("path", "absent.bin");
        assert_eq!(lab.client.images_of(&absent).await.unwrap().missing.len(), 2, "{version}");
    }
}

#[tokio::test]
async fn a_new_config_outlives_the_nvram_of_the_last_run() {
    const PATH: &str = "startup-config.cfg";
    const OLD: &[u8] = b"hostname Old\n";
    const NEW: &[u8] = b"hostname New\n";
    // A magic number, the plain format, the config's length at byte 16, and the config at byte 36.
    let nvram = [&[0xab, 0xcd, 0, 1][..], &[0; 15], &[OLD.len() as u8], &[0; 16], OLD].concat();
    for version in Version::ALL {
        let lab = TemporaryProject::new(version).await;
        let [_, switch] = add_ios_nodes(&lab).await;
        let stored = async || lab.api.read_node_file(&switch, PATH).await.unwrap().unwrap();
        let id = switch.description.properties.number("application_id").unwrap();
        lab.api.write_node_file(&switch, &format!("nvram_{id:05}"), &nvram).await.unwrap();
        lab.api.write_node_file(&switch, PATH, NEW).await.unwrap();
        lab.api.set_power(&switch, Power::Stopped, Proof::Read).await.unwrap();
        assert_eq!(stored().await, OLD, "{version} no longer needs this care");

        lab.api.write_node_file(&switch, PATH, NEW).await.unwrap();
        lab.api.set_power(&switch, Power::Started, Proof::Read).await.unwrap_err();
        assert_eq!(stored().await, NEW, "{version}");
        lab.api.keeping_configs(&lab.api.nodes().await.unwrap(), lab.api.close()).await.unwrap();
        assert_eq!(stored().await, NEW, "{version}");
    }
}

#[tokio::test]
async fn a_name_is_never_silently_changed() {
    for version in Version::ALL {
        let lab = TemporaryProject::new(version).await;
        let (first, second) = (lab.add("PC1", "VPCS").await, lab.add("Other", "VPCS").await);
        assert_eq!(lab.api.create_node(first.id, &first.description).await.unwrap().id, first.id);

        let twin = lab.api.create_node(Uuid::new_v4(), &first.description).await;
        assert!(matches!(twin, Err(Error::NameTaken(_))), "{version}: {twin:?}");
        let clash = lab.api.update_node(&second, &rename("PC1")).await;
        assert!(matches!(clash, Err(Error::NameTaken(_))), "{version}: {clash:?}");
        assert_eq!(names(&lab), ["Other".to_owned(), "PC1".to_owned()].into());
    }
}

#[tokio::test]
async fn a_missing_image_is_foreseen_and_does_not_cost_the_name() {
    for version in Version::ALL {
        let lab = TemporaryProject::new(version).await;
        let good = describe(&lab.client, "R1", "FRR").await;
        let mut bad = good.clone();
        bad.properties.set("hda_disk_image", "absent.qcow2");
        let missing = lab.client.images_of(&[good.clone(), bad.clone()]).await.unwrap().missing;
        assert_eq!(missing, ["absent.qcow2".to_owned()].into(), "{version}");

        let failed = lab.api.create_node(Uuid::new_v4(), &bad).await;
        assert!(matches!(failed, Err(Error::MissingImage { .. })), "{version}: {failed:?}");
        lab.api.create_node(Uuid::new_v4(), &good).await.unwrap();
        assert_eq!(names(&lab), ["R1".to_owned()].into());
    }
}

#[tokio::test]
async fn properties_are_changed_cleared_and_checked() {
    for version in Version::ALL {
        let lab = TemporaryProject::new(version).await;
        let router = lab.add("R1", "FRR").await;
        let update = NodeUpdate {
            position: Some(Position { x: 300, y: 400 }),
            symbol: Some(":/symbols/classic/firewall.svg".to_owned()),
            ..set(json!({"adapters": 2, "first_port_name": "mgmt", "usage": "edge", "aux_type": "none", "tags": ["a"]}))
        };
        lab.api.update_node(&router, &set(json!({"default_username": "admin"}))).await.unwrap();
        let changed = lab.api.update_node(&router, &update).await.unwrap();
        assert_eq!(changed.ports.iter().map(|port| &port.name).collect::<Vec<_>>(), ["mgmt", "eth0"]);
        assert_eq!(lab.api.update_node(&changed, &update).await.unwrap(), changed);

        let cleared =
            lab.api.update_node(&changed, &set(json!({"first_port_name": null, "usage": null}))).await.unwrap();
        assert_eq!((cleared.ports[0].name.as_str(), cleared.description.properties.get("usage")), ("eth0", None));

        for ignored in [json!({"no_such_property": 1}), json!({"ram": "much", "usage": "s3cret"})] {
            let error = lab.api.update_node(&cleared, &set(ignored)).await.unwrap_err().to_string();
            assert!(error.len() < 400 && !error.contains("s3cret"), "{version}: {error}");
        }

        let mut configured = describe(&lab.client, "PC", "VPCS").await;
        configured.properties.set("startup_script", "set pcname %h\n");
        let host = lab.api.create_node(Uuid::new_v4(), &configured).await.unwrap();
        let host = lab.api.update_node(&host, &rename("Desk")).await.unwrap();

        lab.server.api().put(&lab.path(&format!("/nodes/{}", host.id)), &json!({"locked": true})).unwrap();
        lab.api.delete_node(&host).await.unwrap();
        lab.api.delete_node(&host).await.unwrap();
        assert_eq!(names(&lab), ["R1".to_owned()].into());
    }
}

#[tokio::test]
async fn every_power_state_is_reached_and_a_failed_start_reads_stopped() {
    let _permit = Machine::reserve(1, 0).unwrap();
    for version in Version::ALL {
        let lab = TemporaryProject::new(version).await;
        let mut router = lab.add("R1", "FRR").await;
        for power in [Power::Suspended, Power::Started, Power::Started, Power::Suspended, Power::Stopped] {
            lab.api.set_power(&router, power, Proof::Read).await.unwrap();
            assert_eq!(lab.list("nodes")[0]["status"], power.to_string(), "{version}");
            router = lab.api.node(router.id).await.unwrap();
        }

        let host = lab.add("PC", "VPCS").await;
        assert_matches!(lab.api.set_power(&host, Power::Suspended, Proof::Read).await, Err(Error::Invalid(_)));

        // Before 3.1 a bad filter is found out only at the start, when QEMU is already running.
        if version != Version::V3_1 {
            let switch = lab.add("SW", "Ethernet switch").await;
            let impairment = Impairment { drop: Some("not a filter".to_owned()), ..Impairment::default() };
            lab.api.create_link(&NewLink { impairment, ..cable((switch.id, 0), (router.id, 0)) }).await.unwrap();
            assert!(lab.api.set_power(&router, Power::Started, Proof::Read).await.is_err(), "{version}");
            assert_eq!(lab.list("nodes")[0]["status"], "stopped", "{version}");
        }
    }
}

#[tokio::test]
async fn a_closed_project_reads_as_it_did_open() {
    for version in Version::ALL {
        let lab = TemporaryProject::new(version).await;
        let (host, router) = (lab.add("PC", "VPCS").await, lab.add("R1", "FRR").await);
        let link = NewLink {
            impairment: Impairment { down: true, ..Impairment::default() },
            ..cable((host.id, 0), (router.id, 2))
        };
        lab.api.create_link(&link).await.unwrap();
        lab.api.write_node_file(&host, "a directory/é.bin", b"%h\r\n\xff").await.unwrap();
        assert_matches!(lab.api.write_node_file(&host, "../x", b"").await, Err(Error::Invalid(_)));
        let (short, long) = ("a <b> & \"c\"\n  second line\r\n".to_owned(), "é&amp;</text>\n".repeat(100));
        let note = Uuid::new_v4();
        lab.api.put_note(note, "draft", Position::default(), true).await.unwrap();
        lab.api.put_note(note, &short, Position::default(), false).await.unwrap();
        lab.api.put_note(Uuid::new_v4(), &long, Position { x: 5, y: 5 }, false).await.unwrap();
        let record = Record { serial: 1, lab: "lab".to_owned(), ..Record::default() };
        lab.api.write_record(&record).await.unwrap();
        let open = lab.read().await;
        assert_eq!(
            open.drawings.iter().map(|drawing| drawing.text.clone().unwrap()).collect::<Vec<_>>(),
            [short, long]
        );
        assert_eq!((open.open, open.auto_close, &open.record), (true, true, &Some(record)));

        lab.api.close().await.unwrap();
        lab.api.keep_open().await.unwrap();
        let mut expected = Project { open: false, auto_close: false, ..open.clone() };
        expected.nodes.iter_mut().for_each(|node| node.console = None);
        assert_eq!(lab.read().await, expected, "{version}");
        assert_eq!(lab.api.read_node_file(&host, "a directory/é.bin").await.unwrap().unwrap(), b"%h\r\n\xff");
        assert_eq!(lab.api.read_node_file(&host, "absent").await.unwrap(), None);
        assert_eq!(lab.server.api().get(&lab.path("")).unwrap()["status"], "closed");

        let directory = tempfile::tempdir().unwrap();
        let archive = directory.path().join("lab.gns3project");
        lab.api.export(&archive).await.unwrap();
        let mut archive = zip::ZipArchive::new(std::fs::File::open(archive).unwrap()).unwrap();
        assert!(std::io::read_to_string(archive.by_name("project.gns3").unwrap()).unwrap().contains("\"R1\""));

        lab.api.open().await.unwrap();
        let reopened = lab.read().await;
        assert_eq!((reopened.auto_close, reopened.links), (false, open.links), "{version}");
        lab.api.delete_drawing(note).await.unwrap();
        assert_eq!(lab.list("drawings").len(), 1);
    }
}

#[tokio::test]
async fn a_damaged_record_and_a_doubled_name_are_errors() {
    let (lab, twin) = (TemporaryProject::new(Version::V2_2).await, TemporaryProject::new(Version::V2_2).await);
    let entry = lab.api.entry().await.unwrap().unwrap();
    let tear = |file: &str| lab.server.api().post_bytes(&lab.path(&format!("/files/{file}")), b"{\"format").unwrap();
    lab.api.write_record(&Record::default()).await.unwrap();
    tear(Record::FILES[1]);
    assert_eq!(lab.read().await.record, Some(Record::default()));
    tear(Record::FILES[0]);
    assert_eq!(lab.read().await.record, None, "an empty project has nothing to lose");
    let host = json!({"name": "PC1", "node_type": "vpcs", "compute_id": "local"});
    lab.server.api().post(&lab.path("/nodes"), &host).unwrap();
    assert_matches!(lab.client.read_project(&entry).await, Err(Error::Record { .. }));
    assert_eq!(lab.client.read_project_ignoring_record(&entry).await.unwrap().record, None);

    twin.server.api().put(&twin.path(""), &json!({"name": entry.name})).unwrap();
    assert_matches!(lab.client.find_project(&entry.name).await, Err(Error::AmbiguousProject { count: 2, .. }));
}
