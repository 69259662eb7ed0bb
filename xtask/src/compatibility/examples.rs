//! The examples of release 1 in C, Rust and JavaScript, as git has them, on today's libraries.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

use crate::tools::{self, release_1};

/// A copy of its source, in which `target/firmware` is today's.
const OLD: &str = "target/compatibility/release-1";
const BUILDS: &str = "target/compatibility/builds";
const QEMU: &str = "60 qemu-system-arm -machine mps2-an386 -display none";

pub fn check(sh: &Shell) -> Result<()> {
    let (source, root) = (release_1::source(sh)?, sh.current_dir());
    sh.remove_path(OLD)?;
    sh.create_dir(format!("{OLD}/target"))?;
    cmd!(sh, "cp -rp {source}/. {OLD}").run()?;
    cmd!(sh, "ln -s {root}/target/firmware {OLD}/target/firmware").run()?;
    c(sh).context("release 1's examples in C no longer work")?;
    javascript(sh).context("release 1's example in JavaScript no longer works")?;
    firmware(sh).context("release 1's firmware no longer works")?;
    doc_examples(sh).context("the examples in release 1's Rust documentation no longer work")
}

fn c(sh: &Shell) -> Result<()> {
    let root = sh.current_dir();
    let _inside = sh.push_dir(format!("{OLD}/firmware-examples/c"));
    // As release 1's own tests expect it.
    let explanation = "self-test: success\nclass inert\nnode 0 (C): +1.250\nnode 1 (C): +0.250\n\
                       node 2 (O): -1.375\nnode 3 (N): +0.500\ndone: success\n";
    for (main, expected) in
        [("main.c", explanation), ("../../tests/tests/device/c_api.c", "done\n")]
    {
        for float in ["hard", "soft"] {
            cmd!(
                sh,
                "make --silent GRAPHCAM={root}/target/debug/graphcam MAIN={main} FLOAT={float}"
            )
            .run()?;
            let qemu =
                cmd!(sh, "timeout").args(QEMU.split(' ')).args(["-serial", "stdio", "-kernel"]);
            let printed =
                printed_until_done(sh, qemu.arg(format!("target/{float}/firmware.elf")).into())?;
            ensure!(printed == expected, "{main} printed\n{printed}and not\n{expected}");
        }
    }
    Ok(())
}

/// These images go on running after their last line.
fn printed_until_done(sh: &Shell, mut qemu: Command) -> Result<String> {
    let mut qemu = qemu.stdin(Stdio::null()).stdout(Stdio::piped()).spawn()?;
    let mut printed = String::new();
    for line in BufReader::new(qemu.stdout.take().expect("it is piped")).lines() {
        let line = line?;
        printed += &format!("{line}\n");
        if line.starts_with("done") {
            break;
        }
    }
    // `timeout` passes this signal on, as it could not the one of `Child::kill`.
    let script = format!("kill {}", qemu.id());
    cmd!(sh, "sh -c {script}").quiet().run()?;
    qemu.wait()?;
    Ok(printed)
}

/// The example of the package's README prints the command line's numbers, and passes the type checker.
fn javascript(sh: &Shell) -> Result<()> {
    let (root, readme) = (sh.current_dir(), sh.read_file(format!("{OLD}/runtime/wasm/README.md"))?);
    let example = readme.split("```js\n").nth(1).and_then(|rest| rest.split("```").next());
    let _inside = sh.push_dir(OLD);
    sh.write_file("example.mts", example.context("its README has no example")?)?;
    sh.copy_file("example.mts", "example.mjs")?;
    sh.copy_file("models/mutag-gin3.gcam", "model.gcam")?;
    sh.create_dir("node_modules")?;
    cmd!(sh, "cp -r {root}/target/firmware/wasm node_modules/graphcam").run()?;
    let printed = cmd!(sh, "node example.mjs").read()?;
    let found = printed.split([' ', '\n', ',']).filter_map(|word| word.parse::<f32>().ok());

    sh.write_file("graph.json", NITROMETHANE)?;
    let explain = cmd!(sh, "{root}/target/debug/graphcam explain model.gcam graph.json --json");
    let host: Value = serde_json::from_str(&explain.read()?)?;
    let class = host["class"].as_u64().context("explain gave no class")? as usize;
    let name = host["class_name"].as_str().and_then(|name| name.parse().ok());
    let lists =
        [&host["probabilities"], &host["cam"][class]].into_iter().filter_map(Value::as_array);
    let numbers = name.into_iter().chain(lists.flatten().filter_map(Value::as_f64));
    // It explains the graph in two ways.
    let expected = Vec::from_iter(numbers.map(|number| number as f32)).repeat(2);
    ensure!(expected.len() == 14 && found.eq(expected), "it printed\n{printed}\nfor\n{host}");

    let tools = root.join("explorer/node_modules");
    let options = "--noEmit --strict --skipLibCheck --module nodenext --types node".split(' ');
    Ok(cmd!(sh, "{tools}/.bin/tsc {options...} --typeRoots {tools}/@types example.mts").run()?)
}

/// The graph of that example.
const NITROMETHANE: &str = r#"{
    "nodes": [{"id": 0, "label": 0}, {"id": 1, "label": 1}, {"id": 2, "label": 2}, {"id": 3, "label": 2}],
    "edges": [[0, 1], [1, 2], [1, 3]]
}"#;

/// Only the workspace's manifest changes, so as to name today's crates.
fn firmware(sh: &Shell) -> Result<()> {
    let (root, manifest) = (sh.current_dir(), format!("{OLD}/firmware-examples/Cargo.toml"));
    let old = sh.read_file(&manifest)?;
    let kept =
        old.lines().filter(|line| !line.contains("runtime/c") && !line.starts_with("graphcam-c"));
    let new = Vec::from_iter(kept)
        .join("\n")
        .replace("\"../runtime", &format!("\"{}/runtime", root.display()));
    sh.write_file(&manifest, new)?;
    let build = |package: &str, target: &str| -> Result<String> {
        tools::cross_cargo(sh, "build", target)?
            .args(["--quiet", "--release", "--package", package, "--manifest-path", &manifest])
            .args(["--target-dir", BUILDS])
            .run()?;
        Ok(format!("{BUILDS}/{target}/release/{package}"))
    };

    let image = build("minimal", "thumbv7em-none-eabihf")?;
    let printed = cmd!(sh, "timeout")
        .args(QEMU.split(' '))
        .args(["-semihosting", "-kernel", &image])
        .read()?;
    let expected = "class inert\nnode 0 (C): +1.250\nnode 3 (N): +0.500\nnode 1 (C): +0.250";
    ensure!(printed == expected, "minimal printed\n{printed}\nand not\n{expected}");

    for (chip, target) in [
        ("cortex-m4", "thumbv7em-none-eabihf"),
        ("riscv32", "riscv32imc-unknown-none-elf"),
        ("cortex-m0", "thumbv6m-none-eabi"),
    ] {
        let (image, model) = (build(chip, target)?, format!("{OLD}/models/ba2grid-gin3.gcam"));
        cmd!(sh, "target/debug/graphcam verify {model} ba2grid --limit 5 --emulate {chip} --firmware {image}").run()?;
    }
    Ok(())
}

/// The doc comments of each crate become one page for rustdoc, which links today's crates.
fn doc_examples(sh: &Shell) -> Result<()> {
    let (root, externs) = (sh.current_dir(), &externs(sh)?);
    let libtorch = tools::link_libtorch(sh)?.join("lib");
    // For the examples of `runtime/src/model`, which the page holds one folder further up.
    cmd!(sh, "cp -r {OLD}/runtime/testdata {OLD}/testdata").run()?;
    for folder in ["runtime", "runtime/protocol", "trainer"] {
        let _inside = sh.push_dir(format!("{OLD}/{folder}"));
        // The views for nalgebra are behind a feature that the tests are built without.
        let files = ["--include=*.rs", "--exclude=matrix_views.rs"];
        let comments = cmd!(sh, "grep -rh {files...} -E '^ *//[/!]' src").read()?;
        // One line asserts that this constant, the newest version that is read, is 1.
        let lines = comments.lines().filter(|line| !line.contains("::FORMAT_VERSION"));
        let lines = lines.map(|line| &line.trim_start()["///".len()..]);
        let page =
            Vec::from_iter(lines.map(|line| line.strip_prefix(' ').unwrap_or(line))).join("\n");
        sh.write_file("src/examples.md", page)?;
        let printed = cmd!(sh, "rustdoc --test --edition 2024 src/examples.md {externs...} -L dependency={root}/target/debug/deps -L native={libtorch}")
            .env("LD_LIBRARY_PATH", &libtorch)
            .quiet()
            .ignore_status()
            .output()?;
        let said = String::from_utf8_lossy(&[printed.stdout, printed.stderr].concat()).into_owned();
        let count = said.lines().filter(|line| line.ends_with("... ok")).count();
        ensure!(printed.status.success() && count > 0, "in {folder}:\n{said}");
        eprintln!("{count} examples of release 1's {folder} work");
    }
    Ok(())
}

/// rustdoc's flags for the libraries that those examples name, as the tests were built with them.
fn externs(sh: &Shell) -> Result<Vec<String>> {
    const NAMED: [&str; 6] = [
        "graphcam",
        "graphcam_runtime",
        "graphcam_protocol",
        "embedded_io",
        "serde_json",
        "tempfile",
    ];
    let built =
        cmd!(sh, "cargo build --workspace --all-targets --locked --message-format json").read()?;
    let messages = built.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
    let flag = |message: &Value| {
        let name = message["target"]["name"].as_str().filter(|name| NAMED.contains(name))?;
        let mut files = message["filenames"].as_array()?.iter().filter_map(Value::as_str);
        Some(format!("--extern={name}={}", files.find(|file| file.ends_with(".rlib"))?))
    };
    Ok(messages.iter().filter_map(flag).collect())
}
