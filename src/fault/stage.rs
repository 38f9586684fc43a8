//! One student's running lab: reading it, and running edits on it as a plan.

use std::collections::HashMap;

use futures_util::{StreamExt, stream};
use uuid::Uuid;

use super::config::Config;
use super::edit::{Edit, get_startup_path};
use super::{Case, Error, Fault};
use crate::apply::{Approval, Operation, PlanRequest, Reconciler, ServerSnapshot, StateDir};
use crate::console::{self, Session};
use crate::device::Profiles;
use crate::gns3::{Client, ProjectApi, ProjectEntry};
use crate::model::{Lab, Live, NodeType, config};
use crate::plan::{self, Device, Options, Plan, Step};

pub struct Stage<'a> {
    pub client: &'a Client,
    pub server_snapshot: &'a ServerSnapshot,
    pub state: &'a StateDir,
    pub profiles: &'a Profiles,
    pub lab: &'a Lab,
    pub project: ProjectEntry,
}

impl Stage<'_> {
    /// Undoes a fault. Works whether the fault is present, saved, lost in a restart or never injected.
    pub async fn undo(&self, case: &Case) -> Result<(), Error> {
        self.run(&case.fault.undo, true).await
    }

    /// Undoes only the VLAN edits of `case`. A reset skips switch ports that have no VLAN in the lab file.
    pub async fn undo_vlans(&self, case: &Case) -> Result<(), Error> {
        let vlans: Vec<_> = case.fault.undo.iter().filter(|edit| matches!(edit, Edit::Vlan { .. })).cloned().collect();
        if vlans.is_empty() { Ok(()) } else { self.run(&vlans, false).await }
    }

    pub(super) async fn live(&self) -> Result<Live, Error> {
        if !self.project.open {
            return Err(Error::Closed);
        }
        Ok(self.server_snapshot.live(self.client, Some(&self.project), false).await?)
    }

    pub(super) fn devices<'a>(&'a self, live: &'a Live) -> Vec<Device<'a>> {
        plan::devices(self.lab, live, self.profiles)
    }

    /// Reads the running config of each device that supports it. Other devices get no config faults.
    pub(super) async fn configs(&self, devices: &[Device<'_>]) -> HashMap<Uuid, Config> {
        let shows = |device: &&Device| console::reachable(device).is_ok_and(|it| it.running_config.is_some());
        let mut reads = Vec::new();
        for device in devices.iter().filter(shows) {
            reads.push(async move { Some((device.node.id, self.running(device).await.ok()?)) });
        }
        let read: Vec<_> = stream::iter(reads).buffer_unordered(console::OPEN_AT_ONCE).collect().await;
        read.into_iter().flatten().collect()
    }

    /// Stores the current startup configs in `fault`, so that an undo can detect whether the fault was saved.
    pub(super) async fn note_startup(&self, fault: &mut Fault, devices: &[Device<'_>]) -> Result<(), Error> {
        for edit in &mut fault.undo {
            if let Edit::Type { node, startup, .. } = edit
                && let Some(device) = node.find(devices)
            {
                *startup = self.startup(device).await?;
                fault.saved_file = get_startup_path(device).filter(|_| device.node.node_type == NodeType::Docker);
            }
        }
        Ok(())
    }

    /// Runs `edits` in order. With `lasting`, config edits are saved unless the startup config is known to be
    /// unchanged.
    pub(super) async fn run(&self, edits: &[Edit], lasting: bool) -> Result<(), Error> {
        let live = self.live().await?;
        let (devices, mut edits) = (self.devices(&live), edits.to_vec());
        for edit in &mut edits {
            if let Edit::Type { node, script, startup, save } = edit
                && let Some(device) = node.find(&devices)
            {
                *script = self.running(device).await?.spell_out(script);
                let untouched = startup.is_some() && self.startup(device).await? == *startup;
                *save = lasting && !untouched;
            }
        }
        self.run_plan(&|live: &Live| self.plan(&edits, live)).await
    }

    /// Adds and removes fault ids in the project's record, which tell other checkouts to leave drift alone.
    pub async fn record_exercises(&self, started: &[Uuid], ended: &[Uuid]) -> Result<(), Error> {
        let create_plan = |live: &Live| {
            let mut plan = Plan::new(self.lab.project_name());
            plan.record = live.project.as_ref().and_then(|project| project.record.clone());
            if let Some(record) = &mut plan.record {
                record.exercises.extend(started);
                record.exercises.retain(|id| !ended.contains(id));
            }
            plan
        };
        self.run_plan(&create_plan).await
    }

    async fn run_plan(&self, create_plan: &(dyn Fn(&Live) -> Plan + Send + Sync)) -> Result<(), Error> {
        let goal = Operation::Custom(&|live: &Live| Ok(create_plan(live)));
        // The history holds the undo, and a backup of a faulty lab must not become the latest one to restore.
        let options = Options { no_backup: true, ..Options::default() };
        let job = PlanRequest { lab: self.lab, profiles: self.profiles, options, goal };
        let reconciler = Reconciler::new(self.client.clone(), self.state.clone(), Reconciler::PARALLEL);
        let proposal = reconciler.propose(&job, self.server_snapshot).await?;
        let outcome = Box::pin(reconciler.apply_plan(&job, self.server_snapshot, proposal, Approval::AnyPlan)).await?;
        outcome.failed.first().map_or(Ok(()), |failure| {
            Err(Error::Step(format!("cannot {} {}: {}", failure.step.action, failure.step.target, failure.error)))
        })
    }

    /// Builds a plan without a record, so that the edits are not written to the project's record.
    fn plan(&self, edits: &[Edit], live: &Live) -> Plan {
        let (devices, mut plan) = (self.devices(live), Plan::new(self.lab.project_name()));
        let actions = edits.iter().filter_map(|edit| edit.actions(live, &devices)).flatten();
        actions.fold(None, |last, action| Some(plan.add(Step::new(action, "an exercise"), last)));
        plan
    }

    async fn running(&self, device: &Device<'_>) -> Result<Config, Error> {
        let shown = Session::with(&self.api(), device)?.running_config().await;
        let shown = shown.map_err(|source| Error::Console { node: device.node.name.clone(), source })?;
        Ok(Config::parse(&shown.unwrap_or_default()))
    }

    async fn startup(&self, device: &Device<'_>) -> Result<Option<String>, Error> {
        let Some(path) = get_startup_path(device) else { return Ok(None) };
        Ok(self.api().read_node_file(device.live, &path).await?.map(|bytes| config::file_text(&bytes)))
    }

    fn api(&self) -> ProjectApi {
        self.client.project(self.project.id)
    }
}
