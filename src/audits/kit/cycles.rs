//! Finding the items that depend on each other in a circle.
//!
//! Nothing here is recursive, so a long chain of dependencies cannot overflow the stack.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

pub struct Cycle<'a, E> {
    /// The edges of a shortest way from the group's lowest node back to that node.
    pub steps: Vec<&'a E>,
    /// How many nodes are in the group. The steps need not pass through all of them.
    pub group_size: usize,
}

/// One cycle for each group of nodes that can all reach each other. `ends` gives the node that an edge
/// leaves and the one that it enters. An edge from a node to itself is ignored: check for that separately.
pub fn find<'a, E, N: Ord>(edges: &'a [E], ends: impl Fn(&'a E) -> (N, N)) -> Vec<Cycle<'a, E>> {
    let nodes: BTreeSet<N> = edges.iter().map(&ends).flat_map(|(from, to)| [from, to]).collect();
    let numbers: BTreeMap<N, usize> = nodes.into_iter().zip(0..).collect();
    let mut graph = Graph { outgoing: vec![Vec::new(); numbers.len()], incoming: vec![Vec::new(); numbers.len()] };
    for (edge, (from, to)) in edges.iter().map(&ends).enumerate() {
        if from != to {
            let (from, to) = (numbers[&from], numbers[&to]);
            graph.outgoing[from].push(Neighbour { node: to, edge });
            graph.incoming[to].push(Neighbour { node: from, edge });
        }
    }
    let cycle_in = |group: BTreeSet<usize>| Cycle {
        steps: graph.shortest_cycle(&group).into_iter().map(|edge| &edges[edge]).collect(),
        group_size: group.len(),
    };
    graph.groups().into_iter().map(cycle_in).collect()
}

/// Nodes and edges are indexes. Both lists have an item for each node.
struct Graph {
    outgoing: Vec<Vec<Neighbour>>,
    incoming: Vec<Vec<Neighbour>>,
}

/// An edge, and the node at its other end.
#[derive(Clone, Copy)]
struct Neighbour {
    node: usize,
    edge: usize,
}

impl Graph {
    /// The strongly connected components with two or more nodes, by Kosaraju's algorithm.
    fn groups(&self) -> Vec<BTreeSet<usize>> {
        let mut seen = vec![false; self.outgoing.len()];
        let mut finishing_order = Vec::new();
        for node in 0..self.outgoing.len() {
            finishing_order.extend(depth_first(node, &self.outgoing, &mut seen));
        }
        // Against the edges, and in the reverse of that order, each search reaches exactly one component.
        seen.fill(false);
        let components = finishing_order.into_iter().rev().map(|node| depth_first(node, &self.incoming, &mut seen));
        components.filter(|nodes| nodes.len() > 1).map(BTreeSet::from_iter).collect()
    }

    /// The edges of a shortest way from a group's lowest node back to it.
    fn shortest_cycle(&self, group: &BTreeSet<usize>) -> Vec<usize> {
        let Some(&start) = group.first() else { return Vec::new() };
        let mut reached_from = BTreeMap::new();
        let mut queue = VecDeque::from([start]);
        while let Some(node) = queue.pop_front() {
            for next in &self.outgoing[node] {
                if group.contains(&next.node) && !reached_from.contains_key(&next.node) {
                    reached_from.insert(next.node, Neighbour { node, edge: next.edge });
                    queue.push_back(next.node);
                }
            }
        }
        // Each node is taken out as it is passed, so the walk back ends when it comes to the start again.
        let mut edges = Vec::new();
        let mut node = start;
        while let Some(previous) = reached_from.remove(&node) {
            edges.push(previous.edge);
            node = previous.node;
        }
        edges.reverse();
        edges
    }
}

/// The unseen nodes that `start` reaches, each after all those that it reaches in turn.
fn depth_first(start: usize, neighbours: &[Vec<Neighbour>], seen: &mut [bool]) -> Vec<usize> {
    let mut finished = Vec::new();
    if seen[start] {
        return finished;
    }
    seen[start] = true;
    let mut stack = vec![(start, neighbours[start].iter())];
    while let Some((node, untried)) = stack.last_mut() {
        match untried.find(|next| !seen[next.node]) {
            Some(next) => {
                seen[next.node] = true;
                stack.push((next.node, neighbours[next.node].iter()));
            }
            None => {
                finished.push(*node);
                stack.pop();
            }
        }
    }
    finished
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_group_gives_its_shortest_cycle_through_its_lowest_node() {
        let edges = [(0, 1), (1, 1), (1, 2), (2, 3), (3, 1), (2, 1), (3, 4), (4, 5), (5, 4), (0, 6), (6, 6), (6, 5)];
        let cycles = find(&edges, |edge| *edge);
        let mut found: Vec<_> = cycles.into_iter().map(|cycle| (cycle.steps, cycle.group_size)).collect();
        found.sort();
        assert_eq!(found, [(vec![&(1, 2), &(2, 1)], 3), (vec![&(4, 5), &(5, 4)], 2)]);
    }

    #[test]
    fn a_long_chain_needs_no_stack() {
        let mut edges: Vec<_> = (1..100_000).map(|node| (node - 1, node)).collect();
        assert!(find(&edges, |edge| *edge).is_empty());
        edges.push((99_999, 0));
        assert_eq!(find(&edges, |edge| *edge)[0].steps.len(), 100_000);
    }
}
