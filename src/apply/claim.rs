//! Replaces the lock when one import builds the whole lab, as for a class whose nodes are not started.
//!
//! The archive's record names the importing process. Other runs wait for that process, as for a lock holder, until the
//! next record is written. A claim needs no request to acquire or release, but cannot be renewed.

use std::time::SystemTime;

use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::lock::{LockError, POLL, Timing};
use super::run::STABILITY_INTERVAL;
use super::{Error, process};
use crate::gns3::ProjectApi;
use crate::model::{Project, Record};

/// The exclusive right to write the first record after an import.
pub struct Claim {
    safe_until: SystemTime,
}

impl Claim {
    /// Sets this process as the `importer` of `record`, which is about to be imported.
    pub fn acquire(record: &mut Record) -> Self {
        record.importer = Some(process::this());
        // Use half of the lease, so that an in-flight write completes before another process can take over.
        Self { safe_until: SystemTime::now() + Timing::from_environment().silence / 2 }
    }

    /// Runs `write`, or returns `None` once the claim expires: a retried write could overwrite another run's record.
    pub async fn within<T>(&self, write: impl Future<Output = T>) -> Option<T> {
        timeout(self.safe_until.duration_since(SystemTime::now()).ok()?, write).await.ok()
    }
}

/// Waits until the record's `importer`, if any, finishes or is presumed dead. Returns whether the record is unchanged.
pub async fn wait_for_importer(
    api: &ProjectApi,
    project: &Project,
    interrupt: &CancellationToken,
) -> Result<bool, Error> {
    let Some(importer) = project.record.as_ref().and_then(|record| record.importer) else { return Ok(true) };
    if !process::is_gone(importer) {
        tracing::warn!("waiting for labctl process {}, which is building `{}`", importer.pid, project.name);
    }
    let began = Instant::now();
    loop {
        if interrupt.is_cancelled() {
            return Err(LockError::Busy { holder: format!("labctl process {}", importer.pid) }.into());
        }
        let is_dead = process::is_gone(importer) || began.elapsed() >= Timing::from_environment().silence;
        // The last request of a terminated importer may still be in flight.
        sleep(if is_dead { STABILITY_INTERVAL } else { POLL }).await;
        let Some(entry) = api.entry().await? else { return Ok(false) };
        let is_same = api.client().read_record(&entry).await? == project.record;
        if is_dead || !is_same {
            return Ok(is_same);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::future::pending;
    use std::time::Duration;

    use super::*;

    #[tokio::test]
    async fn no_write_begins_or_goes_on_after_a_claim_has_run_out() {
        assert_eq!(Claim::acquire(&mut Record::default()).within(async { "written" }).await, Some("written"));
        let claim = Claim { safe_until: SystemTime::now() + Duration::from_millis(20) };
        assert_eq!(claim.within(pending::<()>()).await, None);
        assert_eq!(claim.within(async { "written" }).await, None);
    }
}
