//! Retries for requests whose outcome is indeterminate.

use std::time::Duration;

use tokio::time::sleep;

use super::Result;

const PAUSES: [Duration; 3] = [Duration::from_millis(200), Duration::from_millis(800), Duration::from_secs(2)];
const WRITE_ATTEMPTS: usize = 3;

/// Retries an idempotent request after indeterminate failures, up to `PAUSES.len()` times.
pub(super) async fn repeat<T, A>(attempt: impl Fn() -> A) -> Result<T>
where
    A: Future<Output = Result<T>>,
{
    for pause in PAUSES {
        match attempt().await {
            Err(error) if error.is_indeterminate() => {}
            outcome => return outcome,
        }
        sleep(pause).await;
    }
    attempt().await
}

/// Attempts a write. After an indeterminate failure, retries only if `effect` finds that it was not applied.
pub(super) async fn write<T, A, E>(attempt: impl Fn() -> A, effect: impl Fn() -> E) -> Result<T>
where
    A: Future<Output = Result<T>>,
    E: Future<Output = Result<Option<T>>>,
{
    let mut attempts = 1;
    loop {
        let error = match attempt().await {
            Err(error) if error.is_indeterminate() => error,
            outcome => return outcome,
        };
        match await_effect(&effect).await? {
            Some(done) => return Ok(done),
            None if attempts == WRITE_ATTEMPTS => return Err(error),
            None => attempts += 1,
        }
    }
}

/// Polls `effect`, because the server continues to process a request after the client disconnects.
pub(super) async fn await_effect<T, E>(effect: impl Fn() -> E) -> Result<Option<T>>
where
    E: Future<Output = Result<Option<T>>>,
{
    for pause in PAUSES {
        sleep(pause).await;
        if let Some(done) = effect().await? {
            return Ok(Some(done));
        }
    }
    Ok(None)
}
