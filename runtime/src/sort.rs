//! An in-place sort by 32-bit keys. `core`'s sorts can panic and are several kilobytes long.

use core::cell::Cell;

/// Up to this length, insertion is fastest.
pub(crate) const SHORT: usize = 12;

/// Sorts `items` by `key`, in linear time: an item takes part in at most 32 partitions. In a
/// short list, items with equal keys end up in their own order.
#[inline]
pub(crate) fn sort_by_key(items: &mut [u32], key: impl Fn(u32) -> u32 + Copy) {
    if items.len() > SHORT {
        by_radix(items, key);
    } else {
        by_insertion(items, key);
    }
}

/// Sorts indices into `keys` by what they find there.
#[cfg_attr(all(feature = "edges", not(simd)), inline(never))]
#[cfg_attr(any(not(feature = "edges"), simd), inline)]
pub(crate) fn sort_by_table(items: &mut [u32], keys: &[u32]) {
    sort_by_key(items, |item| keys.get(item as usize).copied().unwrap_or(0));
}

#[inline]
fn by_insertion(items: &mut [u32], key: impl Fn(u32) -> u32) {
    let cells = Cell::from_mut(items).as_slice_of_cells();
    for (end, mut hole) in cells.iter().enumerate() {
        let item = hole.get();
        let rank = (key(item), item);
        for earlier in cells.get(..end).unwrap_or_default().iter().rev() {
            if (key(earlier.get()), earlier.get()) <= rank {
                break;
            }
            hole.set(earlier.get());
            hole = earlier;
        }
        hole.set(item);
    }
}

/// Partitions on the highest bit in which keys differ. Only the shorter part is a recursive call,
/// so the depth is below `log2(len / SHORT)`.
#[inline(never)]
fn by_radix(mut items: &mut [u32], key: impl Fn(u32) -> u32 + Copy) {
    while items.len() > SHORT {
        let first = items.first().map_or(0, |&item| key(item));
        let differing = items.iter().fold(0, |bits, &item| bits | (key(item) ^ first));
        let Some(bit) = differing.checked_ilog2() else { return };
        let cells = Cell::from_mut(&mut *items).as_slice_of_cells();
        let mut lows = 0;
        for cell in cells {
            let item = cell.get();
            if let Some(boundary) = cells.get(lows) {
                cell.set(boundary.replace(item));
            }
            lows += usize::from((key(item) >> bit) & 1 == 0);
        }
        let Some((low, high)) = items.split_at_mut_checked(lows) else { return };
        let (shorter, longer) = if low.len() < high.len() { (low, high) } else { (high, low) };
        by_radix(shorter, key);
        items = longer;
    }
    by_insertion(items, key);
}

#[cfg(test)]
mod tests {
    extern crate std;
    use std::vec::Vec;

    #[test]
    fn agrees_with_the_standard_sort() {
        for length in (0..40).chain([1000]) {
            for distinct in [1, 2, 7, u32::MAX] {
                let mut items: Vec<u32> =
                    (0..length).map(|i: u32| i.wrapping_mul(0x9E37_79B9) % distinct).collect();
                let mut expected = items.clone();
                expected.sort_by_key(|&item| !item);
                super::sort_by_key(&mut items, |item| !item);
                assert_eq!(items, expected);
            }
        }
    }
}
