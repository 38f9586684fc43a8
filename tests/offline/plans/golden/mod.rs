//! Plans as people read them. Each one is also run, and the plan after it must be empty.

mod batches;
mod closed;
mod commands;
mod drift;
mod edits;
mod holds;
mod limits;
mod refusals;
mod report;

use labctl::model::Version;

use super::bench::Bench;

const LAB: &str = r#"
name: campus
nodes:
  R1: {template: FRR, config: "hostname %h\nip forwarding\n"}
  SW1: {template: Ethernet switch}
  PC1: {template: VPCS, ip: 10.0.0.1/24}
  PC2: {template: VPCS, ip: 10.0.0.2/24}
links:
  - R1:eth0 -- SW1:e0
  - PC1 -- SW1:e1
  - PC2 -- SW1:e2
"#;

/// The lab above, running on GNS3 3.0.
fn campus() -> Bench {
    Bench::built(Version::V3_0, LAB)
}

impl Bench {
    fn add_node(&mut self, entry: &str) {
        self.edit("links:", &format!("  {entry}\nlinks:"));
    }

    /// Adds keys to a node's entry.
    fn add_keys(&mut self, node: &str, keys: &str) {
        self.edit(&format!("{node}: {{"), &format!("{node}: {{{keys}, "));
    }

    fn add_link(&mut self, entry: &str) {
        self.edit("links:", &format!("links:\n  - {entry}"));
    }

    /// Takes out every line that has this text.
    fn remove(&mut self, text: &str) {
        self.write(self.file.split_inclusive('\n').filter(|line| !line.contains(text)).collect());
    }

    fn rename(&mut self, old: &str, new: &str) {
        self.edit(old, new);
        self.add_keys(new, &format!("was: {old}"));
    }
}

#[test]
fn the_readme_shows_the_plan_of_its_lab() {
    let readme = std::fs::read_to_string("README.md").unwrap();
    let block = |kind: &str| readme.split(&format!("```{kind}\n")).nth(1).unwrap().split("```").next().unwrap();
    let mut lab = Bench::built(Version::V3_0, block("yaml"));
    lab.edit("1..2", "1..3");
    assert_eq!(lab.run("apply").trim_end(), format!("$ labctl apply\n{}", block("text").trim_end()));
}
