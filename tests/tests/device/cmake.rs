//! `embed --format cmake`, and the header that it shares with `--format c`.

#![cfg(target_os = "linux")]

use graphcam_tests::{Run, graphcam, models_in, repository};
use rayon::prelude::*;
use serde_json::json;

use crate::{Files, tiny, tiny_sensors};

const HARD: &str = "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16";

/// With `model/`, and what `embed` printed.
fn embedded() -> (Files, String) {
    let files = Files::new();
    let table =
        graphcam!("embed", tiny_sensors(), "--format=cmake", "--out", files.path("model")).ok();
    (files, table.stdout)
}

/// Builds the project `bare` in the folder `name`. Its flash and its RAM start at these `places`.
fn build(files: &Files, name: &str, flags: &str, places: [u32; 2], options: &str) -> Run {
    let [flash, ram] = places;
    files.shell(&format!(
        r#"cmake -S "$ROOT/tests/tests/device/bare" -B {name} -DMODEL="$PWD/model" {options} \
            -DCMAKE_TOOLCHAIN_FILE="$ROOT/firmware-examples/board/toolchain.cmake" -DCMAKE_C_FLAGS="-mthumb {flags}" \
            -DCMAKE_EXE_LINKER_FLAGS=-Wl,--defsym=flash={flash},--defsym=ram={ram},--fatal-warnings,-z,noexecstack
        cmake --build {name}"#
    ))
}

const USUAL: [u32; 2] = [0, 0x2000_0000];

#[test]
fn each_processor_gets_its_own_library_which_runs_and_takes_the_flash_that_was_said() {
    let (files, table) = embedded();
    let cases = [
        ("cortex-m0", "-mcpu=cortex-m0plus", "microbit", USUAL),
        ("cortex-m3", "-mcpu=cortex-m3", "mps2-an385", USUAL),
        ("cortex-m4", HARD, "mps2-an386", USUAL),
        ("cortex-m4", "-mcpu=cortex-m7 -mfloat-abi=hard", "mps2-an500", USUAL),
        ("cortex-m4-softfp", "-mcpu=cortex-m4 -mfloat-abi=softfp", "mps2-an386", USUAL),
        (
            "cortex-m4-softfp",
            "-mcpu=cortex-m33 -mfloat-abi=softfp",
            "mps2-an505",
            [0x1000_0000, 0x3800_0000],
        ),
        (
            "cortex-m33",
            "-mcpu=cortex-m33 -mfloat-abi=hard",
            "mps2-an505",
            [0x1000_0000, 0x3800_0000],
        ),
        ("cortex-m55", "-mcpu=cortex-m55 -mfloat-abi=hard", "mps3-an547", USUAL),
    ];
    cases.into_par_iter().for_each(|(abi, flags, machine, places)| {
        let name = format!("{abi}-{machine}");
        let said = build(&files, &name, flags, places, "").ok().stdout;
        assert!(said.contains(&format!("takes the library for {abi}: about")), "{said}");
        let script = format!(
            "cd {name}; timeout 60 qemu-system-arm -machine {machine} -display none -semihosting -kernel checking
            arm-none-eabi-size empty explaining; arm-none-eabi-objdump -d explaining | grep -c vmul.f32 || true
            arm-none-eabi-nm -S -td explaining | awk '/ (run|model_graph)$/ {{ own += $2 }} END {{ print own }}'"
        );
        let printed = files.shell(&script).ok().stdout;
        let numbers = printed.lines().filter_map(|line| line.split_whitespace().next()?.parse::<usize>().ok());
        let [empty, explaining, products, own] = Vec::from_iter(numbers)[..] else { panic!("{printed}") };
        assert_eq!(products > 0, flags.contains("float-abi"), "{name}");
        let row = table.lines().find_map(|line| line.trim().strip_prefix(&format!("{abi} "))).unwrap();
        let promised: usize = row.split_whitespace().next().unwrap().parse().unwrap();
        assert!((explaining - empty - own).abs_diff(promised) < 200, "{name}: {promised}, {printed}");
        assert!(abi != "cortex-m4" || promised < 20_000, "{promised}");
    });
}

#[test]
fn flags_that_cmake_cannot_see_are_noticed() {
    let (files, _) = embedded();
    let softfp = "'-mcpu=cortex-m4;-mfloat-abi=softfp'";
    let said = build(&files, "a", "", USUAL, &format!("-DFOLDER_FLAGS={softfp}")).ok().stdout;
    assert!(said.contains("library for cortex-m4-softfp"), "{said}");
    let hidden = format!("-DTARGET_FLAGS={softfp}");
    build(&files, "b", "-mcpu=cortex-m3", USUAL, &hidden)
        .fails(2, &["another processor", "GRAPHCAM_ABI"]);
    build(&files, "b", "-mcpu=cortex-m3", USUAL, "-DGRAPHCAM_ABI=cortex-m4-softfp").ok();
    build(&files, "c", "-mcpu=cortex-a7", USUAL, "")
        .fails(1, &["no library for this processor", "cortex-m55"]);
}

#[test]
fn every_model_gets_a_library_that_runs_it_and_a_smaller_one_than_that_for_all() {
    let (files, data) = (Files::new(), repository("tests/golden/v2/graphs.jsonl"));
    let program = r#"#include "model.h"
        int run(void) { GraphcamModel model; return graphcam_model_load(&model, model_bytes, sizeof model_bytes); }"#;
    std::fs::write(files.path("run.c"), program).unwrap();
    let models =
        [models_in("models"), models_in(data.parent().unwrap().to_str().unwrap())].concat();
    models.into_par_iter().enumerate().for_each(|(index, (path, _))| {
        let script = format!(
            r#"graphcam embed {path:?} --format cmake --out {index}; cd {index}
            board="$ROOT/firmware-examples/board"
            arm-none-eabi-gcc {HARD} -Drun=main -DGRAPHCAM_ABI_IS_CHOSEN -I include ../run.c src/model.c "$board/board.c" \
                -nostartfiles -T "$board/board.ld" -Wl,--gc-sections lib/cortex-m4/libgraphcam.a -o image
            timeout 60 qemu-system-arm -machine mps2-an386 -display none -semihosting -kernel image"#
        );
        files.shell(&script).ok();
        let size = |path: std::path::PathBuf| path.metadata().unwrap().len();
        let whole = size(repository("target/firmware/c/lib/cortex-m4/libgraphcam.a"));
        assert!(size(files.path(&format!("{index}/lib/cortex-m4/libgraphcam.a"))) < whole, "{path:?}");
    });
    files
        .shell(
            r#"graphcam embed 0/model.gcam --format cmake --out 0 --all-features
            cmp 0/lib/cortex-m0/libgraphcam.a "$ROOT/target/firmware/c/lib/cortex-m0/libgraphcam.a""#,
        )
        .ok();
}

#[test]
fn headers_are_strict_c99_and_c_plus_plus_98_whatever_the_names() {
    let files = Files::new();
    let names = [
        "a b",
        "a-b",
        "A_B_2",
        "*/ \"??/\\",
        "-1",
        "1",
        "挥手",
        "°",
        "-2147483648",
        &"long".repeat(2000),
    ];
    let nodes = |index: usize| {
        let row = |id| {
            names
                .iter()
                .map(|&name| (name.to_owned(), json!(index)))
                .chain([("id".into(), json!(id))])
                .collect()
        };
        Vec::from_iter(names.map(|id| serde_json::Value::Object(row(id))))
    };
    let graph = |index| {
        json!({"graph": {"label": names[index % 10]}, "nodes": nodes(index), "edges": []})
            .to_string()
    };
    std::fs::write(files.path("odd.jsonl"), Vec::from_iter((0..30).map(graph)).join("\n")).unwrap();
    let columns = format!("--node-attributes={}", names.join(","));
    graphcam!(
        "train",
        files.path("odd.jsonl"),
        columns,
        "--node-label=id",
        "--arch=gesn",
        "--out",
        files.path("odd.gcam")
    )
    .ok();
    let program = r#"#include <stdio.h>
        #include "graphcam.h"
        #include "model.h"
        int main(void) {
            const char *columns[] = MODEL_NAMES_OF_COLUMNS;
            GraphcamModel model;
            GraphcamStatus status = graphcam_model_load(&model, model_bytes, sizeof model_bytes);
            printf("%s %s %s %d\n", columns[3], columns[MODEL_COLUMN_U6325_U624B], columns[MODEL_COLUMN_A_B_2], MODEL_SENSOR_MINUS_1);
            return status != GRAPHCAM_STATUS_OK;
        }"#;
    std::fs::write(files.path("main.c"), program).unwrap();
    let script = r#"graphcam embed odd.gcam --format cmake --out folder > /dev/null
        mkdir single; graphcam embed odd.gcam --out single/model.h
        for language in c:c99 c:c11 c++:c++98 c++:c++17; do
            for sources in "-I single main.c" "main.c folder/src/model.c"; do
                flags="-x ${language%:*} -std=${language#*:} -Wall -Wextra -pedantic -Werror -DGRAPHCAM_ABI_IS_CHOSEN"
                arm-none-eabi-gcc $flags -fsyntax-only $sources -I folder/include
                gcc $flags $sources -I folder/include -x none folder/lib/*-linux/libgraphcam.a -o program
                ./program
            done
        done"#;
    assert_eq!(files.shell(script).ok().stdout, "*/ \"??/\\ 挥手 a-b 4\n".repeat(8));
}

#[test]
fn a_project_of_c_plus_plus_alone_takes_two_models() {
    let (files, _) = embedded();
    graphcam!("embed", tiny(), "--format=cmake", "--name=atoms", "--out", files.path("two words"))
        .ok();
    let project = r#"cmake_minimum_required(VERSION 3.15)
        project(both CXX)
        add_subdirectory(model)
        add_subdirectory("two words")
        add_executable(both main.cpp)
        target_link_libraries(both graphcam::model graphcam::atoms)"#;
    let program = r#"#include "atoms.h"
        #include "model.h"
        int main() {
            GraphcamModel model;
            return graphcam_model_load(&model, atoms_bytes, sizeof atoms_bytes) || ATOMS_LABEL_O != graphcam_label("O")
                || graphcam_model_load(&model, model_bytes, sizeof model_bytes);
        }"#;
    std::fs::write(files.path("CMakeLists.txt"), project).unwrap();
    std::fs::write(files.path("main.cpp"), program).unwrap();
    files.shell("cmake -B build; cmake --build build; build/both").ok();

    let embed = |out: &str, more: &str| {
        graphcam!("embed", tiny(), "--format=cmake", "--out", files.path(out), more)
    };
    embed("", "--name=m").fails(2, &["CMakeLists.txt", "would replace it"]);
    assert!(!files.path("include").exists());
    embed("main.cpp", "--name=m").fails(2, &["writes a folder"]);
    embed("new", "--name=graphcam").fails(2, &["the library's"]);
    embed("new", "--firmware=.").fails(2, &["no c/libraries.json"]);
    graphcam!("embed", tiny(), "--format=cmake").fails(2, &["--out"]);
}
