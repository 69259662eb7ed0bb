//! The modules under one choice of settings: a model with its original head.

use graphcam_runtime::format::Pooling;
use nalgebra::DVector;

use super::dense::identity;
use super::encoding::Encoding;
use super::modules::Modules;
use super::settings::{Layout, Settings};
use crate::data::Dataset;
use crate::program::{Activation, Binary, Builder, Linear, Output, Program, Readout, Reducer};
use crate::{Error, ModelFile, Result, Runner};

pub(super) struct Assembly {
    layers: Builder,
    depth: usize,
    readout: Readout,
    /// A step of the head that comes before the pooling.
    on_nodes: Option<Linear>,
    pooling: Pooling,
    /// At least one step.
    head: Vec<Linear>,
    pub layout: Layout,
}

impl Assembly {
    pub fn new(modules: &Modules, settings: &Settings, encoding: &Encoding) -> Result<Self> {
        let steps = modules.head.steps(settings, &modules.widths());
        let embedding = modules.embedding.as_ref().filter(|table| table.is_named);
        let (readout, mut head) =
            steps.map_err(|error| embedding.map_or(error, |table| table.refusal()))?;
        let on_nodes = settings.layout.on_nodes.then(|| head.remove(0));
        if let Some(first) = &on_nodes {
            match head.len() {
                0 => head.push(identity(first.outputs())),
                1 => {}
                _ => return Err(Error::new("a head before the pooling cannot be refitted")),
            }
        }
        Ok(Self {
            layers: modules.layers(settings, encoding)?,
            depth: modules.widths().len() - 1,
            readout,
            on_nodes,
            pooling: settings.pooling,
            head,
            layout: settings.layout,
        })
    }

    /// The number of the head's logits.
    pub fn outputs(&self) -> usize {
        self.head[self.head.len() - 1].outputs()
    }

    pub fn is_linear(&self) -> bool {
        self.head.len() == 1
    }

    pub fn first_of_head(&self) -> &Linear {
        &self.head[0]
    }

    /// The layers under `classifier`. A single logit `z` for two classes becomes `[0, z]`, whose
    /// softmax is the sigmoid of `z`.
    pub fn program(&self, classifier: &Linear, classes: Vec<String>) -> Result<Program> {
        let mut classifier = classifier.clone();
        if (classifier.outputs(), classes.len()) == (1, 2) {
            classifier.weight = classifier.weight.insert_row(0, 0.0);
            classifier.bias = classifier.bias.insert_row(0, 0.0);
        }
        let mut program = self.layers.clone();
        let reducer = match self.pooling {
            Pooling::Sum => Reducer::Sum,
            Pooling::Mean => Reducer::Mean,
        };
        let pooled = match &self.on_nodes {
            None => program.pooled(self.readout, reducer),
            Some(linear) => {
                let joined = if self.layout.maximum {
                    let layers = program.embeddings(Readout::Concat { input: false });
                    layers[1..].iter().fold(layers[0], |a, &b| program.binary(Binary::Max, a, b))
                } else {
                    program.concat(&program.embeddings(self.readout))
                };
                let shares = program.linear(joined, linear);
                program.pool(reducer, shares)
            }
        };
        let affine = program.affine(&classifier);
        let logits = program.dense(pooled, affine);
        program.finish(Output::classes(logits, classes))
    }

    /// The layers under the head's first Linear alone, without its activation.
    pub fn trunk(&self) -> Result<ModelFile> {
        let first = self.first_of_head();
        let names = (0..first.outputs()).map(|output| output.to_string()).collect();
        ModelFile::from_program(&self.program(first, names)?, None)
    }

    /// The original model's logits, from those of the [`trunk`](Self::trunk); and a bound on the
    /// terms that were added up in them, given one for the trunk's.
    pub fn finish(&self, trunk: &[f32], mut scale: f64) -> (DVector<f64>, f64) {
        let mut values = DVector::from_column_slice(trunk).cast::<f64>();
        for (before, step) in self.head.iter().zip(&self.head[1..]) {
            match before.activation {
                Activation::Identity => {}
                Activation::Relu => values.apply(|value| *value = value.max(0.0)),
            }
            let weight = step.weight.clone().cast::<f64>();
            scale = scale * weight.amax() + (weight.abs() * values.abs()).amax();
            values = weight * values + step.bias.clone().cast::<f64>();
        }
        (values, scale)
    }

    /// What the head reads of a graph, and the original model's logits. `runner` runs the trunk.
    pub fn pooled(
        &self,
        runner: &mut Runner<'_>,
        data: &Dataset,
        index: usize,
    ) -> Result<(Vec<f64>, DVector<f64>)> {
        let first = match self.readout {
            Readout::Last => self.depth,
            Readout::Concat { input } => usize::from(!input),
        };
        let (pooled, result) = runner.pooled(data, index, self.pooling, |layer| layer >= first)?;
        Ok((pooled, self.finish(result.logits(), 0.0).0))
    }
}
