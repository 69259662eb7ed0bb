//! A study's TOML file, and the plan that it stands for.

use std::collections::{BTreeMap, HashSet};
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::{Spanned, Table, Value};

use super::plan::{Configuration, Learner, Plan, Protocol};
use super::source::{Location, Source};
use crate::data::{BuiltIn, ReadOptions};
use crate::train::Settings;
use crate::wording::{listed, quoted};
use crate::{Error, Result};

/// A grid grows as a product, so a slip can ask for more than any machine could list.
const MOST_CONFIGURATIONS: usize = 20_000;
pub(super) const SUBTREE: &str = "wl-subtree";

/// Settings by name, each a value or a list of values to try.
type Grid = BTreeMap<String, Spanned<Value>>;
type Axes = BTreeMap<String, Vec<Value>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    title: Option<String>,
    #[serde(default)]
    protocol: Protocol,
    #[serde(default)]
    seed: u64,
    folds: Option<Spanned<usize>>,
    test: Option<Spanned<f64>>,
    threshold: Option<Spanned<f64>>,
    validation: Option<Spanned<f64>>,
    wl_rounds: Option<Spanned<usize>>,
    #[serde(default)]
    settings: Grid,
    #[serde(default)]
    data: Vec<Spanned<Data>>,
    #[serde(default)]
    grid: Vec<Grid>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Data {
    source: Option<PathBuf>,
    public: Option<PathBuf>,
    name: Option<String>,
    class: Option<Value>,
    #[serde(default)]
    read: ReadOptions,
    #[serde(default)]
    settings: Grid,
}

/// One `[[grid]]`.
struct Variant {
    name: Option<String>,
    /// Empty for all.
    data: Vec<String>,
    axes: Axes,
}

/// The text of a study.
#[derive(Clone, Debug)]
pub(super) struct Text {
    pub origin: String,
    pub contents: String,
    /// What the paths in it are relative to.
    pub folder: PathBuf,
}

impl Text {
    /// The plan and its data. `own` data, if there is any, takes the place of the file's.
    pub fn plan(&self, own: &[Source]) -> Result<(Plan, Vec<Source>)> {
        let file: File = toml::from_str(&self.contents)
            .map_err(|error| self.error(error.span().unwrap_or_default(), error.message()))?;
        let mut plan = self.frame(&file)?;
        let mut sets = Vec::<(Source, Axes)>::new();
        for data in &file.data {
            let source = self.source(data)?;
            if sets.iter().any(|(other, _)| other.name == source.name) {
                let message = format!("{} is here twice; give it a `name`", quoted(&source.name));
                return Err(self.error(data.span(), message));
            }
            sets.push((source, self.axes(&data.get_ref().settings, plan.protocol)?));
        }
        let names: Vec<_> = sets.iter().map(|(source, _)| source.name.as_str()).collect();
        let variants = file.grid.iter().map(|grid| self.variant(grid, &names, plan.protocol));
        let mut variants = variants.collect::<Result<Vec<_>>>()?;
        if variants.is_empty() {
            variants.push(Variant { name: None, data: Vec::new(), axes: Axes::new() });
        }
        if !own.is_empty() {
            sets = own.iter().map(|source| (source.clone(), Axes::new())).collect();
        }

        let common = self.axes(&file.settings, plan.protocol)?;
        let rounds = self.number("wl_rounds", &file.wl_rounds, 0..=32)?.filter(|&n| n > 0);
        for (Source { name, .. }, own_axes) in &sets {
            for variant in variants.iter().filter(|v| v.data.is_empty() || v.data.contains(name)) {
                let layers = [&common, own_axes, &variant.axes];
                let axes = layers.into_iter().flat_map(Axes::clone).collect();
                for mut settings in self.product(&axes, plan.configurations.len())? {
                    if plan.protocol == Protocol::Accuracy {
                        (settings.patience, settings.stop_loss) = (0, 0.0);
                    }
                    let mut variant =
                        variant.name.clone().unwrap_or(settings.architecture.to_string());
                    // A row of the tables must not average a cure with its control.
                    if settings.counter_examples.is_some_and(|copies| copies > 0) {
                        variant += "-cured";
                    }
                    let learner = Learner::Network(Box::new(settings));
                    plan.configurations.push(Configuration::new(name, &variant, learner));
                }
            }
            let baseline = rounds.map(|n| Configuration::new(name, SUBTREE, Learner::Subtree(n)));
            plan.configurations.extend(baseline);
        }
        // Grids may overlap.
        let mut seen = HashSet::new();
        plan.configurations.retain(|configuration| seen.insert(configuration.id.clone()));
        Ok((plan, sets.into_iter().map(|(source, _)| source).collect()))
    }

    /// A plan without configurations.
    fn frame(&self, file: &File) -> Result<Plan> {
        let patterns = file.protocol == Protocol::Patterns;
        for (key, span, suits) in [
            ("test", file.test.as_ref().map(Spanned::span), patterns),
            ("threshold", file.threshold.as_ref().map(Spanned::span), patterns),
            ("validation", file.validation.as_ref().map(Spanned::span), !patterns),
            ("wl_rounds", file.wl_rounds.as_ref().map(Spanned::span), !patterns),
        ] {
            if let Some(span) = span.filter(|_| !suits) {
                let other = if patterns { "accuracy" } else { "patterns" };
                let message = format!("{key} belongs to protocol = \"{other}\"; remove it");
                return Err(self.error(span, message));
            }
        }
        let (folds, held_out) = match patterns {
            true => (5, self.number("test", &file.test, 0.01..=0.9)?.unwrap_or(0.2)),
            false => (10, self.number("validation", &file.validation, 0.0..=0.5)?.unwrap_or(0.1)),
        };
        Ok(Plan {
            title: file.title.clone().unwrap_or_else(|| "A graphcam study".into()),
            protocol: file.protocol,
            seed: file.seed,
            folds: self.number("folds", &file.folds, 2..=100)?.unwrap_or(folds),
            held_out,
            threshold: self.number("threshold", &file.threshold, 0.0..=1.0)?.unwrap_or(0.9),
            configurations: Vec::new(),
        })
    }

    fn source(&self, entry: &Spanned<Data>) -> Result<Source> {
        let data = entry.get_ref();
        let fail = |message| Err(self.error(entry.span(), message));
        let location = match (&data.source, &data.public) {
            (Some(path), None) if BuiltIn::ALL.iter().any(|set| Path::new(set.name()) == path) => {
                Location::Path(path.clone())
            }
            (Some(path), None) => Location::Path(self.folder.join(path)),
            (None, Some(path)) => Location::Public(path.clone()),
            _ => return fail("each [[data]] needs either a `source` or a `public`"),
        };
        let class = match &data.class {
            None => None,
            Some(Value::String(name)) => Some(name.clone()),
            Some(Value::Integer(number)) => Some(number.to_string()),
            Some(_) => return fail("`class` is the name of a class, in quotes"),
        };
        let mut read = data.read.clone();
        for table in [&mut read.node_table, &mut read.graph_table].into_iter().flatten() {
            *table = self.folder.join(&table);
        }
        let mut source = Source::new(location, read, class);
        source.name = data.name.clone().unwrap_or(source.name);
        Ok(source)
    }

    fn variant(&self, grid: &Grid, sets: &[&str], protocol: Protocol) -> Result<Variant> {
        let mut grid = grid.clone();
        let name = grid.remove("name").map(|name| match name.get_ref().as_str() {
            Some(SUBTREE) => Err(self.error(name.span(), "that name is the baseline's; change it")),
            Some(name) => Ok(name.to_owned()),
            None => Err(self.error(name.span(), "`name` is text, in quotes")),
        });
        let mut data = Vec::new();
        if let Some(only) = grid.remove("data") {
            for set in choices(only.get_ref()) {
                let known = set.as_str().filter(|set| sets.contains(set)).ok_or_else(|| {
                    let message = format!("no [[data]] is named {set}; there are {}", listed(sets));
                    self.error(only.span(), message)
                })?;
                data.push(known.to_owned());
            }
        }
        Ok(Variant { name: name.transpose()?, data, axes: self.axes(&grid, protocol)? })
    }

    /// Each value is tried alone, so that an error can name its line.
    fn axes(&self, grid: &Grid, protocol: Protocol) -> Result<Axes> {
        let axis = |(key, given): (&String, &Spanned<Value>)| {
            let fail = |message: String| self.error(given.span(), message);
            if protocol == Protocol::Accuracy && matches!(&key[..], "patience" | "stop_loss") {
                return Err(fail(format!("this protocol runs every epoch; remove {key}")));
            }
            let alone = |value: &Value| settings(Table::from_iter([(key.clone(), value.clone())]));
            let value = given.get_ref();
            // A few settings are lists themselves.
            let values = if alone(value).is_ok() { vec![value.clone()] } else { choices(value) };
            if values.is_empty() {
                return Err(fail(format!("{key} is an empty list; give it a value")));
            }
            values.iter().try_for_each(|value| alone(value).map(drop)).map_err(fail)?;
            Ok((key.clone(), values))
        };
        grid.iter().map(axis).collect()
    }

    fn product(&self, axes: &Axes, so_far: usize) -> Result<Vec<Settings>> {
        let size = axes.values().fold(1_usize, |size, values| size.saturating_mul(values.len()));
        if size.saturating_add(so_far) > MOST_CONFIGURATIONS {
            let message =
                format!("it has over {MOST_CONFIGURATIONS} configurations; shorten its lists");
            return Err(Error::new(message).at(&self.origin));
        }
        let point = |mut index: usize| {
            let table = axes.iter().map(|(key, values)| {
                let value = values[index % values.len()].clone();
                index /= values.len();
                (key.clone(), value)
            });
            settings(table.collect()).map_err(|message| Error::new(message).at(&self.origin))
        };
        (0..size).map(point).collect()
    }

    fn number<T: Copy + PartialOrd + std::fmt::Display>(
        &self,
        key: &str,
        given: &Option<Spanned<T>>,
        range: RangeInclusive<T>,
    ) -> Result<Option<T>> {
        match given {
            Some(given) if !range.contains(given.get_ref()) => {
                let (least, most, value) = (range.start(), range.end(), given.get_ref());
                let message = format!("{key} must be from {least} to {most}, not {value}");
                Err(self.error(given.span(), message))
            }
            _ => Ok(given.as_ref().map(|given| *given.get_ref())),
        }
    }

    fn error(&self, span: Range<usize>, message: impl std::fmt::Display) -> Error {
        let line = self.contents.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1;
        Error::new(message).at(format_args!("{}:{line}", self.origin))
    }
}

fn choices(value: &Value) -> Vec<Value> {
    value.as_array().cloned().unwrap_or_else(|| vec![value.clone()])
}

fn settings(table: Table) -> Result<Settings, String> {
    let settings = table.try_into::<Settings>().map_err(|error| error.message().to_owned())?;
    if settings.task.is_some() {
        return Err("a study always classifies graphs; leave out task".into());
    }
    settings.check().map_err(|error| {
        // The trainer spells a setting as an option of the command line.
        let message = error.to_string();
        let (option, rest) = message.split_once(' ').unwrap_or_default();
        format!("{} {rest}", option.trim_start_matches('-').replace('-', "_"))
    })?;
    Ok(settings)
}
