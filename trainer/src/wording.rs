//! Pieces of messages.

use crate::{Error, Result};

/// `1 edge`, `2 edges`, `2 classes`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') || noun.ends_with("tch") => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}

/// `source: text`; or `text` alone, for graphs in memory that have no name.
pub(crate) fn prefixed(source: &str, text: &str) -> String {
    if source.is_empty() { text.into() } else { format!("{source}: {text}") }
}

/// The user's text in quotes, cut short if it is long.
pub(crate) fn quoted(text: &str) -> String {
    format!("{:?}", shortened(text))
}

/// The same without escapes, for text in which a `\` means something.
pub(crate) fn verbatim(text: &str) -> String {
    format!("\"{}\"", printable(&shortened(text)))
}

/// All `items`, with `separator` between them.
pub(crate) fn joined(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(separator)
}

/// The first few of `items`, with commas.
pub(crate) fn listed(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const SHOWN: usize = 12;
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(SHOWN).map(|item| shortened(item.as_ref())).collect();
    match items.count() {
        0 if shown.is_empty() => "none".into(),
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The place of `name` among `known`, which are the user's names for a `noun`.
pub(crate) fn find<'a>(
    noun: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Result<usize> {
    let known = Vec::from_iter(known);
    known.iter().position(|&known| known == name).ok_or_else(|| {
        Error::new(format!("there is no {noun} {}; choose one of {}", quoted(name), listed(&known)))
    })
}

/// Why `word` names no variant of `Choice`.
pub(crate) fn none_of<Choice: strum::VariantNames>(word: &str) -> Error {
    Error::new(format!("{word:?} is none of {}", Choice::VARIANTS.join(", ")))
}

/// Without the characters that XML forbids even when they are escaped.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}'), "\u{FFFD}")
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn plurals_are_english() {
        let plurals = ["class", "mismatch", "epoch"].map(|noun| super::counted(2, noun));
        assert_eq!(plurals, ["2 classes", "2 mismatches", "2 epochs"]);
    }
}
