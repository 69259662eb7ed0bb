//! The page's requests, and their answers. Both are JSON, and `explorer/src/engine.js` is their only
//! user, so they are free to change.

use std::collections::BTreeMap;

use clap::Parser;
use serde::Deserialize;
use serde_json::json;

use super::document::Document;
use super::edit::Edit;
use super::reading::Subject;
use super::saving::{self, checksum};
use super::shape::Shape;
use super::shelf::Shelf;
use crate::analysis::Question;
use crate::data::{Dataset, ReadArgs, ReadOptions, parse_together};
use crate::{Error, ModelFile, Result};

/// A menu of more would be of no use.
const MOST_GRAPHS: usize = 5000;
/// Two models, each before and after an edit. A node-level model is asked again for each node.
const RECENT: usize = 4;

/// The models that a page has loaded, which its requests name by their places.
#[derive(Default)]
pub struct Session {
    models: Vec<ModelFile>,
    /// What they have read last, the newest at the end.
    recent: Vec<(usize, Source, Dataset)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Request {
    /// The bytes are a model.
    Load {},
    /// The bytes are these files, each a name and a length. They are read for the first of `models`
    /// that suits them.
    Open {
        files: Vec<(String, usize)>,
        flags: String,
        models: Vec<usize>,
    },
    Shape {
        of: Source,
        models: Vec<usize>,
    },
    Read {
        of: Source,
        model: usize,
        question: Question,
    },
    Edit {
        of: Source,
        models: Vec<usize>,
        edit: Edit,
    },
    /// Each of `readings` is a model, its name and what it was asked.
    Save {
        of: Source,
        name: String,
        edited: bool,
        readings: Vec<(usize, String, Question)>,
    },
}

#[derive(Deserialize, PartialEq)]
struct Source {
    document: Document,
    options: ReadOptions,
}

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Flags {
    #[command(flatten)]
    read: ReadArgs,
}

impl Session {
    /// `request` is JSON, a zero byte, and any bytes that go with it.
    ///
    /// # Errors
    ///
    /// With a sentence for the user, when what they gave cannot be used.
    pub fn answer(&mut self, request: &[u8]) -> Result<String> {
        let mut parts = request.splitn(2, |&byte| byte == 0);
        let (request, bytes) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        match serde_json::from_slice(request).map_err(Error::new)? {
            Request::Load {} => self.load(bytes),
            Request::Open { files, flags, models } => self.open(&files, bytes, &flags, &models),
            Request::Shape { of, models } => {
                text(&Shape::of(&of.document, &of.options, &self.all(&models))?)
            }
            Request::Read { of, model, question } => self.read(of, model, &question),
            Request::Edit { of, models, edit } => {
                text(&edit.apply(&of.document, &of.options, &self.all(&models))?)
            }
            Request::Save { of, name, edited, readings } => {
                let requests = Vec::from_iter(readings.iter().map(|(model, name, question)| {
                    saving::Request { name, model: &self.models[*model], question }
                }));
                text(&saving::file(&of.document, &of.options, &name, edited, &requests)?)
            }
        }
    }

    fn all(&self, places: &[usize]) -> Vec<&ModelFile> {
        places.iter().map(|&place| &self.models[place]).collect()
    }

    fn read(&mut self, of: Source, place: usize, question: &Question) -> Result<String> {
        let model = &self.models[place];
        let data = match self.recent.iter().position(|it| it.0 == place && it.1 == of) {
            Some(known) => self.recent.remove(known).2,
            None => of.document.read(&of.options, model)?,
        };
        let reading = Subject { model, data: &data }.reading(question);
        self.recent.push((place, of, data));
        self.recent.drain(..self.recent.len().saturating_sub(RECENT));
        reading
    }

    fn load(&mut self, bytes: &[u8]) -> Result<String> {
        let file = ModelFile::from_bytes(bytes)?;
        let (model, provenance) = (file.runtime(), file.provenance().unwrap_or_default());
        let facts = json!({
            "place": self.models.len(),
            "checksum": checksum(&file),
            "origin": provenance.origin,
            "task": model.task(),
            "ofNodes": model.is_node_level(),
            "classes": Vec::from_iter(model.class_names()),
            "readsFeatures": model.label_names().count() + model.attributes() > 0,
            "takesSmiles": provenance.featurizer.is_some(),
        });
        self.models.push(file);
        text(&facts)
    }

    fn open(
        &self,
        files: &[(String, usize)],
        mut bytes: &[u8],
        flags: &str,
        models: &[usize],
    ) -> Result<String> {
        let mut take = |length| bytes.split_off(..length).unwrap_or_default().to_vec();
        let files =
            BTreeMap::from_iter(files.iter().map(|(name, length)| (name.clone(), take(*length))));
        let options = options_of(flags)?;
        let read = |own: ReadOptions| {
            parse_together(
                files.clone(),
                &ReadOptions { keeps_documents: true, needs_featurizer: false, ..own },
            )
        };
        let mut models = self.all(models).into_iter();
        let found = models.find_map(|model| read(model.adapt(options.clone())).ok());
        let data = found.map_or_else(|| read(options.clone()), Ok)?;
        let (total, mut notes) = (data.graphs().len(), data.notes().to_vec());
        if total > MOST_GRAPHS {
            notes.push(format!("took the first {MOST_GRAPHS} of {total} graphs; `graphcam explore --graph` picks others"));
        }
        let shelf = Shelf::of(&data, &Vec::from_iter(0..total.min(MOST_GRAPHS)), &options);
        text(&(shelf, notes))
    }
}

fn options_of(flags: &str) -> Result<ReadOptions> {
    let words =
        shlex::split(flags).ok_or_else(|| Error::new("a quote in the options is not closed"))?;
    let flags = Flags::try_parse_from(words).map_err(|error| {
        let message = error.to_string();
        let cause = message.lines().next().unwrap_or_default().trim_start_matches("error: ");
        Error::new(format!(
            "{cause}; the options are those under \"Reading data\" in `graphcam explain --help`"
        ))
    })?;
    Ok(flags.read.options_with_all_columns())
}

fn text(answer: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(answer).map_err(Error::new)
}
