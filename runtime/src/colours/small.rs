//! A faster round for a small graph of low degrees, such as a molecule. It gives the colours, keys
//! and lists of the general rounds.
//!
//! A vector has a byte for each node, so one operation sorts or compares all nodes at once. Every
//! node has four arcs here, with a blank for each that it lacks. An arc's *code* is its sender's
//! colour plus 32 times its kind; a blank's has all ones.

#[cfg(feature = "edges")]
use super::arc_data::{ArcData, Kinds};
use super::keys::mix_each;
use super::palette::{Palette, Partition};
use crate::Graph;
use crate::error::{At, Fault};
use crate::kernels::{Avx2, Bytes, Machine, Words, copy};

const DEGREE: usize = 4;
const NODES: usize = Bytes::COUNT;
const ARCS: usize = DEGREE * NODES;
const KINDS: usize = 7;
const BLANK: u8 = u8::MAX;

/// By place in a node's list.
type Planes = [Bytes; DEGREE];

pub(super) struct Small {
    avx2: Avx2,
    /// By node: where its list starts and ends.
    starts: Bytes,
    ends: Bytes,
    neighbours: Planes,
    /// What each arc's kind adds to its code.
    kinds: Planes,
    colours: Bytes,
    /// None unless arcs are told apart.
    key_parts: heapless::Vec<[u32; 3], KINDS>,
    first_arcs: [u32; KINDS],
    kinds_of_arcs: [u8; ARCS],
}

impl Small {
    /// Fills `place`, if the graph is small enough.
    #[inline(always)]
    pub fn start(
        place: &mut Option<Self>,
        machine: Machine,
        (graph, colours): (&Graph<'_>, &[u32]),
        with_arcs: bool,
    ) -> Option<()> {
        let avx2 = Avx2::of(machine).filter(|_| graph.nodes() <= NODES && graph.arcs() <= ARCS)?;
        let is_beyond = avx2.byte_places().reaches(avx2.byte(graph.nodes() as u8));
        let ends = avx2.narrowed(graph.ends()).or_where(is_beyond, avx2.byte(graph.arcs() as u8));
        let (starts, zeros) = (ends.shifted(), avx2.byte(0));
        if starts.add(avx2.byte(DEGREE as u8)).reaches(ends).mask() != u32::MAX {
            return None;
        }
        let small = place.insert(Self {
            avx2,
            starts,
            ends,
            neighbours: [zeros; _],
            kinds: [zeros; _],
            colours: avx2.narrowed(colours),
            key_parts: heapless::Vec::new(),
            first_arcs: [0; _],
            kinds_of_arcs: [0; _],
        });
        let senders = graph.sources().chunks(NODES);
        small.neighbours = small.planes(
            senders,
            #[inline(always)]
            |senders| avx2.narrowed(senders),
        );
        #[cfg(feature = "edges")]
        if with_arcs && small.find_kinds(machine, graph).is_none() {
            *place = None;
            return None;
        }
        let kinds = small.kinds_of_arcs.as_chunks().0.iter().take(graph.arcs().div_ceil(NODES));
        small.kinds = small.planes(
            kinds,
            #[inline(always)]
            |kinds| {
                let mut codes = avx2.bytes(*kinds);
                (0..NODES.ilog2()).for_each(
                    #[inline(always)]
                    |_| codes = codes.add(codes),
                );
                codes
            },
        );
        Some(())
    }

    /// From `bytes` for each 32 arcs to one for each place in a node's list.
    #[inline(always)]
    fn planes<T>(&self, arcs: impl Iterator<Item = T>, bytes: impl Fn(T) -> Bytes) -> Planes {
        let (avx2, mut planes) = (self.avx2, [self.avx2.byte(BLANK); DEGREE]);
        for (arcs, first) in arcs.zip((0..=u8::MAX).step_by(NODES)) {
            let table = bytes(arcs);
            for (plane, place) in planes.iter_mut().zip(0..) {
                let arc = self.starts.add(avx2.byte(place));
                let found = plane.or_where(arc.reaches(avx2.byte(first)), table.look_up(arc));
                *plane = found.or_where(arc.reaches(self.ends), avx2.byte(BLANK));
            }
        }
        planes
    }

    /// `None` if there are too many, or a self-loop.
    #[cfg(feature = "edges")]
    #[inline(always)]
    fn find_kinds(&mut self, machine: Machine, graph: &Graph<'_>) -> Option<()> {
        let (avx2, data) = (self.avx2, ArcData::of(graph));
        for plane in self.neighbours {
            (plane.equal(avx2.byte_places()).mask() == 0).then_some(())?;
        }
        let mut unknown = u128::MAX.checked_shr((ARCS - graph.arcs()) as u32)?;
        while unknown != 0 {
            let (first, kind) = (unknown.trailing_zeros(), self.key_parts.len());
            self.key_parts.push(data.key_parts(machine, first, false)).ok()?;
            *self.first_arcs.get_mut(kind)? = first;
            let alike = data.alike(machine, first);
            unknown &= !alike;
            for (kinds, part) in self.kinds_of_arcs.as_chunks_mut().0.iter_mut().zip(0..) {
                let mask = avx2.spread((alike >> (NODES * part)) as u32);
                *kinds = avx2.bytes(*kinds).or_where(mask, avx2.byte(kind as u8)).lanes();
            }
        }
        Some(())
    }

    #[cfg(feature = "edges")]
    #[inline(always)]
    pub fn kinds(&self) -> Option<Kinds<'_>> {
        let first_arcs = self.first_arcs.get(..self.key_parts.len())?;
        Some(Kinds { first_arcs, of_arcs: &self.kinds_of_arcs })
    }

    /// Gives one colour to the nodes whose colours and sorted `codes` are equal. Returns a bit for
    /// each first node.
    #[inline(always)]
    fn paint(&mut self, [a, b, c, d]: Planes, nodes: usize) -> u32 {
        let (avx2, (a, b), (c, d)) = (self.avx2, (a.min(b), a.max(b)), (c.min(d), c.max(d)));
        let ((a, c), (b, d)) = ((a.min(c), a.max(c)), (b.min(d), b.max(d)));
        let planes = [self.colours, a, b.min(c), b.max(c), d];
        let lanes = planes.map(Bytes::lanes);
        // By node: the first that is like it.
        let mut firsts = avx2.byte_places();
        for node in (0..nodes.min(NODES)).rev() {
            let mut alike = avx2.byte(u8::MAX);
            for (plane, lanes) in planes.iter().zip(&lanes) {
                alike = alike.and(plane.equal(avx2.byte(lanes.at(node).unwrap_or(0))));
            }
            firsts = firsts.or_where(alike, avx2.byte(node as u8));
        }
        let is_first = firsts.equal(avx2.byte_places());
        self.colours = is_first.counts_before().look_up(firsts);
        is_first.mask() & ((1_u64 << nodes) - 1) as u32
    }

    /// Fills the tables of keys by colour and by code.
    #[inline(always)]
    fn find_keys(
        &self,
        keys: &[u32],
        [of_colours, of_codes]: [&mut [u32]; 2],
    ) -> Result<(), Fault> {
        let (avx2, table) = (self.avx2, of_codes.as_chunks_mut().0);
        for (group, keys) in keys.chunks(Words::COUNT).enumerate() {
            let (keys, place) = (avx2.load(keys), |kind| kind * NODES / Words::COUNT + group);
            of_colours.as_chunks_mut().0.put(group, keys.lanes())?;
            table.put(group, keys.lanes())?;
            for (kind, parts) in self.key_parts.iter().enumerate() {
                let mut keys = keys;
                for &part in parts {
                    keys = mix_each(avx2, keys, avx2.word(part));
                }
                table.put(place(kind), keys.lanes())?;
            }
        }
        Ok(())
    }

    /// One round, unless two unlike arcs into a node share a key. Returns whether it ran. `order` is
    /// that of the incoming arcs, if they are told apart.
    #[inline(always)]
    pub fn refine(
        &mut self,
        partitions: (&Partition<'_>, &mut Partition<'_>),
        palette: &mut Palette<'_>,
        lists: [&mut [u32]; 2],
    ) -> Result<bool, Fault> {
        if self.key_parts.is_empty() {
            self.refine_with::<NODES>(partitions, palette, lists)
        } else {
            self.refine_with::<{ (1 + KINDS) * NODES }>(partitions, palette, lists)
        }
    }

    #[inline(always)]
    fn refine_with<const CODES: usize>(
        &mut self,
        (before, now): (&Partition<'_>, &mut Partition<'_>),
        palette: &mut Palette<'_>,
        [senders, order]: [&mut [u32]; 2],
    ) -> Result<bool, Fault> {
        let (keys, own) = ((*before.key).span(0, palette.count)?, self.colours);
        let (mut of_colours, mut of_codes) = ([0; NODES], [0; CODES]);
        self.find_keys(keys, [&mut of_colours, &mut of_codes])?;
        let mut codes = self.kinds;
        for (codes, &nodes) in codes.iter_mut().zip(&self.neighbours) {
            *codes = codes.or(own.look_up(nodes));
        }
        let (avx2, mut firsts) = (self.avx2, self.paint(codes, now.colour.len()));
        let (count, mut nodes) = (firsts.count_ones() as usize, avx2.byte(0));
        let mut to_go = avx2.byte_places();
        for word in palette.first_node.span_mut(0, count)? {
            (*word, firsts) = (firsts.trailing_zeros(), firsts & firsts.wrapping_sub(1));
            nodes = nodes.or_where(to_go.equal(avx2.byte(0)), avx2.byte(*word as u8));
            to_go = to_go.add(avx2.byte(u8::MAX));
        }
        // From here on a lane is a colour, and eight are taken at a time.
        let mut planes = [[[0; Words::COUNT]; NODES / Words::COUNT]; 3 + DEGREE];
        let [a, b, c, d] = codes;
        for (plane, by_node) in planes.iter_mut().zip(&[a, b, c, d, own, self.starts, self.ends]) {
            *plane = bytemuck::cast(by_node.look_up(nodes).lanes());
        }
        let [codes @ .., own, starts, ends] = &planes;
        let is_near = keys.len() <= 2 * Words::COUNT;
        for (group, new_keys) in now.key.span_mut(0, count)?.chunks_mut(Words::COUNT).enumerate() {
            // Each arc's key; and its code, above its place in the node's list.
            let (mut arcs, mut sum) = ([[avx2.word(0); 2]; DEGREE], avx2.word(0));
            for ((arc, codes), place) in arcs.iter_mut().zip(codes).zip(0..) {
                let codes = avx2.widened(codes.at(group)?);
                let keys = codes.look_up(&of_codes, is_near && CODES == NODES);
                let keys = keys.xor(keys.and(codes.equal(avx2.word(BLANK.into()))));
                (*arc, sum) = ([keys, codes.rotate_left(8).or(avx2.word(place))], sum.add(keys));
            }
            let Some(arcs) = sorted(avx2, arcs) else { return Ok(false) };
            let own = avx2.widened(own.at(group)?).look_up(&of_colours, is_near);
            let mut lists = [[[0; Words::COUNT]; DEGREE]; 2];
            let (start, [of_senders, of_arcs]) = (avx2.widened(starts.at(group)?), &mut lists);
            for ((arc, senders), order) in arcs.iter().zip(&mut *of_senders).zip(&mut *of_arcs) {
                *senders = arc.shr(8).and(avx2.word(NODES as u32 - 1)).lanes();
                *order = arc.and(avx2.word(DEGREE as u32 - 1)).add(start).lanes();
            }
            let lists = starts.at(group)?.into_iter().zip(ends.at(group)?);
            let mixed = mix_each(avx2, own, sum).lanes();
            for (lane, ((key, mixed), (start, end))) in
                new_keys.iter_mut().zip(mixed).zip(lists).enumerate()
            {
                *key = mixed;
                write(senders, start.into()..end.into(), of_senders, lane);
                if CODES > NODES {
                    write(order, start.into()..end.into(), of_arcs, lane);
                }
            }
        }
        palette.count = count;
        let colours = self.colours.lanes();
        let eight =
            |first: usize| Some(avx2.widened(*colours.get(first..)?.first_chunk()?).lanes());
        match now.colour.len().checked_sub(Words::COUNT) {
            // The last eight overlap those before, so that none is left over.
            Some(last) => {
                for first in [0, 8, 16, 24] {
                    let words =
                        now.colour.get_mut(first.min(last)..).and_then(<[u32]>::first_chunk_mut);
                    *words.ok_or(Fault::Shape)? = eight(first.min(last)).ok_or(Fault::Shape)?;
                }
            }
            None => copy(now.colour, &eight(0).unwrap_or_default()),
        }
        Ok(true)
    }
}

/// The arcs' codes and places, in the order of their keys, with the blanks first. `None` if two
/// arcs have one key and two codes.
#[inline(always)]
fn sorted(avx2: Avx2, mut arcs: [[Words; 2]; DEGREE]) -> Option<[Words; DEGREE]> {
    for pair in [[0, 1], [2, 3], [0, 2], [1, 3], [1, 2]] {
        let [[low_key, low], [high_key, high]] = arcs.get_disjoint_mut(pair).ok()?;
        let (least, both) = (low_key.min(*high_key), low.xor(*high));
        let change = both.xor(both.and(least.equal(*low_key)));
        (*low_key, *high_key) = (least, low_key.max(*high_key));
        (*low, *high) = (low.xor(change), high.xor(change));
    }
    let mut ties = avx2.word(0);
    for ([low_key, low], [high_key, high]) in arcs.iter().zip(arcs.iter().skip(1)) {
        ties = ties.or(low_key.equal(*high_key).and(low.xor(*high).shr(8)));
    }
    ties.is_zero().then_some(arcs.map(|[_, arc]| arc))
}

/// Writes the last of `planes`, at one `lane`, to a node's `arcs`, without a branch on their number: a blank goes to
/// the first place, where a later value replaces it.
#[inline(always)]
fn write(
    by_arc: &mut [u32],
    arcs: core::ops::Range<usize>,
    planes: &[[u32; Words::COUNT]; DEGREE],
    lane: usize,
) {
    if let Some(list @ [_, ..]) = by_arc.get_mut(arcs) {
        let ([a, b, c, d], last) =
            (planes.each_ref().map(|plane| plane.at(lane).unwrap_or(0)), list.len() - 1);
        let _ = list.put(0, a).and(list.put(usize::from(last > 2), b));
        let _ = list.put(last - usize::from(last > 0), c).and(list.put(last, d));
    }
}
