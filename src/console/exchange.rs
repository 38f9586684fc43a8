//! One command: type it, see its echo, press Enter, and read up to the next prompt.

use std::time::Duration;

use tokio::time::Instant;

use super::screen::PromptCandidate;
use super::terminal::{Closed, after};
use super::{Error, Session, Transport};
use crate::device::{Answer, Pattern};

const ECHO_TIMEOUT: Duration = Duration::from_secs(5);
const ECHO_PAUSE: Duration = Duration::from_millis(100);
/// Maximum characters per write. A horizontally scrolling editor echoes only the end of a write, and serial buffers are
/// small.
const MAX_PIECE: usize = 24;
const TYPING_ATTEMPTS: usize = 3;
const MAX_OUTPUT_MIB: usize = 4;
/// How long a line must stay unchanged to count as the prompt. An unexpected prompt may be output, so it takes longer.
const SETTLE: Duration = Duration::from_millis(20);
const SETTLE_ON_NEW_PROMPT: Duration = Duration::from_millis(500);
/// How long a command may run after its output matches `ExchangeOptions::enough`, before it is interrupted.
const GRACE: Duration = Duration::from_millis(500);

/// How to treat a command while it runs.
#[derive(Clone, Copy, Default)]
pub struct ExchangeOptions<'a> {
    /// Interrupts the command, without an error, once its output matches the pattern or the duration elapses.
    pub enough: Option<(&'a Pattern, Duration)>,
    pub questions: &'a [Answer],
}

impl<T: Transport> Session<T> {
    /// Runs a statement at the present prompt. Lines after the first are typed with no prompt in between.
    pub(super) async fn exchange(
        &mut self,
        statement: &str,
        exchange_options: ExchangeOptions<'_>,
    ) -> Result<String, Error> {
        let mut lines = statement.split('\n');
        let first = lines.next().unwrap_or_default();
        let prompt = self.prompt_text().to_owned();
        self.type_at_prompt(first, &prompt).await?;
        let conversation = async {
            self.terminal.submit(&self.profile.keys.enter).await?;
            for line in lines {
                if !self.type_line(line, "?", "").await? {
                    return Ok(Err(Error::NoEcho(self.last_lines())));
                }
                self.terminal.submit(&self.profile.keys.enter).await?;
            }
            self.read_output(first, &prompt, exchange_options).await
        };
        match conversation.await {
            Ok(Ok(output)) => Ok(output),
            Ok(Err(error)) => {
                // Ignore a failure to send the interrupt: `error` is more informative.
                let _ = self.terminal.submit(&self.profile.keys.interrupt).await;
                Err(error)
            }
            Err(Closed) => Err(Error::Closed(self.last_lines())),
        }
    }

    /// Types `line` without Enter. On a bad echo it clears the line and retries, which is safe as nothing has run yet.
    async fn type_at_prompt(&mut self, line: &str, prompt: &str) -> Result<(), Error> {
        let question_mark = self.profile.keys.question_mark.clone();
        let mut attempts = 0;
        loop {
            self.prompt = None;
            self.terminal.screen.drop_old_lines();
            if let Ok(true) = self.type_line(line, &question_mark, prompt).await {
                return Ok(());
            }
            attempts += 1;
            let seen = self.last_lines();
            self.reach_prompt().await?;
            if attempts == TYPING_ATTEMPTS || self.prompt_text() != prompt {
                return Err(Error::NoEcho(seen));
            }
        }
    }

    /// Types `line`, and returns whether the device echoed it with no input from another user.
    async fn type_line(&mut self, line: &str, question_mark: &str, prompt: &str) -> Result<bool, Closed> {
        let chars: Vec<char> = line.chars().collect();
        // Use chunks of similar size, because VPCS is slow to process a write of one or two characters.
        let size = chars.len().div_ceil(chars.len() / MAX_PIECE + 1).max(1);
        for piece in chars.chunks(size).map(String::from_iter) {
            self.terminal.screen.await_echo(&piece);
            self.terminal.send(&piece.replace('?', question_mark)).await?;
            let deadline = after(ECHO_TIMEOUT);
            while !self.terminal.screen.has_echoed() {
                if Instant::now() >= deadline {
                    return Ok(false);
                }
                // A horizontally scrolling editor does not redraw characters that are already in the right column.
                let quiet = !self.terminal.listen(after(ECHO_PAUSE)).await?;
                if quiet && self.terminal.screen.current().trim_end().ends_with(piece.trim()) {
                    break;
                }
            }
        }
        // A line that wrapped or scrolled is not on the screen in one piece, and cannot be compared.
        let shown = self.terminal.screen.current();
        let typed = shown.trim_prefix(prompt).trim();
        Ok(typed == line.trim() || !typed.contains(line.trim()) || !shown.starts_with(prompt))
    }

    async fn read_output(
        &mut self,
        command: &str,
        prompt: &str,
        exchange_options: ExchangeOptions<'_>,
    ) -> Result<Result<String, Error>, Closed> {
        let profile = self.profile.clone();
        let (first_row, received) = (self.terminal.fresh_row, self.terminal.received);
        let deadline = after(profile.command_timeout);
        let mut stop_at = exchange_options.enough.map(|(_, limit)| after(limit));
        while Instant::now() < deadline {
            if self.terminal.received - received > MAX_OUTPUT_MIB << 20 {
                return Ok(Err(Error::TooMuchOutput { mebibytes: MAX_OUTPUT_MIB }));
            }
            if let Some(line) = self.terminal.resting(&profile.log).filter(|line| line.open) {
                let page = Answer::find(&profile.pager, &line.text);
                let answer = Answer::find(exchange_options.questions, &line.text);
                if let Some(settle) = page.or(answer).map(|_| SETTLE).or_else(|| self.settle(&line.text, prompt)) {
                    match (self.terminal.stays_at(&line, &profile.log, settle).await?, page, answer) {
                        (false, ..) => {}
                        (true, Some(keys), _) => self.terminal.turn_page(keys).await?,
                        (true, _, Some(keys)) => self.terminal.submit(keys).await?,
                        (true, None, None) => {
                            let output = self.output(first_row, &line, command, prompt);
                            self.prompt = Some(line);
                            return Ok(Ok(output));
                        }
                    }
                    continue;
                }
            }
            if let (Some(at), Some((enough, _))) = (stop_at, exchange_options.enough) {
                if Instant::now() >= at {
                    stop_at = None;
                    self.terminal.send(&profile.keys.interrupt).await?;
                } else if enough.is_match(&self.terminal.screen.text_from(first_row)) {
                    stop_at = Some(at.min(Instant::now() + GRACE));
                }
            }
            self.terminal.listen(stop_at.map_or(deadline, |at| at.min(deadline))).await?;
        }
        Ok(Err(Error::Unfinished { waited: profile.command_timeout, seen: self.last_lines() }))
    }

    /// Returns how long `line` must stay unchanged to count as the final prompt, or `None` if it cannot be a prompt.
    fn settle(&self, line: &str, old_prompt: &str) -> Option<Duration> {
        let profile = &self.profile;
        let of_config_mode = |text| profile.configure.as_ref().is_some_and(|it| it.prompt.is_match(text));
        let is_prompt = profile.prompt.is_match(line) || profile.is_continuation(line);
        if line == old_prompt || is_prompt && (of_config_mode(line) || of_config_mode(old_prompt)) {
            return Some(SETTLE);
        }
        // The command may have logged out or left privileged mode.
        let asks = profile.login.user_prompt.is_match(line) || Answer::find(&profile.questions, line).is_some();
        (is_prompt || asks || line.ends_with(old_prompt)).then_some(SETTLE_ON_NEW_PROMPT)
    }

    fn output(&self, first_row: usize, end: &PromptCandidate, command: &str, old_prompt: &str) -> String {
        let lines = self.terminal.screen.lines_from(first_row).take(end.row - first_row).map(str::trim_end);
        // Keys typed ahead of a line editor are echoed twice.
        let echo = format!("{old_prompt}{command}");
        let mut lines: Vec<&str> = lines.skip_while(|line| line.is_empty() || *line == echo).collect();
        // Output with no final newline shares the prompt's line.
        lines.extend(end.text.strip_suffix(old_prompt));
        lines.join("\n").trim_end().to_owned()
    }
}
