//! Whether an integer model is faster than its float one, which depends on the chip.

use rayon::prelude::*;

use super::board::Board;
use super::chip::Chip;
use super::peer::{Answer, Packed, Peer};
use crate::data::{Dataset, Graph};
use crate::export::multiply_adds;
use crate::{Error, ModelFile, Result};

/// More would take seconds to emulate without an FPU.
const MOST_MULTIPLY_ADDS: u64 = 3_000_000;

/// The emulated instructions for one graph.
#[derive(serde::Serialize)]
pub(crate) struct Pace {
    pub chip: &'static str,
    pub has_fpu: bool,
    pub float: u64,
    pub integer: u64,
}

impl Pace {
    /// On a chip with an FPU and on one without, for the median of those `graphs` that are small enough.
    pub fn of(
        float: &ModelFile,
        integer: &ModelFile,
        data: &Dataset,
        graphs: &[usize],
    ) -> Result<Vec<Self>> {
        let model = float.runtime();
        let work = |graph: &Graph| multiply_adds(&model, graph.nodes() as u64, graph.arcs() as u64);
        let sized =
            graphs.iter().map(|&index| &data.graphs()[index]).map(|graph| (work(graph), graph));
        let mut sized =
            Vec::from_iter(sized.filter(|(work, _)| (1..=MOST_MULTIPLY_ADDS).contains(work)));
        sized.sort_by_key(|(work, _)| *work);
        let too_large = || Error::new("the graphs are too large to emulate");
        let (_, graph) = sized.get(sized.len() / 2).ok_or_else(too_large)?;
        let count = |chip, model: &ModelFile| match Board::emulate(chip, model, None)?
            .explain(&Packed::new(&model.runtime(), graph))?
        {
            Answer::Values(values) => values.instructions.ok_or_else(too_large),
            Answer::TooLarge | Answer::Refused(_) => Err(too_large()),
        };
        let on = |(chip, has_fpu): (Chip, _)| {
            Ok(Self {
                chip: chip.name(),
                has_fpu,
                float: count(chip, float)?,
                integer: count(chip, integer)?,
            })
        };
        [(Chip::CortexM4, true), (Chip::Riscv32, false)].into_par_iter().map(on).collect()
    }
}
