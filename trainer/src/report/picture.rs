//! A graph coloured by CAM, as SVG.

use svg::node::element::{Circle, Group, Path, Rectangle, Text, Title};
use svg::{Document, Node};

use super::layout::{Point, adjacency, extent, lay_out, reach};
use super::ranking::{graph_title, has_telling_labels, label, output_title, ranked, verdict};
use super::scale::{Scale, fill, ink, signed};
use super::structure;
use crate::data::{Dataset, Graph, MOTIF};
use crate::wording::{listed, prefixed, printable};
use crate::{Error, ModelFile, Result};

/// Beyond this many nodes or edges, nothing could be told apart, and layout would take minutes.
const MOST_NODES: usize = 1500;
const MOST_EDGES: usize = 30_000;

// In pixels.
const EDGE: f64 = 60.0;
const RADIUS: f64 = 14.0;
const MARGIN: f64 = 44.0;
const TITLE: f64 = 30.0;
const LINE: f64 = 18.0;
const FOOTER: f64 = 84.0;
const LEAST_WIDTH: f64 = 600.0;
/// A larger drawing is scaled down.
const MOST_WIDTH: f64 = 1000.0;
/// The least scale at which nodes get text.
const LEGIBLE: f64 = 0.4;

const GREY: &str = "#59636e";
const RED: &str = "#b3261e";
const EDGE_COLOUR: &str = "#8c959f";

/// Draws graph `index` of `data` as SVG, coloured by the CAM of `class`, by default the predicted
/// one. Nodes of the data's ground truth are ringed. A molecule is drawn as its structural formula.
///
/// Of a graph with more than 1500 nodes it draws those nearest to the node with the highest CAM,
/// and says so. The picture uses no ids and no style sheet, so a page can hold many.
///
/// ```
/// use graphcam::{ModelFile, data, report};
///
/// let model = ModelFile::open("../models/ba2grid-gin3.gcam")?;
/// let data = data::load("ba2grid", &data::ReadOptions::default())?;
/// assert!(report::picture(&model, &data, 1, None)?.starts_with("<svg"));
/// # Ok::<(), graphcam::Error>(())
/// ```
///
/// # Errors
///
/// When there is no such graph or class, the model cannot read the graph, or it is a node-level one.
pub fn picture(
    model: &ModelFile,
    data: &Dataset,
    index: usize,
    class: Option<usize>,
) -> Result<String> {
    let (runtime, mut runner) = (model.runtime(), model.runner());
    if runtime.is_node_level() {
        return Err(Error::new("a node-level model has no CAM to draw; leave out the picture"));
    }
    let result = runner.explain(data, index)?;
    let class = class.unwrap_or(result.class());
    if class >= runtime.classes() {
        let last = runtime.classes() - 1;
        return Err(Error::new(format!("the model has no class {class}; choose 0 to {last}")));
    }
    let (graph, cam) = (&data.graphs()[index], result.cam(class));
    let truth = graph.masks.get_key_value(MOTIF).or(graph.masks.first_key_value());
    let truth = truth.filter(|(_, mask)| mask.contains(&true));
    let (scale, mask) = (Scale::of(cam), truth.map(|(_, mask)| mask.as_slice()));
    let mut subtitle = format!("Predicted {}", verdict(&runtime, data, graph, &result));
    let formula = structure::draw(graph, cam, mask);
    let is_formula = formula.is_some();
    let (drawing, size) = formula.unwrap_or_else(|| {
        let part = Part::of(graph, cam);
        subtitle.extend(part.left_out(graph));
        subtitle.extend(graph.smiles().map(|_| ". Too large for a formula"));
        (part.draw(data, graph, cam, mask), extent(&part.points))
    });
    let new = graph.new_elements(&model.provenance().unwrap_or_default().elements);
    subtitle.extend((!new.is_empty()).then(|| format!(". Training never saw {}", listed(new))));
    let mut remarks = vec![(subtitle, GREY)];
    if result.out_of_range() {
        remarks.push((format!("DOUBTFUL: {}", crate::out_of_range(&runtime, graph)), RED));
    }

    let (size, zoom) = with_margins(size);
    let width = size.x.clamp(LEAST_WIDTH, MOST_WIDTH).ceil();
    let letters = (width / 7.0) as usize;
    let (lines, header) = wrapped(&remarks, letters);
    let height = (header + zoom * size.y + FOOTER).ceil();
    let left = (width - zoom * size.x) / 2.0 + zoom * MARGIN;
    let place = format!("translate({left:.1} {:.1}) scale({zoom:.4})", header + zoom * MARGIN);
    let drawing = drawing.set("transform", place).set("text-anchor", "middle");

    let title = prefixed(data.name(), &graph_title(data, index));
    let summary = remarks.iter().fold(title.clone(), |all, (remark, _)| all + ". " + remark);
    // A SMILES string is mostly capitals.
    let title_letters = if data.name().is_empty() && graph.smiles().is_some() {
        letters / 2
    } else {
        letters * 3 / 4
    };
    let kind = if result.is_exact() { "CAM" } else { "CAM of the linearised head" };
    let (noun, strength, mark) = match is_formula {
        true => ("an atom", structure::STRENGTH, structure::dotted(Circle::new().set("r", 8))),
        false => ("a node", 1.0, ring(8.0)),
    };
    let heading = format!("{kind}: {noun}'s share of the {}", output_title(&runtime, class));
    let mut legend =
        legend(scale, strength, &heading, truth.map(|(name, _)| (name.as_str(), mark)));
    if has_telling_labels(data, graph) && zoom > LEGIBLE {
        let key = match (0..graph.nodes()).filter_map(|node| label(data, graph, node)).any(fits) {
            true => "in a node its label, below it its id",
            false => "below a node its id and its label",
        };
        legend.append(text(key, 40, 327.0, 44.0).set("fill", GREY));
    }
    let document = Document::new()
        .set("viewBox", (0, 0, width, height))
        .set("width", width)
        .set("height", height)
        .set("role", "img")
        .set("font-family", "system-ui, Helvetica, Arial, sans-serif")
        .set("font-size", 13)
        .add(Title::new(legible(&summary, usize::MAX)))
        .add(Rectangle::new().set("width", width).set("height", height).set("fill", "#fff"))
        .add(text(&title, title_letters, 20.0, 28.0).set("font-size", 16).set("font-weight", 600))
        .add(lines)
        .add(drawing)
        .add(legend.set("transform", format!("translate(20 {})", height - FOOTER + 16.0)));
    Ok(format!("{document}\n"))
}

/// Each remark in its colour, on up to three lines below the title; and where they end.
fn wrapped(remarks: &[(String, &str)], letters: usize) -> (Group, f64) {
    let (mut lines, mut y) = (Group::new(), TITLE);
    for (remark, colour) in remarks {
        let filled = textwrap::fill(&printable(remark), letters);
        for line in filled.splitn(3, '\n') {
            y += LINE;
            lines.append(text(&line.replace('\n', " "), letters, 20.0, y).set("fill", *colour));
        }
    }
    (lines, y + 8.0)
}

/// The `size` of a drawing with its margins, and the zoom at which that fits.
fn with_margins(size: Point) -> (Point, f64) {
    let size = size.add_scalar(2.0 * MARGIN);
    (size, (MOST_WIDTH / size.max()).min(1.0))
}

/// What is drawn of a graph.
struct Part {
    nodes: Vec<usize>,
    /// Places in `nodes`.
    edges: Vec<[u32; 2]>,
    points: Vec<Point>,
}

impl Part {
    fn of(graph: &Graph, cam: &[f32]) -> Self {
        let mut nodes: Vec<_> = (0..graph.nodes()).collect();
        if nodes.len() > MOST_NODES {
            let lists = adjacency(graph.nodes(), graph.edges());
            let mut seen = vec![false; graph.nodes()];
            let near = ranked(cam).into_iter().flat_map(|start| reach(&lists, start, &mut seen));
            nodes = near.map(|(node, _)| node).take(MOST_NODES).collect();
        }
        let mut place = vec![None; graph.nodes()];
        (0..).zip(&nodes).for_each(|(index, &node)| place[node] = Some(index));
        let edges =
            graph.edges().filter_map(|[a, b]| Some([place[a as usize]?, place[b as usize]?]));
        let edges: Vec<_> = edges.take(MOST_EDGES).collect();
        let points = lay_out(&adjacency(nodes.len(), edges.iter().copied()));
        Self { nodes, edges, points: points.iter().map(|point| point * EDGE).collect() }
    }

    /// A sentence, if this is not all of `graph`.
    fn left_out(&self, graph: &Graph) -> Option<String> {
        let (shown, all, edges) = (self.nodes.len(), graph.nodes(), self.edges.len());
        (shown < all || edges == MOST_EDGES)
            .then(|| format!(". Drawn: {shown} of {all} nodes, around the highest; {edges} edges"))
    }

    fn draw(&self, data: &Dataset, graph: &Graph, cam: &[f32], truth: Option<&[bool]>) -> Group {
        let (mut drawing, scale) = (Group::new(), Scale::of(cam));
        let with_text = with_margins(extent(&self.points)).1 > LEGIBLE;
        let with_labels = graph.labels.is_empty() || has_telling_labels(data, graph);
        self.draw_edges(graph.directed, &mut drawing);
        for (&node, &point) in self.nodes.iter().zip(&self.points) {
            let ringed = truth.is_some_and(|mask| mask[node]);
            let label = label(data, graph, node).filter(|_| with_labels);
            let look = Look { id: graph.id(node).to_string(), label, ringed };
            drawing.append(look.draw(point, cam[node], scale, with_text));
        }
        drawing
    }

    fn draw_edges(&self, directed: bool, drawing: &mut Group) {
        let at = |point: Point| format!("{:.1} {:.1}", point.x, point.y);
        let (mut lines, mut heads) = (String::new(), String::new());
        for edge in &self.edges {
            let [from, to] = edge.map(|place| self.points[place as usize]);
            let Some(along) = (to - from).try_normalize(1e-9) else {
                lines += &format!("M{}c-34 -20 -2 -48 0 0", at(from - Point::new(4.0, 6.0)));
                continue;
            };
            lines += &format!("M{}L{}", at(from), at(to));
            if directed {
                let (tip, across) = (to - along * RADIUS, Point::new(-along.y, along.x) * 4.0);
                let base = tip - along * 10.0;
                heads += &format!("M{}L{}L{}Z", at(tip), at(base + across), at(base - across));
            }
        }
        let lines = Path::new().set("d", lines).set("fill", "none").set("stroke", EDGE_COLOUR);
        let dense = self.edges.len() > 4 * self.nodes.len();
        drawing.append(lines.set("stroke-width", if dense { 0.5 } else { 1.6 }));
        if directed {
            drawing.append(Path::new().set("d", heads).set("fill", GREY));
        }
    }
}

/// What is written on and around a node.
struct Look<'a> {
    id: String,
    label: Option<&'a str>,
    ringed: bool,
}

impl Look<'_> {
    fn draw(&self, point: Point, cam: f32, scale: Scale, with_text: bool) -> Group {
        let fraction = scale.fraction(cam);
        let label = self.label.map(|label| format!(" ({label})")).unwrap_or_default();
        let tip = format!("node {}{label}: {}", self.id, signed(cam, scale.peak));
        let mut group = Group::new()
            .set("transform", format!("translate({:.1} {:.1})", point.x, point.y))
            .add(Title::new(legible(&tip, usize::MAX)))
            .add(Circle::new().set("r", RADIUS).set("fill", fill(fraction)).set("stroke", GREY));
        if self.ringed {
            group.append(ring(RADIUS + 3.5));
        }
        if !with_text {
            return group;
        }
        let inside = self.label.or(Some(&self.id)).filter(|name| fits(name));
        let below = match (self.label, inside) {
            (Some(label), None) => Some(format!("{} {label}", self.id)),
            (None, Some(_)) => None,
            _ => Some(self.id.clone()),
        };
        if let Some(inside) = inside {
            group.append(text(inside, 3, 0.0, 4.2).set("font-size", 12).set("fill", ink(fraction)));
        }
        if let Some(below) = below {
            let caption = text(&below, 14, 0.0, RADIUS + 13.0).set("font-size", 9.5);
            let halo = caption.set("stroke", "#fff").set("stroke-width", 3);
            group.append(halo.set("paint-order", "stroke").set("fill", GREY));
        }
        group
    }
}

/// A short label or id fits a node's disc; what remains goes below it.
fn fits(name: &str) -> bool {
    name.chars().count() <= 3
}

fn ring(radius: f64) -> Circle {
    Circle::new().set("r", radius).set("fill", "none").set("stroke", "#111").set("stroke-width", 2)
}

/// `strength` is the share of the colour scale that is in use. `truth` is a pattern, and its mark.
fn legend(scale: Scale, strength: f64, heading: &str, truth: Option<(&str, Circle)>) -> Group {
    const STEPS: i32 = 41;
    const STEP: f64 = 7.0;
    let width = f64::from(STEPS) * STEP;
    let mut legend = Group::new().set("font-size", 12).add(text(heading, 80, 0.0, 8.0));
    for step in 0..STEPS {
        let colour = fill(strength * (2.0 * f64::from(step) / f64::from(STEPS - 1) - 1.0));
        let strip = Rectangle::new().set("x", f64::from(step) * STEP).set("y", 16);
        legend.append(strip.set("width", STEP + 0.5).set("height", 12).set("fill", colour));
    }
    let ticks = [
        (format!("{} against", signed(-scale.peak, scale.peak)), 0.0, "start"),
        ("0".to_owned(), width / 2.0, "middle"),
        (format!("for {}", signed(scale.peak, scale.peak)), width, "end"),
    ];
    for (tick, x, anchor) in ticks {
        legend.append(text(&tick, 30, x, 44.0).set("text-anchor", anchor).set("fill", GREY));
    }
    if let Some((pattern, mark)) = truth {
        legend.append(mark.set("cx", width + 48.0).set("cy", 22));
        legend.append(text(&format!("ground truth: {pattern}"), 32, width + 64.0, 26.0));
    }
    legend
}

fn text(words: &str, most: usize, x: f64, y: f64) -> Text {
    Text::new(legible(words, most)).set("x", x).set("y", y)
}

/// At most `most` characters, and none that XML forbids even when escaped.
fn legible(words: &str, most: usize) -> String {
    let words = printable(words);
    if words.chars().count() <= most {
        return words;
    }
    words.chars().take(most - 1).chain(['…']).collect()
}
