//! Edge lists and tables as people type them.

use super::*;

#[test]
fn spreadsheet_habits_change_nothing() {
    for table in [
        "1 20\n20 3\n",
        "# a comment, with a comma\n1\t20\n\n20 3 # why\n% more\n",
        "1 20 {'weight': 1, 'kind': 2}\n20 3 {}\n",
        "1 20 0,5\n20 3 1,5\n",
        "Our network, 2024\n\nSOURCE,Target\n1,20\n,\n20,3\n",
        "weight;To;From\n0,5;20;1\n1,5;3;20\n",
        "sep=;\n\"source\";\"target\"\n\"1\";\"20\"\n20;3;;\n",
        ",source,target\n0,1.0,20.0\n1,20.0,3.0\n",
        "# target source\n20 1\n3 20\n",
        "u,v\n1, \"20\"\n20 , 3\n",
        "source|target\n1|20\nsource|target\n20|3\n",
    ] {
        let data = parse(table).unwrap_or_else(|error| panic!("{table:?}: {error}"));
        assert_eq!(edges(&data), "1-20 20-3", "{table:?}");
    }
}

#[test]
fn names_stay_as_they_are() {
    assert_eq!(
        edges(&parse("from,to\n\"Ito, 太郎\",007\n007,Bo\n").unwrap()),
        "Ito, 太郎-007 007-Bo"
    );
    assert_eq!(edges(&parse("\"Mr Hi\" Ann\nAnn Bo\n").unwrap()), "Mr Hi-Ann Ann-Bo");
}

#[test]
fn what_is_ambiguous_names_its_option() {
    for (table, phrases) in [
        ("ann,bo\ncy,di\n", ["in:1:", "--edge-header"]),
        ("id,a,b\n0,1,2\n1,2,3\n", ["in:1:", "--edge-columns"]),
        ("1 2 3\n2 4\n", ["in:2:", "--edge-columns"]),
        ("source,target\n1,2\n2,3\nTotal,2\n", ["in:4:", "among numbered nodes"]),
        ("source,target\n-,-\n1,2\n2,3\n", ["in:2:", "among numbered nodes"]),
        ("source,target\n1,2\n2,NA\n2,3\n", ["in:3:", "among numbered nodes"]),
        ("source,target,note\n1,2,\"open\n2,3,x\n", ["in:2:", "quote is not closed"]),
        ("source,target\nIto, Taro,Ann\n", ["in:2:", "put quotes"]),
    ] {
        refused(parse(table), &phrases);
    }
    let with_header =
        |is| data::parse("in", b"ann,bo\ncy,di\n", &options(|o| o.edge_header = Some(is)));
    assert_eq!(edges(&with_header(true).unwrap()), "cy-di");
    assert_eq!(edges(&with_header(false).unwrap()), "ann-bo cy-di");
    let columns = options(|o| o.edge_columns = Some(["a".into(), "b".into()]));
    assert_eq!(edges(&data::parse("in", b"id,a,b\n0,1,2\n", &columns).unwrap()), "1-2");
}

#[test]
fn decimal_commas_are_read_only_where_they_are_certain() {
    let read = |nodes, decimal_comma| {
        let zip = zipped(&[("edges.csv", "source,target\n1,2\n"), ("nodes.csv", nodes)]);
        data::parse("in", &zip, &options(|o| o.decimal_comma = decimal_comma))
    };
    let expected = read("id,x\n1,1.234\n2,0.5\n", false).unwrap();
    assert_same(&read("ID;X\n1;1,234\n2;0,5\n", false).unwrap(), &expected);
    assert_same(&read("id\tx\n1\t1,234\n2\t0,5\n", true).unwrap(), &expected);
    refused(read("id\tx\n1\t1,234\n2\t0,5\n", false), &["nodes.csv:2:", "--decimal-comma"]);
    refused(read("id;x\n1;1.234\n2;0,5\n", false), &["nodes.csv:2:", "among decimal commas"]);
    refused(read("id,x\n1,(0.25)\n2,1\n", false), &["nodes.csv:2:", "may be negative"]);
}

#[test]
fn unused_columns_get_a_note() {
    let data = parse("Source,Target,Type,Since\n2,1,Directed,3\n").unwrap();
    assert!(data.graphs()[0].is_directed());
    assert_eq!(
        data.notes(),
        ["edge data not used: Since (see --edge-label, --edge-attributes and --edge-weight)"]
    );
}

#[test]
fn an_accent_matches_however_it_was_typed() {
    let data = parse("source,target\nRen\u{E9},b\nRene\u{301},c\n").unwrap();
    assert_eq!(edges(&data), "René-b René-c");
    let graph = r#"{"nodes": [{"id": "e\u0301", "label": "e\u0301"}, {"id": 1, "label": "é"}],
                    "edges": [["é", 1]]}"#;
    let files = [("cafe\u{301}.json", graph), ("labels.csv", "file,label\ncaf\u{E9},drink\n")];
    let data = parse(zipped(&files)).unwrap();
    assert_eq!((edges(&data).as_str(), data.classes()), ("é-1", &["drink".to_owned()][..]));
    assert_eq!(data.graphs()[0].view().labels(), ["é".into(); 2]);
}

#[test]
fn an_export_that_lost_all_its_edges_gets_a_note() {
    let table = zipped(&[("edges.csv", "source,target\n"), ("nodes.csv", "id\n1\n2\n")]);
    let tu = zipped(&[("X_A.txt", ""), ("X_graph_indicator.txt", "1\n1\n")]);
    for zip in [table, tu] {
        assert!(parse(zip).unwrap().notes()[0].starts_with("there is no edge at all"));
    }
}

#[test]
fn a_row_of_totals_below_the_nodes_gets_a_note() {
    let nodes = "id,x\n1,1\n2,2\nTotal,3\n";
    let data = parse(zipped(&[("edges.csv", "source,target\n1,2\n"), ("nodes.csv", nodes)]));
    assert!(data.unwrap().notes()[0].contains("\"Total\" ends the numbered nodes"));
}
