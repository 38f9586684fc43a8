//! Captures for the checks on switches and serial links.

use super::wire::*;
use super::{Case, case};
use crate::analyze::LinkType;

/// What every kind of BPDU begins with.
fn bpdu(from: u8, version: u8, flags: u8, root: u8) -> Bytes {
    let kind = if version == 0 { 0 } else { 2 };
    bytes![
        [0, 0, version, kind, flags, 0x80, 0],
        mac(root),
        be32(4),
        [0x80, 0],
        mac(from),
        [0x80, 1, 0, 0, 20, 0, 2, 0, 15, 0]
    ]
}

/// As CDP and DTP write them, with a length that counts the header.
fn tlv(kind: usize, value: &[u8]) -> Bytes {
    bytes![be16(kind), be16(4 + value.len()), value]
}

pub fn switches() -> Vec<Case> {
    let stp = |from, flags, root| llc(from, 0x42, &bpdu(from, 0, flags, root));
    let mst = |from, name| {
        llc(from, 0x42, &bytes![bpdu(from, 3, 0, 1), [0, 0, 64, 0], [name; 32], [0; 22], [0x80, 0], mac(from), [20]])
    };
    let pvst = |from, vlan| cisco(from, 0x010b, &bytes![bpdu(from, 0, 0, 1), [0, 0, 0, 0, 2, 0, vlan]]);
    let cdp = |from, kind, value: &[u8]| {
        cisco(from, 0x2000, &bytes![[2, 180, 0, 0], tlv(1, &[b'S', b'0' + from]), tlv(kind, value)])
    };
    let two = |kind, first: &[u8], second: &[u8]| sent([cdp(1, kind, first), cdp(2, kind, second)]);
    let lldp = |from, vlan| {
        ethernet(
            from,
            ALL,
            0x88cc,
            &bytes![[2, 7, 4], mac(from), [4, 2, 5, b'e', 6, 2, 0, 120, 0xfe, 6, 0, 0x80, 0xc2, 1, 0, vlan, 0, 0]],
        )
    };
    let dtp = |from, domain: &[u8]| cisco(from, 0x2004, &bytes![[1], tlv(1, domain), tlv(4, &mac(from))]);
    let lacp = |state| {
        let party = |kind, state| bytes![[kind, 20, 0, 1], mac(kind), [0, 1, 0, 1, 0, 1, state, 0, 0, 0]];
        ethernet(1, ALL, 0x8809, &bytes![[1, 1], party(1, state), party(2, 0), [3, 16], [0; 66]])
    };
    vec![
        case(
            "stp-two-roots",
            sent(times(4, [stp(1, 0, 1), stp(2, 0, 2)])),
            sent([stp(1, 0, 1), stp(2, 0, 2)].into_iter().chain(times(4, [stp(1, 0, 1)]))),
        ),
        case("stp-churn", every(10.0, times(3, [stp(1, 1, 1), stp(1, 0, 1)])), every(2.0, times(17, [stp(1, 1, 1)]))),
        case("mst-region", sent([mst(1, b'a'), mst(2, b'b')]), sent([mst(1, b'a'), mst(2, b'a')])),
        case(
            "pvst-native-vlan",
            sent([pvst(1, 1), pvst(2, 99)]),
            sent([pvst(1, 1), pvst(2, 1), tagged(99, &pvst(2, 99))]),
        ),
        case("cdp-native-vlan", two(10, &[0, 1], &[0, 99]), two(10, &[0, 1], &[0, 1])),
        case("cdp-duplex", two(11, &[0], &[1]), two(11, &[1], &[1])),
        case("vtp-domain", two(9, b"red", b"blue"), two(9, b"red", b"")),
        case("lldp-native-vlan", sent([lldp(1, 1), lldp(2, 99)]), sent([lldp(1, 1), lldp(2, 0)])),
        case("dtp-domain", sent([dtp(1, b"red\0"), dtp(2, b"blue\0")]), sent([dtp(1, b"red\0"), dtp(2, b"\0")])),
        case("lacp-no-partner", sent(times(3, [lacp(0x45)])), sent(times(7, [lacp(0x45)]).chain([lacp(0x3d)]))),
    ]
}

pub fn ppp(protocol: usize, code: u8) -> Bytes {
    bytes![[0xff, 3], be16(protocol), [code, 1, 0, 4]]
}

pub fn slarp(own: u32, heard: u32) -> Bytes {
    bytes![[0x8f, 0, 0x80, 0x35], be32(2), be32(own), be32(heard), [0xff, 0xff]]
}

pub fn frame_relay(flags: u8) -> Bytes {
    bytes![[0x18, 0x61 | flags, 3, 0xcc], datagram(1, 2, 253, 64, &[])]
}

pub fn serial() -> Vec<Case> {
    let on_ppp =
        |frames: &[(usize, u8)]| sent(frames.iter().map(|&(protocol, code)| ppp(protocol, code))).on(LinkType::Ppp);
    let (lcp, chap) = (0xc021, 0xc223);
    let keepalives = |heard| every(10.0, (1..6).map(|own| slarp(own, own * heard))).on(LinkType::Hdlc);
    let circuit = |flags| sent(times(3, [frame_relay(flags)])).on(LinkType::FrameRelay);
    vec![
        case("ppp-authentication", on_ppp(&[(chap, 4)]), on_ppp(&[(chap, 4), (chap, 3)])),
        case("ppp-unanswered", on_ppp(&[(lcp, 1); 6]), on_ppp(&[(lcp, 1), (lcp, 1), (lcp, 1), (lcp, 2), (lcp, 2)])),
        case("slarp-unheard", keepalives(0), keepalives(1)),
        case("frame-relay-congestion", circuit(8), circuit(2)),
    ]
}
