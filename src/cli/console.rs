use std::io::{self, IsTerminal};
use std::thread;

use crossterm::terminal;
use tokio::sync::mpsc::{self, Receiver};
use utf8::BufReadDecoder;

use super::Globals;
use super::ui::{self, Exit};
use crate::console::{self, Ended};
use crate::ops::{Error, consoles};
use crate::render::printable;

/// Attach this terminal to a device's console
///
/// It goes through the server's API port. Every key reaches the device, Ctrl-C included, and Ctrl-] leaves.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl console R1")]
pub struct Args {
    /// The node
    node: String,
    /// The key that leaves, with Ctrl: a letter, or one of ] \ ^ _
    #[arg(long, value_name = "KEY", default_value = "]", value_parser = escape_key)]
    escape: u8,
}

impl Args {
    pub async fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let context = globals.context().await?;
        let socket = consoles::open(&context, context.workspace.only_lab()?, &self.node).await?;
        let stop = told_to_stop().map_err(no_terminal)?;
        let raw = RawMode::enter().map_err(no_terminal)?;
        let (node, key) = (printable(&self.node), char::from(self.escape));
        ui::say(format!("Connected to {node}. Press Enter for a prompt, and Ctrl-{key} to leave.\r\n"));
        let ended = tokio::select! {
            ended = console::relay(socket, keys(), io::stdout(), with_ctrl(self.escape)) => ended,
            () = stop => Ok(Ended::ByPerson),
        };
        drop(raw);
        ui::say("\n");
        match ended? {
            Ended::ByPerson => Ok(Exit::Fine),
            Ended::ByServer => {
                let help = "`labctl status` shows whether the node is still running".to_owned();
                Err(Error::refused(format!("the console of {node} closed"), help))
            }
        }
    }
}

/// Leaves out the keys that a terminal also sends for Backspace, Tab, Enter and Esc.
fn escape_key(text: &str) -> Result<u8, &'static str> {
    match *text.to_ascii_uppercase().as_bytes() {
        [b'H' | b'I' | b'J' | b'M' | b'['] => Err("with Ctrl, that is the same as Backspace, Tab, Enter or Esc"),
        [key @ b'A'..=b'_'] => Ok(key),
        _ => Err(r"give one letter, or one of ] \ ^ _"),
    }
}

fn with_ctrl(key: u8) -> char {
    char::from(key - b'@')
}

fn no_terminal(error: io::Error) -> Error {
    let help = "in a script, use `labctl exec NODE -- COMMAND`".to_owned();
    Error::refused(format!("`console` needs a terminal: {error}"), help)
}

/// Reads the keyboard on a thread of its own, as the runtime would wait for one more key before it let the process end.
fn keys() -> Receiver<String> {
    let (sender, receiver) = mpsc::channel(1);
    thread::spawn(move || {
        let mut keyboard = BufReadDecoder::new(io::stdin().lock());
        while let Some(Ok(typed)) = keyboard.next_lossy()
            && sender.blocking_send(typed.to_owned()).is_ok()
        {}
    });
    receiver
}

/// Catches a request to end the process, which would otherwise leave the terminal raw.
fn told_to_stop() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let mut signal = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
    #[cfg(windows)]
    let mut signal = tokio::signal::windows::ctrl_break()?;
    Ok(async move { signal.recv().await.unwrap_or_default() })
}

/// Keeps the terminal raw for as long as it lives.
struct RawMode;

impl RawMode {
    fn enter() -> io::Result<Self> {
        if !io::stdin().is_terminal() {
            return Err(io::Error::other("its input is a file or a pipe"));
        }
        terminal::enable_raw_mode().map(|()| Self)
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        let _ = terminal::disable_raw_mode();
    }
}
