//! The choice of a host's faster rounds: those of a small graph, and those that a batch shares.

use super::refinement::Colours;
#[cfg(feature = "batch")]
use super::shared::{Round, Shared};
#[cfg(x86_simd)]
use super::small::Small;
use crate::error::Fault;
use crate::kernels::Machine;

impl Colours<'_> {
    /// Prepares the faster rounds of a host, once round 0 has run.
    #[inline(always)]
    #[cfg_attr(not(any(x86_simd, feature = "batch")), allow(unused_variables))]
    pub fn prepare(&mut self, machine: Machine) -> Result<(), Fault> {
        #[cfg(feature = "edges")]
        let directions = self.directions;
        #[cfg(not(feature = "edges"))]
        let directions = 0;
        // The portable kernels keep to the general rounds, so that tests can hold one against the other.
        #[cfg(x86_simd)]
        if directions < 2 && !self.is_batch() {
            Small::start(&mut self.small, machine, (&self.graph, self.now.colour), directions > 0);
            #[cfg(feature = "batch")]
            self.shared.take_if(|_| self.small.is_some());
        }
        #[cfg(feature = "batch")]
        if self.shared.is_some()
            && !self.is_batch()
            && !(machine.narrower().is_some() && self.suits_shared())
        {
            self.shared = None;
        }
        #[cfg(feature = "batch")]
        if let Some(shared) = &mut self.shared {
            let colours = (&*self.now.colour, self.palette.count);
            return shared.start(machine, &self.graph, self.ends, colours, directions > 0);
        }
        Ok(())
    }

    #[cfg(any(x86_simd, feature = "batch"))]
    #[inline(always)]
    pub fn is_batch(&self) -> bool {
        #[cfg(feature = "batch")]
        return self.ends.is_some();
        #[cfg(not(feature = "batch"))]
        false
    }

    /// The kinds of arcs, where a host's rounds have found them.
    #[cfg(all(native_simd, feature = "edges"))]
    #[inline(always)]
    pub fn kinds(&self) -> Option<super::arc_data::Kinds<'_>> {
        #[cfg(x86_simd)]
        if let Some(small) = &self.small {
            return small.kinds();
        }
        #[cfg(feature = "batch")]
        return self.shared.as_deref().map(Shared::kinds);
        #[cfg(not(feature = "batch"))]
        None
    }

    /// The arcs into a colour's first `node` in the order of their keys, and their senders' colours
    /// before the round.
    #[cfg(all(native_simd, feature = "edges"))]
    #[inline(always)]
    pub fn arcs_of(&self, node: usize) -> Result<[&[u32]; 2], Fault> {
        let arcs = self.graph.arcs_into(node)?;
        let lists = self.lists[0].order.get(arcs.clone()).zip(self.senders.get(arcs));
        lists.map(Into::into).ok_or(Fault::Shape)
    }

    /// Returns whether it could run the round. If not, it will run no later one either.
    #[inline(always)]
    #[cfg_attr(not(any(x86_simd, feature = "batch")), allow(unused_variables))]
    pub(super) fn refine_on_host(&mut self, machine: Machine) -> Result<bool, Fault> {
        #[cfg(x86_simd)]
        if let Some(small) = &mut self.small {
            #[cfg(feature = "edges")]
            let order = &mut *self.lists[0].order;
            #[cfg(not(feature = "edges"))]
            let order = &mut [];
            let (partitions, lists) = ((&self.before, &mut self.now), [&mut *self.senders, order]);
            let done = machine.vectorised(
                #[inline(always)]
                || small.refine(partitions, &mut self.palette, lists),
            )?;
            if !done {
                self.small = None;
            }
            return Ok(done);
        }
        #[cfg(feature = "batch")]
        if let Some((shared, round)) = self.shared_round() {
            let outcome = machine.vectorised(
                #[inline(always)]
                || shared.refine(round),
            );
            if outcome.is_ok() || self.is_batch() {
                return outcome.map(|()| true);
            }
            self.shared = None;
        }
        Ok(false)
    }
}

#[cfg(feature = "batch")]
impl<'w> Colours<'w> {
    /// Lends it `shared`. With `ends`, the graph is a batch of those whose nodes end there.
    pub fn share(&mut self, shared: &'w mut Shared, ends: Option<&'w [u32]>) {
        (self.shared, self.ends) = (Some(shared), ends);
    }

    /// Whether `shared` runs the rounds of a graph that is alone. It reads each arc's data only once.
    /// After a tie the general rounds take over, which they can only while lists are so short that
    /// their order does not depend on earlier rounds.
    fn suits_shared(&self) -> bool {
        const MOST_ARCS: usize = 1 << 14;
        let ends = self.graph.ends();
        let is_short = |(start, end): (&u32, &u32)| end - start <= crate::sort::SHORT as u32;
        self.directions == 1
            && self.graph.arcs() <= MOST_ARCS
            && [0].iter().chain(ends).zip(ends).all(is_short)
    }

    /// The nodes of each graph of a batch.
    #[inline(always)]
    pub fn graphs(&self) -> impl ExactSizeIterator<Item = core::ops::Range<usize>> + use<'w> {
        let mut start = 0;
        let ends = self.ends().iter().map(|&end| end as usize);
        ends.map(move |end| core::mem::replace(&mut start, end)..end)
    }

    /// Where each graph of a batch ends.
    #[inline(always)]
    pub fn ends(&self) -> &'w [u32] {
        self.ends.unwrap_or_default()
    }

    /// Each node's colour, and room for a float of each.
    pub fn with_room(&mut self) -> (&[u32], &mut [f32]) {
        (self.now.colour, bytemuck::cast_slice_mut(self.palette.table))
    }

    /// A round that only tells the graphs of a batch apart.
    pub fn part(&mut self) -> Result<(), Fault> {
        core::mem::swap(&mut self.now, &mut self.before);
        self.stable = false;
        self.shared_round().map_or(Err(Fault::Shape), |(shared, round)| shared.part(round))
    }

    #[inline(always)]
    fn shared_round(&mut self) -> Option<(&mut Shared, Round<'_, 'w>)> {
        let Self { graph, now, before, palette, senders, lists, directions, shared, .. } = self;
        let lists = lists.get_mut(..*directions)?;
        Some((shared.as_deref_mut()?, Round { graph, before, now, palette, senders, lists }))
    }
}
