//! Builds packets and capture files. Host `n` has the MAC address `02:00:00:00:00:n` and the address `10.0.0.n`.

use crate::analyze::LinkType;

pub type Bytes = Vec<u8>;

/// Joins arrays, slices and vectors of bytes.
macro_rules! bytes {
    ($($part:expr),* $(,)?) => {{
        let parts: &[&[u8]] = &[$(&$part[..]),*];
        parts.concat()
    }};
}
pub(super) use bytes;

pub fn be16(number: usize) -> [u8; 2] {
    (number as u16).to_be_bytes()
}

pub fn be32(number: u32) -> [u8; 4] {
    number.to_be_bytes()
}

pub fn mac(host: u8) -> [u8; 6] {
    if host == ALL { [0xff; 6] } else { [2, 0, 0, 0, 0, host] }
}

/// The broadcast, or in IP a group on the link.
pub const ALL: u8 = 255;

/// Host 0 has no address yet.
pub fn v4(host: u8) -> [u8; 4] {
    match host {
        0 => [0; 4],
        ALL => [224, 0, 0, 2],
        _ => [10, 0, 0, host],
    }
}

pub fn v6(host: u8) -> [u8; 16] {
    let prefix: u128 = if host == ALL { 0xff02 } else { 0xfd00 };
    if host == 0 { 0 } else { prefix << 112 | u128::from(host) }.to_be_bytes()
}

pub fn ethernet(from: u8, to: u8, ether_type: usize, payload: &[u8]) -> Bytes {
    bytes![mac(to), mac(from), be16(ether_type), payload]
}

pub fn tagged(vlan: usize, frame: &[u8]) -> Bytes {
    bytes![frame[..12], [0x81, 0], be16(vlan), frame[12..]]
}

pub fn llc(from: u8, sap: u8, payload: &[u8]) -> Bytes {
    ethernet(from, ALL, payload.len() + 3, &bytes![[sap, sap, 3], payload])
}

pub fn cisco(from: u8, protocol: usize, payload: &[u8]) -> Bytes {
    llc(from, 0xaa, &bytes![[0, 0, 0x0c], be16(protocol), payload])
}

/// Fills in the Internet checksum at `at`.
pub fn summed(mut bytes: Bytes, at: usize) -> Bytes {
    let sum: usize =
        bytes.chunks(2).map(|pair| usize::from(pair[0]) << 8 | usize::from(*pair.get(1).unwrap_or(&0))).sum();
    bytes[at..at + 2].copy_from_slice(&be16(0xffff - sum % 0xffff));
    bytes
}

pub fn datagram(from: u8, to: u8, protocol: u8, ttl: u8, payload: &[u8]) -> Bytes {
    bytes![
        summed(bytes![[0x45, 0], be16(20 + payload.len()), [0, 7, 0, 0, ttl, protocol, 0, 0], v4(from), v4(to)], 10),
        payload
    ]
}

pub fn ip(from: u8, to: u8, protocol: u8, payload: &[u8]) -> Bytes {
    ethernet(from, to, 0x0800, &datagram(from, to, protocol, if to == ALL { 1 } else { 64 }, payload))
}

/// The same frame from another network card.
pub fn sent_by(host: u8, frame: &[u8]) -> Bytes {
    bytes![frame[..6], mac(host), frame[12..]]
}

pub fn udp(from: u8, to: u8, ports: [usize; 2], payload: &[u8]) -> Bytes {
    ip(from, to, 17, &bytes![be16(ports[0]), be16(ports[1]), be16(8 + payload.len()), [0, 0], payload])
}

pub const SYN: u8 = 0x02;
pub const RST: u8 = 0x04;
pub const ACK: u8 = 0x10;

pub fn tcp(from: u8, to: u8, ports: [usize; 2], flags: u8, seq: u32, window: usize, payload: &[u8]) -> Bytes {
    let header = bytes![be16(ports[0]), be16(ports[1]), be32(seq), be32(1), [0x50, flags], be16(window), [0; 4]];
    ip(from, to, 6, &bytes![header, payload])
}

/// A connection that no other case uses, because tshark follows sequence numbers from one capture into the next.
pub fn served(from: u8, to: u8, port: usize, payload: &[u8]) -> Bytes {
    use std::sync::atomic::{AtomicUsize, Ordering};
    static CLIENT: AtomicUsize = AtomicUsize::new(50_000);
    tcp(from, to, [port, CLIENT.fetch_add(1, Ordering::Relaxed)], ACK, 1, 1000, payload)
}

pub fn icmp(from: u8, to: u8, kind: u8, code: u8, rest: &[u8]) -> Bytes {
    ip(from, to, 1, &summed(bytes![[kind, code, 0, 0], rest], 2))
}

pub fn ping(from: u8, to: u8, seq: u8) -> Bytes {
    icmp(from, to, 8, 0, &[0, 1, 0, seq, 1, 2])
}

pub fn pong(from: u8, to: u8, seq: u8) -> Bytes {
    icmp(from, to, 0, 0, &[0, 1, 0, seq, 1, 2])
}

pub fn arp(from: u8, operation: u8, address: u8, target: u8) -> Bytes {
    let body = bytes![[0, 1, 8, 0, 6, 4, 0, operation], mac(from), v4(address), [0; 6], v4(target)];
    ethernet(from, if operation == 1 { ALL } else { target }, 0x0806, &body)
}

/// Frames, each with its time.
#[derive(Clone)]
pub struct Capture {
    pub link_type: LinkType,
    pub frames: Vec<(f64, Bytes)>,
}

/// Sends the frames `gap` seconds apart.
pub fn every(gap: f64, frames: impl IntoIterator<Item = Bytes>) -> Capture {
    let frames = frames.into_iter().enumerate().map(|(index, frame)| (index as f64 * gap, frame));
    Capture { link_type: LinkType::Ethernet, frames: frames.collect() }
}

pub fn sent(frames: impl IntoIterator<Item = Bytes>) -> Capture {
    every(1.0, frames)
}

pub fn times<const N: usize>(count: usize, frames: [Bytes; N]) -> impl Iterator<Item = Bytes> {
    frames.into_iter().cycle().take(count * N)
}

impl Capture {
    pub fn on(self, link_type: LinkType) -> Self {
        Self { link_type, ..self }
    }

    pub fn pcap(&self) -> Bytes {
        let record = |(time, frame): &(f64, Bytes)| {
            let header = [1000 + *time as u32, (time.fract() * 1e6) as u32, frame.len() as u32, frame.len() as u32];
            bytes![header.map(u32::to_le_bytes).concat(), frame]
        };
        [self.link_type.header()].into_iter().chain(self.frames.iter().map(record)).flatten().collect()
    }
}

/// Writes the captures into one file, an hour apart and each on an interface of its own.
pub fn pcapng(captures: &[&Capture]) -> Bytes {
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Bytes>();
    let block = |kind: u32, mut body: Bytes| {
        body.resize(body.len().next_multiple_of(4), 0);
        let length = body.len() as u32 + 12;
        bytes![words(&[kind, length]), body, words(&[length])]
    };
    let mut file = block(0x0a0d_0d0a, words(&[0x1a2b_3c4d, 1, u32::MAX, u32::MAX]));
    for (index, capture) in (0..).zip(captures) {
        file.extend(block(1, words(&[capture.link_type as u32, 0])));
        for (time, frame) in &capture.frames {
            let (time, length) = (((f64::from(index + 1) * 3600.0 + time) * 1e6) as u64, frame.len() as u32);
            file.extend(block(6, bytes![words(&[index, (time >> 32) as u32, time as u32, length, length]), frame]));
        }
    }
    file
}
