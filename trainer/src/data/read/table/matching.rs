//! Which graph each row of a table of graphs means. Ids decide wherever the graphs have any, and a
//! graph's position counts only where they do not.

use std::collections::{BTreeMap, HashMap};

use super::super::folder::{file_name, natural, split_extension};
use super::super::keys::same_key;
use super::super::reader::Reader;
use super::layout::{CLASS_COLUMN, NAME_COLUMN, Table, column, named, plain};
use crate::data::value;
use crate::wording::{listed, quoted};

/// One way to call the graphs.
pub(super) struct Directory {
    /// The graphs' own key, or `None` for their names and positions.
    pub key: Option<String>,
    /// The graph that each name stands for, or `None` where it fits several.
    places: HashMap<String, Option<usize>>,
    /// The first few names, for messages.
    examples: String,
}

impl Directory {
    fn new<'a>(key: Option<&str>, names: impl Iterator<Item = (usize, &'a str)> + Clone) -> Self {
        let mut places = HashMap::new();
        for (index, name) in names.clone() {
            // A file answers to its path and to its name, with or without extension.
            let spellings = [name, file_name(name)]
                .map(|name| [name, name.trim_end_matches(".gz"), split_extension(name).0]);
            let spellings = if key.is_some() { &[name] } else { spellings.as_flattened() };
            for name in spellings {
                let name = if key.is_some() { value::category(name) } else { value::name(name) };
                let place = places.entry(name.into_owned()).or_insert(Some(index));
                *place = place.filter(|&other| other == index);
            }
        }
        Self {
            key: key.map(String::from),
            places,
            examples: listed(names.map(|name| name.1).take(3)),
        }
    }

    /// `Some(None)` where `name` fits several graphs.
    pub fn look_up(&self, name: &str) -> Option<Option<usize>> {
        let name = value::name(name);
        let path = name.replace('\\', "/");
        let spellings = [&*name, path.trim_start_matches("./"), &value::category(&path)];
        spellings.into_iter().find_map(|name| self.places.get(name)).copied()
    }

    /// What follows a name that fits no graph.
    pub fn stranger(&self) -> String {
        let by = self.key.as_deref().map(|key| format!(" by their {}", quoted(key)));
        format!(
            "is not among the graphs, which are called {}{}; correct or remove the row, or name the key or column that tells the graphs apart with --graph-id",
            self.examples,
            by.unwrap_or_default()
        )
    }
}

/// The directories of the graphs that were read, the most trusted first.
pub(super) struct Directories {
    by_key: BTreeMap<String, Directory>,
    by_name: Directory,
    /// A graph without a name answers to its position. `None` if that could contradict an id.
    by_position: Option<Directory>,
}

fn is_id(key: &str) -> bool {
    let key = plain(key);
    key.ends_with("id") && !["valid", "acid", "grid"].iter().any(|word| key.ends_with(word))
        || ["key", "idx", "index", "graph", "number"].contains(&&*key)
}

impl Directories {
    pub fn of(reader: &Reader<'_>) -> Self {
        let graphs = || reader.graphs.iter().map(|graph| graph.graph.name()).enumerate();
        let by_key = reader.aliases.iter().map(|(key, names)| {
            let names = names.iter().map(|(index, name)| (*index, name.as_str()));
            (key.clone(), Directory::new(Some(key), names))
        });
        // Ids that are words in ascending order, such as G0 and G1, or all the same, allow it.
        let allows_positions =
            reader.aliases.iter().filter(|(key, _)| is_id(key)).all(|(_, ids)| {
                let is_harmless = |(index, id): &(usize, String)| {
                    value::whole(id).is_none_or(|id| id == *index as i64)
                };
                ids.iter().all(|id| id.1 == ids[0].1) && ids.len() > 1
                    || ids.iter().all(is_harmless) && ids.is_sorted_by_key(|id| natural(&id.1))
            });
        let numbers: Vec<_> = (0..reader.graphs.len()).map(|index| index.to_string()).collect();
        let positions = graphs().map(|(index, name)| (index, name.unwrap_or(&numbers[index])));
        Self {
            by_key: by_key.collect(),
            by_name: Directory::new(
                None,
                graphs().filter_map(|(index, name)| Some((index, name?))),
            ),
            by_position: allows_positions.then(|| Directory::new(None, positions)),
        }
    }

    /// Those to try for a column called `name`.
    fn ids<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Directory> + use<'a> {
        let name = plain(name);
        let own = self.by_key.iter().find(|(key, _)| plain(key) == name).map(|found| found.1);
        let others = self.by_key.iter().filter(|(key, _)| is_id(key) || same_key(key, "name"));
        let all = own.into_iter().chain([&self.by_name]).chain(others.map(|found| found.1));
        all.filter(|directory| !directory.places.is_empty())
    }

    pub fn knows(&self, name: &str) -> bool {
        self.ids("").chain(&self.by_position).any(|directory| directory.look_up(name).is_some())
    }

    /// The column that names the graphs, and how. `usual` is the one that its header suggests.
    /// Where none fits every row, it is the one that fits most, whose faults are then reported.
    pub fn choose(
        &self,
        reader: &Reader<'_>,
        table: &Table<'_>,
        usual: usize,
    ) -> (usize, &Directory) {
        let (header, options) = (&table.header, reader.options);
        let name = |column: usize| header.get(column).map_or("", String::as_str);
        let chosen = options.graph_id.as_deref().and_then(|key| named(header, key));
        let is_value = |found: usize| {
            let keys = options.target.iter().chain(&options.graph_label).chain(&options.split_key);
            column(&header[found..=found], &CLASS_COLUMN).is_some()
                || keys.into_iter().any(|key| same_key(key, name(found)))
        };
        let mut columns = vec![chosen.unwrap_or(usual)];
        if chosen.is_none() && header.len() > 1 {
            let is_key = |&found: &usize| {
                found != usual
                    && !is_value(found)
                    && (is_id(name(found))
                        || column(&header[found..=found], &NAME_COLUMN).is_some()
                        || self.by_key.keys().any(|key| plain(key) == plain(name(found)))
                        || table.solid().all(|(_, row)| !value::is_number(row.cell(found)))
                        || found == 1 && name(0).is_empty())
            };
            columns.extend((0..header.len()).filter(is_key));
            // Row numbers that pandas or R added say least.
            columns.sort_by_key(|&found| name(found).is_empty());
        }
        let own_key = |found| options.graph_id.as_deref().unwrap_or(name(found));
        let by_id =
            columns.iter().flat_map(|&found| self.ids(own_key(found)).map(move |ids| (found, ids)));
        let first = chosen.unwrap_or(usual);
        let ways: Vec<_> =
            by_id.chain(self.by_position.iter().map(|places| (first, places))).collect();
        let rows = Vec::from_iter(table.rows_again());
        let misses = |&(column, directory): &(usize, &Directory)| {
            let found = rows.iter().filter_map(|row| directory.look_up(row.cell(column))?);
            rows.len() - found.collect::<std::collections::HashSet<_>>().len()
        };
        ways.into_iter().min_by_key(misses).unwrap_or((first, &self.by_name))
    }
}
