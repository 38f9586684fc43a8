//! A lab that one import builds whole, which takes no lock.

use std::io::{BufRead, BufReader};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use labctl::model::{Process, Record};
use serde_json::json;
use xtask::bed::Version;

use super::{PAIR, apply_until, assert_converged_and_unlocked, finish, kill, posts, run_until, spawn, wait_until};
use crate::harness::{Lab, Run, text};
use crate::proxy::{self, InjectedFailure};
use crate::{on_versions, server};

fn keeps_open(request: &str) -> bool {
    request.starts_with("PUT")
}

/// A lab whose first apply was killed at the request that `is_it` picks. That request then has this mishap.
fn with_importer_killed(
    version: Version,
    is_it: impl FnMut(&str) -> bool + Send + 'static,
    injected_failure: InjectedFailure,
) -> Lab<'static> {
    let lab = Lab::new(server(version), PAIR);
    let (importer, release) = apply_until(&lab, is_it);
    kill(importer);
    release.send(injected_failure).unwrap();
    lab
}

#[track_caller]
fn assert_built(lab: &Lab) {
    assert_converged_and_unlocked(lab);
    let project = lab.project();
    assert_eq!(project.cables(), ["PC1:0/0 PC2:0/0"]);
    let entry = project.api.get(&project.path).unwrap();
    assert_eq!(json!([entry["status"], entry["auto_close"]]), json!(["opened", false]));
}

fn another_run_writes_nothing_until_the_importer_is_done(version: Version) {
    for moment in ["/open", "/labctl-record-0.json"] {
        let lab = Lab::new(server(version), PAIR);
        let (importer, release) = apply_until(&lab, posts(moment));

        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = requests.clone();
        let url = proxy::start(lab.server, move |request| {
            seen.lock().unwrap().push(request.to_owned());
            None
        });
        lab.edit(&PAIR.replace("PC1..2", "PC1..3"));
        // This policy would close again what it found closed.
        let mut other = spawn(&lab, "apply --yes --drift keep", &url);
        let mut lines = BufReader::new(other.stderr.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains("which is building")));
        let looks = || requests.lock().unwrap().iter().filter(|request| request.ends_with("record-0.json")).count();
        wait_until(|| looks() > 3);
        assert!(!requests.lock().unwrap().iter().any(|request| proxy::is_write(request)), "{requests:#?}");

        drop(release);
        finish(importer).assert_exit_code(0);
        finish(other).assert_exit_code(0);
        assert_eq!(lab.project().names(), ["PC1", "PC2", "PC3"]);
        assert_built(&lab);
    }
}

on_versions!([on_2_2: V2_2; on_3_0: V3_0] another_run_writes_nothing_until_the_importer_is_done);

fn one_more_apply_finishes_for_a_dead_importer(version: Version) {
    let late = InjectedFailure::Delay(Duration::from_millis(500));
    for moment in ["/open", "/labctl-record-0.json"] {
        for (injected_failure, drift) in
            [(InjectedFailure::RequestLost, "revert"), (InjectedFailure::RequestLost, "keep"), (late, "keep")]
        {
            let lab = with_importer_killed(version, posts(moment), injected_failure);
            lab.ok(&format!("apply --yes --drift {drift}"));
            assert_built(&lab);
        }
    }
}

on_versions!([on_2_2: V2_2; on_3_0: V3_0] one_more_apply_finishes_for_a_dead_importer);

#[test]
fn an_importer_on_another_machine_is_dead_after_the_locks_silence() {
    let lab = with_importer_killed(Version::V2_2, keeps_open, InjectedFailure::RequestLost);
    let project = lab.project();
    let file = format!("{}/files/labctl-record-1.json", project.path);
    let record = Record::from_bytes(&project.api.get_bytes(&file).unwrap()).unwrap();
    let importer = Some(Process { process_table: None, ..record.importer.unwrap() });
    project.api.post_bytes(&file, &Record { importer, ..record }.to_bytes()).unwrap();

    let began = Instant::now();
    Run::of(lab.command("apply --yes").env("LABCTL_LOCK_LEASE", "6s")).assert_exit_code(0);
    assert!(began.elapsed() >= Duration::from_secs(6));
    assert_built(&lab);
}

#[test]
fn what_an_import_lacks_is_made_under_the_lock() {
    for version in Version::ALL {
        let lab = Lab::new(server(version), PAIR);
        let (importer, release) = apply_until(&lab, keeps_open);
        let project = lab.project();
        let link = &project.list("links")[0];
        project.api.delete(&format!("{}/links/{}", project.path, text(&link["link_id"]))).unwrap();
        drop(release);
        finish(importer).assert_exit_code(0);
        assert_built(&lab);
    }
}

#[test]
fn an_import_that_cannot_be_read_from_its_file_is_read_under_the_lock() {
    let lab = Lab::new(server(Version::V3_0), PAIR);
    let url = proxy::start(lab.server, |request| request.ends_with(".gns3").then_some(InjectedFailure::Unavailable));
    finish(spawn(&lab, "apply --yes", &url)).assert_exit_code(0);
    assert_built(&lab);
}

#[test]
fn work_in_a_copy_whose_importer_died_is_never_discarded() {
    for version in Version::ALL {
        let lab = with_importer_killed(version, posts("/labctl-record-0.json"), InjectedFailure::RequestLost);
        let project = lab.project();
        project.add_host("Mine");
        project.api.post(&format!("{}/close", project.path), &json!({})).unwrap();

        let url = proxy::start(lab.server, |request| request.ends_with("/open").then_some(InjectedFailure::Refused));
        finish(spawn(&lab, "apply --yes", &url)).assert_exit_code(1);
        assert_eq!(project.names(), ["Mine", "PC1", "PC2"]);
    }
}

#[test]
fn any_run_that_takes_the_lock_ends_a_dead_importers_claim() {
    let lab = with_importer_killed(Version::V2_2, posts("/open"), InjectedFailure::RequestLost);
    assert!(lab.ok("observe").stdout.contains("importer"));
    lab.ok("start");
    assert!(!lab.ok("observe").stdout.contains("importer"));
    lab.ok("apply --yes");
    assert_built(&lab);
}

#[test]
fn a_refused_request_does_not_leave_the_claim_standing() {
    let lab = Lab::new(server(Version::V2_2), PAIR);
    let (importer, release) = apply_until(&lab, keeps_open);
    release.send(InjectedFailure::Refused).unwrap();
    finish(importer).assert_exit_code(0);
    assert_built(&lab);
}

#[test]
fn the_slower_of_two_heirs_leaves_the_copy_open() {
    let lab = with_importer_killed(Version::V2_2, posts("/open"), InjectedFailure::RequestLost);
    lab.edit(&PAIR.replace("PC1..2", "PC1..3"));
    let (slower, release) = run_until(&lab, "apply --yes --drift keep", posts("/open"));
    lab.edit(PAIR);
    lab.ok("apply --yes --drift keep");
    drop(release);
    finish(slower).assert_exit_code(0);
    lab.edit(&PAIR.replace("PC1..2", "PC1..3"));
    assert_built(&lab);
}
