//! What `graphcam train` refuses, and what it says.

use graphcam_tests::{Run, graphcam, repository};

/// Trains on `data` with `options`, over an existing model that a failure must leave alone.
fn train(data: &str, options: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let (file, out) = (folder.path().join("graphs.jsonl"), folder.path().join("model.gcam"));
    std::fs::write(&file, data).unwrap();
    let old = std::fs::read(repository("models/ba2grid-gin1.gcam")).unwrap();
    std::fs::write(&out, &old).unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_graphcam-under-test"));
    let run =
        Run::of(command.arg("train").arg(file).arg("--out").arg(&out).args(options.split(' ')));
    assert_eq!(std::fs::read(out).unwrap() == old, run.status != Some(0), "{run:?}");
    run
}

/// A pair of nodes for each class given. Each node has the JSON keys `node`, and `x` counts graphs.
fn pairs(classes: &[&str], node: &str) -> String {
    let graph = |(index, class): (usize, &&str)| {
        let node = node.replace('#', &index.to_string());
        format!(
            r#"{{"graph":{{{class}}},"nodes":[{{"id":0{node}}},{{"id":1{node}}}],"edges":[{{"source":0,"target":1}}]}}"#
        )
    };
    classes.iter().enumerate().map(graph).collect::<Vec<_>>().join("\n")
}

const TWO: [&str; 2] = [r#""label":"a""#, r#""label":"b""#];

#[test]
fn absurd_options_get_an_error_that_names_them() {
    for (options, phrase) in [
        ("--layers 0", "--layers must be from 1 to 64"),
        ("--hidden 99999999999", "--hidden must be from 1 to 2048"),
        ("--batch-size 0", "--batch-size must be"),
        ("--dropout 1", "--dropout must be"),
        ("--learning-rate NaN", "--learning-rate must be"),
        ("--weight-decay -1", "--weight-decay must be"),
        ("--arch pna --scalers identity,identity", "none twice"),
        ("--arch cheb", "possible values: gin"),
        ("--test 0.9 --validation 0.1", "whose sum is below 1"),
        ("--features label", "its nodes have no labels"),
        ("--features attributes", "its nodes have no attributes"),
        ("--arch gesn --layers 64 --hidden 2048", "at most 4096 channels"),
        #[cfg(feature = "torch")]
        ("--layers 64 --hidden 2048", "weights, and the limit is"),
        #[cfg(not(feature = "torch"))]
        ("--arch gin", "built without libtorch"),
    ] {
        train(&pairs(&TWO, ""), options).fails(2, &[phrase]);
    }
}

#[test]
fn data_without_two_classes_is_refused() {
    train(&pairs(&[TWO[0]; 3], ""), "--arch gesn").fails(2, &["at least two classes"]);
    train(&pairs(&[""; 3], ""), "--arch gesn").fails(2, &["no graph has a class", "--target"]);
}

#[test]
fn an_unwritable_path_is_noticed_before_anything_is_read() {
    graphcam!("train", "no-such-data", "--out", "no/such/folder/m.gcam")
        .fails(2, &["cannot write it"]);
}

#[test]
fn features_are_chosen_from_the_data_and_named() {
    for (node, features) in [
        ("", "constant (1 × 1)"),
        (r#","x":[0.25,0.25]"#, "constant (2 × 0.25)"),
        (r#","x":[0,0]"#, "constant (1 × 1)"),
        (r#","label":"C""#, "constant (1 × 1)"),
        (r#","label":"C#""#, "one-hot label (2 values)"),
        (r#","label":"C#","x":[#,7]"#, "2 scaled attributes + one-hot label (2 values)"),
    ] {
        assert_eq!(train(&pairs(&TWO, node), "--arch gesn --json").json()["features"], features);
    }
    #[cfg(feature = "torch")]
    assert_eq!(
        train(&pairs(&TWO, ""), "--arch gcn --epochs 1 --json").json()["features"],
        "one-hot degree (capped at 1)"
    );
}

#[test]
fn an_option_of_another_architecture_gets_a_note() {
    let run = train(&pairs(&TWO, ""), "--arch gesn --mlp-layers 1").ok();
    assert!(run.stderr.contains("--mlp-layers has no effect on --arch gesn"), "{}", run.stderr);
}

#[cfg(feature = "torch")]
#[test]
fn divergence_and_a_missing_gpu_are_clear_errors() {
    let data = pairs(&TWO, r#","x":[#]"#);
    train(&data, "--learning-rate 1e12").fails(2, &["diverged", "lower --learning-rate"]);
    let run = train(&data, "--device cuda --epochs 1");
    if run.status != Some(0) {
        run.fails(2, &["CUDA", "--device cpu"]);
    }
}

#[cfg(all(feature = "torch", target_os = "linux"))]
#[test]
fn ctrl_c_keeps_the_best_model_so_far() {
    use std::process::{Command, Stdio};

    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("model.gcam");
    let child = Command::new(env!("CARGO_BIN_EXE_graphcam-under-test"))
        .args("train ba2grid --epochs 5000 --patience 5000 --stop-loss 0 --json --out".split(' '))
        .arg(&out)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // Until the program catches SIGINT, the signal would just end it.
    let catches = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        assert!(!status.contains("(zombie)"), "it ended before it trained");
        let mask = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
        u64::from_str_radix(mask.trim(), 16).unwrap() & 2 != 0
    };
    while !catches() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    Run::of(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())])).ok();
    let output = child.wait_with_output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && stderr.contains("kept the best model so far"), "{stderr}");
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["stop"], "interrupted");
    assert_eq!(
        graphcam!("eval", out, "ba2grid", "--json").json()["accuracy"],
        report["test_accuracy"]
    );
}
