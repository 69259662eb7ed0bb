//! Inputs that are unlike those of training.

use crate::Graph;
use crate::format::NEVER_FLAT;
use crate::load::Body;

/// The lowest and the highest value of a column, as their bytes.
type Range = [[u8; 4]; 2];

/// An input that is unlike those of training: see [`Model::outliers`](crate::Model::outliers).
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Outlier {
    /// What is wrong, and whether with a node or with an arc.
    pub kind: OutlierKind,
    /// That node, or that arc's place among all neighbour lists.
    pub index: usize,
    /// Which of its attributes; 0 for a weight, and for a flat node.
    pub column: usize,
    /// The raw value.
    pub value: f32,
    /// The lowest and the highest value that the column may have.
    pub range: [f32; 2],
}

/// What is wrong with an [`Outlier`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum OutlierKind {
    /// An attribute of a node is out of range.
    NodeAttribute,
    /// An attribute of an arc is.
    EdgeAttribute,
    /// The weight of an arc is.
    EdgeWeight,
    /// All attributes of a node are equal, as those of a dead sensor are. In training none were.
    FlatNode,
}

/// The rows of one kind of input.
#[derive(Clone, Copy)]
struct Table<'a> {
    kind: OutlierKind,
    values: &'a [f32],
    ranges: &'a [Range],
    never_flat: bool,
}

fn tables<'a>(body: &Body<'a>, graph: Graph<'a>) -> impl Iterator<Item = Table<'a>> + use<'a> {
    let (&flags, rest) = body.ranges.split_first().unwrap_or((&0, &[]));
    let mut rest: &[Range] = rest.as_chunks().0.as_chunks().0;
    let mut table = |kind, values, columns: usize, never_flat| {
        let ranges = rest.split_off(..columns).unwrap_or_default();
        Table { kind, values: if ranges.is_empty() { &[] } else { values }, ranges, never_flat }
    };
    let (columns, never_flat) = (body.encoding.scaling.len(), flags & NEVER_FLAT != 0);
    #[cfg(feature = "edges")]
    let of_edges = body.signature().edge_attributes.into();
    [
        table(OutlierKind::NodeAttribute, graph.attributes(), columns, never_flat),
        #[cfg(feature = "edges")]
        table(OutlierKind::EdgeAttribute, graph.arc_attributes(), of_edges, false),
        #[cfg(feature = "edges")]
        table(OutlierKind::EdgeWeight, graph.arc_weights(), 1, false),
    ]
    .into_iter()
}

/// An integer that is ordered as the float is, with both zeros equal and NaN at the ends.
#[inline(always)]
fn rank(bits: u32) -> i32 {
    let sign = bits as i32 >> 31;
    ((bits as i32 & i32::MAX) ^ sign) - sign
}

#[inline(always)]
fn is_outside(value: f32, range: &Range) -> bool {
    let ([low, high], value) = (range.map(u32::from_le_bytes), rank(value.to_bits()));
    (value < rank(low)) | (value > rank(high))
}

impl<'a> Table<'a> {
    fn rows(self) -> impl Iterator<Item = &'a [f32]> {
        self.values.chunks(self.ranges.len().max(1))
    }

    fn is_flat(&self, row: &[f32]) -> bool {
        let mut ranks = row.iter().map(|value| rank(value.to_bits()));
        self.never_flat && ranks.next().is_some_and(|first| ranks.all(|other| other == first))
    }

    /// SIMD takes a row's columns side by side, without a branch. A chip takes column after column,
    /// each of whose limits it then ranks once.
    #[inline(always)]
    fn has_outlier(&self) -> bool {
        if cfg!(simd) {
            return self.rows().any(|row| {
                let columns = row.iter().zip(self.ranges);
                columns
                    .fold(self.is_flat(row), |any, (&value, range)| any | is_outside(value, range))
            });
        }
        for (mut place, range) in self.ranges.iter().enumerate() {
            let [low, high] = range.map(u32::from_le_bytes).map(rank);
            // One comparison, as a value below `low` wraps round.
            let reach = (low <= high).then_some(high.wrapping_sub(low) as u32);
            while let Some(&value) = self.values.get(place) {
                if reach.is_none_or(|reach| rank(value.to_bits()).wrapping_sub(low) as u32 > reach)
                {
                    return true;
                }
                place += self.ranges.len();
            }
        }
        self.rows().any(|row| self.is_flat(row))
    }

    fn outliers(self, index: usize, row: &'a [f32]) -> impl Iterator<Item = Outlier> {
        let is_flat = self.is_flat(row);
        row.iter().zip(self.ranges).enumerate().flat_map(move |(column, (&value, range))| {
            let kinds = [
                (is_flat && column == 0).then_some(OutlierKind::FlatNode),
                is_outside(value, range).then_some(self.kind),
            ];
            let range = range.map(f32::from_le_bytes);
            kinds.into_iter().flatten().map(move |kind| Outlier {
                kind,
                index,
                column,
                value,
                range,
            })
        })
    }
}

#[inline(never)]
pub(crate) fn any_outlier(body: &Body<'_>, graph: Graph<'_>) -> bool {
    !body.ranges.is_empty() && tables(body, graph).any(|table| table.has_outlier())
}

pub(crate) fn outliers<'a>(
    body: &Body<'a>,
    graph: Graph<'a>,
) -> impl Iterator<Item = Outlier> + use<'a> {
    tables(body, graph).flat_map(|table| {
        table.rows().enumerate().flat_map(move |(index, row)| table.outliers(index, row))
    })
}
