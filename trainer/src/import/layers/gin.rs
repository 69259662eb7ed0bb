//! `GINConv`: `eps`, and any chain of Linears and batch norms in `nn`.

use super::kind::{Class, Convolution, ConvolutionKind, convolution};
use crate::import::dense::Parts;
use crate::import::doubt::Doubt;
use crate::import::mlp::Mlp;
use crate::import::settings::{Places, Settings};
use crate::import::tensors::{Tensors, inside};
use crate::program::{Builder, Linear, Reducer, Value};
use crate::{Error, Result};

struct Gin {
    epsilon: f32,
    mlp: Mlp,
}

pub(super) fn take_all(tensors: &mut Tensors, order: &[String]) -> Result<Vec<Convolution>> {
    let mut owners = tensors.owners("eps");
    owners.retain(|name| tensors.within(&format!("{name}.nn")).next().is_some());
    let take = |name: &String| {
        let nn = format!("{name}.nn");
        discard_aliases(tensors, &nn, &owners);
        let epsilon = tensors.required_vector(&format!("{name}.eps"), 1)?[0];
        let parts = Parts::take(tensors, |module| module == nn || inside(module, &nn).is_some())?;
        if parts.linears.is_empty() {
            return Err(Error::new(format!("{nn} holds no Linear, which a GINConv needs here")));
        }
        let mlp = Mlp::new(parts, order, Some(nn))?;
        Ok(convolution(name.clone(), mlp.widths(), Gin { epsilon, mlp }))
    };
    owners.iter().map(take).collect()
}

/// After `self.mlp = ...; self.conv = GINConv(self.mlp)`, the `state_dict` has the MLP twice.
fn discard_aliases(tensors: &mut Tensors, nn: &str, convolutions: &[String]) {
    let Some((first, _)) = tensors.within(nn).next() else { return };
    let mut aliases = tensors.owners(first);
    aliases.retain(|alias| {
        convolutions.iter().all(|name| inside(alias, name).is_none())
            && tensors.within(alias).eq(tensors.within(nn))
    });
    aliases.iter().for_each(|alias| tensors.discard(alias));
}

impl ConvolutionKind for Gin {
    fn gather(
        &self,
        program: &mut Builder,
        h: Value,
        settings: &Settings,
    ) -> Result<(Value, Vec<Linear>)> {
        let aggregator = settings.aggregator.unwrap_or(Reducer::Sum);
        let update = self.mlp.steps(settings, settings.layout.changed);
        Ok((program.gin(aggregator, self.epsilon, h), update))
    }

    fn assumption(&self, settings: &Settings) -> String {
        format!(
            "GINConv takes the {} of its neighbours (--aggr), reads no edge features, and has no \
             activation but ReLU in its MLP",
            settings.aggregator.unwrap_or(Reducer::Sum)
        )
    }

    fn doubt(
        &self,
        _: &dyn Fn(&str) -> bool,
        settings: &Settings,
        relu_follows: bool,
    ) -> Option<Doubt> {
        let mut others = self.mlp.alternatives(settings);
        if !relu_follows && self.mlp.open_places(settings).holds(Places::END) {
            others.push("a ReLU at its end".into());
        }
        if relu_follows && self.mlp.norms.last().is_some_and(Option::is_some) {
            others.push("no ReLU after its last BatchNorm (--no-relu)".into());
        }
        others.push("GINEConv".into());
        Some(Doubt::Open(format!(
            "read as GINConv of {}, but the same tensors fit {}",
            self.mlp.spelt(settings, Places::NONE),
            others.join(", or ")
        )))
    }

    fn class(&self) -> Class {
        Class::Gin
    }

    fn mlp(&self) -> Option<&Mlp> {
        Some(&self.mlp)
    }
}
