//! A table is read as edges only if that accounts for its shape.

use graphcam::data::Format;
use graphcam_tests::random::Random;
use rand::RngExt;

use super::*;

fn with_ends(table: &str, ends: [&str; 2]) -> Dataset {
    let columns = options(|o| o.edge_columns = Some(ends.map(String::from)));
    data::parse("in", table.as_bytes(), &columns).unwrap()
}

#[test]
fn what_is_no_list_of_edges_is_called_by_its_name() {
    for (table, phrases) in [
        ("a binds b\nb binds c\nc blocks a\n", ["SIF", "--edge-columns 1,3"]),
        ("tf1 pd g1\ntf1 pd g2\ntf2 pd g3\n", ["SIF", "--edge-columns 1,3"]),
        ("0,0,1,2\n1,2,2,3\n", ["edge_index", "transposed"]),
        ("0,1,2,3,4,5\n0,0,1,2,3,3\n1,2,2,3,4,5\n", ["edge_index", "transposed"]),
        (
            "%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 1\n",
            ["Matrix Market", "GraphML"],
        ),
        ("p edge 3 2\ne 1 2\ne 2 3\n", ["DIMACS", "GraphML"]),
        ("San Jose Las Vegas {}\nLas Vegas El Paso {}\n", ["spaces", "--edge-columns"]),
        ("San Jose Las Vegas\nLas Vegas El Paso\n", ["spaces", "--edge-columns"]),
        ("a b c\nb a c\nc a b\n", ["adjacency list", "--edge-columns"]),
        ("0.5 1.25\n0.75 3.5\n2.5 0.1\n", ["measurements", "--edge-columns"]),
        ("id,label\n0,1\n1,0\n2,1\n", ["a row for each node", "--graph-table"]),
        ("from to\n1 11 12\n2 12 13\n", ["in:2:", "row names"]),
        ("\"V1\" \"V2\"\n\"1\" 1 2\n\"2\" 2 3\n", ["row names", "--edge-columns"]),
        ("gene partner\nTP53 MDM2\nMDM2 CDK4\n", ["in:1:", "--edge-header"]),
        ("protein1 protein2\np1 p2\np2 p3\n", ["in:1:", "--edge-header"]),
        ("```json\n{\"nodes\": [], \"edges\": []}\n```\n", ["in:1:", "Markdown"]),
        ("graph,from,to\na,0,1\nb,1,2\nTotal,1,3\n", ["in:4:", "totals"]),
        ("0,1\n1,2\n2,3\n#N/A,3\n", ["in:4:", "among numbered nodes"]),
        ("{\"elements\": {\"nodes\": [], \"edges\": []}}", ["Cytoscape", "GraphML"]),
        ("{\"0\": [[0, 1]], \"1\": [[0, 2]]}", ["edges alone", "graph,source,target"]),
    ] {
        refused(parse(table), &phrases);
    }
}

#[test]
fn a_leading_column_is_not_taken_for_an_end() {
    for table in [
        "0,7,8\n1,8,9\n2,9,7\n",
        "1600 7 8\n1600 8 9\n1620 9 7\n",
        "s1 7 8\ns1 8 9\ns2 9 7\n",
        "# link\tgene a\tgene b\n8\t7\t8\n7\t8\t9\n9\t9\t7\n",
    ] {
        refused(parse(table), &["--edge-columns 2,3"]);
        assert_eq!(edges(&with_ends(table, ["2", "3"])), "7-8 7-9 8-9");
    }
    let of_r = "\"from\" \"to\"\n\"4\" 7 8\n\"2\" 8 9\n";
    assert_eq!(edges(&parse(of_r).unwrap()), "7-8 8-9");
}

#[test]
fn a_line_of_counts_is_not_taken_for_an_edge() {
    for table in
        ["4 3\n0 1\n1 2\n0 3\n", "4 3\n0 1 2\n1 2 9\n0 3 4\n", "4 4 3\n0 1 5\n1 2 5\n0 3 5\n"]
    {
        refused(parse(table), &["in:1:", "--edge-header"]);
        let data = data::parse("in", table.as_bytes(), &options(|o| o.edge_header = Some(true)));
        assert_eq!(edges(&data.unwrap()), "0-1 1-2 0-3");
    }
    let below_one = "3\n1 0\n2 0\n2 1\n";
    refused(parse(below_one), &["--data-format edges"]);
    let told = options(|o| o.data_format = Some(Format::Edges));
    assert_eq!(edges(&data::parse("in", below_one.as_bytes(), &told).unwrap()), "1-0 1-2 0-2");
}

#[test]
fn small_lists_that_resemble_other_shapes_are_still_read() {
    for (table, expected) in [
        ("0 1 0.5\n1 2 0.25\n2 0 1\n", "0-1 0-2 1-2"),
        ("1 2 3\n2 3 1\n3 1 2\n", "1-2 1-3 2-3"),
        ("u,v,weight\n0,1,4\n1,2,1\n2,0,3\n", "0-1 0-2 1-2"),
        ("0 1 5\n1 2 7\n", "0-1 1-2"),
        ("1 2 1 1700\n2 3 1 1800\n1 3 2 1900\n3 4 1 2000\n", "1-2 1-3 2-3 3-4"),
        ("a b\nc d\nd e\n", "a-b c-d d-e"),
        ("ann bo friend\nbo cy foe\n", "ann-bo bo-cy"),
        ("ann emma likes\nbo ulysses likes\nann ulysses owns\n", "ann-emma ann-ulysses bo-ulysses"),
        ("1 101 5\n1 102 3\n2 101 4\n", "1-101 1-102 101-2"),
        ("source,target\nd1,p1\nd2,p1\nd3,p2\n", "d1-p1 p1-d2 d3-p2"),
        ("id,parent\n1,0\n2,1\n3,1\n", "1-0 1-2 1-3"),
        ("901.12 902.5\n902.5 903.75\n", "901.12-902.5 902.5-903.75"),
    ] {
        assert_eq!(
            edges(&parse(table).unwrap_or_else(|error| panic!("{table}: {error}"))),
            expected
        );
    }
}

#[test]
fn random_lists_are_read_with_any_data_and_refused_behind_an_index() {
    let random = &mut Random::new(4).0;
    for _ in 0..60 {
        let nodes = random.random_range(8..80);
        let mut ends =
            std::collections::BTreeSet::from_iter((1..nodes).map(|node| [node - 1, node]));
        for _ in 0..nodes {
            let from = random.random_range(0..nodes - 1);
            ends.insert([from, random.random_range(from + 1..nodes)]);
        }
        let mut list = |row: fn(usize, [u32; 2], u32) -> String| {
            let rows = ends.iter().enumerate();
            rows.map(|(index, &ends)| row(index, ends, random.random_range(1..10)))
                .collect::<String>()
        };
        for table in [
            list(|_, [from, to], weight| format!("{from} {to} {weight}\n")),
            list(|time, [from, to], weight| format!("{from},{to},{weight},{}\n", 1_700_000 + time)),
            list(|_, [from, to], x| format!("n{from}\tn{to}\t0.{x}\t1.{x}\t{x}\t0\n")),
        ] {
            let data = parse(&table).unwrap_or_else(|error| panic!("{table}: {error}"));
            assert_eq!(
                (data.graphs()[0].nodes(), data.graphs()[0].arcs()),
                (nodes as usize, 2 * ends.len())
            );
        }
        refused(
            parse(list(|index, [from, to], _| format!("{index},{from},{to}\n"))),
            &["--edge-columns 2,3"],
        );
    }
}

#[test]
fn graph_id_names_the_column_that_parts_graphs() {
    let edges = "mol,source,target\nm1,0,1\nm1,1,2\nm2,0,1\nm2,1,2\nm2,2,3\n";
    let files = [("edges.csv", edges), ("labels.csv", "batch,mol,label\n1,m2,b\n2,m1,a\n")];
    let parted = |key: &str, contents: &[u8]| {
        data::parse("in", contents, &options(|o| o.graph_id = Some(key.into())))
    };
    refused(parse(edges), &["in:2:", "--graph-id \"mol\""]);
    assert_eq!(classed(&parted("mol", &zipped(&files)).unwrap()), "3:a 4:b");
    assert_eq!(classed(&parted("3", b"0 1 x\n0 1 y\n1 2 y\n").unwrap()), "2:- 3:-");
    refused(parted("mole", edges.as_bytes()), &["\"mole\" of --graph-id"]);
    assert_eq!(classed(&with_ends(edges, ["source", "target"])), "4:-");
    let over_time = parse("source,target,year\n0,1,2020\n1,2,2020\n0,1,2021\n1,2,2021\n").unwrap();
    noted(&over_time, "--graph-id \"year\"");
    let by_nodes =
        [("edges.csv", "from,to\n0,1\n3,4\n"), ("nodes.csv", "id,mol\n0,a\n1,a\n2,b\n3,b\n4,b\n")];
    assert_eq!(classed(&parted("mol", &zipped(&by_nodes)).unwrap()), "2:- 3:-");
    let across = [("edges.csv", "from,to\n0,1\n1,2\n"), by_nodes[1]];
    refused(parted("mol", &zipped(&across)), &["edges.csv:3:", "in another graph"]);
}

#[test]
fn tables_of_nodes_and_classes_in_a_folder_are_not_graphs() {
    let (pair, path) = ("Source,Target\n0,1\n", "0 1\n1 2\n");
    let nodes = "Id,Label\n0,a\n1,b\n2,a\n";
    for (files, expected) in [
        (&[("town-edges.csv", pair), ("town-nodes.csv", nodes)][..], "3:-"),
        (
            &[("0.txt", "0 1\n"), ("1.txt", path), ("set_target.csv", "id,target\n1,1\n0,0\n")],
            "2:0 3:1",
        ),
        (
            &[("a.txt", "0 1\n"), ("b.txt", path), ("meta.tsv", "who\tgroup\nb\tx\na\ty\n")],
            "2:y 3:x",
        ),
        (&[("a.txt", "0 1\n"), ("b.txt", path), ("meta.csv", "group,who\nx,b\ny,a\n")], "2:y 3:x"),
        (
            &[
                ("a_edges.csv", pair),
                ("a_nodes.csv", nodes),
                ("b_edges.csv", pair),
                ("b_nodes.csv", "id,label\n0,a\n1,a\n"),
                ("labels.csv", "graph,label\nb,1\na,0\n"),
            ],
            "3:0 2:1",
        ),
        (&[("with_2_nodes.txt", "0 1\n"), ("with_3_nodes.txt", path)], "2:- 3:-"),
        (&[("1.csv", "u,v\n1,2\n"), ("2.csv", "u,v\n1,2\n2,3\n")], "2:- 3:-"),
    ] {
        assert_eq!(
            classed(&parse(zipped(files)).unwrap_or_else(|error| panic!("{files:?}: {error}"))),
            expected
        );
    }
    let ages = [("links.csv", pair), ("people.csv", "id,age\n0,1\n1,30\n")];
    refused(parse(zipped(&ages)), &["people.csv:", "--node-table"]);
}
