//! Lets a command leave the server in order before the process ends: on Ctrl-C, a cancelled CI job or a closed terminal.

use tokio_util::sync::CancellationToken;

/// Returns a token that the first request to end cancels. The second ends the process.
pub fn token() -> CancellationToken {
    watch(None)
}

/// The same, and tells the user what is still being done.
pub fn token_saying(doing: &'static str) -> CancellationToken {
    watch(Some(doing))
}

fn watch(doing: Option<&'static str>) -> CancellationToken {
    let token = CancellationToken::new();
    let interrupt = token.clone();
    tokio::spawn(async move {
        if asked_to_end().await.is_ok() {
            if let Some(doing) = doing {
                super::ui::say(format!("\nInterrupted: {doing}. Press Ctrl-C again to stop at once.\n"));
            }
            interrupt.cancel();
            if asked_to_end().await.is_ok() {
                std::process::exit(1);
            }
        }
    });
    token
}

#[cfg(unix)]
async fn asked_to_end() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut terminate, mut hangup) = (signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
    tokio::select! {
        outcome = tokio::signal::ctrl_c() => outcome,
        _ = terminate.recv() => Ok(()),
        _ = hangup.recv() => Ok(()),
    }
}

#[cfg(not(unix))]
async fn asked_to_end() -> std::io::Result<()> {
    tokio::signal::ctrl_c().await
}
