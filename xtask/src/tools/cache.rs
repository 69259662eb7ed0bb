//! Downloads go to a cache outside the checkout, so that a fresh clone finds them again.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::Shell;

/// `$GRAPHCAM_CACHE`, or `graphcam` in the user's cache folder.
pub fn cache(sh: &Shell) -> Result<PathBuf> {
    let folder = |name| sh.var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let caches = || folder("XDG_CACHE_HOME").or_else(|| Some(folder("HOME")?.join(".cache")));
    let cache = folder("GRAPHCAM_CACHE").or_else(|| Some(caches()?.join("graphcam")));
    Ok(sh.create_dir(cache.context("there is no home folder; set GRAPHCAM_CACHE to a folder")?)?)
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
    if !finished.exists() {
        eprintln!("Installing {what} in {}", folder.display());
        sh.remove_path(&folder)?;
        install(&folder).with_context(|| format!("could not install {what}"))?;
        sh.write_file(finished, "")?;
    }
    Ok(folder)
}
