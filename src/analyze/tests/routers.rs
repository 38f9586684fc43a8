//! Captures for the checks on routing protocols.

use super::wire::*;
use super::{Case, case};

/// An OSPF speaker.
#[derive(Clone, Copy)]
pub struct Ospf {
    host: u8,
    id: u8,
    area: u32,
    interval: u32,
    mask: u8,
    elected: u8,
    options: u8,
    password: Option<&'static [u8; 8]>,
    hears: &'static [u8],
}

pub const R1: Ospf =
    Ospf { host: 1, id: 1, area: 0, interval: 10, mask: 0, elected: 1, options: 2, password: None, hears: &[2] };
pub const R2: Ospf = Ospf { host: 2, id: 2, hears: &[1], ..R1 };

impl Ospf {
    pub fn every(self, interval: u32) -> Self {
        Self { interval, ..self }
    }

    pub fn keyed(self, password: &'static [u8; 8]) -> Self {
        Self { password: Some(password), ..self }
    }

    pub fn deaf(self) -> Self {
        Self { hears: &[], ..self }
    }

    pub fn hello(self) -> Bytes {
        let timers = bytes![be16(self.interval as usize), [self.options, 1], be32(self.interval * 4)];
        let neighbours: Bytes = self.hears.iter().flat_map(|id| [*id; 4]).collect();
        self.packet(ALL, 1, &bytes![[255, 255, 255, self.mask], timers, v4(self.elected), v4(0), neighbours])
    }

    fn description(self, mtu: usize, flags: u8) -> Bytes {
        self.packet(3 - self.host, 2, &bytes![be16(mtu), [2, flags], be32(1)])
    }

    fn packet(self, to: u8, kind: u8, body: &[u8]) -> Bytes {
        let authentication = bytes![[0, 0, 0, self.password.is_some().into()], self.password.unwrap_or(&[0; 8])];
        ip(
            self.host,
            to,
            89,
            &bytes![[2, kind], be16(24 + body.len()), [self.id; 4], be32(self.area), authentication, body],
        )
    }
}

pub fn hellos<const N: usize>(rounds: usize, routers: [Ospf; N]) -> Capture {
    every(4.0, times(rounds, routers.map(Ospf::hello)))
}

pub fn ospf() -> Vec<Case> {
    let pair = |second| hellos(2, [R1, second]);
    let (first, master, slave) = (7, 1, 0);
    let in_area = |router, area| Ospf { area, ..router };
    let tunnelled = |frame: Bytes| ip(7, 8, 47, &bytes![[0, 0, 8, 0], frame[14..]]);
    vec![
        case("ospf-timers", pair(R2.every(5)), hellos(1, [R1, R2.every(5), R1, R2])),
        case("ospf-timers", hellos(1, [R1, R2, R1, R2.every(5)]), sent([R1.hello(), tagged(9, &R2.every(5).hello())])),
        case(
            "ospf-timers",
            sent([R1, R2.every(5)].map(Ospf::hello).map(tunnelled)),
            sent([R1.hello(), tunnelled(R2.every(5).hello())]),
        ),
        case("ospf-area", pair(in_area(R2, 1)), hellos(3, [R1, R2, in_area(R2, 1)])),
        case(
            "ospf-authentication",
            pair(R2.keyed(b"sesame12")),
            hellos(2, [R1.keyed(b"sesame12"), R2.keyed(b"sesame12")]),
        ),
        case("ospf-area-type", pair(Ospf { options: 0, ..R2 }), pair(Ospf { options: 0x12, ..R2 })),
        case(
            "ospf-mask",
            pair(Ospf { mask: 252, ..R2 }),
            hellos(2, [Ospf { elected: 0, ..R1 }, Ospf { mask: 252, elected: 0, ..R2 }]),
        ),
        case(
            "ospf-mtu",
            sent([R1.description(1500, first), R2.description(1400, first)]),
            sent([
                R2.description(1400, first),
                R1.description(1500, slave),
                R2.description(1400, master),
                R1.description(1500, slave),
            ]),
        ),
        case(
            "ospf-duplicate-id",
            hellos(1, [R1, Ospf { id: 1, ..R2 }]),
            sent([R1.hello(), sent_by(1, &Ospf { host: 7, ..R1 }.hello())]),
        ),
        case("ospf-no-adjacency", hellos(3, [R1.deaf(), R2.deaf()]), hellos(1, [R1.deaf(), R2.deaf(), R1, R2, R1, R2])),
        case("ospf-one-way", hellos(5, [R1, R2.deaf()]), hellos(5, [R1, Ospf { hears: &[3, 1], ..R2 }])),
        case(
            "ospf-exstart",
            every(5.0, times(4, [R1.description(1500, first)])),
            every(0.1, times(2, [R1, R2].map(|it| it.description(1500, first)))),
        ),
    ]
}

pub fn bgp() -> Vec<Case> {
    let message = |from: u8, kind, body: &[u8]| {
        served(from, 3 - from, 179, &bytes![[0xff; 16], be16(19 + body.len()), [kind], body])
    };
    let notification = |code, subcode| message(1, 3, &[code, subcode, 0xfd, 0xea]);
    let keepalive = |from| message(from, 4, &[]);
    let open = |from, id, families: &[u8]| {
        let options: Bytes = families.iter().flat_map(|family| [2, 6, 1, 4, 0, *family, 0, 1]).collect();
        message(from, 1, &bytes![[4, 0xfd, from, 0, 90], [id; 4], [options.len() as u8], options])
    };
    vec![
        case("bgp-open-refused", sent([notification(2, 2), keepalive(2)]), sent([notification(2, 2), keepalive(1)])),
        case("bgp-update-refused", sent([notification(3, 11)]), sent([notification(6, 7)])),
        case("bgp-hold-expired", sent([notification(4, 0)]), sent([notification(4, 0), keepalive(1)])),
        case("bgp-prefix-limit", sent([notification(6, 1)]), sent([notification(6, 4)])),
        case("bgp-shutdown", sent([notification(6, 4)]), sent([notification(6, 7)])),
        case(
            "bgp-duplicate-id",
            sent([open(1, 1, &[1]), open(2, 1, &[1])]),
            sent([open(1, 1, &[1]), open(2, 2, &[1]), open(1, 1, &[1])]),
        ),
        case(
            "bgp-no-common-family",
            sent([open(1, 1, &[1]), open(2, 2, &[2])]),
            sent([open(1, 1, &[1]), open(2, 2, &[2, 1])]),
        ),
    ]
}

pub fn others() -> Vec<Case> {
    let eigrp =
        |from, opcode, system, tlvs: &[u8]| ip(from, ALL, 88, &bytes![[2, opcode], [0; 16], be16(system), tlvs]);
    let weights = |k: [u8; 5]| bytes![[0, 1, 0, 12], k, [0, 0, 15]];
    let usual = weights([1, 0, 1, 0, 0]);
    let hello = |from| eigrp(from, 5, 1, &usual);
    let goodbye = || eigrp(2, 5, 1, &weights([255; 5]));
    let signed = |from| eigrp(from, 5, 1, &bytes![[0, 2, 0, 40, 0, 2, 0, 16], be32(1), [0; 28], usual]);
    let rip = |from, command, version, first: &[u8], metric| {
        udp(from, ALL, [520, 520], &bytes![[command, version, 0, 0], first, [0, 2, 0, 0], v4(9), [0; 8], be32(metric)])
    };
    let update = |from, version| rip(from, 2, version, &[], 1);
    let keyed = |from| rip(from, 2, 2, &bytes![[255, 255, 0, 2], b"sesame12sesame12"], 1);
    let isis = |from, system: u8, kind, level, area, pads: usize| {
        let tlvs = bytes![[1, 4, 3, 0x49, 0, area], bytes![[8, 200], [0; 200]].repeat(pads)];
        llc(
            from,
            0xfe,
            &bytes![
                [0x83, 27, 1, 0, kind, 1, 0, 0, level],
                [system; 6],
                [0, 30],
                be16(27 + tlvs.len()),
                [64],
                [0; 7],
                tlvs
            ],
        )
    };
    let level_1 = |from, area, pads| isis(from, from, 15, 1, area, pads);
    let hsrp = |from, state, group, key: &[u8; 8], address| {
        udp(from, ALL, [1985, 1985], &bytes![[0, 0, state, 3, 10, 100, group, 0], key, v4(address)])
    };
    let plain = |from, state| hsrp(from, state, 1, b"sesame12", 9);
    let vrrp = |from, priority| ip(from, ALL, 112, &bytes![[0x21, 1, priority, 1, 0, 1, 0, 0], v4(9), [0; 8]]);
    vec![
        case(
            "eigrp-k-values",
            sent([hello(1), eigrp(2, 5, 1, &weights([1; 5]))]),
            sent([hello(1), hello(2), eigrp(2, 5, 1, &[]), goodbye()]),
        ),
        case(
            "eigrp-as",
            sent([hello(1), eigrp(2, 5, 2, &usual)]),
            sent(times(2, [hello(1), hello(2), eigrp(2, 5, 2, &usual)])),
        ),
        case("eigrp-authentication", sent([hello(1), signed(2)]), sent([signed(1), signed(2)])),
        case("eigrp-goodbye", sent([hello(2), goodbye(), hello(1)]), sent([goodbye(), hello(2)])),
        case("eigrp-stuck-in-active", sent([eigrp(1, 10, 1, &[])]), sent([eigrp(1, 3, 1, &[])])),
        case(
            "rip-version",
            sent([update(1, 1), update(2, 2)]),
            sent(times(2, [update(1, 2), update(2, 2), update(2, 1)])),
        ),
        case("rip-authentication", sent([update(1, 2), keyed(2)]), sent([keyed(1), keyed(2)])),
        case("rip-route-lost", sent([rip(1, 2, 2, &[], 16)]), sent([rip(1, 1, 2, &[], 16)])),
        case(
            "isis-area",
            sent([level_1(1, 1, 0), level_1(2, 2, 0)]),
            sent([isis(1, 1, 16, 2, 1, 0), isis(2, 2, 16, 2, 2, 0)]),
        ),
        case(
            "isis-level",
            sent([level_1(1, 1, 0), isis(2, 2, 16, 2, 1, 0)]),
            sent([level_1(1, 1, 0), isis(2, 2, 16, 3, 1, 0)]),
        ),
        case("isis-mtu", sent([level_1(1, 1, 7), level_1(2, 1, 6)]), sent([level_1(1, 1, 7), level_1(2, 1, 0)])),
        case(
            "isis-duplicate-id",
            sent([level_1(1, 1, 0), isis(2, 1, 15, 1, 1, 0)]),
            sent(times(2, [level_1(1, 1, 0), level_1(2, 1, 0)])),
        ),
        case(
            "hsrp-two-active",
            sent(times(2, [plain(1, 16), plain(2, 16)])),
            sent([plain(1, 16), plain(2, 8), plain(2, 16), plain(1, 8), plain(2, 16)]),
        ),
        case(
            "hsrp-address",
            sent([plain(1, 16), hsrp(2, 8, 1, b"sesame12", 8)]),
            sent([plain(1, 16), hsrp(2, 8, 1, b"sesame12", 0)]),
        ),
        case(
            "hsrp-authentication",
            sent([plain(1, 16), hsrp(2, 8, 1, b"sesame34", 9)]),
            sent([plain(1, 16), hsrp(2, 8, 2, b"sesame34", 8)]),
        ),
        case(
            "vrrp-two-masters",
            sent(times(3, [vrrp(1, 100), vrrp(2, 90)])),
            sent([vrrp(1, 200), vrrp(1, 0), vrrp(3, 90), vrrp(2, 100), vrrp(2, 100)]),
        ),
    ]
}
