//! Every command and MCP tool, on labs of three sizes.

use std::fs;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::Bench;
use super::mcp::Assistant;
use super::page::{median, table};
use crate::bed::{Machine, Server, Version};

const SIZES: [usize; 3] = [5, 50, 500];
const MOST_HOSTS: usize = 30;

pub fn measure(bench: &Bench) -> Result<String> {
    let server = Server::start_with_large_port_range(Version::V3_0)?;
    let timings = SIZES.iter().map(|size| BenchmarkSession::run(bench, &server, *size)).collect::<Result<Vec<_>>>()?;
    let row = |(index, first): (usize, &Timing)| {
        let cells = timings.iter().map(|of_size| format!("{:.0}", of_size[index].seconds * 1e3));
        [first.what.clone()].into_iter().chain(cells).collect()
    };
    let of = |title, is_tool| {
        let rows = timings[0].iter().enumerate().filter(|(_, timing)| timing.is_tool == is_tool).map(row);
        table(title, &["ms", "5 nodes", "50 nodes", "500 nodes"], rows)
    };
    Ok(format!("{}\n{}", of("Commands, on 3.0.6", false), of("MCP tools, on 3.0.6", true)))
}

/// A switch with running hosts, one running router, and stopped routers in pairs for the rest.
fn lab(size: usize) -> String {
    let hosts = MOST_HOSTS.min(size - 2);
    let pairs = (size - hosts - 2) / 2;
    let mut lab = json!({
        "name": "commands",
        "nodes": {
            "SW": {"template": "Ethernet switch"},
            "R": {"template": "FRR"},
            format!("H1..{hosts}"): {"template": "VPCS", "ip": "10.0.0.{{ i }}/24"},
        },
        "links": [format!("H1..{hosts} -- SW:e1..{hosts}")],
        "tests": {"reach": {"from": "H1", "ping": "H2"}},
    });
    if let Some(links) = lab["links"].as_array_mut().filter(|_| pairs > 0) {
        links.push(json!(format!("A1..{pairs}:eth0 -- B1..{pairs}:eth0")));
        for side in ["A", "B"] {
            lab["nodes"][format!("{side}1..{pairs}")] = json!({"template": "FRR", "state": "stopped"});
        }
    }
    lab.to_string()
}

struct Timing {
    what: String,
    is_tool: bool,
    seconds: f64,
}

/// One lab's life, from an empty server and back.
struct BenchmarkSession<'a> {
    bench: &'a Bench,
    server: &'a Server,
    directory: TempDir,
    timings: Vec<Timing>,
}

impl<'a> BenchmarkSession<'a> {
    fn run(bench: &'a Bench, server: &'a Server, size: usize) -> Result<Vec<Timing>> {
        let _permit = Machine::reserve(1, MOST_HOSTS + 1)?;
        let mut session = Self { bench, server, directory: TempDir::new()?, timings: Vec::new() };
        fs::write(session.directory.path().join("lab.yaml"), lab(size))?;
        session.commands()?;
        session.tools()?;
        session.labctl().args(["destroy", "--yes"]).output()?;
        super::check::is_empty(server.api())?;
        Ok(session.timings)
    }

    fn commands(&mut self) -> Result<()> {
        let runs = self.bench.runs_or(3);
        let offline = ["validate", "schema", "protocols", "fields ospf", "completions bash", "man pages"];
        let reading = ["plan", "apply --yes", "observe", "status", "templates", "ports SW", "inventory", "graph"];
        let talking = ["import commands", "exec H* -- show ip", "test", "fault list"];
        let listening = ["capture H1:e0 --for 1s --out h1.pcap", "analyze H1:e0 --for 1s"];
        let powering = ["stop H1", "start H1", "suspend R", "start R", "reset H1 --yes"];
        let faults = ["inject link-down --yes", "history", "reveal", "check", "resolve --yes"];

        self.command("init -f starter.yaml", 1, "")?;
        offline.iter().try_for_each(|line| self.command(line, runs, ""))?;
        self.command("apply --yes", 1, ", from an empty server")?;
        reading.iter().chain(&talking).try_for_each(|line| self.command(line, runs, ""))?;
        listening.iter().chain(&powering).try_for_each(|line| self.command(line, 1, ""))?;
        faults.iter().try_for_each(|line| self.command(&format!("fault {line}"), 1, ""))?;
        self.command("destroy --yes", 1, "")
    }

    fn tools(&mut self) -> Result<()> {
        let (runs, none) = (self.bench.runs_or(3), json!({}));
        let builder = &mut Assistant::start(&mut self.labctl(), "automation")?;
        let digest = builder.call("plan", &none)?["digest"].take();
        self.tool(builder, "apply", &json!({"digest": digest}), 1)?;
        for tool in ["plan", "get_topology", "list_templates", "run_tests", "list_protocols"] {
            self.tool(builder, tool, &none, runs)?;
        }
        self.tool(builder, "get_protocol", &json!({"name": "ospf"}), runs)?;
        self.tool(builder, "search_fields", &json!({"words": "ospf"}), runs)?;
        self.tool(builder, "show", &json!({"nodes": ["H*"], "command": "show ip"}), runs)?;
        self.tool(builder, "analyze", &json!({"link": "H1:e0", "seconds": 1}), 1)?;
        self.tool(builder, "stop_nodes", &json!({"nodes": ["H1"]}), 1)?;
        self.tool(builder, "start_nodes", &json!({"nodes": ["H1"]}), 1)?;

        let coach = &mut Assistant::start(&mut self.labctl(), "troubleshooting")?;
        self.tool(coach, "list_faults", &none, runs)?;
        self.tool(coach, "inject_fault", &json!({"issue_key": "link-unplugged"}), 1)?;
        self.tool(coach, "fault_history", &none, runs)?;
        self.tool(coach, "resolve_fault", &none, 1)?;

        self.tool(builder, "configure", &json!({"nodes": [{"node": "R", "config": "ip forwarding"}]}), 1)?;
        self.tool(builder, "suspend_nodes", &json!({"nodes": ["R"]}), 1)?;
        self.tool(builder, "create_nodes", &json!({"nodes": [{"name": "New", "template": "VPCS"}]}), 1)?;
        self.tool(builder, "create_links", &json!({"links": [{"a": "New:e0", "b": "SW:e0"}]}), 1)?;
        self.tool(builder, "rename_nodes", &json!({"nodes": [{"from": "New", "to": "Newer"}]}), 1)
    }

    fn command(&mut self, line: &str, runs: usize, remark: &str) -> Result<()> {
        // An open ticket is no failure of the command.
        let code = if line == "fault check" { 3 } else { 0 };
        let mut labctl = self.labctl();
        labctl.args(line.split(' '));
        self.time(format!("`{line}`{remark}"), false, runs, || {
            let output = labctl.output()?;
            ensure!(output.status.code() == Some(code), "`{line}` failed: {output:?}");
            Ok(())
        })
    }

    fn tool(&mut self, assistant: &mut Assistant, tool: &str, arguments: &Value, runs: usize) -> Result<()> {
        self.time(format!("`{tool}`"), true, runs, || assistant.call(tool, arguments).map(drop))
    }

    fn time(&mut self, what: String, is_tool: bool, runs: usize, mut work: impl FnMut() -> Result<()>) -> Result<()> {
        super::check::wait_until_idle(self.server)?;
        let timed = |_| {
            let began = Instant::now();
            work().map(|()| began.elapsed().as_secs_f64())
        };
        let seconds = median((0..runs).map(timed).collect::<Result<Vec<_>>>()?);
        eprintln!("  {what}: {seconds:.2} s");
        self.timings.push(Timing { what, is_tool, seconds });
        Ok(())
    }

    fn labctl(&self) -> Command {
        let mut labctl = Command::new(&self.bench.labctl);
        labctl.current_dir(self.directory.path()).envs(self.server.env());
        labctl
    }
}
