//! Problems as diagnostics: each with its line of the lab file, and never with a password.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::iter;
use std::ops::Range;
use std::path::Path;

use miette::{Diagnostic, LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use crate::model::{Problem, Span, with_help};

const SHOWN_PROBLEMS: usize = 20;
const MESSAGE_CHARS: usize = 1000;
/// How many bytes of a line are shown before and after the start of a problem's span.
const BYTES_BEFORE: usize = 80;
const BYTES_AFTER: usize = 100;
const MASK: &str = "****";

/// Why a lab file cannot be used. It displays as its first problem; the others are [`Diagnostic::related`].
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(Box<Report>);

#[derive(Debug, Default)]
struct Report {
    message: String,
    help: Option<String>,
    excerpt: Option<Excerpt>,
    others: Vec<Error>,
}

/// The byte ranges of a file that contain passwords.
#[derive(Clone, Copy)]
pub(super) enum Secrets<'a> {
    At(&'a [Range<usize>]),
    /// The file did not parse.
    Unknown,
}

impl Error {
    pub(super) fn new(message: impl AsRef<str>) -> Self {
        Self(Box::new(Report { message: printable(message.as_ref()), ..Report::default() }))
    }

    pub(super) fn with_help(mut self, help: &str) -> Self {
        self.0.help = Some(printable(help));
        self
    }

    pub(super) fn located(path: &Path, text: &str, secrets: Secrets, problems: Vec<Problem>) -> Self {
        let problems = folded(problems);
        let mut errors: Vec<Self> =
            problems.iter().take(SHOWN_PROBLEMS).map(|problem| Self::one(path, text, secrets, problem)).collect();
        if problems.len() > SHOWN_PROBLEMS {
            errors.push(Self::new(format!("and {} more", problems.len() - SHOWN_PROBLEMS)));
        }
        let mut errors = errors.into_iter();
        let mut first = errors.next().unwrap_or_else(|| Self::new(format!("{} is not a valid lab", path.display())));
        first.0.others = errors.collect();
        first
    }

    fn one(path: &Path, text: &str, secrets: Secrets, problem: &Problem) -> Self {
        let mut error = Self::new(&problem.message);
        error.0.help = problem.help.as_deref().map(printable);
        if problem.span == Span::default() {
            return error;
        }
        let hidden = match secrets {
            Secrets::At(hidden) => hidden,
            Secrets::Unknown => &[],
        };
        if hidden.iter().any(|secret| secret.contains(&problem.span.offset)) {
            // Replace the message, because it may quote the password.
            error = Self::new("this part of a login is not valid").with_help(
                "a login has a `user` and a `password`; put the password in quotes, and mind that `{{`, `{%` and `{#` \
                 start templating",
            );
        }
        let excerpt = Excerpt::new(path, text, hidden, problem.span);
        let lowercase = matches!(secrets, Secrets::Unknown).then(|| text.to_lowercase());
        if lowercase.is_some_and(|text| text.contains("login") || text.contains("password")) {
            // Any line could hold the password, so none is shown.
            error.0.message = format!("{}: {error}", excerpt.place());
        } else {
            error.0.excerpt = Some(excerpt);
        }
        error
    }

    /// Returns each problem as `FILE:LINE:COLUMN: message (help)`, for output that is not drawn by miette.
    pub fn lines(&self) -> Vec<String> {
        let line = |error: &Self| {
            let place = error.0.excerpt.as_ref().map(|excerpt| excerpt.place() + ": ").unwrap_or_default();
            place + &with_help(error, error.0.help.as_ref())
        };
        iter::once(self).chain(&self.0.others).map(line).collect()
    }
}

impl Diagnostic for Error {
    fn help(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(self.0.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.0.excerpt.as_ref()?)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(iter::once(LabeledSpan::underline(self.0.excerpt.as_ref()?.label.clone()))))
    }

    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn Diagnostic> + '_>> {
        Some(Box::new(self.0.others.iter().map(|error| error as &dyn Diagnostic)))
    }
}

/// Sorts problems, and merges those at one span that differ only in digits, as a range repeats an error per member.
fn folded(problems: Vec<Problem>) -> Vec<Problem> {
    let mut alike: BTreeMap<_, (Problem, usize)> = BTreeMap::new();
    for problem in BTreeSet::from_iter(problems) {
        let is_placed = problem.span != Span::default();
        let key = (problem.span, problem.message.replace(|c: char| is_placed && c.is_ascii_digit(), ""));
        alike.entry(key).and_modify(|(_, others)| *others += 1).or_insert((problem, 0));
    }
    let counted = |(problem, others): (Problem, usize)| match others {
        0 => problem,
        _ => Problem { message: format!("{} (and {others} more like it)", problem.message), ..problem },
    };
    alike.into_values().map(counted).collect()
}

/// Truncates a message and replaces control characters, so quoted input cannot send terminal escape sequences.
fn printable(text: &str) -> String {
    let mut chars = text.chars().map(visible);
    let mut shown: String = chars.by_ref().take(MESSAGE_CHARS).collect();
    shown.extend(chars.next().map(|_| '…'));
    shown
}

fn visible(c: char) -> char {
    if c.is_control() && !matches!(c, '\n' | '\t') { char::REPLACEMENT_CHARACTER } else { c }
}

/// One line of a file, truncated and masked. An error stores no other file content.
#[derive(Debug)]
struct Excerpt {
    file: String,
    /// `line` and `column` are zero-based.
    line: usize,
    column: usize,
    text: String,
    label: Range<usize>,
}

impl Excerpt {
    fn new(path: &Path, source: &str, hidden: &[Range<usize>], span: Span) -> Self {
        let offset = source.floor_char_boundary(span.offset.min(source.trim_end().len().saturating_sub(1)));
        let line_start = source[..offset].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = source[offset..].find('\n').map_or(source.len(), |length| offset + length);
        let start = source.floor_char_boundary(line_start.max(offset.saturating_sub(BYTES_BEFORE)));
        let end = source.floor_char_boundary(line_end.min(offset + BYTES_AFTER));
        let hidden: Vec<_> = hidden.iter().filter(|secret| secret.start < end && secret.end > start).collect();

        let mut text = String::from(if start > line_start { "…" } else { "" });
        let mut label = text.len()..text.len();
        for (at, c) in source[start..end].char_indices().map(|(at, c)| (start + at, c)) {
            if !hidden.iter().any(|secret| secret.contains(&at)) {
                text.push(visible(c));
            } else if !text.ends_with(MASK) {
                text.push_str(MASK);
            }
            if at < offset {
                label.start = text.len();
            }
            if at < offset.saturating_add(span.len) {
                label.end = text.len();
            }
        }
        text.push_str(if end < line_end { "…\n" } else { "\n" });
        Self {
            file: path.display().to_string(),
            line: source[..line_start].matches('\n').count(),
            column: source[line_start..offset].chars().count(),
            text,
            label,
        }
    }

    fn place(&self) -> String {
        format!("{}:{}:{}", self.file, self.line + 1, self.column + 1)
    }
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (file, all) = (self.file.clone(), (0..self.text.len()).into());
        Ok(Box::new(MietteSpanContents::new_named(file, self.text.as_bytes(), all, self.line, self.column, 1)))
    }
}
