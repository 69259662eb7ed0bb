//! Many graphs a call: each distinct neighbourhood is computed once across all of them.

use graphcam_runtime::{Explanation, Prediction};
use rayon::prelude::*;

use super::runner::Runner;
use crate::data::Dataset;
use crate::{Error, Result};

/// The most graphs that a core takes at a time. More share little more.
const GRAPHS: usize = 256;

/// A batch whose workspace would pass 128 MB is cut into several.
const MOST_WORDS: usize = 1 << 25;

impl Runner<'_> {
    /// Explains these `graphs` of `data`, and gives what `each` makes of every result, in order. Its
    /// first argument is the place in `graphs`.
    ///
    /// The results are those of [`explain`](Self::explain), bit for bit, and so are the errors: one
    /// graph's fault costs no other its result. Where nodes are alike, as in molecules, it is several
    /// times as fast. Nothing is kept from one call to the next.
    ///
    /// ```
    /// # let model = graphcam::ModelFile::open("../models/ba2grid-gin3.gcam")?;
    /// # let data = graphcam::data::load("ba2grid", &Default::default())?;
    /// let mut runner = model.runner();
    /// let cams = runner.explain_batch(&data, &[4, 7], |_, result| Ok(result?.cam(1).to_vec()));
    /// let cams = cams.into_iter().collect::<graphcam::Result<Vec<_>>>()?;
    /// assert_eq!(cams[1], runner.explain(&data, 7)?.cam(1));
    /// # Ok::<(), graphcam::Error>(())
    /// ```
    pub fn explain_batch<T>(
        &mut self,
        data: &Dataset,
        graphs: &[usize],
        each: impl FnMut(usize, Result<Explanation<'_>>) -> T,
    ) -> Vec<T> {
        self.batch(data, graphs, true, each)
    }

    /// [`explain_batch`](Self::explain_batch) for the results of [`predict`](Self::predict).
    pub fn predict_batch<T>(
        &mut self,
        data: &Dataset,
        graphs: &[usize],
        mut each: impl FnMut(usize, Result<Prediction<'_>>) -> T,
    ) -> Vec<T> {
        self.batch(data, graphs, false, |place, result| each(place, result.map(|result| *result)))
    }

    /// The same for a few parts of a graph that the model has read.
    pub(crate) fn predict_views<T>(
        &mut self,
        views: &[graphcam_runtime::Graph<'_>],
        mut each: impl FnMut(usize, Prediction<'_>) -> T,
    ) -> Result<Vec<T>> {
        let nodes = views.iter().map(graphcam_runtime::Graph::nodes).sum();
        let arcs = views.iter().map(graphcam_runtime::Graph::arcs).sum();
        if views.len() > 1 {
            self.make_room(self.prepared.workspace_words(views.len(), nodes, arcs))?;
            if let Some(all) = self.prepared.run_all(views, &mut self.workspace, false) {
                return Ok((0..).map_while(|place| Some(each(place, *all.get(place)?))).collect());
            }
        }
        let alone = |(place, &view)| {
            self.make_room_for(view)?;
            let result = self.prepared.run(view, &mut self.workspace, false, &mut |_| {});
            Ok(each(place, *result.map_err(Error::new)?))
        };
        views.iter().enumerate().map(alone).collect()
    }

    fn batch<T>(
        &mut self,
        data: &Dataset,
        mut graphs: &[usize],
        with_cam: bool,
        mut each: impl FnMut(usize, Result<Explanation<'_>>) -> T,
    ) -> Vec<T> {
        let mut done = Vec::with_capacity(graphs.len());
        while !graphs.is_empty() {
            let (views, words) = self.first_that_fit(data, graphs);
            let part = graphs.split_off(..views.len().max(1)).unwrap_or_default();
            let is_ready = views.len() > 1 && self.make_room(words).is_ok();
            let Self { prepared, workspace } = self;
            match is_ready.then(|| prepared.run_all(&views, workspace, with_cam)).flatten() {
                Some(results) => {
                    for result in (0..).map_while(|graph| results.get(graph)) {
                        done.push(each(done.len(), Ok(result)));
                    }
                }
                None => {
                    for &graph in part {
                        done.push(each(done.len(), self.run(data, graph, with_cam, &mut |_| {})));
                    }
                }
            }
        }
        done
    }

    /// The first of `graphs` as the model reads them, and the words of their workspace.
    fn first_that_fit<'d>(
        &self,
        data: &'d Dataset,
        graphs: &[usize],
    ) -> (Vec<graphcam_runtime::Graph<'d>>, usize) {
        let (mut views, mut sizes, mut words) = (Vec::new(), [0; 2], 0);
        if graphs.len() > 1 && self.check_columns(data).is_ok() {
            views.reserve(graphs.len().min(GRAPHS));
            for graph in graphs.iter().map_while(|&index| data.graphs().get(index)) {
                let view = self.view(graph);
                sizes = [sizes[0] + view.nodes(), sizes[1] + view.arcs()];
                match self.prepared.workspace_words(views.len() + 1, sizes[0], sizes[1]) {
                    more @ ..=MOST_WORDS => words = more,
                    _ => break,
                }
                views.push(view);
            }
        }
        (views, words)
    }

    /// Shares `items` out among all cores as batches, each with a runner like this one. What `work`
    /// gives keeps its order. It is told the place of its first item.
    #[doc(hidden)]
    pub fn on_all_cores<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&mut Self, usize, &[I]) -> Vec<T> + Sync,
    ) -> Vec<T> {
        let length = items.len().div_ceil(rayon::current_num_threads()).clamp(1, GRAPHS);
        let batches = items.par_chunks(length).enumerate();
        let run = |runner: &mut Self, (number, batch)| work(runner, number * length, batch);
        batches.map_init(|| self.clone(), run).flatten_iter().collect()
    }
}
