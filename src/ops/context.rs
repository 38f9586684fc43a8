//! A workspace and a server: what a command on a lab works with.

use futures_util::{StreamExt, stream};

use super::{Error, Workspace, class};
use crate::apply::ServerSnapshot;
use crate::gns3::{Client, Connection, ProjectApi, ProjectEntry};
use crate::model::{Lab, Live, Record};
use crate::plan::{self, Device, Options};

/// How many copies of a lab are worked on at once.
pub(super) const COPIES_AT_ONCE: usize = 16;

pub struct Context {
    pub workspace: Workspace,
    pub client: Client,
    /// The server's templates and projects when the command began.
    pub server_snapshot: ServerSnapshot,
}

/// A command's result for one copy of the lab.
pub struct LabResult<'a, T> {
    pub lab: &'a Lab,
    pub result: Result<T, Error>,
}

impl Context {
    pub async fn connect(workspace: Workspace, connection: &Connection) -> Result<Self, Error> {
        let context = Self::new(workspace, Client::connect(connection).await?).await?;
        class::remind_of_roster(&context).await;
        Ok(context)
    }

    pub async fn new(workspace: Workspace, client: Client) -> Result<Self, Error> {
        let names_computes = workspace.labs.iter().flat_map(|lab| &lab.nodes).any(|node| node.compute.is_some());
        let mut server_snapshot =
            ServerSnapshot::read(&client, names_computes).await.map_err(|error| workspace.explain(error))?;
        server_snapshot
            .find_renamed_projects(&client, &workspace.labs)
            .await
            .map_err(|error| workspace.explain(error))?;
        Ok(Self { workspace, client, server_snapshot })
    }

    /// Runs `work` for each copy of the lab. A failure in one copy does not stop the others.
    pub async fn each<'a, T, F>(&'a self, work: impl Fn(&'a Lab) -> F) -> Vec<LabResult<'a, T>>
    where
        F: Future<Output = Result<T, Error>>,
    {
        fan_out(self.workspace.labs.iter().map(|lab| (lab, work(lab))).collect()).await
    }

    /// The lab's project as the server listed it when the command began.
    pub(super) fn entry(&self, lab: &Lab) -> Result<Option<ProjectEntry>, Error> {
        Ok(self.server_snapshot.find_project(lab)?)
    }

    /// Reads the lab's project, if it has one, without its node files.
    pub async fn live(&self, lab: &Lab) -> Result<Live, Error> {
        let entry = self.entry(lab)?;
        self.server_snapshot
            .live(&self.client, entry.as_ref(), false)
            .await
            .map_err(|error| self.workspace.explain(error))
    }

    /// Like [`Self::live`], but fails if the project does not exist.
    pub async fn applied(&self, lab: &Lab) -> Result<Live, Error> {
        let live = self.live(lab).await?;
        self.project(lab, &live).map(|_| live)
    }

    /// Fails if the project was built with variable overrides that this run omits.
    pub(super) fn check_variables(&self, lab: &Lab, record: Option<&Record>) -> Result<(), Error> {
        let Some(record) = record.filter(|record| record.is_of(lab)) else { return Ok(()) };
        let problems = plan::forgotten_variables(&record.overridden, lab, &Options::default());
        if problems.is_empty() { Ok(()) } else { Err(self.workspace.report(problems)) }
    }

    /// The project's nodes, under their names in the file.
    pub fn devices<'a>(&self, lab: &'a Lab, live: &'a Live) -> Vec<Device<'a>> {
        plan::devices(lab, live, &self.workspace.profiles)
    }

    pub fn device<'a>(&self, lab: &'a Lab, live: &'a Live, name: &str) -> Result<Device<'a>, Error> {
        Ok(plan::find_device(lab, &self.devices(lab, live), name)?.clone())
    }

    /// The API of the lab's project.
    pub fn project(&self, lab: &Lab, live: &Live) -> Result<ProjectApi, Error> {
        let project = live.project.as_ref().ok_or_else(|| self.workspace.report(vec![plan::no_project(lab)]))?;
        Ok(self.client.project(project.id))
    }
}

/// Runs the work of several copies, a few at a time, and returns the results in their order.
pub(super) async fn fan_out<'a, T, F>(work: Vec<(&'a Lab, F)>) -> Vec<LabResult<'a, T>>
where
    F: Future<Output = Result<T, Error>>,
{
    let each = |(lab, work): (&'a Lab, F)| async move { LabResult { lab, result: work.await } };
    in_order(work.into_iter().map(each).collect(), COPIES_AT_ONCE).await
}

/// Runs up to `at_once` futures concurrently, and returns results in input order. Avoids `buffered`, where a slow
/// future blocks the rest.
pub(super) async fn in_order<F: Future>(work: Vec<F>, at_once: usize) -> Vec<F::Output> {
    let work: Vec<_> = work.into_iter().enumerate().map(|(index, work)| async move { (index, work.await) }).collect();
    let mut results: Vec<_> = stream::iter(work).buffer_unordered(at_once).collect().await;
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
