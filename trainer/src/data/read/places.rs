//! From the id of a node to its place among the nodes of its graph.

use std::hash::BuildHasher;

use foldhash::HashMap;

use crate::data::NodeId;

const ABSENT: u32 = u32::MAX;
/// The table has at most this many cells for each node, so memory follows the size of the input.
const CELLS: usize = 8;

/// Most files number their nodes with few gaps. A table of those is small enough for the cache,
/// where a hash map of a million ids is not.
#[derive(Default)]
pub(super) struct Places {
    /// By number, from 0.
    table: Vec<u32>,
    /// Those beyond the table.
    numbers: HashMap<i64, u32>,
    /// These lie in the map itself, which spares each look-up two more waits for memory.
    short_names: HashMap<Short, u32>,
    /// By their hash, or by the first free number after it.
    long_names: HashMap<u64, u32>,
    /// Of all numbers.
    count: usize,
}

impl Places {
    /// `ids` has the id of each place.
    pub fn get(&self, id: &NodeId, ids: &[NodeId]) -> Option<u32> {
        let Some(name) = long_name(id) else { return self.guess(id) };
        let mut places = self.keys(name).map_while(|key| self.long_names.get(&key).copied());
        places.find(|&place| ids[place as usize] == *id)
    }

    /// The first half of [`get`](Self::get): nothing if `id` has no place, and else nearly always that.
    #[inline]
    pub fn guess(&self, id: &NodeId) -> Option<u32> {
        if let NodeId::Number(number) = id
            && let Some(&place) = cell(*number).and_then(|cell| self.table.get(cell))
        {
            return Some(place).filter(|&place| place != ABSENT);
        }
        self.hashed(id)
    }

    /// The second half.
    pub fn is_right(guess: u32, id: &NodeId, ids: &[NodeId]) -> bool {
        long_name(id).is_none() || ids[guess as usize] == *id
    }

    /// Apart, so that a loop over look-ups in the table is short enough to overlap many.
    #[inline(never)]
    fn hashed(&self, id: &NodeId) -> Option<u32> {
        let place = match id {
            NodeId::Number(number) => self.numbers.get(number),
            NodeId::Text(name) => match short(name) {
                Some(short) => self.short_names.get(&short),
                None => self.long_names.get(&self.keys(name).next()?),
            },
        };
        place.copied()
    }

    /// Those that a long name may have, in order.
    fn keys(&self, name: &str) -> impl Iterator<Item = u64> + use<> {
        // Tests keep few bits, so that names collide.
        let hash = self.long_names.hasher().hash_one(name) >> if cfg!(test) { 50 } else { 1 };
        hash..
    }

    /// For an `id` that has no place yet.
    pub fn insert(&mut self, id: &NodeId, place: u32) {
        match id {
            NodeId::Number(number) => {
                match cell(*number).and_then(|cell| self.table.get_mut(cell)) {
                    Some(cell) => *cell = place,
                    None => drop(self.numbers.insert(*number, place)),
                }
                self.count += 1;
                if self.count.is_power_of_two() {
                    self.widen();
                }
            }
            NodeId::Text(name) => match short(name) {
                Some(short) => drop(self.short_names.insert(short, place)),
                None => {
                    let free = self.keys(name).find(|key| !self.long_names.contains_key(key));
                    self.long_names.extend(free.map(|key| (key, place)));
                }
            },
        }
    }

    /// Moves into the table the numbers that it now has room for.
    fn widen(&mut self) {
        let room = CELLS * self.count;
        let fits = |number: i64| cell(number).filter(|&cell| cell < room);
        let Some(last) = self.numbers.keys().filter_map(|&number| fits(number)).max() else {
            return;
        };
        self.table.resize((2 * (last + 1)).min(room), ABSENT);
        self.numbers.retain(|&number, &mut place| {
            fits(number).map(|cell| self.table[cell] = place).is_none()
        });
    }
}

/// A name of up to 15 bytes, after a 1 that marks its start.
type Short = [u64; 2];

/// It is made in registers: to read back bytes just written, a look-up would wait for those before it.
fn short(name: &str) -> Option<Short> {
    let pack = || name.bytes().fold(1, |packed, byte| packed << 8 | u128::from(byte));
    (name.len() < size_of::<Short>())
        .then(pack)
        .map(|packed| [packed as u64, (packed >> 64) as u64])
}

fn long_name(id: &NodeId) -> Option<&str> {
    match id {
        NodeId::Text(name) if name.len() >= size_of::<Short>() => Some(name),
        NodeId::Text(_) | NodeId::Number(_) => None,
    }
}

fn cell(number: i64) -> Option<usize> {
    number.try_into().ok()
}

#[test]
fn finds_what_a_hash_map_finds() {
    use rand::{RngExt, SeedableRng};
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    for range in [0..50, -40..3000, 2000..9000, 0..200_000, i64::MIN..i64::MAX] {
        let (mut places, mut plain) = (Places::default(), std::collections::HashMap::new());
        let mut ids = Vec::new();
        for draw in 0..5000 {
            let number = random.random_range(range.clone());
            let id = match draw % 9 {
                0 => NodeId::Text(number.to_string()),
                1..4 => NodeId::Text(format!("{number}{}", "\0".repeat(draw % 23))),
                _ => NodeId::Number(number),
            };
            assert_eq!(places.get(&id, &ids), plain.get(&id).copied());
            plain.entry(id).or_insert_with_key(|id| {
                places.insert(id, ids.len() as u32);
                ids.push(id.clone());
                ids.len() as u32 - 1
            });
        }
        assert!(plain.iter().all(|(id, &place)| places.get(id, &ids) == Some(place)));
        assert!(places.table.len() <= CELLS * plain.len());
    }
}
