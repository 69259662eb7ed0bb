//! Other models whose `state_dict` looks like the one that was read.

use graphcam_runtime::format::Pooling;

use super::doubt::Doubt;
use super::head::Head;
use super::layers::{Class, Convolution};
use super::modules::Modules;
use super::order::{ancestors, family, is_called, names};
use super::settings::{Relus, Settings};
use super::tensors::Tensors;
use crate::wording::listed;

const BUILT_IN: &str = "PyTorch Geometric's GCN, GraphSAGE, GIN and PNA models";

/// All doubts about `modules`, which were made of `tensors`.
pub(super) fn doubts(modules: &Modules, tensors: &Tensors, settings: &Settings) -> Vec<Doubt> {
    let mut doubts = Vec::from_iter(embedding(modules));
    doubts.extend(layers_in_head(modules, tensors));
    doubts.extend(convolutions(modules, tensors, settings));
    doubts.extend(wrappers(modules, tensors));
    doubts.extend(ending(modules, settings));
    doubts
}

/// Each doubt once, with the layers that raise it.
fn convolutions(modules: &Modules, tensors: &Tensors, settings: &Settings) -> Vec<Doubt> {
    let mut groups: Vec<(Doubt, Vec<&str>)> = Vec::new();
    for (index, Convolution { name, weights, .. }) in modules.convolutions.iter().enumerate() {
        let has = |inner: &str| tensors.get(&format!("{name}.{inner}")).is_some();
        let Some(doubt) = weights.doubt(&has, settings, modules.relu_follows(index, settings))
        else {
            continue;
        };
        match groups.iter_mut().find(|(other, _)| *other == doubt) {
            Some((_, names)) => names.push(name),
            None => groups.push((doubt, vec![name])),
        }
    }
    groups.into_iter().map(|(doubt, names)| doubt.about(&listed(names))).collect()
}

fn embedding(modules: &Modules) -> Option<Doubt> {
    let table = modules.embedding.as_ref()?;
    let is_one_of_several = matches!(&modules.head, Head::Chain(mlp) if mlp.linears.len() > 1);
    Some(match table.is_named && is_one_of_several {
        true => Doubt::Against(table.to_string()),
        false => Doubt::Open(format!(
            "{}: read as a Linear of the head, but an Embedding has the same tensor",
            table.name
        )),
    })
}

/// Many convolutions hold nothing but Linears.
fn layers_in_head(modules: &Modules, tensors: &Tensors) -> Option<Doubt> {
    let families: Vec<_> = names(&modules.convolutions).into_iter().map(family).collect();
    names(modules.head.linears()).into_iter().find_map(|linear| {
        let sibling = ancestors(linear).find(|module| families.contains(&family(module)));
        let wrapper = linear.strip_suffix(".lin").filter(|module| {
            tensors.within(module).all(|(inner, _)| inner.starts_with("lin."))
        });
        let module = sibling.or(wrapper)?;
        let like = if wrapper.is_some() { "SGConv or SSGConv" } else { "EdgeConv or LEConv" };
        Some(match sibling.is_some() && is_called(module, "conv") {
            true => Doubt::Against(format!(
                "the tensor {linear}.weight would be the head's, but {module} is named like the \
                 convolutions, and seems to be one such as {like}, which is not supported"
            )),
            false => Doubt::Open(format!(
                "{module}: read as part of the head, but a layer such as {like} has the same tensors"
            )),
        })
    })
}

/// PyTorch Geometric's modules that hold convolutions, and do more than run them in turn.
fn wrappers(modules: &Modules, tensors: &Tensors) -> Vec<Doubt> {
    let all = &modules.convolutions;
    let both_ways = all.iter().find_map(|first| {
        let second = format!("{}conv_out", first.name.strip_suffix("conv_in")?);
        let shape = |module: &Convolution| (module.inputs, module.outputs);
        all.iter().any(|other| other.name == second && shape(other) == shape(first)).then(|| {
            format!(
                "{}, {second}: read as two layers in turn, but DirGNNConv runs two of these names \
                 side by side",
                first.name
            )
        })
    });
    let residual = all.iter().filter(|module| module.inputs == module.outputs).find_map(|module| {
        let block = module.name.strip_suffix(".conv")?;
        let is_deep = |inner: &str| inner.starts_with("conv.") || inner.starts_with("norm.");
        tensors.within(block).all(|(inner, _)| is_deep(inner)).then(|| {
            format!(
                "{block}: read as a plain layer, but DeepGCNLayer has the same tensors, and adds \
                 a residual connection"
            )
        })
    });
    both_ways.into_iter().chain(residual).map(Doubt::Open).collect()
}

/// What may happen between the last convolution and the logits.
fn ending(modules: &Modules, settings: &Settings) -> Vec<Doubt> {
    let (linears, mut doubts) = (modules.head.linears(), Vec::new());
    let first = &linears[0].name;
    let has_bias = linears.iter().any(|linear| linear.weights.bias.amax() > 0.0);
    let counts_nodes = has_bias && settings.pooling == Pooling::Sum;
    if modules.may_jump() {
        doubts.push(format!(
            "{first}: read as a Linear after the pooling, but with jk=… {BUILT_IN} have the same \
             tensors, and apply it to each node{}",
            if settings.concat { "" } else { ", under jk=\"max\" to the maximum over the layers" }
        ));
    } else if counts_nodes {
        doubts.push(format!(
            "{first}: read as a Linear after the pooling, but it may come before, and then adds \
             its bias once for each node"
        ));
    }
    let last = modules.convolutions.len() - 1;
    let may_end_bare = modules.built_in().is_some_and(|prefix| !prefix.is_empty())
        && !modules.may_jump()
        && !modules.has(Class::GraphConv)
        && modules.norms[last].is_none();
    if may_end_bare && settings.relus == Relus::All {
        doubts.push(format!(
            "{}: read with a ReLU after it, but {BUILT_IN} have the same tensors, and none there \
             (--no-last-relu)",
            modules.convolutions[last].name
        ));
    }
    if matches!(&modules.head, Head::Chain(mlp) if mlp.linears.len() > 1) {
        doubts.push(format!(
            "{}: read as a head with a ReLU between its Linears, but they may have none, or run \
             among the convolutions",
            listed(names(linears))
        ));
    }
    doubts.into_iter().map(Doubt::Open).collect()
}
