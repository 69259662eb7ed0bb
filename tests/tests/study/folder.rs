//! However a study is run, its folder ends the same.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};

use graphcam::study::{RunOptions, merge};
use graphcam_tests::{graphcam, repository};

use crate::{Desk, RESERVOIRS, assert_error, graphs, rows};

const NO_PARTS: &[&str] = &[];

/// With libtorch, half of the fits are by gradient, with dropout to draw more random numbers.
fn desk(top: &str) -> Desk {
    let trained =
        "[[grid]]\nlayers = [1, 2]\nhidden = 8\nepochs = 40\nbatch_size = 8\ndropout = 0.1";
    let trained = if cfg!(feature = "torch") { trained } else { "" };
    Desk::new(top, &format!("{RESERVOIRS}{trained}"))
}

/// The tables, the report and the kept models.
fn outputs(out: &Path) -> BTreeMap<String, Vec<u8>> {
    let models = out.join("models").read_dir().into_iter().flatten();
    let models = models.map(|entry| format!("models/{}", entry.unwrap().file_name().display()));
    let names = ["runs.csv", "summary.csv", "report.html"].map(String::from).into_iter();
    names.chain(models).map(|name| (name.clone(), std::fs::read(out.join(name)).unwrap())).collect()
}

/// When each record was written.
fn records(out: &Path) -> BTreeMap<std::path::PathBuf, std::time::SystemTime> {
    let paths = out.join("fits").read_dir().into_iter().flatten().map(|e| e.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|ending| ending == "json"));
    paths.map(|path| (path.clone(), path.metadata().unwrap().modified().unwrap())).collect()
}

#[test]
fn a_killed_study_resumes_and_equals_an_uninterrupted_one() {
    let desk = desk("folds = 8\nthreshold = 0.6");
    let whole = desk.run("whole").unwrap();
    let (study, out) = (desk.path("study.toml"), desk.path("killed"));
    let mut command = Command::new(env!("CARGO_BIN_EXE_graphcam-under-test"));
    command.args(["study", "--jobs", "1", "--out"]).args([&out, &study]).stderr(Stdio::null());
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    while records(&out).len() < 2 {
        assert_eq!(child.try_wait().unwrap(), None, "it ended before it could be killed");
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let before = records(&out);
    assert!(before.len() < whole.fits && !out.join("summary.csv").exists());

    let resumed = graphcam!("study", study, "--out", out, "--json");
    assert!(resumed.stderr.contains(&format!("{} fit", whole.fits - before.len())), "{resumed:?}");
    assert_eq!(resumed.json()["finished"], whole.fits);
    let after = records(&out);
    assert!(before.iter().all(|(path, time)| after[path] == *time), "a fit was run again");
    assert!(outputs(&out).len() > 3, "no model was kept");
    assert!(outputs(&out) == outputs(&desk.path("whole")));
}

#[test]
fn shards_equal_one_run_under_both_protocols() {
    for top in ["threshold = 0.6", "protocol = \"accuracy\"\nwl_rounds = 2"] {
        let desk = desk(&format!("folds = 2\n{top}"));
        let whole = desk.run("whole").unwrap();
        let shard = |text: &str, out: &str| {
            let mut options = RunOptions::default();
            options.shard = Some(text.parse().unwrap());
            desk.run_with(out, &options).unwrap()
        };
        let parts = [shard("1/3", "a"), shard("2/3", "b"), shard("3/3", "c")];
        assert_eq!(parts.iter().map(|part| part.finished).sum::<usize>(), whole.fits);
        assert!(parts.iter().all(|part| part.report.is_none()));
        let [a, b, c, merged] = ["a", "b", "c", "merged"].map(|name| desk.path(name));
        let partial = graphcam!("study", "merge", c, a, "--out", merged).ok();
        assert!(partial.stderr.contains("some fits have not run"), "{partial:?}");
        merge(&[b], &merged, None).unwrap();
        assert!(outputs(&merged) == outputs(&desk.path("whole")));

        // In one folder, the last shard writes the report.
        assert!(shard("0/2", "one").report.is_none() && shard("1/2", "one").report.is_some());
        assert!(outputs(&desk.path("one")) == outputs(&desk.path("whole")));
    }
}

#[test]
fn a_folder_takes_a_wider_grid_and_refuses_another_study() {
    let desk = Desk::new("folds = 2", RESERVOIRS);
    desk.run("out").unwrap();
    let (before, first) = (records(&desk.path("out")), outputs(&desk.path("out")));
    let refused = |phrase| {
        assert_error(desk.run("out"), &["another study", phrase, "--out"]);
        assert!(outputs(&desk.path("out")) == first);
    };
    desk.plan("folds = 2\nseed = 1", RESERVOIRS);
    refused("seed differs");
    desk.run("other").unwrap();
    let parts = ["out", "other"].map(|name| desk.path(name));
    assert_error(merge(&parts, desk.path("both"), None), &["other: it is of another study"]);
    assert!(!desk.path("both").exists());
    desk.plan("folds = 2", &RESERVOIRS.replace("6]", "7]"));
    refused("settings for \"gesn\"");
    desk.plan("folds = 2", &format!("class = \"path\"\n{RESERVOIRS}"));
    refused("scored class");

    desk.plan("folds = 2", &RESERVOIRS.replace("6]", "6, 7]"));
    assert_eq!(desk.run("out").unwrap().finished, 6);
    let after = records(&desk.path("out"));
    assert!(before.iter().all(|(path, time)| after[path] == *time));
    desk.write("graphs.jsonl", &graphs(42, ["path", "ring"], "end"));
    assert_error(desk.run("out"), &["another study", "the graphs"]);
}

#[test]
fn files_that_are_not_a_study_s_are_left_alone_and_damage_is_named() {
    let desk = Desk::new("folds = 2", RESERVOIRS);
    desk.write("summary.csv", "mine");
    assert_error(desk.run(""), &["holds no study, but has a summary.csv"]);
    assert_error(merge(NO_PARTS, desk.path(""), None), &["holds no study"]);

    desk.run("out").unwrap();
    let (record, _) = records(&desk.path("out")).pop_first().unwrap();
    let name = record.file_name().unwrap().to_str().unwrap();
    std::fs::write(&record, "{\"version\": 1, \"se").unwrap();
    assert_error(desk.run("out"), &[name, "damaged", "delete it"]);
    std::fs::write(&record, "{\"version\": 2}").unwrap();
    assert_error(desk.run("out"), &[name, "newer graphcam"]);
    std::fs::remove_file(&record).unwrap();
    assert_eq!(desk.run("out").unwrap().finished, 4);
}

#[test]
fn another_threshold_needs_neither_data_nor_fits() {
    let desk = Desk::new("folds = 2\nthreshold = 0.3", RESERVOIRS);
    desk.run("out").unwrap();
    std::fs::remove_file(desk.path("graphs.jsonl")).unwrap();
    for (threshold, models) in [(1.0, 0), (0.3, 4)] {
        merge(NO_PARTS, desk.path("out"), Some(threshold)).unwrap();
        assert_eq!(rows(desk.path("out/summary.csv"))[0]["models"], models.to_string());
        assert_eq!(desk.path("out/models").read_dir().unwrap().count(), models);
    }
    assert_error(merge(NO_PARTS, desk.path("out"), Some(90.0)), &["a share, such as 0.9"]);
}

/// Never write these folders anew: they stand for the ones that users have.
#[test]
fn folders_of_version_1_still_report_and_resume() {
    let golden = repository("tests/golden/study-v1");
    for protocol in ["patterns", "accuracy"] {
        let scratch = tempfile::tempdir().unwrap();
        let (old, out) = (golden.join(protocol), scratch.path());
        merge(&[&old], out, None).unwrap();
        for table in ["runs.csv", "summary.csv"] {
            let (then, now) = (rows(old.join(table)), rows(out.join(table)));
            assert_eq!(then.len(), now.len());
            for (then, now) in then.iter().zip(&now) {
                then.iter().for_each(|(column, cell)| assert_eq!(&now[column], cell, "{column}"));
            }
        }
        let resumed = graphcam!("study", old.with_extension("toml"), "--out", out).ok();
        assert!(resumed.stderr.contains("0 fits to run"), "{resumed:?}");
        // With the data at hand, the old fits get their baseline.
        let first = &rows(out.join("summary.csv"))[0];
        assert_eq!(first["beats_baseline"], (protocol == "patterns").to_string());
    }
}

#[test]
fn a_study_that_failed_can_be_mended_in_its_folder() {
    let desk = Desk::new("folds = 2", &format!("{RESERVOIRS}features = \"label\""));
    assert_error(desk.run("out"), &["graphs.jsonl", "no labels"]);
    desk.plan("folds = 3", RESERVOIRS);
    assert_eq!(desk.run("out").unwrap().finished, 6);
}

#[cfg(unix)]
#[test]
fn the_tasks_of_a_slurm_array_share_out_the_study() {
    let desk = Desk::new("folds = 2", RESERVOIRS);
    let task = |id: &str, count: &str| {
        let mut command = Command::new(repository("scripts/study.sbatch"));
        command.args([desk.path("study.toml"), desk.path("out")]).arg("--json");
        command.env("GRAPHCAM", env!("CARGO_BIN_EXE_graphcam-under-test"));
        for (name, value) in [("ID", id), ("MIN", "5"), ("MAX", "6"), ("COUNT", count)] {
            command.env(format!("SLURM_ARRAY_TASK_{name}"), value);
        }
        graphcam_tests::Run::of(&mut command)
    };
    task("5", "1").fails(2, &["without gaps"]);
    assert_eq!(task("6", "2").json()["finished"], 2);
    assert_eq!(task("5", "2").json()["finished"], 4);
    assert!(desk.path("out/report.html").exists());
}
