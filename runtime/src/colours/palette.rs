//! Giving one colour to the nodes that are alike.

use crate::error::{At, Fault};

/// A partition of the nodes. Colours are numbered in the order of their first nodes.
pub(super) struct Partition<'w> {
    /// By node.
    pub colour: &'w mut [u32],
    /// By colour; until the nodes are painted, by node.
    pub key: &'w mut [u32],
}

/// Numbers the distinct nodes.
pub(super) struct Palette<'w> {
    /// An open-addressed table, at most half full: a colour plus one, or zero.
    pub table: &'w mut [u32],
    /// By colour: the first node that has it.
    pub first_node: &'w mut [u32],
    pub count: usize,
}

impl Palette<'_> {
    /// As [`paint`](Self::paint), where there are so few colours that trying each in turn is sooner
    /// than finding every node's `key`. `None` if there are more.
    #[cfg(native_simd)]
    #[inline(always)]
    pub fn paint_few(
        &mut self,
        partition: &mut Partition<'_>,
        key: impl Fn(usize) -> u32,
        alike: impl Fn(usize, usize) -> bool,
    ) -> Option<()> {
        let (mut firsts, mut count) = ([0; 6], 0);
        for (node, colour) in partition.colour.iter_mut().enumerate() {
            let mut found = 0;
            while found < count && !alike(node, *firsts.get(found)?) {
                found += 1;
            }
            if found == count {
                (*firsts.get_mut(count)?, count) = (node, count + 1);
                *self.first_node.get_mut(found)? = node as u32;
                *partition.key.get_mut(found)? = key(node);
            }
            *colour = found as u32;
        }
        self.count = count;
        Some(())
    }

    /// Gives each node the colour of an earlier node that has the same key and is `alike`, or else
    /// a new one.
    #[inline(always)]
    pub fn paint(
        &mut self,
        partition: &mut Partition<'_>,
        alike: impl Fn(usize, usize) -> Result<bool, Fault>,
    ) -> Result<(), Fault> {
        let nodes = partition.colour.len();
        let (keys, first_node) =
            (partition.key.span_mut(0, nodes)?, self.first_node.span_mut(0, nodes)?);
        let (table, mut count) = (&mut *self.table, 0);
        table.fill(0);
        for (node, colour) in partition.colour.iter_mut().enumerate() {
            let key = keys.at(node)?;
            let mut slot = ((u64::from(key) * table.len() as u64) >> 32) as usize;
            *colour = loop {
                let Some(found) = table.at(slot)?.checked_sub(1) else {
                    table.put(slot, count + 1)?;
                    first_node.put(count as usize, node as u32)?;
                    // No later node's key is lost, as `count <= node`.
                    keys.put(count as usize, key)?;
                    count += 1;
                    break count - 1;
                };
                if keys.at(found as usize)? == key
                    && alike(node, first_node.at(found as usize)? as usize)?
                {
                    break found;
                }
                slot = if slot + 1 == table.len() { 0 } else { slot + 1 };
            };
        }
        self.count = count as usize;
        Ok(())
    }
}
