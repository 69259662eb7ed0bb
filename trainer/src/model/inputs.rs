//! What a model file says of its inputs and of itself, beside its weights.

use graphcam_runtime::format::tag;

use super::file::ModelFile;
use crate::Result;
use crate::data::{Dataset, Expected, Graph, Headings, ReadOptions};
use crate::export::{Provenance, Schema, ranges_section};

impl ModelFile {
    /// `data` with the columns that this model reads, found by name and put in its order.
    ///
    /// ```
    /// use graphcam::{ModelFile, data};
    ///
    /// let model = ModelFile::open("../runtime/testdata/tiny-sensors.gcam")?;
    /// let mut options = data::ReadOptions::default();
    /// options.node_attributes = ["az", "ay", "ax"].map(String::from).into();
    /// let json = br#"{"nodes": [{"id": "hip", "ax": 1, "ay": 2, "az": 3}], "edges": []}"#;
    /// let data = model.arrange(data::parse("one.json", json, &options)?)?;
    /// assert_eq!(data.graphs()[0].view().attributes(), [1.0, 2.0, 3.0]);
    /// # Ok::<(), graphcam::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// When one of them is missing.
    pub fn arrange(&self, mut data: Dataset) -> Result<Dataset> {
        data.arrange(&self.expected().headings).map(|()| data)
    }

    /// This model with the user's own [version](graphcam_runtime::Model::user_version).
    ///
    /// # Errors
    ///
    /// When the file would pass 4 GB.
    pub fn with_user_version(&self, version: u32) -> Result<Self> {
        self.with_section(tag::USER_VERSION, (version > 0).then_some(&version.to_le_bytes()))
    }

    /// This model with the ranges of all graphs of `data`, and with their skeleton and the names of
    /// their columns. Names that `data` lacks stay as they were.
    ///
    /// # Errors
    ///
    /// When the model cannot read one of the graphs.
    pub fn with_schema_of(&self, data: &Dataset) -> Result<Self> {
        let model = self.trained_on(data, &self.readable(data)?)?;
        let Headings { log, keys, .. } = data.headings.clone();
        if log.is_none() && keys.is_empty() {
            return Ok(model);
        }
        let old = self.provenance()?;
        let keys = if keys.is_empty() { old.keys.clone() } else { keys };
        let provenance = Provenance { log: log.or(old.log.clone()), keys, ..old };
        let json = serde_json::to_vec(&provenance).map_err(crate::Error::new)?;
        model.with_section(tag::PROVENANCE, Some(&json))
    }

    /// The same with the ranges alone.
    #[doc(hidden)]
    pub fn with_ranges_of(&self, data: &Dataset) -> Result<Self> {
        let ranges = ranges_section(&self.runtime(), data, &self.readable(data)?);
        self.with_section(tag::RANGES, ranges.as_deref())
    }

    /// The graphs of `data`, once the model has run on each.
    fn readable<'d>(&self, data: &'d Dataset) -> Result<Vec<&'d Graph>> {
        let all = Vec::from_iter(0..data.graphs().len());
        self.explain_graphs(data, &all, |_, index, result| result.map(|_| &data.graphs()[index]))
    }

    /// This model with the schema of `data`, and the ranges of these `graphs` of it.
    pub(crate) fn trained_on(&self, data: &Dataset, graphs: &[&Graph]) -> Result<Self> {
        let model = self.runtime();
        let (old, mut new) = (Schema::of_model(&model), Schema::of_data(data, &model));
        for (new, old) in
            [(&mut new.node_columns, old.node_columns), (&mut new.edge_columns, old.edge_columns)]
        {
            if new.is_empty() {
                *new = old;
            }
        }
        let ranges = ranges_section(&model, data, graphs);
        self.with_section(tag::RANGES, ranges.as_deref())?
            .with_section(tag::SCHEMA, new.section().as_deref())
    }

    /// This model with a name for each attribute of a node and of an edge. Either list may be empty.
    #[doc(hidden)]
    pub fn with_columns(
        &self,
        node_columns: Vec<String>,
        edge_columns: Vec<String>,
    ) -> Result<Self> {
        let schema = Schema { node_columns, edge_columns, ..Schema::of_model(&self.runtime()) };
        self.with_section(tag::SCHEMA, schema.section().as_deref())
    }

    /// This model with the schema, the ranges and the version of the one that it was made from.
    pub(crate) fn in_place_of(self, original: &Self) -> Result<Self> {
        let (original, tags) = (original.runtime(), [tag::RANGES, tag::SCHEMA, tag::USER_VERSION]);
        tags.into_iter().try_fold(self, |model, tag| model.with_section(tag, original.section(tag)))
    }

    /// `options`, so changed that this model sees keys, arcs and molecules as it did in training.
    pub(crate) fn adapt(&self, options: ReadOptions) -> ReadOptions {
        let Provenance { one_way_arcs, featurizer, .. } = self.provenance().unwrap_or_default();
        ReadOptions {
            one_way_arcs,
            expected: self.expected(),
            needs_featurizer: true,
            featurizer: featurizer.map(|own| own.columns).or(options.featurizer),
            chirality: featurizer.map_or(options.chirality, |own| own.chirality),
            ..options
        }
    }

    /// How its data was laid out in training.
    pub(crate) fn expected(&self) -> Expected {
        let model = self.runtime();
        let Schema { node_columns, edge_columns, labels_are_ids, skeleton } =
            Schema::of_model(&model);
        let Provenance { log, keys, .. } = self.provenance().unwrap_or_default();
        // A skeleton has no edge data.
        let reads_edges =
            model.edge_attributes() + model.edge_labels() > 0 || model.reads_edge_weights();
        let skeleton = skeleton.filter(|_| !reads_edges);
        Expected {
            headings: Headings { node_columns, edge_columns, log, keys },
            labels_are_ids,
            skeleton,
        }
    }
}
