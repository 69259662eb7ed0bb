//! Linears and batch norms, and how they fold into dense steps.

use nalgebra::{DMatrix, DVector};

use super::doubt::FROM_TORCH;
use super::order::Module;
use super::settings::Settings;
use super::tensors::{Tensors, misshapen};
use crate::program::{Activation, BatchNorm, Linear};
use crate::{Error, Result};

/// Takes `module.weight`, and `module.bias` if it is there.
pub(super) fn take_linear(tensors: &mut Tensors, module: &str) -> Result<Linear> {
    let name = format!("{module}.weight");
    let weight = tensors.require(&name)?;
    let [outputs @ (1..), inputs @ (1..)] = weight.shape[..] else {
        return Err(misshapen(&name, &weight, "a matrix that is not empty"));
    };
    if weight.whole {
        return Err(Error::new(format!("the tensor {name} holds integers; save float weights")));
    }
    let bias = tensors.vector(&format!("{module}.bias"), outputs)?;
    Ok(Linear::new(outputs, inputs, &weight.floats(), bias.as_deref()))
}

/// Fails unless `linear`, which is `module`, has this shape.
pub(super) fn expect_shape(
    module: &str,
    linear: &Linear,
    needed: [usize; 2],
    or: &str,
) -> Result<()> {
    let found = [linear.outputs(), linear.inputs()];
    if found == needed {
        return Ok(());
    }
    Err(Error::new(format!(
        "the tensor {module}.weight has the shape {found:?}, where {needed:?} is needed; {or}. If the \
         file is right, {FROM_TORCH}"
    )))
}

pub(super) fn identity(width: usize) -> Linear {
    let weight = DMatrix::identity(width, width);
    Linear { weight, bias: DVector::zeros(width), activation: Activation::Identity }
}

fn take_norm(tensors: &mut Tensors, module: &str) -> Result<Module<BatchNorm>> {
    let name = |inner| format!("{module}.{inner}");
    let width = tensors.get(&name("running_mean")).map_or(0, |mean| mean.values.len());
    tensors.take(&name("num_batches_tracked"));
    let norm = BatchNorm {
        weight: tensors.vector(&name("weight"), width)?.unwrap_or_else(|| vec![1.0; width]),
        bias: tensors.vector(&name("bias"), width)?.unwrap_or_else(|| vec![0.0; width]),
        mean: tensors.required_vector(&name("running_mean"), width)?,
        variance: tensors.required_vector(&name("running_var"), width)?,
        epsilon: 0.0,
    };
    if norm.variance.iter().any(|&variance| variance < 0.0) {
        return Err(Error::new(format!(
            "the tensor {} holds a negative variance",
            name("running_var")
        )));
    }
    // PyTorch Geometric's BatchNorm wraps PyTorch's under this name.
    let name = module.strip_suffix(".module").unwrap_or(module).to_owned();
    Ok(Module { name, inputs: width, outputs: width, weights: norm })
}

/// Linears and norms in no particular order.
pub(super) struct Parts {
    pub linears: Vec<Module<Linear>>,
    pub norms: Vec<Module<BatchNorm>>,
}

impl Parts {
    /// Takes each Linear and batch norm whose name is `wanted`.
    pub fn take(tensors: &mut Tensors, wanted: impl Fn(&str) -> bool) -> Result<Self> {
        let (mut linears, mut norms) = (Vec::new(), Vec::new());
        for name in tensors.owners("running_mean").iter().filter(|name| wanted(name)) {
            norms.push(take_norm(tensors, name)?);
        }
        for name in tensors.owners("weight").into_iter().filter(|name| wanted(name)) {
            if tensors.matrix(&name).is_some() {
                let weights = take_linear(tensors, &name)?;
                linears.push(Module {
                    name,
                    inputs: weights.inputs(),
                    outputs: weights.outputs(),
                    weights,
                });
            }
        }
        Ok(Self { linears, norms })
    }
}

/// Dense steps, into the last of which whatever comes next is folded unless a ReLU is in the way.
#[derive(Default)]
pub(super) struct Steps(pub Vec<Linear>);

impl Steps {
    fn open_step(&mut self) -> Option<Linear> {
        self.0.pop_if(|last| last.activation == Activation::Identity)
    }

    pub fn linear(&mut self, linear: &Linear) {
        let folded = self.open_step().map_or_else(|| linear.clone(), |last| last.then(linear));
        self.0.push(folded);
    }

    pub fn norm(&mut self, norm: &BatchNorm, settings: &Settings) {
        let last = self.open_step().unwrap_or_else(|| identity(norm.mean.len()));
        self.0.push(last.normalised(&BatchNorm { epsilon: settings.norm_epsilon, ..norm.clone() }));
    }

    pub fn relu(&mut self) {
        if let Some(last) = self.0.last_mut() {
            last.activation = Activation::Relu;
        }
    }
}
