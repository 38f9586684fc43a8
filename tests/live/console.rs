//! Sessions with real VPCS, FRR and Linux consoles.

use std::assert_matches;
use std::net::IpAddr;
use std::time::Duration;

use labctl::console::{Error, PingOutcome, Session, Telnet};
use labctl::device::Profiles;
use labctl::gns3::{Client, Connection, ConsoleSocket, ProjectApi};
use regex::Regex;
use serde_json::{Value, json};
use tokio::time::timeout;
use uuid::Uuid;
use xtask::bed::{Machine, Server, Version, frr_template};

/// A project that is built and handled without labctl.
struct Bench {
    server: Server,
    project: ProjectApi,
}

impl Bench {
    async fn new(version: Version) -> Self {
        let server = Server::start(version).unwrap();
        let connection = Connection {
            url: server.url().to_owned(),
            user: server.user().map(Into::into),
            password: server.password().map(Into::into),
            ..Connection::default()
        };
        let project = server.api().post("/projects", &json!({"name": "console", "auto_close": false})).unwrap();
        let project = Client::connect(&connection).await.unwrap().project(id(&project["project_id"]));
        Self { server, project }
    }

    fn post(&self, path: &str, body: Value) -> Value {
        self.server.api().post(&format!("/projects/{}/{path}", self.project.id()), &body).unwrap()
    }

    fn host(&self, name: &str, script: &str) -> Uuid {
        let node =
            id(&self.post("nodes", json!({"name": name, "node_type": "vpcs", "compute_id": "local"}))["node_id"]);
        let path = format!("/projects/{}/nodes/{node}/files/startup.vpc", self.project.id());
        self.server.api().post_bytes(&path, format!("set pcname {name}\n{script}").as_bytes()).unwrap();
        node
    }

    fn guest(&self, name: &str, kernel_options: &str) -> Uuid {
        let mut properties = frr_template().unwrap();
        let command_line = format!("{} {kernel_options}", properties["kernel_command_line"].as_str().unwrap());
        properties["kernel_command_line"] = command_line.into();
        for key in ["name", "template_type", "compute_id", "category", "symbol", "port_name_format", "console_type"] {
            properties.as_object_mut().unwrap().remove(key);
        }
        let node = json!({"name": name, "node_type": "qemu", "compute_id": "local", "properties": properties});
        id(&self.post("nodes", node)["node_id"])
    }

    fn link(&self, ends: [Uuid; 2]) {
        self.post(
            "links",
            json!({"nodes": ends.map(|id| json!({"node_id": id, "adapter_number": 0, "port_number": 0}))}),
        );
    }

    fn power(&self, node: Uuid, action: &str) {
        self.post(&format!("nodes/{node}/{action}"), json!({}));
    }

    fn session(&self, node: Uuid, profile: &str) -> Session {
        Session::new(self.project.clone(), node, Profiles::default().get(profile).unwrap(), None)
    }

    /// Types as a person would, waits to see `shown`, and stays connected.
    async fn person_types(&self, node: Uuid, keys: &str, shown: &str) -> ConsoleSocket {
        let mut socket = self.project.console(node).await.unwrap();
        socket.write(keys).await.unwrap();
        let (mut telnet, mut seen) = (Telnet::default(), Vec::new());
        while !String::from_utf8_lossy(&seen).contains(shown) {
            let piece = timeout(Duration::from_secs(60), socket.read()).await.expect("no echo");
            seen.extend(telnet.feed(&piece.unwrap().unwrap()));
        }
        socket
    }
}

fn id(value: &Value) -> Uuid {
    value.as_str().unwrap().parse().unwrap()
}

fn ip(text: &str) -> IpAddr {
    text.parse().unwrap()
}

async fn assert_pings(session: &mut Session, expected: &[(&str, PingOutcome)]) {
    for &(target, outcome) in expected {
        let ping = session.ping(ip(target)).await.unwrap();
        assert_eq!(ping.outcome, outcome, "{}", ping.transcript);
    }
}

async fn hosts(version: Version) {
    let bench = Bench::new(version).await;
    let _permit = Machine::hosts(2).unwrap();
    let pc1 = bench.host("PC1", "ip 10.0.0.1/24\nip 2001:db8::1/64\n");
    let pc2 = bench.host("PC2", "ip 10.0.0.2/24 10.0.0.254\nsleep 2\nip dns 10.0.0.9\nip 2001:db8::2/64\n");
    bench.link([pc1, pc2]);
    bench.power(pc1, "start");
    bench.power(pc2, "start");

    // The last lines of its script show that attaching to a host in mid-script did not end the script.
    let (mut first, mut second) = (bench.session(pc1, "vpcs"), bench.session(pc2, "vpcs"));
    let (booted, config) = tokio::join!(first.wait_for_boot(), second.running_config());
    booted.unwrap();
    let config = config.unwrap().unwrap();
    assert_eq!(config, "set pcname PC2\nip 10.0.0.2/24 10.0.0.254\nip dns 10.0.0.9\nip 2001:db8::2/64\n");

    use PingOutcome::*;
    let pings = [("10.0.0.2", Replied), ("2001:db8::2", Replied), ("10.9.9.9", NotSent), ("10.0.0.1", NotSent)];
    assert_pings(&mut first, &pings).await;
    assert_pings(&mut first, &[("2001:db8::3", NoReply)]).await;

    drop(first);
    let _person = bench.person_types(pc1, "clear ip", "clear ip").await;
    let mut first = bench.session(pc1, "vpcs");
    assert_eq!(first.run("echo hello").await.unwrap(), "hello");
    assert_eq!(first.addresses().await.unwrap(), [ip("10.0.0.1"), ip("2001:db8::1")]);
    assert!(first.run("?").await.unwrap().contains("trace"));

    let rejected = first.configure("# mine\nset mtu 1400\nip 10.0.0.1/24 10.1.1.1\n", false).await.unwrap_err();
    assert_eq!(rejected.to_string(), "the device rejected line 3 of the configuration\n  | not same subnet");
    first.configure("clear ip\nip 2001:db8::7/64\n", true).await.unwrap();
    bench.power(pc1, "stop");
    bench.power(pc1, "start");
    first.wait_for_boot().await.unwrap();
    assert_eq!(first.addresses().await.unwrap(), [ip("2001:db8::7")]);
}

async fn router(version: Version) {
    let bench = Bench::new(version).await;
    let _permit = Machine::reserve(1, 1).unwrap();
    let (r1, pc) = (bench.guest("R1", ""), bench.host("PC", "ip 10.0.0.2/24\n"));
    bench.link([r1, pc]);
    let mut session = bench.session(r1, "frr");
    // The wait begins while there is still no console to connect to.
    let start = async {
        tokio::time::sleep(Duration::from_millis(200)).await;
        bench.power(pc, "start");
        bench.power(r1, "start");
    };
    tokio::join!(session.wait_for_boot(), start).0.unwrap();

    let description = format!("description {}why?", "long ".repeat(60));
    let text = format!("hostname Edge\r\ninterface eth0\r\n\t{description}\r\n ip address 10.0.0.1/24\r\n");
    session.configure(&text, false).await.unwrap();
    let config = session.running_config().await.unwrap().unwrap();
    assert!(config.contains(&format!("interface eth0\n {description}\n ip address 10.0.0.1/24\n")), "{config}");
    session.configure(&config, true).await.unwrap();
    assert_eq!(session.running_config().await.unwrap().unwrap(), config);

    use PingOutcome::*;
    bench.session(pc, "vpcs").wait_for_boot().await.unwrap();
    assert_pings(&mut session, &[("10.0.0.2", Replied), ("10.0.0.3", NoReply), ("10.9.9.9", NotSent)]).await;

    let rejected = session.configure("interface eth1\n ip adress 1\n", false).await.unwrap_err();
    assert!(matches!(rejected, Error::Rejected { line: 2, .. }) && rejected.to_string().contains("% Unknown command"));

    let areas = "router ospf\n network 10.0.0.0/24 area 0\n network 10.0.0.0/24 area 0\n network 10.0.0.0/24 area 1";
    assert_matches!(session.configure(areas, false).await, Err(Error::Rejected { line: 4, .. }));

    // The person finds the console outside configuration mode, and leaves it inside, with the cursor mid-line.
    bench.person_types(r1, "configure terminal\rinterface eth0\r", "Edge(config-if)# ").await;
    let _person = bench.person_types(r1, "no ip address 10.0.0.1/24\x01", "/24").await;
    assert_eq!(bench.session(r1, "frr").addresses().await.unwrap(), [ip("10.0.0.1")]);

    bench.power(r1, "suspend");
    bench.power(r1, "start");
    assert!(session.run("show version").await.unwrap().starts_with("FRRouting "));
}

#[tokio::test]
async fn vpcs_on_2_2() {
    hosts(Version::V2_2).await;
}

#[tokio::test]
#[ignore = "runs in `cargo xtask matrix`"]
async fn vpcs_on_3_0() {
    hosts(Version::V3_0).await;
}

#[tokio::test]
#[ignore = "runs in `cargo xtask matrix`"]
async fn vpcs_on_3_1() {
    hosts(Version::V3_1).await;
}

#[tokio::test]
#[ignore = "runs in `cargo xtask matrix`"]
async fn frr_on_2_2() {
    router(Version::V2_2).await;
}

#[tokio::test]
#[ignore = "runs in `cargo xtask matrix`"]
async fn frr_on_3_0() {
    router(Version::V3_0).await;
}

#[tokio::test]
async fn frr_on_3_1() {
    router(Version::V3_1).await;
}

#[tokio::test]
async fn a_linux_shell() {
    let bench = Bench::new(Version::V3_0).await;
    let _permit = Machine::routers(1).unwrap();
    let node = bench.guest("Host", "login=sh");
    bench.power(node, "start");
    let mut session = bench.session(node, "linux");
    session.wait_for_match(&Regex::new("BusyBox v").unwrap(), None).await.unwrap();

    session.configure("ip addr add 10.0.0.1/24 dev eth0\ncat >/tmp/f <<EOF\n  # kept\n\nEOF\n", true).await.unwrap();
    assert_eq!(session.run("cat /tmp/f; printf end").await.unwrap(), "  # kept\n\nend");
    assert_eq!(session.run("echo \"$(pwd | sed s,/root,~,) # \"; sleep 1; echo late").await.unwrap(), "~ #\nlate");
    assert_eq!(session.run("seq 3000").await.unwrap().lines().count(), 3000);
    assert_pings(&mut session, &[("10.0.0.2", PingOutcome::NoReply), ("10.9.9.9", PingOutcome::NotSent)]).await;
    assert_matches!(session.configure("true\nfalse", false).await, Err(Error::Rejected { line: 2, .. }));
    assert_matches!(session.configure("echo 'open", false).await, Err(Error::Unclosed { line: 1 }));
    assert_eq!(bench.session(node, "generic").run("hostname").await.unwrap(), "Host");
}
