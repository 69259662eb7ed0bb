//! Gathers the targets and the key of the split, which may come from several files.

use std::collections::HashMap;

use super::keys::USUAL_TARGET;
use super::limits;
use super::notes::{Notes, Owner};
use crate::data::column::{Column, Columns};
use crate::data::{Level, ReadOptions, value};
use crate::wording::{counted, quoted};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    NamedTarget,
    /// Its faults do not stop the reading, since it may not be needed.
    UsualTarget,
    SplitKey,
}

/// The values of one key.
pub(super) struct Gathered<'o> {
    pub key: &'o str,
    pub role: Role,
    /// The key as the source spells it, once it has been found.
    found: Option<String>,
    file: Option<String>,
    decimal_comma: bool,
    places: HashMap<String, u32>,
    /// The items of each value: more than one where it is a list.
    width: Option<usize>,
    /// Example after example, up to the last that has a value.
    cells: Vec<Option<u32>>,
    fault: Option<Error>,
}

impl Gathered<'_> {
    pub fn is_target(&self) -> bool {
        self.role != Role::SplitKey
    }

    /// Tells that the source has the key, spelled so.
    pub fn is_found(&mut self, notes: &mut Notes, owner: Owner, key: &str) {
        // Whether a graph's `y` is used shows only at the end.
        notes.key(owner, key, self.role != Role::UsualTarget || owner == Owner::Node);
        self.found.get_or_insert_with(|| key.into());
    }

    /// Tells that the values stand in a file of their own.
    pub fn is_in(&mut self, file: &str, decimal_comma: bool) {
        self.file = Some(file.into());
        self.decimal_comma |= decimal_comma;
    }

    /// Takes one value, or a list in brackets or with `, `. `at` places an error.
    pub fn set(&mut self, example: usize, text: &str, at: impl Fn(String) -> Error) -> Result<()> {
        let text = text.trim();
        let is_item = |item: &str| value::is_number(item) || value::is_missing(item);
        let is_list = text.starts_with('[') && text.ends_with(']')
            || text.contains(", ") && text.split(',').map(str::trim).all(is_item);
        if !is_list || !self.is_target() {
            return self.set_items(example, &[text], at);
        }
        // PyG keeps several targets as a matrix of one row.
        let mut inner = text;
        while let Some(rest) = inner.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            inner = rest.trim();
        }
        let items: Vec<_> = match inner.contains(',') {
            true => inner.split(',').collect(),
            false => inner.split_whitespace().collect(),
        };
        let items =
            items.into_iter().map(|item| match item.trim_matches(['[', ']', ' ', '\t', '\n']) {
                "None" => "",
                item => item.trim_matches(['"', '\'']),
            });
        self.set_items(example, &items.collect::<Vec<_>>(), at)
    }

    pub fn set_items(
        &mut self,
        example: usize,
        items: &[&str],
        at: impl Fn(String) -> Error,
    ) -> Result<()> {
        if self.fault.is_some() || items.iter().all(|item| value::is_missing(item)) {
            return Ok(());
        }
        let width = *self.width.get_or_insert(items.len());
        if items.len() != width {
            let (key, found) = (quoted(self.key), counted(items.len(), "value"));
            return self.fail(at(format!(
                "{key} has {found}, where it had {width} before; write nan or null for one that is missing"
            )));
        }
        if let Err(error) = self.reach(example + 1) {
            return self.fail(at(error.to_string()));
        }
        for (cell, item) in self.cells[example * width..].iter_mut().zip(items) {
            let next = self.places.len() as u32;
            let place = || *self.places.entry(value::category(item).into()).or_insert(next);
            *cell = (!value::is_missing(item)).then(place);
        }
        Ok(())
    }

    /// Gives `fault` back, or keeps it for when the target is needed.
    pub fn fail(&mut self, fault: Error) -> Result<()> {
        match self.role {
            Role::NamedTarget | Role::SplitKey => return Err(fault),
            Role::UsualTarget => self.fault = Some(fault),
        }
        Ok(())
    }

    /// Makes room for `examples`. One long list would otherwise claim as much for each.
    fn reach(&mut self, examples: usize) -> Result<()> {
        let cells = examples.saturating_mul(self.width.unwrap_or(1));
        limits::check(cells, limits::BYTES as usize / 8, "values of targets")?;
        self.cells.resize(cells.max(self.cells.len()), None);
        Ok(())
    }

    fn columns(mut self, examples: usize, origin: &str) -> Result<Vec<Column>> {
        self.fault.take().map_or(Ok(()), Err)?;
        self.reach(examples).map_err(|error| error.at(origin))?;
        let mut values = vec![String::new(); self.places.len()];
        self.places.into_iter().for_each(|(value, place)| values[place as usize] = value);
        let (key, width) = (self.found.as_deref().unwrap_or(self.key), self.width.unwrap_or(1));
        let column = |item| {
            let name = if width == 1 { key.into() } else { format!("{key}[{item}]") };
            let cells = self.cells.iter().skip(item).step_by(width).copied().collect();
            let (file, decimal_comma) = (self.file.clone(), self.decimal_comma);
            Column { file, decimal_comma, ..Column::new(name, &values, cells) }
        };
        Ok((0..width).map(column).collect())
    }
}

pub(super) struct Examples<'o> {
    level: Level,
    /// Of the graphs that are complete.
    pub count: usize,
    keys: Vec<Gathered<'o>>,
    /// Where the graphs' class comes from.
    pub class: Column,
}

impl<'o> Examples<'o> {
    pub fn new(options: &'o ReadOptions) -> Self {
        let named = options.target.iter().map(|key| (key.as_str(), Role::NamedTarget));
        let usual = options.target.is_empty().then_some((USUAL_TARGET, Role::UsualTarget));
        let split = options.split_key.as_deref().map(|key| (key, Role::SplitKey));
        let decimal_comma = options.decimal_comma;
        let keys = named.chain(usual).chain(split).map(|(key, role)| {
            let (found, file, places, width, cells, fault) = Default::default();
            Gathered { key, role, found, file, decimal_comma, places, width, cells, fault }
        });
        let name = options.graph_label.clone().unwrap_or_default();
        let class = Column { name, decimal_comma, ..Column::default() };
        Self { level: options.level, count: 0, keys: keys.collect(), class }
    }

    /// Counts the examples of one more graph.
    pub fn end_graph(&mut self, nodes: usize) {
        self.count += match self.level {
            Level::Graph => 1,
            Level::Node => nodes,
        };
    }

    /// The keys to look for in a graph's own data, or in that of its nodes.
    pub fn keys(&mut self, level: Level) -> &mut [Gathered<'o>] {
        if level == self.level { &mut self.keys } else { &mut [] }
    }

    pub fn finish(self, origin: &str, has_classes: bool, notes: &mut Notes) -> Result<Columns> {
        let mut columns = Columns { class: self.class, ..Columns::default() };
        for gathered in self.keys {
            match gathered.role {
                Role::NamedTarget => columns.targets.extend(gathered.columns(self.count, origin)?),
                Role::SplitKey => columns.split_key = gathered.columns(self.count, origin)?.pop(),
                Role::UsualTarget if self.level == Level::Graph && has_classes => {}
                Role::UsualTarget => {
                    let Some(key) = &gathered.found else { continue };
                    notes.key(Owner::of(self.level), key, true);
                    match gathered.columns(self.count, origin) {
                        Ok(targets) => columns.targets = targets,
                        Err(fault) => {
                            notes.left_out.push(format!("left out the targets: {fault}"));
                            columns.problem = Some(fault.to_string());
                        }
                    }
                }
            }
        }
        Ok(columns)
    }
}
