//! `cargo xtask`: sets up the test bed and runs things on it.

mod bench_analyze;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::Command;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use clap::Parser;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use xtask::bed::sandbox::{self, Sandbox};
use xtask::bed::{Machine, Server, Version};
use xtask::command::{self, Run};
use xtask::{bench, setup};

const DEMO_LAB: &str = "examples/labs/ospf/lab.yaml";

/// Run labctl against real GNS3 servers
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install the test bed, or whatever part of it is missing
    Setup,
    /// Run a GNS3 server until Ctrl-C
    Serve {
        /// 2.2, 3.0 or 3.1
        #[arg(default_value_t = Version::V3_0)]
        version: Version,
        /// Stop after this long, such as 90s or 20m
        #[arg(long = "for", value_name = "DURATION", value_parser = humantime::parse_duration)]
        limit: Option<Duration>,
    },
    /// Run a command in the sandbox, where servers can run Docker and Cloud nodes
    Shell {
        #[arg(default_value = "bash")]
        program: OsString,
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Set up the test bed and run every test
    #[command(disable_help_flag = true)]
    Test {
        /// Passed to `cargo test`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Run the live tests that `test` ignores: the slowest ones, and repeats on the other server versions
    Matrix,
    /// Kill 100 applies and disturb others, and check that one more apply finishes each
    Chaos {
        /// Chooses the labs, their changes and the moments
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
    /// Inject, see and undo every fault of the catalogue on 2.2 and 3.0
    Faults {
        /// Only these
        keys: Vec<String>,
    },
    /// Bring up an OSPF lab on a real server and ping across it
    Demo,
    /// Race labctl against other clients, and write the figures into docs/performance.md
    Bench(bench::Args),
    /// Compare the CPU time and memory of `labctl analyze` with those of tshark alone
    BenchAnalyze {
        /// Measure this binary instead of a release build
        #[arg(long, value_name = "PATH")]
        labctl: Option<PathBuf>,
    },
    /// Check the benchmark's Python with ruff and mypy
    Lint,
}

fn main() -> Result<()> {
    let task = Task::parse();
    match task {
        Task::Lint => {}
        Task::Demo => setup::install_minimal(Version::V3_0)?,
        _ => setup::install()?,
    }
    match task {
        Task::Setup => Ok(()),
        Task::Serve { version, limit } => serve(version, limit),
        Task::Shell { program, args } => Sandbox::start()?.wrap_command(Command::new(program).args(args))?.run(),
        // Not `args`: clap drops a leading `--`, which cargo needs.
        Task::Test { .. } => run_tests(|test| test.args(std::env::args_os().skip(2))),
        Task::Matrix => run_tests(|test| test.args(["--test", "live", "--", "--ignored"])),
        Task::Chaos { seed } => run_tests(|test| {
            test.args(["--test", "live", "chaos::", "--", "--nocapture"]).env("LABCTL_CHAOS_SEED", seed.to_string())
        }),
        Task::Faults { keys } => run_tests(|test| {
            test.args(["--test", "live", "--", "--nocapture"])
                .arg(if keys.is_empty() { "fault::" } else { "fault::catalogue::" })
                .env("LABCTL_FAULTS", if keys.is_empty() { "all".to_owned() } else { keys.join(",") })
        }),
        Task::Demo => demo(),
        Task::Bench(args) => bench::run(&args),
        Task::BenchAnalyze { labctl } => {
            bench_analyze::run(&labctl.map_or_else(|| command::build_in_profile("labctl", "labctl", "release"), Ok)?)
        }
        Task::Lint => xtask::python::lint(),
    }
}

/// Runs `cargo test` in the sandbox. Where that cannot run, only the tests that need it fail.
fn run_tests(configure: impl FnOnce(&mut Command) -> &mut Command) -> Result<()> {
    let mut test = command::cargo();
    configure(test.args(["test", "--workspace", "--locked"]));
    if sandbox::is_active() {
        return test.run();
    }
    if let Err(error) = sandbox::check_requirements() {
        eprintln!("Warning: {error}, so their tests will fail");
        return test.run();
    }
    // The sandbox has no route to a registry.
    command::cargo().args(["fetch", "--locked", "--quiet"]).run()?;
    Sandbox::start()?.wrap_command(&test)?.run()
}

fn serve(version: Version, limit: Option<Duration>) -> Result<()> {
    let server = Server::start(version)?;
    print_access(&server);
    wait_for_signal(limit)
}

fn demo() -> Result<()> {
    eprintln!("Building labctl");
    let labctl = command::build("labctl", "labctl")?;
    let _permit = Machine::reserve(2, 2)?;
    eprintln!("Starting a GNS3 server");
    let server = Server::start(Version::V3_0)?;
    for args in [&["apply", "--yes"][..], &["test"], &["exec", "PC1", "--", "ping", "10.2.0.10"]] {
        println!("\n$ labctl -f {DEMO_LAB} {}", args.join(" "));
        let mut labctl = Command::new(&labctl);
        labctl.current_dir(command::workspace_root()).envs(server.env()).args(["-f", DEMO_LAB]).args(args).run()?;
    }
    println!();
    print_access(&server);
    if io::stdin().is_terminal() && io::stdout().is_terminal() {
        println!("# Press Ctrl-C to stop the server and remove the lab.");
        return wait_for_signal(None);
    }
    println!("# The server stops now. On a terminal, the demo keeps it running until Ctrl-C.");
    Ok(())
}

/// Prints how to reach the server, as lines that a shell can source.
fn print_access(server: &Server) {
    let login = server.user().zip(server.password()).map(|(user, password)| format!(" (login {user} / {password})"));
    println!("# GNS3 {} web UI: {}{}", server.version(), server.web_ui(), login.unwrap_or_default());
    for (name, value) in server.env() {
        println!("export {name}={value}");
    }
}

fn wait_for_signal(limit: Option<Duration>) -> Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    if let Some(limit) = limit {
        let handle = signals.handle();
        thread::spawn(move || {
            thread::sleep(limit);
            handle.close();
        });
    }
    signals.forever().next();
    Ok(())
}
