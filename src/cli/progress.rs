//! Shows a run as it goes: a live line for each busy node on a terminal, and plain lines elsewhere.

use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use super::ui;
use crate::apply::{Event, Outcome, StepLabel};
use crate::ops::Error;
use crate::render;

/// More live lines than this would scroll off a small terminal.
const MOST_LINES: usize = 12;

pub struct Progress {
    /// Whether lines name their project.
    class: bool,
    live: Option<Live>,
}

struct Live {
    lines: MultiProgress,
    total: ProgressBar,
    busy: Mutex<HashMap<String, ProgressBar>>,
}

impl Progress {
    pub fn new(class: bool) -> Self {
        let live = io::stderr().is_terminal().then(|| {
            let lines = MultiProgress::new();
            let total = lines.add(bar(ProgressBar::new(0), "{bar:30} {pos}/{len} steps, {elapsed}"));
            Live { lines, total, busy: Mutex::default() }
        });
        Self { class, live }
    }

    pub fn show(&self, project: &str, event: Event) {
        let name = |step: &StepLabel| {
            let name = render::outcome::step(step);
            if self.class { format!("{project}: {name}") } else { name }
        };
        let ended = match event {
            Event::Queued(steps) => return self.live.iter().for_each(|live| live.total.inc_length(steps as u64)),
            Event::Started(step) => return self.live.iter().for_each(|live| live.begin(name(step))),
            Event::Finished(step, took) => (name(step), Some(format!("done in {:.1} s", took.as_secs_f64()))),
            Event::Failed(failure) => (name(&failure.step), Some("FAILED".to_owned())),
            Event::Left(step) => (name(step), None),
        };
        match (&self.live, ended) {
            (Some(live), (name, _)) => live.end(&name),
            (None, _) if self.class && !matches!(event, Event::Failed(_)) => {}
            (None, (name, Some(how))) => ui::say(format!("{name}: {how}\n")),
            (None, (_, None)) => {}
        }
    }

    /// A class's log has a line for each copy, where one lab's has one for each step.
    pub fn end_copy(&self, project: &str, ended: Result<&Outcome, &Error>) {
        if self.class && self.live.is_none() && ended.is_ok_and(|ended| !ended.plan.is_empty()) {
            ui::say(format!("{project}: {}\n", render::class::ending(ended).to_lowercase()));
        }
    }

    pub fn finish(&self) {
        if let Some(live) = &self.live {
            live.total.finish_and_clear();
            live.busy.lock().unwrap_or_else(PoisonError::into_inner).clear();
        }
    }
}

impl Live {
    fn begin(&self, name: String) {
        let mut busy = self.busy.lock().unwrap_or_else(PoisonError::into_inner);
        if busy.len() < MOST_LINES {
            let line =
                self.lines.insert_before(&self.total, bar(ProgressBar::no_length(), "{spinner} {msg} ({elapsed})"));
            line.set_message(name.clone());
            line.enable_steady_tick(Duration::from_millis(120));
            busy.insert(name, line);
        }
    }

    fn end(&self, name: &str) {
        if let Some(line) = self.busy.lock().unwrap_or_else(PoisonError::into_inner).remove(name) {
            line.finish_and_clear();
            self.lines.remove(&line);
        }
        self.total.inc(1);
    }
}

/// Shows on a terminal that labctl is at work, until it is dropped.
pub fn spinner(doing: &'static str) -> ProgressBar {
    let spinner = bar(ProgressBar::no_length(), "{spinner} {msg} ({elapsed})").with_message(doing);
    spinner.enable_steady_tick(Duration::from_millis(120));
    spinner
}

fn bar(bar: ProgressBar, template: &str) -> ProgressBar {
    bar.with_style(ProgressStyle::with_template(template).expect("a valid template"))
        .with_finish(ProgressFinish::AndClear)
}
