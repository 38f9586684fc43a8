//! The command line: a file for each command, which parses its arguments, calls `ops` and prints.

mod analyze;
mod apply;
mod backup;
mod capture;
mod change;
mod class;
mod completions;
mod console;
mod destroy;
mod exec;
mod fault;
mod fields;
mod globals;
mod graph;
mod import;
mod init;
mod interrupt;
mod inventory;
mod man;
mod mcp;
mod observe;
mod plan;
mod plan_flags;
mod ports;
mod power;
mod progress;
mod protocols;
mod reset;
mod safety_flags;
mod schema;
mod status;
mod syntax;
mod templates;
mod test;
mod ui;
mod validate;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::globals::Globals;
use self::ui::Exit;
use crate::ops::{self, Error};

/// Topology as code for GNS3
///
/// Compares a lab file with the live project, and makes them agree without losing anyone's work.
#[derive(Parser)]
#[command(name = "labctl", version, max_term_width = 120)]
#[command(after_help = "Example:\n  labctl init && labctl apply && labctl test")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    globals: Globals,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Import(import::Args),
    Validate(validate::Args),
    Schema(schema::Args),
    Plan(plan::Args),
    Apply(apply::Args),
    Reset(reset::Args),
    Destroy(destroy::Args),
    Backup(backup::Args),
    Observe(observe::Args),
    Status(status::Args),
    Templates(templates::Args),
    Ports(ports::Args),
    Start(power::StartArgs),
    Stop(power::StopArgs),
    Suspend(power::SuspendArgs),
    Mcp(mcp::Args),
    Console(console::Args),
    Exec(exec::Args),
    Test(test::Args),
    Capture(capture::Args),
    Analyze(analyze::Args),
    Protocols(protocols::Args),
    Fields(fields::Args),
    Fault(fault::Args),
    Graph(graph::Args),
    Inventory(inventory::Args),
    Completions(completions::Args),
    Man(man::Args),
}

impl Command {
    async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        match self {
            Self::Init(args) => args.run(globals),
            Self::Import(args) => args.run(globals).await,
            Self::Validate(args) => args.run(globals),
            Self::Schema(args) => args.run(),
            Self::Plan(args) => args.run(globals).await,
            Self::Apply(args) => args.run(globals).await,
            Self::Reset(args) => args.run(globals).await,
            Self::Destroy(args) => args.run(globals).await,
            Self::Backup(args) => args.run(globals).await,
            Self::Observe(args) => args.run(globals).await,
            Self::Status(args) => args.run(globals).await,
            Self::Templates(args) => args.run(globals).await,
            Self::Ports(args) => args.run(globals).await,
            Self::Start(args) => args.run(globals).await,
            Self::Stop(args) => args.run(globals).await,
            Self::Suspend(args) => args.run(globals).await,
            Self::Mcp(args) => args.run(globals).await,
            Self::Console(args) => args.run(globals).await,
            Self::Exec(args) => args.run(globals).await,
            Self::Test(args) => args.run(globals).await,
            Self::Capture(args) => args.run(globals).await,
            Self::Analyze(args) => args.run(globals).await,
            Self::Protocols(args) => args.run(globals),
            Self::Fields(args) => args.run(globals).await,
            Self::Fault(args) => args.run(globals).await,
            Self::Graph(args) => args.run(globals).await,
            Self::Inventory(args) => args.run(globals).await,
            Self::Completions(args) => Ok(args.run()),
            Self::Man(args) => args.run(),
        }
    }
}

/// Runs labctl with the process's arguments.
pub async fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // clap would exit with 2, which here means that changes are pending.
        Err(error) => {
            return if error.print().is_ok() && !error.use_stderr() { Exit::Fine } else { Exit::Failed }.into();
        }
    };
    ops::logging::start(cli.globals.verbose);
    let exit = Box::pin(cli.command.run(&cli.globals)).await.unwrap_or_else(ui::fail);
    ui::finish_output().map_or_else(ui::fail, |()| exit).into()
}
