//! A node's console, over the API's WebSocket.

use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use reqwest_websocket::{CloseCode, Message, Upgrade, WebSocket};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use tokio::time::timeout;
use uuid::Uuid;

use super::error::root_cause;
use super::http::Request;
use super::{Error, ProjectApi, Result, retry};
use crate::model::Version;

/// How long to wait for a console's telnet negotiation, or for the refusal that 3.x sends in its place.
const GREETING: Duration = Duration::from_secs(2);
const DO_TERMINAL_TYPE: &[u8] = b"\xff\xfd\x18";
const WONT_TERMINAL_TYPE: &[u8] = b"\xff\xfc\x18";

/// An open console. Other people may be on it too.
pub struct ConsoleSocket {
    socket: WebSocket,
    greeting: Option<Bytes>,
}

impl ProjectApi {
    /// Connects to the telnet console of a running node.
    pub async fn console(&self, node_id: Uuid) -> Result<ConsoleSocket> {
        let token = self.http().token().await;
        match retry::repeat(|| self.attach(node_id, token.as_ref())).await {
            Err(Error::WrongToken) => {}
            outcome => return outcome,
        }
        let renewed = self.http().renew(token.as_ref()).await?;
        retry::repeat(|| self.attach(node_id, Some(&renewed))).await
    }

    async fn attach(&self, node_id: Uuid, token: Option<&SecretString>) -> Result<ConsoleSocket> {
        let request = Request::get(format!("{}/console/ws", self.node_path(node_id)));
        let request = token.iter().fold(request, |request, token| request.query("token", token.expose_secret()));
        let sent = Instant::now();
        let response = self.http().build(&request, None).upgrade().send().await;
        request.log(response.as_ref().ok().map(|response| response.status()), sent);
        let response = response.map_err(|error| match error {
            reqwest_websocket::Error::Reqwest(error) => self.http().transport_error(&request, error),
            other => broken(&other),
        })?;
        if let status @ 400.. = response.status().as_u16() {
            return Err(Error::Refused { request: request.to_string(), status, message: "no console".to_owned() });
        }
        let socket = response.into_websocket().await.map_err(|error| broken(&error))?;
        let mut console = ConsoleSocket { socket, greeting: None };
        match timeout(GREETING, console.read()).await {
            Ok(Err(error)) if token.is_some() && console.is_closed_for_policy().await => {
                tracing::debug!(%error, "console refused");
                Err(Error::WrongToken)
            }
            // 3.1 delays console output by a second unless the terminal type request is answered.
            Ok(Ok(Some(greeting))) if greeting == DO_TERMINAL_TYPE && self.client().version() == Version::V3_1 => {
                let answer = Message::Binary(Bytes::from_static(WONT_TERMINAL_TYPE));
                console.socket.send(answer).await.map_err(|error| broken(&error))?;
                Ok(console)
            }
            Ok(greeting) => Ok(ConsoleSocket { greeting: greeting?, ..console }),
            Err(_silence) => Ok(console),
        }
    }
}

impl ConsoleSocket {
    /// Returns the next output, with telnet negotiation left in, or `None` once the console has closed.
    ///
    /// Nothing is lost if the future is dropped.
    pub async fn read(&mut self) -> Result<Option<Bytes>> {
        if let Some(greeting) = self.greeting.take() {
            return Ok(Some(greeting));
        }
        loop {
            match self.socket.next().await {
                Some(Ok(Message::Binary(output))) => return Ok(Some(output)),
                Some(Ok(Message::Text(text))) => return complaint(&text).map_or_else(|| Ok(Some(text.into())), Err),
                Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
                // When a node stops, the server may drop the connection with no closing handshake.
                Some(Ok(Message::Close { .. }) | Err(_)) | None => return Ok(None),
            }
        }
    }

    /// Types on the console. It is text because a binary frame breaks the session on 3.0.
    pub async fn write(&mut self, text: &str) -> Result<()> {
        self.socket.send(Message::Text(text.to_owned())).await.map_err(|error| broken(&error))
    }

    async fn is_closed_for_policy(&mut self) -> bool {
        let next = timeout(GREETING, self.socket.next()).await;
        matches!(next, Ok(Some(Ok(Message::Close { code: CloseCode::Policy, .. }))))
    }
}

/// Parses a server error notification. Drops everything from the first quote, which may contain the token.
fn complaint(text: &str) -> Option<Error> {
    let notification: Value = serde_json::from_str(text).ok()?;
    let message = notification["event"]["message"].as_str().filter(|_| notification["action"] == "log.error")?;
    Some(Error::Console(message.split(['\'', '"']).next().unwrap_or_default().trim().to_owned()))
}

fn broken(error: &reqwest_websocket::Error) -> Error {
    Error::Console(root_cause(error))
}
