//! New links, on the ports that are named or else the first free ones.

use std::collections::HashSet;

use uuid::Uuid;

use super::Editor;
use crate::model::{End, Impairment, Port, PortId, Problem, port};
use crate::plan::commands::ASKED;
use crate::plan::{Action, Device, Link, Plan, Step};

/// A node name and an optional port name, as the user gave them.
type Typed = (String, Option<String>);

impl Editor<'_> {
    pub(super) fn link(&self, links: &[[Typed; 2]]) -> Plan {
        let mut used = self.project.links.iter().flat_map(|link| *link.cable.ends()).collect();
        self.one_step_each(links.iter().map(|ends| (as_typed(ends), self.plug(ends, &mut used))))
    }

    fn plug(&self, [a, b]: &[Typed; 2], used: &mut HashSet<End<Uuid>>) -> Result<Step, Problem> {
        let link = Link::between([self.free_port(a, used)?, self.free_port(b, used)?]);
        let [a, b] = *link.cable.ends();
        if a.node == b.node {
            return Err(Problem::new("GNS3 cannot link a node to itself"));
        }
        used.extend([a, b]);
        Ok(Step::new(Action::Link { link, impairment: Impairment::default() }, ASKED))
    }

    fn free_port(&self, (node, typed): &Typed, used: &HashSet<End<Uuid>>) -> Result<(&Device<'_>, PortId), Problem> {
        let device = self.device(node)?;
        let ports = &device.live.ports;
        let is_free = |port: &Port| !used.contains(&End { node: device.node.id, port: port.id });
        let port = match typed {
            None => {
                ports.iter().find(|port| is_free(port)).ok_or_else(|| Problem::new(format!("{node} has no free port")))
            }
            Some(typed) => port::resolve(ports, Some(typed))
                .map_err(|error| Problem::new(format!("{node}: {error}")).help(error.help())),
        }?;
        if !is_free(port) {
            let problem = Problem::new(format!("{node}:{} already has a link", port.name));
            return Err(problem.help("pick a free port".to_owned()));
        }
        Ok((device, port.id))
    }
}

fn as_typed(ends: &[Typed; 2]) -> String {
    let end = |(node, port): &Typed| port.as_ref().map_or(node.clone(), |port| format!("{node}:{port}"));
    ends.each_ref().map(end).join(" -- ")
}
