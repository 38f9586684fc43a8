//! The state of one check for one key, such as an address or a pair of routers, and the evaluation of its rule.

use std::collections::VecDeque;
use std::mem;

use super::check::{Check, Rule};
use super::packet::{Field, Packet};

const SAMPLE_SIZE: usize = 32;
/// The number of frames kept per sender: the first `FRAMES - 1` and the latest.
const FRAMES: usize = 5;

/// What one speaker sent.
#[derive(Clone, Default)]
pub struct SenderSample {
    pub speaker: String,
    /// The latest occurrences of each of [`Check::recorded`].
    pub values: Vec<Vec<String>>,
    pub frames: Vec<u64>,
    pub packets: u64,
    last: f64,
    /// The previous `values`, and the time at which they were last sent.
    former: (Vec<Vec<String>>, f64),
    /// How many consecutive times the sender has switched back to the values in `former`.
    returns: u32,
}

#[derive(Default)]
pub struct Case {
    /// One sample per sender, with the most recent sender last.
    witnesses: Vec<SenderSample>,
    /// Packets since the case began, or sender changes for `Rule::Conflict`.
    count: u64,
    recent: VecDeque<f64>,
    /// The time of the first packet in `count`.
    first: f64,
    last: f64,
    /// The first and last times at which the rule was met.
    met: Option<(f64, f64)>,
    /// The sender samples of a fault that has since recovered.
    past: Option<Vec<SenderSample>>,
}

/// The state of a fault at the end of the capture.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Course {
    Ongoing,
    /// The fault has not recurred within `Check::live`, but no packet showed a recovery.
    Silent,
    Recovered,
}

impl Case {
    pub fn see(&mut self, check: &Check, packet: &Packet) {
        let (now, live) = (packet.time, check.live.0);
        let pause = now - self.last;
        let is_met = match &check.rule {
            Rule::Match { count } => self.count_in(check, packet) >= *count,
            Rule::Unanswered { tries, .. } => {
                if pause > live && self.met.is_none() {
                    self.clear();
                }
                self.count_in(check, packet) >= *tries
            }
            Rule::Rate { count, window, burst } => {
                self.recent.retain(|time| now - time <= window.0);
                if self.recent.is_empty() && self.met.is_none() {
                    self.clear();
                }
                if self.count_in(check, packet) == 1 || burst.is_none_or(|burst| pause > burst.0) {
                    self.recent.push_front(now);
                    self.recent.truncate(*count);
                }
                self.recent.len() == *count
            }
            Rule::Differ { overlap, .. } => {
                let before = self.met.map(|_| self.witnesses.clone());
                self.witnesses.retain(|witness| now - witness.last <= live);
                self.record(check, packet);
                let differ = |a: &SenderSample| self.witnesses.iter().any(|b| !a.agrees(b, check, *overlap));
                let is_met = self.witnesses.iter().any(differ);
                if !is_met && before.is_some() {
                    (self.past, self.met) = (before, None);
                }
                is_met
            }
            Rule::Conflict { turns, together } => {
                let is_over = |witness: &SenderSample| now - witness.last > live;
                if self.witnesses.iter().filter(|witness| !is_over(witness)).count() < self.witnesses.len().min(2) {
                    // Keep the last sender if it is still active, because a later packet may conflict with it.
                    let holder = self.witnesses.last().filter(|witness| !is_over(witness)).cloned();
                    self.end(check, now);
                    self.witnesses.extend(holder);
                }
                let speaker = packet.text(&check.speaker);
                let is_turn = self.witnesses.last().is_some_and(|witness| witness.speaker != speaker);
                self.record(check, packet);
                self.count += u64::from(is_turn);
                is_turn && (self.count >= *turns || together.is_some_and(|together| pause <= together.0))
            }
        };
        self.last = now;
        if is_met {
            self.met = Some((self.met.map_or(now, |(first, _)| first), now));
        }
    }

    /// Resets the case after a reply or recovery packet. The samples of a confirmed fault move to `past`.
    pub fn end(&mut self, check: &Check, now: f64) {
        if self.stands(check, now) {
            self.past = Some(mem::take(&mut self.witnesses));
        }
        self.clear();
    }

    pub fn speakers(&self) -> usize {
        self.witnesses.len()
    }

    /// Whether some packets have been counted but the rule is not yet met.
    pub fn is_undecided(&self) -> bool {
        self.count > 0 && self.met.is_none()
    }

    /// Whether the case can be evicted without losing a finding.
    pub fn is_spent(&self, check: &Check, now: f64) -> bool {
        self.met.is_none() && self.past.is_none() && (self.witnesses.is_empty() || now - self.last > check.live.0)
    }

    pub fn outcome(&self, check: &Check, end: f64) -> Option<(Course, &[SenderSample])> {
        // A capture file can end at the last retry, so also accept retries that span at least `grace`.
        let has_waited = matches!(check.rule, Rule::Unanswered { grace, .. } if self.last - self.first >= grace.0);
        match self.met.filter(|_| has_waited || self.stands(check, end)) {
            Some((_, last)) => {
                // A `Match` fault with `until` stays ongoing until a packet matches `until`, regardless of `live`.
                let holds = matches!(check.rule, Rule::Match { .. }) && check.until.is_some();
                let course = if holds || end - last <= check.live.0 { Course::Ongoing } else { Course::Silent };
                Some((course, &self.witnesses))
            }
            None => Some((Course::Recovered, self.past.as_deref()?)),
        }
    }

    fn stands(&self, check: &Check, now: f64) -> bool {
        match (self.met, &check.rule) {
            (Some((first, _)), Rule::Unanswered { grace, .. }) => now - first >= grace.0,
            (met, _) => met.is_some(),
        }
    }

    fn clear(&mut self) {
        *self = Self { past: self.past.take(), last: self.last, ..Self::default() };
    }

    fn count_in(&mut self, check: &Check, packet: &Packet) -> u64 {
        self.record(check, packet);
        if self.count == 0 {
            self.first = packet.time;
        }
        self.count += 1;
        self.count
    }

    fn record(&mut self, check: &Check, packet: &Packet) {
        let speaker = packet.text(&check.speaker);
        let mut witness = match self.witnesses.iter().position(|witness| witness.speaker == speaker) {
            Some(index) => self.witnesses.remove(index),
            None => SenderSample { speaker: speaker.to_owned(), ..SenderSample::default() },
        };
        let is_kept = |(field, kept): (&Field, &Vec<String>)| packet.values(field).eq(kept);
        if witness.values.is_empty() && check.recorded().next().is_some()
            || !check.recorded().zip(&witness.values).all(is_kept)
        {
            let values = check.recorded().map(|it| packet.values(it).map(str::to_owned).collect()).collect();
            witness.returns = if values == witness.former.0 { witness.returns + 1 } else { 0 };
            witness.former = (mem::replace(&mut witness.values, values), witness.last);
            // Drop the earlier frames, so that the listed frames contain the reported values.
            if !check.compared().is_empty() {
                (witness.frames, witness.packets) = (Vec::new(), 0);
            }
        }
        witness.frames.truncate(FRAMES - 1);
        witness.frames.push(packet.frame);
        witness.packets += 1;
        witness.last = packet.time;
        if self.witnesses.len() == SAMPLE_SIZE {
            self.witnesses.remove(0);
        }
        self.witnesses.push(witness);
    }
}

impl SenderSample {
    fn agrees(&self, other: &Self, check: &Check, overlap: bool) -> bool {
        let same = |(a, b): (&Vec<String>, &Vec<String>)| a == b || overlap && a.iter().any(|value| b.contains(value));
        let compared = check.compared().len();
        self.current(check).any(|a| other.current(check).any(|b| a.iter().zip(b).take(compared).all(same)))
    }

    /// Yields `values`, and also `former` while the sender alternates between them (two processes or two keys).
    fn current(&self, check: &Check) -> impl Iterator<Item = &Vec<Vec<String>>> {
        let (former, sent) = &self.former;
        let alternates = self.returns >= 1 && self.packets == 1 && self.last - sent <= check.live.0;
        [&self.values].into_iter().chain(alternates.then_some(former))
    }
}
