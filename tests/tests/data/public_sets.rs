//! Public data sets and files of other tools, against their published counts.

use graphcam_tests::public;

use super::*;

fn load(path: &str) -> Dataset {
    data::load(public("data").join(path), &ReadOptions::default()).unwrap()
}

fn totals(data: &Dataset) -> [usize; 2] {
    let graphs = data.graphs().iter();
    [
        graphs.clone().map(|graph| graph.nodes()).sum(),
        graphs.map(|graph| graph.edges().count()).sum(),
    ]
}

#[test]
#[cfg_attr(not(public_data), ignore = "needs GRAPHCAM_DATA")]
fn data_sets_have_their_published_sizes() {
    let sets: [(_, _, _, &[f64]); 14] = [
        ("tu/BA2Motif", 1000, 2, &[25.0]),
        ("tu/ENZYMES", 600, 6, &[32.63]),
        ("tu/IMDB-BINARY", 1000, 2, &[19.77, 96.53]),
        ("tu/MUTAG", 188, 2, &[17.93, 19.79]),
        ("tu/Mutagenicity", 4337, 2, &[]),
        ("tu/PROTEINS", 1113, 2, &[39.06, 72.82]),
        ("gin/COLLAB", 5000, 3, &[74.49]),
        ("gin/IMDBBINARY", 1000, 2, &[19.77, 96.53]),
        ("gin/IMDBMULTI", 1500, 3, &[]),
        ("gin/MUTAG", 188, 2, &[17.93, 19.79]),
        ("gin/NCI1", 4110, 2, &[29.87]),
        ("gin/PROTEINS", 1113, 2, &[39.06, 72.82]),
        ("gin/PTC", 344, 2, &[25.56]),
        ("gin/REDDIT-BINARY", 2000, 2, &[]),
    ];
    for (path, graphs, classes, means) in sets {
        let data = load(path);
        assert_eq!([data.graphs().len(), data.classes().len()], [graphs, classes], "{path}");
        for (total, mean) in totals(&data).into_iter().zip(means) {
            assert!((total as f64 / graphs as f64 - mean).abs() < 0.006, "{path}: {total}");
        }
        let degrees =
            data.graphs().iter().flat_map(|g| (0..g.nodes()).map(|v| g.neighbours(v).len()));
        match path {
            "tu/ENZYMES" => assert_eq!(degrees.filter(|&degree| degree == 0).count(), 106),
            "gin/REDDIT-BINARY" => assert_eq!(degrees.max(), Some(3062)),
            _ => {}
        }
    }
}

#[test]
#[cfg_attr(not(public_data), ignore = "needs GRAPHCAM_DATA")]
fn files_of_other_tools_have_their_sizes() {
    for (file, expected) in [
        ("ca-GrQc.txt", [5242, 14496]),
        ("force.json", [21, 27]),
        ("hartford_drug.edgelist", [212, 284]),
        ("karate.graphml", [34, 78]),
        ("yed_created_edges.graphml", [5, 3]),
        ("networkx_karate.graphml", [34, 78]),
        ("networkx_florentine.json", [15, 20]),
    ] {
        assert_eq!(totals(&load(&format!("formats/{file}"))), expected, "{file}");
    }
}

#[test]
#[cfg_attr(not(public_data), ignore = "needs GRAPHCAM_DATA")]
fn the_bond_types_of_mutag_are_those_of_its_file() {
    let folder = public("data/tu/MUTAG");
    let mut expected = std::collections::BTreeMap::<_, usize>::new();
    let lines = std::fs::read_to_string(folder.join("MUTAG_edge_labels.txt")).unwrap();
    lines.lines().for_each(|label| *expected.entry(label.trim()).or_default() += 1);
    let summary = graphcam_tests::graphcam!("inspect", &folder, "--json").json();
    assert_eq!(summary["arcs_by_label"], serde_json::json!(expected));
    assert_eq!([&summary["edge_labels"], &summary["parallel_arcs"]], [4, 0]);
}
