//! nalgebra views of attributes and CAM. Their names carry nalgebra's version, so that a later
//! one can be offered beside it.

use nalgebra::DMatrixView;

use crate::{Explanation, Graph};

impl<'a> Graph<'a> {
    /// The attributes with a column for each node.
    pub fn attributes_nalgebra_0_35(&self) -> DMatrixView<'a, f32> {
        let rows = self.attributes().len().checked_div(self.nodes()).unwrap_or(0);
        DMatrixView::from_slice(self.attributes(), rows, self.nodes())
    }
}

impl<'w> Explanation<'w> {
    /// CAM with a row for each node and a column for each class.
    ///
    /// ```
    /// # use graphcam_runtime::{Graph, Label, Model, include_model};
    /// # let model = Model::from_bytes(include_model!("../testdata/tiny.gcam"))?;
    /// # let labels = ["C", "O", "C"].map(Label::named);
    /// # let graph = Graph::new(&[0, 1, 2, 2], &[1, 0])?.with_labels(&labels);
    /// # let mut workspace = [0; 256];
    /// let result = model.explain(graph, &mut workspace)?;
    /// assert_eq!(result.cam_nalgebra_0_35()[(2, 1)], result.cam(1)[2]);
    /// # Ok::<(), graphcam_runtime::Error>(())
    /// ```
    pub fn cam_nalgebra_0_35(&self) -> DMatrixView<'w, f32> {
        DMatrixView::from_slice(self.cam, self.nodes, self.offsets.len())
    }
}
