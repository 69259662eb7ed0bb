//! The layers that are trained by gradient. The runtime's `layers/` has their equations.
//!
//! Each goes from the rows of one level to those of the next. A level never has fewer rows than
//! the one before, so a product that commutes with a sum is taken first.

mod gcn;
mod gin;
mod graphconv;
mod pna;
mod sage;

pub(super) use pna::LEAST_VARIANCE;
use tch::Tensor;

use super::batch::Level;
use super::colours::Weighing;
use super::parameters::{Layout, Parameters};
use super::{Pass, Torch};
use crate::train::network::Layer;
use crate::train::{Aggregator, Architecture, Task};

/// A layer without the batch norm and the ReLU that follow it.
pub(super) trait Convolution {
    /// How `forward` wants the neighbours of its level.
    fn weighing(&self) -> Weighing;

    fn forward(&self, pass: &mut Pass<'_>, level: &Level, input: &Tensor) -> Torch<Tensor>;

    fn export(&self, parameters: &Parameters) -> Layer;
}

pub(super) fn new(layout: &mut Layout, task: &Task<'_, '_>, inputs: usize) -> Box<dyn Convolution> {
    let settings = task.settings;
    match settings.architecture {
        Architecture::Gin => Box::new(gin::Gin::new(layout, settings, inputs)),
        Architecture::GraphConv => Box::new(graphconv::GraphConv::new(layout, settings, inputs)),
        Architecture::Sage => Box::new(sage::Sage::new(layout, settings, inputs)),
        Architecture::Gcn => Box::new(gcn::Gcn::new(layout, settings, inputs)),
        Architecture::Pna => Box::new(pna::Pna::new(layout, task, inputs)),
        Architecture::Gesn => unreachable!("a reservoir takes no gradient"),
    }
}

impl Aggregator {
    fn weighing(self) -> Weighing {
        match self {
            Self::Sum => Weighing::Count,
            Self::Mean => Weighing::Share,
            Self::Max => Weighing::Presence,
        }
    }
}
