//! The lab as a simple graph, with its vertices in natural name order.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::Range;

use super::Node;
use super::role::{self, Role};

#[derive(Clone, Copy)]
struct Vertex {
    /// The node's index in the caller's list.
    id: usize,
    role: Role,
    family: usize,
}

pub(super) struct Graph {
    vertices: Vec<Vertex>,
    neighbours: Vec<Vec<usize>>,
}

impl Graph {
    pub fn new(nodes: &[Node<'_>], links: &[(usize, usize)]) -> Self {
        let mut neighbours = vec![Vec::new(); nodes.len()];
        for &(a, b) in links.iter().filter(|(a, b)| a != b && *a.max(b) < nodes.len()) {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
        for list in &mut neighbours {
            list.sort_unstable();
            list.dedup();
        }
        let families: Vec<_> = nodes.iter().map(|node| (node.node_type, role::family(node.name))).collect();
        let forwarding: HashSet<_> =
            families.iter().zip(&neighbours).filter(|(_, list)| list.len() > 1).map(|(family, _)| family).collect();
        let mut first_of_family = HashMap::new();
        let vertex = |(id, family @ (node_type, words)): (usize, &(_, Vec<String>))| Vertex {
            id,
            role: Role::guess(*node_type, words, forwarding.contains(family)),
            family: *first_of_family.entry(family.clone()).or_insert(id),
        };
        let as_given = Self { vertices: families.iter().enumerate().map(vertex).collect(), neighbours };
        let mut order: Vec<usize> = as_given.vertices().collect();
        order.sort_by_cached_key(|&id| natural_key(nodes[id].name));
        as_given.subgraph(&order)
    }

    pub fn len(&self) -> usize {
        self.vertices.len()
    }

    pub fn vertices(&self) -> Range<usize> {
        0..self.len()
    }

    pub fn id(&self, vertex: usize) -> usize {
        self.vertices[vertex].id
    }

    pub fn ids(&self) -> impl Iterator<Item = usize> {
        self.vertices.iter().map(|vertex| vertex.id)
    }

    pub fn role(&self, vertex: usize) -> Role {
        self.vertices[vertex].role
    }

    /// Returns the family ID, which is equal for nodes of one type whose names differ only in numbering.
    pub fn family(&self, vertex: usize) -> usize {
        self.vertices[vertex].family
    }

    pub fn neighbours(&self, vertex: usize) -> impl Iterator<Item = usize> + Clone {
        self.neighbours[vertex].iter().copied()
    }

    pub fn degree(&self, vertex: usize) -> usize {
        self.neighbours[vertex].len()
    }

    pub fn links(&self) -> impl Iterator<Item = (usize, usize)> {
        self.vertices().flat_map(|a| self.neighbours(a).filter(move |&b| a < b).map(move |b| (a, b)))
    }

    /// Returns the subgraph induced by `members`, with vertices renumbered in that order.
    pub fn subgraph(&self, members: &[usize]) -> Self {
        let index: HashMap<usize, usize> = members.iter().copied().zip(0..).collect();
        let inside = |&member: &usize| {
            let mut list: Vec<usize> = self.neighbours(member).filter_map(|other| index.get(&other).copied()).collect();
            list.sort_unstable();
            list
        };
        Self {
            vertices: members.iter().map(|&member| self.vertices[member]).collect(),
            neighbours: members.iter().map(inside).collect(),
        }
    }

    pub fn components(&self) -> Vec<Self> {
        let mut seen = vec![false; self.len()];
        let mut components = Vec::new();
        for start in self.vertices() {
            if !seen[start] {
                let mut members: Vec<usize> = self.spread(&[start], &mut seen).into_iter().map(|(v, _)| v).collect();
                members.sort_unstable();
                components.push(self.subgraph(&members));
            }
        }
        components
    }

    /// Searches breadth-first from `sources` through vertices not yet `seen`. Returns each vertex with its distance.
    pub fn spread(&self, sources: &[usize], seen: &mut [bool]) -> Vec<(usize, usize)> {
        let mut reached: Vec<(usize, usize)> = sources.iter().map(|&source| (source, 0)).collect();
        sources.iter().for_each(|&source| seen[source] = true);
        let mut next = 0;
        while let Some(&(vertex, distance)) = reached.get(next) {
            let new = self.neighbours(vertex).filter(|&other| !std::mem::replace(&mut seen[other], true));
            reached.extend(new.map(|other| (other, distance + 1)));
            next += 1;
        }
        reached
    }

    /// Returns the vertices from end to end, if the graph is one unbranched chain.
    pub fn as_path(&self) -> Option<Vec<usize>> {
        let end = self.vertices().find(|&v| self.degree(v) < 2)?;
        let path = self.spread(&[end], &mut vec![false; self.len()]);
        let is_chain = path.len() == self.len() && self.vertices().all(|v| self.degree(v) <= 2);
        is_chain.then(|| path.into_iter().map(|(vertex, _)| vertex).collect())
    }

    /// Repeatedly removes leaf vertices, and returns them in removal order. A tree's centre comes last.
    pub fn peel(&self) -> Vec<usize> {
        let mut degree: Vec<usize> = self.vertices().map(|v| self.degree(v)).collect();
        let mut ends: VecDeque<usize> = self.vertices().filter(|&v| degree[v] < 2).collect();
        let mut peeled = Vec::new();
        while let Some(end) = ends.pop_front() {
            peeled.push(end);
            for other in self.neighbours(end) {
                degree[other] -= 1;
                if degree[other] == 1 {
                    ends.push_back(other);
                }
            }
        }
        peeled
    }

    /// Returns for each vertex whether it survives [`Self::peel`], and so is on a cycle or on a path between cycles.
    pub fn core(&self) -> Vec<bool> {
        let mut in_core = vec![true; self.len()];
        self.peel().into_iter().for_each(|vertex| in_core[vertex] = false);
        in_core
    }
}

/// Sorts `PC2` before `PC10`.
pub fn natural_key(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.to_ascii_lowercase())).collect()
}
