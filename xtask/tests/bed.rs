//! Checks what the bed promises the machine: loopback only, nothing left behind, and no more nodes than fit.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::Result;
use serde_json::json;
use xtask::bed::{Machine, Server, Version};

const CLEANUP_TIMEOUT: Duration = Duration::from_secs(90);
/// 127.0.0.1 and ::1, as `/proc/net` writes them.
const LOOPBACK: [&str; 2] = ["0100007F", "00000000000000000000000001000000"];

/// Returns the ids of the processes whose `HOME` is `data`.
fn processes(data: &Path) -> Vec<String> {
    let home = format!("HOME={}\0", data.display());
    let is_ours = |entry: &fs::DirEntry| {
        fs::read(entry.path().join("environ"))
            .is_ok_and(|variables| String::from_utf8_lossy(&variables).contains(&home))
    };
    fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter(is_ours)
        .map(|entry| entry.file_name().display().to_string())
        .collect()
}

/// Returns the local address of each TCP and UDP socket of those processes.
fn bound_addresses(data: &Path) -> Result<Vec<String>> {
    let descriptors = processes(data).into_iter().flat_map(|id| fs::read_dir(format!("/proc/{id}/fd"))).flatten();
    let targets: Vec<_> = descriptors.flatten().flat_map(|entry| fs::read_link(entry.path())).collect();
    let mut addresses = Vec::new();
    for table in ["tcp", "tcp6", "udp", "udp6"] {
        for line in fs::read_to_string(format!("/proc/net/{table}"))?.lines() {
            let fields: Vec<_> = line.split_whitespace().collect();
            if targets.contains(&format!("socket:[{}]", fields[9]).into()) {
                addresses.extend(fields[1].split(':').next().map(str::to_owned));
            }
        }
    }
    Ok(addresses)
}

#[test]
fn a_server_and_its_nodes_listen_on_loopback_and_end_with_it() -> Result<()> {
    let _permit = Machine::hosts(1)?;
    let server = Server::start(Version::V2_2)?;
    let project = server.api().post("/projects", &json!({"name": "lab"}))?;
    let nodes = format!("/projects/{}/nodes", project["project_id"].as_str().unwrap());
    for kind in ["vpcs", "ethernet_switch"] {
        server.api().post(&nodes, &json!({"name": kind, "node_type": kind, "compute_id": "local"}))?;
    }
    server.api().post(&format!("{nodes}/start"), &json!({}))?;

    let data = server.data_dir().to_owned();
    let addresses = bound_addresses(&data)?;
    assert!(addresses.len() > 4, "{addresses:?}");
    assert!(addresses.iter().all(|address| LOOPBACK.contains(&address.as_str())), "{addresses:?}");
    drop(server);
    assert!(processes(&data).is_empty() && !data.exists());
    Ok(())
}

#[test]
fn nothing_is_left_when_the_caller_is_killed() -> Result<()> {
    check_cleanup_after_kill(&["serve", "2.2"])
}

#[test]
fn nothing_is_left_when_the_owner_of_a_sandbox_is_killed() -> Result<()> {
    // `cat` exits when `Child::wait` closes its input.
    check_cleanup_after_kill(&["shell", "sh", "-c", "echo ready; exec cat"])
}

/// Runs xtask with `args`, kills it after its first line of output, and waits until its processes and data are gone.
fn check_cleanup_after_kill(args: &[&str]) -> Result<()> {
    let temp = tempfile::tempdir()?;
    let mut caller = Command::new(env!("CARGO_BIN_EXE_xtask"))
        .args(args)
        .env("TMPDIR", temp.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    BufReader::new(caller.stdout.as_mut().unwrap()).read_line(&mut String::new())?;
    let data = fs::read_dir(&temp)?.next().unwrap()?.path();
    assert!(!processes(&data).is_empty());
    caller.kill()?;
    caller.wait()?;
    let deadline = Instant::now() + CLEANUP_TIMEOUT;
    while data.exists() || !processes(&data).is_empty() {
        assert!(Instant::now() < deadline, "left behind: {:?}", processes(&data));
        thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}

#[test]
fn a_host_waits_while_three_routers_run() -> Result<()> {
    let routers = Machine::routers(3)?;
    let host = thread::spawn(|| Machine::hosts(1));
    thread::sleep(Duration::from_millis(300));
    assert!(!host.is_finished());
    drop(routers);
    host.join().unwrap().map(drop)
}
