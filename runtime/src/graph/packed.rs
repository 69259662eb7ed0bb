//! The packed form, in which the self-test stores a graph and the device protocol sends one.

use bytemuck::{Pod, try_cast_slice};

use super::Graph;
use crate::Error;

#[doc(hidden)]
impl<'a> Graph<'a> {
    /// Four counts, then the offsets, neighbours, labels and attributes that they count.
    pub fn pack(self) -> impl Iterator<Item = u32> + use<'a> {
        let counts = [self.nodes() + 1, self.arcs(), self.labels().len(), self.attributes().len()];
        let ends =
            (0..self.nodes()).map(move |node| self.arcs_into(node).map_or(0, |arcs| arcs.end));
        (counts.into_iter().chain([0]).chain(ends).map(|count| count as u32))
            .chain(self.sources().iter().copied())
            .chain(self.labels().iter().map(|label| label.code() as u32))
            .chain(self.attributes().iter().map(|value| value.to_bits()))
    }

    /// Checks the graph at the start of `words`, and moves `words` past it.
    pub fn unpack(words: &mut &'a [u32]) -> Result<Self, Error> {
        Self::unpack_nodes(words, Self::new)
    }

    fn unpack_nodes(
        words: &mut &'a [u32],
        new: fn(&'a [u32], &'a [u32]) -> Result<Self, Error>,
    ) -> Result<Self, Error> {
        let &[offsets, arcs, labels, attributes] = take_words::<u32>(words, 4)? else {
            return Err(Error::Malformed);
        };
        Ok(new(take_words(words, offsets as usize)?, take_words(words, arcs as usize)?)?
            .with_labels(take_words(words, labels as usize)?)
            .with_attributes(take_words(words, attributes as usize)?))
    }

    /// What follows [`pack`](Self::pack) in the long form, for a model that keeps parallel arcs:
    /// three counts, then the arcs' labels, attributes and weights.
    #[cfg(feature = "edges")]
    pub fn pack_arc_data(self) -> impl Iterator<Item = u32> + use<'a> {
        let lists: [&[u32]; 3] = [
            bytemuck::cast_slice(self.arc_labels()),
            bytemuck::cast_slice(self.arc_attributes()),
            bytemuck::cast_slice(self.arc_weights()),
        ];
        lists.map(|list| list.len() as u32).into_iter().chain(lists.into_iter().flatten().copied())
    }

    /// As [`unpack`](Self::unpack), for the long form too.
    pub fn unpack_form(words: &mut &'a [u32], long: bool) -> Result<Self, Error> {
        if !long {
            return Self::unpack(words);
        }
        #[cfg(not(feature = "edges"))]
        return Err(Error::Unsupported { feature: "edges" });
        #[cfg(feature = "edges")]
        {
            let graph = Self::unpack_nodes(words, Self::with_parallel_arcs)?;
            let &[labels, attributes, weights] = take_words::<u32>(words, 3)? else {
                return Err(Error::Malformed);
            };
            Ok(graph
                .with_arc_labels(take_words(words, labels as usize)?)
                .with_arc_attributes(take_words(words, attributes as usize)?)
                .with_arc_weights(take_words(words, weights as usize)?))
        }
    }
}

/// Moves `words` past the first `count`, and gives those.
pub(crate) fn take_words<'a, T: Pod>(
    words: &mut &'a [u32],
    count: usize,
) -> Result<&'a [T], Error> {
    words.split_off(..count).and_then(|words| try_cast_slice(words).ok()).ok_or(Error::Malformed)
}
