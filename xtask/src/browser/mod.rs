//! The WebAssembly package and the explorer.

mod node;

use std::path::PathBuf;

use anyhow::Result;
pub use node::require as require_node;
use xshell::{Shell, cmd};

use crate::tools::{self, Program};

const TARGET: &str = "wasm32-unknown-unknown";
const CRATE: &str = "runtime/wasm";
/// Its `node_modules` also has the tools for all other JavaScript.
const EXPLORER: &str = "explorer";
const ENGINE: &str = "explorer/engine";
const SCRIPTS: [&str; 4] = [CRATE, EXPLORER, "trainer/src/device", "xtask"];

const CHROMIUM: Program =
    Program { name: "chromium", probe: &["--version"], debian: &["chromium"] };
const FIREFOX: Program =
    Program { name: "firefox-esr", probe: &["--version"], debian: &["firefox-esr"] };

#[derive(clap::Args)]
pub struct ServeArgs {
    /// The port on localhost; 0 takes any that is free
    #[arg(long, default_value_t = 8000)]
    port: u16,
}

pub fn serve(sh: &Shell, args: &ServeArgs) -> Result<()> {
    build(sh)?;
    let port = args.port.to_string();
    cmd!(sh, "node {EXPLORER}/serve.js target/firmware/explorer/index.html {port}")
        .quiet()
        .run()?;
    Ok(())
}

/// Builds the npm package in target/firmware/wasm, and the page in target/firmware/explorer.
pub fn build(sh: &Shell) -> Result<()> {
    node::install(sh, EXPLORER)?;
    let module = cargo(sh, CRATE, "build", &[])?.join("graphcam_wasm.wasm");

    sh.remove_path("target/firmware/wasm")?;
    let package = sh.create_dir("target/firmware/wasm")?;
    sh.copy_file(&module, package.join("graphcam.wasm"))?;
    let molecules = module.with_file_name("graphcam_wasm_molecules.wasm");
    sh.copy_file(molecules, package.join("molecules.wasm"))?;
    let papers = [
        &format!("{CRATE}/package.json"),
        &format!("{CRATE}/README.md"),
        "LICENSE-MIT",
        "LICENSE-APACHE",
        "LICENSE-THIRD-PARTY",
    ];
    for file in sh.read_dir(format!("{CRATE}/js"))?.into_iter().chain(papers.map(PathBuf::from)) {
        sh.copy_file(file, &package)?;
    }
    cmd!(sh, "{EXPLORER}/node_modules/.bin/tsc --project {EXPLORER}/tsconfig.package.json")
        .run()?;

    // What `verify --emulate rp2040` runs.
    let emulator = format!("{EXPLORER}/node_modules/rp2040js");
    let licence = format!("--banner:js=/*\n{}*/", sh.read_file(format!("{emulator}/LICENSE"))?);
    let bundle =
        "--bundle --format=esm --minify --log-level=warning --outfile=target/firmware/rp2040js.mjs";
    let esbuild =
        cmd!(sh, "{EXPLORER}/node_modules/.bin/esbuild {emulator}/dist/esm/rp2040.js {licence}");
    esbuild.args(bundle.split(' ')).quiet().run()?;

    let page = sh.create_dir("target/firmware/explorer")?.join("index.html");
    let engine = cargo(sh, ENGINE, "build", &[])?.join("graphcam_explorer_engine.wasm");
    cmd!(sh, "node {EXPLORER}/build.js {engine} {page}").run()?;
    Ok(())
}

/// Linters and checks. `build` has run, and target/debug/graphcam and the slim program are built.
pub fn check(sh: &Shell) -> Result<()> {
    for folder in [CRATE, ENGINE] {
        cmd!(sh, "cargo fmt --all --check --manifest-path {folder}/Cargo.toml").run()?;
        cargo(sh, folder, "clippy", &["--", "-D", "warnings"])?;
    }
    let tools = format!("{EXPLORER}/node_modules/.bin");
    cmd!(sh, "{tools}/eslint --config {EXPLORER}/eslint.config.js --max-warnings 0 .").run()?;
    cmd!(sh, "{tools}/tsc --project {EXPLORER}").run()?;
    let scripts = format!("{{{}}}/**/*.{{js,mjs,css}}", SCRIPTS.join(","));
    cmd!(sh, "{tools}/prettier --config {EXPLORER}/.prettierrc.json --check {scripts}").run()?;

    for (setting, browser) in [("CHROMIUM", &CHROMIUM), ("FIREFOX", &FIREFOX)] {
        if sh.var_os(setting).is_none() {
            tools::require(sh, browser)?;
        }
    }
    let mut tests = sh.read_dir(format!("{CRATE}/test"))?;
    tests.extend(sh.read_dir(format!("{EXPLORER}/test"))?);
    tests.retain(|path| path.to_string_lossy().ends_with(".test.js"));
    cmd!(sh, "node --test --test-concurrency 2 --test-reporter spec {tests...}").run()?;
    Ok(())
}

/// Runs cargo in a crate's `folder`, where its settings for SIMD apply, and gives its output folder.
fn cargo(sh: &Shell, folder: &str, subcommand: &str, arguments: &[&str]) -> Result<PathBuf> {
    // With other flags in one folder, each crate's build would undo the other's.
    let output = if folder == ENGINE { "target/engine" } else { "target/wasm" };
    let output = sh.current_dir().join(output);
    let _inside = sh.push_dir(folder);
    tools::cross_cargo(sh, subcommand, TARGET)?
        // These would replace the settings.
        .env_remove("RUSTFLAGS")
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .args(["--release", "--locked", "--target-dir"])
        .arg(&output)
        .args(arguments)
        .run()?;
    Ok(output.join(TARGET).join("release"))
}
