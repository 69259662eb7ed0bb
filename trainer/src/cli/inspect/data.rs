//! `graphcam inspect DATA`

use std::collections::{BTreeMap, BTreeSet};

use crate::Result;
use crate::analysis::wl::{self, Ceiling};
use crate::chem::Featurizer;
use crate::cli::output;
use crate::data::targets::{Choice, Targets};
use crate::data::{Dataset, Level, Summary};
use crate::wording::{counted, listed};

/// The deepest models of the study.
const LAYERS: usize = 5;

#[derive(serde::Serialize)]
struct Report<'a> {
    name: &'a str,
    #[serde(flatten)]
    summary: Summary,
    wl_ceiling: Option<Ceiling>,
    target: Option<Target>,
    #[serde(skip_serializing_if = "Option::is_none")]
    molecules: Option<Molecules>,
}

#[derive(serde::Serialize)]
struct Molecules {
    featurizer: Featurizer,
    skipped_rows: usize,
    /// How many molecules have each.
    elements: BTreeMap<&'static str, usize>,
}

impl Molecules {
    fn of(data: &Dataset) -> Option<Self> {
        let (chemistry, mut elements) = (data.chemistry?, BTreeMap::new());
        for element in data.graphs().iter().flat_map(|graph| BTreeSet::from_iter(graph.elements()))
        {
            *elements.entry(*element).or_default() += 1;
        }
        Some(Self { featurizer: chemistry.featurizer, skipped_rows: chemistry.skipped, elements })
    }

    fn lines(&self) -> [String; 3] {
        let mut elements = Vec::from_iter(self.elements.keys());
        elements.sort_by_key(|&element| std::cmp::Reverse(self.elements[element]));
        [
            format!("  featurizer       {}", self.featurizer),
            format!("  elements         {}", listed(elements)),
            format!("  rows skipped     {}", self.skipped_rows),
        ]
    }
}

#[derive(serde::Serialize)]
struct Target {
    level: Level,
    columns: Vec<String>,
    /// The graphs or nodes that have a value.
    labelled: usize,
    /// Missing if the values fit no task.
    #[serde(flatten)]
    choice: Option<Choice>,
}

impl Target {
    fn of(data: &Dataset) -> Option<Self> {
        let targets = Targets::of(data).ok()?;
        Some(Self {
            level: data.level,
            columns: targets.names().into_iter().map(String::from).collect(),
            labelled: targets.labelled().len(),
            choice: targets.choose_task().map_err(output::note).ok(),
        })
    }

    fn lines(&self) -> Vec<String> {
        let (columns, labelled) =
            (listed(&self.columns), counted(self.labelled, self.level.noun()));
        let task = |choice: &Choice| format!("  task             {choice}");
        let target = format!("  target           {columns}, on {labelled}");
        [target].into_iter().chain(self.choice.iter().map(task)).collect()
    }
}

pub(super) fn run(data: &Dataset, json: bool) -> Result<()> {
    let wl_ceiling = (data.classes().len() > 1).then(|| wl::ceiling(data, LAYERS)).flatten();
    let report = Report {
        name: data.name(),
        summary: Summary::of(data),
        wl_ceiling,
        target: Target::of(data),
        molecules: Molecules::of(data),
    };
    if report.molecules.is_some() {
        data.columns.problem.iter().for_each(output::note);
    }
    let summary = &report.summary;
    if json {
        output::print_json(&report)?;
    } else {
        let mut lines = sizes(data, summary);
        lines.extend(report.molecules.iter().flat_map(Molecules::lines));
        lines.extend(report.target.iter().flat_map(Target::lines));
        lines.extend(classes(summary));
        lines.extend(report.wl_ceiling.iter().flat_map(|found| ceiling(found, summary)));
        output::print(lines.join("\n"))?;
    }
    if summary.degree_separates_classes {
        output::warn(
            "average degree alone separates the classes, so a model can be accurate \
             without learning any motif; `graphcam eval` tells which it follows",
        );
    }
    Ok(())
}

fn sizes(data: &Dataset, summary: &Summary) -> Vec<String> {
    let &Summary { graphs, nodes, edges, max_nodes, max_edges, .. } = summary;
    let spread = |total: usize, most| match graphs {
        1 => total.to_string(),
        _ => format!("{total} ({:.2} a graph, at most {most})", total as f64 / graphs as f64),
    };
    let direction = match summary.directed_graphs {
        0 => "undirected".into(),
        directed if directed == graphs => "directed".into(),
        directed => format!("{directed} of them directed"),
    };
    let labels = |names: &[String]| match names.len() {
        0 => "none".into(),
        count => format!("{count} ({})", listed(names)),
    };
    let parallel = match summary.parallel_arcs {
        0 => String::new(),
        arcs => format!(", and {}", counted(arcs, "parallel arc")),
    };
    let patterns = summary.patterns.iter();
    let patterns =
        patterns.map(|(name, &marked)| format!("{name} in {}", counted(marked, "graph")));
    vec![
        format!("{}: {}, {direction}", data.name(), counted(graphs, data.noun())),
        format!("  nodes            {}", spread(nodes, max_nodes)),
        format!("  edges            {}{parallel}", spread(edges, max_edges)),
        format!("  highest degree   {}", summary.max_degree),
        format!("  node labels      {}", labels(&data.labels)),
        format!("  node attributes  {}", summary.node_attributes),
        format!("  edge labels      {}", labels(&data.edge_labels)),
        format!("  edge attributes  {}", summary.edge_attributes),
        format!("  edge weights     {}", if summary.edge_weights { "yes" } else { "no" }),
        format!("  ground truth     {}", listed(patterns)),
        format!("  classes          {}", summary.classes),
    ]
}

fn classes(summary: &Summary) -> Vec<String> {
    const SHOWN: usize = 40;
    let shown = || summary.by_class.iter().take(SHOWN);
    let Some(width) = shown().map(|row| row.class.chars().count().clamp(5, 60)).max() else {
        return Vec::new();
    };
    let mut lines = vec![format!("\n  {:width$}  graphs  average degree", "class")];
    lines.extend(shown().map(|row| {
        let [least, most] = row.average_degree;
        format!("  {:width$}  {:6}  {least:.2} to {most:.2}", row.class, row.graphs)
    }));
    if summary.by_class.len() > SHOWN {
        lines.push(format!("  and {} more, which --json lists", summary.by_class.len() - SHOWN));
    }
    lines
}

fn ceiling(ceiling: &Ceiling, summary: &Summary) -> [String; 4] {
    let features = match (summary.node_labels > 0, summary.node_attributes > 0) {
        (true, true) => "the node labels and attributes",
        (true, false) => "the node labels",
        (false, true) => "the node attributes",
        (false, false) => "constant features",
    };
    let layers: String = (0..ceiling.by_layers.len()).map(|layers| format!("{layers:8}")).collect();
    let accuracies = ceiling.by_layers.iter().chain([&ceiling.any_depth]);
    let accuracies: String = accuracies.map(|accuracy| format!("{accuracy:8.4}")).collect();
    [
        format!("\nBest possible accuracy on the whole set with {features} (Weisfeiler–Lehman):"),
        format!("  layers  {layers}     any"),
        format!("  accuracy{accuracies}"),
        "  Degree features and symmetric GCN see one round more: read the next column.".into(),
    ]
}
