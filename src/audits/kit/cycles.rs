//! Cycles in a directed graph, without recursion, so that a long chain cannot overflow the stack.

use std::collections::VecDeque;

pub struct Cycle {
    /// A shortest way from the group's lowest node back to it, as indices of edges.
    pub edges: Vec<usize>,
    /// How many nodes are in its strongly connected group.
    pub group_size: usize,
}

/// One cycle for each strongly connected group. No edge may lead from a node to itself.
pub fn find(nodes: usize, edges: &[(usize, usize)]) -> Vec<Cycle> {
    let (mut outgoing, mut incoming) = (vec![Vec::new(); nodes], vec![Vec::new(); nodes]);
    for (edge, (from, to)) in edges.iter().enumerate() {
        outgoing[*from].push((*to, edge));
        incoming[*to].push((*from, edge));
    }
    // Kosaraju: against the edges, and in this order, each search reaches exactly one group.
    let mut order = Vec::with_capacity(nodes);
    let mut seen = vec![false; nodes];
    (0..nodes).for_each(|node| visit(node, &outgoing, &mut seen, &mut order));
    seen.fill(false);
    let (mut group_of, mut arrival) = (vec![usize::MAX; nodes], vec![None; nodes]);
    let mut cycles = Vec::new();
    for node in order.into_iter().rev() {
        let mut group = Vec::new();
        visit(node, &incoming, &mut seen, &mut group);
        let Some(start) = group.iter().copied().min().filter(|_| group.len() > 1) else { continue };
        group.iter().for_each(|member| group_of[*member] = start);
        let mut queue = VecDeque::from([start]);
        while let Some(node) = queue.pop_front() {
            for (next, edge) in outgoing[node].iter().filter(|(next, _)| group_of[*next] == start) {
                if arrival[*next].is_none() {
                    arrival[*next] = Some(*edge);
                    queue.push_back(*next);
                }
            }
        }
        let previous = |edge: &usize| Some(edges[*edge].0).filter(|from| *from != start).and_then(|from| arrival[from]);
        let mut path: Vec<_> = std::iter::successors(arrival[start], previous).collect();
        path.reverse();
        cycles.push(Cycle { edges: path, group_size: group.len() });
    }
    cycles
}

/// Adds each unseen node that `start` reaches to `finished`, after all that it reaches in turn.
fn visit(start: usize, neighbours: &[Vec<(usize, usize)>], seen: &mut [bool], finished: &mut Vec<usize>) {
    if std::mem::replace(&mut seen[start], true) {
        return;
    }
    let mut stack = vec![(start, neighbours[start].iter())];
    while let Some((node, rest)) = stack.last_mut() {
        match rest.find(|(next, _)| !seen[*next]) {
            Some((next, _)) => {
                seen[*next] = true;
                stack.push((*next, neighbours[*next].iter()));
            }
            None => {
                finished.push(*node);
                stack.pop();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_group_gives_its_shortest_cycle_through_its_lowest_node() {
        let edges = [(0, 1), (1, 2), (2, 3), (3, 1), (2, 1), (3, 4), (4, 5), (5, 4), (0, 6), (6, 5)];
        let mut found: Vec<_> = find(7, &edges).into_iter().map(|cycle| (cycle.edges, cycle.group_size)).collect();
        found.sort();
        assert_eq!(found, [(vec![1, 4], 3), (vec![6, 7], 2)]);
    }

    #[test]
    fn a_long_chain_needs_no_stack() {
        let mut edges: Vec<_> = (1..100_000).map(|node| (node - 1, node)).collect();
        assert!(find(100_000, &edges).is_empty());
        edges.push((99_999, 0));
        assert_eq!(find(100_000, &edges)[0].edges.len(), 100_000);
    }
}
