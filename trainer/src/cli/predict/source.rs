//! The rows to score, a few at a time.

use std::ops::Range;
use std::path::Path;

use super::super::output;
use super::score::{self, Entry, Scorer};
use crate::data::{Dataset, Opened, ReadOptions, Recipe, Rows, open};
use crate::study::Shard;
use crate::{Error, Result};

/// The rows that are in memory at once, for each core.
const ROWS_A_CORE: usize = 512;

pub(super) struct Source {
    data: Data,
    /// The numbers of the rows that are still to come.
    left: Range<usize>,
}

enum Data {
    Molecules(Box<Rows<'static>>, Recipe),
    Graphs(Box<Dataset>),
}

impl Source {
    pub fn open(path: &Path, options: &ReadOptions, shard: Option<Shard>) -> Result<Self> {
        match open(path, options)? {
            Opened::Graphs(data) => {
                data.notes().iter().for_each(output::note);
                let count = data.graphs().len();
                let left = shard.map_or(0..count, |shard| shard.stretch(count));
                Ok(Self { data: Data::Graphs(data), left })
            }
            Opened::Molecules(mut rows) => {
                let left = match shard {
                    Some(shard) => shard.stretch(count_rows(path, options)?),
                    None => 0..usize::MAX,
                };
                rows.by_ref().take(left.start).try_for_each(|row| row.map(drop))?;
                let recipe = options.recipe(&rows.origin)?;
                Ok(Self { data: Data::Molecules(rows, recipe), left })
            }
        }
    }

    /// Whether no row, and no other shard, comes before the next.
    pub fn is_at_start(&self) -> bool {
        self.left.start == 0
    }

    /// The names of the user's columns.
    pub fn header(&self) -> Vec<String> {
        match &self.data {
            Data::Molecules(rows, _) => rows.header().to_vec(),
            Data::Graphs(data) => score::header(data),
        }
    }

    /// The next few results, in order; none at the end.
    pub fn next(&mut self, scorer: &Scorer<'_>) -> Result<Vec<Entry>> {
        let (most, runner) = (ROWS_A_CORE * rayon::current_num_threads(), scorer.runner());
        let numbers = Vec::from_iter(self.left.by_ref().take(most));
        Ok(match &mut self.data {
            Data::Molecules(rows, recipe) => {
                let batch = rows.by_ref().take(numbers.len()).collect::<Result<Vec<_>>>()?;
                let origin = &rows.origin;
                runner.on_all_cores(&batch, |runner, _, rows| {
                    scorer.of_rows(runner, recipe, origin, rows)
                })
            }
            Data::Graphs(data) => runner
                .on_all_cores(&numbers, |runner, _, graphs| scorer.of_graphs(runner, data, graphs)),
        })
    }
}

/// By reading the table once more, without making its molecules.
fn count_rows(path: &Path, options: &ReadOptions) -> Result<usize> {
    let failure = |message| Err(Error::new(message).at(path.display()));
    if path == "-" || !path.is_file() {
        return failure("--shard reads a table twice, and a pipe cannot be; save it as a file");
    }
    let count = match open(path, options)? {
        Opened::Molecules(mut rows) => rows.try_fold(0, |count, row| row.map(|_| count + 1))?,
        Opened::Graphs(data) => data.graphs().len(),
    };
    if count == 0 { failure("it holds no molecule; add a row") } else { Ok(count) }
}
