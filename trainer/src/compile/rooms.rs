//! Sharing out one part of the workspace among values that live for a while.

use std::ops::RangeInclusive;

#[derive(Default)]
pub(super) struct Rooms {
    /// Each room's first word, its end, and when it is in use.
    taken: Vec<(usize, usize, RangeInclusive<usize>)>,
}

impl Rooms {
    /// The lowest offset at which `words` are free throughout `life`.
    pub fn take(&mut self, words: usize, life: RangeInclusive<usize>) -> usize {
        let meets = |other: &RangeInclusive<usize>| {
            other.start() <= life.end() && life.start() <= other.end()
        };
        let mut busy: Vec<_> =
            self.taken.iter().filter(|room| meets(&room.2)).map(|room| (room.0, room.1)).collect();
        busy.sort_unstable();
        let offset = busy.into_iter().fold(0, |offset, (first, end)| {
            if offset + words <= first { offset } else { offset.max(end) }
        });
        self.taken.push((offset, offset + words, life));
        offset
    }

    /// The words that all rooms span.
    pub fn words(&self) -> usize {
        self.taken.iter().map(|room| room.1).fold(0, usize::max)
    }
}
