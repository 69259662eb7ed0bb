//! The options of Shapley values.

use crate::analysis::{Method, Question};
use crate::{Error, Result};

#[derive(clap::Args)]
pub(super) struct Sampling {
    /// The random orders that Shapley values are a mean over [default: 256]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(4..=1_000_000))]
    samples: Option<u32>,
    /// Decides those orders [default: 0]
    #[arg(long)]
    seed: Option<u64>,
}

impl Sampling {
    /// A question with these, for the first of `methods`.
    pub fn question(&self, methods: &[Method]) -> Result<Question> {
        if (self.samples.is_some() || self.seed.is_some()) && !methods.contains(&Method::Shapley) {
            return Err(Error::new("only Shapley values are sampled; add --method shapley"));
        }
        let default = Question::default();
        Ok(Question {
            method: methods.first().copied(),
            samples: self.samples.map_or(default.samples, |samples| samples as usize),
            seed: self.seed.unwrap_or(default.seed),
            ..default
        })
    }
}
