use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use super::ui::{self, Exit};

/// Print a shell's completions for labctl
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl completions bash > ~/.local/share/bash-completion/completions/labctl")]
pub struct Args {
    /// The shell that is to read them
    shell: Shell,
}

impl Args {
    pub fn run(self) -> Exit {
        // Given stdout itself, the generator panics when the reader goes away.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "labctl", &mut script);
        ui::print(String::from_utf8_lossy(&script));
        Exit::Fine
    }
}
