//! A graph's arcs with their data, parallel ones included.

use std::ops::Range;

use graphcam_runtime::Label;

/// Arcs by receiver. Senders ascend, and parallel arcs stand in the order of their data, so that
/// the order of a file's edges leaves no trace. A list of data is empty if the data set has none.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Arcs {
    /// The arcs into node `v` are `offsets[v]..offsets[v + 1]`.
    pub offsets: Vec<u32>,
    pub senders: Vec<u32>,
    /// The data set has their names.
    pub labels: Vec<Label>,
    /// Arc after arc.
    pub attributes: Vec<f32>,
    pub weights: Vec<f32>,
}

/// The lists of [`Arcs`], borrowed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ArcsRef<'a> {
    pub offsets: &'a [u32],
    pub senders: &'a [u32],
    pub labels: &'a [Label],
    pub attributes: &'a [f32],
    pub weights: &'a [f32],
}

/// The data of one edge or arc. A list is empty if the data set has no such data.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ArcData<'a> {
    pub label: &'a [Label],
    pub attributes: &'a [f32],
    pub weight: &'a [f32],
}

impl<'a> ArcData<'a> {
    /// Row `row` of lists that have `rows` rows.
    pub fn row(
        labels: &'a [Label],
        [attributes, weights]: [&'a [f32]; 2],
        row: usize,
        rows: usize,
    ) -> Self {
        fn part<T>(list: &[T], row: usize, rows: usize) -> &[T] {
            let width = list.len() / rows;
            &list[row * width..][..width]
        }
        Self {
            label: part(labels, row, rows),
            attributes: part(attributes, row, rows),
            weight: part(weights, row, rows),
        }
    }

    /// What parallel arcs are sorted by.
    pub fn bits(self) -> [&'a [u32]; 3] {
        use bytemuck::cast_slice;
        [cast_slice(self.label), cast_slice(self.attributes), cast_slice(self.weight)]
    }
}

impl Arcs {
    /// Of no node yet.
    pub(super) fn new() -> Self {
        Self::with_capacity(0, 0)
    }

    pub(super) fn with_capacity(nodes: usize, arcs: usize) -> Self {
        let (mut offsets, senders) = (Vec::with_capacity(nodes + 1), Vec::with_capacity(arcs));
        offsets.push(0);
        let (labels, attributes, weights) = Default::default();
        Self { offsets, senders, labels, attributes, weights }
    }

    pub(super) fn clear(&mut self) {
        self.offsets.truncate(1);
        self.senders.clear();
        self.labels.clear();
        self.attributes.clear();
        self.weights.clear();
    }

    /// Adds an arc into the node that is not yet ended.
    pub(super) fn push(&mut self, sender: u32, data: ArcData<'_>) {
        self.senders.push(sender);
        self.labels.extend_from_slice(data.label);
        self.attributes.extend_from_slice(data.attributes);
        self.weights.extend_from_slice(data.weight);
    }

    pub(super) fn end_node(&mut self) {
        self.offsets.push(self.senders.len() as u32);
    }

    /// Ends those of the nodes before `node` that are not yet ended.
    pub(super) fn end_nodes_before(&mut self, node: usize) {
        self.offsets.resize(node + 1, self.senders.len() as u32);
    }

    /// Without data, and with one arc for all parallel ones.
    pub(super) fn merged(&self) -> Self {
        let mut merged = Self::with_capacity(self.offsets.len() - 1, self.senders.len());
        for ends in self.offsets.windows(2) {
            let senders = &self.senders[ends[0] as usize..ends[1] as usize];
            merged.senders.extend(senders.chunk_by(u32::eq).map(|repeats| repeats[0]));
            merged.end_node();
        }
        merged
    }

    /// Nothing, if the `merged` arcs of the same graph say it all.
    pub(super) fn unless_plain(self, merged: usize) -> Option<Box<Self>> {
        let has_data = self.labels.len() + self.attributes.len() + self.weights.len() > 0;
        (has_data || self.senders.len() != merged).then(|| Box::new(self))
    }

    pub(super) fn borrowed(&self) -> ArcsRef<'_> {
        let Self { offsets, senders, labels, attributes, weights } = self;
        ArcsRef { offsets, senders, labels, attributes, weights }
    }
}

impl<'a> ArcsRef<'a> {
    pub(super) fn plain(offsets: &'a [u32], senders: &'a [u32]) -> Self {
        Self { offsets, senders, labels: &[], attributes: &[], weights: &[] }
    }

    /// The places of the arcs into `node`.
    pub fn into_node(self, node: usize) -> Range<usize> {
        self.offsets[node] as usize..self.offsets[node + 1] as usize
    }

    /// The places of the arcs from one node to another.
    pub(super) fn between(self, [from, to]: [u32; 2]) -> Range<usize> {
        let all = self.into_node(to as usize);
        let senders = &self.senders[all.clone()];
        let start = all.start + senders.partition_point(|&sender| sender < from);
        start..all.start + senders.partition_point(|&sender| sender <= from)
    }

    pub(super) fn data(self, arc: usize) -> ArcData<'a> {
        ArcData::row(self.labels, [self.attributes, self.weights], arc, self.senders.len())
    }

    /// The arcs between the nodes that have a new number. The numbers ascend from 0.
    pub(super) fn induced(self, numbers: &[Option<u32>]) -> Arcs {
        let mut arcs = Arcs::new();
        for node in (0..numbers.len()).filter(|&node| numbers[node].is_some()) {
            for arc in self.into_node(node) {
                if let Some(sender) = numbers[self.senders[arc] as usize] {
                    arcs.push(sender, self.data(arc));
                }
            }
            arcs.end_node();
        }
        arcs
    }
}
