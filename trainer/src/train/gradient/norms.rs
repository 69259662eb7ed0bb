//! The operations that take a batch's own statistics. Each row counts as often as it has elements.

use tch::Tensor;

use super::sparse::{Torch, matrix, values};

/// PyTorch's, for a batch norm's running averages.
const MOMENTUM: f32 = 0.1;
/// The running mean stands in for the examples that a batch lacks to this many. A batch of one
/// would otherwise be centred to nothing.
const LEAST_EXAMPLES: f32 = 32.0;
/// The running mean of a centring remembers about this many examples.
const MEMORY: f32 = 128.0;

/// The one row that takes the mean of `rows`.
fn shares(counts: &[f32], rows: &Tensor) -> Torch<Tensor> {
    let total: f32 = counts.iter().sum();
    matrix(&Vec::from_iter(counts.iter().map(|count| count / total)), counts.len(), rows.device())
}

fn follow(running: &mut [f32], seen: &Tensor, factor: f32, momentum: f32) -> Torch<()> {
    let pairs = running.iter_mut().zip(values(seen)?);
    pairs.for_each(|(running, seen)| *running += momentum * (factor * seen - *running));
    Ok(())
}

/// `rows` less their mean, and their variance, as in PyTorch's batch norm. The running `mean` and
/// `variance` follow.
pub(super) fn batch_moments(
    rows: &Tensor,
    counts: &[f32],
    [running_mean, running_variance]: [&mut Vec<f32>; 2],
) -> Torch<(Tensor, Tensor)> {
    let (shares, total) = (shares(counts, rows)?, counts.iter().sum::<f32>());
    let mean = shares.f_mm(rows)?;
    // Adding spares the backward pass the negation of a whole matrix.
    let centred = rows.f_add(&mean.f_neg()?)?;
    let variance = shares.f_mm(&centred.f_square()?)?;
    follow(running_mean, &mean, 1.0, MOMENTUM)?;
    follow(running_variance, &variance, total / (total - 1.0).max(1.0), MOMENTUM)?;
    Ok((centred, variance))
}

/// What a training step centres `rows` on. The `running` mean follows.
pub(super) fn batch_centre(rows: &Tensor, counts: &[f32], running: &mut [f32]) -> Torch<Tensor> {
    let (mean, total) = (shares(counts, rows)?.f_mm(rows)?, counts.iter().sum::<f32>());
    let before = (total < LEAST_EXAMPLES).then(|| matrix(running, running.len(), rows.device()));
    follow(running, &mean, 1.0, total / (total + MEMORY))?;
    match before {
        Some(before) => before?.f_lerp(&mean, f64::from(total / LEAST_EXAMPLES)),
        None => Ok(mean),
    }
}

#[test]
fn the_counted_norm_is_the_norm_of_libtorch_over_nodes() {
    let rows = matrix(&[1.0, -4.0, 2.5, 0.0, 7.0, 1.0], 2, tch::Device::Cpu).unwrap();
    let mut running = [vec![0.0; 2], vec![1.0; 2]];
    let [mean, variance] = running.each_ref().map(|start| Tensor::from_slice(start));
    let (centred, spread) = batch_moments(&rows, &[3.0, 1.0, 2.0], running.each_mut()).unwrap();
    let nodes = |rows: &Tensor| rows.index_select(0, &Tensor::from_slice(&[0_i64, 0, 0, 1, 2, 2]));
    let theirs =
        nodes(&rows).batch_norm(None, None, Some(&mean), Some(&variance), true, 0.1, 1e-5, false);
    assert!(nodes(&(centred / (spread + 1e-5).sqrt())).allclose(&theirs, 1e-5, 1e-6, false));
    let both = Tensor::cat(&[mean, variance], 0);
    assert!(Tensor::from_slice(&running.concat()).allclose(&both, 1e-5, 0.0, false));
}
