//! PyTorch Geometric's convolutions. Each file knows one by the tensors that it holds.

mod gcn;
mod gin;
mod graphconv;
mod kind;
mod pna;
mod sage;

pub(super) use kind::{Class, Convolution};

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
