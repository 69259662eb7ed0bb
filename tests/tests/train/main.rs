//! Training, through the library and the command line, and the models that it made.

mod command;
mod counter_examples;
#[cfg(feature = "torch")]
mod gradient;
mod models;
mod pitfalls;
mod reservoir;
mod tasks;
