//! `graphcam import`

use std::path::PathBuf;

use super::data::{self, ReadArgs};
use super::guard::{self, Guard, Product};
use super::output;
use crate::Result;
use crate::data::ReadOptions;
use crate::import::{Import, Imported, Options};
use crate::wording::counted;

/// Turn a PyTorch Geometric state_dict into a model
///
/// Layer kinds, widths, order and batch norms are found from the tensors' names and shapes. Flags
/// say what only the model's forward shows. --check confirms it, and chooses between
/// models that have the same tensors.
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct Args {
    /// The state_dict, saved as safetensors
    weights: PathBuf,
    /// Where to write the model
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    #[arg(long, help = guard::HELP)]
    force: bool,
    /// Compare with a batch and its logits, saved from Python; on a difference, write nothing
    #[arg(long, value_name = "FILE")]
    check: Option<PathBuf>,
    /// Replace a head of several Linears by a linear one that imitates it on these graphs
    #[arg(long, value_name = "DATA")]
    refit_head: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    forward: Forward,
    #[command(flatten)]
    encoding: Encoding,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "What the model's forward does")]
struct Forward {
    /// How nodes are pooled [default: sum]
    #[arg(long, value_name = "sum|mean")]
    pool: Option<String>,
    /// What is pooled; concat is every layer, and the input if the head is that wide [default: last]
    #[arg(long, value_name = "last|concat")]
    readout: Option<String>,
    /// No ReLU follows the last convolution
    #[arg(long)]
    no_last_relu: bool,
    /// No ReLU follows any convolution
    #[arg(long)]
    no_relu: bool,
    /// There is no head: the pooled embeddings are the logits
    #[arg(long)]
    no_head: bool,
    /// Batch norms come after the ReLU, not before it
    #[arg(long)]
    norm_after_relu: bool,
    /// The batch norms' eps [default: 1e-5]
    #[arg(long, value_name = "EPS")]
    norm_eps: Option<f64>,
    /// The aggr of GraphConv and SAGEConv, or of GINConv in a model without those [default: PyG's]
    #[arg(long, value_name = "sum|mean|max")]
    aggr: Option<String>,
    /// PNAConv's aggregators in their order, of sum, mean, min, max and std
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    aggregators: Vec<String>,
    /// PNAConv's scalers in their order [default: identity,amplification,attenuation]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    scalers: Vec<String>,
    /// The modules' names as they run, where names and widths leave that open
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    order: Vec<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Features and classes")]
struct Encoding {
    /// Take class names and features from this data, as TUDataset encodes it [default: raw attributes]
    #[arg(long, value_name = "DATA")]
    like: Option<PathBuf>,
    /// Insist on attributes before the one-hot labels [default: if the input is that wide]
    #[arg(long)]
    use_node_attr: bool,
    /// The data went through OneHotDegree(MAX)
    #[arg(long, value_name = "MAX")]
    one_hot_degree: Option<u16>,
    /// The data went through Constant(VALUE)
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    constant: Option<f32>,
    /// The classes' names, in the order of the logits
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    classes: Vec<String>,
}

const AFTER_HELP: &str = r#"Example:
  graphcam import model.safetensors --check check.safetensors --like data/MUTAG --out model.gcam

To save both files in Python:
  from safetensors.torch import save_file
  from torch_geometric.data import Batch

  def save(tensors, path):
      save_file({k: v.detach().cpu().contiguous().clone() for k, v in tensors.items()}, path)

  save(model.state_dict(), "model.safetensors")
  b = Batch.from_data_list(list(dataset[:32]))
  logits = model.cpu().double().eval()(b.x.double(), b.edge_index, b.batch)
  save(dict(x=b.x, edge_index=b.edge_index, batch=b.batch, logits=logits), "check.safetensors")"#;

pub(super) fn run(args: Args) -> Result<()> {
    let Args { weights, out, force, check, refit_head, json, forward, encoding, read } = args;
    Guard::new(force)
        .files(check.iter().chain([&weights]))
        .data(refit_head.iter().chain(&encoding.like), &read.options())
        .check(&out, Product::Model)?;
    let as_in_pyg = ReadOptions { one_way_arcs: true, ..read.options() };
    let like = encoding.like.map(|source| data::load(&source, &as_in_pyg)).transpose()?;
    let refit = refit_head.map(|source| data::load(&source, &as_in_pyg)).transpose()?;
    let options = Options {
        pool: forward.pool,
        readout: forward.readout,
        no_last_relu: forward.no_last_relu,
        no_relu: forward.no_relu,
        no_head: forward.no_head,
        norm_after_relu: forward.norm_after_relu,
        norm_eps: forward.norm_eps,
        aggr: forward.aggr,
        aggregators: forward.aggregators,
        scalers: forward.scalers,
        order: forward.order,
        use_node_attr: encoding.use_node_attr,
        one_hot_degree: encoding.one_hot_degree,
        constant: encoding.constant,
        classes: encoding.classes,
    };
    let import = like.iter().fold(Import::new(weights, options), Import::like);
    let import = refit.iter().fold(import, Import::refit_head);
    let imported = check.iter().fold(import, Import::check).run()?;
    imported.model.save(&out)?;

    if imported.model.runtime().class_names().count() == 1 {
        output::note(
            "the head has one output, so every graph gets class 0; if it is the logit of a sigmoid, \
             name both classes with --classes",
        );
    }
    if json { print_json(&imported) } else { print(&imported) }?;
    imported.warnings.iter().for_each(output::warn);
    output::note(format_args!("wrote {} ({} bytes)", out.display(), imported.model.bytes().len()));
    Ok(())
}

fn print_json(imported: &Imported) -> Result<()> {
    let program = imported.model.program()?;
    output::print_json(&serde_json::json!({
        "modules": imported.modules,
        "layers": program.layer_kinds(),
        "classes": program.output.names,
        "model_bytes": imported.model.bytes().len(),
        "check": imported.check,
        "assumptions": imported.assumptions,
        "warnings": imported.warnings,
        "findings": imported.findings,
        "refit": imported.refit,
    }))
}

fn print(imported: &Imported) -> Result<()> {
    output::print(format_args!("modules    {}", imported.modules.join(", ")))?;
    output::print(imported.model.program()?.outline())?;
    if let Some(refit) = &imported.refit {
        output::print(format_args!(
            "head       refitted: agreement with the original class {:.1}% on {} graphs, {:.1}% on a held-out fifth",
            100.0 * refit.agreement,
            refit.graphs,
            100.0 * refit.held_out_agreement
        ))?;
    }
    output::print(match &imported.check {
        Some(check) => format!(
            "checked    against PyTorch Geometric{} on {}: largest relative error {:.1e}",
            if imported.refit.is_some() { ", with the original head," } else { "" },
            counted(check.graphs, "graph"),
            check.largest_error
        ),
        None => {
            "unchecked  confirm it against PyTorch Geometric with --check FILE (see --help)".into()
        }
    })?;
    for (word, lines) in [("found", &imported.findings), ("assumed", &imported.assumptions)] {
        lines.iter().try_for_each(|line| output::print(format_args!("{word:<10} {line}")))?;
    }
    Ok(())
}
