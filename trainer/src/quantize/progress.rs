//! How the quantiser tells what it is doing.

/// It is called, from any thread, with the name of the current step, how many of its parts are done,
/// and how many there are. Each step starts with a call at 0, and steps follow one another.
pub(crate) type Progress<'p> = &'p (dyn Fn(&'static str, usize, usize) + Sync);

/// For a caller that does not ask.
pub(super) const SILENT: Progress<'static> = &|_, _, _| {};
