//! `analyze FILE`, `protocols` and `fields`, run in a directory with no lab file.

use std::fs;
use std::path::Path;
use std::process::Command;

use labctl::analyze::Packs;
use labctl::ops::Context;
use labctl::ops::analyze::{self, Listen, Question};
use serde_json::{Value, json};
use tempfile::TempDir;

/// Holds `arp.pcap`, in which 10.0.0.1 asks for 10.0.0.2 five times in vain.
struct Directory(TempDir);

impl Directory {
    fn new() -> Self {
        let request =
            hex::decode("ffffffffffff020000000001080600010800060400010200000000010a0000010000000000000a000002")
                .unwrap();
        let mut file = [0xa1b2_c3d4, 0x0004_0002, 0, 0, 65_535, 1].map(u32::to_le_bytes).concat();
        for second in 1..=5 {
            file.extend([second, 0, 42, 42].map(u32::to_le_bytes).concat());
            file.extend(&request);
        }
        let directory = Self(TempDir::new().unwrap());
        directory.write("arp.pcap", &file);
        directory.write("cut.pcap", &file[..file.len() - 9]);
        directory.write("header.pcap", &file[..24]);
        directory
    }

    fn write(&self, name: &str, content: &[u8]) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_labctl"));
        command.args(args.split(' ')).current_dir(self.0.path());
        command
    }

    /// Returns stdout, and then stderr.
    #[track_caller]
    fn run(&self, args: &str, code: i32) -> (String, String) {
        let output = self.command(args).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(code), "{args}: {stdout}{stderr}");
        (stdout, stderr)
    }
}

#[test]
fn a_fault_in_a_file_is_reported_even_when_the_last_packet_is_cut() {
    let (stdout, stderr) = Directory::new().run("analyze cut.pcap", 3);
    insta::assert_snapshot!(stdout, @r"
    4 packets in 3.0 s

    PROTOCOL  PACKETS  SPEAKERS
    ethernet  4        02:00:00:00:00:01
    arp       4        02:00:00:00:00:01

    major arp-unanswered (ongoing)
      ARP requests get no reply: 10.0.0.1 with target 10.0.0.2
      Frames: 1, 2, 3, 4
      Fix: Check that the target is up and has that address, and that both are in the same VLAN and subnet.

    Faulty: 1 finding.
    ");
    assert!(stderr.contains("cut short"), "{stderr}");
}

#[test]
fn a_filter_and_fields_give_a_table() {
    let args = "analyze arp.pcap --filter frame.number>2 --field frame.number,arp.dst.proto_ipv4 --limit 2 --json";
    let table: Value = serde_json::from_str(&Directory::new().run(args, 0).0).unwrap();
    assert_eq!((&table["rows"], &table["more"]), (&json!([["3", "10.0.0.2"], ["4", "10.0.0.2"]]), &json!(1)));
}

#[test]
fn each_mistake_has_its_own_message() {
    let directory = Directory::new();
    directory.write("nothing.pcap", b"");
    directory.write("error.pcap", br#"{"message": "This link has no active packet capture", "status": 409}"#);
    for (args, message) in [
        ("analyze absent.pcap", "cannot read absent.pcap"),
        ("analyze nothing.pcap", "the capture is empty"),
        ("analyze header.pcap", "the capture is empty"),
        ("analyze error.pcap", "error.pcap is not a capture file"),
        ("analyze arp.pcap --timeout 1ms", "did not finish within 1ms"),
        ("analyze arp.pcap --filter ospf.mgs==1", "did you mean `ospf.msg`?"),
        ("analyze arp.pcap --filter ospf", "no packet matches `ospf`"),
        ("analyze arp.pcap --field=-Xlua_script:x", "give each --field one name"),
        ("analyze arp.pcap --protocol opsf", "did you mean `ospf`?"),
        ("analyze arp.pcap --for 1s", "for a live link"),
    ] {
        let (_, stderr) = directory.run(args, 1);
        assert!(stderr.contains(message), "{args}: {stderr}");
    }
    let output =
        directory.command("analyze arp.pcap").env("LABCTL_TSHARK", directory.0.path().join("absent")).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("tshark is not installed"));
}

#[test]
fn packs_beside_the_lab_file_are_read_on_every_use() {
    let directory = Directory::new();
    assert!(directory.run("protocols bootp", 0).0.contains("dhcp-unanswered"));
    directory.write("lab.yaml", b"name: own\n");
    directory.write("protocols/ntp.yaml", b"\xef\xbb\xbfname: ntp\r\ndescription: Clocks\r\nfilter: ntp\r\n");
    assert!(directory.run("protocols", 0).0.contains("Clocks"));
}

#[test]
fn fields_are_found_by_name_and_description() {
    let (stdout, _) = Directory::new().run("fields OSPF dead interval", 0);
    assert!(stdout.lines().nth(1).unwrap().starts_with("ospf.hello.router_dead_interval  uint32"), "{stdout}");
}

/// Does not compile unless the operations can move between threads, as a server needs.
const _: fn(&Context, &Listen, &Question, &Packs) = |context, listen, question, packs| {
    fn is_send(_: impl Future + Send) {}
    is_send(analyze::link(context, &context.workspace.labs[0], listen, question));
    is_send(analyze::capture(context, &context.workspace.labs[0], listen));
    is_send(analyze::file(packs, Path::new(""), question));
    is_send(analyze::fields(&question.tshark, "", 1));
};
