use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::ui::{self, Exit};
use super::{Globals, interrupt, progress};
use crate::ops::fault::{self, Difficulty, InjectionResult, Progress, Request, Resolution};
use crate::ops::{Error, LabResult};
use crate::render;

/// Deal troubleshooting exercises
///
/// A fault is seen to break a test, can be undone, and is never dealt to the same student twice.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl fault inject --type ospf && labctl fault check")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// The history, which several labs can share [default: .labctl/faults.jsonl]
    #[arg(long, global = true, value_name = "FILE")]
    history: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show the faults that apply to the running lab and that the student has not had
    #[command(after_help = "Example:\n  labctl fault list --difficulty beginner")]
    List {
        #[command(flatten)]
        filter: Filter,
        /// Show the whole catalogue, with no server
        #[arg(long)]
        all: bool,
    },
    /// Break the lab, and print the student's ticket
    ///
    /// It never prints the answer. It exits with 3 if fewer faults are left than were asked for.
    #[command(after_help = "Example:\n  labctl fault inject --roster class.csv --count 2 --yes")]
    Inject {
        /// The fault to inject [default: one at random]
        #[arg(conflicts_with = "count")]
        key: Option<String>,
        #[command(flatten)]
        filter: Filter,
        /// How many faults to inject
        #[arg(long, value_name = "N", default_value = "1")]
        count: NonZeroUsize,
        /// Make the choice repeatable
        #[arg(long, value_name = "N")]
        seed: Option<u64>,
        /// Do not ask
        #[arg(short, long)]
        yes: bool,
    },
    /// Show which faults were dealt, where, when, and whether they are resolved
    #[command(after_help = "Example:\n  labctl fault history --json")]
    History {
        /// Also show those that were tried and withdrawn
        #[arg(long)]
        all: bool,
    },
    /// Give the next hint, and after the last one the answer
    #[command(after_help = "Example:\n  labctl fault reveal")]
    Reveal {
        /// A ticket or a key [default: every active fault]
        fault: Option<String>,
        /// Skip to the answer
        #[arg(long)]
        answer: bool,
    },
    /// Run the tests, and mark the faults that the student has repaired
    ///
    /// It exits with 3 while a ticket is open or a test fails.
    #[command(after_help = "Example:\n  labctl fault check --roster class.csv")]
    Check,
    /// Undo faults, and prove it with the tests
    ///
    /// It exits with 3 if a test still fails.
    #[command(after_help = "Example:\n  labctl fault resolve --yes")]
    Resolve {
        /// A ticket or a key [default: every active fault]
        fault: Option<String>,
        /// Do not ask
        #[arg(short, long)]
        yes: bool,
    },
}

#[derive(clap::Args)]
struct Filter {
    /// Only these types: link, switch, host, interface, static, ospf, bgp, or one of the lab's own
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',')]
    types: Vec<String>,
    /// Only beginner, intermediate or advanced faults
    #[arg(long, value_name = "LEVEL", value_parser = difficulty)]
    difficulty: Option<Difficulty>,
    /// Leave these keys out. Repeat it, or separate them with commas
    #[arg(long, value_name = "KEY", value_delimiter = ',')]
    exclude: Vec<String>,
}

impl Filter {
    fn request(self) -> Request {
        Request { types: self.types, difficulty: self.difficulty, exclude: self.exclude, ..Request::default() }
    }
}

fn difficulty(text: &str) -> Result<Difficulty, &'static str> {
    text.parse().map_err(|_| "use beginner, intermediate or advanced")
}

impl Args {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let file = self.history.as_deref();
        match self.command {
            Command::List { filter, all } => list(globals, &filter.request(), all, file).await,
            Command::Inject { key, filter, count, seed, yes } => {
                inject(globals, &Request { key, count: count.get(), seed, ..filter.request() }, yes, file).await
            }
            Command::History { all } => {
                let used = fault::history(&globals.workspace()?, all, file)?;
                Ok(ui::show(globals, &used, |used| render::fault::history(used)))
            }
            Command::Reveal { fault, answer } => {
                let workspace = globals.workspace()?;
                let reveal =
                    |lab| LabResult { lab, result: fault::reveal(&workspace, lab, fault.as_deref(), answer, file) };
                Ok(ui::show_all(globals, workspace.labs.iter().map(reveal).collect(), |it| render::fault::revealed(it)))
            }
            Command::Check => check(globals, file).await,
            Command::Resolve { fault, yes } => resolve(globals, fault.as_deref(), yes, file).await,
        }
    }
}

async fn list(globals: &Globals, request: &Request, all: bool, file: Option<&Path>) -> Result<Exit, Error> {
    if all {
        return Ok(ui::show(globals, &fault::catalogue(&globals.workspace()?, request)?, |it| render::fault::list(it)));
    }
    let context = globals.context().await?;
    let copies = context.each(|lab| fault::list(&context, lab, request, file)).await;
    Ok(ui::show_all(globals, copies, |faults| render::fault::list(faults)))
}

async fn inject(globals: &Globals, request: &Request, yes: bool, file: Option<&Path>) -> Result<Exit, Error> {
    let context = globals.context().await?;
    if !yes {
        let (faults, projects) = (request.count, context.workspace.labs.len());
        let [faults, projects] = [(faults, "fault"), (projects, "project")].map(|(n, it)| render::text::count(n, it));
        ui::confirm(&format!("Inject {faults} into {projects}?"))?;
    }
    let request =
        &Request { interrupt: interrupt::token_saying("undoing the faults that have no ticket"), ..request.clone() };
    let spinner = progress::spinner("Dealing");
    let copies = context.each(|lab| fault::inject(&context, lab, request, file)).await;
    drop(spinner);
    Ok(ui::show_each(
        globals,
        copies,
        |it| json!(it),
        render::fault::dealt,
        |it: &InjectionResult| exit(it.short_by == 0),
    ))
}

async fn check(globals: &Globals, file: Option<&Path>) -> Result<Exit, Error> {
    let context = globals.context().await?;
    let spinner = progress::spinner("Testing");
    let copies = context.each(|lab| fault::check(&context, lab, file)).await;
    drop(spinner);
    let done = |progress: &Progress| exit(progress.open.is_empty() && progress.results.all_passed());
    Ok(ui::show_each(globals, copies, |it| json!(it), render::fault::progress, done))
}

async fn resolve(globals: &Globals, name: Option<&str>, yes: bool, file: Option<&Path>) -> Result<Exit, Error> {
    let context = globals.context().await?;
    if !yes {
        ui::confirm(&format!("Undo {}?", name.unwrap_or("every active fault")))?;
    }
    let spinner = progress::spinner("Undoing");
    let copies = context.each(|lab| fault::resolve(&context, lab, name, file)).await;
    drop(spinner);
    let sound = |resolution: &Resolution| exit(resolution.is_sound());
    Ok(ui::show_each(globals, copies, |it| json!(it), render::fault::resolution, sound))
}

fn exit(fine: bool) -> Exit {
    if fine { Exit::Fine } else { Exit::NeedsAttention }
}
