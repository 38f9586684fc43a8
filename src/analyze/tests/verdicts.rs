//! Tests of an analysis's verdict and the details reported with its findings.

use std::time::Duration;

use super::routers::{R1, R2, hellos};
use super::wire::*;
use super::*;
use crate::analyze::stream::Splitter;
use crate::analyze::watch::CASES;
use crate::analyze::{LinkType, Listened, Severity, Verdict, names};
use crate::model::ConfigSpec;

#[tokio::test]
async fn an_analysis_says_who_what_when_and_how_sure() {
    let packs = Packs::default();
    let mut diagnosis = diagnosis(&packs);
    diagnosis.names.add("02:00:00:00:00:01", "Edge");
    diagnosis.names.add("10.0.0.2", "Core");
    let captures = [
        &hellos(4, [R1.deaf(), R2.every(5).deaf()]),
        &hellos(1, [R1, R2.every(5), R1, R2]),
        &hellos(1, [R1.keyed(b"sesame12"), R2.keyed(b"sesame34")]),
        &hellos(4, [R1.deaf()]),
        &every(0.01, [arp(1, 1, 1, 2), arp(2, 2, 2, 1), ping(1, 2, 1), pong(2, 1, 1)]),
        &sent([arp(1, 1, 1, 2), arp(2, 2, 2, 1), ping(1, 2, 1), ping(1, 2, 2)]),
        &sent(times(9, [udp(1, 2, [9, 9], b"x")])),
        &every(0.1, times(3, [ping(1, 2, 1)])),
        &every(5.0, [ping(1, 2, 1), pong(2, 1, 1), ping(1, 2, 2), pong(2, 1, 2)]),
    ];
    let rows = dissect(&diagnosis, &captures).await;
    let [timers, mended, keys, lone, pinged, waiting, unchecked, burst, slow] =
        [0, 1, 2, 3, 4, 5, 6, 7, 8].map(|it| judge(&diagnosis, &rows[it]));

    // The missing adjacency is left out, because the timers explain it.
    let [finding] = &timers.findings[..] else { panic!("{timers:?}") };
    assert_eq!(
        finding.message,
        "The OSPF timers differ: Edge (10.0.0.1) with hello interval 10, dead interval 40; \
         Core (10.0.0.2) with hello interval 5, dead interval 20"
    );
    assert_eq!((timers.verdict, &finding.frames[..]), (Verdict::Faulty, &[1, 2, 3, 4, 5, 6, 7, 8][..]));

    let finding = &mended.findings[0];
    assert_eq!(
        (mended.verdict, finding.severity, finding.ongoing, finding.recovered),
        (Verdict::Healthy, Severity::Info, false, true)
    );
    assert!(
        keys.findings[0].message.ends_with("password (hidden)") && !format!("{keys:?}").contains("sesame"),
        "{keys:?}"
    );

    assert_eq!(pinged.verdict, Verdict::Healthy);
    for (analysis, doubt) in [
        (lone, "two speakers"),
        (waiting, "ping-unanswered"),
        (unchecked, "both sides"),
        (burst, "4 packets"),
        (slow, "latency"),
    ] {
        assert_eq!(analysis.verdict, Verdict::Inconclusive);
        assert!(analysis.doubts.concat().contains(doubt), "{analysis:?}");
    }

    // On a live link, the silence after the last packet counts.
    diagnosis.listened = Some(Listened { in_all: Duration::from_secs(10), after_last_packet: Duration::from_secs(9) });
    assert_eq!(judge(&diagnosis, &rows[7]).findings[0].rule, "ping-unanswered");
    assert_eq!(judge(&diagnosis, &[]).verdict, Verdict::Inconclusive);
}

/// A row with these fields, and nothing in the others.
fn row(diagnosis: &Diagnosis, fields: &[(&str, &str)]) -> String {
    let arguments = Engine::new(diagnosis, &[]).arguments();
    let columns = arguments.windows(2).filter(|pair| pair[0] == "-e").map(|pair| &pair[1]);
    let cell = |column| fields.iter().find(|(name, _)| name == column).map_or("", |(_, value)| value);
    columns.map(cell).collect::<Vec<_>>().join("\t")
}

#[test]
fn flags_are_read_in_both_spellings() {
    let packs = Packs::default();
    let diagnosis = diagnosis(&packs);
    let lacp = |flag| row(&diagnosis, &[("frame.protocols", "eth:lacp"), ("lacp.actor.state.defaulted", flag)]);
    for (yes, no) in [("1", "0"), ("True", "False")] {
        assert!(judge(&diagnosis, &[yes, yes, yes].map(lacp)).findings[0].ongoing);
        assert!(judge(&diagnosis, &[yes, yes, yes, no].map(lacp)).findings[0].recovered);
    }
}

#[test]
fn a_scan_fills_no_more_than_a_checks_room_and_is_not_called_healthy() {
    let packs = Packs::default();
    let diagnosis = Diagnosis { only: vec![packs.get("dns").unwrap()], ..diagnosis(&packs) };
    let fields =
        [("frame.time_epoch", "TIME"), ("frame.protocols", "ip:dns"), ("ip.dst", "HOST"), ("dns.flags.response", "0")];
    let query = row(&diagnosis, &fields);
    let overflows = |gap: usize| {
        let rows = (0..=CASES).map(|n| query.replace("HOST", &n.to_string()).replace("TIME", &(n * gap).to_string()));
        judge(&diagnosis, &rows.collect::<Vec<_>>()).doubts.concat().contains("there were more")
    };
    assert!(overflows(0));
    assert!(!overflows(1), "old subjects make room");
}

#[test]
fn a_stream_gives_the_same_packets_however_it_is_cut() {
    let file = hellos(2, [R1, R2]).pcap();
    for size in [1, 7, 24, 1000] {
        let (mut splitter, mut copy) = (Splitter::default(), LinkType::Ethernet.header());
        file.chunks(size).flat_map(|chunk| splitter.push(chunk).unwrap()).for_each(|record| record.write_to(&mut copy));
        assert_eq!(copy, file);
    }
    assert!(Splitter::default().push(br#"{"message": "This link has no active packet capture"}"#).is_err());
}

#[test]
fn a_serial_frame_shows_its_framing() {
    let frames = [links::ppp(0xc021, 1), links::slarp(1, 1), links::frame_relay(0), vec![1]];
    let expected = [Some(LinkType::Ppp), Some(LinkType::Hdlc), Some(LinkType::FrameRelay), None];
    assert_eq!(frames.map(|frame| LinkType::of_serial(&frame)), expected);
}

#[test]
fn a_config_gives_a_node_only_its_own_addresses() {
    let config = " ip address 10.0.0.1 255.0.0.0\n ipv6 address FD00::0:1/64\nip route 10.9.0.0/24 10.0.0.2\n \
                  standby 1 ip 10.0.0.9\nip 10.0.0.3/24 10.0.0.4\nset interfaces ethernet eth0 address '10.0.0.5/24'";
    let addresses = names::configured(&ConfigSpec::Text(config.into()));
    assert_eq!(
        addresses.iter().map(ToString::to_string).collect::<Vec<_>>(),
        ["10.0.0.1", "fd00::1", "10.0.0.3", "10.0.0.5"]
    );
}
