//! `GraphConv`: `lin_rel` for the neighbours and `lin_root` for the node itself.

use super::kind::{Class, Convolution, ConvolutionKind, convolution};
use crate::Result;
use crate::import::dense::{expect_shape, take_linear};
use crate::import::doubt::Doubt;
use crate::import::settings::Settings;
use crate::import::tensors::Tensors;
use crate::program::{Builder, Linear, Reducer, Value};

struct GraphConv {
    root: Linear,
    neighbours: Linear,
}

pub(super) fn take_all(tensors: &mut Tensors) -> Result<Vec<Convolution>> {
    let owners = tensors.owners("lin_rel.weight");
    let take = |name: String| {
        let root = take_linear(tensors, &format!("{name}.lin_root"))?;
        let inner = format!("{name}.lin_rel");
        let neighbours = take_linear(tensors, &inner)?;
        let (inputs, outputs) = (root.inputs(), root.outputs());
        expect_shape(&inner, &neighbours, [outputs, inputs], "bipartite graphs are not supported")?;
        Ok(convolution(name, (inputs, outputs), GraphConv { root, neighbours }))
    };
    owners.into_iter().map(take).collect()
}

fn aggregator(settings: &Settings) -> Reducer {
    settings.aggregator.unwrap_or(Reducer::Sum)
}

impl ConvolutionKind for GraphConv {
    fn gather(
        &self,
        program: &mut Builder,
        h: Value,
        settings: &Settings,
    ) -> Result<(Value, Vec<Linear>)> {
        let update = self.root.clone().beside(&self.neighbours);
        Ok((program.beside_neighbours(aggregator(settings), h, h), vec![update]))
    }

    fn assumption(&self, settings: &Settings) -> String {
        let aggregator = aggregator(settings);
        format!("GraphConv takes the {aggregator} of its neighbours (--aggr), without edge weights")
    }

    fn doubt(&self, has: &dyn Fn(&str) -> bool, settings: &Settings, _: bool) -> Option<Doubt> {
        match (settings.aggregator, has("lin_rel.bias"), has("lin_root.bias")) {
    (Some(_), _, _) | (None, true, false) => None,
    (None, _, true) => Some(Doubt::Against(
        "lin_root has a bias, as in DenseSAGEConv (--aggr mean) and never in GraphConv".into(),
    )),
    (None, false, false) => Some(Doubt::Open(
        "read as GraphConv, but DenseSAGEConv without bias has the same tensors (--aggr mean)".into(),
    )),
}
    }

    fn class(&self) -> Class {
        Class::GraphConv
    }
}
