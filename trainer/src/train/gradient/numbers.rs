//! A matrix that is either libtorch's or our own, and is copied only when the other needs it.

use std::rc::Rc;

use tch::{Device, Tensor};

use super::kernels::Matrix;
use super::sparse::{Torch, matrix, values};

#[derive(Clone)]
pub(super) enum Numbers {
    Torch(Rc<Tensor>),
    Own(Rc<Matrix>),
}

impl From<Tensor> for Numbers {
    fn from(tensor: Tensor) -> Self {
        Self::Torch(tensor.into())
    }
}

impl From<Matrix> for Numbers {
    fn from(matrix: Matrix) -> Self {
        Self::Own(matrix.into())
    }
}

impl Numbers {
    /// Its rows and channels.
    pub fn shape(&self) -> Torch<(i64, i64)> {
        match self {
            Self::Torch(tensor) => tensor.size2(),
            Self::Own(own) => Ok((own.rows() as i64, own.channels as i64)),
        }
    }

    pub fn device(&self) -> Device {
        match self {
            Self::Torch(tensor) => tensor.device(),
            Self::Own(_) => Device::Cpu,
        }
    }

    pub fn tensor(&self) -> Torch<Rc<Tensor>> {
        match self {
            Self::Torch(tensor) => Ok(tensor.clone()),
            Self::Own(own) => Ok(matrix(&own.numbers, own.channels, Device::Cpu)?.into()),
        }
    }

    pub fn own(&self) -> Torch<Rc<Matrix>> {
        match self {
            Self::Torch(tensor) => {
                Ok(Matrix { numbers: values(tensor)?, channels: tensor.size2()?.1 as usize }.into())
            }
            Self::Own(own) => Ok(own.clone()),
        }
    }

    /// For as many `numbers` as it has.
    pub fn copy_to(&self, numbers: &mut [f32]) -> Torch<()> {
        match self {
            Self::Torch(tensor) => tensor.f_copy_data(numbers, numbers.len())?,
            Self::Own(own) => numbers.copy_from_slice(&own.numbers),
        }
        Ok(())
    }

    /// With `other`, if there is one, added.
    pub fn plus(self, other: Option<Self>) -> Torch<Self> {
        Ok(match (self, other) {
            (only, None) => only,
            (Self::Torch(a), Some(Self::Torch(b))) => a.f_add(&b)?.into(),
            (a, Some(b)) => a.own()?.zip(&*b.own()?, |a, b| a + b).into(),
        })
    }
}
