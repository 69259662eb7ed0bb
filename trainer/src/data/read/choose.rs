//! Which of a record's properties become features, targets and ground truth: the options choose.

use super::edge_data::{Part, WAY_OUT};
use super::keep::kept;
use super::keys::{find, same_key};
use super::node_data::{agree, is_node_target};
use super::notes::Owner;
use super::reader::Reader;
use super::record::Record;
use super::sheet::{Fault, Sheet, lacking};
use crate::Result;
use crate::data::edge_list::EdgeList;
use crate::data::graph::NodeIds;
use crate::data::headings::unusual;
use crate::data::names::coded;
use crate::data::value;
use crate::data::{Annotated, Level};
use crate::wording::counted;

impl Reader<'_> {
    /// Notes that an edge has `key`, and tells whether its value is needed.
    pub(super) fn wants_of_edge(&mut self, key: &str) -> bool {
        self.notes.key(Owner::Edge, key, false);
        self.needs_of_edge(key)
    }

    pub(super) fn needs_of_edge(&self, key: &str) -> bool {
        self.options.keeps_documents || self.edge_keys.iter().any(|wanted| same_key(wanted, key))
    }

    /// Adds `record` to the data set.
    pub(super) fn add_record(&mut self, mut record: Record<'_>) -> Result<()> {
        self.gather(&record)?;
        let document = self.options.keeps_documents.then(|| kept(&record, self.options));
        let graph = self.take_edges(&mut record)?;
        let mut graph = self.with_node_data(graph, &record).map_err(|f| record.at_node(f))?;
        self.describe(&mut graph, &record);
        graph.graph.kept = document.map(Box::new);
        graph.graph.ids = NodeIds::Listed(record.ids);
        self.add(graph).map_err(|error| error.at(&record.text.origin))
    }

    fn take_edges(&mut self, record: &mut Record<'_>) -> Result<Annotated> {
        let mut list = EdgeList::default();
        (list.labels, list.label_names) =
            self.edge_part(record, Part::Labels, |sheet, keys, _| {
                let labels = sheet.complete(keys[0], WAY_OUT)?;
                match labels.iter().position(|label| value::is_missing(label.trim())) {
                    Some(item) => Err(Fault { item, message: lacking(keys[0], WAY_OUT) }),
                    None => Ok((coded(labels.into_iter().map(value::category)), 1)),
                }
            })?;
        let names;
        (list.attributes, names) = self.edge_part(record, Part::Attributes, edge_numbers)?;
        agree(&mut self.headings.edge_columns, names).map_err(|fault| record.at_edge(fault))?;
        (list.weights, _) = self.edge_part(record, Part::Weights, |sheet, keys, _| {
            edge_numbers(sheet, keys, Some(1))
        })?;
        record.edge_data = Sheet::default();
        list.ends = std::mem::take(&mut record.edges);
        let directed = record.is_directed(self.options);
        list.is_multigraph = record.pairs_no_edges();
        if directed && record.has_both_kinds() {
            list.two_way = std::mem::take(&mut record.two_way);
        }
        self.graph_of_edges(record.nodes(), list, directed).map_err(|e| e.at(&record.text.origin))
    }

    /// Calls `read` with the keys of `part` that the record has, and the values that an edge has
    /// in earlier graphs.
    fn edge_part<T: Default>(
        &mut self,
        record: &Record<'_>,
        part: Part,
        read: impl FnOnce(&Sheet, &[&str], Option<usize>) -> Result<(T, usize), Fault>,
    ) -> Result<T> {
        let sheet = &record.edge_data;
        let expected = part.expected(self.options).filter(|key| sheet.key(key).is_some());
        let mut wanted = part.keys(self.options, expected.unwrap_or(part.usual_key()));
        if part == Part::Attributes && part.named(self.options).is_empty() {
            let expected = sheet.keys_of(&self.options.expected.headings.edge_columns);
            let expected = expected.map_err(|fault| record.at_edge(fault))?;
            wanted = if expected.is_empty() { wanted } else { expected };
        }
        let keys: Vec<_> = wanted.iter().filter_map(|key| sheet.key(key)).collect();
        keys.iter().for_each(|key| self.notes.key(Owner::Edge, key, true));
        if sheet.items == 0 || wanted.is_empty() {
            return Ok(T::default());
        }
        if let Some(key) = wanted.iter().find(|key| sheet.key(key).is_none()) {
            let fault = || record.at_edge(Fault { item: 0, message: lacking(key, WAY_OUT) });
            if !keys.is_empty() {
                return Err(fault());
            }
            self.edge_findings.lacks(part, fault);
            return Ok(T::default());
        }
        match part {
            Part::Labels => self.headings.keys.edge_label = unusual(keys[0], part.usual_key()),
            Part::Attributes => {}
            Part::Weights => self.headings.keys.edge_weight = unusual(keys[0], part.usual_key()),
        }
        if part != Part::Labels {
            sheet.watch(&keys, Owner::Edge, &mut self.notes);
        }
        let read = |width| read(sheet, &keys, width).map_err(|fault| record.at_edge(fault));
        self.edge_findings.read(self.options, part, read)
    }

    /// Takes the class and the name of `graph` from its properties.
    fn describe(&mut self, graph: &mut Annotated, record: &Record<'_>) {
        record.properties.keys().for_each(|key| self.notes.key(Owner::Graph, key, false));
        let mut take = |key: &str| {
            let (key, (value, _)) = find(&record.properties, key)?;
            self.notes.key(Owner::Graph, key, true);
            Some(value.trim()).filter(|value| !value.is_empty())
        };
        if let Some(class) = self.options.class_key("label").and_then(&mut take) {
            graph.class = value::class(class);
        }
        let chosen = self.options.graph_id.as_deref().and_then(&mut take);
        if let Some(name) = chosen.or(take("name")) {
            graph.graph.name = Some(name.into());
        }
        if self.graph_table.is_some() {
            const LONGEST: usize = 256;
            for (key, value) in record.values() {
                if (1..=LONGEST).contains(&value.trim().len()) {
                    let alias = (self.graphs.len(), value.trim().into());
                    self.aliases.entry(key.clone()).or_default().push(alias);
                }
            }
        }
    }

    /// Takes the targets and the key of the split.
    fn gather(&mut self, record: &Record<'_>) -> Result<()> {
        let (first, sheet) = (self.examples.count, &record.node_data);
        for gathered in self.examples.keys(Level::Graph) {
            let Some((key, (value, offset))) = find(&record.properties, gathered.key) else {
                continue;
            };
            gathered.is_found(&mut self.notes, Owner::Graph, key);
            gathered.set(first, value, |fault| record.text.error_at(*offset, fault))?;
        }
        for gathered in self.examples.keys(Level::Node) {
            let Some(key) = sheet.key(gathered.key) else { continue };
            gathered.is_found(&mut self.notes, Owner::Node, key);
            // Only a table has other commas, and its nodes stand in a file of their own.
            if sheet.commas != value::Commas::List {
                gathered.is_in(&record.text.origin, sheet.commas == value::Commas::Decimal);
            }
            for (item, value) in sheet.by_item(key).into_iter().enumerate() {
                let at = |fault| record.at_node(Fault { item, message: format!(": {fault}") });
                gathered.set(first + item, value.unwrap_or_default(), at)?;
            }
        }
        let is_target =
            |key: &str| sheet.key(key).is_some_and(|key| is_node_target(self.options, sheet, key));
        self.options.check_features(is_target).map_err(|error| error.at(&record.text.origin))
    }
}

/// Rows of numbers, and the names of their columns.
type Named = (Vec<f32>, Vec<String>);

/// The edges' numbers, and how many each has.
fn edge_numbers(
    sheet: &Sheet,
    keys: &[&str],
    expected: Option<usize>,
) -> Result<(Named, usize), Fault> {
    let (numbers, names) = sheet.numbers(keys, "edge", WAY_OUT)?;
    let width = numbers.len() / sheet.items;
    match expected.filter(|&expected| expected != width) {
        Some(expected) => {
            let found = counted(width, "number");
            Err(Fault::in_value(
                0,
                &keys.join(","),
                format!("{found}, where each edge needs {expected}"),
            ))
        }
        None => Ok(((numbers, names), width)),
    }
}
