//! How much memory a run needs, and how the caller's words are shared out.

use bytemuck::cast_slice_mut;

use crate::colours::Colours;
use crate::format::Header;
use crate::{Error, Graph};

/// With words to spare, up to this many nodes go through a dense step together. That is faster
/// where there is SIMD, and changes no bit.
const MOST_ROWS: usize = 16;

/// In words. Vector loads that straddle two cache lines run at half speed.
const CACHE_LINE: usize = 16;

/// The length of a `[u32]` workspace in which `model` runs every graph of up to `nodes` nodes and
/// `arcs` arcs (two for each undirected edge).
///
/// It is a `const fn`, so it can size a static array. It reads only the header: for bytes that are
/// no model it gives 0, and [`Model::from_bytes`](crate::Model::from_bytes) says what is wrong.
///
/// ```
/// use graphcam_runtime::{include_model, workspace_words};
///
/// const MODEL: &[u8] = include_model!("../testdata/tiny.gcam");
/// let workspace = [0_u32; workspace_words(MODEL, 32, 80)];
/// ```
pub const fn workspace_words(model: &[u8], nodes: usize, arcs: usize) -> usize {
    match Header::read(model) {
        Some(header) => Needs::of_version_1(header.sizes).words(nodes, arcs),
        None => 0,
    }
}

/// A model's needs, in words.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Needs {
    pub outputs: usize,
    /// The tables, for each node.
    pub node_words: usize,
    /// For each row on its way through a stage.
    pub scratch_words: usize,
}

/// The workspace, shared out for one graph.
pub(crate) struct Parts<'w> {
    /// The tables, then from `scratch` on the room for `block` rows.
    pub memory: &'w mut [u32],
    pub scratch: usize,
    pub block: usize,
    pub colours: &'w mut [u32],
    pub logits: &'w mut [f32],
    pub cam: &'w mut [f32],
}

impl Needs {
    pub const fn of_version_1([classes, embedding, message, scratch]: [u16; 4]) -> Self {
        Self {
            outputs: classes as usize,
            node_words: 2 * embedding as usize + message as usize,
            scratch_words: 2 * scratch as usize,
        }
    }

    pub const fn words(&self, nodes: usize, arcs: usize) -> usize {
        let per_node = self.outputs + self.node_words + Colours::WORDS_PER_NODE;
        let fixed = self.outputs + self.scratch_words;
        per_node.saturating_mul(nodes).saturating_add(arcs).saturating_add(fixed)
    }

    /// The words beyond [`Self::words`] that a run can put to use.
    pub fn spare_words(&self) -> usize {
        CACHE_LINE + (MOST_ROWS - 1) * self.scratch_words
    }

    #[inline(always)]
    pub fn share_out<'w>(
        &self,
        graph: &Graph<'_>,
        mut all: &'w mut [u32],
    ) -> Result<Parts<'w>, Error> {
        let nodes = graph.nodes();
        let needed = self.words(nodes, graph.arcs());
        let too_small =
            Error::WorkspaceTooSmall { needed: needed.saturating_mul(4), given: 4 * all.len() };
        let spare = all.len().checked_sub(needed).ok_or(too_small)?;

        let skipped =
            if cfg!(simd) { all.as_ptr().align_offset(4 * CACHE_LINE).min(spare) } else { 0 };
        let more_rows = (spare - skipped).checked_div(self.scratch_words).unwrap_or(0);
        let (block, scratch) = ((1 + more_rows).min(MOST_ROWS), nodes * self.node_words);

        let mut take = |count| all.split_off_mut(..count).ok_or(too_small);
        take(skipped)?;
        Ok(Parts {
            memory: take(scratch + block * self.scratch_words)?,
            scratch,
            block,
            colours: take(nodes * Colours::WORDS_PER_NODE + graph.arcs())?,
            logits: cast_slice_mut(take(self.outputs)?),
            cam: cast_slice_mut(take(self.outputs * nodes)?),
        })
    }
}
