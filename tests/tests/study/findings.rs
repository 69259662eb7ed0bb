//! What a study reports, held against other ways of finding it.

use graphcam::ModelFile;
use graphcam::data::{self, ReadOptions};
use graphcam_tests::graphcam;

use crate::{Desk, rows};

fn number(cell: &str) -> f64 {
    cell.parse().unwrap()
}

#[test]
fn a_diverged_fit_is_recorded_and_stops_nothing() {
    let grid = "[[grid]]\nhidden = 8\nepochs = 30\nlayers = 2\nlearning_rate = 0.02\n\
                [[grid]]\nhidden = 8\nepochs = 30\nlayers = 6\nlearning_rate = 1e12";
    for (top, figure) in
        [("threshold = 0.1", "motif"), ("protocol = \"accuracy\"", "honest_accuracy")]
    {
        let desk = Desk::new(&format!("folds = 2\n{top}"), grid);
        let status = desk.run("out").unwrap();
        assert_eq!((status.finished, status.failed), (4, 2));
        let runs = rows(desk.path("out/runs.csv"));
        let statuses: Vec<_> = runs.iter().map(|row| &row["status"]).collect();
        assert_eq!(statuses, ["fitted", "fitted", "diverged", "diverged"]);
        assert!(!rows(desk.path("out/summary.csv"))[0][figure].is_empty());
    }
}

#[test]
fn one_layer_follows_degree_and_is_fooled_and_the_tables_agree_with_eval() {
    let desk = Desk::new("", "");
    let toml = "folds = 2\n[[data]]\nsource = \"ba2motif\"\n\
                [[grid]]\nlayers = 1\nmlp_layers = 1\nlearning_rate = 0.01\nepochs = 150\n\
                batch_size = 16\ncentring = false";
    desk.write("study.toml", toml);
    desk.run("out").unwrap();
    let (runs, summary) = (rows(desk.path("out/runs.csv")), rows(desk.path("out/summary.csv")));
    let header = std::fs::read_to_string(desk.path("out/summary.csv")).unwrap();
    assert!(header.starts_with("dataset,arch,layers,models,motif,degree,"), "{header}");
    assert_eq!(summary[0]["pattern"], "degree");
    assert!(number(&summary[0]["degree"]) > 0.97 && number(&summary[0]["fooled"]) > 0.9);

    let model = desk.path("out").join(&runs[0]["model"]);
    let found = graphcam!("eval", model, "ba2motif", "--split", "test", "--json").json();
    assert_eq!(found["graphs"], 192);
    for (column, expected) in [
        ("test_accuracy", &found["accuracy"]),
        ("motif", &found["plausibility"]["motif"]["mean"]),
        ("spectral_norm", &found["weight_norms"]["total"]["spectral"]),
    ] {
        assert!((number(&runs[0][column]) - expected.as_f64().unwrap()).abs() < 1e-4, "{column}");
    }
    let mean = (number(&runs[0]["motif"]) + number(&runs[1]["motif"])) / 2.0;
    assert!((number(&summary[0]["motif"]) - mean).abs() < 1e-3);
    let page = std::fs::read_to_string(desk.path("out/report.html")).unwrap();
    for part in ["<small>(1.00)</small>", "Figure 3", "2.08 to 2.08", "with 1 layer: degree"] {
        assert!(page.contains(part), "no {part:?}");
    }
}

#[test]
fn the_cure_has_a_row_beside_its_control_and_is_fooled_far_less() {
    let desk = Desk::new("", "");
    let toml = "folds = 2\n[[data]]\nsource = \"ba2motif\"\n\
                [[grid]]\nfeatures = \"degree\"\nlearning_rate = 0.01\nepochs = 25\n\
                decay_every = 10\ncounter_examples = [0, 2]";
    desk.write("study.toml", toml);
    desk.run("out").unwrap();
    let [control, cured] = &rows(desk.path("out/summary.csv"))[..] else { panic!("two rows") };
    assert_eq!([&control["arch"], &cured["arch"]], ["gin", "gin-cured"]);
    for column in ["fooled", "fooled_by_rewirings"] {
        assert!(number(&cured[column]) < number(&control[column]) / 3.0, "{control:?} {cured:?}");
    }
    assert!(number(&cured["test_accuracy"]) > 0.95, "{cured:?}");
    let page = std::fs::read_to_string(desk.path("out/report.html")).unwrap();
    assert!(page.contains("<th>Fooled by rewirings</th>"));
}

#[test]
fn a_configuration_is_kept_or_dropped_with_all_its_folds() {
    let grid = "[[grid]]\nlayers = 2\nhidden = 8\nepochs = 60\nlearning_rate = 0.02\n\
                features = \"constant\"\naggregator = [\"sum\", \"mean\"]";
    let desk = Desk::new("folds = 3", grid);
    desk.run("out").unwrap();
    let data = data::load(desk.path("graphs.jsonl"), &ReadOptions::default()).unwrap();
    for row in rows(desk.path("out/runs.csv")) {
        // A mean of equal features cannot count, so only the sum can pass.
        assert_eq!(row["kept"] == "true", row["aggregator"] == "sum", "{row:?}");
        if row["kept"] == "true" {
            let model = ModelFile::open(desk.path("out").join(&row["model"])).unwrap();
            assert_eq!(graphcam::analysis::test_graphs(&model, &data).unwrap().len(), 8);
        }
    }
    assert_eq!(desk.path("out/models").read_dir().unwrap().count(), 3);
}

#[test]
fn sum_and_wl_see_structure_where_mean_stays_at_chance() {
    let grid = "[settings]\nlayers = 2\nhidden = 8\nepochs = 40\nlearning_rate = 0.02\n\
                features = \"constant\"\n[[grid]]\nname = \"sum\"\n\
                [[grid]]\nname = \"mean\"\naggregator = \"mean\"\npooling = \"mean\"";
    let desk =
        Desk::new("protocol = \"accuracy\"\nfolds = 4\nvalidation = 0.2\nwl_rounds = 2", grid);
    desk.run("out").unwrap();
    let summary = rows(desk.path("out/summary.csv"));
    let columns = ["variant", "best_epoch_accuracy", "honest_accuracy"];
    let found: Vec<_> = summary.iter().map(|row| columns.map(|c| &row[c][..]).join(" ")).collect();
    assert_eq!(found, ["sum 100.0 100.0", "mean 50.0 50.0", "wl-subtree 100.0 100.0"]);
    let page = std::fs::read_to_string(desk.path("out/report.html")).unwrap();
    assert!(page.contains("ceiling 100.0 after 2 rounds"));
}

#[test]
#[cfg_attr(not(public_data), ignore = "needs GRAPHCAM_DATA")]
fn the_baseline_nears_its_published_accuracy_on_mutag() {
    let desk = Desk::new("", "");
    let (data, out) = (graphcam_tests::public(""), desk.path("out"));
    graphcam!(
        "study",
        "gin",
        "--sets",
        "MUTAG",
        "--variants",
        "wl-subtree",
        "--data-dir",
        data,
        "--out",
        out
    )
    .ok();
    let row = &rows(out.join("summary.csv"))[0];
    assert_eq!((&row["paper_accuracy"][..], &row["paper_std"][..]), ("90.4", "5.7"));
    assert!(number(&row["best_epoch_accuracy"]) > 90.4 - 5.7, "{row:?}");
}
