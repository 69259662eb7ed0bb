//! Numbers, categories and truth values as people write them, the same in every format.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::graph::NodeId;
use crate::wording::quoted;

/// The fields of a line of numbers. Where semicolons or tabs part them, a comma is a decimal mark.
pub(super) fn fields(line: &str) -> impl Iterator<Item = &str> {
    let bare_tab = line.contains('\t') && !line.contains(",\t") && !line.contains(", ");
    let comma_parts = !line.contains(';') && !bare_tab;
    line.split(move |c: char| c.is_whitespace() || c == ';' || c == '"' || c == ',' && comma_parts)
        .filter(|field| !field.is_empty())
}

/// The values on a line of targets. An empty one stays, as a missing value.
pub(super) fn items(line: &str) -> Vec<&str> {
    let items: Vec<_> = match [';', ',', '\t'].into_iter().find(|&mark| line.contains(mark)) {
        Some(mark) => line.split(mark).collect(),
        None => line.split_whitespace().collect(),
    };
    items.into_iter().map(|item| item.trim().trim_matches('"')).collect()
}

/// `7`, and also `+7`, `7.0` and NumPy's `7.000e+00`.
pub(super) fn whole(text: &str) -> Option<i64> {
    text.parse().ok().or_else(|| {
        // `7e1` and `7.` are more likely names.
        let (_, decimals) = text.get(1..)?.split_once(['.', ',', '+'])?;
        let number = decimal::<f64>(text).filter(|_| !decimals.is_empty())?;
        (number.fract() == 0.0 && number.abs() < 1e15).then_some(number as i64)
    })
}

pub(super) fn decimal<T: std::str::FromStr>(text: &str) -> Option<T> {
    text.parse().ok().or_else(|| text.replace(',', ".").replace('−', "-").parse().ok())
}

pub(super) fn is_number(text: &str) -> bool {
    decimal::<f64>(text).is_some_and(f64::is_finite)
}

const NO_NUMBER: &str =
    "a number is missing (NaN, NA or null), and a model needs them all; write one in its place";

/// Appends the numbers of `1.5`, `1, 2`, `[1, 2]` or NumPy's `[1. 2.]`.
pub(crate) fn numbers(text: &str, into: &mut Vec<f32>) -> Result<(), String> {
    // Most are one plain number, which needs no search for what parts a list.
    if let Some(number) = text.parse::<f32>().ok().filter(|number| number.is_finite()) {
        into.push(number);
        return Ok(());
    }
    each_in_list(text, |field| {
        match decimal::<f32>(field).or_else(|| word(field).map(f32::from)) {
            Some(number) if number.is_finite() => into.push(number),
            Some(number) if number.is_nan() => return Err(NO_NUMBER.into()),
            Some(_) => return Err(format!("{} is not a finite 32-bit number", quoted(field))),
            None if is_missing(field) => return Err(NO_NUMBER.into()),
            None => return Err(format!("{} is not a number", quoted(field))),
        }
        Ok(())
    })
}

/// Calls `take` with the text of each number that [`numbers`] reads.
pub(super) fn each_in_list(
    text: &str,
    take: impl FnMut(&str) -> Result<(), String>,
) -> Result<(), String> {
    let list = [('[', ']'), ('(', ')')]
        .into_iter()
        .find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close));
    if text.starts_with('(') && list.is_some_and(|inner| !inner.contains([',', ' '])) {
        return Err(format!("{} may be negative; write it with a sign, or in [ ]", quoted(text)));
    }
    let list = list.unwrap_or(text);
    // Skipping a gap would shift the later numbers into the wrong columns.
    let parts = list.trim_end_matches([',', ';', ' ']).split([',', ';']);
    if !list.trim().is_empty() && parts.map(str::trim).any(str::is_empty) {
        return Err(format!("a number is missing in {}; fill it in", quoted(text)));
    }
    // Inside brackets, a line break or a tab is only layout.
    let list = if list.len() < text.len() && list.contains('\t') {
        list.replace('\t', " ").into()
    } else {
        Cow::Borrowed(list)
    };
    fields(&list).try_for_each(take)
}

pub(super) fn word(text: &str) -> Option<bool> {
    let among = |words: [&str; 4]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    match (among(["true", "yes", "t", "y"]), among(["false", "no", "f", "n"])) {
        (false, false) => None,
        (truth, _) => Some(truth),
    }
}

/// Some sets number their motifs, so every whole number above 0 marks a node.
pub(super) fn truth(text: &str) -> Result<bool, String> {
    let number = whole(text).filter(|&number| number >= 0).map(|number| number > 0);
    number.or_else(|| word(text)).ok_or_else(|| format!("{} is neither 0 nor 1", quoted(text)))
}

/// A name in Unicode's composed form. macOS and some editors write `é` as `e` and an accent.
pub(super) fn name(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) {
        text.into()
    } else {
        text.nfc().collect::<String>().into()
    }
}

/// A name without what a slip in typing it changes: case, the width of letters, and a final point.
pub(super) fn folded(name: &str) -> String {
    match name.trim_end_matches('.') {
        name if name.is_ascii() => name.to_ascii_lowercase(),
        name => name.nfkc().flat_map(char::to_lowercase).collect(),
    }
}

/// A class or a label. `1.0` and `+1` are `1`, but `01` stays a name of its own.
pub(crate) fn category(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    let is_respelled = text.starts_with('+') || text.contains(['.', ',']);
    // `1,000` and `1.000` may be a thousand, so they are not merged with 1.
    let may_be_thousands = text.len() > 4 && matches!(text.as_bytes()[text.len() - 4], b'.' | b',');
    match (is_respelled && !may_be_thousands).then(|| whole(text)).flatten() {
        Some(number) => number.to_string().into(),
        None => name(text),
    }
}

/// A graph's class, unless it is missing.
pub(super) fn class(text: &str) -> Option<String> {
    (!is_missing(text.trim())).then(|| category(text).into())
}

/// An id in a table, where a script or a spreadsheet may have turned `7` into `7.0`.
#[inline]
pub(super) fn node_id(text: &str) -> NodeId {
    // Nearly all are of the first two kinds, which have no other spelling.
    match plain_number(text) {
        Some(number) => NodeId::Number(number),
        None if text.starts_with(|c: char| c.is_ascii_alphabetic()) => {
            NodeId::Text(name(text.trim_end()).into())
        }
        None => exact_id(&category(text)),
    }
}

/// A number only if it is written the plain way, so that `007` is printed back as it was.
pub(super) fn exact_id(text: &str) -> NodeId {
    let text = text.trim();
    plain_number(text).map_or_else(|| NodeId::Text(name(text).into()), NodeId::Number)
}

fn plain_number(text: &str) -> Option<i64> {
    let is_plain = matches!(text.as_bytes(), [b'0'] | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..]);
    is_plain.then(|| text.parse().ok())?
}

/// What a comma in a value means, outside brackets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Commas {
    /// It parts the numbers of a list.
    #[default]
    List,
    Decimal,
    /// Either, or it groups thousands.
    Unknown,
}

impl Commas {
    /// `text` as [`numbers`] takes it.
    pub fn settle(self, text: &str) -> Result<Cow<'_, str>, String> {
        let is_bare = text.contains(',') && !text.contains(", ") && !text.starts_with(['[', '(']);
        match self {
            Self::Decimal if is_bare && is_number(text) => Ok(text.replace(',', ".").into()),
            Self::Decimal if is_bare => Err(format!(
                "{} is not a number; write it without grouping its thousands",
                quoted(text)
            )),
            Self::Unknown if is_bare => Err(format!(
                "the comma in {} is ambiguous; pass --decimal-comma, put a list in [ ], or write \
                 thousands without it",
                quoted(text)
            )),
            _ => Ok(text.into()),
        }
    }
}

/// `1.234`, which is over a thousand to those who write decimal commas.
pub(super) fn may_be_grouped(text: &str) -> bool {
    let (whole, rest) = text.trim_start_matches('-').split_once('.').unwrap_or_default();
    matches!(whole.len(), 1..=3) && !whole.starts_with('0') && rest.len() == 3 && is_number(text)
}

/// How files say that there is no value. `Na` is sodium, and `none` may be a class.
pub(super) fn is_missing(text: &str) -> bool {
    matches!(text, "" | "NA" | "N/A" | "n/a" | "#N/A" | "<NA>")
        || ["nan", "null"].iter().any(|word| word.eq_ignore_ascii_case(text))
}
