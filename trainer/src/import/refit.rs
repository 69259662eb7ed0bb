//! `--refit-head`: a linear head that imitates a deeper one.
//!
//! It is a softmax regression from the pooled embeddings to the original's probabilities. Least
//! squares on the logits would spend its effort on the graphs that are furthest from the boundary.

use nalgebra::{DMatrix, DVector};

use super::assembly::Assembly;
use crate::data::Dataset;
use crate::program::{Activation, Linear};
use crate::{Error, Result};

/// The penalty on the squared weights of standardised channels.
const RIDGE: f64 = 1e-2;
const ITERATIONS: usize = 500;
/// One graph in so many is held out of a first fit, to measure it.
const HELD_OUT: usize = 5;

/// How often a refitted head names the class that the original names.
///
/// ```no_run
/// # use graphcam::import::{Import, Options};
/// let data = graphcam::data::load("molecules.jsonl", &Default::default())?;
/// let imported = Import::new("deep-head.safetensors", Options::default()).refit_head(&data).run()?;
/// println!("{}", imported.refit.unwrap().held_out_agreement);
/// # Ok::<(), graphcam::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Refit {
    /// The graphs that it was fitted to.
    pub graphs: usize,
    /// The share of those on which it agrees.
    pub agreement: f64,
    /// The share among every fifth graph, for a head fitted to the others: what to expect of new graphs.
    pub held_out_agreement: f64,
}

/// What the head reads of a graph, and the original's logits.
type Example = (Vec<f64>, DVector<f64>);

pub(super) fn refit(assembly: &Assembly, data: &Dataset) -> Result<(Linear, Refit)> {
    let graphs: Vec<_> = (0..data.graphs().len()).collect();
    if graphs.len() < HELD_OUT {
        let message = format!(
            "a head cannot be fitted to fewer than {HELD_OUT} graphs; give the training data"
        );
        return Err(Error::new(message).at(data.origin()));
    }
    let trunk = assembly.trunk()?;
    let examples = trunk.map_graphs(&graphs, |runner, graph| {
        let (pooled, logits) = assembly.pooled(runner, data, graph)?;
        Ok((pooled, if logits.len() == 1 { logits.insert_row(0, 0.0) } else { logits }))
    })?;
    let all: Vec<_> = examples.iter().collect();
    let part = |held_out: bool| -> Vec<_> {
        graphs
            .iter()
            .filter(|&graph| (graph % HELD_OUT == 0) == held_out)
            .map(|&graph| all[graph])
            .collect()
    };
    let mut head = fit(&all);
    let refit = Refit {
        graphs: all.len(),
        agreement: agreement(&head, &all),
        held_out_agreement: agreement(&fit(&part(false)), &part(true)),
    };
    if assembly.outputs() == 1 {
        // The two rows are each other's negative, and their difference is the one logit.
        head.weight = head.weight.remove_row(0) * 2.0;
        head.bias = head.bias.remove_row(0) * 2.0;
    }
    Ok((head, refit))
}

fn agreement(head: &Linear, examples: &[&Example]) -> f64 {
    let (weight, bias) = (head.weight.clone().cast::<f64>(), head.bias.clone().cast::<f64>());
    let agrees = |(pooled, logits): &&&Example| {
        (&weight * DVector::from_column_slice(pooled) + &bias).argmax().0 == logits.argmax().0
    };
    examples.iter().filter(agrees).count() as f64 / examples.len() as f64
}

/// Of each column.
fn softmax(mut logits: DMatrix<f64>) -> DMatrix<f64> {
    for mut column in logits.column_iter_mut() {
        let highest = column.max();
        column.apply(|logit| *logit = (*logit - highest).exp());
        column /= column.sum();
    }
    logits
}

/// Accelerated gradient steps under Böhning's bound on the Hessian, `X Xᵀ / 2`, which needs no
/// step size.
fn fit(examples: &[&Example]) -> Linear {
    let (width, classes, count) = (examples[0].0.len(), examples[0].1.len(), examples.len());
    let mut x = DMatrix::from_fn(width, count, |channel, graph| examples[graph].0[channel]);
    let (mean, mut factor) = (x.column_mean(), DVector::zeros(width));
    for (channel, mut row) in x.row_iter_mut().enumerate() {
        row.add_scalar_mut(-mean[channel]);
        let deviation = row.norm() / (count as f64).sqrt();
        // A channel that varies only by rounding tells nothing.
        if deviation > 1e-6 * mean[channel].abs() {
            factor[channel] = deviation.recip();
        }
        row *= factor[channel];
    }
    let x = x.insert_row(width, 1.0);
    let transposed = x.transpose();
    let bound = &x * &transposed / 2.0 + DMatrix::identity(width + 1, width + 1) * RIDGE;
    let inverse = bound.cholesky().expect("the ridge makes it positive definite").inverse();
    let target = softmax(DMatrix::from_fn(classes, count, |class, graph| examples[graph].1[class]));

    let mut weight = DMatrix::zeros(classes, width + 1);
    let mut ahead = weight.clone();
    for iteration in 0..ITERATIONS {
        let gradient = (softmax(&ahead * &x) - &target) * &transposed + &ahead * RIDGE;
        let next = ahead - gradient * &inverse;
        ahead = &next + (&next - weight) * (iteration as f64 / (iteration + 3) as f64);
        weight = next;
    }
    let scaled = weight.columns(0, width) * DMatrix::from_diagonal(&factor);
    let bias = weight.column(width) - &scaled * mean;
    Linear { weight: scaled.cast(), bias: bias.cast(), activation: Activation::Identity }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recovers_a_linear_head_beside_constant_channels() {
        let example = |step: i32| {
            let (a, b) = (f64::from(step % 20), f64::from(step / 20));
            let logit = 0.2 * a - 0.1 * b - 1.0;
            (vec![a, 7.0, b, 0.0], DVector::from_vec(vec![-logit, logit]))
        };
        let examples: Vec<_> = (0..400).map(example).collect();
        let head = fit(&examples.iter().collect::<Vec<_>>());
        let expected =
            Linear::new(2, 4, &[-0.2, 0.0, 0.1, 0.0, 0.2, 0.0, -0.1, 0.0], Some(&[1.0, -1.0]));
        assert!((head.weight - expected.weight).amax() < 1e-3);
        assert!((head.bias - expected.bias).amax() < 1e-2);
    }
}
