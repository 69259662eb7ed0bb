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
mod encoding;
mod head;
mod hints;
mod layers;
mod modules;
mod order;
mod refit;
mod settings;
mod tensors;
mod unsupported;

use std::path::{Path, PathBuf};

use assembly::Assembly;
use check::{Check, TOLERANCE};
use layers::Class;
use modules::Modules;
pub use refit::Refit;
pub use settings::Options;
use settings::Settings;
use tensors::Tensors;

use crate::Provenance;
use crate::data::Dataset;
use crate::{Error, ModelFile, Result};

/// The files and data of one import.
///
/// ```
/// # use graphcam::import::{Import, Options};
/// # let (weights, batch) = ("../tests/oracle/toy-models/labels.safetensors", "../tests/oracle/checks/labels.safetensors");
/// let imported = Import::new(weights, Options::default()).check(batch).run()?;
/// assert!(imported.assumptions.is_empty());
/// # Ok::<(), graphcam::Error>(())
/// ```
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
///
/// ```
/// # use graphcam::import::{Import, Options};
/// # let (weights, batch) = ("../tests/oracle/toy-models/labels.safetensors", "../tests/oracle/checks/labels.safetensors");
/// let imported = Import::new(weights, Options::default()).run()?;
/// assert!(imported.check.is_none() && !imported.assumptions.is_empty());
/// # Ok::<(), graphcam::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The model.
    pub model: ModelFile,
    /// The original's modules, in the order in which they are taken to run.
    pub modules: Vec<String>,
    /// What the weights do not show and no check has confirmed, a sentence each.
    pub assumptions: Vec<String>,
    /// `None` for an unchecked model.
    pub check: Option<Checked>,
    /// `None` if the head is the original's.
    pub refit: Option<Refit>,
}

/// A check that has passed.
///
/// ```
/// # use graphcam::import::{Import, Options};
/// # let (weights, batch) = ("../tests/oracle/toy-models/labels.safetensors", "../tests/oracle/checks/labels.safetensors");
/// let checked = Import::new(weights, Options::default()).check(batch).run()?.check.unwrap();
/// assert!(checked.graphs > 0 && checked.largest_error < 1e-4);
/// # Ok::<(), graphcam::Error>(())
/// ```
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

    /// Takes the class names from `data`, and encodes its features as TUDataset does.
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
    /// When a file is unreadable, a tensor cannot be placed, or a layer or option is unsupported;
    /// and a [difference](Error::is_difference) when the check finds one.
    pub fn run(&self) -> Result<Imported> {
        let here = |error: Error| error.at(self.weights.display());
        let settings = Settings::new(&self.options)?;
        let tensors = Tensors::open(&self.weights)?;
        let modules = Modules::place(tensors.clone(), &self.options).map_err(here)?;
        self.refuse_idle_options(&modules).map_err(here)?;
        let assembly = Assembly::new(&modules, &settings).map_err(here)?;
        self.refuse_wrong_head(&modules, &assembly).map_err(here)?;

        let (like, inputs) = (self.like.or(self.refit), modules.widths()[0]);
        let features = encoding::features(inputs, like, &self.options)?;
        let classes = encoding::classes(assembly.outputs(), like, &self.options.classes)?;
        let check = self
            .check
            .as_ref()
            .map(|path| Check::open(path, inputs, assembly.outputs()))
            .transpose()?;
        let mut checked = check
            .as_ref()
            .map(|check| compare(check, &modules, &settings, &assembly))
            .transpose()?;
        if let (Some(check), Some(checked), Some(like)) = (&check, &mut checked, like) {
            let trunk = assembly.trunk(features.clone())?;
            checked.features = check.compare_features(&trunk, like)?;
        }

        let mut assumptions =
            if checked.is_some() { Vec::new() } else { modules.assumptions(&settings) };
        if like.is_some() && checked.as_ref().is_none_or(|checked| !checked.features) {
            assumptions.push(format!("the features of training were {features}"));
        }
        let refit =
            self.refit.map(|data| refit::refit(&assembly, features.clone(), data)).transpose()?;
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
            norms: modules.matrix_norms(&tensors),
            ..Provenance::default()
        };
        let program = assembly.program(features, classifier, classes)?;
        let model = ModelFile::from_program(&program, Some(&provenance)).map_err(here)?;
        let refit = refit.map(|(_, refit)| refit);
        Ok(Imported { model, modules: modules.order(), assumptions, check: checked, refit })
    }

    /// An option that nothing reads means that the model is not what its user thinks.
    fn refuse_idle_options(&self, modules: &Modules) -> Result<()> {
        let Options { aggr, aggregators, scalers, norm_eps, norm_after_relu, .. } = &self.options;
        let options = [
            ("--aggr", aggr.is_some(), modules.has_aggregator(), "GraphConv, SAGEConv or GINConv"),
            ("--aggregators", !aggregators.is_empty(), modules.has(Class::Pna), "PNAConv"),
            ("--scalers", !scalers.is_empty(), modules.has(Class::Pna), "PNAConv"),
            ("--norm-eps", norm_eps.is_some(), modules.has_norms(), "batch norm"),
            ("--norm-after-relu", *norm_after_relu, modules.has_norms(), "batch norm"),
        ];
        match options.into_iter().find(|&(_, given, read, _)| given && !read) {
            Some((flag, _, _, reader)) => {
                Err(Error::new(format!("it holds no {reader}; leave out {flag}")))
            }
            None => Ok(()),
        }
    }

    fn refuse_wrong_head(&self, modules: &Modules, assembly: &Assembly) -> Result<()> {
        let tensors: Vec<_> =
            modules.head.linears().iter().map(|linear| format!("{}.weight", linear.name)).collect();
        match (assembly.is_linear(), self.refit) {
            (true, Some(_)) => {
                Err(Error::new("its head is linear already; use --like in place of --refit-head"))
            }
            (false, None) => Err(Error::new(format!(
                "its head has {} Linears ({}), and CAM is exact only under one; --refit-head DATA \
                 fits a linear head on the frozen embeddings, and tells how well it agrees",
                tensors.len(),
                tensors.join(", ")
            ))),
            _ => Ok(()),
        }
    }
}

fn compare(
    check: &Check,
    modules: &Modules,
    settings: &Settings,
    assembly: &Assembly,
) -> Result<Checked> {
    let found = check.compare(assembly)?;
    if found.error <= TOLERANCE {
        return Ok(Checked { graphs: check.graphs(), largest_error: found.error, features: false });
    }
    let hint = match hints::fitting(modules, settings, check).map(|fitting| fitting.flags()) {
        Some(flags) if flags.is_empty() => {
            format!("The check passes without {}", settings.flags().join(" "))
        }
        Some(flags) if settings.flags().iter().all(|given| flags.contains(given)) => {
            format!("The check passes with {}", flags.join(" "))
        }
        Some(flags) => format!(
            "The check passes with {} in place of {}",
            flags.join(" "),
            settings.flags().join(" ")
        ),
        None => format!(
            "No other flags that were tried fit either. Were the logits saved after model.eval(), \
             from these weights? If so, one of these assumptions is wrong:\n  - {}",
            modules.assumptions(settings).join("\n  - ")
        ),
    };
    Err(Error::difference(format!(
        "the logits of check graph {} are {:.6?}, but PyTorch Geometric's are {:.6?}; nothing was \
         written.\nThe modules were run as {}.\n{hint}",
        found.graph,
        found.ours,
        found.theirs,
        modules.order().join(", ")
    )))
}
