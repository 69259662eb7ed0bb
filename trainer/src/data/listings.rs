//! Edges in any order, sorted into the arcs that they stand for.
//!
//! A counting sort by receiver would miss the cache for each arc of a large graph. So the arcs are
//! first dealt into blocks of receivers, and then each block is sorted where it fits the cache.

/// Few enough that the end of each block stays in the cache while they fill.
const BLOCK_BITS: u32 = 10;

/// The edges that stand for one arc.
#[derive(Clone, Copy)]
pub(super) struct Listings<'a> {
    keys: &'a [u64],
    edge_bits: u32,
}

impl Listings<'_> {
    /// The edge, if there is only one.
    pub fn only(self) -> Option<u32> {
        let &[key] = self.keys else { return None };
        Some(self.edge(key))
    }

    /// Each edge, and whether it was listed the other way round.
    pub fn iter(self) -> impl Iterator<Item = (u32, bool)> {
        self.keys.iter().map(move |&key| (self.edge(key), key >> self.edge_bits & 1 == 1))
    }

    fn edge(self, key: u64) -> u32 {
        (key & ((1 << self.edge_bits) - 1)) as u32
    }
}

/// Calls `visit` once for each arc `[from, to]`, by receiver and then by sender. An edge that
/// `is_two_way` stands for its reverse too. The `ends` are below `nodes`, and their places fit a `u32`.
pub(super) fn each_arc(
    nodes: usize,
    ends: &[[u32; 2]],
    is_two_way: impl Fn(usize) -> bool,
    mut visit: impl FnMut([u32; 2], Listings<'_>),
) {
    // From the top, a key holds the receiver's place in its block, the sender, whether the edge is
    // reversed, and the edge.
    let [node_bits, edge_bits] = [nodes, ends.len()].map(|count| count.next_power_of_two().ilog2());
    let (sender_shift, receiver_shift) = (edge_bits + 1, edge_bits + 1 + node_bits);
    let place_bits =
        node_bits.saturating_sub(BLOCK_BITS).max(BLOCK_BITS).min(u64::BITS - receiver_shift);
    let is_reversed = |edge, [from, to]: [u32; 2]| from != to && is_two_way(edge);

    let mut starts = vec![0; (nodes >> place_bits) + 1];
    for (edge, &[from, to]) in ends.iter().enumerate() {
        starts[to as usize >> place_bits] += 1;
        starts[from as usize >> place_bits] += usize::from(is_reversed(edge, [from, to]));
    }
    let mut total = 0;
    starts.iter_mut().for_each(|count| total += std::mem::replace(count, total));
    let (mut keys, mut filled) = (vec![0; total], starts.clone());
    let mut deal = |[from, to]: [u32; 2], listing: u64| {
        let (next, place) = (&mut filled[to as usize >> place_bits], to & ((1 << place_bits) - 1));
        keys[*next] =
            u64::from(place) << receiver_shift | u64::from(from) << sender_shift | listing;
        *next += 1;
    };
    for (edge, &[from, to]) in ends.iter().enumerate() {
        deal([from, to], edge as u64);
        if is_reversed(edge, [from, to]) {
            deal([to, from], 1 << edge_bits | edge as u64);
        }
    }

    for ((start, end), block) in starts.into_iter().zip(filled).zip(0_u32..) {
        keys[start..end].sort_unstable();
        for keys in keys[start..end].chunk_by(|a, b| a >> sender_shift == b >> sender_shift) {
            let from = keys[0] >> sender_shift & ((1 << node_bits) - 1);
            let to = block << place_bits | (keys[0] >> receiver_shift) as u32;
            visit([from as u32, to], Listings { keys, edge_bits });
        }
    }
}
