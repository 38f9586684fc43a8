//! Link changes on built-in switches: under traffic, from concurrent processes, and on Frame Relay ports.

use std::io::{Read, Write};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;
use xtask::bed::{Machine, Version};

use crate::harness::{Lab, Project};
use crate::server;

const REPLY_TIMEOUT: Duration = Duration::from_secs(30);

/// Asserts that a continuous ping on `host` prints a reply within `REPLY_TIMEOUT`.
#[track_caller]
fn assert_receives_replies(project: &Project, host: &str) {
    let mut console = project.console(host);
    let (mut output, deadline) = (String::new(), Instant::now() + REPLY_TIMEOUT);
    while !output.contains("ttl=") {
        assert!(Instant::now() < deadline, "{host} received no reply in {REPLY_TIMEOUT:?}: {output:?}");
        let mut buffer = [0; 4096];
        let byte_count = console.read(&mut buffer).unwrap_or(0);
        output.push_str(&String::from_utf8_lossy(&buffer[..byte_count]));
    }
}

fn link_changes_under_traffic_do_not_hang_a_switch(version: Version) {
    const BASE: &str = "
nodes:
  SW: {template: Ethernet switch}
  PC1..7: {template: VPCS, ip: '10.0.0.{{ i }}/24'}
links:
  - PC1..5 -- SW:e1..5
";
    const SENDERS: [(&str, &str); 4] =
        [("PC1", "10.0.0.2"), ("PC2", "10.0.0.3"), ("PC3", "10.0.0.4"), ("PC4", "10.0.0.1")];
    let _permit = Machine::hosts(7).unwrap();
    let lab = Lab::new(server(version), BASE);
    lab.apply("");
    let project = lab.project();
    for (host, address) in SENDERS {
        // The short reply timeout keeps the packet rate high while a link drops frames.
        let mut console = project.console(host);
        console.write_all(format!("ping {address} -i 1 -w 20 -t\r").as_bytes()).unwrap();
        assert_receives_replies(&project, host);
    }

    let extended = format!("{BASE}  - PC6..7 -- SW:e6..7");
    for (yaml, link_count) in [(extended.as_str(), 7), (BASE, 5), (extended.as_str(), 7)] {
        lab.edit(yaml);
        lab.apply("");
        let links = project.list("links");
        assert_eq!(links.len(), link_count);
        for link in links {
            assert!(link["filters"]["frequency_drop"].is_null() && link["suspend"] == false, "still paused: {link}");
        }
        // Asked of an idle host, as a console under this much output can stop serving new clients.
        for (_, address) in SENDERS {
            assert!((0..3).any(|_| project.pings("PC5", address)), "{address} is unreachable");
        }
    }
    assert!(project.pings("PC6", "10.0.0.7"));
}

fn frame_relay_mappings_change_with_two_links(version: Version) {
    const TOPOLOGY: &str = "
defaults: {template: Frame Relay switch}
nodes:
  Core: {properties: {mappings: {'1:101': '2:202'}}}
  Edge1..2: {properties: {mappings: {'1:301': '2:302'}}}
links: ['Core:1 -- Edge1:1', 'Core:2 -- Edge2:1']
";
    let lab = Lab::new(server(version), TOPOLOGY);
    lab.apply("");
    let project = lab.project();

    lab.edit(&TOPOLOGY.replace("2:202", "2:203"));
    lab.apply("");
    assert_eq!(project.node("Core")["properties"]["mappings"], json!({"1:101": "2:203"}));
    assert_eq!(project.cables(), ["Core:0/1 Edge1:0/1", "Core:0/2 Edge2:0/1"]);
}

crate::on_versions!(
    [on_3_0: V3_0; on_2_2: V2_2]
    link_changes_under_traffic_do_not_hang_a_switch,
    frame_relay_mappings_change_with_two_links
);

#[test]
fn concurrent_applies_on_3_0_create_working_links() {
    // The ping crosses every link, so any UDP port that is allocated twice fails it.
    const CHAIN: &str = "
nodes:
  SW1..4: {template: Ethernet switch}
  PC1..2: {template: VPCS, ip: '10.0.{{ subnet }}.{{ i }}/24'}
links: ['PC1 -- SW1:e0', 'SW1:e1 -- SW2:e0', 'SW2:e1 -- SW3:e0', 'SW3:e1 -- SW4:e0', 'SW4:e1 -- PC2']
";
    let _permit = Machine::hosts(8).unwrap();
    let shared_server = server(Version::V3_0);
    let labs = [0, 1, 2, 3].map(|subnet| Lab::new(shared_server, &CHAIN.replace("{{ subnet }}", &subnet.to_string())));
    thread::scope(|scope| {
        for lab in &labs {
            scope.spawn(move || lab.apply(""));
        }
    });
    for (subnet, lab) in labs.iter().enumerate() {
        assert!(lab.project().pings("PC1", &format!("10.0.{subnet}.2")), "no reply in subnet {subnet}");
    }
}
