//! The gradient of a pass that does some of its operations without libtorch.
//!
//! tch cannot teach autograd a new operation. So each of our own ends a *stretch* of libtorch's,
//! and later stretches read that one's tensors through new leaves. The backward pass takes each
//! stretch once, from the last to the first. It adds up a matrix's slopes in the order in which
//! autograd would, so the cuts change no bit.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use tch::Tensor;

use super::kernels::Matrix;
use super::numbers::Numbers;
use super::sparse::Torch;

/// From the slopes of an operation's result to those of one operand.
pub(super) type Backward = Box<dyn FnOnce(&Rc<Matrix>) -> Torch<Numbers>>;

/// A matrix that any later stretch can [read](Tape::read).
pub(super) struct Held(RefCell<Rc<Version>>);

impl Held {
    /// They pass no gradient back.
    pub fn numbers(&self) -> Numbers {
        self.0.borrow().numbers.clone()
    }

    pub fn is_learned(&self) -> bool {
        self.0.borrow().is_learned
    }
}

/// A held matrix as one stretch knows it.
struct Version {
    numbers: Numbers,
    is_learned: bool,
    /// The result of our own operation has none.
    stretch: Option<usize>,
    /// The sum of those that later stretches have passed back.
    slopes: Cell<Option<Numbers>>,
}

impl Version {
    fn of(tensor: Tensor, stretch: usize) -> Rc<Self> {
        let (is_learned, slopes) = (tensor.requires_grad(), Cell::default());
        Rc::new(Self { numbers: tensor.into(), is_learned, stretch: Some(stretch), slopes })
    }

    /// Adds `slopes`, which come from a stretch after the `earlier` ones.
    fn take(self: &Rc<Self>, slopes: Numbers, earlier: &mut [Stretch]) -> Torch<()> {
        let before = self.slopes.take();
        if let Some(stretch) = self.stretch.filter(|_| before.is_none()) {
            earlier[stretch].roots.push(self.clone());
        }
        self.slopes.set(Some(slopes.plus(before)?));
        Ok(())
    }
}

#[derive(Default)]
struct Stretch {
    /// Our own operation before it.
    operation: Option<Operation>,
    /// Each leaf, and the earlier version that it stands for.
    leaves: Vec<[Rc<Version>; 2]>,
    /// Its versions that have slopes.
    roots: Vec<Rc<Version>>,
}

struct Operation {
    result: Rc<Version>,
    /// Those that take a gradient.
    operands: Vec<(Rc<Version>, Backward)>,
}

pub(super) struct Tape {
    /// There is at least one.
    stretches: RefCell<Vec<Stretch>>,
}

impl Tape {
    pub fn new() -> Self {
        Self { stretches: vec![Stretch::default()].into() }
    }

    fn present(&self) -> usize {
        self.stretches.borrow().len() - 1
    }

    /// For a result of libtorch.
    pub fn hold(&self, tensor: Tensor) -> Rc<Held> {
        Held(Version::of(tensor, self.present()).into()).into()
    }

    /// For the result of our own operation on `operands`.
    pub fn record<'a>(
        &self,
        result: Rc<Matrix>,
        operands: impl IntoIterator<Item = (&'a Held, Backward)>,
    ) -> Rc<Held> {
        let learned = operands.into_iter().filter(|(held, _)| held.is_learned());
        let operands = Vec::from_iter(learned.map(|(held, back)| (held.0.borrow().clone(), back)));
        let (numbers, is_learned) = (Numbers::Own(result), !operands.is_empty());
        let result = Rc::new(Version { numbers, is_learned, stretch: None, slopes: None.into() });
        if is_learned {
            let operation = Some(Operation { result: result.clone(), operands });
            self.stretches.borrow_mut().push(Stretch { operation, ..Stretch::default() });
        }
        Held(result.into()).into()
    }

    /// The tensor for libtorch's next operations. One that is kept past an operation of our own
    /// still gives the right gradient, but the backward pass may go through its stretch twice.
    pub fn read(&self, held: &Held) -> Torch<Rc<Tensor>> {
        let (latest, present) = (held.0.borrow().clone(), self.present());
        let tensor = latest.numbers.tensor()?;
        if latest.stretch.is_some_and(|stretch| stretch == present || !latest.is_learned) {
            return Ok(tensor);
        }
        let leaf = Version::of(tensor.f_detach()?.f_set_requires_grad(latest.is_learned)?, present);
        if latest.is_learned {
            self.stretches.borrow_mut()[present].leaves.push([leaf.clone(), latest]);
        }
        held.0.replace(leaf.clone());
        leaf.numbers.tensor()
    }

    /// The gradient of `loss`, a number of the present stretch, for each of `weights` that it uses.
    pub fn gradient(&self, loss: &Tensor, weights: &[&Tensor]) -> Torch<Vec<Option<Numbers>>> {
        let mut stretches = self.stretches.replace(vec![Stretch::default()]);
        let mut gradient = vec![None; weights.len()];
        let mut add = |weight: usize, slopes: Numbers| {
            gradient[weight] = Some(slopes.plus(gradient[weight].take())?);
            Torch::Ok(())
        };
        let mut sums = vec![loss.shallow_clone()];
        while let Some(Stretch { operation, leaves, roots }) = stretches.pop() {
            for root in roots {
                let Some(slopes) = root.slopes.take() else { continue };
                let tensor = root.numbers.tensor()?;
                let is_it = |weight: &&Tensor| {
                    weight.data_ptr() == tensor.data_ptr() && weight.is_set_to(&tensor)
                };
                match weights.iter().position(is_it) {
                    Some(weight) => add(weight, slopes)?,
                    // This number has `slopes` for its gradient, which tch takes in no other way.
                    None => {
                        sums.push(tensor.f_reshape(-1)?.f_dot(&slopes.tensor()?.f_reshape(-1)?)?)
                    }
                }
            }
            if !sums.is_empty() {
                let earlier = stretches.iter().flat_map(|stretch| &stretch.leaves);
                let takers = earlier.map(|[leaf, _]| [leaf.clone(), leaf.clone()]);
                let takers = Vec::from_iter(leaves.into_iter().chain(takers));
                let tensors = takers.iter().map(|[leaf, _]| leaf.numbers.tensor());
                let tensors = tensors.collect::<Torch<Vec<_>>>()?;
                let inputs = weights.iter().copied().chain(tensors.iter().map(Rc::as_ref));
                let (inputs, keep_graph) = (Vec::from_iter(inputs), !stretches.is_empty());
                let found = Tensor::f_run_backward(&sums, &inputs, keep_graph, false)?;
                for (input, slopes) in found.into_iter().enumerate().filter(|all| all.1.defined()) {
                    match input.checked_sub(weights.len()) {
                        Some(leaf) => takers[leaf][1].take(slopes.into(), &mut stretches)?,
                        None => add(input, slopes.into())?,
                    }
                }
                sums.clear();
            }
            if let Some(Operation { result, operands }) = operation
                && let Some(slopes) = result.slopes.take()
            {
                let slopes = slopes.own()?;
                for (operand, backward) in operands {
                    operand.take(backward(&slopes)?, &mut stretches)?;
                }
            }
        }
        Ok(gradient)
    }
}
