//! Changing one graph of node-link JSON. Each change gives the whole text, in which all that it does
//! not concern stays as it was written.

use std::ops::Range;

use serde_json::json;

use super::super::constants::with_constants;
use super::super::edge_data::Part;
use super::graphs::end_keys;
use super::outline::Outline;
use super::values::list;
use crate::Result;
use crate::data::{Element, value};

/// A part of the text, and what takes its place.
type Splice = (Range<usize>, String);

/// Keys, each with its value as JSON.
type Data = [(String, String)];

impl Outline {
    /// This graph with an `id` on each node, by which the edges name it. Edges that count the nodes
    /// would change their meaning when one goes, so the changes of nodes and edges need this first.
    pub fn with_ids(self) -> Result<Self> {
        if self.id_key.is_some() {
            return Ok(self);
        }
        let id = |node: usize| json!(self.graph.id(node)).to_string();
        let nodes = (0..self.graph.nodes())
            .filter_map(|node| self.entry(self.item(Element::Node, node), "id", &id(node)));
        let ends = self.end_places.as_flattened().iter().zip(self.ends.as_flattened());
        let ends = ends.map(|(place, &end)| (place.clone(), id(end as usize)));
        Self::of(&self.spliced(nodes.chain(ends)), &self.options)
    }

    /// With one more node, whose id is a number above all others.
    pub fn with_node(&self, data: &Data) -> String {
        let ids = (0..self.graph.nodes())
            .filter_map(|node| value::whole(&self.graph.id(node).to_string()));
        let id = ids.max().map_or(0, |highest| i128::from(highest) + 1);
        // Past 2⁶³ an id is read as text, which `whole` does not see.
        let is_free = |id: &String| {
            (0..self.graph.nodes()).all(|node| self.graph.id(node).to_string() != *id)
        };
        let id = (id..).map(|id| id.to_string()).find(is_free).unwrap_or_default();
        let is_plain = self.first(Element::Node).is_some_and(|first| !first.starts_with('{'));
        let node = match is_plain && data.is_empty() {
            true => id,
            false => object([(self.id_key(), &*id)].into_iter().chain(pairs(data))),
        };
        self.spliced([self.relisted(Element::Node, |_| true, Some(node))])
    }

    /// With one more edge, written as the first one is.
    pub fn with_edge(&self, ends: [usize; 2], data: &Data) -> String {
        let [from, to] = ends.map(|end| {
            let node = self.item(Element::Node, end);
            self.object(node).and_then(|node| node.get(self.id_key())).unwrap_or(node)
        });
        let edge = match self.object(self.first(Element::Edge).unwrap_or("{}")) {
            Some(first) => {
                let keys = end_keys(&self.options, &first);
                object(keys.into_iter().zip([from, to]).chain(pairs(data)))
            }
            None if data.is_empty() => format!("[{from}, {to}]"),
            None => format!("[{from}, {to}, {}]", object(pairs(data))),
        };
        self.spliced([self.relisted(Element::Edge, |_| true, Some(edge))])
    }

    /// Without that node and its edges.
    pub fn without_node(&self, node: usize) -> String {
        self.spliced([
            self.relisted(Element::Node, |place| place != node, None),
            self.relisted(Element::Edge, |edge| !self.ends[edge].contains(&(node as u32)), None),
        ])
    }

    /// Without the edges that are listed at these `places`.
    pub fn without_edges(&self, places: &[usize]) -> String {
        self.spliced([self.relisted(Element::Edge, |edge| !places.contains(&edge), None)])
    }

    /// With `json` under `key` in the nodes or edges that are listed at these `places`.
    pub fn with_value(&self, element: Element, places: &[usize], key: &str, json: &str) -> String {
        self.spliced(places.iter().map(|&place| {
            let item = self.item(element, place);
            self.entry(item, key, json).unwrap_or_else(|| match element {
                Element::Node => {
                    (self.text.range(item), object([(self.id_key(), item), (key, json)]))
                }
                Element::Edge => self.third_item(item, key, json),
            })
        }))
    }

    /// With `json` under a key of the outermost object.
    pub fn with_property(&self, key: &str, json: &str) -> String {
        self.spliced(self.entry(&self.text.body, key, json))
    }

    /// The JSON under `key` in a node or a listed edge.
    pub fn written(&self, element: Element, place: usize, key: &str) -> Option<&str> {
        let item = self.item(element, place);
        let data = match element {
            Element::Edge if item.starts_with('[') => *self.listed(item).get(2)?,
            Element::Node | Element::Edge => item,
        };
        match self.object(data) {
            Some(object) => object.get(key),
            None => (element == Element::Edge && is_weight(key, data)).then_some(data),
        }
    }

    /// Sets a value of an `edge` that is a list.
    fn third_item(&self, edge: &str, key: &str, json: &str) -> Splice {
        let items = self.listed(edge);
        let Some(&third) = items.get(2) else {
            let end = self.text.range(items[1]).end;
            return (end..end, format!(", {}", object([(key, json)])));
        };
        self.entry(third, key, json).unwrap_or_else(|| {
            let own = if value::is_number(third) { Part::Weights.usual_key() } else { "data" };
            let both = || object([(own, third), (key, json)]);
            (self.text.range(third), if is_weight(key, third) { json.into() } else { both() })
        })
    }

    /// Sets a value of `part`, if that is an object.
    fn entry(&self, part: &str, key: &str, json: &str) -> Option<Splice> {
        let object = self.object(part)?;
        if let Some(old) = object.written(key) {
            return Some((self.text.range(old), json.into()));
        }
        let (end, comma) = match object.0.last() {
            Some((_, last)) => (self.text.range(last).end, ", "),
            None => (self.text.range(part).start + 1, ""),
        };
        Some((end..end, format!("{comma}{}: {json}", json!(key))))
    }

    /// A list with the items that it `keeps` and one `more`, spaced as it was.
    fn relisted(
        &self,
        element: Element,
        keeps: impl Fn(usize) -> bool,
        more: Option<String>,
    ) -> Splice {
        let (whole, items) = (&self.lists[element as usize], &self.items[element as usize]);
        let inner = match (items.first(), items.last()) {
            (Some(first), Some(last)) => first.start..last.end,
            _ => whole.start + 1..whole.start + 1,
        };
        let comma = items.get(1).map_or(", ", |second| &self.text.body[items[0].end..second.start]);
        let kept =
            (0..items.len()).filter(|&place| keeps(place)).map(|place| self.item(element, place));
        (inner, Vec::from_iter(kept.chain(more.as_deref())).join(comma))
    }

    fn spliced(&self, splices: impl IntoIterator<Item = Splice>) -> String {
        let mut splices = Vec::from_iter(splices);
        splices.sort_by_key(|(range, _)| range.start);
        let (body, mut text, mut copied) = (&self.text.body, String::new(), 0);
        for (range, new) in splices {
            text.extend([&body[copied..range.start], &new]);
            copied = range.end;
        }
        with_constants(&(text + &body[copied..]))
    }

    fn id_key(&self) -> &str {
        self.id_key.as_deref().unwrap_or("id")
    }

    fn first(&self, element: Element) -> Option<&str> {
        (!self.items[element as usize].is_empty()).then(|| self.item(element, 0))
    }

    fn listed<'t>(&self, part: &'t str) -> Vec<&'t str> {
        list(&self.text, part, "").unwrap_or_default()
    }
}

/// Whether `third`, the item after the ends of an edge, stands for `key`.
fn is_weight(key: &str, third: &str) -> bool {
    key == Part::Weights.usual_key() && value::is_number(third)
}

fn pairs(data: &Data) -> impl Iterator<Item = (&str, &str)> {
    data.iter().map(|(key, json)| (&**key, &**json))
}

fn object<'a>(entries: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let entries = entries.into_iter().map(|(key, json)| format!("{}: {json}", json!(key)));
    format!("{{{}}}", Vec::from_iter(entries).join(", "))
}
