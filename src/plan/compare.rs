//! Compares the fields of the nodes that are kept.

use std::collections::BTreeSet;

use super::draft::PlannerState;
use super::field::{self, Setting};
use super::graph::{Drift, Hold};
use super::ledger::{self, Entry};
use super::member::{Change, ManagedNode};
use super::options::Release;
use super::step::Verb;
use super::verdict::{self, Cause, Verdict};
use crate::model::{
    Digest, Field, FieldKey, LiveNode, NodeRecord, NodeType, Power, Record, Value, config, property, secret,
};

/// The result of comparing one field.
enum Finding {
    Nothing,
    /// No step is needed; only this record update.
    Record(Entry),
    Change(Change),
    Drift(String),
    Held(Hold),
}

pub fn nodes(draft: &mut PlannerState) {
    for index in 0..draft.members.len() {
        node(draft, index);
        keep_running(draft, index);
    }
}

fn node(draft: &mut PlannerState, index: usize) {
    let member = &draft.members[index];
    let (Some(live), Some((_, last))) = (member.staying(), &member.last) else { return };
    let comparison = Comparison { draft, member, live, last };
    let findings: Vec<_> = comparison.keys().into_iter().map(|key| (comparison.field(&key), key)).collect();
    let mut entries = comparison.finished();

    let member = &mut draft.members[index];
    for (finding, key) in findings {
        match finding {
            Finding::Nothing => {}
            Finding::Record(entry) => entries.push(entry),
            Finding::Change(change) => drop(member.changes.insert(key, change)),
            Finding::Drift(reason) => {
                let target = member.name().to_owned();
                draft.plan.drift.push(Drift { target, reason, is_power: key == FieldKey::Power });
            }
            Finding::Held(hold) => draft.plan.hold(verb(&key), member.name(), &hold),
        }
    }
    ledger::enter(&mut draft.record, &entries, None);
}

/// One node's desired, recorded and live state.
struct Comparison<'c> {
    draft: &'c PlannerState<'c>,
    member: &'c ManagedNode<'c>,
    live: &'c LiveNode,
    last: &'c NodeRecord,
}

impl Comparison<'_> {
    /// The fields that this run compares.
    fn keys(&self) -> BTreeSet<FieldKey> {
        let Self { draft, member, .. } = self;
        let compared = |key: &&FieldKey| match key {
            _ if !member.covers(key) || draft.masks_field(member, key) => false,
            FieldKey::Origin => false,
            FieldKey::Power => !draft.stays_closed() && member.node.node_type.has_power() && !member.has_old_type(),
            FieldKey::Name | FieldKey::Position => true,
            // If a rebuild is held, the remaining fields apply to the replacement node, not the live one.
            _ => member.hold.is_none(),
        };
        let once_declared =
            self.last.fields.iter().filter(|(_, field)| field.said != Digest::UNDECLARED).map(|(key, _)| key);
        // A reset clears the config of a VPCS host even if the lab file declares none.
        let resets = draft.options.reset && member.targeted && member.node.node_type == NodeType::Vpcs;
        let all = member.desired.said.keys().chain(once_declared).chain(resets.then_some(&FieldKey::Config));
        all.filter(compared).cloned().collect()
    }

    /// Returns record updates for pending operations that the live state shows as complete.
    fn finished(&self) -> Vec<Entry> {
        let (live, pending) = (self.live, &self.last.pending);
        let mut entries = vec![Entry::Created(live.id)];
        if pending.create && live.description.name != self.last.name {
            entries.push(Entry::Renaming(live.id));
        }
        if pending.volumes && self.member.desired.spec.files.is_empty() {
            entries.push(Entry::PendingVolumes(live.id, false));
        }
        if pending.power == Some(live.power) {
            entries.push(Entry::PendingPower(live.id, None));
        }
        if live.power != Power::Started || self.draft.options.no_wait && self.member.targeted {
            entries.push(Entry::PendingWait(live.id, false));
        }
        entries
    }

    fn field(&self, key: &FieldKey) -> Finding {
        let Self { draft, member, live, .. } = self;
        let (is_declared, last) = (member.desired.said.contains_key(key), self.last.fields.get(key));
        let record = |field| Finding::Record(Entry::Field(live.id, key.clone(), field));
        let Some(setting) = member.desired.wanted(key) else { return record(None) };
        let (want, have) = (draft.digest(member, &setting), self.have(key));
        let verdict = match &setting {
            Setting::Config(text) if member.node.node_type.types_config() => match self.typed_config(text, want) {
                Ok(verdict) => verdict,
                Err(hold) => return Finding::Held(hold),
            },
            Setting::Property(value) if self.has_property(key, value) => Verdict::Agreed,
            Setting::Name(_) => self.name(want, have),
            Setting::File(_) | Setting::Config(_) if is_declared && self.last.pending.volumes => {
                Verdict::Change(Cause::Unfinished)
            }
            _ => self.judge(key, want, have),
        };
        match verdict {
            Verdict::Change(_) if *key == FieldKey::Position && live.locked && !draft.options.overwrite => {
                Finding::Held(verdict::locked())
            }
            Verdict::Agreed | Verdict::Unchanged if !is_declared => record(None),
            Verdict::Agreed if *key == FieldKey::Name => Finding::Record(Entry::Named(live.id, member.name().into())),
            Verdict::Agreed => record(Some(Field { said: want, seen: have })),
            Verdict::Unchanged => Finding::Nothing,
            Verdict::Change(_) if !is_declared && last.is_none() => {
                Finding::Change(Change { setting, cause: Cause::Drift, said: None })
            }
            Verdict::Change(cause) => Finding::Change(Change { setting, cause, said: is_declared.then_some(want) }),
            Verdict::Leave => Finding::Drift(drift(key, field::live(key, live))),
            Verdict::Conflict if last == Some(&Field::default()) => Finding::Held(Hold::new(
                format!("its `{key}` is not the file's, and labctl did not write it"),
                Release::Overwrite,
            )),
            Verdict::Conflict => Finding::Held(verdict::conflict(format!("its `{key}`"))),
        }
    }

    /// Returns the digest of the live value. If `pending.power` is set, it is used as the observed power state, so an
    /// interrupted transition is not reported as drift.
    fn have(&self, key: &FieldKey) -> Digest {
        match (key, self.last.pending.power) {
            (FieldKey::Power, Some(power)) => self.draft.digest(self.member, &Setting::Power(power)),
            _ => self.draft.observe(key, self.live),
        }
    }

    fn has_property(&self, key: &FieldKey, want: &Value) -> bool {
        matches!(field::live(key, self.live), Some(Setting::Property(have)) if property::satisfies(&have, want))
    }

    fn judge(&self, key: &FieldKey, want: Digest, have: Digest) -> Verdict {
        // For a field that was never applied, the last seen value defaults to that of an unmodified node.
        let untouched = || match (key, self.member.desired.undeclared(key)) {
            (FieldKey::File(_), _) => self.draft.record.digest(""),
            (FieldKey::Symbol, _) | (_, None) => have,
            (_, Some(setting)) => self.draft.digest(self.member, &setting),
        };
        let last = self.last.fields.get(key).copied();
        let last = last.unwrap_or_else(|| Field { said: Digest::UNDECLARED, seen: untouched() });
        verdict::judge(want, have, last, field::nature(key), self.draft.options)
    }

    fn name(&self, want: Digest, have: Digest) -> Verdict {
        let (draft, pending) = (self.draft, &self.last.pending);
        match self.judge(&FieldKey::Name, want, have) {
            Verdict::Agreed if field::unmangled_config(self.live).is_none() => Verdict::Agreed,
            Verdict::Agreed => Verdict::Change(Cause::Unfinished),
            _ if pending.rename || pending.create => Verdict::Change(Cause::Unfinished),
            // The node was renamed in GNS3 to a name that the lab file assigns to another node.
            Verdict::Leave if draft.options.overwrite && draft.lab.node(&self.live.description.name).is_some() => {
                Verdict::Change(Cause::Both)
            }
            verdict => verdict,
        }
    }

    /// Compares a console-typed config with the record. It cannot be read back, and typing can only add lines.
    fn typed_config(&self, text: &str, want: Digest) -> Result<Verdict, Hold> {
        let last = self.last.fields.get(&FieldKey::Config);
        if last.is_some_and(|last| last.said == want) {
            return Ok(Verdict::Unchanged);
        }
        if last == Some(&Field::default()) && !self.draft.options.overwrite {
            let reason = "labctl did not type the config that it has, and cannot compare it";
            return Err(Hold::new(reason, Release::Overwrite));
        }
        let mut lines = typed_lines(&self.draft.record, self.member, text).into_iter();
        if !self.last.typed.iter().all(|old| lines.any(|new| new == *old)) {
            let reason = "a line was changed or taken out of its config, which typing cannot undo";
            return Err(Hold::new(reason, Release::Replace(self.member.name().to_owned())));
        }
        Ok(Verdict::Change(Cause::File))
    }
}

pub fn typed_lines(record: &Record, member: &ManagedNode, text: &str) -> Vec<Digest> {
    let lines = config::meaning(text, member.node.node_type, member.name());
    // A new host name replaces the old one, so it never needs a rebuild.
    lines.iter().filter(|line| !line.starts_with("hostname ")).map(|line| record.digest(line)).collect()
}

fn drift(key: &FieldKey, found: Option<Setting>) -> String {
    match (key, found) {
        (FieldKey::Config, _) => "its config was saved in GNS3".to_owned(),
        (FieldKey::Position, _) => "moved in GNS3".to_owned(),
        (FieldKey::File(_), _) | (_, None) => format!("`{key}` was changed in GNS3"),
        (_, Some(found)) => format!("`{key}` is {} in GNS3", secret::mask_setting(&key.to_string(), &found.shown())),
    }
}

/// Under `DriftPolicy::Keep`, holds changes that would stop a running node, unless `--restart` is given.
fn keep_running(draft: &mut PlannerState, index: usize) {
    let member = &draft.members[index];
    let running = member.live.is_some_and(|live| live.power != Power::Stopped);
    if !draft.options.keeps() || draft.options.restart || !running || member.final_power() == Power::Stopped {
        return;
    }
    let needs_stop = |key: &&FieldKey| member.needs_stop(key, draft.live.version);
    for key in member.changes.keys().filter(needs_stop).cloned().collect::<Vec<_>>() {
        let hold = Hold::new(format!("it is running, and a new `{key}` needs it stopped"), Release::Restart);
        let member = &mut draft.members[index];
        draft.plan.hold(verb(&key), member.name(), &hold);
        member.changes.remove(&key);
        member.hold = Some(hold);
    }
}

pub fn verb(key: &FieldKey) -> Verb {
    match key {
        FieldKey::Name => Verb::Rename,
        FieldKey::Config | FieldKey::File(_) => Verb::Configure,
        _ => Verb::Update,
    }
}
