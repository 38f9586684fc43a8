//! How long after a prompt appears labctl is done waiting for it.

use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Result, anyhow};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::check::{self, Console};
use super::lab::Lab;
use super::page::{median, table};
use super::{Bench, client};
use crate::bed::{Machine, Server, Version};

pub fn measure(bench: &Bench) -> Result<String> {
    let server = Server::start(Version::V3_0)?;
    // Each has the text that comes before its first real prompt, that prompt's end, and labctl's fixed wait for it.
    let devices = [
        ("VPCS with an address", json!({"template": "VPCS", "ip": "10.0.0.1/24"}), ["10.0.0.1", "> "], 15),
        ("FRR", json!({"template": "FRR"}), ["Device", "# "], 120),
    ];
    let mut rows = Vec::new();
    for (name, node, prompt, fixed_wait) in devices {
        let runs = (0..bench.runs_or(2)).map(|_| boot(bench, &server, &node, prompt)).collect::<Result<Vec<_>>>()?;
        let [total, lag] = [0, 1].map(|part| format!("{:.2}", median(runs.iter().map(|run| run[part]))));
        rows.push(vec![name.to_owned(), lag, total, fixed_wait.to_string(), runs.len().to_string()]);
    }
    let header = ["Device", "Prompt to exit s", "Whole `start` s", "Fixed wait s", "Runs"];
    Ok(table("Noticing a prompt, on 3.0.6", &header, rows))
}

/// Returns the seconds that `labctl start` took, and how many of them came after an onlooker saw the prompt.
fn boot(bench: &Bench, server: &Server, node: &Value, [text, prompt]: [&str; 2]) -> Result<[f64; 2]> {
    let (_permit, directory) =
        (if node["template"] == "FRR" { Machine::routers(1) } else { Machine::hosts(1) }?, TempDir::new()?);
    let mut node = node.clone();
    node["state"] = json!("stopped");
    let labctl = |args: &[&str]| {
        let mut labctl = client::labctl(bench, directory.path(), &Lab::default())?;
        fs::write(directory.path().join("lab.yaml"), json!({"name": "ready", "nodes": {"Device": node}}).to_string())?;
        client::measure(labctl.envs(server.env()).args(args))
    };
    labctl(&["apply", "--yes"])?;
    let (device, began) = (check::nodes(server.api())?.remove(0), Instant::now());
    let watch = || loop {
        match Console::open(&device) {
            Ok(mut console) => return console.read(text, prompt).map(|_| Instant::now()),
            Err(error) if began.elapsed() > Duration::from_secs(60) => return Err(error),
            Err(_) => thread::sleep(Duration::from_millis(10)),
        }
    };
    let times = thread::scope(|scope| {
        let onlooker = scope.spawn(watch);
        let ((cost, _), ended) = (labctl(&["start", "Device"])?, Instant::now());
        let seen = onlooker.join().map_err(|_| anyhow!("the onlooker panicked"))??;
        // A labctl that left before the prompt shows as a negative figure.
        Ok([cost.wall, (ended - began).as_secs_f64() - (seen - began).as_secs_f64()])
    });
    check::clear(server.api())?;
    times
}
