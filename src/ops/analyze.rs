//! The commands that look at packets: capture, analyze, protocols and fields.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use tokio::io::AsyncWrite;
use tokio_util::sync::CancellationToken;

use super::{Context, Error};
use crate::analyze::{
    Analysis, CaptureFile, Diagnosis, FieldMatches, LinkType, Listened, Names, Pack, Packs, Place, Query, Recorded,
    Table, Tap, Tshark,
};
use crate::gns3::ProjectApi;
use crate::lab::{self, Source};
use crate::model::Lab;
use crate::plan;

const PACK_DIRECTORY: &str = "protocols";

/// A link to listen to, and for how long.
#[derive(Clone, Debug, Default)]
pub struct Listen {
    /// `NODE:PORT`, or `NODE` if it has one port.
    pub target: String,
    /// Until `interrupt` when `None`.
    pub duration: Option<Duration>,
    /// Worked out from the link when `None`.
    pub link_type: Option<LinkType>,
    /// Where to save the packets.
    pub out: Option<PathBuf>,
    /// Ends the capture early. What was captured until then is used.
    pub interrupt: CancellationToken,
}

/// Options for analyzing a capture.
#[derive(Clone, Debug)]
pub struct Question {
    /// Names of packs, or none for all.
    pub protocols: Vec<String>,
    /// With a filter or a field, the answer is a table.
    pub query: Query,
    /// The most rows of a table.
    pub limit: usize,
    pub tshark: Tshark,
}

/// Runs every check.
impl Default for Question {
    fn default() -> Self {
        Self { protocols: Vec::new(), query: Query::default(), limit: 1000, tshark: Tshark::default() }
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Answer {
    Analysis(Analysis),
    Table(Table),
}

/// A line of the list of packs.
#[derive(Debug, Serialize)]
pub struct PackSummary {
    pub name: String,
    pub description: String,
    pub filter: String,
    pub checks: Vec<String>,
}

/// Returns the embedded packs, and those beside the lab file if there is one. They are read anew on every call.
pub fn packs(lab_file: Option<&Path>) -> Result<Packs, Error> {
    let path = lab_file.map(Path::to_owned).or_else(|| lab::find(Path::new(".")).ok());
    // An invalid lab file must not fail an unrelated capture, so read it only if it was named or has packs.
    match path.filter(|path| lab_file.is_some() || path.with_file_name(PACK_DIRECTORY).is_dir()) {
        Some(path) => packs_of(&Source::read(&path)?),
        None => Ok(Packs::default()),
    }
}

fn packs_of(source: &Source) -> Result<Packs, Error> {
    Ok(Packs::load(&source.extension_files(PACK_DIRECTORY)?)?)
}

pub fn protocols(packs: &Packs) -> Vec<PackSummary> {
    let summary = |pack: &Pack| PackSummary {
        name: pack.name.clone(),
        description: pack.description.clone(),
        filter: pack.filter.clone(),
        checks: pack.checks.keys().cloned().collect(),
    };
    packs.all().iter().map(summary).collect()
}

pub fn protocol<'a>(packs: &'a Packs, name: &str) -> Result<&'a Pack, Error> {
    Ok(packs.get(name)?)
}

pub async fn fields(tshark: &Tshark, words: &str, limit: usize) -> Result<FieldMatches, Error> {
    let matches = tshark.search(words, limit).await?;
    if matches.fields.is_empty() && matches.more == 0 {
        return Err(Error::refused(
            format!("tshark has no field with `{words}` in it"),
            "try a shorter word".to_owned(),
        ));
    }
    Ok(matches)
}

/// Analyses a pcap or pcapng file.
pub async fn file(packs: &Packs, path: &Path, question: &Question) -> Result<Answer, Error> {
    let file = CaptureFile::open(path)?;
    let query = question.query(packs)?;
    if let Some(query) = &query {
        query.validate(&question.tshark).await?;
    }
    question.answer(packs, query, &file, Names::default(), None).await
}

/// Captures a link and analyses what crossed it.
pub async fn link(context: &Context, lab: &Lab, listen: &Listen, question: &Question) -> Result<Answer, Error> {
    let packs = packs_of(&context.workspace.source)?;
    let query = question.query(&packs)?;
    // Validate even an empty query, to detect a missing tshark before the capture starts.
    query.clone().unwrap_or_default().validate(&question.tshark).await?;
    let (project, place, names) = locate(context, lab, listen).await?;
    let path = listen.out.as_deref().unwrap_or(Path::new("a temporary file"));
    let file = listen.out.as_deref().map_or_else(tempfile::tempfile, open).map_err(Error::writing(path))?;
    let recorded = record(&project, place, listen, || emptied(&file, path)).await?;
    let file = CaptureFile::new(path, file)?;
    let mut answer = question.answer(&packs, query, &file, names, Some(recorded.listened)).await?;
    let (Answer::Analysis(Analysis { notices, .. }) | Answer::Table(Table { notices, .. })) = &mut answer;
    notices.extend(recorded.notices);
    Ok(answer)
}

/// Captures a link to [`Listen::out`], or else to standard output.
pub async fn capture(context: &Context, lab: &Lab, listen: &Listen) -> Result<Recorded, Error> {
    let (project, place, _) = locate(context, lab, listen).await?;
    match &listen.out {
        Some(path) => {
            let file = open(path).map_err(Error::writing(path))?;
            record(&project, place, listen, || emptied(&file, path)).await
        }
        None => record(&project, place, listen, || Ok(tokio::io::stdout())).await,
    }
}

/// Opens `path` without truncating it, so that an earlier capture survives if the new one fails to start.
fn open(path: &Path) -> std::io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

fn emptied(file: &File, path: &Path) -> Result<tokio::fs::File, Error> {
    // A pipe cannot be truncated.
    if file.metadata().map_err(Error::writing(path))?.is_file() {
        file.set_len(0).map_err(Error::writing(path))?;
    }
    Ok(file.try_clone().map_err(Error::writing(path))?.into())
}

async fn locate(context: &Context, lab: &Lab, listen: &Listen) -> Result<(ProjectApi, Place, Names), Error> {
    let live = context.live(lab).await?;
    let project = live.project.as_ref().ok_or_else(|| context.workspace.report(vec![plan::no_project(lab)]))?;
    let (node, port) =
        listen.target.split_once(':').map_or((&listen.target[..], None), |(node, port)| (node, Some(port)));
    let place = Place::find(project, &context.device(lab, &live, node)?, port)?.framed_as(listen.link_type);
    Ok((context.client.project(project.id), place, Names::of(&context.devices(lab, &live))))
}

async fn record<W: AsyncWrite + Unpin>(
    project: &ProjectApi,
    place: Place,
    listen: &Listen,
    out: impl FnOnce() -> Result<W, Error>,
) -> Result<Recorded, Error> {
    let tap = Tap::open(project, place).await?;
    let recorded = async { Ok(tap.record(&mut out()?, listen.duration, &listen.interrupt).await?) }.await;
    let closed = tap.close().await.map_err(Error::from);
    recorded.and_then(|recorded| closed.map(|()| recorded))
}

impl Question {
    fn chosen<'a>(&self, packs: &'a Packs) -> Result<Vec<&'a Pack>, Error> {
        self.protocols.iter().map(|name| protocol(packs, name)).collect()
    }

    /// Returns the query if a filter or field requests table output.
    fn query(&self, packs: &Packs) -> Result<Option<Query>, Error> {
        let wants_table = self.query.filter.is_some() || !self.query.fields.is_empty();
        let chosen = self.chosen(packs)?;
        Ok(wants_table.then(|| self.query.clone().within(&chosen)))
    }

    async fn answer(
        &self,
        packs: &Packs,
        query: Option<Query>,
        file: &CaptureFile,
        names: Names,
        listened: Option<Listened>,
    ) -> Result<Answer, Error> {
        let diagnosis = Diagnosis { packs, only: self.chosen(packs)?, names, listened };
        Ok(match query {
            Some(query) => Answer::Table(query.table(&self.tshark, file, self.limit).await?),
            None => Answer::Analysis(diagnosis.run(&self.tshark, file).await?),
        })
    }
}
