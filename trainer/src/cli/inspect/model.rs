//! `graphcam inspect MODEL`

use std::path::Path;

use graphcam_runtime::Task;
use serde::Serialize;

use crate::analysis::WeightNorms;
use crate::chem::Featurizer;
use crate::cli::output;
use crate::device::{MemoryPlan, SelfTestSize};
use crate::export::{Schema, cargo_features, ranges_of};
use crate::wording::counted;
use crate::{ModelFile, Result};

#[derive(clap::Args)]
#[group(id = "plan")]
#[command(next_help_heading = "Memory plan of a model")]
pub(super) struct Args {
    /// The most nodes in a graph [default: 32, or one more than the edges]
    #[arg(long, value_name = "N")]
    max_nodes: Option<u64>,
    /// The most undirected edges in a graph [default: two for each node]
    #[arg(long, value_name = "E")]
    max_edges: Option<u64>,
    /// Find the largest graph that fits this much RAM, such as 16K or 1M
    #[arg(long, value_name = "BYTES", value_parser = bytes)]
    ram: Option<u64>,
    /// Print the model's operations, and nothing else
    #[arg(long, help_heading = "Options", conflicts_with_all = ["max_nodes", "max_edges", "ram", "json"])]
    program: bool,
}

impl Args {
    pub fn any_given(&self) -> bool {
        self.program || self.max_nodes.or(self.max_edges).or(self.ram).is_some()
    }
}

/// As data sheets count: a K is 1024 bytes, however it is spelt.
fn bytes(text: &str) -> Result<u64, &'static str> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = match unit.to_ascii_lowercase().as_str() {
        "" | "b" => Some(1),
        "k" | "kb" | "kib" => Some(1 << 10),
        "m" | "mb" | "mib" => Some(1 << 20),
        "g" | "gb" | "gib" => Some(1 << 30),
        _ => None,
    };
    let number = number.trim().parse::<f64>().ok().filter(|number| *number >= 0.0);
    let size = number.zip(unit).map(|(number, unit)| (number * f64::from(unit)) as u64);
    size.ok_or("give a size such as 12000, 16K or 1.5M")
}

#[derive(Serialize)]
struct Report<'a> {
    /// The kind of each layer.
    layers: Vec<&'a str>,
    integer: bool,
    row_shifts: bool,
    format_version: u16,
    task: Task,
    level: &'static str,
    exact: bool,
    classes: &'a [String],
    labels: &'a [String],
    attributes: usize,
    /// The name of each attribute, if they have any.
    columns: &'a [String],
    edge_columns: &'a [String],
    /// Of the nodes' attributes, then of the edges', then of the weight.
    ranges: Vec<[f32; 2]>,
    /// The ids of the skeleton's nodes.
    sensors: &'a [String],
    schema_hash: String,
    user_version: u32,
    edge_labels: &'a [String],
    edge_attributes: usize,
    edge_weights: bool,
    parallel_arcs: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    featurizer: Option<Featurizer>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    elements: &'a [String],
    cargo_features: Vec<&'static str>,
    bias: &'a [f32],
    weights: usize,
    checksum: String,
    origin: &'a str,
    seed: Option<u64>,
    self_test: Option<SelfTestSize>,
    weight_norms: WeightNorms,
    #[serde(flatten)]
    plan: MemoryPlan,
}

pub(super) fn run(path: &Path, args: &Args, json: bool) -> Result<()> {
    let model = ModelFile::open(path)?;
    let provenance = model.provenance().map_err(|error| error.at(path.display()))?;
    let (runtime, program) =
        (model.runtime(), model.program().map_err(|error| error.at(path.display()))?);
    if args.program {
        return output::print(program);
    }
    let (inputs, schema) = (&program.inputs, Schema::of_model(&runtime));
    let report = Report {
        layers: program.layer_kinds(),
        integer: runtime.is_integer(),
        row_shifts: runtime.has_row_shifts(),
        format_version: runtime.format_version(),
        task: runtime.task(),
        level: if runtime.is_node_level() { "node" } else { "graph" },
        exact: runtime.is_exact(),
        classes: &program.output.names,
        labels: &inputs.nodes.labels,
        attributes: inputs.nodes.attributes.len(),
        columns: &schema.node_columns,
        edge_columns: &schema.edge_columns,
        ranges: ranges_of(&runtime),
        sensors: schema.skeleton.as_ref().map_or(&[], |skeleton| &skeleton.nodes),
        schema_hash: format!("{:08x}", runtime.schema_hash()),
        user_version: runtime.user_version(),
        edge_labels: &inputs.edges.labels,
        edge_attributes: inputs.edges.attributes,
        edge_weights: inputs.edges.weights,
        parallel_arcs: inputs.parallel_arcs,
        featurizer: provenance.featurizer,
        elements: &provenance.elements,
        cargo_features: cargo_features(&runtime),
        bias: runtime.bias(),
        weights: program
            .values()
            .flat_map(|value| program.matrices(value))
            .map(|matrix| matrix.len())
            .sum(),
        checksum: format!("{:08x}", model.runtime().checksum()),
        origin: &provenance.origin,
        seed: provenance.seed,
        self_test: SelfTestSize::of(&model),
        weight_norms: WeightNorms::of(&model)?,
        plan: match args.ram {
            Some(ram) => MemoryPlan::largest(&model, ram, args.max_nodes, args.max_edges),
            None => MemoryPlan::with_defaults(&model, args.max_nodes, args.max_edges),
        }?,
    };
    if json {
        return output::print_json(&report);
    }

    let mut lines = vec![program.outline().to_string()];
    let mut line = |name: &str, text: String| lines.push(format!("{name:<10} {text}"));
    if report.exact {
        line("bias", report.bias.iter().map(f32::to_string).collect::<Vec<_>>().join(", "));
    }
    if !report.labels.is_empty() {
        line("labels", report.labels.join(", "));
    }
    if let Some(skeleton) = &schema.skeleton {
        let (nodes, arcs) =
            (counted(skeleton.nodes.len(), "node"), counted(skeleton.arcs.len(), "arc"));
        line("skeleton", format!("{nodes} and {arcs}, the same in all graphs of training"));
    }
    for (title, text) in ["columns"].into_iter().chain(std::iter::repeat("")).zip(columns(&report))
    {
        line(title, text);
    }
    if !report.edge_labels.is_empty() {
        line("edge types", report.edge_labels.join(", "));
    }
    if let Some(featurizer) = report.featurizer {
        line("featurizer", featurizer.to_string());
    }
    if !report.elements.is_empty() {
        line("elements", report.elements.join(", "));
    }
    let numbers = match (report.integer, report.row_shifts) {
        (false, _) => "32-bit floats",
        (true, false) => "8-bit integers, with 16-bit activations",
        (true, true) => "8-bit integers, with a shift for each row of activations",
    };
    line("weights", format!("{}, as {numbers}", report.weights));
    if !report.origin.is_empty() {
        let seed = report.seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
        line("origin", format!("{}{seed}", report.origin));
    }
    line(
        "format",
        format!(
            "version {}; needs the cargo features {}",
            report.format_version,
            report.cargo_features.join(", ")
        ),
    );
    line("self-test", report.self_test.map_or("none".into(), |size| size.to_string()));
    line("schema", format!("hash {}", report.schema_hash));
    if report.user_version > 0 {
        line("version", report.user_version.to_string());
    }
    line("checksum", report.checksum);
    output::print(format_args!(
        "{}\n\n{}\n\n{}",
        lines.join("\n"),
        report.weight_norms,
        report.plan
    ))
}

/// The first columns, each with its name and its range.
fn columns(report: &Report<'_>) -> Vec<String> {
    const SHOWN: usize = 32;
    let name = |names: &[String], list, column| {
        names.get(column).cloned().unwrap_or(format!("{list}[{column}]"))
    };
    let names = (0..report.attributes).map(|column| name(report.columns, "x", column));
    let of_edges =
        (0..report.edge_attributes).map(|column| name(report.edge_columns, "edge x", column));
    let names =
        Vec::from_iter(names.chain(of_edges).chain(report.edge_weights.then(|| "weight".into())));
    let line = |(place, name): (usize, &String)| match report.ranges.get(place) {
        Some([low, high]) => format!("{name:<16} {low} to {high}"),
        None => name.clone(),
    };
    if report.ranges.is_empty() && report.columns.is_empty() && report.edge_columns.is_empty() {
        return Vec::new();
    }
    let more = (names.len() > SHOWN)
        .then(|| format!("and {} more, which --json lists", names.len() - SHOWN));
    names.iter().enumerate().take(SHOWN).map(line).chain(more).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn sizes_count_in_1024s() {
        for (text, size) in
            [("12000", 12_000), ("16K", 16_384), ("16 kB", 16_384), ("1.5MiB", 3 << 19)]
        {
            assert_eq!(super::bytes(text), Ok(size));
        }
        for text in ["", "K", "-1", "16Q", "inf", "1e3", "16,5K"] {
            assert!(super::bytes(text).is_err(), "{text}");
        }
    }
}
