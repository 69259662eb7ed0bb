//! What the user does to a graph. Nodes and edges are named by their places in its shape.

use serde::Deserialize;

use super::document::{Document, without_place};
use super::field::Field;
use crate::data::{Element, Outline, ReadOptions};
use crate::wording::find;
use crate::{ModelFile, Result};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Edit {
    /// It takes the features of the node that it is `like`, or else of the first.
    AddNode {
        like: Option<usize>,
        joined: Option<usize>,
    },
    /// It takes those of the first edge.
    AddEdge([usize; 2]),
    RemoveNode(usize),
    RemoveEdges(Vec<usize>),
    Set {
        element: Element,
        place: usize,
        key: String,
        value: String,
    },
}

impl Edit {
    /// `models` say which keys a new node or edge needs.
    pub fn apply(
        self,
        document: &Document,
        options: &ReadOptions,
        models: &[&ModelFile],
    ) -> Result<Document> {
        let (outline, own) = (document.outline(options)?, document.options(options));
        let fields = |outline: &Outline, element| Field::all(outline, &own, models, element);
        let features = |outline: &Outline, element, like: Option<usize>| {
            Vec::from_iter(fields(outline, element).into_iter().map(|field| {
                let copied = like.and_then(|like| outline.written(element, like, &field.key));
                let json = copied.map_or_else(|| field.blank(), String::from);
                (field.key, json)
            }))
        };
        let with_edge = |outline: Outline, ends| {
            let first = outline.ends.first().map(|_| 0);
            outline.with_edge(ends, &features(&outline, Element::Edge, first))
        };
        let text = match self {
            Self::AddNode { like, joined } => {
                let (new, outline) = (outline.graph.nodes(), outline.with_ids()?);
                let like = like.or((new > 0).then_some(0));
                let text = outline.with_node(&features(&outline, Element::Node, like));
                match joined {
                    Some(anchor) => with_edge(Outline::of(&text, &own)?, [anchor, new]),
                    None => text,
                }
            }
            Self::AddEdge(ends) => with_edge(outline.with_ids()?, ends),
            Self::RemoveNode(node) => outline.with_ids()?.without_node(node),
            Self::RemoveEdges(edges) => {
                let all = outline.edges();
                let listed = Vec::from_iter(edges.iter().flat_map(|&edge| &all[edge]).copied());
                outline.with_ids()?.without_edges(&listed)
            }
            Self::Set { element, place, key, value } => {
                let places = match element {
                    Element::Node => vec![place],
                    Element::Edge => outline.edges().swap_remove(place),
                };
                let fields = fields(&outline, element);
                let field = &fields[find("key", &key, fields.iter().map(|field| &*field.key))?];
                let json = field.json(&value, outline.written(element, places[0], &key))?;
                let text = outline.with_value(element, &places, &key, &json);
                // Where the reader infers the ids, another value can leave it in doubt.
                Outline::of(&text, &own).map_err(without_place)?;
                text
            }
        };
        Ok(Document { form: document.form, text })
    }
}
