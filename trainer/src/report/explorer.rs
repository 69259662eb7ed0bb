//! The explorer's page, with other models and graphs inside.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use graphcam_runtime::Task;
use serde_json::{Value, json};

use super::sentences::graph_title;
use crate::data::write::node_link;
use crate::data::{Dataset, MOTIF};
use crate::{Error, ModelFile, Result};

/// `explorer/build.js` writes this tag, and `src/library.js` reads what is in it.
const OPENING: &str = r#"<script id="contents" type="application/json">"#;
const CLOSING: &str = "</script>";

/// Fails for a model that the page would refuse.
pub(crate) fn check_shown(model: &ModelFile) -> Result<()> {
    let model = model.runtime();
    if model.task() == Task::Classify && !model.is_node_level() && !model.keeps_parallel_arcs() {
        return Ok(());
    }
    Err(Error::new(
        "the explorer shows classifiers of graphs without edge data; use `graphcam explain`",
    ))
}

/// What goes into a page.
pub(crate) struct Page<'a> {
    /// With their names. The page opens on the first two.
    pub models: &'a [(String, ModelFile)],
    pub data: &'a Dataset,
    pub graphs: &'a [usize],
    /// Words for the reader, above the pictures.
    pub note: Option<&'a str>,
}

impl Page<'_> {
    /// The built explorer at `template`, with these contents in place of its examples.
    pub fn html(&self, template: &Path) -> Result<String> {
        let page = std::fs::read_to_string(template)
            .map_err(|error| Error::io(template, "read", &error))?;
        let parts = page.split_once(OPENING);
        let parts = parts.and_then(|(before, rest)| Some((before, rest.split_once(CLOSING)?.1)));
        let (before, after) = parts.ok_or_else(|| {
            Error::new("it is not the explorer; build it again with `cargo xtask build`")
                .at(template.display())
        })?;

        let models = self.models.iter();
        let models =
            models.map(|(name, m)| json!({"name": name, "base64": BASE64.encode(m.bytes())}));
        let graphs: Value = self.graphs.iter().map(|&index| self.graph(index)).collect();
        let shelf = json!({"name": self.data.name(), "intro": self.note, "graphs": graphs});
        let contents = json!({"models": models.collect::<Value>(), "shelves": [shelf]});
        // Without a `<`, no text of the user's can end the script or open a comment.
        let contents = contents.to_string().replace('<', "\\u003c");
        Ok([before, OPENING, &contents, CLOSING, after].concat())
    }

    fn graph(&self, index: usize) -> Value {
        let (graph, mut json) = (&self.data.graphs()[index], node_link(self.data, index));
        let title = graph_title(self.data, index);
        let class = graph.class().map(|class| format!(", class {}", self.data.classes()[class]));
        json["graph"]["name"] = format!("{title}{}", class.unwrap_or_default()).into();
        for (pattern, mask) in graph.masks.iter().filter(|(pattern, _)| *pattern != MOTIF) {
            for (node, &marked) in mask.iter().enumerate() {
                json["nodes"][node][format!("gt_{pattern}")] = u8::from(marked).into();
            }
        }
        for (list, keys) in [("nodes", &["id"][..]), ("edges", &["source", "target"])] {
            for entry in json[list].as_array_mut().into_iter().flatten() {
                keys.iter().for_each(|key| keep_exact(&mut entry[key]));
            }
        }
        json
    }
}

/// JavaScript rounds whole numbers beyond 2⁵³, which would merge nodes.
fn keep_exact(id: &mut Value) {
    if id.as_i64().is_some_and(|number| number.unsigned_abs() >= 1 << 53) {
        *id = id.to_string().into();
    }
}
