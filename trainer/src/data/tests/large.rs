//! Graphs with more nodes than one block of receivers, and more edges than wait for their nodes.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use graphcam_runtime::{Direction, MAX_NODES};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::inputs::{read, says, zipped};
use crate::data::Graph;

/// A fifth repeat an earlier edge, one way or the other.
fn random_edges(nodes: u32, count: usize) -> Vec<[u32; 2]> {
    let (mut random, mut edges) = (ChaCha8Rng::seed_from_u64(nodes.into()), Vec::new());
    for edge in 0..count {
        let mut ends = match edge % 5 {
            4 => edges[random.random_range(0..edge)],
            _ => [(); 2].map(|()| random.random_range(0..nodes)),
        };
        ends.rotate_left(random.random_range(0..2));
        edges.push(ends);
    }
    edges
}

#[test]
fn edges_give_the_lists_and_the_faults_that_the_runtime_gives() {
    let sizes = [(0, 0), (1, 3), (2, 1), (40, 900), (1024, 4096), (5000, 3000), (1 << 21, 9000)];
    let sound = sizes.map(|(nodes, count)| (nodes as usize, random_edges(nodes, count)));
    let faulty = [(3, vec![[0, 1], [4, 3]]), (MAX_NODES + 1, Vec::new())];
    for (nodes, edges) in sound.into_iter().chain(faulty) {
        for direction in [Direction::Directed, Direction::Undirected] {
            let mut storage = vec![0; nodes + 2 * edges.len()];
            let theirs =
                graphcam_runtime::Graph::from_edges(nodes, &edges, direction, &mut storage);
            let ours = Graph::from_edges(nodes, &edges, direction);
            let ours = ours.as_ref().map(Graph::view).map_err(ToString::to_string);
            assert!(ours == theirs.map_err(|error| error.to_string()), "{nodes} {direction:?}");
        }
    }
}

#[test]
fn tables_give_each_arc_with_its_weights_however_the_nodes_are_named() {
    let edges = random_edges(3000, 6000);
    let names: [fn(u32) -> String; 4] = [
        |node| node.to_string(),
        |node| (i64::from(node) * 1_000_003 - 50_000_000).to_string(),
        |node| format!("n{node}"),
        |node| format!("{}.{node}", "é".repeat(1 + node as usize % 9)),
    ];
    for (name, (head, mark)) in
        names.into_iter().zip([("from,to,weight\n", ','), ("", ' ')].repeat(2))
    {
        let (mut text, mut listed) = (head.to_owned(), BTreeMap::<_, Vec<f32>>::new());
        for &[from, to] in &edges {
            let weight = (from + to) as f32 / 4.0;
            writeln!(text, "{}{mark}{}{mark}{weight}", name(from), name(to)).unwrap();
            listed.entry([name(from), name(to)]).or_default().push(weight);
        }
        let mut expected = listed.clone();
        for ([from, to], weights) in listed {
            let back = expected.entry([to, from]).or_default();
            back.resize(back.len().max(weights.len()), weights[0]);
        }
        let data = read(&text, "edge_columns = ['1', '2']").unwrap();
        let (graph, mut found) = (&data.graphs[0], BTreeMap::<_, Vec<f32>>::new());
        let arcs = graph.all_arcs();
        for (to, arc) in (0..graph.nodes()).flat_map(|v| arcs.into_node(v).map(move |a| (v, a))) {
            let ends = [arcs.senders[arc] as usize, to].map(|end| graph.id(end).to_string());
            found.entry(ends).or_default().push(arcs.weights[arc]);
        }
        assert!(found == expected && graph.arcs() == expected.len(), "{}", name(1));

        let mut places = HashMap::new();
        for &end in edges.as_flattened() {
            let next = places.len();
            assert_eq!(graph.id(*places.entry(end).or_insert(next)).to_string(), name(end));
        }
    }
}

#[test]
fn the_first_fault_of_a_table_is_the_one_that_is_told() {
    for above in [1, 63, 64, 200] {
        for (rows, phrase) in [
            ("1,9\n1,\n", "node \"9\" is not in"),
            ("9,\n", "node \"9\" is not in"),
            ("1,\n1,9\n", "has nothing in column 2"),
        ] {
            let edges = format!("from,to\n{}{rows}{}", "1,2\n".repeat(above), "2,1\n".repeat(70));
            let files = [("edges.csv", &*edges), ("nodes.csv", "id,label\n1,a\n2,b")];
            let error = read(zipped(&files), "").unwrap_err();
            says(error, &[&format!("edges.csv:{}:", above + 2), phrase]);
        }
    }
}
