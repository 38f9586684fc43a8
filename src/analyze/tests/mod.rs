//! These tests run the installed tshark. It is slow to start, so many captures share one pass.

mod checks;
mod hosts;
mod links;
mod packs;
mod real;
mod routers;
mod slices;
mod verdicts;
mod wire;

use std::io::Write;
use std::path::Path;

use self::wire::Capture;
use super::engine::Engine;
use super::{Analysis, CaptureFile, Diagnosis, Names, Packs, Tshark};

/// A capture on which a check fires, and one much like it on which it must not.
struct Case {
    check: &'static str,
    faulty: Capture,
    sound: Capture,
}

fn case(check: &'static str, faulty: Capture, sound: Capture) -> Case {
    Case { check, faulty, sound }
}

fn diagnosis(packs: &Packs) -> Diagnosis<'_> {
    Diagnosis { packs, only: Vec::new(), names: Names::default(), listened: None }
}

fn file(bytes: &[u8]) -> CaptureFile {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    CaptureFile::new(Path::new("test"), file).unwrap()
}

/// Returns the rows that tshark prints for each capture.
async fn dissect(diagnosis: &Diagnosis<'_>, captures: &[&Capture]) -> Vec<Vec<String>> {
    let (arguments, mut rows) = (Engine::new(diagnosis, &[]).arguments(), Vec::new());
    Tshark::default().read(&file(&wire::pcapng(captures)), &arguments, |row| rows.push(row.to_owned())).await.unwrap();
    assert_eq!(rows.len(), captures.iter().map(|capture| capture.frames.len()).sum::<usize>());
    captures.iter().map(|capture| rows.drain(..capture.frames.len()).collect()).collect()
}

fn judge(diagnosis: &Diagnosis<'_>, rows: &[String]) -> Analysis {
    let mut engine = Engine::new(diagnosis, &[]);
    rows.iter().for_each(|row| engine.see(row));
    engine.finish()
}
