//! The plan of a version 2 model, read in place.

use bytemuck::checked::{self, CheckedBitPattern, CheckedCastError};

use crate::error::{At, Fault};
use crate::format::{PlanRecord, StageRecord, Step, plan};
use crate::tensor::Tensors;
use crate::{Error, Graph, Label};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan<'a> {
    pub record: &'a PlanRecord,
    pub stages: &'a [StageRecord],
    pub steps: &'a [Step],
}

fn cast<T: CheckedBitPattern>(bytes: Option<&[u8]>) -> Result<&[T], Error> {
    checked::try_cast_slice(bytes.ok_or(Error::Malformed)?).map_err(|error| match error {
        CheckedCastError::InvalidBitPattern => Error::UnknownContent,
        CheckedCastError::PodCastError(_) => Error::Malformed,
    })
}

impl<'a> Plan<'a> {
    pub fn read(mut section: &'a [u8]) -> Result<Self, Error> {
        let record = cast::<PlanRecord>(section.split_off(..size_of::<PlanRecord>()))?;
        let record = record.first().ok_or(Error::Malformed)?;
        if record.flags & !plan::ALL != 0 {
            return Err(Error::UnknownContent);
        }
        let length = (record.stages as usize).saturating_mul(size_of::<StageRecord>());
        Ok(Self { record, stages: cast(section.split_off(..length))?, steps: cast(Some(section))? })
    }

    /// Whether it has one of the flags of [`plan`].
    #[inline(always)]
    pub fn has(&self, flag: u16) -> bool {
        self.record.flags & flag != 0
    }

    pub fn edge_vocabulary(&self, tensors: Tensors<'a>) -> Result<&'a [Label], Fault> {
        let (start, count) = (self.record.edge_codes as usize, self.record.edge_labels.into());
        tensors.words.span(start, count).map(bytemuck::cast_slice)
    }

    /// `graph` with only the edge data that is read, which must be whole.
    #[cfg(feature = "edges")]
    pub fn select<'g>(&self, graph: Graph<'g>) -> Result<Graph<'g>, Error> {
        let (expected, per_edge) = (graph.arcs(), usize::from(self.record.edge_attributes));
        let labels = if self.record.edge_labels > 0 { graph.arc_labels() } else { &[] };
        let attributes = if per_edge > 0 { graph.arc_attributes() } else { &[] };
        let weights = if self.has(plan::EDGE_WEIGHTS) { graph.arc_weights() } else { &[] };
        if self.record.edge_labels > 0 && labels.len() != expected {
            Err(Error::WrongEdgeLabelCount { expected, found: labels.len() })
        } else if attributes.len() != expected.saturating_mul(per_edge) {
            Err(Error::WrongEdgeAttributeCount { per_edge, found: attributes.len() })
        } else if self.has(plan::EDGE_WEIGHTS) && weights.len() != expected {
            Err(Error::WrongEdgeWeightCount { expected, found: weights.len() })
        } else {
            Ok(graph
                .with_arc_labels(labels)
                .with_arc_attributes(attributes)
                .with_arc_weights(weights))
        }
    }
}
