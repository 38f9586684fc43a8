//! Captures of real equipment, from tcpdump's tests. They are not part of labctl.

use std::{env, fs};

use super::*;
use crate::analyze::Severity;

/// The one capture that shows a lasting fault. Its state is model-labelled, as are the others'.
const FAULTY: (&str, &str) = ("EIGRP_goodbye.pcap", "eigrp-goodbye");

#[tokio::test]
#[ignore = "needs a directory of captures in LABCTL_CAPTURES"]
async fn real_equipment_is_blamed_only_for_its_fault() {
    let entries = fs::read_dir(env::var_os("LABCTL_CAPTURES").unwrap()).unwrap();
    let is_capture = |path: &std::path::PathBuf| path.extension().is_some_and(|it| it == "pcap" || it == "pcapng");
    let paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).filter(is_capture).collect();
    assert!(!paths.is_empty());
    let packs = Packs::default();
    for path in paths {
        let analysis = diagnosis(&packs).run(&Tshark::default(), &CaptureFile::open(&path).unwrap()).await.unwrap();
        let serious = analysis.findings.iter().filter(|finding| finding.severity >= Severity::Major);
        let expected = Vec::from_iter(path.ends_with(FAULTY.0).then_some(FAULTY.1));
        assert!(!analysis.protocols.is_empty(), "{}", path.display());
        assert_eq!(serious.map(|finding| &finding.rule).collect::<Vec<_>>(), expected, "{}", path.display());
    }
}
