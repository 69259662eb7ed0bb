use graphcam_tests::random::Random;
use graphcam_tests::{Outcome, graphcam};
use serde_json::{Value, json};

use crate::{PAIR, graphs, tiny};

#[test]
fn json_has_the_users_ids_and_every_class() {
    let (_folder, data) = graphs([PAIR]);
    let mut line = graphcam!("explain", tiny(), data, "--json").json();
    let probabilities = line.as_object_mut().unwrap().remove("probabilities").unwrap();
    assert!((probabilities[1].as_f64().unwrap() - 1.0 / (1.0 + (-1.75_f64).exp())).abs() < 1e-7);
    let expected = json!({
        "graph": 0, "class": 1, "class_name": "reactive", "logits": [-0.875, 0.875],
        "nodes": ["a", 7], "cam": [[0.25, -1.375], [-0.25, 1.375]],
        "offset": [0.25, -0.25], "exact": true, "contrast": [-0.5, 2.75], "contrast_offset": -0.5,
        "explained": 1, "versus": 0, "versus_name": "inert", "margin": 1.75,
        "method": "cam", "scores": [[0.25, -1.375], [-0.25, 1.375]],
        "converged": true, "saturated": false, "out_of_range": [],
    });
    assert_eq!(line, expected);
}

#[test]
fn the_ranking_accounts_for_the_whole_logit_or_margin() {
    let (_folder, data) = graphs([PAIR]);
    let expected = "\
graph 0: class reactive with probability 0.852
  logit of class inert: -0.875 = -1.125 from the nodes, +0.250 bias
  node  label  degree  motif     CAM
     a      C       1         +0.250  ████
  1 more node gives -1.375
";
    let run = graphcam!("explain", tiny(), data, "--class", "inert", "--top", "1", "--logit");
    assert_eq!(run.ok().stdout, expected);
    let expected = "\
graph 0: class reactive with probability 0.852
  margin of class reactive over class inert: +1.750 = +2.250 from the nodes, -0.500 bias
  node  label  degree  motif  contrast
     7      O       1    yes    +2.750  ████████████████████
  1 more node gives -0.500
";
    assert_eq!(graphcam!("explain", tiny(), data, "--top", "1").ok().stdout, expected);
}

#[test]
fn lines_keep_their_order_and_their_bits() {
    let mut random = Random::new(5);
    let model = random.network("pna").export();
    let samples: Vec<_> = (0..300).map(|_| random.graph()).collect();
    let (folder, data) = graphs(samples.iter().map(|sample| sample.json()));
    let path = folder.path().join("model.gcam");
    model.save(&path).unwrap();
    let lines = graphcam!("explain", path, data, "--json").json_lines();
    assert_eq!(lines.len(), samples.len());
    let floats = |row: &Value| serde_json::from_value::<Vec<f32>>(row.clone()).unwrap();
    for (index, (line, sample)) in lines.iter().zip(&samples).enumerate() {
        let cam = line["cam"].as_array().unwrap().iter().map(floats).collect();
        let printed = Outcome { logits: floats(&line["logits"]), cam };
        assert_eq!(line["graph"], index);
        assert_eq!(printed.bits(), Outcome::of(model.runtime(), sample).bits());
    }
}

#[test]
fn bad_requests_say_what_to_do() {
    let (folder, data) = graphs([PAIR, &PAIR.replace("\"O\"", "\"Xe\""), PAIR]);
    let run = graphcam!("explain", tiny(), data, "--json").fails(2, &["graph 1: node 7", "\"Xe\""]);
    assert_eq!(run.stdout.lines().count(), 1, "the graph before the bad one is printed");
    graphcam!("explain", tiny(), data, "--graph", "3").fails(2, &["no graph 3"]);
    graphcam!("explain", tiny(), data, "--class", "-1").fails(2, &["one of inert, reactive"]);

    let out = folder.path().join("out");
    std::fs::write(&out, "earlier").unwrap();
    graphcam!("explain", tiny(), data, "--graph", "1", "--svg", out, "--force")
        .fails(2, &["\"Xe\""]);
    graphcam!("explore", tiny(), "--data", data, "--out", out, "--force")
        .fails(2, &["tiny.gcam", "\"Xe\""]);
    graphcam!("explore", tiny(), "--data", data, "--out", out, "--firmware", folder.path())
        .fails(2, &["holds no explorer", "cargo xtask firmware"]);
    assert_eq!(std::fs::read_to_string(out).unwrap(), "earlier");
}
