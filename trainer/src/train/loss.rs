//! The loss of each task, and its slopes. Missing values add nothing.
//!
//! ```text
//! classes      w_y ( ln Σ exp z − z_y )                  over Σ w_y
//! labels       w y softplus(−z) + (1 − y) softplus(z)    over the number of values
//! regression   ( (z − y) / σ )²                          over the number of values
//! ```

use super::goal::Goal;
use super::progress::Score;
use crate::analysis::{Decisions, highest};
use crate::data::targets::Truth;

/// Sums up a [`Score`].
#[derive(Default)]
pub(super) struct Tally {
    loss: f64,
    weight: f64,
    decisions: Decisions,
}

impl Tally {
    /// Adds a row of `logits` for each example, and gives the slope of their mean loss by each.
    pub fn add(&mut self, goal: &Goal, examples: &[usize], logits: &[f32]) -> Vec<f32> {
        let (width, before) = (goal.names.len(), self.weight);
        let mut slopes = vec![0.0; logits.len()];
        for ((logits, slopes), &example) in
            logits.chunks(width).zip(slopes.chunks_mut(width)).zip(examples)
        {
            let values =
                (0..width).map(|output| (output, goal.truth.value(example, output, width)));
            let known = values.filter(|(_, value)| !value.is_nan());
            match &goal.truth {
                Truth::Classes(classes) => {
                    let Some(class) = classes[example] else { continue };
                    let chosen = highest(logits);
                    let (weight, highest) = (goal.class_weights[class], logits[chosen]);
                    let total: f32 = logits.iter().map(|logit| (logit - highest).exp()).sum();
                    known.for_each(|(k, y)| {
                        slopes[k] = weight * ((logits[k] - highest).exp() / total - y)
                    });
                    self.count(weight * (total.ln() + (highest - logits[class])), weight);
                    self.decisions.add_class(class, chosen);
                }
                Truth::Marks(_) => known.for_each(|(k, y)| {
                    let (weight, sign) =
                        if y == 1.0 { (goal.class_weights[k], -1.0) } else { (1.0, 1.0) };
                    let z = sign * logits[k];
                    slopes[k] = sign * weight / (1.0 + (-z).exp());
                    let softplus = z.max(0.0) + (-z.abs()).exp().ln_1p();
                    self.count(weight * softplus, 1.0);
                    self.decisions.add_label(k, y, logits[k]);
                }),
                Truth::Numbers(_) => known.for_each(|(k, y)| {
                    let deviation = goal.scales[k][1];
                    let error = (logits[k] - y) / deviation;
                    slopes[k] = 2.0 * error / deviation;
                    self.count(error * error, 1.0);
                }),
            }
        }
        let weight = (self.weight - before) as f32;
        slopes.iter_mut().for_each(|slope| *slope /= weight);
        slopes
    }

    fn count(&mut self, loss: f32, weight: f32) {
        self.loss += f64::from(loss);
        self.weight += f64::from(weight);
    }

    pub fn score(&self) -> Score {
        Score {
            loss: self.loss / self.weight,
            accuracy: self.decisions.accuracy().unwrap_or(f64::NAN),
            balanced_accuracy: self.decisions.balanced_accuracy(),
            auroc: None,
        }
    }
}
