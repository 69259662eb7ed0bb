//! The regression gate: sizes and emulated instruction counts, against their recorded values.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use super::footprint;
use super::workspace::CHIPS;

const RECORD: &str = "firmware-examples/recorded.json";
const TOLERANCE_PERCENT: u64 = 5;

/// The first so many graphs of each model's data.
const GRAPHS: &str = "10";
const RUNTIME_BYTES: &str = "bytes of flash, runtime alone";
const INSTRUCTIONS: &str = "mean instructions a graph, emulated, over the first 10";

/// By what is measured, then by what it is measured of.
type Figures = BTreeMap<String, BTreeMap<String, u64>>;

pub fn check(sh: &Shell) -> Result<()> {
    let measured = measure(sh)?;
    for (name, &bytes) in &measured[RUNTIME_BYTES] {
        let limit = footprint::limit(name).unwrap_or(u64::MAX);
        ensure!(
            bytes <= limit,
            "{name}: the runtime takes {bytes} bytes, over its limit of {limit}"
        );
    }
    let faults = regressions(&read(sh)?, &measured);
    ensure!(
        faults.is_empty(),
        "against {RECORD}:\n  {}\nIf that is intended, run `cargo xtask firmware record`.",
        faults.join("\n  ")
    );
    Ok(())
}

pub fn write(sh: &Shell) -> Result<()> {
    ensure!(
        sh.var_os("GRAPHCAM_DATA").is_some(),
        "the record includes MUTAG, so set GRAPHCAM_DATA to the folder of the public data"
    );
    let text = serde_json::to_string_pretty(&measure(sh)?)? + "\n";
    eprint!("{text}");
    Ok(sh.write_file(RECORD, text)?)
}

fn read(sh: &Shell) -> Result<Figures> {
    serde_json::from_str(&sh.read_file(RECORD)?).with_context(|| format!("{RECORD} is unreadable"))
}

fn regressions(recorded: &Figures, measured: &Figures) -> Vec<String> {
    let mut faults = Vec::new();
    for (what, figures) in measured {
        for (name, &now) in figures {
            match recorded.get(what).and_then(|figures| figures.get(name)) {
                Some(&before) if 100 * now <= (100 + TOLERANCE_PERCENT) * before => {}
                Some(before) => faults.push(format!("{name}: {what} grew from {before} to {now}")),
                None => faults.push(format!("{name}: {what} is {now}, and has no record")),
            }
        }
    }
    faults
}

fn measure(sh: &Shell) -> Result<Figures> {
    let mut figures = Figures::new();
    let mut note = |what: &str, name: String, value| {
        figures.entry(what.into()).or_default().insert(name, value);
    };
    for (name, bytes) in footprint::measure(sh)? {
        note(RUNTIME_BYTES, name, bytes);
    }
    crate::tools::link_libtorch(sh)?;
    cmd!(sh, "cargo build --workspace --locked --quiet --bin graphcam --target-dir target")
        .run()?;
    for (chip, _) in CHIPS {
        let image = PathBuf::from(format!("target/firmware/{chip}.elf"));
        note("bytes of flash, whole firmware", chip.into(), footprint::flash_bytes(sh, &image)?);
        for model in sh.read_dir("models")? {
            let Some((name, data)) = data_of(sh, &model) else { continue };
            let verify = cmd!(sh, "target/debug/graphcam verify {model} {data} --emulate {chip}");
            let output = verify.args(["--limit", GRAPHS, "--json"]).ignore_status().output()?;
            let report: serde_json::Value =
                serde_json::from_slice(&output.stdout).unwrap_or_default();
            if report["graphs"] == 0 {
                eprintln!("{name}: none of the first {GRAPHS} graphs fits the {chip}");
                continue;
            }
            ensure!(
                output.status.success(),
                "{name} on {chip}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
            let counts: Vec<u64> = serde_json::from_value(report["instructions"].clone())?;
            let mean = counts.iter().sum::<u64>() / counts.len() as u64;
            note(INSTRUCTIONS, format!("{chip}, {name}"), mean);
        }
    }
    Ok(figures)
}

/// A model's name, and the data that it starts with. `None` for what is no model, and for public
/// data that is not here.
fn data_of<'m>(sh: &Shell, model: &'m Path) -> Option<(&'m str, PathBuf)> {
    let name = model.file_name()?.to_str()?.strip_suffix(".gcam")?;
    let data = match name.split_once('-')?.0 {
        built_in @ ("ba2grid" | "ba2motif" | "gridhouse") => built_in.into(),
        "esol" => Path::new(&sh.var_os("GRAPHCAM_DATA")?).join("data/molecules/ESOL.csv"),
        public => {
            Path::new(&sh.var_os("GRAPHCAM_DATA")?).join("data/tu").join(public.to_uppercase())
        }
    };
    Some((name, data))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn growth_beyond_five_percent_fails_and_so_does_a_figure_without_a_record() {
        let figures =
            |name: &str, value| Figures::from([("size".into(), [(name.into(), value)].into())]);
        let faults = |name, value| regressions(&figures("a", 1000), &figures(name, value));
        assert!(faults("a", 1050).is_empty() && faults("a", 1).is_empty());
        assert_eq!(faults("a", 1051), ["a: size grew from 1000 to 1051"]);
        assert_eq!(faults("b", 1), ["b: size is 1, and has no record"]);
    }
}
