//! Changing a device: typing a configuration, and saving it.

use super::exchange::ExchangeOptions;
use super::{Error, Session, Transport, secret};
use crate::device::{Configure, Statement};

impl<T: Transport> Session<T> {
    /// Types a configuration, stopping at the first line that the device rejects. It ends outside configuration mode.
    pub async fn configure(&mut self, text: &str, save: bool) -> Result<(), Error> {
        let profile = self.profile.clone();
        let configure = profile.configure.as_ref().ok_or_else(|| self.unsupported("configure"))?;
        let statements = configure.statements(text).map_err(|line| Error::Unclosed { line })?;
        let has_control = |text: &str| text.contains(|c: char| c.is_control() && c != '\n');
        if let Some(statement) = statements.iter().find(|statement| has_control(&statement.text)) {
            return Err(Error::ControlCharacter { line: statement.number });
        }
        self.attach_to_change().await?;
        if let Err(error) = self.type_statements(configure, &statements).await {
            if let Err(error) = self.abandon(configure).await {
                tracing::warn!(%error, "could not leave configuration mode");
            }
            return Err(error);
        }
        if save { self.save().await } else { Ok(()) }
    }

    /// Makes the running configuration survive a restart. Does nothing on a device that has no command for it.
    pub async fn save(&mut self) -> Result<(), Error> {
        let profile = self.profile.clone();
        let Some(save) = &profile.save else { return Ok(()) };
        self.attach_to_change().await?;
        let mut output = String::new();
        for command in &save.commands {
            let exchange_options = ExchangeOptions { questions: &save.questions, ..ExchangeOptions::default() };
            output.extend([self.exchange(command, exchange_options).await?.as_str(), "\n"]);
        }
        if save.saved.is_match(&output) && !profile.is_rejection(&output) {
            Ok(())
        } else {
            Err(self.refused(&save.commands.join(", "), &output))
        }
    }

    /// Runs commands defined by the profile, and fails if the device rejects any of them.
    pub(super) async fn run_steps(&mut self, commands: &[String]) -> Result<(), Error> {
        let profile = self.profile.clone();
        let questions = profile.configure.as_ref().map_or(&[][..], |configure| &configure.questions);
        for command in commands {
            let output = self.exchange(command, ExchangeOptions { questions, ..ExchangeOptions::default() }).await?;
            if profile.is_rejection(&output) {
                return Err(self.refused(command, &output));
            }
        }
        Ok(())
    }

    async fn attach_to_change(&mut self) -> Result<(), Error> {
        self.attach().await?;
        if self.is_configuring() { Err(Error::SomeoneIsConfiguring) } else { Ok(()) }
    }

    async fn type_statements(&mut self, configure: &Configure, statements: &[Statement]) -> Result<(), Error> {
        let exchange_options = ExchangeOptions { questions: &configure.questions, ..ExchangeOptions::default() };
        // The number of the first line of an unfinished multi-line statement.
        let mut opened = None;
        for Statement { number, text } in statements {
            let first_line = text.lines().next().unwrap_or_default();
            if opened.is_none() && (text.trim().is_empty() || configure.skip.is_match(first_line)) {
                continue;
            }
            // Also re-enters configuration mode after an extra `exit`, so the next line does not run outside it.
            if opened.is_none() && !self.is_in_mode(configure) {
                self.enter(configure).await?;
            }
            let mut output = self.exchange(if opened.is_some() { text } else { text.trim() }, exchange_options).await?;
            let line = opened.take().unwrap_or(*number);
            if self.profile.is_continuation(self.prompt_text()) {
                opened = Some(line);
                continue;
            }
            if let Some(verify) = &configure.verify {
                output.extend(["\n", &self.exchange(verify, exchange_options).await?]);
            }
            if self.profile.is_rejection(&output) {
                return Err(Error::Rejected { line, words: secret::excerpt(&output, self.login.as_ref()) });
            }
        }
        if let Some(line) = opened {
            return Err(Error::Unclosed { line });
        }
        if self.is_in_mode(configure) {
            self.run_steps(&configure.commit).await?;
            self.run_steps(&configure.end).await?;
        }
        Ok(())
    }

    async fn enter(&mut self, configure: &Configure) -> Result<(), Error> {
        self.run_steps(&configure.enter).await?;
        if self.is_in_mode(configure) {
            return Ok(());
        }
        Err(Error::Refused { command: configure.enter.join(", "), words: self.last_lines() })
    }

    async fn abandon(&mut self, configure: &Configure) -> Result<(), Error> {
        self.reach_prompt().await?;
        if self.is_in_mode(configure) {
            self.run_steps(configure.abort.as_ref().unwrap_or(&configure.end)).await?;
        }
        Ok(())
    }

    /// Whether the console is in configuration mode. Always true for a device that has no such mode.
    fn is_in_mode(&self, configure: &Configure) -> bool {
        !configure.prompt.is_set() || self.is_configuring()
    }
}
