//! `SAGEConv`: `lin_l` for the neighbours, `lin_r` unless `root_weight=False`, and `lin` with
//! `project=True`.

use super::kind::{Class, Convolution, ConvolutionKind, convolution};
use crate::Result;
use crate::import::dense::{expect_shape, take_linear};
use crate::import::doubt::Doubt;
use crate::import::settings::Settings;
use crate::import::tensors::Tensors;
use crate::program::{Builder, Linear, Reducer, Value};

struct Sage {
    projection: Option<Linear>,
    root: Linear,
    neighbours: Linear,
}

pub(super) fn take_all(tensors: &mut Tensors) -> Result<Vec<Convolution>> {
    let owners = tensors.owners("lin_l.weight");
    owners.into_iter().map(|name| take(tensors, name)).collect()
}

fn take(tensors: &mut Tensors, name: String) -> Result<Convolution> {
    const UNSUPPORTED: &str =
        "several aggregators at once, and bipartite graphs, are not supported";
    let inner = format!("{name}.lin_l");
    let neighbours = take_linear(tensors, &inner)?;
    let mut optional = |inner: &str| {
        let present = tensors.get(&format!("{name}.{inner}.weight")).is_some();
        present.then(|| take_linear(tensors, &format!("{name}.{inner}"))).transpose()
    };
    let projection = optional("lin")?;
    let root = optional("lin_r")?.unwrap_or_else(|| {
        let mut nothing = neighbours.columns(0, neighbours.inputs());
        nothing.weight.fill(0.0);
        nothing
    });
    let (inputs, outputs) = (root.inputs(), root.outputs());
    expect_shape(&inner, &neighbours, [outputs, inputs], UNSUPPORTED)?;
    if let Some(projection) = &projection {
        expect_shape(&format!("{name}.lin"), projection, [inputs, inputs], UNSUPPORTED)?;
    }
    Ok(convolution(name, (inputs, outputs), Sage { projection, root, neighbours }))
}

fn aggregator(settings: &Settings) -> Reducer {
    settings.aggregator.unwrap_or(Reducer::Mean)
}

impl ConvolutionKind for Sage {
    fn gather(
        &self,
        program: &mut Builder,
        h: Value,
        settings: &Settings,
    ) -> Result<(Value, Vec<Linear>)> {
        let Self { projection, root, neighbours } = self;
        let messages = projection.clone().map_or(h, |step| program.linear(h, &step.relu()));
        Ok((
            program.beside_neighbours(aggregator(settings), h, messages),
            vec![root.clone().beside(neighbours)],
        ))
    }

    fn assumption(&self, settings: &Settings) -> String {
        let aggregator = aggregator(settings);
        format!("SAGEConv takes the {aggregator} of its neighbours (--aggr), with normalize=False")
    }

    fn doubt(&self, has: &dyn Fn(&str) -> bool, settings: &Settings, _: bool) -> Option<Doubt> {
        let unstated = settings.aggregator.is_none();
        if unstated && has("lin_r.bias") {
            return Some(Doubt::Against(
        "lin_r has a bias, which it never has in SAGEConv; if the layer is like one, name its --aggr".into(),
    ));
        }
        (unstated && has("lin_r.weight") && !has("lin.weight")).then(|| {
            Doubt::Open(
                "read as SAGEConv with the mean, but other aggregations, and the GraphConv of \
                 PyTorch Geometric 1, have the same tensors (--aggr)"
                    .into(),
            )
        })
    }

    fn class(&self) -> Class {
        Class::Sage
    }
}
