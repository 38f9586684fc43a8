//! Where a server is and how to log in to it.

use std::fmt;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use reqwest::Url;
use secrecy::SecretString;

use super::{Error, Result};

/// The server settings that the user supplied.
#[derive(Clone, Default)]
pub struct Connection {
    /// It may have a user and password in it, which the two fields override.
    pub url: String,
    pub user: Option<String>,
    pub password: Option<SecretString>,
    /// A JWT or API key of 3.x.
    pub token: Option<SecretString>,
    /// PEM certificates to trust in place of the system's.
    pub ca_file: Option<PathBuf>,
    /// The SHA-256 of the one certificate to trust. It overrides `ca_file`.
    pub fingerprint: Option<String>,
}

/// A user's name and password.
pub(super) struct Account {
    pub user: String,
    pub password: SecretString,
}

impl Connection {
    /// Splits these settings into an address that is safe to print and the account to log in with.
    pub(super) fn address(&self) -> Result<(Url, Option<Account>)> {
        let text = self.url.trim();
        let scheme = if text.contains("://") { "" } else { "http://" };
        let given = Url::parse(&format!("{scheme}{text}")).map_err(|_| Error::BadUrl("it is not a URL"))?;
        if !matches!(given.scheme(), "http" | "https") {
            return Err(Error::BadUrl("it starts with neither http:// nor https://"));
        }
        // A password with `/`, `?` or `#` in it is parsed as a port and what follows one.
        if [Some(given.path()), given.query(), given.fragment()].iter().flatten().any(|part| part.contains('@')) {
            return Err(Error::BadUrl("its password has characters that a URL cannot hold, so use GNS3_PASSWORD"));
        }
        if given.scheme() == "http" && (self.ca_file.is_some() || self.fingerprint.is_some()) {
            return Err(Error::BadUrl("a CA file or fingerprint is set, but it does not start with https://"));
        }

        // People paste the address of the API or of the web UI. What is before that belongs to a reverse proxy.
        let prefix = given.path().split('/').take_while(|segment| !matches!(*segment, "v2" | "v3" | "static"));
        let mut url = Url::parse(&given.origin().ascii_serialization()).map_err(|_| Error::BadUrl("it has no host"))?;
        url.set_path(prefix.collect::<Vec<_>>().join("/").trim_end_matches('/'));

        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let user = self.user.clone().unwrap_or_else(|| decode(given.username()));
        let password = self.password.clone().or_else(|| given.password().map(|text| decode(text).into()));
        Ok((url, password.filter(|_| !user.is_empty()).map(|password| Account { user, password })))
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let url = self.address().ok().map(|(url, _)| url.to_string());
        f.debug_struct("Connection").field("url", &url).field("user", &self.user).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use secrecy::ExposeSecret;

    use super::*;

    fn at(url: &str) -> Connection {
        Connection { url: url.to_owned(), ..Connection::default() }
    }

    #[test]
    fn addresses_are_taken_as_people_paste_them() {
        for (given, wanted) in [
            (" localhost:3080\n", "http://localhost:3080/"),
            ("http://[::1]:3080/v2/", "http://[::1]:3080/"),
            ("https://lab.example/gns3/static/web-ui/bundled?x#y", "https://lab.example/gns3"),
        ] {
            assert_eq!(at(given).address().unwrap().0.as_str(), wanted);
        }
    }

    #[test]
    fn a_login_in_the_address_is_used_and_never_printed() {
        let (url, account) = at("http://ann:s%40cret@lab.example").address().unwrap();
        assert_eq!(url.as_str(), "http://lab.example/");
        assert_eq!(account.unwrap().password.expose_secret(), "s@cret");
        for url in ["http://ann:cret@lab.example", "http://ann:12/cret@lab.example", "ftp://ann:cret@lab.example"] {
            let printed = format!("{:?} {:?}", at(url), at(url).address().map(|(url, _)| url));
            assert!(!printed.contains("cret"), "{printed}");
        }
    }

    #[test]
    fn a_pinned_certificate_needs_https() {
        let connection = Connection { fingerprint: Some("00".repeat(32)), ..at("lab.example") };
        assert_matches!(connection.address().err(), Some(Error::BadUrl(_)));
    }
}
