//! Graphs on which the motif and the average degree disagree.

use super::sets::{BuiltIn, Motif, finished, tree};
use crate::data::rewire::Shape;
use crate::data::seeded::Seeded;
use crate::data::{Dataset, Graph};

impl BuiltIn {
    /// Trees with random edges added until they have as many as a graph of class 1 of their size,
    /// but without any motif of that class, even as a subgraph that is not induced. All are of
    /// class 0, so a model that gives one class 1 was fooled.
    pub(crate) fn counter_examples(self, graphs: usize, seed: u64) -> Dataset {
        let mut random = Seeded::new(seed);
        let motifs = self.motifs(1, &mut random);
        // A motif and its bridge add this many edges more than a tree of its nodes would.
        let surplus: usize = motifs.iter().map(|motif| motif.edges.len() + 1 - motif.nodes).sum();
        let mut one = || {
            let nodes = self.draw_size(&mut random);
            loop {
                let mut edges = tree(nodes, &mut random);
                while edges.len() < nodes - 1 + surplus {
                    let [a, b] = [(); 2].map(|()| random.below(nodes) as u32);
                    if a < b && !edges.contains(&[a, b]) {
                        edges.push([a, b]);
                    }
                }
                let example = finished(nodes, &edges, nodes, 0);
                if !motifs.iter().any(|motif| contains(&example.graph, motif)) {
                    return example;
                }
            }
        };
        let name = format!("{self} counter-examples");
        let data = Dataset::from_graphs(&name, (0..graphs.max(1)).map(|_| one()));
        Dataset {
            classes: vec!["0".into(), "1".into()],
            ..data.expect("generated graphs are alike")
        }
    }
}

fn contains(graph: &Graph, motif: &Motif) -> bool {
    let motif = Shape::new(motif.nodes, motif.edges.into(), false, Vec::new());
    Shape::of(graph).find(&motif).expect("these graphs are small").is_some()
}

#[cfg(test)]
mod tests {
    use super::super::sets::{GRID, HOUSE};
    use super::*;
    use crate::data::Summary;

    #[test]
    fn the_subgraph_test_finds_the_motifs_of_class_1_only() {
        for &set in BuiltIn::ALL {
            let motifs = set.motifs(1, &mut Seeded::new(0));
            for graph in set.generate(60, 1).graphs() {
                let has_all = motifs.iter().all(|motif| contains(graph, motif));
                assert_eq!(has_all, graph.class() == Some(1), "{set}");
            }
        }
    }

    #[test]
    fn the_subgraph_test_sees_through_further_edges() {
        let complete: Vec<_> = (0..5).flat_map(|a| (0..a).map(move |b| [a, b])).collect();
        let graph = finished(5, &complete, 5, 0).graph;
        assert!(contains(&graph, &HOUSE) && !contains(&graph, &GRID));
    }

    #[test]
    fn counter_examples_have_the_degrees_of_class_1_and_no_motif() {
        for &set in BuiltIn::ALL {
            let examples = set.counter_examples(300, 1);
            let real = Summary::of(&set.generate(600, 1)).by_class[1].average_degree;
            assert_eq!(Summary::of(&examples).by_class[0].average_degree, real, "{set}");
            let motifs = set.motifs(1, &mut Seeded::new(0));
            assert!(examples.graphs().iter().all(|g| motifs.iter().all(|m| !contains(g, m))));
        }
    }
}
