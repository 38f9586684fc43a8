//! A lab file and a simulated server, driven with the words of the command line.

use std::path::Path;

use labctl::device::Profiles;
use labctl::lab::{Inputs, Source};
use labctl::model::{Lab, Live, Mask, Power, Problem, Version};
use labctl::plan::{self, DriftPolicy, Options, Plan, Verb};
use labctl::render;

use super::random::Rng;
use super::simulator::{InjectedFailure, Simulator};

#[derive(Clone)]
pub struct Bench {
    pub file: String,
    pub lab: Lab,
    pub server: Simulator,
    pub masks: Vec<Mask>,
}

impl Bench {
    /// A server with no project yet.
    pub fn empty(version: Version, file: &str) -> Self {
        let server = Simulator::new(version, Rng(1));
        Self { file: file.to_owned(), lab: load(file, &Inputs::default()), server, masks: Vec::new() }
    }

    /// A server on which the file has been applied.
    pub fn built(version: Version, file: &str) -> Self {
        let mut bench = Self::empty(version, file);
        bench.run("apply");
        bench
    }

    pub fn write(&mut self, file: String) {
        self.lab = load(&file, &Inputs::default());
        self.file = file;
    }

    /// Replaces text in the file.
    pub fn edit(&mut self, old: &str, new: &str) {
        assert!(self.file.contains(old), "the file has no `{old}`");
        self.write(self.file.replace(old, new));
    }

    pub fn plan(&mut self, command: &str) -> Result<Plan, Vec<Problem>> {
        self.plan_with(command, |_, _, _| {})
    }

    /// Plans after `adjust` has had its way with what was read.
    pub fn plan_with(
        &mut self,
        command: &str,
        adjust: impl FnOnce(&Lab, &mut Live, &mut Options),
    ) -> Result<Plan, Vec<Problem>> {
        let mut options = options(command);
        options.seed = self.server.noise.id();
        options.masks.extend(self.masks.iter().cloned());
        let (lab, profiles) = (&self.lab, &Profiles::default());
        let mut live = self.server.observe(lab, &options);
        adjust(lab, &mut live, &mut options);
        match command.split(' ').next().unwrap() {
            "start" => plan::power(lab, &live, profiles, Power::Started, &options),
            "stop" => plan::power(lab, &live, profiles, Power::Stopped, &options),
            "suspend" => plan::power(lab, &live, profiles, Power::Suspended, &options),
            "destroy" => plan::destroy(lab, &live, profiles, command.contains("--archive"), &options),
            _ => plan::plan(lab, &live, profiles, &options),
        }
    }

    /// Runs a command, checks that nothing is left to do, and returns what it printed.
    pub fn run(&mut self, command: &str) -> String {
        let shown = self.run_once(command);
        if !shown.contains("\nerror: ") {
            self.assert_plan_is_empty(command);
        }
        shown
    }

    pub fn run_once(&mut self, command: &str) -> String {
        let shown = match self.plan(command) {
            Ok(plan) => {
                self.server.run(&plan, &mut Rng(2), InjectedFailure::None);
                text(&plan)
            }
            Err(problems) => problems.iter().map(error).collect(),
        };
        format!("$ labctl {command}\n{shown}\n")
    }

    /// What each of these commands prints, if it is the one that is run now.
    pub fn each(&self, commands: &[&str]) -> String {
        commands.iter().map(|command| self.clone().run(command)).collect()
    }

    /// What `apply` prints under each drift policy.
    pub fn both(&self) -> String {
        self.each(&["apply", "apply --drift keep"])
    }

    /// Asserts that the same command again has no step, leaving out the words that always ask for one.
    pub fn assert_plan_is_empty(&mut self, command: &str) {
        let held = self.plan(command).map(|plan| plan.held).unwrap_or_default();
        let mut words = command.split(' ');
        let mut again = vec![words.next().unwrap().replace("reset", "apply")];
        while let Some(word) = words.next() {
            let gone = |name: &str| self.lab.node(name).is_none();
            match word {
                "--replace" => {
                    let name = words.next().unwrap();
                    let still_held = held.iter().any(|held| held.verb == Verb::Create && held.target == name);
                    again.extend(still_held.then(|| format!("--replace {name}")));
                }
                "--target" if words.clone().next().is_some_and(gone) => return,
                _ => again.push(word.to_owned()),
            }
        }
        let next = self.plan(&again.join(" ")).unwrap();
        assert!(next.is_empty(), "after `{command}` there is more to do:\n{}", text(&next));
    }
}

pub fn load(file: &str, inputs: &Inputs) -> Lab {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("lab.yaml");
    Source::from_text(&path, file).and_then(|source| source.load(inputs)).unwrap_or_else(|e| panic!("{e:?}\n{file}"))
}

/// A plan as it is printed where there is no colour.
pub fn text(plan: &Plan) -> String {
    anstream::adapter::strip_str(&render::plan::text(plan)).to_string()
}

fn error(problem: &Problem) -> String {
    let help = problem.help.as_ref().map(|help| format!("  help: {help}\n"));
    format!("error: {}\n{}", problem.message, help.unwrap_or_default())
}

fn options(command: &str) -> Options {
    let mut words = command.split(' ').map(str::to_owned);
    let mut options = if words.next().unwrap() == "reset" { Options::reset([].into()) } else { Options::default() };
    while let Some(word) = words.next() {
        match word.as_str() {
            "--adopt" => options.adopt = true,
            "--prune" => options.prune = true,
            "--overwrite" => options.overwrite = true,
            "--restart" => options.restart = true,
            "--no-wait" => options.no_wait = true,
            "--force" => options.force = true,
            "--no-backup" => options.no_backup = true,
            "--archive" => {}
            "--drift" if words.next().unwrap() == "keep" => options.drift = DriftPolicy::Keep,
            "--target" => options.targets.extend(words.next()),
            "--replace" => options.replace.extend(words.next()),
            "--forget-var" => options.forget_vars.extend(words.next()),
            _ => options.targets.extend([word]),
        }
    }
    options
}
