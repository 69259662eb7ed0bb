//! Which examples are scored, and what the model should say of each.

use std::collections::HashMap;

use crate::data::targets::{Targets, Truth};
use crate::data::{Dataset, Level};
use crate::program::Task;
use crate::wording::listed;
use crate::{Error, ModelFile, Result, TestSplit};

/// The graphs of `data` that were held out when `model` was trained.
///
/// # Errors
///
/// When the model records no split, was trained on other data, or held out nodes.
pub fn test_graphs(model: &ModelFile, data: &Dataset) -> Result<Vec<usize>> {
    recorded_split(model)?.indices(data)
}

/// As [`test_graphs`]; or for a node-level model the nodes, which count on through all graphs.
///
/// # Errors
///
/// When the model records no split, or was trained on other data.
pub fn test_examples(model: &ModelFile, data: &Dataset) -> Result<Vec<usize>> {
    recorded_split(model)?.examples(data)
}

fn recorded_split(model: &ModelFile) -> Result<TestSplit> {
    model.provenance()?.split.ok_or_else(|| {
        Error::new("the model was not trained here, so it records no test split; use --split all")
    })
}

/// The examples that have something to compare the model's outputs with.
pub(crate) fn labelled(model: &ModelFile, data: &Dataset) -> Result<Vec<usize>> {
    let (names, truth) = truth_for(model, data)?;
    Ok((0..data.examples()).filter(|&example| truth.knows(example, names.len())).collect())
}

/// The user's names for the model's outputs.
pub(crate) fn output_names(model: &ModelFile, data: &Dataset) -> Result<Vec<String>> {
    Ok(truth_for(model, data)?.0)
}

/// The user's names for the model's outputs, and what those should be.
pub(super) fn truth_for(model: &ModelFile, data: &Dataset) -> Result<(Vec<String>, Truth)> {
    let runtime = model.runtime();
    let level = if runtime.is_node_level() { Level::Node } else { Level::Graph };
    if level != data.level {
        let noun = level.noun();
        let message =
            format!("the model predicts something of each {noun}; read it with --level {noun}");
        return Err(Error::new(message).at(data.origin()));
    }
    let mut own: Vec<_> = runtime.class_names().map(String::from).collect();
    // A model may know a class whose name also stands for a missing value.
    let by_class = runtime.task() == Task::Classify
        && level == Level::Graph
        && data.columns.targets.is_empty();
    let (names, truth) = match by_class && outputs_named(model, data, data.classes()).is_ok() {
        true => (
            data.classes().to_vec(),
            Truth::Classes(data.graphs().iter().map(|graph| graph.class()).collect()),
        ),
        false => Targets::of(data)?.truth(runtime.task())?,
    };
    let reordered = |values: Vec<f32>| {
        let by_name = own.iter().map(|name| names.iter().position(|known| known == name));
        let in_order = (own.len() == names.len()).then(|| (0..own.len()).collect());
        let columns: Vec<_> = by_name.collect::<Option<_>>().or(in_order).ok_or_else(|| {
            let (own, names) = (listed(&own), listed(&names));
            let message = format!(
                "the model predicts {own}, but the targets are {names}; name its own with --target"
            );
            Error::new(message).at(data.origin())
        })?;
        Ok(values
            .chunks(names.len())
            .flat_map(|row| columns.iter().map(|&column| row[column]))
            .collect())
    };
    let truth = match truth {
        Truth::Marks(values) => Truth::Marks(reordered(values)?),
        Truth::Numbers(values) => Truth::Numbers(reordered(values)?),
        Truth::Classes(classes) => {
            let outputs = outputs_named(model, data, &names)?;
            outputs.iter().zip(&names).for_each(|(&output, name)| own[output].clone_from(name));
            Truth::Classes(classes.into_iter().map(|class| Some(outputs[class?])).collect())
        }
    };
    Ok((own, truth))
}

/// For each of the `classes` of `data`, the model's class of that name.
///
/// A model imported without class names has the classes 0, 1, and so on. If the data has as many
/// under other names, they are matched in sorted order, as PyTorch Geometric numbers them.
fn outputs_named(model: &ModelFile, data: &Dataset, classes: &[String]) -> Result<Vec<usize>> {
    let names: Vec<_> = model.runtime().class_names().collect();
    let places: HashMap<_, _> =
        names.iter().enumerate().rev().map(|(at, &name)| (name, at)).collect();
    let find = |class: &String| places.get(class.as_str()).copied().ok_or_else(|| class.clone());
    let unknown = match classes.iter().map(find).collect() {
        Ok(classes) => return Ok(classes),
        Err(unknown) => unknown,
    };
    let unnamed = names.iter().enumerate().all(|(index, name)| **name == index.to_string());
    if unnamed && names.len() == classes.len() && model.provenance()?.split.is_none() {
        return Ok((0..names.len()).collect());
    }
    let known = listed(&names);
    let message =
        format!("the model has no class {unknown:?} (it has {known}); use data with its classes");
    Err(Error::new(message).at(data.origin()))
}
