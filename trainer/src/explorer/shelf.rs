//! The graphs of one source, each as a document.

use serde::Serialize;

use super::document::{Document, Form, for_documents};
use super::reading::Subject;
use super::saving::Saved;
use crate::analysis::Question;
use crate::data::{Dataset, ReadOptions, list_of};
use crate::{ModelFile, Result};

#[derive(Serialize)]
pub(crate) struct Shelf {
    pub name: String,
    /// How its documents are read.
    pub options: ReadOptions,
    pub graphs: Vec<Sheet>,
}

#[derive(Serialize)]
pub(crate) struct Sheet {
    pub name: String,
    /// Its class in the data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truth: Option<String>,
    pub document: Document,
    /// The models whose results the page once saved with it, by their checksums.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub models: Vec<String>,
}

impl Shelf {
    /// These `graphs` of `data`, which was read under `options`, with `keeps_documents`.
    pub fn of(data: &Dataset, graphs: &[usize], options: &ReadOptions) -> Self {
        let mut options = for_documents(options);
        if data.headings.log.is_some() && options.node_attributes.is_empty() {
            // Only the whole log shows which of its columns are readings.
            let keys = data.headings.node_columns.iter().map(|name| list_of(name).unwrap_or(name));
            options.node_attributes.extend(keys.map(String::from));
            options.node_attributes.dedup();
        }
        let graphs = graphs.iter().map(|&index| Sheet::of(data, index, &options)).collect();
        Self { name: data.name().into(), options, graphs }
    }

    /// Fails for the first graph that the page could not show with `model`.
    pub fn check(&self, model: &ModelFile) -> Result<()> {
        self.graphs.iter().try_for_each(|Sheet { name, document, .. }| {
            let explain = |data| {
                Subject { model, data: &data }.explain(&Question::default(), |_, _, _| Ok(()))
            };
            document.read(&self.options, model).and_then(explain).map_err(|error| error.at(name))
        })
    }
}

impl Sheet {
    fn of(data: &Dataset, index: usize, options: &ReadOptions) -> Self {
        let (graph, mut document) = (&data.graphs()[index], Document::of(data, index));
        let saved = Saved::in_document(&document, options).unwrap_or_default();
        if let Some(smiles) = saved.smiles {
            document = Document { form: Form::Smiles, text: smiles };
        }
        let class = graph.class().filter(|_| !saved.is_edited);
        Self {
            name: graph.name().map_or_else(|| data.title(index), String::from),
            truth: class.map(|class| data.classes()[class].clone()),
            document,
            models: saved.checksums,
        }
    }
}
