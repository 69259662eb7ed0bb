//! What is taken from lists of rows, beyond their sums.

use tch::Tensor;

use super::lists::Lists;
use super::sparse::{Torch, maxima, product};
use crate::program::Statistic;

/// A variance up to this gives a standard deviation of 0, as in the runtime.
pub(super) const LEAST_VARIANCE: f64 = 1e-5;

pub(super) fn minima(lists: &Lists, rows: &Tensor) -> Torch<Tensor> {
    maxima(lists, &rows.f_neg()?)?.f_neg()
}

/// For each term, its row less its list's row of `centres`.
fn centred(lists: &Lists, rows: &Tensor, centres: &Tensor) -> Torch<Tensor> {
    let own = product(&Lists::picking(lists.terms.iter().map(|term| term.0)), rows, None)?;
    let mut owners = Lists::picking(lists.owners());
    owners.terms.iter_mut().for_each(|term| term.1 = -1.0);
    product(&owners, centres, Some(&own))
}

/// For each list, `ln Σ exp` of its rows. It is finite for an empty one.
pub(super) fn log_sum_exp(lists: &Lists, rows: &Tensor) -> Torch<Tensor> {
    let highest = maxima(lists, &rows.f_detach()?)?;
    let sums = product(&lists.numbered(), &centred(lists, rows, &highest)?.f_exp()?, None)?;
    // The highest row alone adds 1, so this changes only empty lists.
    sums.f_clamp_min(0.5)?.f_log()?.f_add(&highest)
}

/// The `wanted` statistics of each list of `rows`, side by side.
pub(super) fn statistics(
    wanted: &[Statistic],
    lists: &Lists,
    rows: &Tensor,
    least: f64,
) -> Torch<Tensor> {
    let shares = lists.clone().averaged();
    let mean = product(&shares, rows, None)?;
    let statistic = |statistic: &Statistic| match statistic {
        Statistic::Mean => Ok(mean.shallow_clone()),
        Statistic::Sum => product(lists, rows, None),
        Statistic::Max => maxima(lists, rows),
        Statistic::Min => minima(lists, rows),
        Statistic::Std => {
            // Centred first: E[m²] − E[m]² cancels to noise when messages are large and alike.
            let squares = centred(lists, rows, &mean)?.f_square()?;
            let variance = product(&shares.numbered(), &squares, None)?;
            variance.f_clamp_min(least)?.f_sqrt()?.f_mul(&variance.f_gt(least)?)
        }
    };
    Tensor::f_cat(&wanted.iter().map(statistic).collect::<Torch<Vec<_>>>()?, 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::train::gradient::sparse::matrix;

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
}
