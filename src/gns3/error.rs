//! What can go wrong between labctl and a server. No variant holds a password, a token or a URL with either in it.

use std::io;
use std::path::PathBuf;
use std::sync::LazyLock;

use miette::Diagnostic;
use regex::Regex;

use crate::model::RecordError;

/// A failure to reach a GNS3 server or to get something done on it.
#[derive(Debug, thiserror::Error, Diagnostic)]
pub enum Error {
    #[error("the server address cannot be used: {0}")]
    #[diagnostic(help(
        "set --server or GNS3_SERVER to an address such as http://127.0.0.1:3080 or https://gns3.example"
    ))]
    BadUrl(&'static str),

    #[error("the certificate fingerprint is not a SHA-256 digest")]
    #[diagnostic(help("give 64 hexadecimal digits, with or without colons"))]
    BadFingerprint,

    #[error("cannot use the CA file {}: {cause}", path.display())]
    #[diagnostic(help("give a file of PEM certificates"))]
    BadCaFile { path: PathBuf, cause: String },

    #[error("cannot reach the GNS3 server at {url}: {cause}")]
    #[diagnostic(help(
        "check that the server is running, and that --server or GNS3_SERVER has its address and the right one of http:// and https://"
    ))]
    Unreachable { url: String, cause: String },

    #[error("the certificate of {url} is not trusted: {cause}")]
    #[diagnostic(help(
        "give the certificate of its CA with --ca-file, or, if this is the server's own certificate, pass\n\
         --fingerprint {fingerprint}"
    ))]
    Untrusted { url: String, cause: String, fingerprint: String },

    #[error("{url} does not answer as a GNS3 server does")]
    #[diagnostic(help("check the address and port in --server or GNS3_SERVER; GNS3 usually listens on port 3080"))]
    NotGns3 { url: String },

    #[error("the server runs GNS3 {0}")]
    #[diagnostic(help("labctl works with GNS3 2.2 and 3.x"))]
    UnsupportedVersion(String),

    #[error("the server at {url} needs a login")]
    #[diagnostic(help("set GNS3_USER and GNS3_PASSWORD, or on GNS3 3.x GNS3_TOKEN"))]
    LoginNeeded { url: String },

    #[error("the server refused the password of `{user}`")]
    #[diagnostic(help("check GNS3_USER and GNS3_PASSWORD"))]
    WrongPassword { user: String },

    #[error("the server refused the token")]
    #[diagnostic(help("it may have expired: set a new GNS3_TOKEN, or set GNS3_USER and GNS3_PASSWORD"))]
    WrongToken,

    #[error("the server did not answer {request}: {cause}")]
    #[diagnostic(help("check the server and the network, then run the command again"))]
    NoAnswer { request: String, cause: String },

    #[error("the server answered {request} with {status}: {message}")]
    Refused { request: String, status: u16, message: String },

    #[error("the server lacks an image: {message}")]
    #[diagnostic(help(
        "upload the image to the server, or name one that it has in the template or under `properties`"
    ))]
    MissingImage { message: String },

    #[error("the server has used up its range of ports")]
    #[diagnostic(help(
        "close projects that are not in use, or widen console_end_port_range and udp_end_port_range in its \
         gns3_server.conf"
    ))]
    OutOfPorts,

    #[error("the server gave a link a UDP port that another link has")]
    #[diagnostic(help("GNS3 3.0 does this when two clients create links at the same moment"))]
    UdpPortInUse,

    #[error("a built-in switch or hub has stopped answering, and forwards nothing")]
    #[diagnostic(help(
        "its Dynamips process has hung; end that process on the server, or restart the GNS3 server. Dynamips 0.2.17 and \
         later hang less often"
    ))]
    SwitchHung,

    #[error("cannot understand the server's answer to {request}: {cause}")]
    BadAnswer { request: String, cause: String },

    #[error("the server accepted a change, but {0}")]
    NoEffect(String),

    #[error("the server will not give a node the name `{0}`")]
    #[diagnostic(help(
        "if no other node has it, GNS3 is keeping it after a failed creation: close the project in GNS3, \
         which stops its nodes, then run the command again"
    ))]
    NameTaken(String),

    #[error("the server has {count} projects named `{name}`")]
    #[diagnostic(help("rename or delete all but one of them in GNS3"))]
    AmbiguousProject { name: String, count: usize },

    #[error("cannot use the record that labctl keeps in project `{project}`")]
    #[diagnostic(help("pass --adopt to match the project's nodes to the file by name and write a new record"))]
    Record {
        project: String,
        #[source]
        source: RecordError,
    },

    #[error("the files of `{0}` are on another compute, and out of reach while the project is closed")]
    #[diagnostic(help("open the project in GNS3, then run the command again"))]
    FilesOutOfReach(String),

    /// A reset disconnects and reconnects a link. After a partial failure, the link is still listed but carries no
    /// traffic, and later resets fail.
    #[error("the server refused to reset the link")]
    ResetRefused(#[source] Box<Self>),

    /// Something that was not sent, because the server would mishandle it.
    #[error("{0}")]
    Invalid(String),

    #[error("the console is not available: {0}")]
    Console(String),

    #[error("cannot read {}", path.display())]
    Read {
        path: PathBuf,
        #[source]
        source: io::Error,
    },

    #[error("cannot write {}", path.display())]
    Write {
        path: PathBuf,
        #[source]
        source: io::Error,
    },
}

impl Error {
    /// Returns the HTTP status with which the server refused.
    pub fn status(&self) -> Option<u16> {
        match self {
            Self::Refused { status, .. } => Some(*status),
            _ => None,
        }
    }

    /// Whether the request may have been applied, or may succeed on a retry.
    pub fn is_indeterminate(&self) -> bool {
        matches!(self, Self::Unreachable { .. } | Self::NoAnswer { .. } | Self::Refused { status: 408 | 500.., .. })
    }

    pub(super) fn refusal(request: String, status: u16, body: &str) -> Self {
        static MISSING_IMAGE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i)\bimage\b.*\b(is missing|is not accessible|could not be found)").expect("a valid pattern")
        });
        let message = extract_error_message(body);
        if status == 409 && MISSING_IMAGE.is_match(&message) {
            Self::MissingImage { message }
        } else if status == 409 && message.contains("Could not find a free port between") {
            Self::OutOfPorts
        } else if status == 409 && message.contains("create_udp") {
            Self::UdpPortInUse
        } else if message.starts_with("Timeout error") && message.contains("/ethernet_") {
            // Not `Refused`, because the server still lists the link that it failed to create.
            Self::SwitchHung
        } else {
            Self::Refused { request, status, message }
        }
    }
}

/// Turns "not found" into `None`.
pub(super) fn found<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(error) if error.status() == Some(404) => Ok(None),
        other => other.map(Some),
    }
}

/// Returns the innermost cause. The outer layers of an HTTP error quote the URL, which can carry a token.
pub(super) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}

/// Reduces an error body to what a person needs, without the schema and the request that the server quotes.
fn extract_error_message(body: &str) -> String {
    const LONGEST: usize = 1000;
    static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\bloc['"]: ?[(\[]([^)\]]*)[)\]], ?['"]msg['"]: ?(?:'([^']*)'|"([^"]*)")"#)
            .expect("a valid pattern")
    });
    let message = message_in(body).unwrap_or_else(|| body.to_owned());
    // The controller's error message embeds the compute's JSON error body.
    let message = message.find('{').and_then(|start| message_in(&message[start..])).unwrap_or(message);
    let message = message.rsplit("}': ").next().unwrap_or_default();
    let complaints: Vec<String> = COMPLAINT
        .captures_iter(message)
        .map(|complaint| {
            let (_, [place, problem]) = complaint.extract();
            format!("{}: {problem}", place.replace(['\'', '"', ' '], "").replace(',', ".").trim_start_matches("body."))
        })
        .collect();
    let message = if complaints.is_empty() { message.to_owned() } else { complaints.join("; ") };
    let message = message.split(" in schema: ").next().unwrap_or_default().trim();
    message.chars().filter(|c| *c == '\n' || !c.is_control()).take(LONGEST).collect()
}

fn message_in(body: &str) -> Option<String> {
    let json: serde_json::Value = serde_json::from_str(body).ok()?;
    json["message"].as_str().or(json["detail"].as_str()).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use super::*;

    #[test]
    fn a_switch_that_times_out_is_never_taken_for_cabled() {
        let body = r#"{"message": "Timeout error for POST call to http://h/ethernet_switch/nodes/1/nio after 120s"}"#;
        let error = Error::refusal("POST /projects/1/links".to_owned(), 409, body);
        assert_matches!(error, Error::SwitchHung);
        assert!(!error.is_indeterminate() && error.status().is_none());
    }

    #[test]
    fn a_server_with_no_port_left_says_so_alike_for_every_request() {
        let body =
            r#"{"message": "Could not find a free port between 5000 and 10000 on host ::, last exception: None"}"#;
        assert_matches!(Error::refusal("POST /projects/1/nodes".to_owned(), 409, body), Error::OutOfPorts);
    }
}
