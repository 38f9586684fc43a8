//! Carries frames between two endpoints, with one thread for each direction.

use std::io::{self, PipeReader, PipeWriter};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::capture::Capture;
use crate::endpoint::Endpoint;
use crate::filter::Filter;

#[derive(Default)]
pub struct Bridge {
    endpoints: Vec<Arc<Endpoint>>,
    wire: Arc<Mutex<Wire>>,
    forwarders: Vec<Forwarder>,
}

/// What happens to frames on their way, in both directions.
#[derive(Default)]
pub struct Wire {
    pub filters: Vec<Filter>,
    pub capture: Option<Capture>,
}

struct Forwarder {
    /// Closed to stop the thread.
    stop_pipe: PipeWriter,
    thread: JoinHandle<()>,
}

impl Bridge {
    pub fn add_endpoint(&mut self, endpoint: Endpoint) -> Result<()> {
        ensure!(self.endpoints.len() < 2, "the bridge already has two endpoints");
        self.endpoints.push(Arc::new(endpoint));
        Ok(())
    }

    pub fn remove_udp_endpoint(&mut self, local_port: u16) -> Result<()> {
        ensure!(self.forwarders.is_empty(), "the bridge is running");
        self.endpoints.retain(|endpoint| match &**endpoint {
            Endpoint::Udp { socket, .. } => !socket.local_addr().is_ok_and(|address| address.port() == local_port),
            Endpoint::Tap(_) => true,
        });
        Ok(())
    }

    pub fn start(&mut self) -> Result<()> {
        ensure!(self.forwarders.is_empty(), "the bridge is already running");
        let [a, b] = &self.endpoints[..] else { bail!("the bridge needs two endpoints") };
        for (source, sink) in [(a, b), (b, a)] {
            let (stop_signal, stop_pipe) = io::pipe()?;
            let (source, sink, wire) = (Arc::clone(source), Arc::clone(sink), Arc::clone(&self.wire));
            let thread = thread::Builder::new().spawn(move || forward_frames(&source, &sink, &wire, &stop_signal))?;
            self.forwarders.push(Forwarder { stop_pipe, thread });
        }
        Ok(())
    }

    /// Waits for the threads, because GNS3 may bind the same ports again at once.
    pub fn stop(&mut self) {
        for Forwarder { stop_pipe, thread } in self.forwarders.drain(..) {
            drop(stop_pipe);
            let _ = thread.join();
        }
    }

    pub fn wire(&self) -> MutexGuard<'_, Wire> {
        lock(&self.wire)
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        self.stop();
    }
}

fn forward_frames(source: &Endpoint, sink: &Endpoint, wire: &Mutex<Wire>, stop_signal: &PipeReader) {
    let mut buffer = vec![0; usize::from(u16::MAX)];
    while wait_until_readable(source, stop_signal) {
        // A TAP device fails once its container has stopped.
        let Ok(length) = source.receive_frame(&mut buffer) else { return };
        if !source.is_connected() || !sink.is_connected() {
            continue;
        }
        let frame = &mut buffer[..length];
        let delay: Option<Duration> = lock(wire).filters.iter_mut().map(|filter| filter.apply(frame)).sum();
        // As in uBridge, a delayed frame holds up those behind it.
        if delay.is_some_and(|delay| sleep_unless_stopped(delay, stop_signal)) {
            if let Some(Err(error)) = lock(wire).capture.as_mut().map(|capture| capture.record(frame)) {
                eprintln!("cannot write to the capture: {error}");
            }
            // A frame that cannot be sent is lost, as on a cable.
            let _ = sink.send_frame(frame);
        }
    }
}

/// Returns false if the bridge was stopped first.
fn wait_until_readable(endpoint: &Endpoint, stop_signal: &PipeReader) -> bool {
    let mut descriptors = [PollFd::new(stop_signal, PollFlags::IN), PollFd::new(endpoint, PollFlags::IN)];
    rustix::io::retry_on_intr(|| poll(&mut descriptors, None)).is_ok() && descriptors[0].revents().is_empty()
}

/// Returns false if the bridge was stopped first.
fn sleep_unless_stopped(delay: Duration, stop_signal: &PipeReader) -> bool {
    let timeout = Timespec::try_from(delay).ok();
    delay.is_zero() || poll(&mut [PollFd::new(stop_signal, PollFlags::IN)], timeout.as_ref()) == Ok(0)
}

fn lock(wire: &Mutex<Wire>) -> MutexGuard<'_, Wire> {
    wire.lock().unwrap_or_else(PoisonError::into_inner)
}
