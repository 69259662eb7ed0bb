//! The list of stages.

#[cfg(feature = "batch")]
use super::batch;
use super::fused;
use super::layer::{Fused, Written};
#[cfg(feature = "program")]
use super::map::{self, Domain, Sources};
use super::pass::{Pass, Room, Rooms, table};
use super::share;
#[cfg(feature = "program")]
use super::tables;
use crate::error::Fault;
use crate::features::Encoding;
use crate::format::Pooling;
#[cfg(feature = "program")]
use crate::format::{Operand, Step};
use crate::ieee::div;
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
    Share { head: &'s Dense<'s>, pooling: Pooling, input: Room, spare: Room },
    /// Runs a chain of steps on each row of a domain.
    #[cfg(feature = "program")]
    Map { domain: Domain, steps: &'s [Step], sources: &'s Sources<'s> },
    /// Keeps a table valid after a round of refinement.
    #[cfg(feature = "program")]
    Carry { table: &'s Operand },
    /// From a table to a row of the graph.
    #[cfg(feature = "program")]
    Pool { table: &'s Operand, to: &'s Operand, maximum: bool },
    /// Sets the logits.
    #[cfg(feature = "program")]
    Output { from: &'s Operand },
    /// Adds a table to the CAM of one output.
    #[cfg(feature = "program")]
    Attribute { table: &'s Operand, output: usize },
}

/// Evaluates `$work` with `$number` as the number type of the model.
macro_rules! with_number {
    ($pass:ident, $number:ident => $work:expr) => {
        match $pass.integer {
            #[cfg(feature = "integer")]
            integer if integer || !cfg!(feature = "float") => {
                type $number = i16;
                $work
            }
            #[cfg(feature = "float")]
            _ => {
                type $number = f32;
                $work
            }
            // Loading has refused a number type that is off.
            #[cfg(not(feature = "float"))]
            _ => Err(Fault::Shape),
        }
    };
}

impl Stage<'_> {
    #[inline(always)]
    pub fn run(self, pass: &mut Pass<'_, '_>) -> Result<Written, Error> {
        let layer = pass.observed;
        let in_readout = |fault: Fault| fault.in_layer(layer.saturating_sub(1));
        match self {
            Self::Encode { encoding, to } => {
                with_number!(pass, N => {
                    let rows = table::<N>(pass.memory, pass.colours.graph.nodes(), to)?;
                    encoding.encode(&mut pass.machine, &pass.colours, rows)?;
                    Ok::<_, Fault>(())
                })?;
                return Ok(Written { width: encoding.width(), unit: div(1.0, encoding.steps) });
            }
            Self::Fused { layer: fused, rooms } => {
                let written = with_number!(pass, N => fused::run::<N>(fused, &rooms, pass));
                return written.map_err(|fault| fault.in_layer(layer));
            }
            Self::Observe { table: room, rows: Written { width, unit } } => {
                let Pass { colours, memory, observer, integer, .. } = pass;
                let rows = memory.get(room.offset * colours.graph.nodes()..).ok_or(Fault::Shape)?;
                let unit = integer.then_some(unit);
                observer(&Embeddings::new(layer, width, colours.of_nodes(), rows, unit));
                pass.observed += 1;
            }
            #[cfg(feature = "batch")]
            Self::Share { head, pooling, input, spare } if pass.colours.is_batch() => {
                with_number!(pass, N => batch::share::<N>(pass, head, pooling, &input, &spare))?;
            }
            #[cfg(feature = "batch")]
            Self::Pool { table, to, maximum } if pass.colours.is_batch() => {
                batch::pool_nodes(pass, table, to, maximum)?;
            }
            #[cfg(feature = "batch")]
            Self::Output { from }
                if pass.colours.is_batch() && from.space == crate::format::Space::Graph =>
            {
                batch::output(pass, from)?;
            }
            #[cfg(feature = "batch")]
            Self::Attribute { table, output } if pass.colours.is_batch() => {
                batch::attribute(pass, table, output)?;
            }
            Self::Share { head, pooling, input, spare } => {
                with_number!(pass, N => share::run::<N>(pass, head, pooling, &input, &spare))
                    .map_err(in_readout)?;
            }
            #[cfg(feature = "program")]
            Self::Map { domain, steps, sources } => {
                let layer = layer.saturating_sub((domain == Domain::Graph).into());
                map::run(pass, domain, steps, sources, layer)?;
            }
            #[cfg(feature = "program")]
            Self::Carry { table } => tables::carry(pass, table)?,
            #[cfg(feature = "program")]
            Self::Pool { table, to, maximum } => {
                tables::pool_nodes(pass, table, to, maximum).map_err(in_readout)?
            }
            #[cfg(feature = "program")]
            Self::Output { from } => tables::output(pass, from).map_err(in_readout)?,
            #[cfg(feature = "program")]
            Self::Attribute { table, output } => {
                tables::attribute(pass, table, output).map_err(in_readout)?
            }
        }
        Ok(Written::default())
    }
}
