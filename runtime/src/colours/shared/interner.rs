//! Numbering distinct things in the order in which they come.

use alloc::vec::Vec;

/// An open-addressed table of numbers. The things themselves are the caller's to keep.
#[derive(Clone, Debug, Default)]
pub(super) struct Interner {
    /// The upper half of a hash above a number plus one; or zero.
    slots: Vec<u64>,
    shift: u32,
    count: u32,
}

/// Folds `word` into `hash`, whose upper bits then depend on all of both.
#[inline(always)]
pub(super) fn stir(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(29) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl Interner {
    /// Forgets all. It grows if more than `expected` come.
    pub fn clear(&mut self, expected: usize) {
        let slots = (4 * expected).next_power_of_two().max(16);
        self.slots.clear();
        self.slots.resize(slots, 0);
        (self.shift, self.count) = (u64::BITS - slots.ilog2(), 0);
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    /// The number of the thing with this `hash` that `is_it`, or else as an error a new one.
    #[inline(always)]
    pub fn number(&mut self, hash: u64, is_it: impl Fn(usize) -> bool) -> Result<u32, u32> {
        let (mut place, last) = ((hash >> self.shift) as usize, self.slots.len().wrapping_sub(1));
        while let Some(slot) = self.slots.get_mut(place) {
            let Some(number) = (*slot as u32).checked_sub(1) else {
                self.count += 1;
                *slot = hash >> 32 << 32 | u64::from(self.count);
                break;
            };
            if (*slot ^ hash) >> 32 == 0 && is_it(number as usize) {
                return Ok(number);
            }
            place = (place + 1) & last;
        }
        if self.count as usize > last / 4 + 1 {
            self.grow();
        }
        Err(self.count.wrapping_sub(1))
    }

    #[cold]
    fn grow(&mut self) {
        let (old, count) = (core::mem::take(&mut self.slots), self.count);
        self.clear(old.len());
        for slot in old.into_iter().filter(|&slot| slot != 0) {
            let mut place = (slot >> 32 << 32 >> self.shift) as usize;
            while self.slots.get(place).is_some_and(|&taken| taken != 0) {
                place = (place + 1) % self.slots.len();
            }
            self.slots.get_mut(place).into_iter().for_each(|free| *free = slot);
        }
        self.count = count;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_survive_growth_and_equal_hashes() {
        let (mut interner, mut things) = (Interner::default(), Vec::new());
        interner.clear(0);
        for thing in (0..3000).chain(0..3000) {
            let found = interner.number(stir(0, thing / 3), |number| things[number] == thing);
            let is_new = things.len() as u64 == thing;
            assert_eq!(found, if is_new { Err(thing as u32) } else { Ok(thing as u32) });
            things.extend(is_new.then_some(thing));
        }
    }
}
