//! A device that plays a transcript behind a simple line editor.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use bytes::Bytes;
use tokio::time::{Instant, sleep_until};

use crate::console::{Session, Transport};
use crate::device::Profiles;
use crate::gns3;
use crate::model::Login;

/// In a device's output: a second passes, 5 ms pass, the console closes.
const SECOND: char = '⏳';
const BLINK: char = '·';
const CLOSE: char = '✂';

#[derive(Default)]
pub struct State {
    /// What the device expects next and what it then prints. A line is expected with its `\r`, a single key without.
    script: VecDeque<(String, String)>,
    output: VecDeque<(Instant, Option<u8>)>,
    /// The last line printed, which an empty line brings up again.
    pub prompt: String,
    pub line: String,
    pub writes: Vec<(Instant, String)>,
    pub refused_connections: usize,
    pub lost_writes: usize,
    /// Typed by a person just as labctl types.
    pub intrusion: String,
    /// What the editor prints after each 40 characters.
    pub wrap: &'static str,
    /// Prints without end once the script is over.
    pub flood: bool,
}

#[derive(Clone, Default)]
pub struct Device(Arc<Mutex<State>>);

impl Device {
    /// A device that has been at this prompt since before the connection.
    pub fn at(prompt: &str) -> Self {
        let device = Self::default();
        device.state().prompt = prompt.to_owned();
        device
    }

    pub fn printing(text: &str) -> Self {
        let device = Self::default();
        device.state().say(text);
        device
    }

    pub fn line(self, line: &str, reply: &str) -> Self {
        self.key(&format!("{line}\r"), &format!("\n{reply}"))
    }

    pub fn key(self, key: &str, reply: &str) -> Self {
        self.state().script.push_back((key.to_owned(), reply.to_owned()));
        self
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    pub fn session(&self, profile: &str) -> Session<Self> {
        Session::over(self.clone(), Profiles::default().get(profile).unwrap(), None)
    }

    pub fn session_as(&self, profile: &str, user: &str, password: &str) -> Session<Self> {
        Session { login: Some(Login { user: user.to_owned(), password: password.into() }), ..self.session(profile) }
    }

    #[track_caller]
    pub fn assert_played_out(&self) {
        assert_eq!(self.state().script.front(), None, "the session never typed this");
    }
}

impl State {
    pub fn say(&mut self, text: &str) {
        if let Some(last) = text.rsplit('\n').next().filter(|last| !last.is_empty()) {
            self.prompt = last.replace([SECOND, BLINK, CLOSE], "");
        }
        self.print(text);
    }

    pub fn print(&mut self, text: &str) {
        let mut at = self.output.back().map_or(Instant::now(), |(at, _)| Instant::now().max(*at));
        for c in text.replace('\n', "\r\n").chars() {
            match c {
                SECOND => at += Duration::from_secs(1),
                BLINK => at += Duration::from_millis(5),
                CLOSE => self.output.push_back((at, None)),
                _ => self.output.extend(c.to_string().bytes().map(|byte| (at, Some(byte)))),
            }
        }
    }

    fn press(&mut self, key: char) {
        let typed = format!("{}{key}", self.line);
        if let Some((_, reply)) = self.script.pop_front_if(|(expected, _)| *expected == typed) {
            self.line.clear();
            return self.say(&reply);
        }
        match key {
            '\r' | '\x03' => {
                assert!(key != '\r' || self.line.is_empty(), "ran {typed:?} in place of {:?}", self.script.front());
                self.line.clear();
                self.print(&format!("\n{}", self.prompt));
            }
            '\x15' => self.line.clear(),
            '\x08' if self.line.pop().is_some() => self.print("\x08 \x08"),
            _ if key.is_control() => {}
            _ => {
                self.line.push(key);
                if !self.prompt.contains("assword") && !self.prompt.contains("secret") {
                    let wrap = if self.line.len().is_multiple_of(40) { self.wrap } else { "" };
                    self.print(&format!("{key}{wrap}"));
                }
            }
        }
    }
}

impl Transport for Device {
    async fn connect(&mut self) -> Result<(), gns3::Error> {
        let mut state = self.state();
        let Some(left) = state.refused_connections.checked_sub(1) else { return Ok(()) };
        state.refused_connections = left;
        Err(gns3::Error::Console("not started".to_owned()))
    }

    /// One byte at a time, so that every prefix of every line is seen.
    async fn read(&mut self) -> Option<Bytes> {
        let next = self.state().output.front().copied();
        let Some((at, byte)) = next else {
            if self.state().flood && self.state().script.is_empty() {
                return Some(format!("y\n{}", "\0".repeat(64_000)).into());
            }
            return std::future::pending().await;
        };
        if at > Instant::now() {
            sleep_until(at).await;
        }
        self.state().output.pop_front();
        byte.map(|byte| vec![byte].into())
    }

    async fn write(&mut self, keys: &str) -> bool {
        let mut state = self.state();
        state.writes.push((Instant::now(), keys.to_owned()));
        if let Some(left) = state.lost_writes.checked_sub(1) {
            state.lost_writes = left;
        } else {
            (std::mem::take(&mut state.intrusion) + keys).chars().for_each(|key| state.press(key));
        }
        true
    }
}
