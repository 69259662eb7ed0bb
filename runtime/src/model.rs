//! A model, read in place from its file.

use crate::format::{
    CHECKSUM, EncodingRecord, Header, LayerRecord, plan, records, section, tag, take,
};
use crate::kernels::Machine;
use crate::load::{self, Body};
use crate::run::run;
use crate::{Embeddings, Error, Explanation, FORMAT_VERSION, Graph, Prediction, Task};

#[cfg(target_endian = "big")]
compile_error!("weights are read in place, and model files are little-endian");

/// A checked model. It borrows the file's bytes and copies no weight.
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    bytes: &'a [u8],
    pub(crate) body: Body<'a>,
    pub(crate) machine: Machine,
}

impl<'a> Model<'a> {
    /// Checks a model file: its checksum, every shape, and that every weight is finite.
    ///
    /// `bytes` must start at a multiple of 4, and SIMD runs fastest from 32 past a multiple of 64.
    /// [`include_model!`](crate::include_model) sees to both.
    ///
    /// # Errors
    ///
    /// When the bytes are not a whole and sound model that this build can run.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        let wrong_length = |expected| Error::WrongLength { expected, found: bytes.len() };
        let header = Header::read(bytes).ok_or(match bytes {
            [b'G', b'C', b'A', b'M', ..] => wrong_length(Header::BYTES),
            _ => Error::NotAModel,
        })?;
        if header.length as usize != bytes.len() {
            return Err(wrong_length(header.length as usize));
        }
        let (contents, checksum) = bytes.split_last_chunk().ok_or(Error::Damaged)?;
        if CHECKSUM.checksum(contents) != u32::from_le_bytes(*checksum) {
            return Err(Error::Damaged);
        }
        match header.format {
            0 => return Err(Error::Malformed),
            1..=FORMAT_VERSION => {}
            version => return Err(Error::NewerFormat { version }),
        }
        if !bytes.as_ptr().cast::<u32>().is_aligned() {
            return Err(Error::Misaligned);
        }
        let body = load::checked(header.format, body_of(bytes))?;
        if body.sizes != header.sizes {
            return Err(Error::Malformed);
        }
        Ok(Self { bytes, body, machine: Machine::detect() })
    }

    /// Checks the model at the start of a region of flash, and ignores what follows it.
    ///
    /// ```
    /// # use graphcam_runtime::{Graph, Label, Model, include_model};
    /// # let model = Model::from_bytes(include_model!("../testdata/tiny.gcam"))?;
    /// #[repr(align(4))]
    /// struct Flash([u8; 1024]);
    ///
    /// let mut flash = Flash([0xFF; 1024]);
    /// flash.0[..model.bytes().len()].copy_from_slice(model.bytes());
    /// assert_eq!(Model::from_region(&flash.0)?.checksum(), model.checksum());
    /// # Ok::<(), graphcam_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`from_bytes`](Self::from_bytes). Erased flash gives [`Error::NotAModel`].
    pub fn from_region(region: &'a [u8]) -> Result<Self, Error> {
        let length = Header::read(region).map_or(0, |header| header.length as usize);
        Self::from_bytes(region.get(..length).unwrap_or(region))
    }

    /// Classifies `graph` and gives each node's share of each logit.
    ///
    /// `workspace` need not be cleared, and keeps nothing from one call to the next.
    ///
    /// ```
    /// # use graphcam_runtime::{Graph, Label, Model, include_model};
    /// # let model = Model::from_bytes(include_model!("../testdata/tiny.gcam"))?;
    /// # let labels = ["C", "O"].map(Label::named);
    /// # let graph = Graph::new(&[0, 1, 2], &[1, 0])?.with_labels(&labels);
    /// let mut workspace = [0; 256];
    /// let result = model.explain(graph, &mut workspace)?;
    /// assert_eq!(result.all_cam(), [0.25, -1.375, -0.25, 1.375]);
    /// assert_eq!((result.logits(), model.bias()), (&[-0.875, 0.875][..], &[0.25, -0.25][..]));
    /// # Ok::<(), graphcam_runtime::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// When the workspace is too small for the graph, the graph lacks a feature that the model
    /// reads or has a label that it does not know, or a value is not finite.
    pub fn explain<'w>(
        &self,
        graph: Graph<'_>,
        workspace: &'w mut [u32],
    ) -> Result<Explanation<'w>, Error> {
        self.explain_observed(graph, workspace, &mut |_| {})
    }

    /// Gives the logits of [`explain`](Self::explain), without spreading them over the nodes.
    ///
    /// # Errors
    ///
    /// As [`explain`](Self::explain).
    pub fn predict<'w>(
        &self,
        graph: Graph<'_>,
        workspace: &'w mut [u32],
    ) -> Result<Prediction<'w>, Error> {
        self.predict_observed(graph, workspace, &mut |_| {})
    }

    /// [`explain`](Self::explain), with a call to `observer` for the input features and after each
    /// layer: to feed a watchdog, say, or to read the embeddings.
    ///
    /// # Errors
    ///
    /// As [`explain`](Self::explain).
    pub fn explain_observed<'w>(
        &self,
        graph: Graph<'_>,
        workspace: &'w mut [u32],
        observer: &mut dyn FnMut(&Embeddings<'_>),
    ) -> Result<Explanation<'w>, Error> {
        run(&self.body, self.machine, graph, workspace, true, observer, None)
    }

    /// [`predict`](Self::predict), with the observer of [`explain_observed`](Self::explain_observed).
    ///
    /// # Errors
    ///
    /// As [`explain`](Self::explain).
    pub fn predict_observed<'w>(
        &self,
        graph: Graph<'_>,
        workspace: &'w mut [u32],
        observer: &mut dyn FnMut(&Embeddings<'_>),
    ) -> Result<Prediction<'w>, Error> {
        run(&self.body, self.machine, graph, workspace, false, observer, None)
            .map(|result| result.prediction)
    }

    /// The length of a workspace that holds every graph of up to `nodes` nodes and `arcs` arcs.
    /// [`workspace_words`](crate::workspace_words) gives the same at compile time.
    pub fn workspace_words(&self, nodes: usize, arcs: usize) -> usize {
        self.body.needs().words(nodes, arcs)
    }

    /// [`workspace_words`](Self::workspace_words), and room for a block of rows that share each loaded
    /// weight. That is faster with SIMD, and for integers with DSP instructions. The results are the
    /// same.
    pub fn fastest_workspace_words(&self, nodes: usize, arcs: usize) -> usize {
        self.workspace_words(nodes, arcs).saturating_add(self.body.needs().spare_words())
    }

    /// The same model, run without SIMD. The results are the same.
    #[must_use]
    pub fn portable(self) -> Self {
        Self { machine: Machine::PORTABLE, ..self }
    }

    /// The same model with each set of kernels that this processor can run, the fastest first.
    #[doc(hidden)]
    pub fn with_each_kernels(self) -> impl Iterator<Item = Self> {
        let machines = core::iter::successors(Some(self.machine), |machine| machine.narrower());
        machines.map(move |machine| Self { machine, ..self })
    }

    /// The name of the kernels in use, such as `avx512`, `avx2` or `portable`.
    pub fn kernels(&self) -> &'static str {
        self.machine.name()
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.bias().len()
    }

    /// Each class's name, as it stood in the training data.
    pub fn class_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        names(self.body.class_names)
    }

    /// What the outputs mean. Under any task but classification, "class" in this API stands for a
    /// label or a target.
    pub fn task(&self) -> Task {
        self.body.signature().task
    }

    /// Whether there is a row of logits for each node, and no CAM.
    pub fn is_node_level(&self) -> bool {
        self.body.has(plan::NODE_LEVEL)
    }

    /// Whether the head is linear, so that CAM is [exact](Explanation::is_exact).
    pub fn is_exact(&self) -> bool {
        self.body.has(plan::EXACT)
    }

    /// Under a linear head, the part of each logit that belongs to no node. Under any other head that
    /// depends on the graph: these are then zeros, and [`Explanation::offsets`] has it.
    pub fn bias(&self) -> &'a [f32] {
        self.body.bias
    }

    /// The node labels that the model knows. There are none if it reads no labels.
    pub fn label_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        names(self.node_label_names())
    }

    pub(crate) fn node_label_names(&self) -> &'a [u8] {
        let record =
            take::<EncodingRecord<'_>>(&mut self.section(tag::ENCODING).unwrap_or_default());
        record.map(|record| record.names).unwrap_or_default()
    }

    /// The number of raw attributes that the model reads from each node.
    pub fn attributes(&self) -> usize {
        self.body.encoding.scaling.len()
    }

    /// The edge labels that the model knows. There are none if it reads no edge labels.
    pub fn edge_label_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        names(self.section(tag::EDGE_LABELS).unwrap_or_default()).take(self.edge_labels())
    }

    /// The number of edge labels that the model knows.
    pub fn edge_labels(&self) -> usize {
        self.body.signature().edge_labels.into()
    }

    /// The number of raw attributes that the model reads from each edge.
    pub fn edge_attributes(&self) -> usize {
        self.body.signature().edge_attributes.into()
    }

    /// Whether the model reads a weight from each edge.
    pub fn reads_edge_weights(&self) -> bool {
        self.body.has(plan::EDGE_WEIGHTS)
    }

    /// Whether an edge that is given twice counts twice, as in PyTorch Geometric. Every model that
    /// reads edge data does; build its graphs from an `EdgeList`. For the others, merge repeats.
    pub fn keeps_parallel_arcs(&self) -> bool {
        self.body.has(plan::PARALLEL_ARCS)
    }

    /// The number of message-passing layers.
    pub fn layers(&self) -> usize {
        #[cfg(feature = "program")]
        if let Some(plan) = &self.body.plan {
            let observed =
                plan.stages.iter().filter(|stage| stage.kind == crate::format::StageKind::Observe);
            return observed.count().saturating_sub(1);
        }
        records::<LayerRecord<'_>>(self.body.layers).count()
    }

    /// Whether the layers multiply in integers, with 8-bit weights.
    pub fn is_integer(&self) -> bool {
        self.body.tensors.has_integer_weights()
    }

    /// Whether it is an integer model that shifts each row into 16 bits of its own, and keeps rows in
    /// floats between its dense steps.
    pub fn has_row_shifts(&self) -> bool {
        self.body.tensors.is_shifted()
    }

    /// The model's file.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The file's CRC-32, which tells one model from another.
    pub fn checksum(&self) -> u32 {
        self.bytes.last_chunk().copied().map_or(0, u32::from_le_bytes)
    }

    /// The [`ARITHMETIC_VERSION`](crate::ARITHMETIC_VERSION) of the release that wrote the file.
    pub fn arithmetic_version(&self) -> u16 {
        Header::read(self.bytes).map_or(0, |header| header.arithmetic)
    }

    /// The version of the file's format.
    pub fn format_version(&self) -> u16 {
        Header::read(self.bytes).map_or(0, |header| header.format)
    }

    /// The records of a version 2 plan.
    #[doc(hidden)]
    #[cfg(feature = "program")]
    pub fn stages(&self) -> (&'a [crate::format::StageRecord], &'a [crate::format::Step]) {
        self.body.plan.map(|plan| (plan.stages, plan.steps)).unwrap_or_default()
    }

    /// The contents of a section, by its [tag](crate::format::tag).
    #[doc(hidden)]
    pub fn section(&self, tag: u32) -> Option<&'a [u8]> {
        section(body_of(self.bytes), tag)
    }
}

fn body_of(file: &[u8]) -> &[u8] {
    file.get(Header::BYTES..file.len().saturating_sub(4)).unwrap_or_default()
}

pub(crate) fn names(bytes: &[u8]) -> impl Iterator<Item = &str> {
    records::<&[u8]>(bytes).map(|name| str::from_utf8(name).unwrap_or("\u{FFFD}"))
}
