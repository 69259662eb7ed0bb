//! The records of format version 1. Version 2 has them too.
//!
//! postcard numbers enum variants by position, so new ones go at the end.

use serde::{Deserialize, Serialize};

use super::fields::{shared, variant};
use super::frame::padded;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NumberType {
    F32,
    I32,
    I8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Layout {
    /// The values one after another.
    Vector,
    /// `F32`: a padded row of biases, then a padded row of weights for each input.
    Affine,
    /// `I8`: the output's unit, padded rows of biases and of [`Rescale`]s, then weights at
    /// [`paired_index`].
    PairedAffine,
    /// `I8`, in version 2: a bias and a scale for each output, weights at [`paired_index`], then an
    /// exponent for each input, padded to a word.
    ShiftedAffine,
}

/// Where the weight from `input` to `output` lies among 8-bit weights. Each word holds two
/// inputs by two outputs, in the order in which Arm's `SXTB16` and `SMLAD` consume them.
pub const fn paired_index(input: usize, output: usize, outputs: usize) -> usize {
    input / 2 * 2 * padded(outputs) + output / 2 * 4 + input % 2 * 2 + output % 2
}

/// Turns a 32-bit sum into a 16-bit activation: `sum * multiplier / 2^(16 + shift)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Rescale {
    pub multiplier: i16,
    pub shift: u16,
}

/// Numbers in the weights section. Their count follows from the record that names them.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Tensor {
    #[serde(deserialize_with = "variant")]
    pub number: NumberType,
    #[serde(deserialize_with = "variant")]
    pub layout: Layout,
    /// In bytes from the start of the section; a multiple of 4.
    #[serde(deserialize_with = "shared")]
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activation {
    Identity,
    Relu,
}

impl Activation {
    /// The least that it lets through, as an integer or as the bits of a float.
    #[inline(always)]
    pub(crate) const fn floor(self) -> i32 {
        match self {
            Self::Identity => i32::MIN,
            Self::Relu => 0,
        }
    }
}

/// `activation(W x + b)`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct DenseRecord {
    #[serde(deserialize_with = "shared")]
    pub inputs: u16,
    #[serde(deserialize_with = "shared")]
    pub outputs: u16,
    #[serde(deserialize_with = "variant")]
    pub activation: Activation,
    #[serde(deserialize_with = "shared")]
    pub tensor: Tensor,
}

/// How a raw node becomes the row `[attributes ‖ one-hot label ‖ one-hot degree ‖ constants]`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct EncodingRecord<'a> {
    /// `Some(steps)` in an integer model, where a feature `x` becomes `round(x * steps)`.
    pub integer_steps: Option<f32>,
    #[serde(deserialize_with = "shared")]
    pub attributes: u16,
    /// An offset and a factor for each attribute, which becomes `(x - offset) * factor`.
    #[serde(deserialize_with = "shared")]
    pub scaling: Tensor,
    #[serde(deserialize_with = "shared")]
    pub labels: u16,
    /// The code of each label, in the order of the one-hot columns.
    #[serde(deserialize_with = "shared")]
    pub codes: Tensor,
    /// A postcard string for each label.
    #[serde(deserialize_with = "shared")]
    pub names: &'a [u8],
    /// Columns of the one-hot degree. The last takes all higher degrees too.
    #[serde(deserialize_with = "shared")]
    pub degrees: u16,
    #[serde(deserialize_with = "shared")]
    pub constants: u16,
    #[serde(deserialize_with = "shared")]
    pub constant: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "batch", derive(strum::Display), strum(serialize_all = "lowercase"))]
pub enum Aggregator {
    Sum,
    Mean,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "batch", derive(strum::Display), strum(serialize_all = "lowercase"))]
pub enum Normalisation {
    /// The mean over a node and its neighbours.
    Mean,
    /// Kipf and Welling's `(d_u d_v)^-½`.
    Symmetric,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "batch", derive(strum::Display), strum(serialize_all = "lowercase"))]
pub enum Statistic {
    Sum,
    Mean,
    Min,
    Max,
    Std,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "batch", derive(strum::Display), strum(serialize_all = "lowercase"))]
pub enum Scaler {
    Identity,
    Amplification,
    Attenuation,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pna {
    #[serde(deserialize_with = "variants")]
    pub statistics: heapless::Vec<Statistic, 5, u8>,
    #[serde(deserialize_with = "variants")]
    pub scalers: heapless::Vec<Scaler, 3, u8>,
    /// The mean of `ln(degree + 1)` over the nodes of the training set.
    #[serde(deserialize_with = "shared")]
    pub delta: f32,
}

/// What a layer does between its `message` and `update` steps. The files in `stages/` give the
/// equations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LayerKind {
    Gin {
        #[serde(deserialize_with = "variant")]
        aggregator: Aggregator,
        #[serde(deserialize_with = "shared")]
        epsilon: f32,
    },
    GraphConv {
        #[serde(deserialize_with = "variant")]
        aggregator: Aggregator,
    },
    Sage {
        #[serde(deserialize_with = "variant")]
        aggregator: Aggregator,
    },
    Gcn {
        #[serde(deserialize_with = "variant")]
        normalisation: Normalisation,
    },
    Pna(Pna),
    Gesn {
        #[serde(deserialize_with = "shared")]
        max_iterations: u16,
        #[serde(deserialize_with = "shared")]
        tolerance: f32,
    },
}

/// What an integer layer needs beside its weights. All zero in a float model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FixedPoint {
    /// The aggregate is divided by `2^shift` to fit 16 bits.
    pub shift: u8,
    /// GIN's `1 + ε`, in steps of [`FixedPoint::ONE`].
    pub own_weight: i16,
}

impl FixedPoint {
    pub const ONE: i32 = 1 << 12;
}

/// One layer. `message`, `update` and `head` are runs of [`DenseRecord`]s.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LayerRecord<'a> {
    pub kind: LayerKind,
    pub fixed_point: FixedPoint,
    #[serde(deserialize_with = "shared")]
    pub message: &'a [u8],
    #[serde(deserialize_with = "shared")]
    pub update: &'a [u8],
    /// The columns of the classifier that read this layer's output: one record, or none.
    #[serde(deserialize_with = "shared")]
    pub head: &'a [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "batch", derive(strum::Display), strum(serialize_all = "lowercase"))]
pub enum Pooling {
    Sum,
    Mean,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ReadoutRecord<'a> {
    #[serde(deserialize_with = "variant")]
    pub pooling: Pooling,
    #[serde(deserialize_with = "shared")]
    pub classes: u16,
    /// A postcard string for each class.
    #[serde(deserialize_with = "shared")]
    pub names: &'a [u8],
    #[serde(deserialize_with = "shared")]
    pub bias: Tensor,
    /// The columns of the classifier that read the input features: one record, or none.
    #[serde(deserialize_with = "shared")]
    pub input_head: &'a [u8],
}

/// PNA's lists. Each variant takes a byte, so a build without PNA only steps over them.
#[cfg_attr(feature = "pna", inline(never))]
fn variants<'a, D: serde::Deserializer<'a>, T: Deserialize<'a>, const MOST: usize>(
    decoder: D,
) -> Result<heapless::Vec<T, MOST, u8>, D::Error> {
    use serde::de::{Error, IntoDeserializer};

    let (bytes, mut list) = (shared::<D, &[u8]>(decoder)?, heapless::Vec::new());
    for &byte in if cfg!(feature = "pna") { bytes } else { &[] } {
        let variant = T::deserialize(u32::from(byte).into_deserializer())?;
        list.push(variant).map_err(|_| D::Error::custom(""))?;
    }
    Ok(list)
}
