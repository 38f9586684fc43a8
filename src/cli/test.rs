use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::ui::{self, Exit};
use super::{Globals, interrupt, progress};
use crate::check::{Options, Results};
use crate::ops::{Error, check, output};
use crate::render;

/// Run the lab file's tests on the running lab
///
/// It exits with 3 if a test fails or could not be run. Neither stops the other tests.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl test --junit results.xml")]
pub struct Args {
    /// The tests to run; `reach` also picks `reach/PC1` [default: all]
    #[arg(value_name = "TEST")]
    tests: Vec<String>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a grade sheet, with a row for each student
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Shorten every longer `within` to this; 0s ignores them
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    max_within: Option<Duration>,
    /// Show what the devices printed for the tests that passed, too
    #[arg(long)]
    transcripts: bool,
}

impl Args {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let context = globals.context().await?;
        let options = Options { only: self.tests, max_within: self.max_within, interrupt: interrupt::token() };
        let spinner = progress::spinner("Testing");
        let copies = context.each(|lab| check::test(&context, lab, &options)).await;
        drop(spinner);
        if options.interrupt.is_cancelled() {
            return Err(Error::refused("interrupted; no results were written", None));
        }
        // A mistyped command must not blank the last run's reports.
        let grades = copies.iter().any(|copy| copy.result.is_ok()).then(|| check::grades(&copies, &options));
        let text = |results: &Results| render::check::text(results, self.transcripts);
        let exit = |results: &Results| if results.all_passed() { Exit::Fine } else { Exit::NeedsAttention };
        let exit = ui::show_each(globals, copies, Results::clone, text, exit);
        let Some(grades) = grades else { return Ok(exit) };
        let junit = save(self.junit.as_deref(), |file| render::check::junit(&grades, file));
        let csv = save(self.csv.as_deref(), |file| render::check::csv(&grades, file));
        junit.and(csv).map(|()| exit)
    }
}

fn save(path: Option<&Path>, report: impl FnOnce(File) -> io::Result<()>) -> Result<(), Error> {
    path.map_or(Ok(()), |path| output::save(path, true, report))
}
