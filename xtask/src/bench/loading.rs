//! From a CSV file of ten million edges to an undirected graph, against pandas and PyTorch Geometric.

use std::cell::RefCell;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::case::{Bench, best_of, json, number, output};
use super::table::{Row, Unit};

pub fn contests(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let file = bench.folder.join("edges.csv");
    let contests = [
        ("numbers", "10⁷ edges", Some(1.0)),
        ("weights", "10⁷ edges with weights", None),
        ("names", "10⁷ edges between names", None),
    ];
    let rows = contests.into_iter().map(|(kind, work, target)| {
        eprintln!("loading {work}");
        output(bench.python("loading.py").arg("write").arg(&file).arg(kind))?;
        let sizes = RefCell::new(Vec::new());
        let note = |printed: &_| -> Result<()> {
            sizes.borrow_mut().push([number(printed, "/nodes")?, number(printed, "/edges")?]);
            Ok(())
        };
        let ours = || {
            let (inspect, began) = (bench.graphcam("inspect").arg(&file), Instant::now());
            note(&json(inspect.arg("--json").env("RAYON_NUM_THREADS", "1"))?)?;
            Ok(began.elapsed().as_secs_f64().into())
        };
        let theirs = || {
            let printed = json(bench.python("loading.py").arg("time").arg(&file))?;
            note(&printed)?;
            Ok(number(&printed, "/seconds")?.into())
        };
        let ([ours, theirs], sizes) = (best_of([&ours, &theirs])?, sizes.take());
        ensure!(sizes.iter().all(|size| *size == sizes[0]), "they read other graphs: {sizes:?}");
        let began = Instant::now();
        bench.sh.read_binary_file(&file)?;
        let at_peak = began.elapsed().as_secs_f64();
        let (work, place, peer) = (work.into(), "loading CSV".into(), "pandas and PyG");
        Ok(Row { work, place, peer, unit: Unit::Seconds, ours, theirs, at_peak, target })
    });
    let rows = rows.collect();
    bench.sh.remove_path(&file)?;
    rows
}
