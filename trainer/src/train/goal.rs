//! What a fit is to predict.

use super::class_weights::ClassWeights;
use super::encoding::standardising;
use super::settings::Settings;
use super::split::Split;
use crate::data::targets::{Targets, Truth};
use crate::program::{Binary, Builder, Link, Output, Value};
use crate::wording::{counted, listed, quoted};
use crate::{Error, Result};

pub(super) struct Goal {
    /// Of the outputs.
    pub names: Vec<String>,
    pub truth: Truth,
    /// For each output, the weight of its class or of its 1s.
    #[cfg_attr(not(feature = "torch"), allow(dead_code))]
    pub class_weights: Vec<f32>,
    /// For each target of a regression, its mean and standard deviation in training.
    pub scales: Vec<[f32; 2]>,
}

impl Goal {
    pub fn new(targets: &Targets<'_>, settings: &Settings, split: &Split) -> Result<Self> {
        let (data, noun) = (targets.data, targets.data.level.noun());
        let (names, truth) = targets.truth(targets.task_or_chosen(settings.task)?)?;
        let width = names.len();
        for &example in [&split.train, &split.validation, &split.test].into_iter().flatten() {
            let problem = if example >= targets.examples() {
                format!("the split names it, but there is no such {noun}")
            } else if targets.row(example).all(|value| value.is_none()) {
                format!("it has no class or target, which each {noun} of a split needs")
            } else {
                continue;
            };
            return Err(Error::new(problem).at(data.place_of_example(example)));
        }
        let column = |output| {
            let values = split.train.iter().map(|&example| truth.value(example, output, width));
            Vec::from_iter(values.filter(|value| !value.is_nan()))
        };
        // A column for each class would take memory for each class and example.
        let (columns, counts, ones): (Vec<_>, Vec<_>, Vec<f32>) = match &truth {
            Truth::Classes(classes) => {
                let mut ones = vec![0_usize; width];
                split.train.iter().filter_map(|&at| classes[at]).for_each(|class| ones[class] += 1);
                let ones = ones.into_iter().map(|count| count as f32).collect();
                (Vec::new(), vec![split.train.len(); width], ones)
            }
            Truth::Marks(_) | Truth::Numbers(_) => {
                let columns: Vec<_> = (0..width).map(column).collect();
                let counts = columns.iter().map(Vec::len).collect();
                let ones = columns.iter().map(|column| column.iter().sum()).collect();
                (columns, counts, ones)
            }
        };
        let present = ones.iter().filter(|&&count| count > 0.0).count();
        let lack = match truth {
            Truth::Classes(_) => (present < 2).then(|| "of at least two classes".to_owned()),
            Truth::Marks(_) | Truth::Numbers(_) => {
                let empty = columns.iter().position(Vec::is_empty);
                empty.map(|output| format!("with a value for {}", quoted(&names[output])))
            }
        };
        if let Some(lack) = lack {
            let message = format!("training needs {noun}s {lack}; add {noun}s, or hold fewer out");
            return Err(Error::new(message).at(data.origin()));
        }

        let each = counts.iter().map(|&count| count as f32).zip(&ones);
        let class_weights = match (&settings.class_weights, &truth) {
            (None, _) => vec![1.0; width],
            (Some(_), Truth::Numbers(_)) => {
                return Err(Error::new(
                    "a regression has no classes to weigh; leave out --class-weights",
                ));
            }
            (Some(ClassWeights::Balanced), Truth::Classes(_)) => {
                each.map(|(all, ones)| all / (present as f32 * ones.max(1.0))).collect()
            }
            (Some(ClassWeights::Balanced), Truth::Marks(_)) => {
                each.map(|(all, ones)| (all - ones).max(1.0) / ones.max(1.0)).collect()
            }
            (Some(ClassWeights::Listed(weights)), _) if weights.len() == width => {
                weights.iter().map(|&weight| weight as f32).collect()
            }
            (Some(ClassWeights::Listed(weights)), _) => {
                let (given, names) = (counted(weights.len(), "number"), listed(&names));
                return Err(Error::new(format!(
                    "--class-weights has {given}; give one for each of {names}"
                )));
            }
        };
        let scale = |column: &Vec<f32>| {
            let [offset, factor] = standardising(column.iter().copied());
            [offset, factor.recip()]
        };
        let scales = match truth {
            Truth::Classes(_) | Truth::Marks(_) => Vec::new(),
            Truth::Numbers(_) => columns.iter().map(scale).collect(),
        };
        Ok(Self { names, truth, class_weights, scales })
    }

    /// For each output, a change that is neither large nor small.
    #[cfg_attr(not(feature = "torch"), allow(dead_code))]
    pub fn units(&self) -> Vec<f32> {
        (0..self.names.len())
            .map(|output| self.scales.get(output).map_or(1.0, |scale| scale[1]))
            .collect()
    }

    /// Ends a program whose head gives `value`: logits, or standardised targets.
    pub fn output(&self, p: &mut Builder, mut value: Value) -> Output {
        let link = match self.truth {
            Truth::Classes(_) => Link::Softmax,
            Truth::Marks(_) => Link::Sigmoid,
            Truth::Numbers(_) => {
                let [means, deviations] =
                    [0, 1].map(|part| Vec::from_iter(self.scales.iter().map(|scale| scale[part])));
                value = p.with_constant(Binary::Mul, value, &deviations);
                value = p.with_constant(Binary::Add, value, &means);
                Link::None
            }
        };
        Output { value, task: self.truth.task(), link, names: self.names.clone() }
    }
}
