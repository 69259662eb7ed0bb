//! Colours as hashes, which need no palette and so can be computed for each graph alone.

use crate::data::ArcsRef;

/// One round. `carried` has a hash for each arc.
pub(in crate::analysis) fn refined(
    arcs: ArcsRef<'_>,
    carried: &[u64],
    colours: &[u64],
) -> Vec<u64> {
    let next = |node: usize| {
        let heard = arcs.into_node(node).map(|arc| match arcs.senders[arc] as usize {
            sender if sender == node => mix(carried[arc], 0),
            sender => mix(carried[arc], colours[sender]),
        });
        mix(colours[node], heard.fold(0, u64::wrapping_add))
    };
    (0..colours.len()).map(next).collect()
}

pub(in crate::analysis) fn of_numbers(numbers: impl IntoIterator<Item = f32>) -> u64 {
    // Adding zero turns −0 into 0.
    numbers.into_iter().map(|x| u64::from((x + 0.0).to_bits())).fold(0, mix)
}

pub(in crate::analysis) fn mix(hash: u64, word: u64) -> u64 {
    scramble(scramble(hash).wrapping_add(word))
}

/// The step of SplitMix64. It runs for each arc in each round, where SipHash would take seconds.
fn scramble(word: u64) -> u64 {
    let word = word.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let word = (word ^ word >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let word = (word ^ word >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    word ^ word >> 31
}
