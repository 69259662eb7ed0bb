//! Storing graphs with their results in a model, for `Model::self_test` to check on a device.

use graphcam_runtime::format::tag;

use super::peer::Packed;
use crate::data::Dataset;
use crate::{ModelFile, Result};

/// `model` with a self-test of these `graphs` of `data`, in place of any that it had. With no
/// graphs it has none.
///
/// ```
/// use graphcam::{ModelFile, data, device};
///
/// let model = ModelFile::open("../models/ba2grid-gin3.gcam")?;
/// let data = data::load("ba2grid", &data::ReadOptions::default())?;
/// let checked = device::with_self_test(&model, &data, &[0, 1])?;
/// assert_eq!(checked.runtime().self_test(&mut [0; 8192]), Ok(2));
/// # Ok::<(), graphcam::Error>(())
/// ```
///
/// # Errors
///
/// When a graph does not exist, or the model cannot explain it.
pub fn with_self_test(model: &ModelFile, data: &Dataset, graphs: &[usize]) -> Result<ModelFile> {
    let (runtime, mut runner, mut words) = (model.runtime(), model.runner(), Vec::new());
    for &index in graphs {
        let result = runner.explain(data, index)?;
        words.extend(Packed::new(&runtime, &data.graphs()[index]).words);
        words.extend(result.logits().iter().chain(result.all_cam()).map(|value| value.to_bits()));
    }
    model.with_section(tag::SELF_TEST, (!words.is_empty()).then(|| bytemuck::cast_slice(&words)))
}

/// Up to `count` graphs that suit a self-test: the smallest of each class in turn, since they cost
/// the least flash, RAM and time at boot. Graphs without an edge test little, and come last.
pub(crate) fn choose_for_self_test(data: &Dataset, count: usize) -> Vec<usize> {
    let graphs = data.graphs();
    let mut order: Vec<_> = (0..graphs.len()).collect();
    order.sort_by_key(|&index| {
        (graphs[index].arcs() == 0, graphs[index].nodes(), graphs[index].arcs())
    });
    let mut seen = std::collections::HashMap::new();
    let mut turns: Vec<_> = (order.into_iter())
        .map(|index| {
            (*seen.entry(graphs[index].class()).and_modify(|turn| *turn += 1).or_insert(0), index)
        })
        .collect();
    turns.sort_by_key(|&(turn, index): &(usize, _)| (graphs[index].arcs() == 0, turn));
    turns.into_iter().take(count).map(|(_, index)| index).collect()
}

/// What a model's self-test holds.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub(crate) struct SelfTestSize {
    pub graphs: usize,
    /// What its largest graph needs.
    pub workspace_bytes: usize,
}

impl SelfTestSize {
    /// `None` unless the model has a readable self-test.
    pub fn of(model: &ModelFile) -> Option<Self> {
        let (model, mut words) = (model.runtime(), 0);
        let graphs = model.each_self_test(|_, graph, _| {
            words = model.workspace_words(graph.nodes(), graph.arcs()).max(words);
            Ok(())
        });
        Some(Self { graphs: graphs.ok()?, workspace_bytes: 4 * words })
    }
}

impl std::fmt::Display for SelfTestSize {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let graphs = crate::wording::counted(self.graphs, "graph");
        write!(f, "{graphs}, in {} bytes of workspace", self.workspace_bytes)
    }
}
