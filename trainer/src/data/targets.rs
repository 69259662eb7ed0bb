//! What a model is to predict, for each *example*: a graph, or at node level a node. The nodes of
//! all graphs count on in order.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;

pub(crate) use graphcam_runtime::Task;

use super::column::Column;
use super::dataset::Dataset;
use super::options::Level;
use super::value;
use crate::wording::{counted, listed, quoted};
use crate::{Error, Result};

/// More different whole numbers than this are taken for a quantity.
const FEW: usize = 20;

pub(crate) fn in_words(task: Task) -> &'static str {
    match task {
        Task::Classify => "classification",
        Task::MultiLabel => "multi-label classification",
        Task::Regress => "regression",
        _ => "an unknown task",
    }
}

/// The targets as a task reads them. Numbers stand row after row, with NaN where one is missing.
pub(crate) enum Truth {
    Classes(Vec<Option<usize>>),
    Marks(Vec<f32>),
    Numbers(Vec<f32>),
}

impl Truth {
    pub fn task(&self) -> Task {
        match self {
            Self::Classes(_) => Task::Classify,
            Self::Marks(_) => Task::MultiLabel,
            Self::Numbers(_) => Task::Regress,
        }
    }

    /// What `output`, of `width` in all, should say of `example`: 1 or 0 for a class. NaN if that is
    /// not known.
    pub fn value(&self, example: usize, output: usize, width: usize) -> f32 {
        match self {
            Self::Classes(classes) => {
                classes[example].map_or(f32::NAN, |class| (class == output).into())
            }
            Self::Marks(values) | Self::Numbers(values) => values[example * width + output],
        }
    }

    pub fn knows(&self, example: usize, width: usize) -> bool {
        (0..width).any(|output| !self.value(example, output, width).is_nan())
    }
}

/// The task that the values suggest.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub(crate) struct Choice {
    pub task: Task,
    /// It can follow "because".
    pub reason: String,
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, because {}", in_words(self.task), self.reason)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Classes {
    /// Sorted: numerically where all are numbers. A subset has those of the whole.
    pub names: Vec<String>,
    /// For each example.
    pub indices: Vec<Option<usize>>,
}

/// A table with a row for each example.
pub(crate) struct Targets<'d> {
    pub data: &'d Dataset,
    columns: Cow<'d, [Column]>,
}

impl<'d> Targets<'d> {
    /// The keys that the options named; or else the graphs' class; or else `y`.
    pub fn of(data: &'d Dataset) -> Result<Self> {
        let columns = &data.columns;
        if let Some(problem) = &columns.problem {
            return Err(Error::new(problem));
        }
        let columns = match data.level {
            Level::Graph if columns.targets.is_empty() => vec![class_column(data)].into(),
            Level::Graph | Level::Node => Cow::from(&columns.targets),
        };
        if columns.iter().all(|column| column.values.is_empty()) {
            let message = match data.level {
                Level::Graph => {
                    "no graph has a class or a target; give each a \"label\" or a \"y\", or name \
                     another key with --target"
                }
                Level::Node => {
                    "no node has a target; give some a \"y\", or name another key with --target"
                }
            };
            return Err(Error::new(message).at(data.origin()));
        }
        Ok(Self { data, columns })
    }

    pub fn examples(&self) -> usize {
        self.columns[0].cells.len()
    }

    /// Of the columns. A list under `y` gives `y[0]`, `y[1]` and so on.
    pub fn names(&self) -> Vec<&str> {
        self.columns.iter().map(|column| column.name.as_str()).collect()
    }

    /// The value of `example` in each column, as text.
    pub fn row(&self, example: usize) -> impl Iterator<Item = Option<&str>> {
        self.columns.iter().map(move |column| column.value(example))
    }

    /// The examples that have a value in any column, ascending.
    pub fn labelled(&self) -> Vec<usize> {
        let has_value = |&example: &usize| self.row(example).any(|value| value.is_some());
        (0..self.examples()).filter(has_value).collect()
    }

    /// One column of names or of a few whole numbers holds classes, several columns of 0 and 1
    /// hold labels, and other numbers are quantities.
    pub fn choose_task(&self) -> Result<Choice> {
        let choice = |task, reason| Ok(Choice { task, reason });
        let [column] = &self.columns[..] else {
            self.numbers()?;
            let columns =
                format!("the {} ({})", counted(self.columns.len(), "column"), listed(self.names()));
            return match self.marks() {
                Ok(_) => choice(Task::MultiLabel, format!("{columns} hold only 0 and 1")),
                Err(_) => {
                    choice(Task::Regress, format!("{columns} hold numbers other than 0 and 1"))
                }
            };
        };
        let (name, values) = (quoted(&column.name), &column.values);
        let numbers: Vec<_> = values.iter().filter(|text| value::is_number(text)).collect();
        let are_whole = numbers.iter().all(|text| is_whole(text));
        let are_shared = 2 * values.len() <= column.cells.iter().flatten().count();
        // What the user calls a class is one, unless hardly any two graphs share it.
        let is_class = self.data.columns.targets.is_empty();
        // Otherwise a few words among numbers, or many that all differ, are damaged numbers.
        let are_names =
            2 * numbers.len() < values.len() && (is_class || are_shared || values.len() <= FEW);
        let are_few_whole = are_whole && values.len() <= FEW;
        if are_few_whole || are_names || is_class && are_shared {
            let noun = match numbers.len() == values.len() {
                true if are_whole => "whole number",
                true => "repeated value",
                false => "name",
            };
            let reason =
                format!("{name} holds {} ({})", counted(values.len(), noun), listed(values));
            return choice(Task::Classify, reason);
        }
        self.numbers()?;
        let reason = match are_whole {
            true => format!("{name} holds more than {FEW} different whole numbers"),
            false => format!("{name} holds numbers that are not whole"),
        };
        choice(Task::Regress, reason)
    }

    pub fn task_or_chosen(&self, task: Option<Task>) -> Result<Task> {
        task.map_or_else(|| Ok(self.choose_task()?.task), Ok)
    }

    /// The names of the outputs of a model for `task`, and what they should be.
    pub fn truth(&self, task: Task) -> Result<(Vec<String>, Truth)> {
        let columns = self.names().into_iter().map(String::from).collect();
        match task {
            Task::Classify => {
                self.classes().map(|found| (found.names, Truth::Classes(found.indices)))
            }
            Task::MultiLabel => Ok((columns, Truth::Marks(self.marks()?))),
            Task::Regress => Ok((columns, Truth::Numbers(self.numbers()?))),
            _ => Err(Error::new(format!("the task {task:?} is unknown here; update graphcam"))),
        }
    }

    /// For [`Task::Classify`].
    pub fn classes(&self) -> Result<Classes> {
        let [column] = &self.columns[..] else {
            let (count, names) = (self.columns.len(), listed(self.names()));
            let message = format!(
                "classes stand in one column, but the target has {count} ({names}); name one with \
                 --target, or pass --task multi-label or regress"
            );
            return Err(Error::new(message).at(self.data.origin()));
        };
        let indices = column.cells.iter().map(|cell| cell.map(|place| place as usize)).collect();
        Ok(Classes { names: column.values.clone(), indices })
    }

    /// For [`Task::Regress`]: row after row, with NaN where a value is missing.
    pub fn numbers(&self) -> Result<Vec<f32>> {
        self.matrix(|number, _| Ok(number))
    }

    /// For [`Task::MultiLabel`]: as [`numbers`](Self::numbers), which must be 0 or 1.
    pub fn marks(&self) -> Result<Vec<f32>> {
        self.matrix(|number, text| match number {
            0.0 | 1.0 => Ok(number),
            _ => Err(format!(
                "{} is neither 0 nor 1; correct it, or pass --task regress",
                quoted(text)
            )),
        })
    }

    fn matrix(&self, check: impl Fn(f32, &str) -> Result<f32, String>) -> Result<Vec<f32>> {
        let width = self.columns.len();
        let mut matrix = vec![f32::NAN; self.examples() * width];
        for (index, column) in self.columns.iter().enumerate() {
            let has_commas = column.values.iter().any(|text| text.contains(','));
            let read = |text| check(number(text, column.decimal_comma, has_commas)?, text);
            let numbers: Vec<_> = column.values.iter().map(|text| read(text)).collect();
            for (example, cell) in column.cells.iter().enumerate() {
                let Some(number) = cell.map(|place| numbers[place as usize].as_ref()) else {
                    continue;
                };
                matrix[example * width + index] =
                    *number.map_err(|fault| self.data.fault(column, example, fault))?;
            }
        }
        Ok(matrix)
    }
}

impl Dataset {
    /// Adds a column of what a model is to predict: a value for each graph, or for each node of
    /// each graph in order, with `None` where it is missing. It replaces those of another level.
    ///
    /// ```
    /// use graphcam::data::{BuiltIn, Level};
    ///
    /// let data = BuiltIn::Ba2Grid.generate(8, 0);
    /// let sizes: Vec<_> = data.graphs().iter().map(|graph| Some(graph.nodes())).collect();
    /// data.with_target(Level::Graph, "size", sizes)?;
    /// # Ok::<(), graphcam::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// When there is not one value for each.
    pub fn with_target(
        mut self,
        level: Level,
        name: &str,
        values: impl IntoIterator<Item = Option<impl ToString>>,
    ) -> Result<Self> {
        if std::mem::replace(&mut self.level, level) != level {
            (self.columns.targets, self.columns.split_key) = (Vec::new(), None);
        }
        let mut texts = Vec::new();
        let cells = Vec::from_iter(values.into_iter().map(|value| {
            texts.push(Some(value?.to_string()).filter(|text| !value::is_missing(text))?);
            Some(texts.len() as u32 - 1)
        }));
        if cells.len() != self.examples() {
            let (found, due) =
                (counted(cells.len(), "value"), counted(self.examples(), level.noun()));
            let message =
                format!("the target {} has {found} for {due}; give one for each", quoted(name));
            return Err(Error::new(message).at(self.origin()));
        }
        self.columns.problem = None;
        self.columns.targets.push(Column::new(name.into(), &texts, cells));
        Ok(self)
    }

    /// Makes the target the graphs' class, if it is a single column of classes.
    pub(super) fn take_classes_from_target(&mut self) {
        let classes = Targets::of(self).ok().and_then(|targets| {
            targets.choose_task().ok().filter(|choice| choice.task == Task::Classify)?;
            targets.classes().ok()
        });
        if let Some(Classes { names, indices }) = classes {
            self.classes = names;
            self.graphs.iter_mut().zip(indices).for_each(|(graph, class)| graph.class = class);
        }
    }
}

fn class_column(data: &Dataset) -> Column {
    let missing: BTreeSet<_> =
        (0..data.classes.len()).filter(|&c| value::is_missing(&data.classes[c])).collect();
    let cell = |class: usize| {
        (!missing.contains(&class)).then(|| (class - missing.range(..class).count()) as u32)
    };
    let class = &data.columns.class;
    Column {
        name: if class.name.is_empty() { "label".into() } else { class.name.clone() },
        values: data.classes.iter().filter(|name| !value::is_missing(name)).cloned().collect(),
        cells: data.graphs.iter().map(|graph| graph.class.and_then(cell)).collect(),
        ..class.clone()
    }
}

/// Not `1,000`, which may be a thousand.
fn is_whole(text: &str) -> bool {
    !text.contains(',') && value::decimal::<f64>(text).is_some_and(|number| number.fract() == 0.0)
}

/// `has_commas` tells whether any value of the column has one.
fn number(text: &str, decimal_comma: bool, has_commas: bool) -> Result<f32, String> {
    let shown = quoted(text);
    match value::decimal::<f32>(text).or_else(|| value::word(text).map(f32::from)) {
        None => Err(format!(
            "{shown} is not a number; correct it, leave it empty if it is missing, or pass --task \
             classify with one column"
        )),
        Some(_) if text.contains(',') && !decimal_comma => Err(format!(
            "the comma in {shown} is ambiguous; pass --decimal-comma, or write thousands without it"
        )),
        Some(_) if decimal_comma && has_commas && value::may_be_grouped(text) => Err(format!(
            "{shown} stands among decimal commas; write it with a comma, or without the point"
        )),
        Some(number) if number.is_finite() => Ok(number),
        Some(_) => {
            Err(format!("{shown} is not a finite 32-bit number; correct it, or leave it empty"))
        }
    }
}
