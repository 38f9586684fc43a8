//! The definition of a check in a pack file.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use strum::Display;

use super::packet::Field;
use super::predicate::Predicate;

/// How much a finding matters, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    Info,
    Minor,
    Major,
    Critical,
}

/// The definition of one fault and the rule that detects it.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub severity: Severity,
    pub problem: String,
    pub fix: String,
    /// Selects the packets that the rule evaluates.
    pub(super) when: Predicate,
    pub(super) rule: Rule,
    /// The protocol layer to inspect, if it differs from the pack's.
    pub(super) layer: Option<String>,
    /// Packets on one segment with equal values in these fields are evaluated as one case.
    #[serde(default)]
    pub(super) by: Vec<Field>,
    /// The packets that answer a request, or show that the fault is over.
    pub(super) until: Option<Predicate>,
    /// The key fields that replace `by` for packets that match `until`.
    pub(super) until_by: Option<Vec<Field>>,
    #[serde(default = "Field::source")]
    pub(super) speaker: Field,
    /// More fields for the evidence.
    #[serde(default)]
    pub(super) show: Vec<Field>,
    /// How long after its last packet a case is still considered active.
    #[serde(default = "default_live")]
    pub(super) live: Seconds,
    /// The checks that report the root cause of this check's findings.
    #[serde(default)]
    pub(super) explained_by: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Rule {
    /// There are `count` packets or more.
    Match {
        #[serde(default = "one")]
        count: u64,
    },
    /// There are `count` packets within `window`. A packet within `burst` of the previous packet is not counted.
    Rate { count: usize, window: Seconds, burst: Option<Seconds> },
    /// A request was sent `tries` times, and `grace` later it has no answer.
    Unanswered { tries: u64, grace: Seconds },
    /// The latest values of two speakers are not the same, or with `overlap` have nothing in common.
    Differ {
        fields: Vec<Field>,
        #[serde(default)]
        overlap: bool,
    },
    /// The sender for one key changes `turns` times, or two senders use the key within `together` of each other.
    Conflict { turns: u64, together: Option<Seconds> },
}

impl Check {
    pub(super) fn compared(&self) -> &[Field] {
        if let Rule::Differ { fields, .. } = &self.rule { fields } else { &[] }
    }

    /// The fields whose values are kept as evidence.
    pub(super) fn recorded(&self) -> impl Iterator<Item = &Field> {
        self.compared().iter().chain(&self.show)
    }

    pub(super) fn fields_mut(&mut self) -> impl Iterator<Item = &mut Field> {
        let compared = if let Rule::Differ { fields, .. } = &mut self.rule { Some(fields) } else { None };
        let lists = [Some(&mut self.by), self.until_by.as_mut(), Some(&mut self.show), compared];
        let predicates = self.until.iter_mut().chain([&mut self.when]).flat_map(Predicate::fields_mut);
        lists.into_iter().flatten().flatten().chain(predicates).chain([&mut self.speaker])
    }

    /// Returns the reason why the check definition is invalid, if any.
    pub(super) fn validation_error(&self) -> Option<&'static str> {
        match &self.rule {
            _ if self.until_by.as_ref().is_some_and(|fields| fields.len() != self.by.len()) => {
                Some("needs as many fields in `until_by` as in `by`")
            }
            Rule::Unanswered { .. } if self.until.is_none() => Some("needs `until`, to say what an answer is"),
            Rule::Differ { fields, .. } if fields.is_empty() => Some("needs `fields` to compare"),
            Rule::Match { count: 0 }
            | Rule::Rate { count: 0, .. }
            | Rule::Unanswered { tries: 0, .. }
            | Rule::Conflict { turns: 0, .. } => Some("needs a number above 0 in its rule"),
            _ => None,
        }
    }
}

/// A duration, written as `30s`.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Seconds(pub(super) f64);

impl TryFrom<String> for Seconds {
    type Error = humantime::DurationError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Ok(Self(humantime::parse_duration(&text)?.as_secs_f64()))
    }
}

impl From<Seconds> for String {
    fn from(seconds: Seconds) -> Self {
        humantime::format_duration(Duration::try_from_secs_f64(seconds.0).unwrap_or(Duration::MAX)).to_string()
    }
}

fn default_live() -> Seconds {
    Seconds(45.0)
}

fn one() -> u64 {
    1
}
