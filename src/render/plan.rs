//! A plan as text and as JSON. Secrets are masked here.

use std::collections::BTreeMap;

use anstyle::{AnsiColor, Style};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, ChangeTag};

use super::printable;
use crate::model::{FieldKey, secret};
use crate::plan::{Action, Cause, Detail, Plan, Step, Until, Verb};

const FORMAT_VERSION: u32 = 1;

/// The unchanged lines shown on each side of a change.
const CONTEXT: usize = 2;

/// The number of lines of a new file shown in text output. The JSON output has all lines.
const NEW_FILE_LINES: usize = 5;

const ADDED: Style = AnsiColor::Green.on_default();
const CHANGED: Style = AnsiColor::Yellow.on_default();
const REMOVED: Style = AnsiColor::Red.on_default();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

/// A plan as `--json` prints it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanReport {
    pub format_version: u32,
    pub project: String,
    pub steps: Vec<StepReport>,
    pub held: Vec<HeldReport>,
    pub drift: Vec<DriftReport>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepReport {
    /// The step's index in `PlanReport::steps`.
    pub id: usize,
    pub action: Verb,
    pub target: String,
    pub reason: String,
    pub needs: Vec<usize>,
    pub disruptive: bool,
    pub changes: Vec<Change>,
}

/// One thing that a step changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Change {
    Value {
        field: String,
        old: Option<String>,
        new: String,
    },
    /// Each line of the diff starts with `+`, `-` or a space, or is `...` for lines left out.
    Text {
        field: String,
        diff: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldReport {
    pub action: Verb,
    pub target: String,
    pub reason: String,
    /// The command-line flag that allows the held change.
    pub release: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DriftReport {
    pub target: String,
    pub reason: String,
}

/// Returns the plan's machine-readable report.
pub fn json(plan: &Plan) -> PlanReport {
    let steps = plan.steps().map(|(id, step)| StepReport {
        id: id.index(),
        action: step.action.verb(),
        target: printable(&step.action.target()),
        reason: printable(&step.reason),
        needs: plan.needs(id).into_iter().map(|id| id.index()).collect(),
        disruptive: step.disruptive,
        changes: step.details.iter().map(change).collect(),
    });
    let held = plan.held.iter().map(|held| HeldReport {
        action: held.verb,
        target: printable(&held.target),
        reason: printable(&held.reason),
        release: printable(&held.release.to_string()),
    });
    let drift = (plan.drift.iter())
        .map(|drift| DriftReport { target: printable(&drift.target), reason: printable(&drift.reason) });
    PlanReport {
        format_version: FORMAT_VERSION,
        project: printable(&plan.project),
        steps: steps.collect(),
        held: held.collect(),
        drift: drift.collect(),
    }
}

fn change(detail: &Detail) -> Change {
    let field = printable(&detail.field);
    if detail.is_text {
        return Change::Text { field, diff: diff(detail.old.as_deref().unwrap_or_default(), &detail.new) };
    }
    let shown = |value: &str| printable(&secret::mask_setting(&detail.field, value));
    Change::Value { field, old: detail.old.as_deref().map(shown), new: shown(&detail.new) }
}

/// Diffs the unmasked lines but prints the masked lines, so that a changed secret still appears as a change.
fn diff(old: &str, new: &str) -> Vec<String> {
    let masked = [old, new].map(secret::mask);
    let [old_shown, new_shown] = masked.each_ref().map(|text| text.lines().collect::<Vec<_>>());
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let hunks = similar::group_diff_ops(similar::capture_diff_slices(Algorithm::Patience, &old, &new), CONTEXT);
    let mut lines = Vec::new();
    for hunk in hunks {
        lines.extend((!lines.is_empty()).then(|| "...".to_owned()));
        for line in hunk.iter().flat_map(|op| op.iter_changes(&old_shown, &new_shown)) {
            let sign = match line.tag() {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            };
            lines.push(format!("{sign} {}", printable(line.value())).trim_end().to_owned());
        }
    }
    lines
}

/// Formats the plan as coloured, human-readable text.
pub fn text(plan: &Plan) -> String {
    let mut sections = Vec::new();
    if !plan.is_empty() {
        let steps = entries(plan).into_iter().flat_map(|steps| entry(&steps));
        sections.push(section(&format!("Changes to the project {}:", printable(&plan.project)), steps));
    }
    if !plan.held.is_empty() {
        sections.push(held(plan));
    }
    if !plan.drift.is_empty() {
        let drift = plan.drift.iter().map(|drift| printable(&format!("* {}: {}", drift.target, drift.reason)));
        sections.push(section("Drift, left alone:", drift));
    }
    sections.push(format!("{BOLD}{}{BOLD:#}\n", summary(plan)));
    sections.join("\n")
}

pub(super) fn held(plan: &Plan) -> String {
    let held = plan.held.iter().map(|held| {
        let [target, reason, flag] = [&held.target, &held.reason, &held.release.to_string()].map(|s| printable(s));
        format!("{CHANGED}!{CHANGED:#} {} {target}: {reason} (released by {BOLD}{flag}{BOLD:#})", held.verb)
    });
    section("Held back:", held)
}

fn section(heading: &str, lines: impl Iterator<Item = String>) -> String {
    lines.fold(format!("{BOLD}{heading}{BOLD:#}\n"), |text, line| text + "  " + &line + "\n")
}

/// Groups steps by node, and merges consecutive steps that have the same reason into one entry.
fn entries(plan: &Plan) -> Vec<Vec<&Step>> {
    let mut groups: IndexMap<Result<&str, usize>, Vec<Vec<&Step>>> = IndexMap::new();
    for (id, step) in plan.steps() {
        let group = groups.entry(step.action.node().map(|node| node.name.as_str()).ok_or(id.index())).or_default();
        let continues = |first: &Step| match step.action {
            Action::Wait { .. } => true,
            _ => first.reason == step.reason && !first.disruptive && !step.disruptive,
        };
        match group.last_mut().filter(|entry| continues(entry[0])) {
            Some(entry) => entry.push(step),
            None => group.push(vec![step]),
        }
    }
    groups.into_values().flatten().collect()
}

/// The lines of one entry: `+ create R1 from FRR, start, wait`, and below it the values.
fn entry(steps: &[&Step]) -> Vec<String> {
    let [first, rest @ ..] = steps else { return Vec::new() };
    let (sign, style) = match first.action.verb() {
        Verb::Create | Verb::Link => ('+', ADDED),
        Verb::Delete | Verb::Unlink => ('-', REMOVED),
        _ => ('~', CHANGED),
    };
    let (template, details): (Vec<_>, Vec<_>) =
        steps.iter().flat_map(|step| &step.details).partition(|detail| detail.field == FieldKey::Origin.to_string());
    let mut words = Vec::from_iter(template.first().map(|template| format!(" from {}", template.new)));
    words.extend(rest.iter().map(|step| match &step.action {
        Action::Wait { until, .. } if !matches!(until, Until::Prompt) => format!(", wait ({until})"),
        action => format!(", {}", action.verb()),
    }));
    words.dedup();

    let (verb, target, words) = (first.action.verb(), printable(&first.action.target()), printable(&words.concat()));
    let mut line = format!("{style}{sign} {verb}{style:#} {BOLD}{target}{BOLD:#}{words}");
    // Omit the reason for a new object, because the `+` sign already implies it.
    if first.reason != Cause::New.reason() {
        line += &format!("{DIM}: {}{DIM:#}", printable(&first.reason));
    }
    if first.disruptive {
        line += &format!(" {REMOVED}(disruptive){REMOVED:#}");
    }
    let values = details.into_iter().flat_map(detail).map(|line| format!("    {line}"));
    std::iter::once(line).chain(values).collect()
}

fn detail(detail: &Detail) -> Vec<String> {
    let unset = |value: String| if value.is_empty() { "(unset)".to_owned() } else { value };
    match change(detail) {
        Change::Value { field, old: None, new } => vec![format!("{field}: {}", unset(new))],
        Change::Value { field, old: Some(old), new } => vec![format!("{field}: {} -> {}", unset(old), unset(new))],
        Change::Text { field, diff } => {
            let long = detail.old.is_none() && diff.len() > NEW_FILE_LINES + 1;
            let (shown, hidden) = diff.split_at(if long { NEW_FILE_LINES } else { diff.len() });
            let shown = shown.iter().map(|line| {
                let style = match line.chars().next() {
                    Some('+') => ADDED,
                    Some('-') => REMOVED,
                    _ => DIM,
                };
                format!("  {style}{line}{style:#}")
            });
            let more = long.then(|| format!("  {DIM}... and {} more lines{DIM:#}", hidden.len()));
            std::iter::once(format!("{field}:")).chain(shown).chain(more).collect()
        }
    }
}

fn summary(plan: &Plan) -> String {
    let mut counts = BTreeMap::new();
    for verb in plan.steps().map(|(_, step)| step.action.verb()).filter(|verb| *verb != Verb::Wait) {
        *counts.entry(verb).or_insert(0) += 1;
    }
    let counts: Vec<String> = counts.iter().map(|(verb, count)| format!("{count} to {verb}")).collect();
    let mut text = match (plan.is_empty(), plan.held.is_empty()) {
        (true, true) => "No changes.".to_owned(),
        (true, false) => "Nothing can be applied.".to_owned(),
        (false, _) if counts.is_empty() => format!("Plan: {} to wait for.", plan.steps().len()),
        (false, _) => format!("Plan: {}.", counts.join(", ")),
    };
    let disruptive = plan.steps().filter(|(_, step)| step.disruptive).count();
    for (count, kind) in [(disruptive, "disruptive"), (plan.held.len(), "held back")] {
        if count > 0 {
            text += &format!(" {count} {kind}.");
        }
    }
    text
}
