//! Detects whether the process of another run has exited.

use std::fs;
use std::sync::LazyLock;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};
use uuid::Uuid;

use crate::model::Process;

pub fn this() -> Process {
    Process { pid: std::process::id(), process_table: *PROCESS_TABLE }
}

/// Whether `other` is known to have exited. Returns `false` if it is not visible, as on another machine.
pub fn is_gone(other: Process) -> bool {
    other.process_table.is_some()
        && other.process_table == *PROCESS_TABLE
        && matches!(inspect(other.pid, |process| process.status()), Ok(None | Some(ProcessStatus::Zombie)))
}

/// Identifies this boot, PID namespace and user. The user is included because a system can hide other users' processes.
static PROCESS_TABLE: LazyLock<Option<Uuid>> = LazyLock::new(|| {
    let user = inspect(std::process::id(), |process| process.user_id().cloned()).ok()???;
    let system = if cfg!(target_os = "linux") {
        let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
        format!("{boot} {}", fs::read_link("/proc/self/ns/pid").ok()?.display())
    } else {
        format!("{} {}", gethostname::gethostname().display(), System::boot_time().ok()?)
    };
    Some(Uuid::new_v5(&Uuid::nil(), format!("{system} {user:?}").as_bytes()))
});

fn inspect<T>(pid: u32, read: impl FnOnce(&sysinfo::Process) -> T) -> Result<Option<T>, sysinfo::Error> {
    let (pid, mut system) = (Pid::from_u32(pid), System::new()?);
    let details = ProcessRefreshKind::nothing().with_user(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, details);
    Ok(system.process(pid).map(read))
}
