//! Named tensors from a safetensors file, which their readers take out one by one.

use std::collections::BTreeMap;
use std::path::Path;

use half::{bf16, f16};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::{Error, Result};

/// Finite numbers, last index fastest.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tensor {
    pub shape: Vec<usize>,
    pub values: Vec<f64>,
    pub whole: bool,
}

impl Tensor {
    fn read(view: &TensorView<'_>) -> Result<Self> {
        fn all<const N: usize>(bytes: &[u8], number: impl Fn([u8; N]) -> f64) -> Vec<f64> {
            bytes.as_chunks().0.iter().copied().map(number).collect()
        }
        let bytes = view.data();
        let values = match view.dtype() {
            Dtype::F64 => all(bytes, f64::from_le_bytes),
            Dtype::F32 => all(bytes, |number| f32::from_le_bytes(number).into()),
            Dtype::F16 => all(bytes, |number| f16::from_le_bytes(number).into()),
            Dtype::BF16 => all(bytes, |number| bf16::from_le_bytes(number).into()),
            Dtype::I64 => all(bytes, |number| i64::from_le_bytes(number) as f64),
            Dtype::I32 => all(bytes, |number| i32::from_le_bytes(number).into()),
            other => {
                return Err(Error::new(format!(
                    "its type is {other}, which is not supported; save it as float32"
                )));
            }
        };
        if let Some(value) = values.iter().find(|&&value| !(value as f32).is_finite()) {
            return Err(Error::new(format!(
                "it holds {value:e}, which is no finite float32; if training diverged, \
                 save an earlier checkpoint"
            )));
        }
        let whole = matches!(view.dtype(), Dtype::I64 | Dtype::I32);
        Ok(Self { shape: view.shape().to_vec(), values, whole })
    }

    pub fn floats(&self) -> Vec<f32> {
        self.values.iter().map(|&value| value as f32).collect()
    }
}

/// The tensors that nobody has taken yet.
#[derive(Clone, Debug)]
pub(super) struct Tensors(BTreeMap<String, Tensor>);

impl Tensors {
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(|error| Error::io(path, "read", &error))?;
        Self::parse(&bytes).map_err(|error| error.at(path.display()))
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let file = SafeTensors::deserialize(bytes).map_err(|cause| {
            Error::new(match bytes {
                [b'P', b'K', 3, 4, ..] | [0x80, 2..=5, 0x8A | 0x95 | b'c' | b'}', ..] => {
                    "this is a pickle from torch.save, which only Python can read; save it with \
                     safetensors.torch.save_file(model.state_dict(), \"model.safetensors\")"
                        .into()
                }
                [_, _, _, _, 0, 0, 0, 0, b'{', ..] => format!(
                    "this safetensors file is damaged or cut short ({cause}); copy or save it again"
                ),
                _ => "this is not a safetensors file; write one with safetensors.torch.save_file"
                    .into(),
            })
        })?;
        let views: BTreeMap<_, _> = file.iter().collect();
        let tensors = views.into_iter().map(|(name, view)| {
            let tensor = Tensor::read(&view).map_err(|error| error.at(format!("tensor {name}")))?;
            Ok((name.to_owned(), tensor))
        });
        tensors.collect::<Result<_>>().map(Self)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Tensor)> {
        self.0.iter().map(|(name, tensor)| (name.as_str(), tensor))
    }

    pub fn get(&self, name: &str) -> Option<&Tensor> {
        self.0.get(name)
    }

    /// The tensors within `module`, by their names inside it.
    pub fn within(&self, module: &str) -> impl Iterator<Item = (&str, &Tensor)> {
        self.iter().filter_map(move |(name, tensor)| Some((inside(name, module)?, tensor)))
    }

    /// The modules that hold a tensor with this name.
    pub fn owners(&self, inner: &str) -> Vec<String> {
        let owners = self.0.keys().filter_map(|name| name.strip_suffix(inner)?.strip_suffix('.'));
        owners.map(String::from).collect()
    }

    /// The shape of `module.weight`, if that is a matrix.
    pub fn matrix(&self, module: &str) -> Option<[usize; 2]> {
        self.get(&format!("{module}.weight"))?.shape[..].try_into().ok()
    }

    pub fn put(&mut self, name: String, tensor: Tensor) {
        self.0.insert(name, tensor);
    }

    pub fn take(&mut self, name: &str) -> Option<Tensor> {
        self.0.remove(name)
    }

    /// Takes a tensor that must be there.
    pub fn require(&mut self, name: &str) -> Result<Tensor> {
        self.take(name).ok_or_else(|| {
            Error::new(format!("the tensor {name} is missing; save the whole state_dict"))
        })
    }

    /// Takes `length` numbers, if the tensor is there.
    pub fn vector(&mut self, name: &str, length: usize) -> Result<Option<Vec<f32>>> {
        let tensor = self.take(name);
        tensor.map(|tensor| as_vector(name, &tensor, length)).transpose()
    }

    /// Takes `length` numbers that must be there.
    pub fn required_vector(&mut self, name: &str, length: usize) -> Result<Vec<f32>> {
        as_vector(name, &self.require(name)?, length)
    }

    /// Takes all that lies within `module`.
    pub fn discard(&mut self, module: &str) {
        self.0.retain(|name, _| inside(name, module).is_none());
    }
}

fn as_vector(name: &str, tensor: &Tensor, length: usize) -> Result<Vec<f32>> {
    if tensor.shape.len() <= 1 && tensor.values.len() == length {
        Ok(tensor.floats())
    } else {
        Err(misshapen(name, tensor, format_args!("[{length}]")))
    }
}

pub(super) fn misshapen(name: &str, tensor: &Tensor, needed: impl std::fmt::Display) -> Error {
    Error::new(format!(
        "the tensor {name} has the shape {:?}, where {needed} is needed",
        tensor.shape
    ))
}

/// What `name` is called inside `module`, if it lies there.
pub(super) fn inside<'n>(name: &'n str, module: &str) -> Option<&'n str> {
    name.strip_prefix(module)?.strip_prefix('.')
}
