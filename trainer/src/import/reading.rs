//! One way to read a `state_dict`, and whether it fits what the user asked for.

use super::assembly::Assembly;
use super::doubt::FROM_TORCH;
use super::encoding::Encoding;
use super::layers::Class;
use super::modules::Modules;
use super::settings::{Options, Settings};
use super::tensors::Tensors;
use crate::{Error, Result};

/// What the user asked for.
#[derive(Clone, Copy)]
pub(super) struct Request<'o> {
    pub options: &'o Options,
    pub refits: bool,
}

pub(super) struct Reading {
    pub modules: Modules,
    /// What the modules were made of.
    pub tensors: Tensors,
    pub settings: Settings,
    /// Where it departs from the usual reading, a sentence each.
    pub departures: Vec<String>,
}

impl Request<'_> {
    /// The reading that needs no check.
    pub fn usual(self, tensors: Tensors, settings: Settings) -> Result<Reading> {
        let modules = self.modules(&tensors)?;
        self.assembly(&modules, &settings)?;
        Ok(Reading { modules, tensors, settings, departures: Vec::new() })
    }

    /// An option that nothing reads means that the model is not what its user thinks.
    pub fn modules(self, tensors: &Tensors) -> Result<Modules> {
        let modules = Modules::place(tensors, self.options)?;
        let Options { aggr, aggregators, scalers, norm_eps, norm_after_relu, .. } = self.options;
        let options = [
            ("--aggr", aggr.is_some(), modules.has_aggregator(), "GraphConv, SAGEConv or GINConv"),
            ("--aggregators", !aggregators.is_empty(), modules.has(Class::Pna), "PNAConv"),
            ("--scalers", !scalers.is_empty(), modules.has(Class::Pna), "PNAConv"),
            ("--norm-eps", norm_eps.is_some(), modules.has_norms(), "batch norm"),
            ("--norm-after-relu", *norm_after_relu, modules.has_norms(), "batch norm"),
        ];
        match options.into_iter().find(|&(_, given, read, _)| given && !read) {
            Some((flag, _, _, reader)) => {
                Err(Error::new(format!("it holds no {reader}; leave out {flag}")))
            }
            None => Ok(modules),
        }
    }

    /// On raw features, with a head that is linear unless it is to be refitted.
    pub fn assembly(self, modules: &Modules, settings: &Settings) -> Result<Assembly> {
        let assembly = Assembly::new(modules, settings, &Encoding::raw(modules.widths()[0]))?;
        match (assembly.is_linear(), self.refits) {
            (true, true) => {
                Err(Error::new("its head is linear already; use --like in place of --refit-head"))
            }
            (false, false) => Err(deep_head(modules)),
            (true, false) | (false, true) => Ok(assembly),
        }
    }
}

fn deep_head(modules: &Modules) -> Error {
    let linears = modules.head.linears();
    let tensors: Vec<_> = linears.iter().map(|linear| format!("{}.weight", linear.name)).collect();
    let other = match &modules.embedding {
        Some(table) if table.is_named => return table.refusal(),
        Some(table) => format!(". But if {} is an Embedding, {FROM_TORCH}", table.name),
        None if modules.may_jump() => format!(
            ". But if {} is the Linear of a PyTorch Geometric model with jk=…, no ReLU follows it, \
             and --check FILE finds that; otherwise {FROM_TORCH}",
            linears[0].name
        ),
        None => format!(". To keep it as it is, {FROM_TORCH}"),
    };
    Error::new(format!(
        "its head has {} Linears ({}), and CAM is exact only under one; --refit-head DATA fits a \
         linear head on the frozen embeddings, and tells how well it agrees{other}",
        tensors.len(),
        tensors.join(", ")
    ))
}
