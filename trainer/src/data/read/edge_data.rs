//! Whether the edges' data can be used, which shows only when all graphs have been read.
//!
//! Files carry edge data of all sorts under the usual keys, and most models do not read it. So a
//! fault stops the reading only under a key that the user named. Otherwise that data is left out.

use super::notes::Notes;
use crate::data::names::check_codes;
use crate::data::{Annotated, ReadOptions};
use crate::{Error, Result};

pub(super) const WAY_OUT: &str = "--no-edge-data";

/// A kind of edge data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Labels,
    Attributes,
    Weights,
}

impl Part {
    pub const ALL: [Self; 3] = [Self::Labels, Self::Attributes, Self::Weights];

    /// Also the key in TU data.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Labels => "labels",
            Self::Attributes => "attributes",
            Self::Weights => "weights",
        }
    }

    pub fn usual_key(self) -> &'static str {
        match self {
            Self::Labels => "label",
            Self::Attributes => "x",
            Self::Weights => "weight",
        }
    }

    /// The keys that the user named.
    pub fn named(self, options: &ReadOptions) -> &[String] {
        match self {
            _ if options.no_edge_data => &[],
            Self::Labels => options.edge_label.as_slice(),
            Self::Attributes => &options.edge_attributes,
            Self::Weights => options.edge_weight.as_slice(),
        }
    }

    /// The key that it had in a model's training, if that was not the usual one.
    pub fn expected(self, options: &ReadOptions) -> Option<&str> {
        let keys = &options.expected.headings.keys;
        match self {
            _ if options.no_edge_data => None,
            Self::Labels => keys.edge_label.as_deref(),
            Self::Attributes => None,
            Self::Weights => keys.edge_weight.as_deref(),
        }
    }

    /// The keys to read. The `usual` one is not read if the user gave it another role.
    pub fn keys<'a>(self, options: &'a ReadOptions, usual: &'a str) -> Vec<&'a str> {
        let mut all_named = Self::ALL.iter().flat_map(|part| part.named(options));
        let is_taken = all_named.any(|key| key.eq_ignore_ascii_case(usual));
        match self.named(options) {
            [] if options.no_edge_data || is_taken => Vec::new(),
            [] => vec![usual],
            keys => keys.iter().map(String::as_str).collect(),
        }
    }
}

/// What is known of one kind of edge data.
#[derive(Default)]
struct Findings {
    /// The values on each edge, in the first graph that has any.
    width: Option<usize>,
    /// The first edge of a graph that has none, which is a fault only if another graph has some.
    bare: Option<Error>,
    fault: Option<Error>,
}

#[derive(Default)]
pub(super) struct EdgeFindings([Findings; 3]);

impl EdgeFindings {
    /// The result of `read`, or nothing if `part` is to be left out. `read` gets the count of
    /// values that an edge had in earlier graphs, and gives its own.
    pub fn read<T: Default>(
        &mut self,
        options: &ReadOptions,
        part: Part,
        read: impl FnOnce(Option<usize>) -> Result<(T, usize)>,
    ) -> Result<T> {
        let findings = &mut self.0[part as usize];
        if findings.fault.is_none() {
            match read(findings.width) {
                Ok((values, width)) => {
                    findings.width = Some(width);
                    return Ok(values);
                }
                Err(fault) if part.named(options).is_empty() => {
                    findings.fault = Some(with_remedy(fault));
                }
                Err(fault) => return Err(with_remedy(fault)),
            }
        }
        Ok(T::default())
    }

    /// Tells that a graph has edges, but none with `part`.
    pub fn lacks(&mut self, part: Part, fault: impl FnOnce() -> Error) {
        self.0[part as usize].bare.get_or_insert_with(fault);
    }

    /// Takes what is unusable from `graphs`, and gives the first cause.
    pub fn settle(
        self,
        options: &ReadOptions,
        origin: &str,
        graphs: &mut [Annotated],
        notes: &mut Notes,
    ) -> Result<Option<String>> {
        let mut problem = None;
        for (part, Findings { width, bare, fault }) in Part::ALL.into_iter().zip(self.0) {
            let clash = || {
                let lists = graphs.iter().flat_map(|graph| &graph.edges);
                let names = lists.flat_map(|edges| &edges.label_names);
                let clash = (part == Part::Labels).then(|| check_codes(names, "edge", WAY_OUT));
                Some(Error::new(clash?.err()?).at(origin))
            };
            let bare = bare.filter(|_| width.is_some_and(|width| width > 0));
            let Some(fault) = fault.or(bare).or_else(clash) else { continue };
            if !part.named(options).is_empty() {
                return Err(fault);
            }
            for edges in graphs.iter_mut().filter_map(Annotated::edges_to_change) {
                match part {
                    Part::Labels => (edges.labels, edges.label_names) = Default::default(),
                    Part::Attributes => edges.attributes = Vec::new(),
                    Part::Weights => edges.weights = Vec::new(),
                }
            }
            notes.left_out.push(format!("left out the edge {}: {fault}", part.noun()));
            problem.get_or_insert(fault.to_string());
        }
        Ok(problem)
    }
}

/// A remedy follows a semicolon, and a fault in a number may have none of its own.
fn with_remedy(fault: Error) -> Error {
    match fault.to_string() {
        message if message.contains("; ") => fault,
        message => Error::new(format!("{message}; correct it, or pass {WAY_OUT}")),
    }
}
