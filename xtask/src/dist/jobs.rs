//! What an installed graphcam must be able to do.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Cmd, Shell, cmd};

use crate::tools;

/// Gives a command, to be continued by the words that follow `graphcam`.
pub type Launcher<'a> = &'a dyn for<'s> Fn(&'s Shell) -> Result<Cmd<'s>>;

/// `program` with no environment but the PATH.
pub fn bare<'s>(user: &'s Shell, program: &Path) -> Result<Cmd<'s>> {
    Ok(user.cmd(program).env_clear().env("PATH", user.var("PATH")?))
}

/// Follows the README with the `graphcam` in `folder`. `options` are those of tests/manual.
pub fn readme(sh: &Shell, python: &Path, folder: &Path, options: &[&str]) -> Result<()> {
    let pytest = cmd!(sh, "{python} -m pytest -q tests/manual -k README {options...}");
    Ok(pytest.env("PATH", tools::path_with(sh, folder)?).env_remove("LD_LIBRARY_PATH").run()?)
}

/// The commands that need each part of the firmware, for a model `m.gcam` of BA2grid.
pub const WITH_FIRMWARE: [&str; 5] = [
    "explore m.gcam --data ba2grid --out page.html",
    "embed m.gcam --format cmake --out model",
    "verify m.gcam ba2grid --limit 5 --emulate cortex-m4",
    "verify m.gcam ba2grid --limit 5 --emulate rp2040",
    "verify m.gcam ba2grid --limit 5 --emulate wasm",
];

/// Trains a model in a new folder, and uses it with every part of the firmware.
pub fn train_and_deploy(graphcam: Launcher<'_>, has_libtorch: bool) -> Result<()> {
    let user = Shell::new()?;
    let folder = user.create_temp_dir()?;
    user.change_dir(folder.path());
    let command = |words: &str| Ok::<_, anyhow::Error>(graphcam(&user)?.args(words.split(' ')));
    let gin = command("train ba2grid --hidden 16 --out m.gcam")?;
    if has_libtorch {
        gin.run()?;
    } else {
        fails_with(gin, &["without libtorch", "full archive", "cargo xtask build"])?;
        command("train ba2grid --arch gesn --hidden 16 --out m.gcam")?.run()?;
    }
    WITH_FIRMWARE.into_iter().try_for_each(|words| Ok(command(words)?.run()?))
}

pub fn fails_with(command: Cmd<'_>, phrases: &[&str]) -> Result<()> {
    let shown = command.to_string();
    let output = command.ignore_status().output()?;
    let message = String::from_utf8_lossy(&output.stderr);
    ensure!(
        !output.status.success() && phrases.iter().all(|phrase| message.contains(phrase)),
        "`{shown}` should fail and mention {phrases:?}:\n{message}"
    );
    Ok(())
}
