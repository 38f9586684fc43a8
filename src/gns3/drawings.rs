//! Drawings: notes, and the invisible markers from which a lock is built.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::Value;
use uuid::Uuid;

use super::error::found;
use super::http::Request;
use super::project::expect;
use super::{ProjectApi, Result, retry, wire};
use crate::model::{LiveDrawing, Position};

impl ProjectApi {
    /// Returns the drawings in order of position and text, without markers, and whether the lock's marker is there.
    pub(super) async fn drawings_and_lock(&self) -> Result<(Vec<LiveDrawing>, bool)> {
        self.drawings_and_lock_among(self.http().get(self.path("drawings")).await?).await
    }

    pub(super) async fn drawings_and_lock_among(&self, listed: Vec<wire::Drawing>) -> Result<(Vec<LiveDrawing>, bool)> {
        let (mut drawings, mut locked) = (Vec::new(), false);
        for mut drawing in listed {
            if let Some(path) = drawing.file_with_content() {
                drawing.svg = String::from_utf8_lossy_owned(self.read_file(&path).await?.unwrap_or_default());
            }
            if drawing.drawing_id == self.lock_id() {
                locked = true;
            } else if drawing.marker().is_none() {
                drawings.push(drawing.to_model());
            }
        }
        drawings.sort_by(|a, b| (a.position, &a.text, a.id).cmp(&(b.position, &b.text, b.id)));
        Ok((drawings, locked))
    }

    /// Creates or updates a note. `exists` is a hint: a wrong value costs one extra request.
    pub async fn put_note(&self, id: Uuid, text: &str, position: Position, exists: bool) -> Result<()> {
        let shows = |drawing: &wire::Drawing| {
            let drawing = drawing.to_model();
            drawing.text.as_deref() == Some(text) && drawing.position == position
        };
        self.write_drawing(id, &wire::note_body(id, text, position)?, exists, shows).await
    }

    /// Creates a drawing, or replaces the one that has its id.
    pub async fn restore_drawing(&self, drawing: &LiveDrawing) -> Result<()> {
        let shows =
            |stored: &wire::Drawing| stored.svg == drawing.image.svg && stored.to_model().position == drawing.position;
        self.write_drawing(drawing.id, &wire::drawing_body(drawing), false, shows).await
    }

    /// Deletes the markers that came with an imported export, which was made under the lock.
    pub async fn delete_imported_markers(&self) -> Result<()> {
        let drawings: Vec<wire::Drawing> = self.http().get(self.path("drawings")).await?;
        for drawing in drawings.iter().filter(|it| it.marker().is_some() && it.drawing_id != self.lock_id()) {
            self.delete_drawing(drawing.drawing_id).await?;
        }
        Ok(())
    }

    async fn write_drawing(
        &self,
        id: Uuid,
        body: &Value,
        exists: bool,
        shows: impl Fn(&wire::Drawing) -> bool,
    ) -> Result<()> {
        if exists && found(self.put_drawing(id, body, &shows).await)?.is_some() {
            return Ok(());
        }
        if shows(&self.post_drawing(body).await?) { Ok(()) } else { self.put_drawing(id, body, shows).await }
    }

    pub async fn delete_drawing(&self, id: Uuid) -> Result<()> {
        self.remove_lockable(self.drawing_path(id)).await
    }

    /// Returns the id of the marker that locks this project. A copy of the project has another.
    pub fn lock_id(&self) -> Uuid {
        Uuid::new_v5(&self.id(), b"labctl lock")
    }

    /// Atomically creates a marker unless `id` exists, and returns the text of the stored marker.
    pub async fn claim_marker(&self, id: Uuid, text: &str) -> Result<String> {
        Ok(self.post_drawing(&wire::marker_body(id, text)?).await?.marker().unwrap_or_default())
    }

    pub async fn read_marker(&self, id: Uuid) -> Result<Option<String>> {
        let drawing = found(self.http().get::<wire::Drawing>(self.drawing_path(id)).await)?;
        Ok(drawing.map(|drawing| drawing.marker().unwrap_or_default()))
    }

    pub async fn rewrite_marker(&self, id: Uuid, text: &str) -> Result<()> {
        self.put_drawing(id, &wire::marker_body(id, text)?, |drawing| drawing.marker().as_deref() == Some(text)).await
    }

    /// Deletes a marker if `is_mine` accepts its text. `is_surely_mine` skips the check on the first attempt only:
    /// before a retry, another process may have claimed the freed id.
    pub async fn delete_marker(&self, id: Uuid, is_surely_mine: bool, is_mine: impl Fn(&str) -> bool) -> Result<()> {
        let (request, is_sure) = (Request::delete(self.drawing_path(id)), AtomicBool::new(is_surely_mine));
        let attempt = || async {
            if is_sure.swap(false, Relaxed) || self.read_marker(id).await?.is_some_and(|text| is_mine(&text)) {
                found(self.http().send(&request).await)?;
            }
            Ok(())
        };
        match retry::repeat(attempt).await {
            // Locking all items in the GUI locks markers too.
            Err(error) if error.status() == Some(409) => self.delete_drawing(id).await,
            outcome => outcome,
        }
    }

    /// Creates a drawing. If the id exists, the server returns the existing drawing, so retries are safe.
    async fn post_drawing(&self, body: &Value) -> Result<wire::Drawing> {
        let request = Request::post(self.path("drawings"), body);
        retry::repeat(|| self.http().json(&request)).await
    }

    async fn put_drawing(&self, id: Uuid, body: &Value, shows: impl Fn(&wire::Drawing) -> bool) -> Result<()> {
        let request = Request::put(self.drawing_path(id), body);
        let attempt = || async { Ok(shows(&self.http().json(&request).await?)) };
        let stored = || async { Ok(shows(&self.http().get(self.drawing_path(id)).await?).then_some(true)) };
        expect(retry::write(attempt, stored).await?, || "the drawing reads otherwise".to_owned())
    }

    fn drawing_path(&self, id: Uuid) -> String {
        self.path(format_args!("drawings/{id}"))
    }
}
