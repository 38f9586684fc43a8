//! Docker nodes, the files in their volumes, and a Cloud node on a TAP device.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::json;
use xtask::bed::{Machine, Version, frr_template};

use crate::harness::{Lab, Project, Run, text};
use crate::server;

const FRR_CONFIG_PATH: &str = "etc/frr/frr.conf";

const ROUTED_LAB: &str = "
nodes:
  R1: {template: FRR container, files: {etc/frr/frr.conf: r1.conf}}
  R2: {template: FRR container, files: {etc/frr/frr.conf: r2.conf}}
  H1: {template: Linux container, ip: 10.1.0.2/24, gateway: 10.1.0.1}
  H2: {template: Linux container, ip: 10.2.0.2/24, gateway: 10.2.0.1}
links:
  - R1:eth0 -- R2:eth0
  - H1 -- R1:eth1
  - H2 -- R2:eth1
tests:
  across: {from: H1, ping: 10.2.0.2, within: 30s}
";

const R1_CONFIG: &str = "\
interface eth0
 ip address 10.0.0.1/30
interface eth1
 ip address 10.1.0.1/24
ip route 10.2.0.0/24 10.0.0.2
";

const R2_CONFIG: &str = "\
interface eth0
 ip address 10.0.0.2/30
interface eth1
 ip address 10.2.0.1/24
ip route 0.0.0.0/0 10.0.0.1
";

const ROUTER_NODE: &str = "R1: {template: FRR container, files: {etc/frr/frr.conf: r1.conf}}";

/// Creates a lab directory with `yaml` and the config files of both routers.
fn create_lab(version: Version, yaml: &str) -> Lab<'static> {
    let lab = Lab::new(server(version), yaml);
    lab.write("r1.conf", R1_CONFIG);
    lab.write("r2.conf", R2_CONFIG);
    lab
}

#[track_caller]
fn read_node_file(project: &Project, node: &str, path: &str) -> String {
    String::from_utf8(project.api.get_bytes(&format!("{}/files/{path}", project.node_path(node))).unwrap()).unwrap()
}

#[track_caller]
fn assert_running_config_contains(project: &Project, router: &str, expected: &str) {
    let running_config = project.send_command(router, "show running-config");
    assert!(running_config.contains(expected), "{router} lacks `{expected}`: {running_config}");
}

#[track_caller]
fn assert_no_drift(lab: &Lab) {
    let plan = lab.ok("plan --detailed-exitcode --json");
    assert_eq!(plan.json()["drift"], json!([]), "{plan}");
}

/// Adds a static route to the running config only.
fn add_unsaved_route(project: &Project, router: &str, prefix: &str) {
    for line in ["configure terminal", &format!("ip route {prefix} blackhole"), "end"] {
        project.send_command(router, line);
    }
}

fn a_container_lab_completes_its_lifecycle(version: Version) {
    let _permit = Machine::reserve_containers(4, 0).unwrap();
    let lab = create_lab(version, ROUTED_LAB);
    lab.apply("");
    lab.ok("test");

    check_rename(&lab);
    check_suspend(&lab);
    check_stop_and_start(&lab);
    check_config_change(&lab);

    lab.ok(&format!("import {0} --name {0}-copy --out copy/lab.yaml", lab.name));
    lab.ok("destroy --yes");
    assert!(lab.projects().is_empty());
    lab.ok("apply --yes -f copy/lab.yaml");
    let copy = Project::named(lab.server, &format!("{}-copy", lab.name)).unwrap();
    assert_eq!(copy.names(), ["Client", "Edge", "H2", "R2"]);
    assert_running_config_contains(&copy, "Edge", "ip route 10.77.0.0/24");
    lab.ok("exec -f copy/lab.yaml Client -- ping -c 1 -w 20 10.22.0.1").assert_contains("bytes from 10.22.0.1");
}

/// Renames R1 to Edge and H1 to Client.
fn check_rename(lab: &Lab) {
    let project = lab.project();
    let get_ids = |names: [&str; 2]| names.map(|name| text(&project.node(name)["node_id"]));
    let expected_ids = get_ids(["R1", "H1"]);
    let renamed = ROUTED_LAB.replace("R1", "Edge").replace("H1", "Client");
    lab.edit(&renamed.replace("Edge: {", "Edge: {was: R1, ").replace("Client: {", "Client: {was: H1, "));
    lab.apply("");
    assert_eq!(get_ids(["Edge", "Client"]), expected_ids);
    lab.ok("exec Client -- cat /etc/hostname").assert_contains("Client");
    lab.ok("test");
}

fn check_suspend(lab: &Lab) {
    let project = lab.project();
    add_unsaved_route(&project, "Edge", "10.77.0.0/24");
    lab.ok("suspend Edge");
    assert_eq!(project.node("Edge")["status"], "suspended");
    // The kernel still forwards packets for a paused container, so only its processes show the suspension.
    assert!(!is_console_responsive(&project, "Edge", 5));
    lab.ok("start Edge");
    assert!(is_console_responsive(&project, "Edge", 100));
    assert_running_config_contains(&project, "Edge", "ip route 10.77.0.0/24");
    assert_eq!(read_node_file(&project, "Edge", FRR_CONFIG_PATH), R1_CONFIG);
}

/// Returns whether Enter gives a prompt within `attempt_count` reads of 0.3 s.
fn is_console_responsive(project: &Project, router: &str, attempt_count: u32) -> bool {
    // `Project::console` panics if the router echoes nothing.
    let port = u16::try_from(project.node(router)["console"].as_u64().unwrap()).unwrap();
    let mut console = TcpStream::connect(("127.0.0.1", port)).unwrap();
    console.set_read_timeout(Some(Duration::from_millis(300))).unwrap();
    (0..attempt_count).any(|_| {
        let mut output = Vec::new();
        // Each read ends with a timeout error.
        let _ = console.write_all(b"\r").and_then(|()| console.read_to_end(&mut output));
        String::from_utf8_lossy(&output).contains("# ")
    })
}

/// Requires the unsaved route of `check_suspend`.
fn check_stop_and_start(lab: &Lab) {
    let project = lab.project();
    lab.ok("stop");
    let statuses: Vec<_> = project.list("nodes").iter().map(|node| text(&node["status"])).collect();
    assert_eq!(statuses, ["stopped"; 4]);
    lab.ok("start");
    assert_running_config_contains(&project, "Edge", "ip route 10.77.0.0/24");
    lab.ok("test");
}

fn check_config_change(lab: &Lab) {
    let project = lab.project();
    lab.write("r2.conf", &format!("{R2_CONFIG}interface lo\n ip address 10.22.0.1/32\n"));
    let steps = lab.apply("");
    assert!(!steps.is_empty() && steps.iter().all(|step| step.contains("R2")), "{steps:?}");
    for line in ["configure terminal", "ip route 10.22.0.0/24 10.0.0.2", "end", "write memory"] {
        project.send_command("Edge", line);
    }
    lab.ok("exec Client -- ping -c 1 -w 20 10.22.0.1").assert_contains("bytes from 10.22.0.1");
}

/// R1 runs from its first start on. R2 is created stopped and is started through the API, as the GUI does.
fn a_lab_file_replaces_the_file_of_the_image(version: Version) {
    let _permit = Machine::reserve_containers(2, 0).unwrap();
    let stopped_node = "R2: {template: FRR container, state: stopped, files: {etc/frr/frr.conf: r2.conf}}";
    let lab = create_lab(version, &format!("nodes:\n  {ROUTER_NODE}\n  {stopped_node}"));
    lab.apply("");
    assert_no_drift(&lab);
    let project = lab.project();
    assert_eq!(project.node("R2")["status"], "stopped");
    project.power("R2", "start");
    lab.ok("exec R2 -- show running-config").assert_contains("ip address 10.2.0.1/24");
    assert_running_config_contains(&project, "R1", "ip address 10.1.0.1/24");
    for (router, expected_config) in [("R1", R1_CONFIG), ("R2", R2_CONFIG)] {
        assert_eq!(read_node_file(&project, router, FRR_CONFIG_PATH), expected_config);
        assert!(read_node_file(&project, router, "etc/frr/daemons").contains("ospfd="));
    }
}

fn a_file_outside_every_volume_arrives_or_is_refused(version: Version) {
    let _permit = Machine::reserve_containers(1, 0).unwrap();
    let format_lab = |files: &str| format!("nodes: {{H1: {{template: Linux container, files: {{{files}}}}}}}");
    let lab = Lab::new(server(version), &format_lab("notes.txt: notes.txt"));
    lab.write("notes.txt", "text of the lab\n");
    lab.run("apply --yes").assert_exit_code(1).assert_contains("cannot reach the container");
    assert!(lab.projects().is_empty());

    lab.edit(&format_lab("root/notes.txt: notes.txt"));
    lab.apply("");
    lab.ok("exec H1 -- cat /root/notes.txt").assert_contains("text of the lab");

    // The existing node needs a second volume.
    lab.edit(&format_lab("root/notes.txt: notes.txt, srv/www/index.txt: notes.txt"));
    lab.apply("");
    lab.ok("exec H1 -- cat /srv/www/index.txt").assert_contains("text of the lab");
    assert_no_drift(&lab);
}

fn stopping_an_unchanged_router_causes_no_drift(version: Version) {
    let _permit = Machine::reserve_containers(1, 0).unwrap();
    let lab = create_lab(version, &format!("nodes:\n  {ROUTER_NODE}"));
    lab.apply("");
    let project = lab.project();
    lab.ok("stop");
    assert_eq!(read_node_file(&project, "R1", FRR_CONFIG_PATH), R1_CONFIG);
    lab.ok("start");
    assert_no_drift(&lab);

    lab.write("r1.conf", &R1_CONFIG.replace("10.1.0.1", "10.5.0.1"));
    lab.apply("");
    assert_running_config_contains(&project, "R1", "ip address 10.5.0.1/24");
}

fn import_and_backups_include_volume_files(version: Version) {
    let _permit = Machine::reserve_containers(2, 0).unwrap();
    let host_node = "H1: {template: Linux container, properties: {extra_volumes: [/root]}}";
    let lab = create_lab(version, &format!("nodes:\n  {ROUTER_NODE}\n  {host_node}"));
    lab.apply("");
    lab.ok("exec H1 -- echo written-in-the-container >/root/notes.txt");

    let check_import = |source: &str, output_directory: &str| {
        lab.ok(&format!("import {source} --out {output_directory}/lab.yaml"));
        let files_directory = lab.path().join(output_directory).join("files");
        let read_file = |path: &str| fs::read_to_string(files_directory.join(path)).unwrap();
        assert_eq!(read_file("R1/etc/frr/frr.conf"), R1_CONFIG);
        assert_eq!(read_file("H1/root/notes.txt"), "written-in-the-container\n");
    };
    check_import(&lab.name, "from-server");

    lab.ok("stop");
    let backups = lab.backups();
    for expected in ["written-in-the-container", R1_CONFIG, "ospfd="] {
        assert!(backups.contains(expected), "no backup contains `{expected}`");
    }

    // The backup of `destroy` has the volumes in its project export.
    lab.ok("destroy --yes");
    let pattern = format!("{}/.labctl/backups/*/*/project.gns3project", lab.path().display());
    let export_path = glob::glob(&pattern).unwrap().next().expect("destroy wrote no export").unwrap();
    check_import(export_path.to_str().unwrap(), "from-backup");
}

const RING_LAB: &str = r"
nodes:
  R1..20: {template: FRR container, files: {etc/frr/frr.conf: router.conf.j2}}
links:
  - R1..19:eth1 -- R2..20:eth0
  - R20:eth1 -- R1:eth0
tests:
  neighbors: {from: R1..20, run: show ip ospf neighbor, matches: '(?s)Full.*Full', within: 90s}
  loopbacks: {from: R1..20, run: show ip route ospf, matches: '(?s)(10\.255\.0\.\d+/32.*){20}', within: 90s}
  opposite: {from: R1, ping: 10.255.0.11, within: 90s}
";

const RING_CONFIG: &str = "\
{% for address in ['10.0.' ~ (i - 1) ~ '.2', '10.0.' ~ (i % 20) ~ '.1'] %}
interface eth{{ loop.index0 }}
 ip address {{ address }}/30
 ip ospf area 0
 ip ospf network point-to-point
 ip ospf hello-interval 1
 ip ospf dead-interval 20
exit
{% endfor %}
interface lo
 ip address 10.255.0.{{ i }}/32
 ip ospf area 0
exit
router ospf
 ospf router-id 10.255.0.{{ i }}
 timers throttle lsa all 0
 timers lsa min-arrival 0
exit
";

#[test]
#[ignore = "runs in `cargo xtask matrix`"]
fn a_ring_of_20_routers_converges() {
    let _permit = Machine::reserve_containers(20, 0).unwrap();
    let lab = Lab::new(server(Version::V3_0), RING_LAB);
    lab.write("router.conf.j2", RING_CONFIG);
    lab.apply("");
    let run = lab.ok("test --json");
    assert_eq!(run.json()["tests"].as_array().unwrap().len(), 41, "{run}");
    let output = lab.project().send_command("R6", "ping 10.255.0.16");
    assert!(output.contains("bytes from 10.255.0.16"), "{output}");
}

/// A persistent TAP device in the sandbox's network namespace. Dropping it deletes the device.
struct TapDevice {
    name: String,
}

impl TapDevice {
    fn create(name: String, address: &str) -> Self {
        run_ip(&format!("tuntap add dev {name} mode tap")).assert_exit_code(0);
        let device = Self { name };
        run_ip(&format!("address add {address} dev {}", device.name)).assert_exit_code(0);
        run_ip(&format!("link set {} up", device.name)).assert_exit_code(0);
        device
    }
}

impl Drop for TapDevice {
    fn drop(&mut self) {
        run_ip(&format!("link delete {}", self.name));
    }
}

fn run_ip(args: &str) -> Run {
    Run::of(Command::new("ip").args(args.split_whitespace()))
}

/// Uses the test bed's BusyBox, which is in the directory of its QEMU, as the machine may have no `ping`.
fn run_ping(address: &str, timeout_seconds: u32) -> Run {
    let busybox = Path::new(&text(&frr_template().unwrap()["qemu_path"])).with_file_name("busybox");
    Run::of(Command::new(busybox).args(["ping", "-c", "1", "-W", &timeout_seconds.to_string(), address]))
}

fn a_cloud_node_connects_a_tap_device(version: Version) {
    // This fails outside the sandbox, so the device is never created in the machine's namespace.
    let _permit = Machine::reserve_containers(1, 0).unwrap();
    let index = version as usize;
    let device = TapDevice::create(format!("tapcloud{index}"), &format!("10.200.{index}.1/24"));
    let host_address = format!("10.200.{index}.2");
    let port = json!({"name": device.name, "interface": device.name, "type": "tap", "port_number": 0});
    let nodes = json!({
        "Mgmt": {"template": "Cloud", "properties": {"ports_mapping": [port]}},
        "H1": {"template": "Linux container", "ip": format!("{host_address}/24")},
    });
    let lab = Lab::new(server(version), &format!("nodes: {nodes}\nlinks:\n  - H1 -- Mgmt:{}", device.name));
    lab.apply("");
    run_ping(&host_address, 20).assert_exit_code(0).assert_contains(&format!("bytes from {host_address}"));

    lab.edit(&format!("nodes: {nodes}"));
    lab.apply("");
    run_ping(&host_address, 1).assert_exit_code(1).assert_contains("100% packet loss");
}

crate::on_versions! {
    [on_2_2: V2_2, on_3_0: V3_0, on_3_1: V3_1]
    a_container_lab_completes_its_lifecycle,
    a_cloud_node_connects_a_tap_device
}

crate::on_versions! {
    [on_2_2: V2_2; on_3_0: V3_0]
    a_lab_file_replaces_the_file_of_the_image,
    a_file_outside_every_volume_arrives_or_is_refused,
    stopping_an_unchanged_router_causes_no_drift,
    import_and_backups_include_volume_files
}
