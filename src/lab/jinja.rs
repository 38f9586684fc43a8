//! Templating: strict Jinja with a fuel limit, and access only to the lab's variables.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock};

use minijinja::syntax::SyntaxConfig;
use minijinja::value::ValueKind;
use minijinja::{AutoEscape, Environment, ErrorKind, UndefinedBehavior, Value};
use regex::Regex;

use super::{Student, limits};
use crate::model::did_you_mean;

/// The names that labctl itself defines.
pub const RESERVED: [&str; 3] = ["i", "node", "student"];

/// The maximum number of failed renders. A failed render does not report its fuel use, so fuel cannot bound them.
const FAILURES: usize = 100;

pub fn is_template(text: &str) -> bool {
    text.match_indices('{').any(|(at, _)| text[at + 1..].starts_with(['{', '%', '#']))
}

/// Parses `text` as an integer or boolean if that round-trips, so `010` stays a string.
pub fn typed(text: &str) -> Value {
    match (text.parse::<i64>(), text.parse::<bool>()) {
        (Ok(number), _) if number.to_string() == text => number.into(),
        (_, Ok(truth)) => truth.into(),
        _ => text.into(),
    }
}

/// The per-value template variables `i` and `node`.
#[derive(Default)]
pub struct Scope {
    pub i: Option<u32>,
    pub node: Option<String>,
}

/// Why rendering failed.
pub enum Failure {
    Mistake {
        line: usize,
        message: String,
        help: Option<String>,
    },
    OutOfFuel,
    /// An earlier failure was already reported, so this failure needs no new problem.
    Reported,
}

pub struct Jinja {
    environment: Environment<'static>,
    /// The name under which each text was compiled, or `None` once it has failed.
    compiled: HashMap<Arc<str>, Option<String>>,
    /// Each variable, and each column as `student.NAME`.
    names: Vec<String>,
    fuel_used: u64,
    failures: usize,
}

impl Jinja {
    pub fn new(student: &Student) -> Self {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.set_fuel(Some(limits::RENDER_FUEL));
        environment.set_debug(true);
        environment.set_syntax(SyntaxConfig::builder().keep_trailing_newline(true).build().unwrap_or_default());
        environment.set_formatter(|output, state, value| match value.kind() {
            // Print `true` and `false` as in the lab file; Jinja would print `True`.
            ValueKind::Bool => Ok(write!(output, "{}", value.is_true())?),
            _ => minijinja::escape_formatter(output, state, value),
        });

        let mut columns: BTreeMap<_, _> =
            student.columns.iter().map(|(name, text)| (name.clone(), typed(text))).collect();
        columns.extend([("id".to_owned(), student.id.as_str().into()), ("n".to_owned(), student.n.into())]);
        let names = columns.keys().map(|column| format!("student.{column}")).collect();
        environment.add_global("student", columns);
        Self { environment, compiled: HashMap::new(), names, fuel_used: 0, failures: 0 }
    }

    pub fn define(&mut self, name: &str, value: Value) {
        self.names.push(name.to_owned());
        self.environment.add_global(name.to_owned(), value);
    }

    /// Estimates the bytes needed to compile `source`, or 0 if it is cached.
    pub fn cost(&self, source: &str) -> usize {
        if self.compiled.contains_key(source) { 0 } else { 2048 + 8 * source.len() }
    }

    pub fn render(&mut self, source: &Arc<str>, scope: &Scope) -> Result<String, Failure> {
        self.fuel_used += source.len() as u64 / 32;
        if self.fuel_used > limits::LAB_FUEL {
            return Err(Failure::OutOfFuel);
        }
        let known = self.compiled.get(source).cloned();
        if known == Some(None) || self.failures == FAILURES {
            return Err(Failure::Reported);
        }
        self.run(source, known.flatten(), scope).map_err(|error| {
            self.compiled.insert(source.clone(), None);
            self.failures += 1;
            self.explain(&error, source)
        })
    }

    fn run(&mut self, source: &Arc<str>, name: Option<String>, scope: &Scope) -> Result<String, minijinja::Error> {
        let name = match name {
            Some(name) => name,
            None => {
                if longest_tag(source) > limits::TAG_TOKENS {
                    let detail =
                        format!("a tag or a chain of `elif` has {} words and signs at most", limits::TAG_TOKENS);
                    return Err(minijinja::Error::new(ErrorKind::SyntaxError, detail));
                }
                let name = format!("#{}", self.compiled.len());
                self.environment.add_template_owned(name.clone(), source.to_string())?;
                self.compiled.insert(source.clone(), Some(name.clone()));
                name
            }
        };
        let locals = [("i", scope.i.map(Value::from)), ("node", scope.node.as_deref().map(Value::from))];
        let locals = Value::from_pairs(locals.into_iter().filter_map(|(name, value)| Some((name, value?))));
        let rendered = self.environment.get_template(&name)?.render_captured(locals)?;
        self.fuel_used += rendered.state().fuel_levels().map_or(0, |(used, _)| used);
        Ok(rendered.into_output())
    }

    fn explain(&self, error: &minijinja::Error, source: &str) -> Failure {
        let message = match (error.kind(), error.detail()) {
            (ErrorKind::OutOfFuel, _) => return Failure::OutOfFuel,
            (kind, Some(detail)) => format!("{kind}: {detail}"),
            (kind, None) => kind.to_string(),
        };
        let culprit = error.range().and_then(|range| source.get(range)).unwrap_or_default();
        let help = match (error.kind(), culprit) {
            (ErrorKind::UndefinedError, "i") => {
                Some("`i` is set in the keys of a node, link or test that has a range".to_owned())
            }
            (ErrorKind::UndefinedError, _) => {
                did_you_mean(culprit, self.names.iter().map(String::as_str)).or_else(|| {
                    Some(
                        "a variable needs a value under `vars`, and `student` has the columns of `--roster FILE`"
                            .to_owned(),
                    )
                })
            }
            (ErrorKind::TemplateNotFound, _) => Some("a lab's templating cannot include other files".to_owned()),
            _ => None,
        };
        Failure::Mistake { line: error.line().unwrap_or(1), message, help }
    }
}

/// Counts the tokens of the longest tag, and two for each `elif` that leads to it.
///
/// The compiler recurses on each `elif` and on each step of `a + b + ...`, with no limit of its own.
fn longest_tag(source: &str) -> usize {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let opening = r"(?s)\{#.*?(#\}|$)|\{%[-+]?\s*raw\s*[-+]?%\}.*?(\{%[-+]?\s*endraw|$)|\{[{%]";
        let token = r#"(?s)"(\\.|[^"\\])*"?|'(\\.|[^'\\])*'?|[0-9]+|[A-Za-z_][A-Za-z0-9_]*|\S"#;
        [opening, token].map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let [opening, token] = &*PATTERNS;
    let (mut longest, mut offset, mut elifs) = (0, 0, Vec::new());
    while let Some(open) = opening.find_at(source, offset) {
        offset = open.end();
        let (mut braces, mut count) = (usize::from(matches!(open.as_str(), "{{" | "{%")), 0);
        while let Some(next) = (braces > 0).then(|| token.find_at(source, offset)).flatten() {
            braces = braces + usize::from(next.as_str() == "{") - usize::from(next.as_str() == "}");
            match (next.as_str(), elifs.last_mut()) {
                ("if", _) if count < 2 && open.as_str() == "{%" => elifs.push(0),
                ("elif", Some(steps)) => *steps += 2,
                ("endif", _) => drop(elifs.pop()),
                _ => {}
            }
            (offset, count) = (next.end(), count + 1);
        }
        longest = longest.max(count + elifs.iter().rev().take(limits::TAG_TOKENS).sum::<usize>());
    }
    longest
}
