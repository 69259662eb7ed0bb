//! The list of stages.

use super::fused::{self, Fused};
use super::layer::{Rooms, Written};
use super::pass::{Pass, Room, table};
use super::share;
use crate::error::Fault;
use crate::features::Encoding;
use crate::format::Pooling;
use crate::kernels::Number;
use crate::tensor::Dense;
use crate::{Embeddings, Error};

pub(crate) enum Stage<'s> {
    /// Writes each colour's features.
    Encode { encoding: &'s Encoding<'s>, to: Room },
    /// One round of message passing in a fused loop, or a GESN's many.
    Fused { layer: &'s Fused<'s>, rooms: Rooms },
    /// Shows a table to the observer, as the next layer.
    Observe { table: Room, rows: Written },
    /// Adds a linear readout of a table to the logits and to CAM.
    Share { head: Dense<'s>, pooling: Pooling, input: Room, spare: Room },
}

impl Stage<'_> {
    /// `N` is the number type of the model.
    #[inline(always)]
    pub fn run<N: Number>(self, pass: &mut Pass<'_, '_>) -> Result<Written, Error> {
        let layer = pass.observed;
        let in_readout = |fault: Fault| fault.in_layer(layer.saturating_sub(1));
        match self {
            Self::Encode { encoding, to } => {
                let Pass { machine, colours, memory, .. } = pass;
                let rows = table::<N>(memory, colours.graph.nodes(), to)?;
                encoding.encode(machine, colours, rows)?;
                return Ok(Written { width: encoding.width(), unit: 1.0 / encoding.steps });
            }
            Self::Fused { layer: fused, rooms } => {
                return fused::run::<N>(fused, &rooms, pass).map_err(|fault| fault.in_layer(layer));
            }
            Self::Observe { table: room, rows: Written { width, unit } } => {
                let Pass { colours, memory, observer, .. } = pass;
                let rows = table::<N>(memory, colours.graph.nodes(), room)?;
                observer(&Embeddings::new(layer, width, colours.of_nodes(), rows, unit));
                pass.observed += 1;
            }
            Self::Share { head, pooling, input, spare } => {
                share::run::<N>(pass, &head, pooling, &input, &spare).map_err(in_readout)?;
            }
        }
        Ok(Written::default())
    }
}
