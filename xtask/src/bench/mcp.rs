//! The least MCP client that can time a tool.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

pub struct Assistant {
    server: Child,
    answers: Lines<BufReader<ChildStdout>>,
    next_id: u64,
}

impl Assistant {
    pub fn start(labctl: &mut Command, mode: &str) -> Result<Self> {
        let mut server = labctl.args(["mcp", "--mode", mode]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(server.stdout.take().context("it has no output")?).lines();
        let mut assistant = Self { server, answers, next_id: 0 };
        let client = json!({"name": "bench", "version": "0"});
        assistant
            .ask("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}))?;
        assistant.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(assistant)
    }

    /// Calls a tool that must succeed, for every item if it takes a batch.
    pub fn call(&mut self, tool: &str, arguments: &Value) -> Result<Value> {
        let mut result = self.ask("tools/call", json!({"name": tool, "arguments": arguments}))?;
        let failed = result["structuredContent"]["failed"].as_u64().unwrap_or_default();
        ensure!(result["isError"] != true && failed == 0, "{tool} failed: {result}");
        Ok(result["structuredContent"].take())
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        self.next_id += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.next_id, "method": method, "params": params}))?;
        loop {
            let mut answer: Value = serde_json::from_str(&self.answers.next().context("the server has ended")??)?;
            if answer["id"] == self.next_id {
                ensure!(answer["error"].is_null(), "{method} failed: {answer}");
                return Ok(answer["result"].take());
            }
        }
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        let input = self.server.stdin.as_mut().context("it has no input")?;
        Ok(input.write_all(format!("{message}\n").as_bytes())?)
    }
}

impl Drop for Assistant {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.server.wait();
    }
}
