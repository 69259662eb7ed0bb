//! `explain` and `inspect` on version 2: the models that `tiny_edges.rs` works out by hand.

use graphcam::ModelFile;
use graphcam::program::Task;
use graphcam_tests::familiar::Gine;
use graphcam_tests::graphcam;
use graphcam_tests::random::Random;
use serde_json::json;

use crate::{AMIDE, graphs, tiny_of};

#[test]
fn regression_has_a_value_and_an_offset_but_no_class() {
    let (folder, data) = graphs([AMIDE]);
    let expected = json!({
        "graph": 0, "logits": [17.0], "nodes": ["C", "O", "N"], "cam": [[14.0, 2.5, 2.0]],
        "offset": [-1.5], "exact": false, "contrast": [14.0, 2.5, 2.0], "contrast_offset": -1.5,
        "explained": 0, "versus": null, "margin": 17.0, "method": "cam", "scores": [[14.0, 2.5, 2.0]],
        "converged": true, "saturated": false, "out_of_range": [],
    });
    assert_eq!(graphcam!("explain", tiny_of("edges"), data, "--json").json(), expected);
    let picture = folder.path().join("why.svg");
    let printed = graphcam!("explain", tiny_of("edges"), data, "--graph=0", "--svg", picture).ok();
    assert!(printed.stdout.starts_with("graph 0: energy = 17\n"), "{printed:?}");
    assert!(printed.stdout.contains("+18.50 from the nodes, -1.50 offset (the head is linearised"));
    assert!(std::fs::read_to_string(picture).unwrap().contains("value of energy"));
}

#[test]
fn a_node_level_model_lists_each_node_and_draws_only_one() {
    let (folder, data) = graphs([AMIDE]);
    let line = graphcam!("explain", tiny_of("nodes"), data, "--json").json();
    assert_eq!(line["logits"], json!([[7.0, -1.0], [1.25, 4.75], [1.0, 5.0]]));
    assert_eq!((&line["classes"], line.get("cam")), (&json!([0, 1, 1]), None));
    let first = "graph 0: 3 nodes\n  node C: class centre with probability 1.000\n";
    let rest =
        "  node O: class rim with probability 0.971\n  node N: class rim with probability 0.982\n";
    for (top, rest) in [("1", "  and 2 more; see --top and --json\n"), ("9", rest)] {
        let printed = graphcam!("explain", tiny_of("nodes"), data, "--top", top).ok().stdout;
        assert_eq!(printed, format!("{first}{rest}"));
    }
    graphcam!(
        "explain",
        tiny_of("nodes"),
        data,
        "--graph=0",
        "--svg",
        folder.path().join("why.svg")
    )
    .fails(2, &["--node ID"]);
}

#[test]
fn each_label_has_a_probability_of_its_own() {
    let random = &mut Random::new(0);
    let program = random.gine(Gine { task: Task::MultiLabel, ..Gine::default() });
    let (folder, data) = graphs([random.small_graph().json_with_edge_data()]);
    let model = folder.path().join("m.gcam");
    ModelFile::from_program(&program, None).unwrap().save(&model).unwrap();
    let line = graphcam!("explain", model, data, "--json").json();
    for label in 0..3 {
        let [logit, found] =
            ["logits", "probabilities"].map(|key| line[key][label].as_f64().unwrap());
        assert!((found - 1.0 / (1.0 + (-logit).exp())).abs() < 1e-6, "{line}");
    }
    assert!(
        graphcam!("explain", model, data, "--class=b").ok().stdout.contains("logit of label b")
    );
}

#[test]
fn missing_or_unknown_edge_data_is_named() {
    for (from, to, cause) in [
        (r#""label": "double""#, r#""label": "triple""#, "triple"),
        (r#""weight""#, r#""length""#, "weight"),
        (r#""x""#, r#""y""#, "attribute"),
    ] {
        let (_folder, data) = graphs([AMIDE.replace(from, to)]);
        graphcam!("explain", tiny_of("edges"), data).fails(2, &["graphs.jsonl", "graph 0", cause]);
    }
}

#[test]
fn inspect_prints_the_program_and_what_it_needs() {
    let facts = graphcam!("inspect", tiny_of("edges"), "--json").json();
    assert_eq!((&facts["task"], &facts["format_version"]), (&json!("regress"), &json!(2)));
    assert_eq!(facts["cargo_features"], json!(["float", "program", "edges"]));
    let printed = graphcam!("inspect", tiny_of("edges"), "--program").ok().stdout;
    for line in ["v8   arc[1]     gather_sender(v1)", "layer 1: bonds = v10", "output: none(v14)"] {
        assert!(printed.lines().any(|printed| printed == line), "{printed}");
    }
}
