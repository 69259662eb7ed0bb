//! Each operation of a program in libtorch, on the colours of a batch.

use std::rc::Rc;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use tch::{Kind, TchError, Tensor};

use super::batch::Batch;
use super::colours::Space;
use super::lists::Lists;
use super::norms::{batch_centre, batch_moments};
use super::parameters::{Averages, Parameters};
use super::reductions::{LEAST_VARIANCE, log_sum_exp, minima, statistics};
use super::rows::Rows;
use super::sharing::{ALIKE, GRAPHS, Sharing};
use super::sparse::{Torch, matrix, maxima, values};
use super::tape::Tape;
use crate::program::{Affine, Binary, Function, Op, Pna, Program, Reducer, Scaler, Value};

/// What only a training step has.
pub(super) struct Training<'a> {
    pub averages: &'a mut Averages,
    pub dropout: &'a mut ChaCha8Rng,
}

/// One forward pass.
pub(super) struct Interpreter<'a> {
    pub training: Option<Training<'a>>,
    pub least_variance: f64,
    pub tape: Rc<Tape>,
    program: &'a Program,
    sharing: &'a Sharing<'a>,
    parameters: &'a Parameters,
    batch: &'a Batch,
    /// Each value so far, as blocks of channels side by side. A dense step takes each block apart,
    /// so most concatenations are never made.
    blocks: Vec<Vec<Rows>>,
}

impl<'a> Interpreter<'a> {
    pub fn new(
        program: &'a Program,
        sharing: &'a Sharing<'a>,
        parameters: &'a Parameters,
        batch: &'a Batch,
    ) -> Self {
        let (training, least_variance, blocks) = (None, LEAST_VARIANCE, Vec::new());
        let tape = Tape::new().into();
        Self { training, least_variance, tape, program, sharing, parameters, batch, blocks }
    }

    /// A row for each example.
    pub fn logits(&mut self) -> Torch<Rc<Tensor>> {
        let output = self.program.output.value;
        self.run_to(output)?;
        self.rows(output)?.clone().picked(&self.batch.outputs).tensor()
    }

    /// Runs the program as far as `last`, and gives that value's rows.
    pub fn run_to(&mut self, last: Value) -> Torch<Rc<Tensor>> {
        for value in (self.blocks.len()..=last.0).map(Value) {
            let blocks = self.compute(value)?;
            self.blocks.push(blocks);
            // Put off any longer, a residual's products would be taken again in each later layer.
            if self.program.layers.iter().any(|layer| layer.value == value) {
                self.rows(value)?.settle()?;
            }
        }
        self.tensor(last)
    }

    /// For a value that counts rows, how many elements each row of its input stands for.
    pub fn counts(&self, value: Value) -> Vec<f32> {
        let mut counts = vec![0.0; self.height(self.space(value))];
        self.batch.censuses[&value]
            .terms
            .iter()
            .for_each(|&(row, count)| counts[row as usize] += count);
        counts
    }

    fn compute(&mut self, value: Value) -> Torch<Vec<Rows>> {
        let (program, parameters, batch) = (self.program, self.parameters, self.batch);
        let (space, width) = (self.space(value), program[value].width as i64);
        let (device, terms) = (parameters.device, &batch.tiers[space.partition].terms);
        let tensor = match program[value].op {
            Op::Features | Op::Attributes { .. } | Op::Label | Op::Weight | Op::Added => {
                matrix(&batch.inputs[&value], width as usize, device)?
            }
            Op::NodeCount => matrix(&batch.censuses[&value].totals(), 1, device)?,
            Op::Degree(_) => matrix(&terms.totals(), 1, device)?,
            Op::Constant(tensor) => parameters.tensor(tensor).shallow_clone(),
            Op::Lookup { index, table } => {
                let picks =
                    Vec::from_iter(values(&*self.tensor(index)?)?.into_iter().map(|x| x as u32));
                return Ok(vec![
                    self.held(parameters.tensor(table).shallow_clone()).picked(&picks),
                ]);
            }
            Op::Dense { input, affine } => return Ok(vec![self.dense(input, affine)?]),
            Op::BatchNorm { input, weight, bias, mean, variance, epsilon } => {
                let (rows, counts) = (self.tensor(input)?, self.counts(value));
                let (centred, variance) = match self.training_on(&counts) {
                    Some(training) => {
                        let mut running = [mean, variance].map(|id| training.averages[&id].clone());
                        let moments = batch_moments(&rows, &counts, running.each_mut())?;
                        training.averages.extend([mean, variance].into_iter().zip(running));
                        moments
                    }
                    None => {
                        (rows.f_sub(&parameters.average(mean)?)?, parameters.average(variance)?)
                    }
                };
                let factor =
                    variance.f_add_scalar(epsilon)?.f_rsqrt()?.f_mul(parameters.tensor(weight))?;
                parameters.tensor(bias).f_addcmul(&centred, &factor)?
            }
            Op::Centre { input, mean } => {
                let (rows, counts) = (self.tensor(input)?, self.counts(value));
                rows.f_sub(&match self.training_on(&counts) {
                    Some(training) => {
                        batch_centre(&rows, &counts, training.averages.entry(mean).or_default())?
                    }
                    None => parameters.average(mean)?,
                })?
            }
            Op::Dropout { input, rate } => {
                let (mut rows, height) = (self.aligned(input, space)?, self.height(space));
                let Some(training) = &mut self.training else { return Ok(vec![rows]) };
                let kept = (1.0 - rate).recip() as f32;
                let draw = |_| f32::from(training.dropout.random::<f32>() >= rate as f32) * kept;
                let mask: Vec<_> = (0..height * width as usize).map(draw).collect();
                rows.tensor()?.f_mul(&matrix(&mask, width as usize, device)?)?
            }
            Op::LayerNorm { input, epsilon } => self.tensor(input)?.f_layer_norm(
                [width],
                None::<Tensor>,
                None,
                epsilon.into(),
                false,
            )?,
            Op::Unary { function: Function::Relu, input } => {
                return Ok(vec![self.rows(input)?.relu()?]);
            }
            Op::Unary { function, input } => unary(function, &*self.tensor(input)?)?,
            Op::Binary { kind, a, b } => return Ok(vec![self.binary(kind, [a, b], value)?]),
            Op::Select { condition, yes, no } => {
                let condition = self.operand(condition, value)?.f_ne(0.0)?;
                self.operand(yes, value)?.f_where_self(&condition, &self.operand(no, value)?)?
            }
            Op::Concat(ref parts) => {
                let mut blocks = Vec::new();
                for &part in parts {
                    let own = self.blocks[part.0].iter();
                    blocks.extend(
                        own.map(|block| self.moved(block.clone(), self.space(part), space)),
                    );
                }
                return Ok(blocks);
            }
            Op::Slice { input, first } => self.tensor(input)?.f_narrow(1, first as i64, width)?,
            Op::Repeat(input) => repeated(&*self.tensor(input)?, width)?,
            Op::Fold { reducer, input } => {
                let shape = [self.height(space) as i64, width, program[input].width as i64 / width];
                let runs = self.tensor(input)?.f_reshape(shape)?;
                match reducer {
                    Reducer::Sum => runs.f_sum_dim_intlist(2, false, Kind::Float)?,
                    Reducer::Mean => runs.f_mean_dim(2, false, Kind::Float)?,
                    Reducer::Min => runs.f_amin(2, false)?,
                    Reducer::Max => runs.f_amax(2, false)?,
                }
            }
            // The same rows, in a space that reaches them by way of an end or of the graph.
            Op::Gather { input, .. } | Op::Broadcast(input) => {
                return Ok(vec![self.rows(input)?.clone()]);
            }
            // A mean's terms are shares already.
            Op::Reduce { reducer, input, .. } => return self.reduce(reducer, input, terms.clone()),
            Op::Pool { reducer, input } => {
                let counts = batch.censuses[&value].clone();
                return self.reduce(
                    reducer,
                    input,
                    if reducer == Reducer::Mean { counts.averaged() } else { counts },
                );
            }
            Op::ArcSoftmax { input, .. } => {
                let sums = self.sharing.denominators.iter().find(|(softmax, _)| *softmax == value);
                let sums = sums.expect("each softmax has denominators").1;
                self.softmax(input, &batch.tiers[sums.partition].terms, sums, space)?
            }
            Op::NodeSoftmax(input) => {
                self.softmax(input, &batch.censuses[&value], GRAPHS, space)?
            }
            Op::Moments { input, ref pna } => return self.moments(input, pna, terms),
            Op::Reservoir { .. } => {
                return Err(TchError::Torch("a reservoir takes no gradient".into()));
            }
        };
        Ok(vec![self.held(tensor)])
    }

    fn held(&self, tensor: Tensor) -> Rows {
        Rows::new(&self.tape, tensor)
    }

    fn space(&self, value: Value) -> Space {
        self.sharing.spaces[value.0]
    }

    fn height(&self, space: Space) -> usize {
        self.batch.tiers[space.partition].colours.len()
    }

    /// The training step, if this is one and its batch has statistics to take.
    fn training_on(&mut self, counts: &[f32]) -> Option<&mut Training<'a>> {
        self.training.as_mut().filter(|_| counts.iter().any(|&count| count > 0.0))
    }

    /// The value as one block.
    fn rows(&mut self, value: Value) -> Torch<&mut Rows> {
        let blocks = &mut self.blocks[value.0];
        if blocks.len() > 1 {
            let parts = blocks.iter_mut().map(Rows::tensor).collect::<Torch<Vec<_>>>()?;
            *blocks = vec![Rows::new(&self.tape, Tensor::f_cat(&parts, 1)?)];
        }
        Ok(&mut blocks[0])
    }

    fn tensor(&mut self, value: Value) -> Torch<Rc<Tensor>> {
        self.rows(value)?.tensor()
    }

    /// For each row of `fine`, its row in `coarse`. `None` if they are one space.
    fn picks(&self, coarse: Space, fine: Space) -> Option<Vec<u32>> {
        if coarse == fine {
            return None;
        } else if coarse == ALIKE {
            return Some(vec![0; self.height(fine)]);
        }
        let path = self.sharing.path(fine, coarse).expect("a value is as fine as its operands");
        let mut steps =
            path.into_iter().map(|[join, source]| &self.batch.tiers[join].picks[source]);
        let mut picks = steps.next()?.clone();
        steps.for_each(|step| picks.iter_mut().for_each(|pick| *pick = step[*pick as usize]));
        Some(picks)
    }

    fn moved(&self, rows: Rows, coarse: Space, fine: Space) -> Rows {
        match self.picks(coarse, fine) {
            Some(picks) => rows.picked(&picks),
            None => rows,
        }
    }

    fn aligned(&mut self, value: Value, space: Space) -> Torch<Rows> {
        let rows = self.rows(value)?.clone();
        Ok(self.moved(rows, self.space(value), space))
    }

    /// `operand` in a shape that libtorch broadcasts to that of `result`.
    fn operand(&mut self, operand: Value, result: Value) -> Torch<Tensor> {
        let mut rows = self.tensor(operand)?;
        if self.space(operand) != ALIKE {
            rows = self.aligned(operand, self.space(result))?.tensor()?;
        }
        match self.program[operand].width {
            1 => Ok(rows.shallow_clone()),
            _ => repeated(&rows, self.program[result].width as i64),
        }
    }

    fn dense(&mut self, input: Value, Affine { weight, bias }: Affine) -> Torch<Rows> {
        let weight = self.parameters.tensor(weight);
        let mut bias = bias.map(|bias| self.parameters.tensor(bias));
        let blocks = &mut self.blocks[input.0];
        if let [only] = &mut blocks[..] {
            return only.dense(weight, bias);
        }
        let widths = blocks.iter().map(Rows::width).collect::<Torch<Vec<_>>>()?;
        let weights = weight.f_split_with_sizes(&widths[..], 0)?;
        let products =
            blocks.iter_mut().zip(&weights).map(|(block, weight)| block.dense(weight, bias.take()));
        products.reduce(|sum, next| sum?.plus(next?)).expect("a value has a block")
    }

    fn binary(&mut self, kind: Binary, [a, b]: [Value; 2], result: Value) -> Torch<Rows> {
        let (space, program) = (self.space(result), self.program);
        let is_whole = |value: Value| {
            program[value].width == program[result].width && self.space(value) != ALIKE
        };
        let [whole_a, whole_b] = [a, b].map(is_whole);
        if kind == Binary::Add && whole_a && whole_b {
            return self.aligned(a, space)?.plus(self.aligned(b, space)?);
        }
        // A factor that takes no gradient, such as a degree, goes into the sparse product.
        if matches!(kind, Binary::Mul | Binary::Div) && whole_a && program[b].width == 1 {
            let factors = self.tensor(b)?;
            if !factors.requires_grad() {
                let mut factors = values(&factors)?;
                if kind == Binary::Div {
                    factors.iter_mut().for_each(|factor| *factor = factor.recip());
                }
                if let Some(picks) = self.picks(self.space(b), space) {
                    factors = picks.into_iter().map(|pick| factors[pick as usize]).collect();
                }
                return self.aligned(a, space)?.scaled(&factors);
            }
        }
        let (a, b) = (self.operand(a, result)?, self.operand(b, result)?);
        let tensor = match kind {
            Binary::Add => a.f_add(&b),
            Binary::Sub => a.f_sub(&b),
            Binary::Mul => a.f_mul(&b),
            Binary::Div => a.f_div(&b),
            Binary::Max => a.f_maximum(&b),
            Binary::Min => a.f_minimum(&b),
            Binary::Greater => a.f_gt_tensor(&b)?.f_to_kind(Kind::Float),
            Binary::Equal => a.f_eq_tensor(&b)?.f_to_kind(Kind::Float),
            Binary::Leaky => a.f_where_self(&a.f_gt(0.0)?, &a.f_mul(&b)?),
        };
        Ok(self.held(tensor?))
    }

    fn reduce(&mut self, reducer: Reducer, input: Value, lists: Lists) -> Torch<Vec<Rows>> {
        let tensor = match reducer {
            Reducer::Sum | Reducer::Mean => return Ok(vec![self.rows(input)?.summed(lists)?]),
            Reducer::Min => minima(&lists, &*self.tensor(input)?)?,
            Reducer::Max => maxima(&lists, &*self.tensor(input)?)?,
        };
        Ok(vec![self.held(tensor)])
    }

    /// The softmax of `input` within `lists`, which are the rows of `sums`.
    fn softmax(&mut self, input: Value, lists: &Lists, sums: Space, space: Space) -> Torch<Tensor> {
        let logarithms = log_sum_exp(lists, &*self.tensor(input)?)?.f_neg()?;
        let logarithms = self.moved(self.held(logarithms), sums, space);
        // An arc that is in no list has no value, but must not overflow. The others are at most 0.
        self.aligned(input, space)?.plus(logarithms)?.tensor()?.f_clamp_max(1.0)?.f_exp()
    }

    fn moments(&mut self, input: Value, pna: &Pna, lists: &Lists) -> Torch<Vec<Rows>> {
        let rows = self.tensor(input)?;
        let rows = self.held(statistics(&pna.statistics, lists, &rows, self.least_variance)?);
        // A node without neighbours has statistics of 0, whatever its factor.
        let ratios = lists.totals().into_iter().map(|degree| degree.max(1.0).ln_1p() / pna.delta);
        let scaled = |scaler: &Scaler| match scaler {
            Scaler::Identity => Ok(rows.clone()),
            Scaler::Amplification => rows.clone().scaled(&Vec::from_iter(ratios.clone())),
            Scaler::Attenuation => {
                rows.clone().scaled(&Vec::from_iter(ratios.clone().map(f32::recip)))
            }
        };
        pna.scalers.iter().map(scaled).collect()
    }
}

/// With each channel repeated, to `width` in all.
fn repeated(rows: &Tensor, width: i64) -> Torch<Tensor> {
    match rows.size2()? {
        (_, own) if own == width => Ok(rows.shallow_clone()),
        (height, own) => rows
            .f_unsqueeze(2)?
            .f_expand([height, own, width / own], false)?
            .f_reshape([height, width]),
    }
}

fn unary(function: Function, x: &Tensor) -> Torch<Tensor> {
    match function {
        Function::Relu => x.f_relu(),
        Function::Elu => x.f_elu(),
        Function::Gelu => x.f_gelu("none"),
        Function::Silu => x.f_silu(),
        Function::Softplus => x.f_softplus(),
        Function::Tanh => x.f_tanh(),
        Function::Sigmoid => x.f_sigmoid(),
        Function::Exp => x.f_exp(),
        Function::Ln => x.f_log(),
        Function::Sqrt => x.f_sqrt(),
        Function::Erf => x.f_erf(),
    }
}
