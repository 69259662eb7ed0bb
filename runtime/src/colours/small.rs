//! A faster round for a small graph of low degrees, such as a molecule. It gives the colours, keys
//! and lists of the general round.
//!
//! A vector has a byte for each node, so one operation sorts or compares all nodes at once. Every
//! node has four neighbours here, with a blank for each that it lacks. A colour stands for its rank
//! in the order of keys, and the blank's rank is 0.

use core::ops::{BitAnd, BitOr, BitXor};

use super::keys::mix;
use super::palette::{Palette, Partition};
use crate::Graph;
use crate::error::{At, Fault};
use crate::kernels::{Bytes, Machine};

const DEGREE: usize = 4;
const NODES: usize = Bytes::COUNT;

pub(super) struct Small {
    /// By place in a node's list.
    neighbours: [Bytes; DEGREE],
    colours: Bytes,
    /// Each rank's colour, and its key.
    by_rank: [[u32; 1 + NODES]; 2],
}

impl Small {
    /// `None` for a graph that is not small enough.
    #[inline(never)]
    pub fn new(graph: &Graph<'_>, colours: &[u32]) -> Option<Self> {
        const BLANK: u32 = Bytes::BLANK as u32;
        let ends = Some(graph.ends()).filter(|ends| ends.len() <= NODES)?;
        let (mut neighbours, mut lanes) = ([Bytes::splat(Bytes::BLANK); DEGREE], Bytes::splat(0));
        let mut start = 0;
        for (node, (&end, &colour)) in ends.iter().zip(colours).enumerate() {
            let arcs = core::mem::replace(&mut start, end as usize)..end as usize;
            let list = match *graph.sources().get(arcs)? {
                [] => [BLANK; DEGREE],
                [a] => [a, BLANK, BLANK, BLANK],
                [a, b] => [a, b, BLANK, BLANK],
                [a, b, c] => [a, b, c, BLANK],
                [a, b, c, d] => [a, b, c, d],
                _ => return None,
            };
            for (place, source) in neighbours.iter_mut().zip(list) {
                *place.0.get_mut(node)? = source as u8;
            }
            *lanes.0.get_mut(node)? = colour as u8;
        }
        Some(Self { neighbours, colours: lanes, by_rank: [[0; _]; 2] })
    }

    /// Fills `by_rank`, and gives each colour's rank; or `None` if two colours share a key.
    #[inline(always)]
    fn rank(&mut self, keys: &[u32]) -> Option<Bytes> {
        let (mut ranks, mut taken) = (Bytes::splat(0), 0_u64);
        let [colours_by_rank, keys_by_rank] = &mut self.by_rank;
        let mut all = [u32::MAX; NODES];
        all.get_mut(..keys.len())?.copy_from_slice(keys);
        for ((&key, lane), colour) in keys.iter().zip(&mut ranks.0).zip(0..) {
            let lower = all.iter().enumerate().map(|(bit, &other)| u32::from(other < key) << bit);
            let rank = 1 + lower.fold(0, u32::bitor).count_ones() as usize;
            (*colours_by_rank.get_mut(rank)?, *keys_by_rank.get_mut(rank)?) = (colour, key);
            (*lane, taken) = (rank as u8, taken | 1 << rank);
        }
        (taken.count_ones() as usize == keys.len()).then_some(ranks)
    }

    /// Gives one colour to the nodes that are equal in all of `ranks`, and counts the colours.
    #[inline(always)]
    fn paint(
        &mut self,
        machine: Machine,
        ranks: &[Bytes; 1 + DEGREE],
        first_nodes: &mut [u32],
    ) -> Result<usize, Fault> {
        let (mut unpainted, mut count) = (((1_u64 << first_nodes.len()) - 1) as u32, 0);
        let mut colours = Bytes::splat(0);
        while unpainted != 0 {
            let node = unpainted.trailing_zeros();
            let mut difference = Bytes::splat(0);
            for ranks in ranks {
                let unlike = ranks.zip(Bytes::splat(ranks.lane(node)), u8::bitxor);
                difference = difference.zip(unlike, u8::bitor);
            }
            let alike = difference.zip(Bytes::splat(0), |a, b| if a == b { u8::MAX } else { 0 });
            colours = colours.zip(alike.zip(Bytes::splat(count as u8), u8::bitand), u8::bitor);
            unpainted &= !alike.mask(machine);
            first_nodes.put(count, node)?;
            count += 1;
        }
        self.colours = colours;
        Ok(count)
    }

    /// One round, unless two colours share a key. Returns whether it ran.
    #[inline(always)]
    pub fn refine(
        &mut self,
        machine: Machine,
        graph: &Graph<'_>,
        before: &Partition<'_>,
        now: &mut Partition<'_>,
        palette: &mut Palette<'_>,
        senders: &mut [u32],
    ) -> Result<bool, Fault> {
        let Some(of_colour) = self.rank((*before.key).span(0, palette.count)?) else {
            return Ok(false);
        };
        // Each node's neighbours in order, and then the node itself.
        let own = of_colour.look_up(machine, self.colours);
        let mut ranks = [own; 1 + DEGREE];
        for (ranks, &nodes) in ranks.iter_mut().zip(&self.neighbours) {
            *ranks = own.look_up(machine, nodes);
        }
        for [low, high] in [[0, 1], [2, 3], [0, 2], [1, 3], [1, 2]] {
            let (a, b) = (ranks.at(low)?, ranks.at(high)?);
            ranks.put(low, a.zip(b, u8::min))?;
            ranks.put(high, a.zip(b, u8::max))?;
        }
        palette.count = self.paint(machine, &ranks, palette.first_node)?;
        now.colour.copy_from_slice(self.colours.widened().span(0, now.colour.len())?);

        // Blanks come first, and spill into the stretches before. So those are written later.
        let first_nodes = (*palette.first_node).span(0, palette.count)?;
        let [colours_by_rank, keys_by_rank] = &self.by_rank;
        for (&node, key) in first_nodes.iter().zip(&mut *now.key).rev() {
            let end = graph.ends().at(node as usize)? as usize;
            let mut sum = 0_u32;
            for (back, ranks) in (1..=DEGREE).rev().zip(&ranks) {
                let rank = ranks.lane(node).into();
                sum = sum.wrapping_add(keys_by_rank.at(rank)?);
                if let Some(sender) = senders.get_mut(end.wrapping_sub(back)) {
                    *sender = colours_by_rank.at(rank)?;
                }
            }
            *key = mix(keys_by_rank.at(own.lane(node).into())?, sum);
        }
        Ok(true)
    }
}
