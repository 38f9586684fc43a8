//! GNS3's link filters.

use std::time::Duration;

use anyhow::{Result, bail, ensure};

use crate::bpf::Program;

pub enum Filter {
    DropAll,
    /// Drops every `period`th frame, or none if that is 0.
    DropEvery {
        period: u32,
        passed: u32,
    },
    Loss {
        percent: u8,
    },
    Delay {
        millis: u16,
        jitter: u16,
    },
    Corrupt {
        percent: u8,
    },
    DropMatching(Program),
}

impl Filter {
    pub fn parse(kind: &str, values: &[&str]) -> Result<Self> {
        Ok(match (kind, values) {
            ("frequency_drop", ["-1"]) => Self::DropAll,
            ("frequency_drop", [period]) => Self::DropEvery { period: period.parse()?, passed: 0 },
            ("packet_loss", [percent]) => Self::Loss { percent: percentage(percent)? },
            ("delay", [millis]) => Self::Delay { millis: millis.parse()?, jitter: 0 },
            ("delay", [millis, jitter]) => Self::Delay { millis: millis.parse()?, jitter: jitter.parse()? },
            ("corrupt", [percent]) => Self::Corrupt { percent: percentage(percent)? },
            ("bpf", [expression]) => Self::DropMatching(Program::compile(expression)?),
            _ => bail!("no filter '{kind}' takes {} values", values.len()),
        })
    }

    /// Returns how long to hold the frame, or `None` to drop it.
    pub fn apply(&mut self, frame: &mut [u8]) -> Option<Duration> {
        let passes = match self {
            Self::DropAll => false,
            Self::DropEvery { period, passed } => {
                *passed = (*passed + 1).checked_rem(*period).unwrap_or(1);
                *passed != 0
            }
            Self::Loss { percent } => !happens(*percent),
            Self::Delay { millis, jitter } => {
                let (millis, jitter) = (u64::from(*millis), u64::from(*jitter));
                return Some(Duration::from_millis(fastrand::u64(millis.saturating_sub(jitter)..=millis + jitter)));
            }
            Self::Corrupt { percent } => {
                if happens(*percent) {
                    corrupt_middle_quarter(frame);
                }
                true
            }
            Self::DropMatching(program) => !program.matches(frame),
        };
        passes.then_some(Duration::ZERO)
    }
}

fn percentage(text: &str) -> Result<u8> {
    let percent = text.parse()?;
    ensure!(percent <= 100, "{percent} is more than 100 percent");
    Ok(percent)
}

fn happens(percent: u8) -> bool {
    fastrand::u8(0..100) < percent
}

fn corrupt_middle_quarter(frame: &mut [u8]) {
    let length = frame.len();
    for byte in &mut frame[length * 3 / 8..length * 5 / 8] {
        *byte ^= fastrand::u8(1..);
    }
}
