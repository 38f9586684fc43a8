//! The operations of a console session.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use regex::Regex;
use uuid::Uuid;

use super::exchange::ExchangeOptions;
use super::screen::PromptCandidate;
use super::terminal::Terminal;
use super::wake::WakeCondition;
use super::{Error, Excerpt, NodeConsole, PingOutcome, Transport, secret};
use crate::device::Profile;
use crate::gns3::ProjectApi;
use crate::model::Login;

/// A console session with one device. It connects on first use, and reconnects after the console closes.
pub struct Session<T = NodeConsole> {
    pub(super) terminal: Terminal<T>,
    pub(super) profile: Arc<Profile>,
    pub(super) login: Option<Login>,
    /// The prompt at which labctl left the console, with nothing typed after it.
    pub(super) prompt: Option<PromptCandidate>,
}

#[derive(Clone, Debug)]
pub struct Ping {
    pub outcome: PingOutcome,
    /// The command and its output.
    pub transcript: String,
}

impl Session {
    pub fn new(project: ProjectApi, node: Uuid, profile: Arc<Profile>, login: Option<Login>) -> Self {
        Self::over(NodeConsole::new(project, node), profile, login)
    }
}

impl<T: Transport> Session<T> {
    pub fn over(transport: T, profile: Arc<Profile>, login: Option<Login>) -> Self {
        Self { terminal: Terminal::new(transport), profile, login, prompt: None }
    }

    /// Waits for the prompt of a node that was just started. If no login is set, a login prompt counts as booted.
    pub async fn wait_for_boot(&mut self) -> Result<(), Error> {
        self.wake(WakeCondition::Boot, self.profile.boot.timeout).await
    }

    /// Waits for a newly started node's output to match `pattern`. `timeout` defaults to the profile's boot timeout.
    pub async fn wait_for_match(&mut self, pattern: &Regex, timeout: Option<Duration>) -> Result<(), Error> {
        self.wake(WakeCondition::Match(pattern), timeout.unwrap_or(self.profile.boot.timeout)).await
    }

    /// Reaches an empty prompt on a running node. Leaves configuration mode unless the profile sets `run_prefix`.
    pub async fn attach(&mut self) -> Result<(), Error> {
        self.reach_prompt().await?;
        let profile = self.profile.clone();
        match &profile.configure {
            Some(configure) if self.is_configuring() && configure.run_prefix.is_none() => {
                self.run_steps(&configure.end).await
            }
            _ => Ok(()),
        }
    }

    /// Runs one command and returns its output, in which the login's password is masked.
    ///
    /// A command that the device refuses is no error: the refusal is its output.
    pub async fn run(&mut self, command: &str) -> Result<String, Error> {
        let output = self.operate(command, ExchangeOptions::default()).await?;
        Ok(secret::mask(&output, self.login.as_ref()))
    }

    /// Whether the last command failed, on a device whose profile can ask for that, such as a shell's exit status.
    pub async fn has_last_command_failed(&mut self) -> Result<bool, Error> {
        let profile = self.profile.clone();
        let verify = profile.configure.as_ref().and_then(|configure| configure.verify.as_ref());
        // The command may have left the shell, as `exit` and `vtysh` do.
        let Some(verify) = verify.filter(|_| profile.prompt.is_match(self.prompt_text())) else { return Ok(false) };
        Ok(profile.is_rejection(&self.exchange(verify, ExchangeOptions::default()).await?))
    }

    /// Returns the running configuration in a form that can be reapplied, secrets included.
    pub async fn running_config(&mut self) -> Result<Option<String>, Error> {
        let profile = self.profile.clone();
        let Some(show) = &profile.running_config else { return Ok(None) };
        let mut outputs = Vec::new();
        for command in &show.commands {
            let output = self.operate(command, ExchangeOptions::default()).await?;
            if profile.is_refusal(&output) {
                return Err(self.refused(command, &output));
            }
            outputs.push(output);
        }
        Ok(Some(show.read(&profile, &outputs.join("\n"))))
    }

    /// Returns the device's addresses, IPv4 first, without loopback and link-local ones.
    pub async fn addresses(&mut self) -> Result<Vec<IpAddr>, Error> {
        let profile = self.profile.clone();
        let show = profile.addresses.as_ref().ok_or_else(|| self.unsupported("addresses"))?;
        let mut output = String::new();
        for command in &show.commands {
            output.extend([self.operate(command, ExchangeOptions::default()).await?.as_str(), "\n"]);
        }
        Ok(show.read(&output))
    }

    /// Pings from the device. A ping to itself, or from a device with no address, counts as not sent.
    pub async fn ping(&mut self, target: IpAddr) -> Result<Ping, Error> {
        let profile = self.profile.clone();
        let ping = profile.ping.as_ref().ok_or_else(|| self.unsupported("ping"))?;
        let own = if profile.addresses.is_some() { Some(self.addresses().await?) } else { None };
        if target.is_loopback() || own.as_ref().is_some_and(|own| own.contains(&target)) {
            let transcript = format!("{target} is the device's own address");
            return Ok(Ping { outcome: PingOutcome::NotSent, transcript });
        }
        let command = ping.to(target);
        let exchange_options =
            ExchangeOptions { enough: Some((&ping.replied, ping.stop_after)), ..ExchangeOptions::default() };
        let output = self.operate(&command, exchange_options).await?;
        let mut outcome = ping.outcome(&output);
        let mut transcript = secret::mask(&format!("{command}\n{output}"), self.login.as_ref());
        let no_source = own.is_some_and(|own| own.iter().all(|address| address.is_ipv4() != target.is_ipv4()));
        if outcome == PingOutcome::NoReply && no_source {
            outcome = PingOutcome::NotSent;
            transcript.push_str("\n(the device has no address to send from)");
        }
        Ok(Ping { outcome, transcript })
    }

    /// Runs an operational-mode command, even if the console was left in configuration mode.
    async fn operate(&mut self, command: &str, exchange_options: ExchangeOptions<'_>) -> Result<String, Error> {
        let command = command.trim();
        if command.contains(char::is_control) {
            return Err(Error::NotOneLine);
        }
        self.attach().await?;
        let configure = self.profile.configure.as_ref().filter(|_| self.is_configuring());
        let prefix = configure.and_then(|configure| configure.run_prefix.as_deref()).unwrap_or_default();
        self.exchange(&format!("{prefix}{command}"), exchange_options).await
    }

    pub(super) fn is_configuring(&self) -> bool {
        self.profile.configure.as_ref().is_some_and(|configure| configure.prompt.is_match(self.prompt_text()))
    }

    pub(super) fn prompt_text(&self) -> &str {
        self.prompt.as_ref().map_or("", |prompt| &prompt.text)
    }

    pub(super) fn last_lines(&self) -> Excerpt {
        secret::excerpt(&self.terminal.screen.text_from(0), self.login.as_ref())
    }

    pub(super) fn refused(&self, command: &str, output: &str) -> Error {
        Error::Refused { command: command.to_owned(), words: secret::excerpt(output, self.login.as_ref()) }
    }

    pub(super) fn unsupported(&self, ability: &'static str) -> Error {
        Error::Unsupported { profile: self.profile.name.clone(), ability }
    }
}
