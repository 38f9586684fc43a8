//! Creating, impairing and deleting links.

use serde_json::json;
use uuid::Uuid;

use super::error::found;
use super::http::Request;
use super::project::expect;
use super::{Error, ProjectApi, Result, retry, wire};
use crate::model::{Cable, Impairment, LiveLink};

const MAX_PORT_RETRIES: usize = 3;

/// A link to be made.
#[derive(Clone, Debug, PartialEq)]
pub struct NewLink {
    pub cable: Cable<Uuid>,
    /// The port names to show, in the order of the cable's ends.
    pub labels: [String; 2],
    pub impairment: Impairment,
}

impl ProjectApi {
    /// Returns the links in order of their ends, without any that is still being made.
    pub async fn links(&self) -> Result<Vec<LiveLink>> {
        Ok(in_order(&self.list_links().await?))
    }

    /// Creates a link, or returns the one that joins these two ports already, impaired as asked.
    pub async fn create_link(&self, new: &NewLink) -> Result<LiveLink> {
        let link = match self.existing_link(new).await? {
            Some(link) => link,
            None => self.post_link(new).await?,
        };
        if link.impairment != new.impairment {
            self.impair_link(&link, &new.impairment, false).await?;
        }
        Ok(LiveLink { impairment: new.impairment.clone(), ..link })
    }

    /// Sets the link's filters and suspend state.
    ///
    /// Pass `force_reset` if an earlier attempt may have been interrupted: on 3.0 the link can then report the
    /// requested impairment while it still drops traffic.
    pub async fn impair_link(&self, link: &LiveLink, wanted: &Impairment, force_reset: bool) -> Result<()> {
        match self.put_impairment(link, wanted).await {
            Ok(()) => {}
            Err(error) if error.is_indeterminate() => return Err(error),
            // The server stores even a rejected filter, and the next plan would treat it as applied.
            Err(error) => {
                // 3.0 rejects this request too, because of the filter being replaced, but still stores it.
                let _ = self.put_impairment(link, &link.impairment).await;
                if let Err(error) = self.reset_link(link).await {
                    tracing::warn!("a link may be left with a filter that was refused: {error}");
                }
                return Err(error);
            }
        }
        let had = &link.impairment;
        let is_lifted = had.down && !wanted.down || !had.is_clean() && wanted.is_clean();
        if is_lifted || force_reset { self.reset_link(link).await } else { Ok(()) }
    }

    /// Makes a link drop every frame until [`Self::resume_link`].
    pub async fn pause_link(&self, link: &LiveLink) -> Result<()> {
        self.put_link(link, &wire::pause_body(&link.impairment, true)).await
    }

    pub async fn resume_link(&self, link: &LiveLink) -> Result<()> {
        // 3.0 does not tell a node that its last filter is gone, and a reset could hang the switch.
        if self.version().clears_links_by_reset() {
            self.put_link(link, &wire::pause_body(&link.impairment, false)).await?;
        }
        self.put_link(link, &wire::impairment_body(&link.impairment)).await
    }

    async fn put_link(&self, link: &LiveLink, body: &serde_json::Value) -> Result<()> {
        let request = Request::put(self.link_path(link), body);
        found(retry::repeat(|| self.http().send(&request)).await).map(drop)
    }

    pub async fn delete_link(&self, link: &LiveLink) -> Result<()> {
        self.remove(self.link_path(link)).await?;
        if let Some(plugged) = self.client().plugged().get_mut(&self.id()) {
            for end in link.cable.ends() {
                plugged.remove(end);
            }
        }
        Ok(())
    }

    /// Returns the links that are saved as down in a closed project. Opening the project would bring them up.
    pub(super) async fn links_down_while_closed(&self) -> Result<Vec<LiveLink>> {
        let listed = self.list_links().await?;
        let saved = listed.iter().filter(|link| !link.is_loaded()).filter_map(wire::Link::to_model);
        Ok(saved.filter(|link| link.impairment.down).collect())
    }

    async fn list_links(&self) -> Result<Vec<wire::Link>> {
        let listed: Vec<wire::Link> = self.http().get(self.path("links")).await?;
        let ends = listed.iter().filter_map(wire::Link::to_model).flat_map(|link| *link.cable.ends());
        self.client().plugged().entry(self.id()).or_default().extend(ends);
        Ok(listed)
    }

    /// Before 3.1, updating a node makes the server lose track of its used ports and accept a second link on a port. So
    /// this reads the links first, unless both ports are known to be free.
    async fn existing_link(&self, new: &NewLink) -> Result<Option<LiveLink>> {
        let ends = new.cable.ends();
        let known_free =
            self.client().plugged().get(&self.id()).is_some_and(|used| !ends.iter().any(|end| used.contains(end)));
        if known_free {
            return Ok(None);
        }
        match self.links().await?.into_iter().find(|link| link.cable.ends().iter().any(|end| ends.contains(end))) {
            Some(other) if other.cable != new.cable => {
                let port = &new.labels[usize::from(!other.cable.ends().contains(&ends[0]))];
                Err(Error::Invalid(format!("port {port} has another link on it")))
            }
            same => Ok(same),
        }
    }

    async fn post_link(&self, new: &NewLink) -> Result<LiveLink> {
        let request = Request::post(self.path("links"), &wire::link_body(new));
        let attempt = || async {
            let link = self.http().json::<wire::Link>(&request).await?.to_model();
            link.filter(|link| link.cable == new.cable).ok_or_else(|| Error::NoEffect("the link has other ends".into()))
        };
        let made = || async { Ok(self.links().await?.into_iter().find(|link| link.cable == new.cable)) };
        let _turn = self.client().lock_udp_allocation().await;
        self.client().plugged().entry(self.id()).or_default().extend(new.cable.ends());
        let mut result = retry::write(attempt, made).await;
        // On 3.0, a client on another machine can be given the same UDP port at the same moment.
        for _ in 0..MAX_PORT_RETRIES {
            if matches!(result, Err(Error::UdpPortInUse)) {
                result = retry::write(attempt, made).await;
            }
        }
        match result {
            // A killed run may have just requested the same link.
            Err(error) if error.status() == Some(409) => made().await?.ok_or(error),
            outcome => outcome,
        }
    }

    async fn put_impairment(&self, link: &LiveLink, wanted: &Impairment) -> Result<()> {
        let request = Request::put(self.link_path(link), &wire::impairment_body(wanted));
        let shows = |link: wire::Link| link.impairment() == wire::as_stored(wanted);
        let attempt = || async { Ok(shows(self.http().json(&request).await?)) };
        let stored = || async { Ok(shows(self.http().get(self.link_path(link)).await?).then_some(true)) };
        expect(retry::write(attempt, stored).await?, || format!("the link is not set to: {wanted}"))
    }

    /// Resets the link on versions that do not otherwise notify nodes when its filters are removed.
    async fn reset_link(&self, link: &LiveLink) -> Result<()> {
        if !self.version().clears_links_by_reset() {
            return Ok(());
        }
        let request = Request::post(format!("{}/reset", self.link_path(link)), &json!({}));
        let _turn = self.client().lock_udp_allocation().await;
        // A reset cannot be verified by a read, so after an indeterminate failure, wait and repeat it.
        match retry::write(|| async { self.http().send(&request).await.map(drop) }, || async { Ok(None) }).await {
            Err(error) if error.status() == Some(409) => Err(Error::ResetRefused(Box::new(error))),
            outcome => outcome,
        }
    }

    fn link_path(&self, link: &LiveLink) -> String {
        self.path(format_args!("links/{}", link.id))
    }
}

pub(super) fn in_order(listed: &[wire::Link]) -> Vec<LiveLink> {
    let mut links: Vec<LiveLink> = listed.iter().filter_map(wire::Link::to_model).collect();
    links.sort_by_key(|link| (link.cable, link.id));
    links
}
