//! Occlusion, Shapley values and counterfactuals, against graphs that are cut by hand.

use graphcam::ModelFile;
use graphcam::analysis::{Account, Method, Question, explain};
use graphcam::data::Dataset;
use graphcam::program::Task;
use graphcam_tests::familiar::Gine;
use graphcam_tests::random::{Random, Sample};
use graphcam_tests::{Outcome, with_edge_data, with_row_shifts};
use rand::RngExt;

/// One prediction of a model.
struct Case {
    model: ModelFile,
    graph: Sample,
    node: Option<usize>,
}

impl Case {
    fn random(random: &mut Random, graph: Sample) -> Self {
        let model = ModelFile::from_program(&random.program(), None).unwrap();
        let is_node_level = model.runtime().is_node_level();
        let node = is_node_level.then(|| random.0.random_range(0..graph.labels.len()));
        Self { model, graph, node }
    }

    fn data(&self) -> Dataset {
        let mut data = with_edge_data(std::slice::from_ref(&self.graph));
        if !self.graph.directed {
            data.find_undirected();
        }
        data
    }

    fn ask(&self, change: impl FnOnce(&mut Question)) -> Account {
        let mut question = Question::default();
        question.node = self.node;
        change(&mut question);
        explain(&self.model, &self.data(), 0, &question).unwrap()
    }

    fn edges(&self) -> Vec<[u32; 2]> {
        self.data().graphs()[0].edges().collect()
    }

    /// The logits without the nodes that are `gone`, and without these `edges`.
    fn without(&self, gone: impl Fn(usize) -> bool, edges: &[[u32; 2]]) -> Vec<f32> {
        let Self { graph, model, node } = self;
        let kept = Vec::from_iter((0..graph.labels.len()).filter(|&node| !gone(node)));
        let number = |node: u32| kept.binary_search(&(node as usize)).ok();
        let mut part = Sample { directed: graph.directed, ..Sample::plain(0, &[]) };
        part.labels = kept.iter().map(|&node| graph.labels[node]).collect();
        part.attributes = kept.iter().map(|&node| graph.attributes[node]).collect();
        for (place, &[from, to]) in graph.edges.iter().enumerate() {
            let is_cut =
                edges.contains(&[from, to]) || !graph.directed && edges.contains(&[to, from]);
            if let (Some(from), Some(to), false) = (number(from), number(to), is_cut) {
                part.edges.push([from as u32, to as u32]);
                part.carried.extend(graph.carried.get(place));
            }
        }
        let (runtime, row) = (model.runtime(), node.map_or(0, |node| number(node as u32).unwrap()));
        let logits = Outcome::of(runtime, &part).logits;
        logits.chunks(runtime.classes()).nth(row).unwrap().to_vec()
    }

    fn assert_occlusion(&self, name: &str, agree: impl Fn(f32, f32) -> bool) {
        let account = self.ask(|it| (it.method, it.edges) = (Some(Method::Occlusion), true));
        let whole = self.without(|_| false, &[]);
        let check = |scores: &[Vec<f32>], place: usize, left: Vec<f32>| {
            for output in 0..whole.len() {
                let (found, expected) = (scores[output][place], whole[output] - left[output]);
                assert!(agree(found, expected), "{name}, {place}: {found} for {expected}");
            }
        };
        for node in (0..self.graph.labels.len()).filter(|&node| Some(node) != self.node) {
            check(&account.nodes.by_output, node, self.without(|other| other == node, &[]));
        }
        for (place, edge) in self.edges().into_iter().enumerate() {
            check(
                &account.edges.as_ref().unwrap().by_output,
                place,
                self.without(|_| false, &[edge]),
            );
        }
    }
}

fn same_bits(a: f32, b: f32) -> bool {
    a.to_bits() == b.to_bits()
}

fn graph_of(random: &mut Random, is_wanted: impl Fn(&Sample) -> bool) -> Sample {
    std::iter::repeat_with(|| random.small_graph())
        .find(|it| !it.labels.is_empty() && is_wanted(it))
        .unwrap()
}

#[test]
fn occlusion_equals_deleting_by_hand_bit_for_bit() {
    for seed in 0..300 {
        let random = &mut Random::new(seed);
        let graph = if seed % 3 == 0 { random.molecule(20) } else { graph_of(random, |_| true) };
        Case::random(random, graph).assert_occlusion(&format!("seed {seed}"), same_bits);
    }
}

#[test]
fn so_it_does_in_a_reservoir_and_in_integers() {
    let random = &mut Random::new(1);
    let graphs = Vec::from_iter((0..8).map(|_| random.molecule(20)));
    let integer = with_row_shifts(&random.network("gin").export(), &graphs).unwrap();
    for model in [random.network("gesn").export(), random.network("pna").export(), integer] {
        Case { model, graph: graphs[0].clone(), node: None }.assert_occlusion("", same_bits);
    }
}

#[test]
fn a_large_graph_is_cropped_to_what_the_node_can_see() {
    let random = &mut Random::new(2);
    let program = random.gine(Gine { pooling: None, ..Gine::default() });
    let edges = Vec::from_iter((1..1100).map(|node| [node - 1 - u32::from(node % 7 == 0), node]));
    let mut graph = Sample::plain(1100, &edges);
    graph.labels.iter_mut().for_each(|label| *label = random.0.random_range(0..2));
    let case =
        Case { model: ModelFile::from_program(&program, None).unwrap(), graph, node: Some(700) };
    let account = case.ask(|it| it.edges = true);
    let (whole, edges) = (case.without(|_| false, &[]), case.edges());
    for place in (690..710).filter(|&place| place != 700) {
        let pairs = [
            (account.nodes.by_output[0][place], case.without(|node| node == place, &[])),
            (
                account.edges.as_ref().unwrap().by_output[0][place],
                case.without(|_| false, &[edges[place]]),
            ),
        ];
        for (found, left) in pairs {
            assert!((found - (whole[0] - left[0])).abs() < 1e-5, "{place}: {found}");
        }
    }
    assert!((2..12).contains(&account.nodes.by_output[0].iter().filter(|&&x| x != 0.0).count()));
}

/// Each player's Shapley value, from the `worth` of every set of so many `players`.
fn enumerated(players: usize, worth: impl Fn(usize) -> f32) -> Vec<f64> {
    let worths = Vec::from_iter((0..1 << players).map(|set| f64::from(worth(set))));
    let factorial = |count: usize| (1..=count).product::<usize>() as f64;
    let of = |who: usize| {
        let terms = (0..1_usize << players).filter(|set| set >> who & 1 == 0).map(|set| {
            let size = set.count_ones() as usize;
            factorial(size) * factorial(players - size - 1) * (worths[set | 1 << who] - worths[set])
        });
        terms.sum::<f64>() / factorial(players)
    };
    (0..players).map(of).collect()
}

#[test]
fn about_95_percent_of_shapley_values_lie_within_two_standard_errors() {
    let (mut within, mut all) = (0, 0);
    for seed in 0..200 {
        let random = &mut Random::new(seed);
        let graph = match seed % 2 {
            0 => random.molecule(10),
            _ => graph_of(random, |it| it.labels.len() <= 10 && it.edges.len() <= 10),
        };
        let case = Case::random(random, graph);
        let account =
            case.ask(|it| (it.method, it.edges, it.seed) = (Some(Method::Shapley), true, seed));
        let (edges, nodes) = (case.edges(), case.graph.labels.len());
        let of_nodes = enumerated(nodes, |set| {
            case.without(|node| set >> node & 1 == 0 && Some(node) != case.node, &[])[0]
        });
        let mut pairs = vec![(of_nodes, &account.nodes)];
        pairs.extend((edges.len() <= 10).then(|| {
            let gone = |set: usize| {
                (0..edges.len()).filter(move |at| set >> at & 1 == 0).map(|at| edges[at])
            };
            let exact = enumerated(edges.len(), |set| {
                case.without(|_| false, &Vec::from_iter(gone(set)))[0]
            });
            (exact, account.edges.as_ref().unwrap())
        }));
        for (exact, scores) in pairs {
            let size =
                exact.iter().fold(f64::from(account.logits[0].abs()), |most, x| most.max(x.abs()));
            let (rounding, errors) = (1e-5 * (1.0 + size), &scores.errors.as_ref().unwrap()[0]);
            let found = Vec::from_iter(scores.by_output[0].iter().map(|&x| f64::from(x)));
            assert!(
                (found.iter().sum::<f64>() - exact.iter().sum::<f64>()).abs() < 10.0 * rounding
            );
            for ((exact, found), &error) in exact.iter().zip(found).zip(errors) {
                // A value that sampling cannot miss would flatter the count.
                if f64::from(error) > rounding || (found - exact).abs() > rounding {
                    within += usize::from((found - exact).abs() <= 2.0 * f64::from(error));
                    all += 1;
                }
            }
        }
    }
    println!("{within} of {all}");
    assert!(
        all > 1000 && (0.93..0.97).contains(&(within as f64 / all as f64)),
        "{within} of {all}"
    );
}

#[test]
fn the_seed_decides_shapley_values_and_more_samples_narrow_them() {
    let random = &mut Random::new(3);
    let case =
        Case { model: random.network("pna").export(), graph: random.molecule(20), node: None };
    let nodes = |seed, samples| {
        case.ask(|it| (it.method, it.seed, it.samples) = (Some(Method::Shapley), seed, samples))
            .nodes
    };
    assert_eq!(nodes(1, 64), nodes(1, 63));
    assert_ne!(nodes(1, 64), nodes(2, 64));
    let [few, many] =
        [64, 1024].map(|count| nodes(1, count).contrast_errors.unwrap().iter().sum::<f32>());
    assert!((3.0..5.0).contains(&(few / many)), "{few} and {many}");
}

#[test]
fn a_counterfactual_changes_the_decision_and_is_as_small_as_it_says() {
    let (mut found, mut sizes) = (0, std::collections::BTreeSet::new());
    for seed in 0..300 {
        let random = &mut Random::new(seed);
        let graph = if seed % 2 == 0 {
            random.molecule(40)
        } else {
            graph_of(random, |it| it.edges.len() <= 9)
        };
        let case = Case::random(random, graph);
        let (edges, whole) = (case.edges(), case.without(|_| false, &[]));
        let task = case.model.runtime().task();
        // Most of the way to the graph without edges, so that large sets are needed too.
        let threshold = (task == Task::Regress)
            .then(|| 0.2 * whole[0] + 0.8 * case.without(|_| false, &edges)[0]);
        let competes = task == Task::Classify && whole.len() > 1;
        let class = |logits: &[f32]| match competes {
            true => logits.iter().position(|&x| logits.iter().all(|&other| other <= x)).unwrap(),
            false => usize::from(logits[0] > threshold.unwrap_or(0.0)),
        };
        let flips = |set: &[[u32; 2]]| class(&case.without(|_| false, set)) != class(&whole);
        let account = case.ask(|it| {
            (it.counterfactual, it.threshold, it.class) =
                (true, threshold, (!competes).then_some(0));
        });
        if edges.len() <= 9 {
            let set = |bits: u32| {
                Vec::from_iter(
                    (0..edges.len()).filter(|at| bits >> at & 1 == 1).map(|at| edges[at]),
                )
            };
            let fewest =
                (1..1 << edges.len()).map(set).filter(|set| flips(set)).map(|set| set.len()).min();
            let own = account.counterfactual.as_ref().map(|it| (it.removed.len(), it.is_smallest));
            assert_eq!(own, fewest.map(|count| (count, true)), "seed {seed}");
        }
        let Some(flip) = account.counterfactual else {
            assert!(!flips(&edges), "seed {seed}");
            continue;
        };
        assert_eq!(flip.logits, case.without(|_| false, &flip.removed), "seed {seed}");
        assert!(flip.class == class(&flip.logits) && flips(&flip.removed), "seed {seed}");
        for back in 0..flip.removed.len() {
            assert!(
                !flips(&[&flip.removed[..back], &flip.removed[back + 1..]].concat()),
                "seed {seed}"
            );
        }
        found += 1;
        sizes.insert(flip.removed.len());
    }
    assert!(found > 50 && sizes.contains(&3) && sizes.last() > Some(&10), "{found}, of {sizes:?}");
}
