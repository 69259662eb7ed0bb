//! For each value of a program, the coarsest colours that its rows are sure to follow.

use std::sync::Arc;

use super::colours::{Colourings, Partition, Recipe, Space, View, Weighing};
use super::lists::Lists;
use crate::data::Dataset;
use crate::program::{Arcs, Domain, End, Op, Program, Reducer, Value};

/// One row for all.
pub(super) const ALIKE: Space = Space { partition: 0, end: None };
/// A row for each graph.
pub(super) const GRAPHS: Space = Space { partition: 1, end: None };

pub(super) struct Sharing<'d> {
    pub view: View<'d>,
    /// Each follows its sources.
    pub recipes: Vec<Recipe>,
    pub partitions: Vec<Arc<Partition>>,
    /// For each value.
    pub spaces: Vec<Space>,
    /// For the values that count rows: their input's space, and each graph's count of each colour.
    pub censuses: Vec<(Value, Space, Lists)>,
    /// For each arc softmax, the nodes' rows of its denominators, as the arcs see them.
    pub denominators: Vec<(Value, Space)>,
}

impl<'d> Sharing<'d> {
    pub fn new(program: &Program, data: &'d Dataset, colourings: &Colourings) -> Self {
        let view = View { data, parallel_arcs: program.inputs.parallel_arcs };
        let recipes = vec![Recipe::Alike, Recipe::Distinct(Domain::Graph)];
        let (partitions, spaces, censuses, denominators) = Default::default();
        let mut sharing = Self { view, recipes, partitions, spaces, censuses, denominators };
        let mut counted = Vec::new();
        for value in program.values() {
            let space = sharing.space_of(program, value, &mut |space, domain| {
                counted.push((value, space, domain))
            });
            sharing.spaces.push(space);
        }
        for recipe in &sharing.recipes {
            sharing.partitions.push(colourings.get(view, recipe, &sharing.partitions));
        }
        for (value, space, domain) in counted {
            let census = sharing.partitions[space.partition].census(view, domain, space.end);
            sharing.censuses.push((value, space, census));
        }
        sharing
    }

    fn space_of(
        &mut self,
        program: &Program,
        value: Value,
        count: &mut dyn FnMut(Space, Domain),
    ) -> Space {
        let (op, domain) = (&program[value].op, program[value].domain);
        let operands: Vec<_> = op.operands().iter().map(|operand| self.spaces[operand.0]).collect();
        let (nodes, edges) = (&program.inputs.nodes, &program.inputs.edges);
        match *op {
            Op::Features | Op::Attributes { .. } | Op::Label | Op::Weight | Op::Added => self
                .space(match domain {
                    Domain::Node | Domain::Graph => Recipe::Nodes {
                        attributes: nodes.attributes.len(),
                        labels: !nodes.labels.is_empty(),
                        max_degree: nodes.degrees.saturating_sub(1),
                    },
                    Domain::Arc => Recipe::ArcData {
                        attributes: edges.attributes,
                        labels: !edges.labels.is_empty(),
                        weights: edges.weights,
                    },
                }),
            Op::Constant(_)
            | Op::Lookup { .. }
            | Op::Dense { .. }
            | Op::LayerNorm { .. }
            | Op::Unary { .. }
            | Op::Binary { .. }
            | Op::Select { .. }
            | Op::Concat(_)
            | Op::Slice { .. }
            | Op::Repeat(_)
            | Op::Fold { .. }
            | Op::Broadcast(_) => self.join(domain, &operands),
            Op::BatchNorm { .. } | Op::Centre { .. } => {
                count(operands[0], domain);
                operands[0]
            }
            // Each element draws its own mask. A reservoir sees as far as it iterates.
            Op::Dropout { .. } | Op::Reservoir { .. } => {
                let distinct = self.space(Recipe::Distinct(domain));
                self.join(domain, &[distinct, operands[0]])
            }
            Op::Gather { end, .. } => self.seen_from(Some(end), operands[0]),
            Op::Degree(arcs) => self.space(Recipe::Reduce(arcs, Weighing::Count, ALIKE)),
            Op::Reduce { reducer, arcs, .. } => {
                let weighing = match reducer {
                    Reducer::Sum => Weighing::Count,
                    Reducer::Mean => Weighing::Share,
                    Reducer::Min | Reducer::Max => Weighing::Presence,
                };
                self.space(Recipe::Reduce(arcs, weighing, operands[0]))
            }
            Op::Moments { .. } => {
                self.space(Recipe::Reduce(Arcs::INCOMING, Weighing::Count, operands[0]))
            }
            Op::ArcSoftmax { arcs, .. } => {
                let sums = self.space(Recipe::Reduce(arcs, Weighing::Count, operands[0]));
                let sums = self.seen_from(Some(arcs.end), sums);
                self.denominators.push((value, sums));
                self.join(domain, &[operands[0], sums])
            }
            Op::NodeCount | Op::Pool { .. } => {
                count(operands.first().copied().unwrap_or(ALIKE), Domain::Node);
                GRAPHS
            }
            Op::NodeSoftmax(_) => {
                count(operands[0], domain);
                self.join(domain, &[operands[0], GRAPHS])
            }
        }
    }

    fn space(&mut self, recipe: Recipe) -> Space {
        let partition =
            self.recipes.iter().position(|known| *known == recipe).unwrap_or_else(|| {
                self.recipes.push(recipe);
                self.recipes.len() - 1
            });
        Space { partition, end: None }
    }

    /// `space`, for arcs that look at one `end`.
    fn seen_from(&self, end: Option<End>, space: Space) -> Space {
        let of_nodes = self.recipes[space.partition].domain() == Domain::Node;
        Space { end: space.end.or(end.filter(|_| of_nodes)), ..space }
    }

    /// A space that is as fine as each of `spaces`.
    fn join(&mut self, domain: Domain, spaces: &[Space]) -> Space {
        let mut finest = Vec::new();
        for &space in spaces {
            if space != ALIKE && finest.iter().all(|&fine| self.path(fine, space).is_none()) {
                finest.retain(|&coarse| self.path(space, coarse).is_none());
                finest.push(space);
            }
        }
        match finest[..] {
            [] => ALIKE,
            [only] => only,
            _ => self.space(Recipe::Join(domain, finest)),
        }
    }

    /// The joins that lead from `fine` to `coarse`, each with the place of the source to follow.
    pub fn path(&self, fine: Space, coarse: Space) -> Option<Vec<[usize; 2]>> {
        let (mut open, mut seen) = (vec![(fine, Vec::new())], Vec::new());
        while let Some((space, path)) = open.pop() {
            if space == coarse {
                return Some(path);
            }
            let Recipe::Join(_, sources) = &self.recipes[space.partition] else { continue };
            for (place, &source) in sources.iter().enumerate() {
                let source = self.seen_from(space.end, source);
                if source.partition >= coarse.partition && !seen.contains(&source) {
                    seen.push(source);
                    open.push((source, [&path[..], &[[space.partition, place]]].concat()));
                }
            }
        }
        None
    }
}
