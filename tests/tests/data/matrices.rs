//! Adjacency matrices.

use graphcam::data::{Annotated, Format};
use graphcam_runtime::Direction;
use graphcam_tests::random::Random;
use rand::RngExt;

use super::*;

/// The rows of `matrix`, each after its name if `names` gives one.
fn rows(matrix: &[Vec<f32>], delimiter: &str, names: impl Fn(usize) -> Option<String>) -> String {
    let row = |(node, row): (usize, &Vec<f32>)| {
        let cells = names(node).into_iter().chain(row.iter().map(f32::to_string));
        cells.collect::<Vec<_>>().join(delimiter) + "\n"
    };
    matrix.iter().enumerate().map(row).collect()
}

/// As NumPy, pandas, R and a spreadsheet in Germany save it.
fn spellings(matrix: &[Vec<f32>]) -> [String; 9] {
    let header = |name: fn(usize) -> String, delimiter| {
        (0..matrix.len()).map(name).collect::<Vec<_>>().join(delimiter) + "\n"
    };
    let (number, region) = (|node: usize| node.to_string(), |node| format!("area {node}"));
    let bare = |delimiter| rows(matrix, delimiter, |_| None);
    [
        bare(" "),
        bare(";").replace('.', ","),
        header(number, ",") + &bare(","),
        header(region, "\t") + &bare("\t"),
        rows(matrix, ",", |node| Some(region(node))),
        rows(matrix, ",", |node| Some(number(node))),
        format!(",{}{}", header(number, ","), rows(matrix, ",", |node| Some(number(node)))),
        format!(
            "Study 7\n\nregion,{}{}",
            header(region, ","),
            rows(matrix, ",", |node| Some(region(node)))
        ),
        header(|node| format!("\"V{}\"", node + 1), " ")
            + &rows(matrix, " ", |node| Some(format!("\"{}\"", node + 1))),
    ]
}

#[test]
fn a_matrix_gives_the_graph_that_it_was_made_from() {
    let random = &mut Random::new(13).0;
    for round in 0..24 {
        let (nodes, is_directed) = (random.random_range(6..60), round % 2 == 1);
        let steps = [1, 9, 999][round % 3];
        let mut matrix = vec![vec![0.0; nodes]; nodes];
        let (mut ends, mut weights) = (Vec::new(), Vec::new());
        for (from, to) in (0..nodes).flat_map(|from| (0..nodes).map(move |to| (from, to))) {
            if (from < to || is_directed && from != to) && random.random_bool(0.4) {
                let weight =
                    random.random_range(1..=steps) as f32 / if steps > 9 { 16.0 } else { 1.0 };
                matrix[from][to] = weight;
                if !is_directed {
                    matrix[to][from] = weight;
                }
                ends.push([from as u32, to as u32]);
                weights.push(weight);
            }
        }
        let direction = if is_directed { Direction::Directed } else { Direction::Undirected };
        let graph = Annotated::from_edges(nodes, &ends, direction).unwrap();
        let graph = if steps > 1 { graph.with_edge_weights(weights) } else { graph };
        let expected = Dataset::from_graphs("matrix", [graph]).unwrap();
        for text in spellings(&matrix) {
            let data = parse(&text).unwrap_or_else(|error| panic!("{text}: {error}"));
            assert_eq!(
                data.graphs()[0].view_for(true),
                expected.graphs()[0].view_for(true),
                "{text}"
            );
        }
    }
}

#[test]
fn names_decide_which_column_is_which_node() {
    assert_eq!(edges(&parse(",c,a,b\na,0,0,1\nb,1,1,0\nc,0,0,1\n").unwrap()), "a-b b-c");
    assert_eq!(edges(&parse(",a,b\na,0,1\nb,1,0\n").unwrap()), "a-b");
    assert_eq!(edges(&parse(",X7,X5,X6\n5,0,0,1\n6,1,1,0\n7,0,0,1\n").unwrap()), "5-6 6-7");
}

#[test]
fn names_and_remarks_may_stand_in_any_column() {
    let names_last = "a,b,c,\n0,1,0,a\n1,0,1,b\n0,1,0,c\n";
    assert_eq!(edges(&parse(names_last).unwrap()), "a-b b-c");
    for text in [
        ",a,b,c,lobe\na,0,1,0,left\nb,1,0,1,left\nc,0,1,0,right\n",
        "lobe,region,a,b,c\nleft,a,0,1,0\nleft,b,1,0,1\nright,c,0,1,0\n",
    ] {
        let data = parse(text).unwrap();
        assert_eq!(edges(&data), "a-b b-c", "{text}");
        noted(&data, "lobe");
    }
    let told = options(|o| o.data_format = Some(Format::Matrix));
    let read = |text: &str| data::parse("in", text.as_bytes(), &told);
    refused(read(&names_last.replace("1,0,1", "1,x,1")), &["in:3:", "\"x\" in column 2"]);
    for damaged in ["a,b,c,\n0,1,0,a\n1,0,1,b\n", ",a,b,c\na,0,1,#REF!\nb,1,0,#REF!\nc,0,1,#REF!\n"]
    {
        assert!(read(damaged).is_err(), "{damaged}");
    }
}

#[test]
fn gaps_triangles_and_rounding_are_accounted_for() {
    for (text, expected, note) in [
        (",a,b,c\na,,2,\nb,2,,3\nc,,3,\n", "a-b b-c", "no edge"),
        ("nan 0.5 0\n0.5 nan 0.25\n0 0.25 nan\n", "0-1 1-2", "adjacency matrix"),
        ("0 4 0\n0 0 7\n0 0 0\n", "0-1 1-2", "triangular"),
        ("1 0.3 0\n0.3000001 1 0\n0 0 1\n", "0-0 0-1 1-1 2-2", "kept 3 self-loops"),
        ("False,True,False\nTrue,False,True\nFalse,True,False\n", "0-1 1-2", "adjacency matrix"),
    ] {
        let data = parse(text).unwrap();
        assert_eq!((&*edges(&data), data.graphs()[0].is_directed()), (expected, false), "{text}");
        noted(&data, note);
    }
    let one_way =
        data::parse("in", b"0 0 0\n4 0 0\n0 7 0\n", &options(|o| o.directed = Some(true)));
    assert_eq!(edges(&one_way.unwrap()), "1-0 2-1");
}

#[test]
fn a_square_that_may_be_either_is_asked_about() {
    let (square, told) =
        ("0 7 2\n8 0 5\n4 8 0\n", options(|o| o.data_format = Some(Format::Matrix)));
    refused(parse(square), &["in:1:", "--data-format matrix", "--edge-columns"]);
    assert_eq!(data::parse("in", square.as_bytes(), &told).unwrap().graphs()[0].arcs(), 6);
    let bordered = "0 1 2 3\n1 0 1 0\n2 1 0 1\n3 0 1 0\n";
    refused(parse(bordered), &["in:1:", "--edge-header"]);
    let named = data::parse("in", bordered.as_bytes(), &options(|o| o.edge_header = Some(true)));
    assert_eq!(edges(&named.unwrap()), "1-2 2-3");
    refused(data::parse("in", b"0 1 1\n1 0 x\n1 0 0\n", &told), &["in:2:", "\"x\" in column 3"]);
    refused(data::parse("in", b"0 1 1\n1 0\n1 0 0\n", &told), &["in:2:", "2 cells"]);
}

#[test]
fn a_damaged_matrix_is_never_read_as_edges() {
    let weight = |from: usize, to: usize| ((from * to) % 7 * usize::from(from != to)) as f32;
    for scale in [1.0, 0.37] {
        let row = |from| (1..=12).map(|to| weight(from, to) * scale).collect();
        let matrix: Vec<Vec<f32>> = (1..=12).map(row).collect();
        for text in spellings(&matrix) {
            let lines: Vec<_> = text.lines().collect();
            let cut_short = lines[..lines.len() - 3].join("\n");
            for text in [cut_short, text.repeat(2), text[..text.len() - 9].into()] {
                assert!(parse(&text).is_err(), "{text}");
            }
        }
    }
}

#[test]
fn the_fault_in_a_matrix_is_named() {
    let bare = "0,0.5,0,2,0\n0.5,0,1,0,0\n0,1,0,0,3\n2,0,0,0,4\n0,0,3,4,0\n";
    let named = std::fs::read_to_string(sample("matrices/s1.csv")).unwrap();
    for (text, phrases) in [
        (bare.replacen('0', "#DIV/0!", 1), ["in:1:", "\"#DIV/0!\" in column 1"]),
        (bare.replace("\n2,", "\nabout 2,"), ["in:4:", "\"about 2\" in column 1"]),
        (named.replacen("0.71", "#REF!", 1), ["in:3:", "\"#REF!\" in column 4"]),
        (named.clone() + "Total,0.55,1.13,1.39,0.55\n", ["matrix", "totals"]),
        (named.replacen("insula,amygdala", "amygdala,insule", 1), ["in:3:", "\"amygdala\" is not"]),
        ("a,b,c,d,e\n".into(), ["in:1:", "--edge-header"]),
    ] {
        refused(parse(text), &phrases);
    }
    noted(&parse(named.replacen("insula", "ins.", 1)).unwrap(), "paired them in their order");
}

#[test]
fn a_folder_has_a_matrix_for_each_subject() {
    let data = data::load(sample("matrices"), &ReadOptions::default()).unwrap();
    assert_eq!(classed(&data), "4:patient 4:control");
    assert_eq!(edges(&data), "insula-amygdala insula-thalamus amygdala-thalamus thalamus-putamen");
    let mut files = files_of("matrices");
    files.push((
        "nodes.csv".into(),
        "id,label\nputamen,deep\nthalamus,deep\namygdala,deep\ninsula,cortex\n".into(),
    ));
    let graphs = parse(zipped(&files)).unwrap();
    assert_eq!(
        edges(&graphs),
        "putamen-thalamus thalamus-amygdala thalamus-insula amygdala-insula"
    );
    assert_eq!(graphs.graphs()[1].view().labels()[3], "cortex".into());
}
