//! Decodes the syntax tree into the model, collecting all problems.
//!
//! A method that returns `None` has already reported a problem. Decoding continues with the valid parts so that later
//! checks still run, and the lab is discarded if any problem was reported.

mod config;
mod fields;
mod links;
mod names;
mod nodes;
mod templates;
mod test;
mod values;
mod vars;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use regex::Regex;

use self::fields::Fields;
use super::jinja::{Jinja, Scope};
use super::syntax::Tree;
use super::{Inputs, Source, keys, limits};
use crate::model::{Lab, NoteSpec, Problem, Span, did_you_mean};

/// The maximum number of name suggestions. Each scans all names, and only the first problems are shown.
const SUGGESTIONS: usize = 40;
/// The estimated memory overhead of one value, excluding its text.
const VALUE_BYTES: usize = 128;

pub fn lab(source: &Source, inputs: &Inputs) -> Result<Lab, Vec<Problem>> {
    let mut decoder = Decoder {
        source,
        problems: source.document.problems.iter().cloned().collect(),
        stopped: false,
        bytes_used: 0,
        suggestions: 0,
        jinja: Jinja::new(&inputs.student),
        scope: Scope::default(),
        node_indexes: HashMap::new(),
        texts: HashMap::new(),
        binaries: HashMap::new(),
        patterns: HashMap::new(),
    };
    let lab = decoder.lab(&source.document.root, inputs);
    lab.filter(|_| decoder.problems.is_empty()).ok_or_else(|| decoder.problems.into_iter().collect())
}

struct Decoder<'a> {
    source: &'a Source,
    problems: BTreeSet<Problem>,
    /// Set once a limit is exceeded. Nothing more is read or reported.
    stopped: bool,
    bytes_used: usize,
    suggestions: usize,
    jinja: Jinja,
    /// The node, link or test whose keys are being read.
    scope: Scope,
    node_indexes: HashMap<String, usize>,
    /// Caches of local files by path and regular expressions by source, so each is read or compiled once.
    texts: HashMap<Arc<str>, Arc<str>>,
    binaries: HashMap<Arc<str>, Arc<[u8]>>,
    patterns: HashMap<Arc<str>, Option<Regex>>,
}

impl Decoder<'_> {
    fn lab(&mut self, root: &Tree, inputs: &Inputs) -> Option<Lab> {
        let fields = self.fields_besides(root, keys::LAB, |key| key.starts_with(keys::EXTENSION_PREFIX))?;
        let overridden = self.vars(fields.get("vars"), inputs);
        let name = self.required(&fields, "name", "the lab").and_then(|name| self.lab_name(name));
        let id = fields.get("id").and_then(|id| self.string(id));
        let templates = self.templates(fields.get("templates"));
        let nodes = self.nodes(&fields, &templates);
        let links = self.links(fields.get("links"));
        let notes =
            self.entries(fields.get("notes")).iter().filter_map(|note| self.note(note.name(), &note.value)).collect();
        let tests = self.tests(fields.get("tests"));
        let (student, templates) = (inputs.student.id.clone(), templates.into_specs());
        let user = inputs.student.columns.get("user").filter(|user| !user.is_empty()).cloned();
        Some(Lab { name: name?, id, student, user, overridden, templates, nodes, links, notes, tests })
    }

    fn note(&mut self, name: &str, tree: &Tree) -> Option<NoteSpec> {
        let fields = self.fields(tree, keys::NOTE)?;
        let at = fields.get("at").and_then(|at| self.position(at));
        let text = self.required(&fields, "text", "a note")?;
        Some(NoteSpec { name: name.to_owned(), span: text.span, text: self.string(text)?, at })
    }

    fn report(&mut self, problem: Problem) {
        if self.spend(problem.span, problem.message.len()).is_some() {
            self.problems.insert(problem);
        }
    }

    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Option<T> {
        self.report(Problem::at(span, message));
        None
    }

    fn fail_with<T>(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) -> Option<T> {
        self.report(Problem::at(span, message).help(help.into()));
        None
    }

    fn stop<T>(&mut self, span: Span, message: String) -> Option<T> {
        if !std::mem::replace(&mut self.stopped, true) {
            self.problems.insert(Problem::at(span, message));
        }
        None
    }

    /// Charges one value of `bytes` to `LAB_BYTES`. Ranges, defaults and aliases can expand a small file enormously.
    fn spend(&mut self, span: Span, bytes: usize) -> Option<()> {
        self.bytes_used = self.bytes_used.saturating_add(VALUE_BYTES + bytes);
        if self.bytes_used > limits::LAB_BYTES {
            return self.stop(span, format!("the lab expands to more than {} MiB", limits::LAB_BYTES / limits::MIB));
        }
        (!self.stopped).then_some(())
    }

    /// Stops decoding if `total` exceeds `limit`.
    fn within_limit(&mut self, span: Span, total: usize, limit: usize, things: &str) -> Option<()> {
        if total > limit {
            return self.stop(span, format!("a lab has {limit} {things} at most, and this makes {total}"));
        }
        Some(())
    }

    /// Reports that `word` is not in `known`, with a suggestion or the list of valid values.
    fn unknown<'w, T>(
        &mut self,
        span: Span,
        what: &str,
        word: &str,
        known: impl Iterator<Item = &'w str> + Clone,
    ) -> Option<T> {
        let help =
            suggestion(word, known.clone()).unwrap_or_else(|| format!("use {}", known.collect::<Vec<_>>().join(", ")));
        self.fail_with(span, format!("unknown {what} `{word}`"), help)
    }

    fn may_suggest(&mut self) -> bool {
        self.suggestions += 1;
        self.suggestions <= SUGGESTIONS
    }
}

fn suggestion<'w>(word: &str, known: impl Iterator<Item = &'w str>) -> Option<String> {
    // Skip long words: edit distance costs the product of the two lengths.
    if word.len() > 64 { None } else { did_you_mean(word, known) }
}
