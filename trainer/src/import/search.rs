//! With a check: the reading that passes it, or the flags under which one would.

use std::path::Path;

use rayon::prelude::*;

use super::check::{Check, Comparison, TOLERANCE};
use super::doubt::{Doubt, FROM_TORCH};
use super::modules::Modules;
use super::reading::{Reading, Request};
use super::respell::{self, Spelling};
use super::settings::Settings;
use super::tensors::Tensors;
use super::{lookalikes, variations};
use crate::{Error, Result};

/// A reading that has passed.
pub(super) struct Confirmed {
    pub reading: Reading,
    pub check: Check,
    pub largest_error: f64,
}

/// The modules of one spelling, and the check as it fits them.
struct Candidate {
    spelling: Spelling,
    modules: Modules,
    check: Check,
}

pub(super) struct Search<'a> {
    pub request: Request<'a>,
    pub given: &'a Settings,
    pub weights: &'a Path,
    pub check: &'a Path,
}

impl Search<'_> {
    /// What a flag can say is the user's to say. What none can, the check chooses.
    pub fn run(&self, tensors: &Tensors) -> Result<Confirmed> {
        let (mut lead, failure);
        lead = "under these flags its logits are not PyTorch Geometric's; nothing was written."
            .to_owned();
        match self.request.usual(tensors.clone(), self.given.clone()) {
            Ok(reading) => {
                let (modules, check) = (&reading.modules, self.open(&reading.modules)?);
                let found = check.compare(&self.request.assembly(modules, self.given)?)?;
                if found.error <= TOLERANCE {
                    return Ok(Confirmed { reading, check, largest_error: found.error });
                }
                lead = difference(&found, modules);
                let others = variations::flags(modules, self.given);
                if let Some((_, fitting)) = self.closest(modules, &check, others) {
                    return Err(self.hint(&lead, &fitting));
                }
                failure = Error::difference(format!("{lead}\n{}", suspects(&reading, &check)));
            }
            Err(refusal) => failure = refusal.at(self.weights.display()),
        }

        let mut tried = Vec::new();
        for spelling in respell::all(tensors, &self.request.options.order) {
            let Ok(modules) = self.request.modules(&spelling.tensors) else { continue };
            let check = match self.open(&modules) {
                Ok(check) => check,
                // The user's own names fit no check, so they are what is to be mended.
                Err(_) if spelling.meanings.is_empty() || failure.is_difference() => continue,
                Err(error) => return Err(error),
            };
            let layouts = variations::layouts(&modules, self.given, check.may_be_sigmoid());
            if let Some((largest_error, settings)) = self.closest(&modules, &check, layouts) {
                let Spelling { tensors, meanings } = spelling;
                let departures = [meanings, modules.departures(&settings)].concat();
                let reading = Reading { modules, tensors, settings, departures };
                return Ok(Confirmed { reading, check, largest_error });
            }
            tried.push(Candidate { spelling, modules, check });
        }
        for Candidate { modules, check, .. } in &tried {
            let layouts = variations::layouts(modules, self.given, check.may_be_sigmoid());
            let others = variations::common_flags(modules, layouts);
            if let Some((_, fitting)) = self.closest(modules, check, others) {
                return Err(self.hint(&lead, &fitting));
            }
        }
        let other = tried.iter().find_map(|candidate| candidate.spelling.meanings.first());
        Err(match other.filter(|_| !failure.is_difference()) {
            Some(meaning) => Error::new(format!("{failure}\nThe check fails on \"{meaning}\"")),
            None => failure,
        })
    }

    fn open(&self, modules: &Modules) -> Result<Check> {
        Check::open(self.check, modules.widths()[0], modules.head.outputs())
    }

    /// Of those of `all` that pass, the closest, with its error; of equals, the first.
    fn closest(
        &self,
        modules: &Modules,
        check: &Check,
        all: Vec<Settings>,
    ) -> Option<(f64, Settings)> {
        let passing = all.into_par_iter().filter_map(|settings| {
            let error = check.compare(&self.request.assembly(modules, &settings).ok()?).ok()?.error;
            (error <= TOLERANCE).then_some((error, settings))
        });
        passing.collect::<Vec<_>>().into_iter().min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn hint(&self, lead: &str, fitting: &Settings) -> Error {
        let (given, flags) = (self.given.flags(), fitting.flags());
        let change = if flags.is_empty() {
            format!("without {}", given.join(" "))
        } else if given.iter().all(|given| flags.contains(given)) {
            format!("with {}", flags.join(" "))
        } else {
            format!("with {} in place of {}", flags.join(" "), given.join(" "))
        };
        Error::difference(format!("{lead}\nThe check passes {change}"))
    }
}

fn difference(found: &Comparison, modules: &Modules) -> String {
    format!(
        "the logits of check graph {} are {:.6?}, but PyTorch Geometric's are {:.6?}; nothing was \
         written.\nThe modules were run as {}.",
        found.graph,
        found.ours,
        found.theirs,
        modules.order().join(", ")
    )
}

/// What may be wrong when nothing passes.
fn suspects(Reading { modules, tensors, settings, .. }: &Reading, check: &Check) -> String {
    let doubts = lookalikes::doubts(modules, tensors, settings).into_iter();
    let doubts = doubts.map(|(Doubt::Open(text) | Doubt::Against(text))| text);
    let lines: Vec<_> = modules.assumptions(settings).into_iter().chain(doubts).collect();
    format!(
        "No other flags that were tried fit either. Were the logits saved after model.eval(), from \
         these weights{}? If so, one of these assumptions is wrong, and {FROM_TORCH}:\n  - {}",
        if check.are_fractions() { ", and before any sigmoid" } else { "" },
        lines.join("\n  - ")
    )
}
