//! Emulated instructions on microcontrollers.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use fastrand::Rng;
use serde_json::{Value, json};

use super::case::{Bench, json, number, output};
use super::table::{Measure, Row, Unit, figure};
use crate::firmware;

/// A wearable: each sensor's parent, and the numbers that a sensor gives for a window.
const PARENTS: [usize; 16] = [0, 1, 2, 0, 4, 5, 0, 7, 8, 9, 8, 11, 12, 8, 14, 15];
const COLUMNS: usize = 16;

const MOST_RAM: f64 = 12.0 * 1024.0;

/// The fewest instructions for a multiply-add: a product and a sum, half an `SMLAD`, or an eighth of
/// Helium's `VMLAVA`.
fn least_instructions(chip: &str, is_integer: bool) -> f64 {
    match (chip, is_integer) {
        ("cortex-m55", true) => 0.125,
        ("cortex-m4" | "cortex-m33", true) => 0.5,
        _ => 2.0,
    }
}

fn place(chip: &str, is_integer: bool) -> String {
    format!(
        "{}, {}",
        chip.replace("cortex-m", "Cortex-M"),
        if is_integer { "integer" } else { "float" }
    )
}

/// Windows of noise, in which a gesture shifts the values of two sensors. No two nodes are alike.
fn write_windows(bench: &Bench<'_>) -> Result<PathBuf> {
    let mut random = Rng::with_seed(0);
    let mut normal = || (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
    let moving: [&[usize]; 4] = [&[15, 16], &[2, 3], &[9, 10], &[]];
    let gestures = moving.map(|sensors| (sensors, [(); COLUMNS].map(|()| 1.2 * normal())));
    let edges =
        (1..).zip(PARENTS).map(|(child, parent)| json!({"source": parent, "target": child}));
    let (edges, mut lines) = (Value::from_iter(edges), String::new());
    for (gesture, (sensors, shifts)) in gestures.iter().enumerate().cycle().take(1200) {
        let nodes = Value::from_iter((0..=PARENTS.len()).map(|sensor| {
            let x =
                shifts.map(|shift| normal() + if sensors.contains(&sensor) { shift } else { 0.0 });
            json!({"id": sensor, "x": x.map(|x| (x * 1e4).round() / 1e4)})
        }));
        writeln!(
            lines,
            "{}",
            json!({"graph": {"label": gesture}, "nodes": nodes, "edges": edges})
        )?;
    }
    let file = bench.folder.join("sensors/windows.jsonl");
    bench.sh.write_file(&file, lines)?;
    Ok(file)
}

fn quantized(bench: &Bench<'_>, float: &Path, data: &Path) -> Result<PathBuf> {
    let integer = float.with_file_name("integer.gcam");
    let quantize = bench.graphcam("quantize").arg(float).arg("--calibrate").arg(data);
    output(quantize.arg("--out").arg(&integer))?;
    Ok(integer)
}

/// The report of `verify` on the first `graphs`, which fails unless they have the host's bits.
fn verified(
    bench: &Bench<'_>,
    [model, data]: [&Path; 2],
    chip: &str,
    graphs: &str,
) -> Result<Value> {
    let options = ["--emulate", chip, "--limit", graphs, "--json"];
    json(bench.graphcam("verify").args([model, data]).args(options))
}

fn mean(report: &Value, key: &str) -> Result<f64> {
    let counts: Vec<f64> = serde_json::from_value(report[key].clone())?;
    Ok(counts.iter().sum::<f64>() / counts.len() as f64)
}

/// Against the stated counts of CMSIS-NN, and a table of the RAM and the cycles beside them.
pub fn on_sensors(bench: &Bench<'_>) -> Result<(Vec<Row>, String)> {
    let data = write_windows(bench)?;
    let float = data.with_file_name("float.gcam");
    let shape = "--arch gin --layers 3 --hidden 32 --epochs 30 --out".split(' ');
    output(bench.graphcam("train").arg(&data).args(shape).arg(&float))?;
    let integer = quantized(bench, &float, &data)?;
    let work = bench.multiply_adds(&float, [1 + PARENTS.len(), 2 * PARENTS.len()])?;
    let (mut rows, mut table) = (Vec::new(), String::new());
    writeln!(
        table,
        "| Sensors on | Instructions | Modelled cycles | Bytes of RAM |\n|---|--:|--:|--:|"
    )?;
    for (chip, is_integer, baseline) in [
        ("cortex-m4", true, Some((334e3, 1.4))),
        ("cortex-m4", false, Some((334e3, 1.5))),
        ("cortex-m0", true, Some((983e3, 1.5))),
        ("cortex-m55", true, Some((99e3, 1.1))),
        ("cortex-m33", true, None),
        ("rp2040", true, None),
    ] {
        let model = if is_integer { &integer } else { &float };
        let (report, place) =
            (verified(bench, [model, &data], chip, "20")?, place(chip, is_integer));
        let (instructions, ram) = (mean(&report, "instructions")?, number(&report, "/ram_bytes")?);
        ensure!(ram <= MOST_RAM, "the sensors take {ram} bytes of RAM on {place}");
        let cycles = mean(&report, "cycles").map(|cycles| format!("{} k", figure(cycles / 1e3)));
        // Those with a baseline stand in the table of peers.
        let count =
            baseline.map_or(format!("{} k", figure(instructions / 1e3)), |_| "above".into());
        writeln!(table, "| {place} | {count} | {} | {ram} |", cycles.unwrap_or_default())?;
        rows.extend(baseline.map(|(theirs, target)| Row {
            work: "Sensors gin:3:32".into(),
            place,
            peer: "CMSIS-NN, as stated",
            unit: Unit::Instructions,
            ours: instructions.into(),
            theirs: Measure::from(theirs),
            at_peak: work * least_instructions(chip, is_integer),
            target: Some(target),
        }));
    }
    Ok((rows, table))
}

/// On the first graph, for which the peer's code is compiled.
pub fn on_mutag(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let case = &bench.case("MUTAG", "gin:3:32")?;
    firmware::require_c_tools(bench.sh)?;
    let integer = quantized(bench, &case.model, &case.data)?;
    let contests = ["cortex-m4", "cortex-m0"].map(|chip| [(chip, false), (chip, true)]);
    let rows = contests.as_flattened().iter().map(|&(chip, is_integer)| {
        let model = if is_integer { &integer } else { &case.model };
        let value = mean(&verified(bench, [model, &case.data], chip, "1")?, "instructions")?;
        let peer = bench.python("chip.py").arg(chip).arg(&case.folder);
        Ok(Row {
            work: case.name.clone(),
            place: place(chip, is_integer),
            peer: "emx-onnx-cgen, float",
            unit: Unit::Instructions,
            ours: Measure { value, error: Some(bench.error(case, model, 1)?) },
            theirs: case.measure(peer, "/instructions")?,
            at_peak: bench.work(case, 1)? * least_instructions(chip, is_integer),
            target: None,
        })
    });
    rows.collect()
}
