//! Which values of a record's nodes become labels, attributes and masks.

use super::keys::{find, same_key};
use super::notes::Owner;
use super::reader::Reader;
use super::record::Record;
use super::sheet::{Fault, Sheet};
use crate::data::headings::unusual;
use crate::data::{Annotated, ReadOptions, value};
use crate::wording::listed;

impl Reader<'_> {
    pub(super) fn with_node_data(
        &mut self,
        graph: Annotated,
        record: &Record<'_>,
    ) -> Result<Annotated, Fault> {
        let sheet = &record.node_data;
        sheet.columns.keys().for_each(|key| self.notes.key(Owner::Node, key, false));
        let mut graph = self.with_labels(graph, record)?;
        let keys = self.attribute_keys(sheet)?;
        let (numbers, names) = sheet.numbers(&keys, "node", "--no-node-attributes")?;
        agree(&mut self.headings.node_columns, names)?;
        graph = graph.with_attributes(numbers);
        for (pattern, key) in self.options.mask_keys() {
            if let Some(key) = sheet.key(key) {
                self.notes.key(Owner::Node, key, true);
                graph = graph.with_mask(pattern, sheet.mask(key)?);
            }
        }
        keys.iter().for_each(|key| self.notes.key(Owner::Node, key, true));
        sheet.watch(&keys, Owner::Node, &mut self.notes);
        Ok(graph)
    }

    fn with_labels(&mut self, graph: Annotated, record: &Record<'_>) -> Result<Annotated, Fault> {
        let (options, sheet) = (self.options, &record.node_data);
        let expected = options.expected.headings.keys.node_label.as_deref();
        let usual = expected.filter(|key| sheet.key(key).is_some()).unwrap_or("label");
        let Some(key) = options.label_key(usual) else { return Ok(graph) };
        if let Some(key) = feature(options, sheet, key) {
            self.headings.keys.node_label = unusual(key, "label");
            self.notes.key(Owner::Node, key, true);
            let labels = sheet.complete(key, "--no-node-labels")?;
            return Ok(graph.with_labels(labels.into_iter().map(value::category)));
        }
        if options.node_label.is_some() {
            if !same_key(key, options.node_id.as_deref().unwrap_or("id")) {
                return Ok(graph);
            }
            self.notes.key(Owner::Node, key, true);
        } else if self.headings.log.is_some() && options.expected.headings.log.is_none() {
            self.notes.say("each node's id is also its label; --no-node-labels leaves that out");
        } else if !options.expected.labels_are_ids {
            return Ok(graph);
        }
        let labels = record.ids.iter().map(|id| value::category(&id.to_string()).into_owned());
        Ok(graph.with_labels(labels))
    }

    /// Those that the user names, or else those of a model or a sensor log, or else `x`.
    pub(super) fn attribute_keys<'s>(&self, sheet: &'s Sheet) -> Result<Vec<&'s str>, Fault> {
        let options = self.options;
        if options.node_attributes.is_empty() && !options.no_node_attributes {
            for columns in [&options.expected.headings.node_columns, &self.readings] {
                let keys = sheet.keys_of(columns)?;
                if !keys.is_empty() {
                    return Ok(keys);
                }
            }
            // Gephi and d3 keep the place of a node in its picture as `x` and `y`.
            let is_layout = feature(options, sheet, "y").is_some()
                && find(&sheet.columns, "x")
                    .is_some_and(|(_, x)| x.given().all(|(_, x)| value::is_number(x.trim())));
            if is_layout {
                return Ok(Vec::new());
            }
        }
        let keys = options.attribute_keys("x").into_iter();
        Ok(keys.filter_map(|key| feature(options, sheet, key)).collect())
    }
}

/// `key` as `sheet` spells it, if a model may read it.
fn feature<'s>(options: &ReadOptions, sheet: &'s Sheet, key: &str) -> Option<&'s str> {
    sheet.key(key).filter(|key| !is_node_target(options, sheet, key))
}

/// Whether `key`, as `sheet` spells it, is the nodes' target.
pub(super) fn is_node_target(options: &ReadOptions, sheet: &Sheet, key: &str) -> bool {
    options.node_targets().iter().any(|target| sheet.key(target) == Some(key))
}

/// Holds the `names` of one graph's columns against those of the `first`.
pub(super) fn agree(first: &mut Vec<String>, names: Vec<String>) -> Result<(), Fault> {
    let is_same =
        || first.len() == names.len() && first.iter().zip(&names).all(|(a, b)| same_key(a, b));
    if first.is_empty() {
        *first = names;
    } else if !names.is_empty() && !is_same() {
        let (names, first) = (listed(names), listed(first));
        let message = format!(
            " has the numbers {names}, where the first graph has {first}; give all the same"
        );
        return Err(Fault { item: 0, message });
    }
    Ok(())
}
