//! Every check fires on its faulty captures, and on none of its healthy captures.

use std::collections::BTreeSet;

use super::*;

fn cases() -> Vec<Case> {
    let all = [
        hosts::internet,
        hosts::services,
        routers::ospf,
        routers::bgp,
        routers::others,
        links::switches,
        links::serial,
    ];
    all.into_iter().flat_map(|cases| cases()).collect()
}

#[test]
fn every_check_has_a_case() {
    let packs = Packs::default();
    let checks: BTreeSet<_> = packs.all().iter().flat_map(|pack| pack.checks.keys()).map(String::as_str).collect();
    assert_eq!(checks, cases().iter().map(|case| case.check).collect());
    assert!(checks.len() >= 50);
}

#[tokio::test]
async fn checks_tell_faulty_captures_from_sound_ones() {
    let (packs, cases) = (Packs::default(), cases());
    let diagnosis = diagnosis(&packs);
    let rows =
        dissect(&diagnosis, &cases.iter().flat_map(|case| [&case.faulty, &case.sound]).collect::<Vec<_>>()).await;
    let mut wrong = Vec::new();
    for (Case { check, .. }, [faulty, sound]) in cases.iter().zip(rows.as_chunks().0) {
        let (faulty, sound) = (judge(&diagnosis, faulty), judge(&diagnosis, sound));
        let pack = packs.all().iter().find(|pack| pack.checks.contains_key(*check)).unwrap();
        let layer = pack.checks[*check].layer.as_ref().unwrap_or(&pack.name);
        if !faulty.findings.iter().any(|it| it.rule == *check && it.ongoing && !it.frames.is_empty()) {
            wrong.push(format!("{check} missed its fault: {:?}", faulty.findings));
        }
        if sound.findings.iter().any(|it| it.rule == *check && !it.recovered) {
            wrong.push(format!("{check} fired on sound traffic: {:?}", sound.findings));
        }
        if !sound.protocols.iter().any(|seen| seen.name == *layer) {
            wrong.push(format!("{check}: tshark finds no {layer} in the sound traffic"));
        }
        assert!(!format!("{faulty:?}").contains("sesame"), "{check} shows a key");
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
