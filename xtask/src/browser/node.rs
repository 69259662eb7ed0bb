//! Node, and the packages of a lock file.

use std::path::Path;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::tools::{self, Program};

const NPM: Program = Program { name: "npm", probe: &["--version"], debian: &["npm"] };
/// The oldest that eslint runs on.
const OLDEST: [u32; 2] = [20, 19];

/// Installs what the lock file in `folder` lists, unless that is already there.
pub fn install(sh: &Shell, folder: &str) -> Result<()> {
    require(sh)?;
    let lock = sh.read_file(Path::new(folder).join("package-lock.json"))?;
    let installed = Path::new(folder).join("node_modules/.installed");
    if sh.read_file(&installed).is_ok_and(|earlier| earlier == lock) {
        return Ok(());
    }
    tools::require(sh, &NPM)?;
    eprintln!("Installing the JavaScript packages in {folder}/node_modules");
    cmd!(sh, "npm ci --prefix {folder} --ignore-scripts --no-audit --no-fund").run()?;
    Ok(sh.write_file(installed, lock)?)
}

/// If need be, puts conda-forge's Node first on the PATH of this task. Debian 12's is too old.
pub fn require(sh: &Shell) -> Result<()> {
    if is_recent(sh) {
        return Ok(());
    }
    let install = |folder: &Path| tools::conda_create(sh, folder, &["nodejs=22"]);
    let [major, minor] = OLDEST;
    let folder = tools::cached(sh, "node-22", "Node 22 from conda-forge", install)
        .with_context(|| format!("put Node {major}.{minor} or later on the PATH"))?;
    sh.set_var("PATH", tools::path_with(sh, folder.join("bin"))?);
    Ok(())
}

fn is_recent(sh: &Shell) -> bool {
    let version = cmd!(sh, "node --version").ignore_stderr().read().unwrap_or_default();
    version.trim_start_matches('v').split('.').map(|part| part.parse().unwrap_or(0)).ge(OLDEST)
}
