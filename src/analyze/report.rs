//! What an analysis found.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;
use strum::Display;

use super::case::{Course, SenderSample};
use super::predicate::number;
use super::watch::Watch;
use super::{Names, Packs, Severity};

/// The result of running the checks over a capture.
#[derive(Clone, Debug, Serialize)]
pub struct Analysis {
    pub verdict: Verdict,
    pub packets: u64,
    pub seconds: f64,
    pub protocols: Vec<ProtocolSeen>,
    /// The worst first.
    pub findings: Vec<Finding>,
    /// The reasons why the capture is inconclusive.
    pub doubts: Vec<String>,
    /// What was left out, and why.
    pub notices: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    /// There was enough traffic to evaluate, and no finding is more severe than `Info`.
    Healthy,
    Inconclusive,
    /// The worst finding is minor.
    Degraded,
    /// A finding is major or worse.
    Faulty,
}

#[derive(Clone, Debug, Serialize)]
pub struct ProtocolSeen {
    pub name: String,
    pub packets: u64,
    /// The busiest first.
    pub speakers: Vec<Speaker>,
    pub more_speakers: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Speaker {
    /// An IP or MAC address, or the protocol's own identifier. Empty on a serial link that has none.
    pub address: String,
    pub node: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The check's name.
    pub rule: String,
    pub protocol: String,
    /// `info` once the fault was seen to end.
    pub severity: Severity,
    pub message: String,
    pub frames: Vec<u64>,
    /// Whether the fault still showed at the end of the capture.
    pub ongoing: bool,
    /// Whether it was seen to end.
    pub recovered: bool,
    /// The VLAN, DLCI or tunnel, if any.
    pub segment: Option<String>,
    pub evidence: Vec<Evidence>,
    pub fix: String,
}

/// What one speaker sent. Keys and passwords are hidden.
#[derive(Clone, Debug, Serialize)]
pub struct Evidence {
    pub speaker: Speaker,
    /// Field values, keyed by field label.
    pub values: IndexMap<String, String>,
    pub packets: u64,
    /// The first few and the last.
    pub frames: Vec<u64>,
}

/// Formats a check's sender samples as a [`Finding`].
pub(super) struct Wording<'a> {
    pub packs: &'a Packs,
    pub names: &'a Names,
    pub watch: &'a Watch<'a>,
}

impl Wording<'_> {
    pub fn finding(&self, segment: &str, course: Course, witnesses: &[SenderSample]) -> Finding {
        let check = &self.watch.check;
        let mut evidence: Vec<_> = witnesses.iter().map(|witness| self.evidence(witness)).collect();
        evidence.sort_by(|a, b| a.speaker.cmp(&b.speaker));
        let mut frames: Vec<u64> = evidence.iter().flat_map(|evidence| evidence.frames.clone()).collect();
        frames.sort_unstable();
        let place = if segment.is_empty() { String::new() } else { format!(" on {segment}") };
        let said: Vec<_> = evidence.iter().map(Evidence::to_string).collect();
        Finding {
            rule: self.watch.name.to_owned(),
            protocol: self.watch.pack.name.clone(),
            severity: if course == Course::Recovered { Severity::Info } else { check.severity },
            message: format!("{}{place}: {}", check.problem, said.join("; ")),
            frames,
            ongoing: course == Course::Ongoing,
            recovered: course == Course::Recovered,
            segment: (!segment.is_empty()).then(|| segment.to_owned()),
            evidence,
            fix: check.fix.clone(),
        }
    }

    fn evidence(&self, witness: &SenderSample) -> Evidence {
        let check = &self.watch.check;
        let mut values = IndexMap::new();
        for (index, (field, occurrences)) in check.recorded().zip(&witness.values).enumerate() {
            let shown: Vec<_> = occurrences.iter().map(|value| self.value(&field.name, value)).collect();
            if !shown.is_empty() {
                values.insert(self.label(&field.name), shown.join(" "));
            } else if index == 0 && !check.compared().is_empty() && witness.values.iter().all(Vec::is_empty) {
                values.insert(self.label(&field.name), "none".to_owned());
            }
        }
        let speaker = if self.packs.is_secret(&check.speaker.name) { HIDDEN } else { &witness.speaker };
        Evidence {
            speaker: self.names.speaker(speaker),
            values,
            packets: witness.packets,
            frames: witness.frames.clone(),
        }
    }

    fn label(&self, field: &str) -> String {
        let mut packs = [self.watch.pack].into_iter().chain(self.packs.all());
        match field {
            "src" => "address",
            "dst" => "destination",
            _ => packs.find_map(|pack| pack.fields.get(field)).map_or(field, String::as_str),
        }
        .to_owned()
    }

    fn value(&self, field: &str, value: &str) -> String {
        let meaning = || self.watch.pack.meanings.get(field)?.get(&(number(value)? as u64));
        match meaning() {
            _ if self.packs.is_secret(field) => HIDDEN.to_owned(),
            Some(meaning) => format!("{value} ({meaning})"),
            None if field == "dst" => self.names.speaker(value).to_string(),
            None => value.to_owned(),
        }
    }
}

const HIDDEN: &str = "(hidden)";

impl fmt::Display for Speaker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.node, self.address.as_str()) {
            (Some(node), address) => write!(f, "{node} ({address})"),
            (None, "") => f.write_str("one end"),
            (None, address) => f.write_str(address),
        }
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values: Vec<_> = self.values.iter().map(|(label, value)| format!("{label} {value}")).collect();
        write!(f, "{}{}{}", self.speaker, if values.is_empty() { "" } else { " with " }, values.join(", "))
    }
}
