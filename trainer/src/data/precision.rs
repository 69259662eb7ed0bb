//! Columns whose differences are too fine for the 32-bit numbers that models read, as those of Unix
//! times are.

use super::targets::Targets;
use super::value;
use crate::wording::quoted;

/// A range above this share of the values' size holds thousands of 32-bit numbers.
const WIDE: f64 = 1e-3;
/// A standard deviation of up to this many steps leaves a model only a few different values.
const FEW_STEPS: f64 = 16.0;

/// How much one column varies, as it is written and as it is held.
#[derive(Clone, Default)]
pub(super) struct Spread {
    /// The least and the greatest, as written.
    range: Option<[f64; 2]>,
    /// Welford's count, mean and sum of squares, of the rounded numbers.
    moments: [f64; 3],
}

impl Spread {
    /// Whether no further number can make it too fine.
    pub fn is_wide(&self) -> bool {
        self.range.is_some_and(|[least, most]| {
            most - least > (WIDE * least.abs().max(most.abs())).max(f32::MIN_POSITIVE.into())
        })
    }

    pub fn add(&mut self, text: &str) {
        if self.is_wide() {
            return;
        }
        let Some(number) = value::decimal::<f64>(text) else { return };
        let [least, most] = self.range.unwrap_or([number; 2]);
        self.range = Some([least.min(number), most.max(number)]);
        let ([count, mean, squares], held) = (&mut self.moments, f64::from(number as f32));
        let change = held - *mean;
        *count += 1.0;
        *mean += change / *count;
        *squares += change * (held - *mean);
    }

    /// What is lost, if anything is. It goes on from the column's name.
    pub fn loss(&self) -> Option<String> {
        let [least, most] = self.range.filter(|[least, most]| least < most && !self.is_wide())?;
        let [count, mean, squares] = self.moments;
        let (deviation, step) = ((squares / count).sqrt(), mean.abs() * f64::from(f32::EPSILON));
        // The first bound is the one under which training takes a column for a constant.
        let fate = if deviation <= step {
            "only beyond the precision of 32-bit numbers (f32), so training drops it as a constant"
        } else if deviation <= FEW_STEPS * step {
            "barely within the precision of 32-bit numbers (f32), so few of its values stay apart"
        } else {
            return None;
        };
        let [least, most] =
            [least, most].map(|x| format!("{x:?}").trim_end_matches(".0").to_owned());
        let remedy =
            if step > 0.0 { format!("subtract {least} from it") } else { "scale it up".into() };
        Some(format!("varies from {least} to {most}, {fate}; {remedy}"))
    }
}

impl Targets<'_> {
    /// A sentence for each target that is too fine for a regression.
    pub fn too_fine(&self) -> Vec<String> {
        let mut spreads = vec![Spread::default(); self.names().len()];
        for example in 0..self.examples() {
            for (spread, text) in spreads.iter_mut().zip(self.row(example)) {
                spread.add(text.unwrap_or_default());
            }
        }
        let sentence = |(name, spread): (_, Spread)| {
            Some(format!("the target {} {}", quoted(name), spread.loss()?))
        };
        self.names().into_iter().zip(spreads).filter_map(sentence).collect()
    }
}
