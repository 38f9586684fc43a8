//! However a run ends, one more apply finishes it.
//!
//! A handful of rounds run by default. `cargo xtask chaos` sets `LABCTL_CHAOS_SEED`, which asks for them all.

mod claim;
mod closed;
mod design;
mod ending;
mod failing;
mod upsets;

use std::process::{Child, Stdio};
use std::sync::{Mutex, mpsc};
use std::time::Duration;
use std::{env, fs, thread};

use fastrand::Rng;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use xtask::bed::{Machine, Server, Version};

use self::design::Design;
use crate::harness::{Lab, Run};
use crate::proxy::{self, InjectedFailure};

const PAIR: &str = "nodes: {PC1..2: {template: VPCS, state: stopped}}\nlinks: [PC1 -- PC2]";

/// How many changes follow each first build.
const CHANGES: usize = 3;

/// Runs `labctl` with these arguments so that something goes wrong. Returns what did, or `None` if it came too late.
type ChaosScenario = fn(&Lab, &str, &mut Rng) -> Option<ScenarioResult>;

struct ScenarioResult {
    story: String,
    /// The run said that it succeeded, so it gets no second one.
    finished: bool,
}

/// Each kind of upset, with its number of rounds on one version: by default, and for each worker of a full run.
const UPSETS: [(&str, ChaosScenario, usize, usize); 4] = [
    ("kill", upsets::kill, 3, 25),
    ("bad network", upsets::bad_network, 1, 4),
    ("three at once", upsets::three_at_once, 2, 2),
    ("server restart", upsets::server_restart, 1, 2),
];
const FULL_RUN_WORKERS: u64 = 2;

#[test]
fn one_more_apply_finishes_any_run() {
    let full_seed = env::var("LABCTL_CHAOS_SEED").ok().map(|seed| seed.parse::<u64>().unwrap());
    let workers = if full_seed.is_some() { FULL_RUN_WORKERS } else { 1 };
    let _permit = Machine::hosts(2 * workers as usize * Design::MOST_HOSTS).unwrap();
    let mut seeds = Rng::with_seed(full_seed.unwrap_or(0));
    thread::scope(|scope| {
        for version in [Version::V2_2, Version::V3_0] {
            for _ in 0..workers {
                let mut seeds = seeds.fork();
                scope.spawn(move || {
                    // It gets restarted. Also, on 3.0 the links of two labs that are built at once can collide.
                    let server = Server::start(version).unwrap();
                    for (name, upset, few, all) in UPSETS {
                        let mut left = if full_seed.is_some() { all } else { few };
                        while left > 0 {
                            left -= run_chaos_rounds(&server, name, upset, left.min(1 + CHANGES), seeds.u64(..));
                        }
                    }
                });
            }
        }
    });
}

/// Builds a lab and changes it, with an upset in each run. Returns how many of those came in time.
fn run_chaos_rounds(server: &Server, name: &str, upset: ChaosScenario, rounds: usize, seed: u64) -> usize {
    let (lab, mut rng, mut upset_runs) = (Lab::new(server, ""), Rng::with_seed(seed), 0);
    let mut design = Design::random(&mut rng);
    let mut kind = "import";
    if rng.bool() {
        server.api().post("/projects", &json!({"name": lab.name})).unwrap();
        kind = "build in steps";
    }
    for _ in 0..rounds {
        let flags = if rng.bool() { "" } else { "--drift keep --restart" };
        let apply = format!("apply --yes {flags}");
        lab.edit(&design.yaml());
        let scenario_result = upset(&lab, &apply, &mut rng.fork());
        if let Some(ScenarioResult { story, .. }) = &scenario_result {
            println!("{} {name}, seed {seed}, {kind} {flags}: {story}", server.version());
            upset_runs += 1;
        }
        if scenario_result.is_none_or(|scenario_result| !scenario_result.finished) {
            // A restart closes the project, and only the default policy starts a closed lab.
            lab.ok(if name == "server restart" { "apply --yes" } else { &apply });
        }
        assert_converged_and_unlocked(&lab);
        design.assert_built(&lab);
        let directories = fs::read_dir(server.data_dir().join("GNS3/projects")).unwrap();
        assert_eq!(directories.count(), 1, "a stray directory can replace the project when the server starts");
        (design, kind) = (design.changed(&mut rng), "change");
    }
    upset_runs
}

/// Checks that the lab has one project, with no lock in it and nothing left to do or to report.
#[track_caller]
fn assert_converged_and_unlocked(lab: &Lab) {
    assert_eq!(lab.projects(), [lab.name.as_str()]);
    assert_eq!(json!(lab.project().list("drawings")), json!([]), "a lock is left");
    let plan = lab.ok("plan --detailed-exitcode --json").json();
    assert_eq!(plan["drift"], json!([]));
}

/// Starts `labctl` against this address.
fn spawn(lab: &Lab, args: &str, url: &str) -> Child {
    lab.command(args).env("GNS3_SERVER", url).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn signal(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

fn finish(child: Child) -> Run {
    child.wait_with_output().unwrap().into()
}

fn apply_until(lab: &Lab, is_it: impl FnMut(&str) -> bool + Send + 'static) -> (Child, mpsc::Sender<InjectedFailure>) {
    run_until(lab, "apply --yes", is_it)
}

/// Starts a run and holds back the first request that `is_it` picks, until the sender is used or dropped.
fn run_until(
    lab: &Lab,
    args: &str,
    is_it: impl FnMut(&str) -> bool + Send + 'static,
) -> (Child, mpsc::Sender<InjectedFailure>) {
    let ((tell, reached), (release, released)) = (mpsc::channel(), mpsc::channel());
    let trap = Mutex::new(Some((is_it, released)));
    let url = proxy::start(lab.server, move |request| {
        let (_, released) = trap.lock().unwrap().take_if(|(is_it, _)| is_it(request))?;
        tell.send(()).unwrap();
        released.recv().ok()
    });
    let run = spawn(lab, args, &url);
    reached.recv_timeout(Duration::from_secs(120)).expect("the run sends that request");
    (run, release)
}

fn posts(ending: &'static str) -> impl Fn(&str) -> bool {
    move |request| request.starts_with("POST") && request.contains(ending)
}

fn kill(mut run: Child) {
    run.kill().unwrap();
    assert_eq!(finish(run).code, None);
}

#[track_caller]
fn wait_until(holds: impl Fn() -> bool) {
    assert!((0..600).inspect(|_| thread::sleep(Duration::from_millis(100))).any(|_| holds()));
}
