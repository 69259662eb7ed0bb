//! ```text
//! m_uv = message( [ h_v ‖ h_u ] )
//! A    = [ each statistic of m_uv over u ∈ N(v) ]
//! h'_v = last( update( [ h_v ‖ s A, for each scaler s ] ) )
//! ```
//!
//! This is the PNA of PyTorch Geometric, with one tower.

use super::choices::{Scaler, Statistic};
use super::definition::{Definition, EdgeUse, Fitting};
use super::draft::Draft;
use crate::Result;
use crate::program::{self, Pna, Value};

pub(super) const DEFINITION: Definition = Definition {
    layer,
    settings: &["statistics", "scalers", "message_layers", "update_layers"],
    edges: EdgeUse::Nothing,
    counts_neighbours: |_| true,
    fitting: Fitting::Gradient,
};

fn layer(p: &mut Draft<'_>, h: Value) -> Result<Value> {
    let (design, pna) = (p.design, aggregation(p));
    let ends = p.both_ends(h);
    let messages = p.mlp("message", ends, p[h].width, design.message_layers, false);
    let moments = p.moments(messages, pna);
    let all = p.concat(&[h, moments]);
    let updated = p.mlp("update", all, design.hidden, design.update_layers, false);
    Ok(p.linear("last", updated, design.hidden))
}

fn aggregation(p: &Draft<'_>) -> Pna {
    let statistics = p.design.statistics.iter().map(|statistic| match statistic {
        Statistic::Mean => program::Statistic::Mean,
        Statistic::Std => program::Statistic::Std,
        Statistic::Min => program::Statistic::Min,
        Statistic::Max => program::Statistic::Max,
        Statistic::Sum => program::Statistic::Sum,
    });
    let scalers = p.design.scalers.iter().map(|scaler| match scaler {
        Scaler::Identity => program::Scaler::Identity,
        Scaler::Amplification => program::Scaler::Amplification,
        Scaler::Attenuation => program::Scaler::Attenuation,
    });
    let degrees =
        p.graphs.iter().flat_map(|graph| graph.offsets.windows(2).map(|at| at[1] - at[0]));
    Pna { statistics: statistics.collect(), scalers: scalers.collect(), delta: delta(degrees) }
}

/// The mean of `ln(d + 1)` over nodes; or 1 where there are no edges, and so nothing to scale.
fn delta(degrees: impl Iterator<Item = u32>) -> f32 {
    let add = |(sum, nodes), degree| (sum + f64::from(degree).ln_1p(), nodes + 1.0);
    let (sum, nodes) = degrees.fold((0.0, 0.0), add);
    if sum > 0.0 { (sum / nodes) as f32 } else { 1.0 }
}

#[test]
fn delta_is_a_mean_over_nodes() {
    // The degree histogram [0, 3, 0, 1].
    assert!((delta([1, 1, 1, 3].into_iter()) - 0.8664).abs() < 1e-4);
    assert_eq!(delta([0, 0].into_iter()), 1.0);
}
