//! What `graphcam train` prints.

use std::fmt;

use crate::analysis::Metrics;
use crate::data::Level;
use crate::data::targets::in_words;
use crate::train::{Settings, Stop, Task};
use crate::wording::counted;

/// The figures of one part of the split, under keys such as `test_accuracy`.
pub(super) struct Figures {
    pub key: &'static str,
    pub adjective: &'static str,
    pub examples: usize,
    pub metrics: Metrics,
}

#[derive(serde::Serialize)]
pub(super) struct Report<'a> {
    pub task: Task,
    pub level: Level,
    #[serde(flatten, serialize_with = "by_key")]
    pub parts: Vec<Figures>,
    pub epochs: usize,
    pub kept_epoch: usize,
    pub stop: Stop,
    pub seconds_per_epoch: Option<f64>,
    pub features: String,
    pub edge_features: Option<String>,
    pub model_bytes: usize,
    pub settings: &'a Settings,
}

fn by_key<S: serde::Serializer>(parts: &[Figures], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(parts.iter().flat_map(|Figures { key, examples, metrics, .. }| {
        let figures: [(_, serde_json::Value); _] = [
            ("accuracy", metrics.accuracy.into()),
            ("auroc", metrics.auroc.into()),
            ("rmse", metrics.rmse.into()),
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

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Settings { architecture, layers, hidden, patience, stop_loss, .. } = *self.settings;
        let (layers, channels) = (counted(layers, "layer"), counted(hidden, "channel"));
        writeln!(f, "model      {architecture}, {layers} of {channels}")?;
        writeln!(f, "task       {} of {}s", in_words(self.task), self.level.noun())?;
        write!(f, "features   {}", self.features)?;
        if let Some(edges) = &self.edge_features {
            write!(f, "\nedges      {edges}")?;
        }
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
            for Figures { adjective, examples, metrics, .. } in &self.parts {
                let (name, Some(figure)) = metrics.named(self.task)[index] else { continue };
                let name = if std::mem::take(&mut first) { name } else { "" };
                let examples = counted(*examples, &format!("{adjective} {}", self.level.noun()));
                write!(f, "\n{name:<10} {figure:.3} on {examples}")?;
            }
        }
        Ok(())
    }
}
