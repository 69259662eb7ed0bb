//! From the raw data of a node or an edge to a learned row.
//!
//! ```text
//! e = T[label] + Σ_k T_k[x_k] + W standardised(the other x) + b
//! ```

use super::draft::Draft;
use super::encoding::Entry;
use crate::program::{Binary, Domain, Value};

impl Draft<'_> {
    /// `None` if the model reads nothing from edges.
    pub(super) fn embedded_edges(&mut self, width: usize) -> Option<Value> {
        let encoding = self.encoding;
        self.embedded("edges", Domain::Arc, &encoding.edges, width)
    }

    /// What the first layer reads.
    pub(super) fn input(&mut self) -> Value {
        let (entries, width) = (self.encoding.nodes.as_ref(), self.design.hidden);
        let embedded = entries.and_then(|all| self.embedded("nodes", Domain::Node, all, width));
        embedded.unwrap_or_else(|| self.features())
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
        let (mut offsets, mut factors) = (Vec::new(), Vec::new());
        for (column, &entry) in entries.iter().enumerate() {
            let raw = match column < attributes {
                true => self.attributes(domain, column..column + 1),
                false => self.weight(),
            };
            match entry {
                Entry::Table(size) => {
                    let table = self.matrix(&format!("{name}.x{column}"), size, width);
                    terms.push(self.lookup(raw, table));
                }
                Entry::Scaled([offset, factor]) => {
                    numbers.push(raw);
                    offsets.push(offset);
                    factors.push(factor);
                }
            }
        }
        if !numbers.is_empty() {
            // One read of all attributes is cheaper than one of each.
            if attributes > 0 && numbers.len() == entries.len() {
                numbers.splice(..attributes, [self.attributes(domain, 0..attributes)]);
            }
            let raw = self.concat(&numbers);
            let centred = self.with_constant(Binary::Sub, raw, &offsets);
            let scaled = self.with_constant(Binary::Mul, centred, &factors);
            terms.push(self.linear(name, scaled, width));
        }
        terms.into_iter().reduce(|sum, term| self.add(sum, term))
    }
}
