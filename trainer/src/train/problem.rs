//! One fit's checked inputs.

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::encoding;
use super::goal::Goal;
use super::progress::Work;
use super::settings::Settings;
use super::split::Split;
use crate::architectures::{Design, Draft, Encoding};
use crate::data::examples::Group;
use crate::data::targets::Targets;
use crate::data::{Dataset, Graph};
use crate::{MatrixNorm, Provenance, Result, TestSplit};

pub(super) struct Problem<'d, 'a> {
    pub data: &'d Dataset,
    pub settings: &'a Settings,
    pub split: &'a Split,
    pub goal: Goal,
    pub encoding: Encoding,
    /// Any thread may tell it how far the work is.
    pub watcher: &'a (dyn Fn(Work) + Sync),
    design: Design,
    /// Those that hold a training example.
    pub graphs: Vec<&'d Graph>,
}

/// Each use of randomness has its own stream, so that turning one on leaves the others as they were.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "torch"), allow(dead_code))]
pub(super) enum Stream {
    Start = 1,
    Order,
    Dropout,
    Rewiring,
}

impl<'d, 'a> Problem<'d, 'a> {
    pub fn new(data: &'d Dataset, settings: &'a Settings, split: &'a Split) -> Result<Self> {
        settings.check()?;
        let goal = Goal::new(&Targets::of(data)?, settings, split)?;
        let groups = Group::all(data, &split.train);
        let graphs: Vec<_> = groups.iter().map(|group| &data.graphs()[group.graph]).collect();
        let encoding = encoding::choose(data, &graphs, settings)?;
        let design = settings.design();
        Ok(Self { data, settings, split, goal, encoding, watcher: &|_| {}, design, graphs })
    }

    pub fn random(&self, stream: Stream) -> ChaCha8Rng {
        let mut random = ChaCha8Rng::seed_from_u64(self.settings.seed);
        random.set_stream(stream as u64);
        random
    }

    /// The input and the layers, with their first weights.
    pub fn body(&self) -> Result<Draft<'_>> {
        let (architecture, random) = (self.settings.architecture, self.random(Stream::Start));
        let mut draft = Draft::new(&self.design, &self.encoding, self.graphs.clone(), random);
        draft.body(&architecture.to_string(), architecture.definition())?;
        Ok(draft)
    }

    /// The whole model, with its first weights.
    #[cfg_attr(not(feature = "torch"), allow(dead_code))]
    pub fn untrained(&self) -> Result<(crate::program::Program, crate::architectures::Ledger)> {
        let mut draft = self.body()?;
        let read = draft.readout(self.data.level);
        let head = draft.head(read, self.goal.names.len());
        let output = self.goal.output(&mut draft, head);
        draft.finish(output)
    }

    pub fn provenance(&self, norms: Vec<Vec<MatrixNorm>>) -> Provenance {
        let test = &self.split.test;
        let elements = BTreeSet::from_iter(self.graphs.iter().flat_map(|graph| graph.elements()));
        Provenance {
            featurizer: self.data.featurizer(),
            elements: elements.into_iter().map(|&symbol| symbol.into()).collect(),
            origin: format!("trained on {}", self.data.name()),
            seed: Some(self.settings.seed),
            split: (!test.is_empty()).then(|| TestSplit::new(self.data, test)),
            log: self.data.headings.log.clone(),
            keys: self.data.headings.keys.clone(),
            norms,
            ..Provenance::default()
        }
    }
}
