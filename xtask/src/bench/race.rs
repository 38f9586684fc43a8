//! Clients taking turns at the same work, and the table of how they did.

use anyhow::{Context, Result};

use super::client::{Client, Cost, Work};
use super::lab::{Kind, Lab};
use super::page::{median, table};
use super::{Bench, check};
use crate::bed::{Machine, Server};

pub struct Race<'a> {
    pub bench: &'a Bench,
    pub server: &'a Server,
    pub lab: &'a Lab,
    /// Each client and its usual number of runs. labctl is first.
    pub clients: &'a [(Client, usize)],
}

/// The costs of each client's runs.
pub type Costs = Vec<Vec<Cost>>;

impl Race<'_> {
    /// Gives each client a turn, round after round, each round starting with another. A turn has `N` timed parts.
    pub fn run<const N: usize>(&self, turn: impl Fn(Client) -> Result<[Cost; N]>) -> Result<[Costs; N]> {
        let runs: Vec<usize> = self.clients.iter().map(|(_, usual)| self.bench.runs_or(*usual)).collect();
        let mut parts = std::array::from_fn(|_| vec![Vec::new(); runs.len()]);
        for round in 0..runs.iter().copied().max().unwrap_or_default() {
            for index in (0..runs.len()).map(|place| (place + round) % runs.len()).filter(|index| round < runs[*index])
            {
                let _permit = match self.lab {
                    lab if lab.started => Machine::reserve(lab.count(Kind::Router), lab.count(Kind::Host))?,
                    _ => Machine::hosts(2)?,
                };
                let name = self.clients[index].0.name(self.server.version());
                let costs = turn(self.clients[index].0).with_context(|| format!("{name} failed"))?;
                eprintln!("  {name}: {:.2?} s", costs.map(|cost| cost.wall));
                for (part, cost) in parts.iter_mut().zip(costs) {
                    part[index].push(cost);
                }
                check::clear(self.server.api())?;
            }
        }
        Ok(parts)
    }

    /// Times one client's work, then checks its result.
    pub fn time(&self, client: Client, work: Work) -> Result<Cost> {
        let cost = client.run(self.bench, self.server, self.lab, work)?;
        match work {
            Work::Destroy => check::is_empty(self.server.api())?,
            _ => check::works(self.server.api(), self.lab)?,
        }
        Ok(cost)
    }

    /// Races the clients at building the lab.
    pub fn build(&self) -> Result<Costs> {
        self.run(|client| Ok([self.time(client, Work::Build)?])).map(|[costs]| costs)
    }

    pub fn table(&self, title: &str, costs: &Costs) -> String {
        let version = self.server.version();
        let labctl = median(costs[0].iter().map(|cost| cost.wall));
        let row = |((client, _), runs): (&(Client, usize), &Vec<Cost>)| {
            let of = |field: fn(&Cost) -> f64| median(runs.iter().map(field));
            let walls = || runs.iter().map(|cost| cost.wall);
            let (least, most) = (walls().fold(f64::MAX, f64::min), walls().fold(0.0, f64::max));
            vec![
                client.name(version),
                format!("{:.2}", median(walls())),
                format!("{:.2}x", median(walls()) / labctl),
                format!("{least:.2} to {most:.2}"),
                runs.len().to_string(),
                format!("{:.2}", of(|cost| cost.server_cpu)),
                format!("{:.0}", of(|cost| cost.requests)),
            ]
        };
        let header = ["Client", "Median s", "Against labctl", "Range s", "Runs", "Server CPU s", "Requests"];
        table(&format!("{title}, on {version}"), &header, self.clients.iter().zip(costs).map(row))
    }
}
