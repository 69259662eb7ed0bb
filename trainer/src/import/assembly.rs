//! The modules under one choice of settings: a model with its original head.

use graphcam_runtime::format::Pooling;
use nalgebra::DVector;

use super::modules::Modules;
use super::settings::Settings;
use crate::data::Dataset;
use crate::program::{Activation, Builder, Features, Linear, Output, Program, Readout, Reducer};
use crate::{ModelFile, Result, Runner};

pub(super) struct Assembly {
    layers: Builder,
    depth: usize,
    readout: Readout,
    pooling: Pooling,
    /// At least one step.
    head: Vec<Linear>,
}

impl Assembly {
    pub fn new(modules: &Modules, settings: &Settings) -> Result<Self> {
        let (readout, head) = modules.head.steps(settings, &modules.widths())?;
        Ok(Self {
            layers: modules.layers(settings)?,
            depth: modules.widths().len() - 1,
            readout,
            pooling: settings.pooling,
            head,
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
    pub fn program(
        &self,
        features: Features,
        classifier: &Linear,
        classes: Vec<String>,
    ) -> Result<Program> {
        let mut classifier = classifier.clone();
        if (classifier.outputs(), classes.len()) == (1, 2) {
            classifier.weight = classifier.weight.insert_row(0, 0.0);
            classifier.bias = classifier.bias.insert_row(0, 0.0);
        }
        let mut program = self.layers.clone();
        program.inputs.nodes = features;
        let reducer = match self.pooling {
            Pooling::Sum => Reducer::Sum,
            Pooling::Mean => Reducer::Mean,
        };
        let pooled = program.pooled(self.readout, reducer);
        let affine = program.affine(&classifier);
        let logits = program.dense(pooled, affine);
        program.finish(Output::classes(logits, classes))
    }

    /// The layers under the head's first Linear alone, without its activation.
    pub fn trunk(&self, features: Features) -> Result<ModelFile> {
        let first = self.first_of_head();
        let names = (0..first.outputs()).map(|output| output.to_string()).collect();
        ModelFile::from_program(&self.program(features, first, names)?, None)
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
