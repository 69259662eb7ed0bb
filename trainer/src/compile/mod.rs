//! From a [`Program`](crate::program::Program) to the stages that the runtime executes.
//!
//! `lower` spells each operation in the runtime's own steps, as a [`Flow`]. The quantiser may then
//! rewrite that. `backward` adds the explanation, `schedule` groups the work into stages, and
//! `place` gives every value its room in the workspace.

mod backward;
mod flow;
mod lower;
mod numbers;
mod place;
mod registers;
mod rooms;
mod schedule;

pub(crate) use flow::{Flow, Fused, Id, Item, Work};
pub(crate) use lower::{Fusing, lower};
pub(crate) use numbers::{
    DenseNumbers, IntegerLinear, ShiftedLinear, TableNumbers, WeightsSection, count, encode,
    storable,
};
pub(crate) use place::plan;
