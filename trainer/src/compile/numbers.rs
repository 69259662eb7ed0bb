//! The numbers of a model, and the section that holds them.

use std::collections::HashMap;

use graphcam_runtime::Label;
use graphcam_runtime::format::{
    Activation, DenseRecord, Layout, NumberType, Rescale, Tensor, flag, padded, paired_index,
};
use nalgebra::DMatrix;

use crate::program::{Affine, Linear, TensorId};
use crate::{Error, Result};

/// `clip(activation(rescale(weight x + bias)))`, from 16-bit inputs to 16-bit outputs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct IntegerLinear {
    /// A row for each output.
    pub weight: DMatrix<i8>,
    pub bias: Vec<i32>,
    pub rescale: Vec<Rescale>,
    /// The real size of one step of the output.
    pub unit: f32,
    pub activation: Activation,
}

/// `activation(scale × (weight (x × 2^exponent) + bias))`, between rows of floats. The runtime shifts
/// each row into 16 bits for it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ShiftedLinear {
    /// A row for each output.
    pub weight: DMatrix<i8>,
    /// The bias and the scale of each.
    pub outputs: Vec<[f32; 2]>,
    /// For each input.
    pub exponents: Vec<i8>,
    pub activation: Activation,
}

#[derive(Clone, Debug)]
pub(crate) enum DenseNumbers {
    /// With the program's names for them.
    Float(Linear, Affine),
    Integer(IntegerLinear),
    Shifted(ShiftedLinear),
}

impl DenseNumbers {
    /// Outputs and inputs.
    pub fn shape(&self) -> (usize, usize) {
        match self {
            Self::Float(linear, _) => linear.weight.shape(),
            Self::Integer(linear) => linear.weight.shape(),
            Self::Shifted(linear) => linear.weight.shape(),
        }
    }

    pub fn activation(&self) -> Activation {
        match self {
            Self::Float(linear, _) => linear.activation,
            Self::Integer(linear) => linear.activation,
            Self::Shifted(linear) => linear.activation,
        }
    }

    /// Those of the step or the stage that applies them.
    pub(super) fn flags(&self) -> u8 {
        let relu = match self.activation() {
            Activation::Identity => 0,
            Activation::Relu => flag::RELU,
        };
        match self {
            Self::Float(..) | Self::Integer(_) => relu,
            Self::Shifted(_) => relu | flag::SHIFTED,
        }
    }
}

/// An embedding table, with a column for each index.
#[derive(Clone, Debug)]
pub(crate) enum TableNumbers {
    Float(DMatrix<f32>, TensorId),
    Integer(DMatrix<i16>),
}

/// The weights section, as it grows. Offsets are in words.
#[derive(Default)]
pub(crate) struct WeightsSection {
    pub bytes: Vec<u8>,
    /// Where the program's tensors lie, each column padded.
    pub tensors: HashMap<TensorId, u32>,
    constants: HashMap<Vec<u32>, u32>,
}

/// The format has no −0. Subnormal weights, which weight decay leaves behind, go too: they change
/// no result that matters, and many processors multiply them a hundred times more slowly.
pub(crate) fn storable(value: f32) -> Result<f32> {
    if !value.is_finite() {
        return Err(Error::new(
            "a weight is infinite or NaN; train again with a lower learning rate",
        ));
    }
    Ok(if value.is_normal() { value } else { 0.0 })
}

pub(crate) fn count(count: usize, what: &str) -> Result<u16> {
    u16::try_from(count)
        .map_err(|_| Error::new(format!("a model holds at most 65,535 {what}, not {count}")))
}

impl WeightsSection {
    pub fn words(&self) -> Vec<u32> {
        bytemuck::pod_collect_to_vec(&self.bytes)
    }

    fn end(&self) -> u32 {
        (self.bytes.len() / 4) as u32
    }

    /// Starts a tensor at the end.
    fn tensor(&self, number: NumberType, layout: Layout) -> Tensor {
        Tensor { number, layout, offset: self.bytes.len() as u32 }
    }

    /// Appends `values`, and zeros up to `length`.
    fn row<T: bytemuck::Pod>(&mut self, values: &[T], length: usize) {
        let end = self.bytes.len() + length * size_of::<T>();
        self.bytes.extend_from_slice(bytemuck::cast_slice(values));
        self.bytes.resize(end, 0);
    }

    fn float_row(&mut self, values: &[f32], length: usize) -> Result<()> {
        let values = values.iter().copied().map(storable).collect::<Result<Vec<_>>>()?;
        self.row(&values, length);
        Ok(())
    }

    pub fn float_vector(&mut self, values: &[f32]) -> Result<Tensor> {
        let tensor = self.tensor(NumberType::F32, Layout::Vector);
        self.float_row(values, values.len())?;
        Ok(tensor)
    }

    /// The codes of a vocabulary of `what`.
    pub fn codes(&mut self, names: &[String], what: &str) -> Result<Tensor> {
        let (tensor, mut seen) = (self.tensor(NumberType::I32, Layout::Vector), HashMap::new());
        for name in names {
            if let Some(other) = seen.insert(Label::named(name), name) {
                return Err(Error::new(format!(
                    "the {what} {other:?} and {name:?} have the same 32-bit code; rename one of them"
                )));
            }
            self.row(&[Label::named(name)], 1);
        }
        Ok(tensor)
    }

    /// Appends the columns of `matrix`, each padded, as the program's tensor `id`.
    pub fn matrix(&mut self, matrix: &DMatrix<f32>, id: TensorId) -> Result<u32> {
        let offset = self.end();
        for column in matrix.column_iter() {
            self.float_row(column.as_slice(), padded(matrix.nrows()))?;
        }
        self.tensors.insert(id, offset);
        Ok(offset)
    }

    /// Equal constants are stored once.
    pub fn constant(&mut self, values: &[f32], id: Option<TensorId>) -> Result<u32> {
        let (bits, end) = (bytemuck::cast_slice(values).to_vec(), self.end());
        let offset = *self.constants.entry(bits).or_insert(end);
        if offset == end {
            self.float_row(values, padded(values.len()))?;
        }
        self.tensors.extend(id.map(|id| (id, offset)));
        Ok(offset)
    }

    pub fn table(&mut self, table: &TableNumbers) -> Result<u32> {
        match table {
            TableNumbers::Float(matrix, id) => {
                self.tensors.get(id).copied().map_or_else(|| self.matrix(matrix, *id), Ok)
            }
            TableNumbers::Integer(matrix) => {
                let offset = self.end();
                matrix
                    .column_iter()
                    .for_each(|column| self.row(column.as_slice(), padded(matrix.nrows())));
                Ok(offset)
            }
        }
    }

    fn paired(&mut self, weights: &DMatrix<i8>) {
        let (outputs, inputs) = weights.shape();
        let mut paired = vec![0; inputs.next_multiple_of(2) * padded(outputs)];
        for (input, column) in weights.column_iter().enumerate() {
            for (output, &weight) in column.iter().enumerate() {
                paired[paired_index(input, output, outputs)] = weight;
            }
        }
        self.row(&paired, paired.len());
    }

    pub fn dense(&mut self, numbers: &DenseNumbers) -> Result<DenseRecord> {
        let (outputs, inputs) = numbers.shape();
        let tensor = match numbers {
            DenseNumbers::Float(linear, affine) => {
                let tensor = self.tensor(NumberType::F32, Layout::Affine);
                self.tensors.extend(affine.bias.map(|id| (id, tensor.offset / 4)));
                self.float_row(linear.bias.as_slice(), padded(outputs))?;
                self.matrix(&linear.weight, affine.weight)?;
                tensor
            }
            DenseNumbers::Integer(linear) => {
                let tensor = self.tensor(NumberType::I8, Layout::PairedAffine);
                self.float_row(&[linear.unit], 1)?;
                self.row(&linear.bias, padded(outputs));
                self.row(&linear.rescale, padded(outputs));
                self.paired(&linear.weight);
                tensor
            }
            DenseNumbers::Shifted(linear) => {
                let tensor = self.tensor(NumberType::I8, Layout::ShiftedAffine);
                self.float_row(linear.outputs.as_flattened(), 2 * outputs)?;
                self.paired(&linear.weight);
                self.row(&linear.exponents, inputs.next_multiple_of(4));
                tensor
            }
        };
        let (inputs, outputs) = (count(inputs, "inputs")?, count(outputs, "outputs")?);
        Ok(DenseRecord { inputs, outputs, activation: numbers.activation(), tensor })
    }

    /// Stores dense steps, and gives their records.
    pub fn chain<'n>(
        &mut self,
        steps: impl IntoIterator<Item = &'n DenseNumbers>,
    ) -> Result<Vec<u8>> {
        let records = steps.into_iter().map(|step| Ok(encode(&self.dense(step)?)));
        Ok(records.collect::<Result<Vec<_>>>()?.concat())
    }
}

pub(crate) fn encode(record: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(record).expect("records have known lengths")
}
