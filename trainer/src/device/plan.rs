//! What a model needs of a device, known before flashing.

use std::fmt;

use graphcam_runtime::{MAX_NODES, Model};
use serde::Serialize;

use crate::export::multiply_adds;
use crate::wording::counted;
use crate::{Error, ModelFile, Result};

/// The stack that a plan sets aside. The example firmware stays below it, protocol included.
const STACK_BYTES: u64 = 4 * 1024;

/// Where only the nodes are stated, a plan allows this many edges for each.
const EDGES_PER_NODE: u64 = 2;

/// Arcs are counted in 32 bits.
const MAX_EDGES: u64 = u32::MAX as u64 / 2;

/// The memory and work that every graph up to a size needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MemoryPlan {
    /// The most nodes.
    pub max_nodes: u64,
    /// The most undirected edges. Each is two arcs.
    pub max_edges: u64,
    /// The flash that the model takes.
    pub model_bytes: u64,
    /// The length of the `u32` workspace.
    pub workspace_words: u64,
    /// The same in bytes.
    pub workspace_bytes: u64,
    /// The graph itself: enough for a `GraphBuf` or an `EdgeList` on a 32-bit chip, or for the device protocol.
    pub graph_bytes: u64,
    /// An allowance for the stack; `graphcam verify` measures it.
    pub stack_bytes: u64,
    /// Workspace, graph and stack.
    pub total_ram_bytes: u64,
    /// The multiply-adds of the dense steps. It is an upper bound: the runtime computes equal
    /// nodes once, and skips inputs that are zero.
    pub multiply_adds: u64,
}

impl MemoryPlan {
    /// The plan for graphs of up to `nodes` nodes and `edges` undirected edges.
    ///
    /// # Errors
    ///
    /// When no graph can be that large.
    pub fn new(model: &ModelFile, nodes: u64, edges: u64) -> Result<Self> {
        if nodes > MAX_NODES as u64 || edges > MAX_EDGES {
            return Err(Error::new(format!(
                "a graph has at most {MAX_NODES} nodes and {MAX_EDGES} edges; plan for fewer"
            )));
        }
        let multiply_adds = multiply_adds(&model.runtime(), nodes, 2 * edges);
        Ok(Self { multiply_adds, ..Self::memory(&model.runtime(), nodes, edges) })
    }

    /// The plan for the limits that are given. Without nodes it allows for a tree with that many
    /// edges, without edges for two to a node, and without either for 32 nodes.
    #[doc(hidden)]
    pub fn with_defaults(
        model: &ModelFile,
        nodes: Option<u64>,
        edges: Option<u64>,
    ) -> Result<Self> {
        let nodes = nodes.or(edges.map(|edges| edges.saturating_add(1))).unwrap_or(32);
        Self::new(model, nodes, edges.unwrap_or(nodes.saturating_mul(EDGES_PER_NODE)))
    }

    /// The plan for the largest graph that `ram_bytes` hold. `nodes` or `edges` fixes that count,
    /// and the other grows; with neither, there are two edges to a node.
    ///
    /// ```
    /// let model = graphcam::ModelFile::open("../models/ba2grid-gin3.gcam")?;
    /// let plan = graphcam::device::MemoryPlan::largest(&model, 16 * 1024, None, None)?;
    /// assert!(plan.max_nodes >= 29 && plan.total_ram_bytes <= 16 * 1024);
    /// # Ok::<(), graphcam::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// When not even the smallest such graph fits.
    pub fn largest(
        model: &ModelFile,
        ram_bytes: u64,
        nodes: Option<u64>,
        edges: Option<u64>,
    ) -> Result<Self> {
        let (mut fits, mut too_large) = match nodes {
            Some(_) => (0, MAX_EDGES + 1),
            None => (1, MAX_NODES as u64 + 1),
        };
        let size = |free: u64| match nodes {
            Some(nodes) => (nodes, edges.unwrap_or(free)),
            None => (free, edges.unwrap_or(free * EDGES_PER_NODE)),
        };
        let least = Self::new(model, size(fits).0, size(fits).1)?;
        if least.total_ram_bytes > ram_bytes {
            return Err(Error::difference(format!(
                "a graph of {} needs {} bytes of RAM with the stack, and there are {ram_bytes}; \
                 choose a narrower model, or halve its rows with `graphcam quantize`",
                least.size(),
                least.total_ram_bytes
            )));
        }
        let runtime = model.runtime();
        while too_large - fits > 1 {
            let middle = fits.midpoint(too_large);
            let (nodes, edges) = size(middle);
            if Self::memory(&runtime, nodes, edges).total_ram_bytes <= ram_bytes {
                fits = middle;
            } else {
                too_large = middle;
            }
        }
        Self::new(model, size(fits).0, size(fits).1)
    }

    fn memory(model: &Model<'_>, nodes: u64, edges: u64) -> Self {
        let workspace_words = model.workspace_words(nodes as usize, 2 * edges as usize) as u64;
        // Counts and the first offset; an offset, a label and attributes for each node; the arcs.
        let mut graph_words = 5 + nodes * (2 + model.attributes() as u64) + 2 * edges;
        if model.keeps_parallel_arcs() {
            // Three more counts, and what each arc carries.
            let per_arc = model.edge_attributes()
                + usize::from(model.edge_labels() > 0)
                + usize::from(model.reads_edge_weights());
            graph_words += 3 + 2 * edges * per_arc as u64;
        }
        let graph_bytes = 4 * graph_words;
        Self {
            max_nodes: nodes,
            max_edges: edges,
            model_bytes: model.bytes().len() as u64,
            workspace_words,
            workspace_bytes: 4 * workspace_words,
            graph_bytes,
            stack_bytes: STACK_BYTES,
            total_ram_bytes: 4 * workspace_words + graph_bytes + STACK_BYTES,
            multiply_adds: 0,
        }
    }

    fn size(&self) -> String {
        let (nodes, edges) = (self.max_nodes as usize, self.max_edges as usize);
        format!("{} and {}", counted(nodes, "node"), counted(edges, "edge"))
    }
}

impl fmt::Display for MemoryPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "For graphs of up to {} ({} arcs):", self.size(), 2 * self.max_edges)?;
        writeln!(f, "flash      {} bytes, without the runtime's code", self.model_bytes)?;
        writeln!(f, "workspace  {} bytes: [u32; {}]", self.workspace_bytes, self.workspace_words)?;
        writeln!(f, "graph      {} bytes", self.graph_bytes)?;
        writeln!(
            f,
            "RAM        {} bytes, with {} for the stack",
            self.total_ram_bytes, self.stack_bytes
        )?;
        write!(
            f,
            "work       at most {} multiply-adds; equal nodes and zeros are skipped",
            self.multiply_adds
        )
    }
}
