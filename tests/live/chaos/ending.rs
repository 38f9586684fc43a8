//! Runs that are ended at one exact moment.

use std::io::{BufRead, BufReader};
use std::process::Child;
use std::time::Duration;

use rustix::process::Signal;
use serde_json::json;
use xtask::bed::{Machine, Server, Version};

use super::{PAIR, apply_until, assert_converged_and_unlocked, finish, kill, posts, signal, wait_until};
use crate::harness::Lab;
use crate::proxy::{self, InjectedFailure};
use crate::server;

fn ask_to_end(run: &mut Child, request: Signal) {
    signal(run, request);
    let mut lines = BufReader::new(run.stderr.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("Ctrl-C again")));
}

fn in_empty_project(version: Version) -> Lab<'static> {
    let lab = Lab::new(server(version), PAIR);
    lab.server.api().post("/projects", &json!({"name": lab.name})).unwrap();
    lab
}

#[test]
fn ctrl_c_and_sigterm_finish_and_record_what_is_in_flight() {
    for (version, request) in [(Version::V2_2, Signal::INT), (Version::V3_0, Signal::TERM)] {
        let lab = in_empty_project(version);
        let (mut run, release) = apply_until(&lab, posts("/nodes"));
        ask_to_end(&mut run, request);
        drop(release);
        finish(run).assert_exit_code(1).assert_contains("Not done:\n  link PC1").assert_contains("Interrupted: ");
        let project = lab.project();
        assert_eq!(project.names(), ["PC1", "PC2"]);
        assert_eq!((project.cables().len(), project.list("drawings").len()), (0, 0));

        // Only a node that is recorded as made can count as deleted by hand.
        project.api.delete(&project.node_path("PC1")).unwrap();
        lab.ok("plan").assert_contains("deleted in GNS3");
        lab.ok("apply --yes");
        assert_converged_and_unlocked(&lab);
    }
}

#[test]
fn ctrl_c_before_the_first_step_leaves_no_lock() {
    for request in ["/import", "/drawings"] {
        let lab = Lab::new(server(Version::V2_2), "nodes: {PC1: {template: VPCS}}");
        let (mut run, release) = apply_until(&lab, posts(request));
        ask_to_end(&mut run, Signal::INT);
        drop(release);
        let run = finish(run).assert_exit_code(1).assert_contains("Not done:").assert_contains("Interrupted: ");
        let (_, left) = run.stdout.split_once("Not done:").unwrap();
        assert!(left.contains("start PC1") && !left.contains("create PC1"), "{run}");
        assert!(lab.project().list("drawings").is_empty());
        assert_eq!(lab.project().node("PC1")["status"], "stopped");
    }
}

#[test]
fn a_second_ctrl_c_does_not_wait_for_the_server() {
    let lab = in_empty_project(Version::V2_2);
    let (mut run, release) = apply_until(&lab, posts("/nodes"));
    ask_to_end(&mut run, Signal::INT);
    signal(&run, Signal::INT);
    assert!(!finish(run).assert_exit_code(1).stdout.contains("Not done"));
    release.send(InjectedFailure::RequestLost).unwrap();
    lab.ok("apply --yes");
    assert_converged_and_unlocked(&lab);
}

#[test]
fn a_lock_is_cleared_even_when_nothing_else_is_left() {
    let lab = in_empty_project(Version::V2_2);
    let (run, release) = apply_until(&lab, |request| request.starts_with("DELETE"));
    kill(run);
    release.send(InjectedFailure::RequestLost).unwrap();
    assert_eq!(lab.project().list("drawings").len(), 1);
    lab.ok("apply --yes");
    assert_converged_and_unlocked(&lab);
}

#[test]
fn a_first_record_that_was_cut_short_is_no_record() {
    let lab = in_empty_project(Version::V2_2);
    let project = lab.project();
    project.api.post_bytes(&format!("{}/files/labctl-record-1.json", project.path), b"{\"format_ver").unwrap();
    lab.ok("apply --yes");
    assert_converged_and_unlocked(&lab);
}

#[test]
fn an_import_that_outlives_its_run_and_loses_leaves_nothing() {
    let server = Server::start(Version::V2_2).unwrap();
    let directories = || std::fs::read_dir(server.data_dir().join("GNS3/projects")).unwrap().count();
    let lab = Lab::new(&server, PAIR);
    let (dead, late_import) = apply_until(&lab, posts("/import"));
    kill(dead);
    let (next, release) = apply_until(&lab, posts("/open"));
    late_import.send(InjectedFailure::Delay(Duration::ZERO)).unwrap();
    wait_until(|| directories() == 2);
    drop(release);
    finish(next).assert_exit_code(0);
    assert_converged_and_unlocked(&lab);
    assert_eq!(directories(), 1);
}

#[test]
fn a_node_that_a_dead_run_gets_late_is_not_doubled() {
    for (version, template) in [(Version::V2_2, "FRR"), (Version::V3_0, "VPCS")] {
        let lab = in_empty_project(version);
        lab.edit(&format!("nodes: {{N1: {{template: {template}, state: stopped}}}}"));
        let (dead, late_node) = apply_until(&lab, posts("/nodes"));
        kill(dead);
        let (next, release) = apply_until(&lab, posts("/nodes"));
        late_node.send(InjectedFailure::Delay(Duration::ZERO)).unwrap();
        wait_until(|| lab.project().names().len() == 1);
        drop(release);
        finish(next).assert_exit_code(0);
        assert_eq!(lab.project().names(), ["N1"]);
        assert_converged_and_unlocked(&lab);
    }
}

#[test]
fn a_config_that_was_half_typed_is_finished() {
    let _permit = Machine::routers(1).unwrap();
    let routes: String = (1..=30).map(|net| format!("ip route 10.{net}.0.0/24 blackhole\n")).collect();
    let router = json!({"template": "FRR", "config": format!("interface eth0\n ip address 10.0.0.1/24\n{routes}")});
    let lab = Lab::new(server(Version::V3_0), &format!("nodes: {{R1: {router}}}"));
    let mut typed = 0;
    let (run, release) = apply_until(&lab, move |request| {
        typed += usize::from(request == proxy::KEYS);
        typed == 24
    });
    kill(run);
    drop(release);
    lab.ok("apply --yes");
    assert_converged_and_unlocked(&lab);
    let found = lab.backups().matches("blackhole").count();
    assert!((1..30).contains(&found), "the second run found {found} routes");
    assert_eq!(lab.project().send_command("R1", "show running-config").matches("blackhole").count(), 30);
}
