//! Properties of plans over random files, records and projects.
//!
//! `LABCTL_PLAN_SEEDS=0..50000` runs other seeds than the usual ones.

mod file;
mod meddle;
mod rng;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use file::{File, SECRET};
use labctl::model::{Live, LiveLink, LiveNode, NodeType, Power, Project, Version, config, port, property};
use labctl::plan::{self, Plan};
use labctl::render;
use meddle::{WORK, meddle};
pub use rng::Rng;
use uuid::Uuid;

use super::bench::{Bench, text};
use super::simulator::{InjectedFailure, Simulator};

/// How many failing seeds are reported.
const SHOWN: usize = 10;

#[test]
fn plans_keep_their_promises() {
    let seeds = std::env::var("LABCTL_PLAN_SEEDS").unwrap_or_else(|_| "0..50".to_owned());
    let (first, end) = seeds.split_once("..").expect("a range such as 0..100");
    let broken = (first.parse().unwrap()..end.parse().unwrap()).filter(|seed| {
        let mut stories = [String::new(), String::new()];
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let told = play(*seed, 0, &mut stories[0], check_all);
            let retold = play(*seed, 1, &mut stories[1], |_, _, _, _, _| {});
            assert_same(&told, &retold, "a plan depends on ids or on the order of lists");
        }));
        outcome.inspect_err(|_| eprintln!("seed {seed}:\n{}", stories[0])).is_err()
    });
    assert_eq!(broken.take(SHOWN).collect::<Vec<u64>>(), [0; 0], "these seeds fail");
}

type Check = fn(&Bench, &str, &Plan, &mut Rng, &mut String);

/// Builds a lab, then twice changes it by hand and in the file and applies it. Returns the plans.
fn play(seed: u64, noise: u64, story: &mut String, check: Check) -> Vec<String> {
    let rng = &mut Rng(seed);
    let version = rng.pick(&[Version::V2_2, Version::V3_0, Version::V3_1]).unwrap();
    let mut file = File::new(rng);
    let mut bench = Bench::empty(version, &file.yaml());
    bench.server = Simulator::new(version, Rng(noise));
    let mut plans = Vec::new();
    for round in 0..3 {
        if round > 0 {
            let changes = (0..rng.below(6)).filter_map(|_| meddle(&mut bench.server, rng));
            story.extend(changes.map(|change| format!("by hand: {change}\n")));
            (0..rng.below(6)).for_each(|_| file.edit(rng));
            bench.write(file.yaml());
        }
        let command = if round == 0 { "apply".to_owned() } else { command(&bench, rng) };
        *story += &format!("{}$ labctl {command} # on {version}\n", bench.file);
        let plan = bench.plan(&command).unwrap();
        *story += &text(&plan);
        plans.push(text(&plan));
        plans.extend(render::plan::json(&plan).steps.iter().map(|step| format!("{step:?}")));
        check(&bench, &command, &plan, &mut Rng(seed + round), story);
        let injected_failure = if rng.one_in(4) { injected_failure(&plan, rng) } else { InjectedFailure::None };
        *story += &format!("mishap: {injected_failure:?}\n");
        bench.server.run(&plan, rng, injected_failure);
    }
    plans
}

fn command(bench: &Bench, rng: &mut Rng) -> String {
    let [target, replaced] = [(); 2].map(|()| rng.pick(&bench.lab.nodes).unwrap().name.value);
    let (target, replace) = (format!(" --target {target}"), format!(" --replace {replaced}"));
    if rng.one_in(12) {
        return format!("reset{}", if rng.one_in(2) { &target } else { "" });
    }
    let flags = [(" --drift keep", 2), (" --overwrite", 4), (" --restart", 4), (" --prune", 5), (" --no-wait", 5)];
    let flags = flags.into_iter().chain([(" --adopt", 10), (&target, 6), (&replace, 8)]);
    flags.filter(|(_, odds)| rng.one_in(*odds)).fold("apply".to_owned(), |command, (flag, _)| command + flag)
}

fn injected_failure(plan: &Plan, rng: &mut Rng) -> InjectedFailure {
    let steps = rng.below(plan.steps().len() + 1);
    let killed = |unrecorded| InjectedFailure::Killed { steps, unrecorded };
    rng.pick(&[killed(steps), killed(steps), killed(1), InjectedFailure::Failures(4)]).unwrap()
}

fn check_all(before: &Bench, command: &str, plan: &Plan, rng: &mut Rng, story: &mut String) {
    let mut after = before.clone();
    after.server.run(plan, rng, InjectedFailure::None);
    after.assert_plan_is_empty(command);
    keeps_what_is_foreign(before, &after, command);
    keeps_saved_configs(before, &after, command);
    plans_the_same_from_concealed(before.clone(), command, plan);
    plans_the_same_once_opened(before.clone(), command, plan);
    flags_release_what_is_held(before.clone(), command, plan);
    let told = story.len();
    next_run_finishes(before, &after, command, plan, rng, story);
    story.truncate(told);
    ends_as_a_fresh_build(after, story);
    story.truncate(told);
}

fn project(bench: &Bench) -> Project {
    bench.server.live.project.clone().unwrap_or_default()
}

fn uses(command: &str, words: &[&str]) -> bool {
    words.iter().any(|word| command.contains(word))
}

fn keeps_what_is_foreign(before: &Bench, after: &Bench, command: &str) {
    let (before, after) = (project(before), project(after));
    let Some(mut record) = before.record.clone().filter(|_| !uses(command, &["reset", "--prune", "--adopt"])) else {
        return;
    };
    plan::rebind(&mut record, &before);
    for node in before.nodes.iter().filter(|node| !record.nodes.contains_key(&node.id)) {
        let now = after.nodes.iter().find(|other| other.id == node.id).expect("a foreign node was deleted");
        assert_eq!((&now.description, &now.files), (&node.description, &node.files));
        assert!(now.power == node.power || !before.open, "a foreign node was switched");
        let links = |project: &Project| -> BTreeSet<Uuid> {
            let touches = |link: &&LiveLink| link.cable.ends().iter().any(|end| end.node == node.id);
            project.links.iter().filter(touches).map(|link| link.id).collect()
        };
        assert_eq!(links(&before), links(&after), "a foreign link was touched");
    }
    for drawing in before.drawings.iter().filter(|drawing| record.notes.values().all(|note| note.id != drawing.id)) {
        assert!(after.drawings.contains(drawing), "a foreign drawing was touched");
    }
}

fn keeps_saved_configs(before: &Bench, after: &Bench, command: &str) {
    let has_work = |node: &LiveNode| {
        config::path(&node.description).and_then(|path| node.files.get(&path)).is_some_and(|text| text.contains(WORK))
    };
    let after = project(after);
    for node in project(before).nodes.iter().filter(|node| has_work(node) && !uses(command, &["reset", "--overwrite"]))
    {
        let kept = match after.nodes.iter().find(|other| other.id == node.id) {
            Some(now) => has_work(now),
            None => uses(command, &["--replace", "--prune"]) || !command.contains("keep"),
        };
        assert!(kept, "the saved config of {} was lost", node.description.name);
    }
}

fn plans_the_same_from_concealed(mut bench: Bench, command: &str, plan: &Plan) {
    let from_file = bench.plan_with(command, |lab, live, _| {
        plan::conceal(lab, live);
        let printed = serde_json::to_string(live).unwrap();
        assert!(!printed.contains(SECRET), "a secret shows in {printed}");
        *live = serde_json::from_str::<Live>(&printed).unwrap();
    });
    let [mut direct, mut concealed] = [plan, &from_file.unwrap()].map(render::plan::json);
    assert!(!format!("{direct:?} {concealed:?} {}", text(plan)).contains(SECRET), "a secret shows in a plan");
    // A masked line cannot be compared with the file's, so a diff may show more.
    direct.steps.iter_mut().chain(&mut concealed.steps).for_each(|step| step.changes.clear());
    assert_eq!(direct, concealed);
}

/// A run opens the project to take its lock, plans again, and stops if that plan differs.
fn plans_the_same_once_opened(mut bench: Bench, command: &str, plan: &Plan) {
    if bench.server.live.project.as_ref().is_some_and(|project| !project.open) {
        bench.server.open();
        let again = bench.plan_with(command, |_, _, options| options.found_closed = true).unwrap();
        assert_eq!((text(&again), again.digest()), (text(plan), plan.digest()));
    }
}

fn flags_release_what_is_held(mut bench: Bench, command: &str, plan: &Plan) {
    for held in &plan.held {
        let released = bench.plan(&format!("{command} {}", held.release)).unwrap();
        let same = |other: &plan::Held| {
            (other.verb, &other.target, &other.release) == (held.verb, &held.target, &held.release)
        };
        assert!(!released.held.iter().any(same), "{held:?} is still held:\n{}", text(&released));
    }
}

fn next_run_finishes(before: &Bench, whole: &Bench, command: &str, plan: &Plan, rng: &mut Rng, story: &mut String) {
    let injected_failure = injected_failure(plan, rng);
    let mut bench = before.clone();
    bench.server.run(plan, rng, injected_failure);
    let rest = bench.plan(command).unwrap();
    *story += &format!("--- after {injected_failure:?}:\n{}", text(&rest));
    bench.server.run(&rest, rng, InjectedFailure::None);
    bench.assert_plan_is_empty(command);
    // The record holds only hashes, so a cable that was out for a moment comes back as the file has it.
    if plan.steps().any(|(_, step)| step.reason == "put back") && !(plan.held.is_empty() && plan.drift.is_empty()) {
        return;
    }
    let mut whole = whole.clone();
    // What a target drew in is finished once it is targeted itself.
    if let Some((start, rest)) = command.split_once(" --target ") {
        let untargeted = format!("{start}{}", rest.find(' ').map_or("", |space| &rest[space..]));
        for bench in [&mut bench, &mut whole] {
            bench.run(&untargeted);
        }
    }
    assert_same(&facts(&bench, true), &facts(&whole, true), "an interrupted run ends differently");
}

/// With every flag that it asks for, `apply` makes the project what a first build would.
fn ends_as_a_fresh_build(mut bench: Bench, story: &mut String) {
    let mut command = "apply --overwrite --prune".to_owned();
    for _ in 0..bench.lab.nodes.len() {
        let Some(held) = bench.plan(&command).unwrap().held.pop() else { break };
        command += &format!(" {}", held.release);
    }
    let plan = bench.plan(&command).unwrap();
    *story += &format!("--- $ labctl {command}\n{}", text(&plan));
    bench.server.run(&plan, &mut Rng(0), InjectedFailure::None);
    assert_eq!(text(&bench.plan("apply").unwrap()), "No changes.\n");
    // A closed project with nothing to start stays closed.
    bench.server.open();
    let mut fresh = Bench { server: Simulator::new(bench.server.live.version, Rng(0)), ..bench.clone() };
    fresh.run("apply");
    assert_same(&facts(&bench, false), &facts(&fresh, false), "it differs from a fresh build");
}

fn assert_same(found: &[String], wanted: &[String], message: &str) {
    let only =
        |these: &[String], those: &[String]| these.iter().filter(|f| !those.contains(f)).cloned().collect::<Vec<_>>();
    assert!(found == wanted, "{message}: it has {:#?} and lacks {:#?}", only(found, wanted), only(wanted, found));
}

/// A project in words, with no ids: `all` of it, or only what the file has a say in.
fn facts(bench: &Bench, all: bool) -> Vec<String> {
    let project = project(bench);
    let mut facts = vec![format!("open: {}", project.open)];
    for node in &project.nodes {
        let (description, name) = (&node.description, &node.description.name);
        let spec = bench.lab.node(name);
        facts.push(format!("{name} is a {} {}", node.power, description.node_type));
        for property in ["ram", "adapters", "usage", "environment"] {
            if all || spec.is_some_and(|spec| spec.properties.get(property).is_some()) {
                facts.push(format!("{name} has {property} {}", property::text(description.properties.get(property))));
            }
        }
        if spec.is_some_and(|spec| spec.at.is_some()) {
            facts.push(format!("{name} is at {:?}", description.position));
        }
        if all || spec.is_some_and(|spec| spec.symbol.is_some()) {
            facts.push(format!("{name} looks like {:?}", description.symbol));
        }
        if all || spec.is_some_and(|spec| spec.config.is_some()) {
            let file = config::path(description).and_then(|path| node.files.get(&path)).map_or("", String::as_str);
            let disk = bench.server.disks.get(&node.id).filter(|_| all || node.power != Power::Stopped);
            let typed = disk.into_iter().flatten().filter(|line| !line.starts_with("hostname")).cloned();
            let lines: BTreeSet<_> =
                config::meaning(file, description.node_type, name).into_iter().chain(typed).collect();
            facts.push(format!("{name} has the config {lines:?}"));
        }
    }
    for link in &project.links {
        let mut ends = link.cable.ends().map(|end| {
            let node = &project.nodes.iter().find(|node| node.id == end.node).unwrap().description;
            let mode = port::switch::mode(&node.properties, end.port.port).to_string();
            let by_hand = node.node_type != NodeType::EthernetSwitch || !all && mode == "vlan 99";
            format!("{}:{} {}", node.name, end.port, if by_hand { "vlan 1" } else { &mode })
        });
        ends.sort();
        facts.push(format!("{ends:?} is {}", link.impairment));
    }
    facts.extend(project.drawings.iter().map(|drawing| format!("{:?} at {:?}", drawing.text, drawing.position)));
    facts.sort();
    facts
}
