//! PyTorch Geometric's PNA, with one tower.
//!
//! ```text
//! m_uv = message( [ h_v ‖ h_u ] )
//! A    = [ each statistic of m_uv over u ∈ N(v) ]
//! h'_v = last( update( [ h_v ‖ s A, for each scaler s ] ) )
//! ```

use tch::Tensor;

use super::{Convolution, Layer, Layout, Level, Parameters, Pass, Torch, Weighing};
use crate::train::gradient::colours::Lists;
use crate::train::gradient::dense::{Linear, Mlp};
use crate::train::gradient::sparse::{Sparse, matrix, maxima};
use crate::train::network;
use crate::train::{Scaler, Settings, Statistic, Task};

/// A variance up to this gives a standard deviation of 0, as in the runtime.
pub(in crate::train::gradient) const LEAST_VARIANCE: f64 = 1e-5;

pub(super) struct Pna {
    statistics: Vec<Statistic>,
    scalers: Vec<Scaler>,
    delta: f32,
    message: Mlp,
    update: Mlp,
    last: Linear,
}

impl Pna {
    pub fn new(layout: &mut Layout, task: &Task<'_, '_>, inputs: usize) -> Self {
        let Settings { hidden, message_layers, update_layers, .. } = *task.settings;
        let (statistics, scalers) =
            (task.settings.statistics.clone(), task.settings.scalers.clone());
        let gathered = (1 + statistics.len() * scalers.len()) * inputs;
        let graphs = task.split.train.iter().map(|&graph| &task.data.graphs()[graph]);
        Self {
            statistics,
            scalers,
            delta: delta(graphs.flat_map(|graph| graph.offsets.windows(2).map(|at| at[1] - at[0]))),
            message: Mlp::new(layout, "message", [2 * inputs, inputs], message_layers, false),
            update: Mlp::new(layout, "update", [gathered, hidden], update_layers, false),
            last: Linear::new(layout, "last", hidden, hidden),
        }
    }

    /// The matrix `A`, with a row for each row of `level`.
    fn aggregates(&self, pass: &mut Pass<'_>, level: &Level, input: &Tensor) -> Torch<Tensor> {
        let (first, width) = (&self.message.first, input.size2()?.1);
        let halves = pass.tensor(first.weight).f_split(width, 0)?;
        let target = pass.tensor(first.bias).f_addmm(input, &halves[0])?;
        let source = input.f_mm(&halves[1])?;
        let arcs = &level.neighbours;
        let senders: Vec<_> = arcs.terms.iter().map(|term| term.0).collect();
        let receivers: Vec<_> = arcs.owners().iter().map(|&row| level.own[row as usize]).collect();
        let targets = Sparse::picking(&receivers).times(&target)?;
        let sums = Sparse::picking(&senders).times_onto(&source, &targets)?;
        let messages = self.message.finish(pass, level, sums)?;
        statistics(&self.statistics, &arcs.numbered(), &messages, pass.least_variance)
    }
}

/// The `wanted` statistics of each list of `rows`, side by side. The lists name each row once, in
/// order.
fn statistics(wanted: &[Statistic], lists: &Lists, rows: &Tensor, least: f64) -> Torch<Tensor> {
    let mean = Sparse::of(lists).averaged().times(rows)?;
    let statistic = |statistic: &Statistic| match statistic {
        Statistic::Mean => Ok(mean.shallow_clone()),
        Statistic::Sum => Sparse::of(lists).times(rows),
        Statistic::Max => maxima(lists, rows),
        Statistic::Min => maxima(lists, &rows.f_neg()?)?.f_neg(),
        Statistic::Std => {
            // Centred first: E[m²] − E[m]² cancels to noise when messages are large and alike.
            let owners = lists.owners();
            let centred = Sparse::zero(owners.len()).plus(-1.0, &owners).times_onto(&mean, rows)?;
            let variance = Sparse::of(lists).averaged().times(&centred.f_square()?)?;
            variance.f_clamp_min(least)?.f_sqrt()?.f_mul(&variance.f_gt(least)?)
        }
    };
    Tensor::f_cat(&wanted.iter().map(statistic).collect::<Torch<Vec<_>>>()?, 1)
}

/// The mean of `ln(d + 1)` over nodes; or 1 where there are no edges, and so nothing to scale.
fn delta(degrees: impl Iterator<Item = u32>) -> f32 {
    let add = |(sum, nodes), degree| (sum + f64::from(degree).ln_1p(), nodes + 1.0);
    let (sum, nodes) = degrees.fold((0.0, 0.0), add);
    if sum > 0.0 { (sum / nodes) as f32 } else { 1.0 }
}

impl Convolution for Pna {
    fn weighing(&self) -> Weighing {
        Weighing::Count
    }

    fn forward(&self, pass: &mut Pass<'_>, level: &Level, input: &Tensor) -> Torch<Tensor> {
        let aggregates = self.aggregates(pass, level, input)?;
        let (width, aggregated) = (input.size2()?.1, aggregates.size2()?.1);
        let mut heights = vec![width];
        heights.resize(1 + self.scalers.len(), aggregated);
        let first = &self.update.first;
        let blocks = pass.tensor(first.weight).f_split_with_sizes(&heights[..], 0)?;
        let own = pass.tensor(first.bias).f_addmm(input, &blocks[0])?;
        let mut rows = Sparse::picking(&level.own).times(&own)?;

        let degrees =
            level.neighbours.iter().map(|terms| terms.iter().map(|term| term.1).sum::<f32>());
        // A node without neighbours has aggregates of 0, whatever its factor.
        let amplifications: Vec<_> =
            degrees.map(|degree| degree.max(1.0).ln_1p() / self.delta).collect();
        let amplifications = matrix(&amplifications, 1, input.device())?;
        // Scaling after the product touches fewer numbers.
        for (scaler, block) in self.scalers.iter().zip(&blocks[1..]) {
            rows = match scaler {
                Scaler::Identity => rows.f_addmm(&aggregates, block),
                Scaler::Amplification => rows.f_addcmul(&aggregates.f_mm(block)?, &amplifications),
                Scaler::Attenuation => rows.f_addcdiv(&aggregates.f_mm(block)?, &amplifications),
            }?;
        }
        let rows = self.update.finish(pass, level, rows)?;
        self.last.forward(pass, &rows)
    }

    fn export(&self, parameters: &Parameters) -> Layer {
        let pna = network::Pna {
            statistics: self.statistics.iter().map(|statistic| statistic.stored()).collect(),
            scalers: self.scalers.iter().map(|scaler| scaler.stored()).collect(),
            delta: self.delta,
        };
        let [message, update] = [&self.message, &self.update].map(|mlp| mlp.export(parameters));
        Layer::pna(pna, message, update, &self.last.export(parameters))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_messages_have_no_deviation_and_no_messages_have_nothing() {
        use Statistic::{Max, Mean, Min, Std, Sum};
        let mut lists = Lists::default();
        lists.push([(0, 1.0), (1, 1.0), (2, 1.0)]);
        lists.push([]);
        lists.push([(3, 1.0), (4, 3.0)]);
        lists.push([(5, 1.0), (6, 1.0)]);
        let rows =
            matrix(&[95.3, 95.3, 95.3, -5.0, -1.0, 0.0, 0.006], 1, tch::Device::Cpu).unwrap();
        let found = statistics(&[Std, Mean, Min, Max, Sum], &lists, &rows, LEAST_VARIANCE).unwrap();
        let expected = [
            [0.0, 95.3, 95.3, 95.3, 285.9],
            [0.0; 5],
            [3_f32.sqrt(), -2.0, -5.0, -1.0, -8.0],
            [0.0, 0.003, 0.0, 0.006, 0.006],
        ];
        assert!(found.allclose(&Tensor::from_slice2(&expected), 1e-6, 0.0, false), "{found}");
    }

    #[test]
    fn delta_is_a_mean_over_nodes() {
        // The degree histogram [0, 3, 0, 1].
        assert!((delta([1, 1, 1, 3].into_iter()) - 0.8664).abs() < 1e-4);
        assert_eq!(delta([0, 0].into_iter()), 1.0);
    }
}
