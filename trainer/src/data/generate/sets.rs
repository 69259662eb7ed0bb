//! The sets, and the trees and motifs that they are made of.

use std::ops::RangeInclusive;

use strum::{Display, EnumString, IntoStaticStr};

use graphcam_runtime::Direction;

use crate::Error;
use crate::data::seeded::Seeded;
use crate::data::{Annotated, Dataset, Graph, MOTIF};

/// A synthetic set whose classes differ both in a motif and in average degree.
///
/// ```
/// use graphcam::data::{BuiltIn, MOTIF};
///
/// let data = BuiltIn::Ba2Grid.generate(10, 42);
/// let grid = data.graphs()[1].mask(MOTIF).unwrap();
/// assert_eq!(grid.iter().filter(|&&marked| marked).count(), 9);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = not_built_in)]
#[non_exhaustive]
pub enum BuiltIn {
    /// A tree, against a tree with a 3×3 grid.
    Ba2Grid,
    /// A tree with a 5-cycle, against a tree with a house.
    Ba2Motif,
    /// A tree with a house or a grid, against a tree with both.
    GridHouse,
}

pub(super) struct Motif {
    pub nodes: usize,
    pub edges: &'static [[u32; 2]],
}

const CYCLE: Motif = Motif { nodes: 5, edges: &[[0, 1], [1, 2], [2, 3], [3, 4], [4, 0]] };
pub(super) const HOUSE: Motif =
    Motif { nodes: 5, edges: &[[0, 1], [1, 2], [2, 3], [3, 0], [4, 0], [4, 1]] };
#[rustfmt::skip]
pub(super) const GRID: Motif = Motif { nodes: 9, edges: &[
    [0, 1], [1, 2], [3, 4], [4, 5], [6, 7], [7, 8],
    [0, 3], [3, 6], [1, 4], [4, 7], [2, 5], [5, 8],
] };

impl BuiltIn {
    /// Every built-in set.
    pub const ALL: &[Self] = &[Self::Ba2Grid, Self::Ba2Motif, Self::GridHouse];

    /// The seed of the set that [`load`](crate::data::load) gives for a built-in name.
    pub const SEED: u64 = 0;

    /// The name by which [`load`](crate::data::load) knows it.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The number of graphs in the paper's set.
    pub fn graphs(self) -> usize {
        if self == Self::Ba2Motif { 960 } else { 2000 }
    }

    /// A set of `graphs` graphs, but at least one, of classes 0 and 1 in turn.
    pub fn generate(self, graphs: usize, seed: u64) -> Dataset {
        let mut random = Seeded::new(seed);
        let graphs = (0..graphs.max(1)).map(|index| {
            let class = index % 2;
            let (nodes, motifs) = (self.draw_size(&mut random), self.motifs(class, &mut random));
            let base = nodes - motifs.iter().map(|motif| motif.nodes).sum::<usize>();
            let mut edges = tree(base, &mut random);
            let mut size = base;
            for motif in motifs {
                edges.extend(motif.edges.iter().map(|edge| edge.map(|end| end + size as u32)));
                edges
                    .push([random.below(size), size + random.below(motif.nodes)].map(|v| v as u32));
                size += motif.nodes;
            }
            finished(nodes, &edges, base, class)
        });
        Dataset::from_graphs(self.name(), graphs).expect("generated graphs are alike")
    }

    fn sizes(self) -> RangeInclusive<usize> {
        match self {
            Self::Ba2Grid => 15..=29,
            Self::Ba2Motif => 25..=25,
            Self::GridHouse => 20..=29,
        }
    }

    pub(super) fn draw_size(self, random: &mut Seeded) -> usize {
        self.sizes().start() + random.below(self.sizes().count())
    }

    pub(super) fn motifs(self, class: usize, random: &mut Seeded) -> &'static [Motif] {
        match (self, class) {
            (Self::Ba2Grid, 0) => &[],
            (Self::Ba2Grid, _) => &[GRID],
            (Self::Ba2Motif, 0) => &[CYCLE],
            (Self::Ba2Motif, _) => &[HOUSE],
            (Self::GridHouse, 0) if random.below(2) == 0 => &[HOUSE],
            (Self::GridHouse, 0) => &[GRID],
            (Self::GridHouse, _) => &[HOUSE, GRID],
        }
    }
}

/// Each new node joins an old one, chosen in proportion to its degree.
pub(super) fn tree(nodes: usize, random: &mut Seeded) -> Vec<[u32; 2]> {
    let mut edges = vec![[0, 1]];
    for node in 2..nodes as u32 {
        let ends = edges.as_flattened();
        edges.push([ends[random.below(ends.len())], node]);
    }
    edges
}

/// The nodes from `base` on are those of motifs.
pub(super) fn finished(nodes: usize, edges: &[[u32; 2]], base: usize, class: usize) -> Annotated {
    let graph = Graph::from_edges(nodes, edges, Direction::Undirected).expect("sound edges");
    Annotated::new(graph)
        .with_attributes(vec![0.1; 10 * nodes])
        .with_mask(MOTIF, (0..nodes).map(|node| node >= base).collect::<Vec<_>>())
        .with_class(class.to_string())
}

fn not_built_in(_: &str) -> Error {
    Error::new("the built-in sets are ba2grid, ba2motif and gridhouse")
}
