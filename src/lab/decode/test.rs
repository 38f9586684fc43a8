//! The lab's `tests`.

use std::collections::HashSet;

use strum::VariantArray;

use super::{Decoder, Fields};
use crate::lab::jinja::Scope;
use crate::lab::syntax::{Entry, Tree};
use crate::lab::{keys, limits};
use crate::model::{Expect, PingTarget, Span, TestKind, TestSpec};

/// The keys that only some test kinds accept, each with those kinds.
const KINDS_BY_KEY: [(&str, &[&str]); 3] = [("from", &["ping", "run"]), ("matches", &["run"]), ("sees", &["capture"])];

impl Decoder<'_> {
    pub(super) fn tests(&mut self, tree: Option<&Tree>) -> Vec<TestSpec> {
        let mut tests = Vec::new();
        for entry in self.entries(tree) {
            self.test_entry(entry, &mut tests);
            self.scope = Scope::default();
        }
        let mut names = HashSet::new();
        for test in tests.iter().filter(|test| !names.insert(&test.name)) {
            self.fail::<()>(test.span, format!("there is already a test `{}`", test.name));
        }
        tests
    }

    fn test_entry(&mut self, entry: &Entry, tests: &mut Vec<TestSpec>) -> Option<()> {
        let fields = self.fields(&entry.value, keys::TEST)?;
        let (kind, action) = self.exactly_one(&fields, &["ping", "run", "capture"], "a test")?;
        for (key, kinds) in KINDS_BY_KEY {
            if kinds.contains(&kind) {
                self.required(&fields, key, &format!("a `{kind}` test"));
            } else if let Some(stray) = fields.get(key) {
                self.fail::<()>(stray.span, format!("a `{kind}` test has no `{key}`"));
            }
        }
        let written = self.spanned(if kind == "capture" { action } else { fields.get("from")? })?;
        let subjects = self.series(&written, written.span)?;
        for (subject, i) in subjects.members() {
            let name = member_name(entry.name(), &subject, i);
            self.scope = Scope { i, node: subject.split(':').next().map(str::to_owned) };
            let probes = if kind == "capture" {
                let (end, sees) = (self.end(&subject, written.span), self.string(fields.get("sees")?));
                vec![(name, TestKind::Capture { end: end?, sees: sees? })]
            } else {
                self.node_index(&subject, written.span)?;
                if kind == "ping" {
                    self.pings(&name, &subject, action, subjects.count() > 1)?
                } else {
                    let (command, matches) = (self.string(action), self.pattern(fields.get("matches")?));
                    vec![(name, TestKind::Run { from: subject, command: command?, matches: matches? })]
                }
            };
            self.within_limit(fields.span, tests.len() + probes.len(), limits::TESTS, "tests")?;
            tests.extend(probes.into_iter().filter_map(|(name, kind)| self.test(name, kind, &fields)));
        }
        Some(())
    }

    /// Makes a ping for each target. Between ranges, a node's ping to itself is left out.
    fn pings(&mut self, name: &str, from: &str, tree: &Tree, from_range: bool) -> Option<Vec<(String, TestKind)>> {
        let written = self.spanned(tree)?;
        let targets = self.series(&written, tree.span)?;
        if !from_range && targets.members().all(|(target, _)| target == from) {
            return self.fail(tree.span, format!("a ping from `{from}` to itself proves nothing"));
        }
        targets
            .members()
            .filter(|(target, _)| target != from)
            .map(|(target, number)| {
                self.spend(tree.span, name.len())?;
                let name = member_name(name, &target, number);
                Some((name, TestKind::Ping { from: from.to_owned(), target: self.ping_target(target, tree.span)? }))
            })
            .collect()
    }

    fn ping_target(&mut self, text: String, span: Span) -> Option<PingTarget> {
        let is_numeric = text.contains('.') && !text.contains(char::is_alphabetic);
        match text.parse() {
            _ if self.node_indexes.contains_key(&text) => Some(PingTarget::Node(text)),
            Ok(address) => Some(PingTarget::Address(address)),
            Err(_) if is_numeric => self.fail(span, format!("`{text}` is not an address, such as 10.0.0.1")),
            Err(_) => self.node_index(&text, span).map(|_| PingTarget::Node(text)),
        }
    }

    fn test(&mut self, name: String, kind: TestKind, fields: &Fields) -> Option<TestSpec> {
        self.spend(fields.span, name.len())?;
        Some(TestSpec {
            name,
            span: fields.span,
            kind,
            within: fields.get("within").and_then(|within| self.duration(within)),
            expect: fields
                .get("expect")
                .and_then(|expect| self.choice(expect, "result", Expect::VARIANTS))
                .unwrap_or_default(),
            points: fields.get("points").and_then(|points| self.integer(points, keys::POINTS)).unwrap_or(1),
        })
    }
}

fn member_name(name: &str, member: &str, number: Option<u32>) -> String {
    if number.is_some() { format!("{name}/{member}") } else { name.to_owned() }
}
