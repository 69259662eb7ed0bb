//! Edge data, and parallel arcs.

use graphcam_runtime::{Direction, Label};
use proptest::prelude::*;

use super::inputs::{BONDS, read, sample, says, zipped};
use crate::data::write::node_link;
use crate::data::{Annotated, Dataset, Graph, ReadOptions};

/// Each arc as `from>to`, with its label, attributes and weight after colons.
fn arcs_of(data: &Dataset, graph: &Graph) -> String {
    let arcs = graph.all_arcs();
    let mut all = Vec::new();
    for (node, arc) in (0..graph.nodes()).flat_map(|v| arcs.into_node(v).map(move |a| (v, a))) {
        let mut words =
            vec![format!("{}>{}", graph.id(arcs.senders[arc] as usize), graph.id(node))];
        let is_its = |name: &&String| Label::named(name) == arcs.labels[arc];
        words.extend(data.edge_labels.iter().find(is_its).cloned());
        let row = &arcs.attributes[arc * data.edge_attributes..][..data.edge_attributes];
        words.extend(row.iter().chain(arcs.weights.get(arc)).map(f32::to_string));
        all.push(words.join(":"));
    }
    all.join(" ")
}

fn arcs(data: &Dataset) -> String {
    arcs_of(data, &data.graphs[0])
}

fn json(head: &str, edges: &str) -> String {
    format!("{{{head} \"nodes\": [1, 2], \"edges\": [{edges}]}}\n")
}

fn tu(arcs: &str, part: &str, lines: &str) -> Vec<u8> {
    let name = format!("T_edge_{part}.txt");
    zipped(&[("T_A.txt", arcs), ("T_graph_indicator.txt", "1\n1"), (&name, lines)])
}

#[test]
fn every_format_gives_the_same_edge_data() {
    let expected = sample(BONDS[0], "");
    assert_eq!(
        arcs_of(&expected, &expected.graphs[1]),
        "1>0:single:1.06:1 0>1:single:1.06:1 2>1:triple:1.16:3 1>2:triple:1.16:3"
    );
    for name in BONDS {
        let (data, without) = (sample(name, ""), sample(name, "no_edge_data = true"));
        assert_eq!(data.edge_labels, ["double", "single", "triple"]);
        assert_eq!((data.edge_attributes, data.edge_weights, &data.edge_problem), (1, true, &None));
        for (found, expected) in data.graphs.iter().zip(&expected.graphs) {
            assert_eq!(found.all_arcs(), expected.all_arcs(), "{name}");
        }
        assert!(without.graphs.iter().all(|graph| graph.unmerged.is_none()));
        assert_eq!(data.fingerprint(), without.fingerprint());
    }
}

#[test]
fn edge_lists_have_weights_dictionaries_and_numbered_columns() {
    for (text, options, expected) in [
        ("1 2 0.5", "", "2>1:0.5 1>2:0.5"),
        ("1 2 0.5", "no_edge_data = true", "2>1 1>2"),
        ("1 2 7", "edge_label = '3'", "2>1:7 1>2:7"),
        ("1 2 7 8", "", "2>1 1>2"),
        ("1 2 7 8", "edge_attributes = ['4', '3']\ndirected = true", "1>2:8:7"),
        ("1 2 {'label': 'a, b', 'x': [1, 2], 'weight': 3}", "directed = true", "1>2:a, b:1:2:3"),
        ("From;To;Weight\n1;2;0,5", "directed = true", "1>2:0.5"),
        ("from,to,weight\n1,2,4", "directed = true\nedge_attributes = ['weight']", "1>2:4"),
        ("from,to,type,km\n1,2,road,4", "directed = true\nedge_label = 'type'", "1>2:road"),
        (&json("", "[1, 2, 0.5]"), "directed = true", "1>2:0.5"),
        (&json("", r#"[1, 2, {"x": [1, 2]}]"#), "directed = true", "1>2:1:2"),
    ] {
        assert_eq!(arcs(&read(text, options).unwrap()), expected, "{text}");
    }
}

#[test]
fn repeats_are_parallel_and_the_two_directions_are_not() {
    let multigraph = r#""multigraph": true,"#;
    let mixed = "source,target,type\n1,2,directed\n2,1,undirected";
    for (text, options, expected) in [
        ("1 2\n2 1", "", "2>1 1>2"),
        ("1 2 5\n2 1 6", "", "2>1:6 1>2:5"),
        ("1 2\n1 2", "", "2>1 2>1 1>2 1>2"),
        ("1 2\n1 2", "directed = true", "1>2 1>2"),
        ("1 2 6\n1 2 5\n2 1 6", "", "2>1:5 2>1:6 1>2:5 1>2:6"),
        ("1 2 6\n1 2 5\n2 1 5", "", "2>1:5 2>1:6 1>2:5 1>2:6"),
        ("1 1 5", "", "1>1:5"),
        ("1 1\n1 1", "", "1>1 1>1"),
        (&json(multigraph, "[1, 2], [2, 1]"), "", "2>1 2>1 1>2 1>2"),
        (
            &json(&format!(r#"{multigraph} "directed": true,"#), "[1, 2], [2, 1]"),
            "directed = false",
            "2>1 1>2",
        ),
        (mixed, "", "2>1 1>2 1>2"),
    ] {
        let data = read(text, options).unwrap();
        assert_eq!(arcs(&data), expected, "{text}");
        assert!(data.graphs[0].arcs() <= 2);
    }
    assert!(read("1 2\n2 1", "").unwrap().graphs[0].unmerged.is_none());
}

#[test]
fn tu_arcs_are_coalesced() {
    let listed = "1, 2\n2, 1\n1, 1\n1, 2";
    assert_eq!(arcs(&read(tu(listed, "attributes", "1\n2\n4\n8"), "").unwrap()), "2>1:2 1>2:9");
    assert_eq!(arcs(&read(tu(listed, "labels", "0\n1\n2\n0"), "").unwrap()), "2>1:1 1>2:0");
    assert_eq!(arcs(&read(tu("1, 2", "labels", "7"), "").unwrap()), "2>1:7 1>2:7");
    let named = read(tu("1, 2", "km", "7"), "edge_weight = 'km'\ndirected = true");
    assert_eq!(arcs(&named.unwrap()), "1>2:7");
}

#[test]
fn unusable_edge_data_is_left_out_unless_its_key_was_named() {
    let edge = |data| json("", &format!("[1, 2, {{{data}}}]"));
    let (weight, label, x) =
        ("edge_weight = 'weight'", "edge_label = 'label'", "edge_attributes = ['x']");
    let cases: [(Vec<u8>, _, _); 13] = [
        (
            "from,to,weight\n1,2,1\n2,3,".into(),
            weight,
            ["in:3:", r#"edge "2"-"3" has no "weight""#],
        ),
        ("from,to,weight\n1,2,\n2,3,\n3,4,1".into(), weight, ["in:2:", "has no"]),
        ("from,to,weight\n1,2,1\n2,3,nan".into(), weight, ["in:3:", "a number is missing"]),
        ("from,to,weight\n1,2,heavy".into(), weight, ["in:2:", "not a number"]),
        ("from\tto\tweight\n1\t2\t0,5".into(), weight, ["in:2:", "--decimal-comma"]),
        ("from,to,label\n1,2,a\n2,3,NA".into(), label, ["in:3:", "has no"]),
        (edge(r#""weight": [1, 2]"#).into(), weight, ["in:1:", "each edge needs 1"]),
        ((edge(r#""x": 1"#) + &edge(r#""x": [1, 2]"#)).into(), x, ["in:2:", "each edge needs 1"]),
        ((edge(r#""x": 1"#) + &edge("")).into(), x, ["in:2:", "has no"]),
        ((edge("") + &edge(r#""label": 1"#)).into(), label, ["in:1:", "has no"]),
        (tu("1, 2\n2, 1", "labels", "0"), "edge_label = 'labels'", ["labels.txt", "has 1 line"]),
        (tu("1, 2\n1, 2", "labels", "0\n1"), "edge_label = 'labels'", ["txt:2:", "on line 1"]),
        (
            tu("1, 2\n2, 1", "attributes", "0\n1, 2"),
            "edge_attributes = ['attributes']",
            ["txt:2:", "2 numbers"],
        ),
    ];
    for (contents, named, phrases) in cases {
        let data = read(&contents, "").unwrap();
        let problem = data.edge_problem.as_ref().unwrap();
        says(problem, &[phrases[0], phrases[1], "; "]);
        says(data.notes.join("\n"), &["left out the edge", problem]);
        assert_eq!(
            (data.edge_labels.len(), data.edge_attributes, data.edge_weights),
            (0, 0, false)
        );
        assert!(data.graphs.iter().all(|graph| graph.unmerged.is_none()));
        assert_eq!(&read(&contents, named).unwrap_err().to_string(), problem);
    }
    let rest = read("from,to,label,weight\n1,2,a,1\n2,3,,2", "directed = true").unwrap();
    assert_eq!(arcs(&rest), "1>2:1 2>3:2");
    let edgeless = read(json("", "") + &edge(r#""x": 1"#), "").unwrap();
    assert_eq!((edgeless.edge_attributes, edgeless.edge_problem), (1, None));
    says(
        read("from,to,km\n1,2,3", "edge_weight = 'm'").unwrap_err(),
        &["--edge-weight", "found: km"],
    );
}

#[test]
fn edge_data_in_memory_is_checked() {
    let path = || Annotated::from_edges(3, &[[2, 1], [0, 1]], Direction::Directed).unwrap();
    let data = Dataset::from_graphs("d", [path().with_edge_labels(["10", "9"])]).unwrap();
    assert_eq!((&*arcs(&data), &*data.edge_labels.join(" ")), ("0>1:9 2>1:10", "9 10"));
    let merged = Annotated::new(data.graphs[0].clone()).with_edge_weights([1.0, 2.0]);
    assert_eq!(arcs(&Dataset::from_graphs("d", [merged]).unwrap()), "0>1:1 2>1:2");
    for (graphs, phrase) in [
        (vec![path().with_edge_weights([1.0])], "graph 0: it has 1 edge weight for 2 edges"),
        (vec![path().with_edge_attributes([1.0])], "1 edge attribute for 2 edges"),
        (vec![path().with_edge_labels(["a", "b"]), path()], "graph 1: it has 0 edge labels"),
        (vec![path().with_edge_attributes([1.0, f32::NAN])], "edge 0-1 has a number"),
    ] {
        says(Dataset::from_graphs("d", graphs).unwrap_err(), &[phrase]);
    }
}

#[test]
fn an_induced_subgraph_keeps_its_data() {
    let data = sample(BONDS[0], "");
    let part = data.graphs[0].induced(&|node| node != 1 && node != 2);
    assert_eq!(arcs_of(&data, &part), "3>0:single:1.12:1 0>3:single:1.12:1");
    assert_eq!(
        (part.neighbours(0), part.view().labels()),
        (&[1][..], &["C".into(), "H".into()][..])
    );
    assert_eq!(data.graphs[0].induced(&|_| false).nodes(), 0);
}

#[test]
fn options_that_are_not_set_stay_out_of_the_ids_of_studies() {
    let options = serde_json::to_value(ReadOptions::default()).unwrap();
    assert_eq!(options.as_object().unwrap().keys().next_back().unwrap(), "decimal_comma");
}

proptest! {
    #[test]
    fn arcs_follow_the_rule_in_any_order_and_are_written_back(
        edges in prop::collection::vec(([0..4_u32, 0..4], 0..3_u8), 0..12),
        directed: bool,
    ) {
        let build = |edges: &[([u32; 2], u8)]| {
            let (ends, weights): (Vec<_>, Vec<_>) = edges.iter().map(|&(e, w)| (e, f32::from(w))).unzip();
            let direction = if directed { Direction::Directed } else { Direction::Undirected };
            let graph = Annotated::from_edges(4, &ends, direction).unwrap();
            Dataset::from_graphs("d", [graph.with_edge_weights(weights)]).unwrap()
        };
        let data = build(&edges);
        let rows = |ends| edges.iter().filter(|edge| edge.0 == ends).count();
        for [from, to] in (0..16).map(|pair| [pair / 4, pair % 4]) {
            let expected = rows([from, to]).max(if directed { 0 } else { rows([to, from]) });
            prop_assert_eq!(data.graphs[0].all_arcs().between([from, to]).len(), expected);
        }
        prop_assert_eq!(&data, &build(&Vec::from_iter(edges.iter().rev().copied())));
        prop_assert_eq!(arcs(&data), arcs(&read(node_link(&data, 0).to_string(), "").unwrap()));
    }
}
