//! What a decision rests on: one output less its rival.

use graphcam_runtime::Task;

use super::decisions::highest;
use crate::{Error, Result};

/// The output that is explained, and the class that it is held against. Adding one number to all
/// logits changes no decision, so a logit's own shares need not say why its class won.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contrast {
    /// A class, label or target.
    pub class: usize,
    /// A label, a target and the only output of a model have no rival.
    pub versus: Option<usize>,
}

impl Contrast {
    /// By default `class` has the highest of the `logits`, and `versus` the highest of the others.
    /// No class is held against itself, so that default also stands in for a `versus` that wins.
    pub fn of(task: Task, logits: &[f32], class: Option<usize>, versus: Option<usize>) -> Self {
        let class = class.unwrap_or_else(|| highest(logits));
        let others = (0..logits.len()).filter(|&other| other != class && task == Task::Classify);
        let best =
            others.reduce(|best, next| if logits[next] > logits[best] { next } else { best });
        Self { class, versus: best.and(versus).filter(|&versus| versus != class).or(best) }
    }

    /// Fails unless a model with so many `outputs` can be asked about `class` against `versus`.
    pub(crate) fn check(
        task: Task,
        outputs: usize,
        class: Option<usize>,
        versus: Option<usize>,
    ) -> Result<()> {
        if let Some(wrong) = class.into_iter().chain(versus).find(|&number| number >= outputs) {
            let last = outputs - 1;
            Err(Error::new(format!("the model has no class {wrong}; choose 0 to {last}")))
        } else if versus.is_some() && (task != Task::Classify || outputs == 1) {
            Err(Error::new(
                "the model's outputs do not compete, so none is another's rival; name no versus",
            ))
        } else if versus.is_some() && versus == class {
            Err(Error::new("a class cannot be held against itself; name another as versus"))
        } else {
            Ok(())
        }
    }

    /// The same output without its rival.
    pub(crate) fn alone(self) -> Self {
        Self { versus: None, ..self }
    }

    /// The class's number less its rival's. Of logits, that is the margin.
    pub fn of_row(self, by_output: &[f32]) -> f32 {
        self.versus
            .map_or(by_output[self.class], |versus| by_output[self.class] - by_output[versus])
    }

    /// The same for each place of the lists that `of_output` gives.
    pub fn of_lists<'a>(self, of_output: impl Fn(usize) -> &'a [f32]) -> Vec<f32> {
        let own = of_output(self.class).iter();
        match self.versus {
            Some(versus) => own.zip(of_output(versus)).map(|(own, rival)| own - rival).collect(),
            None => own.copied().collect(),
        }
    }
}
