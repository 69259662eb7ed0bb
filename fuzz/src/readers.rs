//! What the targets for the readers share.

use graphcam::data::{self, Format, ReadOptions};

/// Reads `contents` as usual, and once more with options that its length picks. Whatever loads
/// must be sound.
pub fn read(contents: &[u8]) {
    let mut options = ReadOptions::default();
    check(contents, &options);
    match contents.len() % 13 {
        0 => options.data_format = Some(Format::Json),
        1 => options.data_format = Some(Format::GraphMl),
        2 => options.data_format = Some(Format::Gin),
        3 => options.data_format = Some(Format::Edges),
        4 => options.directed = Some(true),
        5 => options.node_id = Some("label".into()),
        6 => options.edge_columns = Some(["2".into(), "1".into()]),
        7 => options.edge_header = Some(true),
        8 => options.node_mask = vec!["gt".into()],
        9 => options.data_format = Some(Format::Matrix),
        10 => options.graph_id = Some("id".into()),
        11 => {
            options.data_format = Some(Format::Smiles);
            options.smarts = vec!["ring=[R]@[R]".into()];
        }
        _ => (options.node_attributes, options.decimal_comma) = (vec!["x".into(); 2], true),
    }
    check(contents, &options);
}

fn check(contents: &[u8], options: &ReadOptions) {
    let data = match data::parse("input", contents, options) {
        Ok(data) => data,
        Err(error) => return assert!(error.to_string().starts_with("input"), "{error}"),
    };
    for graph in data.graphs() {
        assert_eq!(graph.view().arcs(), graph.arcs());
        assert!(graph.class().is_none_or(|class| class < data.classes().len()));
        assert!(graph.mask(data::MOTIF).is_none_or(|mask| mask.len() == graph.nodes()));
        (0..graph.nodes()).for_each(|node| drop(graph.id(node)));
    }
}
