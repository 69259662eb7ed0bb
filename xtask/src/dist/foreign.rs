//! A slim archive's program, in an emulator where it needs one, against the host's.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell, cmd};

use super::jobs::{Launcher, bare, train_and_deploy};
use super::platform::{Platform, Runner};
use crate::aarch64;
use crate::tools::{self, Program};

const WINE: Program = Program { name: "wine", probe: &["--version"], debian: &["wine", "wine64"] };

/// Rust's standard library takes random numbers from a function that Wine 8 lacks.
const PROCESS_PRNG: &str = "\
unsigned char SystemFunction036(void *bytes, unsigned long count);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long count) {
    return SystemFunction036(bytes, count);
}
";

/// What is printed or written by these must be the same bytes everywhere. They run in turn.
const COMMANDS: [&str; 13] = [
    "generate ba2grid --graphs 100 --out out/trees",
    "predict models/esol-gine3.gcam samples/molecules/aromatic.csv --out out/scores.csv",
    "explain models/esol-gine3.gcam CC(=O)Nc1ccc(O)cc1 --svg out/molecule.svg --json",
    "explain models/ba2grid-gin3.gcam out/trees --graph 1 --method shapley --edges --json",
    "eval models/ba2grid-gin3.gcam out/trees --json",
    "patterns models/ba2grid-gin3.gcam out/trees --json",
    "inspect samples/acids.graphml --json",
    "convert samples/acids.graphml --out out/acids.jsonl",
    "quantize models/ba2grid-gin3.gcam --calibrate out/trees --out out/integer.gcam",
    "self-test out/integer.gcam out/trees --out out/integer.gcam",
    "embed out/integer.gcam --chip cortex-m0 --out out/model.hex",
    "embed out/integer.gcam --format cmake --out out/model",
    "explore models/ba2grid-gin3.gcam --data out/trees --out out/page.html",
];

pub fn check(sh: &Shell, platform: &Platform, program: &Path, host: &Path) -> Result<()> {
    let name = platform.name;
    let compare =
        |launcher: Launcher<'_>| compare(sh, launcher, host).with_context(|| format!("on {name}"));
    let count = match platform.runner {
        Runner::Nothing => {
            eprintln!("{name}: linked, and not run");
            return Ok(());
        }
        Runner::Itself => compare(&|user| bare(user, program))?,
        Runner::QemuUser => {
            aarch64::require_qemu(sh)?;
            let launcher: Launcher<'_> = &|user| {
                Ok(bare(user, Path::new("env"))?.args(aarch64::QEMU.split(' ')).arg(program))
            };
            train_and_deploy(launcher, false)?;
            compare(launcher)?
        }
        Runner::Wine => {
            let prefix = wine_prefix(sh)?;
            compare(&|user| Ok(wine(user, &prefix).arg(program)))?
        }
    };
    eprintln!("{name}: {count} commands gave the host's bytes");
    Ok(())
}

fn wine<'s>(sh: &'s Shell, prefix: &Path) -> Cmd<'s> {
    sh.cmd("wine").env("WINEPREFIX", prefix).env("WINEDEBUG", "-all").env("LC_ALL", "C.UTF-8")
}

/// Wine's stand-in for the disk of a Windows machine.
fn wine_prefix(sh: &Shell) -> Result<PathBuf> {
    tools::require(sh, &WINE)?;
    let zig = tools::zigbuild(sh)?;
    tools::cached(sh, "wine-1", "a Windows folder for Wine", |prefix| {
        let _inside = sh.push_dir(sh.create_dir(prefix)?);
        // Without the offers to download .NET and a browser.
        wine(sh, prefix)
            .env("WINEDLLOVERRIDES", "mscoree,mshtml=")
            .args(["wineboot", "--init"])
            .run()?;
        let library = "drive_c/windows/system32/bcryptprimitives.dll";
        if !sh.path_exists(library) {
            sh.write_file("prng.c", PROCESS_PRNG)?;
            cmd!(sh, "{zig}/python -m ziglang cc -target x86_64-windows-gnu -shared prng.c -ladvapi32 -o {library}").run()?;
        }
        Ok(())
    })
}

/// Explains with every golden model and runs [`COMMANDS`], with each program in a folder of its own.
/// Gives the number of commands.
fn compare(sh: &Shell, foreign: Launcher<'_>, host: &Path) -> Result<usize> {
    let mut commands = Vec::new();
    for version in ["v1", "v2"] {
        for model in sh.read_dir(format!("tests/golden/{version}"))? {
            let name = model.file_name().unwrap_or_default().to_string_lossy();
            if name.ends_with(".gcam") {
                commands.push(format!(
                    "explain golden/{version}/{name} golden/{version}/graphs.jsonl --json"
                ));
            }
        }
    }
    commands.extend(COMMANDS.map(String::from));

    let scratch = sh.create_temp_dir()?;
    let follow = |graphcam: Launcher<'_>, name: &str| -> Result<PathBuf> {
        let (user, folder) = (Shell::new()?, scratch.path().join(name));
        sh.create_dir(folder.join("out"))?;
        cmd!(sh, "cp -r models tests/golden tests/samples {folder}").quiet().run()?;
        user.change_dir(&folder);
        for (number, words) in commands.iter().enumerate() {
            let output = graphcam(&user)?.args(words.split(' ')).ignore_status().output()?;
            ensure!(
                output.status.success(),
                "`{words}` failed:\n{}",
                String::from_utf8_lossy(&output.stderr)
            );
            if words.ends_with("--json") {
                user.write_file(format!("out/{number}.json"), output.stdout)?;
            }
        }
        // Fitting rests on the system's own mathematics, so these need only work.
        for words in [
            "train out/trees --arch gesn --hidden 4 --out gesn.gcam",
            "study gesn.toml --out study",
        ] {
            user.write_file("gesn.toml", "folds = 2\ndata = [{ source = 'out/trees' }]\ngrid = [{ arch = 'gesn', layers = 1, hidden = 4 }]")?;
            graphcam(&user)?.args(words.split(' ')).quiet().ignore_stdout().run()?;
        }
        Ok(folder.join("out"))
    };
    let (expected, found) =
        (follow(&|user| bare(user, host), "host")?, follow(foreign, "Ünï cöde")?);
    cmd!(sh, "diff --recursive --brief {expected} {found}").quiet().run()?;
    Ok(commands.len())
}
