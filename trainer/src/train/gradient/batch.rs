//! Some graphs as the colours that occur in them.

use std::collections::{BTreeMap, HashMap};

use graphcam_runtime::Label;

use super::colours::Recipe;
use super::lists::Lists;
use super::sharing::{ALIKE, GRAPHS, Sharing};
use crate::Result;
use crate::data::examples::Group;
use crate::model::probe;
use crate::program::{Builder, Domain, EdgeFeatures, Inputs, Op, Program, Value};

/// The colours of one partition that a batch needs. Each is a row of the values that follow it.
#[derive(Default)]
pub(super) struct Tier {
    pub colours: Vec<u32>,
    /// Of a join: for each source, each row's row in it.
    pub picks: Vec<Vec<u32>>,
    /// Of a reduction: for each row, the weighed rows of its arcs.
    pub terms: Lists,
}

pub(super) struct Batch {
    /// For each partition.
    pub tiers: Vec<Tier>,
    /// For the values that count rows: for each graph, how many elements each row stands for.
    pub censuses: BTreeMap<Value, Lists>,
    /// The rows of the values that are read from the data.
    pub inputs: BTreeMap<Value, Vec<f32>>,
    pub examples: Vec<usize>,
    /// For each example, its row of the output.
    pub outputs: Vec<u32>,
}

pub(super) struct Batcher<'a> {
    program: &'a Program,
    sharing: &'a Sharing<'a>,
    /// For the values that are read from the data, a row for each colour.
    inputs: Vec<(Value, Vec<f32>)>,
    /// For each partition and colour, its row in the batch being made, or [`ABSENT`].
    rows: Vec<Vec<u32>>,
}

const ABSENT: u32 = u32::MAX;

/// Turns each of `wanted` from a colour into its row among `colours`, which gain those that are new.
fn find_rows<'w>(
    rows: &mut [u32],
    colours: &mut Vec<u32>,
    wanted: impl ExactSizeIterator<Item = &'w mut u32>,
) {
    let mut count = colours.len() as u32;
    colours.resize(colours.len() + wanted.len(), 0);
    let room = &mut colours[..];
    // Whether a colour is new cannot be guessed, so nothing branches on it.
    for colour in wanted {
        let row = &mut rows[*colour as usize];
        room[count as usize] = *colour;
        *row = count.min(*row);
        count += u32::from(*row == count);
        *colour = *row;
    }
    colours.truncate(count as usize);
}

impl<'a> Batcher<'a> {
    pub fn new(program: &'a Program, sharing: &'a Sharing<'a>) -> Result<Self> {
        let mut inputs = Vec::new();
        for value in program.values() {
            inputs.extend(read(program, sharing, value)?.map(|rows| (value, rows)));
        }
        let rows =
            sharing.partitions.iter().map(|partition| vec![ABSENT; partition.examples.len()]);
        Ok(Self { program, sharing, inputs, rows: rows.collect() })
    }

    /// It starts from what the output and the censuses need, and follows each colour to its sources.
    pub fn batch(&mut self, groups: &[Group]) -> Batch {
        let (sharing, rows) = (self.sharing, &mut self.rows);
        let mut tiers = Vec::from_iter(sharing.partitions.iter().map(|_| Tier::default()));
        let mut find = |partition: usize, wanted: &mut [u32]| {
            find_rows(&mut rows[partition], &mut tiers[partition].colours, wanted.iter_mut());
        };
        find(ALIKE.partition, &mut [0]);
        let output = self.program.output.value;
        let (space, domain) = (sharing.spaces[output.0], self.program[output].domain);
        let (mut examples, mut outputs) = (Vec::new(), Vec::new());
        for group in groups {
            find(GRAPHS.partition, &mut [group.graph as u32]);
            let colours = sharing.partitions[space.partition].colours(
                sharing.view,
                group.graph,
                domain,
                None,
            );
            let before = outputs.len();
            outputs.extend(group.places.iter().map(|&place| colours[place]));
            find(space.partition, &mut outputs[before..]);
            examples.extend(group.examples());
        }

        let graphs = tiers[GRAPHS.partition].colours.clone();
        let mut renamed = |tiers: &mut [Tier], partition: usize, mut lists: Lists| {
            let (rows, colours) = (&mut rows[partition], &mut tiers[partition].colours);
            find_rows(rows, colours, lists.terms.iter_mut().map(|term| &mut term.0));
            lists
        };
        let censuses = sharing.censuses.iter().map(|(value, space, census)| {
            (*value, renamed(&mut tiers, space.partition, census.picked(&graphs)))
        });
        let censuses = censuses.collect();
        for (index, partition) in sharing.partitions.iter().enumerate().rev() {
            let (earlier, [tier, ..]) = tiers.split_at_mut(index) else { continue };
            match &sharing.recipes[index] {
                Recipe::Alike
                | Recipe::Distinct(_)
                | Recipe::Nodes { .. }
                | Recipe::ArcData { .. } => {}
                Recipe::Join(_, sources) => {
                    for (place, source) in sources.iter().enumerate() {
                        let (rows, colours) =
                            (&mut rows[source.partition], &mut earlier[source.partition].colours);
                        let pick = |&colour: &u32| {
                            partition.sources[colour as usize * sources.len() + place]
                        };
                        let mut picks = Vec::from_iter(tier.colours.iter().map(pick));
                        find_rows(rows, colours, picks.iter_mut());
                        tier.picks.push(picks);
                    }
                }
                Recipe::Reduce(.., source) => {
                    let (rows, colours) =
                        (&mut rows[source.partition], &mut earlier[source.partition].colours);
                    tier.terms = partition.terms.picked(&tier.colours);
                    find_rows(rows, colours, tier.terms.terms.iter_mut().map(|term| &mut term.0));
                }
            }
        }
        for (rows, tier) in rows.iter_mut().zip(&tiers) {
            tier.colours.iter().for_each(|&colour| rows[colour as usize] = ABSENT);
        }

        let inputs = self.inputs.iter().map(|(value, table)| {
            let colours = &tiers[sharing.spaces[value.0].partition].colours;
            let width = self.program[*value].width;
            let mut rows = Vec::with_capacity(colours.len() * width);
            for &colour in colours {
                rows.extend_from_slice(&table[colour as usize * width..][..width]);
            }
            (*value, rows)
        });
        Batch { inputs: inputs.collect(), tiers, censuses, examples, outputs }
    }

    /// Batches for scoring. They are large, because more graphs share more colours.
    pub fn cover(&mut self, groups: &[Group]) -> Vec<Batch> {
        const NODES_AND_ARCS: usize = 1 << 16;
        const LOGITS: usize = 1 << 21;
        let (all, outputs) = (self.sharing.view.data.graphs(), self.program.output.names.len());
        let (mut size, mut logits) = (0, 0);
        let runs = groups.split_inclusive(|group| {
            size += all[group.graph].nodes() + all[group.graph].arcs();
            logits += group.places.len() * outputs;
            let full = size >= NODES_AND_ARCS || logits >= LOGITS;
            if full {
                (size, logits) = (0, 0);
            }
            full
        });
        runs.map(|groups| self.batch(groups)).collect()
    }
}

/// A row for each colour, if `value` is read from the data.
fn read(program: &Program, sharing: &Sharing<'_>, value: Value) -> Result<Option<Vec<f32>>> {
    let (instruction, inputs, view) = (&program[value], &program.inputs, sharing.view);
    let examples = &sharing.partitions[sharing.spaces[value.0].partition].examples;
    let (width, on_arcs, mut rows) =
        (instruction.width, instruction.domain == Domain::Arc, Vec::new());
    if instruction.op == Op::Features {
        // The runtime encodes the features, so those of training cannot drift from a device's.
        let mut body = Builder::new(Inputs { edges: EdgeFeatures::default(), ..inputs.clone() });
        let features = body.features();
        body.layer("input", features);
        let probe = probe(body)?;
        let mut runner = probe.runner();
        for examples in examples.chunk_by(|a, b| a[0] == b[0]) {
            runner.explain_observed(view.data, examples[0][0] as usize, &mut |input| {
                rows.extend(examples.iter().flat_map(|&[_, node]| input.of_node(node as usize)));
            })?;
        }
        return Ok(Some(rows));
    }
    if !matches!(instruction.op, Op::Attributes { .. } | Op::Label | Op::Weight | Op::Added) {
        return Ok(None);
    }
    let (names, stride) = match on_arcs {
        true => (&inputs.edges.labels, inputs.edges.attributes),
        false => (&inputs.nodes.labels, inputs.nodes.attributes.len()),
    };
    let places: HashMap<_, _> =
        names.iter().map(|name| Label::named(name).code()).zip(0..).collect();
    for [graph, element] in examples.iter().map(|example| example.map(|place| place as usize)) {
        let (arcs, graph) = (view.arcs(graph), &view.data.graphs()[graph]);
        let (labels, attributes) = match on_arcs {
            true => (arcs.labels, arcs.attributes),
            false => (&graph.labels[..], &graph.attributes[..]),
        };
        let added = on_arcs && element >= arcs.senders.len();
        match instruction.op {
            Op::Attributes { first } if !added => {
                rows.extend(&attributes[element * stride + first..][..width])
            }
            Op::Label if !added => rows.push(places[&labels[element].code()] as f32),
            Op::Weight if !added => rows.push(arcs.weights[element]),
            Op::Added => rows.push(added.into()),
            _ => rows.resize(rows.len() + width, 0.0),
        }
    }
    Ok(Some(rows))
}
