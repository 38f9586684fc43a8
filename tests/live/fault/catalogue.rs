//! Entries of the catalogue are injected, seen to break traffic, undone, and seen to leave nothing behind.

use std::time::{Duration, Instant};
use std::{panic, thread};

use serde_json::Value;
use sha2::{Digest, Sha256};
use xtask::bed::{Machine, Version};

use super::{REACH, SWITCHED, keys, latest, list, versions, wanted};
use crate::harness::{Lab, text};
use crate::server;

const SEED: u32 = 1;
/// For each of the two labs.
const SAMPLE: usize = 2;

/// OSPF, BGP and a static route each carry one test.
const ROUTED: &str = r#"
defaults: {template: VPCS}
nodes:
  R1..2: {template: FRR container, device: frr, files: {etc/frr/frr.conf: router.conf.j2}}
  SW: {template: Ethernet switch}
  PC1..4: {ip: "10.1.0.1{{ i }}/24", gateway: 10.1.0.1}
  Server: {ip: 10.2.0.10/24, gateway: 10.2.0.1}
links:
  - R1:eth0 -- R2:eth0
  - R1:eth1 -- SW:e0
  - R2:eth1 -- Server
  - PC1..4 -- SW:e1..4
tests:
  ospf: {from: PC1, ping: 10.2.0.10, within: 90s}
  bgp: {from: PC2, ping: 10.20.0.1, within: 90s}
  static: {from: PC3, ping: 10.30.0.1, within: 90s}
  large: {from: PC4, run: ping 10.2.0.10 -c 2 -i 1 -l 1000, matches: bytes from, within: 90s}
"#;

/// R1 names its OSPF interfaces one way and R2 the other.
const ROUTER: &str = "
interface eth0
 ip address 10.0.0.{{ i }}/24
{% if i == 1 %} ip ospf area 0{% endif %}
 ip ospf network point-to-point
 ip ospf hello-interval 1
 ip ospf dead-interval 4
exit
interface eth1
 ip address 10.{{ i }}.0.1/24
{% if i == 1 %} ip ospf area 0{% endif %}
 ip ospf passive
exit
{% if i == 1 %}
ip route 10.30.0.0/24 10.0.0.2
{% else %}
interface lo
 ip address 10.20.0.1/32
 ip address 10.30.0.1/32
exit
{% endif %}
router ospf
 ospf router-id 1.1.1.{{ i }}
 timers throttle lsa all 0
 timers lsa min-arrival 0
{% if i == 2 %}
 network 10.0.0.0/24 area 0
 network 10.2.0.0/24 area 0
{% endif %}
exit
router bgp 6500{{ i }}
 no bgp ebgp-requires-policy
 neighbor 10.0.0.{{ 3 - i }} remote-as 6500{{ 3 - i }}
 neighbor 10.0.0.{{ 3 - i }} timers 2 6
 neighbor 10.0.0.{{ 3 - i }} timers connect 1
{% if i == 2 %}
 address-family ipv4 unicast
  network 10.20.0.1/32
 exit-address-family
{% endif %}
exit
";

#[test]
fn faults_without_routers() {
    let versions = versions(Version::V3_0);
    let _permit = Machine::hosts(2 * versions.len()).unwrap();
    let on = |version| {
        let lab = Lab::new(server(version), &format!("{SWITCHED}{REACH}"));
        assert_eq!(failures(&lab, &chosen(&lab, false), &["PC1", "PC2"]), [""; 0]);
    };
    thread::scope(|scope| versions.into_iter().for_each(|version| drop(scope.spawn(move || on(version)))));
}

#[test]
fn faults_with_routers() {
    let _permit = Machine::reserve_containers(2, 5).unwrap();
    let on = |version| {
        let lab = Lab::new(server(version), ROUTED);
        lab.write("router.conf.j2", ROUTER);
        failures(&lab, &chosen(&lab, true), &["R1", "R2", "PC1", "PC2", "PC3", "PC4", "Server"])
    };
    assert_eq!(versions(Version::V2_2).into_iter().flat_map(on).collect::<Vec<_>>(), [""; 0]);
}

fn needs_routers(key: &str) -> bool {
    let routed = ["interface", "static", "ospf", "bgp", "gateway", "mask"];
    key.split('-').any(|word| routed.contains(&word))
}

fn chosen(lab: &Lab, routers: bool) -> Vec<String> {
    let mut all = keys(&lab.ok("fault list --all --json"));
    let wanted = wanted();
    let named: Vec<_> = wanted.split(',').filter(|key| !["", "all"].contains(key)).collect();
    assert!(named.iter().all(|key| all.iter().any(|known| known == key)), "the catalogue lacks one of {named:?}");
    all.retain(|key| needs_routers(key) == routers && (named.is_empty() || named.contains(&key.as_str())));
    if wanted.is_empty() {
        all.sort_by_key(|key| Sha256::digest(format!("{SEED} {} {key}", lab.server.version())).to_vec());
        all.truncate(SAMPLE);
    }
    all
}

/// Tries every entry, and returns those that failed.
fn failures(lab: &Lab, keys: &[String], devices: &[&str]) -> Vec<String> {
    if keys.is_empty() {
        return Vec::new();
    }
    lab.apply("");
    lab.ok("test");
    let before = state(lab, devices);
    let fails = |key: &&String| {
        let began = Instant::now();
        let result = panic::catch_unwind(panic::AssertUnwindSafe(|| round(lab, key, devices, &before)));
        let seen = result.as_deref().unwrap_or("FAILED");
        println!("{} {key}: {seen} ({} s)", lab.server.version(), began.elapsed().as_secs());
        if result.is_err() {
            println!("{}{}", lab.run("fault history --all"), lab.run("fault resolve --yes"));
        }
        result.is_err()
    };
    keys.iter().filter(fails).cloned().collect()
}

fn round(lab: &Lab, key: &str, devices: &[&str], before: &str) -> String {
    let run = lab.ok(&format!("fault inject {key} --yes --json --seed {SEED} -vv"));
    let (ticket, fault) = (run.json()["tickets"][0].clone(), latest(lab));
    assert_eq!(ticket["verified"], true, "{run}");
    for secret in ["issue_key", "issue_name", "device"].map(|field| text(&fault[field])) {
        assert!(!run.stdout.contains(&secret) && !run.stderr.contains(&secret), "`{secret}` is in {run}");
    }
    let plan = lab.ok("plan --detailed-exitcode --json");
    assert_eq!(plan.json()["drift"], Value::Array(Vec::new()), "{plan}");
    let named = findings(lab, &fault, &text(&ticket["failing"][0]));

    let resolved = lab.ok("fault resolve --yes --json").json();
    assert_eq!(resolved["proof"]["points"], resolved["proof"]["possible"].as_u64().unwrap());
    assert_eq!(state(lab, devices), before);
    let tries = list(&lab.ok("fault history --all --json")).iter().filter(|it| it["issue_key"] == key).count();
    format!("broke {} at {} on try {tries}{named}", ticket["failing"], fault["device"])
}

/// Sees the test fail from a new process, and has `analyze` name the fault, if it has a check for it.
fn findings(lab: &Lab, fault: &Value, test: &str) -> String {
    let traffic = || lab.run(&format!("test {test} --max-within 0s"));
    let Some(check) = fault["finding"].as_str() else {
        // A lossy link lets a ping through now and then.
        let tries = if fault["issue_key"] == "link-loss" { 3 } else { 1 };
        assert!((0..tries).any(|_| traffic().code == Some(3)), "`{test}` passes");
        return String::new();
    };
    // GNS3 delays at the host and captures at the switch, so only a ping to the host is seen to be slow.
    let (from, to) = if fault["device"] == "PC1" { ("PC2", "10.1.0.11") } else { ("PC1", "10.1.0.12") };
    let patient_ping = || lab.ok(&format!("exec {from} -- ping {to} -c 1 -w 15000")).stdout.contains("bytes from");
    if check == "latency" {
        traffic().assert_exit_code(3);
        // A delay holds one packet at a time, so the pings that timed out are still queued.
        assert!((0..40).any(|_| patient_ping()));
    }
    let seconds = if check == "latency" { 50 } else { 7 };
    let command = format!("analyze {} --for {seconds}s --timeout 2m --json", text(&fault["port"]));
    let run = thread::scope(|scope| {
        let analysis = scope.spawn(|| lab.run(&command));
        if check != "latency" {
            traffic().assert_exit_code(3);
        }
        while !analysis.is_finished() {
            // BGP waits ever longer before it sends the next OPEN.
            if fault["fault_type"] == "bgp" {
                lab.ok("exec R1 R2 -- clear ip bgp *");
                thread::sleep(Duration::from_secs(2));
            } else if check == "latency" {
                patient_ping();
            } else if fault["fault_type"] != "ospf" {
                traffic();
            }
            thread::sleep(Duration::from_millis(100));
        }
        analysis.join().unwrap()
    });
    assert!(run.json()["findings"].as_array().unwrap().iter().any(|found| found["rule"] == check), "{run}");
    format!(", named {check}")
}

/// Every cable with its filters, every switch port, and every running config.
fn state(lab: &Lab, devices: &[&str]) -> String {
    let project = lab.project();
    let links = project.list("links");
    let link = |(cable, id): (String, String)| {
        let link = links.iter().find(|link| link["link_id"] == id).unwrap();
        format!("{cable} {} {}\n", link["filters"], link["suspend"])
    };
    let switch = |name: String| {
        let ports = project.node(&name)["properties"]["ports_mapping"].as_array().cloned().unwrap_or_default();
        ports.iter().map(|port| format!("{name} {} {}\n", port["type"], port["vlan"])).collect::<String>()
    };
    let (routers, hosts): (Vec<&str>, Vec<&str>) = devices.iter().partition(|name| name.starts_with('R'));
    let shown =
        [(routers, "show running-config"), (hosts, "show ip")].into_iter().filter(|(names, _)| !names.is_empty());
    let shown = shown.map(|(names, command)| lab.ok(&format!("exec {} -- {command}", names.join(" "))).stdout);
    project.links().into_iter().map(link).chain(project.names().into_iter().map(switch)).chain(shown).collect()
}
