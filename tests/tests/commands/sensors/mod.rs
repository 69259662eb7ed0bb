//! Sensor logs, columns by name, and inputs out of range.

mod columns;
mod log;
mod ranges;
mod reading;
