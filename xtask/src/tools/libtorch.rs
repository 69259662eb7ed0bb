//! libtorch, at the version that tch needs.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use xshell::{Shell, cmd};

use super::cache::cached;
use super::libtorch_version::{self, VERSION};
use super::system::{Program, require};
use super::{conda, python};

/// Where `.cargo/config.toml` tells every cargo command to look.
const LINK: &str = ".tools/libtorch";

const COMPILER: Program = Program { name: "c++", probe: &["--version"], debian: &["g++"] };

/// Points the checkout at a libtorch: `$LIBTORCH`, the one used before, conda-forge's, or pip's.
pub fn link_libtorch(sh: &Shell) -> Result<PathBuf> {
    require(sh, &COMPILER)?;
    let link = sh.current_dir().join(LINK);
    // Where the user has set no LIBTORCH, cargo has set it to the link.
    let chosen = sh.var_os("LIBTORCH").map(PathBuf::from).filter(|folder| !folder.ends_with(LINK));
    let folder = match chosen {
        Some(folder) => folder,
        None if libtorch_version::check(&link).is_ok() => link.clone(),
        None => install(sh)?,
    };
    libtorch_version::check(&folder).map_err(|cause| {
        anyhow!("{cause}; point LIBTORCH at libtorch {VERSION}, or unset it to have that installed")
    })?;
    let folder = folder.canonicalize()?;
    if link.read_link().ok().as_ref() != Some(&folder) {
        sh.create_dir(".tools")?;
        cmd!(sh, "ln -sfn {folder} {link}").run()?;
    }
    Ok(folder)
}

fn install(sh: &Shell) -> Result<PathBuf> {
    if conda::client(sh).is_some() {
        let package = conda::cpu_build("libtorch", VERSION);
        let what = format!("libtorch {VERSION} from conda-forge (1.3 GB)");
        return cached(sh, &format!("libtorch-{VERSION}"), &what, |folder| {
            conda::create(sh, folder, &[&package])
        });
    }
    // With its dependencies: on Linux, the wheel's libraries link against CUDA's.
    let what = format!("torch {VERSION} with pip (several GB; with micromamba it takes 1.3)");
    let install = |folder: &Path| python::create(sh, folder, &[&format!("torch=={VERSION}")]);
    let environment = cached(sh, &format!("torch-{VERSION}"), &what, install)?;
    let script = "import sysconfig; print(sysconfig.get_path('platlib'))";
    Ok(Path::new(&cmd!(sh, "{environment}/bin/python -c {script}").read()?).join("torch"))
}
