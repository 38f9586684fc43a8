//! The flags that only a class has, and how its results are printed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Value, json};

use super::Globals;
use super::ui::{self, Exit};
use crate::apply::Outcome;
use crate::ops::class::{self, AccessOutcome, ClassPlan, Enrolment, Setup};
use crate::ops::{Context, Error, LabResult};
use crate::render;

#[derive(clap::Args)]
#[group(id = "class_flags")]
#[command(next_help_heading = "With a roster")]
pub struct ClassFlags {
    /// Give each student a login to their own project, and write new passwords to this CSV file (GNS3 3.x)
    #[arg(long, value_name = "FILE")]
    logins: Option<PathBuf>,
    /// Share new copies among the server's computes, by free memory
    #[arg(long)]
    spread: bool,
}

impl ClassFlags {
    pub async fn setup(self, globals: &Globals, context: &Context) -> Result<Setup, Error> {
        let homes = if self.spread { class::spread(context).await? } else { BTreeMap::new() };
        Ok(Setup { logins: self.logins, homes, ..picked(globals) })
    }
}

pub fn picked(globals: &Globals) -> Setup {
    Setup { roster: globals.roster.clone(), students: globals.students.clone(), ..Setup::default() }
}

pub fn enrolment(setup: &Setup) -> Enrolment<'_> {
    setup.logins.as_deref().map_or(Enrolment::Unchanged, Enrolment::Grant)
}

/// Prints `students`, and beside it the fields of `rest`.
pub fn print_json<T, J: Serialize>(copies: &[LabResult<T>], as_json: impl Fn(&T) -> J, mut rest: Value) {
    rest["students"] = copies.iter().map(|copy| ui::student_json(copy, &as_json)).collect();
    ui::print_json(&rest);
}

pub fn show_outcomes(
    globals: &Globals,
    outcomes: &[LabResult<Outcome>],
    plan: &ClassPlan,
    access: &BTreeMap<String, AccessOutcome>,
    exit: impl Fn(&Outcome) -> Exit,
) -> Exit {
    if globals.json {
        print_json(outcomes, render::outcome::json, json!({"access": access, "dropped": plan.dropped}));
    } else {
        ui::print(render::class::outcomes(&render::class::rows(outcomes, |outcome| outcome), access));
    }
    if access.values().any(|outcome| outcome.error.is_some()) { Exit::Failed } else { ui::worst(outcomes, exit) }
}
