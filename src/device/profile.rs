//! The keys of a profile file. `docs/devices.md` describes them for users.

use std::time::Duration;

use serde::{Deserialize, Deserializer, de};

use super::Pattern;
use crate::model::NodeType;

/// How to talk to one kind of device.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    pub name: String,
    #[serde(default)]
    pub(super) guess: Guess,
    /// The value of `ansible_network_os`.
    pub ansible_network_os: Option<String>,
    /// A prompt at which commands run, in any mode.
    pub prompt: Pattern,
    /// Matches an unsolicited log message, starting at its first character.
    pub log: Pattern,
    pub keys: Keys,
    pub boot: Boot,
    #[serde(deserialize_with = "duration")]
    pub command_timeout: Duration,
    pub login: LoginPrompts,
    /// Answers to prompts between power-on and the command prompt, other than login: first-boot questions, `enable`.
    #[serde(default)]
    pub questions: Vec<Answer>,
    pub pager: Vec<Answer>,
    /// Output that means that a line was refused.
    #[serde(default)]
    pub(super) rejected: Pattern,
    /// Lines that `rejected` matches and that are harmless.
    #[serde(default)]
    pub(super) tolerated: Pattern,
    pub configure: Option<Configure>,
    pub save: Option<Save>,
    pub ping: Option<PingCommand>,
    pub running_config: Option<RunningConfig>,
    pub addresses: Option<Addresses>,
    #[serde(default)]
    pub(super) read_only: ReadOnly,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Guess {
    pub types: Vec<NodeType>,
    /// Matched against the template name and each image name.
    pub names: Pattern,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Keys {
    pub enter: String,
    /// Throws away a half-typed line and asks for a new prompt.
    pub clear: String,
    /// Keys that only the line editor answers with a backspace. Set if sending `clear` could abort a running script.
    pub probe: Option<String>,
    /// Stops a command that labctl began.
    pub interrupt: String,
    /// The keys that type a literal `?` on a device where `?` shows help.
    pub question_mark: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Boot {
    #[serde(deserialize_with = "duration")]
    pub timeout: Duration,
    /// How long the console must be quiet before a key is sent.
    #[serde(deserialize_with = "duration")]
    pub silence: Duration,
    /// Matches a boot loader line. It is not treated as a prompt, and no key may be sent there.
    pub loader: Pattern,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LoginPrompts {
    pub user_prompt: Pattern,
    pub password_prompt: Pattern,
    /// Typed after the user name.
    #[serde(default)]
    pub user_suffix: String,
    /// The vendor's default credentials, used if the node has no `login`.
    pub factory: Option<FactoryLogin>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FactoryLogin {
    pub user: String,
    pub password: String,
}

/// Keys to send when the console stops at a line.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    pub at: Pattern,
    pub send: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Configure {
    /// The prompts of configuration mode. Unset on a device that has no such mode.
    pub prompt: Pattern,
    pub enter: Vec<String>,
    pub commit: Vec<String>,
    pub end: Vec<String>,
    /// The commands that leave configuration mode after a failure, if `end` would not.
    pub abort: Option<Vec<String>>,
    /// The prefix for operational commands in configuration mode. Set if leaving would discard or commit a user's
    /// changes.
    pub run_prefix: Option<String>,
    /// The prompt for the rest of an unfinished statement.
    pub continuation: Pattern,
    /// A command run after each statement, for a device that does not always report failures.
    pub verify: Option<String>,
    /// Lines of a pasted configuration that are not typed.
    pub skip: Pattern,
    /// Matches the start of a banner, which is read without prompts up to the delimiter in group 1 (default `EOF`).
    pub banner: Pattern,
    /// Questions that a statement may ask.
    pub questions: Vec<Answer>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Save {
    pub commands: Vec<String>,
    #[serde(default)]
    pub questions: Vec<Answer>,
    /// Matches output that confirms a successful save.
    pub saved: Pattern,
    /// The file that the commands write in a container, without the leading `/`.
    pub file: Option<String>,
    /// Matches a startup config that the device generated, as opposed to a hand-edited config.
    #[serde(default)]
    pub written: Pattern,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PingCommand {
    /// With `{address}` for the target.
    pub command: String,
    pub command_ipv6: Option<String>,
    /// When to interrupt a ping that does not end by itself.
    #[serde(deserialize_with = "duration")]
    pub stop_after: Duration,
    pub replied: Pattern,
    pub no_reply: Pattern,
    /// Overrules `no_reply`.
    #[serde(default)]
    pub not_sent: Pattern,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RunningConfig {
    pub commands: Vec<String>,
    /// Rules that build a configuration from command output, for a device that cannot print its configuration.
    #[serde(default)]
    pub rewrite: Vec<Rewrite>,
    /// Lines that the device prints whether or not its startup config has them.
    #[serde(default)]
    pub implicit: Pattern,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rewrite {
    pub find: Pattern,
    #[serde(default)]
    pub unless: Pattern,
    /// A line, with `$1` for the first group of `find`.
    pub write: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Addresses {
    pub commands: Vec<String>,
    /// Group 1 is an address.
    pub find: Pattern,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOnly {
    pub commands: Vec<Pattern>,
    /// What may follow a `|`.
    pub filters: Pattern,
    /// Overrules `commands`.
    pub except: Pattern,
}

impl Profile {
    pub fn can_configure(&self) -> bool {
        self.configure.is_some()
    }

    pub(super) fn patterns(&self) -> Vec<&Pattern> {
        let Self { guess, prompt, log, boot, login, rejected, tolerated, read_only, .. } = self;
        let mut all = vec![&guess.names, prompt, log, &boot.loader, &login.user_prompt, &login.password_prompt];
        all.extend([rejected, tolerated, &read_only.filters, &read_only.except]);
        all.extend(&read_only.commands);
        let mut answers = vec![&self.questions, &self.pager];
        if let Some(configure) = &self.configure {
            all.extend([&configure.prompt, &configure.continuation, &configure.skip, &configure.banner]);
            answers.push(&configure.questions);
        }
        if let Some(save) = &self.save {
            all.extend([&save.saved, &save.written]);
            answers.push(&save.questions);
        }
        all.extend(answers.into_iter().flatten().map(|answer| &answer.at));
        all.extend(self.ping.iter().flat_map(|ping| [&ping.replied, &ping.no_reply, &ping.not_sent]));
        let rewrites = self.running_config.iter().flat_map(|config| &config.rewrite);
        all.extend(rewrites.flat_map(|rewrite| [&rewrite.find, &rewrite.unless]));
        all.extend(self.running_config.iter().map(|config| &config.implicit));
        all.extend(self.addresses.iter().map(|addresses| &addresses.find));
        all
    }
}

fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    let text = serde_json::Value::deserialize(deserializer)?;
    text.as_str()
        .and_then(|text| humantime::parse_duration(text).ok())
        .ok_or_else(|| de::Error::custom(format!("{text} is not a duration, such as 90s or 5m")))
}
