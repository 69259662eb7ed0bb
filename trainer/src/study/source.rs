//! Finding a study's data, and what its folder keeps of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::plan::{Job, Plan, Protocol, hash};
use super::table::Row;
use crate::analysis::{Decisions, Overlap, Repeats};
use crate::data::split::{far_from_share, hold_out, k_fold};
use crate::data::{self, BuiltIn, Dataset, Graph, ReadOptions, Summary};
use crate::train::Split;
use crate::wording::{self, listed};
use crate::{Error, Result};

const COUNTER_EXAMPLES: usize = 200;
/// The nodes of a graph that makes a good picture.
const EXAMPLE_NODES: usize = 24;

#[derive(Clone, Debug)]
pub(super) enum Location {
    Path(PathBuf),
    /// Within the folder of public data.
    Public(PathBuf),
}

#[derive(Clone, Debug)]
pub(super) struct Source {
    pub name: String,
    pub class: Option<String>,
    location: Location,
    pub read: ReadOptions,
}

/// A data set, ready for its fits.
pub(super) struct Subject {
    pub data: Dataset,
    /// By fold.
    pub splits: Vec<Split>,
    pub counter_examples: Option<Dataset>,
    pub facts: Facts,
    pub warnings: Vec<String>,
}

/// All that a report needs of a data set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Facts {
    /// Of the graphs and their patterns.
    pub fingerprint: String,
    pub built_in: bool,
    pub graphs: usize,
    pub nodes: usize,
    /// The class whose graphs are scored.
    pub class: String,
    /// Each class, with its least and greatest average degree.
    pub degrees: Vec<(String, [f64; 2])>,
    pub example: Option<Example>,
    // Release 1 did not record those below.
    /// The fingerprint of the arcs with their data.
    #[serde(default)]
    edges: Option<String>,
    /// For each fold, the share of its test graphs that are of their commonest class.
    #[serde(default)]
    pub majority: Vec<f64>,
    /// Over all test graphs, of which each counts once.
    #[serde(default)]
    pub overlap: Option<Overlap>,
}

/// A test graph to draw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Example {
    pub index: usize,
    pub node_link: String,
    pub masks: BTreeMap<String, Vec<bool>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub smiles: Option<String>,
}

impl Source {
    pub fn new(location: Location, read: ReadOptions, class: Option<String>) -> Self {
        let (Location::Path(path) | Location::Public(path)) = &location;
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into();
        Self { name, class, location, read }
    }

    pub fn is_used_by(&self, jobs: &[Job<'_>]) -> bool {
        jobs.iter().any(|job| job.configuration.data == self.name)
    }

    /// What to read, given the folder of `public` data.
    pub fn path(&self, public: Option<&Path>) -> Result<PathBuf> {
        match &self.location {
            Location::Path(path) => Ok(path.clone()),
            Location::Public(path) => find(path, public),
        }
    }

    pub fn load(&self, plan: &Plan, public: Option<&Path>) -> Result<Subject> {
        let path = self.path(public)?;
        let data = data::load(&path, &self.read)?;
        let class = match &self.class {
            Some(name) => wording::find("class", name, data.classes().iter().map(String::as_str)),
            None => data.classes().len().checked_sub(1).ok_or_else(|| {
                Error::new("its graphs have no classes, and a study needs one for each")
            }),
        };
        let class = class.map_err(|error| error.at(data.origin()))?;
        let splits = splits(&data, plan)?;
        let built_in = BuiltIn::ALL.iter().find(|set| Path::new(set.name()) == path);
        let patterns = plan.protocol == Protocol::Patterns;
        let masks: Vec<_> = data.graphs().iter().map(|graph| &graph.masks).collect();
        let masks = hash(serde_json::to_string(&masks).map_err(Error::new)?);
        let summary = Summary::of(&data);
        // Under the patterns protocol, all folds have the same test graphs.
        let overlap = overlap(&data, if patterns { &splits[..1] } else { &splits });
        let facts = Facts {
            fingerprint: format!("{:016x}{masks:016x}", data.fingerprint()),
            built_in: built_in.is_some(),
            graphs: summary.graphs,
            nodes: summary.nodes,
            class: data.classes()[class].clone(),
            degrees: summary.by_class.into_iter().map(|c| (c.class, c.average_degree)).collect(),
            example: Example::choose(&data, &splits[0].test, class).filter(|_| patterns),
            edges: Some(format!("{:016x}", edge_fingerprint(&data))),
            majority: splits.iter().filter_map(|split| majority(&data, &split.test)).collect(),
            overlap: Some(overlap),
        };
        let Split { train, validation, test } = &splits[0];
        let (part, counts) = match plan.protocol {
            Protocol::Patterns => ("test", [test.len(), facts.graphs]),
            Protocol::Accuracy => {
                ("validation", [validation.len(), validation.len() + train.len()])
            }
        };
        let far = far_from_share(part, plan.held_out, counts, "graph");
        let warnings = far.into_iter().chain(overlap.warning("graph")).collect();
        let counter_examples =
            built_in.filter(|_| patterns).map(|set| set.counter_examples(COUNTER_EXAMPLES, 1));
        Ok(Subject { data, splits, counter_examples, facts, warnings })
    }
}

impl Subject {
    /// A row for each graph, with its part in each fold.
    pub fn parts(&self, name: &str) -> Vec<Row> {
        let row = |index| {
            let mut row = Row::default();
            row.text("dataset", name).text("graph", self.data.number(index));
            row
        };
        let mut rows = Vec::from_iter((0..self.data.graphs().len()).map(row));
        for (Split { train, validation, test }, fold) in self.splits.iter().zip(1..) {
            for (part, graphs) in [("train", train), ("validation", validation), ("test", test)] {
                for &index in graphs {
                    rows[index].text(format!("fold_{fold}"), part);
                }
            }
        }
        rows
    }
}

impl Facts {
    pub fn is_same_data(&self, other: &Self) -> bool {
        (&self.fingerprint, &self.class) == (&other.fingerprint, &other.class)
            && self.edges.as_ref().zip(other.edges.as_ref()).is_none_or(|(a, b)| a == b)
    }
}

fn edge_fingerprint(data: &Dataset) -> u64 {
    use bytemuck::cast_slice;
    let each = data.graphs().iter().map(Graph::all_arcs).flat_map(|arcs| {
        let lists: [&[u8]; _] = [
            cast_slice(arcs.senders),
            cast_slice(arcs.labels),
            cast_slice(arcs.attributes),
            cast_slice(arcs.weights),
        ];
        lists.map(hash).map(u64::to_le_bytes)
    });
    hash(Vec::from_iter(each.flatten()))
}

fn majority(data: &Dataset, graphs: &[usize]) -> Option<f64> {
    let mut decisions = Decisions::default();
    let classes = graphs.iter().filter_map(|&graph| data.graphs()[graph].class());
    classes.for_each(|class| decisions.add_class(class, class));
    decisions.majority_baseline()
}

fn overlap(data: &Dataset, splits: &[Split]) -> Overlap {
    let (repeats, mut overlap) = (Repeats::of(data), Overlap { repeated: 0, tested: 0 });
    for Split { train, validation, test } in splits {
        let new = repeats.new_among(test, &[&train[..], validation].concat());
        overlap.repeated += test.len() - new.len();
        overlap.tested += test.len();
    }
    overlap
}

impl Example {
    /// A molecule's row in its table, where the rows that were skipped count too.
    pub fn row(&self) -> usize {
        let graph: serde_json::Value = serde_json::from_str(&self.node_link).unwrap_or_default();
        graph["graph"]["row"].as_u64().map_or(self.index, |row| row as usize)
    }

    /// By size and ground truth alone, before any model has seen it.
    fn choose(data: &Dataset, test: &[usize], class: usize) -> Option<Self> {
        let unmarked = |graph: &Graph| !graph.masks.values().any(|mask| mask.contains(&true));
        let graphs = test.iter().map(|&index| (index, &data.graphs()[index]));
        let (index, graph) = graphs
            .filter(|(_, graph)| graph.class() == Some(class))
            .min_by_key(|(_, graph)| (unmarked(graph), graph.nodes().abs_diff(EXAMPLE_NODES)))?;
        let node_link = data::write::node_link(data, index).to_string();
        Some(Self {
            index,
            node_link,
            masks: graph.masks.clone(),
            smiles: graph.smiles().map(String::from),
        })
    }
}

/// `gin/PTC` is sought as `data/gin/PTC`, `gin/PTC` and `PTC`.
fn find(path: &Path, public: Option<&Path>) -> Result<PathBuf> {
    let wanted = path.display();
    let folder = public.ok_or_else(|| {
        Error::new(format!(
            "this study reads the public data set {wanted}, which does not come with graphcam. \
             Name the folder that holds it with --data-dir or GRAPHCAM_DATA, or bring your own \
             data with --data"
        ))
    })?;
    let last = Path::new(path.file_name().unwrap_or_default());
    let places = [&Path::new("data").join(path), path, last, &last.with_extension("zip")];
    places.iter().map(|place| folder.join(place)).find(|place| place.exists()).ok_or_else(|| {
        let places = listed(places.map(Path::to_string_lossy));
        let message =
            format!("it holds none of {places}; add the set, or choose others with --sets");
        Error::new(message).at(folder.display())
    })
}

fn splits(data: &Dataset, plan: &Plan) -> Result<Vec<Split>> {
    let all: Vec<_> = (0..data.graphs().len()).collect();
    if plan.protocol == Protocol::Accuracy {
        let folds = k_fold(data, &all, plan.folds, plan.seed)?.into_iter().zip(0..);
        let split = folds.map(|(outer, fold)| {
            let inner = hold_out(data, &outer.kept, plan.held_out, plan.seed.wrapping_add(fold));
            Split::new(inner.kept, inner.held_out, outer.held_out)
        });
        return Ok(split.collect());
    }
    let outer = hold_out(data, &all, plan.held_out, plan.seed);
    if outer.held_out.is_empty() {
        let message = "it has too few graphs for a test set; add graphs, or raise `test`";
        return Err(Error::new(message).at(data.origin()));
    }
    let folds = k_fold(data, &outer.kept, plan.folds, plan.seed)?.into_iter();
    Ok(folds.map(|fold| Split::new(fold.kept, fold.held_out, outer.held_out.clone())).collect())
}
