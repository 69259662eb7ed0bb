//! One fit, scored after every epoch.

use std::ops::ControlFlow;

use crate::Result;
use crate::analysis::measure;
use crate::data::Dataset;
use crate::study::record::{Failure, Record, Step};
use crate::train::{Epoch, Fit, Outcome, Part, Settings, Split, Trainer};

/// About this many epochs are also scored on the training graphs.
const CURVE_POINTS: usize = 12;

pub(in crate::study) fn fit(
    trainer: &Trainer<'_>,
    data: &Dataset,
    settings: &Settings,
    split: &Split,
) -> Result<Record> {
    let step = |epoch: &Epoch<'_>| {
        let (number, last) = (epoch.number, settings.epochs);
        let on_curve = number == 1 || (last - number).is_multiple_of(last.div_ceil(CURVE_POINTS));
        let train = if on_curve { epoch.score(Part::Train)? } else { None };
        let test = epoch.score(Part::Test)?.expect("no fold is empty");
        Ok(Step::of(train, epoch.validation, test))
    };
    let mut steps = Vec::<Result<Step>>::new();
    let outcome = trainer.fit(&settings.classifying(), split, |epoch| {
        steps.push(step(epoch));
        match steps.last() {
            Some(Err(_)) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    })?;
    let steps = steps.into_iter().collect::<Result<Vec<_>>>()?;
    let mut record = Record { epochs: steps.len(), steps, ..Record::default() };
    match outcome {
        Outcome::Diverged { .. } => record.failure = Some(Failure::Diverged),
        Outcome::Fitted(fit) if fit.epochs == 0 => match solved(&fit, data, split) {
            Ok(step) => record.steps.push(step),
            Err(error) => record.failure = Some(Failure::Refused(error.to_string())),
        },
        Outcome::Fitted(_) => {}
    }
    Ok(record)
}

/// The one step of a model that has no epochs.
fn solved(fit: &Fit<'_>, data: &Dataset, split: &Split) -> Result<Step> {
    let model = fit.export()?;
    let [train, validation, test] = [&split.train, &split.validation, &split.test]
        .map(|graphs| (!graphs.is_empty()).then(|| measure(&model, data, graphs)).transpose());
    let test = test?.expect("no fold is empty");
    Ok(Step {
        train: train?.and_then(|found| found.accuracy),
        validation: validation?.and_then(|found| found.accuracy),
        validation_loss: None,
        test: test.accuracy.expect("the model classifies"),
        balanced: test.balanced_accuracy,
    })
}
