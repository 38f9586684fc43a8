//! Finding and reading files, and the bounds on that.

use std::fs;
use std::sync::Arc;

use tempfile::TempDir;

use super::*;
use crate::lab::{find, limits};

/// A temporary directory that holds `secret.txt` and a git work tree, `repo`, whose lab is in `repo/lab`.
struct Disk(TempDir);

impl Disk {
    fn new() -> Self {
        let disk = Self(TempDir::new().unwrap());
        for path in ["secret.txt", "repo/.git/config", "repo/shared.conf", "repo/lab/.labctl/faults.jsonl"] {
            disk.write(path, "text\n");
        }
        disk
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn source(&self, keys: &str) -> Result<Source, Error> {
        self.write("repo/lab/lab.yaml", format!("{HEAD}nodes: {{R1..2: {{{keys}}}}}"));
        Source::read(&find(&self.0.path().join("repo/lab"))?)
    }

    fn load(&self, keys: &str) -> Result<Lab, Error> {
        self.source(keys)?.load(&Inputs::default())
    }
}

#[test]
fn a_directory_needs_exactly_one_lab_file() {
    let disk = Disk::new();
    assert!(find(disk.0.path()).unwrap_err().lines()[0].contains("labctl init"));
    disk.write("repo/lab/lab.kdl", "");
    assert_refused(disk.load(""), "lab.yaml, lab.kdl (choose one with `-f FILE`)");
}

#[test]
fn only_j2_files_are_rendered_and_the_others_are_shared() {
    let disk = Disk::new();
    disk.write("repo/lab/a.html.j2", "\u{feff}{{ '<' ~ node }}\r\n");
    disk.write("repo/lab/raw", b"{{ i }}\r\n\xff");
    let lab = disk.load("config_file: a.html.j2, files: {etc/raw: raw, made: a.html.j2}").unwrap();
    assert_eq!(config(&lab, "R2"), "<R2\n");
    let [first, second] = [0, 1].map(|index| &lab.nodes[index].files);
    assert_eq!((&*first["etc/raw"], &*first["made"]), (&b"{{ i }}\r\n\xff"[..], &b"<R1\n"[..]));
    assert!(Arc::ptr_eq(&first["etc/raw"], &second["etc/raw"]));
}

#[test]
fn a_bad_file_is_named_once() {
    let disk = Disk::new();
    disk.write("repo/lab/bad.j2", "ok\n{{ nope }}\n");
    disk.write("repo/lab/latin1", b"caf\xe9");
    disk.write("repo/lab/huge", vec![b'x'; limits::FILE_BYTES + 1]);
    for (file, expected) in [
        ("bad.j2", "bad.j2, line 2: undefined"),
        ("latin1", "save it as UTF-8"),
        ("huge", "larger than 16 MiB"),
        ("missing", "cannot read `missing`"),
        (".", "not a regular file"),
    ] {
        assert_refused(disk.load(&format!("config_file: {file}")), expected);
    }
}

#[test]
fn a_lab_reads_only_its_work_tree() {
    let disk = Disk::new();
    assert_eq!(config(&disk.load("config_file: ../shared.conf").unwrap(), "R1"), "text\n");
    assert_refused(disk.load("config_file: ../../secret.txt"), "it is outside");
    assert_refused(
        disk.load(&format!("files: {{a: '{}'}}", disk.0.path().join("secret.txt").display())),
        "it is outside",
    );
    assert_refused(disk.load("config_file: ../.git/config"), "nothing in .git/");
    assert_refused(disk.load("files: {a: .labctl/faults.jsonl}"), "nothing in .labctl/");
    fs::remove_dir_all(disk.0.path().join("repo/.git")).unwrap();
    assert_refused(disk.load("config_file: ../shared.conf"), "it is outside");
}

#[cfg(unix)]
#[test]
fn symlinks_do_not_lead_out() {
    let disk = Disk::new();
    disk.write("repo/lab/devices/a.yaml", "");
    let link = disk.0.path().join("repo/lab/devices/out.yaml");
    std::os::unix::fs::symlink(disk.0.path().join("secret.txt"), link).unwrap();
    assert_refused(disk.load("config_file: devices/out.yaml"), "it is outside");
    assert!(disk.source("").unwrap().extension_files("devices").unwrap_err().to_string().contains("it is outside"));
}

#[test]
fn extension_files_come_in_order() {
    let disk = Disk::new();
    for name in ["b.yaml", "a.yaml", "README.md", "._a.yaml"] {
        disk.write(&format!("repo/lab/faults/{name}"), format!("\u{feff}{name}"));
    }
    let source = disk.source("").unwrap();
    let expected = ["a.yaml", "b.yaml"]
        .map(|name| (source.directory().join("faults").join(name).display().to_string(), name.to_owned()));
    assert_eq!(source.extension_files("faults").unwrap(), expected);
    assert_eq!(source.extension_files("protocols").unwrap(), []);
}
