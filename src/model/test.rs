//! The tests of a lab file: what must be true of the running lab.

use std::net::IpAddr;
use std::time::Duration;

use regex::Regex;
use strum::{Display, EnumString, VariantArray};

use super::{EndSpec, Span};

/// One test, after ranges are expanded. The nodes that it names are the lab's.
#[derive(Clone, Debug)]
pub struct TestSpec {
    /// Unique in the lab. Each range adds its member: `reach/PC1`.
    pub name: String,
    pub span: Span,
    pub kind: TestKind,
    /// How long to keep trying, when the file says.
    pub within: Option<Duration>,
    pub expect: Expect,
    pub points: u32,
}

/// What a test does.
#[derive(Clone, Debug)]
pub enum TestKind {
    Ping {
        from: String,
        target: PingTarget,
    },
    /// `^` and `$` in `matches` match at each line of the output.
    Run {
        from: String,
        command: String,
        matches: Regex,
    },
    /// `sees` is a display filter that some packet on the link must match.
    Capture {
        end: EndSpec,
        sees: String,
    },
}

/// Where a ping goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PingTarget {
    /// The address that this node has when the test runs.
    Node(String),
    Address(IpAddr),
}

/// The expected result of a test's probe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Expect {
    #[default]
    Pass,
    Fail,
}
