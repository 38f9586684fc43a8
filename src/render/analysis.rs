//! Findings, packet tables and protocol packs.

use super::printable;
use super::text::{count, table, wide_table};
use crate::analyze::{Analysis, FieldMatches, Finding, Pack, ProtocolSeen, Recorded, Table, Verdict};
use crate::ops::analyze::{Answer, PackSummary};

const SPEAKERS: usize = 4;

pub fn answer(answer: &Answer) -> String {
    match answer {
        Answer::Analysis(found) => analysis(found),
        Answer::Table(Table { columns, rows, .. }) => wide_table(columns.clone(), rows.iter().cloned()),
    }
}

/// Formats the notices about what `answer` omits.
pub fn notices(answer: &Answer) -> String {
    match answer {
        Answer::Analysis(analysis) => notes(&analysis.notices),
        Answer::Table(table) => notes(&table.notices) + &more(table.more as usize),
    }
}

fn analysis(analysis: &Analysis) -> String {
    let mut text = format!("{} in {:.1} s\n", count(analysis.packets as usize, "packet"), analysis.seconds);
    if !analysis.protocols.is_empty() {
        text += &format!("\n{}", table(["PROTOCOL", "PACKETS", "SPEAKERS"], analysis.protocols.iter().map(seen)));
    }
    text.extend(analysis.findings.iter().map(finding));
    let findings = count(analysis.findings.len(), "finding");
    text += &match analysis.verdict {
        Verdict::Healthy => "\nHealthy: no check found a fault in this traffic.\n".to_owned(),
        Verdict::Inconclusive => format!("\nInconclusive: {}.\n", printable(&analysis.doubts.join("; "))),
        Verdict::Degraded => format!("\nDegraded: {findings}, none worse than minor.\n"),
        Verdict::Faulty => format!("\nFaulty: {findings}.\n"),
    };
    text
}

fn seen(protocol: &ProtocolSeen) -> [String; 3] {
    let speakers: Vec<_> = protocol.speakers.iter().take(SPEAKERS).map(ToString::to_string).collect();
    let others = if protocol.speakers.len() > SPEAKERS { " and others" } else { "" };
    [protocol.name.clone(), protocol.packets.to_string(), speakers.join(", ") + others]
}

fn finding(finding: &Finding) -> String {
    let course = match (finding.ongoing, finding.recovered) {
        (true, _) => "ongoing",
        (_, true) => "recovered",
        _ => "not seen lately",
    };
    let frames: Vec<_> = finding.frames.iter().map(u64::to_string).collect();
    let packets: u64 = finding.evidence.iter().map(|evidence| evidence.packets).sum();
    let in_all = if packets > frames.len() as u64 { format!(" ({packets} in all)") } else { String::new() };
    let [rule, message, fix] = [&finding.rule, &finding.message, &finding.fix].map(|text| printable(text));
    format!(
        "\n{} {rule} ({course})\n  {message}\n  Frames: {}{in_all}\n  Fix: {fix}\n",
        finding.severity,
        frames.join(", ")
    )
}

pub fn recorded(recorded: &Recorded) -> String {
    let (packets, seconds) = (count(recorded.packets as usize, "packet"), recorded.listened.in_all.as_secs_f64());
    format!("Captured {packets} on {} in {seconds:.1} s ({}).\n", printable(&recorded.link), recorded.link_type)
}

pub fn notes(notices: &[String]) -> String {
    notices.iter().map(|notice| format!("Note: {}.\n", printable(notice))).collect()
}

/// Formats the note that `left_out` entries were truncated, or an empty string for 0.
pub fn more(left_out: usize) -> String {
    if left_out == 0 { String::new() } else { format!("Note: {left_out} more are not shown; raise --limit.\n") }
}

pub fn protocols(packs: &[PackSummary]) -> String {
    let row = |pack: &PackSummary| [pack.name.clone(), pack.checks.len().to_string(), pack.description.clone()];
    table(["PROTOCOL", "CHECKS", "DESCRIPTION"], packs.iter().map(row))
}

pub fn protocol(pack: &Pack) -> String {
    let [name, description, filter] = [&pack.name, &pack.description, &pack.filter].map(|text| printable(text));
    let fields = pack.fields.iter().map(|(field, label)| [field.clone(), label.clone()]);
    let examples = pack.examples.iter().map(|(what, filter)| [what.clone(), filter.clone()]);
    let checks = pack.checks.iter().map(|(name, it)| [name.clone(), it.severity.to_string(), it.problem.clone()]);
    let sections = [
        Some(format!("{name}: {description}\nFilter: {filter}\n")),
        (fields.len() > 0).then(|| table(["FIELD", "LABEL"], fields)),
        (examples.len() > 0).then(|| table(["EXAMPLE", "FILTER"], examples)),
        (checks.len() > 0).then(|| table(["CHECK", "SEVERITY", "FINDS"], checks)),
    ];
    sections.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

pub fn fields(matches: &FieldMatches) -> String {
    let rows = matches.fields.iter().map(|it| [it.name.clone(), it.value_type.clone(), it.description.clone()]);
    table(["FIELD", "TYPE", "DESCRIPTION"], rows)
}
