//! The fused loop of most layers: aggregate the neighbours, bring in the node itself, and apply
//! `update`. With `C(v) = N(v) ∪ {v}` and `d_v = |C(v)|`:
//!
//! ```text
//! GIN               h'_v = update( AGG_{u ∈ N(v)} h_u + (1 + ε) h_v )
//! GraphConv, SAGE   h'_v = update( [ h_v ‖ AGG_{u ∈ N(v)} message(h_u) ] )
//! GCN, mean         h'_v = update( (Σ_{u ∈ C(v)} h_u) / d_v )
//! GCN, symmetric    h'_v = update( (Σ_{u ∈ C(v)} h_u / √d_u) / √d_v )
//! ```

use super::layer::{Layer, Shape, Written};
use super::pass::{Pass, Rooms, table};
use super::update::{Block, Input, project, update};
use crate::Error;
use crate::colours::Neighbourhood;
use crate::error::{At, Fault};
use crate::format::{Aggregator, Normalisation, padded};
use crate::kernels::{Aggregate, Divisor, Machine, Number, Rows};

/// How a node's own embedding meets its neighbours' aggregate `a`.
#[derive(Clone, Copy)]
pub(super) enum Own {
    /// `a`
    Unused,
    /// `a + weight * h_v`
    Added { weight: f32 },
    /// `[h_v ‖ a]`
    Concatenated,
    /// It is summed exactly once, however many self-loops it has.
    AsNeighbour(Normalisation),
}

#[derive(Clone, Copy)]
pub(super) struct Convolution {
    pub aggregator: Aggregator,
    pub own: Own,
    /// Aggregate `messages` of this width, and not the embeddings.
    pub messages: Option<usize>,
}

/// The shape of a layer whose update reads `own` channels of the node, then `aggregated` ones.
pub(super) fn check(layer: &Layer<'_>, own: usize, aggregated: usize) -> Result<Shape, Error> {
    if layer.update.is_empty() || layer.fixed_point.shift > 31 {
        return Err(Error::Malformed);
    }
    let (outputs, widest) = layer.update.check(own + aggregated)?;
    Ok(Shape { outputs, message: 0, scratch: widest.max(stride(own, aggregated)) })
}

/// [`check`], for a layer that has no message step.
pub(super) fn check_plain(layer: &Layer<'_>, own: usize, inputs: usize) -> Result<Shape, Error> {
    if layer.message.is_empty() { check(layer, own, inputs) } else { Err(Error::Malformed) }
}

/// The aggregate is written as a padded row, right after the node's own channels.
fn stride(own: usize, aggregated: usize) -> usize {
    padded(own + padded(aggregated))
}

impl Convolution {
    /// The sum of the neighbours' embeddings.
    pub fn sum(own: Own) -> Self {
        Self { aggregator: Aggregator::Sum, own, messages: None }
    }

    /// Does what is needed once for each sender: its message, or its division by `√d_u`. That is in
    /// place, so no later stage may read the input of a symmetric GCN.
    #[inline(always)]
    pub fn prepared<N: Number>(
        mut self,
        layer: &Layer<'_>,
        rooms: &Rooms,
        pass: &mut Pass<'_, '_>,
    ) -> Result<Self, Fault> {
        if cfg!(feature = "graphconv") && !layer.message.is_empty() {
            let projection = { layer.message }.pop()?;
            project::<N>(pass, &projection, &rooms.input, &rooms.messages)?;
            self.messages = Some(projection.outputs);
        }
        if cfg!(feature = "gcn") && matches!(self.own, Own::AsNeighbour(Normalisation::Symmetric)) {
            let (graph, stride) = (pass.colours.graph, padded(rooms.width));
            let rows = table::<N>(pass.memory, graph.nodes(), rooms.input)?;
            for colour in 0..pass.colours.count() {
                let node = pass.colours.node(colour)?;
                let (senders, has_loop) = graph.gcn_arcs(node);
                let count = senders + usize::from(!has_loop);
                N::divide_by_root(rows.span_mut(colour * stride, stride)?, count as u32);
            }
        }
        Ok(self)
    }

    #[inline(never)]
    pub fn run<N: Number>(
        self,
        layer: &Layer<'_>,
        rooms: &Rooms,
        pass: &mut Pass<'_, '_>,
    ) -> Result<Written, Fault> {
        let own = if self.concatenates() { rooms.width } else { 0 };
        let stride = stride(own, self.messages.unwrap_or(rooms.width));
        pass.colours.refine(pass.machine)?;
        #[cfg(all(feature = "gcn", feature = "edges"))]
        if matches!(self.own, Own::AsNeighbour(_)) && pass.colours.graph.has_parallel_arcs() {
            pass.colours.put_repeated_loops_last()?;
        }
        update::<N>(pass, rooms, layer, stride, |machine, input, block| {
            machine.vectorised(
                #[inline(always)]
                || match self {
                    // These arms do the same. Where flash is plentiful, the two commonest cases get
                    // code of their own, from which the compiler drops the options.
                    Self {
                        aggregator: Aggregator::Sum,
                        own: Own::Added { weight },
                        messages: None,
                    } if cfg!(simd) || cfg!(cortex_m_helium) && N::INTEGER => {
                        Self::sum(Own::Added { weight }).gather(layer, machine, input, block)
                    }
                    Self {
                        aggregator: Aggregator::Sum,
                        own: Own::Concatenated,
                        messages: None,
                    } if cfg!(simd) => {
                        Self::sum(Own::Concatenated).gather(layer, machine, input, block)
                    }
                    _ => self.gather(layer, machine, input, block),
                },
            )
        })
    }

    fn concatenates(self) -> bool {
        cfg!(feature = "graphconv") && matches!(self.own, Own::Concatenated)
    }

    #[inline(always)]
    fn gather<N: Number>(
        self,
        layer: &Layer<'_>,
        machine: &mut Machine,
        input: &Input<'_, N>,
        block: Block<'_, N>,
    ) -> Result<(), Fault> {
        let rows = match self.messages {
            Some(width) => Rows { values: input.messages, stride: padded(width) },
            None => input.rows,
        };
        // A chip has no registers to keep it in.
        let kept = cfg!(simd).then(|| input.colours.neighbourhoods());
        for (index, colour) in block.colours.enumerate() {
            let Neighbourhood { node, own, neighbours } =
                kept.unwrap_or_else(|| input.colours.neighbourhoods()).of(colour)?;
            let mut output = block.rows.span_mut(index * block.stride, block.stride)?;
            let degree = neighbours.len() as u32;
            let (maximum, divisor) = match self.aggregator {
                Aggregator::Mean if degree > 1 => (false, Divisor::Count(degree)),
                Aggregator::Sum | Aggregator::Mean => (false, Divisor::One),
                Aggregator::Max => (true, Divisor::One),
            };
            let mut aggregate = Aggregate {
                rows,
                neighbours,
                also: None,
                maximum,
                divisor,
                own: None,
                own_weight: 0.0,
                fixed_point: layer.fixed_point,
            };
            match self.own {
                Own::Added { weight } => {
                    (aggregate.own, aggregate.own_weight) = (Some(own), weight)
                }
                Own::Concatenated if self.concatenates() => {
                    output = input.prepend(own, output)?;
                }
                Own::AsNeighbour(normalisation) if cfg!(feature = "gcn") => {
                    let (senders, has_loop) = input.colours.graph.gcn_arcs(node);
                    aggregate.neighbours = neighbours.span(0, senders)?;
                    aggregate.also = (!has_loop).then_some(own);
                    let count = senders as u32 + u32::from(aggregate.also.is_some());
                    aggregate.divisor = match normalisation {
                        Normalisation::Mean => Divisor::Count(count),
                        Normalisation::Symmetric => Divisor::RootOf(count),
                    };
                }
                _ => {}
            }
            N::aggregate(machine, &aggregate, output)?;
        }
        Ok(())
    }
}
