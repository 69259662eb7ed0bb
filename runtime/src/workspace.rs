//! How much memory a run needs, and how the caller's words are shared out.

use bytemuck::cast_slice_mut;

use crate::colours::Colours;
use crate::format::{Header, PlanRecord, plan};
use crate::{Error, Graph};

/// With words to spare, up to this many rows go through a step together. That is faster, and changes
/// no bit.
pub(crate) const LARGEST_BLOCK: usize = if cfg!(native_simd) { 32 } else { 16 };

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
        Some(Header { format: 1, sizes, .. }) => Needs::of_version_1(sizes).words(nodes, arcs),
        Some(Header { sizes: [low, high, per_node, per_arc], .. }) => {
            let fixed = low as usize | (high as usize) << 16;
            total([fixed, per_node as usize, per_arc as usize], nodes, arcs)
        }
        None => 0,
    }
}

const fn total([fixed, per_node, per_arc]: [usize; 3], nodes: usize, arcs: usize) -> usize {
    per_node
        .saturating_mul(nodes)
        .saturating_add(per_arc.saturating_mul(arcs))
        .saturating_add(fixed)
}

/// A model's needs, in words.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Needs {
    pub outputs: usize,
    /// The tables, for each node; and for each arc, with one more for each node's added self-loop.
    pub node_words: usize,
    pub arc_words: usize,
    pub graph_words: usize,
    /// In how many directions colours tell arcs apart.
    pub directions: usize,
    /// For each row on its way through a stage.
    pub scratch_words: usize,
}

/// The workspace, shared out for one graph.
pub(crate) struct Parts<'w> {
    /// As in [`Pass`](crate::stages::Pass).
    pub memory: &'w mut [u32],
    pub graph_rows: usize,
    pub arc_tables: usize,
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
            arc_words: 0,
            graph_words: 0,
            directions: 0,
            scratch_words: 2 * scratch as usize,
        }
    }

    pub fn of_version_2(record: &PlanRecord, outputs: usize) -> Self {
        Self {
            outputs,
            node_words: record.node_words.into(),
            arc_words: record.arc_words.into(),
            graph_words: record.graph_words.into(),
            directions: (record.flags & (plan::ARCS | plan::OUTGOING)).count_ones() as usize,
            scratch_words: record.scratch_words.into(),
        }
    }

    /// The words that are fixed, those for each node, and those for each arc.
    const fn terms(&self) -> [usize; 3] {
        let [per_node, per_arc] = Colours::words(self.directions);
        [
            self.outputs + self.graph_words + self.scratch_words,
            self.outputs + self.node_words + self.arc_words + per_node,
            self.arc_words + per_arc,
        ]
    }

    /// What [`workspace_words`] reads in the header.
    pub fn sizes_of_version_2(&self) -> Option<[u16; 4]> {
        let [fixed, per_node, per_arc] = self.terms();
        Some([
            fixed as u16,
            (fixed >> 16) as u16,
            per_node.try_into().ok()?,
            per_arc.try_into().ok()?,
        ])
    }

    pub const fn words(&self, nodes: usize, arcs: usize) -> usize {
        total(self.terms(), nodes, arcs)
    }

    /// The words beyond [`Self::words`] that a run can put to use.
    pub fn spare_words(&self) -> usize {
        CACHE_LINE + (LARGEST_BLOCK - 1) * self.scratch_words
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
        let block = (1 + more_rows).min(LARGEST_BLOCK);
        let graph_rows = nodes * self.node_words;
        let arc_tables = graph_rows + self.graph_words;
        let scratch = arc_tables + (nodes + graph.arcs()) * self.arc_words;
        let [per_node, per_arc] = Colours::words(self.directions);

        let mut take = |count| all.split_off_mut(..count).ok_or(too_small);
        take(skipped)?;
        Ok(Parts {
            memory: take(scratch + block * self.scratch_words)?,
            graph_rows,
            arc_tables,
            scratch,
            block,
            colours: take(nodes * per_node + graph.arcs() * per_arc)?,
            logits: cast_slice_mut(take(self.outputs)?),
            cam: cast_slice_mut(take(self.outputs * nodes)?),
        })
    }
}
