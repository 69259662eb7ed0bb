//! What the page draws of a document, whatever the models make of it.

use std::collections::BTreeMap;

use foldhash::HashSet;
use graphcam_chem::Drawing;
use serde::Serialize;

use super::document::{Document, Form};
use super::field::{Field, Kind, label_key};
use crate::analysis::{DEGREE, mask};
use crate::data::{Element, Graph, NodeId, Outline, ReadOptions, value};
use crate::report::formula;
use crate::{ModelFile, Result};

#[derive(Serialize)]
pub(super) struct Shape {
    directed: bool,
    nodes: Items,
    edges: Items,
    /// As text, which JavaScript cannot round.
    ids: Vec<String>,
    ends: Vec<[u32; 2]>,
    degrees: Vec<usize>,
    /// Each pattern's nodes.
    masks: BTreeMap<String, Vec<bool>>,
    formula: Option<Formula>,
}

/// What the nodes have, or the edges.
#[derive(Default, Serialize)]
struct Items {
    /// It is empty if none has a label.
    labels: Vec<Option<String>>,
    fields: Vec<Column>,
}

#[derive(Serialize)]
struct Column {
    #[serde(flatten)]
    field: Field,
    values: Vec<Option<String>>,
}

#[derive(Serialize)]
struct Formula {
    /// Its lines and letters, in the colour of the text around it.
    svg: String,
    size: [f64; 2],
    atoms: Vec<[f64; 2]>,
}

impl Shape {
    pub fn of(document: &Document, options: &ReadOptions, models: &[&ModelFile]) -> Result<Self> {
        if document.form == Form::Smiles {
            return Ok(Self::of_molecule(&document.molecule(options)?.graphs()[0]));
        }
        let (outline, options) = (document.outline(options)?, document.options(options));
        let listed = Vec::from_iter(outline.edges().into_iter().map(|places| places[0]));
        let nodes = Vec::from_iter(0..outline.graph.nodes());
        Ok(Self {
            nodes: Items::of(&outline, &options, models, Element::Node, &nodes),
            edges: Items::of(&outline, &options, models, Element::Edge, &listed),
            ..Self::bare(&outline.graph, listed.iter().map(|&place| outline.ends[place]).collect())
        })
    }

    fn of_molecule(graph: &Graph) -> Self {
        let labels = graph.elements().iter().map(|&element| Some(element.into())).collect();
        let formula = graph.molecule().as_ref().and_then(Drawing::of).map(|drawing| {
            let atoms = drawing.atoms.clone();
            let (svg, size) = formula(drawing, "currentColor");
            Formula { svg: svg.to_string(), size: size.into(), atoms }
        });
        Self {
            nodes: Items { labels, fields: Vec::new() },
            formula,
            ..Self::bare(graph, graph.edges().collect())
        }
    }

    fn bare(graph: &Graph, ends: Vec<[u32; 2]>) -> Self {
        let ids = Vec::from_iter((0..graph.nodes()).map(|node| graph.id(node)));
        let known = HashSet::<_>::from_iter(&ids);
        let spelled = |id: &NodeId| match id {
            NodeId::Text(text)
                if text.parse().is_ok_and(|it| known.contains(&NodeId::Number(it))) =>
            {
                format!("\"{text}\"")
            }
            NodeId::Text(_) | NodeId::Number(_) => id.to_string(),
        };
        let patterns = graph.masks.keys().map(String::as_str).chain([DEGREE]);
        Self {
            directed: graph.is_directed(),
            nodes: Items::default(),
            edges: Items::default(),
            ids: ids.iter().map(spelled).collect(),
            ends,
            degrees: (0..graph.nodes()).map(|node| graph.neighbours(node).len()).collect(),
            masks: patterns
                .filter_map(|name| Some((name.into(), mask(graph, name)?.into())))
                .collect(),
            formula: None,
        }
    }
}

impl Items {
    /// Of the nodes or edges that are listed at these `places`.
    fn of(
        outline: &Outline,
        options: &ReadOptions,
        models: &[&ModelFile],
        element: Element,
        places: &[usize],
    ) -> Self {
        let values = |key: &str, is_label: bool| {
            let all = outline.values(element, key);
            let spelled =
                |text: &str| if is_label { value::category(text).into() } else { text.into() };
            Vec::from_iter(places.iter().map(|&place| all[place].map(spelled)))
        };
        let is_label = |field: &Field| matches!(field.kind, Kind::Labels(_));
        let fields = Field::all(outline, options, models, element);
        let read = fields.iter().find(|field| is_label(field)).map(|field| field.key.clone());
        let key = read.unwrap_or_else(|| label_key(outline, options, element));
        let column = |field: Field| Column { values: values(&field.key, is_label(&field)), field };
        Self {
            labels: if outline.has(element, &key) { values(&key, true) } else { Vec::new() },
            fields: fields.into_iter().map(column).collect(),
        }
    }
}
