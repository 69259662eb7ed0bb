//! The feature encoding and the class names, which a `state_dict` does not hold.

use std::fmt;

use nalgebra::DMatrix;

use super::dense::identity;
use super::settings::Options;
use crate::data::Dataset;
use crate::program::{Builder, Features, Linear, Value};
use crate::{Error, Result};

/// The most combinations of several labels that a model knows, where its data has fewer.
const COMBINATIONS: usize = 256;

/// From a raw node to the model's `x`.
pub(super) struct Encoding {
    features: Features,
    /// Where a node has several labels: the runtime's one-hot column stands for their combination,
    /// and this has, for each, the columns that it sets in `x`.
    columns: Option<LabelColumns>,
}

/// A one-hot block for each of a node's labels, side by side.
struct LabelColumns {
    /// Counted from the first block's start.
    set: Vec<Vec<usize>>,
    widths: Vec<usize>,
}

impl From<Features> for Encoding {
    fn from(features: Features) -> Self {
        Self { features, columns: None }
    }
}

impl Encoding {
    /// `width` numbers on each node, taken as they are.
    pub fn raw(width: usize) -> Self {
        Features { attributes: unscaled(width), ..Features::default() }.into()
    }

    /// A program as far as its `x`.
    pub fn start(&self) -> (Builder, Value) {
        let mut program = Builder::new(self.features.clone().into());
        let mut x = program.features();
        if let Some(LabelColumns { set, widths }) = &self.columns {
            let (first, blocks) = (self.features.attributes.len(), widths.iter().sum::<usize>());
            let width = self.features.width() - set.len() + blocks;
            let weight = DMatrix::from_fn(width, self.features.width(), |row, column| {
                f32::from(match column.checked_sub(first) {
                    None => row == column,
                    Some(label) if label < set.len() => {
                        set[label].iter().any(|place| first + place == row)
                    }
                    Some(_) => row == column - set.len() + blocks,
                })
            });
            x = program.linear(x, &Linear { weight, ..identity(width) });
        }
        program.layer("input", x);
        (program, x)
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.features.fmt(f)?;
        self.columns.as_ref().map_or(Ok(()), |LabelColumns { widths, .. }| {
            write!(f, ", with the label as one-hot blocks of {widths:?} columns")
        })
    }
}

fn unscaled(width: usize) -> Vec<[f32; 2]> {
    vec![Features::UNSCALED; width]
}

/// The `width` features that TUDataset, and the transforms in `options`, make of `like`.
pub(super) fn features(
    width: usize,
    like: Option<&Dataset>,
    options: &Options,
) -> Result<Encoding> {
    if options.constant.is_some_and(|constant| !constant.is_finite()) {
        return Err(Error::new("--constant must be a finite number"));
    }
    let added = Features {
        degrees: options.one_hot_degree.map_or(0, |highest| usize::from(highest) + 1),
        constants: options.constant.iter().len(),
        constant: options.constant.unwrap_or(0.0),
        ..Features::default()
    };
    let Some(rest) = width.checked_sub(added.width()) else {
        return Err(Error::new(format!(
            "the model's input is {width} wide, which is too narrow for {added}; correct \
             --one-hot-degree or --constant"
        )));
    };
    let Some(data) = like else {
        if options.use_node_attr {
            return Err(Error::new("--use-node-attr needs --like DATA"));
        }
        return Ok(Features { attributes: unscaled(rest), ..added }.into());
    };

    let attributes = data.attributes;
    let single = (label_columns(&data.labels).map_err(|error| error.at(data.origin()))?, None);
    let several = several_labels(&data.labels).map_err(|error| error.at(data.origin()))?;
    let several = several.map(|(labels, columns)| (labels, Some(columns)));
    let columns_of = |(labels, columns): &(Vec<String>, Option<LabelColumns>)| {
        columns.as_ref().map_or(labels.len(), |columns| columns.widths.iter().sum())
    };
    let columns = columns_of(several.as_ref().unwrap_or(&single));
    // A model that TUDataset's blocks do not fit may have a column for each combination.
    for choice in several.into_iter().chain([single]) {
        let used = rest.checked_sub(columns_of(&choice));
        let fits = |&used: &usize| used == attributes || used == 0 && !options.use_node_attr;
        if let Some(used) = used.filter(fits) {
            let features = Features { attributes: unscaled(used), labels: choice.0, ..added };
            return Ok(Encoding { features, columns: choice.1 });
        }
    }
    if !options.use_node_attr {
        // A transform with `cat=False` replaces what the data has.
        if rest == 0 {
            return Ok(added.into());
        }
        // TUDataset leaves unlabelled nodes without features, and `Constant()` is the usual remedy.
        if (width, rest, columns) == (1, 1, 0) {
            return Ok(Features { constants: 1, constant: 1.0, ..added }.into());
        }
    }
    let degrees = data
        .graphs()
        .iter()
        .flat_map(|graph| (0..graph.nodes()).map(|node| graph.neighbours(node).len()));
    Err(Error::new(format!(
        "the model's input is {width} wide, but this data's one-hot labels are {columns} wide and its \
         attributes {attributes}{}; give the data of training, and name its transforms with \
         --constant VALUE or --one-hot-degree MAX (the highest degree here is {})",
        if options.use_node_attr { " (--use-node-attr asks for both)" } else { "" },
        degrees.max().unwrap_or(0)
    ))
    .at(data.origin()))
}

/// A whole number, written the plain way.
fn number(label: &str) -> Option<i64> {
    label.parse::<i64>().ok().filter(|number| number.to_string() == label)
}

/// TUDataset has a column for each number from the lowest label to the highest, used or not.
fn span(numbers: impl Iterator<Item = i64> + Clone) -> Result<Vec<i64>> {
    let (Some(lowest), Some(highest)) = (numbers.clone().min(), numbers.max()) else {
        return Ok(Vec::new());
    };
    if highest.abs_diff(lowest) >= u16::MAX.into() {
        return Err(Error::new(format!(
            "its node labels run from {lowest} to {highest}, too many for one-hot columns; renumber them"
        )));
    }
    Ok((lowest..=highest).collect())
}

fn label_columns(labels: &[String]) -> Result<Vec<String>> {
    match labels.iter().map(|label| number(label)).collect::<Option<Vec<_>>>() {
        Some(numbers) => Ok(span(numbers.into_iter())?.iter().map(i64::to_string).collect()),
        None => Ok(labels.to_vec()),
    }
}

/// For labels such as `2, 0`: the combinations to know, and TUDataset's columns for them.
fn several_labels(labels: &[String]) -> Result<Option<(Vec<String>, LabelColumns)>> {
    let rows = labels.iter().map(|label| label.split(", ").map(number).collect());
    let mut rows: Vec<Vec<_>> = rows.collect::<Option<_>>().unwrap_or_default();
    let count = rows.first().map_or(0, Vec::len);
    if count < 2 || rows.iter().any(|row| row.len() != count) {
        return Ok(None);
    }
    let spans = (0..count).map(|block| span(rows.iter().map(|row| row[block])));
    let spans = spans.collect::<Result<Vec<_>>>()?;
    let widths: Vec<_> = spans.iter().map(Vec::len).collect();
    if widths.iter().fold(1, |all: usize, &width| all.saturating_mul(width)) <= COMBINATIONS {
        rows = spans.iter().fold(vec![Vec::new()], |rows, span| {
            let longer = |row: Vec<i64>| span.iter().map(move |&last| [&row, &[last][..]].concat());
            rows.into_iter().flat_map(longer).collect()
        });
    }
    let name = |row: &Vec<i64>| row.iter().map(i64::to_string).collect::<Vec<_>>().join(", ");
    let set = |row: &Vec<i64>| {
        let places = row.iter().zip(&spans).scan(0, |start, (label, span)| {
            Some(std::mem::replace(start, *start + span.len()) + (label - span[0]) as usize)
        });
        places.collect()
    };
    let columns = LabelColumns { set: rows.iter().map(set).collect(), widths };
    Ok(Some((rows.iter().map(name).collect(), columns)))
}

/// Names for a head of `outputs` logits. One logit may stand for two classes.
pub(super) fn classes(
    outputs: usize,
    like: Option<&Dataset>,
    given: &[String],
) -> Result<Vec<String>> {
    let (source, names) = match like {
        Some(data) if given.is_empty() => (data.name(), data.classes()),
        _ => ("--classes", given),
    };
    if let Some((_, name)) =
        names.iter().enumerate().find(|(index, name)| names[..*index].contains(name))
    {
        return Err(Error::new(format!("{source} names {name:?} twice")));
    }
    match names.len() {
        0 => Ok((0..outputs).map(|class| class.to_string()).collect()),
        count if count == outputs || (outputs, count) == (1, 2) => Ok(names.to_vec()),
        _ => Err(Error::new(format!(
            "the head's output is {outputs} wide, but {source} has the classes {}; name one for \
             each logit with --classes",
            names.join(", ")
        ))),
    }
}
