//! A model in training: its steps, and its logits.

use std::sync::Once;

use rand_chacha::ChaCha8Rng;
use tch::{Cuda, Reduction, TchError, Tensor};

use super::adam::Adam;
use super::batch::Batch;
use super::classifier::{Classifier, Pass, Training};
use super::layers::LEAST_VARIANCE;
use super::parameters::{Layout, Parameters};
use super::sparse::values;
use crate::train::outcome::Expected;
use crate::train::{Architecture, Device, Score, Stream, Task};
use crate::{Error, Result};

/// With Adam's moments and the copies that a step makes, these take about 2 GB.
const MOST_WEIGHTS: usize = 50_000_000;
/// 8 GB. Past its memory Linux kills a program, so this is checked and not tried.
const MOST_ACTIVATIONS: usize = 2_000_000_000;

pub(super) struct Learner<'a> {
    task: &'a Task<'a, 'a>,
    pub classifier: Classifier<'a>,
    pub parameters: Parameters,
    adam: Adam,
    dropout: ChaCha8Rng,
}

impl<'a> Learner<'a> {
    pub fn new(task: &'a Task<'a, 'a>) -> Result<Self> {
        let device = start(task.settings.device)?;
        let mut layout = Layout::default();
        let classifier = Classifier::new(&mut layout, task);
        if layout.len() > MOST_WEIGHTS {
            return Err(Error::new(format!(
                "the model would have {} weights, and the limit is {MOST_WEIGHTS}; lower --hidden \
                 or --layers, or choose narrower --features",
                layout.len()
            )));
        }
        let adam = Adam::new(layout.len(), task.settings.weight_decay as f32);
        let parameters =
            Parameters::new(layout, task.random(Stream::Weights), device).map_err(failure)?;
        // A shape that no file can hold is refused now, and not after training.
        crate::ModelFile::from_program(&classifier.export(&parameters)?.program(), None)?;
        Ok(Self { task, classifier, parameters, adam, dropout: task.random(Stream::Dropout) })
    }

    /// The logits of a training pass, and the gradient of their mean cross-entropy.
    pub fn gradient(&mut self, batch: &Batch) -> Result<(Vec<f32>, Vec<f32>)> {
        self.admit(batch)?;
        let mut statistics = self.parameters.weights.statistics.clone();
        let training = Training { statistics: &mut statistics, dropout: &mut self.dropout };
        let mut pass = Pass::new(&self.parameters, Some(training));
        let result = self.classifier.logits(&mut pass, batch).and_then(|logits| {
            let classes = Tensor::f_from_slice(&batch.classes)?.f_to(logits.device())?;
            let loss =
                logits.f_cross_entropy_loss(&classes, None::<Tensor>, Reduction::Mean, -1, 0.0)?;
            Ok((values(&logits)?, self.parameters.gradient(&loss)?))
        });
        self.parameters.weights.statistics = statistics;
        result.map_err(failure)
    }

    pub fn step(&mut self, batch: &Batch, learning_rate: f64, tally: &mut Tally) -> Result<()> {
        let (logits, gradient) = self.gradient(batch)?;
        tally.add(&logits, &batch.classes);
        self.adam.step(&mut self.parameters.weights.learned, &gradient, learning_rate);
        self.parameters.upload().map_err(failure)
    }

    /// `batches` hold the training graphs.
    pub fn recentre(&mut self, batches: &[Batch]) -> Result<()> {
        batches.iter().try_for_each(|batch| self.admit(batch))?;
        self.classifier.recentre(&mut self.parameters, batches).map_err(failure)
    }

    pub fn score(&self, batches: &[Batch]) -> Result<Option<Score>> {
        let mut tally = Tally::default();
        for batch in batches {
            tally.add(&self.logits(batch, LEAST_VARIANCE)?, &batch.classes);
        }
        Ok((!batches.is_empty()).then(|| tally.score()))
    }

    /// What the runtime should give for `graphs`, which `batches` hold in order.
    pub fn expected(&self, graphs: &[usize], batches: &[Batch]) -> Result<Vec<Expected>> {
        let all = |least_variance| {
            let logits = batches.iter().map(|batch| self.logits(batch, least_variance));
            Ok::<_, Error>(logits.collect::<Result<Vec<_>>>()?.concat())
        };
        let logits = all(LEAST_VARIANCE)?;
        let mut slack = vec![0.0; logits.len()];
        if self.task.settings.architecture == Architecture::Pna {
            for factor in [0.99, 1.01] {
                let pairs = all(LEAST_VARIANCE * factor)?.into_iter().zip(&logits);
                slack.iter_mut().zip(pairs).for_each(|(slack, (a, b))| *slack += (a - b).abs());
            }
        }
        let classes = self.task.data.classes().len();
        let rows = graphs.iter().zip(logits.chunks(classes).zip(slack.chunks(classes)));
        Ok(rows
            .map(|(&graph, (logits, slack))| Expected {
                graph,
                logits: logits.into(),
                slack: slack.into(),
            })
            .collect())
    }

    fn logits(&self, batch: &Batch, least_variance: f64) -> Result<Vec<f32>> {
        self.admit(batch)?;
        let mut pass = Pass { least_variance, ..Pass::new(&self.parameters, None) };
        tch::no_grad(|| values(&self.classifier.logits(&mut pass, batch)?)).map_err(failure)
    }

    fn admit(&self, batch: &Batch) -> Result<()> {
        match self.classifier.footprint(batch) {
            0..=MOST_ACTIVATIONS => Ok(()),
            numbers => Err(Error::new(format!(
                "one batch would need about {} GB of memory; lower --batch-size, --hidden or --layers",
                numbers >> 28
            ))),
        }
    }
}

/// Makes libtorch ready for the calling thread.
fn start(device: Device) -> Result<tch::Device> {
    thread_local!(static STARTED: Once = const { Once::new() });
    // More threads would change the order of sums, and gain nothing on matrices this small.
    STARTED.with(|started| started.call_once(|| tch::set_num_threads(1)));
    match device {
        Device::Cpu => Ok(tch::Device::Cpu),
        Device::Cuda if Cuda::is_available() => Ok(tch::Device::Cuda(0)),
        Device::Cuda => Err(Error::new(if tch::utils::has_cuda() {
            "libtorch finds no CUDA device; check the driver with nvidia-smi, or use --device cpu"
        } else {
            "this graphcam's libtorch has no CUDA; build with LIBTORCH set to a CUDA libtorch of \
             the same version, or use --device cpu"
        })),
    }
}

pub(super) fn failure(error: TchError) -> Error {
    // A C++ backtrace follows the first line.
    let text = error.to_string();
    let cause = text.lines().next().unwrap_or_default();
    Error::new(format!("{cause}; if memory ran out, lower --batch-size or --hidden"))
}

/// Sums up a [`Score`].
#[derive(Default)]
pub(super) struct Tally {
    graphs: usize,
    correct: usize,
    loss: f64,
}

impl Tally {
    fn add(&mut self, logits: &[f32], classes: &[i64]) {
        for (logits, &class) in logits.chunks(logits.len() / classes.len()).zip(classes) {
            let highest = logits.iter().copied().fold(f32::MIN, f32::max);
            let total: f32 = logits.iter().map(|logit| (logit - highest).exp()).sum();
            self.loss += f64::from(total.ln() + (highest - logits[class as usize]));
            let chosen = logits.iter().position(|&logit| logit == highest);
            self.correct += usize::from(chosen == Some(class as usize));
            self.graphs += 1;
        }
    }

    pub fn score(&self) -> Score {
        let graphs = self.graphs as f64;
        Score { loss: self.loss / graphs, accuracy: self.correct as f64 / graphs }
    }
}
