//! Captures packets from a live link.

use std::future::pending;
use std::io::ErrorKind;
use std::pin::pin;
use std::time::Duration;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use serde::Serialize;
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::time::{Instant, sleep, timeout_at};
use tokio_util::sync::CancellationToken;

use super::stream::{Record, Splitter};
use super::{Error, LinkType, Listened, Place, Query, Result, Tshark};
use crate::gns3::{Capture, ProjectApi};

/// The server looks for new packets ten times a second.
const LAG: Duration = Duration::from_millis(250);
/// How long the server may take to begin sending what a capture already holds.
const FIRST_BYTES: Duration = Duration::from_secs(1);

/// A capture on a link. It is either started by labctl, or already running and then only read.
pub struct Tap {
    capture: Capture,
    place: Place,
}

/// What was captured.
#[derive(Clone, Debug, Serialize)]
pub struct Recorded {
    /// As `NODE:PORT`.
    pub link: String,
    pub link_type: LinkType,
    pub packets: u64,
    pub notices: Vec<String>,
    #[serde(skip)]
    pub listened: Listened,
    /// Whether the server ended the capture.
    pub cut_off: bool,
}

/// The result of waiting for a matching packet.
pub enum MatchResult {
    /// The packet's summary.
    Seen(String),
    NotSeen(Recorded),
}

impl Tap {
    pub async fn open(project: &ProjectApi, place: Place) -> Result<Self> {
        Ok(Self { capture: project.capture(place.link, place.link_type.gns3_name()).await?, place })
    }

    pub async fn close(self) -> Result<()> {
        Ok(self.capture.end().await?)
    }

    /// Writes the link's packets to `out` as pcap, until `duration` elapses, `interrupt` is cancelled or `out` closes.
    pub async fn record(
        &self,
        out: &mut (impl AsyncWrite + Unpin),
        duration: Option<Duration>,
        interrupt: &CancellationToken,
    ) -> Result<Recorded> {
        let mut splitter = Splitter::default();
        let chunks = stream::once(self.capture.stream()).map_ok(|chunks| chunks.map(Ok::<_, Error>)).try_flatten();
        let mut batches = pin!(chunks.map(move |chunk| splitter.push(&chunk?)).fuse());
        let mut notices = Vec::new();
        if !self.capture.is_own() {
            interrupt.run_until_cancelled(skip_backlog(&mut batches)).await.transpose()?;
            notices.push("the link was being captured already; that capture was only read, and goes on".to_owned());
        }
        let (began, mut link_type, mut packets) = (Instant::now(), self.place.link_type, 0);
        let mut last_packet = began;
        let copy = async {
            while let Some(records) = batches.try_next().await? {
                let mut bytes = Vec::new();
                if let (0, Some(first)) = (packets, records.first()) {
                    link_type = LinkType::of_serial(&first.frame).filter(|_| self.place.is_guess).unwrap_or(link_type);
                    bytes = link_type.header();
                }
                records.iter().for_each(|record| record.write_to(&mut bytes));
                (packets, last_packet) = (packets + records.len() as u64, Instant::now());
                if !write(out, &bytes).await? {
                    return Ok(false);
                }
            }
            Ok::<_, Error>(true)
        };
        let end = async {
            let time = async { if let Some(duration) = duration { sleep(duration).await } else { pending().await } };
            interrupt.run_until_cancelled(time).await;
            sleep(LAG).await;
        };
        let cut_off = tokio::select! { outcome = copy => outcome?, () = end => false };
        write(out, &if packets == 0 { link_type.header() } else { Vec::new() }).await?;
        if cut_off {
            notices.push("the capture ended early: a node was stopped, or someone stopped the capture".to_owned());
        }
        let after_last_packet = last_packet.elapsed().saturating_sub(LAG);
        let listened = Listened { in_all: began.elapsed().saturating_sub(LAG), after_last_packet };
        Ok(Recorded { link: self.place.name.clone(), link_type, packets, notices, listened, cut_off })
    }

    /// Waits for the first packet since the tap was opened that matches `query`, which must already be validated.
    pub async fn await_match(&self, tshark: &Tshark, query: &Query, within: Duration) -> Result<MatchResult> {
        let mut arguments = query.arguments();
        arguments.push("-l".to_owned());
        let mut pass = tshark.start(&arguments, std::process::Stdio::piped())?;
        let mut input =
            pass.child.stdin.take().ok_or_else(|| Error::Failed("its input is not connected".to_owned()))?;
        let (seen, mut first) = (CancellationToken::new(), None);
        let seen = &seen;
        // tshark ends when its input is dropped.
        let feed = async move { self.record(&mut input, Some(within), seen).await };
        let read = pass.lines(|line| {
            first.get_or_insert_with(|| query.row(line).join(" "));
            seen.cancel();
        });
        let both = tokio::time::timeout(within + tshark.limit, async { tokio::try_join!(feed, read) });
        let outcome = both.await.map_err(|_| Error::TimedOut(tshark.limit));
        match first {
            Some(summary) => Ok(MatchResult::Seen(summary)),
            None => Ok(MatchResult::NotSeen(outcome??.0)),
        }
    }
}

/// Discards the packets that an already running capture recorded before this reader connected.
///
/// The server's clock may be skewed, so the backlog is detected by timestamps that advance faster than real time.
async fn skip_backlog(batches: &mut (impl Stream<Item = Result<Vec<Record>>> + Unpin)) -> Result<()> {
    let (mut wait, mut reached) = (FIRST_BYTES, 0.0);
    loop {
        let (deadline, before) = (Instant::now() + wait, reached);
        while let Ok(Some(records)) = timeout_at(deadline, batches.next()).await {
            reached = records?.last().map_or(reached, Record::time);
            if before == 0.0 && reached > 0.0 {
                break;
            }
        }
        if reached - before <= 2.0 * wait.as_secs_f64() {
            return Ok(());
        }
        wait = LAG;
    }
}

/// Writes and flushes `bytes`. Returns `false` on a broken pipe.
async fn write(out: &mut (impl AsyncWrite + Unpin), bytes: &[u8]) -> Result<bool> {
    match async { out.write_all(bytes).await.and(out.flush().await) }.await {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Error::Write(error)),
    }
}
