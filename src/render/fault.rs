//! Tickets, hints and the tables of the `fault` commands.

use super::text::{count, table};
use super::{check, printable_lines};
use crate::ops::fault::{InjectionResult, Label, Progress, Resolution, Revealed, Used};

const NONE_ACTIVE: &str = "No fault is active.\n";

pub fn list(faults: &[Label]) -> String {
    if faults.is_empty() {
        return "No unused fault matches and applies to this lab.\n".to_owned();
    }
    let row = |fault: &Label| {
        let Label { issue_key, fault_type, difficulty, severity, issue_name, .. } = fault.clone();
        [issue_key, fault_type, difficulty.to_string(), severity.to_string(), issue_name]
    };
    table(["KEY", "TYPE", "DIFFICULTY", "SEVERITY", "NAME"], faults.iter().map(row))
}

pub fn dealt(dealt: &InjectionResult) -> String {
    let mut lines = Vec::new();
    for ticket in &dealt.tickets {
        lines.push(format!("Ticket {} ({})", ticket.ticket, ticket.difficulty));
        lines.push(format!("  {}", ticket.symptom));
        lines.push(match ticket.verified {
            true => format!("  Failing: {}", ticket.failing.join(", ")),
            false => "  Not verified: the lab has no tests, and no ping was answered before.".to_owned(),
        });
    }
    if dealt.short_by > 0 {
        lines.push(format!("{} short: no more are left that fit this lab.", count(dealt.short_by, "fault")));
    }
    joined(&lines)
}

pub fn history(used: &[Used]) -> String {
    if used.is_empty() {
        return "No fault has been dealt.\n".to_owned();
    }
    let row = |used: &Used| {
        let state = used.resolution.map_or("active".to_owned(), |how| how.to_string());
        [
            used.injected_at.strftime("%Y-%m-%dT%H:%M:%SZ").to_string(),
            used.ticket.clone(),
            used.project.clone(),
            used.label.issue_key.clone(),
            place(used).to_owned(),
            if used.answer_given { "answer".to_owned() } else { used.hints_given.to_string() },
            used.remark.as_ref().map_or(state.clone(), |remark| format!("{state}: {remark}")),
        ]
    };
    table(["INJECTED", "TICKET", "PROJECT", "KEY", "WHERE", "HINTS", "STATE"], used.iter().map(row))
}

pub fn revealed(faults: &[Revealed]) -> String {
    let mut lines = Vec::new();
    for fault in faults {
        lines.push(format!("Ticket {}: {}", fault.ticket, fault.symptom));
        lines.extend(fault.hints.iter().zip(1..).map(|(hint, number)| format!("  Hint {number}: {hint}")));
        lines.push(match (&fault.answer, fault.hints_left) {
            (Some(answer), _) => format!("  Answer: {answer}"),
            (None, 0) => "  Ask again for the answer.".to_owned(),
            (None, _) => "  Ask again for the next hint.".to_owned(),
        });
    }
    if faults.is_empty() { NONE_ACTIVE.to_owned() } else { joined(&lines) }
}

pub fn progress(progress: &Progress) -> String {
    let repaired = progress.repaired.iter().map(|ticket| format!("Ticket {} is repaired.", ticket.ticket));
    let open = progress.open.iter().map(|ticket| format!("Ticket {} is still open.", ticket.ticket));
    let lines: Vec<_> = repaired.chain(open).collect();
    let tests = match progress.results.tests.is_empty() {
        true => "The lab has no tests, so no repair can be seen.\n".to_owned(),
        false => check::text(&progress.results, false),
    };
    tests + &if lines.is_empty() { NONE_ACTIVE.to_owned() } else { joined(&lines) }
}

pub fn resolution(resolution: &Resolution) -> String {
    let undid = |used: &Used| format!("Undid {}: {} at {}", used.ticket, used.label.issue_name, place(used));
    let mut text = joined(&resolution.undone.iter().map(undid).collect::<Vec<_>>());
    text += &match &resolution.proof {
        Some(results) => check::text(results, false),
        None if resolution.undone.is_empty() => "Nothing to undo.\n".to_owned(),
        None => "Not proved by traffic: no test can show it now.\n".to_owned(),
    };
    if resolution.still_active > 0 {
        text += &format!("{} still active.\n", count(resolution.still_active, "fault"));
    }
    text
}

fn place(used: &Used) -> &str {
    used.port.as_ref().unwrap_or(&used.device)
}

fn joined(lines: &[String]) -> String {
    lines.iter().map(|line| printable_lines(line)).collect()
}
