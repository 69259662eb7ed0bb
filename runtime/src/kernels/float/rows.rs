//! The steps that take one row of floats to another. They follow IEEE 754, and pass NaN on.

use crate::error::{At, Fault};
use crate::format::{Op, padded};
use crate::ieee::{add, at_most, div, equal, is_nan, less, mul, sub};
use crate::kernels::copy;
#[cfg(feature = "functions")]
use crate::kernels::{functions, tanh::tanh};
use crate::tensor::Dense;

/// `to[k] = operation(to[k], from[k])`. A narrower `from` has each channel repeated.
#[inline(always)]
fn combine(mut to: &mut [f32], from: &[f32], operation: impl Fn(f32, f32) -> f32) {
    if from.len() == to.len() {
        return to.iter_mut().zip(from).for_each(|(to, &from)| *to = operation(*to, from));
    }
    let run = to.len().checked_div(from.len()).unwrap_or(0);
    for &from in from {
        let to = to.split_off_mut(..run).unwrap_or_default();
        to.iter_mut().for_each(|to| *to = operation(*to, from));
    }
}

#[inline(always)]
pub(crate) fn repeat(to: &mut [f32], from: &[f32]) {
    if to.len() == from.len() { copy(to, from) } else { apply(Op::Repeat, to, from) }
}

/// One channel of an element-wise step. Those with one operand ignore `b`.
#[cfg_attr(simd, inline(always))]
#[cfg_attr(not(simd), inline(never))]
pub(crate) fn channel(op: Op, a: f32, b: f32) -> f32 {
    let choose = |condition: bool, yes: f32, no: f32| if condition { yes } else { no };
    match op {
        Op::Repeat => b,
        Op::Relu => choose(at_most(a, 0.0), 0.0, a),
        Op::Add => add(a, b),
        Op::Sub => sub(a, b),
        Op::Mul => mul(a, b),
        Op::Div => div(a, b),
        Op::Max => choose(less(a, b) || is_nan(b), b, a),
        Op::Min => choose(less(b, a) || is_nan(b), b, a),
        Op::Greater => choose(less(b, a), 1.0, 0.0),
        Op::Equal => choose(equal(a, b), 1.0, 0.0),
        Op::Keep => choose(equal(b, 0.0), 0.0, a),
        Op::Leaky => choose(less(0.0, a), a, mul(a, b)),
        #[cfg(feature = "functions")]
        Op::Exp => functions::exp(a),
        #[cfg(feature = "functions")]
        Op::Ln => functions::ln(a),
        #[cfg(feature = "functions")]
        Op::Sqrt => crate::ieee::square_root(a),
        #[cfg(feature = "functions")]
        Op::Tanh => choose(is_nan(a), a, tanh(a)),
        #[cfg(feature = "functions")]
        Op::Sigmoid => functions::sigmoid(a),
        #[cfg(feature = "functions")]
        Op::Erf => functions::erf(a),
        // No other step is sent here; if one were, the run would end in an error.
        _ => f32::NAN,
    }
}

/// `to = op(to, b)`, where `b` is empty for a step with one operand.
#[cfg_attr(x86_simd, inline(always))]
#[cfg_attr(not(x86_simd), inline(never))]
pub(crate) fn apply(op: Op, to: &mut [f32], b: &[f32]) {
    let b = if b.is_empty() { &[0.0] } else { b };
    // With a loop of its own, a step is vectorised. Where flash is scarce, only the sum has one.
    macro_rules! own_loops {
        ($($unary:ident)+; $($name:ident)+) => {
            match op {
                Op::Add if cfg!(simd) || to.len() == b.len() => combine(to, b, add),
                $(Op::$unary if cfg!(simd) => for a in to { *a = channel(Op::$unary, *a, 0.0) },)+
                $(Op::$name if cfg!(simd) => combine(to, b, #[inline(always)] |a, b| channel(Op::$name, a, b)),)+
                _ => combine(to, b, |a, b| channel(op, a, b)),
            }
        };
    }
    own_loops!(Relu Exp Tanh Sigmoid; Repeat Sub Mul Div Max Keep Leaky);
}

/// Joins each run of channels by `op`, from left to right.
#[cfg_attr(x86_simd, inline(always))]
#[cfg_attr(not(x86_simd), inline(never))]
pub(crate) fn fold(op: Op, to: &mut [f32], mut from: &[f32]) {
    let run = from.len().checked_div(to.len()).unwrap_or(0);
    for to in to {
        let from = from.split_off(..run).unwrap_or_default();
        let (&first, rest) = from.split_first().unwrap_or((&0.0, &[]));
        *to = first;
        for &next in rest {
            *to = channel(op, *to, next);
        }
    }
}

/// `to[i] = W[i][0] gradient[0] + W[i][1] gradient[1] + …`, from 0 and from left to right.
#[inline(always)]
pub(crate) fn transposed(dense: &Dense<'_>, gradient: &[f32], to: &mut [f32]) -> Result<(), Fault> {
    let stride = padded(dense.outputs);
    for (input, to) in to.iter_mut().enumerate() {
        let weights = dense.floats().span((1 + input) * stride, stride)?;
        *to = gradient
            .iter()
            .zip(weights)
            .fold(0.0, |sum, (&slope, &weight)| add(sum, mul(slope, weight)));
    }
    Ok(())
}
