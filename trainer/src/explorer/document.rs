//! One graph as the page holds it: a text, which is read anew after each edit.

use serde::{Deserialize, Serialize};

use crate::data::write::node_link;
use crate::data::{self, Dataset, Format, Kept, Level, MOTIF, Outline, ReadOptions};
use crate::{Error, ModelFile, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Document {
    pub form: Form,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Form {
    /// The user's own node-link JSON.
    Verbatim,
    /// Node-link JSON with the keys of a GraphML file or of tables.
    Converted,
    /// Node-link JSON with the usual keys, from a format that has none of its own.
    Plain,
    Smiles,
}

impl Document {
    /// Graph `index` of `data`, which was read with `keeps_documents`.
    pub fn of(data: &Dataset, index: usize) -> Self {
        let graph = &data.graphs()[index];
        let (form, text) = match (graph.kept.as_deref(), graph.smiles()) {
            (Some(Kept::Verbatim(text)), _) => (Form::Verbatim, text.clone()),
            (Some(Kept::Converted(text)), _) => (Form::Converted, text.clone()),
            (None, Some(smiles)) => (Form::Smiles, smiles.into()),
            (None, None) => (Form::Plain, plain_json(data, index).to_string()),
        };
        Self { form, text }
    }

    /// Of the `options` under which its file was read, those that still apply.
    pub fn options(&self, options: &ReadOptions) -> ReadOptions {
        let options = options.clone();
        let json =
            |options| ReadOptions { data_format: Some(Format::Json), is_excerpt: true, ..options };
        match self.form {
            Form::Verbatim => json(options),
            Form::Converted => json(ReadOptions { edge_columns: None, ..options }),
            Form::Plain => json(ReadOptions::default()),
            Form::Smiles => options,
        }
    }

    /// Where its parts stand, unless it is a SMILES string.
    pub fn outline(&self, options: &ReadOptions) -> Result<Outline> {
        Outline::of(&self.text, &self.options(options)).map_err(without_place)
    }

    /// The graph with the features that `model` reads.
    pub fn read(&self, options: &ReadOptions, model: &ModelFile) -> Result<Dataset> {
        let options = model.adapt(self.options(options));
        if self.form == Form::Smiles {
            return self.molecule(&options);
        }
        let mut data = data::parse("", self.text.as_bytes(), &options).map_err(without_place)?;
        data.graphs[0].name = None;
        if self.text.contains("\"gt_") {
            data.graphs[0].masks = self.outline(&options)?.graph.masks;
        }
        Ok(data)
    }

    pub fn molecule(&self, options: &ReadOptions) -> Result<Dataset> {
        let recipe = options.recipe("").map_err(without_place)?;
        Ok(recipe.dataset(vec![recipe.graph(&self.text, 0).map_err(Error::new)?]))
    }
}

/// `options` without those that concern only whole files, and so without any path.
pub(super) fn for_documents(options: &ReadOptions) -> ReadOptions {
    let options = options.clone();
    // A node's target must still be kept from its features.
    let target = if options.level == Level::Node { options.target } else { Vec::new() };
    let (node_table, graph_table, graph_id, graph_label, data_format) = Default::default();
    ReadOptions { node_table, graph_table, graph_id, graph_label, data_format, target, ..options }
}

/// Node-link JSON in which each pattern of ground truth has the key that [`Outline`] looks for.
pub(super) fn plain_json(data: &Dataset, index: usize) -> serde_json::Value {
    let mut json = node_link(data, index);
    for (pattern, mask) in data.graphs()[index].masks.iter().filter(|(name, _)| *name != MOTIF) {
        for (node, &is_marked) in mask.iter().enumerate() {
            json["nodes"][node][format!("gt_{pattern}")] = u8::from(is_marked).into();
        }
    }
    json
}

/// A line or a graph's number means nothing in the page, which shows one graph and no text.
pub(super) fn without_place(error: Error) -> Error {
    let message = error.to_string();
    Error::new(message.split_once(": ").map_or(&*message, |(_, cause)| cause))
}
