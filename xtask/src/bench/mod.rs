//! `cargo xtask bench`: labctl, its peers and the floor, taking turns on one real server.

mod cases;
mod check;
mod client;
mod commands;
mod lab;
mod mcp;
mod page;
mod race;
mod ready;
mod scale;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

pub use self::client::PEER_OF_3;
use crate::bed::Version;
use crate::command;

#[derive(clap::Args)]
pub struct Args {
    /// All when none is named
    #[arg(value_name = "CASE")]
    cases: Vec<Case>,
    /// How often each client runs, in place of the case's own number
    #[arg(long, value_name = "N")]
    runs: Option<NonZeroUsize>,
    /// Measure this binary instead of a release build, and leave the page as it is
    #[arg(long, value_name = "FILE")]
    labctl: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Case {
    /// Build and destroy 50 running nodes on 3.0
    Build,
    /// The same on 2.2
    BuildV2,
    /// Build 200 nodes that are not started
    Large,
    /// Add 20 nodes to a running 30
    Grow,
    /// Hand out 30 copies of a lab, then 300
    Class,
    /// How soon a prompt is noticed
    Ready,
    /// Plan 500 and 5,000 nodes with no server
    Plan,
    /// A ring, a mesh, one big switch and running routers
    Shapes,
    /// Every command and MCP tool at 5, 50 and 500 nodes
    Commands,
}

/// What all cases share.
struct Bench {
    labctl: PathBuf,
    runs: Option<NonZeroUsize>,
}

impl Bench {
    fn measure(&self, case: Case) -> Result<String> {
        match case {
            Case::Build => cases::build(self, Version::V3_0),
            Case::BuildV2 => cases::build(self, Version::V2_2),
            Case::Large => cases::large(self),
            Case::Grow => cases::grow(self),
            Case::Class => cases::class(self),
            Case::Ready => ready::measure(self),
            Case::Plan => scale::measure(self),
            Case::Shapes => cases::shapes(self),
            Case::Commands => commands::measure(self),
        }
    }

    fn runs_or(&self, usual: usize) -> usize {
        self.runs.map_or(usual, NonZeroUsize::get)
    }
}

/// Runs the cases, printing each one's tables and writing them into the page.
pub fn run(args: &Args) -> Result<()> {
    let labctl = match &args.labctl {
        Some(path) => std::path::absolute(path)?,
        None => {
            eprintln!("Building labctl");
            command::build_in_profile("labctl", "labctl", "release")?
        }
    };
    let bench = Bench { labctl, runs: args.runs };
    let wanted = |case: &&Case| args.cases.is_empty() || args.cases.contains(case);
    let mut failed = Vec::new();
    for case in Case::value_variants().iter().filter(wanted) {
        let name = case.to_possible_value().context("a case has a name")?.get_name().to_owned();
        let (began, machine) = (Instant::now(), page::machine()?);
        match bench.measure(*case) {
            Ok(tables) => {
                let figures = format!("{tables}\n{machine}\n");
                println!("{figures}");
                eprintln!("The case `{name}` took {} s\n", began.elapsed().as_secs());
                if args.labctl.is_none() {
                    page::rewrite(&name, &figures)?;
                }
            }
            Err(error) => {
                eprintln!("The case `{name}` failed: {error:#}\n");
                failed.push(name);
            }
        }
    }
    ensure!(failed.is_empty(), "these cases failed: {}", failed.join(", "));
    Ok(())
}
