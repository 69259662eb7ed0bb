//! A graph's inputs that are unlike those of training, by column and in the user's own words.

use std::collections::BTreeMap;
use std::fmt;

use graphcam_runtime::{Model, Outlier, OutlierKind};

use crate::data::{Graph, NodeId};
use crate::wording::counted;

/// The columns of one graph that are out of range.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct OutOfRange(Vec<Column>);

/// The value of one column that lies furthest out.
#[derive(Clone, Debug, serde::Serialize)]
struct Column {
    /// `None` for nodes that have one value in all columns.
    column: Option<String>,
    #[serde(flatten)]
    place: Place,
    value: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    range: Option<[f32; 2]>,
    /// The nodes or arcs with such a value.
    count: usize,
}

#[derive(Clone, Debug, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Place {
    Node(NodeId),
    Edge([NodeId; 2]),
}

/// What `model` finds in `graph`, which it can read.
pub fn out_of_range(model: &Model<'_>, graph: &Graph) -> OutOfRange {
    let excess =
        |&Outlier { value, range: [low, high], .. }: &Outlier| (low - value).max(value - high);
    let mut worst = BTreeMap::new();
    for outlier in model.outliers(graph.view_for(model.keeps_parallel_arcs())) {
        // A flat node comes first, as it accounts for much else.
        let key = (outlier.kind != OutlierKind::FlatNode, outlier.kind, outlier.column);
        let (kept, count) = worst.entry(key).or_insert((outlier, 0));
        *count += 1;
        if excess(&outlier) > excess(kept) {
            *kept = outlier;
        }
    }
    let column = |(Outlier { kind, index, column, value, range, .. }, count)| {
        let name =
            |given: Option<&str>, list| given.map_or(format!("{list}[{column}]"), String::from);
        let edge = || {
            let arcs = graph.all_arcs();
            let to = arcs.offsets.partition_point(|&start| start as usize <= index) - 1;
            Place::Edge([arcs.senders[index] as usize, to].map(|node| graph.id(node)))
        };
        let node = || Place::Node(graph.id(index));
        let (column, place) = match kind {
            OutlierKind::NodeAttribute => {
                (Some(name(model.column_names().nth(column), "x")), node())
            }
            OutlierKind::EdgeAttribute => {
                (Some(name(model.edge_column_names().nth(column), "edge x")), edge())
            }
            OutlierKind::EdgeWeight => (Some("weight".into()), edge()),
            _ => (None, node()),
        };
        Column { range: column.as_ref().map(|_| range), column, place, value, count }
    };
    OutOfRange(worst.into_values().map(column).collect())
}

impl OutOfRange {
    /// Whether all inputs are like those of training.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The name of each column.
    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .map(|found| found.column.as_deref().unwrap_or("a node whose values are all equal"))
    }
}

/// The first column, and how many more there are.
impl fmt::Display for OutOfRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [Column { column, place, value, range, .. }, others @ ..] = &self.0[..] else {
            return Ok(());
        };
        match place {
            Place::Node(id) => write!(f, "node {id}")?,
            Place::Edge([from, to]) => write!(f, "edge {from}-{to}")?,
        }
        match column.as_ref().zip(*range) {
            Some((name, [low, high])) => {
                write!(
                    f,
                    " has {value} as its {name}, outside the trained range of {low} to {high}"
                )?;
            }
            None => write!(f, " has {value} in every column, as none had in training")?,
        }
        if !others.is_empty() {
            write!(f, " (also out of range: {})", counted(others.len(), "column"))?;
        }
        Ok(())
    }
}
