//! The named values of a graph's nodes, or of its edges, as text.

use std::collections::BTreeMap;

use super::keys::find;
use super::limits;
use super::notes::{Notes, Owner};
use crate::data::headings::list_of;
use crate::data::value::{self, Commas};
use crate::wording::{counted, quoted};

/// The values of one key. It is sparse, since each item could bring keys of its own.
#[derive(Clone, Default)]
pub(super) struct Values {
    /// One value after another.
    text: String,
    /// Each value's item, and where the value ends in `text`.
    ends: Vec<(u32, usize)>,
    pub default: Option<String>,
}

impl Values {
    /// Each value that was written out, with its item.
    pub fn given(&self) -> impl Iterator<Item = (usize, &str)> {
        self.ends.iter().scan(0, |start, &(item, end)| {
            Some((item as usize, &self.text[std::mem::replace(start, end)..end]))
        })
    }
}

/// What is wrong with one item.
pub(super) struct Fault {
    pub item: usize,
    /// It goes on from the item's name.
    pub message: String,
}

impl Fault {
    pub fn in_value(item: usize, key: &str, fault: impl std::fmt::Display) -> Self {
        Self { item, message: format!(", {}: {fault}", quoted(key)) }
    }
}

#[derive(Clone, Default)]
pub(super) struct Sheet {
    pub items: usize,
    pub columns: BTreeMap<String, Values>,
    pub commas: Commas,
}

impl Sheet {
    /// An empty value counts as none.
    pub fn set(&mut self, item: u32, key: &str, value: &str) {
        if value.trim().is_empty() {
            return;
        }
        let values = match self.columns.get_mut(key) {
            Some(values) => values,
            None => self.columns.entry(key.into()).or_default(),
        };
        values.text.push_str(value);
        values.ends.push((item, values.text.len()));
    }

    /// `key` as the file spells it, if any item has it.
    pub fn key(&self, key: &str) -> Option<&str> {
        find(&self.columns, key).map(|(key, _)| key.as_str())
    }

    pub fn by_item(&self, key: &str) -> Vec<Option<&str>> {
        let values = &self.columns[key];
        let mut dense = vec![values.default.as_deref(); self.items];
        values.given().for_each(|(item, value)| dense[item] = Some(value));
        dense
    }

    /// The value of `key` on each item, all of which must have one.
    pub fn complete(&self, key: &str, way_out: &str) -> Result<Vec<&str>, Fault> {
        let values = self.by_item(key).into_iter().enumerate();
        let missing = |item| Fault { item, message: lacking(key, way_out) };
        values.map(|(item, value)| value.ok_or_else(|| missing(item))).collect()
    }

    /// The keys that hold `columns`, or none if there is not one of them.
    pub fn keys_of(&self, columns: &[String]) -> Result<Vec<&str>, Fault> {
        let key = |name: &String| self.key(name).or_else(|| self.key(list_of(name)?));
        let mut keys = Vec::from_iter(columns.iter().filter_map(key));
        keys.dedup();
        match columns.iter().find(|name| key(name).is_none()).filter(|_| !keys.is_empty()) {
            Some(name) => {
                let message = format!(" has no {}, which the model reads; add it", quoted(name));
                Err(Fault { item: 0, message })
            }
            None => Ok(keys),
        }
    }

    /// The numbers under `keys`, item after item, and a name for each column unless they are just the
    /// list `x`. `noun` is `node` or `edge`.
    pub fn numbers(
        &self,
        keys: &[&str],
        noun: &str,
        way_out: &str,
    ) -> Result<(Vec<f32>, Vec<String>), Fault> {
        let columns = keys.iter().map(|key| self.complete(key, way_out));
        let columns = columns.collect::<Result<Vec<_>, _>>()?;
        let has_decimal_commas = self.commas == Commas::Decimal
            && columns.iter().flatten().any(|text| text.contains(',') && value::is_number(text));
        let (mut numbers, mut widths) = (Vec::new(), vec![None; keys.len()]);
        for item in 0..self.items {
            for ((key, column), width) in keys.iter().zip(&columns).zip(&mut widths) {
                let fault = |fault: String| Fault::in_value(item, key, fault);
                let before = numbers.len();
                let text = self.commas.settle(column[item].trim()).map_err(fault)?;
                if has_decimal_commas && value::may_be_grouped(column[item]) {
                    let text = quoted(&text);
                    return Err(fault(format!(
                        "{text} stands among decimal commas; write it with a comma, or without the point"
                    )));
                }
                value::numbers(&text, &mut numbers).map_err(fault)?;
                let found = numbers.len() - before;
                let expected = *width.get_or_insert(found);
                if found != expected {
                    let found = counted(found, "number");
                    return Err(fault(format!("{found}, where the first {noun} has {expected}")));
                }
                // A GraphML default is written once, but copied to every item.
                limits::check(numbers.len(), limits::BYTES as usize / 4, "attributes")
                    .map_err(|error| fault(error.to_string()))?;
            }
        }
        let named = keys.iter().zip(widths).filter(|_| !matches!(keys, ["x" | "X"]));
        let names = named.flat_map(|(key, width)| {
            let name = move |item| {
                if width == Some(1) { key.to_string() } else { format!("{key}[{item}]") }
            };
            (0..width.unwrap_or(0)).map(name)
        });
        Ok((numbers, names.collect()))
    }

    /// Shows `notes` the text of the [`numbers`](Self::numbers) under `keys`.
    pub fn watch(&self, keys: &[&str], owner: Owner, notes: &mut Notes) {
        for key in keys {
            // The first few mostly show enough, so no list of them all is made unless it must be.
            let values = &self.columns[*key];
            let rows: Box<dyn Iterator<Item = &str>> =
                match values.default.is_none() && values.ends.is_sorted_by(|a, b| a.0 < b.0) {
                    true => Box::new(values.given().map(|(_, value)| value)),
                    false => Box::new(self.by_item(key).into_iter().flatten()),
                };
            notes.watch(owner, key, rows.filter_map(|text| self.commas.settle(text.trim()).ok()));
        }
    }

    /// Items without a value are not marked.
    pub fn mask(&self, key: &str) -> Result<Vec<bool>, Fault> {
        let marks = self.by_item(key).into_iter().enumerate().map(|(item, text)| {
            let truth = text.map_or(Ok(false), |text| value::truth(text.trim()));
            truth.map_err(|fault| Fault::in_value(item, key, fault))
        });
        marks.collect()
    }
}

/// What follows the name of an item without `key`.
pub(super) fn lacking(key: &str, way_out: &str) -> String {
    format!(" has no {}; give it one, or pass {way_out}", quoted(key))
}
