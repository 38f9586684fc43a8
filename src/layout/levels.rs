//! Which tier each node belongs in.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use super::graph::Graph;
use super::role::Role;

/// Returns each vertex's tier, counted from the top. No link skips a tier.
pub(super) fn assign(graph: &Graph) -> Vec<usize> {
    let twins = twins(graph);
    let mut twins_of: Vec<&[usize]> = vec![&[]; graph.len()];
    for group in &twins {
        group.iter().for_each(|&member| twins_of[member] = group);
    }
    let mut levels = vec![None; graph.len()];
    let mut queue: VecDeque<(usize, usize)> = top(graph, &twins_of).into_iter().map(|vertex| (vertex, 1)).collect();
    while let Some((reached, level)) = queue.pop_front() {
        if levels[reached].is_some() {
            continue;
        }
        for &vertex in [reached].iter().chain(twins_of[reached]) {
            levels[vertex] = Some(level);
            let next = |other| (other, if is_lone_uplink(graph, other) { level - 1 } else { level + 1 });
            queue.extend(graph.neighbours(vertex).filter(|&other| levels[other].is_none()).map(next));
        }
    }
    levels.into_iter().map(Option::unwrap_or_default).collect()
}

/// Groups redundant nodes, such as spines: those of one family that link to the same other nodes.
pub(super) fn twins(graph: &Graph) -> Vec<Vec<usize>> {
    let in_core = graph.core();
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for vertex in graph.vertices().filter(|&vertex| in_core[vertex]) {
        let linked = graph.neighbours(vertex).filter(|&other| in_core[other]);
        let strangers: Vec<usize> =
            linked.clone().filter(|&other| graph.family(other) != graph.family(vertex)).collect();
        let shared = if strangers.len() > 1 { strangers } else { linked.collect() };
        groups.entry((graph.family(vertex), shared)).or_default().push(vertex);
    }
    groups.into_values().filter(|group| group.len() > 1).collect()
}

fn is_lone_uplink(graph: &Graph, vertex: usize) -> bool {
    graph.role(vertex) == Role::Uplink && graph.degree(vertex) == 1
}

/// Chooses the root nodes, which form the top tier.
fn top(graph: &Graph, twins_of: &[&[usize]]) -> Vec<usize> {
    let eligible = graph.vertices().filter(|&vertex| !is_lone_uplink(graph, vertex));
    let highest = eligible.clone().map(|vertex| graph.role(vertex)).min();
    let candidates: Vec<usize> = eligible.filter(|&vertex| Some(graph.role(vertex)) == highest).collect();

    let hosts: Vec<usize> = graph.vertices().filter(|&vertex| graph.role(vertex) == Role::Host).collect();
    let mut height = vec![0; graph.len()];
    for (vertex, distance) in graph.spread(&hosts, &mut vec![false; graph.len()]) {
        height[vertex] = distance;
    }
    let level_with_each_other = candidates.windows(2).all(|pair| height[pair[0]] == height[pair[1]]);
    if level_with_each_other && graph.subgraph(&candidates).as_path().is_some() {
        return candidates;
    }

    let mut families: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    candidates.into_iter().for_each(|vertex| families.entry(graph.family(vertex)).or_default().push(vertex));
    // Prefer the family that is furthest from the hosts, then the smallest, then the one with the highest degree.
    let family = families.into_values().min_by_key(|members| {
        let typical_height = members.iter().map(|&member| height[member]).min();
        (Reverse(typical_height), members.len(), Reverse(graph.degree(members[0])), members[0])
    });
    let family = family.unwrap_or_default();
    let among = graph.subgraph(&family);
    let peeled = among.peel();
    if peeled.len() == among.len() && among.vertices().all(|member| among.degree(member) <= 2) {
        return family;
    }
    if peeled.len() == among.len() {
        return peeled.last().map(|&centre| family[centre]).into_iter().collect();
    }
    // Root a mesh at its hubs if it has any, and otherwise at its first vertex.
    let most = family.iter().map(|&member| graph.degree(member)).max();
    let hubs: Vec<usize> = family.iter().copied().filter(|&member| Some(graph.degree(member)) == most).collect();
    if hubs.len() <= twins_of[hubs[0]].len().max(2) && most >= Some(family.len() / 2) { hubs } else { vec![family[0]] }
}
