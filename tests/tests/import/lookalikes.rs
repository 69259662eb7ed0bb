//! Models whose tensors look like those of others: right, refused or warned of, and never wrong in
//! silence.

use graphcam::import::Options;
use graphcam_tests::graphcam;
use serde_json::json;

use crate::{Scratch, assert_logits, named, numbers, oracle, read, refusal};

/// Imports a model of `lookalikes/` with its check.
#[track_caller]
fn checked(scratch: &Scratch, name: &str, flags: &str) -> graphcam_tests::Run {
    let check = format!("--check lookalikes/{name}-check.safetensors {flags}");
    scratch.import(format!("lookalikes/{name}"), &check)
}

#[test]
fn where_the_tensors_allow_another_model_a_warning_names_it() {
    for (name, flags, phrase) in [
        ("gin-two-relus", "", "a ReLU between BatchNorm and Linear"),
        ("gin-dropout-first", "", "a Dropout or another activation in place of a ReLU"),
        ("gin-dropout-only", "", "conv1, conv2: read as GINConv of Linear, ReLU, Linear"),
        ("gin-relu-before-norm", "", "a ReLU at its end"),
        ("gin-not-plain-last", "", "a ReLU at its end"),
        ("jk-cat", "--readout concat", "with jk="),
        ("jk-last", "", "with jk="),
        ("jk-max", "--pool mean", "jk=\"max\""),
        ("no-jk", "", "--no-last-relu"),
        ("head-before-pool", "", "adds its bias once for each node"),
        ("head-without-bias", "--no-head", "a Linear named lin"),
        ("sg", "", "SGConv"),
        ("ssg", "", "SSGConv"),
        ("hypergraph", "", "HypergraphConv"),
        ("wrapped-head", "", "SGConv or SSGConv"),
        ("both-ways", "--order conv.conv_in,conv.conv_out", "DirGNNConv"),
        ("deep-gcn", "", "DeepGCNLayer"),
    ] {
        let run = Scratch::new().import(format!("lookalikes/{name}"), &format!("{flags} --json"));
        let line = run.stderr.lines().find(|line| line.contains(phrase));
        let warning = line.and_then(|line| line.strip_prefix("warning: "));
        let warning = warning.unwrap_or_else(|| panic!("{name}: {run:?}")).to_owned();
        assert!(warning.contains("--check"), "{warning}");
        assert!(run.json()["warnings"].as_array().unwrap().contains(&json!(warning)));
    }
}

#[test]
fn a_warning_names_nothing_that_the_tensors_rule_out() {
    // Its MLPs are Linear, BatchNorm, ReLU, Linear, and an outer norm follows each.
    let run = Scratch::new().import("models/gin-eps-norm-concat", "--readout concat").ok();
    assert!(!run.stderr.contains("between Linear and BatchNorm"), "{}", run.stderr);
    let run = Scratch::new().import("lookalikes/gin-dropout-only", "--pool mean").ok();
    assert!(!run.stderr.contains("at its end") && !run.stderr.contains("bias"), "{}", run.stderr);
}

#[test]
fn where_the_tensors_speak_for_another_model_it_is_refused() {
    for (name, cause) in [
        ("sg-last", "SGConv or SSGConv"),
        ("sg-between", "SGConv or SSGConv"),
        ("edge-conv-last", "EdgeConv"),
        ("dense-sage", "DenseSAGEConv (--aggr mean)"),
        ("cluster-gcn", "ClusterGCNConv"),
        ("general", "GeneralConv"),
        ("old-gcn", "PyTorch Geometric 1"),
        ("jk-cat-head", "jk="),
    ] {
        let mut options = Options::default();
        options.readout = (name == "jk-cat-head").then(|| "concat".into());
        refusal(format!("lookalikes/{name}"), &options, &[cause, "from_torch"]);
    }
    for (name, cause) in [
        ("hetero", "two types of edges"),
        ("loss-weight", "criterion.weight seems to belong to a loss"),
        ("head-without-bias", "a head without bias"),
    ] {
        refusal(format!("lookalikes/{name}"), &Options::default(), &[cause]);
    }
    Scratch::new().import("lookalikes/dense-sage", "--aggr mean").ok();
}

#[test]
fn an_embedding_is_called_one() {
    for name in ["embedding", "embedding-square", "embedding-unnamed", "embedding-listed"] {
        for flags in ["", "--no-head", "--refit-head TOY"] {
            let run = Scratch::new().import(format!("lookalikes/{name}"), flags);
            let run = run.fails(2, &["an Embedding", "from_torch"]);
            assert!(!run.stderr.contains("--order"), "{}", run.stderr);
        }
    }
}

#[test]
fn a_check_chooses_the_model_that_gives_the_logits_of_pytorch_geometric() {
    for (name, finding) in [
        ("gin-two-relus", "conv1.nn: Linear, ReLU, BatchNorm, ReLU, Linear"),
        ("gin-dropout-first", "conv1.nn: Linear, BatchNorm, ReLU, Linear"),
        ("gin-dropout-only", "conv1.nn: Linear, Linear"),
        ("gin-relu-before-norm", "conv1.nn: Linear, ReLU, Linear, ReLU"),
        ("gin-not-plain-last", "conv.nn: Linear, BatchNorm, ReLU, Linear, BatchNorm, ReLU"),
        ("jk-cat", "gnn.lin: applied to all layers before the pooling"),
        ("jk-cat-head", "gnn.lin: applied to all layers before the pooling"),
        ("jk-last", "gnn.lin: applied to the last layer before the pooling"),
        ("jk-max", "gnn.lin: applied to the maximum over the layers before the pooling"),
        ("jk-max-head", "gnn.lin: applied to the maximum over the layers before the pooling"),
        ("head-before-pool", "lin: applied to the last layer before the pooling"),
        ("head-without-bias", "head.lin: a Linear of the head, and no GCNConv"),
        ("loss-weight", "criterion.weight: without effect on the logits"),
        ("old-gcn", "conv1, conv2: GCNConv as PyTorch Geometric 1 saved it"),
    ] {
        let scratch = Scratch::new();
        let report = checked(&scratch, name, "--json").json();
        assert_eq!((&report["findings"][0], &report["warnings"]), (&json!(finding), &json!([])));
        assert_logits(&scratch.model(), "models/graphs.jsonl", &format!("lookalikes/{name}-check"));
    }
}

#[test]
fn a_check_after_a_sigmoid_gives_two_classes_with_its_probability() {
    let scratch = Scratch::new();
    assert_eq!(checked(&scratch, "sigmoid", "--json").json()["classes"], json!(["0", "1"]));
    let found = graphcam!("explain", scratch.model(), oracle("models/graphs.jsonl"), "--json");
    let mut check = read("lookalikes/sigmoid-check");
    let expected = named(&mut check, "logits").bytes.as_chunks().0;
    for (found, &expected) in found.json_lines().iter().zip(expected) {
        assert!((numbers(&found["probabilities"])[1] - f64::from_le_bytes(expected)).abs() < 1e-6);
    }

    let wrong = scratch.edited("lookalikes/sigmoid-check", |tensors| {
        let last = named(tensors, "logits").bytes.last_chunk_mut().unwrap();
        *last = (f64::from_le_bytes(*last) + 0.002).to_le_bytes();
    });
    let flags = format!("--check {}", wrong.display());
    scratch.import("lookalikes/sigmoid", &flags).fails(1, &["before any sigmoid"]);
}

#[test]
fn a_check_chooses_no_flag_but_names_it_in_any_layout() {
    let scratch = Scratch::new();
    checked(&scratch, "no-jk", "").fails(1, &["passes with --no-last-relu"]);
    for name in ["gin-two-relus", "old-gcn", "jk-max-head"] {
        checked(&scratch, name, "--pool mean").fails(1, &["passes without --pool mean"]);
    }
}

#[test]
fn a_layer_that_no_reading_fits_fails_the_check_by_name() {
    for (name, layer) in [
        ("sg", "SGConv"),
        ("ssg", "SSGConv"),
        ("hypergraph", "HypergraphConv"),
        ("sg-last", "SGConv"),
    ] {
        checked(&Scratch::new(), name, "").fails(1, &[layer, "from_torch"]);
    }
}
