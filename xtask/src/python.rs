//! The Python package: its wheel, its checks, and installing it as a user would.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::tools;

const MANIFEST: [&str; 2] = ["--manifest-path", "python/Cargo.toml"];
const WHEELS: &str = "target/wheels";
/// Holds the wheel of the tests, and under `site` its contents.
const TESTED: &str = "target/python/tested";
/// The wheel's command line as a program of its own.
pub const SLIM: &str = "target/debug/examples/graphcam-slim";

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

/// The wheel for users. The firmware has been built.
pub fn build(sh: &Shell) -> Result<PathBuf> {
    let wheel = maturin(sh, "--release --target-dir target/python", WHEELS)?;
    let bytes = wheel.metadata()?.len();
    anyhow::ensure!(bytes < MOST_BYTES, "the wheel has grown to {bytes} bytes");
    Ok(wheel)
}

/// With the profile of the program under test, whose compiled dependencies it shares.
pub fn build_for_tests(sh: &Shell) -> Result<()> {
    let python = tools::python_with_pyg(sh)?;
    let wheel = maturin(sh, "--profile dev --target-dir target", TESTED)?;
    unpack(sh, &python, &wheel, &format!("{TESTED}/site")).map(drop)
}

/// Builds [`SLIM`], and with it nearly all that the wheel of the tests is made of.
pub fn build_slim_for_tests(sh: &Shell) -> Result<()> {
    Ok(cmd!(sh, "cargo build --locked --quiet {MANIFEST...} --target-dir target --examples")
        .run()?)
}

fn maturin(sh: &Shell, options: &str, out: &str) -> Result<PathBuf> {
    let maturin = tools::maturin(sh)?;
    sh.remove_path("python/graphcam/firmware")?;
    cmd!(sh, "cp -r target/firmware python/graphcam/firmware").quiet().run()?;
    sh.remove_path(out)?;
    cmd!(sh, "{maturin} build {MANIFEST...} --out {out}").args(options.split(' ')).run()?;
    wheel_in(sh, out)
}

fn wheel_in(sh: &Shell, folder: &str) -> Result<PathBuf> {
    let is_wheel = |path: &PathBuf| path.extension().is_some_and(|ending| ending == "whl");
    sh.read_dir(folder)?.into_iter().find(is_wheel).context("maturin made no wheel")
}

/// Builds the wheel for users, and unpacks it into a folder for `PYTHONPATH`.
pub fn unpacked(sh: &Shell, python: &Path) -> Result<PathBuf> {
    unpack(sh, python, &build(sh)?, "target/python/site")
}

fn unpack(sh: &Shell, python: &Path, wheel: &Path, folder: &str) -> Result<PathBuf> {
    sh.remove_path(folder)?;
    cmd!(sh, "{python} -m pip install --quiet --no-deps --target {folder} {wheel}").run()?;
    Ok(sh.current_dir().join(folder))
}

/// Linters and tests. `build_for_tests` has run, and target/debug/graphcam is built.
pub fn check(sh: &Shell) -> Result<()> {
    let python = tools::python_with_pyg(sh)?;
    {
        let _inside = sh.push_dir("python");
        cmd!(sh, "{python} -m mypy").run()?;
    }
    {
        let _path = sh.push_env("PYTHONPATH", sh.current_dir().join(TESTED).join("site"));
        cmd!(
            sh,
            "{python} -m mypy.stubtest --mypy-config-file python/pyproject.toml graphcam._core"
        )
        .run()?;
        cmd!(sh, "{python} -m pytest -q -rs python/tests").run()?;
    }
    install_and_use(sh, &wheel_in(sh, TESTED)?.to_string_lossy())
}

/// Follows the manual's pages with target/debug/graphcam. `build_for_tests` has run.
pub fn check_manual(sh: &Shell) -> Result<()> {
    let (python, root) = (tools::python_with_pyg(sh)?, sh.current_dir());
    let pytest = cmd!(sh, "{python} -m pytest -q -rs tests/manual")
        .env("PATH", tools::path_with(sh, root.join("target/debug"))?)
        .env("PYTHONPATH", root.join(TESTED).join("site"));
    Ok(pytest.run()?)
}

/// In a new virtual environment outside the checkout, runs the README's example. Another, which has
/// numpy alone, then runs the model that it saved, from Python and from the command line.
fn install_and_use(sh: &Shell, package: &str) -> Result<()> {
    let (python, readme) = (tools::python_with_pyg(sh)?, sh.read_file("README.md")?);
    let example = readme.split("```python\n").nth(1).and_then(|rest| rest.split("```").next());
    let example = example.context("the README has no example in Python")?;
    let (scratch, user) = (sh.create_temp_dir()?, Shell::new()?);
    user.change_dir(scratch.path());
    // Only so that what has been compiled is not compiled again.
    user.set_var("CARGO_TARGET_DIR", sh.current_dir().join("target/python"));
    let bare = "import graphcam; print(graphcam.load('model.gcam').explain([[1] * 8], []))";
    for (name, sees, script) in
        [("with-pyg", &["--system-site-packages"][..], example), ("bare", &[], bare)]
    {
        cmd!(user, "{python} -m venv {sees...} {name}").run()?;
        let python = scratch.path().join(name).join("bin/python");
        cmd!(user, "{python} -m pip install --quiet {package}").run()?;
        cmd!(user, "{python} -c {script}").quiet().run()?;
    }
    Ok(user.cmd(scratch.path().join("bare/bin/graphcam")).args(["inspect", "model.gcam"]).run()?)
}
