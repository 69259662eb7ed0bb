//! The C library, built into firmware by arm-none-eabi-gcc and run under QEMU.

#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::Command;

use graphcam_tests::{Run, graphcam, repository};

use crate::{Files, Qemu};

fn build(files: &Files, float: &str, main: &Path, model: &str) -> PathBuf {
    let mut make = Command::new("make");
    make.current_dir(repository("firmware-examples/c")).args([
        format!("GRAPHCAM={}", env!("CARGO_BIN_EXE_graphcam-under-test")),
        format!("BUILD={}", files.path(float).display()),
        format!("MAIN={}", main.display()),
        format!("MODEL={}", repository("runtime/testdata").join(model).display()),
        format!("FLOAT={float}"),
    ]);
    Run::of(&mut make).ok();
    files.path(float).join("firmware.elf")
}

/// What an image prints, up to its line `done: …`.
fn printed(image: &Path) -> Vec<String> {
    let board = Qemu::start("mps2-an386", image, "stdio", None);
    let mut lines = vec![board.line()];
    while !lines.last().unwrap().starts_with("done") {
        lines.push(board.line());
    }
    lines
}

#[test]
fn the_example_explains_a_graph_and_then_verifies() {
    let files = Files::new();
    let (model, data) =
        (repository("runtime/testdata/tiny-self-test.gcam"), files.random_graphs(3));
    for float in ["hard", "soft"] {
        let image = build(&files, float, Path::new("main.c"), "tiny-self-test.gcam");
        // By hand from the weights in tiny_model.rs.
        let expected = [
            "self-test: success",
            "class inert",
            "node 0 (C): +1.250",
            "node 1 (C): +0.250",
            "node 2 (O): -1.375",
            "node 3 (N): +0.500",
            "done: success",
        ];
        assert_eq!(printed(&image), expected, "{float}");

        let board = Qemu::start("mps2-an386", &image, "pty", None);
        let report =
            graphcam!("verify", model, data, "--port", board.port(), "--timeout=60", "--json")
                .json();
        assert_eq!([&report["graphs"], &report["skipped"], &report["mismatches"]], [3, 0, 0]);
        assert_eq!(report["self_test"], "passed");
    }
}

#[test]
fn every_function_works_and_refuses_bad_arguments() {
    let files = Files::new();
    for float in ["hard", "soft"] {
        for (main, model) in [
            ("c_api.c", "tiny-self-test.gcam"),
            ("c_sensors.c", "tiny-sensors.gcam"),
            ("c_edges.c", "tiny-edges.gcam"),
            ("c_edges.c", "tiny-nodes.gcam"),
        ] {
            let image = build(&files, float, &repository("tests/tests/device").join(main), model);
            assert_eq!(printed(&image), ["done"], "{float}, {model}");
        }
    }
}
