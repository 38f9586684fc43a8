//! `capture`, `analyze` and `sees` on real links.

use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use xtask::bed::{Machine, Server, Version};

use crate::harness::{Lab, Run, text};
use crate::server;

const HOSTS: &str = "nodes: {PC1..2: {template: VPCS, ip: '10.0.0.{{ i }}/24'}}\nlinks: [PC1 -- PC2]";
const TIMEOUT: Duration = Duration::from_secs(90);

#[track_caller]
fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < TIMEOUT, "never: {what}");
        thread::sleep(Duration::from_millis(100));
    }
}

fn link(lab: &Lab) -> Value {
    lab.project().list("links").remove(0)
}

/// Starts a command, and returns once the link is being captured.
fn listening(lab: &Lab, args: &str) -> Child {
    let child = lab.command(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("a capture", || link(lab)["capturing"] == true);
    child
}

fn end(child: Child, signal: Signal) -> Run {
    kill_process(Pid::from_child(&child), signal).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Run { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

/// Counts the echo requests in a file with tcpdump, which owes nothing to labctl.
fn pings_in(lab: &Lab, file: &str) -> usize {
    Run::of(Command::new("tcpdump").args(["-nr", file]).current_dir(lab.path())).stdout.matches("echo request").count()
}

fn rules(analysis: &Value) -> Vec<String> {
    let findings = analysis["findings"].as_array().unwrap().iter();
    findings.filter(|finding| finding["severity"] != "info").map(|finding| text(&finding["rule"])).collect()
}

fn captures_and_cleans_up(version: Version) {
    let _permit = Machine::reserve(0, 2).unwrap();
    let lab = Lab::new(server(version), HOSTS);
    lab.apply("");
    let project = lab.project();

    lab.run("analyze PC1 --field ip.scr").assert_exit_code(1).assert_contains("did you mean `ip.src`?");
    assert_eq!(link(&lab)["capture_file_name"], Value::Null, "a wrong field started a capture");
    lab.ok("analyze PC1 --for 300ms").assert_contains("Inconclusive");

    let capture = listening(&lab, "capture PC1:e0 --out own.pcap");
    assert!(project.pings("PC1", "10.0.0.2"));
    wait_until("both pings", || pings_in(&lab, "own.pcap") == 2);
    end(capture, Signal::INT).assert_exit_code(0).assert_contains("Captured");
    assert_eq!(link(&lab)["capturing"], false);
    let kept = format!("{}/files/project-files/captures/{}", project.path, text(&link(&lab)["capture_file_name"]));
    assert_eq!(project.api.get_bytes(&kept).unwrap(), b"");

    // As when Wireshark is closed.
    let mut piped = listening(&lab, "capture PC1");
    project.pings("PC1", "10.0.0.2");
    let mut magic = [0; 4];
    piped.stdout.take().unwrap().read_exact(&mut magic).unwrap();
    project.pings("PC1", "10.0.0.2");
    assert_eq!((magic, piped.wait().unwrap().code()), ([0xd4, 0xc3, 0xb2, 0xa1], Some(0)));
    assert_eq!(link(&lab)["capturing"], false);

    let start = if version == Version::V2_2 { "start_capture" } else { "capture/start" };
    let start = format!("{}/links/{}/{start}", project.path, text(&link(&lab)["link_id"]));
    project.api.post(&start, &json!({"capture_file_name": "theirs.pcap"})).unwrap();
    project.pings("PC1", "10.0.0.2");
    let theirs =
        || project.api.get_bytes(&format!("{}/files/project-files/captures/theirs.pcap", project.path)).unwrap();
    let before = theirs();
    lab.ok("capture PC1 --for 300ms --out guest.pcap")
        .assert_contains("Captured 0 packets")
        .assert_contains("only read");
    let guest = listening(&lab, "capture PC1 --out guest.pcap");
    wait_until("a new ping", || project.pings("PC1", "10.0.0.2") && pings_in(&lab, "guest.pcap") > 0);
    end(guest, Signal::TERM).assert_exit_code(0);
    assert_eq!(link(&lab)["capturing"], true);
    assert!(before.len() > 24 && theirs().starts_with(&before));
}

#[test]
fn captures_on_2_2() {
    captures_and_cleans_up(Version::V2_2);
}

#[test]
#[ignore = "runs in `cargo xtask matrix`"]
fn captures_on_3_0() {
    captures_and_cleans_up(Version::V3_0);
}

#[test]
#[ignore = "runs in `cargo xtask matrix`"]
fn captures_on_3_1() {
    captures_and_cleans_up(Version::V3_1);
}

#[test]
fn captures_on_another_compute() {
    let (controller, other) = (Server::start(Version::V2_2).unwrap(), server(Version::V2_2));
    let port: u16 = other.url().rsplit(':').next().unwrap().parse().unwrap();
    let far = json!({"compute_id": "far", "name": "far", "protocol": "http", "host": "127.0.0.1", "port": port});
    controller.api().post("/computes", &far).unwrap();
    wait_until("the compute", || {
        controller.api().get("/computes/far/qemu/images").is_ok()
            && controller.api().get("/computes/far").unwrap()["connected"] == true
    });
    let _permit = Machine::reserve(0, 2).unwrap();
    let lab = Lab::new(&controller, &format!("defaults: {{compute: far}}\n{HOSTS}"));
    lab.apply("");
    let capture = listening(&lab, "capture PC1 --out far.pcap");
    assert_eq!(link(&lab)["capture_compute_id"], "far");
    assert!(lab.project().pings("PC1", "10.0.0.2"));
    wait_until("both pings", || pings_in(&lab, "far.pcap") == 2);
    end(capture, Signal::INT).assert_exit_code(0);
    assert_eq!(link(&lab)["capturing"], false);
}

#[test]
fn a_serial_link_is_captured_with_its_link_type() {
    let switches = "nodes: {FR1..2: {template: Frame Relay switch, properties: {mappings: {'1:101': '2:202'}}}}";
    let lab = Lab::new(server(Version::V2_2), &format!("{switches}\nlinks: ['FR1:1 -- FR2:1']"));
    lab.apply("");
    for (flags, name) in [("", "FRELAY"), ("--link-type ppp", "PPP_SERIAL")] {
        lab.ok(&format!("capture FR1:1 --for 100ms --out serial.pcap {flags}"));
        Run::of(Command::new("tcpdump").args(["-nr", "serial.pcap"]).current_dir(lab.path()))
            .assert_exit_code(0)
            .assert_contains(name);
    }
    lab.run("capture FR1:2 --out serial.pcap").assert_exit_code(1).assert_contains("has no link");
    assert_eq!(fs::metadata(lab.path().join("serial.pcap")).unwrap().len(), 24);
}

#[test]
fn tests_see_packets_and_impairments_are_named() {
    let _permit = Machine::reserve(0, 2).unwrap();
    let tests = "tests:
  ping: {from: PC1, ping: PC2}
  seen: {capture: PC1, sees: icmp.type == 0, within: 60s}
  unseen: {capture: PC2, sees: ospf, within: 2s}
  absent: {capture: PC2, sees: ospf, within: 2s, expect: fail}
  unwanted: {capture: PC1, sees: icmp, within: 60s, expect: fail}
  misspelt: {capture: PC1, sees: icmp.tpye == 0, expect: fail}";
    let lab = Lab::new(server(Version::V3_0), &format!("{HOSTS}\n{tests}"));
    lab.apply("");
    let results = lab.run("test --json").assert_exit_code(3).assert_contains("did you mean `icmp.type`?").json();
    let outcomes: Vec<_> = results["tests"].as_array().unwrap().iter().map(|test| text(&test["outcome"])).collect();
    assert_eq!(outcomes, ["pass", "pass", "fail", "pass", "fail", "could_not_test"], "{results:#}");
    assert_eq!(link(&lab)["capturing"], false);
    end(listening(&lab, "test seen"), Signal::INT).assert_exit_code(1).assert_contains("interrupted");
    assert_eq!(link(&lab)["capturing"], false);

    let analyse = |command: &str| {
        let analysis = listening(&lab, "analyze PC1 --for 5m --json");
        lab.project().send_command("PC1", command);
        end(analysis, Signal::INT)
    };
    analyse("ping 10.0.0.2 -c 3 -i 50").assert_exit_code(0).assert_contains(r#""node": "PC2""#);
    assert_eq!(
        rules(&analyse("ping 10.0.0.9 -c 1").assert_exit_code(3).assert_contains("PC1 (10.0.0.1)").json()),
        ["arp-unanswered"]
    );
    lab.edit(&HOSTS.replace("PC1 -- PC2", "{link: PC1 -- PC2, delay: 200ms}"));
    lab.apply("");
    assert_eq!(rules(&analyse("ping 10.0.0.2 -c 4 -i 50 -w 5000").assert_exit_code(0).json()), ["latency"]);
}

const ROUTER: &str = "\
hostname {{ node }}
interface eth0
 ip address 10.0.0.{{ i }}/30
 ip ospf area 0
 ip ospf network point-to-point
 ip ospf hello-interval 1
 ip ospf dead-interval 4
 ip ospf mtu-ignore
exit
router ospf
 ospf router-id {{ i }}.{{ i }}.{{ i }}.{{ i }}
exit
router bgp 6500{{ i }}
 neighbor 10.0.0.{{ 3 - i }} remote-as 6500{{ 3 - i }}
 neighbor 10.0.0.{{ 3 - i }} timers connect 1
exit
";

/// A check, words of its finding, and what breaks and mends R2. Some changes take effect only with a new adjacency.
const FAULTS: [(&str, &str, &str, &str); 6] = [
    (
        "ospf-timers",
        "R2 (10.0.0.2) with hello interval 1, dead interval 9",
        "interface eth0; ip ospf dead-interval 9",
        "interface eth0; ip ospf dead-interval 4",
    ),
    (
        "ospf-area",
        "R2 (10.0.0.2) with area 0.0.0.7",
        "interface eth0; no ip ospf area; ip ospf area 7",
        "interface eth0; no ip ospf area; ip ospf area 0",
    ),
    (
        "ospf-authentication",
        "password (hidden)",
        "interface eth0; ip ospf authentication; ip ospf authentication-key sesame",
        "interface eth0; no ip ospf authentication",
    ),
    (
        "ospf-duplicate-id",
        "router id 1.1.1.1",
        "interface eth0; shutdown; router ospf; ospf router-id 1.1.1.1; interface eth0; no shutdown",
        "interface eth0; shutdown; router ospf; ospf router-id 2.2.2.2; interface eth0; no shutdown",
    ),
    (
        "ospf-mtu",
        "R2 (10.0.0.2) with MTU 1400",
        "interface eth0; no ip ospf mtu-ignore; shutdown; no shutdown",
        "interface eth0; ip ospf mtu-ignore",
    ),
    (
        "bgp-open-refused",
        "R2 (10.0.0.2) with reason 2 (wrong AS number)",
        "router bgp 65002; neighbor 10.0.0.1 remote-as 65009",
        "router bgp 65002; neighbor 10.0.0.1 remote-as 65001",
    ),
];

#[test]
#[ignore = "runs in `cargo xtask matrix`"]
fn faults_on_real_routers_are_named_until_they_are_mended() {
    let _permit = Machine::reserve(2, 0).unwrap();
    let server = server(Version::V3_0);
    let templates = server.api().get("/templates").unwrap();
    let usual = text(&templates.as_array().unwrap().iter().find(|it| it["name"] == "FRR").unwrap()["options"]);
    // FRR cannot set an MTU, so R2's network card has a small one throughout, and `mtu-ignore` is the repair.
    let nodes = format!(
        "nodes: {{R1: {{}}, R2: {{properties: {{options: '{usual} -global virtio-net-device.host_mtu=1400'}}}}}}"
    );
    let lab = Lab::new(
        server,
        &format!("defaults: {{template: FRR, config_file: r.j2}}\n{nodes}\nlinks: [R1:eth0 -- R2:eth0]"),
    );
    lab.write("r.j2", &format!("{{% set i = node[1] | int %}}{ROUTER}"));
    lab.apply("");
    let project = lab.project();
    let configure = |lines: &str| {
        for line in ["configure"].into_iter().chain(lines.split("; ")).chain(["end"]) {
            let answer = project.send_command("R2", line);
            assert!(!answer.contains("% "), "{line}: {answer}");
        }
    };
    let is_quiet = || {
        wait_until("OSPF", || project.send_command("R1", "show ip ospf neighbor").contains("Full"));
        wait_until("BGP", || {
            project.send_command("R1", "show bgp neighbors json").contains(r#""bgpState":"Established""#)
        });
        let analysis = lab.ok("analyze R1:eth0 --for 3s --json").json();
        assert_eq!((rules(&analysis), &analysis["verdict"]), (vec![], &json!("healthy")), "{analysis:#}");
    };
    is_quiet();
    for (rule, words, fault, repair) in FAULTS {
        configure(fault);
        // A database description is repeated every five seconds, and a refused session is tried less and less often.
        wait_until(rule, || {
            let run = lab.run(&format!("analyze R1:eth0 --for {}s --json", if rule == "ospf-mtu" { 7 } else { 3 }));
            let found = rules(&run.json());
            println!("{rule}: {run}");
            assert!(found.iter().all(|it| it == rule) && !run.stdout.contains("sesame"), "{run}");
            !found.is_empty() && run.assert_exit_code(3).assert_contains(words).code.is_some()
        });
        configure(repair);
        is_quiet();
    }
}

/// Captures one failing VPCS `command` to a file, and returns the rules that `analyze` reports for that file.
fn analyze_failed_command(command: &str) -> Vec<String> {
    let _permit = Machine::hosts(2).unwrap();
    let lab = Lab::new(server(Version::V2_2), HOSTS);
    lab.apply("");
    let capture = listening(&lab, "capture PC1 --out failed.pcap");
    lab.project().send_command("PC1", command);
    end(capture, Signal::INT).assert_exit_code(0).assert_contains("Captured 3 packets");
    rules(&lab.run("analyze failed.pcap --json").assert_exit_code(3).json())
}

#[test]
fn capture_file_of_a_failed_vpcs_ping_reports_unanswered_arp() {
    assert_eq!(analyze_failed_command("ping 10.0.0.9"), ["arp-unanswered"]);
}

#[test]
fn capture_file_of_a_failed_vpcs_dhcp_reports_unanswered_discovers() {
    assert_eq!(analyze_failed_command("dhcp"), ["dhcp-unanswered"]);
}
