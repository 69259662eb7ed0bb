//! `train` and `study` on molecules.

use std::process::Command;

use graphcam_tests::{Run, public, repository};
use serde_json::json;

use super::sample::{folder, text};
use crate::files::{Folder, assert_says};

/// Ten rings with twelve groups each. The class is whether the group has an oxygen.
fn library() -> Folder {
    let rings = "c1ccccc1 c1ccncc1 c1ccsc1 C1CC1 C1CCC1 C1CCCC1 C1CCCCC1 C1CCNCC1 c1cncnc1 C1CCSC1";
    let groups = "O CO OC O=C OCC OC(=O) C N Cl CC N#C C[C@H](N)";
    let rows = rings.split(' ').enumerate().flat_map(|(number, ring)| {
        groups.split(' ').map(move |group| {
            let (class, part) =
                (u8::from(group.contains('O')), ["valid", "test", "train"][number.min(2)]);
            format!("{group}{ring},{class},{},{part}\n", group.len() as f64 / 3.0)
        })
    });
    folder(&[("set.csv", &format!("smiles,oxygen,size,part\n{}", String::from_iter(rows)))])
}

#[test]
fn the_defaults_suit_molecules_and_are_told() {
    let folder = library();
    let run = folder.run("train set.csv --target oxygen --epochs 20 --out new.gcam --json");
    assert_says(&run.stderr, &["--arch gine", "without chirality", "scaffold", "ROC-AUC chooses"]);
    let found = run.json();
    assert_eq!(
        ["train", "validation", "test"].map(|part| &found[format!("{part}_graphs")]),
        [96, 12, 12]
    );
    assert!(found["test_auroc"].as_f64().unwrap() > 0.9, "{found}");
    assert_eq!(folder.run("eval new.gcam set.csv --json").json()["auroc"], found["test_auroc"]);
    let model = folder.run("inspect new.gcam --json").json();
    assert_eq!(model["featurizer"], json!({"columns": "ogb", "chirality": false}));
    assert_eq!(model["elements"], json!(["C", "Cl", "N", "O", "S"]));

    // What training never saw adds nothing, so two such elements are alike.
    let [calcium, barium] =
        ["[Ca+2]", "[Ba+2]"].map(|ion| folder.run(&format!("explain new.gcam {ion} --json")));
    assert_says(&calcium.stderr, &["never saw (Ca)"]);
    assert_eq!(calcium.json()["logits"], barium.json()["logits"]);
}

#[test]
fn options_win_over_those_defaults() {
    let folder = library();
    let options =
        "--arch gin --hidden 32 --no-batch-norm --featurizer pyg --chirality --split column:part";
    let run = folder
        .run(&format!("train set.csv --target size --epochs 2 {options} --out new.gcam --json"));
    assert_says(&run.stderr, &["pyg, with chirality", "column:part", "RMSE chooses"]);
    let found = run.json();
    let settings = &found["settings"];
    assert_eq!(
        json!([settings["arch"], settings["hidden"], settings["batch_norm"]]),
        json!(["gin", 32, false])
    );
    assert_eq!(folder.run("eval new.gcam set.csv --json").json()["rmse"], found["test_rmse"]);
    let [left, right] = ["C[C@H](N)O", "C[C@@H](N)O"]
        .map(|smiles| folder.run(&format!("predict new.gcam {smiles} --json")).json());
    assert_ne!(left["outputs"], right["outputs"]);
}

#[test]
fn a_molecule_model_quantises_and_runs_on_a_chip() {
    let folder = library();
    folder.run("train set.csv --target oxygen --hidden 16 --epochs 5 --out new.gcam").ok();
    folder.run("quantize new.gcam --calibrate set.csv --out small.gcam").ok();
    let firmware = repository("target/firmware");
    // At this width the host takes its one-pass steps, which no chip has.
    for model in ["new.gcam", "small.gcam"] {
        let line = format!(
            "verify {model} set.csv --emulate cortex-m4 --limit 12 --json --firmware {}",
            firmware.display()
        );
        assert_eq!(folder.run(&line).json()["mismatches"], 0);
    }
}

#[test]
fn a_study_takes_smarts_for_its_patterns() {
    let folder = library();
    folder.write(
        "study.toml",
        ["folds = 2\nthreshold = 0.0\ngrid = [{ arch = 'gine', layers = 1, epochs = 30 }]"],
    );
    folder
        .run("study study.toml --data set.csv --target oxygen --smarts oxygen=[#8] --out study")
        .ok();
    assert_says(&text(&folder, "study/summary.csv"), &["oxygen"]);
    assert_says(&text(&folder, "study/report.html"), &["ground truth: oxygen", "<tspan"]);
}

#[test]
#[cfg_attr(not(public_data), ignore = "needs GRAPHCAM_DATA")]
fn the_scaffold_split_has_deepchem_s_sizes() {
    let folder = folder(&[]);
    for (name, target, sizes) in [
        ("BBBP", "p_np", [1631, 204, 204]),
        ("bace", "Class", [1210, 151, 152]),
        ("ESOL", "measured log solubility in mols per litre", [902, 113, 113]),
    ] {
        let mut command = folder.command("", "train --epochs 1 --hidden 4 --out new.gcam --json");
        let found = Run::of(
            command.arg(public(&format!("data/molecules/{name}.csv"))).args(["--target", target]),
        )
        .json();
        assert_eq!(
            ["train", "validation", "test"].map(|part| &found[format!("{part}_graphs")]),
            sizes
        );
    }
}

#[test]
#[cfg_attr(not(public_data), ignore = "needs GRAPHCAM_DATA")]
fn the_manual_s_three_commands_do_the_job() {
    let page = std::fs::read_to_string(repository("docs/molecules.md")).unwrap();
    let script = page.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
    let folder = folder(&[]);
    for name in ["BBBP.csv", "library.csv"] {
        std::fs::copy(public("data/molecules/BBBP.csv"), folder.path(name)).unwrap();
    }
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_graphcam-under-test"), folder.path("graphcam"))
        .unwrap();
    let mut shell = Command::new("sh");
    let run = Run::of(
        shell.current_dir(folder.path("")).args(["-ec", &format!("PATH=.:$PATH\n{script}")]),
    )
    .ok();
    assert_says(&run.stdout, &["Scored 2039 of 2050 rows", "class 1 with probability"]);
    assert_eq!(text(&folder, "scores.csv").lines().count(), 2051);
    assert_says(&text(&folder, "why.svg"), &["atom 18 (C)"]);
    let found = folder.run("eval bbbp.gcam BBBP.csv --json");
    assert_says(&found.stderr, &["never saw (Ca)"]);
    assert!(found.json()["auroc"].as_f64().unwrap() > 0.6);
}
