//! What `train` and `eval` say of test examples that training has met.

use crate::analysis::{Overlap, Repeats, measure};
use crate::data::Dataset;
use crate::{ModelFile, Result};

#[derive(serde::Serialize)]
pub(super) struct Repeated {
    test_repeats: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    accuracy_without_repeats: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rmse_without_repeats: Option<f64>,
    #[serde(skip)]
    tested: usize,
    #[serde(skip)]
    noun: &'static str,
}

impl Repeated {
    /// `None` without any `test` example.
    pub fn of(
        model: &ModelFile,
        data: &Dataset,
        test: &[usize],
        seen: &[usize],
    ) -> Result<Option<Self>> {
        if test.is_empty() {
            return Ok(None);
        }
        let new = Repeats::of(data).new_among(test, seen);
        let some_of_each = (1..test.len()).contains(&new.len());
        let rest =
            some_of_each.then(|| measure(model, data, &new)).transpose()?.unwrap_or_default();
        Ok(Some(Self {
            test_repeats: test.len() - new.len(),
            accuracy_without_repeats: rest.accuracy,
            rmse_without_repeats: rest.rmse,
            tested: test.len(),
            noun: data.level.noun(),
        }))
    }

    fn overlap(&self) -> Overlap {
        Overlap { repeated: self.test_repeats, tested: self.tested }
    }

    /// `None` without any repeat.
    pub fn in_words(&self) -> Option<String> {
        let figures =
            [("accuracy", self.accuracy_without_repeats), ("RMSE", self.rmse_without_repeats)];
        let rest = figures.into_iter().find_map(|(name, figure)| {
            Some(format!(
                "; {name} {:.3} on the other {}",
                figure?,
                self.tested - self.test_repeats
            ))
        });
        (self.test_repeats > 0)
            .then(|| self.overlap().sentence(self.noun) + &rest.unwrap_or_default())
    }

    pub fn warning(&self) -> Option<String> {
        let remedy = ", or keep them together with --split group:KEY";
        self.overlap().warning(self.noun).map(|text| text + remedy)
    }
}
