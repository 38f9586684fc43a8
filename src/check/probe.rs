//! One attempt of each kind of test.

use std::net::IpAddr;
use std::time::Duration;

use regex::Regex;

use super::bench::{Bench, impossible, trouble};
use super::identity::check_responder;
use super::judge::{Evidence, Observation};
use super::result::SENT_NOTHING;
use super::taps::Taps;
use crate::console::{self, PingOutcome};
use crate::device::Profile;
use crate::model::{Expect, PingTarget, Power, TestKind, TestSpec};

/// `Err` holds the observation of an attempt that ended early.
type Tried = Result<Observation, Observation>;

pub async fn probe(bench: &Bench<'_>, taps: &Taps<'_>, test: &TestSpec, within: Duration) -> Observation {
    let (Ok(observation) | Err(observation)) = match &test.kind {
        TestKind::Ping { from, target } => ping(bench, from, target, test.expect).await,
        TestKind::Run { from, command, matches } => run(bench, from, command, matches).await,
        TestKind::Capture { end, sees } => {
            match out_of_service(bench, &end.node).filter(|_| test.expect == Expect::Fail) {
                Some(excuse) => Err(impossible(format!("{excuse}, so silence would prove nothing"))),
                None => taps.listen(test, sees, within).await,
            }
        }
    };
    observation
}

async fn ping(bench: &Bench<'_>, from: &str, target: &PingTarget, expect: Expect) -> Tried {
    console::reachable(bench.device(from)?).map_err(impossible)?;
    let (addresses, owner) = match target {
        PingTarget::Address(address) => (vec![*address], bench.owner(*address)),
        PingTarget::Node(name) => (bench.addresses(name).await?, Some(name.as_str())),
    };
    let describe = |addresses: &[IpAddr]| {
        let listed = addresses.iter().map(IpAddr::to_string).collect::<Vec<_>>().join(", ");
        if let PingTarget::Node(name) = target { format!("{name} ({listed})") } else { listed }
    };
    if let (PingTarget::Node(name), []) = (target, addresses.as_slice()) {
        return Err(Observation::new(Evidence::Inconclusive, format!("{name} has no address")));
    }

    let (mut silent, mut transcripts, mut unproven) = (Vec::new(), Vec::new(), None);
    for &address in &addresses {
        let ping = bench.turn(from).await?.session.ping(address).await.map_err(|error| trouble(from, &error))?;
        match ping.outcome {
            PingOutcome::Replied => {
                if let PingTarget::Node(name) = target
                    && let Some(observation) = check_responder(bench, from, name, address).await
                {
                    unproven = Some(observation.showing(ping.transcript));
                    continue;
                }
                let reason = format!("{from} reached {}", describe(&[address]));
                return Ok(Observation::new(Evidence::Seen, reason).showing(ping.transcript));
            }
            PingOutcome::NoReply => silent.push(address),
            PingOutcome::NotSent => {}
        }
        transcripts.push(ping.transcript);
    }
    if let Some(observation) = unproven {
        // An unplugged target proves no isolation, as below.
        return Ok(if expect == Expect::Fail {
            Observation { evidence: Evidence::Impossible, ..observation }
        } else {
            observation
        });
    }
    let excuse = || [from].into_iter().chain(owner).find_map(|name| out_of_service(bench, name));
    let observation = if silent.is_empty() {
        Observation::new(Evidence::Inconclusive, format!("{from} {SENT_NOTHING} to {}", describe(&addresses)))
    } else if let Some(excuse) = excuse().filter(|_| expect == Expect::Fail) {
        impossible(format!("{excuse}, so the silence proves nothing"))
    } else {
        Observation::new(Evidence::NotSeen, format!("{from} got no reply from {}", describe(&silent)))
    };
    Ok(observation.showing(transcripts.join("\n")))
}

/// Returns a reason if the node is missing, unplugged or not running, contrary to the lab file.
fn out_of_service(bench: &Bench, name: &str) -> Option<String> {
    let Ok(device) = bench.device(name) else { return Some(format!("{name} is missing")) };
    match device.live.power {
        Power::Started => bench.is_unplugged(name).then(|| format!("{name} is unplugged")),
        power => (device.state_in_file() != Some(power)).then(|| format!("{name} is {power}")),
    }
}

async fn run(bench: &Bench<'_>, from: &str, command: &str, matches: &Regex) -> Tried {
    let profile = console::reachable(bench.device(from)?).map_err(impossible)?;
    let command = command.trim();
    let output = bench.turn(from).await?.session.run(command).await.map_err(|error| trouble(from, &error))?;
    let evidence = read_output(profile, command, &output, matches);
    let reason = match evidence {
        Evidence::Seen => format!("{from} printed a match for `{matches}`"),
        Evidence::NotSeen => format!("{from} printed no match for `{matches}`"),
        Evidence::Inconclusive | Evidence::Impossible => format!("{from} refused the command"),
    };
    Ok(Observation::new(evidence, reason).showing(format!("{command}\n{output}")))
}

/// Matches `output` against `matches`. In a device's error message, the echoed command is ignored and a miss is
/// inconclusive.
pub(super) fn read_output(profile: &Profile, command: &str, output: &str, matches: &Regex) -> Evidence {
    match profile.is_refusal(output) {
        false if matches.is_match(output) => Evidence::Seen,
        false => Evidence::NotSeen,
        true if matches.is_match(&output.replace(command, "")) => Evidence::Seen,
        true => Evidence::Inconclusive,
    }
}
