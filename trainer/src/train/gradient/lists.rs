//! Weighed lists of rows: a sparse matrix, row after row.

use std::ops::Range;

/// Few lists of neighbours are longer.
const SHORT: usize = 8;

/// A colour, and how much of it.
pub(super) type Term = (u32, f32);

/// Lists of terms, end to end.
#[derive(Clone, Debug, Default)]
pub(super) struct Lists {
    ends: Vec<usize>,
    pub terms: Vec<Term>,
}

impl Lists {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, list: usize) -> &[Term] {
        &self.terms[self.span(list)]
    }

    fn span(&self, list: usize) -> Range<usize> {
        list.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[list]
    }

    /// Adds the terms that `other` has in `span` to the list that is not yet ended.
    #[inline(always)]
    fn append(&mut self, other: &Self, span: Range<usize>) {
        let end = self.terms.len() + span.len();
        // Too many are copied and then dropped, since a branch on each length is mostly guessed wrong.
        match other.terms[span.start..].first_chunk::<SHORT>().filter(|_| span.len() <= SHORT) {
            Some(run) => self.terms.extend_from_slice(run),
            None => self.terms.extend_from_slice(&other.terms[span]),
        }
        self.terms.truncate(end);
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Term]> {
        (0..self.len()).map(|list| self.get(list))
    }

    /// For each term, its list.
    pub fn owners(&self) -> Vec<u32> {
        let (mut owners, mut ended) = (vec![0; self.terms.len() + 1], 0);
        self.ends.iter().for_each(|&end| owners[end] += 1);
        owners.pop();
        for owner in &mut owners {
            ended += *owner;
            *owner = ended;
        }
        owners
    }

    /// The same lists and weights, with each term's place for its colour.
    pub fn numbered(&self) -> Self {
        let terms = (0..).zip(&self.terms).map(|(place, term)| (place, term.1)).collect();
        Self { ends: self.ends.clone(), terms }
    }

    pub fn push(&mut self, terms: impl IntoIterator<Item = Term>) {
        self.terms.extend(terms);
        self.ends.push(self.terms.len());
    }

    /// A list for each of `picks`, which holds it once.
    pub fn picking(picks: impl IntoIterator<Item = u32>) -> Self {
        let terms: Vec<_> = picks.into_iter().map(|pick| (pick, 1.0)).collect();
        Self { ends: (1..=terms.len()).collect(), terms }
    }

    /// The lists that `picks` name.
    pub fn picked(&self, picks: &[u32]) -> Self {
        let spans = Vec::from_iter(picks.iter().map(|&pick| self.span(pick as usize)));
        let mut picked = Self::with_capacity(picks.len(), spans.iter().map(Range::len).sum());
        for span in spans {
            picked.append(self, span);
            picked.push([]);
        }
        picked
    }

    /// Each list, and then that of `other`.
    pub fn plus(&self, other: &Self) -> Self {
        let mut sum = Self::with_capacity(self.len(), self.terms.len() + other.terms.len());
        for list in 0..self.len() {
            sum.append(self, self.span(list));
            sum.append(other, other.span(list));
            sum.push([]);
        }
        sum
    }

    /// With each list's weights multiplied by its factor.
    pub fn scaled(mut self, factors: &[f32]) -> Self {
        let mut start = 0;
        for (&end, factor) in self.ends.iter().zip(factors) {
            self.terms[start..end].iter_mut().for_each(|term| term.1 *= factor);
            start = end;
        }
        self
    }

    /// The sum of each list's weights.
    pub fn totals(&self) -> Vec<f32> {
        self.iter().map(|terms| terms.iter().map(|term| term.1).sum()).collect()
    }

    /// With each list's weights adding up to 1.
    pub fn averaged(self) -> Self {
        let factors: Vec<_> = self.totals().into_iter().map(f32::recip).collect();
        self.scaled(&factors)
    }

    /// Whether each list has exactly one term.
    pub fn is_picking(&self) -> bool {
        self.ends.iter().zip(1..).all(|(&end, count)| end == count)
    }

    fn with_capacity(lists: usize, terms: usize) -> Self {
        Self { ends: Vec::with_capacity(lists), terms: Vec::with_capacity(terms + SHORT) }
    }
}
