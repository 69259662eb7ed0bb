//! What a source called the things that a model reads, by which later data is matched.

use super::skeleton::Skeleton;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Headings {
    /// A name for each attribute: its key, or `key[2]` for an item of a list. It is empty if they are
    /// just the list `x`.
    pub node_columns: Vec<String>,
    pub edge_columns: Vec<String>,
    /// Only a sensor log has it.
    pub log: Option<LogKeys>,
    pub keys: NamedKeys,
}

/// The keys that took the place of `label` and `weight`.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
#[allow(missing_docs)]
pub struct NamedKeys {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edge_label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edge_weight: Option<String>,
}

impl NamedKeys {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// `key`, unless it is the `usual` one or only counts a table's columns.
pub(super) fn unusual(key: &str, usual: &str) -> Option<String> {
    (!same_key(key, usual) && key.parse::<usize>().is_err()).then(|| key.into())
}

/// The columns of a sensor log that are no features.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
#[allow(missing_docs)]
pub struct LogKeys {
    /// Together they tell the graphs apart.
    pub graph_id: Vec<String>,
    pub node_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
}

/// How the data of a model's training was laid out.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Expected {
    pub headings: Headings,
    pub labels_are_ids: bool,
    /// The edges of a log that comes without any.
    pub skeleton: Option<Skeleton>,
}

/// The key whose list holds the column `name`.
pub(crate) fn list_of(name: &str) -> Option<&str> {
    let (key, item) = name.strip_suffix(']')?.rsplit_once('[')?;
    item.parse::<usize>().is_ok().then_some(key)
}

pub(super) fn same_key(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}
