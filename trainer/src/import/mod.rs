//! From the `state_dict` of a PyTorch Geometric graph classifier, saved as safetensors, to a model.
//!
//! ```
//! use graphcam::import::{Import, Options};
//!
//! let imported = Import::new("../tests/oracle/toy-models/labels.safetensors", Options::default())
//!     .check("../tests/oracle/checks/labels.safetensors")
//!     .run()?;
//! assert_eq!(imported.model.runtime().layers(), 2);
//! assert!(imported.check.is_some_and(|check| check.largest_error < 1e-5));
//! # Ok::<(), graphcam::Error>(())
//! ```

mod assembly;
mod check;
mod dense;
mod direction;
mod doubt;
mod encoding;
mod head;
mod layers;
mod lookalikes;
mod mlp;
mod modules;
mod order;
mod reading;
mod refit;
mod respell;
mod search;
mod settings;
mod tensors;
mod unsupported;
mod variations;

use std::path::{Path, PathBuf};

use assembly::Assembly;
use direction::Arcs;
use doubt::Doubt;
use reading::{Reading, Request};
pub use refit::Refit;
use search::{Confirmed, Search};
pub use settings::Options;
use settings::Settings;
use tensors::Tensors;

use crate::Provenance;
use crate::data::Dataset;
use crate::{Error, ModelFile, Result};

/// The files and data of one import.
#[derive(Clone, Debug)]
#[must_use]
pub struct Import<'d> {
    weights: PathBuf,
    options: Options,
    like: Option<&'d Dataset>,
    check: Option<PathBuf>,
    refit: Option<&'d Dataset>,
}

/// A model, and how far it can be trusted to be the original.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The model.
    pub model: ModelFile,
    /// The original's modules, in the order in which they are taken to run.
    pub modules: Vec<String>,
    /// What the weights do not show and no check has confirmed, a sentence each.
    pub assumptions: Vec<String>,
    /// What else the tensors or the data may mean, and no check has ruled out, a sentence each.
    pub warnings: Vec<String>,
    /// Where the check showed the model to be other than its tensors suggest, a sentence each.
    pub findings: Vec<String>,
    /// `None` for an unchecked model.
    pub check: Option<Checked>,
    /// `None` if the head is the original's.
    pub refit: Option<Refit>,
}

/// A check that has passed.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Checked {
    /// The graphs compared.
    pub graphs: usize,
    /// The largest difference in a logit, relative to the terms that were added up in it.
    pub largest_error: f64,
    /// Whether they were all found in the data of [`Import::like`], with the same features.
    pub features: bool,
}

impl<'d> Import<'d> {
    /// An import of the safetensors file `weights`.
    pub fn new(weights: impl AsRef<Path>, options: Options) -> Self {
        Self { weights: weights.as_ref().into(), options, like: None, check: None, refit: None }
    }

    /// Takes the class names from `data`, and encodes its features as TUDataset does. That
    /// keeps one-way arcs, so read TU data that has any with
    /// [`directed`](crate::data::ReadOptions::directed), here and wherever the model runs.
    pub fn like(self, data: &'d Dataset) -> Self {
        Self { like: Some(data), ..self }
    }

    /// Compares with a safetensors file of a batch's `x`, `edge_index` and `batch`, and its `logits`.
    pub fn check(self, file: impl AsRef<Path>) -> Self {
        Self { check: Some(file.as_ref().into()), ..self }
    }

    /// Replaces a head of several Linears by one that imitates it on `data`, which also stands in
    /// for that of [`like`](Self::like).
    pub fn refit_head(self, data: &'d Dataset) -> Self {
        Self { refit: Some(data), ..self }
    }

    /// Makes the model.
    ///
    /// # Errors
    ///
    /// When a file is unreadable, a tensor cannot be placed, a layer or option is unsupported, or
    /// the tensors speak for another model and there is no check; and a
    /// [difference](Error::is_difference) when the check finds one.
    pub fn run(&self) -> Result<Imported> {
        let here = |error: Error| error.at(self.weights.display());
        let (given, tensors) = (Settings::new(&self.options)?, Tensors::open(&self.weights)?);
        let request = Request { options: &self.options, refits: self.refit.is_some() };
        let (reading, check, mut warnings);
        if let Some(file) = &self.check {
            let search = Search { request, given: &given, weights: &self.weights, check: file };
            let Confirmed { reading: passed, check: batch, largest_error } =
                search.run(&tensors)?;
            (reading, check, warnings) = (passed, Some((batch, largest_error)), Vec::new());
        } else {
            (reading, check) = (request.usual(tensors, given).map_err(here)?, None);
            let doubts = lookalikes::doubts(&reading.modules, &reading.tensors, &reading.settings);
            warnings =
                doubts.into_iter().map(Doubt::warning).collect::<Result<_>>().map_err(here)?;
        }
        let Reading { modules, tensors, settings, departures } = reading;
        let (batch, largest_error) = check.unzip();

        let arcs = Arcs::of(self.like.or(self.refit), batch.as_ref())?;
        warnings.extend(arcs.warning().map(String::from));
        let like = self.like.or(self.refit).map(|data| arcs.apply(data));
        let like = like.as_deref();
        let encoding = encoding::features(modules.widths()[0], like, &self.options)?;
        let assembly = Assembly::new(&modules, &settings, &encoding)?;
        let mut classes = encoding::classes(assembly.outputs(), like, &self.options.classes)?;
        if settings.layout.sigmoid && classes == ["0"] {
            classes.push("1".into());
        }
        let features = match (&batch, like) {
            (Some(batch), Some(like)) => {
                batch.compare_features(&assembly.trunk()?, &encoding, like)?
            }
            (None, _) | (_, None) => false,
        };
        let graphs = like.or(batch.as_ref().map(|batch| &batch.data));
        if let Some(data) = graphs.filter(|_| self.options.one_hot_degree.is_some()) {
            direction::check_degrees(data, batch.as_ref().filter(|_| features))?;
        }
        let checked = batch.zip(largest_error).map(|(batch, largest_error)| Checked {
            graphs: batch.graphs(),
            largest_error,
            features,
        });

        let mut assumptions =
            if checked.is_some() { Vec::new() } else { modules.assumptions(&settings) };
        if like.is_some() && !features {
            assumptions.push(format!("the features of training were {encoding}"));
        }
        let refit =
            self.refit.map(|data| refit::refit(&assembly, &arcs.apply(data))).transpose()?;
        if refit.is_some() && checked.is_none() {
            assumptions.push(
                "the original head follows the pooling, with a ReLU between its Linears".into(),
            );
        }
        let classifier = refit.as_ref().map_or(assembly.first_of_head(), |(head, _)| head);
        let provenance = Provenance {
            origin: format!(
                "imported from PyTorch Geometric, {}{}",
                if checked.is_some() { "checked" } else { "unchecked" },
                if refit.is_some() { ", with a refitted head" } else { "" }
            ),
            one_way_arcs: arcs.are_one_way(),
            norms: modules.matrix_norms(&tensors),
            ..Provenance::default()
        };
        let program = assembly.program(classifier, classes)?;
        let mut model = ModelFile::from_program(&program, Some(&provenance)).map_err(here)?;
        if let Some(data) = like {
            model = model.trained_on(data, &Vec::from_iter(data.graphs()))?;
        }
        Ok(Imported {
            model,
            modules: modules.order(),
            assumptions,
            warnings,
            findings: departures,
            check: checked,
            refit: refit.map(|(_, refit)| refit),
        })
    }
}
