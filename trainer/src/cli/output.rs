//! Results go to stdout, and notes to stderr. Unlike `println!`, neither panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::LazyLock;

use indicatif::MultiProgress;

use crate::{Error, Result};

/// The progress on the terminal, which makes way for each line on stderr.
pub(super) static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Prints one or more lines of results.
pub(super) fn print(text: impl Display) -> Result<()> {
    write_line(&harmless(text))
}

/// Prints one line of JSON. An `f32` is given by the shortest digits that read back as its bits.
pub(super) fn print_json(value: &impl serde::Serialize) -> Result<()> {
    write_line(&serde_json::to_string(value).map_err(Error::new)?)
}

/// Tells the user something that is not a result.
pub(super) fn note(text: impl Display) {
    to_stderr(format_args!("note: {text}"));
}

/// Tells the user why a result may not mean what it seems to.
pub(super) fn warn(text: impl Display) {
    to_stderr(format_args!("warning: {text}"));
}

pub(super) fn warn_of_absence(class: &str) {
    warn(format_args!(
        "the model recognises {class} by the absence of anything else, so the ranking of its own \
         graphs means little; explain the graphs of the other classes"
    ));
}

pub(super) fn to_stderr(text: impl Display) {
    BARS.suspend(|| under_no_bar(text));
}

/// [`to_stderr`], for a caller that has suspended [`BARS`].
pub(super) fn under_no_bar(text: impl Display) {
    // There is nowhere left to report a failure of stderr.
    let _ = writeln!(io::stderr(), "{}", harmless(text));
}

fn write_line(line: &str) -> Result<()> {
    writeln!(io::stdout(), "{line}")
        .map_err(|error| Error::io(Path::new("stdout"), "write", &error))
}

/// Names come from users' files, and must not steer the terminal.
fn harmless(text: impl Display) -> String {
    text.to_string().replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{FFFD}")
}
