//! From a raw node to its row of features:
//!
//! ```text
//! x_v = [ (attributes - offset) * factor ‖ one-hot label ‖ one-hot degree ‖ constants ]
//! ```
//!
//! Any of the parts may be empty.

use crate::colours::{Colours, hash, mix, quick_hash, same};
use crate::error::{At, Fault};
use crate::format::{EncodingRecord, NumberType, check_names, padded};
use crate::ieee::{add, mul, sub};
use crate::kernels::{Machine, Number, carry};
use crate::tensor::{Tensors, check_floats};
use crate::{Error, Graph, Label};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Encoding<'a> {
    /// An offset and a factor for each attribute.
    pub scaling: &'a [[f32; 2]],
    pub vocabulary: &'a [Label],
    degrees: usize,
    constants: usize,
    constant: f32,
    /// Integer steps in 1.0.
    pub steps: f32,
    /// A GCN weighs a node by its degree and its self-loop, so the first colours must tell both.
    colour_by_degree: bool,
}

impl<'a> Encoding<'a> {
    pub fn new(
        record: EncodingRecord<'a>,
        tensors: Tensors<'a>,
        colour_by_degree: bool,
    ) -> Result<Self, Error> {
        let encoding = Self {
            scaling: tensors.vector(record.scaling, NumberType::F32, record.attributes)?,
            vocabulary: tensors.vector(record.codes, NumberType::I32, record.labels)?,
            degrees: record.degrees.into(),
            constants: record.constants.into(),
            constant: record.constant,
            steps: record.integer_steps.unwrap_or(1.0),
            colour_by_degree,
        };
        check_names(record.names, record.labels)?;
        check_floats(encoding.scaling.as_flattened())?;
        check_floats(&[encoding.constant, encoding.steps])?;
        Ok(encoding)
    }

    pub fn width(&self) -> usize {
        self.scaling.len() + self.vocabulary.len() + self.degrees + self.constants
    }

    /// `graph` with only the features that are read, which must be whole.
    pub fn select<'g>(&self, graph: Graph<'g>) -> Result<Graph<'g>, Error> {
        let (nodes, per_node) = (graph.nodes(), self.scaling.len());
        let labels = if self.vocabulary.is_empty() { &[] } else { graph.labels() };
        let attributes = if per_node == 0 { &[] } else { graph.attributes() };
        if !self.vocabulary.is_empty() && labels.len() != nodes {
            return Err(Error::WrongLabelCount { expected: nodes, found: labels.len() });
        }
        if attributes.len() != nodes.saturating_mul(per_node) {
            return Err(Error::WrongAttributeCount { per_node, found: attributes.len() });
        }
        Ok(graph.with_labels(labels).with_attributes(attributes))
    }

    /// Round 0: colours the nodes by their features.
    #[inline(never)]
    pub fn start(&self, machine: Machine, colours: &mut Colours<'_>) -> Result<(), Fault> {
        machine.vectorised(
            #[inline(always)]
            || {
                self.colour(machine, colours)?;
                colours.prepare(machine)
            },
        )
    }

    /// Writes a row of features for each colour.
    #[inline(never)]
    pub fn encode<N: Number>(
        &self,
        machine: &mut Machine,
        colours: &Colours<'_>,
        rows: &mut [N],
    ) -> Result<(), Error> {
        machine.vectorised(
            #[inline(always)]
            || self.write(machine, colours, rows),
        )
    }

    #[cfg_attr(simd, inline(always))]
    fn colour(&self, machine: Machine, colours: &mut Colours<'_>) -> Result<(), Fault> {
        let graph = colours.graph;
        let label = |node| graph.labels().get(node).map_or(0, |label: &Label| label.code() as u32);
        // The same colours and keys as below, sooner.
        if cfg!(simd) && self.scaling.is_empty() && self.degrees == 0 && !self.colour_by_degree {
            return colours.start(|node| mix(mix(0, label(node)), 0), |a, b| label(a) == label(b));
        }
        let attributes = |node| self.attributes_of(&graph, node);
        let structure = |node| self.structure(&graph, node);
        let is_orderless = colours.is_orderless();
        colours.start(
            #[inline(always)]
            |node| {
                let values = attributes(node);
                let hash = if is_orderless { quick_hash(values) } else { hash(machine, values) };
                mix(mix(0, label(node)), structure(node).wrapping_add(hash))
            },
            #[cfg_attr(simd, inline(always))]
            |a, b| {
                label(a) == label(b)
                    && structure(a) == structure(b)
                    && same(machine, attributes(a), attributes(b))
            },
        )
    }

    /// What the first colours tell of a node's edges.
    #[cfg_attr(x86_simd, inline(always))]
    #[cfg_attr(not(x86_simd), inline(never))]
    fn structure(&self, graph: &Graph<'_>, node: usize) -> u32 {
        if cfg!(feature = "gcn") && self.colour_by_degree {
            let (senders, has_loop) = graph.gcn_arcs(node);
            2 * senders as u32 + u32::from(has_loop)
        } else {
            self.degree_column(graph, node).unwrap_or(0) as u32
        }
    }

    #[inline(always)]
    fn write<N: Number>(
        &self,
        machine: &mut Machine,
        colours: &Colours<'_>,
        rows: &mut [N],
    ) -> Result<(), Error> {
        let (graph, stride) = (&colours.graph, padded(self.width()));
        let first_label = self.scaling.len();
        let first_degree = first_label + self.vocabulary.len();
        let first_constant = first_degree + self.degrees;
        let mut number = |feature, used: bool| {
            if used { N::from_feature(feature, self.steps, machine) } else { N::zeroed() }
        };
        let one = number(1.0, first_constant > first_label);
        let constant = number(self.constant, self.constants > 0);
        let rows = rows.span_mut(0, colours.count() * stride)?;
        rows.fill(N::zeroed());
        for colour in 0..colours.count() {
            let (node, row) = (colours.node(colour)?, rows.span_mut(colour * stride, stride)?);
            let attributes = self.attributes_of(graph, node).iter().zip(self.scaling);
            let mut carries = 0;
            for (feature, (attribute, [offset, factor])) in row.iter_mut().zip(attributes) {
                let scaled = mul(sub(*attribute, *offset), *factor);
                // Adding 0 turns −0 into 0.
                let scaled = if N::INTEGER { scaled } else { add(scaled, 0.0) };
                carries |= carry(scaled);
                *feature = number(scaled, true);
            }
            if carries < 0 {
                return Err(Error::NonFiniteInput { node: node as u32 });
            }
            if let Some(&label) = graph.labels().get(node) {
                let column = self.vocabulary.iter().position(|&known| known == label);
                let column = column.ok_or(Error::UnknownLabel { node: node as u32, label })?;
                row.put(first_label + column, one)?;
            }
            if let Some(column) = self.degree_column(graph, node) {
                row.put(first_degree + column, one)?;
            }
            row.span_mut(first_constant, self.constants)?.fill(constant);
        }
        Ok(())
    }

    #[inline(always)]
    fn attributes_of<'g>(&self, graph: &Graph<'g>, node: usize) -> &'g [f32] {
        let count = self.scaling.len();
        graph.attributes().span(node * count, count).unwrap_or_default()
    }

    #[inline(always)]
    fn degree_column(&self, graph: &Graph<'_>, node: usize) -> Option<usize> {
        self.degrees.checked_sub(1).map(|last| graph.neighbours(node).len().min(last))
    }
}
