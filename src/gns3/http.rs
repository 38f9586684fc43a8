//! Sending one request: version detection, logins, deadlines and the log.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::{TryStreamExt, stream};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Method, Response, StatusCode, Url};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio_util::io::ReaderStream;

use super::connection::Account;
use super::error::root_cause;
use super::{Connection, Error, Result, retry, tls};
use crate::model::Version;

const BINARY: &str = "application/octet-stream";
const CHUNK_SIZE: usize = 256 << 10;
const GREETING_TIMEOUT: Duration = Duration::from_secs(30);
/// Longer than the server's 240 s timeout for compute requests.
const TIMEOUT: Duration = Duration::from_secs(300);
/// For work that grows with the project or pulls an image.
const LONG_TIMEOUT: Duration = Duration::from_secs(3600);

/// A request, with a path that starts after `/v2/` or `/v3/` and is not yet percent-encoded.
pub(super) struct Request {
    method: Method,
    path: String,
    query: Vec<(&'static str, String)>,
    body: Option<Body>,
    timeout: Duration,
}

enum Body {
    Json(Bytes),
    Binary(Bytes),
    /// A local file, which is streamed.
    File(PathBuf),
}

impl Request {
    pub fn get(path: impl Into<String>) -> Self {
        Self { method: Method::GET, path: path.into(), query: Vec::new(), body: None, timeout: TIMEOUT }
    }

    pub fn delete(path: impl Into<String>) -> Self {
        Self { method: Method::DELETE, ..Self::get(path) }
    }

    pub fn post(path: impl Into<String>, body: &Value) -> Self {
        Self { method: Method::POST, body: Some(Body::Json(body.to_string().into())), ..Self::get(path) }
    }

    pub fn put(path: impl Into<String>, body: &Value) -> Self {
        Self { method: Method::PUT, ..Self::post(path, body) }
    }

    pub fn upload(path: impl Into<String>, content: Bytes) -> Self {
        Self { method: Method::POST, body: Some(Body::Binary(content)), ..Self::get(path) }
    }

    pub fn upload_file(path: impl Into<String>, source: &Path) -> Self {
        Self { method: Method::POST, body: Some(Body::File(source.to_owned())), ..Self::get(path) }.slow()
    }

    pub fn query(mut self, name: &'static str, value: &str) -> Self {
        self.query.push((name, value.to_owned()));
        self
    }

    pub fn slow(self) -> Self {
        self.lasting(LONG_TIMEOUT)
    }

    pub fn lasting(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    pub fn log(&self, status: Option<StatusCode>, sent: Instant) {
        let (status, ms) = (status.map(|status| status.as_u16()), sent.elapsed().as_millis());
        tracing::debug!(method = %self.method, path = self.path, status, ms, "request");
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} /{}", self.method, self.path)
    }
}

/// An authenticated HTTP client for one server.
pub(super) struct Http {
    client: reqwest::Client,
    base: Url,
    version: Version,
    account: Option<Account>,
    /// Locked during login, so that concurrent 401 responses cause only one login.
    token: Mutex<Option<SecretString>>,
}

impl Http {
    pub async fn connect(connection: &Connection) -> Result<Self> {
        let (base, account) = connection.address()?;
        let client = tls::http_client(&base, connection)?;
        let mut http = Self { client, base, version: Version::V3_0, account, token: Mutex::new(None) };
        let release = match http.ask_release().await? {
            Some(release) => release,
            None => {
                http.version = Version::V2_2;
                http.ask_release().await?.ok_or_else(|| Error::NotGns3 { url: http.url().to_owned() })?
            }
        };
        http.version = match release.split('.').collect::<Vec<_>>()[..] {
            ["2", "2", ..] => Version::V2_2,
            ["3", "0", ..] => Version::V3_0,
            ["3", ..] => Version::V3_1,
            _ => return Err(Error::UnsupportedVersion(release.escape_debug().to_string())),
        };
        if http.version != Version::V2_2 {
            let token = match &connection.token {
                Some(token) => token.expose_secret().trim().into(),
                None => http.log_in().await?,
            };
            http.token = Mutex::new(Some(token));
        }
        Ok(http)
    }

    pub fn version(&self) -> Version {
        self.version
    }

    pub fn url(&self) -> &str {
        self.base.as_str().trim_end_matches('/')
    }

    pub fn host(&self) -> &str {
        self.base.host_str().unwrap_or_default().trim_matches(['[', ']'])
    }

    /// Gets JSON, and retries after an indeterminate failure.
    pub async fn get<T: DeserializeOwned>(&self, path: impl Into<String>) -> Result<T> {
        let request = Request::get(path);
        retry::repeat(|| self.json(&request)).await
    }

    pub async fn json<T: DeserializeOwned>(&self, request: &Request) -> Result<T> {
        parse(request, &self.send(request).await?)
    }

    pub async fn send(&self, request: &Request) -> Result<Bytes> {
        self.body(request, self.stream(request).await?).await
    }

    /// Sends `request`, retrying once if the token has expired. Returns a successful response with its body unread.
    pub async fn stream(&self, request: &Request) -> Result<Response> {
        let token = self.token().await;
        match self.exchange(request, token.as_ref()).await {
            Err(error) if error.status() == Some(401) => {}
            outcome => return outcome,
        }
        let renewed = self.renew(token.as_ref()).await?;
        self.exchange(request, Some(&renewed)).await
    }

    pub async fn token(&self) -> Option<SecretString> {
        self.token.lock().await.clone()
    }

    /// Returns a token in place of one that was refused.
    pub async fn renew(&self, refused: Option<&SecretString>) -> Result<SecretString> {
        let Some(refused) = refused else { return Err(self.login_refused()) };
        let mut token = self.token.lock().await;
        match &*token {
            Some(newer) if newer.expose_secret() != refused.expose_secret() => Ok(newer.clone()),
            _ if self.account.is_none() => Err(Error::WrongToken),
            _ => Ok(token.insert(self.log_in().await?).clone()),
        }
    }

    pub fn build(&self, request: &Request, token: Option<&SecretString>) -> reqwest::RequestBuilder {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            let api = if self.version == Version::V2_2 { "v2" } else { "v3" };
            segments.pop_if_empty().push(api).extend(request.path.split('/'));
        }
        let builder = self.client.request(request.method.clone(), url).query(&request.query).timeout(request.timeout);
        let builder = match (token, &self.account) {
            (Some(token), _) => builder.bearer_auth(token.expose_secret()),
            (None, Some(account)) if self.version == Version::V2_2 => {
                builder.basic_auth(&account.user, Some(account.password.expose_secret()))
            }
            (None, _) => builder,
        };
        match &request.body {
            Some(Body::Json(json)) => builder.header(CONTENT_TYPE, "application/json").body(json.clone()),
            Some(Body::Binary(bytes)) => builder.header(CONTENT_TYPE, BINARY).body(bytes.clone()),
            Some(Body::File(path)) => {
                let file = stream::once(tokio::fs::File::open(path.clone()));
                let chunks = file.map_ok(|file| ReaderStream::with_capacity(file, CHUNK_SIZE)).try_flatten();
                builder.header(CONTENT_TYPE, BINARY).body(reqwest::Body::wrap_stream(chunks))
            }
            None => builder,
        }
    }

    pub fn transport_error(&self, request: &Request, error: reqwest::Error) -> Error {
        let error = error.without_url();
        let cause = root_cause(&error);
        if error.is_builder() {
            Error::Invalid(format!("cannot make the request {request}: {cause}"))
        } else if error.is_connect() {
            Error::Unreachable { url: self.url().to_owned(), cause }
        } else {
            Error::NoAnswer { request: request.to_string(), cause }
        }
    }

    async fn exchange(&self, request: &Request, token: Option<&SecretString>) -> Result<Response> {
        let sent = Instant::now();
        let response = self.build(request, token).send().await;
        request.log(response.as_ref().ok().map(Response::status), sent);
        let response = response.map_err(|error| self.transport_error(request, error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let body = String::from_utf8_lossy(&self.body(request, response).await?).into_owned();
        let body = token.iter().fold(body, |body, token| body.replace(token.expose_secret(), "(token)"));
        Err(Error::refusal(request.to_string(), status.as_u16(), &body))
    }

    async fn body(&self, request: &Request, response: Response) -> Result<Bytes> {
        response.bytes().await.map_err(|error| self.transport_error(request, error))
    }

    /// Returns the server's release, or `None` if it does not have this version's API.
    async fn ask_release(&self) -> Result<Option<String>> {
        #[derive(Deserialize)]
        struct About {
            version: String,
        }

        let request = Request { timeout: GREETING_TIMEOUT, ..Request::get("version") };
        let ask =
            || async { parse::<About>(&request, &self.body(&request, self.exchange(&request, None).await?).await?) };
        let answer = match ask().await {
            // A server that is not there is reported at once.
            Err(Error::Unreachable { url, cause }) => return Err(self.diagnose(url, cause).await),
            Err(error) if error.is_indeterminate() => retry::repeat(ask).await,
            answer => answer,
        };
        match answer {
            Ok(about) => Ok(Some(about.version)),
            Err(error) if error.status() == Some(401) && self.version == Version::V2_2 => Err(self.login_refused()),
            Err(error) if error.is_indeterminate() => Err(error),
            Err(_) => Ok(None),
        }
    }

    async fn diagnose(&self, url: String, cause: String) -> Error {
        if self.base.scheme() == "https"
            && let Some(fingerprint) = tls::shown_fingerprint(&self.base).await
        {
            return Error::Untrusted { url, cause, fingerprint };
        }
        Error::Unreachable { url, cause }
    }

    async fn log_in(&self) -> Result<SecretString> {
        let account = self.account.as_ref().ok_or_else(|| self.login_refused())?;
        self.authenticate(&account.user, &account.password).await
    }

    /// Returns a token for a user of a 3.x server.
    pub async fn authenticate(&self, user: &str, password: &SecretString) -> Result<SecretString> {
        #[derive(Deserialize)]
        struct Grant {
            access_token: String,
        }

        let login = json!({"username": user, "password": password.expose_secret()});
        let request = Request::post("access/users/authenticate", &login);
        match retry::repeat(|| async { self.body(&request, self.exchange(&request, None).await?).await }).await {
            Ok(body) => Ok(parse::<Grant>(&request, &body)?.access_token.into()),
            Err(Error::Refused { status: 401 | 422, .. }) => Err(Error::WrongPassword { user: user.to_owned() }),
            // The server's error message may contain the password.
            Err(Error::Refused { request, status, .. }) => {
                Err(Error::Refused { request, status, message: "the login failed".to_owned() })
            }
            Err(error) => Err(error),
        }
    }

    fn login_refused(&self) -> Error {
        match &self.account {
            Some(account) => Error::WrongPassword { user: account.user.clone() },
            None => Error::LoginNeeded { url: self.url().to_owned() },
        }
    }
}

fn parse<T: DeserializeOwned>(request: &Request, body: &[u8]) -> Result<T> {
    serde_json::from_slice(body)
        .map_err(|error| Error::BadAnswer { request: request.to_string(), cause: error.to_string() })
}
