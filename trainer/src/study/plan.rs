//! Every fit of a study, spelled out. It holds no path, so a study can move between machines.

use serde::{Deserialize, Serialize};

use crate::train::Settings;
use crate::wording::quoted;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Plan {
    pub title: String,
    pub protocol: Protocol,
    pub seed: u64,
    pub folds: usize,
    /// The share that is held out beside the folds: see [`Protocol`].
    pub held_out: f64,
    /// The mean validation accuracy that a configuration must exceed. It changes no fit.
    pub threshold: f64,
    pub configurations: Vec<Configuration>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Protocol {
    /// Fontanesi et al.: one test set is held out, and each fold of the rest validates once.
    #[default]
    Patterns,
    /// Xu et al.: each fold tests once, and a validation set is held out of the other folds.
    Accuracy,
}

/// One point of a grid on one data set. It is fitted once for each fold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Configuration {
    /// Names its files, and seeds its fits.
    pub id: String,
    pub data: String,
    pub variant: String,
    pub learner: Learner,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Learner {
    Network(Box<Settings>),
    /// The WL subtree kernel, of up to this many rounds.
    Subtree(usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Job<'p> {
    pub configuration: &'p Configuration,
    /// From 0.
    pub fold: usize,
}

impl Plan {
    pub fn jobs_of<'p>(&self, configuration: &'p Configuration) -> impl Iterator<Item = Job<'p>> {
        (0..self.folds).map(move |fold| Job { configuration, fold })
    }

    /// Configurations come in a scrambled order, so that cheap and dear ones mix: shards are then
    /// even, and the time left can be told from the time so far.
    pub fn jobs(&self) -> Vec<Job<'_>> {
        let mut order: Vec<_> = self.configurations.iter().collect();
        order.sort_by_cached_key(|configuration| hash(&configuration.id));
        order.into_iter().flat_map(|configuration| self.jobs_of(configuration)).collect()
    }

    /// Takes over the names of an `earlier` plan's fits, all of which must be in this one too.
    /// Otherwise it tells what differs.
    pub fn extend_from(&mut self, earlier: &Self) -> Result<(), String> {
        for (what, same) in [
            ("protocol", self.protocol == earlier.protocol),
            ("seed", self.seed == earlier.seed),
            ("number of folds", self.folds == earlier.folds),
            ("held-out share", self.held_out == earlier.held_out),
        ] {
            if !same && !earlier.configurations.is_empty() {
                return Err(format!("its {what} differs"));
            }
        }
        for old in &earlier.configurations {
            let Some(new) = self.configurations.iter_mut().find(|new| new.is_like(old)) else {
                let (variant, data) = (quoted(&old.variant), quoted(&old.data));
                return Err(format!("it has settings for {variant} on {data} that this one lacks"));
            };
            new.id.clone_from(&old.id);
        }
        Ok(())
    }
}

impl Configuration {
    pub fn new(data: &str, variant: &str, learner: Learner) -> Self {
        let all = serde_json::to_string(&(data, variant, &learner)).expect("settings are JSON");
        let depth = match &learner {
            Learner::Network(settings) => settings.layers,
            Learner::Subtree(rounds) => *rounds,
        };
        let id = format!("{}-{}-{depth}-{:012x}", slug(data), slug(variant), hash(&all) >> 16);
        Self { id, data: data.into(), variant: variant.into(), learner }
    }

    pub fn settings(&self) -> Option<&Settings> {
        match &self.learner {
            Learner::Network(settings) => Some(settings),
            Learner::Subtree(_) => None,
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        (&self.data, &self.variant, &self.learner) == (&other.data, &other.variant, &other.learner)
    }
}

impl Job<'_> {
    pub fn name(&self) -> String {
        format!("{}-fold{}", self.configuration.id, self.fold + 1)
    }

    /// No two fits start from the same weights, and none depends on which others are run.
    pub fn seed(&self, plan: &Plan) -> u64 {
        hash(format!("{} {}", plan.seed, self.name())) >> 32
    }
}

pub(super) fn hash(bytes: impl AsRef<[u8]>) -> u64 {
    static HASH: crc::Crc<u64> = crc::Crc::<u64>::new(&crc::CRC_64_XZ);
    HASH.checksum(bytes.as_ref())
}

/// What of the user's `name` can be in a file's name on every system.
pub(super) fn slug(name: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' };
    name.chars().take(24).map(plain).collect()
}

/// Each of `items` once, in the order of first appearance.
pub(super) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}
