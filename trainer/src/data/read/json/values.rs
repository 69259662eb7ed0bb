//! JSON values as slices of the file, which keeps their lines for messages and a large file from
//! becoming a far larger tree.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::super::text::Text;
use crate::Result;
use crate::wording::quoted;

/// serde_json counts lines from the start of `part`.
pub(super) fn malformed(text: &Text, part: &str, error: &serde_json::Error) -> crate::Error {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |split| split.0);
    let line = part.split('\n').nth(error.line().saturating_sub(1)).unwrap_or(part);
    let near = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    let remedy = match near {
        _ if error.is_eof() => "; the file seems cut short",
        _ if near.starts_with('\'') => "; write it with json.dump, not with print or str",
        _ => "",
    };
    text.error(line, format!("not valid JSON at column {}: {cause}{remedy}", error.column()))
}

/// A string without its quotes, nothing for `null`, and anything else as it is written.
pub(super) fn scalar<'t>(text: &Text, source: &'t str) -> Result<Cow<'t, str>> {
    match source {
        "null" => Ok("".into()),
        _ if source.starts_with('"') => Ok(typed::<Key>(text, source)?.0),
        _ => Ok(source.into()),
    }
}

pub(super) fn list<'t>(text: &Text, source: &'t str, items: &str) -> Result<Vec<&'t str>> {
    if !source.starts_with('[') {
        return Err(
            text.error(source, format!("expected a list of {items}, not {}", quoted(source)))
        );
    }
    Ok(typed::<Vec<&RawValue>>(text, source)?.into_iter().map(RawValue::get).collect())
}

pub(super) fn typed<'t, T: Deserialize<'t>>(text: &Text, source: &'t str) -> Result<T> {
    serde_json::from_str(source).map_err(|error| malformed(text, source, &error))
}

#[derive(Deserialize)]
struct Key<'t>(#[serde(borrow)] Cow<'t, str>);

/// Keys with the text of their values, in the file's order.
pub(super) struct Object<'t>(pub Vec<(Cow<'t, str>, &'t str)>);

impl<'t> Object<'t> {
    pub fn parse(text: &Text, source: &'t str, role: &str) -> Result<Self> {
        if !source.starts_with('{') {
            let message = format!("{role} must be an object in braces, not {}", quoted(source));
            return Err(text.error(source, message));
        }
        typed(text, source)
    }

    fn place(&self, key: &str) -> Option<usize> {
        let exact = self.0.iter().position(|entry| entry.0 == key);
        exact.or_else(|| self.0.iter().position(|entry| entry.0.eq_ignore_ascii_case(key)))
    }

    /// Even if it is `null`.
    pub fn written(&self, key: &str) -> Option<&'t str> {
        Some(self.0[self.place(key)?].1)
    }

    pub fn get(&self, key: &str) -> Option<&'t str> {
        self.written(key).filter(|&value| value != "null")
    }

    pub fn take(&mut self, key: &str) -> Option<&'t str> {
        Some(self.0.remove(self.place(key)?).1).filter(|&value| value != "null")
    }

    pub fn take_any(&mut self, keys: &[&str]) -> Option<&'t str> {
        keys.iter().find_map(|key| self.take(key))
    }

    pub fn require(
        &mut self,
        text: &Text,
        source: &str,
        key: &str,
        remedy: &str,
    ) -> Result<&'t str> {
        self.take(key).ok_or_else(|| {
            text.error(source, format!("{} has no {}; {remedy}", quoted(source), quoted(key)))
        })
    }
}

impl<'t> Deserialize<'t> for Object<'t> {
    fn deserialize<D: Deserializer<'t>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'t> Visitor<'t> for Object<'t> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'t>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Key(key), value)) = map.next_entry::<Key<'t>, &RawValue>()? {
            self.0.push((key, value.get()));
        }
        Ok(self)
    }
}
