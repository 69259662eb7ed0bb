//! Rewirings, held against counts that know nothing of swaps or of the search.

use std::collections::BTreeSet;

use graphcam_runtime::Direction;

use super::{Rewirer, Shape};
use crate::data::seeded::Seeded;
use crate::data::{Annotated, BuiltIn, Dataset, Graph, MOTIF};

/// For each node, the sorted labels of its arcs in, and of those out. Parallel ones count.
fn valences(graph: &Graph) -> Vec<[Vec<u32>; 2]> {
    let (arcs, mut all) = (graph.all_arcs(), vec![[vec![], vec![]]; graph.nodes()]);
    for to in 0..graph.nodes() {
        for arc in arcs.into_node(to) {
            let label = arcs.labels.get(arc).map_or(0, |&label| bytemuck::cast(label));
            all[to][0].push(label);
            all[arcs.senders[arc] as usize][1].push(label);
        }
    }
    all.iter_mut().flatten().for_each(|labels| labels.sort_unstable());
    all
}

fn has(graph: &Graph, from: u32, to: u32) -> bool {
    graph.neighbours(to as usize).contains(&from)
}

fn is_connected(graph: &Graph) -> bool {
    let mut reached = BTreeSet::from([0]);
    for _ in 0..graph.nodes() {
        let near = graph.edges().filter(|ends| ends.iter().any(|end| reached.contains(end)));
        reached.extend(Vec::from_iter(near.flatten()));
    }
    reached.len() == graph.nodes()
}

/// Whether any choice of different nodes has these `edges`, which name their nodes in order.
fn holds(graph: &Graph, edges: &[[u32; 2]], chosen: &[u32]) -> bool {
    let ends = edges.iter().map(|edge| edge.map(|end| chosen.get(end as usize)));
    let known = Vec::from_iter(ends.filter_map(|[from, to]| from.zip(to)));
    let mut others = (0..graph.nodes() as u32).filter(|node| !chosen.contains(node));
    known.iter().all(|&(&from, &to)| has(graph, from, to))
        && (known.len() == edges.len()
            || others.any(|node| holds(graph, edges, &[chosen, &[node]].concat())))
}

/// A path through all `nodes`, and so many `more` edges, which may be self-loops or repeats.
fn random_edges(nodes: usize, more: usize, random: &mut Seeded) -> Vec<[u32; 2]> {
    let more = (0..more).map(|_| [(); 2].map(|()| random.below(nodes) as u32));
    (1..nodes as u32).map(|to| [to - 1, to]).chain(more).collect()
}

#[test]
fn the_search_agrees_with_trying_every_choice_of_nodes() {
    let (mut random, mut found) = (Seeded::new(0), [0; 2]);
    for direction in [Direction::Directed, Direction::Undirected].repeat(150) {
        let host = Graph::from_edges(7, &random_edges(7, 6, &mut random), direction).unwrap();
        let mut edges = random_edges(4, 3, &mut random);
        edges.retain(|[from, to]| from != to);
        let motif = Shape::of(&Graph::from_edges(4, &edges, direction).unwrap());
        let copy = Shape::of(&host).find(&motif).unwrap();
        assert_eq!(copy.is_some(), holds(&host, &edges, &[]), "{edges:?} in {host:?}");
        assert!(copy.iter().flatten().all(|&[from, to]| has(&host, from, to)));
        found[usize::from(copy.is_some())] += 1;
    }
    assert!(found.iter().all(|&count| count > 50), "{found:?}");
}

#[test]
fn a_house_and_a_grid_both_go_even_where_one_hangs_on_the_other() {
    let house = [[0, 1], [1, 2], [2, 3], [3, 0], [4, 0], [4, 1]];
    let across = (0..9).filter(|node| node % 3 < 2).map(|node| [node, node + 1]);
    let grid = Vec::from_iter(across.chain((0..6).map(|node| [node, node + 3])));
    let (data, mut random) = (BuiltIn::GridHouse.generate(60, 3), Seeded::new(0));
    let graphs = Vec::from_iter(data.graphs().iter().filter(|graph| graph.class() == Some(1)));
    assert!(graphs.iter().any(|graph| graph.marked_edges() > house.len() + grid.len()));
    for graph in graphs {
        let rewired = Rewirer::new(graph).unwrap().rewired(&mut random).unwrap();
        assert!(holds(graph, &house, &[]) && holds(graph, &grid, &[]));
        assert!(!holds(&rewired, &house, &[]) && !holds(&rewired, &grid, &[]));
        assert!(is_connected(&rewired) && valences(&rewired) == valences(graph));
        assert_eq!((rewired.marked_edges(), &rewired.attributes), (0, &graph.attributes));
    }
}

#[test]
fn directions_labels_weights_self_loops_and_parallel_edges_are_kept() {
    let (mut random, mut made, triangle) = (Seeded::new(1), 0, [[0, 1], [1, 2], [2, 0]]);
    for direction in [Direction::Directed, Direction::Undirected].repeat(60) {
        let mut edges = [&random_edges(12, 5, &mut random)[..], &triangle[2..], &[[7, 8]]].concat();
        // In an undirected graph, these would be the other direction of an edge.
        edges.retain(|&[from, to]| from <= to || [from, to] == [2, 0]);
        edges.retain(|&edge| edge != [0, 2]);
        let graph = Annotated::from_edges(12, &edges, direction)
            .unwrap()
            .with_edge_labels(edges.iter().map(|_| ["single", "double"][random.below(2)]))
            .with_edge_weights(Vec::from_iter((0..edges.len()).map(|edge| edge as f32)))
            .with_mask(MOTIF, Vec::from_iter((0..12).map(|node| node < 3)));
        let data = Dataset::from_graphs("", [graph]).unwrap();
        let graph = &data.graphs()[0];
        let Some(rewired) = Rewirer::new(graph).unwrap().rewired(&mut random) else { continue };
        made += 1;
        assert!(!holds(&rewired, &triangle, &[]) && is_connected(&rewired));
        assert_eq!((valences(&rewired), rewired.arcs()), (valences(graph), graph.arcs()));
        let weights = |graph: &Graph| {
            BTreeSet::from_iter(graph.all_arcs().weights.iter().map(|weight| weight.to_bits()))
        };
        assert_eq!(weights(&rewired), weights(graph));
        let arcs = rewired.all_arcs();
        for [a, b] in rewired.edges().filter(|_| direction == Direction::Undirected) {
            assert_eq!(arcs.weights[arcs.between([a, b])], arcs.weights[arcs.between([b, a])]);
        }
    }
    assert!(made > 100, "{made}");
}

#[test]
fn a_directed_graph_with_every_reverse_keeps_them() {
    let data = BuiltIn::Ba2Grid.generate(2, 0);
    let graph = Graph { directed: true, ..data.graphs()[1].clone() };
    let rewired = Rewirer::new(&graph).unwrap().rewired(&mut Seeded::new(0)).unwrap();
    assert!(rewired.neighbours != graph.neighbours);
    assert!(rewired.edges().all(|[from, to]| has(&rewired, to, from)));
}

#[test]
fn a_path_can_be_broken_only_if_labels_set_it_apart() {
    let edges = Vec::from_iter((1..9).map(|to| [to - 1, to]));
    let rewired = |labels: &str| {
        let graph = Annotated::from_edges(9, &edges, Direction::Undirected).unwrap();
        let graph = graph.with_mask(MOTIF, Vec::from_iter((0..9).map(|node| node < 3)));
        let data = Dataset::from_graphs("", [graph.with_labels(labels.split(' '))]).unwrap();
        Rewirer::new(&data.graphs()[0]).unwrap().rewired(&mut Seeded::new(0))
    };
    assert_eq!(rewired("C C C C C C C C C"), None);
    let broken = rewired("O N O C C C C C C").unwrap();
    assert!(!(has(&broken, 0, 1) && has(&broken, 1, 2)));
}
