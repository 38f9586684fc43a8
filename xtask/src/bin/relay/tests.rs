use std::net::UdpSocket;
use std::time::{Duration, Instant};
use std::{fs, iter};

use crate::bpf::Program;
use crate::control::Relay;
use crate::filter::Filter;

const ICMP: u8 = 1;
const UDP: u8 = 17;

/// A running bridge named `b` with a socket at each end.
struct Cable {
    relay: Relay,
    peers: [UdpSocket; 2],
}

impl Cable {
    fn new() -> Self {
        let peers = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
        let mut cable = Self { relay: Relay::default(), peers };
        cable.order("bridge create b");
        for peer in &cable.peers {
            let own = peer.local_addr().unwrap().port();
            let takes = |port: &u16| cable.relay.answer(&format!("bridge add_nio_udp b {port} 127.0.0.1 {own}")) == OK;
            let port = iter::repeat_with(|| fastrand::u16(40_000..60_000)).take(100).find(takes).unwrap();
            peer.connect(("127.0.0.1", port)).unwrap();
            peer.set_read_timeout(Some(Duration::from_secs(10))).unwrap();
        }
        cable.order("bridge start b");
        cable
    }

    fn order(&mut self, line: &str) {
        assert_eq!(self.relay.answer(line), OK, "{line}");
    }

    /// Sends `frames` into one end and returns the first that comes out of the other.
    fn first_through(&self, from: usize, frames: &[&[u8]]) -> Vec<u8> {
        for frame in frames {
            self.peers[from].send(frame).unwrap();
        }
        let mut buffer = [0; 2048];
        let length = self.peers[1 - from].recv(&mut buffer).unwrap();
        buffer[..length].to_vec()
    }
}

const OK: &str = "100-OK\r\n";

/// An IPv4 frame from 10.0.0.1 to 10.0.0.2, whose payload reads as ports 1024 and 53.
fn frame(protocol: u8) -> Vec<u8> {
    let ip = [0x45, 0, 0, 28, 0, 0, 0, 0, 64, protocol, 0, 0, 10, 0, 0, 1, 10, 0, 0, 2];
    [&[2; 12][..], &[8, 0], &ip, &[4, 0, 0, 53, 0, 8, 0, 0]].concat()
}

fn passes(kind: &str, value: &str, count: usize) -> Vec<bool> {
    let mut filter = Filter::parse(kind, &[value]).unwrap();
    (0..count).map(|_| filter.apply(&mut frame(ICMP)).is_some()).collect()
}

#[test]
fn frames_cross_in_both_directions() {
    let cable = Cable::new();
    assert_eq!(cable.first_through(0, &[b"there"]), b"there");
    assert_eq!(cable.first_through(1, &[b"back"]), b"back");
}

#[test]
fn a_stopped_bridge_starts_again() {
    let mut cable = Cable::new();
    cable.order("bridge stop b");
    cable.order("bridge start b");
    assert_eq!(cable.first_through(0, &[b"again"]), b"again");
}

#[test]
fn deleting_a_bridge_does_not_wait_for_a_delayed_frame() {
    let mut cable = Cable::new();
    cable.order("bridge add_packet_filter b f delay 30000 0");
    cable.peers[0].send(b"held").unwrap();
    std::thread::sleep(Duration::from_millis(50));
    let started = Instant::now();
    cable.order("bridge delete b");
    assert!(started.elapsed() < Duration::from_secs(15));
}

#[test]
fn frequency_drop_drops_every_nth_frame() {
    assert_eq!(passes("frequency_drop", "3", 6), [true, true, false, true, true, false]);
    assert_eq!(passes("frequency_drop", "1", 2), [false; 2]);
    assert_eq!(passes("frequency_drop", "-1", 2), [false; 2]);
    assert_eq!(passes("frequency_drop", "0", 2), [true; 2]);
}

#[test]
fn packet_loss_drops_its_share() {
    fastrand::seed(1);
    let passed = |percent| passes("packet_loss", percent, 1000).into_iter().filter(|&passed| passed).count();
    assert_eq!((passed("0"), passed("100")), (1000, 0));
    assert!((650..750).contains(&passed("30")));
}

#[test]
fn delay_holds_a_frame() {
    let mut cable = Cable::new();
    cable.order("bridge add_packet_filter b f delay 80 0");
    let started = Instant::now();
    cable.first_through(0, &[b"late"]);
    assert!(started.elapsed() >= Duration::from_millis(80));
}

#[test]
fn jitter_spreads_the_delay_to_both_sides() {
    fastrand::seed(1);
    let mut filter = Filter::parse("delay", &["100", "20"]).unwrap();
    let delays: Vec<_> = (0..1000).map(|_| filter.apply(&mut []).unwrap().as_millis()).collect();
    assert_eq!((delays.iter().min(), delays.iter().max()), (Some(&80), Some(&120)));
}

#[test]
fn corrupt_changes_the_middle_of_a_frame_until_filters_are_reset() {
    let mut cable = Cable::new();
    cable.order("bridge add_packet_filter b f corrupt 100");
    let changed: Vec<_> = cable.first_through(0, &[&[0; 8]]).iter().map(|&byte| byte != 0).collect();
    assert_eq!(changed, [false, false, false, true, true, false, false, false]);
    cable.order("bridge reset_packet_filters b");
    assert_eq!(cable.first_through(0, &[&[0; 8]]), [0; 8]);
}

#[test]
fn bpf_drops_only_what_matches() {
    let mut cable = Cable::new();
    cable.order("bridge add_packet_filter b f bpf \"icmp and host 10.0.0.1\"");
    assert_eq!(cable.first_through(0, &[&frame(ICMP), &frame(UDP)]), frame(UDP));
}

#[test]
fn bpf_programs_load_calculate_and_compare() {
    for (expression, expected) in [
        ("udp dst port 53", true),
        ("udp dst port 54", false),
        ("src net 10.0.0.0/24", true),
        ("len > 42", false),
        ("len >= 42", true),
        ("ip[8] * 2 - ip[9] = 111", true),
        ("ip[8] / ip[1] = 0", false),
        ("ether[500] = 0", false),
    ] {
        assert_eq!(Program::compile(expression).unwrap().matches(&frame(UDP)), expected, "{expression}");
    }
}

#[test]
fn a_capture_holds_the_frames_that_passed_while_it_ran() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("a link.pcap");
    let mut cable = Cable::new();
    cable.order("bridge add_packet_filter b f bpf \"icmp\"");
    cable.order(&format!("bridge start_capture b \"{}\"", path.display()));
    cable.first_through(0, &[&frame(ICMP), &frame(UDP)]);
    let while_running = fs::read(&path).unwrap();
    assert_eq!(while_running[..8], [0xd4, 0xc3, 0xb2, 0xa1, 2, 0, 4, 0]);
    assert_eq!(while_running[24 + 16..], frame(UDP));

    cable.order("bridge stop_capture b");
    cable.first_through(0, &[&frame(UDP)]);
    assert_eq!(fs::read(&path).unwrap(), while_running);
}

#[test]
fn refusals_are_one_line_with_a_code() {
    let mut relay = Relay::default();
    relay.answer("bridge create b");
    for (line, code) in [
        ("", "201-"),
        ("tap create t", "201-"),
        ("bridge delete_nio_tap b t", "202-"),
        ("bridge add_nio_udp b 70000 127.0.0.1 1", "204-"),
        ("bridge create b", "206-"),
        ("bridge add_packet_filter b f bpf \"not a filter\"", "206-"),
        ("bridge add_packet_filter b f packet_loss 101", "206-"),
        ("bridge add_packet_filter b f shuffle 1", "206-"),
        ("bridge start b", "209-"),
        ("bridge start_capture b \"/\"", "211-"),
        ("bridge delete other", "214-"),
    ] {
        let reply = relay.answer(line);
        assert!(reply.starts_with(code) && reply.lines().count() == 1, "{line}: {reply}");
    }
}
