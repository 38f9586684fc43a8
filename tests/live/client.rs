//! The GNS3 client and the lock, checked through the test bed's own API helper and by traffic.

mod connecting;
mod importing;
mod links;
mod locking;
mod lost_answers;
mod nodes;

use std::time::Duration;

use labctl::apply::lock::{Lock, LockError, Timing};
use labctl::gns3::{Client, Connection, ConsoleSocket, NewLink, ProjectApi, Proof};
use labctl::model::{Cable, End, Impairment, LiveNode, NodeDescription, PortId, Position, Project};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;
use xtask::bed::{Server, Version};

use crate::server;

fn connection(server: &Server) -> Connection {
    Connection {
        url: server.url().to_owned(),
        user: server.user().map(str::to_owned),
        password: server.password().map(Into::into),
        ..Connection::default()
    }
}

/// A project on a shared server, deleted on drop.
struct TemporaryProject {
    server: &'static Server,
    client: Client,
    api: ProjectApi,
}

impl TemporaryProject {
    async fn new(version: Version) -> Self {
        let (server, id) = (server(version), Uuid::new_v4());
        server.api().post("/projects", &json!({"project_id": id, "name": id})).unwrap();
        let client = Client::connect(&connection(server)).await.unwrap();
        Self { server, api: client.project(id), client }
    }

    fn path(&self, rest: &str) -> String {
        format!("/projects/{}{rest}", self.api.id())
    }

    /// Lists what the server holds, without labctl's client.
    fn list(&self, kind: &str) -> Vec<Value> {
        self.server.api().get(&self.path(&format!("/{kind}"))).unwrap().as_array().unwrap().clone()
    }

    async fn add(&self, name: &str, template: &str) -> LiveNode {
        self.api.create_node(Uuid::new_v4(), &describe(&self.client, name, template).await).await.unwrap()
    }

    async fn read(&self) -> Project {
        self.client.read_project(&self.api.entry().await.unwrap().unwrap()).await.unwrap()
    }
}

impl Drop for TemporaryProject {
    fn drop(&mut self) {
        let _ = self.server.api().delete(&self.path(""));
    }
}

async fn acquire(api: &ProjectApi, timing: Timing) -> Result<Lock, LockError> {
    Lock::acquire(api, timing, &CancellationToken::new()).await
}

async fn describe(client: &Client, name: &str, template: &str) -> NodeDescription {
    let template = client.templates().await.unwrap().into_iter().find(|found| found.name == template).unwrap();
    NodeDescription {
        name: name.to_owned(),
        node_type: template.node_type,
        template_id: Some(template.id),
        compute: "local".to_owned(),
        position: Position { x: 10, y: -20 },
        symbol: template.symbol,
        properties: template.properties,
    }
}

/// Joins two nodes, each given with the number of its adapter.
fn cable(a: (Uuid, u32), b: (Uuid, u32)) -> NewLink {
    let end = |(node, adapter)| End { node, port: PortId { adapter, port: 0 } };
    let cable = Cable::new(end(a), end(b));
    NewLink {
        cable,
        labels: cable.ends().map(|end| format!("e{}", end.port.adapter)),
        impairment: Impairment::default(),
    }
}

async fn read_until(console: &mut ConsoleSocket, is_done: impl Fn(&str) -> bool) -> String {
    let mut output = String::new();
    while !is_done(&output) {
        let chunk = tokio::time::timeout(Duration::from_secs(30), console.read()).await;
        output +=
            &String::from_utf8_lossy(&chunk.unwrap_or_else(|_| panic!("silent after {output}")).unwrap().unwrap());
    }
    output
}

/// Opens the console of a VPCS that was just started.
async fn host_console(api: &ProjectApi, host: &LiveNode) -> ConsoleSocket {
    let mut console = api.console(host.id).await.unwrap();
    for _ in 0..60 {
        let prompt = read_until(&mut console, |output| output.ends_with("> "));
        if tokio::time::timeout(Duration::from_secs(1), prompt).await.is_ok() {
            return console;
        }
        // The prompt may have been printed before anyone listened.
        console.write("\r").await.unwrap();
    }
    panic!("{} shows no prompt", host.description.name)
}

async fn pings(console: &mut ConsoleSocket, address: &str) -> bool {
    console.write(&format!("ping {address} -c 2 -i 100\r")).await.unwrap();
    let has_ended =
        |output: &str| output.ends_with("> ") && ["icmp_seq", "not reachable"].iter().any(|word| output.contains(word));
    read_until(console, has_ended).await.contains("bytes from")
}
