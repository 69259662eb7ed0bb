//! The inputs that are unlike those of training.

use graphcam_protocol::Status;
use graphcam_runtime::{Outlier, OutlierKind};

use crate::graph::GraphcamGraph;
use crate::model::GraphcamModel;
use crate::pointers::{output, outputs, status, value};

/// What is wrong with an input. Later releases may add values.
#[repr(i32)]
pub enum GraphcamOutlierKind {
    /// An attribute of a node is out of range.
    NodeAttribute = 0,
    /// An attribute of an arc is.
    EdgeAttribute = 1,
    /// The weight of an arc is.
    EdgeWeight = 2,
    /// All attributes of a node are equal, as those of a dead sensor are. In training none were.
    FlatNode = 3,
}

/// An input that is unlike those of training.
#[repr(C)]
pub struct GraphcamOutlier {
    /// What is wrong, and whether with a node or with an arc.
    pub kind: GraphcamOutlierKind,
    /// That node, or that arc's place among all neighbour lists.
    pub index: usize,
    /// Which of its attributes; 0 for a weight, and for a flat node.
    pub column: usize,
    /// The raw value.
    pub value: f32,
    /// The lowest value that the column may have.
    pub low: f32,
    /// The highest.
    pub high: f32,
}

/// Sets `count` to the number of inputs of `graph` that are unlike those of training, and writes the
/// first `capacity` of them to `outliers`. There are none if the model carries no ranges.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn graphcam_find_outliers(
    model: *const GraphcamModel,
    graph: *const GraphcamGraph,
    outliers: *mut GraphcamOutlier,
    capacity: usize,
    count: *mut usize,
) -> Status {
    status(|| {
        // SAFETY: by the header's contract.
        let (count, model, graph, places) = unsafe {
            (output(count)?.write(0), value(model)?, *value(graph)?, outputs(outliers, capacity)?)
        };
        model.outliers(graph).for_each(|Outlier { kind, index, column, value, range, .. }| {
            let kind = match kind {
                OutlierKind::EdgeAttribute => GraphcamOutlierKind::EdgeAttribute,
                OutlierKind::EdgeWeight => GraphcamOutlierKind::EdgeWeight,
                OutlierKind::FlatNode => GraphcamOutlierKind::FlatNode,
                _ => GraphcamOutlierKind::NodeAttribute,
            };
            if let Some(place) = places.get_mut(*count) {
                let [low, high] = range;
                place.write(GraphcamOutlier { kind, index, column, value, low, high });
            }
            *count += 1;
        });
        Ok(())
    })
}
