//! The shape of the code base: which directory may use which, and that every test file runs.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// The directories of `src/` as the data flows. A directory uses only those in the rows above its own.
const ROWS: &[&[&str]] = &[
    &["model"],
    &["device", "layout"],
    &["lab"],
    &["plan"],
    &["gns3"],
    &["console"],
    &["apply"],
    &["analyze"],
    &["check"],
    &["fault"],
    &["class"],
    &["ops"],
    &["render"],
    &["mcp"],
    &["cli"],
];

/// The directories that do no I/O.
const PURE: &[&str] = &["model", "device", "layout", "plan", "render"];
const IO: &[&str] = &["tokio", "tokio_util", "reqwest", "reqwest_websocket"];
const STD_IO: &[&str] = &["fs", "process"];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn entries(directory: &Path) -> Vec<PathBuf> {
    fs::read_dir(directory).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

fn rust_files(path: &Path) -> Vec<PathBuf> {
    if path.extension().is_some_and(|extension| extension == "rs") {
        return vec![path.to_owned()];
    }
    entries(path).iter().flat_map(|entry| rust_files(entry)).collect()
}

fn stem(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

/// A file without its comment lines.
fn code(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

/// The names that follow `parent::` in some code, those in a `{...}` group included.
fn used_from<'a>(code: &'a str, parent: &str) -> Vec<&'a str> {
    let word = |text: &'a str| text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
    let mut names = Vec::new();
    for path in Regex::new(&format!(r"(?:^|[^\w:]|[^\w]::){parent}::")).unwrap().find_iter(code) {
        let rest = &code[path.end()..];
        names.push(word(rest));
        let mut depth = 0;
        for (at, c) in rest.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (..=0, _) => break,
                (1, '{' | ',') => names.push(word(&rest[at + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

fn row(directory: &str) -> Option<usize> {
    ROWS.iter().position(|row| row.contains(&directory))
}

#[test]
fn paths_are_read_through_groups() {
    let code = "use crate::{a::{b, c}, d,\n};\nfn f() { crate::e::g(x, y); my_crate::h(); super::super::i(); }";
    assert_eq!(used_from(code, "crate"), ["a", "d", "e"]);
    assert_eq!(used_from(code, "super::super"), ["i"]);
}

#[test]
fn a_directory_uses_only_those_above_it() {
    let source = root().join("src");
    let mut faults = Vec::new();
    for directory in entries(&source).iter().filter(|entry| !["lib", "main"].contains(&stem(entry))) {
        let name = stem(directory);
        for file in rust_files(directory) {
            assert!(row(name).is_some(), "src/{name} has no place in the order of directories");
            let depth = file.strip_prefix(&source).unwrap().iter().count() - usize::from(stem(&file) == "mod");
            let code = code(&file);
            // Enough `super`s reach the crate's root too. An inline module of tests needs one more than its file.
            let outer = code.split("mod tests {").next().unwrap();
            let used = [used_from(&code, "crate"), used_from(outer, &vec!["super"; depth].join("::"))].concat();
            let below = used.into_iter().filter(|&other| other != name && row(other) >= row(name));
            faults.extend(below.map(|other| format!("{} uses {other}", file.display())));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn pure_directories_do_no_io() {
    let mut faults = Vec::new();
    for file in PURE.iter().flat_map(|directory| rust_files(&root().join("src").join(directory))) {
        let code = code(&file);
        let crates = IO.iter().copied().filter(|name| !used_from(&code, name).is_empty());
        let modules = used_from(&code, "std").into_iter().filter(|name| STD_IO.contains(name));
        faults.extend(crates.chain(modules).map(|name| format!("{} uses {name}", file.display())));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_test_file_is_declared() {
    let files = ["tests/offline", "tests/live"].into_iter().flat_map(|suite| rust_files(&root().join(suite)));
    for file in files.filter(|file| stem(file) != "main") {
        let module = if stem(&file) == "mod" { file.parent().unwrap() } else { &file };
        let directory = module.parent().unwrap();
        let declaration = Regex::new(&format!(r"\bmod {};", stem(module))).unwrap();
        let parents = [directory.join("main.rs"), directory.join("mod.rs"), directory.with_extension("rs")];
        let declared = parents.iter().any(|parent| parent.is_file() && declaration.is_match(&code(parent)));
        assert!(declared, "{} never runs: no `mod` line declares it", file.display());
    }
}
