//! PyTorch Geometric's convolutions. Each file knows one by the tensors that it holds.

mod gcn;
mod gin;
mod graphconv;
mod kind;
mod pna;
mod sage;

pub(super) use kind::{Class, Convolution};

use super::order::family;
use super::tensors::Tensors;
use crate::Result;

/// Takes the tensors of all convolutions. `order` is what `--order` lists.
pub(super) fn take_all(tensors: &mut Tensors, order: &[String]) -> Result<Vec<Convolution>> {
    let mut all = gin::take_all(tensors, order)?;
    // GCN comes last, as the others have a `lin` too.
    for take_all in [pna::take_all, graphconv::take_all, sage::take_all, gcn::take_all] {
        all.extend(take_all(tensors)?);
    }
    Ok(all)
}

/// The GCNConvs that may be a head which holds a Linear `lin`: those that no other is named like.
pub(super) fn possible_linears(all: &[Convolution]) -> Vec<&Convolution> {
    let is_alone = |module: &Convolution| {
        all.iter().filter(|other| family(&other.name) == family(&module.name)).count() == 1
    };
    let is_gcn = |module: &Convolution| module.weights.class() == Class::Gcn;
    all.iter().filter(|module| all.len() > 1 && is_gcn(module) && is_alone(module)).collect()
}
