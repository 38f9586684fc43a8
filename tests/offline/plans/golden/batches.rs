//! The plans of the changes that no lab file describes, which an assistant asks for in batches.

use insta::assert_snapshot;
use labctl::device::Profiles;
use labctl::model::{NodeSpec, Power};
use labctl::plan::{self, Edit, Item, Options};

use super::{Bench, campus};
use crate::plans::bench::text;
use crate::plans::random::Rng;
use crate::plans::simulator::InjectedFailure;

impl Bench {
    /// Runs an edit, and returns its plan and what became of each item.
    fn batch(&mut self, edit: &Edit) -> String {
        let options = Options { seed: self.server.noise.id(), ..Options::default() };
        let live = self.server.observe(&self.lab, &options);
        let plan = plan::edit(&self.lab, &live, &Profiles::default(), edit, &options).unwrap();
        assert!(plan.record.is_none(), "an edit leaves the record alone");
        self.server.run(&plan, &mut Rng(2), InjectedFailure::None);
        let lines = plan.items.iter().map(|Item { target, refusal }| match refusal {
            None => format!("{target}: planned\n"),
            Some(problem) => format!("{target}: {} ({})\n", problem.message, problem.help.as_deref().unwrap_or("-")),
        });
        text(&plan) + &lines.collect::<String>()
    }
}

fn owned(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
    pairs.iter().map(|&(a, b)| (a.to_owned(), b.to_owned())).collect()
}

#[test]
fn create() {
    let nodes = owned(&[("A", "VPCS"), ("B", "VPCZ"), ("PC1", "VPCS"), ("A", "VPCS"), ("R 2", "FRR"), ("R3", "FRR")]);
    let nodes = nodes.into_iter().map(|(name, template)| NodeSpec::new(name.into(), template.into()));
    assert_snapshot!(campus().batch(&Edit::Create(nodes.collect())));
}

#[test]
fn link_in_a_closed_project() {
    let mut lab = campus();
    lab.server.add_node("Mine", "VPCS");
    lab.server.close();
    let links = [
        [("SW1", None), ("Mine", None)],
        [("SW1", None), ("R1", Some("eth1"))],
        [("SW1", Some("e1")), ("R1", None)],
        [("SW1", Some("e6")), ("SW1", Some("e7"))],
        [("R1", Some("eth99")), ("SW1", None)],
        [("PC1", None), ("SW1", None)],
        [("SW1", None), ("Mime", None)],
    ];
    let links = links.map(|ends| ends.map(|(node, port)| (node.to_owned(), port.map(str::to_owned))));
    assert_snapshot!(lab.batch(&Edit::Link(links.into())));
}

#[test]
fn rename() {
    let names = owned(&[("PC1", "Host"), ("R1", "Edge"), ("PC1", "Again"), ("PC2", "SW1"), ("Gone", "X")]);
    assert_snapshot!(campus().batch(&Edit::Rename(names)));
}

#[test]
fn a_rename_waits_for_a_node_as_the_file_says() {
    let mut lab = campus();
    lab.add_keys("PC1", "ready: none");
    let shown = lab.batch(&Edit::Rename(owned(&[("PC1", "Host")])));
    assert!(shown.contains("start Host: it was running") && !shown.contains("wait"), "{shown}");
}

#[test]
fn configure() {
    let mut lab = campus();
    lab.server.switch("PC2", Power::Stopped);
    let configs = owned(&[("R1", "ip forwarding\n"), ("R1", "end\n"), ("SW1", "vlan 2\n"), ("PC2", "ip dhcp\n")]);
    assert_snapshot!(lab.batch(&Edit::Configure { configs, save: true }));
}

#[test]
fn power() {
    let mut lab = campus();
    let mut switch = |nodes: &[&str], goal| {
        lab.batch(&Edit::Power { nodes: nodes.iter().map(|&name| name.to_owned()).collect(), goal })
    };
    let shown = [
        switch(&["SW1"], Power::Stopped),
        switch(&["R1", "PC1", "PC3"], Power::Suspended),
        switch(&[], Power::Started),
    ];
    assert_snapshot!(shown.join("\n"));
}
