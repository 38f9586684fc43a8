//! Serializes the allocation of UDP ports on 3.0, which gives two concurrent requests the same port.

use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use tokio::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};
use uuid::Uuid;

const POLL_INTERVAL: Duration = Duration::from_millis(5);
/// A process that was suspended while it held the lock must not block the others for ever.
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(120);

/// A readers-writer lock that all labctl processes on this machine share for one server.
pub struct UdpPortLock {
    /// Queues this process's tasks fairly, which polling the file would not.
    tasks: RwLock<()>,
    path: PathBuf,
}

pub struct Guard<T> {
    _file: Option<File>,
    _task_guard: T,
}

impl UdpPortLock {
    pub fn new(server_url: &str) -> Self {
        let key = Uuid::new_v5(&Uuid::NAMESPACE_URL, server_url.replace("//localhost", "//127.0.0.1").as_bytes());
        Self { tasks: RwLock::new(()), path: std::env::temp_dir().join(format!("labctl-{key}.lock")) }
    }

    pub async fn lock_exclusive(&self) -> Guard<RwLockWriteGuard<'_, ()>> {
        let task_guard = self.tasks.write().await;
        Guard { _file: self.lock_file(File::try_lock).await, _task_guard: task_guard }
    }

    pub async fn lock_shared(&self) -> Guard<RwLockReadGuard<'_, ()>> {
        let task_guard = self.tasks.read().await;
        Guard { _file: self.lock_file(File::try_lock_shared).await, _task_guard: task_guard }
    }

    /// Returns `None` if the file cannot be locked, which leaves only this process's tasks serialized.
    async fn lock_file(&self, try_lock: fn(&File) -> Result<(), TryLockError>) -> Option<File> {
        // Another user's file can be locked, but not opened for writing.
        let file = File::create_new(&self.path).or_else(|_| File::open(&self.path)).ok()?;
        let deadline = Instant::now() + ACQUIRE_TIMEOUT;
        while matches!(try_lock(&file), Err(TryLockError::WouldBlock)) && Instant::now() < deadline {
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        Some(file)
    }
}
