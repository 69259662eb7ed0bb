//! `GCNConv`: a `lin` without a bias, and unless `bias=False` a `bias` beside it.

use super::kind::{Class, Convolution, ConvolutionKind, convolution};
use crate::Result;
use crate::import::dense::take_linear;
use crate::import::doubt::Doubt;
use crate::import::settings::Settings;
use crate::import::tensors::Tensors;
use crate::program::{Builder, Linear, Normalisation, Value};

struct Gcn(Linear);

pub(super) fn take_all(tensors: &mut Tensors) -> Result<Vec<Convolution>> {
    let mut owners = tensors.owners("lin.weight");
    owners.retain(|name| {
        tensors.within(name).all(|(inner, _)| ["lin.weight", "bias"].contains(&inner))
    });
    let take = |name: String| {
        let mut linear = take_linear(tensors, &format!("{name}.lin"))?;
        if let Some(bias) = tensors.vector(&format!("{name}.bias"), linear.outputs())? {
            linear.bias = bias.into();
        }
        Ok(convolution(name, (linear.inputs(), linear.outputs()), Gcn(linear)))
    };
    owners.into_iter().map(take).collect()
}

impl ConvolutionKind for Gcn {
    fn gather(
        &self,
        program: &mut Builder,
        h: Value,
        _: &Settings,
    ) -> Result<(Value, Vec<Linear>)> {
        Ok((program.gcn(Normalisation::Symmetric, h), vec![self.0.clone()]))
    }

    fn assumption(&self, _: &Settings) -> String {
        "GCNConv adds self-loops and normalises, with improved=False and no edge weights".into()
    }

    fn doubt(&self, has: &dyn Fn(&str) -> bool, _: &Settings, _: bool) -> Option<Doubt> {
        let others = match has("bias") {
            true => "HypergraphConv has",
            false => "SGConv, SSGConv, HypergraphConv and a Linear named lin, without bias, have",
        };
        Some(Doubt::Open(format!("read as GCNConv, but {others} the same tensors")))
    }

    fn class(&self) -> Class {
        Class::Gcn
    }
}
