//! `graphcam train`

mod settings;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressStyle};
use settings::SettingsArgs;

use super::data::{self, ReadArgs};
use super::output::{note, print, print_json};
use crate::analysis::{EvalOptions, evaluate};
use crate::data::Dataset;
use crate::train::{Architecture, Epoch, Fit, Settings, Split, Stop, Trainer};
use crate::wording::counted;
use crate::{Error, Result};

/// Train a classifier of graphs, and write it as a model file
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "\
Ctrl-C ends training after the current epoch, and keeps the best model so far.

Example:
  graphcam train ba2grid --arch gin --layers 3 --hidden 32 --out model.gcam"
)]
pub(super) struct Args {
    #[arg(help = data::HELP)]
    data: PathBuf,
    /// The model file to write
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// The share of the graphs that is held out for the test
    #[arg(long, value_name = "SHARE", default_value_t = 0.2)]
    test: f64,
    /// The share that is held out to choose the epoch
    #[arg(long, value_name = "SHARE", default_value_t = 0.1)]
    validation: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(serde::Serialize)]
struct Report<'a> {
    test_accuracy: Option<f64>,
    validation_accuracy: Option<f64>,
    train_accuracy: Option<f64>,
    test_graphs: usize,
    validation_graphs: usize,
    train_graphs: usize,
    epochs: usize,
    kept_epoch: usize,
    stop: Stop,
    seconds_per_epoch: Option<f64>,
    features: String,
    model_bytes: usize,
    settings: &'a Settings,
}

pub(super) fn run(args: Args) -> Result<()> {
    let settings = args.settings.settings();
    settings.check()?;
    for option in settings::unused(&settings) {
        note(format_args!("{option} has no effect on --arch {}", settings.architecture));
    }
    args.read.check_output(&args.out, [&args.data])?;
    let data = args.read.load(&args.data)?;
    let split = Split::stratified(&data, args.test, args.validation, settings.seed)?;
    let fit = fit(&data, &settings, &split)?;
    let model = fit.export()?;

    let mut unconverged = 0;
    let mut accuracy = |graphs: &[usize]| {
        let found =
            (!graphs.is_empty()).then(|| evaluate(&model, &data, graphs, &EvalOptions::default()));
        Ok::<_, Error>(found.transpose()?.map(|found| {
            unconverged += found.unconverged;
            found.accuracy
        }))
    };
    let report = Report {
        test_accuracy: accuracy(&split.test)?,
        validation_accuracy: accuracy(&split.validation)?,
        train_accuracy: accuracy(&split.train)?,
        test_graphs: split.test.len(),
        validation_graphs: split.validation.len(),
        train_graphs: split.train.len(),
        epochs: fit.epochs,
        kept_epoch: fit.kept_epoch,
        stop: fit.stop,
        seconds_per_epoch: (fit.epochs > 0).then(|| fit.seconds / fit.epochs as f64),
        features: model.program()?.node_inputs(),
        model_bytes: model.bytes().len(),
        settings: &settings,
    };
    model.save(&args.out)?;

    if fit.stop == Stop::Interrupted {
        note(format_args!(
            "interrupted; kept the best model so far, from epoch {}",
            fit.kept_epoch
        ));
    }
    if unconverged > 0 {
        note(format_args!(
            "the reservoir did not converge on {}; a lower --spectral-radius settles sooner",
            counted(unconverged, "graph")
        ));
    }
    if args.json {
        return print_json(&report);
    }
    let file = format!("{} ({} bytes)", args.out.display(), report.model_bytes);
    print(format_args!("{}\nwrote      {file}", in_words(&report)))
}

fn fit<'d>(data: &'d Dataset, settings: &Settings, split: &Split) -> Result<Fit<'d>> {
    static INTERRUPTED: AtomicBool = AtomicBool::new(false);
    // A reservoir has no epochs, and nothing to keep before it is solved.
    let bar = if settings.architecture == Architecture::Gesn {
        ProgressBar::hidden()
    } else {
        let handler = || {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(130);
            }
            note("stopping after this epoch; Ctrl-C again quits at once, without a model");
        };
        ctrlc::set_handler(handler).map_err(Error::new)?;
        let style = ProgressStyle::with_template("epoch {pos}/{len} {wide_bar} {msg}");
        ProgressBar::new(settings.epochs as u64).with_style(style.map_err(Error::new)?)
    };
    let outcome =
        Trainer::new(data).fit(settings, split, |&Epoch { training, validation, .. }| {
            let held_out =
                validation.map(|score| format!(", validation accuracy {:.3}", score.accuracy));
            bar.set_message(format!("loss {:.4}{}", training.loss, held_out.unwrap_or_default()));
            bar.inc(1);
            if INTERRUPTED.load(Ordering::Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
    bar.finish_and_clear();
    outcome?.fitted()
}

fn in_words(report: &Report<'_>) -> String {
    let Settings { architecture, layers, hidden, patience, stop_loss, .. } = *report.settings;
    let reason = match report.stop {
        Stop::Patience => format!(", until {} brought no gain", counted(patience, "epoch")),
        Stop::Loss => format!(", until the loss fell below {stop_loss}"),
        Stop::Interrupted => ", until interrupted".to_owned(),
        Stop::Epochs | Stop::Solved => String::new(),
    };
    let shape = format!("{} of {}", counted(layers, "layer"), counted(hidden, "channel"));
    let mut lines = vec![
        format!("model      {architecture}, {shape}"),
        format!("features   {}", report.features),
    ];
    if report.epochs > 0 {
        lines.push(format!(
            "epochs     {}{reason}; kept epoch {}",
            report.epochs, report.kept_epoch
        ));
    }
    let parts = [
        (report.test_accuracy, report.test_graphs, "test graph"),
        (report.validation_accuracy, report.validation_graphs, "validation graph"),
        (report.train_accuracy, report.train_graphs, "training graph"),
    ];
    let mut label = "accuracy";
    for (accuracy, graphs, noun) in parts {
        if let Some(accuracy) = accuracy {
            let label = std::mem::take(&mut label);
            lines.push(format!("{label:<10} {accuracy:.3} on {}", counted(graphs, noun)));
        }
    }
    lines.join("\n")
}
