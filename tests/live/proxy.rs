//! A loopback proxy to a real server, with which a test spoils, holds or watches chosen requests.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use xtask::bed::Server;

/// What stands for a request line when a client types on a console.
pub const KEYS: &str = "KEYS";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InjectedFailure {
    RequestLost,
    AnswerLost,
    /// 503, and the server never sees the request.
    Unavailable,
    /// 409, and the server never sees the request.
    Refused,
    /// 502, after the server has acted.
    BadGateway,
    /// The request arrives late, and the server answers it even if the client has gone by then.
    Delay(Duration),
    /// The token is spoilt, so that the server itself refuses it.
    TokenExpired,
}

/// Chooses by the request line, such as `POST /v3/projects`. The request waits until it returns.
type Fate = dyn Fn(&str) -> Option<InjectedFailure> + Send + Sync;

/// Starts a proxy that lasts as long as the process, and returns its address.
pub fn start(server: &Server, fate: impl Fn(&str) -> Option<InjectedFailure> + Send + Sync + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (address, fate) = (server.url().trim_start_matches("http://").to_owned(), Arc::new(fate));
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let (address, fate) = (address.clone(), fate.clone());
            thread::spawn(move || relay(&client, &TcpStream::connect(address)?, &*fate));
        }
    });
    url
}

/// Whether a request can change a project.
pub fn is_write(request: &str) -> bool {
    ["POST", "PUT", "DELETE"].iter().any(|method| request.starts_with(method)) && request.contains("/projects")
}

fn relay(client: &TcpStream, server: &TcpStream, fate: &Fate) -> io::Result<()> {
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let current = Mutex::new(None);
    thread::scope(|scope| {
        scope.spawn(|| {
            let _ = pass_answers(server, client, &current);
            client.shutdown(Shutdown::Both)
        });
        let _ = pass_requests(client, server, &current, fate);
        if matches!(*current.lock().unwrap(), Some(InjectedFailure::Delay(_))) {
            thread::sleep(Duration::from_secs(5));
        }
        server.shutdown(Shutdown::Both)
    })
}

/// A client waits for each answer, so a request always begins a read.
fn pass_requests(
    mut client: &TcpStream,
    mut server: &TcpStream,
    current: &Mutex<Option<InjectedFailure>>,
    fate: &Fate,
) -> io::Result<()> {
    let (mut buffer, mut is_console) = (vec![0; 1 << 16], false);
    while let length @ 1.. = client.read(&mut buffer)? {
        let chunk = &mut buffer[..length];
        let text = String::from_utf8_lossy(chunk).into_owned();
        if let Some(request) = if is_console { Some(KEYS) } else { text.split_once(" HTTP/1.1\r\n").unzip().0 } {
            is_console |= request.contains("/console/ws");
            let injected_failure = fate(request);
            *current.lock().unwrap() = injected_failure;
            match injected_failure {
                Some(InjectedFailure::RequestLost) => return Ok(()),
                Some(InjectedFailure::Unavailable) => return refuse(client, "503 Service Unavailable"),
                Some(InjectedFailure::Refused) => return refuse(client, "409 Conflict"),
                Some(InjectedFailure::Delay(time)) => thread::sleep(time),
                // Every JSON web token begins so.
                Some(InjectedFailure::TokenExpired) if request != KEYS => {
                    text.find("eyJ").into_iter().for_each(|start| chunk[start] = b'x');
                }
                _ => {}
            }
        }
        server.write_all(chunk)?;
    }
    Ok(())
}

fn pass_answers(
    mut server: &TcpStream,
    mut client: &TcpStream,
    current: &Mutex<Option<InjectedFailure>>,
) -> io::Result<()> {
    let mut buffer = vec![0; 1 << 16];
    while let length @ 1.. = server.read(&mut buffer)? {
        let injected_failure = *current.lock().unwrap();
        match injected_failure {
            Some(InjectedFailure::AnswerLost) => return Ok(()),
            Some(InjectedFailure::BadGateway) => return refuse(client, "502 Bad Gateway"),
            _ => client.write_all(&buffer[..length])?,
        }
    }
    Ok(())
}

fn refuse(mut client: &TcpStream, status: &str) -> io::Result<()> {
    client.write_all(format!("HTTP/1.1 {status}\r\nconnection: close\r\n\r\n").as_bytes())
}
