//! The options that every command with DATA shares.

use std::path::Path;

use super::output;
pub(super) use crate::data::ReadArgs;
use crate::data::{self, Dataset, ReadOptions};
use crate::{Error, ModelFile, Result};

/// The help of every DATA argument.
pub(super) const HELP: &str = "A graph file, a table of SMILES or one string, a TU or OGB folder or zip, a \
                               folder of graph files, - for standard input, or ba2grid, ba2motif or gridhouse";

impl ReadArgs {
    /// The options under which `model` sees columns, arcs and molecules as it did in training.
    pub(super) fn options_for(&self, model: &ModelFile) -> Result<ReadOptions> {
        let options = model.adapt(self.options_with_all_columns());
        let Some(own) = model.provenance().unwrap_or_default().featurizer else {
            return Ok(options);
        };
        let contrary = [
            ("--featurizer", self.featurizer.is_some_and(|asked| asked != own.columns)),
            ("--chirality", self.chirality && !own.chirality),
            ("--no-chirality", self.no_chirality && own.chirality),
        ];
        match contrary.iter().find(|(_, differs)| *differs) {
            Some((flag, _)) => {
                Err(Error::new(format!("the model's featurizer is {own}; leave out {flag}")))
            }
            None => Ok(options),
        }
    }

    /// Reads `source`, and prints the reader's notes.
    pub(super) fn load(&self, source: &Path) -> Result<Dataset> {
        self.load_to_split(source, None)
    }

    /// As [`load`](Self::load), with the key that the examples will be split by.
    pub(super) fn load_to_split(&self, source: &Path, key: Option<&str>) -> Result<Dataset> {
        load(source, &ReadOptions { split_key: key.map(String::from), ..self.options() })
    }
}

/// Reads `source`, and prints the reader's notes.
pub(super) fn load(source: &Path, options: &ReadOptions) -> Result<Dataset> {
    let data = data::load(source, options)?;
    data.notes().iter().for_each(output::note);
    Ok(data)
}
