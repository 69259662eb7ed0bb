//! Putting a data set's columns in a model's order.

use graphcam_runtime::Label;

use super::dataset::Dataset;
use super::graph::Graph;
use super::headings::{Headings, same_key};
use super::value;
use crate::wording::{listed, quoted};
use crate::{Error, Result};

impl Dataset {
    /// Keeps the columns that are `wanted`, in that order. Columns without names stay as they are.
    pub(crate) fn arrange(&mut self, wanted: &Headings) -> Result<()> {
        let own = self.headings.clone();
        if let Some(places) =
            self.places("node", &own.node_columns, self.attributes, &wanted.node_columns)?
        {
            self.graphs
                .iter_mut()
                .for_each(|graph| pick(&mut graph.attributes, self.attributes, &places));
            (self.attributes, self.headings.node_columns) =
                (places.len(), wanted.node_columns.clone());
        }
        let width = self.edge_attributes;
        if let Some(places) = self.places("edge", &own.edge_columns, width, &wanted.edge_columns)? {
            let lists = self.graphs.iter_mut().filter_map(|graph| graph.unmerged.as_mut());
            lists.for_each(|arcs| pick(&mut arcs.attributes, width, &places));
            self.edge_attributes = places.len();
            self.headings.edge_columns.clone_from(&wanted.edge_columns);
        }
        Ok(())
    }

    /// Where each of `wanted` stands among the `own` names of `width` columns, if both have names.
    fn places(
        &mut self,
        noun: &str,
        own: &[String],
        width: usize,
        wanted: &[String],
    ) -> Result<Option<Vec<usize>>> {
        let is_void =
            |graph: &Graph| if noun == "node" { graph.nodes() } else { graph.arcs() } == 0;
        if wanted.is_empty() || self.graphs.iter().all(is_void) {
            return Ok(None);
        } else if own.is_empty() && width == wanted.len() {
            self.notes.push(format!(
                "the {noun}s' numbers have no names, so they must be in the model's order: {}",
                listed(wanted)
            ));
            return Ok(None);
        }
        let place = |name: &String| {
            let exact = own.iter().position(|other| other == name);
            exact.or_else(|| own.iter().position(|other| same_key(other, name))).ok_or_else(|| {
                let found = match own {
                    [] if width > 0 => format!("a list of {width} without names"),
                    _ => listed(own),
                };
                Error::new(format!(
                    "the model reads the column {} of each {noun}, and the data has {found}; give it \
                     the model's columns ({}), and leave out --{noun}-attributes",
                    quoted(name),
                    listed(wanted)
                ))
                .at(&self.origin)
            })
        };
        wanted.iter().map(place).collect::<Result<_>>().map(Some)
    }

    /// Whether each node's label says no more than which node it is.
    pub(crate) fn labels_are_ids(&self) -> bool {
        let is_own = |graph: &Graph| {
            let label = |node| Label::named(&value::category(&graph.id(node).to_string()));
            graph.labels.iter().copied().eq((0..graph.nodes()).map(label))
        };
        !self.labels.is_empty() && self.graphs.iter().all(is_own)
    }
}

fn pick(rows: &mut Vec<f32>, width: usize, places: &[usize]) {
    if !places.iter().copied().eq(0..width) {
        *rows = rows.chunks(width).flat_map(|row| places.iter().map(|&place| row[place])).collect();
    }
}
