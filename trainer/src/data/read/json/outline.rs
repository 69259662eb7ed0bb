//! One graph of node-link JSON as its text has it: what stands where, and under which keys.

use std::ops::Range;

use foldhash::HashMap;
use graphcam_runtime::Direction;

use super::super::constants::without_constants;
use super::super::reader::Reader;
use super::super::sheet::Sheet;
use super::super::text::Text;
use super::graphs::{Slices, record};
use super::values::Object;
use crate::Result;
use crate::data::graph::NodeIds;
use crate::data::{Element, Graph, MOTIF, ReadOptions};

/// Each pair in it is indexed by [`Element`].
pub(crate) struct Outline {
    /// With ids and ground truth, and without features.
    pub graph: Graph,
    /// Of each edge that is listed.
    pub ends: Vec<[u32; 2]>,
    pub(super) text: Text,
    pub(super) options: ReadOptions,
    pub(super) lists: [Range<usize>; 2],
    pub(super) items: [Vec<Range<usize>>; 2],
    pub(super) end_places: Vec<[Range<usize>; 2]>,
    /// The key of the ids, unless the reader had to infer how edges name their nodes.
    pub(super) id_key: Option<String>,
    sheets: [Sheet; 2],
    pairs_no_edges: bool,
}

impl Outline {
    /// Besides the masks that `options` name, each key `gt_NAME` marks the pattern `NAME`.
    pub fn of(json: &str, options: &ReadOptions) -> Result<Self> {
        let options = ReadOptions { keeps_documents: true, ..options.clone() };
        let text = Text { origin: String::new(), body: json.trim().into() };
        let text = without_constants(&text).unwrap_or(text);
        let (record, slices) = record(&mut Reader::new("", &options), &text, &text.body)?;

        let is_directed = record.is_directed(&options);
        let direction = if is_directed { Direction::Directed } else { Direction::Undirected };
        let mut graph = Graph::from_edges(record.nodes(), &record.edges, direction)?;
        let sheet = &record.node_data;
        let prefixed =
            sheet.columns.keys().filter_map(|key| Some((key.strip_prefix("gt_")?, &**key)));
        for (pattern, key) in prefixed.filter(|(name, _)| *name != MOTIF).chain(options.mask_keys())
        {
            let mask = sheet.key(key).and_then(|key| sheet.mask(key).ok());
            graph.masks.extend(mask.map(|mask| (pattern.into(), mask)));
        }

        let range = |part: &str| text.range(part);
        let Slices { lists, items, ends, naming } = slices;
        let pairs_no_edges = record.pairs_no_edges();
        graph.ids = NodeIds::Listed(record.ids);
        Ok(Self {
            graph,
            lists: lists.map(range),
            items: items.map(|items| items.into_iter().map(range).collect()),
            end_places: ends.into_iter().map(|ends| ends.map(range)).collect(),
            id_key: naming.key.filter(|key| key == options.node_id.as_deref().unwrap_or("id")),
            ends: record.edges,
            sheets: [record.node_data, record.edge_data],
            pairs_no_edges,
            text,
            options,
        })
    }

    /// The edges, each with the places at which it is listed. An undirected one may be listed once
    /// in each direction.
    pub fn edges(&self) -> Vec<Vec<usize>> {
        let (mut edges, mut unpaired) = (Vec::<Vec<_>>::new(), HashMap::<_, Vec<usize>>::default());
        let may_pair = !self.graph.is_directed() && !self.pairs_no_edges;
        for (place, &[from, to]) in self.ends.iter().enumerate() {
            let partners = unpaired.get_mut(&[to, from]).filter(|_| may_pair && from != to);
            match partners.filter(|partners| !partners.is_empty()) {
                Some(partners) => edges[partners.remove(0)].push(place),
                None => {
                    unpaired.entry([from, to]).or_default().push(edges.len());
                    edges.push(vec![place]);
                }
            }
        }
        edges
    }

    pub fn has(&self, element: Element, key: &str) -> bool {
        self.sheets[element as usize].key(key).is_some()
    }

    /// What each node or listed edge has under `key`, a string without its quotes.
    pub fn values(&self, element: Element, key: &str) -> Vec<Option<&str>> {
        let sheet = &self.sheets[element as usize];
        sheet.key(key).map_or_else(|| vec![None; sheet.items], |key| sheet.by_item(key))
    }

    /// The JSON under a key of the outermost object.
    pub fn property(&self, key: &str) -> Option<&str> {
        self.object(&self.text.body)?.written(key)
    }

    /// `part` is a slice of the text.
    pub(super) fn object<'t>(&self, part: &'t str) -> Option<Object<'t>> {
        Object::parse(&self.text, part, "").ok()
    }

    pub(super) fn item(&self, element: Element, place: usize) -> &str {
        &self.text.body[self.items[element as usize][place].clone()]
    }
}
