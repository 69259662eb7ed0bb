//! Edge data and targets through the command line.

use graphcam_tests::graphcam;
use serde_json::json;

use super::*;

#[test]
fn inspect_shows_edge_data_and_the_task() {
    for name in ["bonds.jsonl", "bonds.graphml", "tables", "tu"] {
        let path = sample("bonds").join(name);
        let found = graphcam!("inspect", &path, "--json").json();
        assert_eq!(found["arcs_by_label"], json!({"double": 4, "single": 6, "triple": 2}));
        assert_eq!((&found["edge_attributes"], &found["edge_weights"]), (&json!(1), &json!(true)));
        assert_eq!(found["target"]["task"], "regress");

        let found = graphcam!(
            "inspect",
            &path,
            "--no-edge-data",
            "--level=node",
            "--target=label",
            "--json"
        )
        .json();
        assert_eq!([&found["edge_labels"], &found["node_labels"]], [0, 0]);
        assert_eq!(found["target"]["labelled"], 9);
        assert_eq!(found["target"]["task"], "classify");
    }
}

#[test]
fn edge_keys_that_were_named_must_be_usable() {
    let path = sample("bonds/tables");
    let found =
        graphcam!("inspect", &path, "--edge-label=weight", "--edge-attributes=x,weight", "--json")
            .json();
    assert_eq!([&found["edge_labels"], &found["edge_attributes"]], [4, 2]);
    graphcam!("inspect", &path, "--edge-weight", "label")
        .fails(2, &["edges.csv:2:", "not a number"]);
    graphcam!("inspect", &path, "--target", "z").fails(2, &["keys found: name, part, y"]);
}
