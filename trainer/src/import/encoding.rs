//! The feature encoding and the class names, which a `state_dict` does not hold.

use super::Options;
use crate::data::Dataset;
use crate::program::Features;
use crate::{Error, Result};

/// `width` numbers on each node, taken as they are.
pub(super) fn raw(width: usize) -> Features {
    Features { attributes: vec![Features::UNSCALED; width], ..Features::default() }
}

/// The `width` features that TUDataset, and the transforms in `options`, make of `like`.
pub(super) fn features(
    width: usize,
    like: Option<&Dataset>,
    options: &Options,
) -> Result<Features> {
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
        return Ok(Features { attributes: raw(rest).attributes, ..added });
    };

    let labels = label_columns(&data.labels).map_err(|error| error.at(data.origin()))?;
    let (columns, attributes) = (labels.len(), data.attributes);
    if rest == columns + attributes {
        return Ok(Features { attributes: raw(attributes).attributes, labels, ..added });
    }
    if !options.use_node_attr {
        if rest == columns {
            return Ok(Features { labels, ..added });
        }
        // A transform with `cat=False` replaces what the data has.
        if rest == 0 {
            return Ok(added);
        }
        // TUDataset leaves unlabelled nodes without features, and `Constant()` is the usual remedy.
        if (width, rest, columns) == (1, 1, 0) {
            return Ok(Features { constants: 1, constant: 1.0, ..added });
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

/// TUDataset has a column for each number from the lowest label to the highest, used or not.
fn label_columns(labels: &[String]) -> Result<Vec<String>> {
    let number =
        |label: &String| label.parse::<i64>().ok().filter(|number| number.to_string() == *label);
    let numbers: Vec<_> = labels.iter().map(number).collect::<Option<_>>().unwrap_or_default();
    let (Some(&lowest), Some(&highest)) = (numbers.iter().min(), numbers.iter().max()) else {
        return Ok(labels.to_vec());
    };
    if highest.abs_diff(lowest) >= u16::MAX.into() {
        return Err(Error::new(format!(
            "its node labels run from {lowest} to {highest}, too many for one-hot columns; renumber them"
        )));
    }
    Ok((lowest..=highest).map(|label| label.to_string()).collect())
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
