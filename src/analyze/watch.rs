//! Runs one check: groups packets into a bounded number of cases.

use std::collections::HashMap;

use super::Pack;
use super::case::{Case, Course, SenderSample};
use super::check::{Check, Rule};
use super::packet::{Field, Packet};

pub const CASES: usize = 4096;

/// The segment, and the values of `by`.
type Key = (String, Vec<String>);

pub struct Watch<'a> {
    pub pack: &'a Pack,
    pub name: &'a str,
    /// The check, with its fields bound to columns.
    pub check: Check,
    /// Whether both sides of an exchange were seen, so that the absence of findings is meaningful.
    pub confirmed: bool,
    /// Whether packets were skipped because the `CASES` limit was reached.
    pub overflowed: bool,
    cases: HashMap<Key, Case>,
    swept: f64,
}

impl<'a> Watch<'a> {
    pub fn new(pack: &'a Pack, name: &'a str, check: Check) -> Self {
        Self { pack, name, check, confirmed: false, overflowed: false, cases: HashMap::new(), swept: f64::MIN }
    }

    pub fn see(&mut self, packet: &Packet) {
        if !self.cases.is_empty() && self.check.until.as_ref().is_some_and(|until| until.holds(packet)) {
            self.end(packet);
        }
        if !self.check.when.holds(packet) {
            return;
        }
        let key = key(&self.check.by, packet);
        if self.cases.len() >= CASES && !self.cases.contains_key(&key) && !self.evict_expired_cases(packet.time) {
            self.overflowed = true;
            return;
        }
        let case = self.cases.entry(key).or_default();
        case.see(&self.check, packet);
        self.confirmed |= matches!(self.check.rule, Rule::Differ { .. }) && case.speakers() > 1;
    }

    /// Each fault with its segment, in no order.
    pub fn outcomes(&self, end: f64) -> impl Iterator<Item = (&str, Course, &[SenderSample])> {
        self.cases.iter().filter_map(move |((segment, _), case)| {
            case.outcome(&self.check, end).map(|(course, witnesses)| (segment.as_str(), course, witnesses))
        })
    }

    /// Whether the check has seen requests but no reply.
    pub fn is_waiting(&self) -> bool {
        matches!(self.check.rule, Rule::Unanswered { .. }) && !self.confirmed && !self.cases.is_empty()
    }

    /// Whether a case has fewer matches than the rule's `count`, and no `until` packet has cleared it.
    pub fn is_suspicious(&self) -> bool {
        let can_end = matches!(self.check.rule, Rule::Match { .. }) && self.check.until.is_some();
        can_end && self.cases.values().any(Case::is_undecided)
    }

    /// Ends the cases that `packet` answers. Each value of the last key field is tried, as a Hello lists many
    /// neighbours.
    fn end(&mut self, packet: &Packet) {
        let fields = self.check.until_by.as_ref().unwrap_or(&self.check.by);
        let mut key = key(fields, packet);
        let others = fields.last().into_iter().flat_map(|field| packet.values(field).skip(1));
        for other in [None].into_iter().chain(others.map(Some)) {
            if let (Some(last), Some(other)) = (key.1.last_mut(), other) {
                other.clone_into(last);
            }
            let Some(case) = self.cases.get_mut(&key) else { continue };
            case.end(&self.check, packet.time);
            self.confirmed |= matches!(self.check.rule, Rule::Unanswered { .. });
            if case.is_spent(&self.check, packet.time) {
                self.cases.remove(&key);
            }
        }
    }

    /// Evicts expired cases and returns whether another fits. Runs at most once per capture second, to stay fast in a
    /// flood.
    fn evict_expired_cases(&mut self, now: f64) -> bool {
        if (now - self.swept).abs() >= 1.0 {
            self.swept = now;
            self.cases.retain(|_, case| !case.is_spent(&self.check, now));
        }
        self.cases.len() < CASES
    }
}

fn key(fields: &[Field], packet: &Packet) -> Key {
    let first = |field| packet.values(field).next().unwrap_or_default().to_owned();
    (packet.segment.clone(), fields.iter().map(first).collect())
}
