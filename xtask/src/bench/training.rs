//! An epoch of training, against PyTorch Geometric.

use anyhow::Result;

use super::case::{Bench, best_of, json, number};
use super::machine::peak;
use super::table::{Row, Unit};

/// All graphs in batches of 64, with Adam, on one thread.
const PLAIN: &str = "--test 0 --validation 0 --stop-loss 0 --no-centring --weight-decay 0 \
                     --learning-rate 0.001 --batch-size 64 --epochs 40 --json";

/// Molecules would have these by default, and the peer's model has none.
const BBBP: &str = "--target p_np --no-batch-norm --no-residual";

/// graphcam's figure is its mean epoch, and the peer's its fastest.
pub fn contests(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let (model, peak) = (bench.folder.join("trained.gcam"), peak(bench, &bench.kernels()?)?);
    let contests = [
        ("ENZYMES", "gin:3:32", Some(2.0)),
        ("BBBP", "gine:3:32", Some(2.0)),
        ("MUTAG", "gin:3:32", None),
        ("MUTAG", "pna:3:32", None),
        ("BA2grid", "gin:3:32", None),
    ];
    let rows = contests.into_iter().map(|(set, spec, target)| {
        eprintln!("training {spec} on {set}");
        let data = bench.data(set)?;
        let ours = || {
            let shape = ["--arch", "--layers", "--hidden"].into_iter().zip(spec.split(':'));
            let train = bench.graphcam("train").arg(&data).args(shape.flat_map(<[_; 2]>::from));
            let train =
                train.args(PLAIN.split(' ').chain(BBBP.split(' ').filter(|_| set == "BBBP")));
            let printed = json(train.arg("--out").arg(&model))?;
            let seconds = number(&printed, "/seconds_per_epoch")?;
            Ok((seconds * 1e6 / number(&printed, "/train_graphs")?).into())
        };
        let theirs = || {
            let script = bench.python("training.py").arg(&data).arg(spec);
            Ok(number(&json(script.args((set == "BBBP").then_some("p_np")))?, "/microseconds")?
                .into())
        };
        let [ours, theirs] = best_of([&ours, &theirs])?;
        let sizes = json(bench.graphcam("inspect").arg(&data).arg("--json"))?;
        let [graphs, nodes, edges] = ["/graphs", "/nodes", "/edges"].map(|key| number(&sizes, key));
        let forward =
            bench.multiply_adds(&model, [nodes? as usize, 2 * edges? as usize])? / graphs?;
        Ok(Row {
            work: format!("{set} {spec}"),
            place: "training".into(),
            peer: "PyG",
            unit: Unit::Microseconds,
            ours,
            theirs,
            // The gradients of a dense step's inputs and of its weights take as much again, each.
            at_peak: 3.0 * forward / peak,
            target,
        })
    });
    rows.collect()
}
