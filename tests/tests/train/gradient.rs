//! The loop of gradient training, and what its default settings reach.

use std::ops::ControlFlow::{Break, Continue};

use graphcam::analysis::{EvalOptions, Evaluation, evaluate};
use graphcam::data::{self, BuiltIn, Dataset};
use graphcam::train::{Fit, Outcome, Part, Settings, Split, Stop, Trainer};
use graphcam_tests::{Run, public};
use serde_json::{Value, json};

fn settings(changes: Value) -> Settings {
    serde_json::from_value(changes).unwrap()
}

fn small() -> (Dataset, Split) {
    let data = BuiltIn::Ba2Grid.generate(100, 0);
    let split = Split::stratified(&data, 0.2, 0.1, 0).unwrap();
    (data, split)
}

fn fit<'d>(trainer: &Trainer<'d>, split: &Split, changes: Value) -> Fit<'d> {
    trainer.fit(&settings(changes), split, |_| Continue(())).unwrap().fitted().unwrap()
}

fn bytes(fit: &Fit<'_>) -> Vec<u8> {
    fit.export().unwrap().bytes().to_vec()
}

#[test]
fn a_seed_gives_one_file_alone_or_beside_other_fits() {
    let (data, split) = small();
    let of = |seed: u64| json!({"seed": seed, "layers": 1 + seed % 3, "epochs": 3, "dropout": 0.5, "batch_norm": true});
    let alone = [0, 1, 2, 3].map(|seed| bytes(&fit(&Trainer::new(&data), &split, of(seed))));
    let (shared, split) = (&Trainer::new(&data), &split);
    let together = std::thread::scope(|scope| {
        let threads =
            [0, 1, 2, 3].map(|seed| scope.spawn(move || bytes(&fit(shared, split, of(seed)))));
        threads.map(|thread| thread.join().unwrap())
    });
    assert!(alone == together);
    let network = |bytes| graphcam::ModelFile::from_bytes(bytes).unwrap().program();
    assert!(network(&alone[0]) != network(&alone[3]));
}

#[test]
fn a_seed_gives_one_file_on_any_number_of_threads() {
    let folder = tempfile::tempdir().unwrap();
    let [one, many] = ["1", "8"].map(|threads| {
        let out = folder.path().join(threads);
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_graphcam-under-test"));
        command.envs(["OMP", "MKL", "RAYON"].map(|pool| (format!("{pool}_NUM_THREADS"), threads)));
        let options = "train ba2grid --hidden 64 --batch-size 700 --epochs 1 --out";
        Run::of(command.args(options.split(' ')).arg(&out)).ok();
        std::fs::read(out).unwrap()
    });
    assert!(one == many);
}

#[test]
fn early_stopping_keeps_the_epoch_of_the_lowest_validation_loss() {
    let (data, split) = small();
    let (trainer, mut losses) = (Trainer::new(&data), Vec::new());
    let changes = json!({"patience": 3, "learning_rate": 0.05, "stop_loss": 0});
    let outcome = trainer.fit(&settings(changes), &split, |epoch| {
        losses.push(epoch.validation.unwrap().loss);
        Continue(())
    });
    let stopped = outcome.unwrap().fitted().unwrap();
    assert_eq!((stopped.stop, stopped.epochs), (Stop::Patience, stopped.kept_epoch + 3));
    assert!(losses.iter().all(|loss| *loss >= losses[stopped.kept_epoch - 1]));
    let changes =
        json!({"patience": 0, "learning_rate": 0.05, "stop_loss": 0, "epochs": stopped.kept_epoch});
    assert!(bytes(&fit(&trainer, &split, changes)) == bytes(&stopped));
}

#[test]
fn an_observer_scores_as_the_runtime_does_and_changes_nothing() {
    let (data, split) = small();
    let (trainer, mut seen) = (Trainer::new(&data), Vec::new());
    let changes =
        |epochs| json!({"patience": 0, "dropout": 0.5, "batch_norm": true, "epochs": epochs});
    let outcome = trainer.fit(&settings(changes(99)), &split, |epoch| {
        seen = [Part::Train, Part::Test]
            .map(|part| epoch.score(part).unwrap().unwrap().accuracy)
            .into();
        if epoch.number == 8 { Break(()) } else { Continue(()) }
    });
    let observed = outcome.unwrap().fitted().unwrap();
    assert_eq!((observed.stop, observed.epochs, observed.kept_epoch), (Stop::Interrupted, 8, 8));
    assert!(bytes(&observed) == bytes(&fit(&trainer, &split, changes(8))));
    let model = observed.export().unwrap();
    let accuracy =
        |graphs| evaluate(&model, &data, graphs, &EvalOptions::default()).unwrap().accuracy;
    assert_eq!(seen, [accuracy(&split.train), accuracy(&split.test)]);
}

#[test]
fn a_centred_model_is_as_accurate_as_it_was_in_training() {
    // At this rate the weights outrun a running mean, which would leave the model at chance.
    let data = BuiltIn::Ba2Motif.generate(600, 0);
    let split = Split::stratified(&data, 0.2, 0.0, 0).unwrap();
    let changes = json!({"layers": 1, "mlp_layers": 1, "learning_rate": 0.01, "epochs": 60});
    let mut last = (0.0, 0.0);
    let outcome = Trainer::new(&data).fit(&settings(changes), &split, |epoch| {
        last = (epoch.training.accuracy, epoch.score(Part::Test).unwrap().unwrap().accuracy);
        Continue(())
    });
    outcome.unwrap().fitted().unwrap();
    assert!(last.0 > 0.9 && last.1 >= last.0, "{last:?}");
}

#[test]
fn the_rate_decays_on_time_and_divergence_is_an_outcome() {
    let (data, split) = small();
    let (trainer, mut losses) = (Trainer::new(&data), Vec::new());
    let changes = json!({"epochs": 3, "decay_every": 2, "decay_factor": 1e-6});
    let outcome = trainer.fit(&settings(changes), &split, |epoch| {
        losses.push(epoch.validation.unwrap().loss);
        Continue(())
    });
    assert_eq!(outcome.unwrap().fitted().unwrap().stop, Stop::Epochs);
    assert!(
        (losses[0] - losses[1]).abs() > 1e-3 && (losses[1] - losses[2]).abs() < 1e-5,
        "{losses:?}"
    );

    let outcome = trainer.fit(&settings(json!({"learning_rate": 1e12})), &split, |_| Continue(()));
    assert!(matches!(outcome, Ok(Outcome::Diverged { epoch: 1, .. })), "{outcome:?}");
}

/// What `graphcam train` gives with `changes`, on its test graphs.
fn tested(data: &Dataset, changes: Value) -> Evaluation {
    let split = Split::stratified(data, 0.2, 0.1, settings(changes.clone()).seed).unwrap();
    let model = fit(&Trainer::new(data), &split, changes).export().unwrap();
    evaluate(&model, data, &split.test, &EvalOptions::default()).unwrap()
}

#[test]
fn on_ba2grid_one_layer_follows_degree_and_three_the_motif() {
    let data = data::load("ba2grid", &Default::default()).unwrap();
    for (layers, pattern, least) in [(1, "degree", 0.99), (3, "motif", 0.95)] {
        let found = tested(&data, json!({"layers": layers}));
        assert!(
            found.accuracy >= 0.98 && found.plausibility[pattern].mean >= Some(least),
            "{found:?}"
        );
    }
}

#[test]
fn the_defaults_learn_ba2motif_and_gridhouse() {
    for name in ["ba2motif", "gridhouse"] {
        let found = tested(&data::load(name, &Default::default()).unwrap(), json!({}));
        assert!(found.accuracy >= 0.98, "{name}: {}", found.accuracy);
    }
}

#[test]
#[cfg_attr(not(public_data), ignore = "needs GRAPHCAM_DATA")]
fn the_defaults_learn_mutag() {
    let data = data::load(public("data/tu/MUTAG"), &Default::default()).unwrap();
    let accuracies = [0, 1, 2, 3, 4].map(|seed| tested(&data, json!({"seed": seed})).accuracy);
    assert!(accuracies.iter().sum::<f64>() / 5.0 >= 0.8, "{accuracies:?}");
}
