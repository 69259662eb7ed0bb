//! `graphcam patterns`, which is told no ground truth. The tests know it.

use graphcam::data::{self, MOTIF};
#[cfg(feature = "torch")]
use graphcam_tests::public;
use graphcam_tests::{graphcam, repository};
use serde_json::{Value, json};

use crate::{AMIDE, graphs, tiny, tiny_of};

fn molecule(class: &str, name: &str, labels: &str, edges: &[[u8; 2]]) -> String {
    let id = |node: usize| format!("{name}{node}");
    let nodes =
        labels.chars().enumerate().map(|(node, label)| json!({"id": id(node), "label": label}));
    let edges = Vec::from_iter(edges.iter().map(|edge| edge.map(|end| id(end.into()))));
    json!({"graph": {"label": class}, "nodes": Vec::from_iter(nodes), "edges": edges}).to_string()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn each_figure_follows_its_definition() {
    // In the hand-worked pair, a C has a contrast of −0.5 beside an O, and the O one of 2.75.
    let pair = |class| molecule(class, "<b>", "CO", &[[0, 1]]);
    let twice = molecule("reactive", "n", "COCON", &[[0, 1], [2, 3]]);
    let lone = molecule("inert", "n", "C", &[]);
    let (folder, data) = graphs([lone.clone(), pair("reactive"), pair("inert"), twice, lone]);
    let page = folder.path().join("patterns.html");
    let found = graphcam!("patterns", tiny(), data, "--html", page, "--json").json();
    let first = &found["patterns"][0];
    let expected = json!({
        "radius": 0, "description": "O", "count": 4, "graphs": 3, "share": 2.75, "spread": 0.0,
        "in_class": 2.0 / 3.0, "example": {"graph": 1, "centre": "<b>1", "nodes": ["<b>1"]},
    });
    expected
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(key, value)| assert_eq!(&first[key], value, "{key}"));

    // Without its O, each C is a lone one.
    let lines = graphcam!("explain", tiny(), data, "--class=reactive", "--json").json_lines();
    let margins = Vec::from_iter(lines.iter().map(|line| number(&line["margin"])));
    assert_eq!(number(&first["margin_change"]), margins[0] - margins[1]);
    let contrasts = lines.iter().flat_map(|line| line["contrast"].as_array().unwrap()).map(number);
    let excess = 2.75 - contrasts.sum::<f64>() / 11.0;
    let rest = margins
        .iter()
        .zip([0.0, 1.0, 1.0, 2.0, 0.0])
        .map(|(margin, count)| margin - count * excess);
    let variance = |all: &[f64]| {
        all.iter().map(|x| x * x / 5.0).sum::<f64>() - (all.iter().sum::<f64>() / 5.0).powi(2)
    };
    let explained = 1.0 - variance(&Vec::from_iter(rest)) / variance(&margins);
    assert!((number(&first["variance_explained"]) - explained).abs() < 1e-6, "{first}");

    let page = std::fs::read_to_string(page).unwrap();
    assert!(page.contains("node &lt;b&gt;1") && !page.contains("<b>"), "{page}");
    let against = graphcam!("patterns", tiny(), data, "--against", "--json").json();
    assert!(number(&against["patterns"][0]["share"]) < 0.0, "{against}");
}

#[test]
fn a_piece_of_the_grid_comes_first_and_only_once() {
    let data = data::load("ba2grid", &Default::default()).unwrap();
    let found =
        graphcam!("patterns", repository("models/ba2grid-gin3.gcam"), "ba2grid", "--json").json();
    let in_grid = |pattern: &Value| {
        let graph = &data.graphs()[number(&pattern["example"]["graph"]) as usize];
        let nodes = pattern["example"]["nodes"].as_array().unwrap();
        [
            nodes.iter().filter(|node| graph.mask(MOTIF).unwrap()[number(node) as usize]).count(),
            nodes.len(),
        ]
    };
    let [first, others @ ..] = &found["patterns"].as_array().unwrap()[..] else { panic!() };
    assert!(matches!(in_grid(first), [own, all] if own == all && own >= 6), "{first}");
    assert!(others.iter().all(|other| in_grid(other)[0] < 6), "{found}");
    assert!(
        number(&first["merged"]) > 0.0 && number(&found["variance_explained"]) > 0.8,
        "{found}"
    );
}

#[test]
fn requests_that_cannot_be_met_are_refused() {
    let (_folder, data) = graphs([AMIDE]);
    graphcam!("patterns", tiny_of("nodes"), data).fails(2, &["no CAM", "occlusion"]);
    graphcam!("patterns", tiny(), data, "--label-names=S=x").fails(2, &["one of C, N, O"]);
    graphcam!("patterns", tiny(), data, "--top=0").fails(2, &["1 to 1000"]);
    graphcam!("patterns", tiny(), data, "--radius=9").fails(2, &["0 to 8"]);
    graphcam!("patterns", tiny(), data, "--min-graphs=2").fails(2, &["from 1 to 1"]);
    graphcam!("patterns", tiny(), data, "--versus=reactive").fails(2, &["itself"]);
    graphcam!("patterns", tiny(), data, "--html", data).fails(2, &["would replace it"]);
    let regression = graphcam!("patterns", tiny_of("edges"), data, "--json").json();
    assert_eq!([&regression["versus"], &regression["in_class"]], [&json!([]), &Value::Null]);
}

#[cfg(feature = "torch")]
fn trained(folder: &tempfile::TempDir, data: &std::path::Path, epochs: &str) -> std::path::PathBuf {
    let model = folder.path().join("model.gcam");
    graphcam!("train", data, "--epochs", epochs, "--out", model).ok();
    model
}

#[test]
#[cfg(feature = "torch")]
#[cfg_attr(not(public_data), ignore = "needs GRAPHCAM_DATA")]
fn mutagens_have_a_nitro_group() {
    let (folder, source) = (tempfile::tempdir().unwrap(), public("data/tu/Mutagenicity"));
    let names = "--label-names=0=C,1=O,4=N";
    let found = graphcam!(
        "patterns",
        trained(&folder, &source, "15"),
        source,
        "--class=0",
        names,
        "--json"
    )
    .json();
    let is_nitro = |it: &Value| {
        ["N with C, O×2", "N with C×3, O×2"].contains(&it["description"].as_str().unwrap())
    };
    assert!(found["patterns"].as_array().unwrap()[..5].iter().any(is_nitro), "{found}");
}

#[test]
#[cfg(feature = "torch")]
#[cfg_attr(not(public_data), ignore = "needs GRAPHCAM_DATA")]
fn sensors_are_grouped_by_identity_and_rest_is_known_by_absence() {
    let folder = tempfile::tempdir().unwrap();
    let mut script = std::process::Command::new("python3");
    graphcam_tests::Run::of(script.arg(public("peers/sensors.py")).arg(folder.path())).ok();
    let data = folder.path().join("windows.jsonl");
    let model = trained(&folder, &data, "25");
    let run = graphcam!("patterns", model, data, "--class=kick", "--json");
    assert!(run.stderr.contains("grouped by identity"), "{run:?}");
    let centre = run.json()["patterns"][0]["example"]["centre"].take();
    assert!(centre == "r_knee" || centre == "r_foot", "{centre}");

    let run = graphcam!("eval", model, data, "--class=rest", "--json");
    assert!(run.stderr.contains("recognises rest by the absence"), "{run:?}");
    let found = run.json();
    assert_eq!([&found["by_absence"], &found["pattern"]], [&json!(["rest"]), &Value::Null]);
}
