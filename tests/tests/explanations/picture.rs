use graphcam_tests::graphcam;
use quick_xml::Reader;
use quick_xml::events::Event;
use serde_json::json;

use crate::{PAIR, graphs, tiny};

fn draw(graph: &str) -> String {
    let (folder, data) = graphs([graph]);
    let path = folder.path().join("why.svg");
    graphcam!("explain", tiny(), data, "--svg", path).ok();
    std::fs::read_to_string(path).unwrap()
}

/// The fill of each element called `name`. The whole file must be well formed.
fn fills(svg: &str, name: &str) -> Vec<String> {
    let (mut reader, mut found) = (Reader::from_str(svg), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) if tag.name().as_ref() == name => {
                let fill = tag.try_get_attribute("fill").unwrap();
                found.push(fill.map(|fill| fill.value.into_owned()).unwrap_or_default());
            }
            Event::Eof => return found,
            _ => {}
        }
    }
}

#[test]
fn nodes_are_coloured_by_sign_and_ringed_by_truth() {
    let svg = draw(PAIR);
    let [against, in_favour, ring, ring_in_legend] = &fills(&svg, "circle")[..] else { panic!() };
    assert!(against[1..3] < against[5..7] && in_favour[1..3] > in_favour[5..7]);
    assert_eq!([ring, ring_in_legend], ["none", "none"]);
    assert!(svg.contains("for +2.750") && svg.contains("+1.750 = +2.250 from the nodes"), "{svg}");
    assert_eq!(svg, draw(PAIR));
}

#[test]
fn the_users_text_stays_text() {
    let name = "</title><script>\u{1}&";
    let nodes = [json!({"id": name, "label": "C"})];
    let graph =
        json!({"directed": true, "graph": {"name": name}, "nodes": nodes, "edges": [[name, name]]});
    let svg = draw(&graph.to_string());
    assert!(fills(&svg, "script").is_empty() && !svg.contains('\u{1}') && !svg.contains("NaN"));
    assert!(svg.contains("&lt;script&gt;"), "{svg}");
}

#[test]
fn a_large_graph_is_drawn_around_its_highest_node() {
    let nodes = (0..4000).map(|id| json!({"id": id, "label": if id == 3900 { "O" } else { "N" }}));
    let edges: Vec<_> = (0..4000).filter(|id| id % 100 > 0).map(|id| [id - 1, id]).collect();
    let svg = draw(&json!({"nodes": nodes.collect::<Vec<_>>(), "edges": edges}).to_string());
    assert_eq!(fills(&svg, "circle").len(), 1500);
    assert!(svg.contains("1500 of 4000 nodes") && svg.contains("node 3900 (O)"));
}
