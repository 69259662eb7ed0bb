//! The user's names for labels and classes.

use std::collections::{BTreeSet, HashMap};

use graphcam_runtime::Label;

use crate::wording::quoted;

/// The code of each of `labels`, and the names among them.
pub(super) fn coded(
    labels: impl IntoIterator<Item = impl AsRef<str>>,
) -> (Vec<Label>, BTreeSet<String>) {
    let (mut codes, mut names) = (Vec::new(), BTreeSet::new());
    for label in labels {
        let name = label.as_ref();
        if !names.contains(name) {
            names.insert(name.into());
        }
        codes.push(Label::named(name));
    }
    (codes, names)
}

/// The runtime knows a label by a hash of its name. `noun` is `node` or `edge`.
pub(super) fn check_codes<'a>(
    labels: impl IntoIterator<Item = &'a String>,
    noun: &str,
    way_out: &str,
) -> Result<(), String> {
    let mut names = HashMap::new();
    for name in labels {
        if let Some(other) = names.insert(Label::named(name), name).filter(|&other| other != name) {
            let (name, other) = (quoted(name), quoted(other));
            return Err(format!(
                "the {noun} labels {other} and {name} happen to have the same code; rename one, \
                 or pass {way_out}"
            ));
        }
    }
    Ok(())
}

/// Numerically where all are numbers.
pub(super) fn sorted(names: BTreeSet<String>) -> Vec<String> {
    let mut names = Vec::from_iter(names);
    let number = |name: &String| name.parse::<f64>().ok().filter(|number| number.is_finite());
    if names.iter().all(|name| number(name).is_some()) {
        names.sort_by(|a, b| number(a).partial_cmp(&number(b)).expect("finite numbers"));
    }
    names
}
