//! Whatever a command deletes or overwrites, `backup restore` brings back.

use std::fs;
use std::process::Stdio;
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use serde_json::{Value, json};
use xtask::bed::{Machine, Version};

use crate::harness::{Lab, Project, text};
use crate::proxy::{self, InjectedFailure};
use crate::server;

const ONE_HOST: &str = "nodes: {PC1: {template: VPCS, ip: 10.0.0.1/24}}";
const TWO_HOSTS: &str = "
nodes:
  PC1: {template: VPCS, ip: 10.0.0.1/24}
  PC2: {template: VPCS, ip: 10.0.0.2/24}
links: [PC1 -- PC2]";
const STARTUP_CONFIG: &str = "set pcname PC2\nip 10.0.0.77/24\n";

fn with_stopped_nodes(yaml: &str) -> String {
    format!("defaults: {{state: stopped}}\n{yaml}")
}

fn create_lab(version: Version, yaml: &str) -> Lab<'static> {
    let lab = Lab::new(server(version), yaml);
    lab.ok("apply --yes");
    lab
}

fn write_startup_config(project: &Project) {
    let path = format!("{}/files/startup.vpc", project.node_path("PC2"));
    project.api.post_bytes(&path, STARTUP_CONFIG.as_bytes()).unwrap();
}

fn list_backups(lab: &Lab) -> Vec<Value> {
    serde_json::from_value(lab.ok("backup list --json").json()).unwrap()
}

/// Kills `labctl` at its first POST request that contains `path_part`. The server never receives that request.
fn kill_at_request(lab: &Lab, args: &str, path_part: &'static str) {
    let (reached_sender, reached_receiver) = mpsc::channel::<()>();
    let (release_sender, release_receiver) = mpsc::channel::<()>();
    let release_receiver = Mutex::new(release_receiver);
    let url = proxy::start(lab.server, move |request| {
        if !request.starts_with("POST") || !request.contains(path_part) {
            return None;
        }
        let _ = reached_sender.send(());
        let _ = release_receiver.lock().unwrap().recv();
        Some(InjectedFailure::RequestLost)
    });
    let mut child =
        lab.command(args).env("GNS3_SERVER", url).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let reached = reached_receiver.recv_timeout(Duration::from_secs(60));
    child.kill().unwrap();
    child.wait().unwrap();
    drop(release_sender);
    assert!(reached.is_ok(), "`{args}` sent no POST request for `{path_part}`");
}

fn restore_recreates_a_removed_host_with_its_config_and_link(version: Version) {
    let _permit = Machine::hosts(2).unwrap();
    let lab = create_lab(version, TWO_HOSTS);
    let project = lab.project();
    project.send_command("PC2", "ip 10.0.0.77/24");
    lab.edit(ONE_HOST);
    assert_eq!(lab.apply(""), ["delete PC2"]);
    lab.run("backup restore").assert_exit_code(1).assert_contains("--yes");
    assert_eq!(project.names(), ["PC1"]);

    lab.ok("backup restore --yes");
    assert!(project.pings("PC1", "10.0.0.77"));
    assert!(lab.apply("").is_empty(), "a restored node that the file does not declare is foreign");
    assert_eq!(project.cables(), ["PC1:0/0 PC2:0/0"]);
}

fn restore_recreates_a_removed_switch_with_its_vlans(version: Version) {
    let yaml =
        "nodes: {PC1: {template: VPCS}, SW: {template: Ethernet switch}}\nlinks: [{link: PC1 -- SW:e1, vlan: 10}]";
    let lab = create_lab(version, &with_stopped_nodes(yaml));
    let project = lab.project();
    let mut ports = project.node("SW")["properties"]["ports_mapping"].clone();
    ports[5]["vlan"] = json!(55);
    project.api.put(&project.node_path("SW"), &json!({"properties": {"ports_mapping": ports}})).unwrap();
    lab.edit(&with_stopped_nodes("nodes: {PC1: {template: VPCS}}"));
    assert_eq!(lab.apply(""), ["delete SW"]);

    lab.ok("backup restore --yes");
    let ports = project.node("SW")["properties"]["ports_mapping"].clone();
    assert_eq!(ports[1]["vlan"], 10);
    assert_eq!(ports[5]["vlan"], 55);
    assert_eq!(project.cables(), ["PC1:0/0 SW:0/1"]);
}

fn restore_sets_the_filters_of_a_reverted_link(version: Version) {
    let lab = create_lab(version, &with_stopped_nodes(TWO_HOSTS));
    let project = lab.project();
    let filters = json!({"delay": [25, 5], "packet_loss": [10]});
    let link_path = format!("{}/links/{}", project.path, project.links()[0].1);
    project.api.put(&link_path, &json!({"filters": filters})).unwrap();
    assert_eq!(lab.apply(""), ["update PC1:e0 -- PC2:e0"]);
    assert_eq!(project.list("links")[0]["filters"], json!({}));

    lab.ok("backup restore --yes");
    assert_eq!(project.list("links")[0]["filters"], filters);
}

fn plan_suggests_was_for_an_equal_new_node(version: Version) {
    let yaml = with_stopped_nodes(ONE_HOST);
    let lab = create_lab(version, &yaml);
    lab.edit(&yaml.replace("PC1", "Client"));
    lab.ok("plan").assert_contains("give Client `was: PC1`");
    lab.edit(&with_stopped_nodes("nodes: {SW: {template: Ethernet switch}}"));
    let run = lab.ok("plan").assert_contains("delete PC1");
    assert!(!run.stdout.contains("was:"), "{run}");
}

fn a_checkpoint_is_listed_and_restored_by_name(version: Version) {
    let _permit = Machine::hosts(1).unwrap();
    let lab = create_lab(version, ONE_HOST);
    let project = lab.project();
    lab.ok("backup list").assert_contains("No backups");
    project.send_command("PC1", "ip 10.0.0.77/24");
    lab.ok("backup create --name week3");
    let backups = list_backups(&lab);
    assert_eq!(backups.len(), 1);
    assert_eq!(backups[0]["complete_nodes"], json!(["PC1"]));
    assert!(backups[0]["size"].as_u64().unwrap() > 0);
    lab.ok("backup list")
        .assert_contains(&text(&backups[0]["id"]))
        .assert_contains("backup create --name week3")
        .assert_contains("PC1");

    project.send_command("PC1", "ip 10.0.0.88/24");
    lab.run("backup restore week4 --yes").assert_exit_code(1).assert_contains("week3");
    lab.ok("backup restore week3 --yes");
    assert!(project.send_command("PC1", "show ip").contains("10.0.0.77/24"));
    // The latest backup is now that of the state that the restore replaced.
    lab.ok("backup restore --yes");
    assert!(project.send_command("PC1", "show ip").contains("10.0.0.88/24"));
}

fn no_backup_skips_the_backup(version: Version) {
    let lab = create_lab(version, &with_stopped_nodes(TWO_HOSTS));
    lab.edit(&with_stopped_nodes(ONE_HOST));
    assert_eq!(lab.apply("--no-backup"), ["delete PC2"]);
    lab.ok("destroy --yes --no-backup");
    assert!(lab.projects().is_empty());
    assert!(list_backups(&lab).is_empty());
    lab.run("backup restore --yes").assert_exit_code(1).assert_contains("has no backup");
}

fn restore_recreates_a_destroyed_class_copy_with_its_snapshots(version: Version) {
    let lab = Lab::new(server(version), &with_stopped_nodes(TWO_HOSTS));
    lab.write("roster.csv", "id,n\ns01,1\n");
    let name = format!("{}-s01", lab.name);
    lab.ok("--roster roster.csv apply --yes");
    let project = Project::named(lab.server, &name).unwrap();
    project.api.post(&format!("{}/snapshots", project.path), &json!({"name": "before"})).unwrap();
    write_startup_config(&project);
    lab.ok("--roster roster.csv destroy --yes --archive archive");
    assert!(lab.projects().is_empty());
    let archive_path = fs::read_dir(lab.path().join("archive")).unwrap().next().unwrap().unwrap().path();
    let archive = zip::ZipArchive::new(fs::File::open(archive_path).unwrap()).unwrap();
    assert!(archive.file_names().flatten().any(|path| path.starts_with("snapshots/before")));

    lab.ok("--roster roster.csv backup restore --yes");
    lab.ok("--roster roster.csv plan --detailed-exitcode");
    let project = Project::named(lab.server, &name).unwrap();
    assert_eq!(project.startup_config("PC2"), STARTUP_CONFIG);
    let snapshots = project.list("snapshots");
    assert_eq!(snapshots.len(), 1);
    assert_eq!(snapshots[0]["name"], "before");
    let restore_path = format!("{}/snapshots/{}/restore", project.path, text(&snapshots[0]["snapshot_id"]));
    project.api.post(&restore_path, &json!({})).unwrap();
    assert!(project.startup_config("PC2").contains("10.0.0.2"));
}

fn a_killed_node_restore_is_finished_by_the_next(version: Version) {
    let lab = create_lab(version, &with_stopped_nodes(TWO_HOSTS));
    let project = lab.project();
    write_startup_config(&project);
    lab.edit(&with_stopped_nodes(ONE_HOST));
    lab.ok("apply --yes");
    // The second run overwrites a file of the node that the first created, so it makes a newer backup.
    kill_at_request(&lab, "backup restore --yes", "/startup.vpc");
    kill_at_request(&lab, "backup restore --yes", "/links");
    assert!(project.cables().is_empty());

    lab.ok("backup restore --yes");
    assert_eq!(project.names(), ["PC1", "PC2"]);
    assert_eq!(project.cables(), ["PC1:0/0 PC2:0/0"]);
    assert_eq!(project.startup_config("PC2"), STARTUP_CONFIG);
    assert!(project.list("drawings").is_empty(), "a lock remains");
}

fn a_killed_project_restore_is_finished_by_the_next(version: Version) {
    let lab = create_lab(version, &with_stopped_nodes(TWO_HOSTS));
    write_startup_config(&lab.project());
    lab.ok("destroy --yes");
    kill_at_request(&lab, "backup restore --yes", "/open");

    lab.ok("backup restore --yes");
    assert_eq!(lab.projects(), [lab.name.as_str()]);
    assert_eq!(lab.project().startup_config("PC2"), STARTUP_CONFIG);
    lab.ok("plan --detailed-exitcode");
}

fn a_resumed_restore_refuses_a_foreign_project(version: Version) {
    let lab = create_lab(version, &with_stopped_nodes(ONE_HOST));
    lab.ok("destroy --yes");
    kill_at_request(&lab, "backup restore --yes", "/import");
    lab.server.api().post("/projects", &json!({"name": lab.name})).unwrap();
    lab.project().add_host("Theirs");

    lab.run("backup restore --yes").assert_exit_code(1).assert_contains("--adopt");
    assert_eq!(lab.project().names(), ["Theirs"]);
}

#[test]
#[ignore = "runs in `cargo xtask matrix`"]
fn a_removed_router_boots_with_its_saved_config_after_a_restore() {
    const ROUTE: &str = "ip route 10.77.0.0/24 blackhole";
    const WITH_ROUTER: &str = "nodes: {R1: {template: FRR}, SW: {template: Ethernet switch}}";
    let _permit = Machine::routers(1).unwrap();
    let lab = create_lab(Version::V3_0, WITH_ROUTER);
    let project = lab.project();
    for line in ["configure terminal", ROUTE, "end", "write memory"] {
        project.send_command("R1", line);
    }
    let remove_and_restore_router = || {
        lab.edit("nodes: {SW: {template: Ethernet switch}}");
        assert_eq!(lab.apply(""), ["delete R1"]);
        lab.edit(WITH_ROUTER);
        lab.ok("backup restore --node R1 --yes");
    };
    remove_and_restore_router();
    assert!(lab.apply("").is_empty(), "a restored node that the file declares is managed");
    assert!(project.send_command("R1", "show running-config").contains(ROUTE));

    // The backup of a stopped router has no running config, so the route can come only from its disk.
    project.power("R1", "stop");
    remove_and_restore_router();
    assert_eq!(lab.apply(""), ["start R1", "wait R1"]);
    assert!(project.send_command("R1", "show running-config").contains(ROUTE));
}

crate::on_versions! {
    [on_3_0: V3_0; on_2_2: V2_2]
    restore_recreates_a_removed_host_with_its_config_and_link,
    restore_recreates_a_removed_switch_with_its_vlans,
    restore_sets_the_filters_of_a_reverted_link,
    plan_suggests_was_for_an_equal_new_node,
    a_checkpoint_is_listed_and_restored_by_name,
    no_backup_skips_the_backup,
    restore_recreates_a_destroyed_class_copy_with_its_snapshots,
    a_killed_node_restore_is_finished_by_the_next,
    a_killed_project_restore_is_finished_by_the_next,
    a_resumed_restore_refuses_a_foreign_project
}
