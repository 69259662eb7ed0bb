//! The baseline: the WL subtree kernel of Shervashidze et al., with a linear classifier.
//!
//! ```text
//! φ(G) = the number of nodes of each colour in each of rounds 0 to h, scaled to length 1
//! ```

use std::collections::HashMap;

use super::svm::{Row, predictions};
use crate::analysis::Decisions;
use crate::analysis::wl::Refinement;
use crate::data::Dataset;
use crate::study::record::{Record, Step};
use crate::train::Split;
use crate::{Error, Result};

/// The values of the classifier's C. Each is tried with each number of rounds from 1.
const COSTS: [f64; 5] = [0.1, 1.0, 10.0, 100.0, 1000.0];

type Histogram = Vec<(u32, u32)>;

/// `[round][graph]`. Colours are found without the classes, so all folds share them.
pub(in crate::study) struct Subtrees(Vec<Vec<Histogram>>);

impl Subtrees {
    pub fn of(data: &Dataset, rounds: usize) -> Self {
        let mut refinement = Refinement::new(data.graphs());
        let round = |round| {
            if round > 0 {
                refinement.refine();
            }
            (0..data.graphs().len()).map(|graph| refinement.histogram(graph)).collect()
        };
        Self((0..=rounds).map(round).collect())
    }

    pub fn fit(&self, data: &Dataset, split: &Split) -> Result<Record> {
        let class = |(index, graph): (usize, &crate::data::Graph)| {
            graph.class().ok_or_else(|| Error::new("it has no class").at(data.place(index)))
        };
        let classes = data.graphs().iter().enumerate().map(class).collect::<Result<Vec<_>>>()?;
        let mut record = Record::default();
        for rounds in 1..self.0.len() {
            for chosen in predictions(&self.rows(rounds), &classes, &split.train, &COSTS) {
                let [train, validation, test] =
                    [&split.train, &split.validation, &split.test].map(|graphs| {
                        let mut decisions = Decisions::default();
                        graphs.iter().for_each(|&at| decisions.add_class(classes[at], chosen[at]));
                        decisions
                    });
                record.steps.push(Step {
                    train: train.accuracy(),
                    validation: validation.accuracy(),
                    validation_loss: None,
                    test: test.accuracy().expect("no fold is empty"),
                    balanced: test.balanced_accuracy(),
                });
            }
        }
        record.ceilings = self.0.iter().map(|all| ceiling(all, &classes, &split.train)).collect();
        Ok(record)
    }

    /// φ of every graph.
    fn rows(&self, rounds: usize) -> Vec<Row> {
        let (mut rows, mut first) = (vec![Row::new(); self.0[0].len()], 0);
        for histograms in &self.0[..=rounds] {
            for (row, histogram) in rows.iter_mut().zip(histograms) {
                row.extend(histogram.iter().map(|&(colour, count)| (first + colour, count as f32)));
            }
            first += histograms.iter().flatten().map(|&(colour, _)| colour + 1).max().unwrap_or(0);
        }
        for row in &mut rows {
            let length = row.iter().map(|(_, count)| count * count).sum::<f32>().sqrt();
            row.iter_mut().for_each(|(_, count)| *count /= length);
        }
        rows
    }
}

/// The accuracy on `graphs` of giving each histogram its commonest class among them.
fn ceiling(histograms: &[Histogram], classes: &[usize], graphs: &[usize]) -> f64 {
    let mut counts = HashMap::<_, usize>::new();
    let mut best = HashMap::<_, usize>::new();
    for &graph in graphs {
        let count = counts.entry((&histograms[graph], classes[graph])).or_default();
        *count += 1;
        let most = best.entry(&histograms[graph]).or_default();
        *most = (*most).max(*count);
    }
    best.values().sum::<usize>() as f64 / graphs.len() as f64
}

#[cfg(test)]
mod tests {
    use graphcam_runtime::Direction::Undirected;

    use super::*;
    use crate::data::{Annotated, Graph};

    fn data(graphs: &[(&[[u32; 2]], &str)]) -> Dataset {
        let graph = |&(edges, class): &(&[[u32; 2]], &str)| {
            Annotated::new(Graph::from_edges(4, edges, Undirected).unwrap()).with_class(class)
        };
        Dataset::from_graphs("test", graphs.iter().map(graph)).unwrap()
    }

    const PATH: &[[u32; 2]] = &[[0, 1], [1, 2], [2, 3]];
    const STAR: &[[u32; 2]] = &[[0, 1], [0, 2], [0, 3]];

    #[test]
    fn the_kernel_of_a_path_and_a_star_is_as_worked_out_on_paper() {
        let rows = Subtrees::of(&data(&[(PATH, "a"), (STAR, "b")]), 1).rows(1);
        let shared = |&(column, value): &(u32, f32)| {
            rows[1].iter().find(|other| other.0 == column).map_or(0.0, |other| value * other.1)
        };
        // Four nodes each; then 2 and 3 leaves, 2 nodes of degree two, and 1 of degree three.
        let expected = (16.0 + 2.0 * 3.0) / ((16.0 + 4.0 + 4.0) * (16.0 + 9.0 + 1.0_f32)).sqrt();
        assert!((rows[0].iter().map(shared).sum::<f32>() - expected).abs() < 1e-6);
    }

    #[test]
    fn the_ceiling_counts_graphs_that_wl_cannot_tell_apart() {
        let data = data(&[(PATH, "a"), (PATH, "a"), (PATH, "b"), (STAR, "b"), (STAR, "b")]);
        let split = Split::new(vec![0, 1, 2, 3], vec![], vec![4]);
        let record = Subtrees::of(&data, 2).fit(&data, &split).unwrap();
        assert_eq!(record.ceilings, [0.5, 0.75, 0.75]);
        let last = record.steps.last().unwrap();
        assert_eq!((last.train, last.test), (Some(0.75), 1.0));
    }
}
