//! The manual's commands, and the examples in C and C++.

#![cfg(target_os = "linux")]

use graphcam_tests::repository;

use crate::{Files, Qemu};

/// Runs the shell commands of a manual page in a copy of an example's folder, between `before` and `after`.
fn follow(page: &str, example: &str, [before, after]: [&str; 2]) -> (Files, String) {
    let page = std::fs::read_to_string(repository(page)).unwrap();
    let script = String::from_iter(
        page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next()),
    );
    let files = Files::new();
    let copy = format!(
        r#"ln -s "$ROOT/tests" tests; mkdir examples; cd examples
        cp -r "$ROOT/firmware-examples/board" "$ROOT/firmware-examples/{example}" .; cd {example}; rm -rf build* model"#
    );
    // `set -e` passes over a failure before `&&`.
    let printed =
        files.shell(&[&copy, before, &script.replace(" && ", "; "), after].join("\n")).ok().stdout;
    (files, printed)
}

#[track_caller]
fn assert_prints(printed: &str, lines: &[&str]) {
    lines.iter().for_each(|line| assert!(printed.contains(line), "no {line:?} in:\n{printed}"));
}

#[test]
fn a_log_becomes_a_verified_chip_and_two_freertos_tasks_share_its_model() {
    let freertos = r#"cmake -S "$ROOT/firmware-examples/freertos" -B rtos -DMODEL="$PWD/model" \
            -DCMAKE_TOOLCHAIN_FILE="$PWD/../board/toolchain.cmake" -DFREERTOS_KERNEL="$ROOT/.tools/freertos"
        cmake --build rtos
        timeout 100 qemu-system-arm -machine mps2-an386 -display none -serial stdio -semihosting \
            -icount shift=5 -kernel rtos/two_tasks.elf
        graphcam eval model.gcam log.csv --json > report.json"#;
    let (files, printed) = follow("docs/sensors.md", "wearable", ["python3 make_log.py", freertos]);
    assert_prints(
        &printed,
        &[
            "20 graphs compared bit for bit: 0 mismatches, 0 skipped\nself-test      passed",
            "the tests pass",
            "20 runs were interrupted by another, and no bit changed",
        ],
    );
    let report = std::fs::read(files.path("examples/wearable/report.json")).unwrap();
    let report: serde_json::Value = serde_json::from_slice(&report).unwrap();
    assert!(report["split"] == "test" && report["accuracy"].as_f64().unwrap() > 0.9, "{report}");
    assert!(
        report["out_of_range"].as_u64().unwrap() <= 2,
        "few sound windows are flagged: {report}"
    );
    let board = Qemu::start(
        "mps2-an386",
        &files.path("examples/wearable/build/wearable.elf"),
        "stdio",
        None,
    );
    assert_prints(&board.line(), &["rest, most of all by "]);
}

#[test]
fn an_update_that_is_cut_short_damaged_or_unfit_leaves_the_old_model_running() {
    let (files, printed) = follow("docs/updates.md", "update", ["", ""]);
    let pages = files.path("examples/update/third.gcam").metadata().unwrap().len().div_ceil(1024);
    let trials =
        format!("version 2 to 3, after {} power cuts and {pages} damaged files", 2 * pages);
    assert!(pages > 10);
    assert_prints(&printed, &["version 1 to 2", &trials, "\n0 failures"]);

    // The trials notice a device that writes over its running model, or takes any model.
    for mistake in ["s/slot == 0;/slot == 1;/", "s/== MODEL_SCHEMA_HASH/!= 0/"] {
        let script = format!(
            r#"cd examples/update; sed '{mistake}' "$ROOT/firmware-examples/update/slots.c" > slots.c
            cmake -B host > log; cmake --build host > log; host/update"#
        );
        assert_prints(&files.shell(&script).fails(1, &[]).stdout, &[" failures"]);
    }
}
