//! The Python package: its wheel, its checks, and installing it as a user would.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::tools;

const MANIFEST: [&str; 2] = ["--manifest-path", "python/Cargo.toml"];
const BUILDS: &str = "target/python";
const WHEELS: &str = "target/wheels";

/// The wheel must stay below this.
const MOST_BYTES: u64 = 25_000_000;

#[derive(clap::Args)]
pub struct Args {
    /// Then install the wheel, and the last commit by its git URL, and run the README's example
    #[arg(long)]
    check: bool,
}

/// The firmware has been built.
pub fn run(sh: &Shell, args: &Args) -> Result<()> {
    let wheel = build(sh)?;
    println!("{}", wheel.display());
    if args.check {
        // pip builds a commit once, and a branch for each environment.
        let (checkout, commit) = (sh.current_dir(), cmd!(sh, "git rev-parse HEAD").read()?);
        let url = format!("git+file://{}@{commit}#subdirectory=python", checkout.display());
        install_and_use(sh, &wheel.to_string_lossy())?;
        install_and_use(sh, &url)?;
    }
    Ok(())
}

/// Puts what `verify` needs from target/firmware into the package, and so into any wheel.
pub fn add_firmware(sh: &Shell) -> Result<()> {
    sh.remove_path("python/graphcam/firmware")?;
    let folder = sh.create_dir("python/graphcam/firmware")?;
    let mut images = sh.read_dir("target/firmware")?;
    images.retain(|path| path.extension().is_some_and(|ending| ending == "elf" || ending == "mjs"));
    Ok(cmd!(sh, "cp -r {images...} target/firmware/wasm {folder}").quiet().run()?)
}

fn build(sh: &Shell) -> Result<PathBuf> {
    let maturin = tools::maturin(sh)?;
    sh.remove_path(WHEELS)?;
    cmd!(sh, "{maturin} build --release {MANIFEST...} --target-dir {BUILDS} --out {WHEELS}")
        .run()?;
    let wheel = sh.read_dir(WHEELS)?.pop().context("maturin made no wheel")?;
    let bytes = wheel.metadata()?.len();
    anyhow::ensure!(bytes < MOST_BYTES, "the wheel has grown to {bytes} bytes");
    Ok(wheel)
}

/// Builds the wheel, and unpacks it into a folder for `PYTHONPATH`.
pub fn unpacked(sh: &Shell, python: &Path) -> Result<(PathBuf, PathBuf)> {
    let (wheel, folder) = (build(sh)?, sh.current_dir().join(BUILDS).join("site"));
    sh.remove_path(&folder)?;
    cmd!(sh, "{python} -m pip install --quiet --no-deps --target {folder} {wheel}").run()?;
    Ok((wheel, folder))
}

/// Linters and tests. The firmware and target/debug/graphcam have been built.
pub fn check(sh: &Shell) -> Result<()> {
    let python = tools::python_with_pyg(sh)?;
    cmd!(sh, "cargo fmt --check {MANIFEST...}").run()?;
    cmd!(sh, "cargo clippy --locked {MANIFEST...} --target-dir {BUILDS} -- -D warnings").run()?;
    let (wheel, site) = unpacked(sh, &python)?;
    {
        let _inside = sh.push_dir("python");
        cmd!(sh, "{python} -m mypy").run()?;
    }
    let _path = sh.push_env("PYTHONPATH", site);
    cmd!(sh, "{python} -m mypy.stubtest --mypy-config-file python/pyproject.toml graphcam._core")
        .run()?;
    cmd!(sh, "{python} -m pytest -q -rs python/tests").run()?;
    drop(_path);
    install_and_use(sh, &wheel.to_string_lossy())
}

/// In a new virtual environment outside the checkout, runs the README's example. Another, which has
/// numpy alone, then runs the model that it saved.
fn install_and_use(sh: &Shell, package: &str) -> Result<()> {
    let (python, readme) = (tools::python_with_pyg(sh)?, sh.read_file("README.md")?);
    let example = readme.split("```python\n").nth(1).and_then(|rest| rest.split("```").next());
    let example = example.context("the README has no example in Python")?;
    let (scratch, user) = (sh.create_temp_dir()?, Shell::new()?);
    user.change_dir(scratch.path());
    // Only so that what has been compiled is not compiled again.
    user.set_var("CARGO_TARGET_DIR", sh.current_dir().join(BUILDS));
    let bare = "import graphcam; print(graphcam.load('model.gcam').explain([[1] * 8], []))";
    for (name, sees, script) in
        [("with-pyg", &["--system-site-packages"][..], example), ("bare", &[], bare)]
    {
        cmd!(user, "{python} -m venv {sees...} {name}").run()?;
        let python = scratch.path().join(name).join("bin/python");
        cmd!(user, "{python} -m pip install --quiet {package}").run()?;
        cmd!(user, "{python} -c {script}").quiet().run()?;
    }
    Ok(())
}
