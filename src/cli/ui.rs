//! Results to stdout, all else to stderr, and the exit code.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use miette::{MietteHandlerOpts, Report};
use serde::Serialize;
use serde_json::{Value, json};

use super::Globals;
use crate::ops::{Error, LabResult};
use crate::render::printable_lines;

/// How a command ended, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Fine,
    ChangesPending,
    /// It ran, and something is not as it should be.
    NeedsAttention,
    Failed,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Fine => 0,
            Exit::Failed => 1,
            Exit::ChangesPending => 2,
            Exit::NeedsAttention => 3,
        })
    }
}

/// The first failure to write a result. It is reported at the end, as it must not stop a run half way.
static OUTPUT_ERROR: Mutex<Option<io::Error>> = Mutex::new(None);

/// Prints a result. A reader that has gone away, such as `head`, is not a failure.
pub fn print(text: impl Display) {
    let mut stdout = anstream::stdout().lock();
    if let Err(error) = stdout.write_all(text.to_string().as_bytes()).and_then(|()| stdout.flush())
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        OUTPUT_ERROR.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
    }
}

/// Fails if any result could not be written.
pub fn finish_output() -> Result<(), Error> {
    let error = OUTPUT_ERROR.lock().unwrap_or_else(PoisonError::into_inner).take();
    error.map_or(Ok(()), Err).map_err(Error::writing(Path::new("standard output")))
}

pub fn print_json(value: &impl Serialize) {
    print(serde_json::to_string_pretty(value).unwrap_or_default() + "\n");
}

/// Prints progress or a remark.
pub fn say(text: impl Display) {
    let _ = anstream::stderr().lock().write_all(text.to_string().as_bytes());
}

/// Prints a result as JSON or as text.
pub fn show<T: Serialize>(globals: &Globals, value: &T, text: impl FnOnce(&T) -> String) -> Exit {
    if globals.json {
        print_json(value)
    } else {
        print(text(value))
    }
    Exit::Fine
}

/// Prints the result of each copy of a lab. With no roster that is just the result, or its error.
pub fn show_each<T, J: Serialize>(
    globals: &Globals,
    copies: Vec<LabResult<T>>,
    as_json: impl Fn(&T) -> J,
    as_text: impl Fn(&T) -> String,
    exit: impl Fn(&T) -> Exit,
) -> Exit {
    let worst = worst(&copies, exit);
    if globals.json && copies.iter().any(|copy| !copy.lab.student.is_empty()) {
        print_json(&json!({"students": Value::from_iter(copies.iter().map(|copy| student_json(copy, &as_json)))}));
        return worst;
    }
    for LabResult { lab, result } in copies {
        match (result, lab.student.as_str()) {
            (Ok(value), "") if globals.json => print_json(&as_json(&value)),
            (Ok(value), "") => print(as_text(&value)),
            (Err(error), "") => drop(fail(error)),
            (Ok(value), student) => print(format!("== {student}\n{}", as_text(&value))),
            (Err(error), student) => print(format!("== {student}\n{}", printable_lines(&error.plain()))),
        }
    }
    worst
}

pub fn worst<T>(copies: &[LabResult<T>], exit: impl Fn(&T) -> Exit) -> Exit {
    copies.iter().map(|copy| copy.result.as_ref().map_or(Exit::Failed, &exit)).fold(Exit::Fine, Exit::max)
}

pub fn student_json<T, J: Serialize>(copy: &LabResult<T>, as_json: impl Fn(&T) -> J) -> Value {
    match &copy.result {
        Ok(value) => json!({"student": copy.lab.student, "result": as_json(value)}),
        Err(error) => json!({"student": copy.lab.student, "error": error.plain()}),
    }
}

/// The same for results that are their own JSON, and fine whatever they say.
pub fn show_all<T: Serialize>(globals: &Globals, copies: Vec<LabResult<T>>, as_text: impl Fn(&T) -> String) -> Exit {
    show_each(globals, copies, |value| json!(value), as_text, |_| Exit::Fine)
}

/// Prints an error.
pub fn fail(error: Error) -> Exit {
    // A wrapped message cannot be searched for in a log, nor a wrapped flag pasted.
    let _ = miette::set_hook(Box::new(|_| Box::new(MietteHandlerOpts::new().wrap_lines(false).build())));
    say(format!("Error: {:?}\n", Report::new(error)));
    Exit::Failed
}

/// Asks for a yes. With no terminal it fails instead of hanging.
pub fn confirm(question: &str) -> Result<(), Error> {
    if !io::stdin().is_terminal() {
        return Err(Error::refused("there is no terminal to ask for approval on", "pass --yes to go ahead".to_owned()));
    }
    say(format!("\n{question} [y/N] "));
    let mut answer = String::new();
    let agreed =
        io::stdin().read_line(&mut answer).is_ok() && ["y", "yes"].contains(&answer.trim().to_lowercase().as_str());
    if agreed { Ok(()) } else { Err(Error::refused("cancelled; nothing was changed", None)) }
}
