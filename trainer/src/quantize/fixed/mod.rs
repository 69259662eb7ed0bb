//! From a float flow to one of 16-bit integers, in which all rows of a value have one step size.

mod converter;
mod forms;
mod items;
mod layers;

pub(super) use items::convert;
