//! Tensors and dense steps, read in place.

use bytemuck::Pod;

use crate::Error;
use crate::error::{At, Fault};
use crate::format::{Activation, DenseRecord, Layout, NumberType, Rescale, Tensor, padded, take};
#[cfg(feature = "program")]
use crate::format::{Operand, flag};

/// The weights section.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tensors<'a> {
    pub words: &'a [u32],
    /// Rows are 16-bit integers.
    pub integer: bool,
    /// Dense steps take rows of floats through 8-bit weights, with a shift for each row.
    #[cfg(feature = "shifts")]
    shifted: bool,
}

impl<'a> Tensors<'a> {
    #[inline(always)]
    pub fn new(words: &'a [u32], integer: bool, shifted: bool) -> Self {
        Self {
            words,
            integer,
            #[cfg(feature = "shifts")]
            shifted,
        }
    }

    #[inline(always)]
    pub fn is_shifted(self) -> bool {
        #[cfg(feature = "shifts")]
        return self.shifted;
        #[cfg(not(feature = "shifts"))]
        false
    }

    /// Whether the layers multiply in integers.
    #[inline(always)]
    pub fn has_integer_weights(self) -> bool {
        self.integer || self.is_shifted()
    }

    pub fn vector<T: Pod>(
        self,
        tensor: Tensor,
        number: NumberType,
        count: u16,
    ) -> Result<&'a [T], Fault> {
        if (tensor.number, tensor.layout) != (number, Layout::Vector)
            || !tensor.offset.is_multiple_of(4)
        {
            return Err(Fault::Shape);
        }
        cast(self.words.span(tensor.offset as usize / 4, usize::from(count) * size_of::<T>() / 4)?)
    }

    /// The dense step that starts `offset` words in.
    #[inline(always)]
    fn dense(
        self,
        shape: [u16; 2],
        activation: Activation,
        offset: u32,
    ) -> Result<Dense<'a>, Fault> {
        let [inputs, outputs] = shape.map(usize::from);
        let (rows, row, extra) = if self.is_shifted() {
            (inputs.div_ceil(2), padded(outputs) / 2, 2 * outputs + inputs.div_ceil(4))
        } else if self.integer {
            (4 + inputs.div_ceil(2), padded(outputs) / 2, 1)
        } else {
            (1 + inputs, padded(outputs), 0)
        };
        let words = rows.saturating_mul(row).saturating_add(extra);
        Ok(Dense {
            inputs,
            outputs,
            activation,
            #[cfg(feature = "shifts")]
            shifted: self.shifted,
            words: self.words.span(offset as usize, words)?,
        })
    }

    /// The dense step between two operands of version 2, in their number type.
    #[cfg(feature = "program")]
    #[cfg_attr(not(simd), inline(never))]
    pub fn dense_of(
        self,
        inputs: &Operand,
        outputs: &Operand,
        weights: &Operand,
        flags: u8,
    ) -> Result<Dense<'a>, Fault> {
        let activation =
            if flags & flag::RELU == 0 { Activation::Identity } else { Activation::Relu };
        let integer = cfg!(feature = "integer") && !inputs.cells.is_float();
        let tensors = Self::new(self.words, integer, flags & flag::SHIFTED != 0);
        tensors.dense([inputs.width, outputs.width], activation, weights.offset)
    }

    /// The dense steps that `records` describe.
    pub fn chain(self, records: &'a [u8]) -> DenseChain<'a> {
        DenseChain { tensors: self, records }
    }

    /// The words that a row of `channels` activations takes.
    pub fn row_words(self, channels: usize) -> usize {
        padded(channels) >> u32::from(self.integer)
    }
}

fn cast<T: Pod>(words: &[u32]) -> Result<&[T], Fault> {
    bytemuck::try_cast_slice(words).map_err(|_| Fault::Shape)
}

/// Refuses infinities, NaN and −0, on whose absence the kernels rely.
#[inline(never)]
pub(crate) fn check_floats(floats: &[f32]) -> Result<(), Error> {
    let good = |value: &f32| value.to_bits() << 1 < 0xFF00_0000 && value.to_bits() != 1 << 31;
    if floats.iter().all(good) { Ok(()) } else { Err(Error::Malformed) }
}

/// A run of dense steps, decoded as they are needed, so that a model of any depth takes no RAM.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DenseChain<'a> {
    tensors: Tensors<'a>,
    records: &'a [u8],
}

impl<'a> DenseChain<'a> {
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// Takes the first step, which must exist.
    #[cfg_attr(x86_simd, inline(always))]
    #[cfg_attr(not(x86_simd), inline(never))]
    pub fn pop(&mut self) -> Result<Dense<'a>, Fault> {
        let record: DenseRecord = take(&mut self.records).map_err(|_| Fault::Shape)?;
        let (Tensor { number, layout, offset }, integer) = (record.tensor, self.tensors.integer);
        let kind = if self.tensors.is_shifted() {
            (NumberType::I8, Layout::ShiftedAffine)
        } else if integer {
            (NumberType::I8, Layout::PairedAffine)
        } else {
            (NumberType::F32, Layout::Affine)
        };
        if (number, layout) != kind || !offset.is_multiple_of(4) {
            return Err(Fault::Shape);
        }
        self.tensors.dense([record.inputs, record.outputs], record.activation, offset / 4)
    }

    /// Takes the first step, and checks its numbers and that it has `inputs` inputs.
    #[inline(never)]
    pub fn pop_checked(&mut self, inputs: usize) -> Result<Dense<'a>, Error> {
        let dense = self.pop()?;
        dense.check(self.tensors.integer)?;
        if dense.inputs == inputs { Ok(dense) } else { Err(Error::Malformed) }
    }

    /// Checks a chain of any length from `inputs` on. Returns the number of its outputs, and the
    /// most channels that any step takes in.
    pub fn check(mut self, inputs: usize) -> Result<(usize, usize), Error> {
        let (mut width, mut widest) = (inputs, inputs);
        while !self.is_empty() {
            widest = widest.max(width);
            width = self.pop_checked(width)?.outputs;
        }
        Ok((width, widest))
    }

    /// Checks a chain of exactly one step, and returns the number of its outputs.
    pub fn check_single(mut self, inputs: usize) -> Result<usize, Error> {
        let outputs = self.pop_checked(inputs)?.outputs;
        if self.is_empty() { Ok(outputs) } else { Err(Error::Malformed) }
    }
}

/// `activation(W x + b)`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dense<'a> {
    pub inputs: usize,
    pub outputs: usize,
    pub activation: Activation,
    #[cfg(feature = "shifts")]
    pub shifted: bool,
    words: &'a [u32],
}

pub(crate) struct IntegerParameters<'a> {
    pub bias: &'a [i32],
    pub rescale: &'a [Rescale],
    pub weights: &'a [u32],
}

pub(crate) struct ShiftedParameters<'a> {
    /// The bias and the scale of each.
    pub outputs: &'a [[f32; 2]],
    pub weights: &'a [u32],
    pub exponents: &'a [i8],
}

impl<'a> Dense<'a> {
    /// Checks its numbers.
    #[inline(always)]
    pub fn check(&self, integer: bool) -> Result<(), Error> {
        // Its kernel lets no padding reach an output.
        #[cfg(feature = "shifts")]
        if self.shifted && self.outputs > 0 {
            return check_floats(self.floats().span(0, 2 * self.outputs)?);
        }
        if self.outputs == 0 || !self.is_padded(integer) {
            return Err(Error::Malformed);
        }
        check_floats(if integer { self.floats().span(0, 1)? } else { self.floats() })
    }

    /// Whether the padding is zero. Some kernels compute with it and others do not.
    fn is_padded(&self, integer: bool) -> bool {
        let row = padded(self.outputs);
        if cfg!(feature = "integer") && integer {
            // The second input of the last pair has the upper half of each word.
            let last_pair = self.words.iter().rev().take(row / 2 * (self.inputs % 2));
            return last_pair.fold(0, |bits, word| bits | word) >> 16 == 0;
        }
        let mut column = 0;
        self.words.iter().all(|&word| {
            column = if column == row { 1 } else { column + 1 };
            word == 0 || column <= self.outputs
        })
    }

    /// In a float model: the biases, then the weights of each input.
    #[inline]
    pub fn floats(&self) -> &'a [f32] {
        cast(self.words).unwrap_or_default()
    }

    /// In an integer model: the real size of one step of the output.
    pub fn unit(&self) -> f32 {
        self.floats().first().copied().unwrap_or(1.0)
    }

    #[inline(always)]
    pub fn shifted_parameters(&self) -> Result<ShiftedParameters<'a>, Fault> {
        let mut words = self.words;
        let outputs = cast(words.split_off(..2 * self.outputs).ok_or(Fault::Shape)?)?;
        let pairs = self.inputs.div_ceil(2) * (padded(self.outputs) / 2);
        let weights = words.split_off(..pairs).ok_or(Fault::Shape)?;
        Ok(ShiftedParameters { outputs, weights, exponents: cast(words)? })
    }

    #[inline]
    pub fn integers(&self) -> Result<IntegerParameters<'a>, Fault> {
        let row = padded(self.outputs);
        Ok(IntegerParameters {
            bias: cast(self.words.span(1, row)?)?,
            rescale: cast(self.words.span(1 + row, row)?)?,
            weights: self.words.get(1 + 2 * row..).ok_or(Fault::Shape)?,
        })
    }
}
