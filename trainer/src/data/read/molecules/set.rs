//! A whole table of molecules as a data set.

use graphcam_chem::{Molecule, Pattern};
use rayon::prelude::*;

use super::super::limits;
use super::super::text::Text;
use super::layout::Layout;
use super::rows::Rows;
use super::targets;
use crate::data::{Dataset, ReadOptions};
use crate::wording::{counted, quoted};
use crate::{Error, Result};

/// So many bad rows are told of one by one.
const SPELLED_OUT: usize = 100;

/// Without its name. A row that is no molecule is left out, with a note.
pub(in crate::data::read) fn read(
    text: &Text,
    layout: Layout,
    options: &ReadOptions,
) -> Result<Dataset> {
    let (origin, recipe) = (&text.origin, options.recipe(&text.origin)?);
    let (mut table, mut rows) =
        (Rows::new(origin, layout, text.body.as_bytes(), options)?, Vec::new());
    for row in table.by_ref() {
        rows.push(row?);
        limits::check(rows.len(), limits::GRAPHS, "molecules").map_err(|error| error.at(origin))?;
    }
    let results: Vec<_> = rows.par_iter().map(|row| row.graph(&recipe)).collect();
    let (all, mut graphs, mut kept, mut faults) = (rows.len(), Vec::new(), Vec::new(), Vec::new());
    for (row, result) in rows.into_iter().zip(results) {
        match result {
            Ok(graph) => {
                graphs.push(graph);
                kept.push(row);
            }
            Err(fault) => faults.push(format!("{origin}:{}: {fault}", row.line)),
        }
    }
    if graphs.is_empty() {
        return Err(match faults.first() {
            Some(first) => Error::new(format!("{first}. No row of the file is a molecule")),
            None => Error::new("it holds no molecule; add a row").at(origin),
        });
    }
    let (columns, is_named) = targets::of(&table, &kept, options)?;
    let mut data = Dataset { origin: origin.clone(), columns, ..recipe.dataset(graphs) };
    if is_named {
        data.take_classes_from_target();
    }
    data.chemistry.iter_mut().for_each(|chemistry| chemistry.skipped = faults.len());
    data.notes.extend(faults.iter().take(SPELLED_OUT).map(|fault| format!("skipped {fault}")));
    if faults.len() > 1 {
        let rest =
            if faults.len() > SPELLED_OUT { "; `graphcam predict` lists them all" } else { "" };
        data.notes.push(format!("skipped {} of {}{rest}", faults.len(), counted(all, "row")));
    }
    for text in options.smarts.iter().filter(|text| Pattern::parse(text).is_ok()) {
        data.notes.push(format!(
            "in --smarts {}, what stands before the first = is taken for the name",
            quoted(text)
        ));
    }
    for pattern in data.graphs[0].masks.keys() {
        if !data.graphs.iter().any(|graph| graph.masks[pattern].contains(&true)) {
            data.notes.push(format!("no molecule has the pattern {}", quoted(pattern)));
        }
    }
    Ok(data)
}

/// The molecule that was typed in place of a file's name; `None` if that is more like a name.
pub(in crate::data::read) fn read_typed(
    source: &str,
    options: &ReadOptions,
) -> Result<Option<Dataset>> {
    let is_formula = |c: char| c.is_ascii_digit() || "BCNOPSFIbcnopslr()=#@+-./\\%".contains(c);
    let outside_brackets =
        source.split('[').map(|part| part.split_once(']').map_or(part, |(_, rest)| rest));
    let is_meant = source.starts_with(|c| "BCNOPSFIcnos[".contains(c))
        && (source.contains(['=', '#', '[', '('])
            && !source.contains(['_', ' '])
            && !has_ending(source)
            || source.contains('1') && outside_brackets.flat_map(str::chars).all(is_formula));
    // Beside a model of molecules, it is a string unless it looks like a path.
    let is_expected = options.featurizer.is_some() && !source.contains(['/', '.']);
    if !is_meant && !is_expected && Molecule::parse(source).is_err() {
        return Ok(None);
    }
    let recipe = options.recipe(&quoted(source))?;
    let graph = recipe
        .graph(source, 0)
        .map_err(|fault| Error::new(format!("{fault}. Nor is there a file of that name")))?;
    Ok(Some(recipe.dataset(vec![graph])))
}

/// As `.csv` is, and no part of a salt.
fn has_ending(source: &str) -> bool {
    source
        .rsplit_once('.')
        .is_some_and(|(_, ending)| ending.chars().all(|c| c.is_ascii_lowercase()))
}
