//! What an observer sees after each layer.

use crate::format::padded;
use crate::ieee::{from_i32, mul};

/// Every node's embedding after one layer.
///
/// ```
/// # use graphcam_runtime::{Graph, Label, Model, include_model};
/// # let model = Model::from_bytes(include_model!("../testdata/tiny.gcam"))?;
/// # let labels = ["C", "O"].map(Label::named);
/// # let graph = Graph::new(&[0, 1, 2], &[1, 0])?.with_labels(&labels);
/// # let mut workspace = [0; 256];
/// let mut seen = 0;
/// model.explain_observed(graph, &mut workspace, &mut |embeddings| {
///     if embeddings.layer() == 0 {
///         // The one-hot row of "O" among "C", "N", "O".
///         assert!(embeddings.of_node(1).eq([0.0, 0.0, 1.0]));
///     }
///     seen += 1;
/// })?;
/// assert_eq!(seen, 1 + model.layers());
/// # Ok::<(), graphcam_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Embeddings<'a> {
    layer: usize,
    width: usize,
    colours: &'a [u32],
    /// A padded row for each colour.
    rows: &'a [u8],
    /// In an integer model, the real size of one step.
    unit: Option<f32>,
}

impl<'a> Embeddings<'a> {
    pub(crate) fn new(
        layer: usize,
        width: usize,
        colours: &'a [u32],
        rows: &'a [u32],
        unit: Option<f32>,
    ) -> Self {
        Self { layer, width, colours, rows: bytemuck::cast_slice(rows), unit }
    }

    /// The layer that has just run, from 1; or 0 for the input features.
    pub fn layer(&self) -> usize {
        self.layer
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.colours.len()
    }

    /// The number of channels.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The real size of one step, if the rows are integers.
    #[doc(hidden)]
    pub fn unit(&self) -> Option<f32> {
        self.unit
    }

    /// A node's channels, or none if there is no such node. An integer model's are given as the
    /// real numbers that they stand for.
    pub fn of_node(&self, node: usize) -> impl Iterator<Item = f32> + use<'a> {
        let Self { width, rows, unit, .. } = *self;
        let start = self.colours.get(node).map(|&colour| colour as usize * padded(width));
        (0..width).map_while(move |channel| {
            let index = start? + channel;
            Some(match unit {
                Some(unit) => {
                    mul(from_i32(i16::from_le_bytes(*rows.as_chunks().0.get(index)?).into()), unit)
                }
                None => f32::from_le_bytes(*rows.as_chunks().0.get(index)?),
            })
        })
    }
}
