//! The message of a GINE on a host, in one loop that keeps a node's sums in registers:
//!
//! ```text
//! Σ_{u ∈ N(v)} relu( h_u + e_uv )
//! ```
//!
//! `e` depends on the arc's data alone, so it is computed for each kind of arc and not for each arc.

use super::frame::{Frame, Row};
use crate::colours::{Colours, Kinds};
use crate::error::{At, Fault};
use crate::format::{Cells, LANES, Op, Operand, Space, Step, flag};

/// A loop's body in that form.
pub(super) struct Message<'s> {
    /// The steps that give `e`.
    pub of_data: &'s [Step],
    sender: &'s Operand,
    bond: &'s Operand,
    sum: &'s Operand,
}

impl<'s> Message<'s> {
    #[inline(always)]
    pub fn of(flags: u8, body: &'s [Step]) -> Option<Self> {
        let [of_data @ .., add, relu, reduce] = body else { return None };
        let (sender, bond) =
            if add.a.space == Space::Sender { (&add.a, &add.b) } else { (&add.b, &add.a) };
        let is_own = |step: &Step| {
            let is_own =
                |at: &Operand| matches!(at.space, Space::None | Space::Register | Space::Constant);
            step.op != Op::Nodes
                && step.to.space == Space::Register
                && is_own(&step.a)
                && is_own(&step.b)
        };
        let is_row = |at: &Operand| (at.cells, at.width) == (Cells::Float, reduce.to.width);
        let fits = flags == flag::BETWEEN | flag::GIVEN_LOOPS
            && [add.op, relu.op, reduce.op] == [Op::Add, Op::Relu, Op::ReduceSum]
            && (relu.a, reduce.a) == (add.to, relu.to)
            && (sender.space, bond.space) == (Space::Sender, Space::Register)
            && [sender, bond, &add.to, &relu.to, &reduce.to].into_iter().all(is_row)
            && of_data.iter().all(is_own);
        fits.then_some(Self { of_data, sender, bond, sum: &reduce.to })
    }

    /// Once `of_data` has run on a row for each kind.
    #[inline(always)]
    pub fn sum(
        &self,
        frame: &mut Frame<'_>,
        (colours, kinds): (&Colours<'_>, &Kinds<'_>),
        nodes: &[Row],
    ) -> Result<(), Fault> {
        let start = |operand: &Operand| frame.place(operand, &Row::default(), 1).0;
        let starts = [start(self.sender), start(self.bond), start(self.sum)];
        let (memory, words) = (bytemuck::cast_slice_mut(frame.memory), self.sum.words());
        for (place, node) in nodes.iter().enumerate() {
            let (arcs, mut done) = (colours.arcs_of(node.node)?, 0);
            while done < words {
                let starts = [starts[0] + done, starts[1] + done, starts[2] + done + place * words];
                done += match words - done {
                    64.. => tile::<{ 8 * LANES }>(memory, starts, words, arcs, kinds.of_arcs),
                    32.. => tile::<{ 4 * LANES }>(memory, starts, words, arcs, kinds.of_arcs),
                    _ => tile::<LANES>(memory, starts, words, arcs, kinds.of_arcs),
                }?;
            }
        }
        Ok(())
    }
}

/// Sums `WIDTH` channels of one node, and returns `WIDTH`.
#[inline(always)]
fn tile<const WIDTH: usize>(
    memory: &mut [f32],
    [senders, bonds, sum]: [usize; 3],
    words: usize,
    [arcs, colours]: [&[u32]; 2],
    kinds: &[u8],
) -> Result<usize, Fault> {
    let mut sums = [0.0; WIDTH];
    for (&arc, &sender) in arcs.iter().zip(colours) {
        let (sender, kind) = (sender as usize, usize::from(kinds.at(arc as usize)?));
        let row =
            |start: usize| (*memory).span(start, WIDTH)?.first_chunk::<WIDTH>().ok_or(Fault::Shape);
        let terms = row(senders + sender * words)?.iter().zip(row(bonds + kind * words)?);
        for (sum, (own, bond)) in sums.iter_mut().zip(terms) {
            // NaN passes, and −0 does no harm to a sum that starts from 0.
            *sum += if 0.0 > own + bond { 0.0 } else { own + bond };
        }
    }
    *memory.span_mut(sum, WIDTH)?.first_chunk_mut().ok_or(Fault::Shape)? = sums;
    Ok(WIDTH)
}
