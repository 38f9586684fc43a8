//! What goes wrong in a run.

use std::process::Child;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use fastrand::Rng;

use super::{ScenarioResult, finish, spawn};
use crate::harness::Lab;
use crate::proxy::{self, InjectedFailure};

/// SIGKILL while a write is on its way, with the server, or held up until the next run has begun.
pub fn kill(lab: &Lab, apply: &str, rng: &mut Rng) -> Option<ScenarioResult> {
    let late = InjectedFailure::Delay(Duration::from_millis(rng.u64(20..600)));
    let injected_failure = rng.choice([None, None, Some(late), Some(InjectedFailure::RequestLost)]).flatten();
    let pause = Duration::from_millis(if injected_failure.is_none() { rng.u64(..30) } else { 2 });
    let (mut run, request) = run_until_a_write(lab, apply, rng, injected_failure)?;
    thread::sleep(pause);
    run.kill().unwrap();
    let story = format!("{pause:?} after {request}, {injected_failure:?}");
    finish(run).code.is_none().then_some(ScenarioResult { story, finished: false })
}

pub fn server_restart(lab: &Lab, apply: &str, rng: &mut Rng) -> Option<ScenarioResult> {
    let (run, request) = run_until_a_write(lab, apply, rng, None)?;
    lab.server.restart().unwrap();
    let run = finish(run);
    assert!(matches!(run.code, Some(0 | 1)), "{run}");
    Some(ScenarioResult { story: format!("at {request}, exit {:?}", run.code), finished: false })
}

/// One request in six has a mishap, keys on a console included.
pub fn bad_network(lab: &Lab, apply: &str, rng: &mut Rng) -> Option<ScenarioResult> {
    use InjectedFailure::*;

    let (rng, count) = (Mutex::new(rng.fork()), Arc::new(AtomicUsize::new(0)));
    let counter = count.clone();
    let url = proxy::start(lab.server, move |_| {
        let mut rng = rng.lock().unwrap();
        let delay = Delay(Duration::from_millis(rng.u64(..1000)));
        let injected_failure = rng.choice([RequestLost, AnswerLost, Unavailable, BadGateway, TokenExpired, delay]);
        injected_failure.filter(|_| rng.u8(..6) == 0).inspect(|_| _ = counter.fetch_add(1, Ordering::Relaxed))
    });
    let run = finish(spawn(lab, apply, &url));
    assert!(matches!(run.code, Some(0 | 1)), "{run}");
    let (count, finished) = (count.load(Ordering::Relaxed), run.code == Some(0));
    let story = format!("{count} mishaps, {}", if finished { "exit 0".to_owned() } else { run.to_string() });
    (count > 0).then_some(ScenarioResult { story, finished })
}

pub fn three_at_once(lab: &Lab, apply: &str, _: &mut Rng) -> Option<ScenarioResult> {
    for run in [(); 3].map(|()| spawn(lab, apply, lab.server.url())).map(finish) {
        run.assert_exit_code(0);
    }
    Some(ScenarioResult { story: "all exit 0".to_owned(), finished: true })
}

/// Starts a run, and returns as a random one of its writes leaves. Moments by the clock would mostly fall in a boot.
fn run_until_a_write(
    lab: &Lab,
    apply: &str,
    rng: &mut Rng,
    injected_failure: Option<InjectedFailure>,
) -> Option<(Child, String)> {
    let steps = lab.ok("plan --json").steps();
    let is_import = lab.projects().is_empty();
    let is_request = |step: &&String| if is_import { step.starts_with("start") } else { !step.starts_with("wait") };
    // The lock and the record are written twice each. A new project is also imported, opened and kept open.
    let writes = steps.iter().filter(is_request).count() + if is_import { 7 } else { 4 };
    let (chosen, seen) = (rng.usize(..writes), AtomicUsize::new(0));
    let (tell, moment) = mpsc::channel();
    let url = proxy::start(lab.server, move |request| {
        if !proxy::is_write(request) || seen.fetch_add(1, Ordering::Relaxed) != chosen {
            return None;
        }
        let _ = tell.send(request.split('/').filter(|part| part.len() != 36).collect::<Vec<_>>().join("/"));
        // No run can clear a lock that arrives after its own end.
        let takes_lock = request.starts_with("POST") && request.ends_with("/drawings");
        injected_failure
            .filter(|injected_failure| !(takes_lock && matches!(injected_failure, InjectedFailure::Delay(_))))
    });
    let mut run = spawn(lab, apply, &url);
    while run.try_wait().unwrap().is_none() {
        if let Ok(request) = moment.recv_timeout(Duration::from_millis(50)) {
            return Some((run, request));
        }
    }
    finish(run).assert_exit_code(0);
    None
}
