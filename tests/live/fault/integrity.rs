//! A fault is never repaired by another checkout, and never stays active without a ticket.

use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use tempfile::TempDir;
use xtask::bed::{Machine, Version};

use crate::harness::{Lab, Project, Run};
use crate::server;

const HOST_PAIR: &str = "
nodes: {PC1..2: {template: VPCS, ip: '10.0.0.{{ i }}/24'}}
links: [PC1 -- PC2]
tests: {reach: {from: PC1, ping: 10.0.0.2}}
";
const INJECTION_TIMEOUT: Duration = Duration::from_secs(120);

fn is_link_suspended(project: &Project) -> bool {
    project.list("links")[0]["suspend"] == true
}

/// Returns a directory with the lab file and no fault history.
fn create_checkout(lab: &Lab) -> TempDir {
    let checkout = TempDir::new().unwrap();
    fs::copy(lab.path().join("lab.yaml"), checkout.path().join("lab.yaml")).unwrap();
    checkout
}

fn second_checkout_neither_shows_nor_repairs_a_fault(version: Version) {
    let _permit = Machine::hosts(2).unwrap();
    let lab = Lab::new(server(version), HOST_PAIR);
    lab.apply("");
    let project = lab.project();
    let checkout = create_checkout(&lab);
    let run_in_checkout = |args: &str| Run::of(lab.command(args).current_dir(checkout.path()));

    lab.ok("fault inject link-down --yes");
    let plan = run_in_checkout("plan --json").assert_exit_code(0).json();
    assert_eq!(plan["steps"], json!([]), "{plan:#}");
    assert!(!plan.to_string().contains("PC1"), "the plan names the faulty link: {plan:#}");
    let run = run_in_checkout("apply --yes").assert_exit_code(0).assert_contains("an exercise is active");
    assert!(!run.to_string().contains("PC1"), "the output names the faulty link: {run}");
    assert!(is_link_suspended(&project));
    lab.run("fault check").assert_exit_code(3).assert_contains("is still open");

    // Once the fault is resolved, the second checkout reverts drift again.
    lab.ok("fault resolve --yes");
    project.api.delete(&format!("{}/links/{}", project.path, project.links()[0].1)).unwrap();
    run_in_checkout("apply --yes").assert_exit_code(0);
    assert!(project.pings("PC1", "10.0.0.2"));
}

fn sigint_during_injection_undoes_the_fault(version: Version) {
    let _permit = Machine::hosts(2).unwrap();
    let lab = Lab::new(server(version), HOST_PAIR);
    lab.apply("");
    let project = lab.project();

    let mut command = lab.command("fault inject link-down --yes");
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The command then verifies the fault with a ping, which takes seconds to time out.
    let deadline = Instant::now() + INJECTION_TIMEOUT;
    let mut was_injected = false;
    while !was_injected && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(20));
        was_injected = is_link_suspended(&project);
    }
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let run = Run::from(child.wait_with_output().unwrap());
    assert!(was_injected, "the link was not suspended in {INJECTION_TIMEOUT:?}: {run}");

    run.assert_exit_code(1).assert_contains("no new fault is left in the lab");
    assert!(!is_link_suspended(&project));
    lab.ok("test");
    lab.ok("fault check").assert_contains("No fault is active");
    let plan = lab.ok("plan --detailed-exitcode");
    assert!(!plan.to_string().contains("an exercise is active"), "{plan}");
}

crate::on_versions!(
    [on_2_2: V2_2; on_3_0: V3_0]
    second_checkout_neither_shows_nor_repairs_a_fault,
    sigint_during_injection_undoes_the_fault
);

#[test]
fn read_only_commands_in_a_second_checkout_neither_show_nor_deny_a_fault() {
    let _permit = Machine::hosts(2).unwrap();
    let lab = Lab::new(server(Version::V2_2), HOST_PAIR);
    lab.apply("");
    lab.ok("fault inject link-down --yes");
    let checkout = create_checkout(&lab);

    for (args, forbidden_text) in [("observe", r#""down": true"#), ("fault check", "No fault is active")] {
        let run = Run::of(lab.command(args).current_dir(checkout.path()));
        assert!(!run.stdout.contains(forbidden_text), "`{args}` printed `{forbidden_text}`: {run}");
        run.assert_contains("exercise is active");
    }
}
