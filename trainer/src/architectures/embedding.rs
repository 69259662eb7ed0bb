//! From the raw data of a node or an edge to a learned row.
//!
//! ```text
//! e = T[label] + Σ_k T_k[x_k] + W standardised(the other x) + b
//! ```

use super::definition::Fitting;
use super::draft::Draft;
use super::encoding::{Entry, NodeInput};
use crate::program::{Binary, Domain, Value};

impl Draft<'_> {
    /// `None` if the model reads nothing from edges.
    pub(super) fn embedded_edges(&mut self, width: usize) -> Option<Value> {
        let encoding = self.encoding;
        self.embedded("edges", Domain::Arc, &encoding.edges, width)
    }

    /// What the first layer reads.
    pub(super) fn input(&mut self, fitting: Fitting) -> Value {
        let (encoding, width) = (self.encoding, self.design.hidden);
        let input = match &encoding.nodes {
            NodeInput::Encoded => None,
            NodeInput::Embedded(entries) => self.embedded("nodes", Domain::Node, entries, width),
            NodeInput::Tabled(scaling) => Some(self.tabled(scaling, fitting)),
        };
        input.unwrap_or_else(|| self.features())
    }

    /// `[standardised x ‖ T[label]]`
    fn tabled(&mut self, scaling: &[[f32; 2]], fitting: Fitting) -> Value {
        let (labels, width) = (self.encoding.inputs.nodes.labels.len(), self.design.hidden);
        let mut parts = Vec::new();
        if !scaling.is_empty() {
            let raw = self.attributes(Domain::Node, 0..scaling.len());
            parts.push(self.standardised(raw, scaling));
        }
        let table = match fitting {
            Fitting::Gradient => self.matrix("nodes.label", labels, width),
            // These rows stay as they are, so each is about as long as a one-hot row.
            Fitting::Ridge => self.drawn([width, labels], width.div_ceil(3)),
        };
        let label = self.label(Domain::Node);
        parts.push(self.lookup(label, table));
        self.concat(&parts)
    }

    fn standardised(&mut self, raw: Value, scaling: &[[f32; 2]]) -> Value {
        let [offsets, factors] = [0, 1].map(|part| Vec::from_iter(scaling.iter().map(|s| s[part])));
        let centred = self.with_constant(Binary::Sub, raw, &offsets);
        self.with_constant(Binary::Mul, centred, &factors)
    }

    fn embedded(
        &mut self,
        name: &str,
        domain: Domain,
        entries: &[Entry],
        width: usize,
    ) -> Option<Value> {
        let inputs = &self.encoding.inputs;
        let (labels, attributes) = match domain {
            Domain::Node => (inputs.nodes.labels.len(), inputs.nodes.attributes.len()),
            Domain::Arc => (inputs.edges.labels.len(), inputs.edges.attributes),
            Domain::Graph => return None,
        };
        let (mut terms, mut numbers) = (Vec::new(), Vec::new());
        if labels > 0 {
            let table = self.matrix(&format!("{name}.label"), labels, width);
            let label = self.label(domain);
            terms.push(self.lookup(label, table));
        }
        let mut scaling = Vec::new();
        for (column, &entry) in entries.iter().enumerate() {
            let raw = |draft: &mut Self| match column < attributes {
                true => draft.attributes(domain, column..column + 1),
                false => draft.weight(),
            };
            let name = format!("{name}.x{column}");
            match entry {
                Entry::Table(size) => {
                    let (raw, table) = (raw(self), self.matrix(&name, size, width));
                    terms.push(self.lookup(raw, table));
                }
                Entry::Coded { size, met } => {
                    let (raw, table) = (raw(self), self.sparse_table(&name, [width, size], met));
                    terms.push(self.lookup(raw, table));
                }
                Entry::Unused => {}
                Entry::Scaled(scale) => {
                    numbers.push(raw(self));
                    scaling.push(scale);
                }
            }
        }
        if !numbers.is_empty() {
            // One read of all attributes is cheaper than one of each.
            if attributes > 0 && numbers.len() == entries.len() {
                numbers.splice(..attributes, [self.attributes(domain, 0..attributes)]);
            }
            let raw = self.concat(&numbers);
            let scaled = self.standardised(raw, &scaling);
            terms.push(self.linear(name, scaled, width));
        }
        terms.into_iter().reduce(|sum, term| self.add(sum, term))
    }
}
