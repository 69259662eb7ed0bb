//! Choosing the rows that a chain of steps runs on.

use super::frame::{Frame, ROWS_PER_STEP, Row, Sources};
use super::step;
use crate::Error;
use crate::colours::Colours;
use crate::error::{At, Fault};
#[cfg(feature = "edges")]
use crate::format::flag;
use crate::format::{Op, Space, Step};
use crate::stages::pass::Pass;

type Rows = heapless::Vec<Row, ROWS_PER_STEP>;

/// What has a row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Domain {
    Graph,
    Colours,
    /// The colours of a new round. Tables are read by those before it.
    RefinedColours,
    Nodes,
}

/// `layer` is for an error to name.
#[inline(never)]
pub(crate) fn run(
    pass: &mut Pass<'_, '_>,
    domain: Domain,
    steps: &[Step],
    sources: &Sources<'_>,
    layer: usize,
) -> Result<(), Error> {
    let Pass { machine, colours, memory, scratch, block, graph_rows, arc_tables, .. } = pass;
    if domain == Domain::RefinedColours {
        colours.refine(*machine)?;
    }
    let (graph, block) = (&colours.graph, ROWS_PER_STEP.min(*block));
    #[cfg(feature = "batch")]
    let ends = colours.ends();
    #[cfg(not(feature = "batch"))]
    let ends: &[u32] = &[];
    let graphs = ends.len().max(1);
    let (count, stored) = match domain {
        Domain::Graph => (graphs, &[][..]),
        Domain::Colours => (colours.count(), colours.of_nodes()),
        Domain::RefinedColours => (colours.count(), colours.before_the_round()),
        Domain::Nodes => (graph.nodes(), colours.of_nodes()),
    };
    let mut areas = [(0, graph.nodes()); Space::COUNT];
    areas.put(Space::Register as usize, (*scratch, block))?;
    areas.put(Space::Outer as usize, (*scratch, block))?;
    areas.put(Space::Arc as usize, (*arc_tables, graph.arcs() + graph.nodes()))?;
    areas.put(Space::Graph as usize, (*graph_rows, graphs))?;
    areas.put(Space::Constant as usize, (0, 1))?;
    let frame = Frame {
        machine,
        memory,
        areas,
        sources,
        graph,
        #[cfg(feature = "batch")]
        ends,
    };
    let mut chain = Chain { frame, colours, stored, block, layer };

    let (mut rows, mut done, mut owner) = (Rows::new(), 0, 0);
    while done < count {
        rows.clear();
        for place in 0..block.min(count - done) {
            let mut row = Row::default();
            row.node = match domain {
                Domain::Graph | Domain::Nodes => done,
                Domain::Colours | Domain::RefinedColours => colours.node(done)?,
            };
            row.set(Space::Register, place);
            row.set(Space::Node, stored.get(row.node).map_or(0, |&colour| colour as usize));
            row.set(Space::Written, done);
            if !ends.is_empty() {
                // Colours come in the order of their first nodes.
                while ends.get(owner).is_some_and(|&end| end as usize <= row.node) {
                    owner += 1;
                }
                row.set(Space::Graph, if domain == Domain::Graph { done } else { owner });
            }
            rows.push(row).map_err(|_| Fault::Shape)?;
            done += 1;
        }
        chain.run(steps, &rows)?;
    }
    Ok(())
}

struct Chain<'c> {
    frame: Frame<'c>,
    colours: &'c Colours<'c>,
    /// By node: its row in the tables that are read.
    stored: &'c [u32],
    block: usize,
    layer: usize,
}

impl Chain<'_> {
    fn run(&mut self, mut steps: &[Step], rows: &[Row]) -> Result<(), Error> {
        while let Some(step) = steps.split_off_first() {
            #[cfg(feature = "edges")]
            if step.op == Op::Loop {
                let body = steps.split_off(..usize::from(step.count)).ok_or(Fault::Shape)?;
                #[cfg(native_simd)]
                if self.run_by_kinds(step.flags, body, rows).is_some() {
                    continue;
                }
                self.run_loop(step.flags, body, rows)?;
                continue;
            }
            step::run(&mut self.frame, step, rows, self.layer)?;
        }
        Ok(())
    }

    /// `None` if the loop is not a GINE's, or has a fault, for the general one to name.
    #[cfg(all(native_simd, feature = "edges"))]
    fn run_by_kinds(&mut self, flags: u8, body: &[Step], nodes: &[Row]) -> Option<()> {
        let (message, colours) = (super::bonds::Message::of(flags, body)?, self.colours);
        let kinds = colours.kinds().filter(|kinds| kinds.first_arcs.len() <= self.block)?;
        let mut rows = Rows::new();
        for (kind, &arc) in kinds.first_arcs.iter().enumerate() {
            let mut row = Row::default();
            row.count = 1;
            row.set(Space::Register, kind);
            row.set(Space::Arc, arc as usize);
            rows.push(row).ok()?;
        }
        self.run_body(message.of_data, &rows).ok()?;
        let sum = self.frame.machine.vectorised(
            #[inline(always)]
            || message.sum(&mut self.frame, (colours, &kinds), nodes),
        );
        sum.ok()
    }

    /// Runs `body` on the arcs that `flags` choose, of each of `nodes`.
    #[cfg(feature = "edges")]
    fn run_loop(&mut self, flags: u8, body: &[Step], nodes: &[Row]) -> Result<(), Error> {
        let outgoing = flags & flag::OUTGOING != 0;
        let (lists, added) = (self.colours.arc_lists(outgoing)?, flags & flag::ADDED_LOOP != 0);
        let takes_all = !flags & (flag::BETWEEN | flag::GIVEN_LOOPS) == 0;
        let mut rows = Rows::new();
        for (place, outer) in nodes.iter().enumerate() {
            let (node, arcs) = (outer.node, lists.of(outer.node)?);
            let taken =
                |other| flags & if other == node { flag::GIVEN_LOOPS } else { flag::BETWEEN };
            let mut count = arcs.len() as u32 + u32::from(added);
            for &arc in if takes_all { &[] } else { arcs } {
                count -= u32::from(taken(lists.far(arc)?) == 0);
            }
            if count == 0 {
                let mut row = Row::default();
                row.set(Space::Outer, place);
                for step in body.iter().filter(|step| step.to.space == Space::Outer) {
                    self.frame.operands(step, &row, 1)?.to.fill(0);
                }
            }
            let (mut arcs, mut rank) = (arcs.iter(), 0);
            while rank < count {
                let (arc, other) = match arcs.next() {
                    Some(&arc) if taken(lists.far(arc)?) == 0 => continue,
                    Some(&arc) => (arc as usize, lists.far(arc)?),
                    None => (self.frame.graph.arcs() + node, node),
                };
                let (near, far) = (outer.get(Space::Node), self.stored.at(other)? as usize);
                let mut row = Row::default();
                (row.node, row.rank, row.count) = (node, rank, count);
                row.set(Space::Outer, place);
                row.set(Space::Register, rows.len());
                row.set(Space::Arc, arc);
                row.set(Space::Sender, if outgoing { near } else { far });
                row.set(Space::Receiver, if outgoing { far } else { near });
                #[cfg(feature = "batch")]
                row.set(Space::Graph, outer.get(Space::Graph));
                rows.push(row).map_err(|_| Fault::Shape)?;
                rank += 1;
                if rows.is_full() || rows.len() == self.block {
                    self.run_body(body, &rows)?;
                    rows.clear();
                }
            }
        }
        if ROWS_PER_STEP > 1 && !rows.is_empty() { self.run_body(body, &rows) } else { Ok(()) }
    }

    #[cfg(feature = "edges")]
    fn run_body(&mut self, body: &[Step], rows: &[Row]) -> Result<(), Error> {
        body.iter().try_for_each(|step| step::run(&mut self.frame, step, rows, self.layer))
    }
}
