//! `keeper DATA PROGRAM [ARGS]`: runs a server and leaves nothing of it behind.
//!
//! Each line on standard input starts the server anew and is answered with its process id. When the input closes,
//! as it does however the caller ends, the keeper kills all its descendants and removes the `DATA` directory, and any
//! cgroups named like it.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result};
use rustix::process::{self, Pid, Signal, WaitOptions};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

const CGROUP_ROOT: &str = "/sys/fs/cgroup";
const SHUTDOWN_GRACE: Duration = Duration::from_secs(30);

enum Event {
    Launch,
    ChildEnded,
    Quit,
}

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    // The caller reads this in place of a process id.
    let _ = writeln!(io::stdout(), "{error:#}");
    ExitCode::FAILURE
}

fn run() -> Result<()> {
    let mut args = env::args_os().skip(1);
    let (data, program) = args.next().zip(args.next()).context("usage: keeper DATA PROGRAM [ARGS]")?;
    let data = PathBuf::from(data);
    let outcome = keep(Command::new(program).args(args), &data);
    let cgroups = data.file_name().map(|name| find_cgroups(Path::new(CGROUP_ROOT), name, false)).unwrap_or_default();
    // Under cgroup v1, a paused container cannot be killed until it is thawed.
    cgroups.iter().for_each(|cgroup| drop(fs::write(cgroup.join("freezer.state"), "THAWED")));
    kill_descendants();
    cgroups.iter().for_each(|cgroup| drop(fs::remove_dir(cgroup)));
    fs::remove_dir_all(data)?;
    outcome
}

fn keep(command: &mut Command, data: &Path) -> Result<()> {
    // Orphans become the keeper's children, so none can slip away.
    process::set_child_subreaper(Some(process::getpid()))?;
    let log = File::create(data.join("server.log"))?;
    command.current_dir(data).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
    let mut server = None;
    for event in events()? {
        match event {
            Event::Launch => {
                if let Some(server) = server {
                    shut_down(server);
                }
                kill_descendants();
                let child = command.spawn().with_context(|| format!("cannot run {command:?}"))?;
                server = Some(Pid::from_child(&child));
                writeln!(io::stdout(), "{}", child.id())?;
            }
            Event::ChildEnded => {
                while let Ok(Some((ended, _))) = process::wait(WaitOptions::NOHANG) {
                    server.take_if(|server| *server == ended);
                }
            }
            Event::Quit => break,
        }
    }
    Ok(())
}

/// Returns the cgroups called `name` below `directory` and their descendants, children first.
fn find_cgroups(directory: &Path, name: &OsStr, is_inside: bool) -> Vec<PathBuf> {
    let is_inside = is_inside || directory.file_name() == Some(name);
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let children = entries.filter(|entry| entry.file_type().is_ok_and(|file_type| file_type.is_dir()));
    let descendants = children.flat_map(|child| find_cgroups(&child.path(), name, is_inside));
    descendants.chain(is_inside.then(|| directory.to_owned())).collect()
}

fn events() -> Result<Receiver<Event>> {
    let (from_input, events) = mpsc::channel();
    let from_signals = from_input.clone();
    let mut signals = Signals::new([SIGCHLD, SIGHUP, SIGINT, SIGTERM])?;
    thread::spawn(move || {
        let event = |signal| if signal == SIGCHLD { Event::ChildEnded } else { Event::Quit };
        let _ = signals.forever().try_for_each(|signal| from_signals.send(event(signal)));
    });
    thread::spawn(move || {
        let launches = io::stdin().lines().map_while(Result::ok).map(|_| Event::Launch);
        let _ = launches.chain([Event::Quit]).try_for_each(|event| from_input.send(event));
    });
    Ok(events)
}

fn shut_down(server: Pid) {
    let _ = process::kill_process(server, Signal::TERM);
    let deadline = Instant::now() + SHUTDOWN_GRACE;
    while matches!(process::waitpid(Some(server), WaitOptions::NOHANG), Ok(None)) && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(20));
    }
}

/// Kills one generation after another. Only children are signalled, since their ids cannot be reused before the wait.
fn kill_descendants() {
    loop {
        let children = children();
        if children.is_empty() {
            return;
        }
        for &child in &children {
            let _ = process::kill_process(child, Signal::KILL);
        }
        for child in children {
            let _ = process::waitpid(Some(child), WaitOptions::empty());
        }
    }
}

fn children() -> Vec<Pid> {
    let parent_line = format!("\nPPid:\t{}\n", std::process::id());
    let as_child = |entry: fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let status = fs::read(entry.path().join("status")).ok()?;
        String::from_utf8_lossy(&status).contains(&parent_line).then_some(pid)
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(as_child).collect()
}
