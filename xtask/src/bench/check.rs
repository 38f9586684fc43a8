//! Whether what a client left on the server is the lab, and works. It is the same for all clients, and is not timed.

use std::collections::{BTreeSet, HashMap};
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::lab::{End, Kind, Lab};
use crate::bed::{Api, Server};

const TIMEOUT: Duration = Duration::from_secs(30);
/// A VPCS that has just started can drop what is typed, so a command is typed again after this much silence.
const RETYPE_AFTER: Duration = Duration::from_secs(3);

#[derive(Deserialize)]
struct Project {
    project_id: String,
    name: String,
    status: String,
}

#[derive(Deserialize)]
pub struct Node {
    node_id: String,
    project_id: String,
    name: String,
    node_type: String,
    status: String,
    pub console: Option<u16>,
}

#[derive(Deserialize)]
struct Link {
    nodes: [LinkEnd; 2],
}

#[derive(Deserialize)]
struct LinkEnd {
    node_id: String,
    adapter_number: usize,
    port_number: usize,
}

/// Checks the nodes, power and cables of every copy, then the consoles and traffic of the last.
pub fn works(api: &Api, lab: &Lab) -> Result<()> {
    let projects = projects(api)?;
    let names: BTreeSet<String> = projects.iter().map(|project| project.name.clone()).collect();
    ensure!(names == lab.projects().into_iter().collect(), "the server has the projects {names:?}");
    let mut nodes = Vec::new();
    for project in &projects {
        nodes = is_built(api, project, lab).with_context(|| format!("{} is not the lab", project.name))?;
    }
    let of_type = |node_type| nodes.iter().filter(move |node| node.node_type == node_type);
    if lab.started {
        for router in of_type("qemu") {
            Console::open(router)?.run("show version", "FRRouting", "# ")?;
        }
        return all_ping(&of_type("vpcs").collect::<Vec<_>>());
    }
    let Some(pair) = lab.links.iter().rfind(|ends| ends.iter().all(|end| lab.nodes[end.0].kind == Kind::Host)) else {
        return Ok(());
    };
    let pair = pair.map(|(index, _)| &nodes[index]);
    for host in pair {
        api.post(&format!("/projects/{}/nodes/{}/start", host.project_id, host.node_id), &json!({}))?;
    }
    all_ping(&pair)
}

pub fn is_empty(api: &Api) -> Result<()> {
    ensure!(projects(api)?.is_empty(), "a project is left");
    Ok(())
}

pub fn clear(api: &Api) -> Result<()> {
    projects(api)?.iter().try_for_each(|project| api.delete(&format!("/projects/{}", project.project_id)))
}

/// Waits until the server has no work left from the client before: 3.0 reads images again after it deletes their nodes.
pub fn wait_until_idle(server: &Server) -> Result<()> {
    for _ in 0..1000 {
        let before = server.cpu_time()?;
        thread::sleep(Duration::from_millis(300));
        if server.cpu_time()? - before < Duration::from_millis(60) {
            return Ok(());
        }
    }
    bail!("the server never comes to rest")
}

/// Returns the nodes of the server's only project.
pub fn nodes(api: &Api) -> Result<Vec<Node>> {
    list(api, &format!("/projects/{}/nodes", projects(api)?.first().context("there is no project")?.project_id))
}

/// Returns the project's nodes in the order of the lab's.
fn is_built(api: &Api, project: &Project, lab: &Lab) -> Result<Vec<Node>> {
    ensure!(project.status == "opened", "it is closed");
    let mut nodes: Vec<Node> = list(api, &format!("/projects/{}/nodes", project.project_id))?;
    nodes.sort_by(|a, b| a.name.cmp(&b.name));
    ensure!(nodes.iter().map(|node| &node.name).eq(lab.nodes.iter().map(|node| &node.name)), "its nodes differ");
    for node in nodes.iter().filter(|node| node.node_type != "ethernet_switch") {
        await_status(api, node, if lab.started { "started" } else { "stopped" })?;
    }
    let index: HashMap<&str, usize> = nodes.iter().map(|node| node.node_id.as_str()).zip(0..).collect();
    let live = |end: &LinkEnd| (index[end.node_id.as_str()], (end.adapter_number, end.port_number));
    let wanted = |end: End| (end.0, lab.port_numbers(end));
    let links: Vec<Link> = list(api, &format!("/projects/{}/links", project.project_id))?;
    let cables: BTreeSet<_> = links.iter().map(|link| BTreeSet::from(link.nodes.each_ref().map(live))).collect();
    let same = cables == lab.links.iter().map(|ends| BTreeSet::from(ends.map(wanted))).collect();
    ensure!(same && links.len() == lab.links.len(), "its links differ");
    Ok(nodes)
}

/// A status reaches the controller as an event of its own, so a listing can be behind.
fn await_status(api: &Api, node: &Node, wanted: &str) -> Result<()> {
    let (began, mut status) = (Instant::now(), node.status.clone());
    while status != wanted {
        ensure!(began.elapsed() < TIMEOUT, "{} is {status}", node.name);
        thread::sleep(Duration::from_millis(100));
        let path = format!("/projects/{}/nodes/{}", node.project_id, node.node_id);
        status = serde_json::from_value::<Node>(api.get(&path)?)?.status;
    }
    Ok(())
}

/// Each host pings the next, which crosses every link of a chain.
///
/// Link-local addresses would save 3 s, but VPCS's IPv6 fails for good between some hosts when many ping at once.
fn all_ping(hosts: &[&Node]) -> Result<()> {
    let address = |index: usize| format!("10.0.0.{}", index % hosts.len() + 1);
    let mut consoles = at_once(hosts.iter().enumerate(), |(index, host)| {
        let mut console = Console::open(host)?;
        console.run("show ip", "MTU", "> ")?;
        console.run_slowly(&format!("ip {}/24", address(index)), "255.255.255.0")?;
        Ok(console)
    })?;
    at_once(consoles.iter_mut().enumerate(), |(index, console)| {
        let output = console.run_slowly(&format!("ping {} -c 2 -i 1", address(index + 1)), "ping")?;
        ensure!(output.contains("ttl="), "{} cannot reach the next host: {output}", hosts[index].name);
        Ok(())
    })?;
    at_once(&mut consoles, |console| console.run("clear ip", "cleared", "> ")).map(drop)
}

fn at_once<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    thread::scope(|scope| {
        let threads: Vec<_> = items.into_iter().map(|item| scope.spawn(|| work(item))).collect();
        threads.into_iter().map(|thread| thread.join().map_err(|_| anyhow!("a check panicked"))?).collect()
    })
}

/// A node's own telnet port.
pub struct Console(TcpStream);

impl Console {
    pub fn open(node: &Node) -> Result<Self> {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, node.console.context("the node has no console")?))?;
        stream.set_read_timeout(Some(TIMEOUT))?;
        Ok(Self(stream))
    }

    /// Reads until `text` has been printed, and then `prompt`.
    pub fn read(&mut self, text: &str, prompt: &str) -> Result<String> {
        let (mut seen, mut chunk) = (String::new(), [0; 4096]);
        while !seen.split_once(text).is_some_and(|(_, after)| after.contains(prompt)) {
            let length = self.0.read(&mut chunk).with_context(|| format!("a console is silent after {seen:?}"))?;
            ensure!(length > 0, "a console closed after {seen:?}");
            seen.push_str(&String::from_utf8_lossy(&chunk[..length]));
        }
        Ok(seen)
    }

    /// Runs a VPCS command that is silent for seconds.
    fn run_slowly(&mut self, command: &str, expected: &str) -> Result<String> {
        self.0.set_read_timeout(Some(TIMEOUT))?;
        self.0.write_all(format!("{command}\r").as_bytes())?;
        self.read(expected, "> ")
    }

    fn run(&mut self, command: &str, expected: &str, prompt: &str) -> Result<String> {
        self.0.set_read_timeout(Some(RETYPE_AFTER))?;
        let began = Instant::now();
        loop {
            self.0.write_all(format!("{command}\r").as_bytes())?;
            match self.read(expected, prompt) {
                Err(_) if began.elapsed() < TIMEOUT => {}
                outcome => return outcome,
            }
        }
    }
}

fn projects(api: &Api) -> Result<Vec<Project>> {
    list(api, "/projects")
}

fn list<T: DeserializeOwned>(api: &Api, path: &str) -> Result<Vec<T>> {
    Ok(serde_json::from_value(api.get(path)?)?)
}
