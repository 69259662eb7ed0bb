//! What `graphcam train` prints.

use std::fmt;

use crate::analysis::Metrics;
use crate::chem::Featurizer;
use crate::cli::repeats::Repeated;
use crate::data::Level;
use crate::data::targets::in_words;
use crate::train::{CounterExamples, Settings, Stop, Task};
use crate::wording::{counted, quoted};
use crate::{ModelFile, Result};

/// The figures of one part of the split, under keys such as `test_accuracy`.
pub(super) struct Figures {
    pub key: &'static str,
    pub adjective: &'static str,
    pub examples: usize,
    pub metrics: Metrics,
}

/// The counter-examples of a fit, and how its model does on them.
#[derive(serde::Serialize)]
pub(super) struct Rewired {
    class: String,
    train: usize,
    validation: usize,
    /// Of the `sources`, which are the training graphs of the other classes.
    unbroken: usize,
    sources: usize,
    fooled: Option<f64>,
}

impl Rewired {
    pub fn of(made: &CounterExamples, model: &ModelFile) -> Result<Self> {
        let ([unbroken, sources], fooled) = (made.unbroken, made.fooled(model)?);
        let (train, validation) = (made.trained_on, made.validation.graphs().len());
        Ok(Self { class: made.class.clone(), train, validation, unbroken, sources, fooled })
    }
}

impl fmt::Display for Rewired {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (added, class) = (counted(self.train, "counter-example"), quoted(&self.class));
        write!(f, "rewired    trained on {added} of the class {class}")?;
        if self.unbroken > 0 {
            let (unbroken, sources) = (self.unbroken, counted(self.sources, "graph"));
            write!(f, "; {unbroken} of {sources} had no motif that could be broken")?;
        }
        let Some(fooled) = self.fooled else { return Ok(()) };
        let (fooled, all) = (100.0 * fooled, counted(self.validation, "rewiring"));
        write!(f, "\nfooled     by {fooled:.1}% of {all} of validation graphs")
    }
}

#[derive(serde::Serialize)]
pub(super) struct Report<'a> {
    pub task: Task,
    pub level: Level,
    #[serde(flatten, serialize_with = "by_key")]
    pub parts: Vec<Figures>,
    #[serde(flatten)]
    pub repeated: Option<Repeated>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counter_examples: Option<Rewired>,
    pub epochs: usize,
    pub kept_epoch: usize,
    pub stop: Stop,
    pub seconds_per_epoch: Option<f64>,
    pub split: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub featurizer: Option<Featurizer>,
    pub features: String,
    pub edge_features: Option<String>,
    pub model_bytes: usize,
    pub settings: &'a Settings,
}

fn by_key<S: serde::Serializer>(parts: &[Figures], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(parts.iter().flat_map(|Figures { key, examples, metrics, .. }| {
        let figures: [(_, serde_json::Value); _] = [
            ("accuracy", metrics.accuracy.into()),
            ("balanced_accuracy", metrics.balanced_accuracy.into()),
            ("majority_baseline", metrics.majority_baseline.into()),
            ("auroc", metrics.auroc.into()),
            ("rmse", metrics.rmse.into()),
            ("mean_baseline", metrics.mean_baseline.into()),
            ("beats_baseline", metrics.beats_baseline().into()),
            ("graphs", metrics.graphs.into()),
            ("examples", (*examples).into()),
        ];
        let applies =
            |(name, value): &(_, serde_json::Value)| *name == "accuracy" || !value.is_null();
        figures
            .into_iter()
            .filter(applies)
            .map(move |(name, value)| (format!("{key}_{name}"), value))
    }))
}

impl Report<'_> {
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        // The model is judged by the test, or else by the next best part.
        let judged = self.parts.iter().find(|part| part.examples > 0);
        let shortfall = judged.and_then(|part| part.metrics.shortfall(self.task, &self.of(part)));
        self.repeated.iter().filter_map(Repeated::warning).chain(shortfall)
    }

    /// `40 test graphs`
    fn of(&self, part: &Figures) -> String {
        counted(part.examples, &format!("{} {}", part.adjective, self.level.noun()))
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Settings { architecture, layers, hidden, patience, stop_loss, .. } = *self.settings;
        let (layers, channels) = (counted(layers, "layer"), counted(hidden, "channel"));
        writeln!(f, "model      {architecture}, {layers} of {channels}")?;
        writeln!(f, "task       {} of {}s", in_words(self.task), self.level.noun())?;
        match (self.featurizer, &self.edge_features) {
            (Some(featurizer), _) => {
                write!(f, "features   {featurizer}\nsplit      {}", self.split)
            }
            (None, Some(edges)) => write!(f, "features   {}\nedges      {edges}", self.features),
            (None, None) => write!(f, "features   {}", self.features),
        }?;
        let reason = match self.stop {
            Stop::Patience => format!(", until {} brought no gain", counted(patience, "epoch")),
            Stop::Loss => format!(", until the loss fell below {stop_loss}"),
            Stop::Interrupted => ", until interrupted".to_owned(),
            Stop::Epochs | Stop::Solved => String::new(),
        };
        if self.epochs > 0 {
            write!(f, "\nepochs     {}{reason}; kept epoch {}", self.epochs, self.kept_epoch)?;
        }
        for index in 0..Metrics::default().named(self.task).len() {
            let mut first = true;
            for part in &self.parts {
                let (name, Some(figure)) = part.metrics.named(self.task)[index] else { continue };
                let (examples, context) = (self.of(part), part.metrics.context(name));
                let name = if std::mem::take(&mut first) { name } else { "" };
                write!(f, "\n{name:<10} {figure:.3} on {examples}{context}")?;
            }
        }
        self.counter_examples.iter().try_for_each(|rewired| write!(f, "\n{rewired}"))?;
        let repeats = self.repeated.as_ref().and_then(Repeated::in_words);
        repeats.map_or(Ok(()), |text| write!(f, "\nrepeats    {text}"))
    }
}
