//! A graph as discs and lines.

use svg::Node;
use svg::node::element::{Circle, Group, Path, Title};

use super::layout::{Point, adjacency, extent, lay_out, reach};
use super::marks::{GREY, at, cross, legible, line, outlined, ring, text};
use super::ranking::{has_telling_labels, label, ranked};
use super::scale::{Scale, fill, ink, signed};
use super::sentences::edge_name;
use super::shading::Shading;
use crate::data::{Dataset, Graph};

/// Beyond this many nodes or edges, nothing could be told apart, and layout would take minutes.
pub(super) const MOST_NODES: usize = 1500;
const MOST_EDGES: usize = 30_000;

// In pixels.
const EDGE: f64 = 60.0;
const RADIUS: f64 = 14.0;

const EDGE_COLOUR: &str = "#8c959f";
const FADED: f64 = 0.35;

/// What is drawn of a graph.
pub(super) struct Part<'a> {
    graph: &'a Graph,
    shading: Shading<'a>,
    nodes: Vec<usize>,
    /// Each with its place among the graph's edges, and those of its ends in `nodes`.
    edges: Vec<(usize, [u32; 2])>,
    points: Vec<Point>,
}

impl<'a> Part<'a> {
    /// Of a graph with more than `most` nodes, those nearest to the centre, or else to the highest.
    pub fn of(graph: &'a Graph, shading: Shading<'a>, most: usize) -> Self {
        let mut nodes: Vec<_> = (0..graph.nodes()).collect();
        if nodes.len() > most {
            let lists = adjacency(graph.nodes(), graph.edges());
            let mut seen = vec![false; graph.nodes()];
            let starts =
                shading.centre.map_or_else(|| ranked(shading.nodes), |centre| vec![centre]);
            let near = starts.into_iter().flat_map(|start| reach(&lists, start, &mut seen));
            nodes = near.map(|(node, _)| node).take(most).collect();
        }
        let mut place = vec![None; graph.nodes()];
        (0..).zip(&nodes).for_each(|(index, &node)| place[node] = Some(index));
        let inside =
            |(edge, [a, b]): (_, [u32; 2])| Some((edge, [place[a as usize]?, place[b as usize]?]));
        let edges: Vec<_> = graph.edges().enumerate().filter_map(inside).take(MOST_EDGES).collect();
        let points = lay_out(&adjacency(nodes.len(), edges.iter().map(|(_, ends)| *ends)));
        let points = points.iter().map(|point| point * EDGE).collect();
        Self { graph, shading, nodes, edges, points }
    }

    pub fn size(&self) -> Point {
        extent(&self.points)
    }

    /// A sentence, if this is not all of the graph.
    pub fn left_out(&self) -> Option<String> {
        let (shown, all, edges) = (self.nodes.len(), self.graph.nodes(), self.edges.len());
        let middle = self.shading.centre.map(|node| format!("node {}", self.graph.id(node)));
        let middle = middle.as_deref().unwrap_or("the highest");
        (shown < all || edges == MOST_EDGES)
            .then(|| format!(". Drawn: {shown} of {all} nodes, around {middle}; {edges} edges"))
    }

    pub fn draw(&self, data: &Dataset, with_text: bool) -> Group {
        let (graph, shading) = (self.graph, self.shading);
        let (mut drawing, scale) = (Group::new(), shading.scale());
        let with_labels = graph.labels.is_empty() || has_telling_labels(data, graph);
        self.shade_edges(scale, &mut drawing);
        self.draw_edges(&mut drawing);
        for (&node, &point) in self.nodes.iter().zip(&self.points) {
            let look = Look {
                id: graph.id(node).to_string(),
                label: label(data, graph, node).filter(|_| with_labels),
                score: signed(shading.nodes[node], scale.peak),
                fraction: shading.of_node(scale, node),
                is_ringed: shading.truth.is_some_and(|mask| mask[node]),
                is_centre: shading.centre == Some(node),
                is_faded: !shading.is_in_focus(node),
            };
            drawing.append(look.draw(point, with_text));
        }
        drawing
    }

    /// Under the edges: their scores, or a shadow for those in focus.
    fn shade_edges(&self, scale: Scale, drawing: &mut Group) {
        for &(edge, ends) in &self.edges {
            let points = ends.map(|place| self.points[place as usize]);
            let nodes = ends.map(|place| self.nodes[place as usize]);
            if let Some(scores) = self.shading.edges {
                let name = edge_name(self.graph, nodes.map(|node| node as u32));
                let tip = format!("edge {name}: {}", signed(scores[edge], scale.peak));
                // Each of two opposite arcs keeps to its own side.
                let along = (points[1] - points[0]).try_normalize(1e-9).unwrap_or_default();
                let aside = Point::new(-along.y, along.x) * 3.0 * f64::from(self.graph.directed);
                let width = if self.graph.directed { 6.0 } else { 10.0 };
                let stroke =
                    line(points.map(|end| end + aside), &fill(scale.fraction(scores[edge])), width);
                drawing.append(stroke.add(Title::new(legible(&tip, usize::MAX))));
            } else if self
                .shading
                .focus
                .is_some_and(|focus| nodes.iter().all(|it| focus.contains(it)))
            {
                drawing.append(line(points, "#111", 4.0));
            }
        }
    }

    fn draw_edges(&self, drawing: &mut Group) {
        let (mut lines, mut heads, mut crosses) = (String::new(), String::new(), Vec::new());
        for (_, ends) in &self.edges {
            let [from, to] = ends.map(|place| self.points[place as usize]);
            let is_removed =
                self.shading.removed.contains(&ends.map(|place| self.nodes[place as usize] as u32));
            let Some(along) = (to - from).try_normalize(1e-9) else {
                lines += &format!("M{}c-34 -20 -2 -48 0 0", at(from - Point::new(4.0, 6.0)));
                crosses.extend(is_removed.then(|| cross([from - Point::new(17.0, 30.0); 2])));
                continue;
            };
            lines += &format!("M{}L{}", at(from), at(to));
            crosses.extend(is_removed.then(|| cross([from, to])));
            if self.graph.directed {
                let (tip, across) = (to - along * RADIUS, Point::new(-along.y, along.x) * 4.0);
                let base = tip - along * 10.0;
                heads += &format!("M{}L{}L{}Z", at(tip), at(base + across), at(base - across));
            }
        }
        let lines = Path::new().set("d", lines).set("fill", "none").set("stroke", EDGE_COLOUR);
        let dense = self.edges.len() > 4 * self.nodes.len();
        let lines = lines.set("stroke-width", if dense { 0.5 } else { 1.6 });
        drawing.append(lines.set("pointer-events", "none"));
        if self.graph.directed {
            drawing.append(Path::new().set("d", heads).set("fill", GREY));
        }
        crosses.into_iter().for_each(|mark| drawing.append(mark));
    }
}

/// What is written on and around a node.
struct Look<'a> {
    id: String,
    label: Option<&'a str>,
    score: String,
    fraction: f64,
    is_ringed: bool,
    is_centre: bool,
    is_faded: bool,
}

impl Look<'_> {
    fn draw(&self, point: Point, with_text: bool) -> Group {
        let label = self.label.map(|label| format!(" ({label})")).unwrap_or_default();
        let tip = format!("node {}{label}: {}", self.id, self.score);
        let disc =
            Circle::new().set("r", RADIUS).set("fill", fill(self.fraction)).set("stroke", GREY);
        let mut group = Group::new()
            .set("transform", format!("translate({})", at(point)))
            .add(Title::new(legible(&tip, usize::MAX)))
            .add(if self.is_centre { outlined(disc) } else { disc });
        if self.is_ringed {
            group.append(ring(RADIUS + 3.5));
        }
        let inside = self.label.or(Some(&self.id)).filter(|name| fits(name));
        let below = match (self.label, inside) {
            (Some(label), None) => Some(format!("{} {label}", self.id)),
            (None, Some(_)) => None,
            _ => Some(self.id.clone()),
        };
        if let Some(inside) = inside.filter(|_| with_text) {
            let letters = text(inside, 3, 0.0, 4.2).set("font-size", 12);
            group.append(letters.set("fill", ink(self.fraction)));
        }
        if let Some(below) = below.filter(|_| with_text) {
            let caption = text(&below, 14, 0.0, RADIUS + 13.0).set("font-size", 9.5);
            let halo = caption.set("stroke", "#fff").set("stroke-width", 3);
            group.append(halo.set("paint-order", "stroke").set("fill", GREY));
        }
        if self.is_faded {
            let veil = Circle::new().set("r", RADIUS + 1.0).set("fill", "#fff");
            group.append(veil.set("opacity", 1.0 - FADED));
        }
        group
    }
}

/// A short label or id fits a node's disc; what remains goes below it.
pub(super) fn fits(name: &str) -> bool {
    name.chars().count() <= 3
}
