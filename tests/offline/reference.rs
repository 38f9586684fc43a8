//! Keeps the documentation true to the program. `LABCTL_UPDATE_DOCS=1` rewrites `docs/cli.md`.

use std::fs;
use std::path::Path;

use clap::{Command, CommandFactory};
use labctl::cli::Cli;

const INTRODUCTION: &str = "# Commands

This page is generated from `--help`. Results go to stdout; progress, prompts and logs go to stderr.

| Exit code | Meaning (the first that applies) |
|---|---|
| 1 | An error, usage errors included |
| 3 | It ran, and something is not as it should be: a change held back, a test failed, a finding of `major` or worse |
| 2 | Changes are pending |
| 0 | Otherwise, drift left alone included |

`plan` gives 2 and 3 only with `--detailed-exitcode`.
";

/// Every command by its full name. They are not built, so the global options stay with the first.
fn commands(name: String, command: &Command) -> Vec<(String, Command)> {
    let below = command.get_subcommands().filter(|command| !command.is_hide_set());
    let below: Vec<_> = below.flat_map(|command| commands(format!("{name} {}", command.get_name()), command)).collect();
    [vec![(name, command.clone())], below].concat()
}

#[test]
fn every_command_has_an_example() {
    for (name, command) in commands("labctl".to_owned(), &Cli::command()) {
        let after = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        assert!(after.starts_with("Example") && after.contains("labctl "), "{name}");
    }
}

#[test]
fn the_reference_is_current() {
    let mut page = INTRODUCTION.to_owned();
    for (name, command) in commands("labctl".to_owned(), &Cli::command()) {
        let help = command.bin_name(&name).term_width(110).disable_help_flag(true).render_help().to_string();
        let lines: Vec<_> = help.trim_end().lines().map(str::trim_end).collect();
        page += &format!("\n## {name}\n\n```text\n{}\n```\n", lines.join("\n"));
    }
    if std::env::var_os("LABCTL_UPDATE_DOCS").is_some() {
        fs::write("docs/cli.md", &page).unwrap();
    }
    assert!(fs::read_to_string("docs/cli.md").unwrap() == page, "run this test with LABCTL_UPDATE_DOCS=1");
}

#[test]
fn links_between_pages_lead_somewhere() {
    let link = regex::Regex::new(r"\]\(([^)#:]+)[)#]").unwrap();
    let pages = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path()).chain(["README.md".into()]);
    for page in pages.filter(|page| page.extension().is_some_and(|extension| extension == "md")) {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target = page.parent().unwrap_or(Path::new("")).join(&found[1]);
            assert!(target.exists(), "{} links to {}", page.display(), &found[1]);
        }
    }
}
