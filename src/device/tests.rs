use std::net::IpAddr;
use std::sync::Arc;

use super::*;
use crate::model::NodeType::{self, *};
use crate::model::Properties;

fn profile(name: &str) -> Arc<Profile> {
    Profiles::default().get(name).unwrap()
}

fn load(files: &[(&str, &str)]) -> Result<Profiles, Error> {
    let files: Vec<_> = files.iter().map(|(name, text)| (format!("devices/{name}"), text.to_string())).collect();
    Profiles::load(&files)
}

fn guess(profiles: &Profiles, node_type: NodeType, template: &str, image: &str) -> String {
    let mut properties = Properties::default();
    properties.set("hda_disk_image", image);
    profiles.guess(node_type, template, &properties).name.clone()
}

#[test]
fn every_embedded_profile_builds_and_its_patterns_compile() {
    for name in Profiles::default().names() {
        let profile = profile(name);
        assert_eq!(profile.patterns().into_iter().find_map(Pattern::error), None, "{name}");
        assert_eq!(profile.can_configure(), name != "generic");
    }
}

#[test]
fn profiles_are_guessed_from_type_template_and_image() {
    for (node_type, template, image, expected) in [
        (Vpcs, "FRR host", "", "vpcs"),
        (Dynamips, "c7200", "", "ios"),
        (Iou, "L2", "", "ios"),
        (Qemu, "FRR", "", "frr"),
        (Docker, "FRRouting", "", "frr"),
        (Docker, "Toolbox", "", "linux"),
        (Qemu, "Core", "vios_l2-adventerprisek9-m.qcow2", "ios"),
        (Qemu, "Cisco CSR1000v", "", "ios"),
        (Qemu, "Cisco IOS XRv 9000", "", "iosxr"),
        (Qemu, "Edge", "iosxrv-k9-demo-6.1.3.qcow2", "iosxr"),
        (Qemu, "Cisco NX-OSv 9000", "", "nxos"),
        (Qemu, "Firewall", "asav9-23-1.qcow2", "asa"),
        (Qemu, "Leaf", "vEOS64-lab-4.35.3F.qcow2", "eos"),
        (Qemu, "vSRX", "", "junos"),
        (Qemu, "Gateway", "chr-7.22.1.img", "routeros"),
        (Qemu, "VyOS Universal Router", "", "vyos"),
        (Qemu, "Debian", "", "linux"),
        (Qemu, "FortiOS videos", "/images/frr/disk.qcow2", "generic"),
    ] {
        assert_eq!(guess(&Profiles::default(), node_type, template, image), expected, "{template}");
    }
}

#[test]
fn a_lab_overrides_and_extends_profiles() {
    let profiles = load(&[
        ("frr.yaml", "\u{feff}boot: {timeout: 1h}\r\nsave: null\r\n"),
        ("acme.yml", "extends: frr\nguess: {names: Acme}"),
        ("plain.yaml", "extends: acme"),
    ])
    .unwrap();
    let plain = profiles.get("plain").unwrap();
    assert_eq!((plain.boot.timeout.as_secs(), plain.boot.silence.as_secs()), (3600, 10));
    assert!(plain.save.is_none() && plain.can_configure());
    assert_eq!(guess(&profiles, Qemu, "Acme Linux", ""), "acme");
    assert_eq!(guess(&profiles, Qemu, "FRR", ""), "frr");
    assert_eq!(profiles.names().count(), Profiles::default().names().count() + 2);
}

#[test]
fn a_bad_profile_names_its_file_and_fault() {
    for (files, expected) in [
        (&[("a.yaml", "prompt: [")][..], "devices/a.yaml is not a device profile"),
        (&[("a.yaml", "promt: x")], "unknown field `promt`"),
        (&[("a.yaml", "boot: {timeout: 5}")], "5 is not a duration"),
        (&[("a.yaml", "pager: [{at: '(', send: q}]")], "devices/a.yaml has a bad regular expression"),
        (&[("a.yaml", "extends: junso")], "did you mean `junos`?"),
        (&[("a.yaml", "extends: b"), ("b.yaml", "extends: a")], "extends itself"),
        (&[("a.yaml", "{}"), ("a.yml", "{}")], "the same profile name"),
    ] {
        let error = load(files).unwrap_err();
        let cause = std::error::Error::source(&error).map(ToString::to_string).unwrap_or_default();
        assert!(format!("{error}: {cause}").contains(expected), "{error}: {cause}");
    }
}

#[test]
fn only_listed_commands_are_read_only() {
    for (name, allowed, refused) in [
        ("vpcs", &["show ip", "ping 10.0.0.1 -c 1", "arp"][..], &["ip 10.0.0.1/24", "save", "show ip | x"][..]),
        ("frr", &["show ip route", "sh run | include ospf"], &["conf t", "show ver\rwrite", "show ver\u{85}x", ""]),
        ("ios", &["show run | sec ^router"], &["show run | redirect flash:x", "show run | tee x", "reload"]),
        ("nxos", &["show vlan | json"], &["show run > x", "show clock ; reload", "show run | sed w"]),
        ("iosxr", &["show route"], &["show run | file x", "show tech-support"]),
        ("junos", &["show route | no-more"], &["show route | save x", "show route | s x", "request system halt"]),
        ("vyos", &["show ip route | match 10"], &["show $(reboot)", "show x | sh", "show x || reboot", "ip a"]),
        ("routeros", &["/ip/route print"], &["/ip route print file=x", "/system script run print", "/export file=x"]),
        ("linux", &["ip -br a", "ip r get 10.0.0.1 | grep via"], &["ip l s eth0 down", "ip -b x", "cat a >b", "ss -K"]),
        ("linux", &["hostname"], &["hostname x", "ls `reboot`", "ls & reboot", "lsof", "ip a flush dev eth0"]),
        ("generic", &[], &["show version"]),
    ] {
        let profile = profile(name);
        allowed.iter().for_each(|command| assert!(profile.is_read_only(command), "{name}: {command}"));
        refused.iter().for_each(|command| assert!(!profile.is_read_only(command), "{name}: {command}"));
    }
}

#[test]
fn pings_are_told_apart() {
    let none = "2 packets transmitted, 0 packets received, 100% packet loss";
    let reply = "64 bytes from 10.0.0.2: icmp_seq=1 ttl=64 time=1 ms";
    let unreachable = "ping: connect: Network is unreachable";
    let no_route = &format!("ping: sendto: No route to host\n{none}");
    let zero = "U.U\nSuccess rate is 0 percent (0/3)";
    let bangs = "!!!\nSuccess rate is 100 percent (3/3)";
    let icmp_error = "*10.0.0.1 icmp_seq=1 ttl=64 time=1 ms (ICMP type:3, code:0, Destination network unreachable)";
    for (name, outputs) in [
        ("vpcs", ["84 bytes from 10.0.0.2 icmp_seq=2 ttl=62 time=9 ms", icmp_error, "No gateway found"]),
        ("linux", [reply, &format!("From 10.0.0.1 icmp_seq=1 Destination Host Unreachable\n{none}"), unreachable]),
        ("vyos", [reply, none, unreachable]),
        ("eos", [reply, none, unreachable]),
        ("nxos", [reply, none, no_route]),
        ("ios", [bangs, zero, "% Unrecognized host or address, or protocol not running."]),
        ("iosxr", [bangs, zero, "% Invalid input detected"]),
        ("asa", [bangs, zero, "No route to host 10.0.0.2\nSuccess rate is 0 percent (0/1)"]),
        ("junos", ["!!!\n3 packets transmitted, 3 packets received, 0% packet loss", none, no_route]),
        (
            "routeros",
            ["sent=3 received=3", "0 10.0.0.2 timeout\nsent=3 received=0", "0 no route to host\nsent=3 received=0"],
        ),
    ] {
        let profile = profile(name);
        let outcomes = outputs.map(|output| profile.ping.as_ref().unwrap().outcome(output));
        assert_eq!(outcomes, [PingOutcome::Replied, PingOutcome::NoReply, PingOutcome::NotSent], "{name}");
    }
}

#[test]
fn own_addresses_are_found() {
    let expected: [IpAddr; 2] = ["10.0.0.1", "2001:db8::1"].map(|address| address.parse().unwrap());
    for (name, output) in [
        ("ios", "Gi0/0    [up/up]\n    FE80::1\n    2001:DB8::1\nGi0/0   10.0.0.1   YES manual up\nGi0/1   unassigned"),
        ("nxos", "Eth1/1     10.0.0.1     protocol-up\nEth1/1   2001:db8::1   up/up/up\n         fe80::1"),
        ("eos", "Ethernet1   10.0.0.1/24   up\nEt1  up  1500  fe80::1/64  up\n     2001:db8::1/64  up  config"),
        ("junos", "ge-0/0/0.0  up  up  inet   10.0.0.1/24\n       inet6  2001:db8::1/64"),
        ("routeros", "0 address=10.0.0.1/24 network=10.0.0.0\n0 G address=2001:db8::1/64\n1 DL address=fe80::1/64"),
        ("vyos", "    inet 127.0.0.1/8\n    inet 10.0.0.1/24 brd 10.0.0.255\n    inet6 2001:db8::1/64 scope global"),
    ] {
        assert_eq!(profile(name).addresses.as_ref().unwrap().read(output), expected, "{name}");
    }
}

#[test]
fn a_vpcs_lease_is_written_back_as_dhcp() {
    let vpcs = profile("vpcs");
    let shown = "NAME        : PC1[1]\nIP/MASK     : 10.0.0.7/24\nGATEWAY     : 10.0.0.1\nDHCP SERVER : 10.0.0.1\n";
    assert_eq!(vpcs.running_config.as_ref().unwrap().read(&vpcs, shown), "set pcname PC1\nip dhcp\n");
}

#[test]
fn the_generic_prompt_takes_prompts_and_not_progress() {
    let generic = profile("generic");
    for prompt in ["R1#", "FortiGate-VM64 # ", "admin@PA-VM> ", "[root@host ~]# ", "/ # ", "$ ", "sw(config)#"] {
        assert!(generic.prompt.is_match(prompt), "{prompt}");
    }
    for other in ["########", "Loading 50%", "==>", "R1#show", ""] {
        assert!(!generic.prompt.is_match(other), "{other}");
    }
}

#[test]
fn assumed_waits_follow_the_slowest_type() {
    for (types, seconds) in [
        (&[EthernetSwitch][..], 0),
        (&[Vpcs, Vpcs, Vpcs, Cloud], 19),
        (&[Iou, Iou], 28),
        (&[Iou, Vpcs], 27),
        (&[Qemu, Vpcs], 130),
    ] {
        assert_eq!(assumed_wait(types).as_secs(), seconds, "{types:?}");
    }
}
