//! A file as text, with the lines that messages name.

use std::fmt::Display;
use std::ops::Range;

use crate::Error;

/// A file's contents, without byte-order marks, and with `\n` ending each line.
pub(super) struct Text {
    /// The path as the user would write it.
    pub origin: String,
    pub body: String,
}

impl Text {
    /// The trimmed lines, but for comments and those that a spreadsheet leaves of an empty row.
    pub fn lines(&self) -> impl Iterator<Item = &str> + Clone {
        self.body
            .split('\n')
            .map(str::trim_ascii)
            .filter(|line| !is_blank(line) && !is_comment(line))
    }

    /// Where `part`, a slice of the body, starts.
    pub fn offset(&self, part: &str) -> usize {
        part.as_ptr().addr().saturating_sub(self.body.as_ptr().addr())
    }

    /// Where it starts and ends.
    pub fn range(&self, part: &str) -> Range<usize> {
        self.offset(part)..self.offset(part) + part.len()
    }

    /// The line of a byte, counted from 1.
    pub fn line(&self, offset: usize) -> usize {
        1 + self.body.bytes().take(offset).filter(|&byte| byte == b'\n').count()
    }

    /// An error on the line of `part`, a slice of the body.
    pub fn error(&self, part: &str, message: impl Display) -> Error {
        self.error_at(self.offset(part), message)
    }

    pub fn error_at(&self, offset: usize, message: impl Display) -> Error {
        Error::new(message).at(format_args!("{}:{}", self.origin, self.line(offset)))
    }
}

pub(super) fn is_blank(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || matches!(c, ',' | ';' | '"'))
}

pub(super) fn is_comment(line: &str) -> bool {
    const FAILED_FORMULAS: [&str; 7] =
        ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"];
    (line.starts_with(['#', '%']) || line.starts_with("//"))
        && !FAILED_FORMULAS.iter().any(|cell| line.starts_with(cell))
}
