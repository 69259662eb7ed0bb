//! Other meanings of a `state_dict`'s names, each as the tensors that would usually spell it. Only
//! a check can choose one.

use super::layers;
use super::modules;
use super::order::{family, is_called, names};
use super::tensors::{Tensor, Tensors};
use super::unsupported;
use crate::wording::listed;

/// The most modules that are each tried as a Linear.
const WRAPPERS: usize = 4;

#[derive(Clone)]
pub(super) struct Spelling {
    pub tensors: Tensors,
    /// What it takes the original's to mean, a sentence each.
    pub meanings: Vec<String>,
}

impl Spelling {
    fn meaning(mut self, sentence: String) -> Self {
        self.meanings.push(sentence);
        self
    }
}

/// The tensors as they are, and then in each other spelling.
pub(super) fn all(tensors: &Tensors, order: &[String]) -> Vec<Spelling> {
    let mut all = vec![Spelling { tensors: tensors.clone(), meanings: Vec::new() }];
    all.extend(old_gcn(&all[0]));
    all.extend(all.iter().flat_map(|spelling| wrapped_heads(spelling, order)).collect::<Vec<_>>());
    all.extend(all.iter().filter_map(|spelling| unused(spelling, order)).collect::<Vec<_>>());
    all
}

/// PyTorch Geometric 1 kept a GCNConv's matrix as `weight`, with a row for each input.
fn old_gcn(spelling: &Spelling) -> Option<Spelling> {
    let (mut new, old) = (spelling.clone(), &spelling.tensors);
    let certain: Vec<_> = unsupported::transposed(old).iter().map(|name| family(name)).collect();
    let mut modules = old.owners("weight");
    modules.retain(|module| {
        let is_named = ["conv", "gc"].iter().any(|word| is_called(module, word));
        old.matrix(module).is_some() && (is_named || certain.contains(&family(module)))
    });
    for module in &modules {
        let [inputs, outputs] = old.matrix(module)?;
        let weight = new.tensors.take(&format!("{module}.weight"))?;
        let at = |place: usize| weight.values[place % inputs * outputs + place / inputs];
        let values = (0..weight.values.len()).map(at).collect();
        let weight = Tensor { shape: vec![outputs, inputs], values, whole: weight.whole };
        new.tensors.put(format!("{module}.lin.weight"), weight);
    }
    let meaning = format!("{}: GCNConv as PyTorch Geometric 1 saved it", listed(&modules));
    (!modules.is_empty()).then(|| new.meaning(meaning))
}

/// A module that holds only a Linear `lin` without a bias has the tensors of a GCNConv.
fn wrapped_heads(spelling: &Spelling, order: &[String]) -> Vec<Spelling> {
    let convolutions = layers::take_all(&mut spelling.tensors.clone(), order).unwrap_or_default();
    let wrappers = layers::possible_linears(&convolutions);
    let as_linear = |module: &str| {
        let mut new = spelling.clone();
        let [outputs, _] = new.tensors.matrix(&format!("{module}.lin"))?;
        let zeros = Tensor { shape: vec![outputs], values: vec![0.0; outputs], whole: false };
        let bias = new.tensors.take(&format!("{module}.bias")).unwrap_or(zeros);
        new.tensors.put(format!("{module}.lin.bias"), bias);
        Some(new.meaning(format!("{module}.lin: a Linear of the head, and no GCNConv")))
    };
    names(wrappers).into_iter().take(WRAPPERS).filter_map(as_linear).collect()
}

/// Such as the class weights of a loss.
fn unused(spelling: &Spelling, order: &[String]) -> Option<Spelling> {
    let (rest, mut new) = (modules::unplaced(spelling.tensors.clone(), order)?, spelling.clone());
    let names: Vec<_> = rest.iter().map(|(name, _)| name).collect();
    names.iter().for_each(|name| drop(new.tensors.take(name)));
    let are_vectors = rest.iter().all(|(_, tensor)| tensor.shape.len() < 2);
    let meaning = format!("{}: without effect on the logits", listed(&names));
    (are_vectors && !names.is_empty()).then(|| new.meaning(meaning))
}
