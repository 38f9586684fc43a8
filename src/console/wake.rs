//! Brings a console from an unknown state to a prompt: connects, reads, answers questions and probes after silence.

use std::collections::HashMap;
use std::time::Duration;

use regex::Regex;
use secrecy::ExposeSecret;
use tokio::time::{Instant, sleep, timeout_at};

use super::nudge::ProbeTimer;
use super::screen::PromptCandidate;
use super::terminal::{Closed, after};
use super::{Error, Session, Transport};
use crate::device::{Answer, Profile};
use crate::gns3;

const ATTACH_TIMEOUT: Duration = Duration::from_secs(20);
/// For a running node: the delay before the first probe key, and how long a prompt must stay unchanged.
const ATTACH_PAUSE: Duration = Duration::from_millis(10);
/// Boot messages are more likely to look like a prompt for a moment.
const BOOT_SETTLE: Duration = Duration::from_millis(100);
const RECONNECT_PAUSES: (Duration, Duration) = (Duration::from_millis(50), Duration::from_secs(1));
/// How long to wait for the device to process an answer before sending another key.
const ANSWER_TIME: Duration = Duration::from_secs(10);
/// Some devices show their login prompt before they can check a password.
const BOOT_LOGIN_PAUSE: Duration = Duration::from_secs(15);
const MAX_SAME_ANSWER: usize = 3;

#[derive(Clone, Copy)]
pub enum WakeCondition<'a> {
    Boot,
    Match(&'a Regex),
    /// Wait for the prompt that the device prints after the input line is cleared.
    CleanPrompt,
}

/// What the device is waiting for.
#[derive(Clone, Copy)]
enum ExpectedInput<'a> {
    Command,
    User,
    Password,
    Page(&'a str),
    Keys(&'a str),
}

/// The state of one wait.
struct Wait<'a> {
    goal: WakeCondition<'a>,
    deadline: Instant,
    /// How often each question was answered.
    answered: HashMap<String, usize>,
}

impl Wait<'_> {
    fn is_booting(&self) -> bool {
        !matches!(self.goal, WakeCondition::CleanPrompt)
    }
}

impl<T: Transport> Session<T> {
    /// Ensures that the console is at a prompt, in any mode, with an empty input line.
    pub(super) async fn reach_prompt(&mut self) -> Result<(), Error> {
        if let Some(prompt) = self.prompt.take()
            && self.profile.prompt.is_match(&prompt.text)
            && let Ok(true) = self.terminal.stays_at(&prompt, &self.profile.log, Duration::ZERO).await
        {
            self.prompt = Some(prompt);
            return Ok(());
        }
        self.wake(WakeCondition::CleanPrompt, ATTACH_TIMEOUT).await
    }

    pub(super) async fn wake(&mut self, goal: WakeCondition<'_>, limit: Duration) -> Result<(), Error> {
        self.prompt = None;
        let mut wait = Wait { goal, deadline: after(limit), answered: HashMap::new() };
        let mut pause = RECONNECT_PAUSES.0;
        loop {
            let connecting = async { if self.terminal.connected { Ok(()) } else { self.terminal.connect().await } };
            let failure = match timeout_at(wait.deadline, connecting).await {
                Err(_) => return Err(self.missed(goal, limit)),
                Ok(Err(error)) if is_final(&error) => return Err(Error::Connect(error)),
                Ok(Err(error)) => Error::Connect(error),
                Ok(Ok(())) => match self.run_dialog(&mut wait).await {
                    Ok(Some(result)) => return result,
                    Ok(None) => return Err(self.missed(goal, limit)),
                    Err(Closed) => Error::Closed(self.last_lines()),
                },
            };
            if Instant::now() + pause >= wait.deadline {
                return Err(failure);
            }
            sleep(pause).await;
            pause = RECONNECT_PAUSES.1.min(pause * 2);
        }
    }

    fn missed(&self, goal: WakeCondition, waited: Duration) -> Error {
        let seen = self.last_lines();
        match goal {
            WakeCondition::Match(pattern) => Error::NoMatch { pattern: pattern.to_string(), waited, seen },
            _ => Error::NoPrompt { profile: self.profile.name.clone(), waited, seen },
        }
    }

    /// Drives one connection until `wait.goal` is reached. Returns `None` at the deadline.
    async fn run_dialog(&mut self, wait: &mut Wait<'_>) -> Result<Option<Result<(), Error>>, Closed> {
        let profile = self.profile.clone();
        let first_row = self.terminal.screen.row();
        let mut nudge =
            if wait.is_booting() { ProbeTimer::patient(profile.boot.silence) } else { ProbeTimer::eager(ATTACH_PAUSE) };
        let mut backspaces_at_probe = None;
        let mut cleared = false;
        while Instant::now() < wait.deadline {
            if let WakeCondition::Match(pattern) = wait.goal {
                let text = self.terminal.screen.text_from(first_row);
                if pattern.is_match(&text) || text.lines().any(|line| pattern.is_match(line)) {
                    return Ok(Some(Ok(())));
                }
            }
            self.terminal.screen.drop_old_lines();
            let resting = self.terminal.resting(&profile.log);
            let at_loader = resting.as_ref().is_some_and(|line| profile.boot.loader.is_match(&line.text));
            let wants = resting.as_ref().filter(|_| !at_loader).and_then(|line| wants(&profile, line));
            let clear_now = match (resting.zip(wants), wait.goal) {
                (None, _) => backspaces_at_probe.is_some_and(|before| self.terminal.screen.backspaces > before),
                (Some((_, ExpectedInput::Command)), WakeCondition::Match(_)) => false,
                (Some((_, ExpectedInput::User | ExpectedInput::Password)), WakeCondition::Match(_))
                    if self.login.is_none() =>
                {
                    false
                }
                (Some((_, ExpectedInput::Command)), WakeCondition::CleanPrompt) if !cleared => true,
                (Some((line, wants)), _) => {
                    if self.terminal.stays_at(&line, &profile.log, settle(&profile, wait, &line, wants)).await? {
                        if let Some(result) = self.respond(wait, line, wants).await? {
                            return Ok(Some(result));
                        }
                        (nudge, cleared) = (ProbeTimer::patient(ANSWER_TIME), true);
                    }
                    continue;
                }
            };
            if !clear_now {
                if at_loader || wants.is_some() || nudge.due() >= wait.deadline {
                    self.terminal.listen(wait.deadline).await?;
                    nudge.heard();
                    continue;
                }
                if Instant::now() < nudge.due() && self.terminal.listen(nudge.due()).await? {
                    nudge.heard();
                    continue;
                }
            }
            nudge.sent();
            if let Some(probe) = profile.keys.probe.as_ref().filter(|_| !clear_now) {
                backspaces_at_probe = Some(self.terminal.screen.backspaces);
                self.terminal.send(probe).await?;
            } else {
                (backspaces_at_probe, cleared) = (None, true);
                self.terminal.submit(&profile.keys.clear).await?;
            }
        }
        Ok(None)
    }

    /// Sends the input that the device expects. Returns `Some` with the result if the wait is over.
    async fn respond(
        &mut self,
        wait: &mut Wait<'_>,
        line: PromptCandidate,
        wants: ExpectedInput<'_>,
    ) -> Result<Option<Result<(), Error>>, Closed> {
        let Profile { login: prompts, keys, .. } = &*self.profile;
        let given = self.login.as_ref().map(|login| (login.user.as_str(), login.password.expose_secret()));
        let login = given.or(prompts.factory.as_ref().map(|login| (login.user.as_str(), login.password.as_str())));
        let answer = match (wants, login) {
            (ExpectedInput::Command, _) => {
                self.prompt = (!wait.is_booting()).then_some(line);
                return Ok(Some(Ok(())));
            }
            (ExpectedInput::Page(keys), _) => return self.terminal.turn_page(keys).await.map(|()| None),
            (ExpectedInput::Keys(keys), _) => keys.to_owned(),
            _ if wait.is_booting() && given.is_none() => return Ok(Some(Ok(()))),
            (_, None) => return Ok(Some(Err(Error::NeedsLogin(self.last_lines())))),
            (ExpectedInput::User, Some((user, _))) => [user, &prompts.user_suffix, &keys.enter].concat(),
            (ExpectedInput::Password, Some((_, password))) => [password, &keys.enter].concat(),
        };
        let times = wait.answered.entry(line.text).or_default();
        *times += 1;
        if *times > MAX_SAME_ANSWER {
            return Ok(Some(Err(Error::LoginRefused(self.last_lines()))));
        }
        if !wait.is_booting() {
            wait.deadline = Instant::now() + ATTACH_TIMEOUT;
        }
        self.terminal.submit(&answer).await.map(|()| None)
    }
}

fn wants<'a>(profile: &'a Profile, line: &PromptCandidate) -> Option<ExpectedInput<'a>> {
    let text = line.text.as_str();
    if let Some(keys) = Answer::find(&profile.questions, text) {
        Some(ExpectedInput::Keys(keys))
    } else if !line.open {
        None
    } else if profile.prompt.is_match(text) {
        Some(ExpectedInput::Command)
    } else if profile.login.user_prompt.is_match(text) {
        Some(ExpectedInput::User)
    } else if profile.login.password_prompt.is_match(text) {
        Some(ExpectedInput::Password)
    } else if profile.is_continuation(text) {
        Some(ExpectedInput::Keys(&profile.keys.interrupt))
    } else {
        Answer::find(&profile.pager, text).map(ExpectedInput::Page)
    }
}

/// Returns how long the console must stay at a line before labctl acts on it.
fn settle(profile: &Profile, wait: &Wait, line: &PromptCandidate, wants: ExpectedInput) -> Duration {
    match wants {
        ExpectedInput::User if wait.is_booting() && wait.answered.contains_key(&line.text) => BOOT_LOGIN_PAUSE,
        ExpectedInput::Command | ExpectedInput::Page(_) if !wait.is_booting() => ATTACH_PAUSE,
        // Cap at `boot.silence`: output that stops for that long means that the boot has finished.
        ExpectedInput::Command => BOOT_SETTLE.min(profile.boot.silence),
        _ => BOOT_SETTLE,
    }
}

/// Whether `error` is an authentication failure, which a retry cannot fix.
fn is_final(error: &gns3::Error) -> bool {
    use gns3::Error::{LoginNeeded, WrongPassword, WrongToken};
    matches!(error, LoginNeeded { .. } | WrongPassword { .. } | WrongToken)
}
