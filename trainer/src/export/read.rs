//! From a file that the runtime has checked back to its program.

use graphcam_runtime::Model;
use graphcam_runtime::format::{EncodingRecord, tag};

use super::read_v1::{floats, lift, record};
use super::stored_program::stored_program;
use crate::program::{EdgeFeatures, Features, Inputs, Program};
use crate::{Error, Result};

/// In an integer model's, the matrices have their shapes and hold zeros.
pub(crate) fn program_of(model: &Model<'_>) -> Result<Program> {
    let encoding: EncodingRecord<'_> = record(model, tag::ENCODING);
    let nodes = Features {
        attributes: floats(model, encoding.scaling).as_chunks().0[..model.attributes()].to_vec(),
        labels: model.label_names().map(String::from).collect(),
        degrees: encoding.degrees.into(),
        constants: encoding.constants.into(),
        constant: encoding.constant,
    };
    let edges = EdgeFeatures {
        attributes: model.edge_attributes(),
        labels: model.edge_label_names().map(String::from).collect(),
        weights: model.reads_edge_weights(),
    };
    let inputs = Inputs { nodes, edges, parallel_arcs: model.keeps_parallel_arcs() };
    if model.format_version() == 1 {
        return lift(model, inputs);
    }
    let program = stored_program(model, inputs).filter(|program| program.check().is_ok());
    program.ok_or_else(|| {
        Error::new(
            "the model runs, but the description of its operations is missing, damaged or from a \
             newer release; export it again, or upgrade graphcam",
        )
    })
}
