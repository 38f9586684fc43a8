//! A minimal terminal emulator: the lines of text after cursor movement and erasure are applied.

use std::collections::VecDeque;

use anstyle_parse::{Params, Perform};

use crate::device::Pattern;

const MAX_COLUMNS: usize = 16 * 1024;
const SCROLLBACK: usize = 100;
/// The maximum length of a prompt or question. Matching longer lines after every byte would be slow.
const MAX_PROMPT: usize = 300;

/// Rows are numbered from the start of the session, so a number stays valid when old lines are dropped.
#[derive(Default)]
pub struct Screen {
    lines: VecDeque<String>,
    dropped: usize,
    current: Vec<char>,
    column: usize,
    awaited_echo: VecDeque<char>,
    pub backspaces: usize,
}

/// The last line of output, which may be a prompt.
#[derive(Clone, Debug, PartialEq)]
pub struct PromptCandidate {
    pub row: usize,
    pub text: String,
    /// Whether the device may be waiting for input here: the cursor is on this line, or a log message followed it.
    pub open: bool,
}

impl Screen {
    /// Returns the cursor's row.
    pub fn row(&self) -> usize {
        self.dropped + self.lines.len()
    }

    /// Returns the cursor's line, with the spaces before the cursor and none after it.
    pub fn current(&self) -> String {
        let written = self.current.iter().rposition(|&c| c != ' ').map_or(0, |last| last + 1);
        self.current.iter().take(written.max(self.column)).collect()
    }

    /// Returns the finished lines from `row` on.
    pub fn lines_from(&self, row: usize) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        self.lines.range(row.saturating_sub(self.dropped).min(self.lines.len())..).map(String::as_str)
    }

    /// Returns the lines from `row` on, the cursor's included.
    pub fn text_from(&self, row: usize) -> String {
        self.lines_from(row).flat_map(|line| [line.trim_end(), "\n"]).chain([self.current().as_str()]).collect()
    }

    /// Returns the last line from `row` on that is neither blank nor a log message.
    pub fn resting(&self, row: usize, log: &Pattern) -> Option<PromptCandidate> {
        if row > self.row() || self.current.len() > MAX_COLUMNS / 8 {
            return None;
        }
        let current = self.current();
        let lines = [current.as_str()].into_iter().chain(self.lines_from(row).rev().take(SCROLLBACK));
        let mut logged = false;
        for (back, line) in lines.enumerate() {
            let before_log = log.before(&line[..line.floor_char_boundary(MAX_PROMPT)]);
            logged |= before_log.is_some();
            let text = before_log.unwrap_or(line);
            if !text.trim().is_empty() {
                let open = back == 0 || logged;
                return (text.len() <= MAX_PROMPT).then(|| PromptCandidate {
                    row: self.row() - back,
                    text: text.into(),
                    open,
                });
            }
        }
        None
    }

    /// Starts to look for this text in what is printed. Other output may come in between, as when a line wraps.
    pub fn await_echo(&mut self, text: &str) {
        self.awaited_echo = text.chars().filter(|&c| c != ' ').collect();
    }

    pub fn has_echoed(&self) -> bool {
        self.awaited_echo.is_empty()
    }

    pub fn erase_line(&mut self) {
        self.current.clear();
        self.column = 0;
    }

    pub fn drop_old_lines(&mut self) {
        let old = self.lines.len().saturating_sub(SCROLLBACK);
        self.lines.drain(..old);
        self.dropped += old;
    }

    pub fn end_line(&mut self) {
        self.lines.push_back(self.current.iter().collect());
        self.erase_line();
    }
}

impl Perform for Screen {
    fn print(&mut self, c: char) {
        if c.is_control() && c != '\t' {
            return;
        }
        if self.column >= MAX_COLUMNS {
            self.end_line();
        }
        if self.current.len() <= self.column {
            self.current.resize(self.column + 1, ' ');
        }
        self.current[self.column] = c;
        self.column += 1;
        self.awaited_echo.pop_front_if(|awaited| *awaited == c);
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\n' => self.end_line(),
            b'\r' => self.column = 0,
            b'\t' => self.print('\t'),
            b'\x08' => {
                self.column = self.column.saturating_sub(1);
                self.backspaces += 1;
            }
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, _: &[u8], _: bool, action: u8) {
        let number = params.iter().flatten().next().map_or(0, |&number| usize::from(number));
        match (action, number) {
            // Devices measure a terminal by moving far to the right.
            (b'C', _) => self.column = (self.column + number.max(1)).min(self.column.max(MAX_PROMPT)),
            (b'D', _) => self.column = self.column.saturating_sub(number.max(1)),
            (b'G', _) => self.column = number.saturating_sub(1).min(MAX_PROMPT),
            (b'H', _) => self.column = 0,
            (b'K' | b'J', 0) => self.current.truncate(self.column),
            (b'K' | b'J', 2) => self.current.clear(),
            _ => {}
        }
    }
}
