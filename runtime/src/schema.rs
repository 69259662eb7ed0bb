//! What a model says of its inputs, so that firmware can tell whether it fits.

use crate::Model;
use crate::format::{CHECKSUM, SchemaRecord, records, tag, take};
use crate::model::names;

impl<'a> Model<'a> {
    /// The name of each attribute of a node, in the order in which the model takes them. There are none
    /// if the data of training did not name them.
    pub fn column_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        names(self.schema().node_columns)
    }

    /// The same for the attributes of an edge.
    pub fn edge_column_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        names(self.schema().edge_columns)
    }

    /// Each input of `graph` that lies outside the range of its column in training, and each node that
    /// looks dead. There are none if the model carries no ranges.
    ///
    /// ```
    /// # use graphcam_runtime::{Graph, Model, include_model};
    /// # let model = Model::from_bytes(include_model!("../testdata/tiny-sensors.gcam"))?;
    /// # let graph = Graph::new(&[0, 1, 2], &[1, 0])?;
    /// let graph = graph.with_attributes(&[0.5, 1.0, 0.0, 0.5, 32767.0, 0.0]);
    /// assert!(model.predict(graph, &mut [0; 256])?.out_of_range());
    /// let outlier = model.outliers(graph).next().unwrap();
    /// assert_eq!((outlier.index, model.column_names().nth(outlier.column)), (1, Some("ay")));
    /// # Ok::<(), graphcam_runtime::Error>(())
    /// ```
    #[cfg(feature = "ranges")]
    pub fn outliers<'g>(
        &self,
        graph: crate::Graph<'g>,
    ) -> impl Iterator<Item = crate::Outlier> + use<'g>
    where
        'a: 'g,
    {
        crate::ranges::outliers(&self.body, graph)
    }

    /// The number that `graphcam stamp --version` gave the file, or 0.
    pub fn user_version(&self) -> u32 {
        let bytes = self.section(tag::USER_VERSION).and_then(<[u8]>::first_chunk);
        bytes.copied().map_or(0, u32::from_le_bytes)
    }

    /// A hash of all that firmware has built in: the columns in their order, the labels, the skeleton,
    /// the task, and the classes in their order. A model with the same hash can take this one's place,
    /// whatever its weights, ranges and layers. It may need another workspace.
    pub fn schema_hash(&self) -> u32 {
        let (schema, signature) = (self.schema(), self.body.signature());
        let mut hash = Hash(0);
        let flags = [self.is_node_level(), self.reads_edge_weights(), self.keeps_parallel_arcs()];
        hash.bytes(&[signature.task as u8]).bytes(&flags.map(u8::from));
        hash.word(self.attributes() as u32).bytes(schema.node_columns);
        hash.word(signature.edge_attributes.into()).bytes(schema.edge_columns);
        hash.bytes(self.body.class_names);
        // The order of labels, nodes and arcs changes no result, so each of these lists is summed.
        let of_name = |name: &[u8]| CHECKSUM.checksum(name);
        let nodes = || records::<&[u8]>(schema.skeleton_nodes).map(of_name);
        let end = |node| nodes().nth(node as usize).unwrap_or(0);
        hash.sum(&mut records(self.node_label_names()).map(of_name));
        hash.sum(&mut records(self.section(tag::EDGE_LABELS).unwrap_or_default()).map(of_name));
        hash.sum(&mut nodes());
        let arcs = records::<[u32; 2]>(schema.skeleton_arcs);
        hash.sum(&mut arcs.map(|[from, to]| Hash(end(from)).word(0).word(end(to)).0)).0
    }

    /// Empty if the file has none.
    #[doc(hidden)]
    pub fn schema(&self) -> SchemaRecord<'a> {
        take(&mut self.section(tag::SCHEMA).unwrap_or_default()).unwrap_or_default()
    }
}

struct Hash(u32);

impl Hash {
    #[inline(never)]
    fn word(&mut self, word: u32) -> &mut Self {
        self.0 = crate::colours::mix(self.0, word);
        self
    }

    #[inline(never)]
    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.word(CHECKSUM.checksum(bytes))
    }

    #[inline(never)]
    fn sum(&mut self, words: &mut dyn Iterator<Item = u32>) -> &mut Self {
        self.word(words.fold(0, u32::wrapping_add))
    }
}
