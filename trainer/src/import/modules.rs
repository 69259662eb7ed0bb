//! A `state_dict` as convolutions, their norms and a head; and the layers that settings make of them.

use nalgebra::DMatrix;

use super::dense::{Parts, Steps};
use super::encoding;
use super::head::Head;
use super::layers::{self, Class, Convolution};
use super::order::{self, Module, family, names, numbers};
use super::settings::{Options, Relus, Settings, spelt};
use super::tensors::Tensors;
use super::unsupported;
use crate::program::{BatchNorm, Builder};
use crate::{Error, MatrixNorm, Result};

pub(super) struct Modules {
    /// In order; at least one.
    convolutions: Vec<Convolution>,
    /// After each convolution.
    norms: Vec<Option<Module<BatchNorm>>>,
    pub head: Head,
}

impl Modules {
    /// Places every tensor.
    pub fn place(mut tensors: Tensors, options: &Options) -> Result<Self> {
        let given = &options.order[..];
        let convolutions = layers::take_all(&mut tensors, given)?;
        unsupported::refuse_foreign(&tensors, &names(&convolutions))?;
        let Parts { linears, norms } = Parts::take(&mut tensors, |_| true)?;
        unsupported::refuse_rest(&tensors)?;
        if convolutions.is_empty() {
            return Err(Error::new(format!(
                "it holds no GINConv, GraphConv, SAGEConv, GCNConv or PNAConv{}; save the \
                 state_dict of a model that has some",
                linears.first().map_or(String::new(), |first| format!(
                    ", only Linears such as {}.weight",
                    first.name
                ))
            )));
        }

        let (body, head) = (names(&convolutions), names(&linears));
        let inner = convolutions.iter().flat_map(|module| module.weights.inner_names());
        check_names(given, &[body.clone(), names(&norms), head.clone(), inner.collect()].concat())?;
        let runs_before = |first: &str, second: &str| {
            let place = |name| given.iter().position(|listed| listed == name);
            match (place(first), place(second)) {
                (Some(first), Some(second)) => first < second,
                _ => family(first) == family(second) && numbers(first) < numbers(second),
            }
        };
        if let Some(early) =
            head.iter().find(|name| body.iter().any(|other| runs_before(name, other)))
        {
            return Err(Error::new(format!(
                "the tensor {early}.weight belongs to a Linear before a convolution, which is not \
                 supported; only the head and the inside of a GINConv may hold Linears"
            )));
        }
        let (head_norms, norms) = norms.into_iter().partition(|norm| {
            let nearness =
                |others: &[&str]| others.iter().map(|other| shared_depth(&norm.name, other)).max();
            head.iter().any(|linear| runs_before(linear, &norm.name))
                || nearness(&head) > nearness(&body)
        });

        let convolutions = order::chain(convolutions, given)?;
        let mut norms = order::attach(&convolutions, norms, given)?;
        if let Some(norm) = norms.remove(0) {
            return Err(Error::new(format!(
                "the tensor {}.running_mean belongs to a norm before the first convolution, which \
                 is not supported; normalise the features in the data instead",
                norm.name
            )));
        }
        let head =
            Head::new(Parts { linears, norms: head_norms }, &widths(&convolutions), options)?;
        Ok(Self { convolutions, norms, head })
    }

    /// Of the input, then of each layer.
    pub fn widths(&self) -> Vec<usize> {
        widths(&self.convolutions)
    }

    pub fn has(&self, class: Class) -> bool {
        self.convolutions.iter().any(|module| module.weights.class() == class)
    }

    pub fn has_norms(&self) -> bool {
        self.norms.iter().any(Option::is_some)
            || self.convolutions.iter().any(|module| module.weights.has_norms())
            || matches!(&self.head, Head::Chain(mlp) if mlp.norms.iter().any(Option::is_some))
    }

    /// Whether `--aggr` means anything.
    pub fn has_aggregator(&self) -> bool {
        [Class::Gin, Class::GraphConv, Class::Sage].into_iter().any(|class| self.has(class))
    }

    /// `--aggr` is for GraphConv and SAGE; it reaches GIN only where those are absent.
    fn settings_of(&self, convolution: &Convolution, settings: &Settings) -> Settings {
        let mixed = self.has(Class::GraphConv) || self.has(Class::Sage);
        let exempt = mixed && convolution.weights.class() == Class::Gin;
        Settings { aggregator: settings.aggregator.filter(|_| !exempt), ..settings.clone() }
    }

    /// The layers, on raw features.
    pub fn layers(&self, settings: &Settings) -> Result<Builder> {
        let mut program = Builder::new(encoding::raw(self.convolutions[0].inputs).into());
        let mut h = program.features();
        program.layer("input", h);
        for (index, (convolution, norm)) in self.convolutions.iter().zip(&self.norms).enumerate() {
            let (gathered, update) = convolution.weights.gather(
                &mut program,
                h,
                &self.settings_of(convolution, settings),
            )?;
            let relu = match settings.relus {
                Relus::All => true,
                Relus::NotLast => index + 1 < self.convolutions.len(),
                Relus::None => false,
            };
            let mut steps = Steps(update);
            if relu && settings.norm_after_relu {
                steps.relu();
            }
            if let Some(norm) = norm {
                steps.norm(&norm.weights, settings);
            }
            if relu && !settings.norm_after_relu {
                steps.relu();
            }
            h = program.chain(gathered, &steps.0);
            program.layer(convolution.weights.class().architecture(), h);
        }
        Ok(program)
    }

    /// The modules' names as they run.
    pub fn order(&self) -> Vec<String> {
        let body = self.convolutions.iter().zip(&self.norms).flat_map(|(convolution, norm)| {
            [&convolution.name].into_iter().chain(norm.as_ref().map(|norm| &norm.name))
        });
        body.cloned().chain(self.head.order()).collect()
    }

    /// The norms of each convolution's matrices, as `tensors` has them.
    pub fn matrix_norms(&self, tensors: &Tensors) -> Vec<Vec<MatrixNorm>> {
        let of = |convolution: &Convolution| {
            let mut within: Vec<_> = tensors.within(&convolution.name).collect();
            within.sort_by_key(|(name, _)| (family(name), numbers(name)));
            let norms = within.into_iter().filter_map(|(name, tensor)| {
                let [outputs, inputs] = tensor.shape[..] else { return None };
                let matrix = DMatrix::from_row_slice(outputs, inputs, &tensor.floats());
                Some(MatrixNorm::of(name.strip_suffix(".weight")?, &matrix))
            });
            norms.collect()
        };
        self.convolutions.iter().map(of).collect()
    }

    /// What the tensors do not show, a line each.
    pub fn assumptions(&self, settings: &Settings) -> Vec<String> {
        let mut lines = vec![
            "the modules run once each, in the order shown, with no residual connection (--order)"
                .into(),
            match settings.relus {
                Relus::All => "a ReLU follows each convolution (--no-last-relu, --no-relu)",
                Relus::NotLast => "a ReLU follows each convolution but the last",
                Relus::None => "no activation follows any convolution",
            }
            .into(),
        ];
        if self.has_norms() {
            lines.push(format!(
                "batch norms come {} the ReLU (--norm-after-relu), with eps={:e} (--norm-eps)",
                if settings.norm_after_relu { "after" } else { "before" },
                settings.norm_epsilon
            ));
        }
        for convolution in &self.convolutions {
            let line = convolution.weights.assumption(&self.settings_of(convolution, settings));
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
        lines.push(format!(
            "the head reads the {} over the nodes (--pool) of {} (--readout)",
            spelt(&[settings.pooling]),
            if settings.concat { "all layers" } else { "the last layer" }
        ));
        lines
    }
}

fn widths(convolutions: &[Convolution]) -> Vec<usize> {
    let outputs = convolutions.iter().map(|module| module.outputs);
    [convolutions[0].inputs].into_iter().chain(outputs).collect()
}

/// The number of containers that hold both modules.
fn shared_depth(first: &str, second: &str) -> usize {
    first.split('.').zip(second.split('.')).take_while(|(first, second)| first == second).count()
}

fn check_names(given: &[String], known: &[&str]) -> Result<()> {
    for (index, name) in given.iter().enumerate() {
        if !known.contains(&name.as_str()) {
            let known = known.join(", ");
            return Err(Error::new(format!("--order names {name:?}, but the modules are {known}")));
        }
        if given[..index].contains(name) {
            return Err(Error::new(format!(
                "--order names {name} twice; a module that runs twice is not supported"
            )));
        }
    }
    Ok(())
}
