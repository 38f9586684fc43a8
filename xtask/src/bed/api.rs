use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::Request;

use super::Version;
use super::settings::{PASSWORD, USER};

const TIMEOUT: Duration = Duration::from_secs(300);
const JSON: &str = "application/json";
const BYTES: &str = "application/octet-stream";

/// A blocking client that shares no code with labctl, for acting as a person would and for checking labctl's work.
///
/// Paths start after `/v2` or `/v3`. Every method but [`Api::request`] fails on a status other than 2xx.
pub struct Api {
    agent: Agent,
    base: String,
    version: Version,
    account: Value,
    authorization: Mutex<String>,
}

/// An answer of any status.
#[derive(Debug, Clone)]
pub struct Reply {
    pub status: u16,
    pub body: Vec<u8>,
}

impl Reply {
    /// Parses the body. An empty one is `null`.
    pub fn json(&self) -> Result<Value> {
        if self.body.is_empty() {
            return Ok(Value::Null);
        }
        serde_json::from_slice(&self.body).with_context(|| format!("the answer is not JSON: {}", self.text()))
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    fn successful(self, method: &str, path: &str) -> Result<Self> {
        ensure!((200..300).contains(&self.status), "{method} {path} gave {}: {}", self.status, self.text());
        Ok(self)
    }
}

impl Api {
    pub(super) fn new(url: &str, version: Version) -> Self {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None)
            // A kept connection can be closed by the server's idle timer or a restart just as it is reused.
            .max_idle_connections(0)
            .timeout_global(Some(TIMEOUT))
            .build();
        // 2.2 takes this as it is. 3.x refuses it, which leads to the first login.
        let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("{USER}:{PASSWORD}")));
        let base = format!("{url}{}", version.api_prefix());
        let api = Self { agent: config.into(), base, version, account: Value::Null, authorization: Mutex::new(basic) };
        api.with_account(USER, PASSWORD)
    }

    pub(super) fn with_account(self, user: &str, password: &str) -> Self {
        Self { account: json!({"username": user, "password": password}), ..self }
    }

    /// Returns the token of the last login to a 3.x server.
    pub fn token(&self) -> Option<String> {
        self.authorization.lock().unwrap_or_else(PoisonError::into_inner).strip_prefix("Bearer ").map(str::to_owned)
    }

    pub fn get(&self, path: &str) -> Result<Value> {
        self.json("GET", path, None)
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<Value> {
        self.json("POST", path, Some(body))
    }

    pub fn put(&self, path: &str, body: &Value) -> Result<Value> {
        self.json("PUT", path, Some(body))
    }

    pub fn delete(&self, path: &str) -> Result<()> {
        self.json("DELETE", path, None).map(drop)
    }

    pub fn get_bytes(&self, path: &str) -> Result<Vec<u8>> {
        Ok(self.request("GET", path, None)?.successful("GET", path)?.body)
    }

    pub fn post_bytes(&self, path: &str, body: &[u8]) -> Result<()> {
        self.send_logged_in("POST", path, BYTES, body)?.successful("POST", path).map(drop)
    }

    /// Returns the answer whatever its status.
    pub fn request(&self, method: &str, path: &str, body: Option<&Value>) -> Result<Reply> {
        self.send_logged_in(method, path, JSON, body.map(Value::to_string).unwrap_or_default().as_bytes())
    }

    fn json(&self, method: &str, path: &str, body: Option<&Value>) -> Result<Value> {
        self.request(method, path, body)?.successful(method, path)?.json()
    }

    fn send_logged_in(&self, method: &str, path: &str, content_type: &str, body: &[u8]) -> Result<Reply> {
        let reply = self.send(method, path, content_type, body)?;
        if reply.status != 401 || self.version == Version::V2_2 {
            return Ok(reply);
        }
        self.log_in()?;
        self.send(method, path, content_type, body)
    }

    pub(super) fn log_in(&self) -> Result<()> {
        let path = "/access/users/authenticate";
        let login = self.account.to_string();
        let answer = self.send("POST", path, JSON, login.as_bytes())?.successful("POST", path)?.json()?;
        let token = answer["access_token"].as_str().context("the login gave no token")?;
        *self.authorization.lock().unwrap_or_else(PoisonError::into_inner) = format!("Bearer {token}");
        Ok(())
    }

    fn send(&self, method: &str, path: &str, content_type: &str, body: &[u8]) -> Result<Reply> {
        ensure!(self.base.starts_with("http:"), "the test bed's API helper cannot reach a server started with TLS");
        let authorization = self.authorization.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.base))
            .header("Authorization", authorization)
            .header("Content-Type", content_type)
            .body(body)?;
        let failed = || format!("{method} {}{path} failed", self.base);
        let mut response = self.agent.run(request).with_context(failed)?;
        let body = response.body_mut().with_config().read_to_vec().with_context(failed)?;
        Ok(Reply { status: response.status().as_u16(), body })
    }
}
