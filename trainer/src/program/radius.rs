//! How far a node sees.

use super::definition::Program;
use super::op::{Arcs, Domain, End, Op};

/// A row depends on the graph within so many edges of an arc's receiver and of its sender. That of
/// a node has the first alone.
type Sight = [Option<usize>; 2];

const ALL: Option<usize> = Some(usize::MAX);

impl Program {
    /// A node's values depend only on the nodes within this many edges of it, and on the edges
    /// that lead there. `None` if a node can see its whole graph.
    pub(crate) fn radius(&self) -> Option<usize> {
        let mut sights = Vec::<Sight>::new();
        for value in self.values() {
            let op = &self[value].op;
            let read = op.operands().into_iter().map(|operand| sights[operand.0]);
            let read = read.fold([None; 2], |[a, b], [c, d]| [a.max(c), b.max(d)]);
            // From the node that joins its arcs, their other ends are one edge away.
            let joined = |Arcs { end, .. }| {
                let [own, other] = if end == End::Receiver { read } else { [read[1], read[0]] };
                own.max(Some(other.unwrap_or(0) + 1))
            };
            let at = |end, hops| if end == End::Receiver { [hops, None] } else { [None, hops] };
            sights.push(match *op {
                Op::Reservoir { .. } | Op::NodeSoftmax(_) => return None,
                Op::NodeCount | Op::Pool { .. } => [ALL, None],
                Op::Broadcast(_) if read[0] == ALL => return None,
                Op::Features => [Some(usize::from(self.inputs.nodes.degrees > 0)), None],
                Op::Degree(_) => [Some(1), None],
                Op::Gather { end, .. } => at(end, read[0]),
                Op::Reduce { arcs, .. } => [joined(arcs), None],
                Op::Moments { .. } => [joined(Arcs::INCOMING), None],
                Op::ArcSoftmax { arcs, .. } => {
                    let [receiver, sender] = at(arcs.end, joined(arcs));
                    [read[0].max(receiver), read[1].max(sender)]
                }
                Op::Attributes { .. }
                | Op::Label
                | Op::Weight
                | Op::Added
                | Op::Constant(_)
                | Op::Lookup { .. }
                | Op::Dense { .. }
                | Op::BatchNorm { .. }
                | Op::Centre { .. }
                | Op::Dropout { .. }
                | Op::LayerNorm { .. }
                | Op::Unary { .. }
                | Op::Binary { .. }
                | Op::Select { .. }
                | Op::Concat(_)
                | Op::Slice { .. }
                | Op::Repeat(_)
                | Op::Fold { .. }
                | Op::Broadcast(_) => read,
            });
        }
        let of_nodes = self.values().filter(|&value| self[value].domain == Domain::Node);
        Some(of_nodes.filter_map(|value| sights[value.0][0]).max().unwrap_or(0))
    }
}
