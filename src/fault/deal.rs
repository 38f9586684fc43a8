//! Selects faults that are new to a student, injects them, and keeps those that break a test.

use std::collections::{HashMap, HashSet};
use std::net::Ipv4Addr;
use std::path::PathBuf;

use serde::Serialize;
use sha2::{Digest, Sha256};
use tokio_util::sync::CancellationToken;
use tracing::instrument::WithSubscriber;
use tracing::subscriber::NoSubscriber;
use uuid::Uuid;

use super::proof::{self, Baseline};
use super::site::{Kind, Scene, Site};
use super::{Case, Catalog, Difficulty, Ending, Entry, Error, Fault, History, Label, Stage, draft, history};
use crate::model::{Live, Mask};

/// The maximum number of sites to try per fault. `PLACES_WHEN_NAMED` applies when `Request::key` is set.
const PLACES: usize = 4;
const PLACES_WHEN_NAMED: usize = 32;
/// The maximum number of ping tests generated for a lab that has no tests.
const MOST_PINGS: usize = 24;

/// Which faults to inject.
#[derive(Clone, Debug)]
pub struct Request {
    pub key: Option<String>,
    /// Any type when empty.
    pub types: Vec<String>,
    pub difficulty: Option<Difficulty>,
    /// Keys to exclude, in addition to those already assigned to the student.
    pub exclude: Vec<String>,
    pub count: usize,
    /// The same seed, lab and history give the same faults. Random when `None`.
    pub seed: Option<u64>,
    /// Once cancelled, the faults that have no ticket yet are undone.
    pub interrupt: CancellationToken,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            key: None,
            types: Vec::new(),
            difficulty: None,
            exclude: Vec::new(),
            count: 1,
            seed: None,
            interrupt: CancellationToken::new(),
        }
    }
}

/// The student's view of a fault. It omits the fault's key and location.
#[derive(Clone, Debug, Serialize)]
pub struct Ticket {
    pub ticket: String,
    pub symptom: String,
    pub difficulty: Difficulty,
    /// Whether a test passed before the injection and failed after it.
    pub verified: bool,
    pub failing: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct InjectionResult {
    pub project: String,
    pub tickets: Vec<Ticket>,
    /// `Request::count` minus the number injected. Nonzero if the candidates ran out.
    pub short_by: usize,
}

impl Ticket {
    pub fn of(case: &Case) -> Self {
        let failing = case.broke.clone().unwrap_or_default();
        let (symptom, difficulty) = (case.fault.symptom.clone(), case.fault.label.difficulty);
        Self { ticket: case.ticket(), symptom, difficulty, verified: !failing.is_empty(), failing }
    }
}

impl Request {
    /// Returns the catalog entries that match this request.
    pub fn entries<'a>(&self, catalog: &'a Catalog) -> Result<Vec<&'a Entry>, Error> {
        for key in self.key.iter().chain(&self.exclude) {
            catalog.require("fault", key, |entry| &entry.issue_key)?;
        }
        self.types.iter().try_for_each(|name| catalog.require("type", name, |entry| &entry.fault_type))?;
        let wanted = |entry: &&Entry| {
            self.key.as_ref().is_none_or(|key| *key == entry.issue_key)
                && (self.types.is_empty() || self.types.contains(&entry.fault_type))
                && self.difficulty.is_none_or(|difficulty| difficulty == entry.difficulty)
                && !self.exclude.contains(&entry.issue_key)
        };
        Ok(catalog.entries().filter(wanted).collect())
    }
}

/// Returns the faults that match `request`, apply to the lab, and were never assigned to its student.
pub async fn unused(
    stage: &Stage<'_>,
    catalog: &Catalog,
    history: &History,
    request: &Request,
) -> Result<Vec<Label>, Error> {
    let Candidates { faults, .. } = Candidates::shuffle(stage, &stage.live().await?, catalog, request, &[]).await?;
    let cases = history.cases()?;
    let had = had(&cases, &stage.lab.student);
    let apply: HashSet<_> = faults.iter().map(|fault| &fault.label.issue_key).collect();
    let left = |entry: &&Entry| apply.contains(&entry.issue_key) && !had.contains(entry.issue_key.as_str());
    Ok(catalog.entries().filter(left).map(Entry::label).collect())
}

/// Injects faults and returns their tickets. Logging is off during injection, as requests would reveal the answer.
pub async fn deal(
    stage: &Stage<'_>,
    catalog: &Catalog,
    history: &History,
    request: &Request,
) -> Result<InjectionResult, Error> {
    let _turn = history.turn(stage.project.id).await?;
    let dealt =
        Box::pin(inject_under_lock(stage, catalog, history, request)).with_subscriber(NoSubscriber::new()).await?;
    for Ticket { ticket, .. } in &dealt.tickets {
        tracing::info!(target: "audit", project = dealt.project, action = %"inject", subject = ticket, result = "done");
    }
    Ok(dealt)
}

async fn inject_under_lock(
    stage: &Stage<'_>,
    catalog: &Catalog,
    history: &History,
    request: &Request,
) -> Result<InjectionResult, Error> {
    let (live, cases) = (stage.live().await?, history.cases()?);
    let Candidates { mut faults, pings } = Candidates::shuffle(stage, &live, catalog, request, &cases).await?;
    let had = had(&cases, &stage.lab.student);
    let is_had = |key: &String| had.contains(key.as_str());
    let any_had = faults.iter().any(|fault| is_had(&fault.label.issue_key)) || request.key.as_ref().is_some_and(is_had);
    faults.retain(|fault| !is_had(&fault.label.issue_key));
    if faults.is_empty() {
        return Err(if any_had { Error::CandidatesExhausted } else { Error::NoSite });
    }
    let devices = stage.devices(&live);
    for fault in &mut faults {
        stage.note_startup(fault, &devices).await?;
    }
    let faulty = cases.iter().any(|case| case.is_active_in(stage.project.id));
    let baseline = unless_interrupted(&request.interrupt, Baseline::take(stage, pings, faulty)).await?;
    let mut round =
        Round { stage, history, interrupt: &request.interrupt, baseline, faults, held: Vec::new(), tried: 0 };
    if let Err(error) = round.play(request.count).await {
        while !round.held.is_empty() {
            round.withdraw(error.to_string()).await?;
        }
        return Err(error);
    }
    if round.held.is_empty() {
        return Err(if round.tried == 0 { Error::CandidatesExhausted } else { Error::Harmless(round.tried) });
    }
    let mut tickets = Vec::new();
    for (mut case, broke) in round.held {
        case.confirm(broke)?;
        tickets.push(Ticket::of(&case));
    }
    Ok(InjectionResult {
        project: stage.lab.project_name(),
        short_by: request.count.saturating_sub(tickets.len()),
        tickets,
    })
}

/// The injectable faults, shuffled by the seed, and the pings that can detect them.
struct Candidates {
    faults: Vec<Fault>,
    pings: Vec<(String, Ipv4Addr)>,
}

impl Candidates {
    async fn shuffle(
        stage: &Stage<'_>,
        live: &Live,
        catalog: &Catalog,
        request: &Request,
        cases: &[Case],
    ) -> Result<Self, Error> {
        let (mut entries, devices) = (request.entries(catalog)?, stage.devices(live));
        let needs_configs = stage.lab.tests.is_empty() || entries.iter().any(|entry| entry.site != Kind::Port);
        let configs = if needs_configs { stage.configs(&devices).await } else { HashMap::new() };
        let scene = Scene::new(live.project.as_ref().ok_or(Error::Closed)?, &devices, &configs);
        let seed = request.seed.unwrap_or_else(|| Uuid::new_v4().as_u64_pair().1);
        let rank = |name: &str| <[u8; 32]>::from(Sha256::digest(format!("{seed} {} {name}", stage.lab.student)));
        entries.sort_by_cached_key(|entry| rank(&entry.issue_key));

        let (sites, taken) = (scene.sites(), taken(cases, stage));
        let places = if request.key.is_some() { PLACES_WHEN_NAMED } else { PLACES };
        let mut pings = scene.pings();
        pings.truncate(if stage.lab.tests.is_empty() { MOST_PINGS } else { 0 });
        // Confirming that a fault broke no test takes seconds, so sites on untested nodes sort last.
        let untested_nodes = scene.untested_nodes(&proof::tests_of(stage.lab, &pings));
        let is_idle = |site: &Site| site.nodes().any(|node| untested_nodes.contains(&node));
        let mut faults = Vec::new();
        for entry in entries {
            let mut order: Vec<&Site> = sites.iter().filter(|site| site.kind == entry.site).collect();
            order.sort_by_cached_key(|site| (is_idle(site), rank(&format!("{} {}", entry.issue_key, site.name()))));
            let free = |fault: &Result<Fault, Error>| fault.as_ref().map_or(true, |it| it.masks().is_disjoint(&taken));
            for fault in draft::faults(entry, order.into_iter()).filter(free).take(places) {
                faults.push(fault?);
            }
        }
        Ok(Self { faults, pings })
    }
}

/// One run of `inject` on one project.
struct Round<'a> {
    stage: &'a Stage<'a>,
    history: &'a History,
    interrupt: &'a CancellationToken,
    baseline: Baseline,
    faults: Vec<Fault>,
    /// The cases that this run has recorded and not withdrawn, with the tests that each broke.
    held: Vec<(Case, Vec<String>)>,
    tried: usize,
}

impl Round<'_> {
    /// Verifies each fault in isolation, as one fault could mask that another has no effect. Then injects them all.
    async fn play(&mut self, count: usize) -> Result<(), Error> {
        let stage = self.stage;
        let mut lifted = Vec::new();
        while self.held.len() < count {
            if self.interrupt.is_cancelled() {
                return Err(Error::Interrupted);
            }
            let Some(case) = self.draw()? else { break };
            let (id, fault) = (case.id, case.fault.clone());
            self.held.push((case, Vec::new()));
            stage.record_exercises(&[id], &[]).await?;
            self.tried += 1;
            if let Err(error) = stage.run(&fault.inject, false).await {
                self.withdraw(error.to_string()).await?;
                unless_interrupted(self.interrupt, self.baseline.wait_for_recovery(stage, &fault)).await?;
                continue;
            }
            let broke = unless_interrupted(self.interrupt, self.baseline.broken_by(stage, &fault)).await?;
            if broke.is_empty() && !self.baseline.has_no_tests() {
                self.withdraw("it broke no test".to_owned()).await?;
                unless_interrupted(self.interrupt, self.baseline.wait_for_recovery(stage, &fault)).await?;
                continue;
            }
            self.held.last_mut().into_iter().for_each(|(_, tests)| tests.clone_from(&broke));
            if self.held.len() < count && !self.baseline.has_no_tests() {
                stage.run(&fault.undo, false).await.map_err(|_| Error::RollbackFailed)?;
                unless_interrupted(self.interrupt, self.baseline.wait_for_recovery(stage, &fault)).await?;
                lifted.push(fault);
            }
        }
        for fault in lifted {
            stage.run(&fault.inject, false).await.map_err(|_| Error::NotTogether)?;
        }
        Ok(())
    }

    /// Records the next fault in the history: the first candidate with the fewest active cases in this lab.
    fn draw(&mut self) -> Result<Option<Case>, Error> {
        let Self { stage, faults, baseline, .. } = self;
        self.history.claim(|cases| {
            let (had, taken) = (had(cases, &stage.lab.student), taken(cases, stage));
            faults.retain(|fault| !had.contains(fault.label.issue_key.as_str()) && fault.masks().is_disjoint(&taken));
            let mut holders: HashMap<&str, usize> = HashMap::new();
            for case in cases.iter().filter(|case| case.is_active() && case.lab == stage.lab.name) {
                *holders.entry(&case.fault.label.issue_key).or_default() += 1;
            }
            let next = (0..faults.len()).min_by_key(|&index| holders.get(faults[index].label.issue_key.as_str()))?;
            Some(Case {
                id: Uuid::new_v4(),
                lab: stage.lab.name.clone(),
                student: stage.lab.student.clone(),
                project: stage.lab.project_name(),
                project_id: stage.project.id,
                injected_at: history::now(),
                fault: faults.remove(next),
                pings: baseline.pings.clone(),
                broke: None,
                revealed: 0,
                ended: None,
                remark: None,
                file: PathBuf::new(),
            })
        })
    }

    /// Undoes the most recent fault. If the undo fails, the case stays active for `fault resolve`.
    async fn withdraw(&mut self, why: String) -> Result<(), Error> {
        let Some((mut case, _)) = self.held.pop() else { return Ok(()) };
        self.stage.run(&case.fault.undo, false).await.map_err(|_| Error::RollbackFailed)?;
        case.end(Ending::Withdrawn, Some(why))?;
        self.stage.record_exercises(&[], &[case.id]).await
    }
}

/// Cancels `tests` on `interrupt`. Edits are never cancelled, so that they can be undone.
async fn unless_interrupted<T>(
    interrupt: &CancellationToken,
    tests: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    interrupt.run_until_cancelled(tests).await.unwrap_or(Err(Error::Interrupted))
}

fn had<'a>(cases: &'a [Case], student: &str) -> HashSet<&'a str> {
    let own = cases.iter().filter(|case| case.counts() && case.student == student);
    own.map(|case| case.fault.label.issue_key.as_str()).collect()
}

/// Returns the masks of the project's active faults. Faults must not overlap, so they can be undone in any order.
fn taken(cases: &[Case], stage: &Stage) -> std::collections::BTreeSet<Mask> {
    cases.iter().filter(|case| case.is_active_in(stage.project.id)).flat_map(|case| case.masks(stage.lab)).collect()
}
