//! The operations that a large batch does without libtorch, each with its gradient.
//!
//! libtorch's sparse product looks up its kernel anew for each entry, which takes ten times as long
//! as the entry's arithmetic. The dense steps and ReLUs between such products follow them, so that
//! their rows need not be copied back and forth.

use std::rc::Rc;

use tch::Device;

use super::kernels::{Matrix, RUN};
use super::lists::Lists;
use super::numbers::Numbers;
use super::sparse::{self, Form, Torch};
use super::tape::{Backward, Held, Tape};

/// Our dense steps give a multiple of so many channels. libtorch sums others in another order, as
/// it does with fewer inputs or rows than the least below.
const CHANNELS: i64 = 32;
const LEAST_INPUTS: i64 = 4;
const LEAST_ROWS: i64 = 2 * RUN as i64;
/// A wider step is mostly arithmetic, at which libtorch is no slower.
const MOST_CHANNELS: i64 = 128;

/// `start + lists × base`, where `start` may be one row.
pub(super) fn product(
    tape: &Tape,
    lists: &Rc<Lists>,
    base: &Held,
    start: Option<&Held>,
) -> Torch<Rc<Held>> {
    let numbers = base.numbers();
    if !is_own_product(&numbers, lists, numbers.shape()?) {
        let (base, start) = (tape.read(base)?, start.map(|start| tape.read(start)).transpose()?);
        return Ok(tape.hold(sparse::product(lists, &base, start.as_deref())?));
    }
    // As one run of entries, no branch depends on the length of a list.
    let (rows, owners, lists) = (numbers.own()?, lists.owners(), lists.clone());
    let (height, channels) = (rows.rows(), rows.channels);
    let (mut sums, start) = started(start, lists.len(), channels)?;
    sums.add_sparse(owners.iter().copied().zip(lists.terms.iter().copied()), &rows);
    let backward: Backward = Box::new(move |slopes| {
        let mut sums = Matrix::zeros(height, channels);
        let entries = owners.into_iter().zip(&lists.terms);
        sums.add_sparse(entries.map(|(list, &(row, weight))| (row, (list, weight))), slopes);
        Ok(sums.into())
    });
    Ok(tape.record(sums.into(), start.into_iter().chain([(base, backward)])))
}

/// For a base of this shape, on the device of `beside`.
fn is_own_product(beside: &Numbers, lists: &Lists, base: (i64, i64)) -> bool {
    Form::of(lists, base) == Form::Sparse && beside.device() == Device::Cpu
}

/// `input × weight + bias`, which goes into a [`product`] with `next`, if there is one.
pub(super) fn dense(
    tape: &Tape,
    [input, weight]: [&Held; 2],
    bias: Option<&Held>,
    next: Option<&Lists>,
) -> Torch<Rc<Held>> {
    if !is_own_dense(input, weight, next)? {
        let (input, weight) = (tape.read(input)?, tape.read(weight)?);
        return Ok(tape.hold(match bias {
            Some(bias) => tape.read(bias)?.f_addmm(&input, &weight)?,
            None => input.f_mm(&weight)?,
        }));
    }
    let (rows, weights) = (input.numbers().own()?, weight.numbers().own()?);
    let (mut sums, bias) = started(bias, rows.rows(), weights.channels)?;
    sums.add_product(&rows, &weights);
    let of_input: Backward = Box::new(move |slopes| {
        let mut sums = Matrix::zeros(slopes.rows(), weights.rows());
        sums.add_product(slopes, &weights.transposed());
        Ok(sums.into())
    });
    let of_weight: Backward = Box::new(move |slopes| {
        let mut sums = Matrix::zeros(rows.channels, slopes.channels);
        sums.add_transposed_product(&rows, slopes);
        Ok(sums.into())
    });
    Ok(tape.record(sums.into(), bias.into_iter().chain([(input, of_input), (weight, of_weight)])))
}

fn is_own_dense(input: &Held, weight: &Held, next: Option<&Lists>) -> Torch<bool> {
    let numbers = input.numbers();
    let (height, inputs) = numbers.shape()?;
    if height < LEAST_ROWS {
        return Ok(false);
    }
    let outputs = weight.numbers().shape()?.1;
    let fits = (LEAST_INPUTS..=MOST_CHANNELS).contains(&inputs)
        && (inputs % CHANNELS == 0 || !input.is_learned())
        && outputs % CHANNELS == 0
        && outputs <= MOST_CHANNELS;
    let is_next_own = |lists| is_own_product(&numbers, lists, (height, outputs));
    Ok(fits && (matches!(numbers, Numbers::Own(_)) || next.is_some_and(is_next_own)))
}

pub(super) fn relu(tape: &Tape, input: &Held) -> Torch<Rc<Held>> {
    let Numbers::Own(rows) = input.numbers() else {
        return Ok(tape.hold(tape.read(input)?.f_relu()?));
    };
    // NaN stays, so that a fit that diverges is seen to.
    let result = Rc::new(rows.map(|x| if x < 0.0 { 0.0 } else { x }));
    let kept = result.clone();
    let backward: Backward = Box::new(move |slopes| {
        Ok(slopes.zip(&kept, |slope, x| if x <= 0.0 { 0.0 } else { slope }).into())
    });
    Ok(tape.record(result, [(input, backward)]))
}

/// The first value of sums that have `start`, which may be one row for all, among their terms.
fn started(
    start: Option<&Held>,
    height: usize,
    channels: usize,
) -> Torch<(Matrix, Option<(&Held, Backward)>)> {
    let Some(start) = start else { return Ok((Matrix::zeros(height, channels), None)) };
    let rows = start.numbers().own()?;
    if rows.rows() == height {
        let backward: Backward = Box::new(|slopes| Ok(Numbers::Own(slopes.clone())));
        return Ok((Rc::unwrap_or_clone(rows), Some((start, backward))));
    }
    let backward: Backward = Box::new(move |slopes| {
        if channels as i64 % CHANNELS == 0 {
            return Ok(slopes.total().into());
        }
        Ok(Numbers::Own(slopes.clone()).tensor()?.f_sum_to_size([1, channels as i64])?.into())
    });
    Ok((Matrix { numbers: rows.numbers.repeat(height), channels }, Some((start, backward))))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;
    use tch::{Kind, Tensor};

    use super::*;
    use crate::train::gradient::sparse::matrix;

    /// More than a run of a dense product, and no multiple of a tile.
    const ROWS: usize = 701;

    fn random_lists(random: &mut ChaCha8Rng) -> Rc<Lists> {
        let mut lists = Lists::default();
        for _ in 0..ROWS {
            let count = random.random_range(0..4);
            let term = |_| (random.random_range(0..ROWS as u32), random.random::<f32>());
            lists.push((0..count).map(term));
        }
        lists.into()
    }

    /// It has a residual, a matrix that several stretches read, a tensor that is kept past a
    /// product, a product of a product, one that takes no gradient, and a weight that is used twice.
    #[test]
    fn the_loss_and_its_gradient_are_those_of_libtorch_alone() {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        for channels in [1, 21, 32, 64] {
            let lists = [(); 3].map(|()| random_lists(&mut random));
            let shapes = [[ROWS, 5], [5, channels], [channels, channels], [1, channels]];
            let [data, weights @ ..] = shapes.map(|[rows, channels]| {
                let numbers = (0..rows * channels).map(|_| random.random_range(-0.5..0.5));
                matrix(&Vec::from_iter(numbers), channels, Device::Cpu).unwrap()
            });
            let weights = weights.map(|tensor| tensor.set_requires_grad(true));

            let tape = &Tape::new();
            let held = |tensor: &Tensor| tape.hold(tensor.shallow_clone());
            let read = |held: &Held| tape.read(held).unwrap();
            let is_own = |held: &Held| matches!(held.numbers(), Numbers::Own(_));
            let [narrow, square, bias] = weights.each_ref().map(held);
            let a = product(tape, &lists[0], &held(&data), None).unwrap();
            let b = dense(tape, [&a, &narrow], Some(&bias), None).unwrap();
            let c = relu(tape, &b).unwrap();
            let d = product(tape, &lists[1], &c, Some(&bias)).unwrap();
            let e = product(tape, &lists[2], &d, Some(&c)).unwrap();
            let f = dense(tape, [&e, &square], None, None).unwrap();
            assert!(is_own(&d) && [is_own(&c), is_own(&f)] == [channels >= 32; 2]);
            let kept = read(&f).sin() * &*read(&c);
            let g = dense(tape, [&held(&kept), &square], None, Some(&lists[0])).unwrap();
            let h = product(tape, &lists[0], &g, None).unwrap();
            let ours = (read(&h).tanh() * kept + &*read(&c)).sum(Kind::Float);
            let gradient = tape.gradient(&ours, &weights.each_ref()).unwrap();

            let [narrow, square, bias] = &weights;
            let times = |which: usize, x: &Tensor| sparse::product(&lists[which], x, None).unwrap();
            let c = (times(0, &data).mm(narrow) + bias).relu();
            let kept = (times(2, &(times(1, &c) + bias)) + &c).mm(square).sin() * &c;
            let theirs = (times(0, &kept.mm(square)).tanh() * kept + c).sum(Kind::Float);
            theirs.backward();
            let gradient = gradient.into_iter().map(|slopes| slopes.unwrap().tensor().unwrap());
            let found = [ours.into()].into_iter().chain(gradient);
            for (found, expected) in found.zip([theirs, narrow.grad(), square.grad(), bias.grad()])
            {
                let size = expected.abs().max().double_value(&[]);
                assert!(size > 0.0 && found.allclose(&expected, 0.0, 1e-4 * size, false));
            }
        }
    }
}
