//! `graphcam quantize`

use std::path::PathBuf;

use graphcam_runtime::format::tag;

use super::data::{self, ReadArgs};
use super::eval::load_for;
use super::guard::{self, Guard, Product};
use super::output::{note, print, print_json, warn};
use super::progress::Progress;
use crate::device::Pace;
use crate::quantize::split::CalibrationSplit;
use crate::quantize::{
    Both, Cause, LEAST_AGREEMENT, LEAST_CAM_CORRELATION, Loss, Options, check,
    compare_with_progress, quantize_with_progress,
};
use crate::wording::counted;
use crate::{ModelFile, Result};

/// Make an integer model for chips without an FPU, and tell what it has lost
#[derive(clap::Args)]
#[command(after_help = "\
On the data of training, it calibrates on the training graphs and compares on the test graphs. On
other data it does both on all graphs. It covers GIN, GINE, GraphConv, GCN and SAGE with ReLUs,
residuals and embedding tables, under any head.

Example:
  graphcam quantize models/ba2grid-gin3.gcam --calibrate ba2grid --out integer.gcam")]
pub(super) struct Args {
    /// A float model
    model: PathBuf,
    #[arg(long, value_name = "DATA", help = data::HELP)]
    calibrate: PathBuf,
    /// Where to write the integer model
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    #[arg(long, help = guard::HELP)]
    force: bool,
    /// Compare the models on all graphs of this data instead
    #[arg(long, value_name = "DATA")]
    compare: Option<PathBuf>,
    /// How many times larger than in calibration a value may grow before it is clipped
    #[arg(long, value_name = "FACTOR", default_value_t = Options::default().headroom)]
    headroom: f64,
    /// Give each row of activations a shift of its own, as graphs with hubs need. It takes format
    /// version 2, and more time and RAM
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    row_shifts: RowShifts,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum RowShifts {
    /// Where the calibration graphs need it
    Auto,
    Always,
    Never,
}

#[derive(serde::Serialize)]
struct Report {
    calibration_graphs: usize,
    /// Of the comparison: `test` or `all`.
    split: &'static str,
    #[serde(flatten)]
    loss: Loss,
    row_shifts: bool,
    format_version: u16,
    warning: Option<String>,
    /// Empty where no emulator could run.
    instructions: Vec<Pace>,
    /// The chips among those on which the integer model is the slower.
    slower_on: Vec<&'static str>,
}

pub(super) fn run(args: Args) -> Result<()> {
    let float = ModelFile::open(&args.model)?;
    check(&float).map_err(|error| error.at(args.model.display()))?;
    Guard::new(args.force)
        .files([&args.model])
        .data(args.compare.iter().chain([&args.calibrate]), &args.read.options())
        .check(&args.out, Product::Model)?;
    // Calibration needs no targets, so data that lacks the model's will do.
    let load = |source: &PathBuf| {
        let without_targets = |_| data::load(source, &args.read.options_for(&float)?);
        load_for(&float, &args.read, source).or_else(without_targets)
    };
    let progress = Progress::new("reading");
    let data = load(&args.calibrate)?;
    let other = args.compare.as_ref().map(load).transpose()?;

    let CalibrationSplit { calibration, test } = CalibrationSplit::of(&float, &data);
    let row_shifts = match args.row_shifts {
        RowShifts::Auto => None,
        RowShifts::Always => Some(true),
        RowShifts::Never => Some(false),
    };
    let show = |step, done, total| {
        if done == 0 {
            progress.begin(step);
        }
        progress.at(done, total);
    };
    let options = Options { headroom: args.headroom, row_shifts };
    let integer = quantize_with_progress(&float, &data, &calibration, &options, &show)?;

    let calibration_graphs = calibration.len();
    let (data, split, graphs) = match &other {
        Some(other) => (other, "all", (0..other.graphs().len()).collect()),
        None if test.is_empty() => {
            note("the models are compared on the calibration graphs; --compare DATA takes others");
            (&data, "all", calibration)
        }
        None => (&data, "test", test),
    };
    let loss = compare_with_progress(&float, &integer, data, &graphs, &show)?;
    progress.begin("counting instructions");
    let paces = Pace::of(&float, &integer, data, &graphs);
    drop(progress);
    integer.save(&args.out)?;

    if float.runtime().section(tag::SELF_TEST).is_some() {
        note(
            "the float model's self-test does not hold for this one; add a new one with `graphcam self-test`",
        );
    }
    if loss.saturated > 0 {
        note("values were clipped; calibrate on graphs like those, or raise --headroom");
    }
    let (row_shifts, format_version) =
        (integer.runtime().has_row_shifts(), integer.runtime().format_version());
    let warning = warning(&loss);
    let instructions = paces.unwrap_or_else(|error| {
        note(format_args!(
            "on a chip with an FPU, such as a Cortex-M4F, the integer model may be the slower one. \
             `graphcam verify --emulate` counts instructions, which could not be done here: {error}"
        ));
        Vec::new()
    });
    let slower = Vec::from_iter(instructions.iter().filter(|pace| pace.integer > pace.float));
    for pace in &slower {
        note(format_args!(
            "on {}, the integer model is the SLOWER one, by {:.2} times the instructions; keep the \
             float model there, unless flash or RAM is short",
            chip(pace),
            pace.integer as f64 / pace.float as f64
        ));
    }
    let slower_on = slower.iter().map(|pace| pace.chip).collect();
    let report = Report {
        calibration_graphs,
        split,
        loss,
        row_shifts,
        format_version,
        warning,
        instructions,
        slower_on,
    };
    if args.json {
        print_json(&report)
    } else {
        print(in_words(&report, float.runtime().is_node_level()))
    }?;
    note(format_args!("wrote {}", args.out.display()));
    report.warning.iter().for_each(warn);
    Ok(())
}

fn chip(pace: &Pace) -> String {
    format!("{} ({})", pace.chip, if pace.has_fpu { "with an FPU" } else { "no FPU" })
}

fn warning(loss: &Loss) -> Option<String> {
    let cause = match loss.likely_cause? {
        Cause::Clipping => {
            "values grew beyond those of calibration, and were clipped. Calibrate on graphs like \
             these, raise --headroom, or give --row-shifts always"
        }
        Cause::Hubs => {
            "the largest values of calibration, such as those of hubs, and their headroom leave the \
             other nodes too few bits. Give --row-shifts always; more --headroom makes it worse"
        }
        Cause::Ties => {
            "the float model is all but undecided here, so the least change turns it. Train it \
             further, or keep the float model"
        }
        Cause::Weights => {
            "8-bit weights are too coarse for outputs that are small differences of large sums. \
             Calibrate on more graphs like these, train with weight decay, or keep the float model"
        }
    };
    let fault = match loss.cam_rank_correlation {
        _ if loss.class_agreement < LEAST_AGREEMENT => format!(
            "its class agreement with the float model is only {:.2}%",
            100.0 * loss.class_agreement
        ),
        Some(rho) if rho < LEAST_CAM_CORRELATION => {
            format!("its CAM's rank correlation with the float model's is only {rho:.4}")
        }
        _ => format!("its outputs are up to {:.4} from the float model's", loss.output_change),
    };
    Some(format!("DO NOT RELY ON THIS INTEGER MODEL: {fault}. The likely cause: {cause}"))
}

fn in_words(report: &Report, node_level: bool) -> String {
    let Report { calibration_graphs, split, loss, .. } = report;
    let change = |both: &Both<f64>| format!("{:.3} → {:.3}", both.float, both.integer);
    let Both { float, integer } = loss.model_bytes;
    let mut rows = vec![
        ("calibrated on", counted(*calibration_graphs, "graph")),
        (
            "compared on",
            counted(loss.graphs, if *split == "test" { "test graph" } else { "graph" }),
        ),
    ];
    if loss.class_agreement.is_nan() {
        rows.push(("output change", format!("at most {:.4}", loss.output_change)));
    } else {
        rows.push(("class agreement", format!("{:.2}%", 100.0 * loss.class_agreement)));
        rows.push(("probability change", format!("at most {:.4}", loss.probability_change)));
    }
    let figures = [("accuracy", loss.accuracy), ("AUROC", loss.auroc), ("RMSE", loss.rmse)];
    rows.extend(figures.iter().filter_map(|(name, both)| Some((*name, change(both.as_ref()?)))));
    if figures.iter().all(|(_, both)| both.is_none()) {
        rows.push(("accuracy", "unknown: the graphs lack the model's classes or targets".into()));
    }
    if !node_level {
        let rho = loss.cam_rank_correlation.map(|rho| format!("{rho:.4}"));
        rows.push(("CAM rank correlation", rho.unwrap_or("undefined: all nodes tie".into())));
    }
    rows.extend(
        loss.plausibility
            .iter()
            .map(|(pattern, both)| ("plausibility", format!("{} ({pattern})", change(both)))),
    );
    rows.push(("saturated", counted(loss.saturated, "graph")));
    if report.row_shifts {
        rows.push((
            "row shifts",
            "yes, so firmware needs format version 2 and the feature `shifts`".into(),
        ));
    }
    rows.push((
        "size",
        format!("{float} → {integer} bytes (÷ {:.2})", float as f64 / integer as f64),
    ));
    rows.extend(report.instructions.iter().map(|pace| {
        (
            "instructions",
            format!(
                "{} → {} on an emulated {}, for one graph",
                pace.float,
                pace.integer,
                chip(pace)
            ),
        )
    }));
    rows.iter().map(|(name, value)| format!("{name:<21} {value}")).collect::<Vec<_>>().join("\n")
}
