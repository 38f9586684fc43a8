//! Runs every check over the rows of one tshark pass.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::time::Duration;

use tokio::time::timeout;

use super::census::ProtocolStats;
use super::names::Neighbours;
use super::packet::{Columns, Packet};
use super::report::Wording;
use super::slices::{self, Slices};
use super::watch::{CASES, Watch};
use super::{Analysis, CaptureFile, Error, Finding, Names, Pack, Packs, Result, Severity, Tshark, Verdict, tshark};

/// The packet count of one ping with its ARP exchange.
const FEWEST_PACKETS: u64 = 4;
/// How many hello periods the capture must span to conclude that a sender has no peer.
const PERIODS: f64 = 3.0;
const FINDINGS_OF_A_CHECK: usize = 10;
const STACKS: usize = 1024;
/// tshark's settings that cost time for each packet, and only add to what Wireshark shows.
const UNUSED_WORK: [&str; 6] = [
    "ip.summary_in_tree",
    "ipv6.summary_in_tree",
    "tcp.summary_in_tree",
    "udp.summary_in_tree",
    "ip.use_geoip",
    "ipv6.use_geoip",
];

/// What to look for in a capture.
pub struct Diagnosis<'a> {
    pub packs: &'a Packs,
    /// The packs whose checks run. Empty means all packs.
    pub only: Vec<&'a Pack>,
    pub names: Names,
    /// Set for a live capture. A file does not record the idle time before and after its packets.
    pub listened: Option<Listened>,
}

/// The duration of a live capture.
#[derive(Clone, Copy, Debug, Default)]
pub struct Listened {
    pub in_all: Duration,
    pub after_last_packet: Duration,
}

impl Diagnosis<'_> {
    /// Runs the checks. Those that need a field that this tshark lacks are left out, with a notice.
    pub async fn run(&self, tshark: &Tshark, file: &CaptureFile) -> Result<Analysis> {
        let pass = async |lacking: &[String]| self.pass(tshark, Slices::of(file, slices::PACKETS)?, lacking).await;
        let passes = async {
            match pass(&[]).await {
                Err(Error::UnknownFields { names, .. }) => pass(&names).await,
                outcome => outcome,
            }
        };
        timeout(tshark.limit, passes).await.map_err(|_| Error::TimedOut(tshark.limit))?
    }

    pub(super) async fn pass(&self, tshark: &Tshark, mut slices: Slices, lacking: &[String]) -> Result<Analysis> {
        let mut engine = Engine::new(self, lacking);
        while let Some(slice) = slices.next()? {
            tshark.read(&slice, &engine.arguments(), |row| engine.see(row)).await?;
        }
        if engine.packets == 0 && self.listened.is_none() {
            return Err(Error::Empty);
        }
        engine.notices.extend(slices.is_cut_short.then(|| "the last packet is cut short, and was left out".to_owned()));
        Ok(engine.finish())
    }
}

pub(super) struct Engine<'a> {
    diagnosis: &'a Diagnosis<'a>,
    columns: Columns,
    /// The statistics and running checks of each pack.
    packs: Vec<(ProtocolStats<'a>, Vec<Watch<'a>>)>,
    /// Caches the packs and checks that apply to each protocol stack.
    stacks: HashMap<String, DispatchList>,
    neighbours: Neighbours,
    packets: u64,
    /// The earliest and latest time.
    span: Option<(f64, f64)>,
    notices: Vec<String>,
}

/// The packs and checks that apply to a packet, as indexes into [`Engine::packs`].
#[derive(Default)]
struct DispatchList {
    packs: Vec<usize>,
    watches: Vec<(usize, usize)>,
}

impl<'a> Engine<'a> {
    pub fn new(diagnosis: &'a Diagnosis<'a>, lacking: &[String]) -> Self {
        let (mut columns, mut notices, mut packs) = (Columns::default(), Vec::new(), Vec::new());
        let is_wanted =
            |pack: &&Pack| diagnosis.only.is_empty() || diagnosis.only.iter().any(|it| it.name == pack.name);
        for pack in diagnosis.packs.all().iter().filter(is_wanted) {
            let mut watches = Vec::new();
            for (name, check) in &pack.checks {
                let mut check = check.clone();
                if let Some(field) = check.fields_mut().find(|field| lacking.contains(&field.name)) {
                    notices.push(format!("the check {name} did not run: this tshark has no field `{}`", field.name));
                    continue;
                }
                check.fields_mut().for_each(|field| columns.bind(field));
                watches.push(Watch::new(pack, name, check));
            }
            packs.push((ProtocolStats::new(pack), watches));
        }
        let (stacks, neighbours) = Default::default();
        Self { diagnosis, columns, packs, stacks, neighbours, packets: 0, span: None, notices }
    }

    pub fn arguments(&self) -> Vec<String> {
        let mut arguments = tshark::printing(self.columns.printed(), None);
        arguments.extend(UNUSED_WORK.iter().flat_map(|setting| ["-o".to_owned(), format!("{setting}:FALSE")]));
        arguments
    }

    pub fn see(&mut self, row: &str) {
        let Some(packet) = Packet::parse(row, self.packets + 1, &self.columns) else { return };
        self.packets += 1;
        let (first, last) = self.span.unwrap_or((packet.time, packet.time));
        self.span = Some((first.min(packet.time), last.max(packet.time)));
        if let Some((ip, mac)) = packet.neighbour {
            self.neighbours.add(ip, mac);
        }
        if !self.stacks.contains_key(packet.layers) {
            if self.stacks.len() == STACKS {
                self.stacks.clear();
            }
            self.stacks.insert(packet.layers.to_owned(), self.dispatch_list(packet.layers));
        }
        let dispatch_list = &self.stacks[packet.layers];
        for &pack in &dispatch_list.packs {
            self.packs[pack].0.count(packet.source);
        }
        for &(pack, watch) in &dispatch_list.watches {
            self.packs[pack].1[watch].see(&packet);
        }
    }

    fn dispatch_list(&self, layers: &str) -> DispatchList {
        let has = |wanted: &str| layers.split(':').any(|layer| layer == wanted);
        let mut dispatch_list = DispatchList::default();
        for (pack, (census, watches)) in self.packs.iter().enumerate() {
            let applies = census.pack.layers().into_iter().any(has);
            dispatch_list.packs.extend(applies.then_some(pack));
            let sees = |watch: &usize| watches[*watch].check.layer.as_deref().map_or(applies, has);
            dispatch_list.watches.extend((0..watches.len()).filter(sees).map(|watch| (pack, watch)));
        }
        dispatch_list
    }

    pub fn finish(mut self) -> Analysis {
        let listened = self.diagnosis.listened.unwrap_or_default();
        let (first, last) = self.span.unwrap_or_default();
        let seconds = (last - first).max(listened.in_all.as_secs_f64());
        let names = self.diagnosis.names.with(&self.neighbours);
        let findings = self.findings(&names, last + listened.after_last_packet.as_secs_f64());
        self.packs.retain(|(census, watches)| census.packets > 0 || watches.iter().any(Watch::is_waiting));
        let doubts = self.doubts(seconds, &findings);
        let verdict = match findings.first().map(|finding| finding.severity) {
            Some(Severity::Major | Severity::Critical) => Verdict::Faulty,
            Some(Severity::Minor) => Verdict::Degraded,
            _ if doubts.is_empty() => Verdict::Healthy,
            _ => Verdict::Inconclusive,
        };
        Analysis {
            verdict,
            packets: self.packets,
            seconds: (seconds * 1000.0).round() / 1000.0,
            protocols: self.packs.iter().filter_map(|(census, _)| census.report(&names)).collect(),
            findings,
            doubts: if verdict == Verdict::Faulty { Vec::new() } else { doubts },
            notices: self.notices,
        }
    }

    fn findings(&mut self, names: &Names, end: f64) -> Vec<Finding> {
        let watches = || self.packs.iter().flat_map(|(_, watches)| watches);
        let outcomes = || watches().flat_map(|watch| watch.outcomes(end).map(move |outcome| (watch.name, outcome)));
        let causes: HashSet<_> = outcomes().map(|(name, (segment, course, _))| (name, segment, course)).collect();
        let order = |finding: &Finding| (Reverse(finding.severity), !finding.ongoing, finding.frames.clone());
        let mut findings = Vec::new();
        for watch in watches() {
            let wording = Wording { packs: self.diagnosis.packs, names, watch };
            let explains = |name: &str, segment, course| causes.contains(&(name, segment, course));
            let mut own: Vec<_> = (watch.outcomes(end))
                .filter(|&(segment, course, _)| {
                    !watch.check.explained_by.iter().any(|it| explains(it, segment, course))
                })
                .map(|(segment, course, witnesses)| wording.finding(segment, course, witnesses))
                .collect();
            own.sort_by_cached_key(order);
            let mut said = HashSet::new();
            own.retain(|finding| said.insert(finding.message.clone()));
            if own.len() > FINDINGS_OF_A_CHECK {
                let more = own.split_off(FINDINGS_OF_A_CHECK).len();
                self.notices.push(format!("{more} more findings of {} are not shown", watch.name));
            }
            findings.extend(own);
        }
        findings.sort_by_cached_key(order);
        findings
    }

    fn doubts(&self, seconds: f64, findings: &[Finding]) -> Vec<String> {
        if self.packets == 0 {
            return vec!["the capture is empty: no packet crossed the link".to_owned()];
        }
        let is_seen = |pack: &Pack| self.packs.iter().any(|(census, _)| census.pack.name == pack.name);
        let unseen = self.diagnosis.only.iter().filter(|pack| !is_seen(pack));
        let mut doubts: Vec<_> = unseen.map(|pack| format!("no packet matches `{}`", pack.filter)).collect();
        let mut is_any_judged = false;
        for (census, watches) in &self.packs {
            let needed = census.pack.period.map(|period| period.0 * PERIODS);
            let is_judged = watches.iter().any(|watch| watch.confirmed) || needed.is_some_and(|it| seconds >= it);
            is_any_judged |= is_judged;
            if let Some(needed) = needed.filter(|_| !is_judged) {
                doubts.push(format!("to judge {} takes two speakers or {needed} s of traffic", census.pack.name));
            }
            for watch in watches {
                let name = watch.name;
                let is_named = findings.iter().any(|finding| finding.rule == name);
                if watch.is_waiting() && !is_named {
                    doubts.push(format!("{name} saw no answer, but too few requests to be sure"));
                }
                if watch.is_suspicious() && !is_named {
                    doubts.push(format!("{name} saw a sign of its fault, but too few to be sure"));
                }
                if watch.overflowed {
                    doubts.push(format!("{name} follows {CASES} subjects at once, and there were more"));
                }
            }
        }
        if self.packets < FEWEST_PACKETS {
            doubts.push(format!("it takes {FEWEST_PACKETS} packets or more to judge a link"));
        } else if !is_any_judged && doubts.is_empty() {
            doubts.push("no check saw both sides of an exchange".to_owned());
        }
        doubts
    }
}
