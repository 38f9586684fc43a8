//! A lab directory in which tests run the real binary, and a person's view of its project that owes nothing to labctl.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

use serde_json::{Value, json};
use tempfile::TempDir;
use xtask::bed::{Api, Server};

/// A directory with a lab file. Dropping it deletes the project, and those of its students.
pub struct Lab<'a> {
    pub server: &'a Server,
    pub name: String,
    directory: TempDir,
}

/// How a command ended.
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl<'a> Lab<'a> {
    /// Writes `lab.yaml` from all but its `name`, which is made unique.
    pub fn new(server: &'a Server, yaml: &str) -> Self {
        let name = format!("t{}", &uuid::Uuid::new_v4().simple().to_string()[..10]);
        let lab = Self { server, name, directory: TempDir::new().unwrap() };
        lab.edit(yaml);
        lab
    }

    pub fn edit(&self, yaml: &str) {
        self.write("lab.yaml", &format!("name: {}\n{yaml}\n", self.name));
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn path(&self) -> &Path {
        self.directory.path()
    }

    /// The binary with these arguments, split at spaces, in a clean environment.
    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_labctl"));
        command.args(args.split_whitespace()).current_dir(self.path()).stdin(Stdio::null());
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default()).envs(self.server.env());
        // A login costs a 3.x server a bcrypt hash.
        command.envs(self.server.api().token().map(|token| ("GNS3_TOKEN", token)));
        command
    }

    pub fn run(&self, args: &str) -> Run {
        Run::of(&mut self.command(args))
    }

    /// Runs a command that must exit with 0.
    #[track_caller]
    pub fn ok(&self, args: &str) -> Run {
        self.run(args).assert_exit_code(0)
    }

    /// Applies the file, checks that the next plan is empty, and returns the steps as `action target`.
    #[track_caller]
    pub fn apply(&self, flags: &str) -> Vec<String> {
        let steps = self.ok(&format!("apply --yes --json {flags}")).steps();
        self.ok("plan --detailed-exitcode");
        steps
    }

    pub fn project(&self) -> Project<'a> {
        Project::named(self.server, &self.name).expect("the lab has a project")
    }

    /// The names of the server's projects that begin with the lab's.
    pub fn projects(&self) -> Vec<String> {
        let all = list(self.server.api(), "/projects");
        all.iter().map(|project| text(&project["name"])).filter(|name| name.starts_with(&self.name)).collect()
    }

    /// The text of every backup.
    pub fn backups(&self) -> String {
        fn read(path: &Path) -> String {
            match fs::read_dir(path) {
                Ok(entries) => entries.map(|entry| read(&entry.unwrap().path())).collect(),
                Err(_) => fs::read_to_string(path).unwrap_or_default(),
            }
        }
        read(&self.path().join(".labctl/backups"))
    }
}

impl Drop for Lab<'_> {
    fn drop(&mut self) {
        let api = self.server.api();
        let Ok(Value::Array(projects)) = api.get("/projects") else { return };
        for project in projects.iter().filter(|project| text(&project["name"]).starts_with(&self.name)) {
            let _ = api.delete(&format!("/projects/{}", text(&project["project_id"])));
        }
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn assert_exit_code(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    /// Checks that stdout or stderr has this text.
    #[track_caller]
    pub fn assert_contains(self, text: &str) -> Self {
        assert!(self.stdout.contains(text) || self.stderr.contains(text), "no `{text}` in {self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self}"))
    }

    #[track_caller]
    pub fn steps(&self) -> Vec<String> {
        let plan = self.json();
        let steps = plan["steps"].as_array().unwrap().iter();
        steps.map(|step| format!("{} {}", text(&step["action"]), text(&step["target"]))).collect()
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "exit {:?}\n--- stdout\n{}--- stderr\n{}", self.code, self.stdout, self.stderr)
    }
}

/// A project as someone at the GUI sees and changes it.
pub struct Project<'a> {
    pub api: &'a Api,
    /// As in `/projects/ID`.
    pub path: String,
}

impl<'a> Project<'a> {
    pub fn named(server: &'a Server, name: &str) -> Option<Self> {
        let found = list(server.api(), "/projects").into_iter().find(|project| project["name"] == name)?;
        Some(Self { api: server.api(), path: format!("/projects/{}", text(&found["project_id"])) })
    }

    /// Lists `nodes`, `links` or `drawings`.
    pub fn list(&self, what: &str) -> Vec<Value> {
        list(self.api, &format!("{}/{what}", self.path))
    }

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = self.list("nodes").iter().map(|node| text(&node["name"])).collect();
        names.sort();
        names
    }

    #[track_caller]
    pub fn node(&self, name: &str) -> Value {
        self.list("nodes").into_iter().find(|node| node["name"] == name).unwrap_or_else(|| panic!("no node {name}"))
    }

    #[track_caller]
    pub fn node_path(&self, name: &str) -> String {
        format!("{}/nodes/{}", self.path, text(&self.node(name)["node_id"]))
    }

    /// Each link as `A:0/0 B:0/1`, with its id, in order.
    pub fn links(&self) -> Vec<(String, String)> {
        let nodes = self.list("nodes");
        let end = |end: &Value| {
            let node = nodes.iter().find(|node| node["node_id"] == end["node_id"]).unwrap();
            format!("{}:{}/{}", text(&node["name"]), end["adapter_number"], end["port_number"])
        };
        let describe = |link: &Value| {
            let mut ends: Vec<_> = link["nodes"].as_array().unwrap().iter().map(end).collect();
            ends.sort();
            (ends.join(" "), text(&link["link_id"]))
        };
        let mut links: Vec<_> = self.list("links").iter().map(describe).collect();
        links.sort();
        links
    }

    pub fn cables(&self) -> Vec<String> {
        self.links().into_iter().map(|(cable, _)| cable).collect()
    }

    pub fn add_host(&self, name: &str) {
        let node = json!({"name": name, "node_type": "vpcs", "compute_id": "local", "x": 900, "y": 900});
        self.api.post(&format!("{}/nodes", self.path), &node).unwrap();
    }

    /// Links two ports of adapter 0.
    pub fn plug(&self, ends: [(&str, u32); 2]) {
        let ends = ends.map(
            |(name, port)| json!({"node_id": self.node(name)["node_id"], "adapter_number": 0, "port_number": port}),
        );
        self.api.post(&format!("{}/links", self.path), &json!({"nodes": ends})).unwrap();
    }

    /// Posts `start`, `stop` or `suspend`.
    pub fn power(&self, name: &str, verb: &str) {
        self.api.post(&format!("{}/{verb}", self.node_path(name)), &json!({})).unwrap();
    }

    pub fn startup_config(&self, host: &str) -> String {
        String::from_utf8(self.api.get_bytes(&format!("{}/files/startup.vpc", self.node_path(host))).unwrap()).unwrap()
    }

    /// Connects to the node's own telnet port. Reads time out after 0.3 s.
    pub fn console(&self, name: &str) -> TcpStream {
        let node = self.node(name);
        let port = u16::try_from(node["console"].as_u64().unwrap()).unwrap();
        let mut console = TcpStream::connect(("127.0.0.1", port)).unwrap();
        console.set_read_timeout(Some(Duration::from_millis(300))).unwrap();
        thread::sleep(Duration::from_millis(150));
        // 2.2 can lose the first output of a router to a new client, so keys that change nothing go first.
        let mut echoes = || {
            console.write_all(b" \x08").unwrap();
            let mut seen = Vec::new();
            let _ = console.read_to_end(&mut seen);
            seen.contains(&8)
        };
        let needs_echo = node["node_type"] == "qemu" || node["node_type"] == "docker";
        assert!(!needs_echo || (0..200).any(|_| echoes()), "{name} echoes nothing");
        console
    }

    /// Types a command on the node's own telnet port, and returns what follows its echo up to the next prompt.
    #[track_caller]
    pub fn send_command(&self, node: &str, command: &str) -> String {
        let mut console = self.console(node);
        console.write_all(format!("{command}\r").as_bytes()).unwrap();
        let (mut seen, began) = (String::new(), Instant::now());
        let mut last_activity = began;
        while began.elapsed() < Duration::from_secs(60) {
            let mut chunk = [0; 4096];
            let length = console.read(&mut chunk).unwrap_or(0);
            seen.push_str(&String::from_utf8_lossy(&chunk[..length]));
            if length > 0 {
                last_activity = Instant::now();
            } else if last_activity.elapsed() > Duration::from_secs(10) {
                // 2.2 can drop the prompt, and an empty line prints another.
                console.write_all(b"\r").unwrap();
                last_activity = Instant::now();
            }
            let output = seen.rsplit_once(command).map(|(_, output)| output);
            if let Some(output) =
                output.filter(|output| length == 0 && (output.ends_with("> ") || output.ends_with("# ")))
            {
                return output.to_owned();
            }
        }
        panic!("{node} did not answer `{command}`: {seen:?}");
    }

    /// Whether a VPCS host gets a reply.
    #[track_caller]
    pub fn pings(&self, host: &str, address: &str) -> bool {
        self.send_command(host, &format!("ping {address} -c 2 -i 50")).contains("ttl=")
    }
}

fn list(api: &Api, path: &str) -> Vec<Value> {
    serde_json::from_value(api.get(path).unwrap()).unwrap()
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// Makes a test for each of these versions out of each function that takes one.
///
/// The versions after a semicolon run only in `cargo xtask matrix`.
#[macro_export]
macro_rules! on_versions {
    ($versions:tt $($test:ident),*) => {
        $($crate::on_versions!(@one $test $versions);)*
    };
    (@one $test:ident [$($name:ident: $version:ident),* $(; $($extra_name:ident: $extra_version:ident),*)?]) => {
        mod $test {
            $(#[test]
            fn $name() {
                super::$test(xtask::bed::Version::$version);
            })*
            $($(#[test]
            #[ignore = "runs in `cargo xtask matrix`"]
            fn $extra_name() {
                super::$test(xtask::bed::Version::$extra_version);
            })*)?
        }
    };
}
