//! An interactive console: relays keys to the device and its output to the terminal.

use std::io::{self, Write};

use tokio::sync::mpsc::Receiver;

use super::Telnet;
use crate::gns3::{self, ConsoleSocket};

/// Which side ended an interactive console session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ended {
    ByPerson,
    ByServer,
}

#[derive(Debug, thiserror::Error)]
pub enum RelayError {
    #[error(transparent)]
    Console(gns3::Error),
    #[error("cannot write to the terminal")]
    Screen(#[source] io::Error),
}

/// Relays input and output until `escape` is typed, `keys` closes, or the console closes.
pub async fn relay(
    mut socket: ConsoleSocket,
    mut keys: Receiver<String>,
    mut screen: impl Write,
    escape: char,
) -> Result<Ended, RelayError> {
    let mut telnet = Telnet::default();
    loop {
        tokio::select! {
            output = socket.read() => {
                let Some(output) = output.map_err(RelayError::Console)? else { return Ok(Ended::ByServer) };
                screen.write_all(&telnet.feed(&output)).and_then(|()| screen.flush()).map_err(RelayError::Screen)?;
            }
            typed = keys.recv() => {
                let Some(typed) = typed else { return Ok(Ended::ByPerson) };
                let for_device = typed.split(escape).next().unwrap_or_default();
                if !for_device.is_empty() {
                    socket.write(for_device).await.map_err(RelayError::Console)?;
                }
                if typed.contains(escape) {
                    return Ok(Ended::ByPerson);
                }
            }
        }
    }
}
