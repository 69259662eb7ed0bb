//! A round over all graphs of a batch.

use alloc::vec::Vec;
use core::ops::Range;

use super::interner::{Interner, stir};
use super::kinds::Kinds;
use crate::Graph;
use crate::colours::arcs::ArcLists;
use crate::colours::keys::{arc_key, mix};
use crate::colours::palette::{Palette, Partition};
use crate::error::{At, Fault};
use crate::kernels::Machine;

/// Up to this many arcs into a node are sorted without a branch.
const DEGREE: usize = 4;

/// What a colour is made of: the colour before, doubled, plus 1 if it is settled; and the arcs' codes
/// in order, or [`LISTED`] and the number of a longer list.
type Signature = (u32, [u32; DEGREE]);

const LISTED: u32 = u32::MAX;

/// What is known of one graph.
#[derive(Clone, Copy, Debug)]
struct Progress {
    end: u32,
    colours: u32,
    settled: bool,
}

/// What the rounds of a batch need beside the workspace.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shared {
    graphs: Vec<Progress>,
    is_alone: bool,
    kinds: Kinds,
    /// By arc: its kind and its sender's colour in one number, which is not 0.
    codes: Vec<u32>,
    interner: Interner,
    /// By colour.
    signatures: Vec<Signature>,
    /// By colour, now and before: the key by which the last round ordered it.
    old_keys: [Vec<u32>; 2],
    /// By colour: the last graph in which it was seen, plus one.
    seen: Vec<u32>,
    lists: Lists,
    /// One node's arcs in the order of their keys.
    sorted: Vec<u64>,
}

/// The arcs of the nodes that have too many for a [`Signature`].
#[derive(Clone, Debug, Default)]
struct Lists {
    interner: Interner,
    entries: Vec<u64>,
    ranges: Vec<Range<usize>>,
}

/// What a round reads and writes, as in [`Colours`](crate::colours::Colours).
pub(in crate::colours) struct Round<'r, 'w> {
    pub graph: &'r Graph<'w>,
    pub before: &'r Partition<'w>,
    pub now: &'r mut Partition<'w>,
    pub palette: &'r mut Palette<'w>,
    pub senders: &'r mut [u32],
    /// The directions in which arcs are told apart.
    pub lists: &'r mut [ArcLists<'w>],
}

impl Shared {
    /// For graphs whose nodes have these `ends`, or for one alone, once round 0 has given `count`
    /// `colours`.
    #[inline(always)]
    pub(in crate::colours) fn start(
        &mut self,
        machine: Machine,
        graph: &Graph<'_>,
        ends: Option<&[u32]>,
        (colours, count): (&[u32], usize),
        tells_arcs_apart: bool,
    ) -> Result<(), Fault> {
        self.graphs.clear();
        let alone = [colours.len() as u32];
        self.is_alone = ends.is_none();
        self.graphs.extend(ends.unwrap_or(&alone).iter().map(|&end| Progress {
            end,
            colours: 0,
            settled: false,
        }));
        self.old_keys.iter_mut().for_each(Vec::clear);
        self.count_colours(colours, count)?;
        if tells_arcs_apart { self.kinds.find(machine, graph, &mut self.interner) } else { Ok(()) }
    }

    #[cfg(native_simd)]
    #[inline(always)]
    pub(in crate::colours) fn kinds(&self) -> crate::colours::Kinds<'_> {
        crate::colours::Kinds { first_arcs: &self.kinds.first_arcs, of_arcs: &self.kinds.bytes }
    }

    /// Notes how many colours each graph has, and whether that is no more than it had.
    #[inline(always)]
    fn count_colours(&mut self, colours: &[u32], count: usize) -> Result<(), Fault> {
        if self.is_alone {
            // The colours of a graph that is alone are not refined once they are stable.
            return Ok(());
        }
        self.seen.clear();
        self.seen.resize(count, 0);
        let mut start = 0;
        for (graph, number) in self.graphs.iter_mut().zip(1..) {
            let mut distinct = 0;
            for &colour in colours.get(start..graph.end as usize).ok_or(Fault::Shape)? {
                let seen = self.seen.get_mut(colour as usize).ok_or(Fault::Shape)?;
                distinct += u32::from(core::mem::replace(seen, number) != number);
            }
            graph.settled |= core::mem::replace(&mut graph.colours, distinct) == distinct;
            start = graph.end as usize;
        }
        Ok(())
    }

    /// One round. Only each colour's first node gets its lists in order.
    #[inline(always)]
    pub(in crate::colours) fn refine(&mut self, mut round: Round<'_, '_>) -> Result<(), Fault> {
        let (colours, count) = (&*round.before.colour, round.palette.count);
        let (ends, sources) = (round.graph.ends(), round.graph.sources());
        let kinds = if round.lists.is_empty() { 1 } else { self.kinds.key_parts.len() };
        let has_codes = round.lists.len() < 2 && (kinds as u64 * count as u64) < LISTED.into();
        self.codes.resize(sources.len() + DEGREE, 0);
        for (code, &sender) in self.codes.iter_mut().zip(sources) {
            *code = colours.at(sender as usize)? + 1;
        }
        if has_codes && kinds > 1 {
            let arcs = self.codes.iter_mut().zip(&self.kinds.of_arcs);
            arcs.for_each(|(code, kind)| {
                *code = code.wrapping_add(kind.wrapping_mul(count as u32))
            });
        }
        self.interner.clear(colours.len().min(8 * count));
        self.lists.clear();
        self.signatures.clear();
        self.old_keys.swap(0, 1);
        self.old_keys[0].clear();

        let (mut node, mut start) = (0, 0);
        for number in 0..self.graphs.len() {
            let Progress { end, settled, .. } = self.graphs.at(number)?;
            while node < end as usize {
                let degree = ends.at(node)? as usize - start;
                let arcs = match self.codes.get(start..).and_then(<[u32]>::first_chunk) {
                    _ if count == colours.len() => [0; DEGREE],
                    Some(&codes) if has_codes && degree <= DEGREE => sorted(codes, degree),
                    _ => [LISTED, self.lists.number(&round, &self.kinds, node)?, 0, 0],
                };
                let own = 2 * colours.at(node)? + u32::from(settled);
                let [low, high] = bytemuck::cast::<_, [u64; 2]>(arcs);
                let hash = stir(stir(u64::from(own) << 51 | u64::from(own) >> 13, low), high);
                let is_it = |colour: usize| self.signatures.get(colour) == Some(&(own, arcs));
                let colour = match self.interner.number(hash, is_it) {
                    Ok(colour) => colour,
                    Err(colour) => {
                        self.signatures.push((own, arcs));
                        round.palette.first_node.put(colour as usize, node as u32)?;
                        colour
                    }
                };
                round.now.colour.put(node, colour)?;
                (node, start) = (node + 1, start + degree);
            }
        }
        round.palette.count = self.interner.count() as usize;
        (0..round.palette.count).try_for_each(
            #[inline(always)]
            |colour| self.order(&mut round, colour),
        )?;
        self.count_colours(round.now.colour, round.palette.count)
    }

    /// Sorts the arcs of a colour's first node by their keys, and gives the colour its own.
    #[inline(always)]
    fn order(&mut self, round: &mut Round<'_, '_>, colour: usize) -> Result<(), Fault> {
        let (node, own) =
            (round.palette.first_node.at(colour)? as usize, self.signatures.at(colour)?.0);
        let ([old_keys, older_keys], colours) = (&mut self.old_keys, &*round.before.colour);
        let keys = if own & 1 == 0 { &*round.before.key } else { older_keys };
        let mut key = keys.at(own as usize / 2)?;
        old_keys.push(key);
        let (arcs, sources) = (round.graph.arcs_into(node)?, round.graph.sources());
        let senders = round.senders.get_mut(arcs.clone()).ok_or(Fault::Shape)?;
        if round.lists.is_empty() {
            for (sender, arc) in senders.iter_mut().zip(arcs) {
                *sender = self.codes.at(arc)?.wrapping_sub(1);
            }
            let key_of = |colour| keys.at(colour as usize);
            key = mix(key, sort(senders, &mut self.sorted, key_of, |a, b| Ok(a == b))?);
        }
        for (direction, lists) in round.lists.iter_mut().enumerate() {
            let (list, far) = lists.list_mut(node)?;
            let (kinds, parts) = (&self.kinds.of_arcs, &self.kinds.key_parts);
            let of = |arc: u32| {
                let far = far.at(arc as usize)? as usize;
                Ok((kinds.at(arc as usize)? as usize, colours.at(far)? as usize))
            };
            let key_of = |arc| {
                let (kind, colour) = of(arc)?;
                Ok(arc_key(keys.at(colour)?, parts.at(kind)?))
            };
            key = mix(key, sort(list, &mut self.sorted, key_of, |a, b| Ok(of(a)? == of(b)?))?);
            if direction == 0 {
                for (sender, &arc) in senders.iter_mut().zip(&*list) {
                    *sender = colours.at(sources.at(arc as usize)? as usize)?;
                }
            }
        }
        round.now.key.put(colour, key)
    }

    /// Gives each graph colours of its own, so that rows may depend on the graph. Keys stay.
    pub(in crate::colours) fn part(&mut self, round: Round<'_, '_>) -> Result<(), Fault> {
        let Round { before, now, palette, .. } = round;
        // By colour before: its newest part, plus one.
        self.seen.clear();
        self.seen.resize(palette.count, 0);
        self.old_keys.swap(0, 1);
        let [old_keys, older_keys] = &mut self.old_keys;
        old_keys.clear();
        let (mut count, mut start) = (0, 0);
        for graph in &self.graphs {
            let earlier = count;
            for node in core::mem::replace(&mut start, graph.end)..graph.end {
                let parent = before.colour.at(node as usize)? as usize;
                let part = self.seen.get_mut(parent).ok_or(Fault::Shape)?;
                if *part <= earlier {
                    palette.first_node.put(count as usize, node)?;
                    now.key.put(count as usize, before.key.at(parent)?)?;
                    old_keys.extend(older_keys.get(parent));
                    count += 1;
                    *part = count;
                }
                now.colour.put(node as usize, *part - 1)?;
            }
        }
        palette.count = count as usize;
        Ok(())
    }
}

impl Lists {
    fn clear(&mut self) {
        self.interner.clear(0);
        self.entries.clear();
        self.ranges.clear();
    }

    /// The number of the multisets of `node`'s arcs, each taken as its kind and its far end's colour.
    #[inline(never)]
    fn number(&mut self, round: &Round<'_, '_>, kinds: &Kinds, node: usize) -> Result<u32, Fault> {
        let (colours, start) = (&*round.before.colour, self.entries.len());
        if round.lists.is_empty() {
            for &sender in round.graph.neighbours(node) {
                self.entries.push(colours.at(sender as usize)?.into());
            }
        }
        for (direction, lists) in (0..).zip(&*round.lists) {
            for &arc in lists.of(node)? {
                let kind = u64::from(kinds.of_arcs.at(arc as usize)?) << 1 | direction;
                self.entries.push(kind << 31 | u64::from(colours.at(lists.far(arc)?)?));
            }
        }
        let (earlier, list) = self.entries.split_at_mut_checked(start).ok_or(Fault::Shape)?;
        list.sort_unstable();
        let hash = list.iter().fold(0, |hash, &entry| stir(hash, entry + 1));
        let is_it = |number: usize| {
            self.ranges.get(number).and_then(|range| earlier.get(range.clone())) == Some(list)
        };
        let found = self.interner.number(hash, is_it);
        match found {
            Ok(_) => self.entries.truncate(start),
            Err(_) => self.ranges.push(start..self.entries.len()),
        }
        Ok(found.unwrap_or_else(|new| new))
    }
}

/// The first `degree` of `codes`, after zeros for the others.
#[inline(always)]
fn sorted(codes: [u32; DEGREE], degree: usize) -> [u32; DEGREE] {
    let [a, b, c, d] = core::array::from_fn(|place| {
        core::hint::select_unpredictable(place < degree, codes.at(place).unwrap_or(0), 0)
    });
    let pair = |a: u32, b: u32| (a.min(b), a.max(b));
    let ((a, b), (c, d)) = (pair(a, b), pair(c, d));
    let ((a, c), (b, d)) = (pair(a, c), pair(b, d));
    let (b, c) = pair(b, c);
    [a, b, c, d]
}

/// Sorts `items` by their keys, and returns the sum of those. It fails, and leaves them as they are, if two that are not `alike`
/// have one key.
#[inline(always)]
fn sort(
    items: &mut [u32],
    keyed: &mut Vec<u64>,
    key_of: impl Fn(u32) -> Result<u32, Fault>,
    alike: impl Fn(u32, u32) -> Result<bool, Fault>,
) -> Result<u32, Fault> {
    let with_key = |item: u32| Ok(u64::from(key_of(item)?) << 32 | u64::from(item));
    let pair = |a: u64, b: u64| (a.min(b), a.max(b));
    let few;
    let keyed: &[u64] = match *items {
        [only] => return key_of(only),
        [a, b] => {
            let (a, b) = pair(with_key(a)?, with_key(b)?);
            few = [a, b, 0];
            few.span(0, 2)?
        }
        [a, b, c] => {
            let (a, b) = pair(with_key(a)?, with_key(b)?);
            let (b, c) = pair(b, with_key(c)?);
            few = [a.min(b), a.max(b), c];
            &few
        }
        _ => {
            keyed.clear();
            for &item in &*items {
                keyed.push(with_key(item)?);
            }
            keyed.sort_unstable();
            keyed
        }
    };
    for (&low, &high) in keyed.iter().zip(keyed.iter().skip(1)) {
        if (low ^ high) >> 32 == 0 && !alike(low as u32, high as u32)? {
            return Err(Fault::Shape);
        }
    }
    let mut sum = 0_u32;
    for (item, &keyed) in items.iter_mut().zip(keyed) {
        (*item, sum) = (keyed as u32, sum.wrapping_add((keyed >> 32) as u32));
    }
    Ok(sum)
}
