//! What the stages of one run share.

use crate::Embeddings;
use crate::colours::Colours;
use crate::error::Fault;
use crate::kernels::{Machine, Number};

/// The place of a table, in words for each node.
#[derive(Clone, Copy, Default)]
pub(crate) struct Room {
    pub offset: usize,
    pub words: usize,
}

/// The tables of a fused loop.
#[derive(Clone, Copy)]
pub(crate) struct Rooms {
    pub input: Room,
    /// The channels of `input`.
    pub width: usize,
    pub output: Room,
    /// For the first step of `message`, which is taken once for each colour.
    pub messages: Room,
    /// For a GESN's state before an iteration. It is `input` where no later stage reads that.
    pub spare: Room,
}

pub(crate) struct Pass<'w, 'o> {
    pub machine: Machine,
    /// Rows are 16-bit integers.
    pub integer: bool,
    pub colours: Colours<'w>,
    /// The nodes' tables, the graph's rows, the arcs' tables, and room for `block` rows on their way
    /// through a stage. The three offsets say where each part but the first starts.
    pub memory: &'w mut [u32],
    #[cfg(feature = "program")]
    pub graph_rows: usize,
    #[cfg(feature = "program")]
    pub arc_tables: usize,
    pub scratch: usize,
    pub block: usize,
    pub logits: &'w mut [f32],
    /// Empty unless it is wanted.
    pub cam: &'w mut [f32],
    pub observer: &'o mut dyn FnMut(&Embeddings<'_>),
    /// How often the observer has been called.
    pub observed: usize,
    pub unconverged: bool,
    #[cfg(feature = "batch")]
    pub decoded: Option<&'w super::decoded::Decoded<'w>>,
}

/// Three tables that do not overlap, and the scratch.
#[cfg_attr(x86_simd, inline(always))]
#[cfg_attr(not(x86_simd), inline(never))]
pub(super) fn share_out<'m, N: Number>(
    memory: &'m mut [u32],
    scratch: usize,
    nodes: usize,
    rooms: [&Room; 3],
) -> Result<([&'m mut [N]; 3], &'m mut [N]), Fault> {
    let per_word = size_of::<u32>() / size_of::<N>();
    let numbers: &mut [N] = bytemuck::try_cast_slice_mut(memory).map_err(|_| Fault::Shape)?;
    let (tables, scratch) = numbers.split_at_mut_checked(scratch * per_word).ok_or(Fault::Shape)?;
    let rows = nodes * per_word;
    let ranges = rooms.map(|room| room.offset * rows..(room.offset + room.words) * rows);
    Ok((tables.get_disjoint_mut(ranges).map_err(|_| Fault::Shape)?, scratch))
}

/// One table, and whatever follows it.
#[inline(always)]
pub(super) fn table<N: Number>(
    memory: &mut [u32],
    nodes: usize,
    room: Room,
) -> Result<&mut [N], Fault> {
    let words = memory.get_mut(room.offset * nodes..).ok_or(Fault::Shape)?;
    bytemuck::try_cast_slice_mut(words).map_err(|_| Fault::Shape)
}
