//! Spectral radii of graphs and of matrices.

use nalgebra::{DMatrix, Schur};

use crate::data::Graph;
use crate::{Error, Result};

/// The largest spectral radius among the adjacency matrices of `graphs`.
pub(super) fn largest_radius<'g>(graphs: impl Iterator<Item = &'g Graph>) -> f64 {
    graphs.fold(0.0, |largest, graph| radius_above(graph, largest).max(largest))
}

/// The graph's spectral radius, or 0 as soon as it is known not to pass `known`.
///
/// This is the power iteration on `A + I`. On `A` it would oscillate for every bipartite graph.
fn radius_above(graph: &Graph, known: f64) -> f64 {
    let mut vector = vec![(graph.nodes() as f64).sqrt().recip(); graph.nodes()];
    let (mut next, mut growth) = (vector.clone(), 0.0);
    for _ in 0..1000 {
        let mut bounded = true;
        for (node, next) in next.iter_mut().enumerate() {
            let sum: f64 = graph.neighbours(node).iter().map(|&from| vector[from as usize]).sum();
            // The bound of Collatz and Wielandt: no radius passes the largest of these ratios.
            bounded &= sum <= known * vector[node];
            *next = sum + vector[node];
        }
        if bounded {
            return 0.0;
        }
        let before = growth;
        growth = next.iter().map(|value| value * value).sum::<f64>().sqrt();
        vector.iter_mut().zip(&next).for_each(|(value, next)| *value = next / growth);
        if (growth - before).abs() < 1e-10 * growth {
            break;
        }
    }
    growth - 1.0
}

/// The largest modulus of an eigenvalue of a square matrix.
pub(super) fn matrix_radius(matrix: &DMatrix<f32>) -> Result<f64> {
    let schur = Schur::try_new(matrix.clone().cast::<f64>(), 1e-12, 1000 * matrix.nrows());
    let values = schur.map(|schur| schur.complex_eigenvalues());
    let squares = values.iter().flatten().map(|value| value.norm_sqr());
    match squares.fold(0.0, f64::max).sqrt() {
        0.0 => Err(Error::new("the reservoir's eigenvalues were not found; try another --seed")),
        radius => Ok(radius),
    }
}

#[cfg(test)]
mod tests {
    use graphcam_runtime::Direction;

    use super::*;

    fn graph(nodes: usize, edges: &[[u32; 2]]) -> Graph {
        Graph::from_edges(nodes, edges, Direction::Undirected).unwrap()
    }

    #[test]
    fn bipartite_graphs_have_their_known_radii() {
        let path = graph(3, &[[0, 1], [1, 2]]);
        let star = graph(5, &[[0, 1], [0, 2], [0, 3], [0, 4]]);
        let rows = (0..9).filter(|node| node % 3 < 2).map(|node| [node, node + 1]);
        let grid = graph(9, &rows.chain((0..6).map(|node| [node, node + 3])).collect::<Vec<_>>());
        let (empty, lonely) = (graph(0, &[]), graph(2, &[]));
        for (graphs, radius) in [
            (vec![&path], 2_f64.sqrt()),
            (vec![&path, &star, &path], 2.0),
            (vec![&star, &grid, &empty], 8_f64.sqrt()),
            (vec![&empty, &lonely], 0.0),
        ] {
            assert!((largest_radius(graphs.into_iter()) - radius).abs() < 1e-8, "{radius}");
        }
    }

    #[test]
    fn a_matrix_radius_counts_complex_eigenvalues_and_is_no_norm() {
        assert!(
            (matrix_radius(&DMatrix::from_row_slice(2, 2, &[0.0, -9.0, 1.0, 0.0])).unwrap() - 3.0)
                .abs()
                < 1e-9
        );
    }
}
