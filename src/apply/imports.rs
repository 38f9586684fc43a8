//! Tracks each import in a local marker file until the server responds.
//!
//! An import that outlives its process can lose the project name to the next run's import. It then leaves a project
//! directory that the API does not list, and that the server may load instead of the real project after a restart.

use std::fs;
use std::path::PathBuf;

use uuid::Uuid;

use super::state::{self, StateDir};
use crate::gns3::{self, Client, Imported};

/// Runs `import` with the new project `id`. The marker file remains if the result is indeterminate.
pub async fn track<F: Future<Output = Result<Imported, gns3::Error>>>(
    state: &StateDir,
    name: &str,
    id: Uuid,
    import: impl FnOnce(Uuid) -> F,
) -> Result<Imported, gns3::Error> {
    let directory = notes(state, name);
    let note = directory.join(id.to_string());
    // Not fatal, so that `apply` works from a read-only checkout.
    if let Err(error) = state.create().and_then(|_| fs::create_dir_all(&directory)).and_then(|()| fs::write(&note, ""))
    {
        tracing::debug!(%error, "the import is not noted");
    }
    let imported = import(id).await;
    if !imported.as_ref().is_err_and(gns3::Error::is_indeterminate) {
        let _ = fs::remove_file(note);
    }
    imported
}

/// Deletes the server directories left by imports of project `name` that received no response.
pub async fn sweep(client: &Client, state: &StateDir, name: &str) {
    let directory = notes(state, name);
    for note in fs::read_dir(&directory).into_iter().flatten().flatten() {
        if let Ok(id) = note.file_name().to_string_lossy().parse()
            && client.discard_directory(id).await
        {
            let _ = fs::remove_file(note.path());
        }
    }
    let _ = fs::remove_dir(directory);
}

fn notes(state: &StateDir, project: &str) -> PathBuf {
    state.path().join("imports").join(state::file_name(project))
}
