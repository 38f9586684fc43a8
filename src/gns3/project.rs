//! One project: opening, closing, deleting and exporting it.

use serde::de::IgnoredAny;
use serde_json::{Value, json};
use uuid::Uuid;

use super::error::found;
use super::http::{Http, Request};
use super::{Client, Error, ProjectArchive, ProjectEntry, Result, retry};
use crate::model::{LiveLink, Version};

/// The requests that concern one project.
#[derive(Clone, Debug)]
pub struct ProjectApi {
    client: Client,
    id: Uuid,
}

impl ProjectApi {
    pub(super) fn new(client: Client, id: Uuid) -> Self {
        Self { client, id }
    }

    pub fn id(&self) -> Uuid {
        self.id
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    /// Returns how the project stands now, or `None` if it is gone.
    pub async fn entry(&self) -> Result<Option<ProjectEntry>> {
        found(self.http().get(self.root()).await)
    }

    /// Opens the project, with the links that were down still down.
    pub async fn open(&self) -> Result<()> {
        self.open_and_take_down(self.links_down_while_closed().await?).await
    }

    /// Like [`Self::open`] for a newly imported project. Skips reading the links if none in `blueprint` is down.
    pub async fn open_imported(&self, blueprint: &ProjectArchive) -> Result<()> {
        let any_down = blueprint.links.iter().any(|link| link.impairment.down);
        if any_down { self.open().await } else { self.open_and_take_down(Vec::new()).await }
    }

    async fn open_and_take_down(&self, forgotten: Vec<LiveLink>) -> Result<()> {
        let request = Request::post(self.path("open"), &json!({})).slow();
        let loaded = || async {
            // A project counts as open while it loads, but a listing waits for the end of that.
            self.http().get::<IgnoredAny>(self.path("drawings")).await?;
            Ok(self.entry().await?.filter(|entry| entry.open))
        };
        let turn = self.client.lock_udp_allocation().await;
        let entry = retry::write(|| self.http().json::<ProjectEntry>(&request), loaded).await?;
        drop(turn);
        expect(entry.open, || "the project is still closed".to_owned())?;
        for link in forgotten {
            self.impair_link(&link, &link.impairment, false).await?;
        }
        Ok(())
    }

    /// Closes the project, which stops its nodes.
    pub async fn close(&self) -> Result<()> {
        let request = Request::post(self.path("close"), &json!({})).slow();
        let closed = || async { Ok(self.entry().await?.is_none_or(|entry| !entry.open).then_some(())) };
        retry::write(|| async { self.http().send(&request).await.map(drop) }, closed).await?;
        // While another client is closing it, the server answers at once.
        let is_closed = closed().await?.is_some() || retry::await_effect(closed).await?.is_some();
        expect(is_closed, || "the project is still open".to_owned())
    }

    /// Turns `auto_close` off, so that the project stays open when a GUI client disconnects.
    pub async fn keep_open(&self) -> Result<()> {
        let request = Request::put(self.root(), &json!({"auto_close": false}));
        let kept = || async { Ok(self.entry().await?.filter(|entry| !entry.auto_close)) };
        let entry = retry::write(|| self.http().json::<ProjectEntry>(&request), kept).await?;
        expect(!entry.auto_close, || "the project still closes by itself".to_owned())
    }

    /// Has the server open the project whenever it starts.
    pub async fn open_with_server(&self) -> Result<()> {
        let request = Request::put(self.root(), &json!({"auto_open": true}));
        let entry = retry::repeat(|| self.http().json::<ProjectEntry>(&request)).await?;
        expect(entry.auto_open, || "the project still does not open with the server".to_owned())
    }

    /// Deletes the project. The server stops running nodes three at a time, so it is faster to stop them first.
    pub async fn delete(&self) -> Result<()> {
        // The server opens a closed project to delete it, which allocates UDP ports and can race with link creation.
        let _turn = self.client.turn_to_start().await;
        self.remove(self.root()).await
    }

    pub async fn rename(&self, name: &str) -> Result<()> {
        let request = Request::put(self.root(), &json!({"name": name}));
        let entry = retry::repeat(|| self.http().json::<ProjectEntry>(&request)).await?;
        expect(entry.name == name, || format!("the project is called `{}`, not `{name}`", entry.name))
    }

    /// Deletes an object. Succeeds if it does not exist.
    pub(super) async fn remove(&self, path: String) -> Result<()> {
        let request = Request::delete(&path).slow();
        let gone = || async { Ok(found(self.http().get::<IgnoredAny>(&path).await)?.is_none().then_some(())) };
        match retry::write(|| async { found(self.http().send(&request).await).map(drop) }, gone).await {
            // The server drops a link to an adapter that no longer exists, and then reports a failure.
            Err(error) if error.status() == Some(409) => gone().await?.ok_or(error),
            outcome => outcome,
        }
    }

    /// Deletes a node or drawing, even if someone has locked it in the GUI.
    pub(super) async fn remove_lockable(&self, path: String) -> Result<()> {
        match self.remove(path.clone()).await {
            Err(Error::Refused { message, .. }) if message.contains("is locked") => {}
            outcome => return outcome,
        }
        let unlock = Request::put(&path, &json!({"locked": false}));
        retry::repeat(|| self.http().json::<Value>(&unlock)).await?;
        self.remove(path).await
    }

    pub(super) fn http(&self) -> &Http {
        self.client.http()
    }

    pub(super) fn version(&self) -> Version {
        self.client.version()
    }

    pub(super) fn path(&self, rest: impl std::fmt::Display) -> String {
        format!("{}/{rest}", self.root())
    }

    fn root(&self) -> String {
        format!("projects/{}", self.id)
    }
}

/// Returns `Error::NoEffect` with the message from `otherwise` if `shows` is false.
pub(super) fn expect(shows: bool, otherwise: impl FnOnce() -> String) -> Result<()> {
    if shows { Ok(()) } else { Err(Error::NoEffect(otherwise())) }
}
