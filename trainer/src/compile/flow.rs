//! A program in the runtime's own terms, before it is cut into stages.

use graphcam_runtime::format::{Cells, FixedPoint, LayerKind, Op, Pooling};

use super::numbers::{DenseNumbers, TableNumbers};
use crate::program::{Domain, End, Features, TensorId};

/// The result of the item at this place in a flow.
pub(crate) type Id = usize;

/// A layer of the model file.
#[derive(Clone, Debug)]
pub(crate) struct Fused {
    pub kind: LayerKind,
    pub fixed_point: FixedPoint,
    pub message: Vec<DenseNumbers>,
    pub update: Vec<DenseNumbers>,
}

#[derive(Clone, Debug)]
pub(crate) enum Work {
    Features,
    Constant(Vec<f32>, Option<TensorId>),
    /// A step without weights.
    Step {
        op: Op,
        parameter: u32,
        count: u16,
    },
    Concat,
    Dense(DenseNumbers),
    /// The gradient of the input of this dense item.
    Transposed(Id),
    Lookup(TableNumbers),
    Gather(End),
    /// `flags` are those of its loop.
    Reduce {
        op: Op,
        flags: u8,
    },
    Pool {
        maximum: bool,
    },
    Fused(Fused),
    // The rest give no value.
    Observe {
        unit: f32,
    },
    Share {
        head: DenseNumbers,
        pooling: Pooling,
    },
    Output,
    EachOutput,
    Attribute,
}

#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub work: Work,
    /// Any item may read a constant, or a value of the graph.
    pub inputs: Vec<Id>,
    pub domain: Domain,
    pub width: usize,
    pub cells: Cells,
    /// The name of the program's operation that it is a part of.
    pub origin: String,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Flow {
    pub items: Vec<Item>,
    pub features: Features,
    /// In a model whose rows are integers, the number of steps in a feature of 1.0.
    pub integer_steps: Option<f32>,
    /// The dense steps of nodes and arcs are [`DenseNumbers::Shifted`].
    pub row_shifts: bool,
    /// Under a linear head, the logits' offsets.
    pub bias: Option<Vec<f32>>,
    /// The domain and the origin of the items that are added next.
    pub context: Option<(Domain, String)>,
}

impl std::ops::Index<Id> for Flow {
    type Output = Item;

    fn index(&self, id: Id) -> &Item {
        &self.items[id]
    }
}

impl Flow {
    pub fn enter(&mut self, domain: Domain, origin: &str) {
        self.context = Some((domain, origin.into()));
    }

    /// Goes on with the same origin in another domain.
    pub fn switch(&mut self, domain: Domain) {
        let origin = self.context.take().map(|(_, origin)| origin).unwrap_or_default();
        self.context = Some((domain, origin));
    }

    /// Adds an item of floats.
    pub fn push(&mut self, work: Work, inputs: &[Id], width: usize) -> Id {
        let (domain, origin) = self.context.clone().unwrap_or((Domain::Graph, String::new()));
        let domain = if matches!(work, Work::Constant(..)) { Domain::Graph } else { domain };
        self.items.push(Item {
            work,
            inputs: inputs.into(),
            domain,
            width,
            cells: Cells::Float,
            origin,
        });
        self.items.len() - 1
    }

    pub fn sized(&mut self, op: Op, inputs: &[Id], width: usize) -> Id {
        self.push(Work::Step { op, parameter: 0, count: 0 }, inputs, width)
    }

    /// A step that is as wide as its widest input.
    pub fn step(&mut self, op: Op, inputs: &[Id]) -> Id {
        // Such as GIN's `1 + ε`.
        if let (Op::Add, &[a, b]) = (op, inputs)
            && let (Work::Constant(a, _), Work::Constant(b, _)) = (&self[a].work, &self[b].work)
            && a.len() == b.len()
        {
            return self.constant(&Vec::from_iter(a.iter().zip(b).map(|(a, b)| a + b)));
        }
        self.sized(op, inputs, inputs.iter().map(|&input| self[input].width).fold(1, usize::max))
    }

    pub fn constant(&mut self, values: &[f32]) -> Id {
        self.push(Work::Constant(values.into(), None), &[], values.len())
    }

    /// `op(a, b)` for a number `b`.
    pub fn with(&mut self, op: Op, a: Id, b: f32) -> Id {
        let b = self.constant(&[b]);
        self.step(op, &[a, b])
    }

    /// `1 − x`
    pub fn complement(&mut self, x: Id) -> Id {
        let one = self.constant(&[1.0]);
        self.step(Op::Sub, &[one, x])
    }

    pub fn slice(&mut self, input: Id, first: usize, width: usize) -> Id {
        self.push(Work::Step { op: Op::Copy, parameter: first as u32, count: 0 }, &[input], width)
    }

    pub fn concat(&mut self, parts: &[Id]) -> Id {
        match *parts {
            [only] => only,
            _ => self.push(Work::Concat, parts, parts.iter().map(|&part| self[part].width).sum()),
        }
    }

    /// `id` as a value that is computed in `domain`, which a constant, for one, is not.
    pub fn within(&mut self, domain: Domain, id: Id) -> Id {
        if self[id].domain == domain && !matches!(self[id].work, Work::Constant(..)) {
            return id;
        }
        let context = self.context.clone();
        self.switch(domain);
        let copy = self.slice(id, 0, self[id].width);
        self.context = context;
        copy
    }

    /// The sum or the maximum of `input` over the nodes. It leaves the graph as the domain.
    pub fn pool(&mut self, input: Id, maximum: bool) -> Id {
        let input = self.within(Domain::Node, input);
        self.switch(Domain::Graph);
        self.push(Work::Pool { maximum }, &[input], self[input].width)
    }
}
