//! The options of `explain`: what it prints, and what it refuses.

use graphcam_tests::{graphcam, repository};
use serde_json::{Value, json};

use crate::{AMIDE, PAIR, graphs, tiny, tiny_of};

fn numbers(list: &Value) -> Vec<f32> {
    serde_json::from_value(list.clone()).unwrap()
}

fn grid_model() -> std::path::PathBuf {
    repository("models/ba2grid-gin3.gcam")
}

#[test]
fn the_contrast_is_with_the_runner_up_unless_a_rival_is_named() {
    let random = &mut graphcam_tests::random::Random::new(4);
    let model = graphcam::ModelFile::from_program(&random.gine(Default::default()), None).unwrap();
    let (folder, data) = graphs((0..40).map(|_| random.molecule(12).json_with_edge_data()));
    let path = folder.path().join("model.gcam");
    model.save(&path).unwrap();
    let plain = graphcam!("explain", path, data, "--json").json_lines();
    let winner = plain[0]["class_name"].as_str().unwrap();
    let named = graphcam!("explain", path, data, "--json", "--versus", winner);
    assert!(named.stderr.contains("held against the runner-up"), "{named:?}");
    for (plain, named) in plain.iter().zip(named.json_lines()) {
        let (logits, mut order) = (numbers(&plain["logits"]), [0, 1, 2]);
        order.sort_by(|&a, &b| logits[b].total_cmp(&logits[a]));
        assert_eq!([&plain["explained"], &plain["versus"]], [order[0], order[1]]);
        assert!(named["versus_name"] == winner || named == *plain && named["class_name"] == winner);
        for line in [plain, &named] {
            let [own, rival] = ["class", "versus"].map(|key| line[key].as_u64().unwrap() as usize);
            let cams = [own, rival].map(|class| numbers(&line["cam"][class]));
            let contrast = Vec::from_iter(cams[0].iter().zip(&cams[1]).map(|(a, b)| a - b));
            assert_eq!(numbers(&line["contrast"]), contrast);
            let sum =
                contrast.iter().sum::<f32>() + line["contrast_offset"].as_f64().unwrap() as f32;
            assert!((sum - (logits[own] - logits[rival])).abs() < 1e-3, "{line}");
        }
    }
}

#[test]
fn under_cam_an_edge_is_scored_by_its_ends_and_says_so() {
    let (_folder, data) = graphs([PAIR]);
    let line = graphcam!("explain", tiny(), data, "--edges", "--json").json();
    assert_eq!(line["edges"], json!([["a", 7]]));
    assert_eq!(
        [&line["edge_scores"], &line["edges_by_ends"]],
        [&json!([[-0.5625], [0.5625]]), &json!(true)]
    );
    let text = graphcam!("explain", tiny(), data, "--edges").ok().stdout;
    assert!(text.contains("the mean share of its ends") && text.contains("a–7"), "{text}");
}

#[test]
fn the_edges_of_a_counterfactual_are_named_and_crossed_out() {
    let folder = tempfile::tempdir().unwrap();
    let ask = |more: &[&str]| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_graphcam-under-test"));
        command.current_dir(folder.path()).arg("explain").arg(grid_model());
        graphcam_tests::Run::of(command.args(["ba2grid", "--counterfactual"]).args(more)).ok()
    };
    let flip = ask(&["--graph=1", "--json", "--svg=why.svg"]).json()["counterfactual"].take();
    let removed = flip["removed"].as_array().unwrap();
    assert!(flip["class"] == 0 && removed.len() > 1, "{flip}");
    let picture = std::fs::read_to_string(folder.path().join("why.svg")).unwrap();
    assert_eq!(picture.matches("#8250df").count(), removed.len() + 1, "and one in the legend");
    assert!(ask(&["--graph=1"]).stdout.contains(&format!("{}–{}", removed[0][0], removed[0][1])));
    // No tree becomes a grid by losing edges.
    assert_eq!(ask(&["--graph=0", "--json"]).json().get("counterfactual"), Some(&Value::Null));
    assert!(ask(&["--graph=0"]).stdout.contains("none found"));
}

#[test]
fn a_node_of_a_node_level_model_is_explained_by_occlusion() {
    let (folder, data) = graphs([AMIDE]);
    let (model, picture) = (tiny_of("nodes"), folder.path().join("why.svg"));
    let line = graphcam!("explain", model, data, "--node", "C", "--svg", picture, "--json").json();
    let (_other, smaller) = graphs([AMIDE.replace(r#", {"id": "N", "label": "N"}"#, "").replace(
        r#", {"source": "N", "target": "C", "label": "single", "x": [0], "weight": 1}"#,
        "",
    )]);
    let left = numbers(&graphcam!("explain", model, smaller, "--json").json()["logits"][0]);
    assert_eq!([&line["node"], &line["method"]], ["C", "occlusion"]);
    assert_eq!(
        [numbers(&line["scores"][0])[2], numbers(&line["scores"][0])[0]],
        [7.0 - left[0], 0.0]
    );
    assert!(std::fs::read_to_string(picture).unwrap().contains("the node that is explained"));
}

#[test]
fn a_bias_that_overrules_the_nodes_is_pointed_out() {
    let nodes = "COCNCNN".chars().enumerate().map(|(id, label)| json!({"id": id, "label": label}));
    let close = json!({"nodes": Vec::from_iter(nodes), "edges": [[0, 1], [2, 3]]});
    let (_folder, data) = graphs([close.to_string()]);
    let text = graphcam!("explain", tiny(), data).ok().stdout;
    assert!(text.contains("+0.250 = -0.250 from the nodes, +0.500 bias, which decides"), "{text}");
}

#[test]
fn a_class_that_is_known_by_absence_brings_a_warning() {
    let warns = |graph| graphcam!("explain", grid_model(), "ba2grid", "--graph", graph).ok().stderr;
    assert!(warns("0").contains("recognises 0 by the absence") && warns("1").is_empty());
}

#[test]
fn a_question_that_does_not_suit_the_model_is_refused() {
    let ((_folder, pair), (_other, amide)) = (graphs([PAIR]), graphs([AMIDE]));
    let (nodes, energy) = (tiny_of("nodes"), tiny_of("edges"));
    graphcam!("explain", nodes, amide, "--method=occlusion").fails(2, &["--node ID"]);
    graphcam!("explain", nodes, amide, "--node=C", "--method=cam")
        .fails(2, &["no CAM", "occlusion"]);
    graphcam!("explain", nodes, amide, "--node=S").fails(2, &["graph 0", "one of C, O, N"]);
    graphcam!("explain", tiny(), pair, "--node=a").fails(2, &["whole graph"]);
    graphcam!("explain", tiny(), pair, "--class=inert", "--versus=inert").fails(2, &["itself"]);
    graphcam!("explain", tiny(), pair, "--samples=9").fails(2, &["--method shapley"]);
    graphcam!("explain", tiny(), pair, "--counterfactual", "--threshold=1")
        .fails(2, &["regression"]);
    graphcam!("explain", energy, amide, "--versus=energy").fails(2, &["do not compete"]);
    graphcam!("explain", energy, amide, "--counterfactual").fails(2, &["--threshold"]);

    let nodes = Vec::from_iter((0..9000).map(|id| json!({"id": id, "label": "C"})));
    let (_large, data) = graphs([json!({"nodes": nodes, "edges": []}).to_string()]);
    graphcam!("explain", tiny(), data, "--method=shapley").fails(2, &["graph 0", "fewer samples"]);
}
