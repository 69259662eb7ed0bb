//! Logits and CAM on the host, against ONNX Runtime and PyTorch Geometric.

use std::path::Path;

use anyhow::Result;
use xshell::cmd;

use super::case::{Bench, Case, best_of};
use super::machine::peak;
use super::table::{Measure, Row, Unit};
use crate::tools;

/// As in host.py.
const BATCH: usize = 256;

#[derive(Clone, Copy)]
enum Way {
    Alone,
    /// Alone, and kept to AVX2 where the machine has wider vectors.
    Avx2,
    Batch,
}

/// A data set, a model, and the ways in which it is timed, each with any target.
type Contest = (&'static str, &'static str, &'static [(Way, Option<f64>)]);

const BOTH: &[(Way, Option<f64>)] = &[(Way::Alone, None), (Way::Batch, None)];

const MUTAG: [Contest; 6] = [
    (
        "MUTAG",
        "gin:3:32",
        &[(Way::Alone, Some(25.0)), (Way::Avx2, Some(22.0)), (Way::Batch, Some(6.0))],
    ),
    ("MUTAG", "gine:3:32", &[(Way::Alone, Some(15.0)), (Way::Batch, None)]),
    ("MUTAG", "gat:3:32", &[(Way::Alone, Some(15.0)), (Way::Batch, None)]),
    ("MUTAG", "gc:3:32", BOTH),
    ("MUTAG", "pna:3:32", BOTH),
    ("MUTAG", "gin:5:64", BOTH),
];

const HIV: [Contest; 2] = [
    ("HIV", "ogb-gine:3:64", &[(Way::Batch, Some(5.0))]),
    ("HIV", "ogb-gin:5:300", &[(Way::Batch, Some(1.5))]),
];

fn contest(bench: &Bench<'_>, (set, spec, ways): Contest) -> Result<Vec<Row>> {
    let case = &bench.case(set, spec)?;
    let (error, best) = (Some(bench.error(case, &case.model, usize::MAX)?), bench.kernels()?);
    let ways = ways.iter().filter(|(way, _)| best.starts_with("avx") || !matches!(way, Way::Avx2));
    let rows = ways.map(|&(way, target)| {
        let batch = BATCH.min(case.graphs());
        let (place, kernels, batch, peer, script) = match way {
            Way::Alone => {
                ("one graph a call".into(), best.as_str(), 1, "ONNX Runtime", "onnxruntime")
            }
            Way::Avx2 => {
                ("one graph a call, AVX2".into(), "avx2", 1, "ONNX Runtime", "onnxruntime")
            }
            Way::Batch => {
                (format!("{batch} graphs a call"), best.as_str(), batch, "PyG's batch", "pyg")
            }
        };
        let options = ["--kernels", kernels, "--batch", &batch.to_string()];
        let [ours, theirs] = best_of([
            &|| Ok(Measure { value: bench.time(&case.model, &case.data, &options)?, error }),
            &|| case.measure(case.script(bench.python("host.py").arg(script)), "/microseconds"),
        ])?;
        let at_peak = bench.work(case, usize::MAX)? / peak(bench, kernels)?;
        Ok(Row {
            work: case.name.clone(),
            place,
            peer,
            unit: Unit::Microseconds,
            ours,
            theirs,
            at_peak,
            target,
        })
    });
    rows.collect()
}

fn contests(bench: &Bench<'_>, all: &[Contest]) -> Result<Vec<Row>> {
    Ok(all.iter().map(|&each| contest(bench, each)).collect::<Result<Vec<_>>>()?.concat())
}

pub fn on_mutag(bench: &Bench<'_>) -> Result<Vec<Row>> {
    contests(bench, &MUTAG)
}

pub fn on_hiv(bench: &Bench<'_>) -> Result<Vec<Row>> {
    contests(bench, &HIV)
}

pub fn on_other_data(bench: &Bench<'_>) -> Result<Vec<Row>> {
    contests(bench, &["BA2grid", "ENZYMES", "REDDIT-BINARY"].map(|set| (set, "gin:3:32", BOTH)))
}

pub fn in_node(bench: &Bench<'_>) -> Result<Row> {
    let (sh, case): (_, &Case) = (bench.sh, &bench.case("MUTAG", "gin:3:32")?);
    let install = |folder: &Path| {
        Ok(cmd!(sh, "npm install --silent --prefix {folder} onnxruntime-web@1.31.1").run()?)
    };
    let peer = tools::cached(sh, "onnxruntime-web-1.31.1", "onnxruntime-web", install)?;
    let run = |name: &str, package: &Path| {
        let script = cmd!(sh, "node xtask/peers/web.mjs {name} {package}");
        case.measure(script.arg(&case.folder), "/microseconds")
    };
    let [ours, theirs] =
        best_of([&|| run("graphcam", Path::new("target/firmware/wasm")), &|| {
            run("onnxruntime-web", &peer)
        }])?;
    Ok(Row {
        work: case.name.clone(),
        place: "WebAssembly".into(),
        peer: "onnxruntime-web 1.31",
        unit: Unit::Microseconds,
        ours,
        theirs,
        at_peak: bench.work(case, usize::MAX)? / peak(bench, "wasm-simd")?,
        target: None,
    })
}
