use std::assert_matches;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::time::sleep;

use super::*;

const NO_WAIT: Timing = Timing { silence: Duration::from_secs(3600), timeout: Duration::ZERO };
const SHORT_LEASE: Timing = Timing { silence: Duration::from_secs(4), timeout: Duration::from_secs(60) };

/// Lets several runs compete, and fails if two ever hold the lock together or a marker is left.
async fn race(lab: &TemporaryProject) {
    let held = Arc::new(AtomicBool::new(false));
    let runs = (0..5).map(|_| {
        let (api, held) = (lab.api.clone(), held.clone());
        tokio::spawn(async move {
            let lock = acquire(&api, Timing { timeout: Duration::from_secs(120), ..NO_WAIT }).await.unwrap();
            assert!(!held.swap(true, Ordering::SeqCst));
            sleep(Duration::from_millis(100)).await;
            held.store(false, Ordering::SeqCst);
            lock.release().await;
        })
    });
    futures_util::future::try_join_all(runs).await.unwrap();
    assert_eq!(lab.list("drawings"), [] as [Value; 0]);
}

/// Returns what the marker of a run on this machine says, with the id of a process that has ended.
async fn text_of_a_dead_run(api: &ProjectApi) -> String {
    let lock = acquire(api, Timing::default()).await.unwrap();
    let mut holder: Value = api.read_marker(api.lock_id()).await.unwrap().unwrap().parse().unwrap();
    lock.release().await;
    let mut child = Command::new("true").spawn().unwrap();
    child.wait().unwrap();
    holder["pid"] = json!(child.id());
    holder.to_string()
}

#[tokio::test]
async fn one_run_at_a_time_even_after_deaths() {
    for version in Version::ALL {
        let lab = TemporaryProject::new(version).await;
        race(&lab).await;

        let (holder, next_holder) = (text_of_a_dead_run(&lab.api).await, text_of_a_dead_run(&lab.api).await);
        lab.api.claim_marker(lab.api.lock_id(), &holder).await.unwrap();
        race(&lab).await;

        // The second died half way through taking over from the first.
        lab.api.claim_marker(lab.api.lock_id(), &holder).await.unwrap();
        lab.api.claim_marker(Uuid::new_v5(&lab.api.lock_id(), holder.as_bytes()), &next_holder).await.unwrap();
        race(&lab).await;
    }
}

#[tokio::test]
async fn a_renewing_holder_is_waited_for_and_a_silent_one_is_not() {
    let lab = TemporaryProject::new(Version::V2_2).await;
    let lock = acquire(&lab.api, SHORT_LEASE).await.unwrap();
    let busy = acquire(&lab.api, Timing { timeout: SHORT_LEASE.silence + Duration::from_secs(1), ..SHORT_LEASE }).await;
    assert_matches!(busy, Err(LockError::Busy { holder }) if holder.contains(&std::process::id().to_string()));
    assert!(!lock.is_lost());

    drop(lock);
    let next_holder = acquire(&lab.api, SHORT_LEASE).await.unwrap();
    lab.api.rewrite_marker(lab.api.lock_id(), "another run").await.unwrap();
    sleep(SHORT_LEASE.silence).await;
    assert!(next_holder.is_lost());
    next_holder.release().await;
    assert_eq!(lab.api.read_marker(lab.api.lock_id()).await.unwrap().unwrap(), "another run");
}

#[tokio::test]
async fn a_lock_is_hidden_and_its_copy_blocks_nobody() {
    for version in Version::ALL {
        let lab = TemporaryProject::new(version).await;
        let lock = acquire(&lab.api, Timing::default()).await.unwrap();
        assert_eq!((lab.list("drawings").len(), lab.read().await.drawings.len()), (1, 0));

        let copy = lab.server.api().post(&lab.path("/duplicate"), &json!({"name": Uuid::new_v4()})).unwrap();
        let api = lab.client.project(copy["project_id"].as_str().unwrap().parse().unwrap());
        let copy = TemporaryProject { server: lab.server, client: lab.client.clone(), api };
        assert_eq!((copy.list("drawings").len(), copy.read().await.drawings.len()), (1, 0));
        copy.api.open().await.unwrap();
        acquire(&copy.api, NO_WAIT).await.unwrap().release().await;

        lab.server.api().put(&lab.path(&format!("/drawings/{}", lab.api.lock_id())), &json!({"locked": true})).unwrap();
        lock.release().await;
        assert_eq!(lab.list("drawings").len(), 0);
    }
}
