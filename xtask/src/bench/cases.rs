//! The races.

use anyhow::Result;

use super::client::Client::{ApiFloor, Defaults, Floor, Labctl, Tuned};
use super::client::{Cost, Work};
use super::lab::{Kind, Lab};
use super::page::{median, table};
use super::race::Race;
use super::{Bench, check};
use crate::bed::{Machine, Server, Version};

pub fn build(bench: &Bench, version: Version) -> Result<String> {
    let runs = if version == Version::V2_2 { 3 } else { 5 };
    let clients = &[(Labctl, runs), (Floor, runs), (ApiFloor, runs), (Tuned, runs), (Defaults, 2)];
    let race = Race { bench, server: &Server::start(version)?, lab: &Lab::chain(10, 4), clients };
    let [built, destroyed] =
        race.run(|client| Ok([race.time(client, Work::Build)?, race.time(client, Work::Destroy)?]))?;
    let built = race.table("From an empty server to 40 consoles answering", &built);
    Ok(format!("{built}\n{}", race.table("Destroying that lab", &destroyed)))
}

pub fn large(bench: &Bench) -> Result<String> {
    let clients = &[(Labctl, 3), (Floor, 3), (Tuned, 3)];
    let race = Race { bench, server: &Server::start(Version::V3_0)?, lab: &Lab::pairs(100), clients };
    Ok(race.table("200 hosts and 100 links, not started", &race.build()?))
}

pub fn grow(bench: &Bench) -> Result<String> {
    let (server, existing) = (&Server::start(Version::V3_0)?, Lab::chain(6, 4));
    let race = Race { bench, server, lab: &Lab::chain(10, 4), clients: &[(Labctl, 3), (Tuned, 3)] };
    let [costs] = race.run(|client| {
        Labctl.run(bench, server, &existing, Work::Build)?;
        Ok([race.time(client, Work::Extend(&existing))?])
    })?;
    Ok(race.table("Adding 20 linked nodes to a running 30", &costs))
}

pub fn class(bench: &Bench) -> Result<String> {
    let (server, class) =
        (&Server::start_with_large_port_range(Version::V3_0)?, |copies| Lab { copies, ..Lab::pairs(5) });
    let race = Race { bench, server, lab: &class(30), clients: &[(Labctl, 7), (Floor, 3), (Tuned, 7)] };
    let small = race.build()?;

    // These are not deleted one by one: they go with the server.
    let _permit = Machine::hosts(2)?;
    let large = Labctl.run(bench, server, &class(300), Work::Build)?;
    check::works(server.api(), &class(300))?;
    let row = |(copies, runs): (f64, &[Cost])| {
        let each = |field: fn(&Cost) -> f64| median(runs.iter().map(field)) / copies;
        let times = [each(|cost| cost.wall), each(|cost| cost.server_cpu), each(|cost| cost.cpu)];
        let mut row = vec![copies.to_string()];
        row.extend(times.map(|seconds| format!("{:.1}", seconds * 1e3)));
        row.extend([format!("{:.1}", each(|cost| cost.requests)), format!("{:.2}", each(|cost| cost.megabytes))]);
        row
    };
    let header = ["Copies", "Wall ms", "Server CPU ms", "labctl CPU ms", "Requests", "labctl MB"];
    let each = table("What each copy costs labctl", &header, [(30.0, &small[0][..]), (300.0, &[large])].map(row));
    Ok(format!("{}\n{each}", race.table("30 copies of 10 hosts and 5 links, not started", &small)))
}

pub fn shapes(bench: &Bench) -> Result<String> {
    let server = &Server::start(Version::V3_0)?;
    let shapes = [
        ("A ring of 50 routers, not started", Lab::circle(Kind::Router, 50, &[1])),
        ("A full mesh of 9 switches", Lab::circle(Kind::Switch, 9, &[1, 2, 3, 4])),
        ("40 running hosts on one switch", Lab::chain(1, 40)),
        ("3 running routers in a triangle", Lab { started: true, ..Lab::circle(Kind::Router, 3, &[1]) }),
    ];
    let race = |(title, lab): &(&str, Lab)| {
        let race = Race { bench, server, lab, clients: &[(Labctl, 3), (Tuned, 3)] };
        Ok(race.table(title, &race.build()?))
    };
    Ok(shapes.iter().map(race).collect::<Result<Vec<_>>>()?.join("\n"))
}
