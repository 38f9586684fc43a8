//! Captures for the checks on hosts and their services.

use super::wire::*;
use super::{Case, case};

/// An error from host 9 to host 1 about its ping to host 2.
fn error(kind: u8, code: u8) -> Bytes {
    icmp(9, 1, kind, code, &bytes![[0, 0, 5, 120], ping(1, 2, 1)[14..]])
}

fn icmp6(from: u8, to: u8, kind: u8, code: u8, rest: &[u8]) -> Bytes {
    let header = bytes![[0x60, 0, 0, 0], be16(4 + rest.len()), [58, 255], v6(from), v6(to)];
    ethernet(from, to, 0x86dd, &bytes![header, [kind, code, 0, 0], rest])
}

fn dhcp(from: u8, kind: u8) -> Bytes {
    let fixed = bytes![[if from == 0 { 1 } else { 2 }, 1, 6, 0], be32(7), [0; 20], mac(1), [0; 202]];
    udp(from, ALL, [68, 67], &bytes![fixed, [99, 130, 83, 99, 53, 1, kind, 54, 4], v4(from), [255]])
}

fn dns(from: u8, to: u8, flags: usize) -> Bytes {
    udp(from, to, [53, 53], &bytes![[0, 1], be16(flags), [0, 1, 0, 0, 0, 0, 0, 0], b"\x03lab\0\0\x01\0\x01"])
}

pub fn internet() -> Vec<Case> {
    let garbled = |mut frame: Bytes, at: usize, bytes: [u8; 2]| {
        frame[at..at + 2].copy_from_slice(&bytes);
        frame
    };
    let hop = |host, ttl| ethernet(host, 3 - host, 0x0800, &datagram(5, 6, 253, ttl, &[]));
    let round_trips = |gap| every(gap, (1..=4).flat_map(|seq| [ping(1, 2, seq), pong(2, 1, seq)]));
    let solicit = |from| icmp6(from, ALL, 135, 0, &bytes![[0; 4], v6(2)]);
    let advertise = |flags| icmp6(2, 1, 136, 0, &bytes![[flags, 0, 0, 0], v6(2)]);
    let echo6 = |from, kind| icmp6(from, 3 - from, kind, 0, &[0, 1, 0, 1]);
    let syn = |port| tcp(1, 2, [40_000, port], SYN, 0, 1000, &[]);
    let reply = |port, flags, seq, window| tcp(2, 1, [port, 40_000], flags, seq, window, &[]);
    let data = |port, seq| tcp(1, 2, [40_000, port], ACK, seq, 1000, b"data");
    vec![
        case("arp-unanswered", sent(times(4, [arp(1, 1, 1, 2)])), sent(times(4, [arp(1, 1, 1, 1), arp(2, 1, 0, 2)]))),
        case(
            "arp-unanswered",
            sent(times(4, [arp(1, 1, 1, 2), arp(3, 2, 3, 1)])),
            every(60.0, times(5, [arp(1, 1, 1, 2)])),
        ),
        case(
            "arp-duplicate-address",
            every(0.01, [arp(2, 2, 2, 1), arp(3, 2, 2, 1)]),
            every(5.0, [arp(2, 2, 2, 1), arp(3, 1, 2, 2)]),
        ),
        case(
            "arp-duplicate-address",
            every(5.0, times(2, [arp(2, 1, 2, 1), arp(3, 1, 2, 1)])),
            every(0.01, times(2, [tagged(10, &arp(2, 2, 2, 1)), tagged(20, &arp(3, 2, 2, 1))])),
        ),
        case("corruption", sent([garbled(ping(1, 2, 1), 42, [9, 9])]), sent([ping(1, 2, 1)])),
        case("corruption", sent([garbled(ping(1, 2, 1), 18, [9, 9])]), sent([garbled(ping(1, 2, 1), 24, [0, 0])])),
        case(
            "routing-loop",
            every(0.01, (1..9).rev().map(|ttl| hop(1 + ttl % 2, ttl))),
            every(0.01, (1..9).map(|ttl| hop(1, ttl))),
        ),
        case(
            "ping-unanswered",
            sent((1..=5).map(|seq| ping(1, 2, seq))),
            sent([ping(1, 2, 1), ping(1, 2, 2), ping(1, 2, 3), pong(2, 1, 3)]),
        ),
        case(
            "ping-unanswered",
            sent(times(4, [ping(1, 2, 1), pong(3, 1, 1)])),
            sent(times(5, [error(3, 3), ping(1, ALL, 1)])),
        ),
        case("icmp-unreachable", sent([error(3, 0)]), sent([error(3, 3)])),
        case("icmp-filtered", sent([error(3, 13)]), sent([error(3, 3)])),
        case("path-mtu", sent(times(3, [error(3, 4)])), every(0.01, times(5, [error(3, 4)]))),
        case("ttl-exceeded", sent(times(5, [error(11, 0)])), sent(times(3, [error(11, 0)]))),
        case("icmp-redirect", sent([error(5, 1)]), sent([error(3, 3)])),
        case("latency", round_trips(0.3), round_trips(0.002)),
        case("nd-unanswered", sent(times(4, [solicit(1)])), sent(times(4, [solicit(0), solicit(1), advertise(0x60)]))),
        case(
            "nd-duplicate-address",
            every(0.01, [advertise(0x60), sent_by(3, &advertise(0x60))]),
            every(0.01, [advertise(0x40), sent_by(3, &advertise(0x40))]),
        ),
        case("ping6-unanswered", sent(times(5, [echo6(1, 128)])), sent(times(5, [echo6(1, 128), echo6(2, 129)]))),
        case("icmpv6-unreachable", sent([icmp6(9, 1, 1, 0, &[0; 4])]), sent([icmp6(9, 1, 1, 4, &[0; 4])])),
        case(
            "tcp-unanswered",
            sent(times(4, [syn(1001)])),
            sent(times(4, [syn(1002), reply(1002, SYN | ACK, 9, 1000)])),
        ),
        case(
            "tcp-refused",
            sent([syn(1003), reply(1003, RST | ACK, 0, 0)]),
            sent([data(1004, 1), reply(1004, RST | ACK, 77, 0)]),
        ),
        case(
            "tcp-retransmissions",
            sent(times(6, [data(1005, 1)])),
            every(0.01, (0..9).flat_map(|n| times(2, [data(1006, 1 + 4 * n)]))),
        ),
        case(
            "tcp-zero-window",
            sent(times(3, [reply(1007, ACK, 1, 0)])),
            sent(times(3, [reply(1008, ACK, 1, 0), reply(1008, ACK, 1, 9)])),
        ),
        case(
            "bgp-no-connection",
            sent(times(4, [syn(179), reply(179, RST | ACK, 0, 0)])),
            sent(times(4, [syn(179), reply(179, SYN | ACK, 9, 1000)])),
        ),
    ]
}

pub fn services() -> Vec<Case> {
    let http = |status: &str| served(2, 1, 80, format!("HTTP/1.1 {status}\r\nContent-Length: 0\r\n\r\n").as_bytes());
    let snmp = |from, pdu| {
        udp(
            from,
            3 - from,
            [161, 161],
            &bytes![b"\x30\x13\x02\x01\x01\x04\x01c", [pdu, 11, 2, 1, 1, 2, 1, 0, 2, 1, 0, 0x30, 0]],
        )
    };
    let alert = |level, description| served(2, 1, 443, &[21, 3, 3, 0, 2, level, description]);
    let ike = |from: u8, responder, notification| {
        let header = bytes![[1; 8], [responder; 8], [41, 0x20, 34, 0], be32(0), be32(36)];
        udp(from, 3 - from, [500, 500], &bytes![header, [0, 0, 0, 8, 0, 0], be16(notification)])
    };
    let eap = |code| ethernet(2, 1, 0x888e, &[1, 0, 0, 4, code, 1, 0, 4]);
    let radius = |from: u8, code| udp(from, 3 - from, [1812, 1812], &bytes![[code, 1, 0, 20], [7; 16]]);
    let tacacs = |flags| served(2, 1, 49, &bytes![[0xc0, 1, 2, flags], be32(5), be32(6), [1, 0, 0, 0, 0, 0]]);
    vec![
        case("dhcp-unanswered", sent(times(4, [dhcp(0, 1)])), sent(times(4, [dhcp(0, 1), dhcp(2, 2)]))),
        case(
            "dhcp-refused",
            sent(times(2, [dhcp(0, 3), dhcp(2, 6)])),
            sent([dhcp(0, 3), dhcp(2, 6), dhcp(0, 3), dhcp(2, 5)]),
        ),
        case(
            "dhcp-two-servers",
            sent([dhcp(0, 1), dhcp(2, 2), dhcp(3, 2)]),
            sent([dhcp(0, 1), dhcp(2, 2), dhcp(2, 2)]),
        ),
        case("dns-unanswered", sent(times(5, [dns(1, 2, 0)])), sent(times(5, [dns(1, 2, 0), dns(2, 1, 0x8000)]))),
        case("dns-error", sent([dns(2, 1, 0x8002)]), sent([dns(2, 1, 0x8003)])),
        case("http-server-error", sent([http("502 Bad Gateway")]), sent([http("404 Not Found")])),
        case("snmp-unanswered", sent(times(4, [snmp(1, 0xa0)])), sent(times(4, [snmp(1, 0xa0), snmp(2, 0xa2)]))),
        case("tls-alert", sent([alert(2, 48)]), sent([alert(1, 0)])),
        case("ike-rejected", sent([ike(2, 2, 14)]), sent([ike(2, 2, 16_390)])),
        case(
            "ike-unanswered",
            sent(times(4, [ike(1, 0, 16_430)])),
            sent(times(4, [ike(1, 0, 16_430), ike(2, 2, 16_430)])),
        ),
        case("eap-failure", sent([eap(4)]), sent([eap(4), eap(3)])),
        case("radius-rejected", sent([radius(1, 1), radius(2, 3)]), sent([radius(1, 1), radius(2, 11)])),
        case("radius-unanswered", sent(times(4, [radius(1, 1)])), sent(times(4, [radius(1, 1), radius(2, 2)]))),
        case("tacacs-unencrypted", sent([tacacs(1)]), sent([tacacs(0)])),
    ]
}
