//! `predict` and `explain` on molecules.

use graphcam_tests::{Run, graphcam, repository};
use serde_json::json;

use super::sample::{folder, text};
use crate::files::assert_says;

#[test]
fn the_golden_model_gives_its_scores() {
    let golden = repository("tests/golden/molecules");
    let molecules = repository("tests/samples/molecules/aromatic.smi");
    let run = graphcam!("predict", golden.join("aromatic.gcam"), molecules).ok();
    assert_eq!(run.stdout, std::fs::read_to_string(golden.join("scores.csv")).unwrap());
}

#[test]
fn each_row_stays_in_its_place_with_its_columns() {
    let table = "id,SMILES,score,remark\n007,c1ccccc1,-1.50,\"a, \"\"b\"\"\"\n8,C1C,,=1+1\n9,[Ca+2],3,(-)\n";
    let folder = folder(&[("library.csv", table)]);
    let run = folder.run("predict model.gcam library.csv --out scores.csv --json");
    assert_says(&run.stderr, &["library.csv:3: \"C1C\"", "never saw (Ca) are in 1 molecule"]);
    let lines = run.json_lines();
    assert_eq!(Vec::from_iter(lines.iter().map(|line| &line["graph"])), [0, 1, 2]);
    assert!(lines[1]["error"].is_string() && lines[1].get("outputs").is_none());
    assert_eq!(lines[2]["new_elements"], json!(["Ca"]));
    let explained = folder.run("explain model.gcam c1ccccc1 --json").json();
    assert_eq!(lines[0]["outputs"], explained["probabilities"]);

    let scores = text(&folder, "scores.csv");
    let rows = Vec::from_iter(scores.lines());
    assert_eq!(rows[0], "id,SMILES,score,remark,prediction,graphcam_score,note");
    assert_eq!(
        rows[1],
        format!("007,c1ccccc1,-1.50,\"a, \"\"b\"\"\",1,{},", lines[0]["outputs"][1])
    );
    assert!(rows[2].starts_with("8,C1C,,'=1+1,,,\"library.csv:3: "), "{}", rows[2]);
    assert!(
        rows[3].starts_with("9,[Ca+2],3,(-),") && rows[3].ends_with("element Ca"),
        "{}",
        rows[3]
    );
}

#[test]
fn scores_replace_only_scores_and_only_when_they_are_whole() {
    let cut = format!("smiles,name\n{}CC,\"open\nCO,b\n", "CC,a\n".repeat(5000));
    let folder =
        folder(&[("a.csv", "smiles\nCCO\n"), ("b.csv", "smiles\nCCN\n"), ("cut.csv", &cut)]);
    folder.run("predict model.gcam a.csv --out a.csv").fails(2, &["this command reads it"]);
    folder.run("predict model.gcam a.csv --out b.csv").fails(2, &["not a table of scores"]);
    folder.run("predict model.gcam a.csv --out scores.tsv").ok();
    folder.run("predict model.gcam b.csv --out scores.tsv").ok();
    folder.run("predict model.gcam cut.csv --out scores.tsv").fails(2, &["cut.csv:5002"]);
    assert!(text(&folder, "scores.tsv").contains("\nCCN\t0\t"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_library_larger_than_the_memory_streams_from_a_pipe() {
    let folder = folder(&[]);
    let row = format!("CCO,{}", "x".repeat(4000));
    let prelude = format!("ulimit -d 150000; (echo smiles,text; yes {row} | head -n 50000) |");
    let mut command = folder.command(&prelude, "predict model.gcam - --json");
    let lines = Run::of(command.env("RAYON_NUM_THREADS", "2")).json_lines();
    assert_eq!((lines.len(), &lines[49_999]["graph"]), (50_000, &json!(49_999)));
}

#[test]
fn graphs_and_nodes_are_scored_too() {
    let folder = folder(&[]);
    let graphs = repository("tests/samples/acids.jsonl");
    std::fs::copy(graphs, folder.path("acids.jsonl")).unwrap();
    folder.run("train acids.jsonl --arch gesn --test 0 --validation 0 --out acids.gcam").ok();
    let lines = folder.run("predict acids.gcam acids.jsonl --json").json_lines();
    let explained = folder.run("explain acids.gcam acids.jsonl --json").json_lines();
    assert_eq!(
        [&lines[0]["outputs"], &lines[1]["outputs"]],
        [0, 1].map(|at| &explained[at]["probabilities"])
    );

    let golden = repository("tests/golden/v2");
    let run = |json: &str| {
        graphcam!("predict", golden.join("nodes.gcam"), golden.join("graphs.jsonl"), json)
    };
    let nodes = run("--json")
        .json_lines()
        .iter()
        .map(|line| line["outputs"].as_array().unwrap().len())
        .sum::<usize>();
    let table = run("--force").ok().stdout;
    assert!(table.starts_with("graph,name,node,") && table.lines().count() == 1 + nodes, "{table}");
}

#[test]
fn all_spellings_of_a_molecule_give_the_same_bits() {
    let spellings = [
        "C/C=C/[C@H](N)Cc1ccc(cc1)[N+](=O)[O-]",
        "O=N(=O)C1=CC=C(C=C1)C[C@@]([H])(N)/C=C/C",
        "N[C@@H](\\C=C\\C)Cc1ccc([N+]([O-])=O)cc1",
    ];
    let folder = folder(&[("same.smi", &spellings.join("\n"))]);
    let lines = folder.run("explain model.gcam same.smi --json").json_lines();
    let sorted = |line: &serde_json::Value| {
        let mut cam =
            Vec::from_iter(line["cam"][1].as_array().unwrap().iter().map(ToString::to_string));
        cam.sort();
        (line["logits"].clone(), cam)
    };
    assert_eq!([sorted(&lines[1]), sorted(&lines[2])], [sorted(&lines[0]), sorted(&lines[0])]);
}

#[test]
fn a_picture_is_a_formula_over_shading() {
    let folder = folder(&[("set.csv", "name,smiles\n<b>&,[NH3+]CC(=O)[O-]\n")]);
    folder.run("explain model.gcam set.csv --svg why.svg --smarts acid=C(=O)[O-]").ok();
    let picture = text(&folder, "why.svg");
    assert_says(
        &picture,
        &["&lt;b&gt;&amp;", ">3</tspan>", ">+</tspan>", "atom 4 (O)", "ground truth: acid"],
    );
    // Three atoms, and the legend.
    assert_eq!(picture.matches("stroke-dasharray").count(), 4);
    folder.run(&format!("explain model.gcam {} --svg why.svg", "C".repeat(300))).ok();
    assert_says(&text(&folder, "why.svg"), &["Too large for a formula"]);
}

#[test]
fn attribution_is_the_best_auroc_over_the_valid_masks() {
    // The atoms of the groups are those of the string.
    let smiles = "OCc1ccc(O)c(N)c1CCN";
    let (oxygens, nitrogens) = ([0, 6], [8, 12]);
    let folder = folder(&[("set.csv", &format!("smiles,label\n{smiles},1\nc1ccccc1O,1\nNCO,0\n"))]);
    let explained = folder.run(&format!("explain model.gcam {smiles} --json")).json();
    let cam =
        Vec::from_iter(explained["cam"][1].as_array().unwrap().iter().map(|x| x.as_f64().unwrap()));
    let subsets = |[a, b]: [usize; 2]| [vec![a], vec![b], vec![a, b]];
    let masks = subsets(oxygens)
        .into_iter()
        .flat_map(|o| subsets(nitrogens).map(|n| [o.clone(), n].concat()));
    let auroc = |mask: Vec<usize>| {
        let others = Vec::from_iter((0..cam.len()).filter(|atom| !mask.contains(atom)));
        let pairs = mask.iter().flat_map(|&a| others.iter().map(move |&b| (a, b)));
        let wins: f64 =
            pairs.map(|(a, b)| (cam[a].total_cmp(&cam[b]) as i8 + 1) as f64 / 2.0).sum();
        wins / (mask.len() * others.len()) as f64
    };
    let found = folder
        .run("eval model.gcam set.csv --smarts alcohol=[OH] --smarts amine=[NH2] --json")
        .json();
    let (best, attribution) = (masks.map(auroc).fold(0.0, f64::max), &found["attribution"]);
    assert!((attribution["mean"].as_f64().unwrap() - best).abs() < 1e-12, "{attribution} {best}");
    assert_eq!([&attribution["scored"], &attribution["skipped"]], [1, 1]);
    assert_eq!(found["plausibility"]["alcohol"]["scored"], 2);
}

#[test]
fn shards_join_to_the_whole_table() {
    let table = "\"its\nname\",smiles\na,c1ccccc1\nb,C1C\n\n\"c\nd\",CCO\ne,CCN\nf,[Na+]\n";
    let folder = folder(&[("library.csv", table), ("library.jsonl", "")]);
    folder.run("convert library.csv --out library.jsonl --force").ok();
    for command in ["library.csv", "library.csv --json", "library.jsonl"] {
        let predict = |flag| folder.run(&format!("predict model.gcam {command}{flag}")).ok().stdout;
        // Of five, the second holds only a bad row. Of eight, some are empty.
        for count in [1, 2, 5, 8] {
            let shards = (1..=count).map(|shard| predict(format!(" --shard {shard}/{count}")));
            assert_eq!(String::from_iter(shards), predict(String::new()), "{command}, {count}");
        }
    }
    let second = folder.run("predict model.gcam library.csv --json --shard 2/2").json_lines();
    assert_eq!(Vec::from_iter(second.iter().map(|line| &line["graph"])), [3, 4]);

    let mut piped = std::process::Command::new(env!("CARGO_BIN_EXE_graphcam-under-test"));
    piped.arg("predict").arg(folder.path("model.gcam")).args(["-", "--shard", "1/2"]);
    let library = std::fs::File::open(folder.path("library.csv")).unwrap();
    Run::of(piped.stdin(library)).fails(2, &["save it as a file"]);
}
