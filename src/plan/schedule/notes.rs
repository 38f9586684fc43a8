//! Compares the notes on the canvas and adds their steps. Nothing depends on a note, so one pass does both.

use std::collections::{BTreeMap, HashMap};

use uuid::Uuid;

use super::Schedule;
use crate::model::{Digest, Field, LiveDrawing, NoteRecord, NoteSpec, Position};
use crate::plan::canonical;
use crate::plan::field::Setting;
use crate::plan::ledger::Entry;
use crate::plan::step::{Action, Detail, Step, Verb};
use crate::plan::verdict::{self, Cause, FieldCategory, Verdict};

/// How far above the nodes the notes with no `at` begin, and the height of one of their lines.
const MARGIN: i32 = 80;
const LINE_HEIGHT: i32 = 20;

impl Schedule<'_, '_> {
    pub(super) fn notes(&mut self, nodes: &[Position]) {
        let (draft, options) = (self.draft, self.draft.options);
        if !options.targets.is_empty() {
            return;
        }
        let drawings = draft.live.project.iter().flat_map(|project| &project.drawings);
        let mut foreign: BTreeMap<Uuid, &LiveDrawing> = drawings.map(|drawing| (drawing.id, drawing)).collect();
        let mut recorded: BTreeMap<_, _> =
            draft.record.notes.iter().map(|(name, last)| (name, (last, foreign.remove(&last.id)))).collect();
        let mut adoptable: HashMap<Digest, BTreeMap<Position, Vec<Uuid>>> = HashMap::new();
        for drawing in foreign.values().filter(|drawing| options.adopt && drawing.text.is_some()) {
            adoptable
                .entry(self.text_digest(drawing))
                .or_default()
                .entry(drawing.position)
                .or_default()
                .push(drawing.id);
        }
        let left = nodes.iter().map(|at| at.x).min().unwrap_or(0);
        let mut top = nodes.iter().map(|at| at.y).min().unwrap_or(0).saturating_sub(MARGIN);
        for spec in &draft.lab.notes {
            if spec.at.is_none() {
                let lines = i32::try_from(spec.text.lines().count() + 1).unwrap_or(1);
                top = top.saturating_sub(LINE_HEIGHT.saturating_mul(lines));
            }
            let (last, live) = recorded.remove(&spec.name).unzip();
            // Several drawings can have the same text, such as a port name, so prefer the one at `spec.at`.
            let mut same_text = || {
                let places = adoptable.get_mut(&draft.record.digest(&spec.text))?;
                let in_place = spec.at.and_then(|at| places.get_mut(&at)?.pop());
                in_place.or_else(|| places.values_mut().find_map(Vec::pop))
            };
            match live.flatten().or_else(|| foreign.remove(&same_text()?)) {
                Some(live) => self.change_note(spec, last.filter(|last| last.id == live.id), live),
                None => self.draw_note(spec, last, spec.at.unwrap_or(Position { x: left, y: top })),
            }
        }
        for (name, (last, live)) in recorded {
            match live {
                None => drop(self.record.notes.remove(name)),
                Some(live) if options.keeps() && !options.overwrite && self.text_digest(live) != last.text.seen => {
                    self.plan.hold(Verb::Delete, &label(name), &verdict::conflict("its text"));
                }
                Some(live) if live.locked && !options.overwrite => {
                    self.plan.hold(Verb::Delete, &label(name), &verdict::locked());
                }
                Some(live) => {
                    let step = Step::new(Action::Erase { name: label(name), id: live.id }, "no longer in the file");
                    self.add(step.with_post_updates([Entry::Note(name.clone(), None)]), Vec::new());
                }
            }
        }
        let mut pruned: Vec<_> = foreign.into_values().filter(|_| options.prune).collect();
        pruned.sort_by_key(|drawing| (drawing.position, &drawing.text));
        for drawing in pruned {
            let name = format!("drawing at {}", shown(drawing.position));
            if drawing.locked && !options.overwrite {
                self.plan.hold(Verb::Delete, &name, &verdict::locked());
            } else {
                self.add(Step::new(Action::Erase { name, id: drawing.id }, "not part of the lab; pruned"), Vec::new());
            }
        }
    }

    fn draw_note(&mut self, spec: &NoteSpec, last: Option<&NoteRecord>, position: Position) {
        let (options, name) = (self.draft.options, label(&spec.name));
        let entry = self.note_entry(spec, options.new_id("note", &spec.name), position);
        let reason = match last {
            None => Cause::New.reason(),
            Some(last) if last.pending => Cause::Unfinished.reason(),
            Some(_) if !options.keeps() => verdict::DELETED,
            Some(last) if last.text.said == entry.text.said => return self.plan.leave(&name, "deleted in GNS3"),
            Some(_) if options.overwrite => Cause::Both.reason(),
            Some(_) => return self.plan.hold(Verb::Create, &name, &verdict::deleted_and_changed()),
        };
        let step =
            Step::new(Action::Note { name, id: entry.id, text: spec.text.clone(), position, exists: false }, reason)
                .showing([Detail::value("text", None, &spec.text)])
                .with_pre_updates([Entry::Note(spec.name.clone(), Some(NoteRecord { pending: true, ..entry.clone() }))])
                .with_post_updates([Entry::Note(spec.name.clone(), Some(entry))]);
        self.add(step, Vec::new());
    }

    fn change_note(&mut self, spec: &NoteSpec, last: Option<&NoteRecord>, live: &LiveDrawing) {
        let name = label(&spec.name);
        let wanted = self.note_entry(spec, live.id, spec.at.unwrap_or(live.position));
        let last = NoteRecord { pending: false, ..last.unwrap_or(&wanted).clone() };
        let found_at = self.draft.record.digest(&canonical::format_position(live.position));
        let last_at = last.position.unwrap_or(Field { said: Digest::UNDECLARED, seen: found_at });
        let text =
            self.judge_note(&name, FieldCategory::Structure, wanted.text.said, self.text_digest(live), last.text);
        let mut place = match wanted.position {
            Some(want) => self.judge_note(&name, FieldCategory::Position, want.said, found_at, last_at),
            None => Verdict::Agreed,
        };
        if place.cause().is_some() && live.locked && !self.draft.options.overwrite {
            self.plan.hold(Verb::Update, &name, &verdict::locked());
            place = Verdict::Conflict;
        }
        let settles = |verdict| matches!(verdict, Verdict::Agreed | Verdict::Change(_));
        let entry = NoteRecord {
            text: if settles(text) { wanted.text } else { last.text },
            position: if settles(place) { wanted.position } else { last.position },
            ..last
        };
        let Some(cause) = text.cause().or(place.cause()) else {
            self.record.notes.insert(spec.name.clone(), entry);
            return;
        };
        self.record.notes.insert(spec.name.clone(), last);
        let (new_text, new_place) = (text.cause().map(|_| &spec.text), place.cause().and(spec.at));
        let text = new_text.or(live.text.as_ref()).cloned().unwrap_or_default();
        let position = new_place.unwrap_or(live.position);
        let step = Step::new(Action::Note { name, id: live.id, text, position, exists: true }, cause.reason())
            .showing(new_text.map(|text| Detail::value("text", live.text.clone(), text)))
            .showing(new_place.map(|at| Detail::value("at", Some(shown(live.position)), shown(at))));
        self.add(step.with_post_updates([Entry::Note(spec.name.clone(), Some(entry))]), Vec::new());
    }

    /// Compares a note's text or position, and adds any drift or hold to the plan.
    fn judge_note(&mut self, name: &str, nature: FieldCategory, want: Digest, have: Digest, last: Field) -> Verdict {
        let what = if nature == FieldCategory::Position { "its place" } else { "its text" };
        let verdict = verdict::judge(want, have, last, nature, self.draft.options);
        match verdict {
            Verdict::Leave => self.plan.leave(name, format!("{what} was changed in GNS3")),
            Verdict::Conflict => self.plan.hold(Verb::Update, name, &verdict::conflict(what)),
            _ => {}
        }
        verdict
    }

    fn note_entry(&self, spec: &NoteSpec, id: Uuid, position: Position) -> NoteRecord {
        let agreed = |text: &str| Field::agreed(self.draft.record.digest(text));
        let position = spec.at.map(|_| agreed(&canonical::format_position(position)));
        NoteRecord { id, text: agreed(&spec.text), position, pending: false }
    }

    fn text_digest(&self, drawing: &LiveDrawing) -> Digest {
        drawing.concealed.unwrap_or_else(|| self.draft.record.digest(drawing.text.as_deref().unwrap_or_default()))
    }
}

fn label(name: &str) -> String {
    format!("note {name}")
}

fn shown(at: Position) -> String {
    Setting::Position(at).shown()
}
