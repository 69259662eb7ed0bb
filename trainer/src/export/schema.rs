//! What a model says of its inputs: their names, their ranges, and the skeleton of its graphs.

use graphcam_runtime::Model;
use graphcam_runtime::format::{NEVER_FLAT, SchemaRecord, records, tag};

use crate::compile::encode;
use crate::data::{Dataset, Graph, Skeleton};

/// Fewer values are all equal by chance.
const ENOUGH_COLUMNS: usize = 3;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Schema {
    pub node_columns: Vec<String>,
    pub edge_columns: Vec<String>,
    pub labels_are_ids: bool,
    pub skeleton: Option<Skeleton>,
}

impl Schema {
    /// That of `data`, without what `model` does not read.
    pub fn of_data(data: &Dataset, model: &Model<'_>) -> Self {
        let read = |names: &[String], count| {
            if names.len() == count { names.to_vec() } else { Vec::new() }
        };
        // Parallel arcs have no place in a skeleton.
        let is_simple = |graph: &Graph| graph.all_arcs().senders.len() == graph.arcs();
        let is_whole = !model.keeps_parallel_arcs() || data.graphs().iter().all(is_simple);
        Self {
            node_columns: read(&data.headings.node_columns, model.attributes()),
            edge_columns: read(&data.headings.edge_columns, model.edge_attributes()),
            labels_are_ids: model.label_names().next().is_some() && data.labels_are_ids(),
            skeleton: Skeleton::of(data.graphs()).filter(|_| is_whole),
        }
    }

    /// What does not fit the model, as only in a forged file, is left out.
    pub fn of_model(model: &Model<'_>) -> Self {
        let record = model.schema();
        let names = |bytes, count| {
            Some(Vec::from_iter(records::<String>(bytes))).filter(|all| all.len() == count)
        };
        let nodes = Vec::from_iter(records::<String>(record.skeleton_nodes));
        let arcs = Vec::from_iter(records::<[u32; 2]>(record.skeleton_arcs));
        let is_sound = arcs.as_flattened().iter().all(|&end| (end as usize) < nodes.len())
            && arcs.is_sorted_by(|[a, to_a], [b, to_b]| [to_a, a] < [to_b, b]);
        Self {
            node_columns: names(record.node_columns, model.attributes()).unwrap_or_default(),
            edge_columns: names(record.edge_columns, model.edge_attributes()).unwrap_or_default(),
            labels_are_ids: record.labels_are_ids,
            skeleton: (is_sound && !nodes.is_empty()).then_some(Skeleton { nodes, arcs }),
        }
    }

    /// `None` if it says nothing.
    pub fn section(&self) -> Option<Vec<u8>> {
        fn list<'a, T: serde::Serialize + 'a>(items: impl IntoIterator<Item = &'a T>) -> Vec<u8> {
            items.into_iter().flat_map(encode).collect()
        }
        let record = SchemaRecord {
            node_columns: &list(&self.node_columns),
            edge_columns: &list(&self.edge_columns),
            skeleton_nodes: &list(self.skeleton.iter().flat_map(|skeleton| &skeleton.nodes)),
            skeleton_arcs: &list(self.skeleton.iter().flat_map(|skeleton| &skeleton.arcs)),
            labels_are_ids: self.labels_are_ids,
        };
        (*self != Self::default()).then(|| encode(&record))
    }
}

/// The section with the range of each column that `model` reads, over these `graphs` of `data`. A
/// molecule's columns are categories, and have none.
pub(crate) fn ranges_section(
    model: &Model<'_>,
    data: &Dataset,
    graphs: &[&Graph],
) -> Option<Vec<u8>> {
    let mut ranges = Vec::new();
    let mut add = |width: usize, read: usize, numbers: fn(&Graph) -> &[f32]| {
        let mut own = vec![[f32::INFINITY, f32::NEG_INFINITY]; read];
        let rows = graphs.iter().flat_map(|graph| numbers(graph).chunks(width.max(1)));
        for (&value, range) in
            rows.flat_map(|row| row.iter().zip(0..read)).filter(|_| width == read)
        {
            own[range] = [own[range][0].min(value), own[range][1].max(value)];
        }
        ranges.extend(own.into_iter().map(with_margins));
    };
    add(data.attributes, model.attributes(), |graph| &graph.attributes);
    add(data.edge_attributes, model.edge_attributes(), |graph| graph.all_arcs().attributes);
    add(data.edge_weights.into(), model.reads_edge_weights().into(), |graph| {
        graph.all_arcs().weights
    });

    let mut rows = graphs.iter().flat_map(|graph| graph.attributes.chunks(data.attributes.max(1)));
    let never_flat = model.attributes() >= ENOUGH_COLUMNS
        && !rows.any(|row| row.iter().all(|&value| value == row[0]));
    let flags = if never_flat { NEVER_FLAT } else { 0 };
    let bytes = ranges.as_flattened().iter().flat_map(|end| end.to_le_bytes());
    (!ranges.is_empty() && data.featurizer().is_none())
        .then(|| [flags].into_iter().chain(bytes).collect())
}

/// New data passes the extremes of training now and then, so each end moves out by a tenth of the
/// range. It goes at most half the way to 0, which is what a dead sensor tends to give.
fn with_margins([low, high]: [f32; 2]) -> [f32; 2] {
    if low > high {
        return [f32::MIN, f32::MAX];
    }
    let margin = high / 10.0 - low / 10.0;
    let lowered = |end: f32| {
        let step = f64::from(if end >= 0.0 { margin.min(end / 2.0) } else { margin });
        // To the second digit of the step, as people will read it.
        let scale = 10_f64.powf(1.0 - step.log10().floor());
        let rounded = ((f64::from(end) - step) * scale).round() / scale;
        if step > 0.0 { (rounded as f32).clamp(f32::MIN, end) } else { end }
    };
    [lowered(low) + 0.0, -lowered(-high) + 0.0]
}

/// The ranges of the nodes' attributes, then of the edges', then of the weight; or none.
pub(crate) fn ranges_of(model: &Model<'_>) -> Vec<[f32; 2]> {
    let bytes = model.section(tag::RANGES).and_then(|bytes| bytes.get(1..)).unwrap_or_default();
    bytes.as_chunks().0.as_chunks::<2>().0.iter().map(|ends| ends.map(f32::from_le_bytes)).collect()
}

#[cfg(test)]
mod tests {
    use super::with_margins;

    #[test]
    fn a_range_widens_by_a_tenth_but_keeps_away_from_zero() {
        assert_eq!(with_margins([-5.0, 15.0]), [-7.0, 17.0]);
        assert_eq!(with_margins([1.0, 21.0]), [0.5, 23.0]);
        assert_eq!(with_margins([-0.57123, 2.18]), [-0.85, 2.46]);
        assert_eq!(with_margins([0.3, 0.3]), [0.3, 0.3]);
        assert_eq!(with_margins([0.0, 10.0]), [0.0, 11.0]);
        assert_eq!(with_margins([-30.0, -20.0]), [-31.0, -19.0]);
        assert_eq!(with_margins([f32::MIN, f32::MAX]), [f32::MIN, f32::MAX]);
    }
}
