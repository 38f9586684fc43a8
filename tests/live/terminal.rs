//! `labctl console`, through a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{LocalModes, tcgetattr};
use xtask::bed::{Machine, Version};

use crate::harness::Lab;
use crate::server;

/// A program in a terminal, and the person at its keyboard.
struct Terminal {
    program: Child,
    keyboard: File,
    device: File,
    screen: Receiver<u8>,
}

impl Terminal {
    fn run(mut command: Command) -> Self {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        pty::unlockpt(&master).unwrap();
        let (name, flags) = (pty::ptsname(&master, []).unwrap(), OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC);
        let device = File::from(rustix::fs::open(name, flags, Mode::empty()).unwrap());
        let end = || device.try_clone().unwrap();
        let program = command.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
        let keyboard = File::from(master);
        let (mut output, (sender, screen)) = (keyboard.try_clone().unwrap(), mpsc::channel());
        thread::spawn(move || {
            let mut byte = [0];
            while output.read_exact(&mut byte).is_ok() && sender.send(byte[0]).is_ok() {}
        });
        let terminal = Self { program, keyboard, device, screen };
        terminal.shows("to leave.");
        assert!(terminal.is_raw());
        terminal
    }

    fn is_raw(&self) -> bool {
        let cooked = LocalModes::ICANON | LocalModes::ECHO | LocalModes::ISIG;
        !tcgetattr(&self.device).unwrap().local_modes.intersects(cooked)
    }

    /// Returns the output up to this text. It is UTF-8, so it has none of telnet's commands.
    #[track_caller]
    fn shows(&self, text: &str) -> String {
        let mut seen = Vec::new();
        while !seen.ends_with(text.as_bytes()) {
            let byte = self.screen.recv_timeout(Duration::from_secs(60));
            seen.push(byte.unwrap_or_else(|_| panic!("no `{text}` in {:?}", String::from_utf8_lossy(&seen))));
        }
        String::from_utf8(seen).unwrap()
    }

    fn press(&self, keys: &str) -> &Self {
        (&self.keyboard).write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    fn ends_with(mut self, code: i32) {
        assert_eq!(self.program.wait().unwrap().code(), Some(code));
        assert!(!self.is_raw());
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.program.kill();
        let _ = self.program.wait();
    }
}

fn a_person_at_a_console(version: Version) {
    let _permit = Machine::hosts(1).unwrap();
    let lab = Lab::new(server(version), "nodes: {PC1: {template: VPCS}}");
    lab.apply("");
    lab.run("console PC1").assert_exit_code(1).assert_contains("needs a terminal");

    // Keys arrive before any Enter and are echoed once, by the device. Backspace and Ctrl-C are the device's too.
    let terminal = Terminal::run(lab.command("console PC1"));
    terminal.press("\r").shows("PC1> ");
    assert_eq!(terminal.press("set pcname Typo").shows("Typo"), "set pcname Typo");
    terminal.press("\x7fed\r").shows("Typed> ");
    terminal.press("clear ip").shows("clear ip");
    terminal.press("\x03").shows("Typed> ");
    terminal.press("\x1d");
    terminal.ends_with(0);
    lab.ok("exec PC1 -- show ip").assert_contains("Typed[1]");

    let terminal = Terminal::run(lab.command("console PC1 --escape q"));
    terminal.press("\x11");
    terminal.ends_with(0);

    let terminal = Terminal::run(lab.command("console PC1"));
    kill_process(Pid::from_child(&terminal.program), Signal::TERM).unwrap();
    terminal.ends_with(0);

    let terminal = Terminal::run(lab.command("console PC1"));
    lab.project().power("PC1", "stop");
    terminal.shows("the console of PC1 closed");
    terminal.ends_with(1);
    lab.run("console PC1").assert_exit_code(1).assert_contains("PC1 is stopped");
}

#[test]
fn on_2_2() {
    a_person_at_a_console(Version::V2_2);
}

#[test]
fn on_3_0() {
    a_person_at_a_console(Version::V3_0);
}

#[test]
fn on_3_1() {
    a_person_at_a_console(Version::V3_1);
}
