//! Seeded random graphs, and networks of every architecture.

use crate::network::{
    Aggregator, Features, Layer, Linear, Network, Normalisation, Pna, Pooling, Readout, Scaler,
    Statistic,
};
use graphcam_runtime::{Direction, EdgeList, Graph, Label, Model};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Every kind of layer that [`Random::network`] makes.
pub const ARCHITECTURES: [&str; 6] = ["gin", "graphconv", "sage", "gcn", "pna", "gesn"];

/// The node labels of all random graphs and networks.
pub const LABELS: [&str; 3] = ["C", "N", "O"];

/// The number of attributes on each node of a random graph.
pub const ATTRIBUTES: usize = 2;

/// The edge labels of all random graphs and programs.
pub const EDGE_LABELS: [&str; 3] = ["single", "double", "7"];

/// What an edge carries.
#[derive(Clone, Copy, Debug)]
pub struct Carried {
    /// An index into [`EDGE_LABELS`].
    pub label: usize,
    /// As many as a node has.
    pub attributes: [f32; ATTRIBUTES],
    /// Positive.
    pub weight: f32,
}

/// A graph as a list of edges, which may repeat.
#[derive(Clone, Debug)]
pub struct Sample {
    /// Indices into [`LABELS`], one for each node.
    pub labels: Vec<usize>,
    /// For each node.
    pub attributes: Vec<[f32; ATTRIBUTES]>,
    /// `[from, to]`.
    pub edges: Vec<[u32; 2]>,
    /// For each edge; or empty, and then all edges carry the same.
    pub carried: Vec<Carried>,
    /// Whether messages travel one way only.
    pub directed: bool,
}

impl Sample {
    /// An undirected graph whose nodes are all alike.
    pub fn plain(nodes: usize, edges: &[[u32; 2]]) -> Self {
        let attributes = vec![[0.5; ATTRIBUTES]; nodes];
        Self {
            labels: vec![0; nodes],
            attributes,
            edges: edges.to_vec(),
            carried: Vec::new(),
            directed: false,
        }
    }

    /// Calls `work` with the graph as the runtime takes it.
    pub fn with_view<T>(&self, work: impl FnOnce(Graph<'_>) -> T) -> T {
        let nodes = self.labels.len();
        let mut storage = vec![0; nodes + 2 * self.edges.len()];
        let direction = if self.directed { Direction::Directed } else { Direction::Undirected };
        let graph =
            Graph::from_edges(nodes, &self.edges, direction, &mut storage).expect("sound edges");
        let labels: Vec<_> = self.labels.iter().map(|&label| Label::named(LABELS[label])).collect();
        work(graph.with_labels(&labels).with_attributes(self.attributes.as_flattened()))
    }

    fn edges_with_data(&self) -> impl Iterator<Item = ([u32; 2], Carried)> {
        let same = std::iter::repeat(Carried { label: 0, attributes: [0.25, -0.5], weight: 1.5 });
        self.edges.iter().copied().zip(self.carried.iter().copied().chain(same))
    }

    /// Each arc as `[from, to]`, parallel ones included.
    pub fn arcs(&self) -> Vec<([u32; 2], Carried)> {
        let back = self.edges_with_data().filter(|([from, to], _)| !self.directed && from != to);
        self.edges_with_data().chain(back.map(|([from, to], data)| ([to, from], data))).collect()
    }

    /// As [`with_view`](Self::with_view), with parallel arcs and edge data if `model` keeps those.
    pub fn with_view_for<T>(&self, model: &Model<'_>, work: impl FnOnce(Graph<'_>) -> T) -> T {
        if !model.keeps_parallel_arcs() {
            return self.with_view(work);
        }
        let data = || self.edges_with_data().map(|(_, data)| data);
        let labels: Vec<_> = data().map(|data| Label::named(EDGE_LABELS[data.label])).collect();
        let attributes: Vec<_> = data().flat_map(|data| data.attributes).collect();
        let weights: Vec<_> = data().map(|data| data.weight).collect();
        let direction = if self.directed { Direction::Directed } else { Direction::Undirected };
        let edges = EdgeList::new(&self.edges, direction)
            .with_labels(&labels)
            .with_attributes(&attributes)
            .with_weights(&weights);
        let mut storage = vec![0; edges.storage_words(self.labels.len())];
        let graph = edges.build(self.labels.len(), &mut storage).expect("sound edges");
        self.with_view(|nodes| {
            work(graph.with_labels(nodes.labels()).with_attributes(nodes.attributes()))
        })
    }

    /// The graph as one line of node-link JSON, arc by arc, with what each carries.
    pub fn json_with_edge_data(&self) -> String {
        let mut graph: serde_json::Value = serde_json::from_str(&self.json()).expect("JSON");
        let arc = |([from, to], data): ([u32; 2], Carried)| serde_json::json!({"source": from, "target": to, "label": EDGE_LABELS[data.label], "x": data.attributes, "weight": data.weight});
        (graph["directed"], graph["edges"]) =
            (true.into(), self.arcs().into_iter().map(arc).collect());
        graph.to_string()
    }

    /// The same graph, in which node `v` has become `places[v]`.
    #[must_use]
    pub fn renumbered(&self, places: &[usize]) -> Self {
        let mut moved = self.clone();
        for (node, &place) in places.iter().enumerate() {
            moved.labels[place] = self.labels[node];
            moved.attributes[place] = self.attributes[node];
        }
        moved
            .edges
            .as_flattened_mut()
            .iter_mut()
            .for_each(|end| *end = places[*end as usize] as u32);
        moved
    }

    /// The graph as one line of node-link JSON.
    pub fn json(&self) -> String {
        let nodes = self.labels.iter().zip(&self.attributes).enumerate();
        let nodes = nodes
            .map(|(id, (&label, x))| serde_json::json!({"id": id, "label": LABELS[label], "x": x}));
        let edges =
            self.edges.iter().map(|[from, to]| serde_json::json!({"source": from, "target": to}));
        let (nodes, edges): (Vec<_>, Vec<_>) = (nodes.collect(), edges.collect());
        serde_json::json!({"directed": self.directed, "nodes": nodes, "edges": edges}).to_string()
    }
}

/// A seeded source of test cases.
pub struct Random(pub ChaCha8Rng);

impl Random {
    /// The same seed gives the same cases.
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub(crate) fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        *options.choose(&mut self.0).expect("some option")
    }

    /// A random order of `0..count`.
    pub fn permutation(&mut self, count: usize) -> Vec<usize> {
        let mut places: Vec<_> = (0..count).collect();
        places.shuffle(&mut self.0);
        places
    }

    /// Up to 40 nodes: alike or all different, directed or not, with isolated nodes, self-loops,
    /// repeated edges, and sometimes a hub, or no degree above 4 as in a molecule.
    pub fn graph(&mut self) -> Sample {
        let nodes = self.0.random_range(1..=40_u32);
        let (kinds, levels) = (self.pick(&[1, 3]), self.pick(&[1, 2, 4096]));
        let count = self.0.random_range(0..=2 * nodes);
        let mut edges: Vec<_> =
            (0..count).map(|_| [(); 2].map(|()| self.0.random_range(0..nodes))).collect();
        if self.0.random_bool(0.25) {
            edges.extend((1..nodes).map(|leaf| [leaf, 0]));
        } else if count % 2 == 0 {
            let mut degrees = vec![0; nodes as usize];
            edges.retain(|ends| {
                let has_room = ends.iter().all(|&end| degrees[end as usize] < 4);
                ends.iter().for_each(|&end| degrees[end as usize] += usize::from(has_room));
                has_room
            });
        }
        let mut attribute = |()| self.0.random_range(0..levels) as f32 / levels as f32 - 0.25;
        Sample {
            attributes: (0..nodes).map(|_| [(); ATTRIBUTES].map(&mut attribute)).collect(),
            labels: (0..nodes).map(|_| self.0.random_range(0..kinds)).collect(),
            edges,
            carried: Vec::new(),
            directed: self.0.random_bool(0.3),
        }
    }

    /// A [graph](Self::graph) of up to 14 nodes, whose edges carry few different values or many.
    pub fn small_graph(&mut self) -> Sample {
        let graph = std::iter::repeat_with(|| self.graph())
            .find(|graph| graph.labels.len() <= 14)
            .expect("a small one");
        let (kinds, levels) = (self.pick(&[1, 3]), self.pick(&[1, 2, 4096]));
        let carried = graph.edges.iter().map(|_| {
            let [a, b, weight] =
                [(); 3].map(|()| self.0.random_range(0..levels) as f32 / levels as f32);
            Carried {
                label: self.0.random_range(0..kinds),
                attributes: [a - 0.5, b],
                weight: weight + 0.25,
            }
        });
        Sample { carried: carried.collect(), ..graph }
    }

    /// Up to `most` nodes of few kinds and low degrees, with a few rings and few kinds of edges.
    pub fn molecule(&mut self, most: u32) -> Sample {
        let (nodes, kinds) = (self.0.random_range(most / 2..=most), self.pick(&[1, 2, 3]));
        let mut edges = Vec::from_iter(
            (1..nodes).map(|node| [node, self.0.random_range(node.saturating_sub(2)..node)]),
        );
        edges.extend((5..nodes).step_by(9).map(|node| [node, node - 5]));
        let mut kind = || self.0.random_range(0..kinds);
        let labels = Vec::from_iter((0..nodes).map(|_| kind()));
        let attributes = labels.iter().map(|&label| [0.5, label as f32 * 0.3]).collect();
        let carried = edges.iter().map(|_| {
            let label = kind();
            // Both zeros are one value.
            let zero = if kind() == 0 { 0.0 } else { -0.0 };
            Carried { label, attributes: [zero, label as f32], weight: 1.0 + (kind() / 2) as f32 }
        });
        Sample { carried: carried.collect(), labels, attributes, edges, directed: false }
    }

    /// `graph` with its edges in another order.
    pub fn shuffled(&mut self, graph: Sample) -> Sample {
        let mut edges: Vec<_> = graph.edges_with_data().collect();
        edges.shuffle(&mut self.0);
        let (edges, carried) = edges.into_iter().unzip();
        Sample { edges, carried, ..graph }
    }

    /// A dense step whose outputs are about as large as its inputs.
    pub fn linear(&mut self, inputs: usize, outputs: usize) -> Linear {
        let reach = 1.5 / (inputs as f32).sqrt();
        let mut values =
            |count| (0..count).map(|_| self.0.random_range(-reach..reach)).collect::<Vec<_>>();
        Linear::new(outputs, inputs, &values(inputs * outputs), Some(&values(outputs)))
    }

    /// Widths on both sides of each tile's size.
    fn width(&mut self) -> usize {
        self.pick(&[1, 3, 8, 13, 16, 24, 32, 43, 70])
    }

    fn mlp(&mut self, inputs: usize, outputs: usize) -> Vec<Linear> {
        let mut widths = vec![inputs];
        widths.extend((0..self.pick(&[0, 1, 2])).map(|_| self.width()));
        widths.push(outputs);
        widths.windows(2).map(|pair| self.linear(pair[0], pair[1])).collect()
    }

    fn layer(&mut self, architecture: &str, inputs: usize) -> Layer {
        let outputs = self.width();
        let aggregator = self.pick(&[Aggregator::Sum, Aggregator::Mean, Aggregator::Max]);
        let root = self.linear(inputs, outputs);
        match architecture {
            "gin" => {
                Layer::gin(aggregator, self.pick(&[0.0, 0.3, -0.6]), self.mlp(inputs, outputs))
            }
            "graphconv" => Layer::graphconv(aggregator, root, &self.linear(inputs, outputs)),
            "sage" => {
                let width = self.width();
                let projection = self.0.random_bool(0.6).then(|| self.linear(inputs, width));
                let neighbours =
                    self.linear(projection.as_ref().map_or(inputs, Linear::outputs), outputs);
                Layer::sage(aggregator, projection, root, &neighbours)
            }
            "gcn" => Layer::gcn(self.pick(&[Normalisation::Mean, Normalisation::Symmetric]), root),
            "pna" => self.pna(inputs, outputs),
            "gesn" => {
                let mut recurrent = self.linear(outputs, outputs).columns(0, outputs);
                recurrent.weight *= 0.08;
                Layer::gesn(root, recurrent, self.pick(&[1, 3, 50]), 1e-6)
            }
            other => panic!("no architecture {other}"),
        }
    }

    fn pna(&mut self, inputs: usize, outputs: usize) -> Layer {
        use Statistic::{Max, Mean, Min, Std, Sum};
        let statistics = [Mean, Std, Min, Max, Sum];
        let scalers = [Scaler::Identity, Scaler::Amplification, Scaler::Attenuation];
        let counts = (self.pick(&[1, 4, 5]), self.pick(&[1, 3]));
        let pna = Pna {
            statistics: self.permutation(5).iter().take(counts.0).map(|&i| statistics[i]).collect(),
            scalers: self.permutation(3).iter().take(counts.1).map(|&i| scalers[i]).collect(),
            delta: 1.1,
        };
        let width = self.width();
        let (pre, post) =
            (self.mlp(2 * inputs, width), self.mlp(inputs + counts.0 * counts.1 * width, outputs));
        Layer::pna(pna, pre, post, &self.linear(outputs, outputs))
    }

    pub(crate) fn features(&mut self) -> Features {
        let attributes = vec![[0.1, 2.0], Features::UNSCALED];
        let labels = LABELS.map(String::from).to_vec();
        match self.pick(&[0, 1, 2, 3, 4]) {
            0 => Features { constants: 10, constant: 0.1, ..Features::default() },
            1 => Features { labels, ..Features::default() },
            2 => Features { degrees: 4, ..Features::default() },
            3 => Features { attributes, ..Features::default() },
            _ => Features { attributes, labels, ..Features::default() },
        }
    }

    /// One to three layers of `architecture`, or of any for `"mixed"`, with random options.
    pub fn network(&mut self, architecture: &str) -> Network {
        let features = self.features();
        let (mut layers, mut widths) = (Vec::new(), vec![features.width()]);
        for depth in 0..self.pick(&[1, 2, 3]) {
            let kind =
                if architecture == "mixed" { self.pick(&ARCHITECTURES) } else { architecture };
            let layer = self.layer(kind, widths[depth]);
            widths.push(layer.outputs());
            layers.push(if kind != "gesn" && self.0.random_bool(0.8) {
                layer.relu()
            } else {
                layer
            });
        }
        let readout = self.pick(&[
            Readout::Last,
            Readout::Concat { input: true },
            Readout::Concat { input: false },
        ]);
        let columns = match readout {
            Readout::Last => widths[layers.len()],
            Readout::Concat { input } => widths[usize::from(!input)..].iter().sum(),
        };
        let classes: Vec<_> =
            (0..self.pick(&[2, 3, 11])).map(|class: u8| class.to_string()).collect();
        let (classifier, pooling) =
            (self.linear(columns, classes.len()), self.pick(&[Pooling::Sum, Pooling::Mean]));
        Network::new(features, layers, readout, pooling, &classifier, classes)
    }
}
