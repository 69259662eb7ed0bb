//! Splits for training and testing. The random ones are seeded, and keep the proportions of the
//! classes.
//!
//! ```
//! use graphcam::data::{BuiltIn, split};
//!
//! let data = BuiltIn::Ba2Grid.generate(100, 0);
//! let all: Vec<usize> = (0..100).collect();
//! let outer = split::hold_out(&data, &all, 0.2, 7);
//! assert_eq!((outer.kept.len(), outer.held_out.len()), (80, 20));
//! let folds = split::k_fold(&data, &outer.kept, 5, 7)?;
//! assert!(folds.iter().all(|fold| fold.held_out.len() == 16));
//! # Ok::<(), graphcam::Error>(())
//! ```

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::column::Column;
use super::dataset::Dataset;
use super::seeded::Seeded;
use super::targets::{Targets, Task};
use crate::wording::{counted, quoted};
use crate::{Error, Result};

/// Two disjoint, ascending lists of indices into a data set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Split {
    /// The graphs to fit on.
    pub kept: Vec<usize>,
    /// The graphs to test or validate on.
    pub held_out: Vec<usize>,
}

impl Split {
    fn of(graphs: impl Iterator<Item = (usize, bool)>) -> Self {
        let mut split = Self::default();
        for (index, held) in graphs {
            (if held { &mut split.held_out } else { &mut split.kept }).push(index);
        }
        split.kept.sort_unstable();
        split.held_out.sort_unstable();
        split
    }
}

/// Holds out `fraction` of each class among `indices`, but never a class's last graph. Of very
/// few graphs, none may be held out.
///
/// # Panics
///
/// When an index is past the last graph.
pub fn hold_out(data: &Dataset, indices: &[usize], fraction: f64, seed: u64) -> Split {
    hold_out_of_each(shuffled(indices, |index| data.graphs[index].class, seed), fraction)
}

fn hold_out_of_each(classes: impl Iterator<Item = Vec<usize>>, fraction: f64) -> Split {
    let (mut seen, mut held) = (0, 0);
    Split::of(classes.flat_map(|class| {
        // Rounding the running total keeps many small classes from all rounding the same way.
        seen += class.len();
        let due = (seen as f64 * fraction).round() as usize;
        let share = due.saturating_sub(held).min(class.len() - 1);
        held += share;
        class.into_iter().enumerate().map(move |(rank, index)| (index, rank < share))
    }))
}

/// Splits `indices` in `folds` ways, so that each graph is held out once.
///
/// # Errors
///
/// When there are fewer than two folds, or fewer graphs than folds.
///
/// # Panics
///
/// When an index is past the last graph.
pub fn k_fold(data: &Dataset, indices: &[usize], folds: usize, seed: u64) -> Result<Vec<Split>> {
    if folds < 2 || folds > indices.len() {
        let (graphs, folds) = (counted(indices.len(), "graph"), counted(folds, "fold"));
        let message = format!(
            "cannot split {graphs} into {folds}; cross-validation needs at least 2 folds, and a \
             graph for each"
        );
        return Err(Error::new(message).at(data.origin()));
    }
    let dealt: Vec<_> =
        shuffled(indices, |index| data.graphs[index].class, seed).flatten().collect();
    let fold = |fold| {
        Split::of(dealt.iter().enumerate().map(|(rank, &index)| (index, rank % folds == fold)))
    };
    Ok((0..folds).map(fold).collect())
}

/// Each class in a seeded order. Those without one count as one more class. The order of `indices` does not matter.
fn shuffled(
    indices: &[usize],
    class_of: impl Fn(usize) -> Option<usize>,
    seed: u64,
) -> impl Iterator<Item = Vec<usize>> {
    let mut classes = BTreeMap::<_, Vec<_>>::new();
    for &index in indices {
        classes.entry(class_of(index)).or_default().push(index);
    }
    let mut random = Seeded::new(seed);
    classes.into_values().map(move |mut class| {
        class.sort_unstable();
        random.shuffle(&mut class);
        class
    })
}

/// Disjoint, ascending lists of examples: see [`Targets`]. Those without a target are in none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Parts {
    pub train: Vec<usize>,
    pub validation: Vec<usize>,
    pub test: Vec<usize>,
}

/// The shares of the examples that are not trained on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shares {
    pub validation: f64,
    pub test: f64,
}

impl Shares {
    pub fn check(self) -> Result<()> {
        let Self { validation, test } = self;
        if test >= 0.0 && validation >= 0.0 && test + validation < 1.0 {
            return Ok(());
        }
        Err(Error::new(format!(
            "--test and --validation are shares, such as 0.2 and 0.1, whose sum is below 1; not \
             {test} and {validation}"
        )))
    }
}

/// A sentence if the `part` of a split, which holds `found` of `all` examples, is far from its `share`:
/// empty, or off by a whole example and by a quarter of the share or five points.
pub(crate) fn far_from_share(
    part: &str,
    share: f64,
    [found, all]: [usize; 2],
    noun: &str,
) -> Option<String> {
    let gap = (found as f64 - share * all as f64).abs();
    let is_far = gap >= 1.0 && gap > (share / 4.0).min(0.05) * all as f64;
    (is_far || found == 0 && share > 0.0).then(|| {
        let [asked, got] = [share, found as f64 / all as f64].map(|x| (1e3 * x).round() / 10.0);
        let all = counted(all, noun);
        format!("the {part} part of the split holds {found} of {all} ({got}%), far from the {asked}% asked for")
    })
}

/// Holds out `shares` of each class, or of all examples where the task has no classes. For the
/// graphs' classes, that is [`hold_out`] twice.
pub(crate) fn at_random(
    targets: &Targets<'_>,
    task: Task,
    shares: Shares,
    seed: u64,
) -> Result<Parts> {
    shares.check()?;
    let classes = match task == Task::Classify {
        true => targets.classes()?.indices,
        false => vec![None; targets.examples()],
    };
    let hold_out = |examples: &[usize], fraction| {
        hold_out_of_each(shuffled(examples, |example| classes[example], seed), fraction)
    };
    let outer = hold_out(&targets.labelled(), shares.test);
    let inner = hold_out(&outer.kept, shares.validation / (1.0 - shares.test));
    Ok(Parts { train: inner.kept, validation: inner.held_out, test: outer.held_out })
}

/// The parts that the data names under [`split_key`](super::ReadOptions::split_key).
pub(crate) fn by_column(targets: &Targets<'_>) -> Result<Parts> {
    let (data, column) = (targets.data, split_key(targets.data)?);
    let mut parts = Parts::default();
    for example in targets.labelled() {
        let Some(value) = column.value(example) else { continue };
        match &*value.to_lowercase() {
            "train" => parts.train.push(example),
            "val" | "valid" | "validation" => parts.validation.push(example),
            "test" => parts.test.push(example),
            _ => {
                let message = format!(
                    "{} names no part; write train, valid, test or nothing, or split by group:{}",
                    quoted(value),
                    column.name
                );
                return Err(data.fault(column, example, &message));
            }
        }
    }
    if parts.train.is_empty() {
        let (noun, key) = (data.level.noun(), quoted(&column.name));
        let message = format!("no {noun} with a target has \"train\" under {key}; mark some");
        return Err(Error::new(message).at(column.file.as_deref().unwrap_or(data.origin())));
    }
    Ok(parts)
}

/// Keeps together the examples with the same value under
/// [`split_key`](super::ReadOptions::split_key). The parts come as near to `shares` as whole groups
/// in a seeded order allow, and a part with a share has at least one.
pub(crate) fn by_groups(targets: &Targets<'_>, shares: Shares, seed: u64) -> Result<Parts> {
    shares.check()?;
    let (data, column) = (targets.data, split_key(targets.data)?);
    let (examples, mut groups) = (targets.labelled(), vec![Vec::new(); column.values.len()]);
    for &example in &examples {
        let missing = || data.fault(column, example, "it is in no group; name one");
        groups[column.cells[example].ok_or_else(missing)? as usize].push(example);
    }
    groups.retain(|group| !group.is_empty());
    let shares = [shares.test, shares.validation];
    let needed = 1 + shares.iter().filter(|&&share| share > 0.0).count();
    if groups.len() < needed {
        let (key, found) = (quoted(&column.name), counted(groups.len(), "group"));
        let message = format!(
            "{key} has {found}, too few for {needed} parts; choose another key, or pass \
             --validation 0"
        );
        return Err(Error::new(message).at(column.file.as_deref().unwrap_or(data.origin())));
    }
    Seeded::new(seed).shuffle(&mut groups);
    let mut later_parts = needed;
    let [test, validation] = shares.map(|share| {
        if share == 0.0 {
            return Vec::new();
        }
        later_parts -= 1;
        take_groups(&mut groups, share * examples.len() as f64, later_parts)
    });
    let mut train = groups.concat();
    train.sort_unstable();
    Ok(Parts { train, validation, test })
}

/// DeepChem's split of molecules. Those with one scaffold stay together, and the largest groups fill
/// training first, so the test holds the rarest. Of equal groups the later in the file goes first.
pub(crate) fn by_scaffolds(targets: &Targets<'_>, shares: Shares) -> Result<Parts> {
    shares.check()?;
    let (data, examples) = (targets.data, targets.labelled());
    let refuse = |message| Error::new(message).at(data.origin());
    let scaffold = |&example: &usize| Some(data.graphs[example].molecule()?.scaffold());
    let scaffolds: Option<Vec<_>> = examples.par_iter().map(scaffold).collect();
    let scaffolds = scaffolds.ok_or_else(|| {
        refuse("only molecules that are read from SMILES have scaffolds; choose another --split")
    })?;
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    scaffolds
        .into_iter()
        .zip(&examples)
        .for_each(|(key, &at)| groups.entry(key).or_default().push(at));
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_unstable_by_key(|group| std::cmp::Reverse((group.len(), group[0])));
    // A little more, as 1 − 0.1 − 0.1 falls short of 0.8.
    let room = |held_out: f64| ((1.0 - held_out) * examples.len() as f64 + 1e-6) as usize;
    let (first, second) = (room(shares.test + shares.validation), room(shares.test));
    let Parts { mut train, mut validation, mut test } = Parts::default();
    for group in groups {
        let part = match train.len() + group.len() {
            size if size <= first => &mut train,
            size if size + validation.len() <= second && shares.validation > 0.0 => &mut validation,
            _ => &mut test,
        };
        part.extend(group);
    }
    if train.len() <= test.len() && shares.test + shares.validation < 0.5 {
        return Err(refuse(
            "most molecules share one scaffold, which leaves too few to train on; pass --split random",
        ));
    }
    [&mut train, &mut validation, &mut test].into_iter().for_each(|part| part.sort_unstable());
    Ok(Parts { train, validation, test })
}

/// Takes each group that brings the count of examples nearer to `due`, or else the smallest.
/// At least `spared` groups stay.
fn take_groups(groups: &mut Vec<Vec<usize>>, due: f64, spared: usize) -> Vec<usize> {
    let (mut taken, mut left) = (Vec::new(), groups.len());
    groups.retain(|group| {
        let helps = left > spared && taken.len() as f64 + group.len() as f64 / 2.0 < due;
        if helps {
            taken.extend(group);
            left -= 1;
        }
        !helps
    });
    let smallest = (0..groups.len()).min_by_key(|&group| groups[group].len());
    if let Some(smallest) = smallest.filter(|_| taken.is_empty()) {
        taken = groups.remove(smallest);
    }
    taken.sort_unstable();
    taken
}

fn split_key(data: &Dataset) -> Result<&Column> {
    let unread = || Error::new("it was read without a key to split by").at(data.origin());
    data.columns.split_key.as_ref().ok_or_else(unread)
}
