//! Runs that meet in one folder.

use std::ops::ControlFlow;
use std::sync::Barrier;

use graphcam::study::{Progress, RunOptions, Status, Study, merge};

use crate::{Desk, RESERVOIRS, assert_error, graphs, rows};

/// Runs `meanwhile` when the study has taken `out`, and before its first fit.
fn run_around(desk: &Desk, options: &RunOptions, mut meanwhile: impl FnMut()) -> Status {
    let study = Study::open(desk.path("study.toml")).unwrap();
    let status = study.run(desk.path("out"), options, |progress| {
        if let Progress::Fits { done: 0, .. } = progress {
            meanwhile();
        }
        ControlFlow::Continue(())
    });
    status.unwrap()
}

#[test]
fn a_running_study_keeps_every_other_out() {
    let desk = Desk::new("folds = 2", RESERVOIRS);
    let refused = || assert_error(desk.run("out"), &["another study is running", "another --out"]);
    run_around(&desk, &RunOptions::default(), || {
        for (top, grid) in [
            ("folds = 2", RESERVOIRS.replace("4, 6", "5")),
            ("folds = 2", RESERVOIRS.replace("6", "6, 7")),
            ("folds = 2\nseed = 1", RESERVOIRS.into()),
            ("folds = 2\nthreshold = 0.1", RESERVOIRS.into()),
        ] {
            desk.plan(top, &grid);
            refused();
        }
        desk.plan("folds = 2", RESERVOIRS);
        desk.write("graphs.jsonl", &graphs(42, ["path", "ring"], "end"));
        refused();
        assert_error(merge(&[""; 0], desk.path("out"), Some(0.1)), &["another study is running"]);
    });
    let hidden = Vec::from_iter(
        rows(desk.path("out/runs.csv")).into_iter().map(|row| row["hidden"].clone()),
    );
    assert_eq!(hidden, ["4", "4", "6", "6"]);
}

#[test]
fn a_running_shard_lets_another_in() {
    let desk = Desk::new("folds = 2", RESERVOIRS);
    let [first, second] = ["1/2", "2/2"].map(|shard| {
        let mut options = RunOptions::default();
        options.shard = Some(shard.parse().unwrap());
        options
    });
    let status = run_around(&desk, &first, || {
        assert_eq!(desk.run_with("out", &second).unwrap().finished, 2);
    });
    assert!(status.finished == 4 && status.report.is_some());
}

#[test]
fn of_two_studies_that_start_together_one_wins_and_of_two_shards_both() {
    let desks =
        ["4", "5"].map(|hidden| Desk::new("folds = 2", &RESERVOIRS.replace("4, 6", hidden)));
    for round in 0..20 {
        let (out, start) = (desks[0].path(&format!("out{round}")), Barrier::new(2));
        let are_shards = round % 2 == 1;
        let run = |index: usize| {
            let study = Study::open(desks[if are_shards { 0 } else { index }].path("study.toml"));
            let mut options = RunOptions::default();
            options.shard = are_shards.then(|| format!("{index}/2").parse().unwrap());
            start.wait();
            study.unwrap().run(&out, &options, |_| ControlFlow::Continue(())).is_ok()
        };
        let won = std::thread::scope(|scope| {
            [0, 1].map(|index| scope.spawn(move || run(index))).map(|run| run.join().unwrap())
        });
        assert!(if are_shards { won == [true; 2] } else { won[0] != won[1] }, "{won:?}");
        assert_eq!(rows(out.join("runs.csv"))[0]["hidden"], if won[0] { "4" } else { "5" });
    }
}

#[test]
fn data_that_differs_only_on_its_edges_is_another_study() {
    let desk = Desk::new("folds = 2", RESERVOIRS);
    desk.run("out").unwrap();
    let weighed =
        graphs(40, ["path", "ring"], "end").replace("\"source\"", "\"weight\":2,\"source\"");
    desk.write("graphs.jsonl", &weighed);
    assert_error(desk.run("out"), &["another study", "the graphs"]);
}
