//! The Weisfeiler–Lehman test, and what it says of models (Xu et al.).

use std::collections::BTreeMap;

use graphcam::analysis::wl;
use graphcam_tests::network::{Aggregator, Features, Layer, Network, Pooling, Readout};
use graphcam_tests::random::{ARCHITECTURES, LABELS, Random, Sample};
use graphcam_tests::{Outcome, graphcam};

use super::*;

const HEXAGON: [[u32; 2]; 6] = [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 0]];
const TRIANGLES: [[u32; 2]; 6] = [[0, 1], [1, 2], [2, 0], [3, 4], [4, 5], [5, 3]];

fn graph(sample: &Sample) -> data::Graph {
    parse(sample.json()).unwrap().graphs()[0].clone()
}

fn outcome(network: &Network, sample: &Sample) -> Outcome {
    Outcome::of(network.export().runtime(), sample)
}

#[test]
fn no_model_separates_a_hexagon_from_two_triangles() {
    let [hexagon, triangles] = [HEXAGON, TRIANGLES].map(|edges| Sample::plain(6, &edges));
    let path = Sample::plain(6, &HEXAGON[1..]);
    assert_eq!(wl::separating_round(&graph(&hexagon), &graph(&triangles)), None);
    let mut random = Random::new(3);
    for architecture in ARCHITECTURES {
        let mut sees_structure = false;
        for _ in 0..20 {
            let network = random.network(architecture);
            let [a, b, c] = [&hexagon, &triangles, &path].map(|g| outcome(&network, g).bits());
            assert_eq!(a, b, "{architecture}");
            sees_structure |= a != c;
        }
        assert!(sees_structure, "{architecture}");
    }
}

#[test]
fn sum_separates_the_neighbourhoods_on_which_mean_and_max_fail() {
    let star = |leaves: &[usize]| {
        let edges: Vec<_> = (1..=leaves.len() as u32).map(|leaf| [leaf, 0]).collect();
        Sample { labels: [&[2], leaves].concat(), ..Sample::plain(leaves.len() + 1, &edges) }
    };
    let separates = |aggregator, stars: [&[usize]; 2]| {
        let mut random = Random::new(5);
        let features =
            Features { labels: LABELS.map(String::from).to_vec(), ..Features::default() };
        let layers = vec![Layer::gin(aggregator, 0.0, vec![random.linear(3, 16)]).relu()];
        let classes = vec!["0".into(), "1".into()];
        let network = Network::new(
            features,
            layers,
            Readout::Last,
            Pooling::Sum,
            &random.linear(16, 2),
            classes,
        );
        let [a, b] = stars.map(|leaves| outcome(&network, &star(leaves)).cam[0][0]);
        (a - b).abs() > 1e-5
    };
    let by_sum_mean_max =
        |stars| [Aggregator::Sum, Aggregator::Mean, Aggregator::Max].map(|a| separates(a, stars));
    assert_eq!(by_sum_mean_max([&[0, 0], &[0, 0, 0]]), [true, false, false]);
    assert_eq!(by_sum_mean_max([&[0, 1], &[0, 1, 1]]), [true, true, false]);
    assert_eq!(by_sum_mean_max([&[0, 1], &[0, 0, 1, 1]]), [true, false, false]);
}

/// The definition, with every node looked at in every round.
fn plain_separating_round(samples: [&Sample; 2]) -> Option<usize> {
    let graphs = samples.map(graph);
    let mut colours = samples.map(|sample| sample.labels.clone());
    for round in 0..=2 * graphs[0].nodes() {
        let mut sorted = colours.clone();
        sorted.iter_mut().for_each(|colours| colours.sort_unstable());
        if sorted[0] != sorted[1] {
            return Some(round);
        }
        let mut palette = BTreeMap::new();
        colours = [0, 1].map(|side| {
            let colour = |node: usize| {
                let neighbours = graphs[side].neighbours(node);
                let mut heard: Vec<_> =
                    neighbours.iter().map(|&u| colours[side][u as usize]).collect();
                heard.sort_unstable();
                let next = palette.len();
                *palette
                    .entry((colours[side][node], heard, neighbours.contains(&(node as u32))))
                    .or_insert(next)
            };
            (0..graphs[side].nodes()).map(colour).collect()
        });
    }
    None
}

#[test]
fn refinement_agrees_with_the_definition() {
    let (mut random, mut seen) = (Random::new(1), std::collections::BTreeSet::new());
    for _ in 0..400 {
        let mut a = random.graph();
        a.attributes.fill([0.5; 2]);
        let mut b = a.renumbered(&random.permutation(a.labels.len()));
        // Swapping two edges' ends keeps the degrees, so that later rounds decide.
        if let [first, second, ..] = &mut b.edges[..] {
            std::mem::swap(&mut first[1], &mut second[1]);
        }
        let round = wl::separating_round(&graph(&a), &graph(&b));
        assert_eq!(round, plain_separating_round([&a, &b]), "{a:?} {b:?}");
        seen.insert(round);
    }
    assert!([None, Some(1), Some(2), Some(3)].iter().all(|round| seen.contains(round)), "{seen:?}");
}

#[test]
fn the_commands_report_the_round_and_the_ceiling() {
    let path_of_six = Sample::plain(6, &HEXAGON[1..]);
    // Its degrees are those of the path.
    let square_and_pair = Sample::plain(6, &[[0, 1], [1, 2], [2, 3], [3, 0], [4, 5]]);
    let samples =
        [Sample::plain(6, &HEXAGON), Sample::plain(6, &TRIANGLES), path_of_six, square_and_pair];
    let line = |(sample, class): (&Sample, u8)| {
        format!("{{\"graph\":{{\"label\":{class}}},{}\n", &sample.json()[1..])
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path();
    std::fs::write(path, samples.iter().zip(0..).map(line).collect::<String>()).unwrap();

    let wl = |a, b| graphcam!("wl", path, path, "--graph-a", a, "--graph-b", b, "--json").json();
    assert_eq!(wl("0", "1"), serde_json::json!({"distinguished": false, "round": null}));
    assert_eq!(wl("2", "3"), serde_json::json!({"distinguished": true, "round": 2}));
    graphcam!("wl", path, path).fails(2, &["4 graphs", "--graph-a"]);
    let summary = graphcam!("inspect", path, "--json").json();
    let ceiling =
        serde_json::json!({"by_layers": [0.25, 0.5, 0.75, 0.75, 0.75, 0.75], "any_depth": 0.75});
    assert_eq!(summary["wl_ceiling"], ceiling);
    assert_eq!(summary["degree_separates_classes"], false);
}
