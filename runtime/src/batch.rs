//! Many graphs in one run, as if they were one, so that each distinct neighbourhood is computed once.

use alloc::vec::Vec;

use crate::colours::{Colours, Shared, quick_hash};
use crate::error::{At, Fault};
use crate::format::plan;
use crate::graph::Union;
use crate::ieee::keeps_subnormals;
use crate::load::{decoded, run_stages};
use crate::ranges::any_outlier;
use crate::result::{Meaning, Notes};
use crate::run::{offsets, run, select};
use crate::stages::{Decoded, Pass};
use crate::workspace::Parts;
use crate::{Embeddings, Error, Explanation, Graph, MAX_NODES, Model, Prediction};

/// A model whose records have been decoded once, and the memory that batches need beside a
/// workspace. No result is kept from one call to the next.
#[derive(Clone, Debug)]
pub struct Prepared<'m> {
    model: Model<'m>,
    decoded: Decoded<'m>,
    union: Union,
    shared: Shared,
}

/// The results of a batch, which borrow its workspace.
#[derive(Clone, Copy, Debug)]
pub struct Results<'w> {
    /// Where each graph's nodes end.
    ends: &'w [u32],
    outliers: &'w [u32],
    logits: &'w [f32],
    cam: &'w [f32],
    offsets: &'w [f32],
    outputs: usize,
    meaning: Meaning,
}

impl<'w> Results<'w> {
    /// The result of the graph at this place in the batch.
    #[inline]
    pub fn get(&self, graph: usize) -> Option<Explanation<'w>> {
        let start = self.ends.get(graph.wrapping_sub(1)).copied().unwrap_or(0) as usize;
        let nodes = *self.ends.get(graph)? as usize - start;
        let part = |all: &'w [f32], first: usize, rows: usize| {
            all.span(first * self.outputs, rows * self.outputs).unwrap_or_default()
        };
        let logits = match self.meaning.node_level {
            true => part(self.logits, start, nodes),
            false => part(self.logits, graph, 1),
        };
        let notes = Notes { out_of_range: *self.outliers.get(graph)? != 0, ..Notes::default() };
        let prediction = Prediction { logits, notes, meaning: self.meaning };
        let (cam, offsets) = (part(self.cam, start, nodes), part(self.offsets, graph, 1));
        Some(Explanation { prediction, cam, offsets, nodes })
    }
}

impl<'m> Prepared<'m> {
    /// Decodes `model`.
    pub fn new(model: Model<'m>) -> Self {
        let decoded = decoded(&model.body);
        Self { model, decoded, union: Union::default(), shared: Shared::default() }
    }

    /// The model itself.
    pub fn model(&self) -> &Model<'m> {
        &self.model
    }

    /// As [`Model::explain_observed`]; or without `with_cam`, [`Model::predict_observed`].
    ///
    /// # Errors
    ///
    /// As those.
    #[inline]
    pub fn run<'w>(
        &mut self,
        graph: Graph<'_>,
        workspace: &'w mut [u32],
        with_cam: bool,
        observer: &mut dyn FnMut(&Embeddings<'_>),
    ) -> Result<Explanation<'w>, Error> {
        let Model { body, machine, .. } = &self.model;
        let help = Some((&self.decoded, &mut self.shared));
        run(body, *machine, graph, workspace, with_cam, observer, help)
    }

    /// The length of a workspace for so many `graphs`, with so many `nodes` and `arcs` in all.
    pub fn workspace_words(&self, graphs: usize, nodes: usize, arcs: usize) -> usize {
        let needs = self.model.body.needs();
        let each = 2 + 2 * needs.outputs + needs.graph_words;
        self.model.fastest_workspace_words(nodes, arcs).saturating_add(graphs.saturating_mul(each))
    }

    /// What [`run`](Self::run) gives for each of `graphs`, bit for bit. `None` if they have to run
    /// alone: one of them has a fault or a clipped value, two keys collide, or the model is a GESN,
    /// whose graphs converge each in their own time. Also if too few nodes are alike for it to pay.
    pub fn run_all<'w>(
        &mut self,
        graphs: &[Graph<'_>],
        workspace: &'w mut [u32],
        with_cam: bool,
    ) -> Option<Results<'w>> {
        let nodes: usize = graphs.iter().map(Graph::nodes).sum();
        let arcs: usize = graphs.iter().map(Graph::arcs).sum();
        let fits = !graphs.is_empty() && nodes <= MAX_NODES && arcs <= i32::MAX as usize;
        if fits && self.decoded.takes_batches && keeps_subnormals() && self.may_pay(graphs) {
            self.together(graphs, workspace, with_cam).ok()
        } else {
            None
        }
    }

    /// False if the first nodes' or arcs' numbers mostly differ, as measurements do. The two arcs of
    /// an edge carry the same, so a half is the most that can.
    fn may_pay(&self, graphs: &[Graph<'_>]) -> bool {
        const SAMPLE: usize = 256;
        let are_varied = |width: usize, values: for<'g> fn(&Graph<'g>) -> &'g [f32]| {
            let graphs = if width == 0 { &[] } else { graphs };
            let rows = graphs.iter().flat_map(|graph| values(graph).chunks(width));
            let mut hashes = Vec::from_iter(rows.take(SAMPLE).map(quick_hash));
            hashes.sort_unstable();
            hashes.dedup();
            hashes.len() > SAMPLE * 2 / 5
        };
        !(are_varied(self.model.attributes(), |graph| graph.attributes())
            || are_varied(self.model.edge_attributes(), |graph| graph.arc_attributes())
            || are_varied(self.model.reads_edge_weights().into(), |graph| graph.arc_weights()))
    }

    fn together<'w>(
        &mut self,
        graphs: &[Graph<'_>],
        mut workspace: &'w mut [u32],
        with_cam: bool,
    ) -> Result<Results<'w>, Error> {
        let (body, machine, count) = (&self.model.body, self.model.machine, graphs.len());
        let (mut needs, outputs) = (body.needs(), body.bias.len());
        needs.graph_words *= count;
        let mut take = |each: usize| workspace.split_off_mut(..each * count).ok_or(Fault::Shape);
        let (ends, outliers) = (take(1)?, take(1)?);
        let [logits, all_offsets] = [take(outputs)?, take(outputs)?].map(bytemuck::cast_slice_mut);
        self.union.clear();
        for ((&graph, end), outlier) in graphs.iter().zip(&mut *ends).zip(&mut *outliers) {
            let graph = select(body, graph)?;
            (*end, *outlier) = (self.union.add(&graph), any_outlier(body, graph).into());
        }
        let graph = self.union.graph();
        let Parts { memory, graph_rows, arc_tables, scratch, block, colours, cam, .. } =
            needs.share_out(&graph, workspace)?;
        let (logits, cam) = match (body.has(plan::NODE_LEVEL), with_cam) {
            (true, _) => (cam, &mut [][..]),
            (false, true) => (logits, cam),
            (false, false) => (logits, &mut [][..]),
        };
        cam.fill(0.0);
        logits.iter_mut().zip(body.bias.iter().cycle()).for_each(|(logit, bias)| *logit = *bias);
        let integer = body.tensors.integer;
        let pass = &mut Pass {
            machine,
            integer,
            colours: Colours::new(graph, needs.directions, integer, colours)?,
            memory,
            graph_rows,
            arc_tables,
            scratch,
            block,
            logits,
            cam,
            observer: &mut |_| {},
            observed: 0,
            unconverged: false,
            decoded: Some(&self.decoded),
        };
        pass.colours.share(&mut self.shared, Some(ends));
        body.encoding.start(machine, &mut pass.colours)?;
        run_stages(body, pass)?;
        if pass.machine.saturated {
            return Err(Error::Malformed);
        }
        let meaning = Meaning::of(&body.signature(), outputs);
        let mut results = Results { ends, outliers, logits, cam, offsets: &[], outputs, meaning };
        if with_cam && !meaning.node_level {
            for (graph, room) in all_offsets.chunks_mut(outputs.max(1)).enumerate() {
                match results.get(graph).ok_or(Fault::Shape)? {
                    Explanation { nodes: 0, prediction, .. } => {
                        room.copy_from_slice(prediction.logits)
                    }
                    result => drop(offsets(body, result.logits, result.cam, room)?),
                }
            }
            results.offsets = all_offsets;
        }
        Ok(results)
    }
}
