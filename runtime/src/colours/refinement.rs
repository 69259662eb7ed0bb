//! The colours of one graph, round after round.

#[cfg(feature = "edges")]
use super::arcs::{self, ArcLists};
use super::keys::mix;
use super::neighbourhood::Neighbourhoods;
use super::palette::{Palette, Partition};
#[cfg(feature = "batch")]
use super::shared::Shared;
#[cfg(x86_simd)]
use super::small::Small;
use crate::Graph;
use crate::error::{At, Fault};
use crate::kernels::{Machine, copy};
use crate::sort::sort_by_table;

/// Each node's colour, each colour's number of nodes, and room for a float of each.
type Census<'c> = (&'c [u32], &'c [u32], &'c mut [f32]);

pub(crate) struct Colours<'w> {
    pub graph: Graph<'w>,
    pub(super) now: Partition<'w>,
    pub(super) before: Partition<'w>,
    pub(super) palette: Palette<'w>,
    /// By arc: the sender's colour before the round, sorted by key within a node's stretch. Only
    /// the stretch of each colour's first node is sure to be filled.
    pub(super) senders: &'w mut [u32],
    /// The last round split no colour, so no later one will.
    pub(super) stable: bool,
    orderless: bool,
    #[cfg(x86_simd)]
    pub(super) small: Option<Small>,
    /// The incoming arcs and the outgoing, of which the first `directions` are told apart.
    #[cfg(feature = "edges")]
    pub(super) lists: [ArcLists<'w>; 2],
    #[cfg(feature = "edges")]
    pub(super) directions: usize,
    /// What runs the rounds, where the host has lent it.
    #[cfg(feature = "batch")]
    pub(super) shared: Option<&'w mut Shared>,
    /// In a batch: where each graph's nodes end.
    #[cfg(feature = "batch")]
    pub(super) ends: Option<&'w [u32]>,
}

impl<'w> Colours<'w> {
    /// The words for each node and for each arc, if arcs are told apart in so many `directions`.
    pub const fn words(directions: usize) -> [usize; 2] {
        match directions {
            0 => [7, 1],
            1 => [7, 2],
            _ => [8, 4],
        }
    }

    /// `words` holds what [`Self::words`] says. `integer` tells whether rows are integers.
    #[cfg_attr(native_simd, inline(always))]
    pub fn new(
        graph: Graph<'w>,
        directions: usize,
        integer: bool,
        mut words: &'w mut [u32],
    ) -> Result<Self, Fault> {
        let mut take = |count| words.split_off_mut(..count).ok_or(Fault::Shape);
        let nodes = graph.nodes();
        Ok(Self {
            graph,
            now: Partition { colour: take(nodes)?, key: take(nodes)? },
            before: Partition { colour: take(nodes)?, key: take(nodes)? },
            palette: Palette { table: take(2 * nodes)?, first_node: take(nodes)?, count: 0 },
            senders: take(graph.arcs())?,
            stable: false,
            // Without a loop over arcs, only fused loops reduce; and it takes more to overflow a sum.
            orderless: integer && directions == 0 && graph.arcs() < 1 << 15,
            #[cfg(x86_simd)]
            small: None,
            #[cfg(feature = "edges")]
            lists: {
                let (mut lists, arcs) = (<[ArcLists<'_>; 2]>::default(), graph.arcs());
                if directions > 0 {
                    lists[0] = ArcLists::incoming(&graph, take(arcs)?);
                }
                if directions > 1 {
                    lists[1] =
                        ArcLists::outgoing(&graph, [take(nodes)?, take(arcs)?, take(arcs)?])?;
                }
                lists
            },
            #[cfg(feature = "edges")]
            directions,
            #[cfg(feature = "batch")]
            shared: None,
            #[cfg(feature = "batch")]
            ends: None,
        })
    }

    /// Whether no result depends on the order of neighbours, so that keys only serve to find equal
    /// nodes.
    #[inline(always)]
    pub fn is_orderless(&self) -> bool {
        cfg!(feature = "integer") && self.orderless
    }

    /// Round 0: colours nodes by their inputs. `alike` nodes must have the same `key`.
    #[inline(always)]
    pub fn start(
        &mut self,
        key: impl Fn(usize) -> u32 + Copy,
        alike: impl Fn(usize, usize) -> bool + Copy,
    ) -> Result<(), Fault> {
        #[cfg(native_simd)]
        if self.graph.nodes() <= 64 && self.palette.paint_few(&mut self.now, key, alike).is_some() {
            return Ok(());
        }
        for (node, slot) in self.now.key.iter_mut().enumerate() {
            *slot = key(node);
        }
        self.palette.paint(
            &mut self.now,
            #[cfg_attr(simd, inline(always))]
            |a, b| Ok(alike(a, b)),
        )
    }

    /// One round of refinement.
    #[inline(never)]
    pub fn refine(&mut self, machine: Machine) -> Result<(), Fault> {
        if self.stable {
            return Ok(());
        }
        core::mem::swap(&mut self.now, &mut self.before);
        let count = self.count();
        if !self.refine_on_host(machine)? {
            self.refine_any(machine)?;
        }
        self.stable = self.count() == count;
        Ok(())
    }

    #[inline(always)]
    #[cfg_attr(not(feature = "edges"), allow(unused_variables))]
    fn refine_any(&mut self, machine: Machine) -> Result<(), Fault> {
        #[cfg(feature = "edges")]
        // Only a fused loop takes a plain round.
        if self.directions > 0 || !cfg!(fused) {
            let Self { graph, now, before, palette, senders, lists, directions, .. } = self;
            let lists = lists.span_mut(0, *directions)?;
            return machine.vectorised(
                #[inline(always)]
                || arcs::refine(machine, graph, lists, [before, now], palette, senders),
            );
        }
        if cfg!(simd) && self.count() == 1 {
            return self.split_by_degree();
        }
        if self.is_orderless() && self.count() == self.graph.nodes() {
            // Each node is its own colour.
            copy(self.senders, self.graph.sources());
        } else {
            self.list_senders()?;
        }
        let Self { graph, now, before, palette, senders, .. } = self;
        if palette.count == graph.nodes() {
            now.colour.iter_mut().zip(0..).for_each(|(colour, node)| *colour = node);
            return Ok(());
        }
        let (graph, own, senders) = (*graph, &*before.colour, &**senders);
        let list = |node| senders.get(graph.arcs_into(node)?).ok_or(Fault::Shape);
        palette.paint(
            now,
            #[cfg_attr(simd, inline(always))]
            |a, b| Ok(own.at(a)? == own.at(b)? && equal(list(a)?, list(b)?)),
        )
    }

    /// The round after one colour, as the first is without features. Nothing needs sorting, and
    /// only their degrees tell nodes apart.
    #[inline(never)]
    fn split_by_degree(&mut self) -> Result<(), Fault> {
        let Self { graph, now, before, palette, senders, .. } = self;
        let (key, mut start) = (before.key.at(0)?, 0);
        senders.fill(0);
        for (&end, slot) in graph.ends().iter().zip(&mut *now.key) {
            let degree = end.wrapping_sub(core::mem::replace(&mut start, end));
            *slot = mix(key, key.wrapping_mul(degree));
        }
        palette.paint(
            now,
            #[inline(always)]
            |a, b| Ok(graph.arcs_into(a)?.len() == graph.arcs_into(b)?.len()),
        )
    }

    /// Fills `senders`, and gives each node its new key.
    #[inline(never)]
    fn list_senders(&mut self) -> Result<(), Fault> {
        let colours = &*self.before.colour;
        let keys = (*self.before.key).span(0, colours.len())?;
        // The key above the colour, so that these sort by key.
        let keyed = |node: &u32| {
            let colour = colours.at(*node as usize)?;
            Ok((u64::from(keys.at(colour as usize)?) << 32) | u64::from(colour))
        };
        let (ends, sources) = (self.graph.ends(), self.graph.sources());
        let (senders, mut start) = (self.senders.span_mut(0, sources.len())?, 0);
        for ((&end, &own), key) in ends.iter().zip(colours).zip(&mut *self.now.key) {
            let arcs = core::mem::replace(&mut start, end as usize)..end as usize;
            let sources = sources.get(arcs.clone()).ok_or(Fault::Shape)?;
            let list = senders.get_mut(arcs).ok_or(Fault::Shape)?;
            // Most nodes of most graphs have few neighbours, which sort without a branch, into the
            // same order as below. Chips have no branch predictor to please, and no flash to spare.
            let sum = match sources {
                [a] if cfg!(simd) => write_sorted([keyed(a)?], list)?,
                [a, b] if cfg!(simd) => write_sorted([keyed(a)?, keyed(b)?], list)?,
                [a, b, c] if cfg!(simd) => write_sorted([keyed(a)?, keyed(b)?, keyed(c)?], list)?,
                [a, b, c, d] if cfg!(simd) => {
                    write_sorted([keyed(a)?, keyed(b)?, keyed(c)?, keyed(d)?], list)?
                }
                _ => {
                    let mut sum = 0_u32;
                    for (sender, source) in list.iter_mut().zip(sources) {
                        let keyed = keyed(source)?;
                        (*sender, sum) = (keyed as u32, sum.wrapping_add((keyed >> 32) as u32));
                    }
                    sort_by_table(list, keys);
                    sum
                }
            };
            *key = mix(keys.at(own as usize)?, sum);
        }
        Ok(())
    }

    /// Moves each colour's self-loops after the first to the end of its neighbours, where a GCN
    /// can leave them out. Doing so twice changes nothing.
    #[cfg(all(feature = "gcn", feature = "edges"))]
    #[inline(never)]
    pub fn put_repeated_loops_last(&mut self) -> Result<(), Fault> {
        // Alone, a graph whose colours are stable would keep this order for later layers.
        #[cfg(feature = "batch")]
        if self.is_batch() {
            return Err(Fault::Shape);
        }
        for colour in 0..self.count() {
            let node = self.node(colour)?;
            let (own, counted) = (self.before.colour.at(node)?, self.graph.gcn_arcs(node).0);
            let list = self.senders.get_mut(self.graph.arcs_into(node)?).ok_or(Fault::Shape)?;
            let mut end = list.len();
            for place in (0..end).rev() {
                if end > counted && list.at(place)? == own {
                    end -= 1;
                    list.put(place, list.at(end)?)?;
                    list.put(end, own)?;
                }
            }
        }
        Ok(())
    }

    /// The number of colours.
    pub fn count(&self) -> usize {
        self.palette.count
    }

    /// Each node's colour.
    pub fn of_nodes(&self) -> &[u32] {
        self.now.colour
    }

    /// Each node's colour before the last round.
    pub fn before_the_round(&self) -> &[u32] {
        self.before.colour
    }

    /// Each node's arcs. Once a round has run, they are in the order of their keys.
    #[cfg(feature = "edges")]
    pub fn arc_lists(&self, outgoing: bool) -> Result<&ArcLists<'w>, Fault> {
        self.lists.get(usize::from(outgoing)).ok_or(Fault::Shape)
    }

    #[cfg_attr(all(feature = "program", not(simd)), inline(never))]
    #[cfg_attr(any(not(feature = "program"), simd), inline(always))]
    pub fn with_sizes(&mut self) -> Result<Census<'_>, Fault> {
        // The palette's table is free until the next round.
        let Palette { table, count, .. } = &mut self.palette;
        let (sizes, spare) = table.split_at_mut_checked(*count).ok_or(Fault::Shape)?;
        sizes.fill(0);
        for &colour in &*self.now.colour {
            sizes.put(colour as usize, sizes.at(colour as usize)? + 1)?;
        }
        Ok((self.now.colour, sizes, bytemuck::cast_slice_mut(spare.span_mut(0, *count)?)))
    }

    /// The first node of a colour.
    #[inline(always)]
    pub fn node(&self, colour: usize) -> Result<usize, Fault> {
        Ok(self.palette.first_node.at(colour)? as usize)
    }

    /// Valid once [`Self::refine`] has run.
    #[inline(always)]
    pub fn neighbourhoods(&self) -> Neighbourhoods<'_> {
        Neighbourhoods {
            first_nodes: self.palette.first_node,
            colours: self.before.colour,
            ends: self.graph.ends(),
            senders: self.senders,
        }
    }
}

/// Writes the colours of `keyed` in order, and returns the sum of their keys.
#[inline(always)]
fn write_sorted<const COUNT: usize>(
    mut keyed: [u64; COUNT],
    list: &mut [u32],
) -> Result<u32, Fault> {
    for round in 0..COUNT {
        for [a, b] in keyed.split_at_mut(round % 2).1.as_chunks_mut().0 {
            (*a, *b) = ((*a).min(*b), (*a).max(*b));
        }
    }
    *list.first_chunk_mut().ok_or(Fault::Shape)? = keyed.map(|keyed| keyed as u32);
    Ok(keyed.iter().fold(0, |sum, keyed| sum.wrapping_add((keyed >> 32) as u32)))
}

/// For these short lists, a loop is faster than the `memcmp` of `==`.
#[inline(always)]
fn equal(a: &[u32], b: &[u32]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b)
}
