//! Interprets device output, and classifies commands as read-only.

use std::net::IpAddr;

use indexmap::IndexSet;

use super::profile::{Addresses, Answer, PingCommand, Profile, RunningConfig};

/// Output with more lines is a normal result, even if a line matches `rejected`.
const MAX_REFUSAL_LINES: usize = 4;

/// The result of a ping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PingOutcome {
    Replied,
    /// The device tried, and the target did not answer.
    NoReply,
    /// Nothing was put on the wire, so nothing was learnt about the network.
    NotSent,
}

impl Profile {
    /// Whether a command is known to change nothing.
    pub fn is_read_only(&self, command: &str) -> bool {
        // Use an allowlist, because each CLI has its own syntax for chaining, substitution and redirection.
        let plain = |c: char| c.is_ascii_alphanumeric() || " |-_.:/,=@%+*^".contains(c);
        let rules = &self.read_only;
        let mut stages = command.split('|').map(str::trim);
        command.chars().all(plain)
            && !rules.except.is_match(command)
            && stages.next().is_some_and(|first| rules.commands.iter().any(|allowed| allowed.is_match(first)))
            && stages.all(|filter| rules.filters.is_match(filter))
    }

    /// Whether `output` reports that the preceding line was rejected.
    pub fn is_rejection(&self, output: &str) -> bool {
        self.without_logs(output).any(|line| self.rejected.is_match(line) && !self.tolerated.is_match(line))
    }

    /// Whether `output` is only a rejection message, of at most `MAX_REFUSAL_LINES` lines.
    pub fn is_refusal(&self, output: &str) -> bool {
        output.lines().count() <= MAX_REFUSAL_LINES && self.is_rejection(output)
    }

    /// Whether this is the prompt for the rest of an unfinished statement.
    pub fn is_continuation(&self, line: &str) -> bool {
        self.configure.as_ref().is_some_and(|configure| configure.continuation.is_match(line))
    }

    fn without_logs<'a>(&self, output: &'a str) -> impl Iterator<Item = &'a str> {
        output.lines().filter(|line| self.log.before(line) != Some(""))
    }
}

impl Answer {
    /// Returns the keys of the first answer that fits the line.
    pub fn find<'a>(answers: &'a [Self], line: &str) -> Option<&'a str> {
        answers.iter().find(|answer| answer.at.is_match(line)).map(|answer| answer.send.as_str())
    }
}

impl PingCommand {
    pub fn to(&self, target: IpAddr) -> String {
        let command = self.command_ipv6.as_ref().filter(|_| target.is_ipv6()).unwrap_or(&self.command);
        command.replace("{address}", &target.to_string())
    }

    /// Classifies ping output. Unrecognized output is `NotSent`, because it does not show that the target is
    /// unreachable.
    pub fn outcome(&self, output: &str) -> PingOutcome {
        if self.replied.is_match(output) {
            PingOutcome::Replied
        } else if self.no_reply.is_match(output) && !self.not_sent.is_match(output) {
            PingOutcome::NoReply
        } else {
            PingOutcome::NotSent
        }
    }
}

impl RunningConfig {
    /// Converts the commands' output to configuration text that can be reapplied.
    pub fn read(&self, profile: &Profile, output: &str) -> String {
        if self.rewrite.is_empty() {
            return profile.without_logs(output).flat_map(|line| [line, "\n"]).collect();
        }
        let mut config = String::new();
        for rule in self.rewrite.iter().filter(|rule| !rule.unless.is_match(output)) {
            if let Some(found) = rule.find.captures(output).next() {
                found.expand(&rule.write, &mut config);
                config.push('\n');
            }
        }
        config
    }
}

impl Addresses {
    /// Returns the addresses by which another node could reach this one: IPv4 first, then in the device's order.
    pub fn read(&self, output: &str) -> Vec<IpAddr> {
        let link_local = |address: &IpAddr| matches!(address, IpAddr::V6(v6) if v6.is_unicast_link_local());
        let mut found: IndexSet<IpAddr> = (self.find.captures(output))
            .filter_map(|found| found.get(1)?.as_str().parse::<IpAddr>().ok())
            .filter(|address| !address.is_unspecified() && !address.is_loopback() && !link_local(address))
            .collect();
        found.sort_by_key(IpAddr::is_ipv6);
        found.into_iter().collect()
    }
}
