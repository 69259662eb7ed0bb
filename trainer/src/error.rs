//! The error of everything on the host.

use std::path::Path;
use std::{fmt, io};

/// The result of everything on the host.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, where, and what to do about it, in a sentence for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: Kind,
    message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Input,
    /// A file could not be read or written.
    Io(io::ErrorKind),
    Difference,
    /// Whoever read our output has stopped.
    ClosedPipe,
}

impl Error {
    /// Bad input or usage.
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self { kind: Kind::Input, message: message.to_string() }
    }

    /// A check ran, and found a difference.
    pub(crate) fn difference(message: impl fmt::Display) -> Self {
        Self { kind: Kind::Difference, ..Self::new(message) }
    }

    /// A failure to `verb` (read, write) the file at `path`.
    pub(crate) fn io(path: &Path, verb: &str, error: &io::Error) -> Self {
        let remedy = match error.kind() {
            io::ErrorKind::BrokenPipe => {
                return Self { kind: Kind::ClosedPipe, ..Self::new(error) };
            }
            io::ErrorKind::NotFound if verb == "write" => "; create its folder first",
            io::ErrorKind::NotFound => "; check the path",
            io::ErrorKind::StorageFull => "; free some space and try again",
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                "; check its permissions, or choose another path"
            }
            _ => "",
        };
        // The system's own words, as its kind is "uncategorized error" for the rarer causes.
        let words = error.to_string().to_lowercase();
        let cause = words.split(" (os error").next().unwrap_or_default();
        let message = format!("cannot {verb} it: {cause}{remedy}");
        Self { kind: Kind::Io(error.kind()), message }.at(path.display())
    }

    /// Puts `place` before the message: a file, `file:line`, or a graph.
    #[must_use]
    pub(crate) fn at(self, place: impl fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    pub(crate) fn kind(&self) -> Kind {
        self.kind
    }

    /// The system's reason, if a file could not be read or written.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        match self.kind {
            Kind::Io(kind) => Some(kind),
            Kind::ClosedPipe => Some(io::ErrorKind::BrokenPipe),
            Kind::Input | Kind::Difference => None,
        }
    }

    /// Whether a check ran and found a difference, as opposed to input that could not be used.
    pub fn is_difference(&self) -> bool {
        self.kind == Kind::Difference
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
