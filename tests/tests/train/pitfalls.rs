//! Values that other implementations of these layers got wrong, in the runtime. The trainer's unit
//! tests hold the same values.

use graphcam_tests::Outcome;
use graphcam_tests::network::{
    Aggregator, Features, Layer, Linear, Network, Pna, Pooling, Readout, Scaler, Statistic,
};
use graphcam_tests::random::Sample;

fn identity(width: usize) -> Linear {
    let weights: Vec<_> = (0..width * width).map(|at| f32::from(at % (width + 1) == 0)).collect();
    Linear::new(width, width, &weights, None)
}

/// The outputs of `layer` at node 0, whose value is 1000, and to which nodes of `values` send.
fn at_hub(layer: Layer, values: &[f32]) -> Vec<f32> {
    let features = Features { attributes: vec![Features::UNSCALED; 2], ..Features::default() };
    let (head, classes) = (identity(layer.outputs()), (0..layer.outputs()).map(|c| c.to_string()));
    let network =
        Network::new(features, vec![layer], Readout::Last, Pooling::Sum, &head, classes.collect());
    let edges: Vec<_> = (1..=values.len() as u32).map(|leaf| [leaf, 0]).collect();
    let mut star = Sample { directed: true, ..Sample::plain(1 + values.len(), &edges) };
    // The second attribute is never read. It keeps equal values from sharing a colour.
    star.attributes =
        [1000.0].iter().chain(values).zip(0_u8..).map(|(&x, id)| [x, id.into()]).collect();
    let outcome = Outcome::of(network.export().runtime(), &star);
    outcome.cam.iter().map(|channel| channel[0]).collect()
}

/// A PNA whose messages are its neighbours' values, and whose outputs are its aggregates.
fn pna(statistics: &[Statistic], scalers: &[Scaler]) -> Layer {
    let width = statistics.len() * scalers.len();
    let (statistics, scalers) =
        (statistics.iter().copied().collect(), scalers.iter().copied().collect());
    let post = Linear::new(width, 2, &vec![0.0; 2 * width], None).beside(&identity(width));
    let pre = Linear::new(1, 4, &[0.0, 0.0, 1.0, 0.0], None);
    Layer::pna(Pna { statistics, scalers, delta: 0.5 }, vec![pre], vec![post], &identity(width))
}

#[test]
fn edges_into_one_node_add_up_and_no_edges_give_zero() {
    for (aggregator, of_three) in
        [(Aggregator::Sum, -9.0), (Aggregator::Mean, -3.0), (Aggregator::Max, -1.0)]
    {
        let [root, neighbours] = [0.0, 1.0].map(|weight| Linear::new(1, 2, &[weight, 0.0], None));
        let layer = Layer::graphconv(aggregator, root, &neighbours);
        assert_eq!(at_hub(layer.clone(), &[-1.0, -4.0, -4.0]), [of_three]);
        assert_eq!(at_hub(layer, &[]), [0.0]);
    }
    use Statistic::{Max, Mean, Min, Std, Sum};
    let layer = pna(&[Mean, Std, Min, Max, Sum], &[Scaler::Identity, Scaler::Attenuation]);
    assert_eq!(at_hub(layer, &[]), [0.0; 10]);
}

#[test]
fn a_tiny_variance_gives_no_deviation() {
    let deviation = |values: &[f32]| at_hub(pna(&[Statistic::Std], &[Scaler::Identity]), values)[0];
    assert_eq!(deviation(&[95.3; 3]), 0.0);
    assert_eq!(deviation(&[0.0, 0.006]), 0.0);
    assert!((deviation(&[0.0, 0.007]) - 0.0035).abs() < 1e-8);
}

#[test]
fn each_scaler_scales_the_same_aggregates() {
    let scalers = [Scaler::Amplification, Scaler::Attenuation, Scaler::Identity];
    let found = at_hub(pna(&[Statistic::Mean], &scalers), &[1.0, 2.0, 6.0]);
    let amplification = 4_f32.ln() / 0.5;
    for (found, expected) in found.iter().zip([3.0 * amplification, 3.0 / amplification, 3.0]) {
        assert!((found - expected).abs() < 1e-5, "{found} for {expected}");
    }
}
