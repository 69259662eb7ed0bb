//! Every architecture and option, on random graphs.

use std::ops::ControlFlow;

use graphcam_runtime::Direction;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;
use strum::VariantNames;

use super::batch::Batcher;
use super::colours::Colourings;
use super::learner::Learner;
use super::sharing::Sharing;
use crate::ModelFile;
use crate::data::examples::Group;
use crate::data::{Annotated, Dataset, Level};
use crate::program::{
    Affine, Arcs, Binary, Builder, Domain, End, Function, Loops, Op, Output, Program, Reducer,
    TensorId,
};
use crate::train::loss::Tally;
use crate::train::outcome::Expected;
use crate::train::problem::Problem;
use crate::train::{Architecture, Fit, Settings, Split, Trainer};

/// Directed or not, with self-loops, parallel arcs and isolated nodes; the first has one node, the
/// second no edge.
fn random_data(seed: u64) -> Dataset {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let graphs = (0..24).map(|index| {
        let nodes = if index == 0 { 1 } else { random.random_range(2..12) };
        let count = if index < 2 { 0 } else { random.random_range(1..2 * nodes) };
        let edges: Vec<_> =
            (0..count).map(|_| [(); 2].map(|()| random.random_range(0..nodes))).collect();
        let direction = [Direction::Directed, Direction::Undirected][index % 2];
        let mut draw = |count, pair: [f32; 2]| {
            Vec::from_iter((0..count).map(|_| pair[random.random_range(0..2)]))
        };
        Annotated::from_edges(nodes as usize, &edges, direction)
            .unwrap()
            .with_labels(draw(nodes, [6.0, 7.0]).iter().map(f32::to_string))
            .with_attributes(draw(nodes, [40.0, 41.0]))
            .with_edge_labels(draw(count, [1.0, 2.0]).iter().map(f32::to_string))
            .with_edge_attributes(draw(count, [0.0, 3.0]))
            .with_edge_weights(draw(count, [0.5, 2.0]))
            .with_class((index % 3).to_string())
    });
    Dataset::from_graphs("random", graphs).unwrap()
}

/// [`random_data`], and the same with the targets of each other task and level. Some are missing.
fn any_task(seed: u64) -> (Dataset, Split) {
    let (data, level) = (random_data(seed), [Level::Graph, Level::Node][usize::from(seed % 7 > 4)]);
    let count = match level {
        Level::Graph => 24,
        Level::Node => data.graphs().iter().map(|graph| graph.nodes()).sum(),
    };
    let add = |data: Dataset, name, value: fn(usize) -> Option<f64>| {
        data.with_target(level, name, (0..count).map(value)).unwrap()
    };
    let data = match seed % 7 {
        3 => add(add(data, "a", |at| Some((at % 2) as f64)), "b", |at| {
            (at % 3 > 0).then_some((at % 3 - at % 3 / 2 * 2) as f64)
        }),
        4 | 5 => add(add(data, "a", |at| Some(at as f64 * 1.5)), "b", |at| {
            (at % 3 > 0).then_some(0.25 / (1 + at) as f64)
        }),
        6 => add(data, "a", |at| Some((at % 3) as f64)),
        _ => data,
    };
    (data, Split::new((0..count).collect(), Vec::new(), (0..count).collect()))
}

fn variants() -> Vec<Settings> {
    let mut layers = vec![
        json!({"arch": "gcn", "normalisation": "mean"}),
        json!({"arch": "pna", "message_layers": 3, "update_layers": 2,
               "statistics": ["max", "sum", "std"], "scalers": ["attenuation", "identity"]}),
    ];
    layers.extend(
        Architecture::VARIANTS
            .iter()
            .filter(|&&word| word != "gesn")
            .map(|word| json!({"arch": word})),
    );
    layers.extend([
        json!({"arch": "gcn", "edge_weights": true}),
        json!({"arch": "gcn", "edge_weights": true, "normalisation": "mean"}),
    ]);
    for aggregator in ["sum", "mean", "max"] {
        layers.extend([
            json!({"aggregator": aggregator, "epsilon": 0.4, "mlp_layers": 1}),
            json!({"aggregator": aggregator, "epsilon": -0.2, "learn_epsilon": true, "mlp_layers": 3}),
            json!({"aggregator": aggregator, "arch": "graphconv"}),
            json!({"aggregator": aggregator, "arch": "sage"}),
            json!({"aggregator": aggregator, "arch": "graphconv", "edge_weights": true}),
            json!({"aggregator": aggregator, "arch": "gine", "edge_states": true, "learn_epsilon": true}),
        ]);
    }
    let frames = [
        json!({"layers": 2, "features": "label"}),
        json!({"layers": 1, "features": "constant", "centring": false, "pooling": "mean"}),
        json!({"layers": 2, "features": "label+attributes", "batch_norm": true, "readout": "concat"}),
        json!({"layers": 3, "features": "degree", "max_degree": 2, "dropout": 0.3,
               "readout": "concat", "pooling": "mean"}),
        json!({"layers": 2, "features": "embedded", "residual": true, "layer_norm": true,
               "pooling": "attention", "head_layers": 3, "activation": "other"}),
        json!({"layers": 3, "features": "constant", "virtual_node": true, "readout": "max",
               "pooling": "max", "activation": "other"}),
    ];
    let common =
        json!({"hidden": 6, "heads": 2, "epochs": 2, "batch_size": 9, "learning_rate": 0.02});
    let mut others =
        ["leaky-relu", "elu", "gelu", "silu", "softplus", "tanh", "sigmoid"].iter().cycle();
    let both = layers.iter().flat_map(|layer| frames.iter().map(|frame| [&*layer, frame, &common]));
    both.map(|parts| {
        let mut keys = serde_json::Map::from_iter(
            parts.into_iter().flat_map(|part| part.as_object().unwrap().clone()),
        );
        keys.entry("activation").and_modify(|word| *word = json!(others.next()));
        serde_json::from_value(keys.into()).unwrap()
    })
    .collect()
}

fn fitted<'d>(data: &'d Dataset, split: &Split, settings: &Settings) -> Fit<'d> {
    let outcome = Trainer::new(data).fit(settings, split, |_| ControlFlow::Continue(()));
    outcome
        .and_then(|outcome| outcome.fitted())
        .unwrap_or_else(|error| panic!("{error}: {settings:?}"))
}

/// `expected` holds all examples of `data`, in order.
fn assert_agrees(
    model: &ModelFile,
    data: &Dataset,
    expected: &Expected,
    case: &dyn std::fmt::Debug,
) {
    let of = |graph| model.runner().explain(data, graph).unwrap().logits().to_vec();
    let found: Vec<_> = (0..data.graphs().len()).flat_map(of).collect();
    assert_eq!(found.len(), expected.logits.len());
    let units = expected.units.iter().cycle();
    for (((found, logit), slack), unit) in
        found.iter().zip(&expected.logits).zip(&expected.slack).zip(units)
    {
        assert!(
            (found - logit).abs() <= 1e-4 * (unit + logit.abs()) + slack,
            "{found} for {logit} of {case:?}"
        );
    }
}

/// Gives the logits outside of training, too.
fn assert_colours_change_nothing(
    problem: &Problem<'_, '_>,
    program: &Program,
    learned: &[TensorId],
) -> Expected {
    let [merged, plain] = [Colourings::default(), Colourings::plain()].map(|colourings| {
        let sharing = Sharing::new(program, problem.data, &colourings);
        let mut learner = Learner::new(problem, program, learned, &sharing).unwrap();
        let batch = Batcher::new(program, &sharing)
            .unwrap()
            .batch(&Group::all(problem.data, &problem.split.train));
        let expected = learner.expected(std::slice::from_ref(&batch)).unwrap();
        let (logits, gradient) = learner.gradient(&batch, &mut Tally::default()).unwrap();
        let averages = learner.parameters.now.averages.into_values().flatten().collect();
        let rows: usize = batch.tiers.iter().map(|tier| tier.colours.len()).sum();
        ([logits, gradient, averages], rows, expected)
    });
    assert!(merged.1 < plain.1 && plain.0[1].iter().any(|&slope| slope != 0.0));
    for (merged, plain) in merged.0.iter().zip(&plain.0) {
        let size = plain.iter().map(|value| value.abs()).fold(0.0, f32::max);
        let close = merged.iter().zip(plain).all(|(a, b)| (a - b).abs() <= 2e-4 * size);
        assert!(close, "{merged:?} and {plain:?} for {:?}", problem.settings);
    }
    Expected { units: problem.goal.units(), ..merged.2 }
}

#[test]
fn the_runtime_gives_the_logits_of_libtorch() {
    for (seed, settings) in (0..).zip(variants()) {
        let (data, split) = any_task(seed);
        let fit = fitted(&data, &split, &Settings { seed, ..settings.clone() });
        assert_agrees(&fit.export().unwrap(), &data, &fit.expected, &settings);
    }
}

#[test]
fn colours_give_the_gradient_of_the_plain_computation() {
    for (seed, settings) in (100..).zip(variants()) {
        let (data, split) = any_task(seed);
        let problem = Problem::new(&data, &settings, &split).unwrap();
        let (program, ledger) = problem.untrained().unwrap();
        assert_colours_change_nothing(&problem, &program, &ledger.learned);
    }
}

/// The features are constant, so that only the direction of arcs and their data tell nodes apart.
#[test]
fn operations_that_no_architecture_uses_agree_too() {
    let settings = serde_json::from_value(json!({"arch": "gine", "features": "constant"})).unwrap();
    let (data, split) = any_task(0);
    let problem = Problem::new(&data, &settings, &split).unwrap();
    let loops = [Loops::Kept, Loops::Dropped, Loops::Added, Loops::Replaced, Loops::Only];
    for arcs in loops
        .into_iter()
        .flat_map(|loops| [End::Sender, End::Receiver].map(|end| Arcs { end, loops }))
    {
        let (mut p, mut learned) = (Builder::new(problem.encoding.inputs.clone()), Vec::new());
        let mut dense = |p: &mut Builder, x, outputs| {
            let number = |row: usize, column: usize| {
                ((3 * row + 7 * column + learned.len()) as f32).sin() / 2.0
            };
            let weight = p.tensor(nalgebra::DMatrix::from_fn(outputs, p[x].width, number));
            learned.push(weight);
            p.dense(x, Affine { weight, bias: None })
        };
        let (x, degree, count) =
            (p.features(), p.degree(arcs), p.push(Op::NodeCount, Domain::Graph, 1));
        p.layer("input", x);
        let h = p.concat(&[x, degree]);
        let h = dense(&mut p, h, 4);
        let (ends, weight, size) = (p.both_ends(h), p.weight(), p.broadcast(Domain::Arc, count));
        let all = p.concat(&[ends, weight, size]);
        let messages = dense(&mut p, all, 4);
        let scores = p.fold(Reducer::Mean, messages, 2);
        let shares = p.arc_softmax(scores, arcs);
        let weighed = p.mul(messages, shares);
        let [sum, least] =
            [Reducer::Sum, Reducer::Min].map(|reducer| p.reduce(reducer, weighed, arcs));
        let mut parts =
            vec![p.slice(sum, 1..3), p.fold(Reducer::Max, least, 2), p.fold(Reducer::Min, sum, 1)];
        parts.extend([Binary::Min, Binary::Sub].map(|kind| p.binary(kind, sum, h)));
        parts.extend(
            [Binary::Greater, Binary::Equal].map(|kind| p.with_constant(kind, degree, &[1.0])),
        );
        let chain = [Function::Erf, Function::Exp, Function::Sqrt, Function::Ln];
        parts.push(chain.into_iter().fold(least, |x, function| p.unary(function, x)));
        parts.push(p.push(Op::Repeat(parts[0]), Domain::Node, 6));
        let all = p.concat(&parts);
        let pools = [Reducer::Min, Reducer::Mean].map(|reducer| p.pool(reducer, all));
        let pooled = p.concat(&pools);
        let logits = dense(&mut p, pooled, 3);
        let program = p.finish(Output::classes(logits, problem.goal.names.clone())).unwrap();
        let expected = assert_colours_change_nothing(&problem, &program, &learned);
        assert_agrees(&ModelFile::from_program(&program, None).unwrap(), &data, &expected, &arcs);
    }
}

#[test]
fn each_loss_and_its_slopes_are_those_of_libtorch() {
    use tch::{Kind, Reduction, Tensor};
    for (seed, weights, width) in
        [(0, json!("1,2,5"), 3), (3, json!("3,0.5"), 2), (4, json!(null), 2)]
    {
        let ((data, split), settings) = (any_task(seed), json!({"class_weights": weights}));
        let settings = serde_json::from_value(settings).unwrap();
        let goal = Problem::new(&data, &settings, &split).unwrap().goal;
        let logits = Vec::from_iter((0..24 * width).map(|at| 3.0 * (at as f32).sin()));
        let truth = Vec::from_iter(
            (0..24 * width).map(|at| goal.truth.value(at / width, at % width, width)),
        );
        let [z, y] = [&logits, &truth].map(|all| Tensor::from_slice(all).view([24, -1]));
        let (z, known, y) =
            (z.set_requires_grad(true), y.isfinite(), y.nan_to_num(0.0, None, None));
        let weights = Some(Tensor::from_slice(&goal.class_weights));
        let mean = |each: Tensor| each.masked_select(&known).mean(Kind::Float);
        let loss = match seed {
            0 => z.cross_entropy_loss(&y.argmax(1, false), weights, Reduction::Mean, -1, 0.0),
            3 => mean(z.binary_cross_entropy_with_logits(&y, None, weights, Reduction::None)),
            _ => mean(((&z - y) / Tensor::from_slice(&goal.units())).square()),
        };
        loss.backward();
        let mut tally = Tally::default();
        let slopes = Tensor::from_slice(&tally.add(&goal, &split.train, &logits)).view([24, -1]);
        assert!(slopes.allclose(&z.grad(), 1e-4, 1e-7, false), "{seed}");
        assert!((tally.score().loss / loss.double_value(&[]) - 1.0).abs() < 1e-5, "{seed}");
    }
}

#[test]
fn export_refuses_a_model_that_disagrees() {
    let (data, split) = any_task(0);
    let mut fit = fitted(&data, &split, &Settings { epochs: 1, ..Settings::default() });
    fit.export().unwrap();
    let weight = fit.program.tensors.iter_mut().find(|tensor| tensor.shape() == (32, 32));
    *weight.unwrap() *= 1.05;
    let error = fit.export().unwrap_err();
    assert!(error.is_difference() && error.to_string().contains("but libtorch gives"), "{error}");
}

#[test]
fn batches_without_edges_train() {
    let (data, split) = (random_data(1), Split::new(vec![0, 1], vec![0], vec![1]));
    for settings in variants() {
        fitted(&data, &split, &Settings { batch_size: 1, ..settings }).export().unwrap();
    }
}

#[test]
fn the_options_of_release_1_give_format_version_1() {
    let (data, split) = any_task(0);
    let is_old = |settings: &Settings| {
        let architectures = &Architecture::VARIANTS[..6];
        architectures.contains(&&*settings.architecture.to_string())
            && !(settings.edge_weights || settings.residual || settings.virtual_node)
    };
    let gesn = Settings { architecture: Architecture::Gesn, ..Settings::default() };
    for settings in variants().into_iter().filter(is_old).chain([Settings::default(), gesn]) {
        let model = fitted(&data, &split, &Settings { epochs: 1, ..settings.clone() }).export();
        assert_eq!(model.unwrap().runtime().format_version(), 1, "{settings:?}");
    }
}
