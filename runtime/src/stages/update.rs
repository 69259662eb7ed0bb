//! The frame of the fused loops: gather a block of colours, and take it through dense steps.

use core::ops::Range;

use super::layer::{Layer, Steps, Written};
use super::pass::{Pass, Room, Rooms, share_out};
use crate::colours::Colours;
use crate::error::{At, Fault};
use crate::format::{LANES, padded};
use crate::kernels::{Machine, Number, Rows, copy};
use crate::tensor::Dense;

/// What is gathered from. Rows are stored by the colours before the round.
pub(super) struct Input<'i, N> {
    pub colours: &'i Colours<'i>,
    pub rows: Rows<'i, N>,
    pub width: usize,
    pub messages: &'i [N],
}

impl<N: Copy> Input<'_, N> {
    /// Starts `row` with the embedding of a colour, and returns what follows its last channel.
    #[inline(always)]
    pub fn prepend<'r>(&self, colour: usize, row: &'r mut [N]) -> Result<&'r mut [N], Fault> {
        let groups = self.rows.row(colour)?.as_chunks::<LANES>().0;
        row.as_chunks_mut().0.iter_mut().zip(groups).for_each(|(to, from)| *to = *from);
        row.get_mut(self.width..).ok_or(Fault::Shape)
    }
}

/// A block of colours on its way into a layer's update.
pub(super) struct Block<'b, N> {
    pub colours: Range<usize>,
    /// To be filled with a row for each of `colours`, `stride` apart.
    pub rows: &'b mut [N],
    pub stride: usize,
    /// Free for any use, and as long as the layer's `Shape::scratch`.
    pub spare: &'b mut [N],
}

/// Takes each colour of the round that has just run through `gather` and the layer's update into the output.
#[inline(always)]
pub(super) fn update<N: Number>(
    pass: &mut Pass<'_, '_>,
    rooms: &Rooms,
    layer: &Layer<'_>,
    stride: usize,
    gather: impl Fn(&mut Machine, &Input<'_, N>, Block<'_, N>) -> Result<(), Fault>,
) -> Result<Written, Fault> {
    let Pass { machine, colours, memory, scratch, block, .. } = pass;
    let tables = [&rooms.input, &rooms.messages, &rooms.output];
    let ([values, messages, output], scratch) =
        share_out::<N>(memory, *scratch, colours.graph.nodes(), tables)?;
    let (rows, spare) = scratch.split_at_mut_checked(scratch.len() / 2).ok_or(Fault::Shape)?;
    #[cfg(feature = "batch")]
    let steps = match &layer.decoded_update {
        Some(steps) => steps,
        None => &Steps::of(layer.update)?,
    };
    #[cfg(not(feature = "batch"))]
    let steps = &Steps::of(layer.update)?;
    let (count, mut done) = (colours.count(), 0);
    // A chip has no room for a block. But where no later stage reads the input, all colours can be
    // gathered into the output, and go to the input's table and back.
    let fits = |table: &[N], stride: usize| count * stride <= table.len();
    let all_at_once = !cfg!(simd)
        && rooms.spare.words > 0
        && rooms.spare.offset == rooms.input.offset
        && steps.rest.is_empty()
        && fits(output, stride)
        && fits(values, padded(steps.first.outputs));
    let block = if all_at_once { count } else { *block };
    let mut chain = Update { steps, stride, rows, spare, output };
    // An empty graph takes one empty block, which finds the number of outputs.
    loop {
        let input = Rows { values, stride: padded(rooms.width) };
        let input = Input { colours, rows: input, width: rooms.width, messages };
        let colours = done..count.min(done + block);
        let Update { rows, spare, output, .. } = &mut chain;
        let rows = if all_at_once { output } else { rows };
        gather(machine, &input, Block { colours: colours.clone(), rows, stride, spare })?;
        if all_at_once {
            return chain.there_and_back(machine, values, count);
        }
        done = colours.end;
        let written = chain.apply(machine, colours)?;
        if done == count {
            return Ok(written);
        }
    }
}

struct Update<'u, N> {
    steps: &'u Steps<'u>,
    stride: usize,
    rows: &'u mut [N],
    spare: &'u mut [N],
    output: &'u mut [N],
}

impl<N: Number> Update<'_, N> {
    /// Takes `count` rows of the output through the first step into `table`, and through any second.
    #[inline(always)]
    fn there_and_back(
        &mut self,
        machine: &mut Machine,
        table: &mut [N],
        count: usize,
    ) -> Result<Written, Fault> {
        let gathered = Rows { values: self.output, stride: self.stride };
        N::dense(machine, &self.steps.first, gathered, count, table)?;
        let stride = padded(self.steps.first.outputs);
        match &self.steps.second {
            Some(second) => {
                N::dense(machine, second, Rows { values: table, stride }, count, self.output)?;
            }
            None => copy(self.output, (*table).span(0, count * stride)?),
        }
        let last = self.steps.second.as_ref().unwrap_or(&self.steps.first);
        Ok(Written { width: last.outputs, unit: last.unit() })
    }

    /// Takes a gathered block through the steps, the last of which writes to the output.
    #[inline(never)]
    fn apply(&mut self, machine: &mut Machine, colours: Range<usize>) -> Result<Written, Fault> {
        let (mut dense, mut second, mut rest) =
            (&self.steps.first, self.steps.second.as_ref(), self.steps.rest);
        let (mut rows, mut spare, mut stride) = (&mut *self.rows, &mut *self.spare, self.stride);
        let mut decoded;
        loop {
            let input = Rows { values: rows, stride };
            stride = padded(dense.outputs);
            if second.is_none() && rest.is_empty() {
                let output =
                    self.output.span_mut(colours.start * stride, colours.len() * stride)?;
                N::dense(machine, dense, input, colours.len(), output)?;
                return Ok(Written { width: dense.outputs, unit: dense.unit() });
            }
            N::dense(machine, dense, input, colours.len(), spare)?;
            core::mem::swap(&mut rows, &mut spare);
            dense = match second.take() {
                Some(second) => second,
                None => {
                    decoded = rest.pop()?;
                    &decoded
                }
            };
        }
    }
}

/// Takes each row of the table `from` through `dense`, into `to`.
#[inline(always)]
pub(super) fn project<N: Number>(
    pass: &mut Pass<'_, '_>,
    dense: &Dense<'_>,
    from: &Room,
    to: &Room,
) -> Result<(), Fault> {
    let Pass { machine, colours, memory, scratch, .. } = pass;
    let ([values, output, _], _) =
        share_out::<N>(memory, *scratch, colours.graph.nodes(), [from, to, &Room::default()])?;
    let rows = Rows { values, stride: padded(dense.inputs) };
    N::dense(machine, dense, rows, colours.count(), output)
}
