//! `PNAConv`: one tower of `pre_nns` and `post_nns`, `lin`, and δ in `aggr_module`.

use super::kind::{Class, Convolution, ConvolutionKind, convolution};
use crate::import::dense::{expect_shape, take_linear};
use crate::import::doubt::Doubt;
use crate::import::settings::Settings;
use crate::import::tensors::Tensors;
use crate::program::{self, Builder, Linear, Value};
use crate::wording::joined;
use crate::{Error, Result};

struct Pna {
    name: String,
    delta: f32,
    pre: Vec<Linear>,
    post: Vec<Linear>,
    lin: Linear,
}

pub(super) fn take_all(tensors: &mut Tensors) -> Result<Vec<Convolution>> {
    let owners = tensors.owners("pre_nns.0.0.weight");
    owners.into_iter().map(|name| take(tensors, name)).collect()
}

fn take(tensors: &mut Tensors, name: String) -> Result<Convolution> {
    for (inner, option) in
        [("pre_nns.1.0", "towers > 1"), ("edge_encoder", "edge features (edge_dim)")]
    {
        if tensors.get(&format!("{name}.{inner}.weight")).is_some() {
            return Err(Error::new(format!(
                "the tensor {name}.{inner}.weight belongs to a PNAConv with {option}, which is not supported"
            )));
        }
    }
    let (pre, post) = (tower(tensors, &name, "pre_nns")?, tower(tensors, &name, "post_nns")?);
    let lin = take_linear(tensors, &format!("{name}.lin"))?;
    let (inputs, outputs) = (pre[0].outputs(), post[0].outputs());
    expect_shape(&format!("{name}.pre_nns.0.0"), &pre[0], [inputs, 2 * inputs], ALTERED)?;
    expect_shape(&format!("{name}.lin"), &lin, [outputs, outputs], ALTERED)?;
    // Only the scalers `linear` and `inverse_linear` read it, and `--scalers` refuses those.
    tensors.take(&format!("{name}.aggr_module.avg_deg_lin"));
    let delta = tensors.required_vector(&format!("{name}.aggr_module.avg_deg_log"), 1)?[0];
    if delta <= 0.0 {
        return Err(Error::new(format!(
            "the tensor {name}.aggr_module.avg_deg_log is {delta}, but δ must be positive; \
             build the layer with the degree histogram of graphs that have edges"
        )));
    }
    Ok(convolution(name.clone(), (inputs, outputs), Pna { name, delta, pre, post, lin }))
}

const ALTERED: &str = "only PyTorch Geometric's own PNAConv is supported";

/// The Linears of a Sequential in which they alternate with activations.
fn tower(tensors: &mut Tensors, name: &str, list: &str) -> Result<Vec<Linear>> {
    let mut linears = vec![take_linear(tensors, &format!("{name}.{list}.0.0"))?];
    let width = linears[0].outputs();
    loop {
        let next = format!("{name}.{list}.0.{}", 2 * linears.len());
        if tensors.get(&format!("{next}.weight")).is_none() {
            return Ok(linears);
        }
        let linear = take_linear(tensors, &next)?;
        expect_shape(&next, &linear, [width, width], ALTERED)?;
        linears.push(linear);
    }
}

/// With a ReLU between each two.
fn with_relus(mut linears: Vec<Linear>) -> Vec<Linear> {
    let last = linears.pop();
    linears.into_iter().map(Linear::relu).chain(last).collect()
}

impl ConvolutionKind for Pna {
    fn gather(
        &self,
        program: &mut Builder,
        h: Value,
        settings: &Settings,
    ) -> Result<(Value, Vec<Linear>)> {
        let Settings { statistics, scalers, .. } = settings;
        let (width, columns) = (self.pre[0].outputs(), self.post[0].inputs());
        if statistics.is_empty() || columns != width * (1 + statistics.len() * scalers.len()) {
            return Err(Error::new(format!(
                "the tensor {}.post_nns.0.0.weight is made for aggregators × scalers = {}, not \
                 {} × {}; give the PNAConv's own lists, in their order, with --aggregators and --scalers",
                self.name,
                columns as f64 / width as f64 - 1.0,
                statistics.len(),
                scalers.len()
            )));
        }
        let pna = program::Pna {
            statistics: statistics.iter().copied().collect(),
            scalers: scalers.iter().copied().collect(),
            delta: self.delta,
        };
        let ends = program.both_ends(h);
        let messages = program.chain(ends, &with_relus(self.pre.clone()));
        let moments = program.moments(messages, pna);
        let mut update = with_relus(self.post.clone());
        let last = update.pop().map(|last| last.then(&self.lin));
        update.extend(last);
        Ok((program.concat(&[h, moments]), update))
    }

    fn assumption(&self, settings: &Settings) -> String {
        format!(
            "PNAConv has the aggregators {} and the scalers {} in this order, and act=\"relu\"",
            joined(&settings.statistics, ","),
            joined(&settings.scalers, ",")
        )
    }

    fn doubt(&self, _: &dyn Fn(&str) -> bool, _: &Settings, _: bool) -> Option<Doubt> {
        None
    }

    fn class(&self) -> Class {
        Class::Pna
    }
}
