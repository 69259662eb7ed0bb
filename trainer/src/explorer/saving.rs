//! A document with the models' results inside, and what those say when it is opened again.

use graphcam_chem::{Columns, Featurizer};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::document::{Document, Form, plain_json};
use super::reading::{Figures, Subject};
use crate::analysis::Question;
use crate::data::{Dataset, Outline, ReadOptions};
use crate::{Error, ModelFile, Result};

/// The second is for a document that has something of its own under the first.
const KEYS: [&str; 2] = ["results", "graphcam_results"];

/// What is asked of one model, and what the page calls it.
pub(super) struct Request<'a> {
    pub name: &'a str,
    pub model: &'a ModelFile,
    pub question: &'a Question,
}

#[derive(Serialize)]
struct Entry<'a> {
    model: &'a str,
    checksum: String,
    /// The graph has been changed since it got its class.
    edited: bool,
    #[serde(flatten)]
    figures: Figures<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explained_class: Option<usize>,
}

/// The part of an [`Entry`] that is read again.
#[derive(Deserialize)]
#[expect(dead_code, reason = "a user's own results are told apart by the keys that they lack")]
struct Stamp {
    model: String,
    logits: serde::de::IgnoredAny,
    checksum: Option<String>,
    #[serde(default)]
    edited: bool,
}

pub(super) fn checksum(model: &ModelFile) -> String {
    format!("{:08x}", model.runtime().checksum())
}

/// The text of a file. A molecule becomes a graph called `name`, with the first model's features.
pub(super) fn file(
    document: &Document,
    options: &ReadOptions,
    name: &str,
    edited: bool,
    requests: &[Request<'_>],
) -> Result<String> {
    let entry = |&Request { name, model, question }: &Request<'_>| {
        Subject { model, data: &document.read(options, model)? }.explain(
            question,
            |figures, account, _| {
                let explained_class = account.map(|account| account.contrast.class);
                let entry = Entry {
                    model: name,
                    checksum: checksum(model),
                    edited,
                    figures,
                    explained_class,
                };
                serde_json::to_string(&entry).map_err(Error::new)
            },
        )
    };
    let results = requests.iter().map(entry).collect::<Result<Vec<_>>>()?.join(", ");
    let outline = match document.form {
        Form::Smiles => {
            let own = requests.first().map(|first| first.model.adapt(options.clone()));
            let mut json = plain_json(&document.molecule(own.as_ref().unwrap_or(options))?, 0);
            json["graph"] = serde_json::json!({"name": name, "smiles": document.text});
            Outline::of(&json.to_string(), &ReadOptions::default())?
        }
        Form::Verbatim | Form::Converted | Form::Plain => document.outline(options)?,
    };
    let is_free = outline.property(KEYS[0]).is_none() || stamps(&outline, KEYS[0]).is_some();
    Ok(outline.with_property(KEYS[usize::from(!is_free)], &format!("[{results}]")) + "\n")
}

fn stamps(outline: &Outline, key: &str) -> Option<Vec<Stamp>> {
    serde_json::from_str(outline.property(key)?).ok()
}

/// What the results in a document say of it.
#[derive(Default)]
pub(super) struct Saved {
    pub checksums: Vec<String>,
    pub is_edited: bool,
    /// If it was saved from this string, and is still the graph of it.
    pub smiles: Option<String>,
}

impl Saved {
    pub fn in_document(document: &Document, options: &ReadOptions) -> Option<Self> {
        (document.form == Form::Verbatim && document.text.contains(KEYS[0])).then_some(())?;
        let outline = document.outline(options).ok()?;
        let stamps = KEYS.iter().find_map(|key| stamps(&outline, key))?;
        Some(Self {
            is_edited: stamps.iter().any(|stamp| stamp.edited),
            checksums: stamps.into_iter().filter_map(|stamp| stamp.checksum).collect(),
            smiles: smiles(&outline),
        })
    }
}

fn smiles(outline: &Outline) -> Option<String> {
    let part = |key| serde_json::from_str::<Value>(outline.property(key)?).ok();
    let smiles = part("graph")?["smiles"].as_str()?.to_owned();
    let (nodes, edges) = (part("nodes")?, part("edges")?);
    let gives_it = |featurizer| {
        let json = Dataset::from_smiles(&[&smiles], featurizer).map(|data| plain_json(&data, 0));
        json.is_ok_and(|json| json["nodes"] == nodes && json["edges"] == edges)
    };
    let plain = [Columns::Ogb, Columns::Pyg].map(Featurizer::new);
    let mut all = plain.into_iter().flat_map(|it| [false, true].map(|on| it.with_chirality(on)));
    all.any(gives_it).then_some(smiles)
}
