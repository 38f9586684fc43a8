//! Shares the lab's nodes between concurrent tests, with one session at a time per console.

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use tokio::sync::{Mutex, MutexGuard, OnceCell, Semaphore, SemaphorePermit};
use tokio::time::Instant;

use super::judge::{Evidence, Observation};
use crate::console::{self, Session};
use crate::device::Profiles;
use crate::gns3::{Client, ProjectApi};
use crate::model::{ConfigSpec, Lab, Live, Project, with_causes};
use crate::plan::{self, Device};

pub struct Bench<'a> {
    /// The project, or why nothing in it can be tested.
    project: Result<(ProjectApi, &'a Project), String>,
    stations: HashMap<String, NodeConsole<'a>>,
    /// The nodes that have a cable in the file and none in the project.
    unplugged: HashSet<&'a str>,
    /// Node names by the `ip` address that the lab file assigns.
    owners: HashMap<IpAddr, &'a str>,
    open_consoles: Semaphore,
}

struct NodeConsole<'a> {
    device: Device<'a>,
    latest: Mutex<Latest>,
    cached_addresses: OnceCell<Vec<IpAddr>>,
}

/// Caches the last address query and connection error. Callers queued before the timestamp reuse the result.
#[derive(Default)]
struct Latest {
    addresses: Option<(Instant, Vec<IpAddr>)>,
    failure: Option<(Instant, Observation)>,
}

/// Exclusive access to a console for one test.
pub struct Turn<'a> {
    pub session: Session,
    asked: Instant,
    latest: MutexGuard<'a, Latest>,
    _permit: SemaphorePermit<'a>,
}

impl<'a> Bench<'a> {
    pub fn new(client: &Client, lab: &'a Lab, live: &'a Live, profiles: &Profiles) -> Self {
        let project = match &live.project {
            None => Err(format!("{}; `labctl apply` creates it", plan::no_project(lab).message)),
            Some(project) if !project.open => Err("the project is closed; `labctl start` opens it".to_owned()),
            Some(project) => Ok((client.project(project.id), project)),
        };
        // Reversed, so that the lab file's node overwrites another node with the same name.
        let stations: HashMap<_, _> = (plan::devices(lab, live, profiles).into_iter().rev())
            .map(|device| {
                (
                    device.node.name.clone(),
                    NodeConsole { device, latest: Mutex::default(), cached_addresses: OnceCell::new() },
                )
            })
            .collect();
        let links = live.project.iter().flat_map(|project| &project.links);
        let cabled: HashSet<_> = links.flat_map(|link| link.cable.ends()).map(|end| end.node).collect();
        let unplugged = (lab.links.iter().flat_map(|link| &link.ends).map(|end| end.node.as_str()))
            .filter(|name| stations.get(*name).is_some_and(|station| !cabled.contains(&station.device.node.id)))
            .collect();
        let owners = lab.nodes.iter().filter_map(|node| match node.config.as_deref()? {
            ConfigSpec::Address { ip, .. } => Some((ip.addr().into(), node.name.as_str())),
            _ => None,
        });
        let open_consoles = Semaphore::new(console::OPEN_AT_ONCE);
        Self { project, stations, unplugged, owners: owners.collect(), open_consoles }
    }

    /// Returns the node that the file gives this address.
    pub fn owner(&self, address: IpAddr) -> Option<&str> {
        self.owners.get(&address).copied()
    }

    pub fn is_unplugged(&self, name: &str) -> bool {
        self.unplugged.contains(name)
    }

    pub fn device(&self, name: &str) -> Result<&Device<'a>, Observation> {
        Ok(&self.station(name)?.1.device)
    }

    /// Returns a node with the project that it is in.
    pub fn site(&self, name: &str) -> Result<(&ProjectApi, &Project, &Device<'a>), Observation> {
        let (api, project) = self.project.as_ref().map_err(impossible)?;
        Ok((api, project, self.device(name)?))
    }

    /// Locks a node's console and waits for its prompt. A test holds one `Turn` at a time, which prevents deadlock.
    pub async fn turn(&self, name: &str) -> Result<Turn<'_>, Observation> {
        let mut turn = self.queue(name).await?;
        turn.attach(name).await?;
        Ok(turn)
    }

    /// Returns the addresses that a node has now.
    pub async fn addresses(&self, name: &str) -> Result<Vec<IpAddr>, Observation> {
        let mut turn = self.queue(name).await?;
        if let Some(addresses) = since(turn.asked, &turn.latest.addresses) {
            return Ok(addresses);
        }
        turn.attach(name).await?;
        let addresses = turn.session.addresses().await.map_err(|error| trouble(name, &error))?;
        turn.latest.addresses = Some((Instant::now(), addresses.clone()));
        Ok(addresses)
    }

    /// Returns a node's addresses as first read in this run, or none if they cannot be read.
    pub async fn get_cached_addresses(&self, name: &str) -> &[IpAddr] {
        let Some(station) = self.stations.get(name) else { return &[] };
        let can_show = station.device.node.profile.as_ref().is_some_and(|profile| profile.addresses.is_some());
        let read = || async { if can_show { self.addresses(name).await.unwrap_or_default() } else { Vec::new() } };
        station.cached_addresses.get_or_init(read).await
    }

    pub fn list_devices(&self) -> impl Iterator<Item = &Device<'a>> {
        self.stations.values().map(|station| &station.device)
    }

    async fn queue(&self, name: &str) -> Result<Turn<'_>, Observation> {
        let (project, station) = self.station(name)?;
        let session = Session::with(project, &station.device).map_err(impossible)?;
        let asked = Instant::now();
        let latest = station.latest.lock().await;
        let _permit = self.open_consoles.acquire().await.map_err(impossible)?;
        Ok(Turn { session, asked, latest, _permit })
    }

    fn station(&self, name: &str) -> Result<(&ProjectApi, &NodeConsole<'a>), Observation> {
        let (project, _) = self.project.as_ref().map_err(impossible)?;
        let missing = || impossible(format!("the project has no node {name}; `labctl apply` creates it"));
        Ok((project, self.stations.get(name).ok_or_else(missing)?))
    }
}

impl Turn<'_> {
    async fn attach(&mut self, name: &str) -> Result<(), Observation> {
        if let Some(failure) = since(self.asked, &self.latest.failure) {
            return Err(failure);
        }
        let attached = self.session.attach().await.map_err(|error| trouble(name, &error));
        attached.inspect_err(|failure| self.latest.failure = Some((Instant::now(), failure.clone())))
    }
}

fn since<T: Clone>(asked: Instant, latest: &Option<(Instant, T)>) -> Option<T> {
    latest.as_ref().filter(|(at, _)| *at > asked).map(|(_, answer)| answer.clone())
}

pub fn impossible(reason: impl ToString) -> Observation {
    Observation::new(Evidence::Impossible, reason)
}

/// Converts a console error to an `Inconclusive` or `Impossible` observation. Quoted lines become the transcript.
pub fn trouble(name: &str, error: &console::Error) -> Observation {
    use console::Error::{LoginRefused, NeedsLogin, NotOneLine, Unsupported};
    let lasting = matches!(error, LoginRefused(_) | NeedsLogin(_) | NotOneLine | Unsupported { .. });
    let message = with_causes(error);
    let (reason, quoted) = message.split_once('\n').unwrap_or((&message, ""));
    let transcript: Vec<_> = quoted.lines().map(|line| line.trim_start().trim_start_matches("| ")).collect();
    let evidence = if lasting { Evidence::Impossible } else { Evidence::Inconclusive };
    Observation::new(evidence, format!("{name}: {reason}")).showing(transcript.join("\n"))
}
