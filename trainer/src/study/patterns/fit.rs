//! One fit, and all that the runtime then finds out about its model.

use std::ops::ControlFlow;

use crate::analysis::{EvalOptions, evaluate};
use crate::data::Dataset;
use crate::study::record::{Failure, Finding, Record};
use crate::study::source::Subject;
use crate::train::{Fit, Outcome, Settings, Split, Trainer};
use crate::{ModelFile, Result};

pub(in crate::study) fn fit(
    trainer: &Trainer<'_>,
    subject: &Subject,
    settings: &Settings,
    split: &Split,
) -> Result<(Record, Option<ModelFile>)> {
    let failed = |epochs, failure| Record { epochs, failure: Some(failure), ..Record::default() };
    let fit = match trainer.fit(&settings.classifying(), split, |_| ControlFlow::Continue(()))? {
        Outcome::Fitted(fit) => fit,
        Outcome::Diverged { epoch } => return Ok((failed(epoch, Failure::Diverged), None)),
    };
    let examined =
        fit.export().and_then(|model| Ok((examine(&fit, &model, subject, split)?, model)));
    Ok(match examined {
        Ok((finding, model)) => {
            let finding = Some(finding);
            (Record { epochs: fit.epochs, finding, ..Record::default() }, Some(model))
        }
        Err(error) => (failed(fit.epochs, Failure::Refused(error.to_string())), None),
    })
}

fn examine(fit: &Fit<'_>, model: &ModelFile, subject: &Subject, split: &Split) -> Result<Finding> {
    let options = EvalOptions { class: Some(subject.facts.class.clone()), ..Default::default() };
    let fooled = |examples: &Dataset| {
        let all: Vec<_> = (0..examples.graphs().len()).collect();
        evaluate(model, examples, &all, &options).map(|found| 1.0 - found.accuracy)
    };
    Ok(Finding {
        validation_accuracy: evaluate(model, &subject.data, &split.validation, &options)?.accuracy,
        test: evaluate(model, &subject.data, &split.test, &options)?,
        fooled: subject.counter_examples.as_ref().map(fooled).transpose()?,
        fooled_by_rewirings: fit
            .counter_examples
            .as_ref()
            .map_or(Ok(None), |made| made.fooled(model))?,
    })
}
