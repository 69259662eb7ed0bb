//! The keys of a node or an edge that a model reads, which are those that the page lets one change.

use serde::Serialize;
use serde_json::json;

use crate::data::{Element, Outline, ReadOptions, list_of, value};
use crate::wording::{counted, quoted};
use crate::{Error, ModelFile, Result};

#[derive(Serialize)]
pub(super) struct Field {
    pub key: String,
    #[serde(flatten)]
    pub kind: Kind,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    /// One of these.
    Labels(Vec<String>),
    /// So many.
    Numbers(usize),
    Weight(()),
}

/// The key that holds the labels of `element`: as the reader chooses it, or would once it is there.
pub(super) fn label_key(outline: &Outline, options: &ReadOptions, element: Element) -> String {
    let keys = &options.expected.headings.keys;
    match element {
        Element::Node => chosen(outline, element, [&options.node_label, &keys.node_label], "label"),
        Element::Edge => chosen(outline, element, [&options.edge_label, &keys.edge_label], "label"),
    }
}

fn chosen(
    outline: &Outline,
    element: Element,
    [named, expected]: [&Option<String>; 2],
    usual: &str,
) -> String {
    let fits = |key: &&String| outline.has(element, key) || !outline.has(element, usual);
    named.as_ref().or(expected.as_ref().filter(fits)).map_or(usual, String::as_str).into()
}

impl Field {
    /// Those that any of `models` reads. `options` are the document's.
    pub fn all(
        outline: &Outline,
        options: &ReadOptions,
        models: &[&ModelFile],
        element: Element,
    ) -> Vec<Self> {
        let mut all = Vec::<Self>::new();
        for field in models.iter().flat_map(|model| Self::of(outline, options, model, element)) {
            match (all.iter_mut().find(|known| known.key == field.key), field.kind) {
                (Some(Self { kind: Kind::Labels(known), .. }), Kind::Labels(mut more)) => {
                    more.retain(|label| !known.contains(label));
                    known.append(&mut more);
                }
                (Some(_), _) => {}
                (None, kind) => all.push(Self { key: field.key, kind }),
            }
        }
        all
    }

    fn of(
        outline: &Outline,
        options: &ReadOptions,
        file: &ModelFile,
        element: Element,
    ) -> Vec<Self> {
        let (model, options) = (file.runtime(), file.adapt(options.clone()));
        let expected = &options.expected;
        let (labels, width, named, columns): (Vec<_>, _, _, _) = match element {
            Element::Node => (
                model.label_names().map(String::from).collect(),
                model.attributes(),
                &options.node_attributes,
                &expected.headings.node_columns,
            ),
            Element::Edge => (
                model.edge_label_names().map(String::from).collect(),
                model.edge_attributes(),
                &options.edge_attributes,
                &expected.headings.edge_columns,
            ),
        };
        let (key, mut fields) = (label_key(outline, &options, element), Vec::new());
        let are_ids =
            element == Element::Node && expected.labels_are_ids && !outline.has(element, &key);
        if !labels.is_empty() && !are_ids {
            fields.push(Self { key, kind: Kind::Labels(labels) });
        }
        let numbers =
            |(key, count): (&str, usize)| Self { key: key.into(), kind: Kind::Numbers(count) };
        if width > 0 {
            fields.extend(
                number_keys(outline, element, named, columns, width).into_iter().map(numbers),
            );
        }
        if element == Element::Edge && model.reads_edge_weights() {
            let keys = [&options.edge_weight, &expected.headings.keys.edge_weight];
            fields.push(Self {
                key: chosen(outline, element, keys, "weight"),
                kind: Kind::Weight(()),
            });
        }
        fields
    }

    /// As JSON, for a node or an edge that has no other to take after.
    pub fn blank(&self) -> String {
        match &self.kind {
            Kind::Labels(labels) => json!(labels[0]).to_string(),
            Kind::Numbers(1) => "0".into(),
            Kind::Numbers(count) => json!(vec![0; *count]).to_string(),
            Kind::Weight(()) => "1".into(),
        }
    }

    /// What the user has `typed`, as JSON of the sort of the `old` value.
    pub fn json(&self, typed: &str, old: Option<&str>) -> Result<String> {
        let wanted = match self.kind {
            Kind::Labels(_) => {
                let was_bare = old.is_some_and(|old| !old.starts_with('"'));
                let number =
                    typed.parse::<i64>().ok().filter(|it| was_bare && it.to_string() == typed);
                return Ok(number.map_or(json!(typed), Into::into).to_string());
            }
            Kind::Numbers(count) => count,
            Kind::Weight(()) => 1,
        };
        let (mut numbers, key) = (Vec::new(), quoted(&self.key));
        value::numbers(typed.trim(), &mut numbers).map_err(|fault| Error::new(fault).at(&key))?;
        if numbers.len() != wanted {
            let wanted = counted(wanted, "number");
            return Err(Error::new(format!(
                "{key} needs {wanted}, with spaces between and a point for decimals"
            )));
        }
        let list = Vec::from_iter(numbers.iter().map(f32::to_string)).join(", ");
        let is_list = wanted > 1 || old.is_some_and(|old| old.starts_with('['));
        Ok(if is_list { format!("[{list}]") } else { list })
    }
}

/// The keys of the `width` numbers that a model reads, each with how many it holds.
fn number_keys<'k>(
    outline: &Outline,
    element: Element,
    named: &'k [String],
    columns: &'k [String],
    width: usize,
) -> Vec<(&'k str, usize)> {
    let held = |key: &'k String| {
        let mut numbers = Vec::new();
        let first = outline.values(element, key).into_iter().flatten().next();
        let is_read = first.is_some_and(|text| value::numbers(text.trim(), &mut numbers).is_ok());
        (key.as_str(), if is_read { numbers.len() } else { width / named.len() })
    };
    if !named.is_empty() {
        return named.iter().map(held).collect();
    }
    let key =
        |name: &'k String| list_of(name).filter(|_| !outline.has(element, name)).unwrap_or(name);
    let keys = Vec::from_iter(columns.iter().map(key));
    match keys.first() {
        Some(first) if outline.has(element, first) || !outline.has(element, "x") => {
            keys.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect()
        }
        Some(_) | None => vec![("x", width)],
    }
}
