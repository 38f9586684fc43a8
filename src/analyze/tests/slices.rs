//! A capture that is read in slices.

use std::assert_matches;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::routers::{R1, R2, hellos};
use super::*;
use crate::analyze::Error;
use crate::analyze::slices::Slices;

fn sliced(bytes: &[u8], packets_each: usize) -> Slices {
    Slices::of(&file(bytes), packets_each).unwrap()
}

#[tokio::test]
async fn slices_give_the_findings_and_frames_of_the_whole() {
    let (packs, tshark) = (Packs::default(), Tshark::default());
    let (healthy, faulty) = (hellos(2, [R1, R2]), hellos(2, [R1.deaf(), R2.every(5).deaf()]));
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(&faulty.pcap()).unwrap();
    for (bytes, packets) in [(wire::pcapng(&[&healthy, &faulty]), 8), (packed.finish().unwrap(), 4)] {
        let whole = diagnosis(&packs).pass(&tshark, sliced(&bytes, packets), &[]).await.unwrap();
        let parts = diagnosis(&packs).pass(&tshark, sliced(&bytes, 3), &[]).await.unwrap();
        assert_eq!((whole.packets, &whole.findings[0].rule[..]), (packets as u64, "ospf-timers"));
        assert_eq!(serde_json::json!(parts), serde_json::json!(whole));
    }
}

#[test]
fn a_cut_ends_a_capture_and_damage_is_placed() {
    let whole = hellos(2, [R1, R2]).pcap();
    let mut cut = sliced(&whole[..whole.len() - 5], 2);
    assert_eq!(std::iter::from_fn(|| cut.next().unwrap()).count(), 2);
    assert!(cut.is_cut_short);

    let damaged = [whole, vec![0xee; 64]].concat();
    assert_matches!(sliced(&damaged, 9).next(), Err(Error::Damaged { after: 4 }));
}
