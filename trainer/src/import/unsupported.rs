//! Names for the tensors that no supported layer has taken.

use std::fmt;

use super::doubt::FROM_TORCH;
use super::order::is_called;
use super::tensors::{Tensor, Tensors, inside};
use crate::{Error, Result};

/// Parts of a tensor's name that give its module away.
const SIGNS: &[(&[&str], &str)] = &[
    (&["att_src", "att_dst", "att_l", "att_r"], "graph attention (GATConv)"),
    (&["lin_key", "lin_query"], "TransformerConv or ResGatedGraphConv"),
    (&["in_proj_weight"], "multi-head attention (GPSConv)"),
    (&["lin_edge", "edge_encoder"], "a layer with edge features"),
    (&["lin_f", "lin_s"], "CGConv"),
    (&["mean_scale"], "GraphNorm"),
    (&["gate_nn"], "attention pooling"),
    (&["weight_ih", "weight_ih_l0"], "a recurrent module (GatedGraphConv, Set2Set, an LSTM)"),
    (&["init_weight"], "ARMAConv"),
    (&["weight1"], "GCN2Conv"),
    (&["lin_msg"], "GeneralConv"),
    (&["lin_src", "lin_dst"], "GENConv, PointTransformerConv or an older GATConv"),
    (&["lins_l"], "MFConv"),
    (&["lin_pos_l"], "SignedConv"),
    (&["films"], "FiLMConv"),
    (&["local_nn"], "PointNetConv or PPFConv"),
    (&["weight_orig", "weight_g", "parametrizations"], "a weight norm or a spectral norm"),
];

fn refusal(name: &str, owner: &str) -> Error {
    Error::new(format!(
        "the tensor {name} belongs to {owner}, which is not supported; graphcam reads GINConv, \
         GraphConv, SAGEConv, GCNConv, PNAConv, batch norms and a linear head (see docs/pyg.md); \
         {FROM_TORCH}"
    ))
}

/// What a tensor's name says of its module.
fn by_sign(name: &str) -> Option<&'static str> {
    let holds = |sign: &&str| name.split('.').skip(1).any(|part| part == *sign);
    let found = SIGNS.iter().find(|(signs, _)| signs.iter().any(holds)).map(|(_, owner)| *owner);
    let pooling = name.ends_with(".select.weight").then_some("TopKPooling or SAGPooling");
    // No GraphConv has taken it, so there is no `lin_rel` beside it.
    let root = name.ends_with(".lin_root.weight").then_some("ClusterGCNConv");
    found.or(pooling).or(root)
}

/// Fails on a tensor that would otherwise pass for a Linear or a norm of the model's own.
pub(super) fn refuse_foreign(tensors: &Tensors, convolutions: &[&str]) -> Result<()> {
    for (name, tensor) in tensors.iter() {
        if let Some(owner) = by_sign(name) {
            return Err(refusal(name, owner));
        }
        let Some(inner) = convolutions.iter().find_map(|module| inside(name, module)) else {
            continue;
        };
        return Err(match inner {
            "att" => refusal(name, "graph attention (GATv2Conv)"),
            "lin.weight" | "lin.bias" => refusal(name, "a layer with edge features (GINEConv)"),
            _ if inner.starts_with("aggr_module.") => refusal(name, "a learned aggregation"),
            _ => unplaced(tensors, name, tensor),
        });
    }
    Ok(())
}

/// Fails on convolutions that run side by side, one for each type of edge.
pub(super) fn refuse_edge_types(convolutions: &[&str]) -> Result<()> {
    let typed = convolutions.iter().filter_map(|name| {
        let (layer, own) = name.rsplit_once('.')?;
        (own.matches("__").count() >= 2).then_some((layer, name))
    });
    match typed.collect::<Vec<_>>().windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(Error::new(format!(
            "{} and {} are layers for two types of edges (HeteroConv, to_hetero), and \
             heterogeneous graphs are not supported; with RGCNConv in their place, {FROM_TORCH}",
            pair[0].1, pair[1].1
        ))),
        None => Ok(()),
    }
}

/// The modules with a bias for each column of their matrix, where a Linear has one for each row.
pub(super) fn transposed(tensors: &Tensors) -> Vec<String> {
    let mut modules = tensors.owners("bias");
    modules.retain(|module| {
        let bias = tensors.get(&format!("{module}.bias"));
        tensors
            .matrix(module)
            .zip(bias)
            .is_some_and(|([rows, columns], bias)| rows != columns && bias.shape == [columns])
    });
    modules
}

pub(super) fn refuse_transposed(tensors: &Tensors) -> Result<()> {
    transposed(tensors).first().map_or(Ok(()), |module| {
        Err(Error::new(format!(
            "the tensor {module}.weight has a row for each input, as in the layers of PyTorch \
             Geometric 1 and of DGL. If it is that GCNConv, --check FILE finds so; otherwise \
             {FROM_TORCH}"
        )))
    })
}

/// A matrix without a bias, which may be an Embedding's table and no Linear.
pub(super) struct Embedding {
    pub name: String,
    /// Its name says so too.
    pub is_named: bool,
    shape: [usize; 2],
}

impl Embedding {
    /// The likeliest among `linears`, before a first convolution of this many `inputs`.
    pub fn find(tensors: &Tensors, linears: &[&str], inputs: Option<usize>) -> Option<Self> {
        let tables = linears.iter().filter_map(|&name| {
            let shape @ [rows, width] = tensors.matrix(name)?;
            let is_named = name.split('.').any(|part| is_called(part, "emb"));
            let fits = Some(width) == inputs || is_named && Some(rows) != inputs;
            let has_bias = tensors.get(&format!("{name}.bias")).is_some();
            (fits && !has_bias).then(|| Self { name: name.into(), is_named, shape })
        });
        tables.min_by_key(|table| !table.is_named)
    }

    pub fn refusal(&self) -> Error {
        Error::new(format!(
            "{self}; give graphcam its rows as node attributes and save the model without it, or \
             else {FROM_TORCH}"
        ))
    }
}

impl fmt::Display for Embedding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, shape: [rows, width], .. } = self;
        write!(
            f,
            "the tensor {name}.weight seems to be an Embedding, a table of {rows} rows of {width} \
             numbers, which is not supported"
        )
    }
}

/// Fails if any tensor is left.
pub(super) fn refuse_rest(tensors: &Tensors) -> Result<()> {
    tensors.iter().next().map_or(Ok(()), |(name, tensor)| Err(unplaced(tensors, name, tensor)))
}

fn unplaced(tensors: &Tensors, name: &str, tensor: &Tensor) -> Error {
    let module = name.rsplit_once('.').map_or("", |(module, _)| module);
    let shape = |inner| tensors.get(&format!("{module}.{inner}")).map(|tensor| &tensor.shape[..]);
    const UNUSED: &str = "leave it out of the file, or let --check FILE show that it has no effect";
    if ["loss", "criterion", "pos_weight"].iter().any(|word| name.to_lowercase().contains(word)) {
        return Error::new(format!("the tensor {name} seems to belong to a loss; {UNUSED}"));
    }
    match (shape("weight"), shape("bias")) {
        (Some([_]), Some(_)) => {
            refusal(name, "LayerNorm, InstanceNorm or a batch norm without running statistics")
        }
        (Some([_]), None) => {
            refusal(name, "PReLU or RMSNorm (or to a loss, which --check FILE would show)")
        }
        (Some([_, _, _]), _) => refusal(name, "RGCNConv or Conv1d"),
        (None, Some(_)) if shape("att").is_some() => refusal(name, "HypergraphConv with attention"),
        (None, Some(_)) => refusal(name, "a layer such as ChebConv, TAGConv or NNConv"),
        _ => Error::new(format!(
            "cannot place the tensor {name} of shape {:?} in any supported layer (see docs/pyg.md); \
             if the model's forward does not use it, {UNUSED}; otherwise {FROM_TORCH}",
            tensor.shape
        )),
    }
}
