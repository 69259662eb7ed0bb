//! Rows whose sparse products are put off, so that a run of picks, sums and scalings takes one
//! product, and a dense step can go before it, where there are fewer rows.

use std::rc::Rc;

use tch::Tensor;

use super::lists::Lists;
use super::operations;
use super::sparse::Torch;
use super::tape::{Held, Tape};

/// `start + Σ lists × base`
#[derive(Clone)]
pub(super) struct Rows {
    tape: Rc<Tape>,
    height: usize,
    /// There is at least one. Without lists, it is its base.
    terms: Vec<(Option<Rc<Lists>>, Rc<Held>)>,
    /// One row for all.
    start: Option<Rc<Held>>,
}

impl Rows {
    pub fn new(tape: &Rc<Tape>, tensor: Tensor) -> Self {
        let (height, terms) = (tensor.size()[0] as usize, vec![(None, tape.hold(tensor))]);
        Self { tape: tape.clone(), height, terms, start: None }
    }

    pub fn width(&self) -> Torch<i64> {
        Ok(self.terms[0].1.numbers().shape()?.1)
    }

    /// The [settled](Self::settle) rows, for libtorch's next operation.
    pub fn tensor(&mut self) -> Torch<Rc<Tensor>> {
        let sum = self.settle()?;
        self.tape.read(&sum)
    }

    /// Takes the products now, and keeps the result.
    pub fn settle(&mut self) -> Torch<Rc<Held>> {
        let mut sum = self.start.take();
        // A sparse product adds to what is there for nothing, so those come last.
        self.terms.sort_by_key(|term| term.0.is_some());
        for (lists, base) in &self.terms {
            sum = Some(match (lists, sum) {
                (Some(lists), sum) => operations::product(&self.tape, lists, base, sum.as_deref())?,
                (None, Some(sum)) => added(&self.tape, base, &sum)?,
                (None, None) => base.clone(),
            });
        }
        let sum = sum.expect("there is a term");
        self.terms = vec![(None, sum.clone())];
        Ok(sum)
    }

    fn lists(&self, lists: Option<Rc<Lists>>) -> Rc<Lists> {
        lists.unwrap_or_else(|| Lists::picking(0..self.height as u32).into())
    }

    pub fn picked(mut self, picks: &[u32]) -> Self {
        if picks.len() == self.height && picks.iter().zip(0..).all(|(&pick, row)| pick == row) {
            return self;
        }
        for (lists, _) in &mut self.terms {
            *lists = Some(Rc::new(match lists {
                Some(lists) => lists.picked(picks),
                None => Lists::picking(picks.iter().copied()),
            }));
        }
        Self { height: picks.len(), ..self }
    }

    /// For each of `lists`, the weighed sum of its rows.
    pub fn summed(&mut self, mut lists: Lists) -> Torch<Self> {
        let base = match (&self.terms[..], &self.start) {
            ([(Some(inner), base)], None) if inner.is_picking() => {
                for term in &mut lists.terms {
                    let (row, weight) = inner.terms[term.0 as usize];
                    *term = (row, term.1 * weight);
                }
                base.clone()
            }
            _ => self.settle()?,
        };
        let (tape, height) = (self.tape.clone(), lists.len());
        Ok(Self { tape, height, terms: vec![(Some(lists.into()), base)], start: None })
    }

    /// With each row multiplied by its factor.
    pub fn scaled(mut self, factors: &[f32]) -> Torch<Self> {
        if factors.iter().all(|&factor| factor == 1.0) {
            return Ok(self);
        }
        if self.start.is_some() {
            self.settle()?;
        }
        for (lists, base) in std::mem::take(&mut self.terms) {
            let lists = Rc::unwrap_or_clone(self.lists(lists)).scaled(factors);
            self.terms.push((Some(lists.into()), base));
        }
        Ok(self)
    }

    pub fn plus(mut self, other: Self) -> Torch<Self> {
        for (lists, base) in other.terms {
            match self.terms.iter().position(|term| Rc::ptr_eq(&term.1, &base)) {
                Some(same) => {
                    let sum = self.lists(self.terms[same].0.clone()).plus(&self.lists(lists));
                    self.terms[same].0 = Some(sum.into());
                }
                None => self.terms.push((lists, base)),
            }
        }
        self.start = match (self.start, other.start) {
            (Some(ours), Some(theirs)) => Some(added(&self.tape, &ours, &theirs)?),
            (ours, theirs) => ours.or(theirs),
        };
        Ok(self)
    }

    /// `self × weight + bias`
    pub fn dense(&mut self, weight: &Tensor, bias: Option<&Tensor>) -> Torch<Self> {
        let (tape, height) = (self.tape.clone(), self.height);
        let weight = tape.hold(weight.shallow_clone());
        let bias = bias.map(|bias| tape.hold(bias.shallow_clone()));
        if let ([(Some(lists), base)], None) = (&self.terms[..], &self.start) {
            // Somewhat more rows are worth it, as the sparse product can then join later ones.
            if base.numbers().shape()?.0 as usize <= height + height / 4 {
                let base = operations::dense(&tape, [base, &weight], None, Some(lists))?;
                return Ok(Self {
                    tape,
                    height,
                    terms: vec![(Some(lists.clone()), base)],
                    start: bias,
                });
            }
        }
        let rows = self.settle()?;
        Ok(self.of(operations::dense(&tape, [&rows, &weight], bias.as_deref(), None)?))
    }

    pub fn relu(&mut self) -> Torch<Self> {
        let rows = self.settle()?;
        Ok(self.of(operations::relu(&self.tape, &rows)?))
    }

    /// As many rows, which are `base`.
    fn of(&self, base: Rc<Held>) -> Self {
        Self {
            tape: self.tape.clone(),
            height: self.height,
            terms: vec![(None, base)],
            start: None,
        }
    }
}

fn added(tape: &Tape, a: &Held, b: &Held) -> Torch<Rc<Held>> {
    Ok(tape.hold(tape.read(a)?.f_add(&*tape.read(b)?)?))
}
