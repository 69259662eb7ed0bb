//! Progress in a log, and Ctrl-C.

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStderr, Command, Stdio};

use graphcam_tests::{Run, repository};

use crate::files::{Folder, assert_says};

/// A command that is killed when this is dropped.
struct Running {
    child: Child,
    log: Lines<BufReader<ChildStderr>>,
}

impl Running {
    fn start(folder: &Folder, line: &str) -> Self {
        let mut command = folder.command("", line);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.env("RAYON_NUM_THREADS", "1").spawn().unwrap();
        Self { log: BufReader::new(child.stderr.take().unwrap()).lines(), child }
    }

    #[track_caller]
    fn line_with(&mut self, phrase: &str) -> String {
        let found = self.log.by_ref().map(Result::unwrap).find(|line| line.contains(phrase));
        found.unwrap_or_else(|| panic!("it ended without {phrase:?}"))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        drop(self.child.kill());
        drop(self.child.wait());
    }
}

#[test]
fn work_that_reports_nothing_still_shows_life() {
    let folder = Folder::of([]);
    std::fs::copy(repository("models/ba2grid-gin1.gcam"), folder.path("m.gcam")).unwrap();
    // Each waits for its standard input.
    for line in ["train - --out new.gcam", "eval m.gcam -", "verify m.gcam - --emulate wasm"] {
        Running::start(&folder, line).line_with("reading (");
    }
}

#[test]
fn a_log_tells_of_a_reservoir_s_graphs_and_of_a_first_epoch_s_batches() {
    let folder = Folder::of([]);
    let reservoir =
        "train ba2grid --out m.gcam --arch gesn --hidden 128 --layers 16 --spectral-radius 9";
    assert_says(&Running::start(&folder, reservoir).line_with("reservoir, graph"), &["/1400"]);
    if cfg!(feature = "torch") {
        let epoch = "train ba2grid --out m.gcam --hidden 512 --batch-size 1 --epochs 1";
        assert_says(&Running::start(&folder, epoch).line_with("epoch 0/1, batch"), &["/1400"]);
    }
}

#[test]
fn ctrl_c_in_a_study_tells_how_to_resume_and_leaves_no_draft() {
    let folder = Folder::of([]);
    folder.run("generate ba2grid --graphs 20 --out small").ok();
    // These fits take less time than writing them does.
    let grid = format!(
        "[{{ arch = 'gesn', layers = 1, hidden = 2, seed = {:?} }}]",
        Vec::from_iter(0..300)
    );
    folder.write("study.toml", [format!("folds = 2\ngrid = {grid}")]);
    let line = "study study.toml --data small --out out --jobs 4";
    let names = || {
        let entries = folder.path("out/fits").read_dir().unwrap();
        Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()))
    };
    for _ in 0..5 {
        let mut study = Running::start(&folder, line);
        study.line_with("to run");
        let before = names().len();
        while names().len() == before {}
        let signal = format!("kill -INT {}", study.child.id());
        Run::of(Command::new("sh").args(["-c", &signal])).ok();
        assert_says(
            &study.line_with("interrupted"),
            &["kept in out", "run the same command again"],
        );
        assert_eq!(study.child.wait().unwrap().code(), Some(130));
        assert!(names().iter().all(|name| !name.starts_with('.')), "{:?}", names());
    }
    assert_eq!(folder.run(&format!("{line} --json")).json()["finished"], 600);
}
