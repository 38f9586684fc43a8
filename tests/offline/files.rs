//! The commands that turn files into files: init, import, graph, completions and man.

use std::fs;
use std::path::Path;
use std::process::Command;

use labctl::device::Profiles;
use labctl::lab::{Inputs, Source};
use labctl::model::{Live, Properties, Template, Version};
use labctl::plan::{Options, Verb, plan};
use serde_json::{Value, json};
use tempfile::TempDir;

const HOST: &str = "7d0f7bc4-5f3b-4a55-9a61-0d5f0c1e2a01";

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Returns stdout, or stderr if the command fails. The server's address is not one, so nothing is ever contacted.
fn labctl(directory: &Path, args: &[&str]) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_labctl"));
    let output = command.args(args).current_dir(directory).env_clear().env("GNS3_SERVER", "http://").output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

#[track_caller]
fn assert_refused(directory: &Path, args: &[&str], cause: &str) {
    let message = labctl(directory, args).unwrap_err();
    assert!(message.contains(cause), "{message}");
}

/// A project directory with one host, whose config is too much for the short form.
fn saved_project() -> TempDir {
    let directory = TempDir::new().unwrap();
    let host = json!({"node_id": HOST, "name": "PC1", "node_type": "vpcs", "compute_id": "vm", "x": 5, "y": 6});
    let project = json!({"name": "old", "revision": 9, "topology": {"nodes": [host]}});
    fs::write(directory.path().join("old.gns3"), format!("\u{feff}{project}")).unwrap();
    let node = directory.path().join("project-files/vpcs").join(HOST);
    fs::create_dir_all(&node).unwrap();
    fs::write(node.join("startup.vpc"), "ip 10.0.0.1/24\r\nip dns 10.0.0.53\r\n").unwrap();
    directory
}

#[test]
fn init_names_the_lab_after_its_directory_and_overwrites_nothing() {
    let temporary = TempDir::new().unwrap();
    let directory = temporary.path().join("my {{lab}}: #1");
    fs::create_dir(&directory).unwrap();
    labctl(&directory, &["init", "--format", "kdl"]).unwrap();
    let summary: Value = serde_json::from_str(&labctl(&directory, &["validate", "--json"]).unwrap()).unwrap();
    assert_eq!(summary, json!({"name": "my {{lab}}: #1", "nodes": 2, "links": 1, "tests": 1}));
    assert_refused(&directory, &["init"], "lab.kdl exists already");
    assert_refused(&directory, &["init", "a/b", "-f", "other.yaml"], "cannot call a project");
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
}

#[test]
fn import_writes_all_its_files_or_none() {
    let project = saved_project();
    let (directory, import) = (project.path(), ["import", "old.gns3", "--out", "new/lab.yaml"]);
    let (lab, config) = (directory.join("new/lab.yaml"), directory.join("new/configs/PC1.vpc"));
    fs::create_dir_all(directory.join("new/configs")).unwrap();
    fs::write(&config, "mine").unwrap();
    assert_refused(directory, &import, "PC1.vpc exists already");
    assert_eq!((lab.exists(), fs::read_to_string(&config).unwrap()), (false, "mine".to_owned()));

    labctl(directory, &[&import[..], &["--overwrite"]].concat()).unwrap();
    let expected = "name: old\n\nnodes:\n  PC1: {template: VPCS, config_file: configs/PC1.vpc, at: [5, 6]}\n";
    assert_eq!(fs::read_to_string(lab).unwrap(), expected);
    assert_eq!(fs::read_to_string(config).unwrap(), "ip 10.0.0.1/24\nip dns 10.0.0.53\n");
}

#[cfg(unix)]
#[test]
fn import_follows_no_link_out_of_the_project() {
    let (project, elsewhere) = (saved_project(), tempfile::NamedTempFile::new().unwrap());
    fs::write(elsewhere.path(), "private\n").unwrap();
    let config = project.path().join("project-files/vpcs").join(HOST).join("startup.vpc");
    fs::remove_file(&config).unwrap();
    std::os::unix::fs::symlink(elsewhere.path(), config).unwrap();
    assert!(!labctl(project.path(), &["import", "old.gns3"]).unwrap().contains("private"));
}

#[test]
fn import_names_what_is_wrong_with_a_file() {
    let directory = TempDir::new().unwrap();
    for (file, content, cause) in [
        ("a.gns3", r#"{"name": "a", "revision": 4, "topology": {"nodes": [{"id": 1}]}}"#, "open it once"),
        ("b.gns3", r#"{"name": "b", "topology": {}, "version": "1.0"}"#, "open it once"),
        ("topology.net", "autostart = False", "open it once"),
        ("c.gns3", r#"{"name": "c"}"#, "is not a GNS3 project"),
        ("d.gns3project", "text", "cannot unpack"),
    ] {
        fs::write(directory.path().join(file), content).unwrap();
        assert_refused(directory.path(), &["import", file], cause);
    }
    assert_refused(directory.path(), &["import", "gone.gns3"], "cannot read gone.gns3");
}

#[test]
#[ignore = "needs a directory of .gns3 files in LABCTL_PROJECTS"]
fn projects_drawn_by_others_import_and_plan() {
    let files = fs::read_dir(std::env::var_os("LABCTL_PROJECTS").unwrap()).unwrap().map(|file| file.unwrap().path());
    let files: Vec<_> = files.filter(|file| file.extension().is_some_and(|it| it == "gns3")).collect();
    assert!(!files.is_empty());
    let template = |(name, node_type): (&str, _)| {
        let (name, id, properties) = (name.to_owned(), uuid::Uuid::nil(), Properties::default());
        Template { name, id, node_type, builtin: true, symbol: None, compute: None, properties }
    };
    let live = json!({"version": Version::V2_2, "templates": Template::BUILT_IN.map(template), "project": null});
    let live: Live = serde_json::from_value(live).unwrap();
    for (file, name) in files.iter().flat_map(|file| [(file, "lab.yaml"), (file, "lab.kdl")]) {
        let out = TempDir::new().unwrap();
        labctl(out.path(), &["import", file.to_str().unwrap(), "--out", name]).unwrap();
        labctl(out.path(), &["validate"]).unwrap();
        let lab = Source::read(&out.path().join(name)).unwrap().load(&Inputs::default()).unwrap();
        let plan = plan(&lab, &live, &Profiles::default(), &Options::default()).unwrap();
        let links = plan.steps().filter(|(_, step)| step.action.verb() == Verb::Link).count();
        let saved: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
        let counts = ["nodes", "links"].map(|kind| saved["topology"][kind].as_array().unwrap().len());
        assert_eq!([lab.nodes.len(), links], counts);
    }
}

#[test]
fn the_picture_in_the_docs_is_what_graph_draws() {
    let drawn = labctl(root(), &["graph", "--offline", "-f", "examples/labs/campus/lab.yaml"]).unwrap();
    let kept = fs::read_to_string(root().join("docs/campus.svg")).unwrap();
    assert!(drawn == kept, "run `labctl graph --offline -f examples/labs/campus/lab.yaml --out docs/campus.svg`");
}

#[test]
fn graph_needs_no_server_and_goes_by_the_name_of_its_file() {
    let temporary = TempDir::new().unwrap();
    let directory = temporary.path();
    labctl(directory, &["init", "first"]).unwrap();
    labctl(directory, &["graph", "--out", "lab.mmd"]).unwrap();
    assert!(fs::read_to_string(directory.join("lab.mmd")).unwrap().starts_with("flowchart"));
    assert_refused(directory, &["graph", "--out", "lab.yaml"], "does not tell the picture's format");
    assert_refused(directory, &["graph", "--prune"], "--plan");
}

#[test]
fn completions_and_man_pages_know_the_commands() {
    let directory = TempDir::new().unwrap();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(labctl(directory.path(), &["completions", shell]).unwrap().contains("detailed-exitcode"), "{shell}");
    }
    labctl(directory.path(), &["man", "man1"]).unwrap();
    assert!(fs::read_to_string(directory.path().join("man1/labctl-apply.1")).unwrap().contains("adopt"));
}

#[test]
fn utf_16_files_load_as_utf_8_files_do() {
    let directory = TempDir::new().unwrap();
    let files = [
        ("lab.yaml", "name: café\r\nnodes: {PC1: {template: VPCS, config_file: pc.txt}}\r\n"),
        ("pc.txt", "echo café\r\n"),
    ];
    let load_configs = |encode: fn(&str) -> Vec<u8>| {
        for (name, text) in files {
            fs::write(directory.path().join(name), encode(text)).unwrap();
        }
        let lab = Source::read(&directory.path().join("lab.yaml")).unwrap().load(&Inputs::default()).unwrap();
        (lab.project_name(), format!("{:?}", lab.node("PC1").unwrap().config.as_deref()))
    };
    let expected = load_configs(|text| text.into());
    assert!(expected.1.contains("echo café"), "{expected:?}");
    assert_eq!(
        load_configs(|text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        expected
    );
    assert_eq!(
        load_configs(|text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect()),
        expected
    );
}
