//! How planning grows with the lab.

use std::fs;

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::Bench;
use super::client::{self, Cost};
use super::lab::{Kind, Lab};
use super::page::{median, table};
use crate::bed::{Server, Version};
use crate::command::Run;

pub fn measure(bench: &Bench) -> Result<String> {
    // It is only asked for its templates.
    let server = Server::start(Version::V2_2)?;
    let (mut rows, mut smallest) = (Vec::new(), None);
    for size in [500, 5000] {
        let (lab, directory) = (Lab { started: true, ..Lab::circle(Kind::Router, size, &[1, 50]) }, TempDir::new()?);
        let labctl = || client::labctl(bench, directory.path(), &lab);
        fs::write(directory.path().join("observed.json"), labctl()?.envs(server.env()).arg("observe").read()?)?;
        let plan = |_| {
            let (cost, text) = client::measure(labctl()?.args(["plan", "--from", "observed.json"]))?;
            ensure!(text.matches(" -- ").count() >= lab.links.len(), "the plan lacks links");
            Ok(cost)
        };
        let runs: Vec<Cost> = (0..bench.runs_or(3)).map(plan).collect::<Result<_>>()?;
        let wall = median(runs.iter().map(|cost| cost.wall));
        rows.push(vec![
            format!("{size} routers, {} links", lab.links.len()),
            format!("{wall:.2}"),
            format!("{:.1}x", wall / *smallest.get_or_insert(wall)),
            format!("{:.0}", median(runs.iter().map(|cost| cost.megabytes))),
            runs.len().to_string(),
        ]);
    }
    Ok(table("`plan --from`, layout included", &["Lab", "Median s", "Against 500", "Peak MB", "Runs"], rows))
}
