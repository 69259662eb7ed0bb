//! A score is shown beside that of a model that ignores the graph.

use serde_json::{Value, json};

use crate::files::{Folder, assert_says, path, plain};

/// 500 graphs of two nodes, of which every hundredth is rare. Only `tell` tells which.
fn rare() -> Folder {
    Folder::of((0..500).map(|index| {
        let rare = u8::from(index % 100 == 0);
        let class = ["common", "rare"][usize::from(rare)];
        let graph =
            json!({"label": class, "a": rare, "b": u8::from(index % 10 > 0), "c": index % 2});
        path(graph, vec![json!({"y": class, "tell": rare}); 2], plain)
    }))
}

#[test]
fn a_model_that_calls_everything_the_majority_is_shown_up() {
    let folder = rare();
    for (level, examples) in [("graph", "100 test graphs"), ("node", "200 test nodes")] {
        let line =
            format!("0.990 on {examples} (majority baseline 0.990, balanced accuracy 0.500)");
        for run in
            [folder.train(&format!("--level {level}")), folder.run("eval model.gcam graphs.jsonl")]
        {
            assert_says(&run.stdout, &[&line]);
            assert_says(
                &run.stderr,
                &["warning: on", "no better than always answering the majority"],
            );
        }
        let keys = ["accuracy", "majority_baseline", "balanced_accuracy", "beats_baseline"];
        let expected = json!([0.99, 0.99, 0.5, false]);
        let trained = folder.train(&format!("--level {level} --json")).json();
        assert_eq!(json!(keys.map(|key| &trained[format!("test_{key}")])), expected);
        let scored = folder.run("eval model.gcam graphs.jsonl --json").json();
        assert_eq!(json!(keys.map(|key| &scored[key])), expected);
    }
}

#[test]
fn a_model_that_finds_the_rare_class_is_not_warned_of() {
    let run = rare().train("--node-attributes tell --json");
    assert!(!run.stderr.contains("no better"), "{run:?}");
    let found = run.json();
    assert_eq!([&found["test_balanced_accuracy"], &found["test_majority_baseline"]], [1.0, 0.99]);
    assert_eq!(found["test_beats_baseline"], true);
}

#[cfg(feature = "torch")]
#[test]
fn class_weights_are_advised_only_where_the_rare_class_goes_unfound() {
    // A tenth of the common graphs look like the rare ones.
    let folder = Folder::of((0..500).map(|index| {
        let (rare, looks) = (index % 50 == 0, index % 10 == 0);
        path(json!({"label": u8::from(rare)}), vec![json!({"label": u8::from(looks)}); 2], plain)
    }));
    assert_says(&folder.train("").stderr, &["but gesn with --class-weights balanced"]);
    let weighed = folder.train("--arch gin --epochs 30 --class-weights balanced").stderr;
    assert_says(&weighed, &["judge it by its balanced accuracy, 0.9"]);
    assert!(!weighed.contains("--class-weights"), "{weighed}");
}

#[test]
fn labels_are_held_against_each_one_s_majority_and_a_regression_against_the_mean() {
    let folder = rare();
    let on_all = |options: &str, warning: &str| -> Value {
        assert_says(&folder.train(options).stderr, &[warning]);
        let run = folder.run("eval model.gcam graphs.jsonl --split all --json");
        assert_says(&run.stderr, &[warning]);
        run.json()
    };
    let labels = on_all("--target a,b", "no better than always answering each label's majority");
    assert_eq!(labels["majority_baseline"], (495.0 + 450.0) / 1000.0);
    assert_eq!(labels["balanced_accuracy"], 0.5);
    let numbers =
        on_all("--target c --task regress", "no better than always predicting their mean");
    assert_eq!(
        (&numbers["mean_baseline"], &numbers["beats_baseline"]),
        (&json!(0.5), &json!(false))
    );

    let run = folder.train("--target a --task regress --node-attributes tell --test 0");
    assert!(
        run.stdout.contains("baseline of the mean") && !run.stderr.contains("no better"),
        "{run:?}"
    );
}

#[test]
fn a_study_marks_such_models_in_every_table() {
    let folder = rare();
    let trained = if cfg!(feature = "torch") { "[[grid]]\nlayers = 1\nepochs = 20" } else { "" };
    for (out, top, scale) in [("a", "", 1.0), ("b", "protocol = 'accuracy'\nwl_rounds = 1", 100.0)]
    {
        folder.write(
            "study.toml",
            [
                &format!("folds = 5\n{top}\n[[data]]\nsource = 'graphs.jsonl'\nname = 'blind'\n"),
                "[[data]]\nsource = 'graphs.jsonl'\nname = 'seeing'\nread = { node_label = 'tell' }\n",
                "[[grid]]\narch = 'gesn'\nlayers = 1\nhidden = 4\n",
                &trained.replace("]]", "]]\ndata = ['blind']"),
            ],
        );
        let run = folder.run(&format!("study study.toml --out {out}")).ok();
        assert_says(&run.stderr, &["no better than always answering the majority", "on blind"]);
        assert!(!run.stderr.contains("on seeing"), "{run:?}");
        let rows = run.stdout.lines().filter(|line| line.starts_with(['b', 's']));
        rows.for_each(|row| {
            assert_eq!(row.contains("no better"), row.starts_with("blind"), "{row}")
        });

        let read = |name| std::fs::read_to_string(folder.path(&format!("{out}/{name}"))).unwrap();
        assert_says(
            &read("report.html"),
            &["<td>no better than the majority</td>", "<aside>Warning"],
        );
        for table in ["summary.csv", "runs.csv"].map(read) {
            let rows: Vec<Vec<_>> = table.lines().map(|line| line.split(',').collect()).collect();
            assert!(rows.len() > 2);
            for row in &rows[1..] {
                let cell = |name| row[rows[0].iter().position(|&column| column == name).unwrap()];
                let share = |name| cell(name).parse::<f64>().unwrap() / scale;
                let sees = row[0] == "seeing";
                assert_eq!(cell("beats_baseline"), sees.to_string(), "{row:?}");
                assert_eq!(share("balanced_accuracy"), if sees { 1.0 } else { 0.5 });
                assert_eq!(share("majority_baseline"), 0.99);
            }
        }
        let status = folder.run(&format!("study merge --out {out} --json")).json();
        let first = &status["standings"][0];
        assert_eq!((&first["dataset"], &first["beats_baseline"]), (&json!("blind"), &json!(false)));
    }
}
