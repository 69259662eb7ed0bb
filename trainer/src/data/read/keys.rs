//! The keys that the options ask for, and whether the data had them.

use std::collections::BTreeMap;

use graphcam_chem::Featurizer;

use super::edge_data::Part;
use super::notes::{Notes, Owner};
use crate::data::headings::list_of;
pub(super) use crate::data::headings::same_key;
use crate::data::{Level, MOTIF, ReadOptions, Recipe};
use crate::wording::{listed, quoted};
use crate::{Error, Result};

/// The key of the target, unless the user names one or the graphs have a class.
pub(super) const USUAL_TARGET: &str = "y";

/// The entry of `key`, or else of one that differs only in case.
pub(super) fn find<'m, V>(map: &'m BTreeMap<String, V>, key: &str) -> Option<(&'m String, &'m V)> {
    map.get_key_value(key).or_else(|| map.iter().find(|entry| same_key(entry.0, key)))
}

impl ReadOptions {
    pub(super) fn label_key<'a>(&'a self, usual: &'a str) -> Option<&'a str> {
        (!self.no_node_labels).then(|| self.node_label.as_deref().unwrap_or(usual))
    }

    pub(super) fn attribute_keys<'a>(&'a self, usual: &'a str) -> Vec<&'a str> {
        match self.node_attributes.as_slice() {
            _ if self.no_node_attributes => Vec::new(),
            [] => vec![usual],
            keys => keys.iter().map(String::as_str).collect(),
        }
    }

    /// The key of a graph's class, unless a target takes its place.
    pub(super) fn class_key<'a>(&'a self, usual: &'a str) -> Option<&'a str> {
        (!self.names_graph_target()).then(|| self.graph_label.as_deref().unwrap_or(usual))
    }

    /// The keys of the nodes that are targets.
    pub(super) fn node_targets(&self) -> Vec<&str> {
        match (self.level, self.target.as_slice()) {
            (Level::Graph, _) => Vec::new(),
            (Level::Node, []) => vec![USUAL_TARGET],
            (Level::Node, keys) => keys.iter().map(String::as_str).collect(),
        }
    }

    pub(super) fn names_graph_target(&self) -> bool {
        self.level == Level::Graph && !self.target.is_empty()
    }

    /// Fails where the options contradict each other about the target.
    pub(super) fn check_roles(&self) -> Result<()> {
        if self.names_graph_target() && self.graph_label.is_some() {
            return Err(Error::new(
                "--target and --graph-label both say what to predict; keep one",
            ));
        }
        if let Some(twice) =
            (1..self.target.len()).find(|&i| self.target[..i].contains(&self.target[i]))
        {
            let key = quoted(&self.target[twice]);
            return Err(Error::new(format!("--target names {key} twice; keep one")));
        }
        Ok(())
    }

    /// What makes graphs of the molecules in `origin`. It fails for an option that they cannot follow.
    pub(crate) fn recipe(&self, origin: &str) -> Result<Recipe> {
        let of_graphs = [
            ("--level node", self.level == Level::Node),
            ("--node-label", self.node_label.is_some()),
            ("--node-attributes", !self.node_attributes.is_empty()),
            ("--no-node-attributes", self.no_node_attributes),
            ("--node-gt", self.node_gt.is_some()),
            ("--node-mask", !self.node_mask.is_empty()),
            ("--node-table", self.node_table.is_some()),
            ("--graph-table", self.graph_table.is_some()),
            ("--edge-label", self.edge_label.is_some()),
            ("--edge-attributes", !self.edge_attributes.is_empty()),
            ("--edge-weight", self.edge_weight.is_some()),
            ("--no-edge-data", self.no_edge_data),
            ("--directed", self.directed == Some(true)),
        ];
        if let Some((flag, _)) = of_graphs.iter().find(|(_, is_set)| *is_set) {
            return Err(
                Error::new(format!("{flag} does not apply to molecules; leave it out")).at(origin)
            );
        }
        if self.needs_featurizer && self.featurizer.is_none() {
            let message = "the model stores no featurizer, so it cannot take SMILES. If it was trained \
                           on the features of OGB or PyG, pass --featurizer ogb or pyg";
            return Err(Error::new(message).at(origin));
        }
        let featurizer = Featurizer::new(self.featurizer.unwrap_or_default());
        Recipe::new(featurizer.with_chirality(self.chirality), &self.smarts)
    }

    /// Fails if the user named as a feature of the nodes a key that `is_target`.
    pub(super) fn check_features(&self, is_target: impl Fn(&str) -> bool) -> Result<()> {
        match self.node_label.iter().chain(&self.node_attributes).find(|key| is_target(key)) {
            Some(key) => Err(Error::new(format!(
                "{} is the nodes' target, so a model must not read it; take it from --node-label \
                 or --node-attributes, or name another --target",
                quoted(key)
            ))),
            None => Ok(()),
        }
    }

    /// The keys of all the data that an edge may have.
    pub(super) fn edge_keys(&self) -> Vec<&str> {
        let expected = self.expected.headings.edge_columns.iter().filter(|_| !self.no_edge_data);
        let expected = expected.flat_map(|name| list_of(name).into_iter().chain([name.as_str()]));
        let expected = expected.chain(Part::ALL.iter().filter_map(|part| part.expected(self)));
        let mut keys = Vec::new();
        for key in
            Part::ALL.iter().flat_map(|part| part.keys(self, part.usual_key())).chain(expected)
        {
            keys.extend((!keys.contains(&key)).then_some(key));
        }
        keys
    }

    /// Each pattern with its key.
    pub(super) fn mask_keys(&self) -> impl Iterator<Item = (&str, &str)> {
        let further = self.node_mask.iter().map(|key| (key.as_str(), key.as_str()));
        [(MOTIF, self.node_gt.as_deref().unwrap_or("gt"))].into_iter().chain(further)
    }
}

/// A key that the user named must exist, or a slip of the finger would go unnoticed.
pub(super) fn check(options: &ReadOptions, notes: &Notes) -> Result<()> {
    if options.is_excerpt {
        return Ok(());
    }
    if !options.smarts.is_empty() {
        return Err(Error::new(
            "--smarts marks molecules, and these graphs were not read from SMILES; use --node-mask",
        ));
    }
    let nodes_or_edges = &[Owner::Node, Owner::Edge][..];
    let asked = [
        ("--node-label", options.node_label.as_slice(), &[Owner::Node][..]),
        ("--node-attributes", &options.node_attributes, &[Owner::Node]),
        ("--node-gt", options.node_gt.as_slice(), nodes_or_edges),
        ("--node-mask", &options.node_mask, nodes_or_edges),
        ("--graph-label", options.graph_label.as_slice(), &[Owner::Graph]),
        ("--graph-id", options.graph_id.as_slice(), &[Owner::Graph]),
        ("--target", &options.target, &[Owner::of(options.level)]),
        ("--split", options.split_key.as_slice(), &[Owner::of(options.level)]),
        ("--edge-label", Part::Labels.named(options), &[Owner::Edge]),
        ("--edge-attributes", Part::Attributes.named(options), &[Owner::Edge]),
        ("--edge-weight", Part::Weights.named(options), &[Owner::Edge]),
    ];
    for (flag, keys, owners) in asked {
        let known = || owners.iter().flat_map(|&owner| notes.keys(owner));
        let is_missing = |key: &&String| !known().any(|(had, used)| used && same_key(had, key));
        if let Some(key) = keys.iter().find(is_missing) {
            let noun = owners[0].noun();
            let (key, had) = (quoted(key), listed(notes.keys(owners[0]).map(|key| key.0)));
            let message = format!("no {noun} has the key {key} of {flag} (keys found: {had})");
            return Err(Error::new(message));
        }
    }
    Ok(())
}
