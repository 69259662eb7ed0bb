//! Downloads go to a cache outside the checkout, so that a fresh clone finds them again.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use xshell::Shell;

/// `$GRAPHCAM_CACHE`, or `graphcam` in the user's cache folder.
pub fn cache(sh: &Shell) -> Result<PathBuf> {
    let chosen = sh.var_os("GRAPHCAM_CACHE").filter(|value| !value.is_empty()).map(PathBuf::from);
    let usual = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("graphcam"));
    let cache = chosen.or_else(usual);
    Ok(sh.create_dir(cache.context("there is no home folder; set GRAPHCAM_CACHE to a folder")?)?)
}

/// Waits until no other task holds the lock `name`, and holds it until the file is dropped.
pub fn lock(sh: &Shell, name: &str) -> Result<File> {
    let file = File::create(cache(sh)?.join(format!("{name}.lock")))?;
    file.lock()?;
    Ok(file)
}

/// The cache's folder `name`, which `install` fills unless an earlier run has finished doing so.
pub fn cached(
    sh: &Shell,
    name: &str,
    what: &str,
    install: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let folder = cache(sh)?.join(name);
    let finished = folder.join(".installed");
    let _alone = lock(sh, name)?;
    if !finished.exists() {
        eprintln!("Installing {what} in {}", folder.display());
        sh.remove_path(&folder)?;
        install(&folder).with_context(|| format!("could not install {what}"))?;
        sh.write_file(finished, "")?;
    }
    Ok(folder)
}
