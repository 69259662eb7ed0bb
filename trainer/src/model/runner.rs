//! The runtime with a workspace that grows, and errors in the user's own words.

use graphcam_runtime::format::Pooling;
use graphcam_runtime::{Embeddings, Explanation, Model, Prediction, Prepared};

use super::wording::reworded;
use crate::data::{Dataset, Graph};
use crate::{Error, Result};

/// Runs one model on graphs of any size. Each thread needs its own.
#[derive(Clone, Debug)]
pub struct Runner<'m> {
    pub(super) prepared: Prepared<'m>,
    pub(super) workspace: Vec<u32>,
}

impl<'m> Runner<'m> {
    /// A runner for a model that the runtime has loaded.
    pub fn new(model: Model<'m>) -> Self {
        Self { prepared: Prepared::new(model), workspace: Vec::new() }
    }

    pub(crate) fn model(&self) -> &Model<'m> {
        self.prepared.model()
    }

    /// Explains graph `index` of `data`.
    ///
    /// # Errors
    ///
    /// When there is no such graph, its features are not those of the model, or a value overflows.
    pub fn explain(&mut self, data: &Dataset, index: usize) -> Result<Explanation<'_>> {
        self.explain_observed(data, index, &mut |_| {})
    }

    /// [`explain`](Self::explain), with a call to `observer` for the features and after each layer.
    ///
    /// ```
    /// # let model = graphcam::ModelFile::open("../models/ba2grid-gin3.gcam")?;
    /// # let data = graphcam::data::load("ba2grid", &Default::default())?;
    /// let mut widths = Vec::new();
    /// let mut runner = graphcam::Runner::new(model.runtime());
    /// runner.explain_observed(&data, 0, &mut |embeddings| widths.push(embeddings.width()))?;
    /// assert_eq!(widths, [10, 32, 32, 32]);
    /// # Ok::<(), graphcam::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`explain`](Self::explain).
    pub fn explain_observed(
        &mut self,
        data: &Dataset,
        index: usize,
        observer: &mut dyn FnMut(&Embeddings<'_>),
    ) -> Result<Explanation<'_>> {
        self.run(data, index, true, observer)
    }

    /// The logits of [`explain`](Self::explain), without the work of the explanation.
    ///
    /// # Errors
    ///
    /// As [`explain`](Self::explain).
    pub fn predict(&mut self, data: &Dataset, index: usize) -> Result<Prediction<'_>> {
        self.run(data, index, false, &mut |_| {}).map(|result| *result)
    }

    #[inline]
    pub(super) fn run(
        &mut self,
        data: &Dataset,
        index: usize,
        with_cam: bool,
        observer: &mut dyn FnMut(&Embeddings<'_>),
    ) -> Result<Explanation<'_>> {
        let Some(graph) = data.graphs().get(index) else {
            let count = data.graphs().len();
            let message = format!("there is no graph {index} among its {count}, counted from 0");
            return Err(Error::new(message).at(data.origin()));
        };
        self.check_columns(data)?;
        let graph = self.view(graph);
        self.make_room_for(graph).map_err(|error| error.at(data.place(index)))?;
        let result = self.prepared.run(graph, &mut self.workspace, with_cam, observer);
        result.map_err(|error| reworded_at(error, self.prepared.model(), data, index))
    }

    #[inline]
    pub(super) fn check_columns(&self, data: &Dataset) -> Result<()> {
        let (model, own) = (self.prepared.model(), &data.headings);
        if differs(&own.node_columns, || model.column_names())
            || differs(&own.edge_columns, || model.edge_column_names())
        {
            let message = "its columns are not the model's, or not in that order; `ModelFile::arrange` \
                           matches them by name";
            return Err(Error::new(message).at(data.origin()));
        }
        Ok(())
    }

    /// `graph` as the model reads it.
    #[inline]
    pub(super) fn view<'g>(&self, graph: &'g Graph) -> graphcam_runtime::Graph<'g> {
        graph.view_for(self.prepared.model().keeps_parallel_arcs())
    }

    #[inline]
    pub(super) fn make_room_for(&mut self, graph: graphcam_runtime::Graph<'_>) -> Result<()> {
        self.make_room(self.prepared.model().fastest_workspace_words(graph.nodes(), graph.arcs()))
    }

    /// Grows the workspace.
    #[inline]
    pub(super) fn make_room(&mut self, words: usize) -> Result<()> {
        if self.workspace.len() < words {
            self.workspace = bytemuck::try_zeroed_vec(words).map_err(|()| {
                Error::new(format!("it needs {} MB of memory, which is not free", words >> 18))
            })?;
        }
        Ok(())
    }

    /// What a classifier reads of a graph: the pooled embeddings of each layer that it `reads`, side
    /// by side. The explanation comes with them.
    pub(crate) fn pooled(
        &mut self,
        data: &Dataset,
        index: usize,
        pooling: Pooling,
        reads: impl Fn(usize) -> bool,
    ) -> Result<(Vec<f64>, Explanation<'_>)> {
        let mut pooled = Vec::new();
        let result = self.explain_observed(data, index, &mut |embeddings| {
            if reads(embeddings.layer()) {
                let (start, nodes) = (pooled.len(), embeddings.nodes());
                let count = match pooling {
                    Pooling::Sum => 1.0,
                    Pooling::Mean => nodes as f64,
                };
                pooled.resize(start + embeddings.width(), 0.0);
                for node in 0..nodes {
                    let channels = pooled[start..].iter_mut().zip(embeddings.of_node(node));
                    channels.for_each(|(sum, value)| *sum += f64::from(value) / count);
                }
            }
        })?;
        Ok((pooled, result))
    }
}

/// Whether data and model both name their columns, and not alike.
fn differs<'m, Names: Iterator<Item = &'m str>>(
    own: &[String],
    wanted: impl Fn() -> Names,
) -> bool {
    !own.is_empty() && wanted().next().is_some() && !wanted().eq(own)
}

fn reworded_at(
    error: graphcam_runtime::Error,
    model: &Model<'_>,
    data: &Dataset,
    index: usize,
) -> Error {
    Error::new(reworded(error, model, data, index)).at(data.place(index))
}
