//! A `state_dict` as convolutions, their norms and a head; and the layers that settings make of them.

use nalgebra::DMatrix;

use super::dense::{Parts, Steps};
use super::doubt::FROM_TORCH;
use super::encoding::Encoding;
use super::head::Head;
use super::layers::{self, Class, Convolution};
use super::mlp::Mlp;
use super::order::{self, Module, ancestors, family, names, numbers};
use super::settings::{Layout, Options, Places, Relus, Settings};
use super::tensors::Tensors;
use super::unsupported::{self, Embedding};
use crate::program::{BatchNorm, Builder};
use crate::{Error, MatrixNorm, Result};

pub(super) struct Modules {
    /// In order; at least one.
    pub convolutions: Vec<Convolution>,
    /// After each convolution.
    pub norms: Vec<Option<Module<BatchNorm>>>,
    pub head: Head,
    /// One of the head's Linears, which may be none.
    pub embedding: Option<Embedding>,
}

/// The tensors that belong to no convolution, Linear or batch norm.
pub(super) fn unplaced(mut tensors: Tensors, order: &[String]) -> Option<Tensors> {
    layers::take_all(&mut tensors, order).ok()?;
    Parts::take(&mut tensors, |_| true).ok()?;
    Some(tensors)
}

impl Modules {
    /// Places every tensor.
    pub fn place(all: &Tensors, options: &Options) -> Result<Self> {
        let (given, mut tensors) = (&options.order[..], all.clone());
        let convolutions = layers::take_all(&mut tensors, given)?;
        unsupported::refuse_edge_types(&names(&convolutions))?;
        unsupported::refuse_foreign(&tensors, &names(&convolutions))?;
        unsupported::refuse_transposed(&tensors)?;
        let Parts { linears, norms } = Parts::take(&mut tensors, |_| true)?;
        unsupported::refuse_rest(&tensors)?;
        let (body, head) = (names(&convolutions), names(&linears));
        if body.is_empty() {
            return Err(no_convolution(&head));
        }

        let mlps = convolutions.iter().filter_map(|module| module.weights.mlp());
        let inner = mlps.flat_map(|mlp| [names(&mlp.linears), names(mlp.norms.iter().flatten())]);
        let inner = inner.flatten().collect();
        check_names(given, &[body.clone(), names(&norms), head.clone(), inner].concat())?;
        let runs_before = |first: &str, second: &str| {
            let place = |name| given.iter().position(|listed| listed == name);
            match (place(first), place(second)) {
                (Some(first), Some(second)) => first < second,
                _ => family(first) == family(second) && numbers(first) < numbers(second),
            }
        };
        let is_early = |name: &str| body.iter().any(|other| runs_before(name, other));
        let early = head.iter().find(|name| is_early(name) || ancestors(name).any(is_early));
        let (head_norms, norms) = norms.into_iter().partition(|norm| {
            let nearness =
                |others: &[&str]| others.iter().map(|other| shared_depth(&norm.name, other)).max();
            head.iter().any(|linear| runs_before(linear, &norm.name))
                || nearness(&head) > nearness(&body)
        });
        let wrapper = layers::possible_linears(&convolutions);
        let wrapper: Vec<_> = names(wrapper).into_iter().map(String::from).collect();

        let convolutions = order::chain(convolutions, given);
        let inputs = convolutions.as_ref().ok().map(|chain| chain[0].inputs);
        if let Some(early) = early {
            let embedding = Embedding::find(all, &[early], inputs);
            return Err(embedding.map_or_else(|| early_linear(early), |table| table.refusal()));
        }
        let (convolutions, embedding) = (convolutions?, Embedding::find(all, &head, inputs));
        let last = &convolutions[convolutions.len() - 1].name;
        if head.is_empty() && !options.no_head && wrapper.contains(last) {
            return Err(Error::new(format!(
                "the tensor {last}.lin.weight may be a GCNConv's, or that of a head without bias. \
                 If it is the head, --check FILE finds so; give --no-head only if {last} is a \
                 GCNConv, whose pooled embeddings are the logits"
            )));
        }
        let mut norms = order::attach(&convolutions, norms, given)?;
        if let Some(norm) = norms.remove(0) {
            return Err(Error::new(format!(
                "the tensor {}.running_mean belongs to a norm before the first convolution, which \
                 is not supported; normalise the features in the data instead, or else {FROM_TORCH}",
                norm.name
            )));
        }
        let head = Head::new(Parts { linears, norms: head_norms }, &widths(&convolutions), options)
            .map_err(|error| embedding.as_ref().map_or(error, Embedding::refusal))?;
        Ok(Self { convolutions, norms, head, embedding })
    }

    /// Of the input, then of each layer.
    pub fn widths(&self) -> Vec<usize> {
        widths(&self.convolutions)
    }

    pub fn has(&self, class: Class) -> bool {
        self.convolutions.iter().any(|module| module.weights.class() == class)
    }

    pub fn has_norms(&self) -> bool {
        let has_norms = |mlp: &Mlp| mlp.norms.iter().any(Option::is_some);
        self.norms.iter().any(Option::is_some)
            || self.mlps().any(|(_, mlp)| has_norms(mlp))
            || matches!(&self.head, Head::Chain(mlp) if has_norms(mlp))
    }

    /// Those of the GINs, by their names.
    fn mlps(&self) -> impl Iterator<Item = (&str, &Mlp)> {
        self.convolutions.iter().filter_map(|module| Some((&*module.name, module.weights.mlp()?)))
    }

    /// Where the tensors of a GIN do not show whether it has a ReLU.
    pub fn open_places(&self, settings: &Settings) -> Places {
        self.mlps().map(|(_, mlp)| mlp.open_places(settings)).collect()
    }

    /// If the convolutions are named as in PyTorch Geometric's own models, what comes before `convs`.
    pub fn built_in(&self) -> Option<&str> {
        let Convolution { name, weights, .. } = &self.convolutions[0];
        let prefix = name.strip_suffix("convs.0")?;
        let fits = |(index, module): (usize, &Convolution)| {
            module.name == format!("{prefix}convs.{index}")
                && module.weights.class() == weights.class()
        };
        self.convolutions.iter().enumerate().all(fits).then_some(prefix)
    }

    /// Whether the head may start with the `lin` that such a model has with `jk`.
    pub fn may_jump(&self) -> bool {
        let (widths, first) = (self.widths(), &self.head.linears()[0].name);
        self.built_in().is_some_and(|prefix| *first == format!("{prefix}lin"))
            && widths[1..].iter().all(|&width| width == widths[1])
    }

    fn has_relu(&self, index: usize, settings: &Settings) -> bool {
        match settings.relus {
            Relus::All => true,
            Relus::NotLast => index + 1 < self.convolutions.len(),
            Relus::None => false,
        }
    }

    /// Whether a ReLU comes right after convolution `index`, with no norm between.
    pub fn relu_follows(&self, index: usize, settings: &Settings) -> bool {
        self.has_relu(index, settings) && (self.norms[index].is_none() || settings.norm_after_relu)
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

    /// The layers, on the features of `encoding`.
    pub fn layers(&self, settings: &Settings, encoding: &Encoding) -> Result<Builder> {
        let (mut program, mut h) = encoding.start();
        for (index, (convolution, norm)) in self.convolutions.iter().zip(&self.norms).enumerate() {
            let (gathered, update) = convolution.weights.gather(
                &mut program,
                h,
                &self.settings_of(convolution, settings),
            )?;
            let relu = self.has_relu(index, settings);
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

    /// How the layout of `settings` departs from the usual one, a line each.
    pub fn departures(&self, settings: &Settings) -> Vec<String> {
        let Layout { changed, on_nodes, maximum, sigmoid } = settings.layout;
        let mlps = self.mlps().filter(|(_, mlp)| mlp.open_places(settings).holds(changed));
        let mlps = mlps.map(|(name, mlp)| format!("{name}.nn: {}", mlp.spelt(settings, changed)));
        let reads = match (maximum, settings.concat) {
            (true, _) => "the maximum over the layers",
            (false, true) => "all layers",
            (false, false) => "the last layer",
        };
        let first = &self.head.linears()[0].name;
        let head = on_nodes.then(|| format!("{first}: applied to {reads} before the pooling"));
        let link = sigmoid.then(|| "the check's values: the sigmoid of the logit".into());
        mlps.chain(head).chain(link).collect()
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
            settings.pooling,
            if settings.concat { "all layers" } else { "the last layer" }
        ));
        lines
    }
}

fn no_convolution(linears: &[&str]) -> Error {
    let wrapped = linears.iter().find(|name| name.ends_with(".lin"));
    let found = match (wrapped, linears.first()) {
        (Some(name), _) => {
            format!(
                ", only Linears such as {name}.weight, which may be an SGConv's or an SSGConv's"
            )
        }
        (None, Some(name)) => format!(", only Linears such as {name}.weight"),
        (None, None) => String::new(),
    };
    Error::new(format!(
        "it holds no GINConv, GraphConv, SAGEConv, GCNConv or PNAConv{found}; save the state_dict \
         of a model that has some, or else {FROM_TORCH}"
    ))
}

fn early_linear(name: &str) -> Error {
    let like = if name.ends_with(".lin") { ", or to an SGConv or SSGConv" } else { "" };
    Error::new(format!(
        "the tensor {name}.weight belongs to a Linear before a convolution{like}, which is not \
         supported; only the head and the inside of a GINConv may hold Linears, and {FROM_TORCH}"
    ))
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
