//! Which graphs calibrate an integer model, and which are kept back to compare it on.

use crate::ModelFile;
use crate::analysis::test_graphs;
use crate::data::Dataset;

/// Graphs of a data set, in ascending order. Each is in one of the two lists.
pub(crate) struct CalibrationSplit {
    pub calibration: Vec<usize>,
    /// Those that training held out: none, unless the model records a split of this very data.
    pub test: Vec<usize>,
}

impl CalibrationSplit {
    pub fn of(model: &ModelFile, data: &Dataset) -> Self {
        let test = test_graphs(model, data).unwrap_or_default();
        let mut calibration: Vec<_> = (0..data.graphs().len()).collect();
        calibration.retain(|graph| test.binary_search(graph).is_err());
        Self { calibration, test }
    }
}
