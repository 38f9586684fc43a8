//! `cargo xtask bench-analyze`: what labctl's checks cost over tshark alone.
//!
//! It counts CPU time and not elapsed time, so other work on the machine matters little.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

const PACKETS: u32 = 100_000;
const LONGER: u32 = 1_000_000;
const RUNS: usize = 5;
const MOST_TIME: f64 = 1.5;
const MOST_GROWTH: f64 = 1.1;

/// CPU seconds of a program with its children, and the peak megabytes of it and of its child.
#[derive(Clone, Copy, Default)]
struct Cost {
    seconds: f64,
    own: f64,
    child: f64,
}

pub fn run(labctl: &Path) -> Result<()> {
    let directory = tempfile::tempdir()?;
    let [short, long] = ["short.pcap", "long.pcap"].map(|name| directory.path().join(name));
    write_capture(&short, PACKETS)?;
    write_capture(&long, LONGER)?;
    let tshark = |options: &[&str]| {
        let mut command = Command::new("tshark");
        command.args(["-n", "-r"]).arg(&short).args(options);
        command
    };
    let analyze = |file: &Path| {
        let mut command = Command::new(labctl);
        command.args(["analyze", "--timeout", "10m"]).arg(file);
        command
    };
    let mut commands = [
        ("tshark, summary lines", PACKETS, tshark(&[])),
        ("tshark, one field", PACKETS, tshark(&["-T", "fields", "-e", "frame.number"])),
        ("labctl analyze", PACKETS, analyze(&short)),
    ];
    // In turns, so that a busy spell falls on all alike.
    let mut costs = [const { Vec::new() }; 3];
    for _ in 0..RUNS {
        for ((_, _, command), costs) in commands.iter_mut().zip(&mut costs) {
            costs.push(measure(command)?);
        }
    }
    let [summary, bare, checks] = costs.map(|mut costs: Vec<Cost>| {
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        costs[RUNS / 2]
    });
    let longer = measure(&mut analyze(&long))?;

    println!("| Command | Packets | CPU s | Peak MB | Its tshark's MB |\n|---|---|---|---|---|");
    let rows = commands.iter().map(|(name, packets, _)| (*name, *packets)).chain([("labctl analyze", LONGER)]);
    for ((name, packets), Cost { seconds, own, child }) in rows.zip([summary, bare, checks, longer]) {
        println!("| {name} | {packets} | {seconds:.2} | {own:.1} | {child:.1} |");
    }
    let [over_summary, over_bare] = [summary, bare].map(|cost| checks.seconds / cost.seconds);
    println!("\nAll checks take {over_bare:.2} times one field, and {over_summary:.2} times the summary lines.");
    ensure!(over_bare <= MOST_TIME, "that is over {MOST_TIME} times a bare pass");
    let is_flat = |of: fn(&Cost) -> f64| of(&longer) <= of(&checks) * MOST_GROWTH;
    ensure!(is_flat(|cost| cost.own) && is_flat(|cost| cost.child), "memory grows with the packets");
    Ok(())
}

fn measure(command: &mut Command) -> Result<Cost> {
    let (before, mut cost) = (seconds_of_children()?, Cost::default());
    let mut process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let id = process.id().to_string();
    loop {
        let children = fs::read_to_string(format!("/proc/{id}/task/{id}/children")).unwrap_or_default();
        cost.own = cost.own.max(peak_megabytes(&id));
        cost.child = children.split_whitespace().map(peak_megabytes).fold(cost.child, f64::max);
        if let Some(status) = process.try_wait()? {
            ensure!(status.success(), "{command:?} ended with {status}");
            return Ok(Cost { seconds: seconds_of_children()? - before, ..cost });
        }
        thread::sleep(Duration::from_millis(20));
    }
}

/// The user and system time of all that this process has waited for, which Linux gives in hundredths of a second.
fn seconds_of_children() -> Result<f64> {
    let stat = fs::read_to_string("/proc/self/stat")?;
    let (_, fields) = stat.rsplit_once(')').context("/proc/self/stat has no name in it")?;
    fields.split_whitespace().skip(13).take(2).map(|ticks| Ok(ticks.parse::<f64>()? / 100.0)).sum()
}

fn peak_megabytes(process: &str) -> f64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let kilobytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
    kilobytes.unwrap_or(0.0) / 1024.0
}

/// Writes healthy traffic between 50 pairs of hosts, 1,000 packets a second: ARP, pings, DNS, TCP and OSPF in equal parts.
fn write_capture(path: &Path, packets: u32) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    file.write_all(&[0xa1b2_c3d4, 0x0004_0002, 0, 0, 65_535, 1].map(u32::to_le_bytes).concat())?;
    for number in 0..packets {
        let frame = frame(number);
        let header = [1 + number / 1000, number % 1000 * 1000, frame.len() as u32, frame.len() as u32];
        file.write_all(&[header.map(u32::to_le_bytes).concat(), frame].concat())?;
    }
    Ok(file.flush()?)
}

/// Even frames ask, and odd ones answer.
fn frame(number: u32) -> Vec<u8> {
    let (answers, kind, round) = (number % 2 == 1, number / 2 % 5, number / 500);
    let client = if kind == 4 { 1 } else { (number / 10 % 50) as u8 + 1 };
    let (from, to) = if answers { (client + 100, client) } else { (client, client + 100) };
    let pick = |request: u8, answer: u8| if answers { answer } else { request };
    let ports = |port: u8| if answers { [0, port, 200, 0] } else { [200, 0, 0, port] };
    let ethernet = |ether_type: u8| [2, 0, 0, 0, 0, to, 2, 0, 0, 0, 0, from, 8, ether_type];
    let ip = |protocol: u8, ttl: u8, payload: &[&[u8]]| {
        let payload = payload.concat();
        let mut header =
            [0x45, 0, 0, 20 + payload.len() as u8, 0, 0, 0, 0, ttl, protocol, 0, 0, 10, 0, 0, from, 10, 0, 0, to];
        let sum: u32 = header.as_chunks().0.iter().map(|word| u32::from(u16::from_be_bytes(*word))).sum();
        header[10..12].copy_from_slice(&(!((sum + (sum >> 16)) as u16)).to_be_bytes());
        [&ethernet(0)[..], &header, &payload].concat()
    };
    let id = round as u16;
    match kind {
        0 => {
            let sender = [0, 1, 8, 0, 6, 4, 0, pick(1, 2), 2, 0, 0, 0, 0, from, 10, 0, 0, from];
            [&ethernet(6)[..], &sender, &[0, 0, 0, 0, 0, 0, 10, 0, 0, to]].concat()
        }
        // The data cancels the sequence number, so the checksum stays the same.
        1 => ip(1, 64, &[&[pick(8, 0), 0, pick(0xf7, 0xff), 0xfe, 0, 1], &id.to_be_bytes(), &(!id).to_be_bytes()]),
        2 => ip(
            17,
            64,
            &[
                &ports(53),
                &[0, 29, 0, 0],
                &id.to_be_bytes(),
                &[pick(0, 0x80), 0, 0, 1, 0, 0, 0, 0, 0, 0],
                b"\x03lab\0\0\x01\0\x01",
            ],
        ),
        3 => {
            let (seq, ack, data) = if answers { (1, 101 + round * 100, 0) } else { (1 + round * 100, 1, 100) };
            ip(
                6,
                64,
                &[
                    &ports(9),
                    &u32::to_be_bytes(seq),
                    &u32::to_be_bytes(ack),
                    &[0x50, 0x10, 0x40, 0, 0, 0, 0, 0],
                    &vec![b'x'; data],
                ],
            )
        }
        _ => ip(
            89,
            1,
            &[&[2, 1, 0, 48], &[from; 4], &[0; 16], &[255, 255, 255, 0, 0, 10, 2, 1, 0, 0, 0, 40], &[0; 8], &[to; 4]],
        ),
    }
}
