//! A model in training: its steps, and its logits.

use std::sync::Once;

use rand_chacha::ChaCha8Rng;
use tch::{Cuda, Kind, TchError};

use super::adam::Adam;
use super::batch::Batch;
use super::interpreter::{Interpreter, Training};
use super::parameters::Parameters;
use super::reductions::LEAST_VARIANCE;
use super::sharing::Sharing;
use super::sparse::{Torch, matrix, values};
use crate::analysis::mean_auroc;
use crate::program::{Op, Program, TensorId};
use crate::train::choices::{Device, StopOn};
use crate::train::loss::Tally;
use crate::train::outcome::Expected;
use crate::train::problem::{Problem, Stream};
use crate::train::progress::Score;
use crate::{Error, Result};

/// 8 GB. Past its memory Linux kills a program, so this is checked and not tried.
const MOST_ACTIVATIONS: usize = 2_000_000_000;

pub(super) struct Learner<'a> {
    problem: &'a Problem<'a, 'a>,
    program: &'a Program,
    sharing: &'a Sharing<'a>,
    pub parameters: Parameters,
    adam: Adam,
    dropout: ChaCha8Rng,
}

impl<'a> Learner<'a> {
    pub fn new(
        problem: &'a Problem<'a, 'a>,
        program: &'a Program,
        learned: &[TensorId],
        sharing: &'a Sharing<'a>,
    ) -> Result<Self> {
        let device = start(problem.settings.device)?;
        let parameters = Parameters::new(program, learned, device).map_err(failure)?;
        let adam = Adam::new(parameters.now.learned.len(), problem.settings.weight_decay as f32);
        Ok(Self {
            problem,
            program,
            sharing,
            parameters,
            adam,
            dropout: problem.random(Stream::Dropout),
        })
    }

    /// The logits of a training pass, and the gradient of their mean loss.
    pub fn gradient(&mut self, batch: &Batch, tally: &mut Tally) -> Result<(Vec<f32>, Vec<f32>)> {
        self.admit(batch)?;
        let mut averages = self.parameters.now.averages.clone();
        let mut pass = Interpreter::new(self.program, self.sharing, &self.parameters, batch);
        pass.training = Some(Training { averages: &mut averages, dropout: &mut self.dropout });
        let result = pass.logits().and_then(|tensor| {
            let (logits, goal) = (values(&tensor)?, &self.problem.goal);
            let slopes = tally.add(goal, &batch.examples, &logits);
            // This sum has the gradient of the loss.
            let sum = tensor.f_mul(&matrix(&slopes, goal.names.len(), tensor.device())?)?;
            Ok((logits, self.parameters.gradient(&pass.tape, &sum.f_sum(Kind::Float)?)?))
        });
        self.parameters.now.averages = averages;
        result.map_err(failure)
    }

    pub fn step(&mut self, batch: &Batch, learning_rate: f64, tally: &mut Tally) -> Result<()> {
        let (_, gradient) = self.gradient(batch, tally)?;
        self.adam.step(&mut self.parameters.now.learned, &gradient, learning_rate);
        self.parameters.upload().map_err(failure)
    }

    /// Centres on the exact mean of `batches` under the present weights. A running mean lags the
    /// weights, and the offset is so much larger than the difference between classes that the lag
    /// alone can leave a model at chance.
    pub fn recentre(&mut self, batches: &[Batch]) -> Result<()> {
        batches.iter().try_for_each(|batch| self.admit(batch))?;
        for value in self.program.values() {
            let Op::Centre { input, mean } = self.program[value].op else { continue };
            let (mut sums, mut total) = (vec![0.0; self.program[value].width], 0.0);
            let add = |batch| {
                let mut pass =
                    Interpreter::new(self.program, self.sharing, &self.parameters, batch);
                let rows = values(&*pass.run_to(input)?)?;
                for (row, count) in rows.chunks(sums.len()).zip(pass.counts(value)) {
                    total += f64::from(count);
                    sums.iter_mut()
                        .zip(row)
                        .for_each(|(sum, x)| *sum += f64::from(count) * f64::from(*x));
                }
                Torch::Ok(())
            };
            tch::no_grad(|| batches.iter().try_for_each(add)).map_err(failure)?;
            let means = sums.into_iter().map(|sum| (sum / total.max(1.0)) as f32);
            self.parameters.now.averages.insert(mean, means.collect());
        }
        Ok(())
    }

    pub fn score(&self, batches: &[Batch]) -> Result<Option<Score>> {
        let (goal, mut tally, mut seen) = (&self.problem.goal, Tally::default(), Vec::new());
        for batch in batches {
            let logits = self.logits(batch, LEAST_VARIANCE)?;
            tally.add(goal, &batch.examples, &logits);
            seen.extend((self.problem.settings.stop_on == StopOn::Metric).then_some(logits));
        }
        let examples = batches.iter().flat_map(|batch| batch.examples.iter().copied());
        let rows =
            Vec::from_iter(examples.zip(seen.iter().flat_map(|all| all.chunks(goal.names.len()))));
        Ok((!batches.is_empty())
            .then(|| Score { auroc: mean_auroc(&goal.truth, &rows), ..tally.score() }))
    }

    /// What the runtime should give for the examples of `batches`.
    pub fn expected(&self, batches: &[Batch]) -> Result<Expected> {
        let all = |least_variance| {
            let logits = batches.iter().map(|batch| self.logits(batch, least_variance));
            Ok::<_, Error>(logits.collect::<Result<Vec<_>>>()?.concat())
        };
        let logits = all(LEAST_VARIANCE)?;
        let mut slack = vec![0.0; logits.len()];
        if self.program.instructions.iter().any(|step| matches!(step.op, Op::Moments { .. })) {
            for factor in [0.99, 1.01] {
                let pairs = all(LEAST_VARIANCE * factor)?.into_iter().zip(&logits);
                slack.iter_mut().zip(pairs).for_each(|(slack, (a, b))| *slack += (a - b).abs());
            }
        }
        Ok(Expected { logits, slack, ..Expected::default() })
    }

    fn logits(&self, batch: &Batch, least_variance: f64) -> Result<Vec<f32>> {
        self.admit(batch)?;
        let mut pass = Interpreter::new(self.program, self.sharing, &self.parameters, batch);
        pass.least_variance = least_variance;
        tch::no_grad(|| values(&*pass.logits()?)).map_err(failure)
    }

    fn admit(&self, batch: &Batch) -> Result<()> {
        let held =
            self.program.instructions.iter().zip(&self.sharing.spaces).map(|(step, space)| {
                let tier = &batch.tiers[space.partition];
                match step.op {
                    // These move no numbers, or only with a later value.
                    Op::Gather { .. } | Op::Broadcast(_) | Op::Concat(_) => 0,
                    Op::Moments { input, .. } => {
                        tier.colours.len() * step.width
                            + 4 * tier.terms.terms.len() * self.program[input].width
                    }
                    _ => tier.colours.len() * step.width,
                }
            });
        match held.sum() {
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
    keep_freed_memory();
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

/// glibc would return a step's memory to the system, and the next step would fault it in again. It
/// keeps twice the largest block of up to 32 MB that has been freed. This one is never touched.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(30 << 20)));
}

pub(super) fn failure(error: TchError) -> Error {
    // A C++ backtrace follows the first line.
    let text = error.to_string();
    let cause = text.lines().next().unwrap_or_default();
    Error::new(format!("{cause}; if memory ran out, lower --batch-size or --hidden"))
}
