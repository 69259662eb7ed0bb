//! Graphs with their expected results, carried by the model.
//!
//! The section is a run of 32-bit words: for each graph its packed form, then the bits of its
//! logits and of its CAM. `docs/protocol.md` specifies them.

use bytemuck::try_cast_slice;

use crate::format::tag;
use crate::graph::take_words;
use crate::{Error, Graph, Model};

impl Model<'_> {
    /// Explains the graphs that `graphcam self-test` stored in the model, and compares every bit
    /// with what the host computed. Returns the number of graphs.
    ///
    /// ```
    /// use graphcam_runtime::{Error, Model, include_model};
    ///
    /// let checked = Model::from_bytes(include_model!("../testdata/tiny-self-test.gcam"))?;
    /// assert_eq!(checked.self_test(&mut [0; 256]), Ok(2));
    /// let plain = Model::from_bytes(include_model!("../testdata/tiny.gcam"))?;
    /// assert_eq!(plain.self_test(&mut [0; 256]), Err(Error::NoSelfTest));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// When the model carries no self-test, one of its graphs does not fit `workspace`, or a
    /// result differs.
    pub fn self_test(&self, workspace: &mut [u32]) -> Result<usize, Error> {
        self.each_self_test(|index, graph, expected| match self.explain(graph, workspace) {
            Ok(result) => {
                let found = result.logits().iter().chain(result.all_cam());
                let same = found.map(|value| value.to_bits()).eq(expected.iter().copied());
                if same { Ok(()) } else { Err(Error::SelfTestFailed { graph: index }) }
            }
            // The host's result was finite.
            Err(Error::NonFiniteResult { .. }) => Err(Error::SelfTestFailed { graph: index }),
            Err(error) => Err(error),
        })
    }

    /// Calls `visit` with each graph's index, the graph and its expected bits, and counts them.
    #[doc(hidden)]
    pub fn each_self_test(
        &self,
        mut visit: impl FnMut(usize, Graph<'_>, &[u32]) -> Result<(), Error>,
    ) -> Result<usize, Error> {
        let section = self.section(tag::SELF_TEST).filter(|section| !section.is_empty());
        let mut words: &[u32] =
            try_cast_slice(section.ok_or(Error::NoSelfTest)?).map_err(|_| Error::Malformed)?;
        let mut count = 0;
        while !words.is_empty() {
            let graph = Graph::unpack_form(&mut words, self.keeps_parallel_arcs())?;
            let rows = graph.nodes() + usize::from(!self.is_node_level());
            let expected = take_words(&mut words, self.classes().saturating_mul(rows))?;
            visit(count, graph, expected)?;
            count += 1;
        }
        Ok(count)
    }
}
