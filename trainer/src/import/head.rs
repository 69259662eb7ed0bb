//! The Linears that turn pooled embeddings into logits.

use super::dense::{Parts, identity};
use super::doubt::FROM_TORCH;
use super::mlp::Mlp;
use super::order::{Module, family, listed, names, numbers};
use super::settings::{Options, Places, Settings};
use crate::program::{Linear, Readout};
use crate::{Error, Result};

pub(super) enum Head {
    /// One Linear after another.
    Chain(Mlp),
    /// A Linear for each layer, whose logits are added, as in the GIN paper's own code.
    PerLayer(Vec<Module<Linear>>),
}

impl Head {
    /// `widths` are those of the input and of each layer.
    pub fn new(mut parts: Parts, widths: &[usize], options: &Options) -> Result<Self> {
        if options.no_head {
            if let Some(linear) = parts.linears.first() {
                return Err(Error::new(format!(
                    "it has a head, the tensor {}.weight; leave out --no-head",
                    linear.name
                )));
            }
            let width = widths[widths.len() - 1];
            parts.linears.push(Module {
                name: "no head".into(),
                inputs: width,
                outputs: width,
                weights: identity(width),
            });
        }
        parts.linears.sort_by_key(|linear| numbers(&linear.name));
        let Some(first) = parts.linears.first() else {
            return Err(Error::new(format!(
                "it holds no Linear after its convolutions; save the state_dict of the whole \
                 classifier, or give --no-head if the pooled embeddings are its logits. If each \
                 node has outputs of its own, {FROM_TORCH}"
            )));
        };
        let inputs: Vec<_> = parts.linears.iter().map(|linear| linear.inputs).collect();
        let alike = |other: &Module<Linear>| {
            other.outputs == first.outputs && family(&other.name) == family(&first.name)
        };
        // Square Linears could as well be a chain, which is the more common.
        let chains = inputs[1..].iter().all(|&inputs| inputs == first.outputs);
        let per_layer = inputs == widths || inputs == widths[1..];
        if per_layer && !chains && parts.norms.is_empty() && parts.linears.iter().all(alike) {
            return Ok(Self::PerLayer(parts.linears));
        }
        let feeds_the_first_layer = |linear: &&Module<Linear>| {
            linear.outputs == widths[0]
                && readouts(widths).iter().all(|&(_, width)| width != linear.inputs)
        };
        let is_fed = |linear: &&Module<Linear>| {
            parts.linears.iter().any(|other| other.outputs == linear.inputs)
        };
        let mut encoders =
            parts.linears.iter().filter(feeds_the_first_layer).filter(|linear| !is_fed(linear));
        if let Some(encoder) = encoders.next().filter(|_| inputs.len() > 1) {
            return Err(Error::new(format!(
                "the tensor {}.weight seems to encode the features before the first convolution, \
                 which is not supported; apply it to the data and save the model without it, or else \
                 {FROM_TORCH}",
                encoder.name
            )));
        }
        Mlp::new(parts, &options.order, None).map(Self::Chain)
    }

    pub fn linears(&self) -> &[Module<Linear>] {
        match self {
            Self::Chain(mlp) => &mlp.linears,
            Self::PerLayer(linears) => linears,
        }
    }

    /// The number of its logits.
    pub fn outputs(&self) -> usize {
        self.linears().last().map_or(0, |last| last.outputs)
    }

    /// Its modules' names as they run.
    pub fn order(&self) -> Vec<String> {
        let Self::Chain(mlp) = self else { return vec![names(self.linears()).join(" + ")] };
        let mut order = names(&mlp.norms[0]);
        for (linear, norm) in mlp.linears.iter().zip(&mlp.norms[1..]) {
            order.push(&linear.name);
            order.extend(names(norm));
        }
        order.into_iter().map(String::from).collect()
    }

    /// What the head reads, and its steps: one, unless it has a ReLU inside, or its first Linear is
    /// on the nodes.
    pub fn steps(&self, settings: &Settings, widths: &[usize]) -> Result<(Readout, Vec<Linear>)> {
        let steps = match self {
            Self::Chain(mlp) if settings.layout.on_nodes => {
                let (first, rest) = mlp.split_first(settings);
                [vec![first], rest].concat()
            }
            Self::Chain(mlp) => mlp.steps(settings, Places::NONE),
            Self::PerLayer(linears) => {
                let rest = linears[1..].iter().map(|linear| &linear.weights);
                vec![rest.fold(linears[0].weights.clone(), Linear::beside)]
            }
        };
        let [last, layers, all] = readouts(widths);
        let fits = |(readout, width)| (width == steps[0].inputs()).then_some(readout);
        let (last_fits, concat_fits) = (fits(last), fits(layers).or(fits(all)));
        if let Some(readout) = if settings.concat { concat_fits } else { last_fits } {
            return Ok((readout, steps));
        }
        let remedy = match (last_fits, concat_fits) {
            (Some(_), _) => "leave out --readout concat".into(),
            (_, Some(_)) => "give --readout concat".into(),
            _ => format!(
                "several poolings side by side, or features of the whole graph, are not \
                 supported: {FROM_TORCH}"
            ),
        };
        Err(Error::new(format!(
            "the head {} reads {} channels, starting with the tensor {}.weight; the last layer has \
             {}, all layers {}, and with the input {}; {remedy}",
            listed(self.linears()),
            steps[0].inputs(),
            self.linears()[0].name,
            last.1,
            layers.1,
            all.1
        )))
    }
}

/// Each readout with the number of channels that it gives.
fn readouts(widths: &[usize]) -> [(Readout, usize); 3] {
    [
        (Readout::Last, widths[widths.len() - 1]),
        (Readout::Concat { input: false }, widths[1..].iter().sum()),
        (Readout::Concat { input: true }, widths.iter().sum()),
    ]
}
