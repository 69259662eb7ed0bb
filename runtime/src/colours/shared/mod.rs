//! Colours that the graphs of a batch share.
//!
//! A node's row is a function of its own earlier row, and of the *ordered* list of its neighbours'
//! rows and arcs. Alone, a graph takes that order from keys, which are functions of colours too. So
//! nodes of one colour have one row in whatever graph they are, with two exceptions:
//!
//! - A graph in which a round splits no colour keeps that round's order from then on. Its nodes are
//!   then *settled*, and go on apart from those that are not.
//! - Unlike neighbours with one key are ordered by their numbers. A round that meets such a tie
//!   fails, and the graphs run alone.

mod interner;
mod kinds;
mod round;

pub(super) use round::Round;
pub(crate) use round::Shared;
