//! A host's rounds against the general ones, with keys that collide.

extern crate std;

use std::vec;
use std::vec::Vec;

use super::keys::mix;
use super::refinement::Colours;
use crate::kernels::Machine;
use crate::{Direction, EdgeList, Graph, Label};

/// After each of three rounds: the nodes' colours, and each colour's neighbours in order.
fn rounds(mut colours: Colours<'_>, machine: Machine, keys: u32) -> Option<Vec<Vec<u32>>> {
    let labels = colours.graph.labels();
    colours
        .start(|node| mix(7, labels[node].code() as u32 % keys), |a, b| labels[a] == labels[b])
        .unwrap();
    colours.prepare(machine).unwrap();
    let mut seen = Vec::new();
    for _ in 0..3 {
        colours.refine(machine).ok()?;
        seen.push(colours.of_nodes().to_vec());
        let lists = (0..colours.count()).map(|colour| colours.neighbourhoods().of(colour).unwrap());
        seen.extend(lists.map(|list| list.neighbours.to_vec()));
    }
    Some(seen)
}

fn words(graph: &Graph<'_>, directions: usize) -> Vec<u32> {
    let [per_node, per_arc] = Colours::words(directions);
    vec![0; per_node * graph.nodes() + per_arc * graph.arcs()]
}

fn general(graph: Graph<'_>, directions: usize, keys: u32) -> Vec<Vec<u32>> {
    let words = &mut words(&graph, directions);
    rounds(Colours::new(graph, directions, false, words).unwrap(), Machine::PORTABLE, keys).unwrap()
}

#[test]
fn a_path_splits_from_its_ends_inwards_and_colliding_keys_merge_no_unlike_nodes() {
    let path = Graph::new(&[0, 1, 3, 5, 7, 8], &[1, 0, 2, 1, 3, 2, 4, 3]).unwrap();
    let [alike, unlike] = [[0; 5], [1, 0, 0, 0, 0]].map(|labels| labels.map(Label::from));
    let seen = general(path.with_labels(&alike), 0, 1);
    assert_eq!(
        [&seen[0], &seen[3], &seen[7]],
        [&[0, 1, 1, 1, 0], &[0, 1, 2, 1, 0], &[0, 1, 2, 1, 0]]
    );
    assert_eq!(general(path.with_labels(&unlike), 0, 1)[0], [0, 1, 2, 2, 3]);
}

#[test]
fn a_host_s_rounds_give_the_general_ones_lists_or_refuse_a_batch() {
    #[cfg(feature = "batch")]
    let mut refused = [0; 2];
    for seed in 0..600_u32 {
        let (nodes, draw) =
            (2 + mix(seed, 0) % 40, |index, range| mix(mix(seed, index), 1) % range);
        let edges =
            Vec::from_iter((1..nodes).map(|node| [node, node - 1 - draw(node, node.min(2))]));
        let labels =
            |count| Vec::from_iter((0..count).map(|i| Label::from(draw(count + i, 4) as i32)));
        let (of_nodes, of_edges) = (labels(nodes), labels(nodes - 1));
        let (edges, storage) = (EdgeList::new(&edges, Direction::Undirected), &mut [0; 256]);
        let graph = edges.with_labels(&of_edges).build(nodes as usize, storage).unwrap();
        let (graph, directions) = (graph.with_labels(&of_nodes), seed as usize % 3);
        // Four labels have two keys, or four.
        let keys = 2 + 2 * (seed % 2);
        let (expected, words) = (general(graph, directions, keys), &mut words(&graph, directions));

        #[cfg(feature = "batch")]
        let (shared, ends) = (&mut super::Shared::default(), [nodes]);
        #[cfg_attr(not(feature = "batch"), allow(unused_mut))]
        let mut colours = Colours::new(graph, directions, false, words).unwrap();
        #[cfg(feature = "batch")]
        colours.share(shared, None);
        assert_eq!(
            rounds(colours, Machine::detect(), keys).as_ref(),
            Some(&expected),
            "seed {seed}"
        );

        #[cfg(feature = "batch")]
        {
            let mut colours = Colours::new(graph, directions, false, words).unwrap();
            colours.share(shared, Some(&ends));
            match rounds(colours, Machine::detect(), keys) {
                Some(found) => assert_eq!(found, expected, "seed {seed}"),
                None => refused[seed as usize % 2] += 1,
            }
        }
    }
    #[cfg(feature = "batch")]
    assert!(refused[0] > 100 && refused[1] == 0, "{refused:?}");
}
