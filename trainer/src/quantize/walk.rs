//! Going through a flow with only the values at hand that are still to be read.

use std::collections::HashMap;

use super::progress::Progress;
use crate::Result;
use crate::compile::{Flow, Id, Item};

/// Calls `visit` with each item and with what it gave for that item's inputs, where it gave anything.
pub(super) fn walk<T: Clone>(
    flow: &Flow,
    (step, progress): (&'static str, Progress<'_>),
    mut visit: impl FnMut(Id, &Item, Vec<T>) -> Result<Option<T>>,
) -> Result<()> {
    let items = || flow.items.iter().enumerate();
    let last_reader: HashMap<_, _> =
        items().flat_map(|(id, item)| item.inputs.iter().map(move |&input| (input, id))).collect();
    let mut values = HashMap::<Id, T>::new();
    for (id, item) in items() {
        progress(step, id, flow.items.len());
        let inputs = item.inputs.iter().enumerate().filter_map(|(place, input)| {
            let is_last = last_reader[input] == id && !item.inputs[place + 1..].contains(input);
            if is_last { values.remove(input) } else { values.get(input).cloned() }
        });
        let value = visit(id, item, inputs.collect())?;
        values.extend(value.map(|value| (id, value)));
    }
    progress(step, flow.items.len(), flow.items.len());
    Ok(())
}
