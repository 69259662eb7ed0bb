//! Ids decide which node an edge means and which graph a class, and missing values stay missing.

use super::*;

/// A path of so many `nodes`, with `own` keys.
fn json(nodes: usize, own: &str) -> String {
    let edges: Vec<_> = (1..nodes).map(|node| [node - 1, node]).collect();
    format!(
        r#"{{"graph": {{{own}}}, "nodes": {:?}, "edges": {edges:?}}}"#,
        Vec::from_iter(0..nodes)
    )
}

fn with_classes(graphs: &str, labels: &str) -> graphcam::Result<Dataset> {
    parse(zipped(&[("all.xml", graphs), ("labels.csv", labels)]))
}

#[test]
fn classes_go_to_graphs_by_id() {
    let three = |key: &str, ids: [&str; 3]| {
        (0..3)
            .map(|graph| json(graph + 1, &format!("\"{key}\": {}", ids[graph])) + "\n")
            .collect::<String>()
    };
    let graphml = |ids: [&str; 3]| {
        let nodes =
            |count| (0..=count).map(|id| format!("<node id=\"{id}\"/>")).collect::<String>();
        let graph = |graph: usize| format!("<graph id=\"{}\">{}</graph>", ids[graph], nodes(graph));
        format!("<graphml>{}</graphml>", (0..3).map(graph).collect::<String>())
    };
    let shuffled = ["2", "0", "1"];
    for (graphs, labels) in [
        (three("id", shuffled), "id,label\n0,b\n1,c\n2,a\n"),
        (three("id", shuffled), "0,b\n1,c\n2,a\n"),
        (three("graph_id", shuffled), "graph,label\n0,b\n1,c\n2,a\n"),
        (three("subject", shuffled), "subject,label\n0,b\n1,c\n2,a\n"),
        (three("subject", shuffled), ",subject,label\n0,0,b\n1,1,c\n2,2,a\n"),
        (three("id", ["\"z\"", "\"x\"", "\"y\""]), "label,id\nb,x\nc,y\na,z\n"),
        (graphml(shuffled), "id,label\n0,b\n1,c\n2,a\n"),
        (graphml(["G0", "G1", "G2"]), "graph,label\n0,a\n1,b\n2,c\n"),
        (graphml(["G", "G", "G"]), "graph,label\n0,a\n1,b\n2,c\n"),
        (three("size", shuffled), "graph,label\n0,a\n1,b\n2,c\n"),
    ] {
        let data =
            with_classes(&graphs, labels).unwrap_or_else(|error| panic!("{labels}: {error}"));
        assert_eq!(classed(&data), "1:a 2:b 3:c", "{graphs} {labels}");
    }
    let by_position = "id,label\n0,a\n1,b\n2,c\n";
    for graphs in [three("id", ["1", "2", "3"]), graphml(["G2", "G0", "G1"])] {
        refused(
            with_classes(&graphs, by_position),
            &["labels.csv:2:", "not among the graphs", "--graph-id"],
        );
    }
}

#[test]
fn an_end_is_no_position_where_nodes_have_keys() {
    let graph = |key: &str, ids: [&str; 4], edges: &str| {
        let nodes = ids.map(|id| format!("{{\"{key}\": {id}}}")).join(", ");
        parse(format!(r#"{{"nodes": [{nodes}], "edges": {edges}}}"#))
    };
    let (numbers, strings) = (["2", "0", "1", "3"], ["\"2\"", "\"0\"", "\"1\"", "\"3\""]);
    for data in [
        graph("key", strings, r#"[["2", "0"], ["2", "3"]]"#),
        graph("name", strings, r#"[["2", "0"], ["2", "3"]]"#),
        graph("node_id", numbers, "[[2, 0], [2, 3]]"),
    ] {
        let data = data.unwrap();
        assert_eq!((&*edges(&data), data.graphs()[0].neighbours(0)), ("2-0 2-3", &[1, 3][..]));
    }
    for key in ["name", "atom"] {
        refused(graph(key, numbers, "[[2, 0], [2, 3]]"), &[&format!("--node-id \"{key}\"")]);
    }
    refused(graph("key", ["1", "2", "3", "4"], "[[0, 1]]"), &["--node-id \"key\""]);
    refused(graph("id", ["\"a\"", "\"b\"", "\"c\"", "\"d\""], "[[0, 1]]"), &["networkx 1"]);
}

#[test]
fn edges_may_use_the_row_names_of_a_table_of_nodes() {
    let nodes = "\"\",\"name\",\"label\"\n\"2\",\"oak\",\"tree\"\n\"1\",\"moss\",\"herb\"\n";
    for (edge, expected) in [("1,2", "2-1"), ("moss,oak", "oak-moss")] {
        let files = [("edges.csv", format!("from,to\n{edge}\n")), ("nodes.csv", nodes.into())];
        assert_eq!(edges(&parse(zipped(&files)).unwrap()), expected);
    }
}

#[test]
fn a_missing_class_is_no_class_in_any_format() {
    for missing in ["NA", "nan", "NaN", "N/A"] {
        let of_json = json(1, "\"label\": 7") + &json(2, &format!("\"label\": \"{missing}\""));
        let table =
            with_classes(&(json(1, "") + &json(2, "")), &format!("id,label\n0,7\n1,{missing}\n"));
        let labels = format!("7\n{missing}\n");
        let tu = [
            ("T_A.txt", "2, 3\n3, 2\n"),
            ("T_graph_indicator.txt", "1\n2\n2\n"),
            ("T_graph_labels.txt", &labels),
        ];
        let gin = format!("2\n1 7\n0 0\n2 {missing}\n0 1 1\n0 1 0\n");
        for data in [parse(of_json), table, parse(zipped(&tu)), parse(gin)] {
            let data = data.unwrap();
            assert_eq!((&*classed(&data), data.classes().len()), ("1:7 2:-", 1));
        }
    }
}

#[test]
fn pythons_nan_harms_only_what_needs_a_number() {
    let graph = |node: &str| {
        parse(format!(
            r#"{{"graph": {{"label": NaN}}, "edges": [["a \"NaN", 1]],
                          "nodes": [{{"id": "a \"NaN", "x": [1, 2]}}, {{"id": 1, {node}}}]}}"#
        ))
    };
    let data = graph(r#""x": [3, 4], "age": NaN, "range": [-Infinity, Infinity]"#).unwrap();
    assert_eq!((&*edges(&data), &*classed(&data)), ("a \"NaN-1", "2:-"));
    for value in ["NaN", "null"] {
        refused(
            graph(&format!("\"x\": [3, {value}]")),
            &["in:2:", "a number is missing", "write one"],
        );
    }
    refused(graph("\"x\": [3, -Infinity]"), &["in:2:", "\"-Infinity\" is not a finite"]);
}

#[test]
fn names_that_a_slip_has_parted_are_pointed_out() {
    for (table, twins) in [
        ("graph,from,to\nlye,0,1\nLye,1,2\n", "graphs \"lye\" and \"Lye\""),
        ("from,to\nann,bo\nbo.,cy\n", "nodes \"bo\" and \"bo.\""),
        ("from,to,label\n0,1,weak\n1,2,ｗeak\n", "edge labels \"weak\" and \"ｗeak\""),
    ] {
        noted(&parse(table).unwrap(), twins);
    }
    assert_eq!(parse("graph,from,to\na,n,m\nb,N,m\n").unwrap().notes(), [""; 0]);
}
